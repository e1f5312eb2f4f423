//! The lowered form of a plan's steps. Unlike their numbering, it is free to change.

use super::{Op, Step, StepIndex};
use crate::index::Idx;
use crate::logic::{Comparison, LiteralTemplate, LoweredQuery, Template};
use crate::term::{Annotations, StepKind, Symbol, Term, sym};

/// What a step does in the usual case. An operation that meets any other case leaves it to the
/// numbered step, and so does one that fails.
#[repr(u8)]
pub(crate) enum Operation {
    Nothing,
    Compare(Comparison),
    /// Any other relation, or a test goal.
    Test(LoweredQuery),
    If {
        condition: LoweredQuery,
        then: StepIndex,
        otherwise: StepIndex,
    },
    /// The end of a pass of a `while` loop, and the test for the next.
    Repeat {
        condition: LoweredQuery,
        body: StepIndex,
    },
    /// The same for a `for` loop, whose condition has so many instructions.
    Next {
        instructions: usize,
        body: StepIndex,
    },
    Achieve(LiteralTemplate),
    /// `!!`, or a change to the beliefs.
    Literal(LiteralTemplate),
    Send(Sending),
    /// A `.send` that waits for as long as it takes, and the pattern for its answer.
    Ask(Sending, Box<Template>),
    Numbered,
}

/// The arguments of a `.send`.
pub(crate) struct Sending {
    pub receiver: Term,
    pub performative: Symbol,
    pub content: Template,
    /// The id of the message that it answers.
    pub ticket: Option<Term>,
}

impl Operation {
    pub(super) fn of(step: &Step, steps: &[Step]) -> Operation {
        Operation::lower(step, steps).unwrap_or(Operation::Numbered)
    }

    fn lower(step: &Step, steps: &[Step]) -> Option<Operation> {
        Some(match &step.op {
            Op::Nothing => Operation::Nothing,
            Op::Check(query) if step.operand.functor() == Some(sym::SEND) && query.len() == 1 => {
                let [receiver, Term::Atom(performative), content, rest @ ..] = step.operand.args()
                else {
                    return None;
                };
                let (receiver, content) = (receiver.clone(), Template::of(content));
                let sending =
                    Sending { receiver, performative: *performative, content, ticket: None };
                match rest {
                    [] => Operation::Send(sending),
                    [ticket] if *performative == sym::TELL => {
                        Operation::Send(Sending { ticket: Some(ticket.clone()), ..sending })
                    }
                    [answer]
                        if [sym::ASK_ONE, sym::ASK_ALL, sym::ASK_HOW].contains(performative) =>
                    {
                        Operation::Ask(sending, Box::new(Template::of(answer)))
                    }
                    _ => return None,
                }
            }
            Op::Check(query) | Op::Test(query) => {
                let query = query.lowered.clone()?;
                query.only_comparison().cloned().map_or(Operation::Test(query), Operation::Compare)
            }
            Op::If { condition, then, otherwise } => Operation::If {
                condition: condition.lowered.clone()?,
                then: *then,
                otherwise: *otherwise,
            },
            Op::Again(start) => match &steps[start.index()].op {
                Op::Loop { condition, body, exhaustive: false } => {
                    Operation::Repeat { condition: condition.lowered.clone()?, body: *body }
                }
                Op::Loop { condition, body, exhaustive: true } => {
                    Operation::Next { instructions: condition.len(), body: *body }
                }
                _ => return None,
            },
            Op::Literal(functions, literal)
                if functions.is_trivial()
                    && matches!(literal.annotations(), Annotations::Source(_))
                    && literal.functor() != Some(sym::SELECT_OPTION) =>
            {
                let template = LiteralTemplate::of(literal)?;
                match step.kind {
                    StepKind::Do | StepKind::Test => return None,
                    StepKind::Achieve => Operation::Achieve(template),
                    _ => Operation::Literal(template),
                }
            }
            _ => return None,
        })
    }
}
