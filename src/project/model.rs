//! What makes a project a model: its steps, visible beliefs, figures and stopping condition.

use serde::{Deserialize, Serialize};
use toml::Value;

use super::network::{NetworkDeclaration, NetworkPlan};
use super::parameter::{self, is_atom_name};
use super::template::{self, Literals};
use super::toml_file::{Item, as_text};
use super::{AgentGroup, Project, parse_duration};
use crate::agent::{Column, Probe, Statistic};
use crate::diagnostic::{Diagnostic, Place};
use crate::term::{Form, Relation, Symbol, Term};

/// The metrics that the runtime itself keeps.
pub(crate) const BUILT_IN_METRICS: [&str; 4] = ["simulated_seconds", "rounds", "step", "links"];

const STATISTICS: [(&str, Statistic); 5] = [
    ("count", Statistic::Count),
    ("sum", Statistic::Sum),
    ("mean", Statistic::Mean),
    ("min", Statistic::Min),
    ("max", Statistic::Max),
];

/// A value that may name parameters, and so can be judged only once they are set.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Setting {
    key: String,
    #[serde(with = "as_text")]
    value: Value,
    pub place: Place,
}

impl Setting {
    pub(super) fn read(item: Item) -> Result<Setting, Diagnostic> {
        Ok(Setting { key: item.key.to_owned(), value: item.value()?, place: item.place() })
    }

    /// `wanted` says what `convert` accepts, as in "a number".
    pub(super) fn get<T>(
        &self,
        project: &Project,
        wanted: &str,
        convert: impl FnOnce(&Value) -> Option<T>,
    ) -> Result<T, Diagnostic> {
        let mut value = self.value.clone();
        template::fill_value(&mut value, &project.parameters).map_err(|it| it.at(self.place))?;
        convert(&value).ok_or_else(|| {
            let (key, value) = (&self.key, parameter::value_text(&value));
            Diagnostic::error(format!("`{key}` must be {wanted}, not `{value}`")).at(self.place)
        })
    }
}

/// A model as the project file declares it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct ModelDeclaration {
    steps: Option<StepsDeclaration>,
    /// `stop(Formula)`.
    stop: Option<Literals>,
    visible: Vec<(Symbol, Place)>,
    colour: Option<Setting>,
    /// Each with `figure(Value, Formula)`.
    figures: Vec<(Symbol, Statistic, Literals)>,
    network: Option<NetworkDeclaration>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct StepsDeclaration {
    count: Option<Setting>,
    length: Option<Setting>,
    phases: Vec<(Symbol, Place)>,
}

#[derive(Default)]
pub(crate) struct Model {
    pub steps: Option<StepPlan>,
    /// `stop(Formula)`, at its place.
    pub stop: Option<Term>,
    /// Each column, with where the project asks for it.
    pub census: Vec<(Column, Option<Place>)>,
    pub network: Option<NetworkPlan>,
}

pub(crate) struct StepPlan {
    pub count: Option<u64>,
    /// In microseconds.
    pub length: u64,
    pub phases: Vec<(Symbol, Place)>,
}

fn name(item: Item) -> Result<(Symbol, Place), Diagnostic> {
    let name = Some(item.text()?).filter(|name| is_atom_name(name));
    let name =
        name.ok_or_else(|| item.expected("plain names such as \"state\", with no arguments"))?;
    Ok((Symbol::new(&name), item.place()))
}

/// Parses `functor(PART, ...)`, so that the parts share their variables.
fn together(
    functor: &str,
    parts: &[(&str, Item)],
    project: &Project,
) -> Result<Literals, Diagnostic> {
    let parse =
        |text: &str, item: Item| Literals::parse_template(text, item.place(), &project.parameters);
    for (text, item) in parts {
        if parse(text, *item)?.len() != 1 {
            return Err(item.expected("one formula or expression; join conditions with `&`"));
        }
    }
    let texts = Vec::from_iter(parts.iter().map(|(text, _)| text.trim().trim_end_matches('.')));
    parse(&format!("{functor}({})", texts.join(", ")), parts[parts.len() - 1].1)
}

fn figure(item: Item, project: &Project) -> Result<(Symbol, Statistic, Literals), Diagnostic> {
    if BUILT_IN_METRICS.contains(&item.key) {
        let message = format!("`{}` is the name of a metric that Tertulia keeps", item.key);
        return Err(Diagnostic::error(message).at(item.key_place()));
    }
    let wanted = "a table such as `{ count = \"ill\" }` or `{ mean = \"W\", of = \"wealth(W)\" }`";
    if !item.is_table() {
        return Err(item.expected(wanted));
    }
    item.allow(&["count", "sum", "mean", "min", "max", "of"])?;
    let given = STATISTICS.iter().filter_map(|(key, it)| Some((item.get(key)?, *it)));
    let [(value, statistic)] = Vec::from_iter(given)[..] else {
        return Err(item.error("a figure needs one of `count`, `sum`, `mean`, `min` and `max`"));
    };
    let text = value.text()?;
    let source = match (statistic, item.get("of")) {
        (Statistic::Count, None) => together("figure", &[("1", value), (&text, value)], project),
        (Statistic::Count, Some(of)) => {
            Err(of.error("`count` is itself the formula, and has no `of`"))
        }
        (_, Some(of)) => together("figure", &[(&text, value), (&of.text()?, of)], project),
        (_, None) if is_atom_name(&text) => {
            together("figure", &[("X", value), (&format!("{text}(X)"), value)], project)
        }
        (_, None) => Err(value.expected("the name of a belief, or an expression with an `of`")),
    };
    Ok((Symbol::new(item.key), statistic, source?))
}

