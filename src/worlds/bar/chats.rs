//! Waiters talking: asking a favour, and stopping for a chat.

use super::plan::LARGEST;
use super::waiters::Chat;
use super::{Bar, Refusal, alarm, fact};
use crate::environment::{Action, ActionId, Context};
use crate::{Symbol, Term};

pub(super) const ACTIONS: [&str; 2] = ["ask_favour/2", "chat/2"];

/// A request to chat, which waits until both waiters are available.
#[derive(Clone, Copy)]
pub(super) struct Meeting {
    pub action: ActionId,
    pub host: Symbol,
    pub guest: Symbol,
    pub seconds: u64,
}

impl Bar {
    /// The waiter who acts, and the other waiter whom the action names.
    fn pair(&self, action: &Action, other: &Term) -> Result<(Symbol, Symbol), Refusal> {
        match (self.waiter_named(&action.agent.into())?, self.waiter_named(other)?) {
            (me, other) if me == other => Err("it takes two to talk".into()),
            pair => Ok(pair),
        }
    }

    /// Only a visual cue. Favours are counted when they have been done.
    pub(super) fn ask_favour(
        &mut self,
        action: &Action,
        helper: &Term,
        task: &Term,
        context: &mut Context,
    ) -> Result<(), Refusal> {
        let (me, helper) = self.pair(action, helper)?;
        self.waiter_mut(me).asked = Some((helper, self.second));
        self.tell(context, "favour", || format!("{me} passes {task} to {helper}."));
        context.succeed(action);
        Ok(())
    }

    pub(super) fn plan_chat(
        &mut self,
        action: &Action,
        partner: &Term,
        length: &Term,
    ) -> Result<(), Refusal> {
        let (host, guest) = self.pair(action, partner)?;
        let seconds = length.as_number().filter(|seconds| *seconds > 0.0 && *seconds <= LARGEST);
        let seconds = seconds.ok_or_else(|| format!("a chat cannot last `{length}` seconds"))?;
        let seconds = seconds.ceil() as u64;
        self.meetings.push_back(Meeting { action: action.id, host, guest, seconds });
        Ok(())
    }

    /// Starts the chats of those who are within earshot, and neither walking nor chatting.
    pub(super) fn start_chats(&mut self, context: &mut Context) {
        for meeting in std::mem::take(&mut self.meetings) {
            let Meeting { action, host, guest, seconds } = meeting;
            let pair = [&self.waiters[&host], &self.waiters[&guest]];
            let still = pair.iter().all(|waiter| waiter.walk().is_none() && waiter.chat.is_none());
            if !still
                || self.plan.distance(pair[0].place, pair[1].place) > self.skills(host).earshot
            {
                self.meetings.push_back(meeting);
                continue;
            }
            self.freeze(host, guest, seconds, context);
            self.freeze(guest, host, seconds, context);
            self.tell(context, "chat", || format!("{host} stops for a chat with {guest}."));
            context.succeed(action);
        }
    }

    /// A chat pauses whatever the waiter was doing. Dispensers keep running.
    fn freeze(&mut self, me: Symbol, partner: Symbol, seconds: u64, context: &mut Context) {
        let ends = self.second + seconds;
        let waiter = self.waiter_mut(me);
        waiter.chat = Some(Chat { partner, ends });
        waiter.record.chats += 1;
        alarm(context, ends, fact("chat", [me]));
        if let Some(job_ends) = waiter.job.as_mut().and_then(|job| job.ends.as_mut()) {
            *job_ends += seconds;
            alarm(context, *job_ends, fact("job", [me]));
        }
    }

    pub(super) fn end_chat(&mut self, me: Symbol) {
        self.waiter_mut(me).chat = None;
    }
}
