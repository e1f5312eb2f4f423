//! An agent's plans, indexed by trigger and kept in source order.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use triomphe::Arc;

use super::Plan;
use super::candidates::Candidates;
use crate::checkpoint::{Checked, Exporter, Identity, Importer, Stored, v2};
use crate::diagnostic::Place;
use crate::logic::{End, Fault, Functions, PredicateMap};
use crate::program::Origin;
use crate::term::{Annotations, PlanParts, Predicate, Symbol, Term, TriggerKind, sym};

pub(crate) const KQML_RECEIVED: Predicate = Predicate::new(sym::KQML_RECEIVED, 4);

const KINDS: usize = TriggerKind::TestState as usize + 1;

#[derive(Clone, Default)]
pub(crate) struct Library {
    pub functions: Functions,
    /// The files that were loaded, so that the debugger can reload them.
    pub sources: Vec<Origin>,
    plans: Vec<Arc<Plan>>,
    /// By kind. Each list also holds, in source order, the plans of its kind whose trigger is a variable.
    by_trigger: [PredicateMap<Candidates>; KINDS],
    /// Plans whose trigger is a variable, by kind.
    open: [Candidates; KINDS],
    counts: [u32; KINDS],
    by_label: FxHashMap<Predicate, Vec<Arc<Plan>>>,
    unnamed: u32,
    /// Whether the program has its own plans for `+!kqml_received`.
    pub(crate) handles_messages: bool,
    /// Whether it has plans for `+jag_sleeping` or `+jag_awaking`.
    pub(crate) watches_sleep: bool,
    /// How many plans there are for `^!` and `^?`.
    goal_watchers: u32,
    /// A checkpoint does not hold it.
    seal: Option<std::sync::Arc<Seal>>,
}

/// Goals whose plans are fixed: only those from certain files count, and none can come or go.
pub(crate) struct Seal {
    pub files: BTreeSet<std::sync::Arc<str>>,
    pub goals: BTreeSet<Predicate>,
}

impl Seal {
    const KINDS: [TriggerKind; 2] = [TriggerKind::Goal, TriggerKind::GoalFailed];

    pub(crate) fn trusts(&self, place: Option<Place>) -> bool {
        place.is_some_and(|place| self.files.contains(&place.span().file))
    }

    pub(crate) fn covers(&self, kind: TriggerKind, goal: Option<Predicate>) -> bool {
        Seal::KINDS.contains(&kind) && goal.is_some_and(|goal| self.goals.contains(&goal))
    }
}

fn insert(list: &mut Vec<Arc<Plan>>, plan: &Arc<Plan>, end: End) {
    list.insert(if end == End::Front { 0 } else { list.len() }, plan.clone());
}

impl Library {
    /// Every plan, in order.
    pub(crate) fn plans(&self) -> &[Arc<Plan>] {
        &self.plans
    }

    /// The plans whose trigger may match an event, in order.
    #[inline(always)]
    pub(crate) fn candidates(&self, kind: TriggerKind, predicate: &Predicate) -> &[Arc<Plan>] {
        if self.has_any(kind) { self.relevant(kind, predicate).plans() } else { &[] }
    }

    #[inline(always)]
    pub(crate) fn relevant(&self, kind: TriggerKind, predicate: &Predicate) -> &Candidates {
        match self.by_trigger[kind as usize].get(predicate) {
            Some(candidates) => candidates,
            None => &self.open[kind as usize],
        }
    }

    #[inline(always)]
    pub(crate) fn has_any(&self, kind: TriggerKind) -> bool {
        self.counts[kind as usize] > 0
    }

    #[inline(always)]
    pub(crate) fn watches_goals(&self) -> bool {
        self.goal_watchers > 0
    }

    fn recount(&mut self, kind: TriggerKind, change: i32) {
        self.counts[kind as usize] = self.counts[kind as usize].wrapping_add_signed(change);
        let states = [TriggerKind::GoalState, TriggerKind::TestState];
        self.goal_watchers = states.iter().map(|kind| self.counts[*kind as usize]).sum();
    }

    #[inline(always)]
    pub(crate) fn has_relevant(&self, kind: TriggerKind, predicate: &Predicate) -> bool {
        self.has_any(kind) && self.has_plan_for(kind, predicate)
    }

