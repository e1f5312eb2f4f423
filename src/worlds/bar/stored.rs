//! The bar in a checkpoint. These types are frozen: see [`Named`](crate::environment::stored::Named).

use super::{chats, customers, figures, fixtures, plan, story, waiters};
use crate::Symbol;
use crate::environment::stored::{ActionId, Elements, Map, Ontology, Point, Stored, Term, stored};

stored! {
    struct Bar for super::Bar {
        plan: Plan,
        ontology: Ontology,
        fixtures: Elements<Rule, Fixture, Ask, News>,
        waiters: Map<Symbol, Waiter>,
        customers: Map<Symbol, Customer>,
        meetings: Vec<Meeting>,
        cues: Vec<Cue>,
        totals: Totals,
        story: Story,
        line_shown: bool,
        second: u64,
    }
    enum Cue for super::Cue {
        Order(action: ActionId, answer: Term),
        Ready(operator: Symbol, customer: Symbol),
        Answer(action: ActionId),
    }

    struct Plan for plan::Plan {
        positions: Map<Symbol, Point>,
        desk: Symbol,
        counter: Symbol,
        machines: Map<Symbol, Machine>,
        seating: Vec<Seating>,
        waiters: Vec<Skills>,
        visits: Vec<Visit>,
    }
    struct Machine for plan::Machine { product: Symbol, use_time: u64, capacity: usize, share: f64 }
    struct Seating for (Symbol, usize) { place: Symbol, seats: usize }
    struct Skills for plan::Skills {
        name: Symbol,
        hands: usize,
        earshot: f64,
        order_time: u64,
        pick_up_time: u64,
        hand_over_time: u64,
        speed: f64,
    }
    struct Visit for plan::Visit { customer: Symbol, arrival: u64, dispenser: Symbol, stay: u64 }

    struct Fixture for fixtures::Fixture { line: Vec<Symbol>, slots: Map<usize, Symbol> }
    enum Rule for fixtures::Rule { Line, Slots { count: usize, exclusive: bool } }
    enum Ask for fixtures::Ask {
        Join,
        Leave,
        Call(action: ActionId),
        Occupy(action: ActionId, customer: Symbol),
        Vacate(customer: Symbol),
    }
    enum News for fixtures::News {
        First(first: Option<Symbol>),
        Called { action: ActionId, waiter: Symbol, customer: Option<Symbol> },
        Occupied { action: ActionId, by: Symbol, customer: Symbol },
        Refused(action: ActionId, reason: String),
    }

    struct Waiter for waiters::Waiter {
        index: usize,
        place: Symbol,
        job: Option<Job>,
        queue: Option<Symbol>,
        operating: bool,
        hands: Vec<Symbol>,
        chat: Option<Chat>,
        asked: Option<Favour>,
        record: Record,
        counted: u64,
    }
    struct Job for waiters::Job { action: ActionId, step: Step, ends: Option<u64> }
    enum Step for waiters::WaiterStep {
        Walk(walk: Walk),
        Request,
        Approach(walk: Walk, customer: Symbol),
        TakeOrder(customer: Symbol),
        WaitTurn,
        PickUp(customer: Symbol),
        HandOver(customer: Symbol),
    }
    struct Walk for waiters::Walk { from: Symbol, start: u64, seconds: u64 }
    struct Chat for waiters::Chat { partner: Symbol, ends: u64 }
    struct Favour for (Symbol, u64) { waiter: Symbol, second: u64 }
    struct Meeting for chats::Meeting { action: ActionId, host: Symbol, guest: Symbol, seconds: u64 }

    struct Customer for customers::Customer {
        index: usize,
        stage: Stage,
        dispenser: Symbol,
        owner: Option<Symbol>,
        seat: Option<Seat>,
        pending: Option<ActionId>,
    }
    enum Stage for customers::Stage {
        Arrived,
        InLine,
        Taken,
        Loaded { by: Symbol, ready: u64 },
        Ready,
        Carried,
        Served,
    }
    struct Seat for (Symbol, u64) { place: Symbol, since: u64 }

    struct Record for figures::Record {
        orders: usize,
        uses: usize,
        gives: usize,
        helped: usize,
        was_helped: usize,
        chats: usize,
        waiting: u64,
        using: u64,
        giving: u64,
        chatting: u64,
    }
    struct Totals for figures::Totals {
        arrived: usize,
        served: usize,
        tasks_arisen: usize,
        solo_duration: u64,
        last_service: u64,
        seconds_waited: f64,
        seated: usize,
        meetings: usize,
        metres: f64,
    }
    struct Story for story::Story { detail: Detail, told: Vec<Symbol> }
    enum Detail for story::Detail { None, Brief, Full }
}

#[test]
fn the_schema_is_unchanged() {
    use crate::environment::stored::schema::{Node, Place, assert_schema};
    assert_schema!("bar", Bar, Place, Node, Cue, Rule, Ask, News, Step, Stage, Detail);
}
