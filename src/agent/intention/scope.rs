//! Sub-plans and goal conditions, which apply while a plan's goal is active.

use super::IntentionCold;
use crate::agent::action::QueryContext;
use crate::agent::cycle::Chosen;
use crate::agent::{
    Agent, CycleContext, Frame, FrameIndex, Intention, IntentionRef, IntentionSlot, Intervention,
    Posted, Running,
};
use crate::diagnostic::Place;
use crate::index::Idx;
use crate::logic::Fault;
use crate::plan::Plan;
use crate::term::{Predicate, Term, TriggerKind, VarSlot, sym};

impl Agent {
    #[inline(never)]
    pub(in crate::agent) fn choose_sub_plan(
        &mut self,
        intention: &mut Intention,
        event: &Posted,
        predicate: &Predicate,
        cx: &mut CycleContext,
    ) -> Result<Option<Chosen>, Fault> {
        if self.library.is_sealed(event.kind, Some(*predicate)) {
            return Ok(None);
        }
        let mark = intention.machine.bindings.mark();
        for nth in (0..intention.scopes().len()).rev() {
            let index = intention.scopes()[nth].index();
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
                        .bind(base + slot, (outer_base + slot).variable(sym::ANONYMOUS));
                }
                if self.applies(intention, plan, event, base, mark, cx)? {
                    return Ok(Some((plan.clone(), base)));
                }
            }
        }
        Ok(None)
    }

    /// After the agent's own plans, lets the sub-plans of each active goal handle a belief change,
    /// on a copy of its intention.
    #[inline(never)]
    pub(in crate::agent) fn handle_in_scopes(
        &mut self,
        kind: TriggerKind,
        literal: Term,
        place: Option<Place>,
        cx: &mut CycleContext,
    ) -> bool {
        let Some(predicate) = literal.predicate().filter(|_| !kind.is_goal()) else {
            let (intention, event) = self.intention_for(kind, literal, place, cx);
            return self.select(intention, event, 0, cx);
        };
        let listening = self.intentions().into_iter().filter(|intention| {
            intention.inherited == 0
                && !intention.suspended
                && intention.has_sub_plan(intention.frames.len(), kind, &predicate)
        });
        let copies: Vec<Intention> = listening.map(Intention::copy_as_scope).collect();
        let (intention, event) = self.intention_for(kind, literal.clone(), place, cx);
        let mut answered = self.select(intention, event, 0, cx);
        for copy in copies {
            let mut copy = Box::new(Intention { name: self.new_name(cx), ..copy });
            let floor = copy.machine.bindings.end();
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
        self.apply_interventions(cx);
        answered
    }

    /// Ends as achieved each goal whose `<:` condition holds, outermost first.
    pub(in crate::agent) fn test_goal_conditions(&mut self, cx: &mut CycleContext) {
        let mut any_scope = false;
        for slot in (0..self.intentions.slot_count()).map(IntentionSlot::new) {
            let is_scoped = self.intentions.get(slot).is_some_and(|it| !it.scopes().is_empty());
            let Some(mut intention) = is_scoped.then(|| self.intentions.take(slot)).flatten()
            else {
                continue;
            };
            any_scope = true;
            let Intention { name, frames, machine, inherited, cold, .. } = &mut *intention;
            let scopes = cold.iter().flat_map(|cold| &cold.scopes).copied();
            let running = Running::new(*name, frames);
            let achieved = scopes.filter(|index| index.0 >= *inherited).find(|index| {
                let frame = &frames[index.index()];
                let Some(condition) = frame.plan.goal_condition() else { return false };
                let outcome = machine.first(
                    condition,
                    frame.base,
                    &mut QueryContext { agent: self, cx, running },
                );
                outcome.unwrap_or_else(|fault| {
                    self.warn_once(
                        &fault,
                        "the goal condition counts as false",
                        frame.plan.source.place(),
                        cx,
                    );
                    false
                })
            });
            if let Some(frame) = achieved {
                cx.intervene(Intervention::Succeed(*name, frame));
            }
            self.intentions.put(intention);
        }
        self.cold_mut().has_scopes = any_scope;
        self.apply_interventions(cx);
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

/// The variables visible to a frame's sub-plans: its own, and those it inherits as a sub-plan.
fn visible_slots(frames: &[Frame], index: usize) -> Vec<VarSlot> {
    let outwards = std::iter::successors(Some(index), |&inner| {
        enclosing(&frames[..inner], &frames[inner].plan)
    });
    let scopes = outwards.filter_map(|index| frames[index].plan.scope.as_ref());
    let mut slots: Vec<VarSlot> = scopes.flat_map(|scope| &scope.visible).copied().collect();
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
        let scopes = self.scopes().iter().take_while(|index| index.index() < frames);
        scopes
            .filter_map(|index| self.frames[index.index()].plan.scope.as_ref())
            .flat_map(|scope| &scope.sub_plans)
            .any(|plan| plan.kind == kind && plan.is_for(predicate))
    }

    fn copy_as_scope(&self) -> Intention {
        let (frames, machine) = (self.frames.clone(), self.machine.clone());
        Intention {
            inherited: frames.len() as u32,
            frames,
            machine,
            cold: Some(Box::new(IntentionCold {
                owner: Some(self.name),
                scopes: self.scopes().to_vec(),
                ..IntentionCold::default()
            })),
            ..Intention::default()
        }
    }

    /// For an intention that handles a belief change with a sub-plan: the owner and frame of the
    /// enclosing goal.
    pub(in crate::agent) fn enclosing_goal(&self) -> Option<(IntentionRef, FrameIndex)> {
        let owner = self.cold.as_ref()?.owner?;
        let (inherited, own) = self.frames.split_at_checked(self.inherited as usize)?;
        Some((owner, FrameIndex::new(enclosing(inherited, &own.first()?.plan)?)))
    }
}
