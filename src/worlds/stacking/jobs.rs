//! The actions. One that takes time has its effect at the end, unless another agent gets there first.

use std::time::Duration;

use super::{Body, Layout, Stacking, Table, standing};
use crate::environment::space::{Motion, Point, length};
use crate::environment::{Action, Context};
use crate::{Symbol, Term};

/// How many metres an agent keeps from a table, or from one that it talks to.
const ARMS_LENGTH: f64 = 1.0;

#[derive(Clone, Copy)]
pub(super) enum Deed {
    Pick { thing: Symbol, from: Symbol },
    Drop { thing: Symbol, onto: Symbol },
    Go { from: Symbol, to: Symbol },
    Reach(Symbol),
}

/// An action under way.
#[derive(Clone)]
pub(super) struct Job {
    pub action: Action,
    pub deed: Deed,
    pub ends: Duration,
}

impl<L: Layout> Stacking<L> {
    pub(super) fn begin(&mut self, action: &Action, context: &mut Context) -> Result<(), String> {
        let (agent, (verb, args)) = (action.agent, action.parts());
        if let ("say", [words]) = (verb, args) {
            context.say(agent, words.text());
            context.succeed(action);
            return Ok(());
        }
        let names: Option<Vec<Symbol>> = args.iter().map(Term::as_atom).collect();
        let deed = match (verb, &names.unwrap_or_default()[..]) {
            ("pick", &[thing, from]) => Deed::Pick { thing, from },
            ("drop", &[thing, onto]) => Deed::Drop { thing, onto },
            ("go", &[from, to]) => Deed::Go { from, to },
            ("carry", &[thing, from, to]) => return self.carry(action, [thing, from, to], context),
            ("reach", &[other]) => Deed::Reach(other),
            ("join" | "leave", &[other]) => {
                self.body(other)?;
                let pair = (agent.min(other), agent.max(other));
                match verb {
                    "join" => self.teams.insert(pair),
                    _ => self.teams.remove(&pair),
                };
                context.succeed(action);
                return Ok(());
            }
            _ => return Err(format!("the arguments of `{verb}` must be names")),
        };
        self.set_off(action, deed, context)
    }

    fn body(&self, agent: Symbol) -> Result<&Body, String> {
        self.bodies.get(&agent).ok_or_else(|| format!("there is no agent `{agent}`"))
    }

    pub(super) fn idle_body(&self, agent: Symbol) -> Result<&Body, String> {
        let body = self.body(agent)?;
        match &body.job {
            Some(job) => Err(format!("{agent} is still busy with {}", job.action.term)),
            None => Ok(body),
        }
    }

    fn set_off(
        &mut self,
        action: &Action,
        deed: Deed,
        context: &mut Context,
    ) -> Result<(), String> {
        let (now, body) = (context.now(), self.idle_body(action.agent)?);
        let target = self.target(body, deed)?;
        let path = self.site.space.path(body.motion.position(now), target);
        let mut path = path.ok_or("there is no way there")?;
        if let (Deed::Reach(_), [.., before, last]) = (deed, &mut path[..]) {
            *last = last.towards(*before, ARMS_LENGTH.min(last.distance(*before)));
        }
        let walk = self.site.timing.speed.map(|speed| (length(&path) / speed).ceil() as u64);
        let [least, most] = self.site.timing.task;
        let handling = match deed {
            Deed::Pick { .. } | Deed::Drop { .. } => {
                u64::from(least) + self.random.below((most - least) as usize + 1) as u64
            }
            Deed::Go { .. } | Deed::Reach(_) => 0,
        };
        // Time is rounded to whole seconds, so time spent on reasoning never decides a race.
        let this_second = (now + Duration::from_millis(500)).as_secs();
        let mut ends = Duration::from_secs(this_second + walk.unwrap_or(0) + handling).max(now);
        if let Deed::Reach(other) = deed {
            let job = self.bodies.get(&other).and_then(|body| body.job.as_ref());
            ends = job.map_or(ends, |job| job.ends.max(ends));
        }
        let walk = walk.map_or((ends - now) * 2 / 3, Duration::from_secs).min(ends - now);
        self.bodies.entry(action.agent).and_modify(|body| {
            body.motion = Motion::new(path, now, walk);
            body.job = Some(Job { action: action.clone(), deed, ends });
        });
        context.set_percepts(action.agent, "interrupted", []);
        context.defer(action, ends - now);
        Ok(())
    }

