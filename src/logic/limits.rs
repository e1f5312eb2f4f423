//! The bounds that stop a runaway program, set well above real use.

use std::ops::Index;

use super::Fault;
use crate::platform::memory;
use crate::term::{Compound, Term};

macro_rules! limits {
    ($($variant:ident $name:literal = $default:expr, $what:literal;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Limit { $($variant),* }

        impl Limit {
            pub(crate) const ALL: &[Limit] = &[$(Limit::$variant),*];

            /// The key in a project's `[limits]` table.
            pub(crate) fn name(self) -> &'static str {
                match self { $(Limit::$variant => $name),* }
            }

            pub(crate) fn default_value(self) -> usize {
                match self { $(Limit::$variant => $default),* }
            }

            /// What is counted, in the plural.
            pub(crate) fn counts(self) -> &'static str {
                match self { $(Limit::$variant => $what),* }
            }
        }
    };
}

limits! {
    SourceSize "source_size" = crate::source::DEFAULT_SIZE_LIMIT, "bytes in one file";
    SourceNesting "source_nesting" = crate::syntax::DEFAULT_NESTING_LIMIT, "brackets open at once in a source file";
    RuleDepth "rule_depth" = 2_000_000, "nested rule calls";
    QuerySteps "query_steps" = 100_000_000, "steps in one query";
    Variables "variables" = 30_000_000, "variables or collected answers in one intention";
    GoalDepth "goal_depth" = 2_000_000, "nested goals in one intention";
    GoalScopes "goal_scopes" = 5_000, "nested goals with a goal condition or sub-plans";
    TermDepth "term_depth" = 21_000_000, "list items or levels of nesting in one goal or belief";
    OpenSize "open_size" = 2_000_000, "parts of one goal or belief that hold a free variable";
    Intentions "intentions" = 1_000_000, "intentions in one agent";
    Events "events" = 3_000_000, "events waiting in one agent";
    Mailbox "mailbox" = 3_000_000, "unread messages for one agent";
    Beliefs "beliefs" = 2_000_000, "beliefs gained by one agent while it runs";
    Size "size" = 20_000_000, "items in one list or collection, or bytes in one string";
    Allocations "allocations" = 1_000_000, "allocations in one option set";
    StepRounds "step_rounds" = 1_000_000, "rounds in one phase of a step";
    SearchSteps "search_steps" = 2_000_000_000, "steps in the search of an option space";
    Agents "agents" = 2_000_000, "agents";
    Memory "memory" = usize::MAX, "megabytes of memory";
}

#[cfg(feature = "tools")]
impl Limit {
    /// The limit that an error's message says was exceeded, and its value then. Sweep journals
    /// keep only the message.
    pub(crate) fn hit_in(message: &str) -> Option<(Limit, usize)> {
        let (name, rest) = message.split_once("the limit `")?.1.split_once('`')?;
        let limit = Limit::ALL.iter().find(|limit| limit.name() == name)?;
        Some((*limit, rest.split(' ').find_map(|word| word.parse().ok())?))
    }
}

/// No term this low is big, unless its source is.
const LOW: usize = 4;

#[derive(Clone, Debug)]
pub(crate) struct Limits {
    values: [usize; Limit::ALL.len()],
    /// Only a limit that was set goes into a checkpoint, so that the defaults are free to change.
    is_set: [bool; Limit::ALL.len()],
}

impl Default for Limits {
    fn default() -> Limits {
        Limits {
            values: std::array::from_fn(|index| Limit::ALL[index].default_value()),
            is_set: [false; Limit::ALL.len()],
        }
    }
}

impl Index<Limit> for Limits {
    type Output = usize;

    #[inline]
    fn index(&self, limit: Limit) -> &usize {
        &self.values[limit as usize]
    }
}

impl Limits {
    /// The limits that have been set, with their values.
    pub(crate) fn that_are_set(&self) -> impl Iterator<Item = (Limit, usize)> {
        let set = Limit::ALL.iter().filter(|limit| self.is_set[**limit as usize]);
        set.map(|limit| (*limit, self[*limit]))
    }

    pub(crate) fn set(&mut self, limit: Limit, value: usize) {
        self.values[limit as usize] = value;
        self.is_set[limit as usize] = true;
    }

    /// Raises the defaults that a population of this size would hit by being there, or by all
    /// writing to one agent. A size beyond any machine is left to be refused.
    pub(crate) fn allow_population(&mut self, agents: usize) {
        const MOST_AGENTS: usize = 20_000_000;
        for limit in
            [Limit::Agents, Limit::Mailbox, Limit::Events, Limit::Intentions, Limit::Beliefs]
        {
            if agents <= MOST_AGENTS && !self.is_set[limit as usize] && self[limit] < 2 * agents {
                self.set(limit, 2 * agents);
            }
        }
    }

    /// Checks a goal or belief, which a loop can make bigger on each pass.
    #[inline(always)]
    pub(crate) fn check_term(&self, term: &Term) -> Result<(), Fault> {
        if term.height() > LOW { self.check_high_term(term) } else { Ok(()) }
    }

    /// False if a goal or belief with these arguments needs [`Limits::check_term`].
    #[inline]
    pub(crate) fn surely_allow(&self, arguments: &[Term]) -> bool {
        let is_small = |arg: &Term| {
            arg.height() < LOW || arg.is_ground() && arg.height() < self[Limit::TermDepth]
        };
        arguments.iter().all(is_small)
    }

    #[inline(always)]
    pub(crate) fn surely_allow_literal(&self, literal: &Compound) -> bool {
        literal.height() <= LOW || self.surely_allow(literal.args())
    }

    #[inline(never)]
    fn check_high_term(&self, term: &Term) -> Result<(), Fault> {
        self.check(Limit::TermDepth, term.height())?;
        if term.is_ground() {
            return Ok(());
        }
        let mut pending = smallvec::SmallVec::<[&Term; 16]>::from_elem(term, 1);
        let mut parts = 0;
        while let Some(part) = pending.pop() {
            parts += 1;
            self.check(Limit::OpenSize, parts)?;
            pending.extend(part.children().filter(|child| !child.is_ground()));
        }
        Ok(())
    }

    #[inline]
    pub(crate) fn check(&self, limit: Limit, amount: usize) -> Result<(), Fault> {
        if amount > self[limit] { Err(self.exceeded(limit, "")) } else { Ok(()) }
    }

    /// The default memory limit depends on the machine, so it is not saved with a run.
    #[inline(always)]
    pub(crate) fn check_memory(&self) -> Result<(), Fault> {
        if memory::may_exceed(self[Limit::Memory]) { self.check_much_memory() } else { Ok(()) }
    }

    #[inline(never)]
    fn check_much_memory(&self) -> Result<(), Fault> {
        let used = memory::megabytes_in_use();
        let allowed = memory::megabytes_allowed(self[Limit::Memory]);
        if used <= allowed.max(memory::ALWAYS_FINE) {
            return Ok(());
        }
        let mut limits = self.clone();
        limits.set(Limit::Memory, allowed);
        limits.check(Limit::Memory, used)
    }

    /// `culprit` continues the sentence, as in ", in the rule for p/1".
    #[cold]
    pub(crate) fn exceeded(&self, limit: Limit, culprit: &str) -> Fault {
        let (name, value, what) = (limit.name(), self[limit], limit.counts());
        Fault::fatal(format!("the limit `{name}` was hit: more than {value} {what}{culprit}"))
            .with_help(format!("if the program is right, raise it with `--limit {name}=N`"))
    }
}
