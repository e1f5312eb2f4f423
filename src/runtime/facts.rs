//! Tables of facts, loaded once for all the agents that start with them.

use std::sync::Arc;

use crate::agent::{Agent, CycleContext};
use crate::diagnostic::Diagnostic;
use crate::logic::{End, TableSnapshot};
use crate::term::{Term, TriggerKind};

/// What loading some rows did to the table of their predicate.
struct Loaded {
    rows: Arc<[Term]>,
    before: TableSnapshot,
    after: TableSnapshot,
}

/// Only a cache: it does not affect results.
#[derive(Default)]
pub(super) struct SharedFacts(Vec<Loaded>);

impl SharedFacts {
    /// Adds facts of one predicate after the agent's own.
    pub(super) fn load(
        &mut self,
        rows: &Arc<[Term]>,
        agent: &mut Agent,
        cx: &mut CycleContext,
    ) -> Result<(), Diagnostic> {
        let Some(predicate) = rows.first().and_then(Term::predicate) else { return Ok(()) };
        let before = agent.beliefs.snapshot(&predicate);
        let raises_events = agent.library.has_relevant(TriggerKind::Added, &predicate);
        let is_same = |it: &&Loaded| Arc::ptr_eq(&it.rows, rows) && it.before.is_same(&before);
        if let Some(loaded) = self.0.iter().find(is_same).filter(|_| !raises_events) {
            agent.beliefs.share(predicate, &loaded.after);
            agent.retest_conditions_soon();
            return Ok(());
        }
        agent.load_beliefs(rows.iter().cloned(), End::Back, cx)?;
        self.0.retain(|it| !Arc::ptr_eq(&it.rows, rows));
        self.0.push(Loaded {
            rows: rows.clone(),
            before,
            after: agent.beliefs.snapshot(&predicate),
        });
        Ok(())
    }
}
