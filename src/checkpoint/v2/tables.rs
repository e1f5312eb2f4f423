//! What may be shared in memory. Each value is one row of a table, and others refer to its index.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{records, variants};
use crate::checkpoint::{Checked, row};

/// The index of a row in one of the [`Tables`].
pub(crate) trait Id: Copy {
    type Row;
    /// What a message calls one row.
    const NAME: &str;
    fn new(index: u32) -> Self;
    fn index(self) -> u32;
    fn table(tables: &Tables) -> &Vec<Self::Row>;
    fn table_mut(tables: &mut Tables) -> &mut Vec<Self::Row>;
}

impl Tables {
    pub(crate) fn push<I: Id>(&mut self, row: I::Row) -> I {
        let table = I::table_mut(self);
        table.push(row);
        I::new(table.len() as u32 - 1)
    }

    pub(crate) fn get<I: Id>(&self, id: I) -> Checked<&I::Row> {
        row(I::table(self), id.index(), I::NAME)
    }
}

macro_rules! tables {
    ($($table:ident: $row:ty, $id:ident, $name:literal;)*) => {
        records! {
            /// A row refers only to the tables above its own, and a term also to earlier terms.
            #[derive(Default)]
            struct Tables {} optional { $($table: Vec<$row>,)* }
        }
        $(
            #[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
            #[serde(transparent)]
            pub(crate) struct $id(u32);

            impl Id for $id {
                type Row = $row;
                const NAME: &str = $name;
                fn new(index: u32) -> $id {
                    $id(index)
                }
                fn index(self) -> u32 {
                    self.0
                }
                fn table(tables: &Tables) -> &Vec<$row> {
                    &tables.$table
                }
                fn table_mut(tables: &mut Tables) -> &mut Vec<$row> {
                    &mut tables.$table
                }
            }
        )*
    };
}

tables! {
    symbols: String, SymbolId, "symbol";
    places: Place, PlaceId, "place";
    terms: Term, TermId, "term";
    rules: Rule, RuleId, "rule";
    annotation_sets: Vec<TermId>, AnnotationSetId, "annotation set";
    belief_tables: BeliefTable, BeliefTableId, "belief table";
    belief_bases: Vec<(Predicate, BeliefTableId)>, BeliefBaseId, "belief base";
    plans: Plan, PlanId, "plan";
    libraries: Library, LibraryId, "library";
    calls: CallForBids, CallId, "call for bids";
}

variants! {
    enum Term {
        Nil,
        Number(f64),
        Atom(SymbolId),
        Variable { number: u32, name: SymbolId },
        String(String),
        Cons { head: TermId, tail: TermId },
        Compound(Compound),
    }

    enum RuleKind {
        /// A fact with variables. It has no instructions.
        Fact,
        Rule,
        /// A formula built at run time, when its intention had this many cells.
        Formula { cells: u32 },
    }

    enum BeliefDetail {
        Rule(RuleId),
        /// The annotations of a fact that has many. Its head then has none.
        Annotations(AnnotationSetId),
    }
}

records! {
    struct Place {
        file: Arc<str>,
        line: u32,
        column: u32,
        length: u32,
    }

    struct Compound {
        functor: SymbolId,
    } optional {
        args: Vec<TermId>,
        /// Absent for the default namespace.
        namespace: Option<SymbolId>,
        negated: bool,
        /// The name in `[source(Name)]`, if that is the only annotation.
        source: Option<SymbolId>,
        /// Any other annotations, as a list.
        annotations: Option<TermId>,
        place: Option<PlaceId>,
    }

    struct Predicate {
        namespace: SymbolId,
        functor: SymbolId,
    } optional {
        arity: u32,
        negated: bool,
    }

    /// A rule that `register_function` has made into a function.
    struct Function {
        name: SymbolId,
        arity: u32,
        rule: SymbolId,
    }

    /// It is compiled again on import, and must then have as many slots and instructions.
    struct Rule {
        source: TermId,
        kind: RuleKind,
        slots: u32,
        instructions: u32,
    } optional {
        functions: Vec<Function>,
    }

    struct Belief {
        /// Its position in its table, from which an open search resumes.
        order: i64,
        head: TermId,
    } optional {
        detail: Option<BeliefDetail>,
    }

    struct BeliefTable {
        /// The magnitude of the last position given out, at either end.
        last_order: i64,
    } optional {
        beliefs: Vec<Belief>,
    }

    /// It is compiled again on import, and must then have as many slots and steps.
    struct Plan {
        source: TermId,
        /// The slots that were taken before the compiler added any.
        variables: u32,
        slots: u32,
        steps: u32,
    } optional {
        functions: Vec<Function>,
        /// Whether the source is a body that was run from a variable.
        inline: bool,
        /// The step that ran such a body.
        run_at: Option<PlaceId>,
    }

    struct Origin {
        file: Arc<str>,
    } optional {
        namespace: Option<SymbolId>,
    }

    struct Library {} optional {
        plans: Vec<PlanId>,
        functions: Vec<Function>,
        sources: Vec<Origin>,
        /// The number in the last label made for a plan that had none.
        last_label: u32,
        /// This and the next stay set after the plans that set them are removed.
        handles_messages: bool,
        watches_sleep: bool,
    }

    struct CallForBids {
        auctioneer: SymbolId,
        id: u32,
        views: Vec<SymbolId>,
        assignments: Vec<TermId>,
        /// Each allocation as positions in `assignments`.
        allocations: Vec<Vec<u32>>,
    } optional {
        /// The term that describes the options. There are then no `allocations`.
        space: Option<TermId>,
    }
}
