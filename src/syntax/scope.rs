//! The parser state that a file's directives set for the text after them.

use rustc_hash::FxHashMap;

use crate::term::{Symbol, sym};

#[derive(Clone, PartialEq)]
pub(crate) struct Scope {
    /// The namespace of beliefs, goals and triggers that do not specify one.
    pub namespace: Symbol,
    /// Each local namespace as it is written, with its private name.
    pub locals: FxHashMap<Symbol, Symbol>,
    /// The names given to `register_function`, which may be used in arithmetic.
    pub functions: Vec<Symbol>,
    /// Whether a string that is valid JSON has the escapes of JSON, which can write any text.
    pub json_strings: bool,
}

impl Default for Scope {
    fn default() -> Scope {
        Scope {
            namespace: sym::DEFAULT,
            locals: FxHashMap::default(),
            functions: Vec::new(),
            json_strings: false,
        }
    }
}

impl Scope {
    /// The namespace that `written` stands for here.
    pub(crate) fn resolve(&self, written: Symbol) -> Symbol {
        if written == sym::THIS_NAMESPACE {
            return self.namespace;
        }
        self.locals.get(&written).copied().unwrap_or(written)
    }
}
