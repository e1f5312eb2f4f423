//! Agents and facts from CSV tables.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::cells::{Mark, Trouble};
use super::parameter::is_atom_name;
use super::sheet::Sheet;
use super::toml_file::Item;
use super::{AgentGroup, Project, cells, template};
use crate::diagnostic::{Diagnostic, Place};
use crate::source::path;
use crate::term::{Symbol, Term};

/// A table that a project names, and how to read it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct TableFile {
    file: String,
    /// The functor of the facts.
    name: Option<String>,
    header: bool,
    /// The number of lines to skip at the top.
    skip: u64,
    decimal: Option<char>,
    /// The columns that are always read as text.
    text: Vec<String>,
    place: Place,
}

/// The terms of each column.
type Columns = Vec<Vec<Option<Term>>>;

impl TableFile {
    /// Reads a file name, or a table with `file` and options.
    pub(super) fn read(item: Item, for_facts: bool) -> Result<TableFile, Diagnostic> {
        let mut file = item;
        if item.is_table() {
            let keys = ["file", "skip", "decimal", "text", "name", "header"];
            item.allow(if for_facts { &keys } else { &keys[..4] })?;
            file = item.require("file")?;
        }
        let decimal = |item: Item| match item.text()?.as_str() {
            "." => Ok('.'),
            "," => Ok(','),
            _ => Err(item.expected("\".\" or \",\"")),
        };
        Ok(TableFile {
            file: file.text()?,
            name: item.optional("name", Item::text)?,
            header: item.optional("header", Item::flag)?.unwrap_or(true),
            skip: item.optional("skip", Item::whole)?.unwrap_or_default(),
            decimal: item.optional("decimal", decimal)?,
            text: item.each("text", Item::text)?,
            place: file.place(),
        })
    }

    /// One fact for each row, with an argument for each column.
    pub(super) fn facts(&self, project: &Project) -> Result<Vec<Term>, Diagnostic> {
        let (sheet, columns) = self.load(project)?;
        let name = self.name.as_deref().unwrap_or(path::stem_and_extension(&sheet.file.name).0);
        let functor = functor(name).ok_or_else(|| {
            Diagnostic::error(format!("`{name}` cannot name a belief"))
                .at(self.place)
                .help(self.option("name = \"price\""))
        })?;
        let empty = Term::string("");
        let fact = |row: usize| {
            let cells = columns.iter().map(|column| column[row].as_ref().unwrap_or(&empty).clone());
            Term::compound(functor, cells)
        };
        Ok((0..sheet.rows.len()).map(fact).collect())
    }

    /// One agent for each row: a copy of `model`, with a belief for each non-empty cell.
    pub(super) fn agents(
        &self,
        model: &AgentGroup,
        project: &Project,
    ) -> Result<Vec<AgentGroup>, Diagnostic> {
        let (sheet, columns) = self.load(project)?;
        let functors = functors(&sheet)?;
        if sheet.rows.is_empty() {
            let message = "no row follows this header, so the table makes no agents";
            return Err(sheet.error(sheet.header_line, message));
        }
        let names = functors.iter().position(|functor| functor.as_str() == "name");
        let mut taken = FxHashMap::default();
        let mut agents = Vec::new();
        for (index, row) in sheet.rows.iter().enumerate() {
            let name = match names {
                Some(column) => row.cells[column].to_owned(),
                None => format!("{}{}", model.name, index + 1),
            };
            if name.is_empty() {
                return Err(sheet.error(row.line, "this row's `name` is empty"));
            }
            if name.contains(char::is_control) {
                let message = "this row's `name` holds a line break or another control character";
                return Err(sheet.error(row.line, message));
            }
            if let Some(first) = taken.insert(name.clone(), row.line) {
                let message = format!("`{name}` is already the name of the agent on line {first}");
                return Err(sheet.error(row.line, message));
            }
            let own = functors.iter().zip(&columns).filter_map(|(functor, column)| {
                Some(Term::compound(*functor, [column[index].clone()?]))
            });
            let mut agent = AgentGroup { name, ..model.clone() };
            agent.beliefs.splice(..0, own);
            agents.push(agent);
        }
        Ok(agents)
    }

