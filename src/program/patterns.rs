//! Goal patterns: directives that turn a block of plans into a declarative goal.
//!
//! They are those of Hübner, Bordini and Wooldridge, "Programming declarative goals using plan
//! patterns" (DALT 2006). Here each pattern is a list of policies, applied in order to the block.
//!
//! Programs can see how many steps a generated plan takes, through the interleaving of intentions,
//! and how many plans there are, through generated labels. Neither may change.

use rustc_hash::FxHashMap;

use super::Program;
use super::loader::{misuse, name_of};
use crate::diagnostic::{Diagnostic, Place};
use crate::syntax::{Scope, parse_clause_in};
use crate::term::{
    Annotations, Form, PlanParts, Rewriter, StepKind, Term, TriggerKind, VarSlot, Visit, sym,
};
use Policy::*;

/// Annotates a goal that is posted again, which would otherwise count as already intended.
const RETRY: &str = "retry__";
/// `tried__(Goal, N)`: the block's Nth plan for the goal has been used.
const TRIED: &str = "tried__";
/// `queued__(Goal)`: the goal is being pursued, or waits for its turn.
const QUEUED: &str = "queued__";
/// `!serve__(Goal)`: pursue the goal, and hold the queue meanwhile.
const SERVE: &str = "serve__";

/// One thing that a pattern does about its goal.
#[derive(Clone, Copy, PartialEq)]
enum Policy {
    /// The goal is achieved when it is believed.
    Declarative,
    /// It is posted again after a failure.
    Backtracking,
    /// It is declarative and backtracking, and each plan has one try.
    Exclusive,
    /// It is posted again while no plan applies.
    Persistent,
    /// It fails when the second argument is believed.
    Abandonable,
    /// It succeeds when the last argument is no longer believed.
    Motivated,
    /// It is believed at the start, and posted whenever it is lost.
    Maintained,
    /// It is adopted on an event, one instance at a time.
    Sequenced,
}

struct Pattern {
    name: &'static str,
    parameters: &'static [&'static str],
    /// Whether another pattern, as an extra argument, may replace all but the last policy.
    takes_base: bool,
    policies: &'static [Policy],
}

const PATTERNS: &[Pattern] = &[
    Pattern::new("dg", &["Goal"], &[Declarative]),
    Pattern::new("bdg", &["Goal"], &[Declarative, Backtracking]),
    Pattern::new("ebdg", &["Goal"], &[Exclusive]),
    Pattern::new("bc", &["Goal"], &[Declarative, Backtracking, Persistent]).taking_base(),
    Pattern::new(
        "smc",
        &["Goal", "Failure"],
        &[Declarative, Backtracking, Persistent, Abandonable],
    ),
    Pattern::new("rc", &["Goal", "Motive"], &[Declarative, Backtracking, Persistent, Motivated]),
    Pattern::new(
        "omc",
        &["Goal", "Failure", "Motive"],
        &[Declarative, Backtracking, Persistent, Abandonable, Motivated],
    ),
    Pattern::new("mg", &["Goal"], &[Declarative, Backtracking, Persistent, Maintained])
        .taking_base(),
    Pattern::new("sga", &["\"Trigger\"", "\"Context\"", "Goal"], &[Sequenced]),
];

impl Pattern {
    const fn new(
        name: &'static str,
        parameters: &'static [&'static str],
        policies: &'static [Policy],
    ) -> Pattern {
        Pattern { name, parameters, takes_base: false, policies }
    }

    const fn taking_base(self) -> Pattern {
        Pattern { takes_base: true, ..self }
    }

    fn accepts(&self, args: &[Term]) -> bool {
        let most = self.parameters.len() + usize::from(self.takes_base);
        let are_valid = match (self.policies, args) {
            // The event or the context may supply the whole goal.
            ([Sequenced], [.., goal]) => {
                goal.is_literal() || goal.is_variable() || goal.form() == Some(Form::Open)
            }
            _ => args.iter().all(|arg| arg.predicate().is_some()),
        };
        are_valid && (self.parameters.len()..=most).contains(&args.len())
    }
}

pub(super) fn names() -> impl Iterator<Item = &'static str> {
    PATTERNS.iter().map(|pattern| pattern.name)
}

/// Adds a block's `plans` to the program, as the pattern in `call` changes them.
pub(super) fn apply(
    call: &Term,
    place: Place,
    scope: &Scope,
    plans: Vec<Term>,
    program: &mut Program,
) -> Result<(), Diagnostic> {
    let mut block = Block { place, scope, plans, beliefs: &mut program.beliefs };
    for (policy, args) in policies_of(call)? {
        block.enforce(policy, args)?;
    }
    program.plans.extend(block.plans);
    Ok(())
}

