//! Messages, and what each performative does to the agent that reads it.

mod ask;
pub(super) mod auction;
mod bidder;
mod mailbox;
pub(super) mod send;

use std::sync::LazyLock;

use super::observe::trace::{TraceEvent, observe};
use super::{Agent, CycleContext, IntentionSlot, Outbox, Wait, WaitId};
use crate::checkpoint::{stored_enum, stored_struct};
use crate::diagnostic::Place;
use crate::logic::{End, Fault};
use crate::plan::{KQML_RECEIVED, Library};
use crate::program;
use crate::source::Files;
use crate::term::{
    Annotations, Compound, Contents, Form, PlanParts, Symbol, Term, TriggerKind, VarSlot, sym,
};

pub(crate) use mailbox::Mailbox;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum MessageRole {
    /// No reply is awaited. The number distinguishes it from the sender's other messages.
    Notice(u32),
    /// An ask whose sender waits with this `WaitId`.
    Question(WaitId),
    Reply(WaitId),
}

#[derive(Clone, Debug)]
pub(crate) struct Message {
    pub sender: Symbol,
    pub performative: Symbol,
    /// A stored term, with sets, maps and queues by value.
    pub content: Term,
    pub role: MessageRole,
}

impl MessageRole {
    /// The `MsgId` of `+!kqml_received`.
    fn id(self) -> Term {
        let number = |value: u32| Term::Number(value.into());
        match self {
            MessageRole::Notice(serial) => {
                Term::literal(sym::MESSAGE_ID, [number(serial)], Annotations::None)
            }
            MessageRole::Question(wait_id) | MessageRole::Reply(wait_id) => Term::literal(
                sym::MESSAGE_ID,
                [number(wait_id.serial), number(wait_id.slot.0)],
                Annotations::None,
            ),
        }
    }

    /// The role of a reply to the message with this id, if its sender waits for one.
    pub(crate) fn replying_to(id: &Term) -> Option<MessageRole> {
        let [serial, slot] = id.args() else { return None };
        Some(MessageRole::Reply(WaitId {
            slot: IntentionSlot(slot.as_number()? as u32),
            serial: serial.as_number()? as u32,
        }))
    }
}

const DEFAULT_PLANS_FILE: &str = "<stdlib>/kqml.asl";

/// The plans that answer asks and exchange plans, for programs without their own.
pub(super) fn default_plans() -> &'static Library {
    static PLANS: LazyLock<Library> = LazyLock::new(|| {
        let mut library = Library::default();
        let text = include_str!("../../../stdlib/kqml.asl");
        let program = program::load_text(&Files::new("."), DEFAULT_PLANS_FILE, text, None);
        for plan in program.iter().flat_map(|program| &program.plans) {
            drop(library.add(plan, &Term::Atom(sym::SELF), End::Back));
        }
        library
    });
    &PLANS
}

/// Whether a performative needs no plan.
fn is_native(performative: Symbol) -> bool {
    [sym::ACHIEVE, sym::TELL, sym::UNTELL, sym::SIGNAL].contains(&performative)
}

/// A list of stored terms, each with variables of its own.
pub(super) fn gather(terms: Vec<Term>) -> Term {
    let mut used = 0;
    Term::list(terms.iter().map(|term| {
        let first = used;
        used += term.slot_count();
        term.replace_variables(|slot, name| Term::Variable(VarSlot(first + slot.0), name))
    }))
}

/// Changes a term, or each item if it is a list.
fn change_each(content: &Term, change: impl Fn(&Term) -> Term) -> Term {
    if content.is_list() { Term::list(content.items().map(change)) } else { change(content) }
}

fn without_own_source(item: &Term) -> Term {
    match item.is_literal() {
        true => item.with_annotations(item.annotations().without(&Annotations::SELF)),
        false => item.clone(),
    }
}

