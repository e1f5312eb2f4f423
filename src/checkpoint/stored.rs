//! Converting between live values and stored ones, so that what is shared stays shared.

use std::any::Any;
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use thin_vec::ThinVec;

use super::v2::{Id, Tables};
use super::{Checked, missing, row};

/// A live type whose stored form is `S`.
pub(crate) trait Stored<S>: Sized {
    fn to_stored(&self, to: &mut Exporter) -> S;
    fn from_stored(stored: &S, from: &Importer) -> Checked<Self>;
}

/// What makes two live values one row of a table.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Identity {
    /// A value on the heap. It must outlive the exporter, or another could take its address.
    Address(usize),
    Symbol(&'static str),
    Place(u32),
    Nil,
    Number(u64),
    Atom(u32),
    Variable(u32, u32),
}

impl Identity {
    pub(crate) fn of<T: ?Sized>(value: &T) -> Identity {
        Identity::Address(std::ptr::from_ref(value).addr())
    }
}

/// Fills the tables while live values are converted. Rows are numbered as they are completed.
#[derive(Default)]
pub(crate) struct Exporter {
    pub tables: Tables,
    rows: FxHashMap<Identity, u32>,
}

impl Exporter {
    pub(crate) fn export<L: Stored<S>, S>(&mut self, live: &L) -> S {
        live.to_stored(self)
    }

    pub(crate) fn export_all<'a, L: Stored<S> + 'a, S>(
        &mut self,
        live: impl IntoIterator<Item = &'a L>,
    ) -> Vec<S> {
        live.into_iter().map(|item| item.to_stored(self)).collect()
    }

    /// The row of a value that is in its table already.
    pub(crate) fn find<I: Id>(&self, identity: Identity) -> Option<I> {
        self.rows.get(&identity).copied().map(I::new)
    }

    /// The row of a shared value, which `build` makes the first time.
    pub(crate) fn share<I: Id>(
        &mut self,
        identity: Identity,
        build: impl FnOnce(&mut Exporter) -> I::Row,
    ) -> I {
        self.find(identity).unwrap_or_else(|| {
            let row = build(self);
            let id: I = self.tables.push(row);
            self.rows.insert(identity, id.index());
            id
        })
    }
}

/// Holds the live value of each row while stored values are converted.
#[derive(Default)]
pub(crate) struct Importer {
    /// A `Vec` of live values for each table that has been loaded.
    tables: Vec<Box<dyn Any>>,
}

impl Importer {
    pub(crate) fn import<L: Stored<S>, S>(&self, stored: &S) -> Checked<L> {
        L::from_stored(stored, self)
    }

    /// Converts a table. A row may refer to the rows before it and to tables loaded earlier.
    pub(crate) fn load<R, L: 'static>(
        &mut self,
        rows: &[R],
        build: fn(&R, &Importer) -> Checked<L>,
    ) -> Checked {
        self.tables.push(Box::new(Vec::<L>::with_capacity(rows.len())));
        for row in rows {
            let value = build(row, self)?;
            let table = self.tables.last_mut().and_then(|table| table.downcast_mut::<Vec<L>>());
            table.expect("the table was added above").push(value);
        }
        Ok(())
    }

    /// The live value of a row.
    pub(crate) fn shared<L: Clone + 'static, I: Id>(&self, id: I) -> Checked<L> {
        let table = self.tables.iter().find_map(|table| table.downcast_ref::<Vec<L>>());
        row(table.ok_or_else(|| missing(I::NAME, id.index()))?, id.index(), I::NAME).cloned()
    }
}

/// Implements [`Stored`] for a struct, field by field. After a `;` come the fields whose names
/// differ, as `live: stored`.
macro_rules! stored_struct {
    ($live:ident as $stored:ident { $($field:ident),* $(; $($own:ident: $name:ident),*)? }) => {
        const _: () = {
            use $crate::checkpoint::{Checked, Exporter, Importer, Stored, v2};

            impl Stored<v2::$stored> for $live {
                fn to_stored(&self, to: &mut Exporter) -> v2::$stored {
                    v2::$stored {
                        $($field: to.export(&self.$field),)*
                        $($($name: to.export(&self.$own),)*)?
                    }
                }

                fn from_stored(stored: &v2::$stored, from: &Importer) -> Checked<Self> {
                    Ok($live {
                        $($field: from.import(&stored.$field)?,)*
                        $($($own: from.import(&stored.$name)?,)*)?
                    })
                }
            }
        };
    };
}
pub(crate) use stored_struct;

