//! `--metrics FILE`.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::Path;

use serde_json::Value;

use crate::diagnostic::Diagnostic;
use crate::files::cannot_write;

/// Finds out before a long run whether its figures can be written, and keeps the old ones.
pub(super) fn check_writable(path: &Path) -> Result<(), Diagnostic> {
    let file = File::options().create(true).append(true).open(path);
    file.map(drop).map_err(|error| cannot_write(path, error))
}

pub(super) fn write(path: &Path, metrics: BTreeMap<String, f64>) -> Result<(), Diagnostic> {
    // A count reads as a whole number in any language.
    let number = |value: f64| match value as i64 {
        whole if whole as f64 == value && value.abs() < 9e15 => Value::from(whole),
        _ => Value::from(value),
    };
    let object: Value = metrics.into_iter().map(|(name, value)| (name, number(value))).collect();
    std::fs::write(path, format!("{object:#}\n")).map_err(|error| cannot_write(path, error))
}
