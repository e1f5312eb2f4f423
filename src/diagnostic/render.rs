//! Diagnostics as text.

use std::fmt;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use super::{Diagnostic, Severity};

impl Diagnostic {
    pub(crate) fn render(&self, colour: bool) -> String {
        let details = &self.0;
        let level = match details.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
        };
        let mut group = Group::with_title(level.primary_title(&details.message));
        let span = details.place.map(|place| place.span());
        match (&span, &details.source_line) {
            (Some(span), Some(line)) => {
                let offset = |characters: u32| {
                    line.char_indices().nth(characters as usize).map_or(line.len(), |(at, _)| at)
                };
                let start = span.column.saturating_sub(1);
                let marked = offset(start)..offset(start.saturating_add(span.length));
                let snippet =
                    Snippet::source(line).line_start(span.line as usize).path(&*span.file);
                group = group.element(snippet.annotation(AnnotationKind::Primary.span(marked)));
            }
            (Some(span), None) => {
                let origin = Origin::path(&*span.file).line(span.line as usize);
                group = group.element(origin.char_column(span.column as usize));
            }
            (None, _) => {}
        }
        let notes = details.notes.iter().map(|note| Level::NOTE.message(note));
        let help = details.help.iter().map(|help| Level::HELP.message(help));
        let renderer = if colour { Renderer::styled() } else { Renderer::plain() };
        renderer.render(&[group.elements(notes.chain(help))])
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.render(false))
    }
}
