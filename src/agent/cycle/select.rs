//! Choosing a plan for an event.

use triomphe::Arc;

use crate::agent::action::QueryContext;
use crate::agent::intention::{IntentionCold, Posted};
use crate::agent::message::default_plans;
use crate::agent::observe::trace::is_observing;
use crate::agent::{
    Agent, CycleContext, Frame, Intention, IntentionRef, IntentionState, Running, Timer,
    microseconds,
};
use crate::diagnostic::Place;
use crate::logic::{DeterministicResult, Fault, Limit, Mark, clashes};
use crate::plan::{KQML_RECEIVED, Plan};
use crate::term::{Annotations, Predicate, Term, TriggerKind, sym};

const SELECT_OPTION: Predicate = Predicate::new(sym::SELECT_OPTION, 4);

/// A plan that applies, and the base of its cells.
type Chosen = (Arc<Plan>, u32);

impl Agent {
    /// Starts an intention for an event. False if the event is a change that no plan cares about.
    #[inline]
    pub(in crate::agent) fn handle_external_event(
        &mut self,
        kind: TriggerKind,
        literal: Term,
        place: Option<Place>,
        cx: &mut CycleContext,
    ) -> bool {
        if self.has_scopes() {
            return self.handle_in_scopes(kind, literal, place, cx);
        }
        self.handle_in_new_intention(kind, literal, place, cx)
    }

    #[inline(always)]
    fn handle_in_new_intention(
        &mut self,
        kind: TriggerKind,
        literal: Term,
        place: Option<Place>,
        cx: &mut CycleContext,
    ) -> bool {
        let mut intention = self.new_intention(cx);
        intention.machine.bindings.allocate(literal.slot_count());
        self.select(intention, Posted { kind, literal, floor: 0, replaces: false, place }, cx)
    }

    #[inline(always)]
    pub(in crate::agent) fn handle_internal_event(
        &mut self,
        mut intention: Box<Intention>,
        cx: &mut CycleContext,
    ) {
        match std::mem::take(&mut intention.state) {
            IntentionState::Posted(event) => drop(self.select(intention, event, cx)),
            _ => self.move_past_event(intention),
        }
    }

    /// Requeues an intention whose belief change has no plan. As in Jason, a plan that ends with
    /// that change takes one more step to end.
    #[inline]
    fn move_past_event(&mut self, mut intention: Box<Intention>) {
        intention.advance();
        self.park(intention);
    }

    #[inline]
    fn select(
        &mut self,
        mut intention: Box<Intention>,
        event: Posted,
        cx: &mut CycleContext,
    ) -> bool {
        let mark = intention.machine.bindings.mark();
        let selected = match self.choose(&mut intention, &event, mark, cx) {
            Ok(Some(chosen)) => {
                self.adopt(intention, event, chosen, mark, cx);
                true
            }
            Ok(None) => self.handle_no_plan(intention, event, cx),
            Err(fault) => {
                self.halt(intention, &fault, event.place, cx);
                true
            }
        };
        self.apply_interventions(cx);
        selected
    }

