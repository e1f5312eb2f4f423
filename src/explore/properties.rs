//! Properties over the beliefs of several agents, and checking them while a run goes on.
//!
//! The checks read copies of the beliefs, so they cannot change the run.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::agent::{Action, Agent, AgentId, Call, CycleContext, Outbox, Registry, Society};
use crate::debugger::ask::{error_of, values_of, values_text};
use crate::debugger::inspect::formula_text;
use crate::diagnostic::Diagnostic;
use crate::logic::{Answer, Fault};
use crate::program::{self, Program};
use crate::runtime::RunState;
use crate::source::Files;
use crate::term::{Symbol, Term};

const BELIEVES: &str = ".believes";
/// A query with more answers than this probably has infinitely many.
const MOST_ANSWERS: usize = 100_000;
const FORMS: &str = "write `always(Formula).`, `at_end(Formula).` or `leads_to(If, Then).`";

/// A file of properties.
#[derive(Clone)]
pub(crate) struct Properties {
    files: Arc<Files>,
    /// The clauses `always/1`, `at_end/1` and `leads_to/2`.
    clauses: Vec<Term>,
    /// The other facts and rules, which the properties may use.
    helpers: Arc<Program>,
    /// The positions of the `leads_to` clauses whose `If` has held in some run.
    triggered: Arc<Mutex<BTreeSet<usize>>>,
}

fn form(clause: &Term) -> Option<(&'static str, &[Term])> {
    let (name, args) = (clause.functor()?.as_str(), clause.args());
    matches!((name, args.len()), ("always" | "at_end", 1) | ("leads_to", 2)).then_some((name, args))
}

impl Properties {
    pub(crate) fn load(path: &str) -> Result<Properties, Vec<Diagnostic>> {
        let files = Files::default();
        let file = files.open(path).map_err(|error| vec![error])?;
        let mut helpers = program::load_file(&files, &file, None)?;
        let clauses = Vec::from_iter(helpers.beliefs.extract_if(.., |it| form(it).is_some()));
        let refuse = |problem: &str, place| {
            Err(vec![files.quote(Diagnostic::error(problem).at(place).help(FORMS))])
        };
        let is_misspelt = |clause: &&Term| {
            let head = clause.as_rule().map_or(*clause, |(head, _)| head);
            let near = |name: Symbol| {
                crate::diagnostic::nearest(name.as_str(), ["always", "at_end", "leads_to"])
            };
            let asks = |it: &Term| it.functor() == Some(BELIEVES.into());
            head.functor().and_then(near).is_some() || head.subterms(|_| true).any(asks)
        };
        let goals = helpers.goals.iter().map(|(_, place)| *place);
        if let Some(place) = helpers.plans.iter().map(Term::place).chain(goals).next() {
            return refuse("a file of properties has no plans or goals", place);
        } else if let Some(clause) = helpers.beliefs.iter().find(is_misspelt) {
            let problem = format!("`{}` looks like a property, but is not one", clause.brief());
            return refuse(&problem, clause.place());
        } else if clauses.is_empty() {
            return refuse(&format!("`{path}` states no property"), None);
        }
        Ok(Properties {
            files: Arc::new(files),
            clauses,
            helpers: Arc::new(helpers),
            triggered: Arc::default(),
        })
    }

    fn triggered(&self) -> MutexGuard<'_, BTreeSet<usize>> {
        self.triggered.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The conditions of `leads_to` that have not held in any run so far.
    pub(crate) fn untriggered(&self) -> Vec<String> {
        let idle = self.clauses.iter().enumerate().filter(|(at, _)| !self.triggered().contains(at));
        let cause = |(_, clause)| match form(clause)? {
            ("leads_to", [cause, _]) => Some(formula_text(cause)),
            _ => None,
        };
        idle.filter_map(cause).collect()
    }

    /// Refuses the name of an agent that the run never had, which would make a property vacuous.
    pub(crate) fn check_names(&self, state: &RunState) -> Result<(), Diagnostic> {
        let known = Vec::from_iter(state.members.iter().map(|member| member.name.as_str()));
        for clause in self.clauses.iter().chain(&self.helpers.beliefs) {
            let calls =
                clause.subterms(|_| true).filter(|it| it.functor() == Some(BELIEVES.into()));
            let mut names = calls.filter_map(|call| call.args().first()?.as_atom());
            if let Some(name) = names.find(|name| !known.contains(&name.as_str())) {
                let error =
                    crate::project::unknown("agent", name.as_str(), &known[..known.len().min(20)]);
                return Err(self.files.quote(error.at(clause.place())));
            }
        }
        Ok(())
    }

