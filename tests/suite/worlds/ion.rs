//! The four guidelines of ION, and space.

use std::time::Duration;

use proptest::prelude::*;
use serde::{Deserialize, Serialize};
use tertulia::environment::ion::{Elements, Event, Handler, Request, Scope};
use tertulia::environment::space::{Motion, Point, Space, length};
use tertulia::{Random, Symbol};

const NOW: Duration = Duration::ZERO;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Wish {
    Push(i64),
    Copy(Symbol),
    Harden,
    Vanish,
    Bear(Symbol),
}

#[derive(Clone, Serialize, Deserialize)]
enum Conduct {
    /// Its result depends on the order of the pushes.
    Soft,
    Hard,
    Will,
    /// Pushes its own element by what it hears.
    Echo,
}

impl Handler for Conduct {
    type State = i64;
    type Request = Wish;
    type Event = i64;

    fn accepts(&self, wish: &Wish) -> bool {
        matches!(self, Conduct::Will) != matches!(wish, Wish::Push(_))
    }

    fn on_requests(&self, state: &mut i64, requests: &[Request<Wish>], scope: &mut Scope<Self>) {
        for request in requests {
            match (self, &request.body) {
                (Conduct::Soft, Wish::Push(by)) => *state = (*state * 10 + by) % 1_000_003,
                (_, Wish::Push(_)) => {}
                (_, Wish::Copy(other)) => *state = *scope.elements().get(*other).unwrap_or(&-1),
                (_, Wish::Harden) => scope.set_handler(scope.me(), "push", Conduct::Hard),
                (_, Wish::Vanish) => scope.remove(scope.me()),
                (_, Wish::Bear(child)) => scope.add(*child, *state),
            }
        }
        scope.raise(*state);
    }

    fn on_event(&self, event: &Event<i64>, scope: &mut Scope<Self>) {
        scope.request(scope.me(), Wish::Push(event.body));
    }
}

fn yard() -> (Elements<Conduct>, [Symbol; 3]) {
    let names = ["john", "luke", "paul"].map(Symbol::new);
    let mut yard = Elements::default();
    for (name, state) in names.into_iter().zip(1..) {
        yard.add(name, state);
        yard.set_handler(name, "push", Conduct::Soft);
        yard.set_handler(name, "will", Conduct::Will);
    }
    (yard, names)
}

fn states(yard: &Elements<Conduct>) -> Vec<i64> {
    yard.iter().map(|(_, state)| *state).collect()
}

#[test]
fn all_see_the_last_update() {
    let (mut yard, [john, luke, _]) = yard();
    yard.request(john, john, Wish::Copy(luke));
    yard.request(luke, luke, Wish::Copy(john));
    assert_eq!(states(&yard), [1, 2, 3]);
    yard.update(NOW);
    assert_eq!(states(&yard), [2, 1, 3]);
}

#[test]
fn simultaneous_requests_reach_one_handler_together() {
    let (mut yard, [john, luke, paul]) = yard();
    yard.request(paul, john, Wish::Push(3));
    yard.request(luke, john, Wish::Push(2));
    let events = yard.update(NOW).events;
    assert_eq!(events.iter().map(|event| event.body).collect::<Vec<_>>(), [123]);
}

#[test]
fn a_subscriber_hears_its_source_until_it_unsubscribes() {
    let (mut yard, [john, luke, paul]) = yard();
    yard.subscribe(paul, Some(john), Conduct::Echo);
    yard.request(john, john, Wish::Push(0));
    yard.request(luke, luke, Wish::Push(0));
    yard.update(NOW);
    assert_eq!(states(&yard), [10, 20, 3], "the subscriber's request waits for the next update");
    yard.update(NOW);
    assert_eq!(states(&yard), [10, 20, 40]);
    yard.unsubscribe(paul, Some(john));
    yard.request(john, john, Wish::Push(0));
    yard.settle(NOW).unwrap();
    assert_eq!(states(&yard), [100, 20, 40]);
}

#[test]
fn elements_and_handlers_change_during_the_run_and_are_stored() {
    let (mut yard, [john, luke, paul]) = yard();
    yard.subscribe(luke, None, Conduct::Echo);
    yard.request(john, john, Wish::Harden);
    yard.request(luke, luke, Wish::Vanish);
    yard.request(paul, paul, Wish::Bear("zoe".into()));
    assert!(yard.settle(NOW).unwrap().unhandled.is_empty(), "a subscription outlived its element");
    yard.remove_handler(paul, "push");
    [john, luke, paul].into_iter().for_each(|to| yard.request(john, to, Wish::Push(5)));

    let bytes = postcard::to_stdvec(&yard).unwrap();
    let mut yard: Elements<Conduct> = postcard::from_bytes(&bytes).unwrap();
    let unhandled = yard.update(NOW).unhandled;
    assert_eq!(unhandled.iter().map(|request| request.to).collect::<Vec<_>>(), [luke, paul]);
    assert_eq!(states(&yard), [1, 3, 3]);
}

