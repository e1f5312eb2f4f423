//! Answers "why" questions by replaying increasingly long parts of the past.

use std::rc::Rc;

use triomphe::Arc;

use super::ask::{QueryTarget, error_of, values_text};
use super::causes::{Causes, Link, Origin, TraceRecord};
use super::inspect::{event_text, fits, formula_text, heading, line_of};
use super::reasons::Reasons;
use super::subject::Subject;
use super::{DecisionView, Session};
use crate::agent::observe::trace::{AgentSnapshot, SnapshotFilter, TraceEvent};
use crate::diagnostic::Diagnostic;
use crate::plan::Plan;
use crate::runtime::RunState;
use crate::term::{Form, Symbol, Term, TriggerKind, VarSlot};

const FIRST_WINDOW: u64 = 256;
const WINDOW_GROWTH: u64 = 8;
/// After a replay of this many trace events, no longer one is tried just to find a chain's start.
const ENOUGH: u64 = 500_000;
const ENOUGH_FOR_A_LOOP: u64 = 100_000;
const MOST_PLANS_SHOWN: usize = 30;

/// Whose history to search: this agent's, then everyone's if nothing is found and `only` is false.
#[derive(Clone, Copy)]
pub(crate) struct Whose {
    pub agent: Symbol,
    pub only: bool,
}

impl Whose {
    /// An agent that is named is also that of the messages that are sent to it.
    fn includes(self, record: &TraceRecord) -> bool {
        record.agent == self.agent || self.only && record.event.is_sent_to(self.agent)
    }

    /// The line that says so, if the search had to go on to another agent.
    fn drift(self, record: &TraceRecord) -> Option<String> {
        let (own, other) = (self.agent, record.agent);
        (!self.includes(record))
            .then(|| format!("nothing in {own} matches, so this is about {other}"))
    }
}

/// Tells of a belief that was added again, if that is what the link is.
fn repetition(link: &Link) -> Option<Vec<String>> {
    let TraceRecord { round, agent, event: TraceEvent::AlreadyBelieved(literal), .. } =
        &*link.record
    else {
        return None;
    };
    let opening = format!(
        "{} raised no event in round {round}, because {agent} already believed it:",
        literal.brief()
    );
    Some([opening].into_iter().chain(link.story()).collect())
}

pub(super) fn interrupted() -> Diagnostic {
    Diagnostic::error("the search was interrupted")
}

impl Session {
    /// The latest trace event that passes a test, with its causes.
    fn search(
        &mut self,
        whose: Whose,
        test: impl Fn(&Link) -> bool,
    ) -> Result<Option<Rc<Link>>, Diagnostic> {
        let (first, mut last, mut window) = (self.first_round(), self.round(), FIRST_WINDOW);
        loop {
            let from = last.saturating_sub(window).max(first);
            let (mut own, mut other) = (None, None);
            let mut reader = |link: &Rc<Link>| match whose.includes(&link.record) {
                true if test(link) => own = Some(link.clone()),
                false if !whose.only && test(link) => other = Some(link.clone()),
                _ => {}
            };
            let count = self.visit(from, |past| {
                let mut causes = Causes::new(past.state(), &mut reader);
                let filter = SnapshotFilter::default();
                let whole = past
                    .replay(last, &filter, |seen, state| causes.follow(seen, state, &mut reader));
                whole.then(|| causes.count())
            });
            let count = count.flatten().ok_or_else(interrupted)?;
            let is_evaluated = |link: &Rc<Link>| {
                let is_loop = link.chain().any(|link| link.left_out() > 0);
                let enough = if is_loop { ENOUGH_FOR_A_LOOP } else { ENOUGH };
                link.origin() != Origin::Earlier || count > enough
            };
            if from == first || own.as_ref().is_some_and(is_evaluated) {
                return Ok(own.or(other));
            }
            last = own.map_or(last, |link| link.record.round);
            window = window.saturating_mul(WINDOW_GROWTH);
        }
    }

    /// Explains the latest trace event that matches a subject, or a current belief.
    pub(crate) fn why(
        &mut self,
        subject: &Subject,
        whose: Whose,
    ) -> Result<Vec<String>, Diagnostic> {
        if let Subject::Formula(formula) = subject {
            return self.why_believed(formula, whose);
        }
        let is_choice = |event: &TraceEvent| match (subject, event) {
            (Subject::Event(wanted, pattern), TraceEvent::Selected { kind, literal, .. }) => {
                wanted == kind && fits(pattern, literal)
            }
            _ => false,
        };
        let is_it = |link: &Link| {
            let event = &link.record.event;
            subject.matches(event).is_some()
                || is_choice(event)
                || whose.only && subject.is_read_in(event)
        };
        let is_message = matches!(subject, Subject::Message(_));
        let is_repeated = |link: &Link| (whose.only || !is_message) && subject.is_repeated_in(link);
        let mut found = self.search(whose, |link| is_it(link) || is_repeated(link))?;
        let mut lines = Vec::from_iter(found.as_ref().and_then(|link| whose.drift(&link.record)));
        let mut whose = whose;
        if let Some((repeated, link)) = found.as_deref().and_then(repetition).zip(found.as_ref()) {
            lines.extend(repeated);
            if is_message {
                return Ok(lines);
            }
            whose = Whose { agent: link.record.agent, only: true };
            found = self.search(whose, is_it)?;
            lines.extend(
                found
                    .as_ref()
                    .map(|it| format!("the latest event was in round {}", it.record.round)),
            );
        }
        match found {
            Some(link) => lines.extend(self.explain(&link)?),
            None => {
                if whose.only && lines.is_empty() {
                    self.state().agent_named(whose.agent.as_str())?;
                }
                lines.push(format!(
                    "there was no {} {}",
                    subject.noun(),
                    self.span_searched(whose)
                ));
            }
        }
        Ok(lines)
    }

