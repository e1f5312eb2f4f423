//! The sources in a checkpoint, which must resume with no file on disk.

use std::collections::BTreeSet;

use super::Files;
use crate::checkpoint::{Checked, Exporter, Importer, Stored, v2};

impl Files {
    /// Reads the sources that the program names and has not needed yet, as for `.create_agent`.
    pub(crate) fn gather_named_sources(&self) {
        let mut searched = BTreeSet::new();
        loop {
            let mut found = self.given_out();
            found.retain(|file| searched.insert(file.name.clone()));
            if found.is_empty() {
                return;
            }
            for file in found {
                let is_source = |text: &&str| text.ends_with(".asl") && !text.contains('\n');
                for name in file.text.split('"').filter(is_source) {
                    // A missing file is reported if the program ever asks for it.
                    let _ = (self.find(name, None), self.find(name, Some(&file.name)));
                }
            }
        }
    }
}

impl Stored<v2::Files> for Files {
    fn to_stored(&self, to: &mut Exporter) -> v2::Files {
        let memory = self.memory();
        let found = memory.found.clone().into_iter();
        v2::Files {
            base: self.base.clone(),
            search_path: self.search_path.clone(),
            texts: to.export(&memory.texts),
            found: found.map(|((asked, near), file)| v2::FoundFile { asked, near, file }).collect(),
        }
    }

    fn from_stored(stored: &v2::Files, from: &Importer) -> Checked<Self> {
        let files = Files {
            base: stored.base.clone(),
            search_path: stored.search_path.clone(),
            ..Files::default()
        };
        files.memory().texts = from.import(&stored.texts)?;
        for v2::FoundFile { asked, near, file } in &stored.found {
            files.memory().found.insert((asked.clone(), near.clone()), file.clone());
        }
        Ok(files)
    }
}