    fn option(&self, setting: &str) -> String {
        format!("in the project, write the table as `{{ file = \"{}\", {setting} }}`", self.file)
    }

    fn load(&self, project: &Project) -> Result<(Sheet, Columns), Diagnostic> {
        let file = template::fill_text(&self.file, &project.parameters)
            .and_then(|name| project.files.find(&name, None))
            .map_err(|error| error.at(self.place))?;
        let sheet = Sheet::read(file, self.skip, self.header)?;
        let headings: Vec<&str> = sheet.headings.iter().map(String::as_str).collect();
        let same = |one: &str, other: &str| {
            one == other || functor(one).is_some_and(|it| Some(it) == functor(other))
        };
        if let Some(name) = self.text.iter().find(|name| !headings.iter().any(|it| same(it, name)))
        {
            return Err(super::unknown("column", name, &headings).at(self.place));
        }
        let is_text = |heading: &str| self.text.iter().any(|name| same(heading, name));
        let cells_of = |index: usize| sheet.rows.iter().map(move |row| &row.cells[index]);
        let numeric = (0..headings.len()).filter(|index| !is_text(headings[*index]));
        let table_mark = numeric.flat_map(cells_of).find_map(cells::evident_mark);
        let column = |(index, heading): (usize, &&str)| {
            let cells: Vec<&str> = cells_of(index).collect();
            if is_text(heading) {
                return Ok(cells::text_column(&cells));
            }
            let own_mark = || cells.iter().copied().find_map(cells::evident_mark);
            let mark = match self.decimal.or_else(own_mark).or(table_mark) {
                Some(mark) => Mark::Known(mark),
                None if sheet.delimiter == b',' => Mark::LikelyPoint,
                None => Mark::Unknown,
            };
            cells::column(&cells, mark).map_err(|trouble| self.explain(trouble, &sheet, index))
        };
        let columns = headings.iter().enumerate().map(column).collect::<Result<_, _>>()?;
        Ok((sheet, columns))
    }

    fn explain(&self, trouble: Trouble, sheet: &Sheet, column: usize) -> Diagnostic {
        let (Trouble::NotANumber(row) | Trouble::Ambiguous(row)) = trouble;
        let (row, heading) = (&sheet.rows[row], &sheet.headings[column]);
        let cell = &row.cells[column];
        let (fault, help) = match trouble {
            Trouble::Ambiguous(_) => (
                "may have a decimal mark or a thousands mark",
                self.option("decimal = \".\"") + ", or with \",\"",
            ),
            Trouble::NotANumber(_) if cells::is_number(cell) => {
                ("has another decimal mark than the rest", "use one mark throughout".to_owned())
            }
            Trouble::NotANumber(_) => (
                "is not a plain number",
                format!(
                    "mend the cell or, to keep the column as text, {}",
                    self.option(&format!("text = [\"{heading}\"]"))
                ),
            ),
        };
        sheet.error(row.line, format!("`{cell}` in the column `{heading}` {fault}")).help(help)
    }
}

fn functors(sheet: &Sheet) -> Result<Vec<Symbol>, Diagnostic> {
    let mut functors = Vec::new();
    for heading in &sheet.headings {
        let message = match functor(heading) {
            None => format!("the heading `{heading}` cannot name a belief: start it with a letter"),
            Some(name) if functors.contains(&name) => format!("two columns are called `{name}`"),
            Some(name) => {
                functors.push(name);
                continue;
            }
        };
        return Err(sheet.error(sheet.header_line, message));
    }
    Ok(functors)
}

/// `Max speed (km/h)` gives `max_speed_km_h`.
fn functor(heading: &str) -> Option<Symbol> {
    if is_atom_name(heading) {
        return Some(Symbol::new(heading));
    }
    let lower = heading.to_lowercase();
    let words: Vec<&str> =
        lower.split(|it: char| !it.is_alphanumeric()).filter(|it| !it.is_empty()).collect();
    Some(words.join("_")).filter(|name| is_atom_name(name)).map(|name| Symbol::new(&name))
}
