//! The scene of a run: its world's, with the network drawn in and agents coloured by a belief.

use super::RunState;
use crate::agent::{AgentId, COLOURS, Column, Probe};
use crate::diagnostic::Diagnostic;
use crate::environment::network::Network;
use crate::environment::scene::{Colour, Object, Scene, Shape};
use crate::environment::space::{Point, Space};
use crate::environment::spatial::group_of;
use crate::term::{Symbol, Term};

/// Of a network that is in no world, only so many agents are drawn.
const MOST_NODES: usize = 1 << 16;
/// A network with more links than this is drawn without them.
const MOST_LINKS: usize = 20_000;
/// Up to this many agents stand in a circle.
const MOST_IN_CIRCLE: usize = 100;
/// How many ranges the values of a numeric belief are put in, if it has many.
const RANGES: usize = 5;

/// The cell at a distance along Hilbert's curve through a square whose side is a power of two.
fn along_curve(mut distance: usize, side: usize) -> [usize; 2] {
    let (mut x, mut y, mut size) = (0, 0, 1);
    while size < side {
        (x, y) = match distance % 4 {
            0 => (y, x),
            1 => (x, y + size),
            2 => (x + size, y + size),
            _ => (2 * size - 1 - y, size - 1 - x),
        };
        (distance, size) = (distance / 4, size * 2);
    }
    [x, y]
}

impl RunState {
    pub(crate) fn scene(&self) -> Result<Scene, Diagnostic> {
        let society = &self.society;
        let mut scene =
            society.world.as_ref().map(|host| host.scene()).transpose()?.unwrap_or_default();
        if let Some(network) = &society.network {
            if scene == Scene::default() {
                scene = self.lay_out();
            }
            self.draw_links(network, &mut scene);
        }
        if let Some(column) = society.census.iter().find(|it| matches!(it.probe, Probe::Colour)) {
            self.paint(column, &mut scene);
        }
        Ok(scene)
    }

    /// Agents that are close in their order stand close, as they are in a small world's ring.
    fn lay_out(&self) -> Scene {
        let agents = Vec::from_iter(self.society.directory.iter().take(MOST_NODES));
        let count = agents.len();
        let cells = (count.saturating_sub(1).isqrt() + 1).next_power_of_two();
        let radius = (count as f64 / 4.0).max(2.0);
        let side = if count <= MOST_IN_CIRCLE { 2.0 * radius + 2.0 } else { cells as f64 };
        let mut space = Space::default();
        space.add_room("network", Point::default(), Point::new(side, side));
        let (mut scene, mut groups) = (Scene::new(&space), indexmap::IndexSet::new());
        for (index, (_, name)) in agents.into_iter().enumerate() {
            let group = group_of(name.as_str());
            let colour = Colour::Group(groups.insert_full(group).0 as u8);
            let figure = Object::new(group, Shape::Person).size(0.8, 0.8, 1.2).colour(colour);
            let figure = if count <= MOST_IN_CIRCLE {
                let (y, x) = libm::sincos(std::f64::consts::TAU * index as f64 / count as f64);
                let at = Point::new(side / 2.0 + radius * x, side / 2.0 + radius * y);
                figure.at(at).label(name.as_str())
            } else {
                let cell = along_curve(index * cells * cells / count, cells);
                figure.at(cell.map(|it| it as f64 + 0.5).into())
            };
            scene.put(name, figure);
        }
        scene
    }

    fn draw_links(&self, network: &Network, scene: &mut Scene) {
        let name = |id| self.society.directory.name(AgentId(id));
        for (one, other) in network.links().take_while(|_| network.size() <= MOST_LINKS) {
            if let Some((one, other)) = name(one).zip(name(other)) {
                scene.link(one, other, "link", Colour::Neutral);
            }
        }
    }

    fn paint(&self, column: &Column, scene: &mut Scene) {
        let drawn =
            self.society.directory.iter().filter(|(_, name)| scene.objects.contains_key(name));
        let drawn: Vec<(Symbol, Option<&Term>)> =
            drawn.map(|(id, name)| (name, column.get(id.0))).collect();
        let number = |fact: &Term| fact.args().first()?.as_number();
        let numbers = || drawn.iter().filter_map(|(_, fact)| number((*fact)?));
        let (low, high) = (numbers().fold(f64::NAN, f64::min), numbers().fold(f64::NAN, f64::max));
        let width = (high - low) / RANGES as f64;
        let in_ranges = column.seen.len() > COLOURS && width.is_normal();
        let look = |fact: Option<&Term>| {
            let Some(fact) = fact else { return (Colour::Neutral, format!("not {}", column.name)) };
            if let Some(value) = number(fact).filter(|_| in_ranges) {
                // The legend must not change with every step, so it names no numbers.
                let range = (((value - low) / width) as usize).min(RANGES - 1);
                let word = ["1: lowest", "2: low", "3: middle", "4: high", "5: highest"][range];
                return (Colour::Group(range as u8), format!("{} {word}", column.name));
            }
            match column.seen.iter().take(COLOURS).position(|seen| seen.args() == fact.args()) {
                Some(index) => (Colour::Group(index as u8), fact.without_annotations().brief()),
                None => (Colour::Solid, format!("other {}", column.name)),
            }
        };
        for &(name, fact) in &drawn {
            if let Some(object) = scene.objects.get_mut(&name) {
                let (colour, state) = look(fact);
                // The legend counts by activity only those that have no label.
                (object.colour, object.activity, object.label) = (colour, Some(state), None);
            }
        }
    }
}
