//! Plans compiled to flat steps. A compiled plan is immutable and keeps its source term.

use triomphe::Arc;

use super::Operation;
use crate::checkpoint::{Checked, Exporter, Identity, Importer, Stored, ensure, v2};
use crate::diagnostic::Place;
use crate::index::{Idx, index_type};
use crate::logic::{Compiler, Functions, Query, Trigger};
use crate::term::{
    Annotations, Form, PlanParts, Predicate, StepKind, Term, TriggerKind, VarSlot, sym,
};

index_type! {
    /// A position among a plan's steps. Checkpoints store these.
    pub(crate) struct StepIndex;
}

/// The step after a body's last.
pub(crate) const END: StepIndex = StepIndex(u32::MAX);

// Aligned so that the reference count, which every thread writes, is not on a cache line with the
// fields that they read.
#[repr(align(64))]
pub(crate) struct Plan {
    pub source: Term,
    pub kind: TriggerKind,
    pub trigger: Term,
    /// `None` when the trigger is a variable, or has a variable namespace.
    pub predicate: Option<Predicate>,
    pub atomic: bool,
    pub slots: u32,
    pub context: Query,
    /// `None` if it has no predicate, or has a goal condition or sub-plans.
    pub(super) lowered: Option<Trigger>,
    pub steps: Box<[Step]>,
    /// Whether a step is a lowered sub-goal.
    pub calls_goals: bool,
    pub scope: Option<Box<GoalScope>>,
    inputs: CompileInputs,
}

/// What is needed, besides its source, to recompile a plan identically.
struct CompileInputs {
    variables: u32,
    functions: Functions,
    /// For a body run from a variable, the location of the step that ran it.
    inline: Option<Option<Place>>,
}

/// The goal condition and sub-plans that apply while a plan's goal is active.
pub(crate) struct GoalScope {
    pub condition: Option<Query>,
    pub sub_plans: Vec<Arc<Plan>>,
    /// The variables of the trigger and context, which sub-plans see.
    pub visible: Vec<VarSlot>,
}

pub(crate) struct Step {
    pub op: Op,
    pub lowered: Operation,
    pub next: StepIndex,
    pub kind: StepKind,
    /// What follows the prefix, as it was written.
    pub operand: Term,
    pub place: Option<Place>,
}

// An explicit tag is faster to dispatch on than one packed into a field's niche.
#[repr(u8)]
pub(crate) enum Op {
    Nothing,
    /// An internal action or a relation.
    Check(Query),
    Test(Query),
    /// A goal, belief change or environment action, and the query that first evaluates its
    /// functions.
    Literal(Query, Term),
    /// A variable that holds a step or a body.
    Dynamic,
    If {
        condition: Query,
        then: StepIndex,
        otherwise: StepIndex,
    },
    /// `exhaustive` is true for `for`, which iterates over all answers, and false for `while`.
    Loop {
        condition: Query,
        body: StepIndex,
        exhaustive: bool,
    },
    /// The end of one iteration of the loop that starts at this step.
    Again(StepIndex),
    Fork {
        needs_all: bool,
        branches: Box<[StepIndex]>,
    },
    Join,
}

impl Step {
    fn new(op: Op, next: StepIndex, operand: &Term, place: Option<Place>) -> Step {
        Step {
            op,
            lowered: Operation::Numbered,
            next,
            kind: StepKind::Do,
            operand: operand.clone(),
            place,
        }
    }

    /// The operand, or only the condition of a control structure.
    pub(crate) fn heading(&self) -> &Term {
        match (&self.op, self.operand.args()) {
            (Op::If { .. } | Op::Loop { .. } | Op::Again(_), [condition, ..]) => condition,
            _ => &self.operand,
        }
    }

    /// The step as source text, given its heading with the variables' values substituted.
    pub(crate) fn describe(&self, heading: &Term) -> String {
        let keyword = match self.op {
            Op::If { .. } => "if",
            Op::Loop { .. } | Op::Again(_) if self.operand.functor() == Some(sym::FOR) => "for",
            Op::Loop { .. } | Op::Again(_) => "while",
            _ => return format!("{}{}", self.kind.prefix(), heading.brief()),
        };
        format!("{keyword} ({})", heading.brief())
    }
}

struct BodyCompiler<'a> {
    formulas: Compiler<'a>,
    steps: Vec<Step>,
    /// Steps that have a position in `steps` but are not compiled yet.
    pending: Vec<usize>,
}

