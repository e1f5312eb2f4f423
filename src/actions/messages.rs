//! Sending messages.

use crate::agent::{Action, AgentId, Call, Effect, Message, MessageRole, Wait};
use crate::logic::{Answer, Fault};
use crate::term::{Term, sym};

pub(super) const ACTIONS: &[Action] = &[
    Action::new(
        ".send",
        &[
            "(To, Performative, Content)",
            "(To, Ask, Question, Answer[, Ms])",
            "(To, Performative, Reply, MsgId)",
        ],
        3..=5,
        "Sends a message to an agent or a list of agents. An ask with `Answer` waits for the \
         reply, for `Ms` at most.",
        send,
    )
    .body_only(),
    Action::new(
        ".broadcast",
        &["(Performative, Content)"],
        2..=2,
        "Sends a message to every other agent.",
        broadcast,
    )
    .body_only(),
];

impl Call<'_, '_> {
    pub(crate) fn agent_named(&self, name: &Term) -> Option<Option<AgentId>> {
        self.cx.society.agent_named(name, self.cx.me)
    }

    fn message(&mut self, performative: usize, role: MessageRole) -> Result<Message, Fault> {
        let content = self.agent.freeze(self.args[performative + 1].clone().into_stored());
        let performative = self.args[performative]
            .as_atom()
            .ok_or_else(|| self.wrong(performative, "a performative such as `tell`"))?;
        Ok(Message { sender: self.agent.name, performative, content, role })
    }

    #[inline]
    fn post_to(&mut self, receiver: &Term, message: Message) -> Result<(), Fault> {
        match self.agent_named(receiver) {
            Some(Some(id)) => {
                self.cx.emit(Effect::Send(id, message));
                Ok(())
            }
            Some(None) => Err(Fault::new(
                "receiver_not_found",
                format!("there is no agent called {}", receiver.text()),
            )),
            None => Err(self.wrong(0, "an agent's name or a list of names")),
        }
    }
}

fn send(call: &mut Call) -> Result<Answer, Fault> {
    let args = call.args;
    let is_ask = args[1]
        .as_atom()
        .is_some_and(|name| [sym::ASK_ONE, sym::ASK_ALL, sym::ASK_HOW].contains(&name));
    let role = match args.get(3) {
        Some(_) if is_ask && matches!(args[0], Term::Nil) => return call.give(3, Term::Nil),
        Some(answer) if is_ask => {
            let timeout = (args.len() == 5).then(|| call.delay(4)).transpose();
            let timeout = timeout.map_err(Fault::into_internal_action)?;
            let (missing, replies) =
                (args[0].items().count().max(1), args[0].is_list().then(Vec::new));
            let wait = Wait::Reply { answer: answer.clone(), missing, replies };
            MessageRole::Question(call.wait(wait, timeout)?.wait_id)
        }
        _ if args.len() == 5 && args[1].as_atom().is_some() => {
            return Err(call.wrong(1, "an ask, since there is a timeout").into_internal_action());
        }
        id => id
            .and_then(MessageRole::replying_to)
            .unwrap_or_else(|| MessageRole::Notice(call.agent.next_serial())),
    };
    let mut message = call.message(1, role)?;
    if args.len() == 4 {
        message.tidy_answer(call.place());
    }
    if args[0].is_list() {
        args[0].items().try_for_each(|receiver| call.post_to(receiver, message.clone()))?;
    } else {
        call.post_to(&args[0], message)?;
    }
    Ok(Answer::Yes)
}

fn broadcast(call: &mut Call) -> Result<Answer, Fault> {
    let role = MessageRole::Notice(call.agent.next_serial());
    let message = call.message(0, role)?;
    call.cx.emit(Effect::Broadcast(message));
    Ok(Answer::Yes)
}