/// Implements [`Stored`] for an enum, given each variant as `live pattern => stored pattern`.
macro_rules! stored_enum {
    ($live:ident as $stored:ident { $(
        $own:ident $(($($a:ident),*))? $({$($b:ident),*})?
            => $name:ident $(($($c:ident),*))? $({$($d:ident),*})?,
    )* }) => {
        #[allow(unused_variables, reason = "an enum may have no fields")]
        const _: () = {
            use $crate::checkpoint::{Checked, Exporter, Importer, Stored, v2};

            impl Stored<v2::$stored> for $live {
                fn to_stored(&self, to: &mut Exporter) -> v2::$stored {
                    match self {$(
                        $live::$own $(($($a),*))? $({$($b),*})? => v2::$stored::$name
                            $(($(to.export($c)),*))? $({$($d: to.export($d)),*})?,
                    )*}
                }

                fn from_stored(stored: &v2::$stored, from: &Importer) -> Checked<Self> {
                    Ok(match stored {$(
                        v2::$stored::$name $(($($c),*))? $({$($d),*})? => $live::$own
                            $(($(from.import($a)?),*))? $({$($b: from.import($b)?),*})?,
                    )*})
                }
            }
        };
    };
}
pub(crate) use stored_enum;

macro_rules! stored_as_itself {
    ($($plain:ty),*) => {$(
        impl Stored<$plain> for $plain {
            fn to_stored(&self, _: &mut Exporter) -> $plain {
                self.clone()
            }

            fn from_stored(stored: &$plain, _: &Importer) -> Checked<$plain> {
                Ok(stored.clone())
            }
        }
    )*};
}
stored_as_itself!(bool, u8, u32, u64, i32, i64, f64, String, Arc<str>, Duration);

impl Stored<u64> for usize {
    fn to_stored(&self, _: &mut Exporter) -> u64 {
        *self as u64
    }

    fn from_stored(stored: &u64, _: &Importer) -> Checked<usize> {
        usize::try_from(*stored).map_err(|_| format!("{stored} is too large for this machine"))
    }
}

impl<L: Stored<S>, S> Stored<S> for Box<L> {
    fn to_stored(&self, to: &mut Exporter) -> S {
        to.export(&**self)
    }

    fn from_stored(stored: &S, from: &Importer) -> Checked<Self> {
        from.import(stored).map(Box::new)
    }
}

impl<L: Stored<S>, S> Stored<Option<S>> for Option<L> {
    fn to_stored(&self, to: &mut Exporter) -> Option<S> {
        self.as_ref().map(|live| to.export(live))
    }

    fn from_stored(stored: &Option<S>, from: &Importer) -> Checked<Self> {
        stored.as_ref().map(|stored| from.import(stored)).transpose()
    }
}

impl<A: Stored<S>, B: Stored<T>, S, T> Stored<(S, T)> for (A, B) {
    fn to_stored(&self, to: &mut Exporter) -> (S, T) {
        (to.export(&self.0), to.export(&self.1))
    }

    fn from_stored((first, second): &(S, T), from: &Importer) -> Checked<Self> {
        Ok((from.import(first)?, from.import(second)?))
    }
}

impl<L: Stored<S>, S> Stored<Vec<S>> for Vec<L> {
    fn to_stored(&self, to: &mut Exporter) -> Vec<S> {
        to.export_all(self)
    }

    fn from_stored(stored: &Vec<S>, from: &Importer) -> Checked<Self> {
        let mut live = Vec::with_capacity(stored.len());
        for item in stored {
            live.push(from.import(item)?);
        }
        Ok(live)
    }
}

/// Other sequences and sets are stored as lists too.
macro_rules! stored_as_list {
    ($($list:ty where ($($bound:tt)*);)*) => {$(
        impl<L: Stored<S> $($bound)*, S> Stored<Vec<S>> for $list {
            fn to_stored(&self, to: &mut Exporter) -> Vec<S> {
                to.export_all(self)
            }

            fn from_stored(stored: &Vec<S>, from: &Importer) -> Checked<Self> {
                from.import::<Vec<L>, _>(stored).map(Self::from_iter)
            }
        }
    )*};
}
stored_as_list! {
    VecDeque<L> where ();
    SmallVec<[L; 4]> where ();
    ThinVec<L> where ();
    BTreeSet<L> where (+ Ord);
    im::Vector<L> where (+ Clone);
    im::OrdSet<L> where (+ Ord + Clone);
}

/// A map is stored as its pairs, in the order of its keys.
macro_rules! stored_as_pairs {
    ($($map:ty),*) => {$(
        impl<K: Stored<S> + Ord + Clone, V: Stored<T> + Clone, S, T> Stored<Vec<(S, T)>> for $map {
            fn to_stored(&self, to: &mut Exporter) -> Vec<(S, T)> {
                self.iter().map(|(key, value)| (to.export(key), to.export(value))).collect()
            }

            fn from_stored(stored: &Vec<(S, T)>, from: &Importer) -> Checked<Self> {
                let mut map = Self::new();
                for (key, value) in stored {
                    map.insert(from.import(key)?, from.import(value)?);
                }
                Ok(map)
            }
        }
    )*};
}
stored_as_pairs!(BTreeMap<K, V>, im::OrdMap<K, V>);
