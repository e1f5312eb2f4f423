//! Version 2 of the protocol, in which the program writes whenever it likes, and the run waits only
//! for the answers to numbered questions.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::protocol::{self, Reply};
use super::{DEFAULT_EXIT_TIMEOUT, Process, parse, unasked};
use crate::Diagnostic;
use crate::environment::{ActionId, Context, Feed, Round};

const EXITED: &str = "the world's program has exited";

/// The state of a program that speaks version 2.
pub(super) struct Unprompted {
    feed: Feed<Process>,
    /// Whether a question is waiting for its answer.
    is_asked: Arc<AtomicBool>,
    /// The actions that the program has yet to answer.
    pub open: BTreeSet<ActionId>,
    has_exited: bool,
}

#[derive(Deserialize)]
struct Numbered {
    number: Option<IgnoredAny>,
}

impl Unprompted {
    pub(super) fn ask<T>(&self, ask: impl FnOnce() -> T) -> T {
        self.is_asked.store(true, Ordering::Relaxed);
        self.feed.while_asking(ask)
    }
}

impl Process {
    /// From now on, the program's lines reach the run as they come.
    pub(super) fn listen(&mut self, feed: Feed<Process>) -> Result<(), Diagnostic> {
        let (is_asked, open) = (Arc::<AtomicBool>::default(), BTreeSet::new());
        let mut source = Some(feed.open_source());
        self.unprompted = Some(Unprompted {
            feed: feed.clone(),
            is_asked: is_asked.clone(),
            open,
            has_exited: false,
        });
        // Sending fails only when the run is over, and then nobody is left to tell.
        let sort = move |line: Option<Vec<u8>>| {
            let Some(line) = line else {
                drop((feed.send(Process::see_exit), source.take()));
                return None;
            };
            let has_number =
                serde_json::from_slice(&line).is_ok_and(|it: Numbered| it.number.is_some());
            if has_number && is_asked.swap(false, Ordering::Relaxed) {
                return Some(line);
            } else if !line.trim_ascii().is_empty() {
                drop(feed.send_large(line.len(), move |world, context| match has_number {
                    true => Err(world.broken(unasked(&line))),
                    false => world.hear(&line, context),
                }));
            }
            None
        };
        let child = self.child.get_mut().unwrap_or_else(PoisonError::into_inner);
        let listening = child.as_mut().map_err(|error| error.clone())?.listen(sort);
        listening.map_err(|cause| self.broken(format!("could not be listened to: {cause}")))
    }

    fn hear(&mut self, line: &[u8], context: &mut Context) -> Result<(), Diagnostic> {
        let help = "each of its lines must be a reply in JSON; logs go to standard error";
        let reply: Reply = parse(line, None).map_err(|what| self.broken(what).help(help))?;
        self.follow(reply, context)
    }

    /// The program has closed its output. If it has simply finished, the agents go on without it.
    fn see_exit(&mut self, context: &mut Context) -> Result<(), Diagnostic> {
        let ended = Mutex::new(Err(self.broken("has exited, and answers no more questions")));
        let Ok(child) = std::mem::replace(&mut self.child, ended).into_inner() else {
            return Ok(());
        };
        let time = self.settings.exit_timeout.map_or(DEFAULT_EXIT_TIMEOUT, |seconds| seconds.0);
        match child?.finish(time, drop) {
            Some(status) if status.success() => {}
            Some(status) => return Err(self.broken(format!("failed ({status})"))),
            None => return Err(self.broken("closed its standard output, and did not exit")),
        }
        if let Some(Unprompted { open, has_exited, .. }) = &mut self.unprompted {
            std::mem::take(open).into_iter().for_each(|action| context.fail(action, EXITED));
            *has_exited = true;
        }
        Ok(())
    }

    /// Passes a round on, and waits for no answer.
    pub(super) fn tell(&mut self, round: &Round, context: &mut Context) -> Result<(), Diagnostic> {
        let Some(Unprompted { open, has_exited, .. }) = &mut self.unprompted else { return Ok(()) };
        if *has_exited {
            round.actions.iter().for_each(|action| context.fail(action, EXITED));
            return Ok(());
        }
        open.extend(round.actions.iter().map(ActionId::from));
        round.cancelled.iter().for_each(|action| _ = open.remove(&action.id));
        let child = self.child.get_mut().unwrap_or_else(PoisonError::into_inner);
        let line = protocol::update(round).to_string();
        let told = child.as_mut().map_err(|error| error.clone())?.tell(line);
        told.map_err(|what| {
            self.broken(what).help("it must read the updates on its standard input")
        })
    }
}
