//! The bar as a scene. To the physics a place is a point; here people stand around it.

use std::time::Duration;

use super::Bar;
use super::customers::{Customer, Stage};
use super::waiters::{Step, Waiter};
use crate::Symbol;
use crate::environment::scene::{Colour, Object, Scene, Shape};
use crate::environment::space::{Motion, Point, Space};

const WAITER: Colour = Colour::Group(0);
const CUSTOMER: Colour = Colour::Group(1);

/// Metres between people who stand side by side.
const ELBOW: f64 = 0.6;
/// Customers who wait stand in rows beside the tables. Those who find no spot are outside.
const LOBBY: (usize, usize) = (6, 20);
/// The seconds for which a passed task is shown.
const GESTURE: u64 = 2;

fn beside(point: Point, right: f64, down: f64) -> Point {
    Point::new(point.x + right, point.y + down)
}

fn walk(from: Point, to: Point, start: u64, seconds: u64) -> Motion {
    Motion::new(vec![from, to], Duration::from_secs(start), Duration::from_secs(seconds))
}

fn words(name: Symbol) -> String {
    name.as_str().replace('_', " ")
}

/// The corners of the floor, with room for those who stand around the outermost places.
#[derive(Clone, Copy)]
struct Floor {
    from: Point,
    to: Point,
    /// The `y` of the long counter between the kitchen and the customers.
    divide: f64,
}

impl Floor {
    fn lobby_spot(self, customer: usize) -> Point {
        let (column, row) = (customer % LOBBY.0, customer / LOBBY.0 % LOBBY.1);
        let corner = Point::new(self.from.x - 0.5, self.divide + 0.8);
        beside(corner, -ELBOW * column as f64, ELBOW * row as f64)
    }
}

impl Bar {
    pub(super) fn draw(&self) -> Scene {
        let floor = self.floor();
        let Floor { from, to, divide } = floor;
        let mut space = Space::default();
        space.add_room("kitchen", from, Point::new(to.x, divide));
        space.add_room("tables", Point::new(from.x, divide), to);
        let lobby_end = beside(floor.lobby_spot(LOBBY.0 * LOBBY.1 - 1), -0.5, 0.5);
        let lobby_end = Point::new(lobby_end.x, lobby_end.y.max(to.y));
        space.add_room("waiting", Point::new(from.x, divide), lobby_end);
        let mut scene = Scene::new(&space);
        self.draw_furniture(&mut scene, floor);
        for (name, waiter) in &self.waiters {
            self.draw_waiter(&mut scene, *name, waiter);
        }
        let mut spots = [false; LOBBY.0 * LOBBY.1];
        let mut customers: Vec<_> = self.customers.iter().collect();
        customers.sort_by_key(|(_, customer)| customer.index);
        for (name, customer) in customers {
            let spot = &mut spots[customer.index % (LOBBY.0 * LOBBY.1)];
            if customer.seat.is_some() || !std::mem::replace(spot, true) {
                self.draw_customer(&mut scene, *name, customer, floor);
            }
            self.draw_product(&mut scene, *name, customer);
        }
        scene
    }

    fn floor(&self) -> Floor {
        let counter = self.plan.positions[&self.plan.counter];
        let corner = |pick: fn(f64, f64) -> f64| {
            let places = self.plan.positions.values();
            places.fold(counter, |a, b| Point::new(pick(a.x, b.x), pick(a.y, b.y)))
        };
        let (from, to) = (beside(corner(f64::min), -1.2, -2.8), beside(corner(f64::max), 1.5, 1.5));
        Floor { from, to, divide: counter.y + 0.7 }
    }

    fn draw_furniture(&self, scene: &mut Scene, floor: Floor) {
        let at = |place: &Symbol| self.plan.positions[place];
        for (name, machine) in &self.plan.machines {
            let running = !self.fixture(*name).slots.is_empty();
            let colour = if running { Colour::Accent } else { Colour::Neutral };
            let object = Object::new("dispenser", Shape::Box).size(1.7, 0.9, 1.0).colour(colour);
            scene.put(*name, object.at(beside(at(name), 0.0, -2.1)).label(words(machine.product)));
        }
        let (middle, width) = (floor.from.x.midpoint(floor.to.x), floor.to.x - floor.from.x);
        let top = Object::new("counter", Shape::Box).size(width, 0.5, 1.0).colour(Colour::Solid);
        scene.put("counter top", top.at(Point::new(middle, floor.divide)));
        for place in [self.plan.desk, self.plan.counter] {
            let object = Object::new("counter", Shape::Box).size(1.7, 0.5, 0.1).elevation(1.0);
            scene.put(place, object.at(beside(at(&place), 0.0, 0.7)).label(words(place)));
        }
        for (place, _) in &self.plan.seating {
            if self.ontology.is_a(*place, "table") {
                let table = Object::new("table", Shape::Cylinder).size(1.0, 1.0, 0.75);
                scene.put(*place, table.at(at(place)));
            }
        }
    }

