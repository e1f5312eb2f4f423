//! What a world declares about itself without being started.

use serde::{Deserialize, Serialize};

use crate::diagnostic::Diagnostic;
use crate::term::{Symbol, Term};

/// A world's percepts, actions and queries, each written as `name/arity`, or `name` for any arity.
///
/// `check` reports nothing about percepts or actions unless they are listed.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Vocabulary {
    pub(crate) percepts: Option<Vec<Signature>>,
    pub(crate) actions: Option<Vec<Signature>>,
    pub(crate) queries: Vec<Signature>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Signature {
    pub name: Symbol,
    pub arity: Option<usize>,
}

impl Signature {
    fn parse(text: &str) -> Signature {
        let split = text.rsplit_once('/');
        match split.and_then(|(name, arity)| Some((name, arity.parse().ok()?))) {
            Some((name, arity)) => Signature { name: name.into(), arity: Some(arity) },
            None => Signature { name: text.into(), arity: None },
        }
    }

    pub(crate) fn fits(self, term: &Term) -> bool {
        term.functor() == Some(self.name) && self.arity.is_none_or(|n| n == term.args().len())
    }
}

fn signatures(texts: impl IntoIterator<Item: AsRef<str>>) -> Vec<Signature> {
    texts.into_iter().map(|text| Signature::parse(text.as_ref())).collect()
}

impl Vocabulary {
    /// Lists every percept and signal, such as `"at/2"`.
    #[must_use]
    pub fn percepts(self, percepts: impl IntoIterator<Item: AsRef<str>>) -> Vocabulary {
        Vocabulary { percepts: Some(signatures(percepts)), ..self }
    }

    /// Lists every action, such as `"go/1"`. Any other fails without reaching the world.
    #[must_use]
    pub fn actions(self, actions: impl IntoIterator<Item: AsRef<str>>) -> Vocabulary {
        Vocabulary { actions: Some(signatures(actions)), ..self }
    }

    /// Lists the internal actions that [`query`](super::Environment::query) answers.
    /// Their names have a dot, as in `"grid.path/3"`.
    #[must_use]
    pub fn queries(self, queries: impl IntoIterator<Item: AsRef<str>>) -> Vocabulary {
        Vocabulary { queries: signatures(queries), ..self }
    }

    /// Rejects the names that no program could use.
    pub(super) fn checked(self) -> Result<Vocabulary, Diagnostic> {
        let listed = self.percepts.iter().chain(&self.actions).flatten().chain(&self.queries);
        if let Some(name) = listed.map(|it| it.name).find(|name| name.as_str().contains(['/', '(']))
        {
            return Err(Diagnostic::error(format!("`{name}` is not a name with an arity"))
                .help("write it like `go/1`, or `go` for any arity"));
        }
        match self.queries.iter().find(|query| !query.name.as_str().contains('.')) {
            Some(query) => {
                Err(Diagnostic::error(format!("the internal action `{query}` has no dot"))
                    .help(format!("call it `my.{query}`, or list it among the actions")))
            }
            None => Ok(self),
        }
    }

    /// Why the world cannot do `action`, if its actions are listed and this is not one.
    pub(crate) fn refusal(&self, action: &Term) -> Option<String> {
        let actions = self.actions.as_ref()?;
        if actions.iter().any(|known| known.fits(action)) {
            return None;
        }
        let known: Vec<String> = actions.iter().map(Signature::to_string).collect();
        let known = if known.is_empty() { "none".to_owned() } else { known.join(", ") };
        let (name, arity) = (action.functor().map_or("", Symbol::as_str), action.args().len());
        Some(format!("the world has no action {name}/{arity} (it has {known})"))
    }
}

impl std::fmt::Display for Signature {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self.arity {
            Some(arity) => write!(f, "{}/{arity}", self.name),
            None => write!(f, "{}", self.name),
        }
    }
}
