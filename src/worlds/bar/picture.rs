//! The bar as a scene. In the physics a place is a point; here people stand around it, and the
//! floor is stretched to make room for them.

use std::time::Duration;

use super::Bar;
use super::customers::{Customer, Stage};
use super::waiters::{Waiter, WaiterStep};
use crate::Symbol;
use crate::environment::scene::{Colour, Object, Scene, Shape};
use crate::environment::space::{Motion, Point, Space};

const WALKING: Colour = Colour::Group(0);
const ALONE: Colour = Colour::Group(1);
const IDLE: Colour = Colour::Group(2);
const FAVOUR: Colour = Colour::Group(3);
const AT_THE_DESK: Colour = Colour::Group(4);
const PRODUCT: Colour = Colour::Group(5);
/// There are only six group colours, so one is reused: a waiter cannot be mistaken for a customer.
const SERVING: Colour = ALONE;

/// How much longer a metre of the kitchen is drawn, along `x` and `y`.
const STRETCH: Point = Point { x: 2.2, y: 1.3 };
/// How much shorter a metre between the rows of tables is drawn.
const SQUEEZE: f64 = 0.7;
/// Metres between waiters, and between customers, who stand side by side.
const STRIDE: f64 = 1.05;
const ELBOW: f64 = 0.65;
/// The columns and rows in which customers wait beside the tables. More than that share spots.
const LOBBY: (usize, usize) = (9, 12);
const COUNTER_DEPTH: f64 = 0.8;
/// The width of a dispenser, of the cash desk and of the serving point.
const STATION: f64 = 3.0;
/// The seconds for which a passed task is shown.
const GESTURE: u64 = 3;

fn beside(point: Point, right: f64, down: f64) -> Point {
    Point::new(point.x + right, point.y + down)
}

fn stretched(point: Point) -> Point {
    Point::new(point.x * STRETCH.x, point.y * STRETCH.y)
}

fn walk(from: Point, to: Point, start: u64, seconds: u64) -> Motion {
    Motion::new(vec![from, to], Duration::from_secs(start), Duration::from_secs(seconds))
}

fn words(name: Symbol) -> String {
    name.as_str().replace('_', " ")
}

/// The corners of the bounding box of the points.
fn corners(points: impl Iterator<Item = Point>) -> (Point, Point) {
    let widen = |(from, to): (Point, Point), (it, _): (Point, Point)| {
        (Point::new(from.x.min(it.x), from.y.min(it.y)), Point::new(to.x.max(it.x), to.y.max(it.y)))
    };
    points.map(|point| (point, point)).reduce(widen).unwrap_or_default()
}

/// The kitchen lies above a long counter, and the lobby and the tables below it.
#[derive(Clone, Copy)]
struct Floor {
    from: Point,
    to: Point,
    /// The `y` of the counter.
    divide: f64,
    /// The `x` at which the lobby ends and the tables begin.
    aisle: f64,
    /// The top left corner of the tables in the ontology, and how much their `x` is stretched.
    tables: (Point, f64),
}

impl Floor {
    fn new(kitchen: (Point, Point), tables: (Point, Point)) -> Floor {
        let (from, divide) = (beside(kitchen.0, -2.2, -3.2), kitchen.1.y + 1.2);
        let aisle = from.x + ELBOW * (LOBBY.0 + 1) as f64;
        let (width, depth) = (tables.1.x - tables.0.x, tables.1.y - tables.0.y);
        let right = (kitchen.1.x + 2.2).max(aisle + width + 5.0);
        let bottom = divide + (depth * SQUEEZE + 4.8).max(ELBOW * (LOBBY.1 + 3) as f64);
        let tables = (tables.0, (right - aisle - 5.0) / width.max(1.0));
        Floor { from, to: Point::new(right, bottom), divide, aisle, tables }
    }

    fn table(self, place: Point) -> Point {
        let (corner, stretch) = self.tables;
        let first = Point::new(self.aisle + 2.5, self.divide + 2.6);
        beside(first, (place.x - corner.x) * stretch, (place.y - corner.y) * SQUEEZE)
    }

    /// A place along the customers' side of the counter.
    fn at_counter(self, x: f64) -> Point {
        Point::new(x, self.divide + COUNTER_DEPTH / 2.0 + 0.45)
    }