    /// Where the agent must be for the action, or why it cannot be done.
    pub(super) fn target(&self, body: &Body, deed: Deed) -> Result<Point, String> {
        let table_under = |object: Symbol| match self.site.table_of(object) {
            Some(table) if table.room == body.room && table.top() == object => Ok(table),
            Some(table) if table.room == body.room => {
                Err(format!("there is something on {object}"))
            }
            _ => Err(format!("{object} is not on hand")),
        };
        match deed {
            Deed::Pick { .. } if body.holding.is_some() => {
                Err("a hand holds only one thing".into())
            }
            Deed::Pick { thing, from } => match table_under(thing)? {
                table if table.pairs().next_back() == Some([thing, from]) => {
                    Ok(self.spot(table, body))
                }
                _ => Err(format!("{thing} is not on {from}")),
            },
            Deed::Drop { thing, .. } if body.holding != Some(thing) => {
                Err(format!("{thing} is not in the agent's hand"))
            }
            Deed::Drop { onto, .. } if self.site.fragile.contains(&onto) => {
                Err(format!("nothing can be put on {onto}"))
            }
            Deed::Drop { onto, .. } => Ok(self.spot(table_under(onto)?, body)),
            Deed::Go { from, .. } if from != body.room => {
                Err(format!("the agent is not in {from}"))
            }
            Deed::Go { from, to } => {
                let centre = self.site.centre(to).filter(|_| self.site.doors.contains(&[from, to]));
                centre
                    .map(|centre| aside(centre, body))
                    .ok_or_else(|| format!("no door leads from {from} to {to}"))
            }
            Deed::Reach(other) => match self.site.sofa().filter(|sofa| sofa.name == other) {
                Some(sofa) => Ok(sofa.position),
                None => Ok(self.body(other)?.motion.destination()),
            },
        }
    }

    fn spot(&self, table: &Table, body: &Body) -> Point {
        let Point { x, y } = table.position;
        let middle = self.site.centre(table.room).map_or(y, |centre| centre.y);
        aside(table.position.towards(Point::new(x, middle), ARMS_LENGTH), body)
    }

    /// Ends the agent's job if it is this action, and stops the agent where it is.
    fn take_job(&mut self, action: &Action, now: Duration) -> Option<Job> {
        let body = self.bodies.get_mut(&action.agent)?;
        let job = body.job.take_if(|job| job.action.id == action.id)?;
        let position = body.motion.position(now);
        body.motion = standing(position);
        body.room = self.site.space.room_at(position).unwrap_or(body.room);
        Some(job)
    }

    pub(super) fn cancel(&mut self, action: &Action, now: Duration) {
        self.take_job(action, now);
    }

    pub(super) fn finish(&mut self, action: &Action, context: &mut Context) {
        let Some(job) = self.take_job(action, context.now()) else { return };
        context.succeed(action);
        self.tasks += u32::from(!matches!(job.deed, Deed::Reach(_)));
        let (support, dropped) = match job.deed {
            Deed::Pick { from, .. } => (from, None),
            Deed::Drop { thing, onto } => (onto, Some(thing)),
            Deed::Go { to, .. } if job.is_carrying() => return self.put_sofa_down(to, context),
            Deed::Go { .. } | Deed::Reach(_) => return,
        };
        let table = self.site.tables.iter_mut().find(|table| table.has(support));
        if let (Some(table), Some(body)) = (table, self.bodies.get_mut(&action.agent)) {
            body.holding = if dropped.is_none() { table.things.pop() } else { None };
            table.things.extend(dropped);
        }
        self.interrupt(action.agent, context);
    }

    /// Fails every task that `culprit` has just made impossible.
    fn interrupt(&mut self, culprit: Symbol, context: &mut Context) {
        let spoilt = self.bodies.values().filter_map(|body| {
            let job = body.job.as_ref().filter(|job| !matches!(job.deed, Deed::Reach(_)))?;
            Some((job.action.clone(), self.target(body, job.deed).err()?))
        });
        for (action, reason) in spoilt.collect::<Vec<_>>() {
            self.cancel(&action, context.now());
            self.interruptions += 1;
            let percept = Term::compound("interrupted", [action.term.clone(), culprit.into()]);
            context.set_percept(action.agent, percept);
            context.fail(&action, format!("{culprit} came first: {reason}"));
        }
    }
}

/// Shifts a spot so that up to five agents can stand there side by side.
fn aside(spot: Point, body: &Body) -> Point {
    Point::new(spot.x + [0.0, 0.5, -0.5, 1.0, -1.0][body.number % 5], spot.y)
}
