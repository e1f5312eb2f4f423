//! What a run has printed and recorded.

use std::collections::BTreeMap;

use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyList, PyString};
use tertulia::{Output, Row, Symbol, Term};

use crate::values::number;

/// Holds output until Python takes it, so that agents never wait for the GIL.
#[derive(Default)]
pub struct Collector {
    lines: Vec<String>,
    warnings: Vec<String>,
    tables: BTreeMap<Symbol, Vec<Row>>,
}

impl Collector {
    pub fn add(&mut self, output: Output) {
        match output {
            Output::Line(..) | Output::Text(..) => self.lines.push(output.to_string()),
            Output::Warning(warning) => self.warnings.push(warning.to_string()),
            Output::Row(row) => self.tables.entry(row.table).or_default().push(row),
            _ => {}
        }
    }

    /// Calls `log` with the new lines and warnings, if there are any.
    pub fn flush(&mut self, log: &Bound<PyAny>) -> PyResult<()> {
        if !self.lines.is_empty() || !self.warnings.is_empty() {
            log.call1((std::mem::take(&mut self.lines), std::mem::take(&mut self.warnings)))?;
        }
        Ok(())
    }

    pub fn table_names(&self) -> Vec<&'static str> {
        self.tables.keys().map(|name| name.as_str()).collect()
    }

    /// A list for each column of the table's CSV file.
    pub fn table<'py>(&self, py: Python<'py>, name: &str) -> PyResult<Bound<'py, PyDict>> {
        let rows = self.tables.get(&name.into()).map_or(&[][..], Vec::as_slice);
        let (table, mut columns) = (PyDict::new(py), BTreeMap::new());
        let times = rows.iter().map(|row| row.time.as_micros() as f64 / 1e6);
        table.set_item("time", PyList::new(py, times)?)?;
        if rows.first().is_some_and(|row| row.agent.is_some()) {
            let agents = rows.iter().map(|row| row.agent.map(Symbol::as_str));
            table.set_item("agent", PyList::new(py, agents)?)?;
        }
        for (index, row) in rows.iter().enumerate() {
            for (name, value) in &row.cells {
                if !columns.contains_key(name) {
                    // A metric may have no value in some samples.
                    let column = PyList::new(py, rows.iter().map(|_| py.None()))?;
                    let heading =
                        if name.as_str() == "time" { "metric.time" } else { name.as_str() };
                    table.set_item(heading, &column)?;
                    columns.insert(*name, column);
                }
                columns[name].set_item(index, cell(py, value))?;
            }
        }
        Ok(table)
    }
}

fn cell<'py>(py: Python<'py>, value: &Term) -> Bound<'py, PyAny> {
    match value {
        Term::Number(value) => number(py, *value),
        Term::Atom(name) if ["true", "false"].contains(&name.as_str()) => {
            PyBool::new(py, name.as_str() == "true").to_owned().into_any()
        }
        other => PyString::new(py, &other.text()).into_any(),
    }
}
