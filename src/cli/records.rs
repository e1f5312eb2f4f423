//! `--save`, `--resume` and `--trace`, which `run` and `repl` share.

use std::fs::File;
use std::io::BufWriter;
use std::path::PathBuf;

use clap::Args;

use super::input::Input;
use super::{Refusal, console};
use crate::diagnostic::Diagnostic;
use crate::files::cannot_write;
use crate::runtime::{Simulation, State};

pub(super) type TraceFile = BufWriter<File>;

#[derive(Args)]
pub(super) struct Records {
    /// Write one JSON line for each event, plan choice, step, message, action and decision
    #[arg(long, value_name = "FILE")]
    pub trace: Option<PathBuf>,
    /// Write a checkpoint when the run stops, Ctrl-C included
    #[arg(long, value_name = "FILE")]
    pub save: Option<PathBuf>,
    /// Go on from a checkpoint, which carries its program
    #[arg(long, value_name = "FILE")]
    pub resume: Option<PathBuf>,
}

impl Records {
    /// The run of the checkpoint if there is one, or else that of the input.
    pub(super) fn start(&self, input: &Input, seed: u64) -> Result<Simulation, Refusal> {
        let Some(path) = &self.resume else { return input.start(seed) };
        let mut simulation = Simulation::resume(path)?;
        let society = &mut simulation.state.society;
        let limits = input.limits.iter().map(|(name, value)| (name, value));
        crate::runtime::set_limits(&mut society.limits, limits)?;
        if !input.is_empty() || !input.settings.is_empty() || ![0, society.seed].contains(&seed) {
            console::report(&Diagnostic::warning(
                "a checkpoint carries its program, settings and seed, so those given are ignored",
            ));
        }
        Ok(simulation)
    }

    /// Refuses, before the run, a file that could not be written after it. Opens the trace.
    pub(super) fn prepare(&self, state: &State) -> Result<Option<TraceFile>, Diagnostic> {
        self.save.iter().try_for_each(|path| state.check_savable(path))?;
        let Some(path) = &self.trace else { return Ok(None) };
        state.check_not_a_source(path)?;
        if [&self.save, &self.resume].contains(&&self.trace) {
            return Err(cannot_write(path, "the trace and the checkpoint need a file each"));
        }
        let file = File::create(path).map_err(|error| cannot_write(path, error))?;
        Ok(Some(BufWriter::with_capacity(1 << 16, file)))
    }

    /// Saves the checkpoint, and reports on it and on how the trace went. False if one failed.
    pub(super) fn conclude(&self, state: &State, traced: std::io::Result<()>) -> bool {
        let trace =
            self.trace.as_ref().zip(traced.err()).map(|(path, error)| cannot_write(path, error));
        let save = self.save.as_ref().and_then(|path| state.save(path).err());
        trace.iter().chain(&save).for_each(console::report);
        trace.is_none() && save.is_none()
    }
}