impl BodyCompiler<'_> {
    fn compile(mut self, body: &Term, place: Option<Place>) -> (Box<[Step]>, u32) {
        if self.reserve(body, END, place) == END {
            self.steps.push(Step::new(Op::Nothing, END, &Term::TRUE, place));
        }
        while let Some(index) = self.pending.pop() {
            let Step { kind, next, place, .. } = self.steps[index];
            let operand = self.steps[index].operand.clone();
            self.steps[index].op = match kind {
                StepKind::Do => self.bare(StepIndex::new(index), &operand, next, place),
                StepKind::Test => Op::Test(self.formulas.query(&operand)),
                _ => self.literal(kind, &operand),
            };
        }
        for index in 0..self.steps.len() {
            self.steps[index].lowered = Operation::of(&self.steps[index], &self.steps);
        }
        (self.steps.into(), self.formulas.slots())
    }

    /// Reserves positions for a block that continues at `after`, and returns its first step.
    fn reserve(&mut self, body: &Term, after: StepIndex, place: Option<Place>) -> StepIndex {
        let body = Term::step(StepKind::Do, body.clone(), Term::EMPTY_BODY, place);
        let first = self.steps.len();
        for (kind, operand, own_place) in body.steps() {
            self.pending.push(self.steps.len());
            let next = StepIndex::new(self.steps.len() + 1);
            self.steps
                .push(Step { kind, ..Step::new(Op::Nothing, next, operand, own_place.or(place)) });
        }
        match self.steps[first..].last_mut() {
            Some(last) => last.next = after,
            None => return after,
        }
        StepIndex::new(first)
    }

    fn push(&mut self, step: Step) -> StepIndex {
        self.steps.push(step);
        StepIndex::new(self.steps.len() - 1)
    }

    fn literal(&mut self, kind: StepKind, operand: &Term) -> Op {
        let (functions, literal) = self.formulas.operand(operand);
        let gets_source =
            kind != StepKind::Do && literal.is_literal() && literal.annotations().is_empty();
        Op::Literal(
            functions,
            if gets_source { literal.with_annotations(Annotations::SELF) } else { literal },
        )
    }

    fn bare(
        &mut self,
        index: StepIndex,
        operand: &Term,
        next: StepIndex,
        place: Option<Place>,
    ) -> Op {
        let is = |name| operand.functor() == Some(name);
        match (operand.form(), operand.args()) {
            (_, [condition, then, otherwise @ ..]) if is(sym::IF) => Op::If {
                condition: self.formulas.query(condition),
                then: self.reserve(then, next, place),
                otherwise: otherwise.first().map_or(next, |block| self.reserve(block, next, place)),
            },
            (_, [condition, body]) if is(sym::FOR) || is(sym::WHILE) => {
                let again = self.push(Step::new(Op::Again(index), next, operand, place));
                let body = self.reserve(body, again, place);
                Op::Loop {
                    condition: self.formulas.query(condition),
                    body,
                    exhaustive: is(sym::FOR),
                }
            }
            (_, [mode, branches @ ..]) if is(sym::FORK) && !branches.is_empty() => {
                let join = self.push(Step::new(Op::Join, next, operand, place));
                let branches =
                    branches.iter().map(|branch| self.reserve(branch, join, place)).collect();
                Op::Fork { needs_all: mode.as_atom() == Some(sym::FORK_ALL), branches }
            }
            (Some(Form::Action | Form::Function(_) | Form::Relation(_)), _) => {
                Op::Check(self.formulas.query(operand))
            }
            (Some(Form::Open), _) => Op::Dynamic,
            _ if operand.is_variable() => Op::Dynamic,
            _ if *operand == Term::TRUE => Op::Nothing,
            _ => self.literal(StepKind::Do, operand),
        }
    }
}

fn calls_goals(steps: &[Step]) -> bool {
    steps.iter().any(|step| matches!(step.lowered, Operation::Achieve(_)))
}

/// Sub-plans nested deeper than this are refused, since compiling them recurses.
const DEEPEST_SUB_PLAN: u32 = 64;

impl Plan {
    /// Compiles a stored plan term. `None` if the term is not a plan.
    pub(crate) fn compile(source: &Term, functions: &Functions) -> Option<Plan> {
        Plan::compile_nested(source, source.slot_count(), functions, 0)
    }