    fn lobby_spot(self, customer: usize) -> Point {
        let (column, row) = (customer % LOBBY.0, customer / LOBBY.0 % LOBBY.1);
        beside(self.at_counter(self.aisle - ELBOW), -ELBOW * column as f64, ELBOW * row as f64)
    }
}

impl Bar {
    pub(super) fn draw(&self) -> Scene {
        let stations = self.plan.machines.keys().chain([&self.plan.desk, &self.plan.counter]);
        let floor = Floor::new(
            corners(stations.map(|place| self.station(*place))),
            corners(self.table_names().map(|table| self.plan.positions[&table])),
        );
        let Floor { from, to, divide, aisle, .. } = floor;
        let mut space = Space::default();
        space.add_room("kitchen", from, Point::new(to.x, divide));
        space.add_room("tables", Point::new(aisle, divide), to);
        space.add_room("lobby", Point::new(from.x, divide), Point::new(aisle, to.y));
        let mut scene = Scene::new(&space);
        self.draw_furniture(&mut scene, floor);
        for (name, waiter) in &self.waiters {
            self.draw_waiter(&mut scene, *name, waiter);
        }
        let mut sharers = [0; LOBBY.0 * LOBBY.1];
        let mut customers: Vec<_> = self.customers.iter().collect();
        customers.sort_by_key(|(_, customer)| customer.index);
        for (name, customer) in customers {
            if let Some(seat) = customer.seat {
                self.draw_seated(&mut scene, *name, seat, floor);
            } else {
                let earlier = &mut sharers[customer.index % (LOBBY.0 * LOBBY.1)];
                let shift = f64::from(*earlier % 3) * ELBOW / 3.0;
                *earlier += 1;
                let body = Object::new("customer", Shape::Person).size(0.5, 0.5, 1.4);
                let spot = beside(floor.lobby_spot(customer.index), -shift, shift);
                scene.put(*name, body.colour(IDLE).activity("waiting").at(spot));
            }
            self.draw_product(&mut scene, *name, customer);
        }
        scene
    }

    /// Where a place in the kitchen is drawn.
    fn station(&self, place: Symbol) -> Point {
        stretched(self.plan.positions[&place])
    }

    fn table_names(&self) -> impl Iterator<Item = Symbol> {
        let places = self.plan.seating.iter().map(|(place, _)| *place);
        places.filter(|place| self.ontology.is_a(*place, "table"))
    }

    fn draw_furniture(&self, scene: &mut Scene, floor: Floor) {
        for (&name, machine) in &self.plan.machines {
            let running = !self.fixture(name).slots.is_empty();
            let colour = if running { Colour::Accent } else { Colour::Neutral };
            let body = Object::new("dispenser", Shape::Box).size(STATION, 0.8, 2.2).colour(colour);
            let at = |down| beside(self.station(name), 0.0, down);
            scene.put(name, body.at(at(-2.6)).label(words(machine.product)));
            let tray = Object::new("tray", Shape::Box).size(STATION, 0.6, 0.8);
            scene.put(format!("tray of {name}").as_str(), tray.at(at(-1.9)));
        }
        let length = |from: f64, to: f64| {
            let piece = Object::new("counter", Shape::Box).size(to - from, COUNTER_DEPTH, 0.9);
            piece.at(Point::new(from.midpoint(to), floor.divide))
        };
        let mut places = [self.plan.desk, self.plan.counter].map(|it| (self.station(it).x, it));
        places.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut left = floor.from.x;
        for (x, place) in places {
            let start = left.max(x - STATION / 2.0);
            let plain = length(left, start).colour(Colour::Solid);
            scene.put(format!("counter before {place}").as_str(), plain);
            left = start + STATION;
            scene.put(place, length(start, left).label(words(place)));
        }
        scene.put("counter's end", length(left, floor.to.x.max(left)).colour(Colour::Solid));
        for place in self.table_names() {
            let table = Object::new("table", Shape::Cylinder).size(1.1, 1.1, 0.6);
            let number = place.as_str().strip_prefix("table").filter(|rest| !rest.is_empty());
            let table = table.label(number.unwrap_or(place.as_str()));
            scene.put(place, table.at(floor.table(self.plan.positions[&place])));
        }
    }

    /// Where a waiter stands at a place when it is in no line there. Each has its own spot.
    fn spot(&self, waiter: &Waiter, place: Symbol) -> Point {
        let (column, row) = ((waiter.index % 4) as f64, (waiter.index / 4 % 3) as f64);
        let down = match self.plan.machines.contains_key(&place) {
            true => 1.3 - 0.3 * row,
            false => 0.25 - 0.6 * row,
        };
        beside(self.station(place), (column - 1.7 + 0.4 * (row % 2.0)) * STRIDE, down)
    }

