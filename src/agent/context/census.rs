//! What the project wants to know of every agent's beliefs: those that neighbours can see, and
//! the figures over the population.
//!
//! An agent whose beliefs have changed reports the differences at the end of its cycle, so reading
//! a figure or a neighbour never touches another agent.

use std::sync::{Arc, OnceLock};

use crate::agent::{Agent, AgentId, CycleContext, Effect};
use crate::checkpoint::{Checked, Exporter, Importer, Stored, stored_enum, v2};
use crate::diagnostic::Diagnostic;
use crate::environment::Paged;
use crate::logic::{Base, Compiler, Fault, Functions, Query};
use crate::term::{Symbol, Term};

/// How many values of the belief that colours agents get a colour of their own.
pub(crate) const COLOURS: usize = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub(crate) enum Statistic {
    Count,
    Sum,
    Mean,
    Min,
    Max,
}

/// What a column holds for each agent.
#[derive(Clone)]
pub(crate) enum Probe {
    /// Its first fact with the column's name, for its neighbours.
    Visible,
    /// The same, for the viewer.
    Colour,
    /// The number that a formula gives, if it holds.
    Figure(Arc<Figure>),
}

pub(crate) struct Figure {
    statistic: Statistic,
    /// `figure(Value, Formula)`, at its place in the project file.
    pub source: Term,
    query: Query,
    slots: u32,
}

impl Probe {
    pub(crate) fn figure(statistic: Statistic, source: Term) -> Probe {
        let functions = Functions::default();
        let mut compiler = Compiler::new(&functions, source.slot_count());
        let query = compiler.query(&source.args()[1]);
        Probe::Figure(Arc::new(Figure { statistic, query, slots: compiler.slots(), source }))
    }
}

#[derive(Clone)]
pub(crate) struct Column {
    pub name: Symbol,
    pub probe: Probe,
    values: Paged<Option<Term>>,
    count: usize,
    /// Worked out from all the values when it is first read, so that no rounding accumulates.
    summary: OnceLock<f64>,
    /// For a colour, its first few values in the order they appeared.
    pub seen: Vec<Term>,
}

impl Column {
    pub(crate) fn new(name: Symbol, probe: Probe) -> Column {
        let (values, count, summary, seen) = Default::default();
        Column { name, probe, values, count, summary, seen }
    }

    #[inline(always)]
    pub(crate) fn get(&self, agent: u32) -> Option<&Term> {
        self.values.get(agent)?.as_ref()
    }

    pub(crate) fn set(&mut self, AgentId(agent): AgentId, value: Option<Term>) {
        if value.is_none() && self.get(agent).is_none() {
            return;
        }
        if let (Probe::Colour, Some(value)) = (&self.probe, &value)
            && self.seen.len() <= COLOURS
            && self.seen.iter().all(|seen| seen.args() != value.args())
        {
            self.seen.push(value.clone());
        }
        self.count += usize::from(value.is_some());
        self.count -= usize::from(std::mem::replace(self.values.get_mut(agent), value).is_some());
        self.summary.take();
    }

    /// `None` unless the column is a figure, and NaN for the mean or an extreme of nobody.
    pub(crate) fn figure(&self) -> Option<f64> {
        let Probe::Figure(figure) = &self.probe else { return None };
        let numbers = || self.values.iter().filter_map(|(_, value)| value.as_ref()?.as_number());
        let sum = || numbers().fold(0.0, |sum, value| sum + value);
        Some(*self.summary.get_or_init(|| match figure.statistic {
            Statistic::Count => self.count as f64,
            Statistic::Sum => sum(),
            Statistic::Mean => sum() / self.count as f64,
            Statistic::Min => numbers().fold(f64::NAN, f64::min),
            Statistic::Max => numbers().fold(f64::NAN, f64::max),
        }))
    }
}

/// Refuses an action whose answer can change while the agent's beliefs stay the same, since the
/// figure would then be out of date.
#[cold]
pub(in crate::agent) fn check_in_figure(action: Symbol) -> Result<(), Fault> {
    let name = action.as_str();
    let reads_outside = name.ends_with("_near")
        || [".near", ".nearest", ".position", ".cell", ".metric", ".all_names"].contains(&name);
    if !reads_outside {
        return Ok(());
    }
    let problem = format!("a figure is worked out from beliefs alone, so it cannot use `{name}`");
    Err(Fault::internal_action(problem)
        .with_help("have a plan keep the value in a belief, and base the figure on that"))
}