    /// The first applicable plan: among sub-plans, the program's plans, then the default ones.
    /// Only a fatal fault is an error.
    #[inline(always)]
    fn choose(
        &mut self,
        intention: &mut Intention,
        event: &Posted,
        mark: Mark,
        cx: &mut CycleContext,
    ) -> Result<Option<Chosen>, Fault> {
        let Some(predicate) = event.literal.predicate() else { return Ok(None) };
        if intention.scoped_frames > 0
            && let Some(chosen) = self.choose_sub_plan(intention, event, &predicate, cx)?
        {
            return Ok(Some(chosen));
        }
        let is_mail = predicate == KQML_RECEIVED;
        // Whoever watches or filters the choice must see every plan that is tried.
        let unwatched =
            !is_observing() && cx.outbox.profile.is_none() && !self.beliefs.may_select_options();
        let (arguments, mut tried) = (event.literal.args(), 0);
        'library: loop {
            let bindings = &mut intention.machine.bindings;
            for plan in
                self.library.candidates(event.kind, &predicate).get(tried..).unwrap_or_default()
            {
                tried += 1;
                let ruled_out = match plan.predicate {
                    Some(_) => clashes(bindings, arguments, 0, plan.trigger.args()),
                    None => is_mail,
                };
                if ruled_out {
                    continue;
                }
                if unwatched
                    && plan.guard.as_ref().is_some_and(|it| it.rules_out(bindings, arguments))
                {
                    continue;
                }
                if unwatched && plan.is_simple {
                    let verdict =
                        match bindings.match_trigger(&plan.trigger, plan.slots, &event.literal) {
                            Ok(true) => bindings.solve_deterministic(
                                &plan.context,
                                mark.cells,
                                &self.beliefs,
                            ),
                            Ok(false) => DeterministicResult::Fails,
                            Err(_) => DeterministicResult::Undecided(0),
                        };
                    if let DeterministicResult::Holds = verdict {
                        return Ok(Some((plan.clone(), mark.cells)));
                    }
                    bindings.undo(mark);
                    if let DeterministicResult::Fails = verdict {
                        continue;
                    }
                }
                let plan = plan.clone();
                let base = bindings.allocate(plan.slots);
                if self.applies(intention, &plan, event, base, mark, cx)? {
                    return Ok(Some((plan, base)));
                }
                // A context can change the library, so the list is fetched again.
                continue 'library;
            }
            break;
        }
        if is_mail { self.choose_default(intention, event, mark, cx) } else { Ok(None) }
    }

    #[inline(never)]
    fn choose_default(
        &mut self,
        intention: &mut Intention,
        event: &Posted,
        mark: Mark,
        cx: &mut CycleContext,
    ) -> Result<Option<Chosen>, Fault> {
        for plan in default_plans().candidates(event.kind, &KQML_RECEIVED) {
            let base = intention.machine.bindings.allocate(plan.slots);
            if self.applies(intention, plan, event, base, mark, cx)? {
                return Ok(Some((plan.clone(), base)));
            }
        }
        Ok(None)
    }

    /// Matches the trigger and tests the context. A plan that does not apply leaves nothing bound.
    #[inline(never)]
    fn applies(
        &mut self,
        intention: &mut Intention,
        plan: &Arc<Plan>,
        event: &Posted,
        base: u32,
        mark: Mark,
        cx: &mut CycleContext,
    ) -> Result<bool, Fault> {
        match self.test(intention, plan, event, base, cx) {
            Ok(true) => return Ok(true),
            Ok(false) => {}
            Err(fault) if fault.is_fatal() => return Err(fault),
            Err(fault) => self.warn_once(&fault, "this plan was skipped", plan.source.place(), cx),
        }
        intention.machine.bindings.undo(mark);
        Ok(false)
    }

    #[inline(always)]
    fn test(
        &mut self,
        intention: &mut Intention,
        plan: &Arc<Plan>,
        event: &Posted,
        base: u32,
        cx: &mut CycleContext,
    ) -> Result<bool, Fault> {
        let Intention { name, frames, machine, .. } = intention;
        cx.count(plan, |counts| &mut counts.tried);
        let matches = match plan.predicate {
            Some(_) => machine.bindings.unify_literals(
                (&plan.trigger, base),
                (&event.literal, 0),
                base,
                true,
            )?,
            None => machine.bindings.unify(&plan.trigger, base, &event.literal, 0)?,
        };
        if matches && is_observing() {
            self.trace_context(plan, &machine.bindings, base);
        }
        let running = Running { choosing: Some(event), ..Running::new(*name, frames) };
        Ok(matches
            && machine.first(
                &plan.context,
                base,
                &mut QueryContext { agent: self, cx, running },
            )?
            && (!self.beliefs.may_select_options()
                || self.is_acceptable(intention, plan, event, base, cx)?))
    }

    /// Asks the program's `select__option` rule about an applicable plan.
    #[cold]
    fn is_acceptable(
        &mut self,
        intention: &mut Intention,
        plan: &Plan,
        event: &Posted,
        base: u32,
        cx: &mut CycleContext,
    ) -> Result<bool, Fault> {
        let is_default_plan =
            plan.predicate == Some(KQML_RECEIVED) && !self.library.handles_messages;
        if is_default_plan || !self.beliefs.has(&SELECT_OPTION) {
            return Ok(true);
        }
        let bindings = &intention.machine.bindings;
        let question = Term::compound(
            sym::SELECT_OPTION,
            [
                Term::trigger(event.kind, bindings.view(&event.literal, 0), None),
                Term::Number(intention.name.id.into()),
                bindings.view(&plan.source, base),
                plan.bound_variables(bindings, base),
            ],
        );
        let search = intention.machine.begin();
        let query = intention.machine.bindings.prepare(&question, &self.library.functions);
        let running = Running::new(intention.name, &intention.frames);
        let accepted =
            intention.machine.first(&query, 0, &mut QueryContext { agent: self, cx, running });
        intention.machine.abandon(search);
        accepted
    }

    #[inline(never)]
    fn choose_sub_plan(
        &mut self,
        intention: &mut Intention,
        event: &Posted,
        predicate: &Predicate,
        cx: &mut CycleContext,
    ) -> Result<Option<Chosen>, Fault> {
        let mark = intention.machine.bindings.mark();
        for index in (0..intention.frames.len()).rev() {
            let Frame { plan: outer, base: outer_base, .. } = intention.frames[index].clone();
            let Some(scope) = &outer.scope else { continue };
            for plan in scope
                .sub_plans
                .iter()
                .filter(|plan| plan.kind == event.kind && plan.is_for(predicate))
            {
                let base = intention.machine.bindings.allocate(plan.slots);
                for slot in visible_slots(&intention.frames, index) {
                    intention
                        .machine
                        .bindings
                        .bind(base + slot, Term::Variable(outer_base + slot, sym::ANONYMOUS));
                }
                if self.applies(intention, plan, event, base, mark, cx)? {
                    return Ok(Some((plan.clone(), base)));
                }
            }
        }
        Ok(None)
    }

    /// After the agent's own plans, lets the sub-plans of each active goal answer a belief change,
    /// on a copy of its intention.
    #[inline(never)]
    fn handle_in_scopes(
        &mut self,
        kind: TriggerKind,
        literal: Term,
        place: Option<Place>,
        cx: &mut CycleContext,
    ) -> bool {
        let Some(predicate) = literal.predicate().filter(|_| !kind.is_goal()) else {
            return self.handle_in_new_intention(kind, literal, place, cx);
        };
        let listening = self.intentions().into_iter().filter(|intention| {
            intention.inherited == 0
                && !intention.suspended
                && intention.has_sub_plan(intention.frames.len(), kind, &predicate)
        });
        let copies: Vec<Intention> = listening.map(Intention::copy_as_scope).collect();
        let mut answered = self.handle_in_new_intention(kind, literal.clone(), place, cx);
        for copy in copies {
            let mut copy = Box::new(Intention { name: self.new_name(cx), ..copy });
            let floor = copy.machine.bindings.len();
            let event = Posted {
                kind,
                literal: copy.machine.bindings.import(&literal),
                floor,
                replaces: false,
                place: None,
            };
            let mark = copy.machine.bindings.mark();
            match self.choose_sub_plan(&mut copy, &event, &predicate, cx) {
                Ok(Some(chosen)) => {
                    self.adopt(copy, event, chosen, mark, cx);
                    answered = true;
                }
                Ok(None) => self.retire(copy, cx),
                Err(fault) => self.halt(copy, &fault, None, cx),
            }
        }
        answered
    }

    #[inline(always)]
    fn adopt(
        &mut self,
        mut intention: Box<Intention>,
        event: Posted,
        (plan, base): Chosen,
        mark: Mark,
        cx: &mut CycleContext,
    ) {
        if event.replaces {
            intention.pop();
        }
        self.trace_selected(&intention, &event, Some(&plan));
        cx.count(&plan, |counts| &mut counts.chosen);
        let depth = intention.frames.len();
        if let Err(fault) = cx.society.limits.check(Limit::GoalDepth, depth) {
            return self.halt(intention, &fault, event.place, cx);
        }
        if plan.scope.is_some() {
            self.cold_mut().has_scopes = true;
        }
        if let (Annotations::List(_), TriggerKind::Goal) = (event.literal.annotations(), event.kind)
        {
            self.set_deadline(&mut intention, &event.literal, cx);
        }
        intention.push(Frame {
            plan,
            goal: event.literal,
            step: 0,
            base,
            floor: event.floor,
            trail: mark.trail,
        });
        if event.kind.is_goal() {
            self.raise_goal_states(&intention, depth, &["executing"], None);
        }
        self.conditions_dirty = true;
        self.park(intention);
    }

    #[inline(never)]
    fn set_deadline(&mut self, intention: &mut Intention, goal: &Term, cx: &CycleContext) {
        let deadline = goal.annotations().find(sym::HARD_DEADLINE, 1);
        if let Some(delay) = deadline.and_then(|deadline| deadline.args()[0].as_number()) {
            let timer = self.set_timer(cx.now.saturating_add(microseconds(delay)), Timer::Deadline);
            intention
                .cold
                .get_or_insert_default()
                .deadlines
                .push((intention.frames.len() as u32, timer));
        }
    }

    #[inline(never)]
    fn handle_no_plan(
        &mut self,
        mut intention: Box<Intention>,
        event: Posted,
        cx: &mut CycleContext,
    ) -> bool {
        self.trace_selected(&intention, &event, None);
        match event.kind {
            TriggerKind::Goal if self.receive_by_default(&event.literal, cx) => {
                self.proceed(intention, cx)
            }
            TriggerKind::Goal | TriggerKind::Test => {
                self.fail_for_lack_of_plan(intention, event, cx)
            }
            TriggerKind::GoalFailed | TriggerKind::TestFailed => {
                self.fail_unhandled(intention, &event, cx)
            }
            _ if intention.frames.is_empty() => {
                self.retire(intention, cx);
                return false;
            }
            _ => {
                intention
                    .machine
                    .bindings
                    .undo(Mark { cells: event.floor, ..intention.machine.bindings.mark() });
                self.move_past_event(intention);
            }
        }
        true
    }
}

