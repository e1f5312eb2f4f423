//! Stands in for the child while fuzzing, so that no input can start a program.

use std::io::{self, BufRead, Cursor};
use std::path::Path;
use std::process::ExitStatus;
use std::time::Duration;

/// Answers with the lines of the file that the command names.
pub(crate) struct Child(io::Split<Cursor<Vec<u8>>>);

impl Child {
    pub(crate) fn start(program: &str, _: &[String], _: Option<&Path>) -> io::Result<Child> {
        let lines = super::files::read(Path::new(program), u64::MAX)?;
        Ok(Child(Cursor::new(lines).split(b'\n')))
    }

    pub(crate) fn unasked(&mut self, _: Duration) -> Option<Vec<u8>> {
        None
    }

    pub(crate) fn tell(&mut self, _: String) -> Result<(), String> {
        Ok(())
    }

    pub(crate) fn listen(
        &mut self,
        sort: impl FnMut(Option<Vec<u8>>) -> Option<Vec<u8>>,
    ) -> io::Result<()> {
        let lines = self.0.by_ref().map_while(Result::ok).map(Some).chain([None]);
        lines.map(sort).for_each(drop);
        Ok(())
    }

    pub(crate) fn finish(self, _: Duration, unasked: impl FnMut(Vec<u8>)) -> Option<ExitStatus> {
        self.0.map_while(Result::ok).for_each(unasked);
        Some(ExitStatus::default())
    }

    pub(crate) fn ask(&mut self, _: String, _: Duration) -> Result<Vec<u8>, String> {
        self.0.next().and_then(Result::ok).ok_or("ended without answering".to_owned())
    }
}

/// Never starts.
pub(crate) enum Peer {}

impl Peer {
    pub(crate) fn start(_: &str, _: &[String], _: Option<&Path>) -> io::Result<Peer> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub(crate) fn send(&mut self, _: &str) {}

    pub(crate) fn receive(&mut self) -> Option<Vec<u8>> {
        None
    }

    pub(crate) fn finish(self) -> Option<ExitStatus> {
        None
    }
}
