//! The sofa, which takes two to carry.
//!
//! It is kept as a table that can move and can hold nothing. A carrier's job is to reach the sofa
//! until a second one comes, and then to go to the next room.

use std::time::Duration;

use super::jobs::{Deed, Job};
use super::{Body, Layout, Site, Stacking, Table, standing, tell_all};
use crate::Symbol;
use crate::environment::space::{Motion, Point, length};
use crate::environment::{Action, Context};

pub(crate) const SOFA: &str = "sofa";

/// In metres a second.
const CARRYING_SPEED: f64 = 0.6;

impl Table {
    /// The sofa against the side wall of a room with this centre.
    pub(crate) fn sofa(room: Symbol, centre: Point) -> Table {
        let position = Point::new(centre.x - 1.5, centre.y + 0.9);
        Table { name: SOFA.into(), room, position, things: Vec::new() }
    }

    pub(crate) fn is_sofa(&self) -> bool {
        self.name.as_str() == SOFA
    }
}

impl Site {
    pub(crate) fn sofa(&self) -> Option<&Table> {
        self.tables.iter().find(|table| table.is_sofa())
    }

    /// Everybody knows where so large a thing is.
    pub(crate) fn show_sofa(&self, context: &mut Context) {
        if let Some(sofa) = self.sofa() {
            tell_all(context, SOFA, [[sofa.room]]);
        }
    }
}

impl Job {
    pub(super) fn is_carrying(&self) -> bool {
        self.action.parts().0 == "carry"
    }
}

impl Body {
    fn carrying(&self) -> Option<&Job> {
        self.job.as_ref().filter(|job| job.is_carrying())
    }

    /// Whether it has the sofa off the floor.
    pub(super) fn is_under_way(&self) -> bool {
        self.carrying().is_some_and(|job| matches!(job.deed, Deed::Go { .. }))
    }
}

impl<L: Layout> Stacking<L> {
    /// The first to ask takes hold and waits. When a second asks the same, both set off.
    pub(super) fn carry(
        &mut self,
        action: &Action,
        [thing, from, to]: [Symbol; 3],
        context: &mut Context,
    ) -> Result<(), String> {
        let (now, body) = (context.now(), self.idle_body(action.agent)?);
        let sofa = self.site.sofa().filter(|sofa| sofa.name == thing && sofa.room == body.room);
        let start = sofa.ok_or_else(|| format!("{thing} is not a sofa in this room"))?.position;
        if body.holding.is_some() {
            return Err(format!("it takes both hands to carry {thing}"));
        }
        self.target(body, Deed::Go { from, to })?;
        let mut carriers = self.bodies.values().filter_map(Body::carrying);
        let partner = carriers.next().map(|job| job.action.clone());
        if partner.as_ref().is_some_and(|it| it.term != action.term) || carriers.next().is_some() {
            return Err(format!("others have hold of {thing}"));
        }
        let job = Job { action: action.clone(), deed: Deed::Reach(thing), ends: now };
        let Some(partner) = partner else {
            self.bodies.entry(action.agent).and_modify(|body| body.job = Some(job));
            return Ok(());
        };
        let end = self.site.centre(to).map(|centre| Table::sofa(to, centre).position);
        let path = end.and_then(|end| self.site.space.path(start, end));
        let path = path.ok_or("there is no way there")?;
        let time = Duration::from_secs((length(&path) / CARRYING_SPEED).ceil() as u64);
        for (action, side) in [(partner, -0.6), (job.action, 0.6)] {
            context.defer(&action, time);
            let own = path.iter().map(|at| Point::new(at.x + side, at.y)).collect();
            self.bodies.entry(action.agent).and_modify(|body| {
                body.motion = Motion::new(own, now, time);
                body.job = Some(Job { action, deed: Deed::Go { from, to }, ends: now + time });
            });
        }
        Ok(())
    }

    /// A carrier has arrived with the sofa.
    pub(super) fn put_sofa_down(&mut self, room: Symbol, context: &mut Context) {
        let sofa = self.site.centre(room).map(|centre| Table::sofa(room, centre));
        if let (Some(old), Some(new)) = (self.site.tables.iter_mut().find(|it| it.is_sofa()), sofa)
        {
            *old = new;
        }
        self.site.show_sofa(context);
    }

    /// If this agent lets go on the way, the sofa and its carriers are back where they started.
    pub(super) fn let_go(&mut self, agent: Symbol, context: &mut Context) {
        let is_under_way = self.bodies.get(&agent).is_some_and(Body::is_under_way);
        let Some(start) = self.site.sofa().filter(|_| is_under_way).map(|it| it.position) else {
            return;
        };
        for (name, body) in self.bodies.iter_mut().filter(|(_, body)| body.is_under_way()) {
            body.motion = standing(start);
            if let Some(job) = body.job.take().filter(|_| *name != agent) {
                context.fail(&job.action, format!("{agent} let go of the sofa"));
            }
        }
    }
}
