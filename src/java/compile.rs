//! Compiling the bridge and the project's Java into the user's cache.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use include_dir::{Dir, include_dir};

use super::JavaProject;
use super::toolchain::Toolchain;
use crate::diagnostic::Diagnostic;
use crate::platform::process::Child;
use crate::platform::{files, settings};
use crate::source::{Lines, SourceFile, path};

static BRIDGE: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/java/bridge");

const TIMEOUT: Duration = Duration::from_secs(600);

/// A class file's version is that of its Java plus this.
const VERSION_OFFSET: u32 = 44;

const MOST_ERRORS: usize = 10;

/// The first three make javac start sooner, and the last does so for the classes that it writes.
const OPTIONS: [&str; 9] = [
    "-J-XX:TieredStopAtLevel=1",
    "-J-XX:+UseSerialGC",
    "-J-XX:-UsePerfData",
    "-J-Duser.language=en",
    "-encoding",
    "UTF-8",
    "-proc:none",
    "-nowarn",
    "-XDstringConcat=inline",
];

pub(super) fn joined<'a>(class_path: impl IntoIterator<Item = &'a String>) -> String {
    let entries: Vec<&str> = class_path.into_iter().map(String::as_str).collect();
    entries.join(if cfg!(windows) { ";" } else { ":" })
}

impl JavaProject {
    /// Compiles what has changed, and returns the class path on which the bridge runs.
    pub(crate) fn compile(&self) -> Result<Vec<String>, Diagnostic> {
        let toolchain =
            self.toolchain.as_ref().map_err(|it| self.obstacle().unwrap_or(it.clone()))?;
        let source = |file: &include_dir::File| SourceFile {
            name: file.path().to_string_lossy().into(),
            text: file.contents_utf8().unwrap_or_default().into(),
        };
        let bridge: Vec<SourceFile> = BRIDGE.files().map(source).collect();
        let mut class_path = vec![classes(toolchain, &bridge, &toolchain.jason, &|log| {
            unfit(toolchain, log, &bridge)
        })?];
        let libraries = [&toolchain.jason[..], &self.libraries].concat();
        if !self.sources.is_empty() {
            let explain = |log: &str| compile_error(log, &self.sources);
            class_path.push(classes(toolchain, &self.sources, &libraries, &explain)?);
        }
        Ok([&class_path[..], &libraries, &self.resources].concat())
    }
}

/// The folder of the compiled sources, named after all that they depend on.
fn classes(
    toolchain: &Toolchain,
    sources: &[SourceFile],
    class_path: &[String],
    explain: &dyn Fn(&str) -> Diagnostic,
) -> Result<String, Diagnostic> {
    let mut key = DefaultHasher::new();
    let release = Path::new(&toolchain.javac).with_file_name("../release");
    (&toolchain.javac, OPTIONS, class_path).hash(&mut key);
    sources.iter().for_each(|file| (path::file_name(&file.name), &file.text).hash(&mut key));
    for file in class_path.iter().map(Path::new).chain([&*release]) {
        files::read(file, u64::MAX).map(|bytes| crc32fast::hash(&bytes)).ok().hash(&mut key);
    }
    let cache = settings::cache_folder().join("java");
    let folder = cache.join(format!("{:016x}", key.finish()));
    if !files::is_folder(&folder) {
        let failure = |cause: io::Error| {
            Diagnostic::error(format!("cannot compile Java into `{}`: {cause}", cache.display()))
                .help("check the JDK, or set `XDG_CACHE_HOME` to a folder that you can write to")
        };
        if let Some(log) = run_javac(toolchain, sources, class_path, &folder).map_err(failure)? {
            return Err(explain(&log));
        }
    }
    Ok(folder.to_string_lossy().into_owned())
}

/// Returns javac's messages if it fails. Otherwise the folder appears whole, so that runs can share it.
fn run_javac(
    toolchain: &Toolchain,
    sources: &[SourceFile],
    class_path: &[String],
    folder: &Path,
) -> io::Result<Option<String>> {
    let scratch = files::scratch_folder(folder.parent().unwrap_or(folder))?;
    let (at, mut arguments) = (scratch.path(), Vec::from(OPTIONS.map(str::to_owned)));
    // With an empty source path, javac takes no sources from the class path.
    let (output, none) = (at.join("classes"), at.join("none"));
    [&output, &none].into_iter().try_for_each(|folder| files::create_folder(folder))?;
    let class_path = joined(class_path);
    arguments
        .extend(["-d", "classes", "-sourcepath", "none", "-Xstdout", "log"].map(str::to_owned));
    arguments.extend(["-cp".to_owned(), class_path]);
    // Copies are compiled, because they are in UTF-8 whatever the files' own encodings.
    for (index, source) in sources.iter().enumerate() {
        let copy = PathBuf::from(index.to_string()).join(path::file_name(&source.name));
        files::create_folder(&at.join(index.to_string()))?;
        files::write(&at.join(&copy), source.text.as_bytes())?;
        arguments.push(copy.to_string_lossy().into_owned());
    }
    let status = Child::start(&toolchain.javac, &arguments, Some(at))?.finish(TIMEOUT, drop);
    if status.is_some_and(|status| status.success()) {
        // Another run may have been quicker.
        let moved = files::rename(&output, folder);
        return if files::is_folder(folder) { Ok(None) } else { moved.map(|()| None) };
    }
    let log = files::read(&at.join("log"), u64::MAX).unwrap_or_default();
    let ending = status.map_or("did not finish".to_owned(), |it| format!("failed ({it})"));
    Ok(Some(format!("{}\njavac {ending}", String::from_utf8_lossy(&log))))
}