/// The innermost of the frames whose plan has this sub-plan.
fn enclosing(frames: &[Frame], sub_plan: &Plan) -> Option<usize> {
    frames.iter().rposition(|frame| {
        let mut sub_plans = frame.plan.scope.iter().flat_map(|scope| &scope.sub_plans);
        sub_plans.any(|plan| {
            plan.source.place() == sub_plan.source.place() && plan.source == sub_plan.source
        })
    })
}

/// The variables that a frame shows its sub-plans: its own, and those that it sees as a sub-plan.
fn visible_slots(frames: &[Frame], index: usize) -> Vec<u32> {
    let outwards = std::iter::successors(Some(index), |&inner| {
        enclosing(&frames[..inner], &frames[inner].plan)
    });
    let scopes = outwards.filter_map(|index| frames[index].plan.scope.as_ref());
    let mut slots: Vec<u32> = scopes.flat_map(|scope| &scope.visible).copied().collect();
    slots.sort_unstable();
    slots.dedup();
    slots
}

impl Intention {
    /// Whether one of the first `frames` frames has a sub-plan for such an event.
    pub(in crate::agent) fn has_sub_plan(
        &self,
        frames: usize,
        kind: TriggerKind,
        predicate: &Predicate,
    ) -> bool {
        let scopes = self.frames[..frames].iter().filter_map(|frame| frame.plan.scope.as_ref());
        self.scoped_frames > 0
            && scopes
                .flat_map(|scope| &scope.sub_plans)
                .any(|plan| plan.kind == kind && plan.is_for(predicate))
    }