    /// Begins to follow a run.
    pub(crate) fn monitor(&self, state: &RunState) -> Result<Monitor, Diagnostic> {
        let views = Views::default();
        let (mut actions, shared) = (Registry::clone(&state.society.actions), views.clone());
        let action = Action::new(BELIEVES, &["(Agent, Formula)"], 2..=2, "", |call| {
            let society = call.cx.society;
            society.actions.closure(call.name).map_or(Ok(Answer::No), |closure| closure(call))
        });
        actions.add_closure(action.backtracking(), Arc::new(move |call| believes(&shared, call)));
        let mut monitor = Monitor {
            properties: self.clone(),
            agent: Agent::new("properties".into(), 0),
            society: Society { actions: Arc::new(actions), world: None, ..state.society.clone() },
            now: state.now,
            views,
            has_checked: false,
            obligations: self.clauses.iter().map(|_| Obligations::default()).collect(),
        };
        let loaded = monitor.with_agent(|agent, cx| agent.load(&self.helpers, cx));
        loaded.map(|()| monitor).map_err(|error| self.files.quote(error))
    }
}

/// The beliefs of each agent as last seen, by [`AgentId`].
#[derive(Clone, Default)]
struct Views(Arc<Mutex<Vec<Option<Agent>>>>);

impl Views {
    fn lock(&self) -> MutexGuard<'_, Vec<Option<Agent>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Returns whether anything has changed.
    fn update(&self, state: &RunState) -> bool {
        let (mut views, mut has_changed) = (self.lock(), false);
        views.resize_with(state.members.len(), || None);
        for (view, member) in views.iter_mut().zip(&state.members) {
            match (member.agent.as_deref(), &*view) {
                (Some(agent), Some(view)) if agent.is_shown_by(view) => {}
                (None, None) => {}
                (agent, _) => (*view, has_changed) = (agent.map(Agent::belief_view), true),
            }
        }
        has_changed
    }
}

fn believes(views: &Views, call: &mut Call) -> Result<Answer, Fault> {
    let (wanted, formula) = (&call.args[0], call.args[1].renumbered());
    if !wanted.is_variable() && wanted.as_atom().is_none() {
        return Err(call.wrong(0, "an agent's name or a variable"));
    }
    let is_wanted = |view: &&Agent| wanted.as_atom().is_none_or(|name| name == view.name);
    let agents = Vec::from_iter(views.lock().iter().flatten().filter(is_wanted).cloned());
    let mut rows = Vec::new();
    for mut agent in agents {
        for answer in agent.ask(&formula, &formula, MOST_ANSWERS, call.cx)? {
            rows.push(vec![agent.name.into(), agent.freeze(answer)]);
        }
    }
    call.each_row(0, rows)
}

/// The state of a `leads_to`. An instance is the list of values that `If` gives to `Then`.
#[derive(Default)]
struct Obligations {
    /// The instances for which `If` held at the last check.
    holding: BTreeSet<Term>,
    /// Those for which `Then` has yet to hold, each with the round and time at which it arose.
    open: BTreeMap<Term, (u64, u64)>,
}

/// Checks the properties along one run. An error is a mistake in a property, and the diagnostics
/// that are returned otherwise are the properties that do not hold.
pub(crate) struct Monitor {
    properties: Properties,
    /// Holds the helpers.
    agent: Agent,
    society: Society,
    now: u64,
    views: Views,
    has_checked: bool,
    /// For each clause.
    obligations: Vec<Obligations>,
}

type Verdicts = Result<Vec<Diagnostic>, Diagnostic>;

/// The variables of `effect` that `cause` has too.
fn shared_variables(cause: &Term, effect: &Term) -> Vec<Term> {
    let shared = effect.variables().filter(|own| cause.variables().any(|it| it.0 == own.0));
    BTreeMap::from_iter(shared).into_iter().map(|(slot, name)| Term::Variable(slot, name)).collect()
}

fn instantiated(formula: &Term, variables: &[Term], values: &Term) -> Term {
    formula.replace_variables(|slot, name| {
        let is_it = |(variable, _): &(&Term, &Term)| matches!(variable, Term::Variable(own, _) if *own == slot);
        let value = variables.iter().zip(values.items()).find(is_it).map(|(_, value)| value);
        value.filter(|value| value.is_ground()).cloned().unwrap_or(Term::Variable(slot, name))
    })
}