    fn compile_nested(
        source: &Term,
        variables: u32,
        functions: &Functions,
        depth: u32,
    ) -> Option<Plan> {
        let PlanParts { label, trigger, context, body, goal_condition, sub_plans, place } =
            source.as_plan()?;
        let (kind, literal) = trigger.as_trigger().filter(|_| depth < DEEPEST_SUB_PLAN)?;
        let mut formulas = Compiler::new(functions, variables);
        let scope = if goal_condition.is_some() || sub_plans.items().next().is_some() {
            let compile =
                |plan| Plan::compile_nested(plan, variables, functions, depth + 1).map(Arc::new);
            let mut visible: Vec<VarSlot> =
                literal.variables().chain(context.variables()).map(|(slot, _)| slot).collect();
            visible.sort_unstable();
            visible.dedup();
            let condition = goal_condition.map(|condition| formulas.query(&condition));
            Some(Box::new(GoalScope {
                condition,
                sub_plans: sub_plans.items().map(compile).collect::<Option<_>>()?,
                visible,
            }))
        } else {
            None
        };
        let context = formulas.query(&context);
        let (steps, slots) =
            BodyCompiler { formulas, steps: Vec::new(), pending: Vec::new() }.compile(&body, place);
        let atomic = label.is_some_and(|label| label.annotations().find(sym::ATOMIC, 0).is_some());
        let (source, trigger, predicate) = (source.clone(), literal.clone(), literal.predicate());
        let inputs = CompileInputs { variables, functions: functions.clone(), inline: None };
        let is_plain = predicate.is_some() && scope.is_none();
        Some(Plan {
            lowered: is_plain.then(|| Trigger::new(&trigger, &context)),
            calls_goals: calls_goals(&steps),
            source,
            kind,
            trigger,
            predicate,
            atomic,
            slots,
            context,
            steps,
            scope,
            inputs,
        })
    }

    /// Compiles a run-time body whose variables are the first `cells` of an intention.
    pub(crate) fn inline(
        body: &Term,
        cells: u32,
        functions: &Functions,
        place: Option<Place>,
    ) -> Plan {
        let formulas = Compiler::new(functions, cells);
        let (steps, slots) =
            BodyCompiler { formulas, steps: Vec::new(), pending: Vec::new() }.compile(body, place);
        Plan {
            source: body.clone(),
            kind: TriggerKind::Goal,
            trigger: Term::Nil,
            predicate: None,
            atomic: false,
            slots,
            context: Query::default(),
            lowered: None,
            calls_goals: calls_goals(&steps),
            steps,
            scope: None,
            inputs: CompileInputs {
                variables: cells,
                functions: functions.clone(),
                inline: Some(place),
            },
        }
    }

    /// The label with its annotations. Sub-plans may have none.
    pub(crate) fn label(&self) -> Option<&Term> {
        self.source
            .args()
            .first()
            .filter(|label| self.source.form() == Some(Form::Plan) && label.is_literal())
    }

    /// Whether the trigger could be for this predicate, going by name and arity.
    pub(crate) fn is_for(&self, predicate: &Predicate) -> bool {
        match (self.predicate, self.trigger.args()) {
            (Some(own), _) => own == *predicate,
            (None, [_, inner]) if !inner.is_variable() => {
                inner.functor() == Some(predicate.functor)
                    && inner.args().len() == predicate.arity as usize
            }
            _ => true,
        }
    }

    pub(crate) fn goal_condition(&self) -> Option<&Query> {
        self.scope.as_ref()?.condition.as_ref()
    }
}

impl Plan {
    pub(super) fn recompile(row: &v2::Plan, from: &Importer) -> Checked<Arc<Plan>> {
        let (source, functions) = (from.import(&row.source)?, from.import(&row.functions)?);
        let plan = match row.inline {
            true => Plan::inline(&source, row.variables, &functions, from.import(&row.run_at)?),
            false => Plan::compile_nested(&source, row.variables, &functions, 0)
                .ok_or("the source of a plan is not a plan")?,
        };
        // Saved frames refer to steps and cells by position, so the counts must match.
        let is_same = (plan.slots, plan.steps.len()) == (row.slots, row.steps as usize);
        ensure(is_same, "a plan compiles differently")?;
        Ok(Arc::new(plan))
    }
}

impl Stored<v2::PlanId> for Arc<Plan> {
    fn to_stored(&self, to: &mut Exporter) -> v2::PlanId {
        to.share(Identity::of(&**self), |to| v2::Plan {
            source: to.export(&self.source),
            variables: self.inputs.variables,
            slots: self.slots,
            steps: self.steps.len() as u32,
            functions: to.export(&self.inputs.functions),
            inline: self.inputs.inline.is_some(),
            run_at: to.export(&self.inputs.inline.flatten()),
        })
    }

    fn from_stored(stored: &v2::PlanId, from: &Importer) -> Checked<Self> {
        from.shared(*stored)
    }
}
