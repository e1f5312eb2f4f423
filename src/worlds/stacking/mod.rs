//! What the `blocks` and `flat` worlds share: agents that move things between stacks, and get in
//! each other's way.

mod jobs;
mod picture;
mod site;
mod sofa;
pub(super) mod stored;

use std::collections::{BTreeMap, BTreeSet};
use std::marker::PhantomData;
use std::time::Duration;

use crate::environment::scene::Scene;
use crate::environment::space::{Motion, Point};
use crate::environment::{Audience, Context, Environment, Round, Setup, Vocabulary};
use crate::{Diagnostic, Random, Symbol, Term};
use jobs::Job;
pub(super) use site::{Site, Table, Timing, fact, name_of};

/// What differs between the two worlds.
pub(super) trait Layout: Clone + Send + Sync + 'static {
    const NAME: &str;
    /// Besides those that both worlds have.
    const PERCEPTS: &[&str];
    const ACTIONS: &[&str];

    fn site(setup: &Setup) -> Result<Site, Diagnostic>;

    /// Gives the percepts that never change.
    fn introduce(_site: &Site, _context: &mut Context) {}

    /// Shows an agent the tables in its room, and the agents there, itself included.
    fn show(agent: Symbol, tables: &[&Table], company: &[Symbol], context: &mut Context);
}

#[derive(Clone)]
struct Body {
    /// Its position in joining order, which determines its colour and its spot at each table.
    number: usize,
    room: Symbol,
    motion: Motion,
    holding: Option<Symbol>,
    job: Option<Job>,
}

#[derive(Clone)]
pub(super) struct Stacking<L> {
    site: Site,
    bodies: BTreeMap<Symbol, Body>,
    /// Who has said that it is in a team with whom.
    teams: BTreeSet<(Symbol, Symbol)>,
    tasks: u32,
    interruptions: u32,
    random: Random,
    layout: PhantomData<L>,
}

fn standing(position: Point) -> Motion {
    Motion::new(vec![position], Duration::ZERO, Duration::ZERO)
}

impl<L: Layout> Stacking<L> {
    fn admit(&mut self, agent: Symbol, context: &mut Context) {
        let (room, centre) = self.site.entrance(agent);
        let mut offset = || 3.0 * (self.random.unit() - 0.5);
        let motion = standing(Point::new(centre.x + offset(), centre.y + offset() / 2.0));
        let number = self.bodies.len();
        self.bodies.insert(agent, Body { number, room, motion, holding: None, job: None });
        let wishes =
            self.site.goal_of(agent).iter().map(|wish| Term::compound("wants", [wish.clone()]));
        context.set_percepts(agent, "wants", wishes);
    }

    /// What a departing agent holds goes under the lowest stack, which is always a valid position.
    fn dismiss(&mut self, agent: Symbol) {
        self.teams.retain(|(one, other)| *one != agent && *other != agent);
        let held = self.bodies.remove(&agent).and_then(|body| body.holding);
        let tables = self.site.tables.iter_mut().filter(|table| !table.is_sofa());
        let lowest = tables.min_by_key(|table| table.things.len());
        if let (Some(thing), Some(table)) = (held, lowest) {
            table.things.insert(0, thing);
        }
    }

    fn show_all(&self, context: &mut Context) {
        for (&agent, &Body { room, .. }) in &self.bodies {
            let present = || self.bodies.iter().filter(|(_, other)| other.room == room);
            let holding =
                present().filter_map(|(who, body)| Some(fact("holding", [*who, body.holding?])));
            let empty = present().filter(|(_, body)| body.holding.is_none());
            context.set_percepts(agent, "holding", holding);
            context.set_percepts(
                agent,
                "empty_handed",
                empty.map(|(who, _)| fact("empty_handed", [*who])),
            );
            let is_here = |table: &&Table| table.room == room && !table.is_sofa();
            let tables: Vec<&Table> = self.site.tables.iter().filter(is_here).collect();
            let company: Vec<Symbol> = present().map(|(who, _)| *who).collect();
            L::show(agent, &tables, &company, context);
        }
    }