    #[inline(never)]
    fn has_plan_for(&self, kind: TriggerKind, predicate: &Predicate) -> bool {
        self.candidates(kind, predicate).iter().any(|plan| plan.is_for(predicate))
    }

    pub(crate) fn seal(&mut self, seal: std::sync::Arc<Seal>) {
        for (kind, goal) in
            seal.goals.iter().flat_map(|goal| Seal::KINDS.map(|kind| (kind as usize, *goal)))
        {
            let plans = self.by_trigger[kind].get_or_insert_with(goal, || self.open[kind].clone());
            plans.plans_mut().retain(|plan| seal.trusts(plan.source.place()));
        }
        self.seal = Some(seal);
    }

    pub(crate) fn is_sealed(&self, kind: TriggerKind, goal: Option<Predicate>) -> bool {
        self.seal.as_ref().is_some_and(|seal| seal.covers(kind, goal))
    }

    /// Whether code at this place may end a sealed goal.
    pub(crate) fn trusts(&self, place: Option<Place>) -> bool {
        self.seal.as_ref().is_none_or(|seal| seal.trusts(place))
    }

    /// The plan with this label, whatever the annotations.
    pub(crate) fn labelled(&self, label: &Term) -> Option<&Arc<Plan>> {
        let same = |plan: &&Arc<Plan>| plan.label().is_some_and(|own| own.args() == label.args());
        self.by_label.get(&label.predicate()?)?.iter().find(same)
    }

    /// Adds a stored plan term, with `source(origin)` on its label unless that has a source. If the
    /// plan is already there under the same label, only the source is added.
    pub(crate) fn add(&mut self, term: &Term, origin: &Term, end: End) -> Result<(), Fault> {
        let not_a_plan = || Fault::wrong_arguments(format!("`{}` is not a plan", term.brief()));
        let parts = term.as_plan().ok_or_else(not_a_plan)?;
        let is_named = |label: &Term| label.is_literal() && label.functor() != Some(sym::UNNAMED);
        let mut label = parts.label.clone().filter(is_named).unwrap_or_else(|| {
            let annotations = parts.label.as_ref().map(|label| label.annotations().clone());
            self.fresh_label().with_annotations(annotations.unwrap_or_default())
        });
        if !label.annotations().has_source() {
            label = label.annotated(Term::compound(sym::SOURCE, [origin.clone()]));
        }
        // Each agent numbers its unnamed plans from 1, so a label from another agent may be in use
        // here.
        while let Some(name) = label.functor().filter(|name| name.as_str().starts_with("p__"))
            && let Some(present) = self.labelled(&label)
            && !present.source.is_same_plan(term)
        {
            let other = Term::atom(format!("{name}_").as_str());
            label = other.with_annotations(label.annotations().clone());
        }
        if let Some(present) = self.labelled(&label).cloned() {
            if !present.source.is_same_plan(term) {
                let message =
                    format!("another plan already has the label `{}`", label.without_annotations());
                return Err(Fault::internal_action(message));
            }
            let had = present.label().map(|own| own.annotations().clone()).unwrap_or_default();
            self.relabel(&present, had.union(&label.annotations().keeping(Term::is_source)));
            return Ok(());
        }
        let labelled = Term::plan(PlanParts { label: Some(label), ..parts });
        let plan = Plan::compile(&labelled, &self.functions).ok_or_else(not_a_plan)?;
        if !self.is_sealed(plan.kind, plan.predicate) {
            self.file(&Arc::new(plan), end);
        }
        Ok(())
    }

    fn fresh_label(&mut self) -> Term {
        loop {
            self.unnamed += 1;
            let label = Term::Atom(Symbol::new(&format!("p__{}", self.unnamed)));
            if self.labelled(&label).is_none() {
                return label;
            }
        }
    }

