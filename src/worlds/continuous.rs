//! The `continuous` world: bodies at any point of a rectangle, binned for neighbour search.

use std::sync::Arc;

use indexmap::IndexSet;
use serde::{Deserialize, Serialize};

use super::bodies::{Bodies, Occupant};
use crate::environment::scene::{Colour, Object, Scene, Shape};
use crate::environment::space::{Point, Space};
use crate::environment::spatial::{
    Neighbour, Neighbours, SHARED_ACTIONS, Spatial, group_of, is_among,
};
use crate::environment::stored::{self, Stored};
use crate::environment::{Context, Environment, QueryError, Round, Setup, Vocabulary};
use crate::{Diagnostic, Random, Symbol, Term};

/// The bins are made for this many bodies each, and again once they hold four times as many.
const BODIES_PER_BIN: usize = 2;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    size: [f64; 2],
    #[serde(default)]
    torus: bool,
    bodies: Option<Vec<String>>,
}

#[derive(Clone)]
pub(super) struct Continuous {
    settings: Arc<Settings>,
    /// How many bodies the bins were made for.
    capacity: usize,
    /// How many bins there are along each axis.
    bins: [u32; 2],
    bodies: Bodies<[f64; 2]>,
    random: Random,
}

impl Continuous {
    fn empty(settings: Settings, capacity: usize, random: Random) -> Result<Continuous, String> {
        if !settings.size.iter().all(|side| (1e-100..1e100).contains(side)) {
            return Err("the `size` of a space must be two numbers above 0".to_owned());
        }
        let (settings, bodies) = (Arc::new(settings), Bodies::new());
        let mut space = Continuous { settings, capacity, bins: [1, 1], bodies, random };
        space.make_bins(capacity);
        Ok(space)
    }

    fn make_bins(&mut self, capacity: usize) {
        let [width, height] = self.settings.size;
        let count = (capacity / BODIES_PER_BIN).clamp(1, 1 << 24) as f64;
        let along = |ratio: f64| (count * ratio).sqrt().clamp(1.0, count) as u32;
        (self.capacity, self.bins) = (capacity, [along(width / height), along(height / width)]);
        let all = self.bodies.in_order_of_insertion();
        let all = Vec::from_iter(all.into_iter().map(|(agent, at)| (agent, *at)));
        for (agent, at) in all {
            let occupant = self.bodies.find(agent).expect("it was just listed");
            self.bodies.relocate(occupant, self.bin_of(at));
        }
    }

    /// The bin along an axis, which for a coordinate outside the space is outside the bins.
    fn slot(&self, axis: usize, coordinate: f64) -> i64 {
        (coordinate / self.settings.size[axis] * f64::from(self.bins[axis])).floor() as i64
    }

    fn bin_of(&self, at: [f64; 2]) -> u32 {
        let along = |axis: usize| (self.slot(axis, at[axis]) as u32).min(self.bins[axis] - 1);
        along(1) * self.bins[0] + along(0)
    }

    /// The bins along an axis that a radius reaches, each once.
    fn reach(&self, axis: usize, centre: f64, radius: f64) -> impl Iterator<Item = u32> + Clone {
        let (count, side) = (i64::from(self.bins[axis]), self.settings.size[axis]);
        // The margin covers rounding at the edge of a bin.
        let radius = radius.min(side) + side * 1e-12;
        let (low, high) = (self.slot(axis, centre - radius), self.slot(axis, centre + radius));
        let slots = match self.settings.torus {
            true => low..=high.min(low + count - 1),
            false => low.max(0)..=high.min(count - 1),
        };
        slots.map(move |slot| slot.rem_euclid(count) as u32)
    }

    /// Wraps a point round a torus, or stops it at the edge.
    fn confined(&self, at: [f64; 2]) -> [f64; 2] {
        [0, 1].map(|axis| match self.settings.size[axis] {
            side if (0.0..side).contains(&at[axis]) => at[axis],
            side if !self.settings.torus => at[axis].clamp(0.0, side),
            side => Some(at[axis].rem_euclid(side)).filter(|it| *it < side).unwrap_or(0.0),
        })
    }

    fn anywhere(&mut self) -> [f64; 2] {
        self.settings.size.map(|side| side * self.random.unit())
    }

    fn add(&mut self, agent: Symbol, at: [f64; 2]) {
        self.bodies.insert(agent, at, self.bin_of(at));
        if self.bodies.len() > self.capacity.saturating_mul(4) {
            self.make_bins(self.bodies.len());
        }
    }

    fn put(&mut self, occupant: Occupant, at: [f64; 2]) {
        *self.bodies.relocate(occupant, self.bin_of(at)) = at;
    }
}

impl Environment for Continuous {
    fn new(setup: &Setup) -> Result<Continuous, Diagnostic> {
        let space =
            Continuous::empty(setup.settings()?, setup.agents().len(), setup.random("space"));
        space.map_err(Diagnostic::error)
    }

    fn vocabulary(_: &Setup) -> Result<Vocabulary, Diagnostic> {
        Ok(Vocabulary::default().percepts([""; 0]).actions(SHARED_ACTIONS))
    }

