//! The command line: the only layer that prints or exits.

#![allow(
    clippy::disallowed_methods,
    clippy::disallowed_types,
    reason = "a shell does its own input and output"
)]

mod check;
mod console;
mod dap;
mod explore;
mod fmt;
mod frames;
#[cfg(fuzzing)]
pub mod fuzzing;
mod input;
mod live;
mod lsp;
mod new;
#[cfg(feature = "nats")]
mod node;
pub mod numbering;
mod profile;
mod records;
mod repl;
mod run;
mod scene_file;
mod signals;
mod sweep;
mod test;
#[cfg(feature = "viewer")]
mod view;
mod worker;

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::process::ExitCode;

use clap::{Arg, CommandFactory, Parser, Subcommand};

use crate::diagnostic::Diagnostic;
use crate::logic::{Limit, Limits};
use crate::platform::memory;

/// Runs multi-agent AgentSpeak programs, with group decisions built in.
#[derive(Parser)]
#[command(name = "tertulia", version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// Log what the runtime does to standard error; twice to log every message too
    #[arg(short, long, global = true, action = clap::ArgAction::Count)]
    verbose: u8,
}

#[derive(Subcommand)]
enum Command {
    /// Run a multi-agent program
    Run(run::Arguments),
    /// Talk to the agents of a paused program, step it forwards and back, and ask why
    Repl(repl::Arguments),
    /// Report errors and likely mistakes without running
    Check(check::Arguments),
    /// Run a grid of settings over many seeds, and write tables and plots
    Sweep(sweep::Arguments),
    /// Search the orders of agents and messages for one in which the program goes wrong
    Explore(explore::Arguments),
    /// Write a project that runs, small or copied from a bundled example
    New(new::Arguments),
    /// Run the plans labelled @[test]
    Test(test::Arguments),
    /// Lay out .asl files in the standard style
    Fmt(fmt::Arguments),
    /// Serve an editor as a language server, on standard input and output
    Lsp(lsp::Arguments),
    /// Serve an editor as a debug adapter, on standard input and output
    Dap,
    /// Print the reference of internal actions, as Markdown
    Actions,
    /// Print a script that completes the commands in a shell
    Completions { shell: clap_complete::Shell },
}

const FINISHED: u8 = 0;
/// A limit was hit, a test failed, or the environment failed.
const FAILED: u8 = 1;
/// Bad arguments, or a file that does not load.
const REFUSED: u8 = 2;

/// The errors that prevented a command from starting.
struct Refusal(Vec<Diagnostic>);

impl From<Diagnostic> for Refusal {
    fn from(error: Diagnostic) -> Refusal {
        Refusal(vec![error])
    }
}

impl From<Vec<Diagnostic>> for Refusal {
    fn from(errors: Vec<Diagnostic>) -> Refusal {
        Refusal(errors)
    }
}

/// The exit status of a command that started.
type Outcome = Result<u8, Refusal>;

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    ExitCode::from(execute(std::env::args_os().skip(1).collect()))
}

/// Runs a command as the whole job of another program, and returns its exit status. `launcher` is
/// a program with its first arguments, which must run the command with those that follow.
pub fn main_within(launcher: Vec<OsString>, arguments: Vec<OsString>) -> u8 {
    worker::LAUNCHER.get_or_init(|| launcher);
    execute(arguments)
}

fn execute(arguments: Vec<OsString>) -> u8 {
    worker::serve_if_asked(&arguments);
    let Arguments { command, verbose } =
        Arguments::parse_from(["tertulia".into()].into_iter().chain(arguments));
    match command {
        Command::Dap => console::start_logging_to(verbose, || dap::Pane::LOG),
        _ => console::start_logging(verbose),
    }
    signals::watch();
    memory::begin_loading(usize::MAX);
    memory::watch(|limit| {
        console::report(&too_big_to_load(limit));
        std::process::exit(FAILED.into())
    });
    let outcome = match command {
        Command::Run(arguments) => run::main(&arguments),
        Command::Repl(arguments) => repl::main(&arguments),
        Command::Check(arguments) => Ok(check::main(&arguments)),
        Command::Sweep(arguments) => sweep::main(&arguments),
        Command::Explore(arguments) => explore::main(&arguments),
        Command::New(arguments) => new::main(&arguments),
        Command::Test(arguments) => test::main(&arguments),
        Command::Fmt(arguments) => Ok(fmt::main(&arguments)),
        Command::Lsp(_) => Ok(lsp::main()),
        Command::Dap => Ok(dap::main()),
        Command::Actions => Ok(actions()),
        Command::Completions { shell } => Ok(completions(shell)),
    };
    outcome.unwrap_or_else(|Refusal(errors)| {
        errors.iter().for_each(console::report);
        REFUSED
    })
}

fn too_big_to_load(megabytes: usize) -> Diagnostic {
    let mut limits = Limits::default();
    limits.set(Limit::Memory, megabytes);
    let fault = limits.exceeded(Limit::Memory, ", while the program was loading");
    Diagnostic::error(fault.message()).help(fault.help().unwrap_or_default())
}

fn actions() -> u8 {
    let mut console = console::Console::new();
    console.line(format_args!("{}", crate::actions::reference().trim_end()));
    console.finish(FINISHED)
}

fn completions(shell: clap_complete::Shell) -> u8 {
    let mut script = Vec::new();
    // Listed only for completion: the real parser accepts any name, so that the error can suggest
    // one.
    let examples: Vec<&str> = crate::source::examples().into_iter().map(|it| &*it.leak()).collect();
    let offer = |argument: Arg| match argument.get_long() {
        Some("example") => argument.value_parser(examples.clone()),
        _ => argument,
    };
    let mut command = Arguments::command().mut_subcommands(|command| command.mut_args(offer));
    clap_complete::generate(shell, &mut command, "tertulia", &mut script);
    let mut console = console::Console::new();
    console.line(format_args!("{}", String::from_utf8_lossy(&script).trim_end()));
    console.finish(FINISHED)
}

/// The requested number of threads, or else one for each core.
fn threads(asked: Option<NonZeroUsize>) -> usize {
    asked.map_or_else(crate::platform::threads::cores, NonZeroUsize::get)
}

fn counted(number: u64, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// The text as one word of a command that the user may paste into a shell.
fn shell_word(text: &str) -> String {
    if text.chars().all(|it| it.is_alphanumeric() || "_-./=,:".contains(it)) {
        return text.to_owned();
    } else if cfg!(windows) {
        // cmd.exe knows no single quotes. A backslash before the last quote would escape it.
        let backslashes = text.len() - text.trim_end_matches('\\').len();
        return format!("\"{}{}\"", text.replace('"', "\"\""), "\\".repeat(backslashes));
    }
    format!("'{}'", text.replace('\'', r"'\''"))
}
