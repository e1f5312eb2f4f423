//! Errors raised by steps and queries.

use std::fmt;

use crate::term::{Symbol, Term};

/// The reason that a step failed. It becomes the annotations of the `-!goal` event.
#[derive(Clone, Debug)]
pub(crate) struct Fault(Box<Reason>);

#[derive(Clone, Debug)]
struct Reason {
    error: Symbol,
    message: String,
    annotations: Vec<Term>,
    help: Option<String>,
    fatal: bool,
}

impl Fault {
    /// A failure annotated with `error(Error)` and `error_msg(Message)`.
    #[cold]
    pub(crate) fn new(error: &str, message: impl Into<String>) -> Fault {
        let (error, message) = (Symbol::new(error), message.into());
        Fault(Box::new(Reason {
            error,
            message,
            annotations: Vec::new(),
            help: None,
            fatal: false,
        }))
    }

    /// An argument of the wrong type, or the wrong number of them.
    pub(crate) fn wrong_arguments(message: impl Into<String>) -> Fault {
        Fault::new("wrong_arguments", message)
    }

    /// Any other error that an internal action raises.
    pub(crate) fn internal_action(message: impl Into<String>) -> Fault {
        Fault::new("internal_action", message)
    }

    /// A fault that no plan can handle: it ends the run.
    pub(crate) fn fatal(message: impl Into<String>) -> Fault {
        let mut fault = Fault::new("fatal", message);
        fault.0.fatal = true;
        fault
    }

    /// The same message with `error(internal_action)`, for where Jason gives that.
    pub(crate) fn into_internal_action(self) -> Fault {
        self.with_error("internal_action")
    }

    /// The same message with `error(ia_failed)`, for where Jason's action is just false.
    pub(crate) fn into_ia_failed(self) -> Fault {
        self.with_error("ia_failed")
    }

    fn with_error(mut self, error: &str) -> Fault {
        self.0.error = Symbol::new(error);
        self
    }

    pub(crate) fn with_annotations(mut self, annotations: Vec<Term>) -> Fault {
        self.0.annotations = annotations;
        self
    }

    pub(crate) fn with_help(mut self, help: impl Into<String>) -> Fault {
        self.0.help = Some(help.into());
        self
    }

    pub(crate) fn error(&self) -> Symbol {
        self.0.error
    }

    pub(crate) fn message(&self) -> &str {
        &self.0.message
    }

    pub(crate) fn annotations(&self) -> &[Term] {
        &self.0.annotations
    }

    pub(crate) fn help(&self) -> Option<&str> {
        self.0.help.as_deref()
    }

    pub(crate) fn is_fatal(&self) -> bool {
        self.0.fatal
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0.message)
    }
}

impl std::error::Error for Fault {}
