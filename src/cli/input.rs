//! The arguments that name a program and its settings, shared by the commands.

use std::path::PathBuf;

use clap::Args;

use super::{Refusal, console, shell_word};
use crate::check;
use crate::diagnostic::Diagnostic;
use crate::platform::sandbox::{self, Scope};
use crate::project::{Project, ResolvedProject};
use crate::runtime::checkpoint_file::is_checkpoint;
pub(super) use crate::runtime::parse_duration as duration;
use crate::runtime::{Programs, Simulation};

#[derive(Args, Clone)]
pub(super) struct Input {
    /// .asl files (one agent each), a .mas2j, .jcm or tertulia.toml file, or a project's folder
    #[arg(value_name = "INPUT")]
    pub paths: Vec<PathBuf>,
    /// Use a bundled example instead
    #[arg(long, value_name = "NAME", conflicts_with = "paths")]
    pub example: Option<String>,
    /// Override a parameter of the project
    #[arg(long = "set", value_name = "KEY=VALUE", value_parser = assignment)]
    pub settings: Vec<(String, String)>,
    /// Change a limit, such as goal_depth
    #[arg(long = "limit", value_name = "NAME=N", value_parser = limit)]
    pub limits: Vec<(String, u64)>,
    /// For code that is not your own: it reads only its project, writes nothing and starts no program
    #[arg(long)]
    pub sandbox: bool,
    /// Jason's jar, or a class path with it, for a project that has Java [default: $JASON_JAR]
    #[arg(long, value_name = "FILE")]
    pub jason_jar: Option<String>,
}

pub(super) fn assignment(text: &str) -> Result<(String, String), String> {
    let (key, value) = text.split_once('=').ok_or("write it as KEY=VALUE")?;
    Ok((key.trim().to_owned(), value.to_owned()))
}

/// A duration above 0, in microseconds.
pub(super) fn interval(text: &str) -> Result<u64, String> {
    Some(duration(text)?).filter(|it| *it > 0).ok_or("give a duration above 0".to_owned())
}

pub(super) fn limit(text: &str) -> Result<(String, u64), String> {
    let (name, value) = assignment(text)?;
    Ok((
        name,
        value.replace('_', "").parse().map_err(|_| format!("`{value}` is not a whole number"))?,
    ))
}

impl Input {
    pub(super) fn is_empty(&self) -> bool {
        self.paths.is_empty() && self.example.is_none()
    }

    /// These arguments again, for a command that the user may paste into a shell.
    pub(super) fn words(&self) -> Vec<String> {
        let paths = self.paths.iter().map(|path| shell_word(&path.to_string_lossy()));
        let example = self.example.iter().map(|name| ("example", name.clone()));
        let settings = self.settings.iter().map(|(key, value)| ("set", format!("{key}={value}")));
        let limits = self.limits.iter().map(|(name, value)| ("limit", format!("{name}={value}")));
        let options = example.chain(settings).chain(limits);
        let options = options.map(|(name, value)| format!("--{name} {}", shell_word(&value)));
        paths.chain(options).chain(self.sandbox.then(|| "--sandbox".to_owned())).collect()
    }

    /// With `--sandbox`, confines this process to the program's folders. Call it before any file
    /// of the program is read.
    pub(super) fn enter_sandbox(&self) {
        if self.sandbox && !sandbox::is_active() {
            sandbox::enter(Scope {
                readable: Project::folders_of(&self.paths),
                ..Scope::default()
            });
        }
    }

    /// The project with the settings applied.
    pub(super) fn project(&self) -> Result<Project, Diagnostic> {
        self.enter_sandbox();
        if let Some(path) = self.paths.iter().find(|path| is_checkpoint(path)) {
            let error = format!("`{}` is a checkpoint, not a program", path.display());
            return Err(Diagnostic::error(error).help("continue from it with `--resume`"));
        }
        let mut project = match &self.example {
            Some(name) => Project::example(name)?,
            None if self.paths.is_empty() => {
                let help = format!(
                    "name a file or a folder, or try `--example` with one of: {}",
                    crate::source::examples().join(", ")
                );
                return Err(Diagnostic::error("no program was given").help(help));
            }
            None => Project::load(&self.paths)?,
        };
        self.settings.iter().try_for_each(|(key, value)| project.set(key, value))?;
        project.override_limits(&self.limits);
        project.set_jason_jar(self.jason_jar.clone());
        crate::platform::memory::begin_loading(crate::runtime::memory_limit(&project));
        Ok(project)
    }

    /// Loads and checks the program, and returns it unless an error prevents a run.
    fn examine(
        &self,
        adjust: impl FnOnce(&mut ResolvedProject),
    ) -> (Option<(ResolvedProject, Programs)>, Vec<Diagnostic>) {
        match self.project() {
            Ok(project) => {
                let mut setup = project.resolve_partly();
                adjust(&mut setup);
                let (programs, found) = check::examine(&project, &setup);
                (programs.map(|programs| (setup, programs)), found)
            }
            Err(error) => (None, vec![error]),
        }
    }

    /// Loads the program, reports its warnings, and prepares it for the first round.
    pub(super) fn start(&self, seed: u64) -> Result<Simulation, Refusal> {
        let (setup, programs) = self.load(|_| {})?;
        Ok(Simulation::start(setup, programs, seed)?)
    }

    /// The same for a run whose beliefs only its own agents will read.
    pub(super) fn start_unwatched(&self, seed: u64) -> Result<Simulation, Refusal> {
        let (mut setup, programs) = self.load(|_| {})?;
        crate::runtime::omit_unused_percepts(&mut setup, &programs);
        Ok(Simulation::start(setup, programs, seed)?)
    }

    /// `adjust` sees the project before it is checked.
    pub(super) fn load(
        &self,
        adjust: impl FnOnce(&mut ResolvedProject),
    ) -> Result<(ResolvedProject, Programs), Refusal> {
        let (loaded, found) = self.examine(adjust);
        let Some(loaded) = loaded else { return Err(Refusal(found)) };
        found.into_iter().for_each(|remark| console::report(&remark.into_warning()));
        Ok(loaded)
    }
}
