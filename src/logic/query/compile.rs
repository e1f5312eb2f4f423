//! Formulas compiled to flat sequences of instructions.

use super::hoist::{Functions, Hoisted, HoistedCall, Hoister};
use crate::index::{Idx, index_type};
use crate::logic::store::RuleInputs;
use crate::logic::{Bindings, Comparison, LoweredQuery, Rule, Template};
use crate::term::{Form, Predicate, Relation, Term, sym};

index_type! {
    /// A position among a query's instructions. Checkpoints store these.
    pub(crate) struct InstructionIndex;
}

/// How `.findall` and similar actions aggregate the answers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::logic) enum Summary {
    List,
    Set,
    Count,
    Least,
    Greatest,
}

#[derive(Clone)]
#[repr(u8)]
pub(in crate::logic) enum Instruction {
    Lookup {
        predicate: Predicate,
        literal: Term,
        with_rules: bool,
    },
    /// With its lowered form, if both sides could be numbers.
    Relation(Relation, Term, Term, Option<Box<Comparison>>),
    /// With the lowered form of its arguments.
    Action(Term, Box<[Template]>),
    /// A variable or an open literal: the formula to run is known only at run time.
    Dynamic {
        formula: Term,
        with_rules: bool,
    },
    Length {
        call: Term,
        result: Term,
    },
    /// Continues with the next instruction, and on backtracking jumps to the target.
    Branch(InstructionIndex),
    /// A branch that the next `Commit` cuts, along with every choice point made since.
    Try(InstructionIndex),
    Commit {
        undo: bool,
    },
    Jump(InstructionIndex),
    Fail,
    /// If the count is just the table's size, uses that without searching and jumps to `done`.
    CountAll {
        predicate: Predicate,
        literal: Term,
        result: Term,
        done: InstructionIndex,
    },
    /// Starts collecting answers, and continues at the target when there are no more.
    Collect(InstructionIndex),
    Keep(Option<Term>),
    Summarise(Summary, Term),
}

/// A compiled formula. The empty query is `true`.
#[derive(Clone, Default)]
pub(crate) struct Query {
    pub(in crate::logic) instructions: Box<[Instruction]>,
    pub lowered: Option<LoweredQuery>,
}

impl Query {
    #[inline]
    pub(crate) fn is_trivial(&self) -> bool {
        self.instructions.is_empty()
    }

    pub(crate) fn len(&self) -> usize {
        self.instructions.len()
    }

    /// The literal, if the query is nothing but one look-up.
    pub(crate) fn only_literal(&self) -> Option<&Term> {
        match &*self.instructions {
            [Instruction::Lookup { literal, .. }] => Some(literal),
            _ => None,
        }
    }

    /// The predicates that it looks up, or `None` if its answer may depend on anything else.
    pub(crate) fn predicates_read(&self) -> Option<Vec<Predicate>> {
        let mut read = Vec::new();
        for instruction in &self.instructions {
            match instruction {
                Instruction::Lookup { predicate, .. } | Instruction::CountAll { predicate, .. } => {
                    read.push(*predicate)
                }
                Instruction::Action(..)
                | Instruction::Dynamic { .. }
                | Instruction::Length { .. } => return None,
                Instruction::Relation(..)
                | Instruction::Branch(_)
                | Instruction::Try(_)
                | Instruction::Commit { .. }
                | Instruction::Jump(_)
                | Instruction::Fail
                | Instruction::Collect(_)
                | Instruction::Keep(_)
                | Instruction::Summarise(..) => {}
            }
        }
        Some(read)
    }
}

impl Bindings {
    /// [`Bindings::prepare`] for a query that outlives its step, and so may be saved in a
    /// checkpoint.
    pub(crate) fn prepare_rule(&mut self, formula: Term, functions: &Functions) -> Rule {
        let inputs = RuleInputs::Formula(self.len(), functions.clone());
        let body = self.prepare(&formula, functions);
        Rule { source: formula, slots: 0, parameters: Default::default(), body, inputs }
    }

    /// Compiles a run-time formula, to be run with base 0.
    pub(crate) fn prepare(&mut self, formula: &Term, functions: &Functions) -> Query {
        let mut compiler = Compiler::new(functions, self.len());
        let query = compiler.query(formula);
        self.allocate(compiler.slots() - self.len());
        query
    }
}