    fn span_searched(&self, whose: Whose) -> String {
        let place = if whose.only { format!("in {} ", whose.agent) } else { String::new() };
        format!("{place}between rounds {} and {}", self.first_round(), self.round())
    }

    fn explain(&mut self, link: &Link) -> Result<Vec<String>, Diagnostic> {
        let TraceRecord { round, agent, event, .. } = &*link.record;
        let mut lines = Vec::new();
        match event {
            TraceEvent::Selected { kind, literal, .. } => {
                lines.push(format!(
                    "{agent} took up {} in round {round}:",
                    event_text(*kind, literal)
                ));
                self.explain_choice(&link.record, &mut lines)?;
            }
            TraceEvent::Failed { fault, .. } => {
                if let Some(request) = link.request() {
                    lines.extend([format!("{agent} failed in round {round}: {fault}"), request]);
                }
            }
            TraceEvent::Decided(record) => {
                lines.push(format!("decision {} of {agent}, made in round {round}:", record.id));
                lines.extend(DecisionView::of(record).lines());
            }
            TraceEvent::Raised { kind, literal, .. } if kind.is_goal() => lines.push(format!(
                "{agent} has not chosen a plan for {} yet",
                event_text(*kind, literal)
            )),
            _ => {}
        }
        lines.push("how it came about, latest first:".to_owned());
        lines.extend(link.story());
        Ok(lines)
    }

    /// Replays the round of a plan selection, with an agent snapshot at each context that was
    /// tested.
    fn explain_choice(
        &mut self,
        choice: &TraceRecord,
        lines: &mut Vec<String>,
    ) -> Result<(), Diagnostic> {
        let TraceEvent::Selected { kind, literal, plan: chosen, intention, .. } = &choice.event
        else {
            return Ok(());
        };
        let filter =
            SnapshotFilter { contexts_of: Some(choice.agent), ..SnapshotFilter::default() };
        let look = |past: &mut Session| {
            let library =
                past.state().agent_named(choice.agent.as_str()).map(|it| it.library.clone());
            past.replay(choice.round, &filter, |seen, state| {
                let mut tested: Vec<&AgentSnapshot> = Vec::new();
                for (_, event) in seen.events.iter().filter(|(agent, _)| *agent == choice.agent) {
                    match event {
                        TraceEvent::AgentSnapshot(snapshot) => tested.push(snapshot),
                        TraceEvent::Selected { intention: own, .. } if own == intention => break,
                        TraceEvent::Selected { .. } => tested.clear(),
                        _ => {}
                    }
                }
                let library = tested.first().map(|it| &it.agent.library).or(library.as_ref().ok());
                let relevant = library.zip(literal.predicate());
                let relevant =
                    relevant.map_or(&[][..], |(library, key)| library.candidates(*kind, &key));
                // Sub-plans are tried before those of the library.
                let is_sub_plan =
                    |plan: &&Arc<Plan>| !relevant.iter().any(|it| Arc::ptr_eq(it, plan));
                let plans: Vec<_> =
                    tested.iter().map(|it| &it.plan).filter(is_sub_plan).chain(relevant).collect();
                list_plans(&plans, &tested, chosen.as_ref(), state, lines);
            })
        };
        self.visit(choice.round - 1, look).filter(|whole| *whole).map(drop).ok_or_else(interrupted)
    }

