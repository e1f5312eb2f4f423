//! Random and Latin-hypercube samples of ranges of parameters.

use super::design::{Experiment, MOST_RUNS, Setting};
use crate::diagnostic::{Diagnostic, Place};
use crate::project::Project;
use crate::random::Random;

/// How many points are drawn, and how.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Sampling {
    Random(usize),
    /// Each range is cut into as many equal parts as there are points, and each part is used once.
    LatinHypercube(usize),
}

/// The values from which a parameter is drawn.
#[derive(Clone, Debug)]
pub(crate) struct Range {
    pub key: String,
    pub ends: [f64; 2],
    pub place: Option<Place>,
}

impl Range {
    /// Reads `LOW..HIGH`.
    pub(crate) fn parse(key: &str, text: &str) -> Result<Range, Diagnostic> {
        let (low, high) = text.split_once("..").unwrap_or_default();
        match [low, high].map(|end| end.trim().parse()) {
            [Ok(low), Ok(high)] => {
                Ok(Range { key: key.to_owned(), ends: [low, high], place: None })
            }
            _ => Err(Diagnostic::error(format!("`{text}` is not a range such as 0..0.5"))),
        }
    }

    /// The values of all points. Each parameter has its own stream, so adding one keeps the rest.
    fn draw(&self, sampling: Sampling, project: &Project) -> Result<Vec<String>, Diagnostic> {
        let (key, [low, high]) = (&self.key, self.ends);
        if !(low < high && (high - low).is_finite()) {
            let message = format!("the range of `{key}` must go from a lower number to a higher");
            return Err(Diagnostic::error(message));
        }
        // Setting the ends reports an unknown parameter, or a range beyond its bounds.
        self.ends.iter().try_for_each(|end| project.clone().set(key, end))?;
        let random = &mut Random::new(0, &format!("sample {key}"));
        let shares: Vec<f64> = match sampling {
            Sampling::Random(count) => (0..count).map(|_| random.unit()).collect(),
            Sampling::LatinHypercube(count) => {
                let mut parts = Vec::from_iter(0..count);
                random.shuffle(&mut parts);
                parts.iter().map(|part| (*part as f64 + random.unit()) / count as f64).collect()
            }
        };
        let is_whole = project.parameters()[key].is_whole();
        // Nine digits of the range are plenty, and keep the tables readable.
        let decimals = (8.0 - libm::log10(high - low).floor()).clamp(0.0, 300.0) as usize;
        let value = |share: &f64| match is_whole {
            true => (low + (high - low + 1.0) * share).floor(),
            false => format!("{:.decimals$}", low + (high - low) * share).parse().unwrap_or(low),
        };
        Ok(shares.iter().map(|share| value(share).clamp(low, high).to_string()).collect())
    }
}

impl Experiment {
    /// Adds a range, in place of any earlier values for its parameter.
    pub(crate) fn set_range(&mut self, range: Range) {
        self.cases.iter_mut().for_each(|case| case.retain(|other| other.key != range.key));
        self.grid.retain(|other| other.key != range.key);
        self.ranges.retain(|other| other.key != range.key);
        self.ranges.push(range);
    }

    /// Makes each point of the sample a case, with each of the cases that there are.
    pub(super) fn draw_sample(&mut self, project: &Project) -> Result<(), Diagnostic> {
        let (sampling, count) = match (self.sampling, self.ranges.first()) {
            (None, None) => return Ok(()),
            (Some(it @ (Sampling::Random(count) | Sampling::LatinHypercube(count))), Some(_)) => {
                (it, count)
            }
            (Some(_), None) => {
                return Err(Diagnostic::error("a sample needs ranges to draw from")
                    .help("give `--range KEY=LOW..HIGH`, or `ranges` in the experiment"));
            }
            (None, Some(Range { key, place, .. })) => {
                return Err(Diagnostic::error(format!("`{key}` has a range, and there is no sample"))
                    .at(*place)
                    .help("give `--random N` or `--latin-hypercube N`, or the same keys in the experiment"));
            }
        };
        if !(1..=MOST_RUNS).contains(&count.saturating_mul(self.cases.len().max(1))) {
            return Err(Diagnostic::error(format!("a sample has from 1 to {MOST_RUNS} points")));
        }
        let columns = self
            .ranges
            .iter()
            .map(|it| it.draw(sampling, project).map_err(|error| error.at(it.place)));
        let columns = columns.collect::<Result<Vec<_>, _>>()?;
        let point = |index: usize| {
            self.ranges.iter().zip(&columns).map(move |(range, values)| Setting {
                key: range.key.clone(),
                values: vec![values[index].clone()],
                place: range.place,
            })
        };
        let cases = if self.cases.is_empty() { vec![Vec::new()] } else { self.cases.clone() };
        let crossed = cases.iter().flat_map(|case| (0..count).map(move |index| (case, index)));
        self.cases = crossed
            .map(|(case, index)| case.iter().cloned().chain(point(index)).collect())
            .collect();
        Ok(())
    }
}
