//! What the directives of a file change about the text that follows them.

use crate::term::{Symbol, sym};

#[derive(Clone)]
pub(crate) struct Scope {
    /// The namespace of beliefs, goals and triggers that name none.
    pub namespace: Symbol,
    /// Each local namespace as it is written, with its private name.
    pub locals: Vec<(Symbol, Symbol)>,
    /// The names given to `register_function`, which may be used in arithmetic.
    pub functions: Vec<Symbol>,
}

impl Default for Scope {
    fn default() -> Scope {
        Scope { namespace: sym::DEFAULT, locals: Vec::new(), functions: Vec::new() }
    }
}

impl Scope {
    /// The namespace that `written` stands for here.
    pub(crate) fn resolve(&self, written: Symbol) -> Symbol {
        if written == sym::THIS_NAMESPACE {
            return self.namespace;
        }
        let local = self.locals.iter().find(|(name, _)| *name == written);
        local.map_or(written, |(_, private)| *private)
    }
}