/// One of javac's errors, and the lines that follow it.
struct Complaint<'a> {
    file: &'a SourceFile,
    line: usize,
    message: &'a str,
    column: usize,
    details: Vec<&'a str>,
}

fn complaints<'a>(log: &'a str, sources: &'a [SourceFile]) -> Vec<Complaint<'a>> {
    let heading = |text: &'a str| {
        let (place, message) = text.split_once(": error: ")?;
        let file = sources.get(place.split(['/', '\\']).next()?.parse::<usize>().ok()?)?;
        let line = place.rsplit(':').next()?.parse().ok()?;
        Some(Complaint { file, line, message, column: 0, details: Vec::new() })
    };
    let mut all: Vec<Complaint> = Vec::new();
    for text in log.lines() {
        match (heading(text), all.last_mut()) {
            (Some(complaint), _) => all.push(complaint),
            (None, Some(last)) if text.trim() == "^" => {
                last.column = text.find('^').unwrap_or(0);
                last.details.clear();
            }
            (None, Some(last)) if text.starts_with(' ') => last.details.push(text.trim()),
            _ => {}
        }
    }
    all
}

fn compile_error(log: &str, sources: &[SourceFile]) -> Diagnostic {
    let all = complaints(log, sources);
    let Some(Complaint { file, line, message, column, details }) = all.first() else {
        return Diagnostic::error("the project's Java does not compile").note(log.trim());
    };
    let before = file.text.split_inclusive('\n').take(line.saturating_sub(1));
    let start: usize = before.map(str::len).sum();
    let offset = file.text[start..].char_indices().nth(*column).map_or(0, |(at, _)| at);
    let place = Lines::new(&file.name, &file.text).place(start + offset..start + offset);
    let error = Diagnostic::error(format!("the project's Java does not compile: {message}"));
    let error = details.iter().fold(error.at(place).quoting(&file.text), |it, note| it.note(*note));
    let others = all.iter().take(MOST_ERRORS).skip(1);
    let error = others.fold(error, |error, Complaint { file, line, message, .. }| {
        error.note(format!("also {}:{line}: {message}", file.name))
    });
    if log.contains("jason.infra.centralised") {
        error.help("this is for Jason 2; in Jason 3 those classes are in `jason.infra.local`, with `Local` for `Centralised`")
    } else if message.starts_with("package ") {
        error.help("put the jar that has this package in `lib/`, or name it under `classpath:`")
    } else {
        error
    }
}

/// Why the bridge, which is known to be right, does not compile.
fn unfit(toolchain: &Toolchain, log: &str, bridge: &[SourceFile]) -> Diagnostic {
    let (javac, jar) = (&toolchain.javac, &toolchain.jason[0]);
    let java = |before: &str| {
        let version: u32 = log.split_once(before)?.1.split_once('.')?.0.parse().ok()?;
        version.checked_sub(VERSION_OFFSET)
    };
    if let (Some(needed), Some(found)) = (java("has wrong version "), java(", should be ")) {
        let error = format!(
            "the JDK is too old: `{jar}` needs Java {needed}, and `{javac}` is Java {found}"
        );
        let help = format!(
            "install a JDK of version {needed} or later, and set `JAVA_HOME` to its folder"
        );
        return Diagnostic::error(error).help(help);
    }
    let first = complaints(log, bridge).first().map(|complaint| complaint.message);
    Diagnostic::error(format!("cannot host Java with `{jar}` and `{javac}`"))
        .note(format!("javac says: {}", first.or(log.trim().lines().next()).unwrap_or_default()))
        .help(match log.contains("JsonValue") {
            true => "Jason needs the jar of `javax.json`; add it to the class path in `JASON_JAR`",
            false => "it takes the jar of Jason 3.3, and a JDK of version 21 or later",
        })
}
