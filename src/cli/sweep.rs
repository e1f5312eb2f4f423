//! `tertulia sweep`.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use clap::Args;
use indicatif::{ProgressBar, ProgressStyle};
use tracing::info;

use super::console::{self, Console};
use super::input::{Input, assignment, duration, interval};
use super::worker::Workers;
use super::{FAILED, FINISHED, Outcome, Refusal, shell_word};
use crate::diagnostic::Diagnostic;
use crate::experiment::{
    self, Experiment, Range, Results, RunStatus, Sampling, Seeds, Setting, Shard, Sweep, SweepRun,
};
use crate::platform::memory;
use crate::project::{Project, unknown};
use crate::runtime::memory_limit;

#[derive(Args)]
#[command(mut_arg("settings", |set| set.value_name("KEY=A,B,C").help("The values to try for a parameter; 1..5 and 0..1:0.25 are ranges")))]
pub(super) struct Arguments {
    #[command(flatten)]
    input: Input,
    /// Run one of the experiments that the project keeps
    #[arg(long = "experiment", value_name = "NAME", value_delimiter = ',')]
    experiments: Vec<String>,
    /// Run all the project's experiments
    #[arg(long, conflicts_with = "experiments")]
    all: bool,
    /// List the project's experiments
    #[arg(long)]
    list: bool,
    /// A range from which to draw a parameter, for --random or --latin-hypercube
    #[arg(long = "range", value_name = "KEY=LOW..HIGH", value_parser = assignment)]
    ranges: Vec<(String, String)>,
    /// Draw N points from the ranges, independently
    #[arg(long, value_name = "N")]
    random: Option<usize>,
    /// Draw N points from the ranges, one from each Nth of every range
    #[arg(long, value_name = "N", conflicts_with = "random")]
    latin_hypercube: Option<usize>,
    /// A count, a range such as 101..130, or a list such as 3,7 [default: 10]
    #[arg(long)]
    seeds: Option<Seeds>,
    /// The first seed [default: 0]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Stop each run at this time on its clock, such as 90s or 10min
    #[arg(long, value_name = "DURATION", value_parser = duration)]
    until: Option<u64>,
    /// Stop each run after this many rounds
    #[arg(long, value_name = "N")]
    max_cycles: Option<u64>,
    /// Count a run as failed if a goal fails with no handler
    #[arg(long)]
    strict: bool,
    /// Show and plot only these metrics
    #[arg(long = "metric", value_name = "NAME", value_delimiter = ',')]
    metrics: Vec<String>,
    /// Sample the metrics at this interval, for records/series.csv and curves over time
    #[arg(long, value_name = "DURATION", value_parser = interval)]
    sample: Option<u64>,
    /// The parameter on the plots' horizontal axis
    #[arg(long, value_name = "KEY")]
    axis: Option<String>,
    /// What the plots call a parameter or a metric
    #[arg(long = "label", value_name = "NAME=TEXT", value_parser = assignment)]
    labels: Vec<(String, String)>,
    /// The unit of a parameter or a metric in the plots
    #[arg(long = "unit", value_name = "NAME=TEXT", value_parser = assignment)]
    units: Vec<(String, String)>,
    /// The folder for the tables and plots; a named experiment gets its own inside
    #[arg(long, value_name = "DIR", default_value = "results")]
    out: PathBuf,
    /// How many runs to do at once [default: the cores available]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
    /// Do only the Ith of N parts, counting from 1
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Run nothing, and make the tables and plots from the shards' journals
    #[arg(long, conflicts_with_all = ["shard", "fresh", "retry"])]
    merge: bool,
    /// Do again the runs that failed
    #[arg(long)]
    retry: bool,
    /// Discard the runs that are already in the folder
    #[arg(long, conflicts_with = "shard")]
    fresh: bool,
}

