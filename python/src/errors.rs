//! Diagnostics and panics as Python exceptions, and Python exceptions on their way through a run.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use pyo3::exceptions::{PyException, PyValueError};
use pyo3::prelude::*;
use tertulia::{Diagnostic, Symbol};

pyo3::import_exception!(tertulia._errors, Error);
pyo3::import_exception!(tertulia._errors, Failure);

pub fn error(diagnostic: Diagnostic) -> PyErr {
    Error::new_err(diagnostic.to_string())
}

/// A length of time, from a number of seconds.
pub fn seconds(seconds: f64) -> PyResult<Duration> {
    Duration::try_from_secs_f64(seconds).map_err(|_| {
        PyValueError::new_err(format!("{seconds} is not a number of seconds from 0 up"))
    })
}

/// Why some work has failed.
pub struct Refusal(pub Vec<Diagnostic>);

impl From<Diagnostic> for Refusal {
    fn from(error: Diagnostic) -> Refusal {
        Refusal(vec![error])
    }
}

/// An exception, and its diagnostic if it is the fault of a callback.
type Exception = (PyErr, Option<Diagnostic>);

/// Holds the first exception that Python raises while Rust is at work, until that work returns.
#[derive(Clone, Default)]
pub struct Raised(Arc<Mutex<Option<Exception>>>);

impl Raised {
    fn slot(&self) -> MutexGuard<'_, Option<Exception>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Calls the user's code, unless an exception is already on its way.
    pub fn call<T>(
        &self,
        name: Symbol,
        callback: impl FnOnce(Python) -> PyResult<T>,
    ) -> Result<T, Diagnostic> {
        if let Some((_, diagnostic)) = &*self.slot() {
            return Err(diagnostic.clone().unwrap_or(Diagnostic::error("Python was interrupted")));
        }
        Python::attach(|py| {
            callback(py).map_err(|exception| {
                let diagnostic = Diagnostic::error(format!("`{name}` raised {exception}"));
                let is_fault = exception.is_instance_of::<PyException>(py);
                *self.slot() = Some((exception, is_fault.then(|| diagnostic.clone())));
                diagnostic
            })
        })
    }

    /// Calls the package's own code, whose exception is raised again as it is.
    pub fn attempt<T>(&self, call: impl FnOnce(Python) -> PyResult<T>) -> Option<T> {
        if self.slot().is_some() {
            return None;
        }
        Python::attach(call).map_err(|exception| *self.slot() = Some((exception, None))).ok()
    }

    /// Lets Python handle signals such as Ctrl-C, and tells whether the work may go on.
    pub fn goes_on(&self) -> bool {
        self.attempt(|py| py.check_signals()).is_some()
    }

    /// Takes the exception of a callback. Any other stays.
    pub fn take_fault(&self) -> Option<(PyErr, Diagnostic)> {
        let (exception, diagnostic) =
            self.slot().take_if(|(_, diagnostic)| diagnostic.is_some())?;
        Some((exception, diagnostic?))
    }

    /// Does some work without the GIL, and raises whatever went wrong in it.
    pub fn detach<T: Send>(
        &self,
        py: Python,
        work: impl FnOnce() -> Result<T, Refusal> + Send,
    ) -> PyResult<T> {
        let outcome = py.detach(|| catch_unwind(AssertUnwindSafe(work))).unwrap_or_else(|panic| {
            let text = panic.downcast_ref::<String>().map(String::as_str);
            let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message");
            Err(Diagnostic::error(format!("Tertulia itself failed: {text}")).into())
        });
        let raised = self.slot().take();
        let (Refusal(errors), cause) = match (outcome, raised) {
            (Ok(value), None) => return Ok(value),
            (_, Some((exception, None))) => return Err(exception),
            // The run has added the agent's step to the callback's own diagnostic.
            (Err(refusal), raised) => (refusal, raised.map(|(exception, _)| exception)),
            (Ok(_), Some((exception, Some(diagnostic)))) => (diagnostic.into(), Some(exception)),
        };
        let error =
            Error::new_err(Vec::from_iter(errors.iter().map(|it| it.to_string())).join("\n"));
        if cause.is_some() {
            error.set_cause(py, cause);
        }
        Err(error)
    }
}
