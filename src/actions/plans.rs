//! The plan library.

use super::arguments::Outcome;
use crate::agent::{Action, Call};
use crate::logic::{Answer, End, Fault};
use crate::source::Files;
use crate::syntax::{parse_plan, parse_term, parse_trigger};
use crate::term::{PlanParts, Term, VarSlot, sym};

pub(super) const ACTIONS: &[Action] = &[
    Action::new(
        ".add_plan",
        &["(Plan)", "(Plan, Source)", "(Plan, Source, begin)"],
        1..=3,
        "Adds a plan, given in braces or as a string, or a list of plans, after the others or at \
         the beginning. A plan that is there under the same label only gains the source.",
        add_plan,
    ),
    Action::new(
        ".remove_plan",
        &["(Label)", "(Label, Source)"],
        1..=2,
        "Takes a source, by default `self`, from a plan or a list of plans. A plan goes with its \
         last source.",
        remove_plan,
    ),
    Action::new(
        ".relevant_plans",
        &["(Trigger, Plans)", "(Trigger, Plans, Labels)"],
        2..=3,
        "The plans whose triggers match, whatever their contexts.",
        relevant_plans,
    ),
    Action::new(
        ".relevant_plan",
        &["(Trigger, Plan)"],
        2..=2,
        "Each plan whose trigger matches.",
        relevant_plan,
    )
    .backtracking(),
    Action::new(
        ".plan_label",
        &["(Plan, Label)"],
        2..=2,
        "The plan with a label, the label of a plan, or each plan with its label.",
        plan_label,
    )
    .backtracking(),
    Action::new(
        ".list_plans",
        &["", "(Trigger)"],
        0..=1,
        "Writes the agent's plans, or those whose triggers match.",
        list_plans,
    ),
    Action::new(
        ".get_src_info",
        &["(Term, Annotated)"],
        2..=2,
        "A literal, or the first step of a body, annotated with the `code_src` and `code_line` \
         where it was written.",
        source_info,
    ),
];

fn one_or_many(term: &Term) -> Vec<&Term> {
    if term.is_list() { term.items().collect() } else { vec![term] }
}

fn source_of(call: &Call) -> Term {
    call.args.get(1).map_or(Term::Atom(sym::SELF), Term::renumbered)
}

fn as_plan(call: &mut Call, term: &Term) -> Result<PlanParts, Fault> {
    let term = term.as_str().map_or(Ok(term.clone()), |text| call.parsed(text, parse_plan))?;
    // `{ +!goal }` parses as a trigger, but is also a plan with an empty body.
    let bare = term.as_trigger().map(|_| PlanParts {
        label: None,
        trigger: term.clone(),
        context: Term::TRUE,
        body: Term::EMPTY_BODY,
        goal_condition: None,
        sub_plans: Term::Nil,
        place: term.place(),
    });
    term.as_plan()
        .or(bare)
        .ok_or_else(|| call.wrong(0, "a plan, a string with one, or a list of those"))
}

fn add_plan(call: &mut Call) -> Outcome {
    let end = match call.args.get(2).map(Term::text).as_deref() {
        None | Some("end") => End::Back,
        Some("begin") => End::Front,
        Some(_) => return Err(call.wrong(2, "`begin` or `end`")),
    };
    let source = source_of(call);
    for plan in one_or_many(&call.args[0]) {
        let mut parts = as_plan(call, plan)?;
        if let Some(label) =
            parts.label.as_mut().filter(|label| label.is_literal() && call.args.len() > 1)
        {
            *label = label.annotated(Term::compound(sym::SOURCE, [source.clone()]));
        }
        call.agent.library_mut().add(&Term::plan(parts).renumbered(), &source, end)?;
    }
    Ok(Answer::Yes)
}

/// The label that a term denotes: the term itself, a plan's label, or one written in a string.
fn label_in(call: &mut Call, term: &Term) -> Result<Option<Term>, Fault> {
    Ok(match (term.as_str(), term.as_plan()) {
        (Some(text), _) => Some(call.parsed(text.trim_start_matches('@'), parse_term)?),
        (_, Some(plan)) => plan.label,
        _ => Some(term.clone()).filter(Term::is_literal),
    })
}