/// A reply as the asker sees it. The replier's name replaces `source(self)` in a literal, and every
/// source in a plan's label.
fn signed(mut reply: Term, sender: Symbol) -> Term {
    if reply.is_literal()
        && matches!(reply.annotations(), Annotations::Source(name) if *name == sym::SELF)
    {
        reply.sign(sender);
        return reply;
    }
    let sign_label = |label: Term| {
        let others = label.annotations().keeping(|item| !item.is_source());
        label.with_annotations(others).with_nested_source(sender.into())
    };
    change_each(&reply, |item| match item.is_literal() {
        true => without_own_source(item).with_nested_source(sender.into()),
        false => item.as_plan().map_or_else(
            || item.clone(),
            |plan| Term::plan(PlanParts { label: plan.label.map(sign_label), ..plan }),
        ),
    })
}

impl Outbox {
    /// A literal that has no annotations, with its sender as its source.
    #[inline(always)]
    fn sign(&mut self, content: Term, sender: Symbol) -> Option<Compound> {
        let Term::Compound(mut literal) = content else { return self.signed_copy(content, sender) };
        match literal.sign_in_place(sender) {
            true => Some(literal),
            false => self.signed_copy(Term::Compound(literal), sender),
        }
    }

    #[inline(never)]
    fn signed_copy(&mut self, content: Term, sender: Symbol) -> Option<Compound> {
        if let Some((last, copy)) = &self.signed
            && (last.address(), last.functor()) == (content.address(), content.functor())
            && matches!(copy.annotations(), Annotations::Source(name) if *name == sender)
        {
            return Some(copy.clone());
        }
        let Term::Compound(copy) = content.with_annotations(Annotations::Source(sender)) else {
            return None;
        };
        // A term that is kept here would keep its collections alive.
        if !copy.contents().has(Contents::HANDLE) {
            self.signed = Some((content, copy.clone()));
        }
        Some(copy)
    }
}

impl Message {
    /// Takes `source(self)` from a default plan's answer to an ask that does not wait, as
    /// [`signed`] does for one that waits. `place` is that of the step that sends it.
    pub(crate) fn tidy_answer(&mut self, place: Option<Place>) {
        if matches!(self.role, MessageRole::Notice(_))
            && self.performative == sym::TELL
            && place.is_some_and(|place| &*place.span().file == DEFAULT_PLANS_FILE)
        {
            self.content = change_each(&self.content, without_own_source);
        }
    }
}

impl Agent {
    /// Reads the oldest message if it asks for a goal whose event this cycle would take next, and
    /// returns that goal, which need not go through the queue.
    #[inline(always)]
    pub(super) fn read_request(&mut self, cx: &mut CycleContext) -> Option<Compound> {
        let Message { performative, content, role, .. } = self.mailbox.first()?;
        let is_request = *performative == sym::ACHIEVE
            && matches!(role, MessageRole::Notice(_))
            && match content {
                Term::Compound(goal) => {
                    goal.form() == Form::Literal
                        && goal.annotations().is_empty()
                        && !goal.contents().has(Contents::COLLECTION.with(Contents::CALCULATION))
                        && cx.society.limits.surely_allow_literal(goal)
                }
                other => other.form() == Some(Form::Literal),
            };
        if !is_request || self.library.handles_messages || !self.would_take_new_event(cx) {
            return None;
        }
        let Message { sender, content, .. } = self.mailbox.pop()?;
        cx.outbox.sign(content, if sender == self.name { sym::SELF } else { sender })
    }