    /// Where a waiter stands at a place when it is in no line there. Each has its own spot.
    fn spot(&self, waiter: &Waiter, place: Symbol) -> Point {
        let (column, row) = (waiter.index % 3, waiter.index / 3 % 4);
        let right = (column as f64 - 1.0) * ELBOW;
        let down = match self.plan.machines.contains_key(&place) {
            true => 0.6 - 0.2 * row as f64,
            false => 0.1 - 0.4 * row as f64,
        };
        beside(self.plan.positions[&place], right, down)
    }

    /// The operator stands at the machine, and the line in rows of three behind.
    fn stance(&self, name: Symbol, waiter: &Waiter) -> Point {
        let place = waiter.place;
        let (right, down) = match self.fixture(place).line.index_of(&name) {
            None => return self.spot(waiter, place),
            Some(0) => (0.0, -1.3),
            Some(rank) => {
                ([0.0, -ELBOW, ELBOW][(rank - 1) % 3], ((rank - 1) / 3) as f64 * 0.5 - 0.6)
            }
        };
        beside(self.plan.positions[&place], right, down)
    }

    fn draw_waiter(&self, scene: &mut Scene, name: Symbol, waiter: &Waiter) {
        let (activity, colour) = match waiter.step() {
            _ if waiter.chat.is_some() => ("chatting", Colour::Good),
            _ if waiter.operating => ("using", Colour::Accent),
            Some(Step::WaitTurn) => ("queuing", Colour::Bad),
            Some(Step::Walk(_) | Step::Approach(..)) => ("walking", WAITER),
            Some(Step::TakeOrder(_)) => ("taking an order", WAITER),
            Some(Step::PickUp(_)) => ("picking up", WAITER),
            Some(Step::HandOver(_)) => ("serving", WAITER),
            Some(Step::Request) | None => ("idle", WAITER),
        };
        let body = Object::new("waiter", Shape::Person).colour(colour).activity(activity);
        let body = body.label((waiter.index + 1).to_string());
        let stance = self.stance(name, waiter);
        let body = match waiter.walk() {
            Some(leg) => {
                body.moving(walk(self.spot(waiter, leg.from), stance, leg.start, leg.seconds))
            }
            None => body.at(stance),
        };
        scene.put(name, body);
        if let Some(chat) = waiter.chat.filter(|chat| name < chat.partner) {
            scene.link(name, chat.partner, "chat", Colour::Good);
        }
        if let Some((helper, _)) = waiter.asked.filter(|(_, when)| self.second < when + GESTURE) {
            scene.link(name, helper, "passes a task", Colour::Accent);
        }
    }

    fn draw_customer(&self, scene: &mut Scene, name: Symbol, customer: &Customer, floor: Floor) {
        let body = Object::new("customer", Shape::Person).colour(CUSTOMER);
        let Some((place, since)) = customer.seat else {
            return scene.put(name, body.at(floor.lobby_spot(customer.index)));
        };
        let mut slots = self.fixture(place).slots.iter();
        let slot = slots.find(|(_, holder)| *holder == name).map_or(0, |(slot, _)| *slot);
        let seats = self.plan.seating.iter().find(|(it, _)| *it == place).map_or(1, |it| it.1);
        let part = (slot as f64 + 0.5) / seats as f64;
        let seat = if self.ontology.is_a(place, "table") {
            let (down, right) = libm::sincos(part * std::f64::consts::TAU);
            beside(self.plan.positions[&place], 0.85 * right, 0.85 * down)
        } else {
            Point::new(floor.from.x + part * (floor.to.x - floor.from.x), floor.divide + ELBOW)
        };
        let friends: Vec<Symbol> = self.friends_at(name, place).collect();
        for friend in friends.iter().filter(|friend| name < **friend) {
            scene.link(name, *friend, "friends", Colour::Good);
        }
        let body = if friends.is_empty() { body } else { body.colour(Colour::Good) };
        let counter = beside(self.plan.positions[&self.plan.counter], 0.0, 0.7 + ELBOW);
        let seconds = counter.distance(seat).ceil() as u64;
        scene.put(name, body.moving(walk(counter, seat, since, seconds)));
    }

    fn draw_product(&self, scene: &mut Scene, name: Symbol, customer: &Customer) {
        let product = self.plan.machines[&customer.dispenser].product;
        let cup = Object::new(product.as_str(), Shape::Cylinder).size(0.22, 0.22, 0.22);
        let on_machine = |down: f64| {
            let right = (customer.index % 7) as f64 * 0.24 - 0.72;
            beside(self.plan.positions[&customer.dispenser], right, down)
        };
        let cup = match customer.stage {
            Stage::Loaded { .. } => cup.at(on_machine(-2.4)).elevation(1.0).colour(Colour::Solid),
            Stage::Ready => cup.at(on_machine(-1.8)).elevation(1.0).colour(Colour::Good),
            Stage::Carried => {
                let carrier = self.waiters.iter().find(|(_, waiter)| waiter.hands.contains(&name));
                match carrier {
                    Some((carrier, _)) => cup.carried_by(*carrier).colour(Colour::Good),
                    None => cup.at(on_machine(-1.8)).elevation(1.0).colour(Colour::Good),
                }
            }
            _ => return,
        };
        scene.put(format!("{product} for {name}").as_str(), cup);
    }
}
