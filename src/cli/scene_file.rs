//! The file that `--scene` writes.

use std::fs::File;
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};

use crate::diagnostic::Diagnostic;
use crate::source::cannot_write;

/// Remembers its first error. A reader that closes its pipe does not disturb the run.
pub(super) struct SceneFile {
    path: PathBuf,
    out: io::Result<BufWriter<File>>,
}

impl SceneFile {
    pub(super) fn create(path: &Path) -> Result<SceneFile, Diagnostic> {
        let file = File::create(path).map_err(|cause| cannot_write(path, cause))?;
        Ok(SceneFile { path: path.to_owned(), out: Ok(BufWriter::new(file)) })
    }

    fn attempt(&mut self, write: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>) {
        if let Ok(Err(cause)) = self.out.as_mut().map(write) {
            self.out = Err(cause);
        }
    }

    pub(super) fn line(&mut self, line: &str) {
        self.attempt(|out| writeln!(out, "{line}"));
    }

    pub(super) fn flush(&mut self) {
        self.attempt(Write::flush);
    }

    pub(super) fn error(&self) -> Option<Diagnostic> {
        let cause =
            self.out.as_ref().err().filter(|cause| cause.kind() != ErrorKind::BrokenPipe)?;
        Some(cannot_write(&self.path, cause))
    }
}