    /// Reads the oldest message, and returns whether it is a question whose answer was this cycle's
    /// event and step.
    #[inline(never)]
    pub(super) fn read(&mut self, cx: &mut CycleContext) -> bool {
        let Some(message) = self.mailbox.pop() else { return false };
        if message.performative == sym::ASK_ONE && self.answer_at_once(&message, cx) {
            cx.outbox.spare_nodes.recycle(message.content);
            return true;
        }
        observe(self.name, || TraceEvent::Read(message.clone()));
        let Message { sender, performative, content, role } = message;
        let mut content = self.thaw(content);
        if let MessageRole::Reply(wait_id) = role {
            let reply =
                if performative == sym::UNTELL { Term::FALSE } else { signed(content, sender) };
            self.take_reply(wait_id, reply, cx);
            return false;
        }
        let sender = if sender == self.name { sym::SELF } else { sender };
        if !self.library.handles_messages && is_native(performative) {
            self.receive(sender, performative, content, cx);
        } else {
            if performative == sym::ASK_ONE && !self.library.handles_messages {
                // The default plans would drop it, and their lowered form need not copy the query.
                content.forget_place();
            }
            let args = [sender.into(), performative.into(), content, role.id()];
            self.post(
                TriggerKind::Goal,
                Term::literal(sym::KQML_RECEIVED, args, Annotations::SELF),
                None,
            );
        }
        false
    }

    fn take_reply(&mut self, wait_id: WaitId, reply: Term, cx: &mut CycleContext) {
        let Some(Wait::Reply { missing, replies, .. }) =
            self.waiting_mut(wait_id).map(|waiting| &mut waiting.wait)
        else {
            return;
        };
        *missing = missing.saturating_sub(1);
        let answer = match replies {
            None => reply,
            Some(replies) => {
                replies.push(reply);
                if *missing > 0 {
                    return;
                }
                gather(std::mem::take(replies))
            }
        };
        self.complete(wait_id, Ok(Some(answer)), cx);
    }

    /// Handles a native performative whose `+!kqml_received` goal has no applicable plan.
    pub(super) fn receive_by_default(&mut self, goal: &Term, cx: &mut CycleContext) -> bool {
        match goal.args() {
            [Term::Atom(sender), Term::Atom(performative), content, _]
                if goal.predicate() == Some(KQML_RECEIVED) && is_native(*performative) =>
            {
                self.receive(*sender, *performative, content.renumbered(), cx);
                true
            }
            _ => false,
        }
    }

    #[inline(always)]
    fn receive(
        &mut self,
        sender: Symbol,
        performative: Symbol,
        content: Term,
        cx: &mut CycleContext,
    ) {
        match content {
            Term::Nil | Term::Cons(_) => self.receive_each(sender, performative, &content, cx),
            _ => self.receive_one(sender, performative, content, cx),
        }
    }

    #[inline(never)]
    fn receive_each(
        &mut self,
        sender: Symbol,
        performative: Symbol,
        content: &Term,
        cx: &mut CycleContext,
    ) {
        content
            .items()
            .for_each(|item| self.receive_one(sender, performative, item.renumbered(), cx));
    }

    #[inline(always)]
    fn receive_one(
        &mut self,
        sender: Symbol,
        performative: Symbol,
        content: Term,
        cx: &mut CycleContext,
    ) {
        let place = content.place();
        if let (Some((head, body)), true) = (content.as_rule(), performative == sym::TELL) {
            let rule = Term::rule(head.with_nested_source(sender.into()), body.clone(), place);
            return self.add_rule(&rule, End::Front);
        }
        if !content.is_literal() {
            return;
        }
        let literal = match content.annotations().is_empty() {
            true => cx.outbox.sign(content, sender).map_or(Term::Nil, Term::Compound),
            false => content.with_nested_source(sender.into()),
        };
        if performative == sym::ACHIEVE {
            self.post(TriggerKind::Goal, literal, place);
        } else if performative == sym::TELL {
            self.add_belief(literal, End::Front);
        } else if performative == sym::SIGNAL {
            self.post(TriggerKind::Added, literal.annotated(sym::SIGNAL.into()), place);
        } else if let Err::<(), Fault>(fault) = self.remove_belief(&literal) {
            self.warn_once(&fault, "the `untell` was ignored", place, cx);
        }
    }
}

stored_struct!(Message as Message { sender, performative, content, role });

stored_enum!(MessageRole as MessageRole {
    Notice(number) => Notice(number),
    Question(wait) => Question(wait),
    Reply(wait) => Reply(wait),
});
