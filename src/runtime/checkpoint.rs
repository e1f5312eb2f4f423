//! A run in a file: a header with a version and a checksum, then the state.

use std::io::{self, Read};
use std::path::Path;

use super::{RunState, Simulation};
use crate::diagnostic::{Diagnostic, catch_panic};
use crate::platform::files;
use crate::source::{Files, cannot_write};
use crate::{actions, sharing, source};

const MAGIC: &[u8; 20] = b"tertulia checkpoint\n";
/// Goes up whenever the stored state, or the way that plans and rules compile, changes.
const VERSION: u32 = 1;

/// Reads the sources that the program names and has not needed yet, as for `.create_agent`.
fn gather_sources(files: &Files) {
    let mut searched = std::collections::BTreeSet::new();
    loop {
        let mut found = files.given_out();
        found.retain(|file| searched.insert(file.name.clone()));
        if found.is_empty() {
            return;
        }
        for file in found {
            let is_source = |text: &&str| text.ends_with(".asl") && !text.contains('\n');
            for name in file.text.split('"').filter(is_source) {
                // One that is missing is reported if the program ever asks for it.
                let _ = (files.find(name, None), files.find(name, Some(&file.name)));
            }
        }
    }
}

impl RunState {
    /// An error if writing to `path` would destroy part of this program or of another.
    pub(crate) fn check_not_a_source(&self, path: &Path) -> Result<(), Diagnostic> {
        let Ok(target) = files::canonical(path) else { return Ok(()) };
        let sources = self.society.files.given_out();
        if sources.iter().any(|file| files::canonical(&*file.name).is_ok_and(|it| it == target)) {
            return Err(cannot_write(path, "it is one of the program's own files"));
        }
        match target.extension().and_then(|it| it.to_str()) {
            Some("asl" | "mas2j" | "jcm" | "toml") => {
                Err(cannot_write(path, "that would replace a source file"))
            }
            _ => Ok(()),
        }
    }

    /// Finds out before a long run whether it can be saved there.
    pub(crate) fn check_savable(&self, path: &Path) -> Result<(), Diagnostic> {
        self.society.world.iter().try_for_each(|world| world.check_storable())?;
        self.check_not_a_source(path)?;
        source::check_replaceable(path)
    }

    /// Writes a checkpoint. If that fails, the file that was there stays whole.
    pub(crate) fn save(&self, path: &Path) -> Result<(), Diagnostic> {
        self.check_savable(path)?;
        gather_sources(&self.society.files);
        let body = self.encode().map_err(|error| cannot_write(path, error))?;
        let length = (body.len() as u64).to_le_bytes();
        let checksum = crc32fast::hash(&body).to_le_bytes();
        source::replace(path, &[&MAGIC[..], &VERSION.to_le_bytes(), &length, &checksum, &body])
    }

    pub(crate) fn encode(&self) -> postcard::Result<Vec<u8>> {
        sharing::scope(|| postcard::to_stdvec(self))
    }

    /// The state, or the end of a sentence that says what is wrong with the file.
    pub(crate) fn decode(body: &[u8]) -> Result<RunState, String> {
        let decoded = catch_panic(|| sharing::scope(|| sharing::from_bytes::<RunState>(body)));
        let Ok(Ok(mut state)) = decoded else {
            return Err("holds a state that this build of Tertulia cannot read; resume it with \
                        the build that saved it"
                .to_owned());
        };
        let society = &mut state.society;
        society.actions = actions::registry();
        if let Some(world) = &mut society.world {
            let revived = world.revive(&crate::worlds::built_in());
            revived.map_err(|error| format!("cannot be resumed: {}", error.message()))?;
            society.actions = actions::with_queries(&society.actions, world.vocabulary());
        }
        Ok(state)
    }
}

pub(crate) fn is_checkpoint(path: &Path) -> bool {
    let mut start = [0; MAGIC.len()];
    files::is_file(path)
        && files::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && start == *MAGIC
}

/// The body of a checkpoint, or the end of a sentence that says what is wrong with the file.
fn read_body(path: &Path) -> Result<Vec<u8>, String> {
    let unreadable = |error: io::Error| format!("cannot be read: {error}");
    let mut file = files::open(path).map_err(unreadable)?;
    let mut take = |most: u64| {
        let mut bytes = Vec::new();
        Read::by_ref(&mut file)
            .take(most)
            .read_to_end(&mut bytes)
            .map_err(unreadable)
            .map(|_| bytes)
    };
    let magic = take(MAGIC.len() as u64)?;
    if magic.is_empty() || !MAGIC.starts_with(&magic) {
        return Err("is not a Tertulia checkpoint".to_owned());
    }
    let truncated = |_| "is truncated: it ends within its header".to_owned();
    let version = u32::from_le_bytes(take(4)?.try_into().map_err(truncated)?);
    if version != VERSION {
        let age = if version > VERSION { "a newer" } else { "an older" };
        return Err(format!(
            "was saved by {age} Tertulia: it has checkpoint version {version}, and this one reads version {VERSION}"
        ));
    }
    let length = u64::from_le_bytes(take(8)?.try_into().map_err(truncated)?);
    let checksum = u32::from_le_bytes(take(4)?.try_into().map_err(truncated)?);
    let body = take(length.saturating_add(1))?;
    if (body.len() as u64) < length {
        return Err(format!("is truncated: it has {} of {length} bytes of state", body.len()));
    }
    if body.len() as u64 > length || crc32fast::hash(&body) != checksum {
        return Err("is damaged: its checksum does not match".to_owned());
    }
    Ok(body)
}

impl Simulation {
    /// Opens a checkpoint, ready for its next round.
    pub(crate) fn resume(path: &Path) -> Result<Simulation, Diagnostic> {
        let state = read_body(path).and_then(|body| RunState::decode(&body));
        let refusal = |problem| Diagnostic::error(format!("`{}` {problem}", path.display()));
        state.map(Simulation::from_state).map_err(refusal)
    }
}
