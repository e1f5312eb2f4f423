//! The run and its world in version 1.

use std::collections::BTreeMap;

use super::Reader;
use crate::checkpoint::Checked;
use crate::checkpoint::v2::{
    Action, Agenda, Alarm, Checkpoint, Diagnostic, Ending, Files, FoundFile, Host, Member, News,
    Percepts, Sample, Service, Signature, Speech, TermId, Vocabulary, World, WorldAlarm,
};

/// The limits in their stored order, with the defaults that they had.
const LIMITS: [(&str, u64); 14] = [
    ("source_size", 1_000_000_000),
    ("source_nesting", 2000),
    ("rule_depth", 2_000_000),
    ("query_steps", 100_000_000),
    ("variables", 30_000_000),
    ("goal_depth", 2_000_000),
    ("intentions", 1_000_000),
    ("events", 3_000_000),
    ("mailbox", 3_000_000),
    ("beliefs", 2_000_000),
    ("size", 20_000_000),
    ("allocations", 1_000_000),
    ("agents", 2_000_000),
    ("memory", u64::MAX),
];

impl Reader<'_> {
    pub(super) fn run(&mut self) -> Checked<Checkpoint> {
        // The names of the living, which the members give too.
        self.skip(|r| r.option(Self::symbol).map(drop))?;
        let name_suffixes = self.list(|r| Ok((r.symbol()?, r.plain()?)))?;
        let services = self.list(|r| {
            let name = r.text()?;
            Ok((
                name,
                Service { providers: r.list(Self::symbol)?, subscribers: r.list(Self::symbol)? },
            ))
        })?;
        // The services again, by agent.
        self.skip(|r| r.symbol().and_then(|_| r.skip(|r| r.plain::<&str>().map(drop))))?;
        let world = self.option(Self::world)?;
        Ok(Checkpoint {
            name_suffixes,
            services,
            files: self.files()?,
            parameters: self.list(|r| Ok((r.text()?, r.term()?)))?,
            limits: self.limits()?,
            blamed: self.list(Self::term)?,
            seed: self.plain()?,
            members: self.list(Self::member)?,
            awake: self.list(Self::plain)?,
            alarms: self.list(|r| Ok((r.plain()?, r.alarm()?)))?,
            worlds: {
                let next_update = self.plain()?;
                Vec::from_iter(world.map(|world| World { next_update, ..world }))
            },
            now: self.plain()?,
            round: self.plain()?,
            round_length: self.plain()?,
            failures: self.plain()?,
            metrics: self.list(|r| Ok((r.symbol()?, r.plain()?)))?,
            samples: self.list(|r| Ok((r.symbol()?, r.sample()?)))?,
            ending: self.option(Self::ending)?,
            schedule: None,
            steps: None,
            stop: None,
            census: Vec::new(),
            unreported: Vec::new(),
            network: None,
            recorded: Vec::new(),
            tables: std::mem::take(&mut self.tables),
        })
    }

    fn files(&mut self) -> Checked<Files> {
        let files = Files {
            base: self.text()?,
            search_path: self.list(Self::text)?,
            texts: self.list(|r| Ok((r.text()?, r.text()?)))?,
            found: self.list(|r| {
                Ok(FoundFile { asked: r.text()?, near: r.option(Self::text)?, file: r.text()? })
            })?,
        };
        let (_nesting_limit, _size_limit): (Option<u64>, Option<u64>) = self.plain()?;
        Ok(files)
    }

    /// Version 1 does not say which limits were set, so one with its default counts as not set.
    fn limits(&mut self) -> Checked<BTreeMap<String, u64>> {
        let mut limits = BTreeMap::new();
        for (name, default) in LIMITS {
            let value = self.plain()?;
            if value != default {
                limits.insert(name.to_owned(), value);
            }
        }
        Ok(limits)
    }

    fn member(&mut self) -> Checked<Member> {
        let member = Member { name: self.symbol()?, agent: self.option(Self::agent)? };
        let (_awake, _alarm): (bool, Option<u64>) = self.plain()?;
        Ok(member)
    }

    fn alarm(&mut self) -> Checked<Alarm> {
        Ok(match self.variant(4)? {
            0 => Alarm::World(0),
            1 => Alarm::Wake(self.plain()?),
            2 => Alarm::Kill(self.plain()?),
            _ => Alarm::Stop(self.plain()?),
        })
    }

    fn sample(&mut self) -> Checked<Sample> {
        let [count, sum, mean, squared_deviations, min, max] = self.plain()?;
        Ok(Sample { count, sum, mean, squared_deviations, min, max })
    }

    fn ending(&mut self) -> Checked<Ending> {
        Ok(match self.variant(3)? {
            0 => Ending::Idle,
            1 => Ending::Stopped(self.plain()?),
            _ => Ending::Broken(Diagnostic {
                warning: self.variant(2)? == 0,
                message: self.text()?,
                place: self.place()?,
                source_line: self.option(Self::text)?,
                notes: self.list(Self::text)?,
                help: self.option(Self::text)?,
            }),
        })
    }

    /// The one world, which is named after its kind.
    fn world(&mut self) -> Checked<World> {
        let (kind, state) = (self.symbol()?, self.plain::<&[u8]>()?.to_vec());
        let _storable: bool = self.plain()?;
        let host = Host {
            vocabulary: Vocabulary {
                percepts: self.option(Self::signatures)?,
                actions: self.option(Self::signatures)?,
                queries: self.signatures()?,
            },
            percepts: Percepts {
                present: self.list(Self::symbol)?,
                shared: self.percepts()?,
                own: self.list(|r| Ok((r.symbol()?, r.percepts()?)))?,
            },
            agenda: self.agenda()?,
            speech: self
                .list(|r| Ok((r.symbol()?, Speech { text: r.text()?, seconds: r.plain()? })))?,
            news: self.news()?,
            wants_idle: self.plain()?,
            updates: self.plain()?,
        };
        Ok(World { name: kind, kind, version: 1, state, host, next_update: None })
    }

    fn signatures(&mut self) -> Checked<Vec<Signature>> {
        self.list(|r| Ok(Signature { name: r.symbol()?, arity: r.plain()? }))
    }

    /// Each percept comes after its functor.
    fn percepts(&mut self) -> Checked<Vec<TermId>> {
        self.list(|r| r.symbol().and_then(|_| r.term()))
    }

    fn action(&mut self) -> Checked<Action> {
        Ok(Action { id: self.plain()?, agent: self.symbol()?, term: self.term()? })
    }

    fn world_alarm(&mut self) -> Checked<WorldAlarm> {
        Ok(match self.variant(2)? {
            0 => WorldAlarm::Timer(self.term()?),
            _ => WorldAlarm::Deferred(self.plain()?),
        })
    }

    /// The actions and the alarms are each followed by an index of them.
    fn agenda(&mut self) -> Checked<Agenda> {
        let open = self.list(|r| r.plain::<u64>().and_then(|_| Ok((r.action()?, r.plain()?))))?;
        self.skip(|r| r.symbol().and_then(|_| r.plain::<(u64, u64)>()).map(drop))?;
        let alarms = self.list(|r| Ok((r.plain()?, r.world_alarm()?)))?;
        self.skip(|r| r.world_alarm().and_then(|_| r.plain::<(u64, u32, u64)>()).map(drop))?;
        Ok(Agenda { open, alarms, serial: self.plain()? })
    }

    /// A whole round, whose time, deferred actions and timers are only filled in at an update.
    fn news(&mut self) -> Checked<News> {
        let _now: (u64, u32) = self.plain()?;
        let (joined, left) = (self.list(Self::symbol)?, self.list(Self::symbol)?);
        let (actions, _deferred) = (self.list(Self::action)?, self.list(Self::action)?);
        let (cancelled, _timers) = (self.list(Self::action)?, self.list(Self::term)?);
        Ok(News { joined, left, actions, cancelled, idle: self.plain()? })
    }
}
