//! The children and the story facilitator, as ION elements.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::Symbol;
use crate::environment::ion::{Elements, Event, Handler, Request, Scope};
use crate::environment::space::{Motion, Point};

pub(super) const YARD: Point = Point::new(16.0, 10.0);
/// Everything done within one beat is simultaneous.
pub(super) const BEAT: Duration = Duration::from_secs(1);
pub(super) const ACTS: [&str; 4] = ["bullying", "advice", "second_try", "end"];

// In metres.
const STRIDE: f64 = 1.4;
const BACKWARD_STRIDE: f64 = 0.5;
const CLOSEST: f64 = 0.8;
const REACH: f64 = 1.5;
/// No child is strong enough to push another this far alone.
const FALL: f64 = 1.2;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Child {
    pub motion: Motion,
    /// How many metres its push sends another child.
    pub strength: f64,
    pub present: bool,
    pub down: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) enum Thing {
    Child(Child),
    /// The number of the act.
    Story(usize),
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) enum Wish {
    Approach(Symbol),
    Avoid(Symbol),
    Enter,
    Leave,
    GetUp,
    StandFirm,
    Push,
    NextAct,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) enum News {
    Entered,
    Left,
    GotUp,
    StoodFirm,
    Pushed { by: Vec<Symbol>, metres: f64, fell: bool },
    Act(usize),
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) enum Conduct {
    /// Does what the child itself wants.
    OwnWill,
    /// Is moved by the combined strength of the pushes.
    Yield,
    Resist,
    Facilitate,
}

impl Child {
    pub(super) fn at(place: Point, strength: f64) -> Thing {
        let motion = Motion::new(vec![place], Duration::ZERO, Duration::ZERO);
        Thing::Child(Child { motion, strength, present: true, down: false })
    }

    pub(super) fn place(&self) -> Point {
        self.motion.destination()
    }

    fn go(&mut self, to: Point, now: Duration) {
        let to = Point::new(to.x.clamp(0.5, YARD.x - 0.5), to.y.clamp(0.5, YARD.y - 0.5));
        self.motion = Motion::new(vec![self.motion.position(now), to], now, BEAT);
    }
}

/// The child of that name, if it is in the yard.
pub(super) fn in_yard(elements: &Elements<Conduct>, name: Symbol) -> Option<&Child> {
    match elements.get(name)? {
        Thing::Child(child) if child.present => Some(child),
        _ => None,
    }
}

fn act_on_wish(me: &mut Child, wish: &Wish, scope: &mut Scope<Conduct>) {
    let (here, now) = (me.place(), scope.now());
    match *wish {
        Wish::Approach(other) | Wish::Avoid(other) => {
            let Some(other) = in_yard(scope.elements(), other).map(Child::place) else { return };
            let metres = match wish {
                Wish::Avoid(_) => -BACKWARD_STRIDE,
                _ => (here.distance(other) - CLOSEST).clamp(0.0, STRIDE),
            };
            me.go(here.towards(other, metres), now);
        }
        Wish::Enter => {
            me.present = true;
            me.motion = Motion::new(vec![Point::new(0.5, here.y)], now, Duration::ZERO);
            scope.raise(News::Entered);
        }
        Wish::Leave => {
            me.present = false;
            scope.raise(News::Left);
        }
        Wish::GetUp => {
            me.down = false;
            scope.raise(News::GotUp);
        }
        Wish::StandFirm => {
            scope.set_handler(scope.me(), "push", Conduct::Resist);
            scope.raise(News::StoodFirm);
        }
        Wish::Push | Wish::NextAct => {}
    }
}

/// All of a beat's pushes arrive together, and are combined into one.
fn mediate(me: &mut Child, pushes: &[Request<Wish>], gives_way: bool, scope: &mut Scope<Conduct>) {
    let elements = scope.elements();
    let Some(start) = in_yard(elements, scope.me()).map(Child::place) else { return };
    let (mut by, mut end, mut metres) = (Vec::new(), me.place(), 0.0);
    for push in pushes {
        let pusher = in_yard(elements, push.from);
        let Some(pusher) = pusher.filter(|it| it.place().distance(start) <= REACH) else {
            continue;
        };
        by.push(push.from);
        if gives_way {
            end = end.towards(pusher.place(), -pusher.strength);
            metres += pusher.strength;
        }
    }
    if !by.is_empty() {
        me.go(end, scope.now());
        me.down |= metres > FALL;
        scope.raise(News::Pushed { by, metres, fell: metres > FALL });
    }
}

impl Handler for Conduct {
    type State = Thing;
    type Request = Wish;
    type Event = News;

    fn accepts(&self, wish: &Wish) -> bool {
        matches!(self, Conduct::Yield | Conduct::Resist) == matches!(wish, Wish::Push)
    }

    fn on_requests(&self, thing: &mut Thing, requests: &[Request<Wish>], scope: &mut Scope<Self>) {
        match (thing, self) {
            (Thing::Child(me), Conduct::OwnWill) => {
                requests.iter().for_each(|request| act_on_wish(me, &request.body, scope));
            }
            (Thing::Child(me), _) => mediate(me, requests, matches!(self, Conduct::Yield), scope),
            (Thing::Story(act), _) => {
                *act = (*act + 1).min(ACTS.len() - 1);
                scope.raise(News::Act(*act));
            }
        }
    }

    /// The facilitator never polls: an act is over when its leading child walks off.
    fn on_event(&self, event: &Event<News>, scope: &mut Scope<Self>) {
        let Some(Thing::Story(act)) = scope.elements().get(scope.me()) else { return };
        let lead = if ACTS[*act] == "advice" { "friend" } else { "luke" };
        if matches!(event.body, News::Left) && event.source.as_str() == lead {
            scope.request(scope.me(), Wish::NextAct);
        }
    }
}
