//! Benchmark programs in scratch folders, and the commands that run them on each system.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

use crate::measure::Job;
use crate::{Options, Result};

const PROGRAMS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/programs");

pub const JASON: &str = "Jason";

/// A `main.mas2j` with its files. Jason writes beside them, so they are always a copy.
pub struct Program {
    pub name: String,
    pub expected: Option<String>,
    folder: TempDir,
}

fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = fs::read_dir(folder)?.map(|entry| Ok(entry?.path()));
    let mut entries = entries.collect::<Result<Vec<_>>>()?;
    entries.sort();
    Ok(entries)
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

impl Program {
    /// The programs that the filter lets through.
    pub fn chosen(options: &Options) -> Result<Vec<Program>> {
        let filter = &options.filter;
        let wanted =
            |name: &String| filter.is_empty() || filter.iter().any(|part| name.contains(part));
        let folders = entries(Path::new(PROGRAMS))?;
        let names: Vec<String> =
            folders.iter().map(|path| file_name(path)).filter(wanted).collect();
        if names.is_empty() {
            return Err(format!("no program in {PROGRAMS} matches {filter:?}").into());
        }
        names.iter().map(|name| Program::copy(name)).collect()
    }

    pub fn copy(name: &str) -> Result<Program> {
        let folder = TempDir::new()?;
        for file in entries(&Path::new(PROGRAMS).join(name))? {
            fs::copy(&file, folder.path().join(file_name(&file)))?;
        }
        let expected = Some(fs::read_to_string(folder.path().join("expected.out"))?);
        Ok(Program { name: name.into(), expected, folder })
    }

    /// A program with these `agents:`, whose files are yet to be written.
    pub fn new(name: &str, agents: &str, expected: String) -> Result<Program> {
        let program =
            Program { name: name.into(), expected: Some(expected), folder: TempDir::new()? };
        let project =
            format!("MAS bench {{ infrastructure: Local(pool,2,100) agents: {agents} }}\n");
        fs::write(program.path("main.mas2j"), project)?;
        Ok(program)
    }

    pub fn path(&self, file: &str) -> PathBuf {
        self.folder.path().join(file)
    }

    fn sources(&self) -> Result<Vec<PathBuf>> {
        let files = entries(self.folder.path())?.into_iter();
        Ok(files.filter(|file| file.extension().is_some_and(|it| it == "asl")).collect())
    }

    /// A copy with about ten times the work, and the exact factor; none if the work is not linear.
    pub fn enlarged(&self) -> Result<Option<(Program, f64)>> {
        if self.name == "rules" {
            return Ok(None);
        }
        let larger = Program { expected: None, ..Program::copy(&self.name)? };
        for source in larger.sources()? {
            let text = fs::read_to_string(&source)?;
            let declared =
                |line: &str| line.strip_prefix("size(")?.strip_suffix(").")?.parse().ok();
            let Some(size): Option<u64> = text.lines().find_map(declared) else { continue };
            let (new_size, factor) = match &*self.name {
                "goals" => (size + 5, fibonacci_calls(size + 5) / fibonacci_calls(size)),
                _ => (size * 10, 10.0),
            };
            fs::write(
                source,
                text.replace(&format!("size({size})."), &format!("size({new_size}).")),
            )?;
            if self.name == "crowd" {
                let project = fs::read_to_string(larger.path("main.mas2j"))?;
                fs::write(
                    larger.path("main.mas2j"),
                    project.replace(&format!("#{size}"), &format!("#{new_size}")),
                )?;
            }
            return Ok(Some((larger, factor)));
        }
        Err(format!("`{}` has no line `size(N).`", self.name).into())
    }

    pub fn on_tertulia(&self, options: &Options, more: &[&str]) -> Result<Job> {
        let binary = std::path::absolute(&options.tertulia)?.to_string_lossy().into_owned();
        let words = [&*binary, "run", "main.mas2j"].into_iter().chain(more.iter().copied());
        Ok(self.job("Tertulia", words, options.repeats))
    }

    /// A job for each other system that was named and has a version of the program.
    pub fn on_peers(&self, options: &Options) -> Result<Vec<Job>> {
        let repeats = options.peer_repeats.unwrap_or(options.repeats);
        let job = |system, command: &str, more: &[&str]| {
            self.job(system, command.split_whitespace().chain(more.iter().copied()), repeats)
        };
        let mut jobs = Vec::new();
        if let Some(jason) = &options.jason {
            jobs.push(job(JASON, jason, &["main.mas2j"]));
        }
        if let Some(prolog) = options.prolog.as_ref().filter(|_| self.path("limit.pl").exists()) {
            jobs.push(job("SWI-Prolog", prolog, &["-O", "limit.pl"]));
        }
        if let Some(erlang) = options.erlang.as_ref().filter(|_| self.path("limit.erl").exists()) {
            // Compiled beforehand, so that only the run is timed.
            let compile =
                job("Erlang", erlang, &["-noshell", "-eval", "compile:file(limit), halt()."]);
            Command::new(&compile.words[0])
                .args(&compile.words[1..])
                .current_dir(compile.folder)
                .output()?;
            jobs.push(job("Erlang", erlang, &["-noshell", "+S", "1", "-s", "limit", "main"]));
        }
        if let (Some(python), [source]) = (&options.python, &self.sources()?[..]) {
            // It has no project files and no `.stopMAS`, and ends when its agent is idle.
            let copy = format!("python/{}", file_name(source));
            fs::create_dir_all(self.path("python"))?;
            fs::write(self.path(&copy), fs::read_to_string(source)?.replace(".stopMAS", "true"))?;
            jobs.push(job("python-agentspeak", python, &["-m", "agentspeak", &copy]));
        }
        Ok(jobs)
    }

    pub fn job<'a>(
        &self,
        system: &'static str,
        words: impl Iterator<Item = &'a str>,
        repeats: u32,
    ) -> Job {
        let (words, folder) = (words.map(str::to_owned).collect(), self.folder.path().to_owned());
        Job { input: None, system, words, folder, expected: self.expected.clone(), repeats }
    }
}

fn fibonacci_calls(number: u64) -> f64 {
    (0..number).fold((1.0, 1.0), |(this, next), _| (next, this + next + 1.0)).0
}
