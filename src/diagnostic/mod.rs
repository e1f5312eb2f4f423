//! Errors and warnings with their source locations.

mod panic;
mod place;
mod render;

use serde::{Deserialize, Serialize};

use crate::checkpoint::{Checked, Exporter, Importer, Stored, v2};
pub(crate) use panic::catch_panic;
pub use place::Location;
pub(crate) use place::{Place, Places, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Severity {
    Warning,
    Error,
}

/// An error or warning for the user: the cause, the location and, if one is likely, a suggested
/// fix.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Diagnostic(Box<Details>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Details {
    severity: Severity,
    message: String,
    place: Option<Place>,
    source_line: Option<String>,
    notes: Vec<String>,
    help: Option<String>,
}

impl Diagnostic {
    fn new(severity: Severity, message: String) -> Diagnostic {
        let (place, source_line, notes, help) = Default::default();
        Diagnostic(Box::new(Details { severity, message, place, source_line, notes, help }))
    }

    /// An error with this cause.
    pub fn error(message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(Severity::Error, message.into())
    }

    pub(crate) fn warning(message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(Severity::Warning, message.into())
    }

    pub(crate) fn into_warning(mut self) -> Diagnostic {
        self.0.severity = Severity::Warning;
        self
    }

    pub(crate) fn into_error(mut self) -> Diagnostic {
        self.0.severity = Severity::Error;
        self
    }

    pub(crate) fn at(mut self, place: impl Into<Option<Place>>) -> Diagnostic {
        self.0.place = place.into();
        self
    }

    /// Stores the source line that the location points to, given the text of its file.
    pub(crate) fn quoting(self, file_text: &str) -> Diagnostic {
        self.quoting_with(|index| file_text.lines().nth(index))
    }

    /// The same, given a way to find the file's line with an index from 0.
    pub(crate) fn quoting_with<'a>(
        mut self,
        line: impl FnOnce(usize) -> Option<&'a str>,
    ) -> Diagnostic {
        if let Some(place) = self.0.place {
            let line = line(place.span().line.saturating_sub(1) as usize);
            self.0.source_line = Some(line.unwrap_or_default().to_owned());
        }
        self
    }

    pub(crate) fn note(mut self, note: impl Into<String>) -> Diagnostic {
        self.0.notes.push(note.into());
        self
    }

    /// Adds a suggested fix.
    #[must_use]
    pub fn help(mut self, help: impl Into<String>) -> Diagnostic {
        self.0.help = Some(help.into());
        self
    }

    /// The cause, without the location.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// Whether this is an error rather than a warning.
    pub fn is_error(&self) -> bool {
        self.0.severity == Severity::Error
    }

    /// Further facts, such as the stack of goals.
    pub fn notes(&self) -> &[String] {
        &self.0.notes
    }

    /// The likely fix, if there is one.
    pub fn help_text(&self) -> Option<&str> {
        self.0.help.as_deref()
    }

    /// The text that this is about, if it is in a file.
    pub fn location(&self) -> Option<Location> {
        self.0.place.map(Place::location)
    }

    pub(crate) fn place(&self) -> Option<Place> {
        self.0.place
    }
}

impl std::error::Error for Diagnostic {}

/// The candidate that `name` is most likely a misspelling of, if any is close.
pub(crate) fn nearest<'a>(
    name: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let tolerance = (name.chars().count() / 3).max(1);
    candidates
        .into_iter()
        .map(|candidate| (strsim::damerau_levenshtein(name, candidate), candidate))
        .filter(|(distance, _)| *distance <= tolerance)
        .min()
        .map(|(_, candidate)| candidate)
}

impl Stored<v2::Diagnostic> for Diagnostic {
    fn to_stored(&self, to: &mut Exporter) -> v2::Diagnostic {
        let Details { severity, message, place, source_line, notes, help } = (*self.0).clone();
        let (warning, place) = (severity == Severity::Warning, to.export(&place));
        v2::Diagnostic { warning, message, place, source_line, notes, help }
    }

    fn from_stored(stored: &v2::Diagnostic, from: &Importer) -> Checked<Self> {
        Ok(Diagnostic(Box::new(Details {
            severity: if stored.warning { Severity::Warning } else { Severity::Error },
            message: stored.message.clone(),
            place: from.import(&stored.place)?,
            source_line: stored.source_line.clone(),
            notes: stored.notes.clone(),
            help: stored.help.clone(),
        })))
    }
}
