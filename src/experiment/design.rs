//! Which settings and seeds a sweep covers.

use std::fmt::Display;
use std::str::FromStr;
use std::sync::Arc;
use std::time::Duration;

use indexmap::IndexSet;

use super::figure::Presentation;
use super::{Range, Sampling, Stopping};
use crate::diagnostic::{Diagnostic, Place};
use crate::project::Project;
use crate::runtime::microseconds;
use crate::source::Files;

/// More runs than this is probably a typo, and would fill memory before the first run.
pub(super) const MOST_RUNS: usize = 10_000_000;

/// The settings and seeds that a sweep covers. The default is the project's own settings, with the
/// seeds 0 to 9.
#[derive(Clone, Debug, Default)]
pub struct Experiment {
    pub(crate) name: Option<String>,
    pub(crate) description: String,
    /// Settings that change together. Each case is crossed with the grid.
    pub(crate) cases: Vec<Vec<Setting>>,
    pub(crate) grid: Vec<Setting>,
    /// The parameters that are drawn, for each point of the sample.
    pub(crate) ranges: Vec<Range>,
    pub(crate) sampling: Option<Sampling>,
    pub(crate) presentation: Presentation,
    pub(crate) seeds: Seeds,
    pub(crate) stopping: Stopping,
    /// The metrics to show and plot; all if empty.
    pub(crate) metrics: Vec<String>,
    /// Holds the experiment file, for quoting.
    pub(crate) files: Arc<Files>,
}

/// The values to try for a parameter.
#[derive(Clone, Debug)]
pub(crate) struct Setting {
    pub key: String,
    pub values: Vec<String>,
    pub place: Option<Place>,
}

#[derive(Clone, Debug)]
pub(crate) enum Seeds {
    /// A number of consecutive seeds.
    Count {
        first: u64,
        count: u64,
    },
    Listed(Vec<u64>),
}

impl Experiment {
    /// The experiments that a project keeps in its files.
    pub fn all_of(project: &Project) -> Result<Vec<Experiment>, Diagnostic> {
        super::file::experiments_of(project)
    }

    /// The name, if the experiment is from a file.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// Tries these values for a parameter, in place of any given before. They are crossed with
    /// those of the other parameters.
    pub fn vary(&mut self, key: &str, values: impl IntoIterator<Item = impl Display>) {
        let values = values.into_iter().map(|value| value.to_string()).collect();
        self.set(Setting { key: key.to_owned(), values, place: None });
    }

    /// Runs every combination of settings once with each of these seeds.
    pub fn set_seeds(&mut self, seeds: impl IntoIterator<Item = u64>) {
        // One seed too many is enough for the sweep to be refused.
        self.seeds = Seeds::Listed(seeds.into_iter().take(MOST_RUNS + 1).collect());
    }

    /// Stops each run at this time on its clock, as `--until` does.
    pub fn set_until(&mut self, time: Option<Duration>) {
        self.stopping.until = time.map(microseconds);
    }

    /// Stops each run after this many rounds, as `--max-cycles` does.
    pub fn set_max_rounds(&mut self, rounds: Option<u64>) {
        self.stopping.max_cycles = rounds;
    }

    /// Makes a goal that fails with no handler fail its run, as `--strict` does.
    pub fn set_strict(&mut self, strict: bool) {
        self.stopping.strict = strict;
    }

    /// Samples the metrics of each run at this interval, as `--sample` does.
    pub fn set_sample(&mut self, interval: Option<Duration>) {
        self.stopping.sample = interval.map(microseconds).filter(|interval| *interval > 0);
    }

    /// Adds settings that change together. Each case is run with the whole grid.
    pub fn add_case(&mut self, settings: impl IntoIterator<Item = (impl Display, impl Display)>) {
        let settings = settings.into_iter().map(|(key, value)| Setting {
            key: key.to_string(),
            values: vec![value.to_string()],
            place: None,
        });
        self.cases.push(settings.collect());
    }

    /// Adds a setting, replacing any earlier values for its parameter.
    pub(crate) fn set(&mut self, setting: Setting) {
        self.cases.iter_mut().for_each(|case| case.retain(|other| other.key != setting.key));
        self.ranges.retain(|range| range.key != setting.key);
        match self.grid.iter_mut().find(|other| other.key == setting.key) {
            Some(earlier) => *earlier = setting,
            None => self.grid.push(setting),
        }
    }