    fn end(&self, verdict: &str, context: &mut Context) {
        let (seconds, Stacking { tasks, interruptions, .. }) = (context.now().as_secs(), self);
        let figures = format!("{seconds} s, {tasks} tasks and {interruptions} interruptions");
        context.print(L::NAME, format!("{verdict} after {figures}"));
        context.stop();
    }
}

impl<L: Layout> Environment for Stacking<L> {
    fn new(setup: &Setup) -> Result<Self, Diagnostic> {
        let site = L::site(setup)?;
        site.check()?;
        let (bodies, teams, tasks, interruptions, layout) = Default::default();
        Ok(Stacking {
            site,
            bodies,
            teams,
            tasks,
            interruptions,
            random: setup.random(L::NAME),
            layout,
        })
    }

    fn vocabulary(_setup: &Setup) -> Result<Vocabulary, Diagnostic> {
        let percepts = ["wants/1", "holding/2", "empty_handed/1", "interrupted/2"];
        let actions = ["pick/2", "drop/2", "say/1", "join/1", "leave/1"];
        let vocabulary = Vocabulary::default().percepts(percepts.iter().chain(L::PERCEPTS));
        Ok(vocabulary.actions(actions.iter().chain(L::ACTIONS)))
    }

    fn start(&mut self, context: &mut Context) -> Result<(), Diagnostic> {
        L::introduce(&self.site, context);
        context.set_timer(
            Duration::from_secs(self.site.timing.limit.into()),
            Term::atom("time_limit"),
        );
        Ok(())
    }

    fn update(&mut self, round: &Round, context: &mut Context) -> Result<(), Diagnostic> {
        let quitters = round.cancelled.iter().filter(|action| action.parts().0 == "carry");
        for agent in quitters.map(|action| action.agent).chain(round.left.iter().copied()) {
            self.let_go(agent, context);
        }
        round.left.iter().for_each(|agent| self.dismiss(*agent));
        round.joined.iter().for_each(|agent| self.admit(*agent, context));
        round.cancelled.iter().for_each(|action| self.cancel(action, round.now));
        // If two agents reach for one thing in the same second, the winner is random.
        let mut due: Vec<_> = round.deferred.iter().collect();
        self.random.shuffle(&mut due);
        due.into_iter().for_each(|action| self.finish(action, context));
        for action in &round.actions {
            if let Err(reason) = self.begin(action, context) {
                context.fail(action, reason);
            }
        }
        if !(round.deferred.is_empty() && round.joined.is_empty() && round.left.is_empty()) {
            self.show_all(context);
        }
        if self.site.is_solved() {
            self.end("solved", context);
        } else if !round.timers.is_empty() {
            self.end("not solved", context);
        }
        Ok(())
    }

    fn delivers(&self, from: Symbol, to: Symbol, now: Duration) -> Result<bool, Diagnostic> {
        let position = |agent| self.bodies.get(&agent).map(|body| body.motion.position(now));
        let ends = position(from).zip(position(to));
        Ok(ends.is_none_or(|(from, to)| self.site.space.reaches(from, to, self.site.earshot)))
    }

    fn scene(&self) -> Scene {
        picture::draw(&self.site, &self.bodies, &self.teams)
    }

    fn metrics(&self, now: Duration) -> Vec<(String, f64)> {
        let figures = [
            // As in the paper's table, a call counts when its task is done or interrupted.
            ("planner_calls", f64::from(self.tasks + self.interruptions)),
            ("interruptions", self.interruptions.into()),
            ("tasks", self.tasks.into()),
            ("teams", self.teams.len() as f64),
            ("solved", self.site.is_solved().into()),
            ("seconds", now.as_secs() as f64),
        ];
        let sofa = self.site.sofa().map(|sofa| ("sofa_in_place", self.site.is_placed(sofa).into()));
        figures.into_iter().chain(sofa).map(|(name, value)| (name.to_owned(), value)).collect()
    }
}

/// Gives percepts of one name to every agent.
pub(super) fn tell_all(
    context: &mut Context,
    name: &str,
    rows: impl IntoIterator<Item: IntoIterator<Item = Symbol>>,
) {
    context.set_percepts(Audience::All, name, rows.into_iter().map(|row| fact(name, row)));
}
