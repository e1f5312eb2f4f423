//! Shared values. Each is written in full where it first occurs, and after that as a number.
//!
//! Each type has its own numbers, given in the order in which its values are completed. Except for
//! terms, these are the rows that the values get in the tables of version 2.

use super::Reader;
use crate::checkpoint::v2::{
    Belief, BeliefBaseId, BeliefDetail, BeliefTable, BeliefTableId, CallForBids, CallId, Compound,
    Function, Id, Library, LibraryId, Origin, Place, PlaceId, Plan, PlanId, Predicate, Rule,
    RuleId, RuleKind, SymbolId, Term, TermId,
};
use crate::checkpoint::{Checked, ensure, row};

const MALFORMED_TERM: &str = "a term is malformed";

impl Reader<'_> {
    fn shared<I: Id>(&mut self, read: fn(&mut Self) -> Checked<I::Row>) -> Checked<I> {
        if self.variant(2)? == 0 {
            let row = read(self)?;
            return Ok(self.tables.push(row));
        }
        let id = I::new(self.count()?);
        self.tables.get(id).map(|_| id)
    }

    pub(super) fn symbol(&mut self) -> Checked<SymbolId> {
        self.shared(Self::text)
    }

    pub(super) fn place(&mut self) -> Checked<Option<PlaceId>> {
        self.option(|r| {
            r.shared(|r| {
                Ok(Place {
                    file: r.text()?,
                    line: r.plain()?,
                    column: r.plain()?,
                    length: r.plain()?,
                })
            })
        })
    }

    /// A list of nodes. The children of a node come before it, the last child first.
    pub(super) fn term(&mut self) -> Checked<TermId> {
        let mut built = Vec::new();
        for _ in 0..self.length()? {
            let node = self.node(&mut built)?;
            built.push(node);
        }
        ensure(built.len() == 1, MALFORMED_TERM)?;
        Ok(built[0])
    }

    fn node(&mut self, built: &mut Vec<TermId>) -> Checked<TermId> {
        let mut child = || built.pop().ok_or(MALFORMED_TERM);
        let term = match self.variant(8)? {
            0 => Term::Nil,
            1 => Term::Number(f64::from_bits(self.plain()?)),
            2 => Term::Atom(self.symbol()?),
            3 => Term::Variable { number: self.plain()?, name: self.symbol()? },
            4 => Term::String(self.text()?),
            5 => Term::Cons { head: child()?, tail: child()? },
            6 => Term::Compound(Compound {
                functor: self.symbol()?,
                namespace: Some(self.symbol()?),
                negated: self.plain()?,
                place: self.place()?,
                args: (0..self.count()?).map(|_| child()).collect::<Result<_, _>>()?,
                source: self.option(Self::symbol)?,
                annotations: self.plain::<bool>()?.then(child).transpose()?,
            }),
            _ => {
                let number = self.count()?;
                return row(&self.nodes, number, TermId::NAME).copied();
            }
        };
        let is_numbered = matches!(term, Term::Cons { .. } | Term::Compound(_));
        let id = self.tables.push(term);
        self.nodes.extend(is_numbered.then_some(id));
        Ok(id)
    }

    pub(super) fn predicate(&mut self) -> Checked<Predicate> {
        Ok(Predicate {
            namespace: self.symbol()?,
            functor: self.symbol()?,
            negated: self.plain()?,
            arity: self.plain()?,
        })
    }

    fn functions(&mut self) -> Checked<Vec<Function>> {
        self.list(|r| Ok(Function { name: r.symbol()?, arity: r.plain()?, rule: r.symbol()? }))
    }

    pub(super) fn rule(&mut self) -> Checked<RuleId> {
        self.shared(|r| {
            let source = r.term()?;
            let (kind, functions) = match r.variant(3)? {
                0 => (RuleKind::Fact, Vec::new()),
                1 => (RuleKind::Rule, r.functions()?),
                _ => (RuleKind::Formula { cells: r.plain()? }, r.functions()?),
            };
            Ok(Rule { source, kind, functions, slots: r.plain()?, instructions: r.count()? })
        })
    }

    fn belief(&mut self) -> Checked<Belief> {
        Ok(Belief {
            order: self.plain()?,
            head: self.term()?,
            detail: match self.variant(3)? {
                0 => None,
                1 => Some(BeliefDetail::Rule(self.rule()?)),
                _ => Some(BeliefDetail::Annotations(self.shared(|r| r.list(Self::term))?)),
            },
        })
    }

    fn belief_table(&mut self) -> Checked<BeliefTableId> {
        self.shared(|r| Ok(BeliefTable { beliefs: r.list(Self::belief)?, last_order: r.plain()? }))
    }

    pub(super) fn belief_base(&mut self) -> Checked<BeliefBaseId> {
        self.shared(|r| r.list(|r| Ok((r.predicate()?, r.belief_table()?))))
    }

    pub(super) fn plan(&mut self) -> Checked<PlanId> {
        self.shared(|r| {
            let (source, variables, functions) = (r.term()?, r.plain()?, r.functions()?);
            let inline = r.option(Self::place)?;
            Ok(Plan {
                source,
                variables,
                functions,
                inline: inline.is_some(),
                run_at: inline.flatten(),
                slots: r.plain()?,
                steps: r.count()?,
            })
        })
    }

    pub(super) fn library(&mut self) -> Checked<LibraryId> {
        self.shared(|r| {
            Ok(Library {
                functions: r.functions()?,
                sources: r
                    .list(|r| Ok(Origin { file: r.text()?, namespace: r.option(Self::symbol)? }))?,
                plans: r.list(Self::plan)?,
                last_label: r.plain()?,
                handles_messages: r.plain()?,
                watches_sleep: r.plain()?,
            })
        })
    }

    pub(super) fn call(&mut self) -> Checked<CallId> {
        self.shared(|r| {
            Ok(CallForBids {
                auctioneer: r.symbol()?,
                id: r.plain()?,
                views: r.list(Self::symbol)?,
                assignments: r.list(Self::term)?,
                allocations: r.list(|r| r.list(Self::plain))?,
                space: None,
            })
        })
    }
}
