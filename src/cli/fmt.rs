//! `tertulia fmt`.

use std::io::{self, Read, Write};
use std::path::PathBuf;

use clap::Args;

use super::console::{self, Console};
use super::{FAILED, FINISHED, REFUSED, Refusal};
use crate::diagnostic::Diagnostic;
use crate::format::format;
use crate::project::is_project_file;
use crate::source::{self, Encoded, path};

const STANDARD_INPUT: &str = "-";

#[derive(Args)]
pub(super) struct Arguments {
    /// .asl files, folders of them, or - to filter standard input
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// Change nothing; list the files that would change, and exit with status 1 if there are any
    #[arg(long)]
    check: bool,
}

pub(super) fn main(arguments: &Arguments) -> u8 {
    let (mut console, mut status) = (Console::new(), FINISHED);
    for given in &arguments.paths {
        let name = path::normal(&given.to_string_lossy());
        let names =
            if source::is_folder(&name) { source::sources_under(&name) } else { vec![name] };
        if names.is_empty() {
            console::report(&Diagnostic::error(format!(
                "`{}` holds no .asl file",
                given.display()
            )));
            status = REFUSED;
        }
        for name in names {
            match rewrite(&name, arguments.check) {
                Ok(true) if arguments.check => {
                    console.line(format_args!("{name}"));
                    status = status.max(FAILED);
                }
                Ok(_) => {}
                Err(Refusal(errors)) => {
                    errors.iter().for_each(console::report);
                    status = REFUSED;
                }
            }
        }
    }
    console.finish(status)
}

/// Returns whether the file was not in the standard style.
fn rewrite(name: &str, is_dry: bool) -> Result<bool, Refusal> {
    if is_project_file(name) {
        let error = Diagnostic::error(format!("`{name}` is a project file, not AgentSpeak"));
        return Err(error.help("give .asl files, or their folder").into());
    }
    let original = match name {
        STANDARD_INPUT => {
            let mut bytes = Vec::new();
            let unreadable = |error| Diagnostic::error(format!("cannot read the input: {error}"));
            io::stdin().read_to_end(&mut bytes).map_err(unreadable)?;
            Encoded::new("<input>", &bytes)?
        }
        _ => Encoded::open(name)?,
    };
    let text = format(&original.file)?;
    let differs = text != *original.file.text;
    if name == STANDARD_INPUT && !is_dry {
        let written = io::stdout().write_all(&original.encode(&text)?);
        written.map_err(|error| source::cannot_write(name.as_ref(), error))?;
    } else if differs && !is_dry {
        source::replace(name.as_ref(), &[&original.encode(&text)?])?;
    }
    Ok(differs)
}