/// The policies of a call and of its bases, innermost first, each with its pattern's arguments.
fn policies_of(mut call: &Term) -> Result<Vec<(Policy, &[Term])>, Diagnostic> {
    let mut policies = Vec::new();
    loop {
        let Some(pattern) = PATTERNS.iter().find(|pattern| pattern.name == name_of(call)) else {
            return Err(Diagnostic::error(format!("`{}` is not a goal pattern", call.brief())));
        };
        let args = call.args();
        if !pattern.accepts(args) {
            return Err(misuse(
                call,
                &format!("`{}({})`", pattern.name, pattern.parameters.join(", ")),
            ));
        }
        let mut own = pattern.policies.iter().rev().map(|policy| (*policy, args));
        let Some(base) = args.get(pattern.parameters.len()) else {
            policies.extend(own);
            policies.reverse();
            return Ok(policies);
        };
        policies.extend(own.next());
        call = base;
    }
}

type Step = (StepKind, Term);

struct Block<'a> {
    /// The directive's location, which all generated code gets.
    place: Place,
    scope: &'a Scope,
    plans: Vec<Term>,
    beliefs: &'a mut Vec<Term>,
}

impl Block<'_> {
    fn enforce(&mut self, policy: Policy, args: &[Term]) -> Result<(), Diagnostic> {
        use TriggerKind::{Added, Goal, GoalFailed, Removed};

        let goal = self.scoped(&args[0].without_annotations());
        let retry = (StepKind::Achieve, goal.annotated(Term::atom(RETRY)));
        match policy {
            Declarative => self.make_declarative(&goal),
            Backtracking => self.append(GoalFailed, &goal, Term::TRUE, [retry]),
            Exclusive => self.make_exclusive(&goal),
            Persistent => self.append(Goal, &goal, Term::TRUE, [retry]),
            Abandonable => {
                let failure = self.scoped(&args[1]);
                // It stands first, so that no other handler posts the goal again.
                self.prepend(GoalFailed, &goal, failure.clone(), [self.act(".fail", [])]);
                self.append(Added, &failure, Term::TRUE, [self.act(".fail_goal", [&goal])]);
            }
            Motivated => {
                let motive = self.scoped(&args[args.len() - 1]);
                self.append(Removed, &motive, Term::TRUE, [self.act(".succeed_goal", [&goal])]);
            }
            Maintained => {
                self.beliefs.push(self.scoped(&args[0]).renumbered());
                self.append(Removed, &goal, Term::TRUE, [(StepKind::Achieve, goal.clone())]);
            }
            Sequenced => self.make_sequenced(&args[0], &args[1], &self.scoped(&args[2]))?,
        }
        Ok(())
    }

    fn make_declarative(&mut self, goal: &Term) {
        self.change_plans_for(goal, |_, _| {});

        let annotations = Term::Variable(VarSlot(0), "Annotations__".into());
        let event = goal.with_annotations(Annotations::with_tail([], &annotations));
        let is_retry = self.call(".member", [&Term::atom(RETRY), &annotations]);
        let is_duplicate = and(not(is_retry), self.call(".intend", [goal]));
        self.prepend(TriggerKind::Goal, &event, is_duplicate, []);
        self.prepend(TriggerKind::Goal, goal, goal.clone(), []);
        self.append(TriggerKind::Added, goal, Term::TRUE, [self.act(".succeed_goal", [goal])]);
    }

    fn make_exclusive(&mut self, goal: &Term) {
        let (place, mut count) = (Some(self.place), 0.0);
        let tried = |goal: &Term, number: Term| Term::compound(TRIED, [goal.clone(), number]);
        self.change_plans_for(goal, |plan, own_goal| {
            count += 1.0;
            let mark = tried(own_goal, Term::Number(count));
            plan.context = and(not(mark.clone()), plan.context.clone());
            plan.body = Term::step(StepKind::Add, mark, plan.body.clone(), place);
        });

        let reset = self.act(".abolish", [&tried(goal, anonymous())]);
        let succeed = self.act(".succeed_goal", [goal]);
        self.prepend(TriggerKind::Goal, goal, goal.clone(), []);
        self.append(TriggerKind::GoalFailed, goal, Term::TRUE, [(StepKind::Achieve, goal.clone())]);
        self.append(TriggerKind::Added, goal, Term::TRUE, [reset.clone(), succeed]);
        self.append(TriggerKind::Removed, goal, Term::TRUE, [reset]);
    }

    fn make_sequenced(
        &mut self,
        trigger: &Term,
        context: &Term,
        goal: &Term,
    ) -> Result<(), Diagnostic> {
        let head = format!("{} : ({})", trigger.text(), context.text());
        let faulty = |reason: &str| {
            Diagnostic::error(format!("this pattern makes a faulty plan: {reason}"))
                .note(format!("the plan starts with `{head}`"))
        };
        let parsed = parse_clause_in(&head, self.scope).map_err(|error| faulty(error.message()))?;
        let parsed =
            self.relocated(&parsed).as_plan().ok_or_else(|| faulty("it has no trigger"))?;

        let [entry, any_entry, service] = [(QUEUED, goal), (QUEUED, &anonymous()), (SERVE, goal)]
            .map(|(name, argument)| self.scoped(&self.call(name, [argument])));
        let (join, leave) = ((StepKind::Add, entry.clone()), (StepKind::Remove, entry.clone()));
        let serve = (StepKind::Achieve, service.clone());
        for (queue, step) in [(not(any_entry.clone()), &serve), (any_entry.clone(), &join)] {
            let context = and(queue, parsed.context.clone());
            let body = self.body([step.clone()]);
            self.plans.push(linked(PlanParts { context, body, ..parsed.clone() }));
        }
        let pursue = (StepKind::Achieve, goal.clone());
        self.append(TriggerKind::Goal, &service, Term::TRUE, [join, pursue, leave.clone()]);
        self.append(TriggerKind::GoalFailed, &service, Term::TRUE, [leave]);
        self.append(TriggerKind::Removed, &any_entry, entry, [serve]);
        Ok(())
    }

    /// Ends each plan for `goal` with a test of the plan's own goal, which `change` also gets.
    fn change_plans_for(&mut self, goal: &Term, mut change: impl FnMut(&mut PlanParts, &Term)) {
        for plan in &mut self.plans {
            let Some(mut parts) = plan.as_plan() else { continue };
            let own_goal = match parts.trigger.as_trigger() {
                Some((TriggerKind::Goal, own)) if own.predicate() == goal.predicate() => {
                    own.without_annotations()
                }
                _ => continue,
            };
            let place = Some(self.place);
            let test = Term::step(StepKind::Test, own_goal.clone(), Term::EMPTY_BODY, place);
            // A body given as a step is spliced in.
            parts.body = Term::step(StepKind::Do, parts.body, test, place);
            change(&mut parts, &own_goal);
            *plan = Term::plan(parts);
        }
    }

    fn prepend<const N: usize>(
        &mut self,
        kind: TriggerKind,
        on: &Term,
        when: Term,
        steps: [Step; N],
    ) {
        self.append(kind, on, when, steps);
        self.plans.rotate_right(1);
    }

    fn append<const N: usize>(
        &mut self,
        kind: TriggerKind,
        on: &Term,
        when: Term,
        steps: [Step; N],
    ) {
        let place = Some(self.place);
        self.plans.push(linked(PlanParts {
            label: None,
            trigger: Term::trigger(kind, on.clone(), place),
            context: when,
            body: self.body(steps),
            goal_condition: None,
            sub_plans: Term::Nil,
            place,
        }));
    }

    fn body<const N: usize>(&self, steps: [Step; N]) -> Term {
        steps.into_iter().rfold(Term::EMPTY_BODY, |rest, (kind, operand)| {
            Term::step(kind, operand, rest, Some(self.place))
        })
    }

    fn call<const N: usize>(&self, name: &str, args: [&Term; N]) -> Term {
        Term::compound(name, args.map(Term::clone)).at(Some(self.place))
    }

    fn act<const N: usize>(&self, action: &str, args: [&Term; N]) -> Step {
        (StepKind::Do, self.call(action, args))
    }

    /// A directive's argument, in the namespace that it would have in one of the block's plans.
    fn scoped(&self, literal: &Term) -> Term {
        let namespace = match literal.is_in_namespace() {
            true => sym::DEFAULT,
            false => self.scope.namespace,
        };
        self.relocated(&Term::open(namespace.into(), false, literal.clone(), Annotations::None))
    }

    /// The term with the directive's place in every part that has one.
    fn relocated(&self, term: &Term) -> Term {
        let Ok(term) = Relocation(self.place).rewrite(term, ());
        term
    }
}