fn steps(item: Item) -> Result<StepsDeclaration, Diagnostic> {
    item.allow(&["count", "length", "phases"])?;
    let mut phases = item.each("phases", name)?;
    if phases.is_empty() {
        phases.push((Symbol::new("step"), item.key_place()));
    }
    let (count, length) =
        (item.optional("count", Setting::read)?, item.optional("length", Setting::read)?);
    Ok(StepsDeclaration { count, length, phases })
}

/// Whether a formula is only comparisons of metrics and numbers.
fn is_condition(formula: &Term) -> bool {
    let is_connective = |part: &Term| matches!(part.form(), Some(Form::And | Form::Or | Form::Not));
    let is_quantity = |side: &Term| {
        side.subterms(|_| true).all(|part| {
            matches!(part, Term::Number(_) | Term::Atom(_))
                || part.form().is_some_and(Form::is_calculation)
        })
    };
    let is_comparison = |part: &Term| {
        matches!(part.form(), Some(Form::Relation(it)) if it != Relation::Univ)
            && part.args().iter().all(is_quantity)
    };
    let mut parts = formula.subterms(is_connective).flat_map(Term::args).chain([formula]);
    parts.all(|part| is_connective(part) || is_comparison(part))
}

impl ModelDeclaration {
    pub(super) fn read(top: Item, project: &Project) -> Result<ModelDeclaration, Diagnostic> {
        let figures = top.optional("metrics", Item::entries)?.unwrap_or_default().into_iter();
        Ok(ModelDeclaration {
            steps: top.optional("steps", steps)?,
            stop: top.optional("stop", |it| together("stop", &[(&it.text()?, it)], project))?,
            visible: top.each("visible", name)?,
            colour: top.optional("colour", Setting::read)?,
            figures: figures.map(|item| figure(item, project)).collect::<Result<_, _>>()?,
            network: top.optional("network", NetworkDeclaration::read)?,
        })
    }

    pub(super) fn has_steps(&self) -> bool {
        self.steps.is_some()
    }

    pub(super) fn resolve(
        &self,
        project: &Project,
        agents: &[AgentGroup],
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Model, Diagnostic> {
        let filled =
            |source: &Literals| Ok::<_, Diagnostic>(source.fill(&project.parameters)?.remove(0));
        let visible =
            self.visible.iter().map(|(name, at)| (Column::new(*name, Probe::Visible), Some(*at)));
        let mut census = Vec::from_iter(visible);
        if let Some(colour) = &self.colour {
            let name =
                |value: &Value| value.as_str().filter(|it| is_atom_name(it)).map(Symbol::new);
            let name = colour.get(project, "the name of a belief", name)?;
            census.push((Column::new(name, Probe::Colour), Some(colour.place)));
        }
        for (name, statistic, source) in &self.figures {
            let source = filled(source)?;
            let place = source.place();
            census.push((Column::new(*name, Probe::figure(*statistic, source)), place));
        }
        let stop = self.stop.as_ref().map(filled).transpose()?;
        if let Some(stop) = stop.as_ref().filter(|stop| !is_condition(&stop.args()[0])) {
            return Err(Diagnostic::error("`stop` must compare metrics and numbers")
                .at(stop.place())
                .help("write it like `ill == 0 | step >= 100`"));
        }
        let network = self.network.as_ref().map(|it| it.resolve(project, agents, warnings));
        let steps = self.steps.as_ref().map(|steps| steps.resolve(project));
        Ok(Model { steps: steps.transpose()?, stop, census, network: network.transpose()? })
    }
}

impl StepsDeclaration {
    fn resolve(&self, project: &Project) -> Result<StepPlan, Diagnostic> {
        let count = |it: &Setting| it.get(project, "a whole number from 0 up", parameter::whole);
        let duration = |value: &Value| parse_duration(value.as_str()?).ok().filter(|it| *it > 0);
        let length = |it: &Setting| {
            it.get(project, "a duration above 0, such as \"1s\" or \"1d\"", duration)
        };
        Ok(StepPlan {
            count: self.count.as_ref().map(count).transpose()?,
            length: self.length.as_ref().map_or(Ok(1_000_000), length)?,
            phases: self.phases.clone(),
        })
    }
}
