//! Reads TOML with source locations, so that every error can point at its cause.

use std::ops::Range;

use serde::Deserialize;
use toml::de::{DeValue, ValueDeserializer};
use toml::{Spanned, Value};

use crate::diagnostic::{Diagnostic, Place};
use crate::source::{Lines, SourceFile, path};

/// A value in a TOML file, with its key.
#[derive(Clone, Copy)]
pub(crate) struct Item<'a> {
    pub key: &'a str,
    key_span: (usize, usize),
    value: &'a Spanned<DeValue<'a>>,
    lines: &'a Lines<'a>,
}

/// Passes the file's top-level table to `read`, unless its `version` is later than `newest`.
pub(crate) fn read<T>(
    file: &SourceFile,
    newest: u64,
    read: impl FnOnce(Item) -> Result<T, Diagnostic>,
) -> Result<T, Diagnostic> {
    let lines = Lines::new(&file.name, &file.text);
    let top = toml::de::DeTable::parse(&file.text).map_err(|error| invalid(&error, &lines))?;
    let value = Spanned::new(0..0, DeValue::Table(top.into_inner()));
    let top = Item { key: &file.name, key_span: (0, 0), value: &value, lines: &lines };
    if let Some(item) = top.get("version") {
        let version = item.whole().map_err(|error| {
            error.help(format!(
                "this is the version of the file's format: write `version = {newest}`"
            ))
        })?;
        if !(1..=newest).contains(&version) {
            let name = &file.name;
            let message =
                format!("`{name}` is in format {version}, and this Tertulia reads format {newest}");
            return Err(item.error(message).help("use the Tertulia that the file was written for"));
        }
    }
    read(top)
}

fn invalid(error: &toml::de::Error, lines: &Lines) -> Diagnostic {
    let span = error.span().unwrap_or(0..0);
    let text = lines.text;
    let start = text.get(..span.start).and_then(|before| before.rfind('\n')).map_or(0, |at| at + 1);
    let line = text[start..].lines().next().unwrap_or_default();
    let error = Diagnostic::error(format!("this is not valid TOML: {}", error.message()))
        .at(lines.place(span));
    if line.contains(['“', '”', '‘', '’']) {
        error.help("the line has curly quotes; write straight ones: \"")
    } else if line.contains(['\u{a0}', '\u{200b}']) {
        error.help("the line has a non-breaking or invisible space; type an ordinary one")
    } else if line.contains('\\') {
        error.help(path::BACKSLASH_HELP)
    } else {
        error
    }
}

impl<'a> Item<'a> {
    pub(crate) fn place(self) -> Place {
        self.lines.place(self.value.span())
    }

    pub(crate) fn key_place(self) -> Place {
        self.lines.place(self.key_span.0..self.key_span.1)
    }

    pub(crate) fn error(self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(message).at(self.place())
    }

    /// The error for a value that should have been `wanted`.
    pub(crate) fn expected(self, wanted: &str) -> Diagnostic {
        let found = match self.value.get_ref() {
            DeValue::Table(_) => "a table".into(),
            DeValue::Array(_) => "a list".into(),
            _ => format!("`{}`", self.lines.text.get(self.value.span()).unwrap_or_default()),
        };
        self.error(format!("`{}` must be {wanted}, not {found}", self.key))
    }

    pub(crate) fn is_table(self) -> bool {
        self.value.get_ref().is_table()
    }

