//! What one agent program defines and uses, collected in one traversal.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::fmt;

use rustc_hash::FxHashSet;

use super::formula::{is_control, is_print, query_of};
use crate::diagnostic::Place;
use crate::program::Program;
use crate::term::{Form, Relation, StepKind, Symbol, Term, TriggerKind, sym};

/// A predicate without its namespace, which is often known only at run time.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Name {
    pub functor: Symbol,
    pub arity: usize,
    pub negated: bool,
}

impl Name {
    /// `None` for a variable or any other non-literal.
    pub(super) fn of(literal: &Term) -> Option<Name> {
        let inner = if literal.form()? == Form::Open { &literal.args()[1] } else { literal };
        let functor = inner.functor().filter(|_| inner.is_literal())?;
        Some(Name { functor, arity: inner.args().len(), negated: literal.is_negated() })
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}{}/{}", if self.negated { "~" } else { "" }, self.functor, self.arity)
    }
}

/// A set of known names, and whether a variable may stand for others.
#[derive(Default)]
pub(super) struct Names {
    pub known: BTreeSet<Name>,
    pub open: bool,
}

impl Names {
    pub(super) fn add(&mut self, literal: &Term) {
        match Name::of(literal) {
            Some(name) => drop(self.known.insert(name)),
            None => self.open = true,
        }
    }

    pub(super) fn may_hold(&self, name: Name) -> bool {
        self.open || self.known.contains(&name)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Usage {
    Goal,
    Query,
    /// The trigger of a plan for a change of belief.
    Reaction,
    /// An internal action as a step.
    Step,
    /// An internal action in a formula.
    Condition,
    Function,
    WorldAction,
    /// An internal action written where an initial belief goes.
    Stray,
}

pub(super) struct Use {
    pub usage: Usage,
    pub term: Term,
    pub place: Option<Place>,
}

/// One literal, or variable, that `.send` or `.broadcast` carries.
pub(super) struct Message {
    /// `None` for a broadcast.
    pub to: Option<Term>,
    pub performative: Option<Symbol>,
    pub content: Term,
    /// Whether it answers a question, or waits for its own answer.
    pub is_paired: bool,
    /// `None` in code that is used as data.
    pub place: Option<Place>,
}

#[derive(Default)]
pub(super) struct Outline<'a> {
    /// The uses that can be checked, which excludes those in code used as data.
    pub uses: Vec<Use>,
    pub messages: Vec<Message>,
    /// Facts and rule heads that it starts with or can add.
    pub beliefs: Names,
    /// The lists of initial beliefs, which may be too long to copy.
    initial: Vec<&'a [Term]>,
    /// Rule heads, and the beliefs that steps add.
    added: Vec<Term>,
    pub queries: Names,
    pub goal_plans: Names,
    pub failure_plans: Names,
    pub test_plans: Names,
    pub belief_plans: Names,
    pub actions: FxHashSet<Symbol>,
    pub functions: Vec<Name>,
    /// Whether it uses `=..`.
    pub builds_terms: bool,
    data: Vec<Term>,
    mentions: OnceCell<FxHashSet<Symbol>>,
}

#[derive(Clone, Copy)]
enum Part {
    Clause,
    Body,
    Formula,
    Data,
}

/// The traversal's current location. Code used as data has none, so nothing in it is reported.
#[derive(Clone, Copy)]
struct Site(Option<Place>);

impl Site {
    fn at(self, place: Option<Place>) -> Site {
        Site(self.0.and(place.or(self.0)))
    }
}

type Pending = Vec<(Part, Term, Site)>;

impl<'a> Outline<'a> {
    pub(super) fn add_program(&mut self, program: &'a Program) {
        for function in &program.functions {
            let name =
                Name { functor: function.name, arity: function.arity as usize, negated: false };
            self.functions.push(name);
            self.queries.known.insert(Name {
                functor: function.rule,
                arity: name.arity + 1,
                ..name
            });
        }
        self.add_beliefs(&program.beliefs);
        for (goal, place) in &program.goals {
            self.add_goal(goal, *place);
        }
        for plan in &program.plans {
            self.walk(Part::Clause, plan, plan.place());
        }
    }

    pub(super) fn add_goal(&mut self, goal: &Term, place: Option<Place>) {
        self.walk(
            Part::Body,
            &Term::step(StepKind::Achieve, goal.clone(), Term::EMPTY_BODY, place),
            place,
        );
    }

    pub(super) fn add_beliefs(&mut self, beliefs: &'a [Term]) {
        self.initial.push(beliefs);
        let mut previous = None;
        for belief in beliefs {
            let name = Name::of(belief);
            match belief.form() {
                Some(Form::Rule) => self.walk(Part::Clause, belief, belief.place()),
                Some(Form::Action) => self.note(Usage::Stray, belief, Site(belief.place())),
                // Facts from a table come in long runs with the same name.
                _ if name != previous => self.beliefs.add(belief),
                _ => {}
            }
            previous = name;
        }
    }