    fn update(&mut self, round: &Round, _: &mut Context) -> Result<(), Diagnostic> {
        for &agent in &round.left {
            self.bodies.remove(agent);
        }
        for &agent in &round.joined {
            if !self.bodies.contains(agent)
                && is_among(self.settings.bodies.as_deref(), agent.as_str())
            {
                let at = self.anywhere();
                self.add(agent, at);
            }
        }
        Ok(())
    }

    fn scene(&self) -> Scene {
        let [width, height] = self.settings.size;
        let mut space = Space::default();
        space.add_room("space", Point::default(), Point::new(width, height));
        let (mut scene, mut groups) = (Scene::new(&space), IndexSet::new());
        let side = width.max(height) / 80.0;
        for (agent, at) in self.bodies.by_name() {
            let group = group_of(agent.as_str());
            let figure = Object::new(group, Shape::Person).size(side, side, 2.0 * side);
            let colour = Colour::Group(groups.insert_full(group).0 as u8);
            scene.put(agent, figure.colour(colour).at(Point::from(*at)));
        }
        scene
    }
}

impl Spatial for Continuous {
    fn position(&self, agent: Symbol) -> Option<Point> {
        self.bodies.get(agent).map(|at| Point::from(*at))
    }

    fn near(&self, agent: Symbol, radius: f64, found: &mut Neighbours) -> bool {
        let Some(me) = self.bodies.find(agent) else { return false };
        let (centre, Settings { size, torus, .. }) = (*self.bodies.entry(me).1, &*self.settings);
        let along = |axis: usize, at: &[f64; 2]| match at[axis] - centre[axis] {
            ahead if *torus && ahead.abs() > size[axis] / 2.0 => ahead - size[axis].copysign(ahead),
            ahead => ahead,
        };
        let columns = self.reach(0, centre[0], radius);
        for row in self.reach(1, centre[1], radius) {
            for column in columns.clone() {
                for other in self.bodies.occupants(row * self.bins[0] + column) {
                    let at = self.bodies.entry(other).1;
                    let (x, y) = (along(0, at), along(1, at));
                    if x * x + y * y <= radius * radius && other != me {
                        found.push(Neighbour { id: other.id, offset: [x, y] });
                    }
                }
            }
        }
        true
    }

    fn is_instant(&self, action: &Term) -> bool {
        let name = action.functor().map_or("", Symbol::as_str);
        matches!((name, action.args().len()), ("jump", 0 | 2) | ("shift" | "catch", 2))
    }

    fn perform(&mut self, agent: Symbol, action: &Term) -> Result<Option<Term>, QueryError> {
        let me = self.bodies.find(agent).ok_or_else(|| format!("`{agent}` has no body"))?;
        let here = *self.bodies.entry(me).1;
        let at = match action.args() {
            [] => self.anywhere(),
            [Term::Number(x), Term::Number(y)] if x.is_finite() && y.is_finite() => {
                let is_jump = action.functor().is_some_and(|name| name.as_str() == "jump");
                let wanted = if is_jump { [*x, *y] } else { [here[0] + x, here[1] + y] };
                let at = self.confined(wanted);
                if is_jump && at != wanted && !self.settings.torus {
                    return Err(format!("({x}, {y}) is outside the space").into());
                }
                at
            }
            _ => return Err(format!("`{}` needs two finite numbers", action.brief()).into()),
        };
        self.put(me, at);
        Ok(None)
    }

    fn place_offspring(&mut self, child: Symbol, parent: Symbol) -> Result<(), String> {
        if let Some(&at) = self.bodies.get(parent) {
            self.add(child, at);
        }
        Ok(())
    }

    fn identify(&mut self, id_of: &dyn Fn(Symbol) -> Option<u32>) {
        self.bodies.identify(id_of);
    }

    fn random(&mut self) -> &mut Random {
        &mut self.random
    }
}

/// The space in a checkpoint. This type is frozen: see [`Named`](stored::Named).
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Saved {
    size: [f64; 2],
    torus: bool,
    groups: Option<Vec<String>>,
    capacity: usize,
    bodies: Vec<(Symbol, [f64; 2])>,
    random: stored::Random,
}

impl Stored<Continuous> for Saved {
    fn of(live: &Continuous) -> Saved {
        let bodies = live.bodies.in_order_of_insertion().into_iter();
        Saved {
            size: live.settings.size,
            torus: live.settings.torus,
            groups: live.settings.bodies.clone(),
            capacity: live.capacity,
            bodies: bodies.map(|(agent, at)| (agent, *at)).collect(),
            random: Stored::of(&live.random),
        }
    }

    fn restore(self) -> Result<Continuous, String> {
        let settings = Settings { size: self.size, torus: self.torus, bodies: self.groups };
        let mut space = Continuous::empty(settings, self.capacity, self.random.restore()?)?;
        for (agent, at) in self.bodies {
            if space.confined(at) != at {
                return Err(format!("`{agent}` is outside the space"));
            }
            space.add(agent, at);
        }
        Ok(space)
    }
}

#[test]
fn the_schema_is_unchanged() {
    crate::environment::stored::schema::assert_schema!("continuous", Saved, stored::Random);
}