pub(super) fn main(arguments: &Arguments) -> Outcome {
    let mut input = Input { settings: Vec::new(), ..arguments.input.clone() };
    input.enter_sandbox();
    crate::platform::sandbox::allow(&arguments.out);
    let in_file = match &input.paths[..] {
        [only] => experiment::experiments_in_file(&only.to_string_lossy())?,
        _ => None,
    };
    if let Some((folder, _)) = &in_file {
        input.paths = vec![if folder.is_empty() { "." } else { folder }.into()];
    }
    let project = input.project()?;
    memory::end_loading();
    let designs = choose(arguments, &project, in_file.map(|(_, designs)| designs))?;
    let mut console = Console::new();
    if arguments.list {
        let width =
            designs.iter().flat_map(|design| &design.name).map(String::len).max().unwrap_or(0);
        for Experiment { name, description, .. } in designs {
            console.line(format_args!("{:width$}  {description}", name.unwrap_or_default()));
        }
        return Ok(console.finish(FINISHED));
    }
    // Check every experiment before running the first one.
    let sweep =
        |design| Sweep::sharded(project.clone(), with_options(design, arguments)?, arguments.shard);
    let sweeps = designs.into_iter().map(sweep).collect::<Result<Vec<_>, _>>()?;
    let (mut status, mut warned) = (FINISHED, Vec::new());
    for sweep in &sweeps {
        // A lower limit is for each run, and a case that exceeds it must not stop the others.
        memory::begin_loading(memory_limit(&project).max(memory::megabytes_available()));
        let warnings = sweep.check();
        memory::end_loading();
        for warning in warnings? {
            if !warned.contains(&warning) {
                console::report(&warning);
                warned.push(warning);
            }
        }
        let folder = arguments.out.join(sweep.design.name.as_deref().unwrap_or_default());
        let results = gather(sweep, &folder, arguments)?.and_then(|results| {
            show(&results, sweep, arguments, &mut console);
            results.write(&folder, sweep.title()).map(|()| results)
        });
        match results {
            Ok(results) => status = status.max(conclude(&results, sweep, &folder, &input)),
            Err(error) => {
                console::report(&error);
                return Ok(console.finish(FAILED));
            }
        }
    }
    Ok(console.finish(status))
}

fn choose(
    arguments: &Arguments,
    project: &Project,
    in_file: Option<Vec<Experiment>>,
) -> Result<Vec<Experiment>, Diagnostic> {
    let designs = match in_file {
        Some(designs) => designs,
        None if arguments.all || arguments.list || !arguments.experiments.is_empty() => {
            Experiment::all_of(project)?
        }
        None => return Ok(vec![Experiment::default()]),
    };
    if designs.is_empty() {
        return Err(Diagnostic::error("this project has no experiments")
            .help("write them in experiments.toml beside the project file, or give a grid with `--set KEY=A,B`"));
    }
    if arguments.experiments.is_empty() {
        return Ok(designs);
    }
    let names: Vec<&str> = designs.iter().filter_map(|design| design.name.as_deref()).collect();
    let named = |name: &String| {
        let design = designs.iter().find(|design| design.name.as_ref() == Some(name));
        design.cloned().ok_or_else(|| unknown("experiment", name, &names))
    };
    arguments.experiments.iter().map(named).collect()
}

fn with_options(mut design: Experiment, arguments: &Arguments) -> Result<Experiment, Diagnostic> {
    for (index, (key, values)) in arguments.input.settings.iter().enumerate() {
        if arguments.input.settings[..index].iter().any(|(earlier, _)| earlier == key) {
            return Err(Diagnostic::error(format!("`{key}` is set twice"))
                .help(format!("list its values at once: `--set {key}=A,B`")));
        }
        design.set(Setting::parse(key, values)?);
    }
    for (key, range) in &arguments.ranges {
        if arguments.input.settings.iter().any(|(other, _)| other == key) {
            return Err(Diagnostic::error(format!("`{key}` has both `--set` and `--range`")));
        }
        design.set_range(Range::parse(key, range)?);
    }
    let hypercube = arguments.latin_hypercube.map(Sampling::LatinHypercube);
    design.sampling = arguments.random.map(Sampling::Random).or(hypercube).or(design.sampling);
    let words = &mut design.presentation;
    words.axis = arguments.axis.clone().or(words.axis.take());
    words.labels.extend(arguments.labels.iter().cloned());
    words.units.extend(arguments.units.iter().cloned());
    design.seeds = arguments.seeds.clone().unwrap_or(design.seeds);
    if let Some(first) = arguments.seed {
        design.seeds = design.seeds.starting_at(first);
    }
    let stopping = &mut design.stopping;
    stopping.until = arguments.until.or(stopping.until);
    stopping.max_cycles = arguments.max_cycles.or(stopping.max_cycles);
    stopping.sample = arguments.sample.or(stopping.sample);
    stopping.strict |= arguments.strict;
    if !arguments.metrics.is_empty() {
        design.metrics = arguments.metrics.clone();
    }
    Ok(design)
}

