//! The scene.

use std::collections::{BTreeMap, BTreeSet};

use super::{Body, Site};
use crate::Symbol;
use crate::environment::scene::{Colour, Object, Scene, Shape};

/// A thing's appearance depends on the start of its name.
fn look(thing: Symbol) -> Object {
    let name = thing.as_str();
    let object = if name.starts_with("book") {
        Object::new("book", Shape::Box).size(0.75, 0.45, 0.3).colour(Colour::Accent)
    } else if name.starts_with("plant") {
        Object::new("plant", Shape::Cylinder).size(0.45, 0.45, 0.6).colour(Colour::Good)
    } else if name.starts_with("box") {
        Object::new("box", Shape::Box).size(0.65, 0.5, 0.4).colour(Colour::Group(5))
    } else {
        let hue = name.bytes().fold(0_u8, u8::wrapping_add);
        Object::new("block", Shape::Box).size(0.5, 0.5, 0.5).colour(Colour::Group(hue))
    };
    object.label(name)
}

pub(super) fn draw(
    site: &Site,
    bodies: &BTreeMap<Symbol, Body>,
    teams: &BTreeSet<(Symbol, Symbol)>,
) -> Scene {
    let mut scene = Scene::new(&site.space);
    if let Some(sofa) = site.sofa() {
        let look = Object::new("sofa", Shape::Box).size(1.8, 0.8, 0.5).colour(Colour::Group(3));
        let look = look.label(sofa.name.as_str()).at(sofa.position);
        let carrier = bodies.iter().find(|(_, body)| body.is_under_way());
        scene
            .put(sofa.name, carrier.iter().fold(look, |look, (agent, _)| look.carried_by(**agent)));
    }
    for table in site.tables.iter().filter(|table| !table.is_sofa()) {
        let top = Object::new("table", Shape::Box).size(1.1, 0.8, 0.6).label(table.name.as_str());
        scene.put(table.name, top.at(table.position));
        for [thing, support] in table.pairs() {
            scene.put(thing, look(thing).at(table.position).on_top_of(support));
        }
    }
    for (&agent, body) in bodies {
        let figure = Object::new("agent", Shape::Person).label(agent.as_str());
        let figure = figure.colour(Colour::Group(body.number as u8)).moving(body.motion.clone());
        scene.put(
            agent,
            body.job
                .iter()
                .fold(figure, |figure, job| figure.activity(job.action.term.to_string())),
        );
        if let Some(thing) = body.holding {
            scene.put(thing, look(thing).at(body.motion.destination()).carried_by(agent));
        }
    }
    teams.iter().for_each(|(one, other)| scene.link(*one, *other, "team", Colour::Good));
    scene
}
