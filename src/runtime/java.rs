//! Carrying out what a project's Java asks of the run and its agents.

use super::{Ending, Listener, Simulation, microseconds};
use crate::agent::{Effect, Message, MessageRole};
use crate::diagnostic::Diagnostic;
use crate::environment::{Directive, Revision};
use crate::java::{self, Question};
use crate::logic::{Bindings, End};
use crate::term::{Symbol, Term, sym};

/// The length of a round once real time matters, in microseconds. Busy agents are held to real
/// time, and a longer round would hold them back further than Jason does.
const ROUND_IN_REAL_TIME: u64 = 1;

impl Simulation {
    pub(super) fn follow_java(&mut self, directive: Directive, listener: Listener) {
        let state = &mut self.state;
        match directive {
            Directive::Elapse(time) => {
                state.now = state.now.max(microseconds(time));
                state.round_length = state.round_length.min(ROUND_IN_REAL_TIME);
                self.has_waited = true;
            }
            Directive::Stop(status) => state.end(Ending::Stopped(status)),
            Directive::Break(error) => state.halt(error),
            Directive::Revise(name, Revision::Show { ticket, name: wanted }) => {
                self.show_beliefs(name, ticket, &wanted);
            }
            Directive::Revise(name, revision) => self.revise(name, revision, listener),
        }
    }

    /// A thread waits for the answer, so it gets one even if the agent is gone.
    fn show_beliefs(&mut self, name: Symbol, ticket: u64, wanted: &str) {
        let state = &mut self.state;
        let agent = state.society.directory.find(name).and_then(|id| state.agent(id));
        let beliefs = &agent.map(|agent| agent.beliefs.clone()).unwrap_or_default();
        let (question, now) = (Question::Beliefs { ticket, name: wanted, beliefs }, state.now);
        // Java is active, so the next update is near, and reports any failure.
        state.tell_world(|host| drop(java::ask(host, (name, 0, now), &question)));
    }

    fn revise(&mut self, name: Symbol, revision: Revision, listener: Listener) {
        let state = &mut self.state;
        let Some(id) = state.society.directory.find(name) else { return };
        let percepts: Vec<Term> = match (&revision, &state.society.world) {
            (Revision::KeepPercepts, Some(host)) => host.percepts(name.into()).cloned().collect(),
            _ => Vec::new(),
        };
        let Some(agent) = state.wake(id) else { return };
        let mut outcome = Ok(());
        match revision {
            Revision::KeepPercepts => {
                for percept in percepts {
                    agent.add_belief(percept.or_source(sym::PERCEPT), End::Front);
                }
            }
            Revision::Believe(rule) if rule.as_rule().is_some() => {
                agent.add_rule(&rule, End::Front)
            }
            Revision::Insert(rule, end) if rule.as_rule().is_some() => agent.add_rule(&rule, end),
            Revision::Delete(rule) if rule.as_rule().is_some() => agent.remove_rule(&rule),
            Revision::Believe(belief) => agent.add_belief(belief, End::Front),
            Revision::Forget(belief) => outcome = agent.remove_belief(&belief),
            Revision::Insert(belief, end) => {
                agent.beliefs.add(belief.or_source(sym::SELF), end);
                agent.retest_conditions_soon();
            }
            Revision::Delete(belief) => {
                let mut bindings = Bindings::default();
                bindings.allocate(belief.slot_count());
                outcome =
                    agent.beliefs.remove(&belief.or_source(sym::SELF), &mut bindings).map(drop);
                agent.retest_conditions_soon();
            }
            Revision::Post(kind, literal) => agent.post(kind, literal.or_source(sym::SELF), None),
            Revision::Receive { sender, performative, content } => {
                let role = MessageRole::Notice(agent.next_serial());
                let message = Message { sender, performative, content, role };
                self.commit(&mut vec![(id, Effect::Send(id, message))], listener);
            }
            Revision::Show { .. } => {}
        }
        if let Err(fault) = outcome {
            self.state.halt(Diagnostic::error(fault.message()));
        }
    }

    /// What the project's Java printed while [`Simulation::finish_world`] stopped it.
    #[cfg(feature = "cli")]
    pub fn last_java_output(&self) -> Option<String> {
        let host = self.state.society.world.as_ref().filter(|host| host.is_java())?;
        host.report(self.state.now).ok()?
    }
}
