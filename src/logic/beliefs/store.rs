//! Beliefs in a checkpoint. Indexes are not stored: they are built again on first use.

use im::OrdSet;
use triomphe::Arc;

use super::BeliefBase;
use super::belief::{Belief, Detail};
use super::table::Table;
use crate::checkpoint::{Checked, Exporter, Identity, Importer, Stored, ensure, v2};
use crate::term::{Predicate, Term, sym};

const MISFILED: &str = "a belief is in the table of another predicate";

impl BeliefBase {
    pub(in crate::logic) fn load_tables(tables: &v2::Tables, into: &mut Importer) -> Checked {
        into.load(&tables.annotation_sets, |row, from| {
            from.import::<OrdSet<Term>, _>(row).map(Arc::new)
        })?;
        into.load(&tables.belief_tables, |row, from| {
            let beliefs: Vec<Belief> = from.import(&row.beliefs)?;
            let is_alike = |pair: &[Belief]| pair[0].head.predicate() == pair[1].head.predicate();
            ensure(beliefs.windows(2).all(is_alike), MISFILED)?;
            Ok(Arc::new(Table::restored(beliefs, row.last_order)))
        })?;
        into.load(&tables.belief_bases, |row, from| {
            let tables: Vec<(Predicate, Arc<Table>)> = from.import(row)?;
            for (predicate, table) in &tables {
                let first = table.iter().next();
                ensure(first.is_none_or(|it| it.head.predicate() == Some(*predicate)), MISFILED)?;
            }
            Ok(BeliefBase {
                selects: tables.iter().any(|(key, _)| key.functor == sym::SELECT_OPTION),
                tables: Arc::new(tables.into_iter().collect()),
                gained: 0,
                changed: false,
            })
        })
    }
}

/// Leaves out `gained`, which agents that share their beliefs do not share.
impl Stored<v2::BeliefBaseId> for BeliefBase {
    fn to_stored(&self, to: &mut Exporter) -> v2::BeliefBaseId {
        to.share(Identity::of(&*self.tables), |to| {
            let mut tables = Vec::from_iter(self.tables.iter());
            tables.sort_by_key(|(key, _)| **key);
            tables.into_iter().map(|(key, table)| (to.export(key), to.export(table))).collect()
        })
    }

    fn from_stored(stored: &v2::BeliefBaseId, from: &Importer) -> Checked<Self> {
        from.shared(*stored)
    }
}

impl Stored<v2::BeliefTableId> for Arc<Table> {
    fn to_stored(&self, to: &mut Exporter) -> v2::BeliefTableId {
        to.share(Identity::of(&**self), |to| v2::BeliefTable {
            beliefs: to.export_all(self.iter()),
            last_order: self.last_order(),
        })
    }

    fn from_stored(stored: &v2::BeliefTableId, from: &Importer) -> Checked<Self> {
        from.shared(*stored)
    }
}

impl Stored<v2::Belief> for Belief {
    fn to_stored(&self, to: &mut Exporter) -> v2::Belief {
        let (head, detail) = (to.export(&self.head), to.export(self.detail()));
        v2::Belief { order: self.order, head, detail }
    }

    fn from_stored(stored: &v2::Belief, from: &Importer) -> Checked<Self> {
        Ok(Belief::new(stored.order, from.import(&stored.head)?, from.import(&stored.detail)?))
    }
}

impl Stored<Option<v2::BeliefDetail>> for Detail {
    fn to_stored(&self, to: &mut Exporter) -> Option<v2::BeliefDetail> {
        match self {
            Detail::None => None,
            Detail::Rule(rule) => Some(v2::BeliefDetail::Rule(to.export(rule))),
            Detail::Annotations(all) => {
                let set = to.share(Identity::of(&**all), |to| to.export_all(all.iter()));
                Some(v2::BeliefDetail::Annotations(set))
            }
        }
    }

    fn from_stored(stored: &Option<v2::BeliefDetail>, from: &Importer) -> Checked<Self> {
        Ok(match stored {
            None => Detail::None,
            Some(v2::BeliefDetail::Rule(rule)) => Detail::Rule(from.import(rule)?),
            Some(v2::BeliefDetail::Annotations(set)) => Detail::Annotations(from.shared(*set)?),
        })
    }
}
