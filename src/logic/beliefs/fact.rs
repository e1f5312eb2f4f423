//! One fact: making it, matching it, and changing its annotations.

use triomphe::Arc;

use super::belief::{Belief, Detail, Rule};
use crate::logic::store::RuleInputs;
use crate::logic::unify::NO_FRESH_CELLS;
use crate::logic::{Base, Bindings, Fault, Parameters, Query, clashes};
use crate::term::{Annotations, Term, VarSlot};

/// Above this count, a fact's annotations move to a set with sublinear insertion.
const FEW_ANNOTATIONS: usize = 16;

impl Belief {
    #[inline(always)]
    pub(super) fn fact(order: i64, literal: Term) -> Belief {
        if literal.is_ground() {
            Belief::new(order, literal, Detail::None)
        } else {
            Belief::general(order, literal)
        }
    }

    #[inline(never)]
    fn general(order: i64, literal: Term) -> Belief {
        let rule = Rule {
            source: literal.clone(),
            slots: literal.slot_count(),
            parameters: Parameters::of(&literal),
            body: Query::default(),
            inputs: RuleInputs::Fact,
        };
        Belief::new(order, literal, Detail::Rule(Arc::new(rule)))
    }

    /// Adds annotations and returns those that are new.
    pub(super) fn merge(&mut self, annotations: &Annotations) -> Annotations {
        if let Some(all) = self.many_annotations_mut() {
            return Annotations::new(
                annotations.to_vec().into_iter().filter(|item| all.insert(item.clone()).is_none()),
            );
        }
        let new = annotations.without(self.head.annotations());
        let merged = self.head.with_annotations(self.head.annotations().union(&new));
        let all = merged.annotations().to_vec();
        if all.len() > FEW_ANNOTATIONS && merged.is_ground() {
            let detail = Detail::Annotations(Arc::new(all.into_iter().collect()));
            *self = Belief::new(self.order, merged.without_annotations(), detail);
        } else {
            *self = Belief::fact(self.order, merged);
        }
        new
    }

    /// Removes annotations and returns whether a source is left.
    pub(super) fn strip(&mut self, annotations: &Annotations) -> bool {
        if let Some(all) = self.many_annotations_mut() {
            annotations.to_vec().iter().for_each(|item| drop(all.remove(item)));
            return all.iter().any(Term::is_source);
        }
        *self = Belief::fact(
            self.order,
            self.head.with_annotations(self.head.annotations().without(annotations)),
        );
        self.head.annotations().has_source()
    }

    /// A superset of the annotations that can match one of the `wanted` ones.
    pub(in crate::logic) fn annotations_for(&self, wanted: &Term) -> Vec<Term> {
        let Detail::Annotations(all) = self.detail() else {
            return self.head.annotations().to_vec();
        };
        if !wanted.is_ground() {
            return all.iter().cloned().collect();
        }
        // A term sorts just before its annotated forms.
        let like = |item: &Term| {
            let bare = item.without_annotations();
            all.range(bare.clone()..).take_while(move |other| other.without_annotations() == bare)
        };
        wanted.items().flat_map(like).cloned().collect()
    }

    /// Unifies `pattern` with this fact, and returns the fact's annotations that the pattern
    /// matched.
    #[inline(always)]
    pub(super) fn matching(
        &self,
        pattern: &Term,
        bindings: &mut Bindings,
    ) -> Result<Option<Annotations>, Fault> {
        if let (Detail::None, Annotations::Source(had), Annotations::Source(wanted)) =
            (self.detail(), self.head.annotations(), pattern.annotations())
        {
            let matches =
                bindings.match_fact((pattern, Base::ZERO), &self.head, NO_FRESH_CELLS, false)?;
            return Ok((matches && had == wanted).then_some(Annotations::Source(*had)));
        }
        self.matching_annotations(pattern, bindings)
    }

    #[inline(never)]
    fn matching_annotations(
        &self,
        pattern: &Term,
        bindings: &mut Bindings,
    ) -> Result<Option<Annotations>, Fault> {
        if self.rule().is_some() || clashes(bindings, pattern.args(), Base::ZERO, self.head.args())
        {
            return Ok(None);
        }
        let base = bindings.allocate(self.slots());
        if !bindings.unify_literals(
            (pattern, Base::ZERO),
            (&self.head, base),
            base.first_cell(),
            false,
        )? {
            return Ok(None);
        }
        match (pattern.annotations(), self.head.annotations()) {
            (Annotations::None, _) => Ok(Some(Annotations::None)),
            (Annotations::Source(a), Annotations::Source(b)) => {
                Ok((a == b).then_some(Annotations::Source(*a)))
            }
            (wanted, _) => {
                let wanted = bindings.resolve(&wanted.to_list(), Base::ZERO)?;
                let had = self.annotations_for(&wanted);
                let had: Vec<Term> = had.iter().map(|item| bindings.view(item, base)).collect();
                let Some(choice) = bindings.annotation_choices(&wanted, &had, 1)?.pop() else {
                    return Ok(None);
                };
                bindings.unify(&wanted, Base::ZERO, &choice, Base::ZERO)?;
                let stored = |item: &Term| {
                    item.replace_variables(|cell, name| {
                        Term::Variable(VarSlot(cell.0.saturating_sub(base.0)), name)
                    })
                };
                Ok(Some(Annotations::new(choice.items().take(wanted.items().count()).map(stored))))
            }
        }
    }
}