    /// A table's entries in the order of the file.
    pub(crate) fn entries(self) -> Result<Vec<Item<'a>>, Diagnostic> {
        let table = self.value.get_ref().as_table().ok_or_else(|| self.expected("a table"))?;
        let entry = |(key, value): (&'a Spanned<toml::de::DeString>, _)| {
            let Range { start, end } = key.span();
            Item { key: key.get_ref(), key_span: (start, end), value, lines: self.lines }
        };
        let mut entries: Vec<Item> = table.iter().map(entry).collect();
        entries.sort_by_key(|entry| entry.key_span);
        Ok(entries)
    }

    /// Requires a table that has no keys other than these.
    pub(crate) fn allow(self, keys: &[&str]) -> Result<(), Diagnostic> {
        match self.entries()?.into_iter().find(|entry| !keys.contains(&entry.key)) {
            Some(entry) => Err(super::unknown("key", entry.key, keys).at(entry.key_place())),
            None => Ok(()),
        }
    }

    pub(crate) fn get(self, key: &str) -> Option<Item<'a>> {
        self.entries().ok()?.into_iter().find(|entry| entry.key == key)
    }

    pub(crate) fn require(self, key: &str) -> Result<Item<'a>, Diagnostic> {
        self.get(key).ok_or_else(|| self.error(format!("`{}` lacks `{key}`", self.key)))
    }

    /// Reads the value under a key, if there is one.
    pub(crate) fn optional<T>(
        self,
        key: &str,
        read: impl FnOnce(Item<'a>) -> Result<T, Diagnostic>,
    ) -> Result<Option<T>, Diagnostic> {
        self.get(key).map(read).transpose()
    }

    /// Reads each item under a key. A single value is a list of one, and a missing key an empty
    /// list.
    pub(crate) fn each<T>(
        self,
        key: &str,
        read: impl FnMut(Item<'a>) -> Result<T, Diagnostic>,
    ) -> Result<Vec<T>, Diagnostic> {
        self.get(key).into_iter().flat_map(Item::items).map(read).collect()
    }

    /// The items of a list, or else the value itself.
    pub(crate) fn items(self) -> Vec<Item<'a>> {
        match self.value.get_ref().as_array() {
            Some(items) => items.iter().map(|value| Item { value, ..self }).collect(),
            None => vec![self],
        }
    }

    pub(crate) fn text(self) -> Result<String, Diagnostic> {
        let text = self.value.get_ref().as_str();
        text.map(str::to_owned).ok_or_else(|| self.expected("text in quotes"))
    }

    /// Text that names a file or a folder.
    pub(crate) fn path(self) -> Result<String, Diagnostic> {
        let text = self.text()?;
        path::stray_escape(&text).map_or(Ok(text), |error| Err(error.at(self.place())))
    }

    pub(crate) fn flag(self) -> Result<bool, Diagnostic> {
        self.value.get_ref().as_bool().ok_or_else(|| self.expected("true or false"))
    }

    pub(crate) fn number(self) -> Result<f64, Diagnostic> {
        super::parameter::number(&self.value()?).ok_or_else(|| self.expected("a number"))
    }

    pub(crate) fn whole(self) -> Result<u64, Diagnostic> {
        let whole = super::parameter::whole(&self.value()?);
        whole.ok_or_else(|| self.expected("a whole number from 0 up"))
    }

    pub(crate) fn value(self) -> Result<Value, Diagnostic> {
        Value::deserialize(ValueDeserializer::from(self.value.clone())).map_err(|error| {
            self.error(format!("`{}` is not valid: {}", self.key, error.message()))
        })
    }
}

/// Stores TOML values as TOML text, since compact formats cannot hold values of unknown type.
pub(super) mod as_text {
    use serde::de::DeserializeOwned;
    use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

    #[derive(Serialize, Deserialize)]
    struct Document<T> {
        value: T,
    }

    pub fn serialize<T: Serialize, S: Serializer>(value: &T, to: S) -> Result<S::Ok, S::Error> {
        toml::to_string(&Document { value }).map_err(ser::Error::custom)?.serialize(to)
    }

    pub fn deserialize<'de, T: DeserializeOwned, D: Deserializer<'de>>(
        from: D,
    ) -> Result<T, D::Error> {
        let document = toml::from_str::<Document<T>>(&String::deserialize(from)?);
        document.map(|document| document.value).map_err(de::Error::custom)
    }
}
