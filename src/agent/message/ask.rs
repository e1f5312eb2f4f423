//! The lowered form of selecting the default plan that answers `askOne` from the beliefs.

use std::sync::LazyLock;

use triomphe::Arc;

use super::default_plans;
use crate::agent::{Agent, Posted};
use crate::logic::Bindings;
use crate::plan::{KQML_RECEIVED, Plan};
use crate::term::{Annotations, Term, TriggerKind, VarSlot, sym};

struct Answering {
    plan: Arc<Plan>,
    /// Those of `Asker`, `Space`, `Query`, `Ticket` and `Annotations`.
    slots: [VarSlot; 5],
    /// `[source(self)]`, which most answers have.
    own_source: Term,
}

static ANSWERING: LazyLock<Option<Answering>> = LazyLock::new(|| {
    let plans = default_plans().candidates(TriggerKind::Goal, &KQML_RECEIVED);
    let plan = plans.iter().find(|it| it.trigger.args()[1].as_atom() == Some(sym::ASK_ONE))?;
    let slot = |name| plan.source.variables().find(|(_, it)| it.as_str() == name).map(|it| it.0);
    let slots = ["Asker", "Space", "Query", "Ticket", "Annotations"].map(slot);
    let slots = slots.into_iter().collect::<Option<Vec<_>>>()?.try_into().ok()?;
    Some(Answering { plan: plan.clone(), slots, own_source: Annotations::SELF.to_list() })
});

impl Agent {
    /// Binds the plan's cells. Declines unless the event is such an ask, for a bare literal that a
    /// simple fact answers.
    #[inline(never)]
    pub(in crate::agent) fn answer_from_facts(
        &self,
        event: &Posted,
        bindings: &mut Bindings,
    ) -> Option<&'static Arc<Plan>> {
        let [Term::Atom(asker), Term::Atom(performative), query, ticket] = event.literal.args()
        else {
            return None;
        };
        let Term::Compound(literal) = query else { return None };
        let is_usual = *performative == sym::ASK_ONE
            && event.kind == TriggerKind::Goal
            && event.literal.predicate() == Some(KQML_RECEIVED)
            && ticket.is_evaluated()
            && !ticket.is_in_namespace()
            && query.place().is_none()
            && literal.is_plain()
            && literal.annotations().is_empty()
            && !query.is_in_namespace()
            && !query.awaits_calculation()
            && !self.library.functions.are_used_in(query);
        let Answering { plan, slots, own_source } = ANSWERING.as_ref().filter(|_| is_usual)?;
        let annotations = match bindings.first_simple_fact(query, &self.beliefs)? {
            Annotations::Source(name) if name == sym::SELF => own_source.clone(),
            other => other.to_list(),
        };
        let base = bindings.allocate(plan.slots);
        bindings.initialise(base + slots[0], || Term::Atom(*asker));
        bindings.initialise(base + slots[1], || Term::Atom(sym::DEFAULT));
        bindings.initialise(base + slots[2], || Term::Compound(literal.clone()));
        bindings.initialise(base + slots[3], || ticket.clone());
        bindings.initialise(base + slots[4], || annotations);
        Some(plan)
    }
}
