//! Giving an agent a program, and asking it questions from outside its plans.

use super::action::Asker;
use super::{Agent, IntentionRef, Running, Turn};
use crate::diagnostic::{Diagnostic, Place};
use crate::logic::{Compiler, End, Fault, Machine, Query};
use crate::program::Program;
use crate::term::{Term, TriggerKind, sym};

/// A query from outside the plans runs on the thread's stack, and its rules can start another.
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
        turn: &mut Turn,
    ) -> Result<(), Diagnostic> {
        let gained = self.beliefs.gained;
        for belief in beliefs {
            let place = belief.place();
            if belief.as_rule().is_some() {
                self.learn_rule(&belief, end);
                continue;
            }
            match self.evaluate(belief, turn).map_err(at(place))? {
                other if !other.is_literal() => {
                    return Err(Diagnostic::error(format!(
                        "`{}` cannot be a belief",
                        other.brief()
                    ))
                    .at(place));
                }
                fact if fact.is_ground() => self.learn(fact.or_source(sym::SELF), end),
                general => self.learn_rule(&Term::rule(general, Term::TRUE, place), end),
            }
        }
        self.beliefs.gained = gained;
        Ok(())
    }

    pub(crate) fn load_goals<'a>(
        &mut self,
        goals: impl Iterator<Item = &'a (Term, Option<Place>)>,
        turn: &mut Turn,
    ) -> Result<(), Diagnostic> {
        for (goal, place) in goals {
            let goal = self.evaluate(goal.clone(), turn).map_err(at(*place))?;
            self.post(TriggerKind::Goal, goal.or_source(sym::SELF), *place);
        }
        Ok(())
    }

    /// Adds a whole program to what the agent has, and starts its goals.
    pub(crate) fn load(&mut self, program: &Program, turn: &mut Turn) -> Result<(), Diagnostic> {
        self.load_plans(program)?;
        self.load_beliefs(program.beliefs.iter().rev().cloned(), End::Front, turn)?;
        self.load_goals(program.goals.iter(), turn)
    }

    /// A stored term with its arithmetic and functions worked out.
    fn evaluate(&mut self, term: Term, turn: &mut Turn) -> Result<Term, Fault> {
        if term.is_settled() && !self.library.functions.are_used_in(&term) {
            return Ok(term);
        }
        let mut compiler = Compiler::new(&self.library.functions, term.slot_count());
        let (functions, operand) = compiler.operand(&term);
        let slots = compiler.slots();
        let value = self.answers_to(&functions, slots, &operand, 1, turn)?.pop();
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
        turn: &mut Turn,
    ) -> Result<Vec<Term>, Fault> {
        let mut compiler =
            Compiler::new(&self.library.functions, formula.slot_count().max(template.slot_count()));
        let query = compiler.query(formula);
        let slots = compiler.slots();
        self.answers_to(&query, slots, template, most, turn)
    }

    fn answers_to(
        &mut self,
        query: &Query,
        slots: u32,
        template: &Term,
        most: usize,
        turn: &mut Turn,
    ) -> Result<Vec<Term>, Fault> {
        if turn.outbox.open_queries == DEEPEST_QUERY {
            let fault = Fault::fatal(format!(
                "rules and the actions that ask them call each other more than {DEEPEST_QUERY} deep"
            ));
            return Err(fault.with_help("a rule that the planner reads must not call the planner"));
        }
        let mut machine = Machine::default();
        machine.bindings.allocate(slots);
        let search = machine.begin();
        turn.outbox.open_queries += 1;
        let mut collect = || {
            let mut answers = Vec::new();
            while answers.len() < most
                && machine.answer(search, query, 0, !answers.is_empty(), &mut self.asker(turn))?
            {
                answers.push(machine.bindings.export(template, 0)?);
            }
            Ok(answers)
        };
        let answers = collect();
        turn.outbox.open_queries -= 1;
        answers
    }

    /// This agent as the host of a query that belongs to no intention.
    pub(super) fn asker<'a, 't>(&'a mut self, turn: &'a mut Turn<'t>) -> Asker<'a, 't> {
        let nobody = IntentionRef { slot: u32::MAX, id: 0 };
        Asker { agent: self, turn, running: Running::new(nobody, &[]) }
    }
}
