//! What a functor means to the interpreter. Formulas, arithmetic and code are all compound terms.

use super::{Symbol, sym};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    Literal,
    /// A name with a dot: an internal action, or a function that needs the agent.
    Action,
    And,
    Or,
    Not,
    Relation(Relation),
    /// One argument (a sign) or two.
    Arithmetic(Arithmetic),
    /// A function whose value depends on its arguments alone.
    Function(Function),
    /// `[operand, rest of the body]`.
    Step(StepKind),
    /// `[literal]`. The belief triggers are the one-step bodies `{ +b }` and `{ -b }`.
    Trigger(TriggerKind),
    /// `[label, trigger, context, body, goal condition, sub-plans]`.
    Plan,
    /// `[head, body]`.
    Rule,
    /// `[namespace, inner]`: an open literal, one with a variable name or namespace, as in `X[a]`,
    /// `~X` and `NS::p`.
    Open,
    /// `[number]`: a reference to a set, map or queue in one agent's table.
    Handle,
    /// `[items]`: a set, map or queue by value. A map's items are `[key, value]` lists.
    Collection,
}

impl Form {
    pub(super) fn at_arity(self, arity: usize) -> Form {
        let fits = match self {
            Form::Literal | Form::Action => true,
            Form::Not | Form::Trigger(_) | Form::Handle | Form::Collection => arity == 1,
            Form::Arithmetic(Arithmetic::Add | Arithmetic::Subtract) => arity == 1 || arity == 2,
            Form::Function(function) if !function.takes(arity) => return Form::Action,
            Form::Function(_) => true,
            Form::Plan => arity == 6,
            _ => arity == 2,
        };
        if fits { self } else { Form::Literal }
    }

    pub(crate) fn is_code(self) -> bool {
        matches!(self, Form::Step(_) | Form::Trigger(_) | Form::Plan | Form::Rule)
    }

    pub(crate) fn is_calculation(self) -> bool {
        matches!(self, Form::Arithmetic(_) | Form::Function(_))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Relation {
    Unify,
    Univ,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    Quotient,
    Remainder,
    Power,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Function {
    Length,
    Abs,
    Round,
    Floor,
    Ceil,
    Sqrt,
    Log,
    Exp,
    Sin,
    Cos,
    Tan,
    Asin,
    Acos,
    Atan,
    Pi,
    E,
    Max,
    Min,
    Sum,
    Mean,
    Median,
    StdDev,
}

impl Function {
    fn takes(self, arity: usize) -> bool {
        match self {
            Function::Pi | Function::E => arity == 0,
            Function::Max | Function::Min => arity == 1 || arity == 2,
            _ => arity == 1,
        }
    }
}

/// The prefix of a step in a plan's body.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum StepKind {
    /// No prefix: an action, a relation, a control structure or a variable.
    Do,
    Achieve,
    Spawn,
    Test,
    /// `+b` and `+<b`.
    Add,
    AddLast,
    AddApart,
    Remove,
    RemoveApart,
    Replace,
}

impl StepKind {
    pub(crate) fn functor(self) -> Symbol {
        match self {
            StepKind::Do => sym::STEP_DO,
            StepKind::Achieve => sym::STEP_ACHIEVE,
            StepKind::Spawn => sym::STEP_SPAWN,
            StepKind::Test => sym::STEP_TEST,
            StepKind::Add => sym::STEP_ADD,
            StepKind::AddLast => sym::STEP_ADD_LAST,
            StepKind::AddApart => sym::STEP_ADD_APART,
            StepKind::Remove => sym::STEP_REMOVE,
            StepKind::RemoveApart => sym::STEP_REMOVE_APART,
            StepKind::Replace => sym::STEP_REPLACE,
        }
    }

    pub(crate) fn prefix(self) -> &'static str {
        match self {
            StepKind::Do => "",
            _ => self.functor().as_str().trim_matches(['{', '}']),
        }
    }
}

/// The kind of an event, and of the plans that handle it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum TriggerKind {
    Added,
    Removed,
    Goal,
    GoalFailed,
    GoalState,
    Test,
    TestFailed,
    TestState,
}

impl TriggerKind {
    pub(crate) fn functor(self) -> Symbol {
        match self {
            TriggerKind::Added => sym::STEP_ADD,
            TriggerKind::Removed => sym::STEP_REMOVE,
            TriggerKind::Goal => sym::ON_GOAL,
            TriggerKind::GoalFailed => sym::ON_GOAL_FAILED,
            TriggerKind::GoalState => sym::ON_GOAL_STATE,
            TriggerKind::Test => sym::ON_TEST,
            TriggerKind::TestFailed => sym::ON_TEST_FAILED,
            TriggerKind::TestState => sym::ON_TEST_STATE,
        }
    }

    pub(crate) fn prefix(self) -> &'static str {
        self.functor().as_str().trim_matches(['{', '}'])
    }

    /// Whether this is `+!` or `+?`.
    pub(crate) fn is_goal(self) -> bool {
        matches!(self, TriggerKind::Goal | TriggerKind::Test)
    }
}