    fn facts(&self) -> impl Iterator<Item = &Term> {
        self.initial.iter().copied().flatten().filter(|fact| fact.is_literal())
    }

    /// The terms behind `beliefs`, for the checks that look at arguments.
    pub(super) fn belief_terms(&self) -> impl Iterator<Item = &Term> {
        self.facts().chain(&self.added)
    }

    pub(super) fn calls(&self, action: &str) -> bool {
        Symbol::existing(action).is_some_and(|name| self.actions.contains(&name))
    }

    /// Whether the name occurs in an argument or a string, from where it could reach a variable.
    pub(super) fn mentions(&self, name: Symbol) -> bool {
        let gather = || {
            let mut names = FxHashSet::default();
            let data = self.data.iter().chain(self.facts().flat_map(Term::children));
            for term in data.flat_map(|datum| datum.subterms(|_| true)) {
                names.extend(term.functor());
                let words = term
                    .as_str()
                    .unwrap_or_default()
                    .split(|c: char| !c.is_alphanumeric() && c != '_');
                names.extend(words.filter(|word| !word.is_empty()).filter_map(Symbol::existing));
            }
            names
        };
        self.mentions.get_or_init(gather).contains(&name)
    }

    fn note(&mut self, usage: Usage, term: &Term, site: Site) {
        if let Site(place @ Some(_)) = site.at(term.place()) {
            self.uses.push(Use { usage, term: term.clone(), place });
        }
    }

    fn walk(&mut self, part: Part, term: &Term, place: Option<Place>) {
        let mut pending: Pending = vec![(part, term.clone(), Site(place))];
        while let Some((part, term, site)) = pending.pop() {
            let site = site.at(term.place());
            match part {
                Part::Clause => self.clause(&term, site, &mut pending),
                Part::Formula => self.formula(&term, site, &mut pending),
                Part::Data => self.datum(&term, site, &mut pending),
                Part::Body => {
                    for (kind, operand, place) in term.steps() {
                        self.step(kind, operand, site.at(place), &mut pending);
                    }
                }
            }
        }
    }

    fn inside(&mut self, literal: &Term, site: Site, pending: &mut Pending) {
        let literal = if literal.form() == Some(Form::Open) { &literal.args()[1] } else { literal };
        self.data.extend(literal.children().cloned());
        pending.extend(literal.children().map(|child| (Part::Data, child.clone(), site)));
    }

    fn belief(&mut self, literal: &Term, site: Site, pending: &mut Pending) {
        self.beliefs.add(literal);
        self.added.push(literal.clone());
        self.inside(literal, site, pending);
    }

    /// A plan, a rule or a belief.
    fn clause(&mut self, clause: &Term, site: Site, pending: &mut Pending) {
        if let Some((head, body)) = clause.as_rule() {
            self.belief(head, site, pending);
            return pending.push((Part::Formula, body.clone(), site));
        }
        let Some(plan) = clause.as_plan() else { return self.belief(clause, site, pending) };
        if let Some((kind, literal)) = plan.trigger.as_trigger() {
            // In data, a variable trigger is a pattern for taking plans apart.
            let is_pattern = site.0.is_none() && Name::of(literal).is_none();
            match kind {
                _ if is_pattern => {}
                TriggerKind::Goal => self.goal_plans.add(literal),
                TriggerKind::GoalFailed => self.failure_plans.add(literal),
                TriggerKind::Test => self.test_plans.add(literal),
                TriggerKind::Added | TriggerKind::Removed => {
                    self.belief_plans.add(literal);
                    self.note(Usage::Reaction, literal, site.at(plan.trigger.place()));
                }
                _ => {}
            }
            self.inside(literal, site, pending);
        }
        let formulas = std::iter::once(plan.context).chain(plan.goal_condition);
        pending.extend(formulas.map(|formula| (Part::Formula, formula, site)));
        pending.push((Part::Body, plan.body, site));
        pending.extend(plan.sub_plans.items().map(|inner| (Part::Clause, inner.clone(), site)));
    }

