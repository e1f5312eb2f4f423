//! Checks that the numbers in a checkpoint agree with each other, before any is used as an index.
//!
//! References to tables are also checked as they are imported, and so are the sizes that plans and
//! rules claim, on which the checks here rely.

use super::{
    Agent, Alarm, Alternative, AuctionMessage, Ballot, BeliefDetail, CallForBids, Checkpoint,
    Event, Id, Intention, IntentionState, Machine, Mark, OpenDecision, Position, RuleId, RuleKind,
    Tables, Term, TermId, Wait,
};
use crate::checkpoint::{Checked, ensure, row};

/// Far above any limit on variables, and low enough that adding two never overflows.
const MOST_CELLS: u32 = u32::MAX / 2;

struct Checker<'a> {
    run: &'a Checkpoint,
    tables: &'a Tables,
    /// For each term, one more than its highest variable number.
    slots: Vec<u32>,
}

impl Checkpoint {
    pub(crate) fn check(&self) -> Checked {
        let mut checker = Checker { run: self, tables: &self.tables, slots: Vec::new() };
        checker.count_slots()?;
        checker.shared()?;
        checker.schedule()?;
        for member in &self.members {
            let name = self.tables.get(member.name)?;
            let checked = member.agent.iter().try_for_each(|agent| checker.agent(agent));
            checked.map_err(|problem| format!("in the agent `{name}`, {problem}"))?;
        }
        Ok(())
    }
}