    fn why_believed(&mut self, formula: &Term, whose: Whose) -> Result<Vec<String>, Diagnostic> {
        let (state, name, mut lines) = (self.state(), whose.agent, Vec::new());
        let target = QueryTarget { agent: state.agent_named(name.as_str())?, state };
        let mut reasons = Reasons { target, lines: &mut lines };
        // A bare name stands for that name with any arguments.
        let mut named = target.agent.beliefs.predicates().into_iter();
        let formula =
            &match named.find(|key| Some(key.functor) == formula.as_atom() && !key.negated) {
                Some(key) => Term::compound(
                    key.functor,
                    (0..key.arity).map(|slot| Term::Variable(VarSlot(slot), "_".into())),
                ),
                None => formula.clone(),
            };
        let answer = target.first(formula, formula).map_err(|fault| error_of(&fault))?;
        let (is_literal, text) = (formula.form() == Some(Form::Literal), formula_text(formula));
        match answer {
            Some(answer) if is_literal && reasons.fact_for(&answer).is_some() => {
                let fact = reasons.fact_for(&answer).unwrap_or_default();
                return self.why_held(&answer, &fact, name);
            }
            Some(answer) => {
                reasons.lines.push(format!("{name} can prove {}:", formula_text(&answer)));
                reasons.prove(&answer, 1);
                return Ok(lines);
            }
            None => reasons.lines.push(format!("{name} does not believe {text}:")),
        }
        if !is_literal {
            reasons.refute(formula, "", 1, 0);
            return Ok(lines);
        }
        reasons.refute_literal(formula, 1, 0);
        let is_goal = target.agent.has_plan_named(TriggerKind::Goal, formula);
        let subjects = [
            Subject::Event(TriggerKind::Removed, formula.clone()),
            Subject::Event(TriggerKind::Added, formula.clone()),
            Subject::Action(formula.clone()),
        ];
        let found = self.search(whose, |it| {
            subjects.iter().any(|one| one.matches(&it.record.event).is_some())
        })?;
        let Some(link) = found else {
            lines.push(format!("it has neither come nor gone {}", self.span_searched(whose)));
            lines.extend(is_goal.then(|| format!("for the goal, ask `:why !{text}`")));
            return Ok(lines);
        };
        let TraceRecord { round, agent, event, .. } = &*link.record;
        match event {
            TraceEvent::Raised { kind, literal, .. } => {
                lines.extend(whose.drift(&link.record));
                let verb = if *kind == TriggerKind::Added { "came to" } else { "went from" };
                lines.push(format!("{} {verb} {agent} in round {round}:", literal.brief()));
                lines.extend(link.story());
                Ok(lines)
            }
            _ => Ok(whose.drift(&link.record).into_iter().chain(self.explain(&link)?).collect()),
        }
    }

    fn why_held(
        &mut self,
        answer: &Term,
        fact: &Term,
        agent: Symbol,
    ) -> Result<Vec<String>, Diagnostic> {
        let arrival = Subject::Event(TriggerKind::Added, answer.clone());
        let is_it = |it: &Link| match &it.record.event {
            TraceEvent::Raised { literal, .. } if literal.args().len() != answer.args().len() => {
                false
            }
            event => matches!(event, TraceEvent::Created(_)) || arrival.matches(event).is_some(),
        };
        let opening = format!("{agent} believes {}", fact.brief());
        let whose = Whose { agent, only: true };
        let mut found = self.search(whose, |link| is_it(link) || arrival.is_repeated_in(link))?;
        let repeated = found.as_deref().and_then(repetition);
        if repeated.is_some() {
            found = self.search(whose, is_it)?;
        }
        let mut lines: Vec<String> = match (found, self.first_round()) {
            (Some(link), _) if link.record.round > 0 => {
                let opening = format!("{opening} since round {}:", link.record.round);
                [opening].into_iter().chain(link.story()).collect()
            }
            (_, 0) => vec![format!("{opening} since round 0: it is an initial belief")],
            (_, first) => vec![format!("{opening} since before the checkpoint at round {first}")],
        };
        lines.extend(repeated.into_iter().flatten());
        Ok(lines)
    }
}

/// Explains why each plan before the selected one was not applicable.
fn list_plans(
    plans: &[&Arc<Plan>],
    tested: &[&AgentSnapshot],
    chosen: Option<&Arc<Plan>>,
    state: &RunState,
    lines: &mut Vec<String>,
) {
    // An agent that is recreated in a replay has its own copies of the plans, so compare sources.
    let is_chosen = |plan: &Plan| chosen.is_some_and(|chosen| chosen.source == plan.source);
    let earlier = plans.iter().take_while(|plan| !is_chosen(plan)).count();
    let mut untold = 0;
    for (index, plan) in plans.iter().enumerate().take(earlier + 1) {
        let snapshot = tested.iter().find(|it| Arc::ptr_eq(&it.plan, plan));
        if snapshot.is_none() && earlier > MOST_PLANS_SHOWN {
            untold += 1;
            continue;
        }
        let place = plan.source.place().map(|place| format!(" at {}", line_of(place)));
        let verdict = if index == earlier { "chosen" } else { "passed over" };
        lines.push(format!("  {verdict}: {}{}", heading(plan), place.unwrap_or_default()));
        let Some(AgentSnapshot { agent, values, context: Some(context), .. }) = snapshot else {
            lines.push("    its trigger does not match".to_owned());
            continue;
        };
        let mut reasons = Reasons { target: QueryTarget { agent, state }, lines };
        if index < earlier {
            reasons.refute(context, &values_text(values), 2, 0);
        } else if *context != Term::TRUE
            && let Ok(Some(instance)) = reasons.target.first(context, context)
        {
            lines.push(format!("    since {}", formula_text(&instance)));
        }
    }
    if untold > 0 {
        lines.push(format!("  passed over: {untold} plans whose triggers do not match"));
    }
    match plans.len() - earlier {
        _ if plans.is_empty() => lines.push("  there is no plan for it".to_owned()),
        0 => lines.push("  so no plan applied".to_owned()),
        1 => {}
        2 => lines.push("  1 later plan was not tried".to_owned()),
        rest => lines.push(format!("  {} later plans were not tried", rest - 1)),
    }
}