    fn step(&mut self, kind: StepKind, operand: &Term, site: Site, pending: &mut Pending) {
        match kind {
            StepKind::Achieve | StepKind::Spawn => {
                self.note(Usage::Goal, operand, site);
                self.inside(operand, site, pending);
            }
            StepKind::Test => pending.push((Part::Formula, operand.clone(), site)),
            // A removal reads the belief too.
            StepKind::Remove | StepKind::RemoveApart => {
                pending.push((Part::Formula, operand.clone(), Site(None)));
            }
            StepKind::Do if [Term::TRUE, Term::FALSE].contains(operand) => {}
            StepKind::Do => match operand.form() {
                Some(Form::Action) => self.action(Usage::Step, operand, site, pending),
                Some(Form::Function(_)) => self.inside(operand, site, pending),
                Some(Form::Literal | Form::Open) => {
                    self.note(Usage::WorldAction, operand, site);
                    self.inside(operand, site, pending);
                }
                Some(Form::Relation(_)) => self.formula(operand, site, pending),
                _ => pending.push((Part::Formula, operand.clone(), Site(None))),
            },
            _ => pending.push((Part::Clause, operand.clone(), site)),
        }
    }

    fn formula(&mut self, formula: &Term, site: Site, pending: &mut Pending) {
        match formula.form() {
            _ if [Term::TRUE, Term::FALSE].contains(formula) => {}
            Some(Form::And | Form::Or | Form::Not) => {
                pending
                    .extend(formula.args().iter().map(|part| (Part::Formula, part.clone(), site)));
            }
            Some(Form::Action) => self.action(Usage::Condition, formula, site, pending),
            Some(Form::Literal | Form::Open) | None => {
                self.queries.add(formula);
                self.note(Usage::Query, formula, site);
                self.inside(formula, site, pending);
            }
            form => {
                self.builds_terms |= form == Some(Form::Relation(Relation::Univ));
                self.inside(formula, site, pending);
            }
        }
    }

    fn datum(&mut self, datum: &Term, site: Site, pending: &mut Pending) {
        match datum.form() {
            Some(Form::Plan | Form::Rule) => {
                pending.push((Part::Clause, datum.clone(), Site(None)))
            }
            Some(Form::Step(_)) => pending.push((Part::Body, datum.clone(), Site(None))),
            Some(Form::Action) if datum.functor() == Some(sym::COUNT) => {
                // With its result as an argument, it is a call that is passed as data to run later.
                let usage = if datum.args().len() == 2 { Usage::Step } else { Usage::Function };
                self.action(usage, datum, site, pending);
            }
            form => {
                let is_math =
                    datum.functor().is_some_and(|name| name.as_str().starts_with("math."));
                if is_math && form == Some(Form::Action) {
                    self.note(Usage::Function, datum, site);
                }
                for child in datum.children() {
                    if matches!(form, Some(Form::Arithmetic(_)))
                        && child.form() == Some(Form::Action)
                    {
                        self.note(Usage::Function, child, site);
                    }
                    pending.push((Part::Data, child.clone(), site));
                }
            }
        }
    }

    fn action(&mut self, usage: Usage, call: &Term, site: Site, pending: &mut Pending) {
        let (Some(name), args) = (call.functor(), call.args()) else { return };
        self.actions.insert(name);
        if !is_control(name) {
            self.note(usage, call, site);
        }
        let query = query_of(call);
        let mut understood = query;
        match (name.as_str(), args) {
            (".send", [to, performative, content, rest @ ..]) => {
                understood = self
                    .message(Some(to), performative, content, !rest.is_empty(), site)
                    .then_some(2);
            }
            (".broadcast", [performative, content]) => {
                understood = self.message(None, performative, content, false, site).then_some(1);
            }
            (".asserta" | ".assertz", [belief]) => {
                pending.push((Part::Clause, belief.clone(), Site(None)))
            }
            _ => {}
        }
        for (index, arg) in args.iter().enumerate() {
            let part = match arg {
                _ if query == Some(index) => Part::Formula,
                _ if is_control(name) && arg.is_body() => Part::Body,
                _ if understood == Some(index) => {
                    literals(arg).for_each(|literal| self.data.extend(literal.children().cloned()));
                    Part::Data
                }
                _ => {
                    self.data.extend((!is_print(name)).then(|| arg.clone()));
                    Part::Data
                }
            };
            pending.push((part, arg.clone(), site));
        }
    }

    /// Returns whether the content is used as a message, and so is not just a mention of a name.
    fn message(
        &mut self,
        to: Option<&Term>,
        performative: &Term,
        content: &Term,
        is_paired: bool,
        site: Site,
    ) -> bool {
        let performative = performative.as_atom();
        self.messages.extend(literals(content).map(|content| Message {
            to: to.cloned(),
            performative,
            content: content.as_rule().map_or(content, |(head, _)| head).clone(),
            is_paired,
            place: site.0,
        }));
        let plain = [sym::TELL, sym::SIGNAL, sym::ACHIEVE];
        !is_paired && performative.is_some_and(|performative| plain.contains(&performative))
    }
}

/// The items of a list with its tail, or else the term itself.
fn literals(content: &Term) -> impl Iterator<Item = &Term> {
    content.items().chain(Some(content.list_end()).filter(|end| !matches!(end, Term::Nil)))
}