    /// Removes a source from the plan with this label, and the plan itself if no source is left.
    pub(crate) fn remove(&mut self, label: &Term, origin: &Term) {
        let plan = self.labelled(label).filter(|it| !self.is_sealed(it.kind, it.predicate));
        let Some(plan) = plan.cloned() else { return };
        let had = plan.label().map(|own| own.annotations().clone()).unwrap_or_default();
        let left =
            had.keeping(|annotation| !annotation.is_source() || annotation.args()[0] != *origin);
        if left.has_source() {
            self.relabel(&plan, left);
        } else {
            self.substitute(&plan, None);
        }
    }

    fn relabel(&mut self, plan: &Arc<Plan>, annotations: Annotations) {
        let Some(parts) = plan.source.as_plan() else { return };
        let label = parts.label.as_ref().map(|label| label.with_annotations(annotations));
        let changed = Plan::compile(&Term::plan(PlanParts { label, ..parts }), &self.functions);
        self.substitute(plan, changed.map(Arc::new));
    }

    fn substitute(&mut self, old: &Arc<Plan>, new: Option<Arc<Plan>>) {
        let swap = |list: &mut Vec<Arc<Plan>>| {
            if let Some(at) = list.iter().position(|plan| Arc::ptr_eq(plan, old)) {
                list.splice(at..=at, new.clone());
            }
        };
        swap(&mut self.plans);
        swap(self.open[old.kind as usize].plans_mut());
        let of_its_kind = &mut self.by_trigger[old.kind as usize];
        match old.predicate {
            Some(predicate) => {
                of_its_kind.get_mut(&predicate).into_iter().for_each(|it| swap(it.plans_mut()))
            }
            None => of_its_kind.iter_mut().for_each(|(_, it)| swap(it.plans_mut())),
        }
        old.label()
            .and_then(|label| self.by_label.get_mut(&label.predicate()?))
            .into_iter()
            .for_each(swap);
        self.recount(old.kind, -i32::from(new.is_none()));
    }

    fn file(&mut self, plan: &Arc<Plan>, end: End) {
        insert(&mut self.plans, plan, end);
        self.recount(plan.kind, 1);
        if let Some(label) = plan.label().and_then(Term::predicate) {
            self.by_label.entry(label).or_default().push(plan.clone());
        }
        let open = &mut self.open[plan.kind as usize];
        let of_its_kind = &mut self.by_trigger[plan.kind as usize];
        let Some(predicate) = plan.predicate else {
            insert(open.plans_mut(), plan, end);
            let is_sealed =
                |goal| self.seal.as_ref().is_some_and(|it| it.covers(plan.kind, Some(goal)));
            let unsealed = of_its_kind.iter_mut().filter(|(goal, _)| !is_sealed(**goal));
            return unsealed.for_each(|(_, list)| insert(list.plans_mut(), plan, end));
        };
        insert(of_its_kind.get_or_insert_with(predicate, || open.clone()).plans_mut(), plan, end);
        self.handles_messages |= predicate == KQML_RECEIVED;
        self.watches_sleep |= [sym::JAG_SLEEPING, sym::JAG_AWAKING].contains(&predicate.functor);
    }
}

impl Library {
    /// Imports the plans and libraries of a checkpoint.
    pub(crate) fn load_tables(tables: &v2::Tables, into: &mut Importer) -> Checked {
        into.load(&tables.plans, Plan::recompile)?;
        into.load(&tables.libraries, |row, from| {
            let mut library = Library {
                functions: from.import(&row.functions)?,
                sources: from.import(&row.sources)?,
                unnamed: row.last_label,
                handles_messages: row.handles_messages,
                watches_sleep: row.watches_sleep,
                ..Library::default()
            };
            for plan in &row.plans {
                library.file(&from.import(plan)?, End::Back);
            }
            Ok(Arc::new(library))
        })
    }
}

impl Stored<v2::LibraryId> for Arc<Library> {
    fn to_stored(&self, to: &mut Exporter) -> v2::LibraryId {
        to.share(Identity::of(&**self), |to| v2::Library {
            plans: to.export(&self.plans),
            functions: to.export(&self.functions),
            sources: to.export(&self.sources),
            last_label: self.unnamed,
            handles_messages: self.handles_messages,
            watches_sleep: self.watches_sleep,
        })
    }

    fn from_stored(stored: &v2::LibraryId, from: &Importer) -> Checked<Self> {
        from.shared(*stored)
    }
}
