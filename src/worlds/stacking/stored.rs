//! The `blocks` and `flat` worlds in a checkpoint. These types are frozen: see
//! [`Named`](crate::environment::stored::Named).

use std::marker::PhantomData;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{jobs, site};
use crate::Symbol;
use crate::environment::space;
use crate::environment::stored::{Action, Map, Motion, Point, Random, Space, Stored, Term, stored};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Stacking {
    site: Site,
    bodies: Map<Symbol, Body>,
    teams: Vec<Teaming>,
    tasks: u32,
    interruptions: u32,
    random: Random,
}

impl<L> Stored<super::Stacking<L>> for Stacking {
    fn of(live: &super::Stacking<L>) -> Stacking {
        let super::Stacking { site, bodies, teams, tasks, interruptions, random, layout: _ } = live;
        Stacking {
            site: Stored::of(site),
            bodies: Stored::of(bodies),
            teams: Stored::of(teams),
            tasks: *tasks,
            interruptions: *interruptions,
            random: Stored::of(random),
        }
    }

    fn restore(self) -> Result<super::Stacking<L>, String> {
        Ok(super::Stacking {
            site: self.site.restore()?,
            bodies: self.bodies.restore()?,
            teams: self.teams.restore()?,
            tasks: self.tasks,
            interruptions: self.interruptions,
            random: self.random.restore()?,
            layout: PhantomData,
        })
    }
}

stored! {
    struct Site for site::Site {
        space: Space,
        rooms: Vec<Centre>,
        starts: Map<Symbol, Symbol>,
        doors: Vec<[Symbol; 2]>,
        tables: Vec<Table>,
        fragile: Vec<Symbol>,
        goals: Map<Option<Symbol>, Vec<Term>>,
        earshot: f64,
        timing: Timing,
    }
    struct Centre for (Symbol, space::Point) { room: Symbol, position: Point }
    struct Table for site::Table { name: Symbol, room: Symbol, position: Point, things: Vec<Symbol> }
    struct Timing for site::Timing { task: [u32; 2], speed: Option<f64>, limit: u32 }

    struct Body for super::Body {
        number: usize,
        room: Symbol,
        motion: Motion,
        holding: Option<Symbol>,
        job: Option<Job>,
    }
    struct Teaming for (Symbol, Symbol) { agent: Symbol, partner: Symbol }
    struct Job for jobs::Job { action: Action, deed: Deed, ends: Duration }
    enum Deed for jobs::Deed {
        Pick { thing: Symbol, from: Symbol },
        Drop { thing: Symbol, onto: Symbol },
        Go { from: Symbol, to: Symbol },
        Reach(agent: Symbol),
    }
}

#[test]
fn the_schema_is_unchanged() {
    use crate::environment::stored::schema::{Node, Place, assert_schema};
    assert_schema!("stacking", Stacking, Place, Node, Random, Deed);
}
