//! The virtual university bar: how its cost grows, and whether it reproduces the papers.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::{Command, Stdio};

use crate::modes::pair;
use crate::program::Program;
use crate::report::{Table, figure};
use crate::{Options, Result};

const RESULTS: &str = "target/replication";

/// Ten times the customers, who have 25 friends each at any size.
pub fn customers(options: &Options) -> Result<()> {
    let table = Table::new("The bar", &["customers", "s", "s, ten times as many", "ratio"]);
    let program = Program::new("bar", "", String::new())?;
    let job = |customers: u32| {
        let setting = format!("customers={customers}");
        let mut job = program.on_tertulia(options, &["--set", &setting])?;
        job.words.splice(2..3, ["--example".into(), "bar".into()]);
        job.expected = Some(format!("served {customers} customers served"));
        Result::Ok(job)
    };
    for customers in [100, 1000] {
        let (few, many) = pair([job(customers)?, job(10 * customers)?], options)?;
        let numbers = [few.seconds, many.seconds, many.seconds / few.seconds].map(figure);
        table.row(std::iter::once(customers.to_string()).chain(numbers));
    }
    table.finish()
}

/// The rows of one experiment.
struct Runs(Vec<BTreeMap<String, String>>);

impl Runs {
    fn read(experiment: &str) -> Result<Runs> {
        let mut reader =
            csv::Reader::from_path(Path::new(RESULTS).join(experiment).join("runs.csv"))?;
        Ok(Runs(reader.deserialize().collect::<csv::Result<_>>()?))
    }

    /// A metric's mean over the runs with these settings, such as `"waiter=social waiters=2"`.
    /// With no such run it is not a number, and fails every criterion.
    fn mean(&self, metric: &str, settings: &str) -> f64 {
        let number = |text: &str| text.parse::<f64>().unwrap_or(f64::NAN);
        let wanted = || settings.split(' ').filter_map(|setting| setting.split_once('='));
        let fits = |row: &&BTreeMap<String, String>| {
            wanted().all(|(key, value)| row[key] == value || number(&row[key]) == number(value))
        };
        let values: Vec<f64> = self.0.iter().filter(fits).map(|row| number(&row[metric])).collect();
        values.iter().sum::<f64>() / values.len() as f64
    }

    /// The means for several values of the last setting, which is given as `"key="`.
    fn means<const N: usize>(&self, metric: &str, settings: &str, values: [&str; N]) -> [f64; N] {
        values.map(|value| self.mean(metric, &format!("{settings}{value}")))
    }
}

struct Verdicts(Table);

impl Verdicts {
    fn judge(&mut self, criterion: &str, means: &[f64], holds: bool) {
        let means: Vec<String> = means.iter().copied().map(figure).collect();
        match holds {
            true => self.0.row([criterion.to_owned(), format!("holds: {}", means.join(", "))]),
            false => self.0.failure(criterion, &format!("FAILS: {}", means.join(", "))),
        }
    }
}

fn falls(values: &[f64]) -> bool {
    values.windows(2).all(|pair| pair[0] > pair[1])
}

/// Runs the example's experiments, and judges them by the criteria of docs/replication.md.
pub fn replication(options: &Options) -> Result<()> {
    let mut sweep = Command::new(&options.tertulia);
    sweep.args(["sweep", "--example", "bar", "--all", "--strict", "--fresh", "--out", RESULTS]);
    sweep.args(options.seeds.iter().flat_map(|seeds| ["--seeds", seeds]));
    if !sweep.stdout(Stdio::null()).status()?.success() {
        return Err("the sweep failed".into());
    }
    let mut verdicts = Verdicts(Table::new("The papers' claims", &["criterion", "means"]));
    waiters(&mut verdicts)?;
    attitudes(&mut verdicts)?;
    seating(&mut verdicts)?;
    throughput(&mut verdicts)?;
    sociability(&mut verdicts)?;
    verdicts.0.finish()
}

const KINDS: [&str; 3] = ["coordinated", "social", "egalitarian"];

