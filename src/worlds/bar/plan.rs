//! What does not change during a run: the furniture, the waiters' skills and the day's visits.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::story::Detail;
use crate::environment::space::Point;
use crate::environment::{Ontology, Setup};
use crate::{Diagnostic, Random, Symbol, Term};

/// No time, length or count in a bar is larger, so sums of them cannot overflow.
pub(super) const LARGEST: f64 = 1e6;

/// The `[world]` table.
#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Settings {
    pub ontology: String,
    pub story: Detail,
    menu: String,
    order_gap: f64,
    waiter_friendship: f64,
    customer_friends: f64,
}

impl Default for Settings {
    fn default() -> Settings {
        Settings {
            ontology: "ontology.asl".into(),
            story: Detail::Brief,
            menu: "breakfast".into(),
            order_gap: 2.0,
            waiter_friendship: 0.75,
            customer_friends: 25.0,
        }
    }
}

pub(super) struct Machine {
    pub product: Symbol,
    pub use_time: u64,
    pub capacity: usize,
    /// The product's share of all orders, on any scale.
    pub share: f64,
}

pub(super) struct Skills {
    pub name: Symbol,
    pub hands: usize,
    pub earshot: f64,
    pub order_time: u64,
    pub pick_up_time: u64,
    pub hand_over_time: u64,
    pub speed: f64,
}

/// One customer's visit. It is drawn at random beforehand, so that compared runs have the same
/// visits.
pub(super) struct Visit {
    pub customer: Symbol,
    pub arrival: u64,
    pub dispenser: Symbol,
    pub stay: u64,
}

pub(super) struct Plan {
    pub positions: BTreeMap<Symbol, Point>,
    pub desk: Symbol,
    pub counter: Symbol,
    pub machines: BTreeMap<Symbol, Machine>,
    /// The seating places with their numbers of seats, nearest to the counter first.
    pub seating: Vec<(Symbol, usize)>,
    pub waiters: Vec<Skills>,
    /// In order of arrival.
    pub visits: Vec<Visit>,
}

fn within(what: &str, value: f64, least: f64, most: f64) -> Result<f64, Diagnostic> {
    if (least..=most).contains(&value) {
        return Ok(value);
    }
    Err(Diagnostic::error(format!("{what} must be from {least} to {most}, not {value}")))
}

fn number(ontology: &Ontology, subject: Symbol, name: &str, least: f64) -> Result<f64, Diagnostic> {
    let value = ontology.property(subject, name).and_then(Term::as_number).ok_or_else(|| {
        Diagnostic::error(format!("the bar needs a number for the `{name}` of `{subject}`"))
            .help(format!("add `property({subject}, {name}, N).` to the ontology"))
    })?;
    within(&format!("the `{name}` of `{subject}`"), value, least, LARGEST)
}

fn seconds(ontology: &Ontology, subject: Symbol, name: &str) -> Result<u64, Diagnostic> {
    Ok(number(ontology, subject, name, 0.0)?.ceil() as u64)
}

fn only(found: Vec<Symbol>, what: &str) -> Result<Symbol, Diagnostic> {
    match found[..] {
        [one] => Ok(one),
        _ => Err(Diagnostic::error(format!("the bar needs one {what}, not {}", found.len()))),
    }
}

impl Plan {
    /// Reads the furniture from the ontology, and adds the friendships to it.
    pub(super) fn new(
        settings: &Settings,
        ontology: &mut Ontology,
        setup: &Setup,
    ) -> Result<Plan, Diagnostic> {
        let mut plan = Plan::furnish(&settings.menu, ontology)?;
        let (waiters, customers) = (ontology.instances("waiter")?, ontology.instances("customer")?);
        if waiters.is_empty() {
            return Err(Diagnostic::error("the bar has no waiter")
                .help("name some agents `waiter`, or make them instances of that class"));
        }
        plan.waiters =
            waiters.iter().map(|name| Skills::read(*name, ontology)).collect::<Result<_, _>>()?;
        let gap = within("`order_gap`", settings.order_gap, 0.0, LARGEST)?;
        plan.visits = plan.draw_visits(&customers, gap, ontology, setup)?;

        let chance = within("`waiter_friendship`", settings.waiter_friendship, 0.0, 1.0)?;
        befriend(&waiters, chance, &mut setup.random("waiters' friends"), ontology)?;
        let friends = within("`customer_friends`", settings.customer_friends, 0.0, LARGEST)?;
        let chance = (friends / (customers.len().max(2) - 1) as f64).min(1.0);
        befriend(&customers, chance, &mut setup.random("customers' friends"), ontology)?;
        Ok(plan)
    }

