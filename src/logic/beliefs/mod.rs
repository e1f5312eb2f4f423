//! The belief base: adding and removing facts and rules, source by source.

pub(super) mod belief;
mod big;
mod clauses;
mod columns;
mod counts;
mod fact;
mod key;
mod store;
pub(super) mod table;
mod tables;

use std::ops::ControlFlow;

use triomphe::Arc;

use super::store::RuleInputs;
use super::unify::NO_FRESH_CELLS;
use super::{Base, Bindings, Compiler, Fault, Functions, Limit, Limits, Parameters};
use crate::term::{Annotations, Compound, Predicate, Symbol, Term, sym};
use belief::{Belief, Detail, Rule, sender};
use table::Table;
use tables::Tables;

pub(crate) use clauses::Clauses;

/// Where a new belief or plan goes among those of its kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum End {
    Front,
    Back,
}

/// Clones are copy-on-write, one predicate at a time.
#[derive(Clone, Default)]
pub(crate) struct BeliefBase {
    tables: Arc<Tables>,
    /// Whether `select__option` has a table. Cached because every plan selection checks it.
    selects: bool,
    /// Facts added minus facts removed, since the program was loaded.
    pub gained: i32,
    /// Set by every change, and cleared only by whoever wants to know.
    pub changed: bool,
}

/// A predicate's table at one moment. While the snapshot exists, a change copies the table.
#[derive(Clone)]
pub(crate) struct TableSnapshot(Option<Arc<Table>>);

impl TableSnapshot {
    pub(crate) fn is_same(&self, other: &TableSnapshot) -> bool {
        self.0.as_ref().map(Arc::as_ptr) == other.0.as_ref().map(Arc::as_ptr)
    }
}

/// [`Arc::make_mut`], without a call unless there is something to copy.
#[inline(always)]
fn unshared<T: Clone>(shared: &mut Arc<T>) -> &mut T {
    if !shared.is_unique() {
        return Arc::make_mut(shared);
    }
    Arc::get_mut(shared).expect("it is unique")
}

impl BeliefBase {
    #[inline(always)]
    pub(in crate::logic) fn table(&self, predicate: &Predicate) -> Option<&Table> {
        self.tables.get(predicate).map(|table| &**table)
    }

    pub(crate) fn clauses(&self, predicate: &Predicate) -> Option<super::Clauses> {
        self.tables.get(predicate).filter(|table| table.len() > 0).cloned().map(super::Clauses)
    }

    /// Whether one is a clone of the other, and neither has changed since.
    pub(crate) fn is_clone_of(&self, other: &BeliefBase) -> bool {
        Arc::ptr_eq(&self.tables, &other.tables)
    }

    pub(crate) fn snapshot(&self, predicate: &Predicate) -> TableSnapshot {
        TableSnapshot(self.tables.get(predicate).cloned())
    }

    /// True only if the predicate is certain to have the same answers as at the snapshot. One with
    /// a rule might not.
    pub(crate) fn is_unchanged(
        &self,
        predicate: &Predicate,
        TableSnapshot(then): &TableSnapshot,
    ) -> bool {
        match (self.tables.get(predicate), then) {
            (Some(now), Some(then)) => Arc::ptr_eq(now, then) && now.holds_only_simple_facts(),
            (now, then) => now.is_none() && then.is_none(),
        }
    }