impl Agent {
    /// Emits the values in which the census is behind this agent's beliefs.
    #[inline(never)]
    pub(crate) fn report_to_census(&mut self, cx: &mut CycleContext) {
        self.beliefs.changed = false;
        let society = cx.society;
        for (index, column) in (0..).zip(&society.census) {
            let known = column.get(cx.me.0);
            let value = match &column.probe {
                Probe::Visible | Probe::Colour => match self.beliefs.fact_named(column.name) {
                    fact if fact.map(Term::args) == known.map(Term::args) => continue,
                    fact => fact.cloned(),
                },
                Probe::Figure(figure) => match self.measure(figure, cx) {
                    Ok(value) if value == known.and_then(Term::as_number) => continue,
                    Ok(value) => value.map(Term::Number),
                    Err(fault) => {
                        let note =
                            format!("{} was being measured for `{}`", self.name, column.name);
                        let error = Diagnostic::error(fault.message()).at(figure.source.place());
                        return cx.emit(Effect::Halt(crate::agent::report::with_help(
                            error.note(note),
                            &fault,
                        )));
                    }
                },
            };
            cx.outbox.effects.push((cx.me, Effect::Census(index, value)));
        }
    }

    fn measure(&mut self, figure: &Figure, cx: &mut CycleContext) -> Result<Option<f64>, Fault> {
        let (Figure { query, slots, .. }, value) = (figure, &figure.source.args()[0]);
        let bindings = &mut cx.outbox.scratch;
        let mark = bindings.mark();
        bindings.allocate(*slots);
        let holds =
            query.lowered.as_ref().and_then(|it| bindings.solve(it, Base::ZERO, &self.beliefs));
        let decided =
            holds.map(|holds| holds.then(|| bindings.resolve(value, Base::ZERO)).transpose());
        bindings.undo(mark);
        let answer = decided.unwrap_or_else(|| {
            cx.outbox.is_measuring = true;
            let answers = self.answers_to(query, *slots, value, 1, cx);
            cx.outbox.is_measuring = false;
            self.apply_interventions(cx);
            answers.map(|mut answers| answers.pop())
        });
        match answer? {
            None => Ok(None),
            Some(Term::Number(value)) => Ok(Some(value)),
            Some(other) => {
                Err(Fault::wrong_arguments(format!("`{}` is not a number", other.brief())))
            }
        }
    }
}

impl Stored<v2::Column> for Column {
    fn to_stored(&self, to: &mut Exporter) -> v2::Column {
        let probe = match &self.probe {
            Probe::Visible => v2::Probe::Visible,
            Probe::Colour => v2::Probe::Colour,
            Probe::Figure(figure) => v2::Probe::Figure {
                statistic: to.export(&figure.statistic),
                source: to.export(&figure.source),
            },
        };
        let values = self.values.iter().filter_map(|(id, value)| Some((id, value.as_ref()?)));
        let values = values.map(|(id, value)| (id, to.export(value))).collect();
        v2::Column { name: to.export(&self.name), probe, values, seen: to.export(&self.seen) }
    }

    fn from_stored(stored: &v2::Column, from: &Importer) -> Checked<Column> {
        let probe = match &stored.probe {
            v2::Probe::Visible => Probe::Visible,
            v2::Probe::Colour => Probe::Colour,
            v2::Probe::Figure { statistic, source } => {
                let source: Term = from.import(source)?;
                crate::checkpoint::ensure(source.args().len() == 2, "a figure has no formula")?;
                Probe::figure(from.import(statistic)?, source)
            }
        };
        let mut column = Column::new(from.import(&stored.name)?, probe);
        for (id, value) in &stored.values {
            column.set(AgentId(*id), Some(from.import(value)?));
        }
        Ok(Column { seen: from.import(&stored.seen)?, ..column })
    }
}

stored_enum!(Statistic as Statistic {
    Count => Count,
    Sum => Sum,
    Mean => Mean,
    Min => Min,
    Max => Max,
});
