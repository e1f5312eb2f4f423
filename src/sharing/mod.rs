//! Storing what is shared only once, so that it is shared again when it is read back.
//!
//! Serde has no room for context, so the tables belong to the thread while [`scope`] lasts.
//! Values of each type are numbered in the order in which they are completed, by the writer and
//! the reader alike. Outside a scope every value is new.

mod wary;

use std::any::{Any, TypeId};
use std::cell::RefCell;
use std::ops::Deref;

use rustc_hash::FxHashMap;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

pub(crate) use wary::from_bytes;

/// Tells a value from the others of its type while it lives, such as an address and a length.
type Identity = (usize, usize);

#[derive(Default)]
struct Table {
    numbers: FxHashMap<Identity, usize>,
    /// A vector of the values that were read, or of those that must outlive the writing.
    values: Option<Box<dyn Any>>,
}

type Tables = FxHashMap<TypeId, Table>;

thread_local! {
    static TABLES: RefCell<Option<Tables>> = const { RefCell::new(None) };
}

fn with_tables<T>(tables: Option<Tables>, work: impl FnOnce() -> T) -> T {
    struct Restore(Option<Tables>);
    impl Drop for Restore {
        fn drop(&mut self) {
            TABLES.set(self.0.take());
        }
    }
    let _outer = Restore(TABLES.replace(tables));
    work()
}

/// Writes or reads one document.
pub(crate) fn scope<T>(work: impl FnOnce() -> T) -> T {
    with_tables(Some(Tables::default()), work)
}

/// Writes a document within a document, which will be read on its own.
pub(crate) fn apart<T>(work: impl FnOnce() -> T) -> T {
    with_tables(None, work)
}

pub(crate) fn is_in_scope() -> bool {
    TABLES.with_borrow(Option::is_some)
}

fn with_table<T: 'static, R>(work: impl FnOnce(&mut Table) -> Option<R>) -> Option<R> {
    TABLES.with_borrow_mut(|tables| work(tables.as_mut()?.entry(TypeId::of::<T>()).or_default()))
}

/// The number of a value that has been written.
pub(crate) fn number_of<T: 'static>(identity: Identity) -> Option<usize> {
    with_table::<T, _>(|table| table.numbers.get(&identity).copied())
}

/// Gives a value that has just been written the next number.
pub(crate) fn written<T: 'static>(identity: Identity) {
    with_table::<T, _>(|table| table.numbers.insert(identity, table.numbers.len()));
}

/// Holds a value until the scope ends. For a reader, that gives it the next number.
pub(crate) fn hold<T: Clone + 'static>(value: &T) {
    with_table::<T, _>(|table| {
        let values = table.values.get_or_insert_with(|| Box::new(Vec::<T>::new()));
        values.downcast_mut::<Vec<T>>().map(|values| values.push(value.clone()))
    });
}

pub(crate) fn recall<T: Clone + 'static>(number: usize) -> Option<T> {
    with_table::<T, _>(|table| {
        table.values.as_ref()?.downcast_ref::<Vec<T>>()?.get(number).cloned()
    })
}

#[derive(Serialize, Deserialize)]
enum Stored<C> {
    New(C),
    Known(usize),
}

/// Writes the content of a `T` the first time, and after that its number.
pub(crate) fn write<T: 'static, S: Serializer>(
    identity: Identity,
    content: impl Serialize,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    if let Some(number) = number_of::<T>(identity) {
        return Stored::<()>::Known(number).serialize(serializer);
    }
    Stored::New(content).serialize(serializer).inspect(|_| written::<T>(identity))
}

pub(crate) fn read<'de, T: Clone + 'static, C: Deserialize<'de>, D: Deserializer<'de>>(
    deserializer: D,
    build: impl FnOnce(C) -> T,
) -> Result<T, D::Error> {
    match Stored::deserialize(deserializer)? {
        Stored::New(content) => Ok(build(content)).inspect(hold),
        Stored::Known(number) => recall(number).ok_or(D::Error::custom("a dangling reference")),
    }
}

/// For `#[serde(with = "crate::sharing")]` on an `Arc`.
pub(crate) fn serialize<P: Deref<Target: Serialize + Sized> + 'static, S: Serializer>(
    pointer: &P,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    write::<P, S>((std::ptr::from_ref(&**pointer).addr(), 0), &**pointer, serializer)
}

pub(crate) fn deserialize<'de, P, D: Deserializer<'de>>(deserializer: D) -> Result<P, D::Error>
where
    P: Deref<Target: Deserialize<'de> + Sized> + From<P::Target> + Clone + 'static,
{
    read(deserializer, <P as From<P::Target>>::from)
}

/// A shared pointer where no attribute can be put, as in a vector.
#[derive(Serialize, Deserialize)]
#[serde(bound = "T: Serialize + serde::de::DeserializeOwned + 'static")]
pub(crate) struct Shared<T>(#[serde(with = "self")] pub triomphe::Arc<T>);
