//! The lowered form of a `.send` that does not wait.

use crate::agent::{AgentId, CycleContext, Effect, Message, MessageRole};
use crate::logic::{Base, Bindings};
use crate::plan::Sending;
use crate::term::{Contents, Symbol, Term, sym};

/// Sends to a living agent, or to each of a list of them. `serial` is the sender's. False declines.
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
