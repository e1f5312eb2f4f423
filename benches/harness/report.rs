//! Markdown tables, printed a row at a time.

use crate::Result;

const WIDTH: usize = 17;

/// A table that remembers the rows in which Tertulia failed.
pub struct Table {
    failed: Vec<String>,
}

impl Table {
    pub fn new(title: &str, headings: &[&str]) -> Table {
        println!("\n{title}\n");
        let table = Table { failed: Vec::new() };
        table.row(headings.iter().map(|heading| heading.to_string()));
        table.row(headings.iter().map(|_| "-".repeat(WIDTH)));
        table
    }

    pub fn row(&self, cells: impl IntoIterator<Item = String>) {
        let cells: Vec<String> = cells.into_iter().map(|cell| format!("{cell:WIDTH$}")).collect();
        println!("| {} |", cells.join(" | "));
    }

    pub fn failure(&mut self, name: &str, error: &dyn std::fmt::Display) {
        self.row([name.to_owned(), error.to_string()]);
        self.failed.push(name.to_owned());
    }

    pub fn finish(self) -> Result<()> {
        if self.failed.is_empty() {
            return Ok(());
        }
        Err(format!("Tertulia failed on {}", self.failed.join(", ")).into())
    }
}

/// Three significant digits, or all before the point.
pub fn figure(value: f64) -> String {
    let decimals = (2.0 - value.log10().floor()).clamp(0.0, 4.0) as usize;
    format!("{value:.decimals$}")
}

pub fn geometric_mean(values: &[f64]) -> f64 {
    (values.iter().map(|value| value.ln()).sum::<f64>() / values.len() as f64).exp()
}
