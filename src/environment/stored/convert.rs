//! Conversions between stored types and live ones, field by field.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::Hash;
use std::sync::Arc;
use std::time::Duration;

use im::{OrdMap, OrdSet, Vector};
use indexmap::IndexMap;

use crate::term::Symbol;

/// The stored form of a `Live` value.
pub(crate) trait Stored<Live> {
    fn of(live: &Live) -> Self;
    /// An error says what is malformed.
    fn restore(self) -> Result<Live, String>;
}

/// Declares stored types, each with its conversions to and from a live type of the same shape.
///
/// The fields of a live tuple or tuple variant get names here. When a live type changes, its
/// conversions stop compiling: keep the stored type as it is, and implement [`Stored`] by hand.
macro_rules! stored {
    () => {};
    (@declare $kind:tt $name:ident $body:tt) => {
        #[derive(serde::Serialize, serde::Deserialize)]
        #[serde(deny_unknown_fields)]
        pub(crate) $kind $name $body
    };
    (@convert $name:ident, $live:ty, $(([$($stored:tt)*] [$($shape:tt)*] $($field:ident)*))*) => {
        impl Stored<$live> for $name {
            fn of(live: &$live) -> Self {
                match live {$(
                    $($shape)* => {
                        $(let $field = Stored::of($field);)*
                        $($stored)* { $($field),* }
                    }
                )*}
            }

            fn restore(self) -> Result<$live, String> {
                match self {$(
                    $($stored)* { $($field),* } => {
                        $(let $field = $field.restore()?;)*
                        Ok($($shape)*)
                    }
                )*}
            }
        }
    };
    (struct $name:ident for ($($live:ty),*) { $($field:ident: $type:ty),* $(,)? } $($rest:tt)*) => {
        stored!(@declare struct $name { $($field: $type),* });
        stored!(@convert $name, ($($live),*), ([Self] [($($field),*)] $($field)*));
        stored!($($rest)*);
    };
    // The live type has further fields, which get their defaults.
    (struct $name:ident for part of $module:ident::$live:ident { $($field:ident: $type:ty),* $(,)? } $($rest:tt)*) => {
        stored!(@declare struct $name { $($field: $type),* });
        impl Stored<$module::$live> for $name {
            fn of(live: &$module::$live) -> Self {
                Self { $($field: Stored::of(&live.$field)),* }
            }

            fn restore(self) -> Result<$module::$live, String> {
                Ok($module::$live { $($field: self.$field.restore()?,)* ..Default::default() })
            }
        }
        stored!($($rest)*);
    };
    (struct $name:ident for $module:ident::$live:ident { $($field:ident: $type:ty),* $(,)? } $($rest:tt)*) => {
        stored!(@declare struct $name { $($field: $type),* });
        stored!(@convert $name, $module::$live, ([Self] [$module::$live { $($field),* }] $($field)*));
        stored!($($rest)*);
    };
    (enum $name:ident for $module:ident::$live:ident {$(
        $variant:ident
        $(($($item:ident: $item_type:ty),*))?
        $({ $($field:ident: $type:ty),* })?
    ),* $(,)?} $($rest:tt)*) => {
        stored!(@declare enum $name {
            $($variant $({ $($item: $item_type),* })? $({ $($field: $type),* })?),*
        });
        stored!(@convert $name, $module::$live, $((
            [Self::$variant]
            [$module::$live::$variant $(($($item),*))? $({ $($field),* })?]
            $($($item)*)? $($($field)*)?
        ))*);
        stored!($($rest)*);
    };
}

pub(crate) use stored;

macro_rules! stored_as_they_are {
    ($($type:ty),*) => {$(
        impl Stored<$type> for $type {
            fn of(live: &$type) -> $type {
                live.to_owned()
            }

            fn restore(self) -> Result<$type, String> {
                Ok(self)
            }
        }
    )*};
}

stored_as_they_are!(bool, i32, u32, u64, usize, f64, String, Duration, Symbol);

/// CBOR has no characters, and postcard writes one as a string.
impl Stored<char> for String {
    fn of(live: &char) -> String {
        live.to_string()
    }

    fn restore(self) -> Result<char, String> {
        self.parse().map_err(|_| format!("{self:?} is not one character"))
    }
}
stored_as_they_are!([u16; 2], [u32; 2], [Symbol; 2], rand_pcg::Pcg32);

impl<L, S: Stored<L>> Stored<Option<L>> for Option<S> {
    fn of(live: &Option<L>) -> Self {
        live.as_ref().map(S::of)
    }

    fn restore(self) -> Result<Option<L>, String> {
        self.map(S::restore).transpose()
    }
}

impl<L, S: Stored<L>> Stored<Arc<L>> for S {
    fn of(live: &Arc<L>) -> S {
        <S as Stored<L>>::of(live)
    }

    fn restore(self) -> Result<Arc<L>, String> {
        <S as Stored<L>>::restore(self).map(Arc::new)
    }
}

impl<A, B, SA: Stored<A>, SB: Stored<B>> Stored<(A, B)> for (SA, SB) {
    fn of((a, b): &(A, B)) -> Self {
        (SA::of(a), SB::of(b))
    }

    fn restore(self) -> Result<(A, B), String> {
        Ok((self.0.restore()?, self.1.restore()?))
    }
}

macro_rules! stored_as_lists {
    ($($list:ident<L $(: $bound:ident $(+ $more:ident)*)?>),*) => {$(
        impl<L $(: $bound $(+ $more)*)?, S: Stored<L>> Stored<$list<L>> for Vec<S> {
            fn of(live: &$list<L>) -> Self {
                live.iter().map(S::of).collect()
            }

            fn restore(self) -> Result<$list<L>, String> {
                self.into_iter().map(S::restore).collect()
            }
        }
    )*};
}

stored_as_lists!(Vec<L>, Vector<L: Clone>, BTreeSet<L: Ord>, OrdSet<L: Ord + Clone>);

/// A map as its entries, in order. In postcard that is the same bytes as a map.
pub(crate) type Map<K, V> = Vec<(K, V)>;

macro_rules! stored_as_maps {
    ($($map:ident<K: $key:ident $(+ $more:ident)*, V $(: $value:ident)?>),*) => {$(
        impl<K: $key $(+ $more)*, V $(: $value)?, SK, SV> Stored<$map<K, V>> for Map<SK, SV>
        where
            SK: Stored<K>,
            SV: Stored<V>,
        {
            fn of(live: &$map<K, V>) -> Self {
                live.iter().map(|(key, value)| (SK::of(key), SV::of(value))).collect()
            }

            fn restore(self) -> Result<$map<K, V>, String> {
                self.into_iter().map(<(SK, SV) as Stored<(K, V)>>::restore).collect()
            }
        }
    )*};
}

stored_as_maps!(BTreeMap<K: Ord, V>, OrdMap<K: Ord + Clone, V: Clone>, IndexMap<K: Hash + Eq, V>);
