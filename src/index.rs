//! A type for each kind of index, so that one kind cannot be passed for another.

macro_rules! index_type {
    ($(#[$attribute:meta])* $visibility:vis struct $name:ident;) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
                $visibility struct $name(pub(crate) u32);

        impl $crate::checkpoint::Stored<u32> for $name {
            fn to_stored(&self, _: &mut $crate::checkpoint::Exporter) -> u32 {
                self.0
            }

            fn from_stored(index: &u32, _: &$crate::checkpoint::Importer) -> Result<Self, String> {
                Ok($name(*index))
            }
        }

        impl $crate::index::Idx for $name {
            #[inline(always)]
            fn new(index: usize) -> $name {
                $name(index as u32)
            }

            #[inline(always)]
            fn index(self) -> usize {
                self.0 as usize
            }
        }
    };
}

pub(crate) use index_type;

/// A position in a vector. The limits keep every such vector shorter than `u32::MAX`.
pub(crate) trait Idx: Copy {
    fn new(index: usize) -> Self;
    fn index(self) -> usize;

    #[inline(always)]
    fn next(self) -> Self {
        Self::new(self.index().wrapping_add(1))
    }
}
