//! An agent in version 1.

use super::Reader;
use crate::checkpoint::Checked;
use crate::checkpoint::v2::{
    Activation, Agent, Alternative, Auction, AuctionMessage, AuctionSettings, Auctions, Ballot,
    Branch, Choice, Collection, CollectionEntry, Event, Favours, Frame, Intention, IntentionRef,
    IntentionState, Loop, Machine, Mark, Message, MessageRole, OpenDecision, Position, Posted,
    Random, ResultTarget, Search, SleepState, Timer, TriggerKind, Wait, WaitId, Waiting, Welfare,
};

const WELFARE_FUNCTIONS: [&str; 5] = ["utilitarian", "egalitarian", "elitist", "nash", "leximin"];

impl Reader<'_> {
    pub(super) fn agent(&mut self) -> Checked<Agent> {
        let _name = self.symbol()?;
        let (beliefs, library) = (self.belief_base()?, self.library()?);
        let random = match self.variant(2)? {
            0 => Random::Pcg { state: self.plain()?, increment: self.plain()? },
            _ => Random::Java(self.plain()?),
        };
        let mut agent = Agent {
            mailbox: self.list(Self::message)?,
            events: self.list(Self::event)?,
            intentions: self.list(|r| r.option(Self::intention))?,
            vacant: self.list(Self::plain)?,
            ready: self.list(Self::plain)?,
            atomic: self.list(Self::plain)?,
            serial: self.plain()?,
            conditions_dirty: self.plain()?,
            sleep: match self.variant(3)? {
                0 => SleepState::Awake,
                1 => SleepState::FallingAsleep,
                _ => SleepState::Asleep,
            },
            ..Agent::new(beliefs, library, random)
        };
        if self.plain()? {
            agent.timers = self.list(|r| Ok((r.plain()?, r.timer()?)))?;
            self.skip(Self::watchers)?;
            agent.goal_state_events = self.list(Self::event)?;
            agent.has_scopes = self.plain()?;
            agent.warned = self.list(Self::place)?;
            agent.auctions = Some(Box::new(self.auctions()?));
            agent.collections = self.list(Self::collection)?;
            agent.last_collection = self.plain()?;
            agent.namespaces =
                self.list(|r| Ok((r.symbol()?, r.list(|r| Ok((r.symbol()?, r.term()?)))?)))?;
            agent.verbosity = self.plain()?;
            agent.tags = self.list(|r| Ok((r.intention_ref()?, r.plain()?)))?;
        }
        Ok(agent)
    }

    fn trigger_kind(&mut self) -> Checked<TriggerKind> {
        Ok(match self.variant(8)? {
            0 => TriggerKind::Added,
            1 => TriggerKind::Removed,
            2 => TriggerKind::Goal,
            3 => TriggerKind::GoalFailed,
            4 => TriggerKind::GoalState,
            5 => TriggerKind::Test,
            6 => TriggerKind::TestFailed,
            _ => TriggerKind::TestState,
        })
    }

    fn wait_id(&mut self) -> Checked<WaitId> {
        Ok(WaitId { slot: self.plain()?, serial: self.plain()? })
    }

    fn intention_ref(&mut self) -> Checked<IntentionRef> {
        Ok(IntentionRef { slot: self.plain()?, id: self.plain()? })
    }

    fn message(&mut self) -> Checked<Message> {
        Ok(Message {
            sender: self.symbol()?,
            performative: self.symbol()?,
            content: self.term()?,
            role: match self.variant(3)? {
                0 => MessageRole::Notice(self.plain()?),
                1 => MessageRole::Question(self.wait_id()?),
                _ => MessageRole::Reply(self.wait_id()?),
            },
        })
    }

    fn event(&mut self) -> Checked<Event> {
        Ok(match self.variant(2)? {
            0 => Event::External {
                kind: self.trigger_kind()?,
                literal: self.term()?,
                place: self.place()?,
            },
            _ => Event::Internal(self.plain()?),
        })
    }

    fn timer(&mut self) -> Checked<Timer> {
        Ok(match self.variant(4)? {
            0 => Timer::Timeout(self.wait_id()?),
            1 => Timer::Deadline,
            2 => Timer::Decision(self.plain()?),
            _ => Timer::Post {
                kind: self.trigger_kind()?,
                literal: self.term()?,
                place: self.place()?,
            },
        })
    }

    /// One group of the index of waits: what could end them, and their ids.
    fn watchers(&mut self) -> Checked {
        match self.variant(3)? {
            0 => {
                self.trigger_kind()?;
                self.option(Self::predicate)?;
            }
            1 => self.skip(|r| r.predicate().map(drop))?,
            _ => {}
        }
        self.skip(|r| r.wait_id().map(drop))
    }

    /// A number in which `u32::MAX` stands for none.
    fn index(&mut self) -> Checked<Option<u32>> {
        Ok(Some(self.plain()?).filter(|index| *index != u32::MAX))
    }

    fn intention(&mut self) -> Checked<Intention> {
        let mut intention = Intention {
            id: self.intention_ref()?.id,
            frames: self.list(Self::frame)?,
            machine: self.machine()?,
            state: self.intention_state()?,
            suspended: self.plain()?,
            inherited: self.plain()?,
            loops: self.list(|r| Ok(Loop { depth: r.plain()?, search: r.search()? }))?,
            branches: Vec::new(),
            deadlines: Vec::new(),
            atomic_handlers: Vec::new(),
            owner: None,
        };
        let (_atomic_frames, _scoped_frames): (u32, u32) = self.plain()?;
        if self.plain()? {
            intention.branches = self.list(|r| {
                Ok(Branch { fork: r.plain()?, frame: r.plain()?, needs_all: r.plain()? })
            })?;
            intention.deadlines = self.list(Self::plain)?;
            intention.atomic_handlers = self.list(Self::plain)?;
            intention.owner = self.option(Self::intention_ref)?;
        }
        Ok(intention)
    }

    fn frame(&mut self) -> Checked<Frame> {
        Ok(Frame {
            plan: self.plan()?,
            goal: self.term()?,
            step: self.index()?,
            base: self.plain()?,
            floor: self.plain()?,
            trail: self.plain()?,
        })
    }

    fn intention_state(&mut self) -> Checked<IntentionState> {
        Ok(match self.variant(5)? {
            0 => IntentionState::Ready,
            1 => IntentionState::Posted(Posted {
                kind: self.trigger_kind()?,
                literal: self.term()?,
                floor: self.plain()?,
                tail_call: self.plain()?,
                place: self.place()?,
            }),
            2 => IntentionState::Stepped,
            3 => IntentionState::Waiting(Waiting {
                wait: self.wait()?,
                id: self.wait_id()?,
                since: self.plain()?,
                elapsed: self.option(Self::term)?,
                timer: self.plain()?,
            }),
            _ => IntentionState::AwaitingCondition,
        })
    }

    fn wait(&mut self) -> Checked<Wait> {
        Ok(match self.variant(6)? {
            0 => Wait::Time,
            1 => Wait::Event { kind: self.trigger_kind()?, pattern: self.term()? },
            2 => Wait::Condition { formula: self.term()?, rule: self.rule()? },
            3 => Wait::Reply {
                answer: self.term()?,
                missing: self.plain()?,
                replies: self.option(|r| r.list(Self::term))?,
            },
            4 => Wait::Action(self.term()?),
            _ => Wait::Decision { id: self.plain()?, pattern: self.term()? },
        })
    }

    fn mark(&mut self) -> Checked<Mark> {
        Ok(Mark { cells: self.plain()?, trail: self.plain()? })
    }

    fn search(&mut self) -> Checked<Search> {
        Ok(Search { mark: self.mark()?, choices: self.plain()?, activations: self.plain()? })
    }

    fn position(&mut self) -> Checked<Position> {
        Ok(Position { activation: self.index()?, instruction: self.plain()? })
    }

    fn machine(&mut self) -> Checked<Machine> {
        Ok(Machine {
            cells: self.list(|r| r.option(Self::term))?,
            trail: self.list(Self::plain)?,
            activations: self.list(|r| {
                Ok(Activation {
                    rule: r.rule()?,
                    base: r.plain()?,
                    depth: r.plain()?,
                    resume: r.position()?,
                })
            })?,
            choices: self.list(Self::choice)?,
        })
    }

    fn choice(&mut self) -> Checked<Choice> {
        Ok(Choice {
            alternative: match self.variant(6)? {
                0 => Alternative::Branch,
                1 => Alternative::Try,
                2 => Alternative::Beliefs(self.plain()?),
                3 => Alternative::OneOf { pattern: self.term()?, candidates: self.term()? },
                4 => Alternative::Range {
                    pattern: self.term()?,
                    next: self.plain()?,
                    to: self.plain()?,
                    step: self.plain()?,
                },
                _ => Alternative::Retry(self.term()?),
            },
            position: self.position()?,
            mark: self.mark()?,
            activations: self.plain()?,
        })
    }

    fn collection(&mut self) -> Checked<CollectionEntry> {
        Ok(CollectionEntry {
            number: self.plain()?,
            collection: match self.variant(4)? {
                0 => Collection::Set(self.list(Self::term)?),
                1 => Collection::Map(self.list(|r| Ok((r.term()?, r.term()?)))?),
                2 => Collection::Queue(self.list(Self::term)?),
                _ => Collection::Priority {
                    items: self.list(|r| Ok((r.term()?, r.plain()?)))?,
                    added: self.plain()?,
                },
            },
            handle: self.option(Self::term)?,
        })
    }

    fn auctions(&mut self) -> Checked<Auctions> {
        Ok(Auctions {
            inbox: self.list(Self::auction_message)?,
            open: self.list(|r| Ok((r.plain()?, r.auction()?)))?,
            last_decision: self.plain()?,
            settings: self.option(Self::auction_settings)?,
        })
    }

    fn ballot(&mut self) -> Checked<Option<Ballot>> {
        self.option(|r| r.list(Self::plain))
    }

    fn auction_message(&mut self) -> Checked<AuctionMessage> {
        Ok(match self.variant(2)? {
            0 => AuctionMessage::Call {
                call: self.call()?,
                auctioneer: self.plain()?,
                voter: self.plain()?,
            },
            _ => AuctionMessage::Bid {
                id: self.plain()?,
                voter: self.plain()?,
                ballot: self.ballot()?,
            },
        })
    }

    fn welfare(&mut self) -> Checked<Welfare> {
        Ok(match self.variant(2)? {
            0 => Welfare::BuiltIn(WELFARE_FUNCTIONS[self.variant(5)? as usize].to_owned()),
            _ => Welfare::Rule(self.symbol()?),
        })
    }

    fn auction(&mut self) -> Checked<Auction> {
        let (call, voters) = (self.call()?, self.list(Self::symbol)?);
        let (allocations, welfare) = (self.list(Self::term)?, self.welfare()?);
        let _allocation_count: u64 = self.plain()?;
        let (voter_weights, view_weights) = (self.list(Self::plain)?, self.list(Self::plain)?);
        // The table of bids, which is empty until the decision closes.
        self.skip(|r| r.plain::<(u64, u64, f64)>().map(drop))?;
        let (ballots, awaited) = (self.list(Self::ballot)?, self.plain()?);
        Ok(Auction {
            decision: OpenDecision {
                call,
                voters,
                allocations,
                welfare,
                voter_weights,
                view_weights,
                ballots,
                awaited,
                cost_views: Vec::new(),
            },
            target: match self.variant(2)? {
                0 => {
                    ResultTarget::Intention { wait_id: self.wait_id()?, with_report: self.plain()? }
                }
                _ => ResultTarget::Event { id: self.term()?, place: self.place()? },
            },
            timer: self.plain()?,
        })
    }

    /// Weights by name, which the terms after them give too.
    fn weights(&mut self) -> Checked {
        self.skip(|r| r.symbol().and_then(|_| r.plain::<f64>()).map(drop))
    }

    fn auction_settings(&mut self) -> Checked<AuctionSettings> {
        let has_view_weights = self.option(Self::weights)?.is_some();
        // Personal weights are a list or an attitude, and the second attitude has a number.
        if self.variant(2)? == 1 {
            self.weights()?;
        } else if self.variant(3)? == 1 {
            self.plain::<f64>()?;
        }
        Ok(AuctionSettings {
            view_weights: has_view_weights.then_some(self.term()?),
            personal_weights: self.term()?,
            welfare: self.welfare()?,
            probabilistic: self.plain()?,
            timeout_ms: self.plain()?,
            favours: self
                .list(|r| Ok((r.symbol()?, Favours { from: r.plain()?, to: r.plain()? })))?,
        })
    }
}
