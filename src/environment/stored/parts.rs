//! The stored forms of actions, random numbers and the floor plan.

use serde::{Deserialize, Serialize};

use super::{Stored, Term, stored};
use crate::environment::{round, space};
use crate::random;
use crate::term::Symbol;

#[derive(Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct ActionId(u64);

impl Stored<round::ActionId> for ActionId {
    fn of(live: &round::ActionId) -> ActionId {
        ActionId(live.0)
    }

    fn restore(self) -> Result<round::ActionId, String> {
        Ok(round::ActionId(self.0))
    }
}

impl Stored<random::Random> for Random {
    fn of(live: &random::Random) -> Random {
        Stored::of(&live.0)
    }

    fn restore(self) -> Result<random::Random, String> {
        Stored::<random::Generator>::restore(self).map(random::Random)
    }
}

stored! {
    enum Random for random::Generator { Pcg(generator: rand_pcg::Pcg32), Java(state: u64) }
    struct Action for round::Action { id: ActionId, agent: Symbol, term: Term }

    struct Point for space::Point { x: f64, y: f64 }
    struct Room for space::Room { name: Symbol, from: Point, to: Point }
    struct Wall for space::Wall { from: Point, to: Point }
    struct Space for space::Space { rooms: Vec<Room>, walls: Vec<Wall> }
    struct Motion for space::Motion { path: Vec<Point>, start: f64, end: f64 }
}
