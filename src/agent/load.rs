//! Loading a program into an agent, and querying it from outside its plans.

use super::action::QueryContext;
use super::{Agent, CycleContext, IntentionRef, IntentionSlot, Running};
use crate::diagnostic::{Diagnostic, Place};
use crate::logic::{Base, Compiler, End, Fault, Machine, Query};
use crate::program::Program;
use crate::term::{Term, TriggerKind, sym};

/// Limits nesting: a query from outside plans uses the native stack, and its rules can start
/// another.
const DEEPEST_QUERY: u32 = 32;

fn at(place: Option<Place>) -> impl Fn(Fault) -> Diagnostic {
    move |fault| Diagnostic::error(fault.message()).at(place)
}

impl Agent {
    /// Adds a program's functions and plans.
    pub(crate) fn load_plans(&mut self, program: &Program) -> Result<(), Diagnostic> {
        let library = self.library_mut();
        let origin = program.origin.clone().filter(|origin| !library.sources.contains(origin));
        library.sources.extend(origin);
        for function in &program.functions {
            library.functions.register(function.name, function.arity, function.rule);
        }
        let origin = Term::Atom(sym::SELF);
        program
            .plans
            .iter()
            .try_for_each(|plan| library.add(plan, &origin, End::Back).map_err(at(plan.place())))
    }

    /// Adds beliefs and rules one after another at one end.
    pub(crate) fn load_beliefs(
        &mut self,
        beliefs: impl Iterator<Item = Term>,
        end: End,
        cx: &mut CycleContext,
    ) -> Result<(), Diagnostic> {
        let gained = self.beliefs.gained;
        for belief in beliefs {
            let place = belief.place();
            if belief.as_rule().is_some() {
                self.add_rule(&belief, end);
                continue;
            }
            match self.evaluate(belief, cx).map_err(at(place))? {
                other if !other.is_literal() => {
                    return Err(Diagnostic::error(format!(
                        "`{}` cannot be a belief",
                        other.brief()
                    ))
                    .at(place));
                }
                fact if fact.is_ground() => self.add_belief(fact.or_source(sym::SELF), end),
                general => self.add_rule(&Term::rule(general, Term::TRUE, place), end),
            }
        }
        self.beliefs.gained = gained;
        Ok(())
    }

    pub(crate) fn load_goals<'a>(
        &mut self,
        goals: impl Iterator<Item = &'a (Term, Option<Place>)>,
        cx: &mut CycleContext,
    ) -> Result<(), Diagnostic> {
        for (goal, place) in goals {
            let goal = self.evaluate(goal.clone(), cx).map_err(at(*place))?;
            self.post(TriggerKind::Goal, goal.or_source(sym::SELF), *place);
        }
        Ok(())
    }

    /// Adds a whole program to what the agent has, and starts its goals.
    pub(crate) fn load(
        &mut self,
        program: &Program,
        cx: &mut CycleContext,
    ) -> Result<(), Diagnostic> {
        self.load_plans(program)?;
        self.load_beliefs(program.beliefs.iter().rev().cloned(), End::Front, cx)?;
        self.load_goals(program.goals.iter(), cx)
    }

    /// A stored term with its arithmetic and functions evaluated.
    fn evaluate(&mut self, term: Term, cx: &mut CycleContext) -> Result<Term, Fault> {
        if term.is_evaluated() && !self.library.functions.are_used_in(&term) {
            return Ok(term);
        }
        let mut compiler = Compiler::new(&self.library.functions, term.slot_count());
        let (functions, operand) = compiler.operand(&term);
        let slots = compiler.slots();
        let value = self.answers_to(&functions, slots, &operand, 1, cx)?.pop();
        value.ok_or_else(|| {
            Fault::new("arithmetic_error", format!("a function in `{}` has no value", term.brief()))
        })
    }

    /// Up to `most` answers to a stored formula, each as an instance of `template`, which shares
    /// the formula's variables.
    pub(crate) fn ask(
        &mut self,
        formula: &Term,
        template: &Term,
        most: usize,
        cx: &mut CycleContext,
    ) -> Result<Vec<Term>, Fault> {
        let mut compiler =
            Compiler::new(&self.library.functions, formula.slot_count().max(template.slot_count()));
        let query = compiler.query(formula);
        let slots = compiler.slots();
        self.answers_to(&query, slots, template, most, cx)
    }

    pub(super) fn answers_to(
        &mut self,
        query: &Query,
        slots: u32,
        template: &Term,
        most: usize,
        cx: &mut CycleContext,
    ) -> Result<Vec<Term>, Fault> {
        if cx.outbox.open_queries == DEEPEST_QUERY {
            let fault = Fault::fatal(format!(
                "rules and the actions that ask them call each other more than {DEEPEST_QUERY} deep"
            ));
            return Err(fault.with_help("a rule that the planner reads must not call the planner"));
        }
        let mut machine = Machine::default();
        machine.bindings.allocate(slots);
        let search = machine.begin();
        cx.outbox.open_queries += 1;
        let mut collect = || {
            let mut answers = Vec::new();
            while answers.len() < most
                && machine.answer(
                    search,
                    query,
                    Base::ZERO,
                    !answers.is_empty(),
                    &mut self.query_context(cx),
                )?
            {
                answers.push(machine.bindings.export(template, Base::ZERO)?);
            }
            Ok(answers)
        };
        let answers = collect();
        cx.outbox.open_queries -= 1;
        answers
    }

    /// This agent as the host of a query that belongs to no intention.
    pub(super) fn query_context<'a, 't>(
        &'a mut self,
        cx: &'a mut CycleContext<'t>,
    ) -> QueryContext<'a, 't> {
        let nobody = IntentionRef { slot: IntentionSlot(u32::MAX), id: 0 };
        QueryContext { agent: self, cx, running: Running::new(nobody, &[]) }
    }
}
