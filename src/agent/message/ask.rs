//! The lowered form of the default plan that answers `askOne` from the beliefs.

use std::sync::LazyLock;

use triomphe::Arc;

use super::default_plans;
use crate::agent::{Agent, CycleContext, Effect, Message, MessageRole, Outbox, Posted};
use crate::logic::{Base, Bindings};
use crate::plan::{KQML_RECEIVED, Plan};
use crate::term::{Annotations, Contents, Term, TriggerKind, VarSlot, sym};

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
    fn is_bare_query(&self, query: &Term) -> bool {
        matches!(query, Term::Compound(literal) if literal.is_plain() && literal.annotations().is_empty())
            && !query.is_in_namespace()
            && !query.awaits_calculation()
            && !self.library.functions.are_used_in(query)
    }

    /// Does all that the default plan would, if it would begin and end in this cycle and a simple
    /// fact is the answer. False declines.
    #[inline(never)]
    pub(super) fn answer_at_once(&mut self, message: &Message, cx: &mut CycleContext) -> bool {
        let (MessageRole::Question(wait_id), query @ Term::Compound(literal)) =
            (message.role, &message.content)
        else {
            return false;
        };
        let is_usual = !self.library.handles_messages
            && self.would_take_new_event(cx)
            && !self.intentions.has_ready()
            && !query.contents().has(Contents::COLLECTION)
            && cx.society.limits.surely_allow(std::slice::from_ref(query))
            && !cx.society.actions.is_replaced(sym::SEND)
            && !query.args().is_empty()
            && self.is_bare_query(query);
        let Some(Some(asker)) =
            is_usual.then(|| cx.society.agent_named(&message.sender.into(), cx.me)).flatten()
        else {
            return false;
        };
        let Outbox { scratch: bindings, spare_nodes, .. } = &mut *cx.outbox;
        let mark = bindings.mark();
        bindings.allocate(query.slot_count());
        let answer = bindings.first_simple_fact(query, &self.beliefs).and_then(|annotations| {
            let Annotations::Source(source) = annotations else { return None };
            let resolve = |blanks: &mut [Term]| {
                bindings
                    .resolve_into(literal.args(), Base::ZERO, blanks)
                    .ok()
                    .map(|()| Contents::NODE)
            };
            let mut answer = spare_nodes.instance(literal, resolve)?;
            answer.sign_in_place(source).then_some(Term::Compound(answer))
        });
        bindings.undo(mark);
        let Some(mut content) = answer.filter(|it| !it.contents().has(Contents::HANDLE)) else {
            return false;
        };
        content.forget_place();
        // The plan's intention would have had a slot and a number.
        let name = self.new_name(cx);
        self.intentions.vacate(name.slot);
        let reply = Message {
            sender: self.name,
            performative: sym::TELL,
            content,
            role: MessageRole::Reply(wait_id),
        };
        cx.outbox.effects.push((cx.me, Effect::Send(asker, reply)));
        true
    }

    /// Selects the plan for an event, and binds its cells. Declines unless the event is such an ask, for a bare literal that a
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
            && self.is_bare_query(query);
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