fn remove_plan(call: &mut Call) -> Outcome {
    let source = source_of(call);
    for named in one_or_many(&call.args[0]) {
        let label = label_in(call, named)?;
        let label =
            label.ok_or_else(|| call.wrong(0, "a label, a labelled plan, or a list of those"))?;
        call.agent.library_mut().remove(&label, &source);
    }
    Ok(Answer::Yes)
}

/// The stored plans for the trigger in the first argument, or all plans if it is unbound or absent.
fn relevant(call: &mut Call) -> Result<Vec<Term>, Fault> {
    let library = call.agent.library.clone();
    let trigger = match call.args.first() {
        None | Some(Term::Variable(..)) => {
            return Ok(library.plans().iter().map(|plan| plan.source.clone()).collect());
        }
        Some(Term::String(text)) => call.parsed(text, parse_trigger)?,
        Some(trigger) => trigger.clone(),
    };
    let (kind, literal) =
        trigger.as_trigger().ok_or_else(|| call.wrong(0, "a trigger, such as `{ +!goal }`"))?;
    let mut event = literal.clone();
    // Every real event has a source.
    if event.is_literal() && !event.annotations().has_source() {
        let anyone = call.bindings.import(&Term::Variable(VarSlot(0), sym::ANONYMOUS));
        event = event.annotated(Term::compound(sym::SOURCE, [anyone]));
    }
    let candidates =
        event.predicate().map_or(library.plans(), |key| library.candidates(kind, &key));
    let mut relevant = Vec::new();
    for plan in candidates.iter().filter(|plan| plan.kind == kind) {
        let own = call.bindings.import(&plan.trigger);
        if event.is_variable() || call.could_unify(&own, &event)? {
            relevant.push(plan.source.clone());
        }
    }
    Ok(relevant)
}

fn label_of(plan: &Term) -> Term {
    plan.as_plan().and_then(|parts| parts.label).unwrap_or_default()
}

fn relevant_plans(call: &mut Call) -> Outcome {
    let plans: Vec<Term> = relevant(call)?.iter().map(|plan| call.bindings.import(plan)).collect();
    let labels = Term::list(plans.iter().map(label_of));
    call.give_each(1, [Term::list(plans), labels])
}

fn relevant_plan(call: &mut Call) -> Outcome {
    let first = usize::from(!call.args[0].is_variable());
    let row = |plan: Term| plan.as_plan().map(|parts| [parts.trigger, plan][first..].to_vec());
    let rows: Vec<_> = relevant(call)?.into_iter().filter_map(row).collect();
    call.each_row(first, rows)
}

fn plan_label(call: &mut Call) -> Outcome {
    let (args, library) = (call.args, call.agent.library.clone());
    if let Some(label) = label_in(call, &args[1])? {
        return call.each_row(0, library.labelled(&label).map(|plan| vec![plan.source.clone()]));
    }
    if args[1].is_ground() {
        return Err(call.wrong(1, "a label or a variable").into_ia_failed());
    }
    let unlabelled = args[0].as_plan().is_some_and(|parts| parts.label.is_none());
    let rows = library.plans().iter().filter_map(|plan| {
        let parts = plan.source.as_plan()?;
        let shown = if unlabelled {
            Term::plan(PlanParts { label: None, ..parts })
        } else {
            plan.source.clone()
        };
        Some(vec![shown, label_of(&plan.source)])
    });
    call.each_row(0, rows)
}

fn list_plans(call: &mut Call) -> Outcome {
    for plan in relevant(call)? {
        call.say(format!("{}{}", plan.unbraced(), plan.clause_end()))?;
    }
    Ok(Answer::Yes)
}

/// `literal`, annotated with the source location of `written`.
pub(super) fn with_place(literal: &Term, written: &Term, files: &Files) -> Term {
    let Some(span) = written.place().map(|place| place.span()) else { return literal.clone() };
    let line = Term::compound(sym::CODE_LINE, [Term::Number(span.line.into())]);
    literal
        .annotated(line)
        .annotated(Term::compound(sym::CODE_SRC, [Term::string(files.url(&span.file))]))
}

fn source_info(call: &mut Call) -> Outcome {
    let written = &call.args[0];
    let literal = written.steps().next().map_or(written, |(_, operand, _)| operand);
    if literal.head().is_none() {
        return Ok(Answer::No);
    }
    call.give(1, with_place(literal, written, &call.cx.society.files))
}