struct Relocation(Place);

impl<'a> Rewriter<'a> for Relocation {
    type Context = ();
    type Error = std::convert::Infallible;

    fn enter(&mut self, term: &'a Term, (): ()) -> Visit<'a, ()> {
        Visit::Descend(term, ())
    }

    fn leave(&mut self, rebuilt: Term, (): ()) -> Result<Term, Self::Error> {
        Ok(if rebuilt.place().is_some() { rebuilt.at(Some(self.0)) } else { rebuilt })
    }
}

/// Numbers the variables of a plan put together from several terms, as if it had been written
/// out: one name is one variable, and each `_` is a new one.
fn linked(plan: PlanParts) -> Term {
    let (mut numbers, mut count) = (FxHashMap::default(), 0);
    Term::plan(plan).replace_variables(|_, name| {
        let is_anonymous = name.as_str().starts_with('_');
        let number = if is_anonymous { count } else { *numbers.entry(name).or_insert(count) };
        count += u32::from(number == count);
        Term::Variable(VarSlot(number), name)
    })
}

fn anonymous() -> Term {
    Term::Variable(VarSlot(0), sym::ANONYMOUS)
}

fn and(left: Term, right: Term) -> Term {
    Term::compound(sym::AND, [left, right])
}

fn not(formula: Term) -> Term {
    Term::compound(sym::NOT, [formula])
}
