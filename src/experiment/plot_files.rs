//! The names of plots, and telling those that an earlier sweep drew from the user's own files.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Read;
use std::path::{Path, PathBuf};

use crate::diagnostic::Diagnostic;
use crate::platform::files;
use crate::source::cannot_write;

/// A metric's name is the user's text, and must not lead out of the folder.
fn stem(metric: &str) -> String {
    let safe = |it: char| if it.is_alphanumeric() || it == '-' { it } else { '_' };
    metric.chars().take(50).map(safe).collect()
}

/// The file for a metric's plot, under a name that is not among those `taken` in either case.
pub(super) fn unused_path(folder: &Path, metric: &str, taken: &mut BTreeSet<String>) -> PathBuf {
    let mut stem = stem(metric);
    while !taken.insert(stem.to_lowercase()) {
        stem.push('_');
    }
    folder.join(format!("{stem}.svg"))
}

/// Whether the file begins as our plots do: with a white page, and then the heading in its place.
fn is_plot(path: &Path) -> bool {
    let mut start = Vec::new();
    let read = files::open(path).and_then(|file| file.take(400).read_to_end(&mut start));
    let start = String::from_utf8_lossy(&start);
    let expected = ["<svg width=\"", "<rect x=\"0\" y=\"0\" ", "<text x=\"20\" y=\"14\" "];
    let alike = start.lines().zip(expected).filter(|(line, start)| line.starts_with(start));
    read.is_ok() && alike.count() == expected.len()
}

/// Deletes the plots that sweeps have drawn of these metrics, and tells which metrics had one.
pub(super) fn remove<'a>(
    folder: &Path,
    metrics: &'a BTreeSet<String>,
) -> Result<BTreeSet<&'a String>, Diagnostic> {
    // Names that would clash are told apart by underscores at their ends.
    let mut by_stem: BTreeMap<String, Vec<&String>> = BTreeMap::new();
    for metric in metrics {
        by_stem.entry(stem(metric).trim_end_matches('_').into()).or_default().push(metric);
    }
    let mut plotted = BTreeSet::new();
    for path in files::entries(folder).collect::<Vec<PathBuf>>() {
        let stem = path.file_name().and_then(|name| name.to_str()?.strip_suffix(".svg"));
        if let Some(metrics) = stem.and_then(|stem| by_stem.get(stem.trim_end_matches('_')))
            && files::is_file(&path)
            && is_plot(&path)
        {
            files::remove(&path).map_err(|error| cannot_write(&path, error))?;
            plotted.extend(metrics);
        }
    }
    Ok(plotted)
}