/// Executes the remaining runs. The outer error occurs before any run starts, the inner one later.
fn gather(
    sweep: &Sweep,
    folder: &Path,
    arguments: &Arguments,
) -> Result<Result<Results, Diagnostic>, Refusal> {
    if arguments.merge {
        return Ok(Ok(sweep.merge(folder)?));
    }
    let pending = sweep.open(folder, arguments.fresh, arguments.retry)?;
    let (total, left) = (sweep.tasks().count(), pending.tasks.len());
    if left < total {
        info!("{} of {total} runs were done before", total - left);
    }
    if let failed @ 1.. = pending.failed_before {
        info!("{failed} of them failed; add `--retry` to do those again");
    }
    let style = ProgressStyle::with_template("{msg} {bar:40} {pos}/{len} runs, {eta} left");
    let bar =
        ProgressBar::new(left as u64).with_message(sweep.design.name.clone().unwrap_or_default());
    bar.set_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
    bar.tick();
    let workers = Workers::new(&sweep.project);
    let outcome = pending.finish(&workers, super::threads(arguments.threads), |_| bar.inc(1));
    bar.finish_and_clear();
    Ok(outcome)
}

fn show(results: &Results, sweep: &Sweep, arguments: &Arguments, console: &mut Console) {
    if arguments.shard.is_some() {
        return;
    }
    match &sweep.design {
        Experiment { name: Some(name), description, .. } if !description.is_empty() => {
            console.line(format_args!("{name}: {description}\n"));
        }
        Experiment { name: Some(name), .. } => console.line(format_args!("{name}\n")),
        _ => {}
    }
    console.line(format_args!("{}", results.overview()));
    console.flush();
    results.warnings.iter().for_each(console::report);
}

fn conclude(results: &Results, sweep: &Sweep, folder: &Path, input: &Input) -> u8 {
    let total = results.runs().count();
    info!("{total} {} in {}", if total == 1 { "run is" } else { "runs are" }, folder.display());
    let mut status = FINISHED;
    let failed: Vec<&SweepRun> =
        results.runs().filter(|run| run.status == RunStatus::Failed).collect();
    let again = |run: &SweepRun| format!("see it with: {}", command_for(run, sweep, input));
    if let Some(first) = failed.first() {
        let error = Diagnostic::error(format!("{} of {total} runs failed", failed.len()));
        console::report(&error.note(format!("the first: {}", first.error)).help(again(first)));
        status = FAILED;
    }
    let troubled: Vec<&SweepRun> = results.runs().filter(|run| run.failed_goals > 0).collect();
    if let Some(first) = troubled.first() {
        let message =
            format!("in {} of {total} runs a goal failed with no handler", troubled.len());
        console::report(&Diagnostic::warning(message).help(again(first)));
    }
    if results.missing > 0 {
        let message =
            format!("{} of {} runs are missing", results.missing, total + results.missing);
        let help = "finish the shards, or do the rest here with the same command less `--merge`";
        console::report(&Diagnostic::error(message).help(help));
        status = FAILED;
    }
    status
}

/// The command that reproduces one run.
fn command_for(run: &SweepRun, sweep: &Sweep, input: &Input) -> String {
    let mut words: Vec<String> =
        input.paths.iter().map(|path| shell_word(&path.to_string_lossy())).collect();
    let mut option =
        |name: &str, value: String| words.push(format!("--{name} {}", shell_word(&value)));
    input.example.iter().for_each(|name| option("example", name.clone()));
    input.jason_jar.iter().for_each(|jar| option("jason-jar", jar.clone()));
    option("seed", run.seed.to_string());
    sweep.changes(run).for_each(|(key, value)| option("set", format!("{key}={value}")));
    input.limits.iter().for_each(|(name, value)| option("limit", format!("{name}={value}")));
    let stopping = sweep.design.stopping;
    stopping.until.iter().for_each(|time| option("until", format!("{}s", *time as f64 / 1e6)));
    stopping.max_cycles.iter().for_each(|rounds| option("max-cycles", rounds.to_string()));
    words.extend(input.sandbox.then(|| "--sandbox".to_owned()));
    words.extend(stopping.strict.then(|| "--strict".to_owned()));
    format!("tertulia run {}", words.join(" "))
}
