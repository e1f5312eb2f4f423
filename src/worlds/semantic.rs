//! The `ontology` world: an ontology with no physics, which agents change by acting.

use serde::Deserialize;

use crate::environment::stored::{self, Stored};
use crate::environment::{Context, Environment, Ontology, Round, Setup, Vocabulary};
use crate::{Diagnostic, Term};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    ontology: String,
}

#[derive(Clone)]
pub(super) struct Semantic(Ontology);

const CHANGES: [&str; 5] =
    ["add_instance/2", "remove_instance/1", "set_property/3", "relate/3", "unrelate/3"];

/// Makes one of the [`CHANGES`].
pub(super) fn change(ontology: &mut Ontology, change: &Term) -> Result<(), Diagnostic> {
    let name = |term: &Term| {
        term.as_atom().ok_or_else(|| Diagnostic::error(format!("`{term}` is not a name")))
    };
    match (change.functor().map_or("", |name| name.as_str()), change.args()) {
        ("add_instance", [instance, class]) => {
            ontology.add_instance(name(instance)?, name(class)?)?
        }
        ("remove_instance", [instance]) => ontology.remove_instance(name(instance)?),
        ("set_property", [subject, property, value]) => {
            ontology.set_property(name(subject)?, name(property)?, value.clone())?;
        }
        ("relate", [relation, from, to]) => {
            ontology.relate(name(relation)?, name(from)?, name(to)?)?;
        }
        ("unrelate", [relation, from, to]) => {
            ontology.unrelate(name(relation)?, name(from)?, name(to)?);
        }
        _ => {
            let known = CHANGES.join(", ");
            return Err(Diagnostic::error(format!("`{change}` is none of {known}")));
        }
    }
    Ok(())
}

impl Environment for Semantic {
    fn new(setup: &Setup) -> Result<Semantic, Diagnostic> {
        Ok(Semantic(setup.ontology(&setup.settings::<Settings>()?.ontology)?))
    }

    fn vocabulary(_: &Setup) -> Result<Vocabulary, Diagnostic> {
        Ok(Vocabulary::default().percepts([""; 0]).actions(CHANGES))
    }

    fn update(&mut self, round: &Round, context: &mut Context) -> Result<(), Diagnostic> {
        self.0.follow_agents(round)?;
        for action in &round.actions {
            match change(&mut self.0, &action.term) {
                Ok(()) => context.succeed(action),
                Err(error) => context.fail(action, error.message()),
            }
        }
        Ok(())
    }

    fn ontology(&self) -> Option<&Ontology> {
        Some(&self.0)
    }
}

impl Stored<Semantic> for stored::Ontology {
    fn of(live: &Semantic) -> stored::Ontology {
        Stored::of(&live.0)
    }

    fn restore(self) -> Result<Semantic, String> {
        Stored::<Ontology>::restore(self).map(Semantic)
    }
}

#[test]
fn the_schema_is_unchanged() {
    use stored::schema::{Node, Place, assert_schema};
    assert_schema!("ontology", stored::Ontology, Place, Node);
}