    /// The operator stands at the machine, and the line in rows of three behind.
    fn stance(&self, name: Symbol, waiter: &Waiter) -> Point {
        let place = waiter.place;
        let (right, down) = match self.fixture(place).line.index_of(&name) {
            None => return self.spot(waiter, place),
            Some(0) => (0.0, -1.05),
            Some(rank) => {
                ([0.0, -STRIDE, STRIDE][(rank - 1) % 3], ((rank - 1) / 3) as f64 * 0.9 + 0.1)
            }
        };
        beside(self.station(place), right, down)
    }

    fn draw_waiter(&self, scene: &mut Scene, name: Symbol, waiter: &Waiter) {
        let (activity, colour) = match waiter.step() {
            _ if waiter.chat.is_some() => ("chatting", Colour::Good),
            _ if waiter.operating => ("using", Colour::Accent),
            Some(WaiterStep::WaitTurn) => ("queuing", Colour::Bad),
            Some(WaiterStep::Walk(_) | WaiterStep::Approach(..)) => ("walking", WALKING),
            Some(WaiterStep::TakeOrder(_)) => ("taking an order", AT_THE_DESK),
            Some(WaiterStep::PickUp(_)) => ("picking up", PRODUCT),
            Some(WaiterStep::HandOver(_)) => ("serving", SERVING),
            Some(WaiterStep::Request) | None => ("idle", IDLE),
        };
        let body = Object::new("waiter", Shape::Person).size(0.8, 0.8, 1.9).colour(colour);
        let body = body.activity(activity).label((waiter.index + 1).to_string());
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
            scene.arrow(name, helper, "passes a task", FAVOUR);
        }
    }

    fn draw_seated(&self, scene: &mut Scene, name: Symbol, seat: (Symbol, u64), floor: Floor) {
        let (body, (place, since)) = (Object::new("customer", Shape::Person), seat);
        let mut slots = self.fixture(place).slots.iter();
        let slot = slots.find(|(_, holder)| *holder == name).map_or(0, |(slot, _)| *slot);
        let seats = self.plan.seating.iter().find(|(it, _)| *it == place).map_or(1, |it| it.1);
        let part = (slot as f64 + 0.5) / seats as f64;
        let seat = if self.ontology.is_a(place, "table") {
            let (down, right) = libm::sincos(part * std::f64::consts::TAU);
            beside(floor.table(self.plan.positions[&place]), 1.1 * right, 0.85 * down)
        } else {
            floor.at_counter(floor.aisle + part * (floor.to.x - floor.aisle))
        };
        let friends: Vec<Symbol> = self.friends_at(name, place).collect();
        for friend in friends.iter().filter(|friend| name < **friend) {
            scene.link(name, *friend, "friends", Colour::Good);
        }
        let body = match friends.is_empty() {
            true => body.colour(ALONE).activity("seated"),
            false => body.colour(Colour::Good).activity("with friends"),
        };
        let counter = floor.at_counter(self.station(self.plan.counter).x);
        let seconds = (counter.distance(seat) / STRETCH.x).ceil() as u64;
        scene.put(name, body.size(0.55, 0.55, 1.15).moving(walk(counter, seat, since, seconds)));
    }

    fn draw_product(&self, scene: &mut Scene, name: Symbol, customer: &Customer) {
        let product = self.plan.machines[&customer.dispenser].product;
        let cup = Object::new("order", Shape::Cylinder).size(0.38, 0.38, 0.4);
        let right = (customer.index % 7) as f64 * 0.41 - 1.23;
        let cup = cup.at(beside(self.station(customer.dispenser), right, -1.9)).elevation(0.8);
        let cup = match customer.stage {
            Stage::Loaded { .. } => cup.colour(Colour::Accent).activity("being made"),
            Stage::Ready | Stage::Carried => cup.colour(PRODUCT).activity("ready"),
            _ => return,
        };
        let cup = match self.waiters.iter().find(|(_, waiter)| waiter.hands.contains(&name)) {
            Some((carrier, _)) => cup.carried_by(*carrier).label(words(product)),
            None => cup,
        };
        scene.put(format!("{product} for {name}").as_str(), cup);
    }
}