#[test]
fn handlers_that_never_settle_are_an_error() {
    let (mut yard, [john, ..]) = yard();
    yard.subscribe(john, None, Conduct::Echo);
    yard.request(john, john, Wish::Push(1));
    let error = yard.settle(NOW).err().unwrap();
    assert_eq!(error.message(), "`john` is still changing after 10000 updates");
}

/// Eight agents make random requests, in an order shuffled by `order`.
fn outcome(seed: u64, order: u64) -> (Vec<Event<i64>>, Vec<(Symbol, i64)>) {
    let (mut yard, names) = yard();
    yard.subscribe(names[2], Some(names[0]), Conduct::Echo);
    let agent = |n| (Symbol::new(&format!("agent{n}")), Random::new(seed, &format!("{n}")));
    let mut agents: Vec<_> = (0..8).map(agent).collect();
    let (mut order, mut events) = (Random::new(order, "order"), Vec::new());
    for _ in 0..10 {
        order.shuffle(&mut agents);
        for (agent, random) in &mut agents {
            let (to, other) = (names[random.below(3)], names[random.below(3)]);
            let wish = match random.below(60) {
                0 => Wish::Vanish,
                1 => Wish::Harden,
                2 => Wish::Bear("zoe".into()),
                3..20 => Wish::Copy(other),
                _ => Wish::Push(yard.get(other).map_or(0, |state| state % 10)),
            };
            yard.request(*agent, to, wish);
        }
        events.extend(yard.update(NOW).events);
    }
    (events, yard.iter().map(|(name, state)| (name, *state)).collect())
}

/// Two rooms of 4 by 4, with a door from y = 3 to 4 unless it is shut.
fn two_rooms(shut: bool) -> Space {
    let mut space = Space::default();
    space.add_room("west", Point::new(0.0, 0.0), Point::new(4.0, 4.0));
    space.add_room("east", Point::new(8.0, 4.0), Point::new(4.0, 0.0));
    let outline = [[0.0, 0.0], [8.0, 0.0], [8.0, 4.0], [0.0, 4.0], [0.0, 0.0]];
    outline.windows(2).for_each(|side| space.add_wall(side[0].into(), side[1].into()));
    space.add_wall(Point::new(4.0, 0.0), Point::new(4.0, if shut { 4.0 } else { 3.0 }));
    space
}

#[test]
fn walls_stop_sound_and_a_walk_takes_the_door() {
    let (space, west, east) = (two_rooms(false), Point::new(3.0, 1.0), Point::new(5.0, 1.0));
    assert_eq!(space.room_at(east), Some("east".into()));
    assert!(!space.reaches(west, east, 10.0));
    assert!(space.reaches(west, Point::new(1.0, 1.0), 2.0));
    assert!(!space.reaches(west, Point::new(0.5, 1.0), 2.0));
    assert_eq!(two_rooms(true).path(west, east), None);

    let walk = Motion::new(space.path(west, east).unwrap(), NOW, Duration::from_secs(4));
    assert!(walk.position(Duration::from_secs(2)).distance(Point::new(4.0, 3.3)) < 1e-9);
    assert_eq!((walk.position(NOW), walk.position(Duration::from_secs(9))), (west, east));
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(4),
        failure_persistence: None,
        ..ProptestConfig::with_cases(100)
    })]

    #[test]
    fn the_order_of_agents_does_not_change_the_outcome(seed: u64, order: u64) {
        prop_assert_eq!(outcome(seed, order), outcome(seed, 0));
    }

    #[test]
    fn a_path_crosses_no_wall(x in 0.1..3.9, y in 0.1..3.9, to_x in 4.1..7.9, to_y in 0.1..3.9) {
        let (space, from, to) = (two_rooms(false), Point::new(x, y), Point::new(to_x, to_y));
        let path = space.path(from, to).unwrap();
        prop_assert!(path.windows(2).all(|leg| space.is_clear(leg[0], leg[1])));
        prop_assert!(length(&path) <= length(&[from, Point::new(4.0, 3.3), to]) + 0.6);
    }
}
