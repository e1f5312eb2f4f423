//! The virtual university bar: its physics and metrics. The agents make all the decisions.
//!
//! The physics counts whole seconds. The microseconds that agents spend reasoning count as part of
//! the current second.

mod chats;
mod customers;
mod figures;
mod fixtures;
mod picture;
mod plan;
mod queries;
pub(super) mod stored;
mod story;
mod waiters;
mod work;

use std::sync::Arc;
use std::time::Duration;

use im::{OrdMap, Vector};

use crate::environment::ion::{Elements, Event};
use crate::environment::scene::Scene;
use crate::environment::{
    Action, ActionId, Context, Environment, Ontology, QueryError, Round, Setup, Vocabulary,
};
use crate::{Diagnostic, Symbol, Term};
use chats::Meeting;
use customers::Customer;
use figures::Totals;
use fixtures::{Fixture, News, Rule};
use plan::{Plan, Settings};
use story::Story;
use waiters::Waiter;

#[derive(Clone)]
pub(crate) struct Bar {
    plan: Arc<Plan>,
    ontology: Ontology,
    fixtures: Elements<Rule>,
    waiters: OrdMap<Symbol, Waiter>,
    /// Those who have come in and not yet left.
    customers: OrdMap<Symbol, Customer>,
    meetings: Vector<Meeting>,
    cues: Vector<Cue>,
    totals: Totals,
    story: Story,
    /// Whether the waiters perceive `orders_waiting`.
    line_shown: bool,
    second: u64,
}

/// An event that starts a decision. The cues of one second are delivered one at a time, each when
/// all agents are idle, so that bidders know how the previous auction ended.
#[derive(Clone)]
enum Cue {
    /// An order has been taken, with the answer to `take_order`.
    Order(ActionId, Term),
    /// A product is ready, with its operator and its customer.
    Ready(Symbol, Symbol),
    Answer(ActionId),
}

/// The timer that delivers all the cues at once if some agent never becomes idle.
const OVERDUE: &str = "overdue";

/// Why an action cannot be done.
type Refusal = String;

fn fact<const N: usize>(name: &str, args: [Symbol; N]) -> Term {
    Term::compound(name, args.map(Term::from))
}

fn alarm(context: &mut Context, second: u64, tag: Term) {
    context.set_timer_at(Duration::from_secs(second), tag);
}

impl Environment for Bar {
    fn new(setup: &Setup) -> Result<Bar, Diagnostic> {
        let settings: Settings = setup.settings()?;
        let mut ontology = setup.ontology(&settings.ontology)?;
        let plan = Plan::new(&settings, &mut ontology, setup)?;
        let staff = plan.waiters.iter().enumerate();
        Ok(Bar {
            ontology,
            fixtures: fixtures::install(&plan),
            waiters: staff.map(|(at, skills)| (skills.name, Waiter::new(at, plan.desk))).collect(),
            customers: OrdMap::new(),
            meetings: Vector::new(),
            cues: Vector::new(),
            totals: Totals::new(&plan),
            story: Story::new(settings.story),
            line_shown: false,
            second: 0,
            plan: Arc::new(plan),
        })
    }

    fn vocabulary(_setup: &Setup) -> Result<Vocabulary, Diagnostic> {
        let actions = work::ACTIONS.iter().chain(&chats::ACTIONS).chain(&customers::ACTIONS);
        Ok(Vocabulary::default()
            .percepts(["orders_waiting/0", "operating/1", "ready/1", "wants/1", "seated/1"])
            .actions(actions)
            .queries(queries::QUERIES))
    }

    fn start(&mut self, context: &mut Context) -> Result<(), Diagnostic> {
        let (waiters, customers) = (self.plan.waiters.len(), self.plan.visits.len());
        self.tell(context, "open", || {
            format!("The bar opens. Waiters: {waiters}. Customers on their way: {customers}.")
        });
        self.open_door(context);
        Ok(())
    }

    fn update(&mut self, round: &Round, context: &mut Context) -> Result<(), Diagnostic> {
        self.second = round.now.as_secs();
        round.cancelled.iter().for_each(|action| self.call_off(action));
        round.left.iter().for_each(|agent| self.see_out(*agent));
        round.timers.iter().for_each(|tag| self.ring(tag, context));
        self.settle(context)?;
        for action in round.deferred.iter().chain(&round.actions) {
            if let Err(reason) = self.act(action, context) {
                context.fail(action, reason);
            }
        }
        self.settle(context)?;
        if round.idle && !self.give_cue(context) {
            self.start_chats(context);
            context.cancel_timer(Term::atom(OVERDUE));
        } else if round.idle || !self.cues.is_empty() || !self.meetings.is_empty() {
            context.wake_when_idle();
            alarm(context, self.second + 1, Term::atom(OVERDUE));
        }
        Ok(())
    }

