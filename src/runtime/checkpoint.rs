//! A whole run to and from its stored form.

use std::sync::Arc;

use super::{Alarm, Ending, Member, RunState, set_limits};
use crate::agent::{Agent, AgentId, Directory, Metrics, Society};
use crate::checkpoint::{Checked, Exporter, Importer, Stored, ensure, stored_enum, v2};
use crate::environment::WorldHost;
use crate::environment::network::Network;
use crate::index::Idx;
use crate::logic::{self, Limit, Limits};
use crate::madem::CallForBids;
use crate::plan::Library;
use crate::project::Extensions;
use crate::source::Files;
use crate::{actions, term};

impl RunState {
    /// An error is the reason why the run's world cannot be saved.
    pub(crate) fn export(&self) -> Checked<v2::Checkpoint> {
        let (society, to) = (&self.society, &mut Exporter::default());
        let store = |member: &Member| v2::Member {
            name: to.export(&member.name),
            agent: member.agent.as_ref().map(|agent| agent.export(to)),
        };
        let members = self.members.iter().map(store).collect();
        let worlds = society.world.iter().map(|world| world.export(self.world_alarm, to));
        let limits = society.limits.that_are_set();
        let unreported =
            self.agents().filter(|(_, it)| it.beliefs.changed && !society.census.is_empty());
        Ok(v2::Checkpoint {
            members,
            worlds: worlds.collect::<Checked<_>>()?,
            files: to.export(&*society.files),
            seed: society.seed,
            now: self.now,
            round: self.round,
            round_length: self.round_length,
            parameters: to.export(&*society.parameters),
            limits: limits.map(|(limit, value)| (limit.name().to_owned(), value as u64)).collect(),
            name_suffixes: to.export(&society.directory.suffixes()),
            awake: to.export(&self.awake),
            alarms: to.export(&self.alarms),
            services: to.export(&society.services),
            blamed: to.export(&society.blamed),
            failures: self.failures,
            metrics: to.export(&society.metrics.values),
            samples: to.export(&society.metrics.samples),
            ending: to.export(&self.ending),
            schedule: to.export(&self.schedule),
            steps: to.export(&self.steps),
            stop: to.export(&self.stop),
            census: to.export(&society.census),
            unreported: unreported.map(|(id, _)| id.0).collect(),
            network: society.network.as_ref().map(|network| network.links().collect()),
            recorded: to.export(&self.tables),
            tables: std::mem::take(&mut to.tables),
        })
    }

    /// An error says what is inconsistent.
    pub(crate) fn import(stored: &v2::Checkpoint, extensions: &Extensions) -> Checked<RunState> {
        stored.check()?;
        let from = &mut Importer::default();
        term::load_tables(&stored.tables, from)?;
        logic::load_tables(&stored.tables, from)?;
        Library::load_tables(&stored.tables, from)?;
        CallForBids::load_table(&stored.tables.calls, from)?;

        let members = stored.members.iter().map(|member| import_member(member, from));
        let members: Vec<Member> = members.collect::<Checked<_>>()?;
        let mut state = RunState {
            society: import_society(stored, &members, extensions, from)?,
            members,
            awake: from.import(&stored.awake)?,
            alarms: from.import(&stored.alarms)?,
            alarm_times: Vec::new(),
            world_alarm: stored.worlds.first().and_then(|world| world.next_update),
            now: stored.now,
            round: stored.round,
            round_length: stored.round_length,
            failures: stored.failures,
            steps: from.import(&stored.steps)?,
            stop: from.import(&stored.stop)?,
            tables: from.import(&stored.recorded)?,
            ending: from.import(&stored.ending)?,
            schedule: from.import(&stored.schedule)?,
            log: Default::default(),
            nodes: None,
        };
        ensure(state.stop.iter().all(|it| it.args().len() == 1), "`stop` has no formula")?;
        for id in &stored.unreported {
            state.members[*id as usize].agent.iter_mut().for_each(|it| it.beliefs.changed = true);
        }
        state.identify_bodies();
        let paused = state.schedule.iter().flat_map(|schedule| schedule.paused());
        for id in state.awake.iter().copied().chain(paused) {
            state.members[id.index()].awake = true;
        }
        for (time, alarm) in state.alarms.clone() {
            if let Alarm::Wake(id) = alarm {
                state.note_alarm(id, time);
            }
        }
        Ok(state)
    }
}

