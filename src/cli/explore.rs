//! `tertulia explore`.

use std::io;
use std::num::{NonZeroU64, NonZeroUsize};

use clap::Args;
use indicatif::{ProgressBar, ProgressStyle};

use super::console::{Console, wants_colour};
use super::input::{Input, duration};
use super::{FAILED, FINISHED, Outcome, counted, shell_word};
use crate::explore::{Explorer, FaultKind, Finding, Options, Properties, Report, Strategy};
use crate::testing;

#[derive(Args)]
pub(super) struct Arguments {
    #[command(flatten)]
    input: Input,
    /// How many schedules to try [default: 4000, or fewer for a long program]
    #[arg(long, value_name = "N")]
    runs: Option<NonZeroU64>,
    /// Check the `always`, `at_end` and `leads_to` properties in this AgentSpeak file
    #[arg(long, value_name = "FILE")]
    properties: Option<String>,
    /// The most that one schedule's pauses and delays add up to, on the run's clock
    #[arg(long, value_name = "DURATION", value_parser = duration, default_value = "800ms")]
    max_delay: u64,
    /// Let a schedule lose up to N messages
    #[arg(long, value_name = "N", default_value_t = 0)]
    lose_messages: u64,
    /// Let a schedule kill up to N agents
    #[arg(long, value_name = "N", default_value_t = 0)]
    kill_agents: u64,
    /// Go on after a finding, to find others
    #[arg(long)]
    keep_going: bool,
    /// The seed of the program's random numbers, and of the schedules
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Stop each run at this time on its clock, such as 90s or 10min
    #[arg(long, value_name = "DURATION", value_parser = duration)]
    until: Option<u64>,
    /// Stop each run after this many rounds
    #[arg(long, value_name = "N")]
    max_cycles: Option<u64>,
    /// How many runs to do at once [default: the cores available]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
}

pub(super) fn main(arguments: &Arguments) -> Outcome {
    // The user's own file, which is read before any sandbox is entered.
    let properties = arguments.properties.as_deref().map(Properties::load).transpose()?;
    let project = arguments.input.project()?;
    let starts_tests = testing::has_tests(&project);
    if !starts_tests {
        arguments.input.start(arguments.seed)?;
    }
    let options = &Options {
        seed: arguments.seed,
        runs: arguments.runs.map(NonZeroU64::get),
        max_rounds: arguments.max_cycles,
        until: arguments.until,
        max_delay: arguments.max_delay.min(1 << 50),
        losses: arguments.lose_messages,
        kills: arguments.kill_agents,
        keeps_going: arguments.keep_going,
        properties,
    };
    crate::platform::memory::end_loading();
    let style = ProgressStyle::with_template("{bar:40} {pos}/{len} schedules");
    let bar =
        ProgressBar::new(0).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
    let explorer = Explorer { project: &project, options, starts_tests };
    let interrupt = super::signals::stop_flag();
    let report = explorer.explore(super::threads(arguments.threads), |runs, most| {
        bar.set_length(most);
        bar.set_position(runs);
        !interrupt.load(std::sync::atomic::Ordering::Relaxed)
    });
    bar.finish_and_clear();
    let (report, mut console) = (report?, Console::new());
    report.findings.iter().for_each(|finding| show(finding, arguments, &mut console));
    summarise(&report, arguments, &mut console);
    let unless_found = super::signals::status().unwrap_or(FINISHED);
    Ok(console.finish(if report.findings.is_empty() { unless_found } else { FAILED }))
}

fn show(finding: &Finding, arguments: &Arguments, console: &mut Console) {
    let Finding { fault, departures, .. } = finding;
    console.line(format_args!(
        "{}\n",
        fault.diagnostic.render(wants_colour(&io::stdout())).trim_end()
    ));
    let round = fault.round;
    match departures.len() {
        0 => console.line(format_args!("This happens in the usual order, by round {round}.")),
        count => console.line(format_args!(
            "This happens by round {round}, after {} from the usual order:",
            counted(count as u64, "departure")
        )),
    }
    departures
        .iter()
        .for_each(|(round, words)| console.line(format_args!("  round {round}: {words}")));
    let question = match fault.kind {
        FaultKind::Failure | FaultKind::Error => ":why failure",
        FaultKind::Blocked | FaultKind::Endless => ":intentions AGENT",
        FaultKind::Property => ":why BELIEF in AGENT",
    };
    let words = arguments.replay(finding);
    console
        .line(format_args!("Open it in the debugger, and type `:run {round}` and `{question}`:"));
    console.line(format_args!("  tertulia repl {words}"));
    if let (FaultKind::Property, Some(file)) = (fault.kind, &arguments.properties) {
        console.line(format_args!("Or check it again:"));
        console.line(format_args!("  tertulia run --properties {} {words}", shell_word(file)));
    }
    console.line(format_args!(""));
}

impl Arguments {
    /// The arguments with which `run` and `repl` repeat a finding.
    fn replay(&self, finding: &Finding) -> String {
        let mut words = self.input.words();
        words.extend((self.seed != 0).then(|| format!("--seed {}", self.seed)));
        words.extend(self.until.map(|time| format!("--until {time}us")));
        words.extend(finding.cut_off.or(self.max_cycles).map(|it| format!("--max-cycles {it}")));
        format!("{} --schedule {}", words.join(" "), finding.schedule)
    }
}

fn summarise(report: &Report, arguments: &Arguments, console: &mut Console) {
    let by_pct = report.by_strategy.get(&Strategy::Pct).copied().unwrap_or(0);
    let found = match report.findings.len() {
        0 => "Nothing was found".to_owned(),
        count => counted(count as u64, "finding"),
    };
    console.line(format_args!(
        "{found} in {}: the usual one, {by_pct} by PCT and {} by chance, with {} in all.",
        counted(report.runs, "schedule"),
        report.runs - 1 - by_pct,
        counted(report.cycles, "reasoning cycle"),
    ));
    if !report.findings.is_empty() {
        return;
    }
    let mut remark = |text: String| console.line(format_args!("{text}"));
    if let Some(rounds) = report.horizon {
        remark(format!(
            "The program does not end soon, so only its first {rounds} rounds were explored; \
             `--max-cycles` or `--until` sets that bound."
        ));
    }
    if report.unfinished > 0 && arguments.properties.is_some() {
        remark(format!(
            "`at_end` was not checked in {}.",
            counted(report.unfinished, "unfinished run")
        ));
    }
    for cause in &report.untriggered {
        remark(format!(
            "`{cause}` never holds in the usual run, so its `leads_to` may check nothing."
        ));
    }
    if report.servers > 0 {
        remark(format!(
            "The usual run ends with {} waiting, and a wait at the same place was not counted.",
            counted(report.servers as u64, "intention")
        ));
    }
    remark(format!(
        "This is not a proof. `--runs` tries more, and `--max-delay` allows delays above {:?}.",
        std::time::Duration::from_micros(arguments.max_delay)
    ));
}