    fn furnish(menu: &str, ontology: &Ontology) -> Result<Plan, Diagnostic> {
        let mut positions = BTreeMap::new();
        for place in ontology.instances("place")? {
            let along = |axis| number(ontology, place, axis, -LARGEST);
            positions.insert(place, Point::new(along("x")?, along("y")?));
        }
        let places = |class: &str| {
            let found = ontology.instances(class)?;
            match found.iter().all(|place| positions.contains_key(place)) {
                true => Ok(found),
                false => Err(Diagnostic::error(format!("a `{class}` must be a kind of `place`"))),
            }
        };
        let mut machines = BTreeMap::new();
        for dispenser in places("dispenser")? {
            let supplies = ontology.related("supplies", dispenser).collect();
            let product = only(supplies, &format!("product that `{dispenser}` supplies"))?;
            let use_time = seconds(ontology, dispenser, "use_time")?;
            let capacity = number(ontology, dispenser, "capacity", 1.0)? as usize;
            let share = number(ontology, product, menu, 0.0)?;
            machines.insert(dispenser, Machine { product, use_time, capacity, share });
        }
        let desk = only(places("desk")?, "desk")?;
        let counter = only(places("serving_point")?, "serving point")?;
        let mut seating = Vec::new();
        for place in places("seating_place")? {
            seating.push((place, number(ontology, place, "seats", 0.0)? as usize));
        }
        let away = |place: &Symbol| positions[place].distance(positions[&counter]);
        seating.sort_by(|a, b| away(&a.0).total_cmp(&away(&b.0)));
        let (waiters, visits) = Default::default();
        Ok(Plan { positions, desk, counter, machines, seating, waiters, visits })
    }

    fn draw_visits(
        &self,
        customers: &[Symbol],
        gap: f64,
        ontology: &Ontology,
        setup: &Setup,
    ) -> Result<Vec<Visit>, Diagnostic> {
        let mut random = setup.random("orders");
        let total: f64 = self.machines.values().map(|machine| machine.share).sum();
        let mut clock = 0.0;
        let visit = |&customer: &Symbol| {
            let arrival = clock as u64;
            clock -= gap * libm::log(1.0 - random.unit());
            let mut left = random.unit() * total;
            let chosen = self.machines.iter().find(|(_, machine)| {
                left -= machine.share;
                left < 0.0
            });
            let (&dispenser, _) = chosen.ok_or_else(|| Diagnostic::error("the menu is empty"))?;
            let shortest = seconds(ontology, customer, "shortest_stay")?;
            let longest = number(ontology, customer, "longest_stay", shortest as f64)? as u64;
            let stay = shortest + random.below((longest - shortest) as usize + 1) as u64;
            Ok(Visit { customer, arrival, dispenser, stay })
        };
        customers.iter().map(visit).collect()
    }

    pub(super) fn distance(&self, from: Symbol, to: Symbol) -> f64 {
        self.positions[&from].distance(self.positions[&to])
    }

    /// A walk is a straight line, and takes whole seconds.
    pub(super) fn walk_time(&self, waiter: &Skills, from: Symbol, to: Symbol) -> u64 {
        // Without the margin, 6 m at 1.2 m/s could round up to 6 s.
        (self.distance(from, to) / waiter.speed - 1e-9).ceil() as u64
    }

    /// How long the first waiter would take over all the orders, alone and one at a time.
    pub(super) fn solo_duration(&self) -> u64 {
        let waiter = &self.waiters[0];
        let handling = waiter.order_time + waiter.pick_up_time + waiter.hand_over_time;
        let (mut clock, mut place) = (0, self.desk);
        for Visit { arrival, dispenser, .. } in &self.visits {
            let legs = [(place, self.desk), (self.desk, *dispenser), (*dispenser, self.counter)];
            let walking: u64 = legs.iter().map(|leg| self.walk_time(waiter, leg.0, leg.1)).sum();
            clock = clock.max(*arrival) + walking + handling + self.machines[dispenser].use_time;
            place = self.counter;
        }
        clock
    }
}

impl Skills {
    fn read(name: Symbol, ontology: &Ontology) -> Result<Skills, Diagnostic> {
        Ok(Skills {
            name,
            hands: number(ontology, name, "hands", 1.0)? as usize,
            earshot: number(ontology, name, "earshot", 0.0)?,
            order_time: seconds(ontology, name, "order_time")?,
            pick_up_time: seconds(ontology, name, "pick_up_time")?,
            hand_over_time: seconds(ontology, name, "hand_over_time")?,
            speed: number(ontology, name, "speed", 0.01)?,
        })
    }
}

/// Makes each pair friends with the given probability. It draws how many pairs to skip (Batagelj
/// and Brandes's method), so the work grows with the friendships and not with the pairs.
fn befriend(
    people: &[Symbol],
    chance: f64,
    random: &mut Random,
    ontology: &mut Ontology,
) -> Result<(), Diagnostic> {
    if chance == 0.0 {
        return Ok(());
    }
    let friend = Symbol::new("friend");
    let mut skip = || (libm::log(1.0 - random.unit()) / libm::log1p(-chance)) as usize;
    let mut other = skip();
    for (earlier, person) in people.iter().enumerate() {
        while other < earlier {
            ontology.relate(friend, *person, people[other])?;
            other = (other + 1).saturating_add(skip());
        }
        other -= earlier;
    }
    Ok(())
}