fn import_member(stored: &v2::Member, from: &Importer) -> Checked<Member> {
    let name = from.import(&stored.name)?;
    let agent = stored.agent.as_ref().map(|agent| Agent::import(name, agent, from).map(Box::new));
    let agent = agent.transpose().map_err(|problem| format!("in the agent `{name}`, {problem}"))?;
    Ok(Member::asleep(name, agent, false))
}

fn import_society(
    stored: &v2::Checkpoint,
    members: &[Member],
    extensions: &Extensions,
    from: &Importer,
) -> Checked<Society> {
    let names = members.iter().map(|member| member.agent.as_ref().map(|_| member.name));
    let directory = Directory::restored(names.collect(), from.import(&stored.name_suffixes)?);

    let mut limits = Limits::default();
    set_limits(&mut limits, stored.limits.iter()).map_err(|error| error.message().to_owned())?;
    let files: Files = from.import(&stored.files)?;
    files.set_limits(limits[Limit::SourceSize], limits[Limit::SourceNesting]);

    ensure(stored.worlds.len() <= 1, "it has several worlds, and this Tertulia runs one")?;
    let import = |world| WorldHost::import(world, &extensions.worlds(), from).map(Box::new);
    let world = stored.worlds.first().map(import).transpose()?;
    let mut actions = extensions.registry();
    if let Some(world) = &world {
        actions = actions::with_queries(&actions, world.vocabulary());
    }
    let network = stored.network.as_ref().map(|links| {
        let mut network = Network::default();
        for &(one, other) in links {
            network.link(one, other);
        }
        network
    });
    Ok(Society {
        network,
        census: from.import(&stored.census)?,
        metrics: Metrics {
            values: from.import(&stored.metrics)?,
            samples: from.import(&stored.samples)?,
        },
        directory: directory.ok_or("two agents have the same name")?,
        services: from.import(&stored.services)?,
        actions,
        utilities: extensions.utilities.clone(),
        world,
        files: Arc::new(files),
        parameters: Arc::new(from.import(&stored.parameters)?),
        limits,
        blamed: from.import(&stored.blamed)?,
        seed: stored.seed,
        epoch: Society::SIMULATED_EPOCH,
        abort: Arc::default(),
        replaying: false,
        readings: None,
        withheld_files: None,
    })
}

impl Stored<v2::Alarm> for Alarm {
    fn to_stored(&self, _: &mut Exporter) -> v2::Alarm {
        match *self {
            Alarm::World => v2::Alarm::World(0),
            Alarm::Wake(id) => v2::Alarm::Wake(id.0),
            Alarm::Kill(id) => v2::Alarm::Kill(id.0),
            Alarm::Stop(status) => v2::Alarm::Stop(status),
            Alarm::Schedule => v2::Alarm::Schedule,
            Alarm::Step => v2::Alarm::Step,
        }
    }

    fn from_stored(stored: &v2::Alarm, _: &Importer) -> Checked<Self> {
        Ok(match *stored {
            v2::Alarm::World(_) => Alarm::World,
            v2::Alarm::Wake(id) => Alarm::Wake(AgentId(id)),
            v2::Alarm::Kill(id) => Alarm::Kill(AgentId(id)),
            v2::Alarm::Stop(status) => Alarm::Stop(status),
            v2::Alarm::Schedule => Alarm::Schedule,
            v2::Alarm::Step => Alarm::Step,
        })
    }
}

stored_enum!(Ending as Ending {
    Idle => Idle,
    Stopped(status) => Stopped(status),
    Broken(diagnostic) => Broken(diagnostic),
});
