//! A `GridWorldModel` as a scene.

use super::protocol::Record;
use crate::environment::scene::{Colour, Object, Scene, Shape};
use crate::environment::space::{Point, Space};
use crate::term::Symbol;

/// The bits below are Jason's own, and the project's kinds of object start here.
const FIRST_OWN_BIT: u8 = 3;

fn centre([x, y]: [i32; 2]) -> Point {
    Point::new(f64::from(x) + 0.5, f64::from(y) + 0.5)
}

/// Applies a record to the scene, or gives it back if it is about something else.
pub(super) fn draw(scene: &mut Scene, record: Record) -> Option<Record> {
    let (id, object) = match record {
        Record::Grid(width, height) => {
            let mut space = Space::default();
            space.add_room("grid", Point::default(), Point::new(width.into(), height.into()));
            *scene = Scene::new(&space);
            return None;
        }
        Record::Cell(cell @ [x, y], bit, kind, is_there) => {
            let object = match bit.checked_sub(FIRST_OWN_BIT) {
                _ if kind == "obstacle" => {
                    Object::new(&kind, Shape::Box).size(1.0, 1.0, 0.8).colour(Colour::Solid)
                }
                own => Object::new(&kind, Shape::Box)
                    .size(0.7, 0.7, 0.3)
                    .colour(own.map_or(Colour::Accent, |own| Colour::Group(own.saturating_add(1)))),
            };
            (format!("{kind}@{x},{y}"), is_there.then(|| object.at(centre(cell))))
        }
        Record::Body(index, cell) => {
            // Jason's view numbers them from 1. The model does not know their names.
            let number = u64::from(index) + 1;
            let body = Object::new("agent", Shape::Person).size(0.6, 0.6, 1.2);
            let body = body.colour(Colour::Group(0)).label(number.to_string());
            (format!("agent#{number}"), cell.map(|cell| body.at(centre(cell))))
        }
        other => return Some(other),
    };
    match object {
        Some(object) => scene.put(id.as_str(), object),
        None => scene.remove(Symbol::new(&id)),
    }
    None
}
