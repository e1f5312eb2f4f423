//! The lowered form of `.send`.

use crate::agent::{
    Agent, AgentId, CycleContext, Effect, Frame, Intention, Message, MessageRole, Wait, Waiting,
};
use crate::logic::{Base, Bindings, Template};
use crate::plan::{Operation, Sending};
use crate::term::{Contents, Symbol, Term, sym};

/// Sends to a living agent, or to each of a list of them, and does not wait. `serial` is the sender's. False declines.
#[inline(never)]
pub(in crate::agent) fn send(
    sending: &Sending,
    (bindings, base): (&Bindings, Base),
    (sender, serial): (Symbol, &mut u32),
    cx: &mut CycleContext,
) -> bool {
    let receivers = bindings.deref(&sending.receiver, base).0;
    let next = serial.wrapping_add(1);
    let message =
        |content, role| Message { sender, performative: sending.performative, content, role };
    let content = match sending.content.as_literal() {
        _ if cx.society.actions.is_replaced(sym::SEND) => return false,
        Some(template) => {
            let Some(literal) = bindings.build_literal(template, base, &mut cx.outbox.spare_nodes)
            else {
                return false;
            };
            if !literal.contents().has(Contents::VARIABLE.with(Contents::HANDLE))
                && sending.ticket.is_none()
                && let Some(receiver) = living(receivers, cx)
            {
                let notice = message(Term::Compound(literal), MessageRole::Notice(next));
                cx.outbox.effects.push((cx.me, Effect::Send(receiver, notice)));
                *serial = next;
                return true;
            }
            Some(Term::Compound(literal))
        }
        None => bindings.build(&sending.content, base),
    };
    let role = match &sending.ticket {
        Some(ticket) => MessageRole::replying_to(bindings.deref(ticket, base).0),
        None => Some(MessageRole::Notice(next)),
    };
    let (Some(content), Some(role)) = (content, role) else { return false };
    let is_sent = !content.contents().has(Contents::HANDLE)
        && send_to_all(receivers, message(content.into_stored(), role), cx);
    if is_sent && sending.ticket.is_none() {
        *serial = next;
    }
    is_sent
}

#[inline(always)]
fn living(name: &Term, cx: &CycleContext) -> Option<AgentId> {
    if matches!(name, Term::Atom(_) | Term::String(_)) {
        cx.society.agent_named(name, cx.me)?
    } else {
        None
    }
}

/// Sends to none unless all are living agents.
#[inline(never)]
fn send_to_all(receivers: &Term, message: Message, cx: &mut CycleContext) -> bool {
    if let Some(receiver) = living(receivers, cx) {
        cx.outbox.effects.push((cx.me, Effect::Send(receiver, message)));
        return true;
    }
    if !matches!(receivers, Term::Cons(_)) || !receivers.is_evaluated() {
        return false;
    }
    let before = cx.outbox.effects.len();
    for name in receivers.items() {
        let Some(receiver) = living(name, cx) else {
            cx.outbox.effects.truncate(before);
            return false;
        };
        cx.outbox.effects.push((cx.me, Effect::Send(receiver, message.clone())));
    }
    true
}

impl Agent {
    /// If the intention's step is a question to one living agent, sends it and returns the wait for
    /// the answer. `None` declines.
    #[inline(never)]
    pub(in crate::agent) fn send_question(
        &mut self,
        intention: &Intention,
        cx: &mut CycleContext,
    ) -> Option<Box<Waiting>> {
        let frame @ Frame { base, .. } = intention.frames.last()?;
        let Operation::Ask(Sending { receiver, performative, content, .. }, answer) =
            &frame.current_step()?.lowered
        else {
            return None;
        };
        let bindings = &intention.machine.bindings;
        let receiver = living(bindings.deref(receiver, *base).0, cx)?;
        let mut build = |template: &Template| match template.as_literal() {
            Some(literal) => bindings
                .build_literal(literal, *base, &mut cx.outbox.spare_nodes)
                .map(Term::Compound),
            None => bindings.build(template, *base),
        };
        let (content, answer) = (build(content)?, build(answer)?);
        if content.contents().has(Contents::HANDLE) || cx.society.actions.is_replaced(sym::SEND) {
            return None;
        }
        let wait = Wait::Reply { answer, missing: 1, replies: None };
        let waiting = self.begin_wait(intention.name, wait, None, cx);
        let (performative, role) = (*performative, MessageRole::Question(waiting.wait_id));
        let message =
            Message { sender: self.name, performative, content: content.into_stored(), role };
        cx.outbox.effects.push((cx.me, Effect::Send(receiver, message)));
        Some(waiting)
    }
}
