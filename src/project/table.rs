//! Agents and facts from CSV tables.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::cells::{Kind, Mark, Trouble};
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
    pub header: bool,
    /// The number of lines to skip at the top.
    pub skip: Option<u64>,
    pub delimiter: Option<u8>,
    pub decimal: Option<char>,
    /// The columns that are always read as text.
    text: Vec<String>,
    /// The columns that are always read as numbers.
    number: Vec<String>,
    place: Place,
}

/// The terms of each column.
type Columns = Vec<Vec<Option<Term>>>;

impl TableFile {
    /// Reads a file name, or a table with `file` and options.
    pub(super) fn read(item: Item, for_facts: bool) -> Result<TableFile, Diagnostic> {
        let mut file = item;
        if item.is_table() {
            let keys = ["file", "skip", "delimiter", "decimal", "text", "number", "name", "header"];
            item.allow(if for_facts { &keys } else { &keys[..6] })?;
            file = item.require("file")?;
        }
        let decimal = |item: Item| match item.text()?.as_str() {
            "." => Ok('.'),
            "," => Ok(','),
            _ => Err(item.expected("\".\" or \",\"")),
        };
        let delimiter = |item: Item| match item.text()?.as_bytes() {
            b"\\t" => Ok(b'\t'),
            [it] if !it.is_ascii_alphanumeric() && !b"\"\n\r".contains(it) => Ok(*it),
            _ => Err(item.expected("one ASCII mark or space, such as \";\", \"\\t\" or \" \"")),
        };
        Ok(TableFile {
            file: file.path()?,
            name: item.optional("name", Item::text)?,
            header: item.optional("header", Item::flag)?.unwrap_or(true),
            skip: item.optional("skip", Item::whole)?,
            delimiter: item.optional("delimiter", delimiter)?,
            decimal: item.optional("decimal", decimal)?,
            text: item.each("text", Item::text)?,
            number: item.each("number", Item::text)?,
            place: file.place(),
        })
    }

