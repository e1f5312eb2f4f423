//! `tertulia new`.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::{FINISHED, Outcome};
use crate::diagnostic::Diagnostic;
use crate::project::MANIFEST;
use crate::source;
use crate::source::path;

const STARTER: [(&str, &str); 2] = [
    (MANIFEST, include_str!("starter/tertulia.toml")),
    ("greeter.asl", include_str!("starter/greeter.asl")),
];

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The folder to write the project in
    dir: PathBuf,
    /// Copy this bundled example
    #[arg(long, value_name = "EXAMPLE")]
    from: Option<String>,
}

/// Files by their paths within a project.
type Contents = Vec<(String, Vec<u8>)>;

pub(super) fn main(Arguments { dir, from }: &Arguments) -> Outcome {
    let contents = match from {
        Some(example) => contents_of(&source::example_folder(example)?)?,
        None => STARTER.map(|(name, text)| (name.into(), text.into())).into(),
    };
    let targets: Vec<PathBuf> = contents.iter().map(|(name, _)| dir.join(name)).collect();
    if let Some(taken) = targets.iter().find(|target| target.symlink_metadata().is_ok()) {
        return Err(Diagnostic::error(format!("`{}` already exists", taken.display()))
            .help("nothing was written; choose another folder")
            .into());
    }
    let folders = targets.iter().flat_map(|target| target.ancestors().skip(1));
    let new_folders: BTreeSet<&Path> = folders.filter(|folder| !folder.exists()).collect();
    for (done, (target, (_, bytes))) in targets.iter().zip(&contents).enumerate() {
        if let Err(error) = create(target, bytes) {
            // A partly written project would block the next attempt.
            targets[..done].iter().for_each(|written| drop(fs::remove_file(written)));
            new_folders.iter().rev().for_each(|folder| drop(fs::remove_dir(folder)));
            return Err(source::cannot_write(target, error).into());
        }
    }
    tracing::info!(
        "wrote {} files; run them with: tertulia run {}",
        targets.len(),
        super::shell_word(&dir.to_string_lossy())
    );
    Ok(FINISHED)
}

fn contents_of(example: &str) -> Result<Contents, Diagnostic> {
    let (mut contents, mut pending) = (Contents::new(), vec![String::new()]);
    while let Some(name) = pending.pop() {
        let bundled = path::join(example, &name);
        match source::read(&bundled).map_err(|error| Diagnostic::error(error.to_string()))? {
            Some(bytes) => contents.push((name, bytes)),
            None => {
                pending.extend(source::list(&bundled).iter().map(|inner| path::join(&name, inner)))
            }
        }
    }
    Ok(contents)
}

fn create(target: &Path, bytes: &[u8]) -> io::Result<()> {
    target.parent().map_or(Ok(()), fs::create_dir_all)?;
    File::create_new(target)?.write_all(bytes).inspect_err(|_| drop(fs::remove_file(target)))
}
