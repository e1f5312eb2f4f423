//! Counts of the work that plans, rules and agents do, for `--profile`.

use rustc_hash::FxHashMap;

use crate::agent::AgentId;
use crate::diagnostic::Place;
use crate::logic::Rule;
use crate::plan::Plan;
use crate::term::Term;

/// Where a plan or rule was written, and its trigger or head. Copies of one clause count as one.
pub(crate) type Clause = (Option<Place>, Term);

#[derive(Clone, Copy, Default)]
pub(crate) struct Counts {
    /// How often a plan's trigger was matched against an event.
    pub tried: u64,
    pub chosen: u64,
    pub steps: u64,
    /// How often a rule's body was entered.
    pub calls: u64,
}

impl std::ops::AddAssign for Counts {
    fn add_assign(&mut self, other: Counts) {
        self.tried += other.tried;
        self.chosen += other.chosen;
        self.steps += other.steps;
        self.calls += other.calls;
    }
}

#[derive(Default)]
pub(crate) struct Profile {
    pub plans: FxHashMap<Clause, Counts>,
    pub rules: FxHashMap<Clause, Counts>,
    pub agents: FxHashMap<AgentId, Counts>,
}

impl Profile {
    #[cold]
    pub(in crate::agent) fn plan(&mut self, agent: AgentId, plan: &Plan, work: Counts) {
        let heading =
            plan.source.as_plan().map_or_else(|| plan.source.clone(), |parts| parts.trigger);
        *self.plans.entry((plan.source.place(), heading)).or_default() += work;
        *self.agents.entry(agent).or_default() += work;
    }

    #[cold]
    pub(in crate::agent) fn rule(&mut self, agent: AgentId, rule: &Rule) {
        let Some((head, _)) = rule.source.as_rule() else { return };
        let call = Counts { calls: 1, ..Counts::default() };
        *self.rules.entry((rule.source.place(), head.clone())).or_default() += call;
        *self.agents.entry(agent).or_default() += call;
    }

    pub(crate) fn absorb(&mut self, other: Profile) {
        other
            .plans
            .into_iter()
            .for_each(|(key, counts)| *self.plans.entry(key).or_default() += counts);
        other
            .rules
            .into_iter()
            .for_each(|(key, counts)| *self.rules.entry(key).or_default() += counts);
        other
            .agents
            .into_iter()
            .for_each(|(key, counts)| *self.agents.entry(key).or_default() += counts);
    }
}