    /// One fact for each row, with an argument for each column.
    pub(super) fn facts(
        &self,
        project: &Project,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Vec<Term>, Diagnostic> {
        let (sheet, columns) = self.load(project, warnings)?;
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
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Vec<AgentGroup>, Diagnostic> {
        let (sheet, columns) = self.load(project, warnings)?;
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

    pub(super) fn option(&self, setting: &str) -> String {
        format!("in the project, write the table as `{{ file = \"{}\", {setting} }}`", self.file)
    }

    pub(super) fn sheet(&self, project: &Project) -> Result<Sheet, Diagnostic> {
        let file = template::fill_text(&self.file, &project.parameters)
            .and_then(|name| project.files.find(&name, None))
            .map_err(|error| error.at(self.place))?;
        Sheet::read(file, self)
    }

    fn load(
        &self,
        project: &Project,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<(Sheet, Columns), Diagnostic> {
        let mut sheet = self.sheet(project)?;
        warnings.append(&mut sheet.warnings);
        let cells_of = |index: usize| sheet.rows.iter().map(|row| &row.cells[index]).collect();
        let cells: Vec<Vec<&str>> = (0..sheet.headings.len()).map(cells_of).collect();
        let stated = self.stated_kinds(&sheet)?;
        let kinds: Vec<Kind> = stated
            .iter()
            .zip(&cells)
            .map(|(kind, cells)| kind.unwrap_or_else(|| cells::kind(cells)))
            .collect();
        let own_mark = |(cells, kind): (&Vec<&str>, &Kind)| match kind {
            Kind::Numbers => cells.iter().copied().find_map(cells::evident_mark),
            _ => None,
        };
        let marks: Vec<Option<char>> = cells.iter().zip(&kinds).map(own_mark).collect();
        let mut evident = marks.iter().flatten();
        let shared_mark = evident.next().copied().filter(|first| evident.all(|it| it == first));
        let mut columns = Vec::new();
        for (index, cells) in cells.iter().enumerate() {
            let certain = self.decimal.or(marks[index]);
            let mark = match certain.or(shared_mark) {
                Some(mark) => Mark::Known(mark),
                None if sheet.delimiter == b',' => Mark::LikelyPoint,
                None => Mark::Unknown,
            };
            let terms = cells::column(cells, kinds[index], mark);
            let terms = terms.map_err(|trouble| self.explain(trouble, &sheet, index))?;
            let borrowed_mark = shared_mark.filter(|_| certain.is_none());
            let doubt = self.doubt(&sheet, index, kinds[index], borrowed_mark);
            let is_guess = stated[index].is_none() && self.decimal.is_none();
            warnings.extend(doubt.or_else(|| {
                self.doubt_of_numbers(&sheet, index, cells, &terms).filter(|_| is_guess)
            }));
            columns.push(terms);
        }
        Ok((sheet, columns))
    }

    /// For each column, what the options `text` and `number` say that it holds.
    fn stated_kinds(&self, sheet: &Sheet) -> Result<Vec<Option<Kind>>, Diagnostic> {
        let headings: Vec<&str> = sheet.headings.iter().map(String::as_str).collect();
        let same = |one: &str, other: &str| {
            one == other || functor(one).is_some_and(|it| Some(it) == functor(other))
        };
        let mut names = self.text.iter().chain(&self.number);
        if let Some(name) = names.find(|name| !headings.iter().any(|it| same(it, name))) {
            return Err(super::unknown("column", name, &headings).at(self.place));
        }
        let kind = |heading: &&str| match [&self.text, &self.number]
            .map(|names| names.iter().any(|it| same(heading, it)))
        {
            [true, true] => {
                let message = format!("the column `{heading}` is under `text` and `number`");
                Err(Diagnostic::error(message).at(self.place))
            }
            [true, _] => Ok(Some(Kind::Text)),
            [_, is_number] => Ok(is_number.then_some(Kind::Numbers)),
        };
        headings.iter().map(kind).collect()
    }

    /// The warning for a column that was read in one of two likely ways. `borrowed_mark` is its
    /// decimal mark, if only other columns show that.
    fn doubt(
        &self,
        sheet: &Sheet,
        column: usize,
        kind: Kind,
        borrowed_mark: Option<char>,
    ) -> Option<Diagnostic> {
        let heading = &sheet.headings[column];
        let (row, cause) = match kind {
            Kind::Codes(row) => (&sheet.rows[row], "looks like a code"),
            Kind::MostlyText(row) => (&sheet.rows[row], "is among more words than numbers"),
            Kind::Numbers => {
                let mark = borrowed_mark?;
                let is_grouped = |cell: &str| !cell.contains(mark) && cells::is_ambiguous(cell);
                let row = sheet.rows.iter().find(|row| is_grouped(&row.cells[column]))?;
                let message = format!(
                    "`{}` in the column `{heading}` is read as thousands, since other columns have \
                     the decimal mark `{mark}`",
                    &row.cells[column]
                );
                let help = self.option(&format!("decimal = \"{mark}\""));
                return Some(sheet.warning(row.line, message).help(format!("if so, {help}")));
            }
            Kind::Booleans | Kind::Text => return None,
        };
        let cell = &row.cells[column];
        let message = format!("`{cell}` {cause}, so the column `{heading}` is read as text");
        let option = self.option(&format!("text = [{heading:?}]"));
        Some(sheet.warning(row.line, message).help(option + ", or with `number` for `text`"))
    }

    fn doubt_of_numbers(
        &self,
        sheet: &Sheet,
        column: usize,
        cells: &[&str],
        terms: &[Option<Term>],
    ) -> Option<Diagnostic> {
        let (row, other) = cells::doubtful_number(cells, terms)?;
        let (cell, value, heading) = (cells[row], terms[row].as_ref()?, &sheet.headings[column]);
        let message = format!(
            "`{cell}` in the column `{heading}` is read as the number {value}, but may be {other}"
        );
        let option = self.option(&format!("number = [{heading:?}]"));
        Some(
            sheet
                .warning(sheet.rows[row].line, message)
                .help(option + ", or with `text` for `number`"),
        )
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