    /// Every combination, as a choice of one value from each setting. The last changes fastest.
    pub(super) fn combinations(&self) -> Result<Vec<Vec<(&Setting, &str)>>, Diagnostic> {
        if let Some(Setting { key, .. }) = self.grid.iter().find(|it| it.values.is_empty()) {
            return Err(Diagnostic::error(format!("`{key}` has no values to try")));
        } else if self.seeds.count() == 0 {
            return Err(Diagnostic::error("this sweep has no seeds"));
        }
        let sizes = self.grid.iter().map(|setting| setting.values.len());
        let seeds = usize::try_from(self.seeds.count()).unwrap_or(usize::MAX);
        if sizes.chain([self.cases.len().max(1)]).fold(seeds, usize::saturating_mul) > MOST_RUNS {
            return Err(Diagnostic::error(format!("this sweep has more than {MOST_RUNS} runs"))
                .help("use fewer values or seeds"));
        }
        let mut all = Vec::new();
        let cases = self.cases.iter().map(Vec::as_slice);
        for case in cases.chain(self.cases.is_empty().then_some(&[][..])) {
            let mut combinations = vec![Vec::new()];
            // A case overrides a parameter that the grid holds fixed.
            let grid = self.grid.iter().filter(|it| case.iter().all(|own| own.key != it.key));
            for setting in case.iter().chain(grid) {
                let extended = combinations.iter().flat_map(|chosen| {
                    setting.values.iter().map(|value| [chosen, &[(setting, &**value)][..]].concat())
                });
                combinations = extended.collect();
            }
            all.extend(combinations);
        }
        Ok(all)
    }
}

impl Setting {
    /// Reads `A,B,C`, where each value may be a range.
    pub(crate) fn parse(key: &str, values: &str) -> Result<Setting, Diagnostic> {
        let values = split(values).into_iter().map(|value| match value.strip_prefix('"') {
            Some(quoted) => Ok(vec![quoted.strip_suffix('"').unwrap_or(quoted).to_owned()]),
            None => values_of(value),
        });
        let values = values.collect::<Result<Vec<_>, _>>()?.concat();
        Ok(Setting { key: key.to_owned(), values, place: None })
    }
}

/// Splits at the commas that are outside quotes and brackets.
fn split(text: &str) -> Vec<&str> {
    let (mut depth, mut quoted) = (0, false);
    let at_comma = |character| {
        match character {
            '"' => quoted = !quoted,
            '[' | '(' if !quoted => depth += 1,
            ']' | ')' if !quoted => depth -= 1,
            _ => {}
        }
        character == ',' && depth == 0 && !quoted
    };
    text.split(at_comma).map(str::trim).collect()
}

/// The numbers of `FROM..TO` or `FROM..TO:STEP`. Any other text is a single value.
fn values_of(text: &str) -> Result<Vec<String>, Diagnostic> {
    let (from, rest) = text.split_once("..").unwrap_or_default();
    let (to, step) = rest.split_once(':').unwrap_or((rest, "1"));
    let [Ok(from), Ok(to), Ok(step)] = [from, to, step].map(str::parse::<f64>) else {
        return Ok(vec![text.to_owned()]);
    };
    let steps = (to - from) / step + 1e-9;
    if !(0.0..MOST_RUNS as f64).contains(&steps) || !step.is_finite() {
        return Err(Diagnostic::error(format!("the range `{text}` is empty or too long")));
    }
    // Twelve digits drop the rounding error that would make 0.3 into 0.30000000000000004.
    let scale =
        libm::pow(10.0, 12.0 - libm::log10(from.abs().max(to.abs()).max(step.abs())).ceil())
            .max(1.0);
    let value = |index| ((from + step * index as f64) * scale).round() / scale + 0.0;
    Ok((0..=steps as usize).map(|index| value(index).to_string()).collect())
}

impl Default for Seeds {
    fn default() -> Seeds {
        Seeds::Count { first: 0, count: 10 }
    }
}

impl Seeds {
    /// The same number of consecutive seeds, starting at `first`.
    pub(crate) fn starting_at(&self, first: u64) -> Seeds {
        Seeds::Count { first, count: self.count() }
    }

    fn count(&self) -> u64 {
        match self {
            Seeds::Count { count, .. } => *count,
            Seeds::Listed(seeds) => seeds.len() as u64,
        }
    }

    pub(super) fn list(&self) -> Vec<u64> {
        match self {
            Seeds::Count { first, count } => {
                (0..*count).map(|offset| first.wrapping_add(offset)).collect()
            }
            Seeds::Listed(seeds) => IndexSet::<u64>::from_iter(seeds.clone()).into_iter().collect(),
        }
    }
}

impl FromStr for Seeds {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Seeds, Self::Err> {
        const FORMS: &str =
            "write a count from 1 up, a range such as 101..130, or a list such as 3,7";
        let number = |text: &str| text.trim().parse::<u64>().map_err(|_| FORMS);
        let (first, count) = match text.split_once("..").or(text.split_once('-')) {
            Some((first, last)) => {
                let span = number(last)?.checked_sub(number(first)?).ok_or(FORMS)?;
                (number(first)?, span.saturating_add(1))
            }
            None if text.contains(',') => {
                return text.split(',').map(number).collect::<Result<_, _>>().map(Seeds::Listed);
            }
            None => (0, number(text)?),
        };
        if count == 0 { Err(FORMS) } else { Ok(Seeds::Count { first, count }) }
    }
}
