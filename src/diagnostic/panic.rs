//! Panics in an embedder's code, turned into text.

use std::panic::{AssertUnwindSafe, catch_unwind};

/// Runs an embedder's code and catches panics. After a panic the caller must end the run.
pub(crate) fn catch_panic<T>(foreign: impl FnOnce() -> T) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(foreign)).map_err(|payload| {
        let text = payload.downcast_ref::<String>().map(String::as_str);
        text.or(payload.downcast_ref::<&str>().copied()).unwrap_or("no message").to_owned()
    })
}