enum Task {
    Formula(Term),
    Emit(Instruction),
    /// The next instruction is the target of this label.
    Land(InstructionIndex),
}

use Task::{Emit, Formula, Land};

/// Compiles the formulas of one clause, which may need temporary slots after the clause's
/// variables.
pub(crate) struct Compiler<'a> {
    functions: &'a Functions,
    slots: u32,
    labels: Vec<InstructionIndex>,
}

impl<'a> Compiler<'a> {
    pub(crate) fn new(functions: &'a Functions, slots: u32) -> Compiler<'a> {
        Compiler { functions, slots, labels: Vec::new() }
    }

    pub(crate) fn slots(&self) -> u32 {
        self.slots
    }

    pub(crate) fn query(&mut self, formula: &Term) -> Query {
        self.assemble(vec![Formula(formula.clone())])
    }

    /// The query that evaluates the functions in a term, and the term that uses their results.
    pub(crate) fn operand(&mut self, term: &Term) -> (Query, Term) {
        let mut tasks = Vec::new();
        let term = self.hoist(term, &mut tasks);
        (self.assemble(tasks), term)
    }

    /// Functions in a rule's head are evaluated after its body.
    pub(in crate::logic) fn rule(&mut self, head: &Term, body: &Term) -> (Term, Query) {
        let mut tasks = vec![Formula(body.clone())];
        let head = self.hoist_args(head, &mut tasks);
        (head, self.assemble(tasks))
    }

    fn assemble(&mut self, mut tasks: Vec<Task>) -> Query {
        let mut instructions = Vec::new();
        tasks.reverse();
        while let Some(task) = tasks.pop() {
            match task {
                Emit(instruction) => instructions.push(instruction),
                Land(label) => {
                    self.labels[label.index()] = InstructionIndex::new(instructions.len())
                }
                Formula(formula) => {
                    let expansion = tasks.len();
                    self.expand(&formula, &mut tasks);
                    tasks[expansion..].reverse();
                }
            }
        }
        for instruction in &mut instructions {
            if let Instruction::Branch(to)
            | Instruction::Try(to)
            | Instruction::Jump(to)
            | Instruction::Collect(to)
            | Instruction::CountAll { done: to, .. } = instruction
            {
                *to = self.labels[to.index()];
            }
        }
        Query { lowered: LoweredQuery::of(&instructions), instructions: instructions.into() }
    }

    /// A placeholder for a jump target, which [`Compiler::assemble`] replaces by its position.
    fn label(&mut self) -> InstructionIndex {
        self.labels.push(InstructionIndex(0));
        InstructionIndex::new(self.labels.len() - 1)
    }

    fn expand(&mut self, formula: &Term, out: &mut Vec<Task>) {
        match (formula.form(), formula.args()) {
            _ if *formula == Term::TRUE => {}
            _ if *formula == Term::FALSE => out.push(Emit(Instruction::Fail)),
            (Some(Form::And), [left, right]) => {
                out.extend([Formula(left.clone()), Formula(right.clone())])
            }
            (Some(Form::Or), [left, right]) => {
                let (other, end) = (self.label(), self.label());
                out.extend([
                    Emit(Instruction::Branch(other)),
                    Formula(left.clone()),
                    Emit(Instruction::Jump(end)),
                ]);
                out.extend([Land(other), Formula(right.clone()), Land(end)]);
            }
            (Some(Form::Not), [inner]) => self.choose(inner, false, Instruction::Fail, None, out),
            (Some(Form::Relation(relation)), [left, right]) => {
                let (left, right) = (self.hoist(left, out), self.hoist(right, out));
                let numeric = Comparison::of((relation, &left, &right), &Some).map(Box::new);
                out.push(Emit(Instruction::Relation(relation, left, right, numeric)));
            }
            (Some(Form::Action | Form::Function(_)), _) => self.action(formula, out),
            _ => self.lookup(formula, true, out),
        }
    }

    fn lookup(&mut self, literal: &Term, with_rules: bool, out: &mut Vec<Task>) {
        let literal = self.hoist_args(literal, out);
        out.push(Emit(match literal.predicate() {
            Some(predicate) => Instruction::Lookup { predicate, literal, with_rules },
            None => Instruction::Dynamic { formula: literal, with_rules },
        }));
    }

    /// Runs `then` after the first answer of `test`, or `otherwise` if it has none.
    fn choose(
        &mut self,
        test: &Term,
        undo: bool,
        then: Instruction,
        otherwise: Option<Instruction>,
        out: &mut Vec<Task>,
    ) {
        let (other, end) = (self.label(), self.label());
        out.extend([
            Emit(Instruction::Try(other)),
            Formula(test.clone()),
            Emit(Instruction::Commit { undo }),
            Emit(then),
        ]);
        out.extend([Emit(Instruction::Jump(end)), Land(other)]);
        out.extend(otherwise.map(Emit));
        out.push(Land(end));
    }

    /// Actions that take a formula are compiled inline, so that nesting them uses no native stack.
    fn action(&mut self, action: &Term, out: &mut Vec<Task>) {
        let is = |name| action.functor() == Some(name);
        let summaries = [
            (sym::FINDALL, Summary::List),
            (sym::SETOF, Summary::Set),
            (sym::MIN, Summary::Least),
            (sym::MAX, Summary::Greatest),
        ];
        match (action.args(), summaries.into_iter().find(|(name, _)| is(*name))) {
            ([template, query, result], Some((_, summary))) => {
                self.collect(Some(template), query, summary, result, out)
            }
            ([query, result], _) if is(sym::COUNT) => {
                self.collect(None, query, Summary::Count, result, out)
            }
            ([verdict, formula], _) if is(sym::EVAL) => {
                let say =
                    |truth| Instruction::Relation(Relation::Unify, verdict.clone(), truth, None);
                self.choose(formula, true, say(Term::TRUE), Some(say(Term::FALSE)), out);
            }
            ([literal], _) if is(sym::BELIEF) => self.lookup(literal, false, out),
            _ => {
                let action = self.hoist_args(action, out);
                let args = Template::of_each(action.args());
                out.push(Emit(Instruction::Action(action, args)));
            }
        }
    }

    fn collect(
        &mut self,
        template: Option<&Term>,
        query: &Term,
        summary: Summary,
        result: &Term,
        out: &mut Vec<Task>,
    ) {
        let result = self.hoist(result, out);
        let (exhausted, done) = (self.label(), self.label());
        let is_lookup = query.form() == Some(Form::Literal)
            && ![Term::TRUE, Term::FALSE].contains(query)
            && !self.functions.are_used_in(query);
        if let Some(predicate) =
            query.predicate().filter(|_| is_lookup && summary == Summary::Count)
        {
            out.push(Emit(Instruction::CountAll {
                predicate,
                literal: query.clone(),
                result: result.clone(),
                done,
            }));
        }
        out.extend([Emit(Instruction::Collect(exhausted)), Formula(query.clone())]);
        let template = template.map(|template| self.hoist(template, out));
        out.extend([
            Emit(Instruction::Keep(template)),
            Land(exhausted),
            Emit(Instruction::Summarise(summary, result)),
            Land(done),
        ]);
    }

    fn hoist_args(&mut self, term: &Term, out: &mut Vec<Task>) -> Term {
        let (Some(head), true) =
            (term.head(), term.children().any(|inner| self.functions.are_used_in(inner)))
        else {
            return term.clone();
        };
        let args = term.args().iter().map(|arg| self.hoist(arg, out)).collect();
        let annotations = self.hoist(&term.annotations().to_list(), out);
        Term::build(head, args, crate::term::Annotations::from_list(&annotations))
    }

    fn hoist(&mut self, term: &Term, out: &mut Vec<Task>) -> Term {
        let mut hoister =
            Hoister { functions: self.functions, slots: &mut self.slots, calls: Vec::new() };
        let term = hoister.term(term);
        for HoistedCall { kind, call, result } in hoister.calls {
            let args = call.args().iter().cloned().chain([result.clone()]);
            match kind {
                Hoisted::Action => {
                    out.extend(call.functor().map(|name| Formula(Term::compound(name, args))))
                }
                Hoisted::Length => out.push(Emit(Instruction::Length { call, result })),
                Hoisted::Rule(rule) => {
                    let (none, end) = (self.label(), self.label());
                    out.extend([Emit(Instruction::Try(none)), Formula(Term::compound(rule, args))]);
                    out.extend([
                        Emit(Instruction::Commit { undo: false }),
                        Emit(Instruction::Jump(end)),
                    ]);
                    out.extend([Land(none), Emit(Instruction::Fail), Land(end)]);
                }
            }
        }
        term
    }
}