impl Monitor {
    fn with_agent<T>(&mut self, work: impl FnOnce(&mut Agent, &mut CycleContext) -> T) -> T {
        let (society, outbox) = (&self.society, &mut Outbox::default());
        work(&mut self.agent, &mut CycleContext { society, outbox, me: AgentId(0), now: self.now })
    }

    fn ask(
        &mut self,
        clause: &Term,
        formula: &Term,
        template: &Term,
        most: usize,
    ) -> Result<Vec<Term>, Diagnostic> {
        let answers = self.with_agent(|agent, cx| agent.ask(formula, template, most, cx));
        answers.map_err(|fault| self.properties.files.quote(error_of(&fault).at(clause.place())))
    }

    fn holds(&mut self, clause: &Term, formula: &Term) -> Result<bool, Diagnostic> {
        Ok(!self.ask(clause, formula, &Term::Nil, 1)?.is_empty())
    }

    /// The property's diagnostic, with the beliefs that it asks about as they are now.
    fn broken(&mut self, clause: &Term, problem: String) -> Diagnostic {
        const MOST_SHOWN: usize = 6;
        let calls = clause.subterms(|_| true).filter(|it| it.functor() == Some(BELIEVES.into()));
        let answers =
            calls.flat_map(|call| self.ask(clause, call, call, MOST_SHOWN).unwrap_or_default());
        let notes = answers.filter_map(|answer| match answer.args() {
            [agent, formula] => Some(format!("{agent} believes {}", formula_text(formula))),
            _ => None,
        });
        let notes = BTreeSet::from_iter(notes).into_iter().take(MOST_SHOWN);
        // A ground fact has no place.
        let unplaced =
            clause.place().is_none().then(|| format!("the property is `{}`", formula_text(clause)));
        let error = unplaced
            .into_iter()
            .chain(notes)
            .fold(Diagnostic::error(problem).at(clause.place()), Diagnostic::note);
        self.properties.files.quote(error)
    }

    /// Call this before the first round, and after each.
    pub(crate) fn check(&mut self, state: &RunState) -> Verdicts {
        let mut broken = Vec::new();
        if !self.views.update(state) && self.has_checked {
            return Ok(broken);
        }
        (self.has_checked, self.now) = (true, state.now);
        self.society.directory.clone_from(&state.society.directory);
        for (index, clause) in self.properties.clauses.clone().iter().enumerate() {
            match form(clause) {
                Some(("always", [formula])) if !self.holds(clause, formula)? => {
                    let problem = format!("a property does not hold after round {}", state.round);
                    broken.push(self.broken(clause, problem));
                }
                Some(("leads_to", [cause, effect])) => {
                    let variables = shared_variables(cause, effect);
                    let template = Term::list(variables.iter().cloned());
                    let holding =
                        BTreeSet::from_iter(self.ask(clause, cause, &template, MOST_ANSWERS)?);
                    if !holding.is_empty() {
                        self.properties.triggered().insert(index);
                    }
                    let mut old = std::mem::take(&mut self.obligations[index]);
                    for instance in holding.difference(&old.holding) {
                        old.open.entry(instance.clone()).or_insert((state.round, state.now));
                    }
                    let mut open = BTreeMap::new();
                    for (instance, since) in old.open {
                        if !self.holds(clause, &instantiated(effect, &variables, &instance))? {
                            open.insert(instance, since);
                        }
                    }
                    self.obligations[index] = Obligations { holding, open };
                }
                _ => {}
            }
        }
        Ok(broken)
    }

    /// Call this after the last check. In a run that has not ended, only what is long overdue
    /// counts.
    pub(crate) fn conclude(&mut self, state: &RunState, has_ended: bool) -> Verdicts {
        let mut broken = Vec::new();
        for (index, clause) in self.properties.clauses.clone().iter().enumerate() {
            match form(clause) {
                Some(("at_end", [formula])) if has_ended && !self.holds(clause, formula)? => {
                    broken.push(
                        self.broken(clause, "a property does not hold at the end".to_owned()),
                    );
                }
                Some(("leads_to", [cause, effect])) => {
                    let open = self.obligations[index].open.iter();
                    let Some((instance, &(round, time))) = open.min_by_key(|(_, since)| **since)
                    else {
                        continue;
                    };
                    if has_ended || super::blocked::is_overdue(time, state) {
                        let values =
                            values_text(&values_of(&shared_variables(cause, effect), instance));
                        let values =
                            if values.is_empty() { values } else { format!(", with {values}") };
                        let problem = format!(
                            "what began to hold in round {round} has led to nothing{values}"
                        );
                        broken.push(self.broken(clause, problem));
                    }
                }
                _ => {}
            }
        }
        Ok(broken)
    }
}