    fn copy_as_scope(&self) -> Intention {
        let (frames, machine) = (self.frames.clone(), self.machine.clone());
        Intention {
            inherited: frames.len() as u32,
            frames,
            machine,
            scoped_frames: self.scoped_frames,
            cold: Some(Box::new(IntentionCold {
                owner: Some(self.name),
                ..IntentionCold::default()
            })),
            ..Intention::default()
        }
    }

    /// For one that answers a belief change with a sub-plan: the owner and frame of the goal whose
    /// sub-plan that is.
    pub(in crate::agent) fn enclosing_goal(&self) -> Option<(IntentionRef, usize)> {
        let owner = self.cold.as_ref()?.owner?;
        let (inherited, own) = self.frames.split_at_checked(self.inherited as usize)?;
        Some((owner, enclosing(inherited, &own.first()?.plan)?))
    }
}

impl Plan {
    /// The plan's named variables that have values, in order of appearance.
    pub(crate) fn variable_values(
        &self,
        bindings: &crate::logic::Bindings,
        base: u32,
    ) -> Vec<(crate::term::Symbol, Term)> {
        let mut variables: Vec<_> =
            self.source.variables().filter(|(_, name)| !name.as_str().starts_with('_')).collect();
        variables.sort();
        variables.dedup();
        let values = variables
            .into_iter()
            .map(|(slot, name)| (name, bindings.view(&Term::Variable(slot, name), base)));
        values.filter(|(_, value)| !value.is_variable()).collect()
    }

    /// The same as a list of `map(Name, Value)`, with each name as a string.
    pub(crate) fn bound_variables(&self, bindings: &crate::logic::Bindings, base: u32) -> Term {
        let pairs = self.variable_values(bindings, base).into_iter();
        Term::list(
            pairs.map(|(name, value)| Term::compound("map", [Term::string(name.as_str()), value])),
        )
    }
}