fn waiters(verdicts: &mut Verdicts) -> Result<()> {
    let runs = Runs::read("waiters")?;
    let [c, s, e] = runs.means("tasks_per_second", "waiter=", KINDS);
    let alone = runs.mean("tasks_per_second", "waiter=self_interested");
    verdicts.judge("W1", &[c, s, e], c >= 1.3 * s.max(e));
    verdicts.judge("W2", &[c, s, e, alone], c >= 2.0 * alone && s.min(e) >= 1.25 * alone);
    let [c, s, e] = runs.means("chats_per_waiter", "waiter=", KINDS);
    verdicts.judge("W3", &[c, s, e], s >= 4.0 * c.max(e));
    let [c, s, e] = runs.means("tasks_sd", "waiter=", KINDS);
    verdicts.judge("W4", &[c, s, e], e <= 0.6 * c.min(s));
    verdicts.judge("W5", &[c, s], c > s);
    Ok(())
}

fn attitudes(verdicts: &mut Verdicts) -> Result<()> {
    const ATTITUDES: [&str; 4] = ["indifference", "reciprocity", "altruism", "egoism"];
    let runs = Runs::read("attitudes")?;
    for kind in KINDS {
        let settings = format!("waiter={kind} attitude=");
        let mut judge =
            |id, means: &[f64], holds| verdicts.judge(&format!("{id} {kind}"), means, holds);
        let [i, r, a, e] = runs.means("favours_per_waiter", &settings, ATTITUDES);
        let [i_sd, r_sd, a_sd, _] = runs.means("balance_sd", &settings, ATTITUDES);
        judge("A1", &[a, i, r], a > i.max(r));
        judge("A2", &[e, i], e <= 0.15 * i);
        judge("A3", &[r_sd, i_sd, a_sd], r_sd <= 0.5 * i_sd.min(a_sd));
        judge("A4", &[r, i], (0.75..=1.35).contains(&(r / i)));
    }
    Ok(())
}

fn seating(verdicts: &mut Verdicts) -> Result<()> {
    let runs = Runs::read("customers")?;
    let means = |metric| runs.means(metric, "customer_sociability=", ["0.3", "0.5", "0.7"]);
    let [low, middle, high] = means("meetings");
    verdicts.judge("C1", &[low, middle, high], falls(&[high, middle, low]) && high >= 1.25 * low);
    let [low, middle, high] = means("mean_distance");
    verdicts.judge("C2", &[low, middle, high], high >= 1.05 * low);
    Ok(())
}

fn throughput(verdicts: &mut Verdicts) -> Result<()> {
    const SIZES: [&str; 5] = ["2", "4", "6", "8", "10"];
    let runs = Runs::read("throughput")?;
    let alone = runs.means("throughput", "waiter=self_interested waiters=", SIZES);
    verdicts.judge("R1", &alone, falls(&alone) && alone[4] <= 0.5 * alone[0]);
    for size in SIZES {
        let settings = format!("waiter=reciprocal waiters={size} sociability=");
        let means = runs.means("throughput", &settings, ["0", "0.5", "1"]);
        let gains = size != "10" || means[0] >= 2.5 * alone[4];
        verdicts.judge(&format!("R2 {size} waiters"), &means, falls(&means) && gains);
    }
    Ok(())
}

fn sociability(verdicts: &mut Verdicts) -> Result<()> {
    let good = |animation: &f64| (0.9..=1.1).contains(animation);
    let settings = "waiter_friendship=1 sociability=";
    let means = Runs::read("animation")?.means("animation", settings, ["0", "0.2", "0.3", "0.6"]);
    verdicts.judge("R3", &means, means[0] > 1.1 && means[1..3].iter().any(good) && means[3] < 0.9);

    let runs = Runs::read("time")?;
    let ends = |metric| runs.means(metric, "sociability=", ["0", "1"]);
    let [rational, social] = ends("use_share_sd");
    verdicts.judge("R4", &[rational, social], rational >= 2.0 * social);
    let ([rational, social], [_, favours]) = (ends("balance_sd"), ends("favours_per_waiter"));
    verdicts.judge("R5", &[rational, social, favours], rational >= 1.3 * social && favours >= 5.0);
    let [wait, using, chat] = ["wait_time", "use_time", "chat_time"].map(ends);
    let longer = wait[1] >= 3.0 * wait[0] && using[1] >= 1.5 * using[0];
    verdicts.judge("R6", &[wait, using, chat].concat(), longer && chat[0] == 0.0 && chat[1] > 0.0);

    let runs = Runs::read("regulation")?;
    let means = runs.means("animation", "waiter_friendship=", ["0.25", "0.5", "0.75", "1"]);
    verdicts.judge("self-regulation", &means, means.iter().all(good));
    Ok(())
}