    fn query(&self, _agent: Symbol, call: &Term, now: Duration) -> Result<Vec<Term>, QueryError> {
        Ok(self.answer(call, now.as_secs())?)
    }

    fn ontology(&self) -> Option<&Ontology> {
        Some(&self.ontology)
    }

    fn scene(&self) -> Scene {
        self.draw()
    }

    fn metrics(&self, now: Duration) -> Vec<(String, f64)> {
        let figures = self.figures(now.as_secs()).into_iter();
        figures.map(|figure| (figure.name.to_owned(), figure.value)).collect()
    }

    fn report(&self, now: Duration) -> Option<String> {
        self.story.is_told().then(|| self.tables(now.as_secs()))
    }
}

impl Bar {
    fn act(&mut self, action: &Action, context: &mut Context) -> Result<(), Refusal> {
        match action.parts() {
            ("chat", [partner, seconds]) => self.plan_chat(action, partner, seconds),
            ("ask_favour", [helper, task]) => self.ask_favour(action, helper, task, context),
            ("order" | "sit" | "consume" | "go_home", _) => self.visit(action, context),
            _ => self.work(action, context),
        }
    }

    fn ring(&mut self, tag: &Term, context: &mut Context) {
        let name = tag.functor().map_or("", Symbol::as_str);
        match (name, tag.args().first().and_then(Term::as_atom)) {
            ("door", _) => self.open_door(context),
            ("job", Some(waiter)) => self.finish_job(waiter, context),
            ("chat", Some(waiter)) => self.end_chat(waiter),
            ("product", Some(customer)) => self.finish_product(customer, context),
            ("stay", Some(customer)) => self.finish_stay(customer, context),
            _ => {
                while self.give_cue(context) {}
                self.start_chats(context);
            }
        }
    }

    /// Lets the fixtures handle their requests, and acts on what they decide.
    fn settle(&mut self, context: &mut Context) -> Result<(), Diagnostic> {
        for Event { source, body, .. } in self.fixtures.settle(context.now())?.events {
            match body {
                News::First(first) if source == self.plan.desk => self.show_line(first, context),
                News::First(Some(waiter)) => self.offer_turn(waiter, context),
                News::First(None) => {}
                News::Called { action, waiter, customer } => {
                    self.attend(action, waiter, customer, context);
                }
                News::Occupied { action, by, customer } => {
                    match by == customer {
                        true => self.seat(customer, source, context)?,
                        false => self.start_product(by, customer, context),
                    }
                    context.succeed(action);
                }
                News::Refused(action, reason) => context.fail(action, reason),
            }
        }
        Ok(())
    }

    /// Delivers the next cue, if there is one.
    fn give_cue(&mut self, context: &mut Context) -> bool {
        let Some(cue) = self.cues.pop_front() else { return false };
        self.totals.tasks_arisen += usize::from(!matches!(cue, Cue::Answer(_)));
        match cue {
            Cue::Order(action, order) => context.succeed_with(action, order),
            Cue::Ready(operator, customer) => context.signal(operator, fact("ready", [customer])),
            Cue::Answer(action) => context.succeed(action),
        }
        true
    }

    /// An agent has dropped an action. One with a fixed duration still completes; waiting is
    /// cancelled.
    fn call_off(&mut self, action: &Action) {
        self.meetings.retain(|meeting| meeting.action != action.id);
        self.stop_waiting(action);
    }

    /// Frees what an agent held when it leaves the run.
    fn see_out(&mut self, agent: Symbol) {
        self.leave_queue(agent);
        self.send_home(agent);
    }

    fn fixture(&self, place: Symbol) -> &Fixture {
        self.fixtures.get(place).expect("every place has a fixture")
    }

    fn place(&self, name: &Term) -> Result<Symbol, Refusal> {
        let place = name.as_atom().filter(|place| self.plan.positions.contains_key(place));
        place.ok_or_else(|| format!("`{name}` is not a place in the bar"))
    }

    fn dispenser(&self, name: &Term) -> Result<Symbol, Refusal> {
        let dispenser = name.as_atom().filter(|name| self.plan.machines.contains_key(name));
        dispenser.ok_or_else(|| format!("`{name}` is not a dispenser"))
    }
}