    /// The facts added since the snapshot, if nothing else can have given the predicate an answer
    /// that it did not have then, to a query without annotations.
    pub(crate) fn added_since(
        &self,
        predicate: &Predicate,
        TableSnapshot(then): &TableSnapshot,
    ) -> Option<impl Iterator<Item = &Term> + use<'_>> {
        let (now, last_order) =
            (self.table(predicate), then.as_ref().map_or(0, |it| it.last_order()));
        let added = now.into_iter().flat_map(move |table| table.added_since(last_order));
        now.is_none_or(Table::holds_only_simple_facts).then(|| added.map(|belief| &belief.head))
    }

    #[inline(always)]
    pub(crate) fn exceed(&self, limits: &Limits) -> bool {
        self.gained.max(0) as usize > limits[Limit::Beliefs]
    }

    #[inline(always)]
    pub(crate) fn may_select_options(&self) -> bool {
        self.selects
    }

    #[inline(always)]
    fn entry(&mut self, predicate: Predicate) -> &mut Arc<Table> {
        self.changed = true;
        self.selects |= predicate.functor == sym::SELECT_OPTION;
        unshared(&mut self.tables).entry(&predicate)
    }

    #[inline(always)]
    fn table_mut(&mut self, predicate: Predicate) -> &mut Table {
        unshared(self.entry(predicate))
    }

    /// Prepares for many copies to be made, so that each stays small when it changes.
    pub(crate) fn consolidate(&mut self) {
        Arc::make_mut(&mut self.tables).consolidate();
    }

    #[inline(always)]
    fn take(&mut self, predicate: Predicate, order: i64) -> Option<Belief> {
        self.gained -= 1;
        self.table_mut(predicate).remove(order)
    }

    #[inline]
    pub(crate) fn has(&self, predicate: &Predicate) -> bool {
        self.table(predicate).is_some_and(|table| table.len() > 0)
    }

    /// The predicates that have facts or rules, sorted.
    pub(crate) fn predicates(&self) -> Vec<Predicate> {
        let mut predicates: Vec<_> =
            self.tables.iter().filter(|(_, table)| table.len() > 0).map(|(key, _)| *key).collect();
        predicates.sort();
        predicates
    }

    /// The first ground fact with this name, of the lowest arity that has one.
    pub(crate) fn fact_named(&self, name: Symbol) -> Option<&Term> {
        let named = self.tables.iter().filter(|(key, _)| **key == Predicate::new(name, key.arity));
        let facts = named.filter_map(|(_, table)| {
            table.iter().find(|belief| !matches!(belief.detail(), Detail::Rule(_)))
        });
        facts.map(|belief| &belief.head).min_by_key(|fact| fact.args().len())
    }

    /// Every rule as it was written, in no particular order.
    pub(crate) fn rules(&self) -> impl Iterator<Item = &Term> {
        let tables = self.tables.iter().filter(|(_, table)| !table.holds_only_simple_facts());
        tables.flat_map(|(_, table)| table.iter()).filter_map(Belief::rule).map(|rule| &rule.source)
    }

    /// Takes the table that another belief base has for a predicate, and shares its memory.
    pub(crate) fn share(&mut self, predicate: Predicate, TableSnapshot(table): &TableSnapshot) {
        if let Some(table) = table {
            *self.entry(predicate) = table.clone();
        }
    }

    /// The facts and rules of a predicate, in query order.
    pub(crate) fn of(&self, predicate: &Predicate) -> impl Iterator<Item = &Belief> + use<'_> {
        self.table(predicate).into_iter().flat_map(Table::iter)
    }

    /// Adds a stored literal, or merges its annotations into the existing fact. Returns the literal
    /// with only the new annotations, or `None` if nothing changed.
    pub(crate) fn add(&mut self, literal: Term, end: End) -> Option<Term> {
        self.add_and_report(literal, end, Term::clone, |literal, new| literal.with_annotations(new))
    }

    /// Like [`BeliefBase::add`], but only returns whether anything changed.
    pub(crate) fn insert(&mut self, literal: Term, end: End) -> bool {
        self.add_and_report(literal, end, |_| (), |_, _| ()).is_some()
    }

    #[inline(always)]
    fn add_and_report<T>(
        &mut self,
        literal: Term,
        end: End,
        added: impl FnOnce(&Term) -> T,
        merged: impl FnOnce(&Term, Annotations) -> T,
    ) -> Option<T> {
        let had_changed = self.changed;
        let table = self.table_mut(literal.predicate()?);
        let same = table.scan(i64::MIN, literal.args(), |entry| {
            match entry.head.args() == literal.args() && entry.rule().is_none() {
                true => ControlFlow::Break(entry),
                false => ControlFlow::Continue(()),
            }
        });
        if let Some(entry) = same {
            if let (Annotations::Source(had), Annotations::Source(new)) =
                (entry.head.annotations(), literal.annotations())
                && had == new
            {
                self.changed = had_changed;
                return None;
            }
            let order = entry.order;
            let new = table.update(order, |belief| belief.merge(literal.annotations()))?;
            self.changed = had_changed || !new.is_empty();
            return (!new.is_empty()).then(|| merged(&literal, new));
        }
        let report = added(&literal);
        table.push(Belief::fact(0, literal), end == End::Front);
        self.gained += 1;
        Some(report)
    }

    /// Compiles and adds a stored rule, unless it is already present.
    pub(crate) fn add_rule(&mut self, rule: &Term, functions: &Functions, end: End) {
        let Some((head, body)) = rule.as_rule() else { return };
        let Some(predicate) = head.predicate() else { return };
        if self.position_of_rule(rule).is_some() {
            return;
        }
        let mut compiler = Compiler::new(functions, rule.slot_count());
        let (head, body) = compiler.rule(head, body);
        let inputs = RuleInputs::Rule(functions.clone());
        let compiled = Rule {
            source: rule.clone(),
            slots: compiler.slots(),
            parameters: Parameters::of(&head),
            body,
            inputs,
        };
        let rule = Belief::new(0, head, Detail::Rule(Arc::new(compiled)));
        self.table_mut(predicate).push(rule, end == End::Front);
    }

    fn position_of_rule(&self, rule: &Term) -> Option<(Predicate, i64)> {
        let (head, _) = rule.as_rule()?;
        let predicate = head.predicate()?;
        let order = self.table(&predicate)?.scan(i64::MIN, head.args(), |entry| {
            match entry.rule().is_some_and(|other| other.source == *rule) {
                true => ControlFlow::Break(entry.order),
                false => ControlFlow::Continue(()),
            }
        })?;
        Some((predicate, order))
    }

    pub(crate) fn remove_rule(&mut self, rule: &Term) {
        if let Some((predicate, order)) = self.position_of_rule(rule) {
            self.table_mut(predicate).remove(order);
        }
    }

    /// Removes the annotations of a resolved `pattern` from the first fact that matches it, and the
    /// fact itself if no source is left. Binds the pattern, and returns what was removed.
    pub(crate) fn remove(
        &mut self,
        pattern: &Term,
        bindings: &mut Bindings,
    ) -> Result<Option<Term>, Fault> {
        let Some(predicate) = pattern.predicate() else { return Ok(None) };
        let Some(table) = self.table(&predicate) else { return Ok(None) };
        let mark = bindings.mark();
        if let (Some(facts), Annotations::Source(wanted)) = (table.small(), pattern.annotations())
            && table.holds_only_simple_facts()
        {
            for fact in facts {
                if bindings.match_fact((pattern, Base::ZERO), &fact.head, NO_FRESH_CELLS, false)?
                    && matches!(fact.head.annotations(), Annotations::Source(had) if had == wanted)
                {
                    return Ok(self.take(predicate, fact.order).map(|belief| belief.head));
                }
                bindings.undo(mark);
            }
            return Ok(None);
        }
        let found = table.scan_by_sender(
            i64::MIN,
            pattern.args(),
            sender(pattern, Base::ZERO, bindings),
            |entry| match entry.matching(pattern, bindings) {
                Ok(None) => {
                    bindings.undo(mark);
                    ControlFlow::Continue(())
                }
                Ok(Some(named)) => ControlFlow::Break(Ok((entry, named))),
                Err(fault) => ControlFlow::Break(Err(fault)),
            },
        );
        let Some((entry, named)) = found.transpose()? else { return Ok(None) };
        let order = entry.order;
        if let (Annotations::Source(_), Annotations::Source(_)) = (&named, entry.head.annotations())
        {
            return Ok(self.take(predicate, order).map(|belief| belief.head));
        }
        let removed = entry.head.with_annotations(named.clone());
        if self.table_mut(predicate).update(order, |belief| belief.strip(&named)) == Some(false) {
            self.take(predicate, order);
        }
        Ok(Some(removed))
    }

    /// Removes the first fact if it is simple, and has exactly this source.
    pub(crate) fn remove_first_plain(
        &mut self,
        predicate: Predicate,
        source: &Annotations,
    ) -> Option<Term> {
        let first = self.table(&predicate)?.iter().next().filter(|it| it.is_simple())?;
        match (first.head.annotations(), source) {
            (Annotations::Source(had), Annotations::Source(wanted)) if had == wanted => {
                self.take(predicate, first.order).map(|belief| belief.head)
            }
            _ => None,
        }
    }

    /// `-+` in place, of an evaluated literal with one source and no argument in a namespace, which
    /// becomes the fact that was removed. It must not be `select__option`. False declines.
    #[inline(always)]
    pub(crate) fn swap_first(&mut self, predicate: &Predicate, literal: &mut Compound) -> bool {
        self.changed = true;
        unshared(unshared(&mut self.tables).entry(predicate)).swap_first(literal)
    }

    /// Removes and returns every fact that a resolved `pattern` matches, whatever its other
    /// sources. Binds nothing.
    pub(crate) fn abolish(
        &mut self,
        pattern: &Term,
        bindings: &mut Bindings,
    ) -> Result<Vec<Term>, Fault> {
        let Some(predicate) = pattern.predicate() else { return Ok(Vec::new()) };
        let Some(table) = self.table(&predicate) else { return Ok(Vec::new()) };
        let mark = bindings.mark();
        let mut doomed = Vec::new();
        let fault = table.scan_by_sender(
            i64::MIN,
            pattern.args(),
            sender(pattern, Base::ZERO, bindings),
            |entry| {
                let outcome = entry.matching(pattern, bindings);
                bindings.undo(mark);
                match outcome {
                    Ok(matched) => doomed.extend(matched.map(|_| entry.order)),
                    Err(fault) => return ControlFlow::Break(fault),
                }
                ControlFlow::Continue(())
            },
        );
        if let Some(fault) = fault {
            return Err(fault);
        }
        let remove = |order| self.take(predicate, order).map(|belief| belief.to_term());
        Ok(doomed.into_iter().filter_map(remove).collect())
    }
}