impl Checker<'_> {
    fn slots_of(&self, term: TermId) -> Checked<u32> {
        row(&self.slots, term.index(), TermId::NAME).copied()
    }

    fn count_slots(&mut self) -> Checked {
        for term in &self.tables.terms {
            let slots = match term {
                Term::Variable { number, .. } => {
                    ensure(*number < MOST_CELLS, "a variable has too high a number")?;
                    number + 1
                }
                Term::Cons { head, tail } => self.slots_of(*head)?.max(self.slots_of(*tail)?),
                Term::Compound(compound) => {
                    let mut children = compound.args.iter().chain(&compound.annotations);
                    children
                        .try_fold(0, |most, child| self.slots_of(*child).map(|n| n.max(most)))?
                }
                Term::Nil | Term::Number(_) | Term::Atom(_) | Term::String(_) => 0,
            };
            self.slots.push(slots);
        }
        Ok(())
    }

    fn within(&self, term: TermId, cells: u32) -> Checked {
        ensure(self.slots_of(term)? <= cells, "a term has a variable that has no cell")
    }

    fn shared(&self) -> Checked {
        for rule in &self.tables.rules {
            let cells =
                if let RuleKind::Formula { cells } = rule.kind { cells } else { rule.slots };
            ensure(cells <= MOST_CELLS, "a rule has too many variables")?;
            self.within(rule.source, cells)?;
        }
        for plan in &self.tables.plans {
            ensure(plan.variables <= MOST_CELLS, "a plan has too many variables")?;
            self.within(plan.source, plan.variables)?;
        }
        for annotation in self.tables.annotation_sets.iter().flatten() {
            self.within(*annotation, 0)?;
        }
        for table in &self.tables.belief_tables {
            let last = table.last_order;
            let in_order = (0..i64::MAX / 2).contains(&last)
                && table.beliefs.is_sorted_by(|a, b| a.order < b.order)
                && table.beliefs.iter().all(|belief| (-last..=last).contains(&belief.order));
            ensure(in_order, "the beliefs of a table are out of order")?;
            for belief in &table.beliefs {
                let slots = match belief.detail {
                    Some(BeliefDetail::Rule(rule)) => self.tables.get(rule)?.slots,
                    _ => 0,
                };
                self.within(belief.head, slots)?;
            }
        }
        for call in &self.tables.calls {
            for assignment in call.allocations.iter().flatten() {
                row(&call.assignments, *assignment, "assignment")?;
            }
        }
        Ok(())
    }

    fn schedule(&self) -> Checked {
        let Checkpoint { members, worlds, awake, alarms, .. } = self.run;
        let mut is_awake = vec![false; members.len()];
        let schedule = self.run.schedule.iter();
        for it in schedule.clone().flat_map(|schedule| &schedule.in_transit) {
            row(members, it.from, "agent").and(row(members, it.to, "agent"))?;
        }
        for id in awake.iter().chain(schedule.flat_map(|it| &it.paused).map(|(_, id)| id)) {
            ensure(!*row(&is_awake, *id, "agent")?, "an agent is awake twice")?;
            is_awake[*id as usize] = true;
        }
        let counted = self.run.census.iter().flat_map(|column| &column.values).map(|(id, _)| *id);
        let linked = self.run.network.iter().flatten().flat_map(|(one, other)| [*one, *other]);
        for id in counted.chain(linked).chain(self.run.unreported.iter().copied()) {
            row(members, id, "agent")?;
        }
        alarms.iter().try_for_each(|(_, alarm)| match alarm {
            Alarm::World(index) => row(worlds, *index, "world").map(drop),
            Alarm::Wake(id) | Alarm::Kill(id) => row(members, *id, "agent").map(drop),
            Alarm::Stop(_) | Alarm::Schedule | Alarm::Step => Ok(()),
        })
    }

    fn agent(&self, agent: &Agent) -> Checked {
        let events = agent.events.iter().chain(&agent.goal_state_events);
        let posted = events.filter_map(|event| match event {
            Event::Internal(slot) => Some(slot),
            Event::External { .. } => None,
        });
        let queued = agent.ready.iter().chain(&agent.atomic).chain(posted).map(|slot| (slot, true));
        let mut is_listed = vec![false; agent.intentions.len()];
        for (slot, is_queued) in queued.chain(agent.vacant.iter().map(|slot| (slot, false))) {
            let is_taken = row(&agent.intentions, *slot, "intention slot")?.is_some();
            ensure(is_taken == is_queued, "a queued slot is empty, or a vacant one is taken")?;
            let again = std::mem::replace(&mut is_listed[*slot as usize], true);
            ensure(!again, "an intention slot is listed twice")?;
        }
        for (slot, intention) in (0..).zip(&agent.intentions) {
            intention.iter().try_for_each(|intention| self.intention(slot, intention))?;
        }
        self.auctions(agent)
    }

    fn intention(&self, slot: u32, intention: &Intention) -> Checked {
        let Intention { frames, machine, .. } = intention;
        let (cells, depth) = (machine.cells.len() as u32, frames.len() as u32);
        self.machine(machine)?;
        for frame in frames {
            let plan = self.tables.get(frame.plan)?;
            self.within(frame.goal, cells)?;
            let step = frame.step.unwrap_or(0);
            if step >= plan.steps {
                return Err(format!("a frame is at step {step} of a plan with {}", plan.steps));
            }
            // A frame that has made a tail call has given up its cells.
            let slots = if frame.step.is_some() { plan.slots } else { 0 };
            let end = frame.base.saturating_add(slots).max(frame.floor);
            ensure(end <= cells, "a frame lies beyond the last cell")?;
            ensure(frame.trail as usize <= machine.trail.len(), "a frame lies beyond the trail")?;
        }
        for open in &intention.loops {
            let fits = (1..=depth).contains(&open.depth)
                && open.search.choices as usize <= machine.choices.len()
                && open.search.activations as usize <= machine.activations.len();
            ensure(fits, "a loop lies beyond its stacks")?;
            mark(&open.search.mark, machine)?;
        }
        let mut indexes = (intention.branches.iter().map(|branch| &branch.frame))
            .chain(intention.deadlines.iter().map(|(frame, _)| frame))
            .chain(&intention.atomic_handlers)
            .chain([&intention.inherited]);
        ensure(indexes.all(|index| *index <= depth), "an intention refers to a missing frame")?;
        match &intention.state {
            IntentionState::Ready => ensure(depth > 0, "a ready intention has no frame"),
            IntentionState::Stepped | IntentionState::AwaitingCondition => Ok(()),
            IntentionState::Posted(event) => {
                ensure(event.floor <= cells, "an event lies beyond the last cell")?;
                self.within(event.literal, cells)
            }
            IntentionState::Waiting(waiting) => {
                ensure(waiting.id.slot == slot, "a wait belongs to another intention")?;
                ensure(waiting.since <= self.run.now, "a wait begins in the future")?;
                waiting.elapsed.iter().try_for_each(|term| self.within(*term, cells))?;
                match waiting.wait {
                    Wait::Time => Ok(()),
                    Wait::Condition { formula, rule } => {
                        self.rule_at(rule, 0, cells)?;
                        self.within(formula, cells)
                    }
                    Wait::Event { pattern: term, .. }
                    | Wait::Reply { answer: term, .. }
                    | Wait::Action(term)
                    | Wait::Decision { pattern: term, .. } => self.within(term, cells),
                }
            }
        }
    }

    fn rule_at(&self, rule: RuleId, base: u32, cells: u32) -> Checked {
        let rule = self.tables.get(rule)?;
        let slots = if let RuleKind::Formula { cells } = rule.kind { cells } else { rule.slots };
        ensure(base.saturating_add(slots) <= cells, "a running rule lies beyond the last cell")
    }

    fn machine(&self, machine: &Machine) -> Checked {
        let cells = machine.cells.len() as u32;
        machine.cells.iter().flatten().try_for_each(|value| self.within(*value, cells))?;
        self.no_cycle_of_variables(&machine.cells)?;
        machine.trail.iter().try_for_each(|cell| row(&machine.cells, *cell, "cell").map(drop))?;
        // A position can lie only in the activations that were there when it was recorded.
        let position = |position: &Position, activations: usize| {
            let Some(index) = position.activation else { return Ok(()) };
            let running = row(&machine.activations[..activations], index, "running rule")?;
            let end = self.tables.get(running.rule)?.instructions;
            ensure(position.instruction <= end, "a search is beyond the end of its rule")
        };
        for (index, activation) in machine.activations.iter().enumerate() {
            self.rule_at(activation.rule, activation.base, cells)?;
            position(&activation.resume, index)?;
        }
        for choice in &machine.choices {
            let activations = choice.activations as usize;
            ensure(activations <= machine.activations.len(), "a choice lies beyond its stacks")?;
            position(&choice.position, activations)?;
            mark(&choice.mark, machine)?;
            match choice.alternative {
                Alternative::OneOf { pattern, candidates } => {
                    self.within(pattern, cells)?;
                    self.within(candidates, cells)?;
                }
                Alternative::Range { pattern, .. } => self.within(pattern, cells)?,
                _ => {}
            }
        }
        Ok(())
    }

    /// Following a variable to its value must come to an end.
    fn no_cycle_of_variables(&self, cells: &[Option<TermId>]) -> Checked {
        let mut reached_from = vec![usize::MAX; cells.len()];
        for start in 0..cells.len() {
            let mut cell = start;
            while reached_from[cell] == usize::MAX {
                reached_from[cell] = start;
                let Some(value) = cells[cell] else { break };
                let Term::Variable { number, .. } = self.tables.get(value)? else { break };
                cell = *number as usize;
                ensure(reached_from[cell] != start, "a variable is bound to itself")?;
            }
        }
        Ok(())
    }

    fn auctions(&self, agent: &Agent) -> Checked {
        let Some(auctions) = &agent.auctions else { return Ok(()) };
        for (_, auction) in &auctions.open {
            let decision = &auction.decision;
            let call = self.tables.get(decision.call)?;
            let fits = decision.ballots.len() == decision.voters.len()
                && decision.voter_weights.len() == decision.voters.len()
                && decision.view_weights.len() == call.views.len()
                && decision.allocations.len() == call.allocations.len();
            ensure(fits, "the parts of a decision differ in size")?;
            decision.ballots.iter().flatten().try_for_each(|it| ballot_fits(it, call))?;
        }
        for message in &auctions.inbox {
            let (auctioneer, id, voter, ballot) = match message {
                AuctionMessage::Bid { id, voter, ballot } => {
                    (Some(agent), *id, voter, ballot.as_ref())
                }
                AuctionMessage::Call { call, auctioneer, voter } => {
                    let auctioneer = row(&self.run.members, *auctioneer, "agent")?.agent.as_ref();
                    (auctioneer, self.tables.get(*call)?.id, voter, None)
                }
            };
            // A message may outlive its decision, and is then ignored.
            let Some(decision) = auctioneer.and_then(|agent| open_decision(agent, id)) else {
                continue;
            };
            row(&decision.voters, *voter, "voter")?;
            let call = self.tables.get(decision.call)?;
            ballot.iter().try_for_each(|ballot| ballot_fits(ballot, call))?;
        }
        Ok(())
    }
}

fn mark(mark: &Mark, machine: &Machine) -> Checked {
    let fits =
        mark.cells as usize <= machine.cells.len() && mark.trail as usize <= machine.trail.len();
    ensure(fits, "a search began beyond the last cell or the trail")
}

fn open_decision(agent: &Agent, id: u32) -> Option<&OpenDecision> {
    let open = &agent.auctions.as_ref()?.open;
    let index = open.binary_search_by_key(&id, |(id, _)| *id).ok()?;
    Some(&open[index].1.decision)
}

fn ballot_fits(ballot: &Ballot, call: &CallForBids) -> Checked {
    let count = call.assignments.len() as u64;
    let each =
        if call.space.is_some() { count * (1 + count) } else { call.allocations.len() as u64 };
    let cells = each.saturating_mul(call.views.len() as u64);
    let is_sorted = call.space.is_none() || ballot.is_sorted_by(|a, b| a.0 < b.0);
    let fits = |(cell, utility): &(u64, f64)| *cell < cells && (0.0..=f64::MAX).contains(utility);
    ensure(is_sorted && ballot.iter().all(fits), "a ballot does not fit its decision")
}
