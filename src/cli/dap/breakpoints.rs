//! The editor's breakpoints. It may send them before there is a program to set them in.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;
use serde_json::{Value, json};

use super::{Reply, Run, client, parse};
use crate::diagnostic::Diagnostic;
use crate::editor::name_of_path;
use crate::platform::files::destination;
use crate::source::{STDLIB, path};

/// The kinds of event that the editor offers as boxes to tick, as `:break` names them.
const FILTERS: [(&str, &str); 3] =
    [("failure", "Failures"), ("message", "Messages"), ("decision", "Group decisions")];

/// The breakpoints that one request replaces.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Group {
    File(String),
    Events,
    Filters,
}

#[derive(Deserialize)]
struct Wanted {
    #[serde(default)]
    line: u32,
    /// What would follow `:break`.
    #[serde(default, alias = "filterId")]
    name: String,
    condition: Option<String>,
    #[serde(skip)]
    id: u64,
    /// The debugger's number for it, once it is set.
    #[serde(skip)]
    number: Option<usize>,
}

#[derive(Default)]
pub(super) struct Breakpoints {
    groups: BTreeMap<Group, Vec<Wanted>>,
    last_id: u64,
}

pub(super) fn filters() -> Value {
    let filter =
        |(name, label)| json!({ "filter": name, "label": label, "supportsCondition": true });
    FILTERS.into_iter().map(filter).collect()
}

/// The name by which a run knows the file at this path. The working directory has no links in it.
pub(super) fn name_in_run(given: &str) -> String {
    match name_of_path(given) {
        name if name.starts_with(STDLIB) => name,
        name => {
            let folder = destination(Path::new(path::folder_of(&name)));
            path::relative("", &path::join(&folder.to_string_lossy(), path::file_name(&name)))
        }
    }
}

impl Wanted {
    /// Sets it, and tells how that went.
    fn set(&mut self, group: &Group, run: Option<&mut Run>, line_shift: u32) -> Value {
        let condition = self.condition.as_deref().filter(|it| !it.trim().is_empty());
        let debugger = run.filter(|run| !run.launch.no_debug).map(|run| &mut run.repl.debugger);
        let outcome = match (debugger, group) {
            (None, _) => Err(Diagnostic::error("no program is being debugged")),
            (Some(debugger), Group::File(path)) => {
                let line = self.line.saturating_add(line_shift);
                let set = debugger.break_at_line(&name_in_run(path), line, condition);
                set.map(|(number, line)| (number, Some(line.saturating_sub(line_shift))))
            }
            (Some(debugger), _) => {
                let words =
                    condition.map_or(self.name.clone(), |it| format!("{} if {it}", self.name));
                let set = debugger.add_breakpoint(&words, |doubt| tracing::warn!("{doubt}"));
                set.map(|number| (number, None))
            }
        };
        let mut status = json!({ "id": self.id, "verified": outcome.is_ok() });
        match outcome {
            Ok((number, line)) => {
                self.number = Some(number);
                line.into_iter().for_each(|line| status["line"] = json!(line));
            }
            Err(error) => {
                let help = error.help_text().map(|help| format!(": {help}")).unwrap_or_default();
                status["message"] = json!(error.message().to_owned() + &help);
            }
        }
        status
    }
}

impl Breakpoints {
    pub(super) fn replace(
        &mut self,
        command: &str,
        arguments: &Value,
        mut run: Option<&mut Run>,
        line_shift: u32,
    ) -> Reply {
        let list = |key: &str| arguments[key].as_array().cloned().unwrap_or_default();
        let (group, listed) = match command {
            "setBreakpoints" => {
                (Group::File(parse(&arguments["source"]["path"])?), list("breakpoints"))
            }
            "setFunctionBreakpoints" => (Group::Events, list("breakpoints")),
            _ => {
                let plain = list("filters").into_iter().map(|name| json!({ "name": name }));
                (Group::Filters, plain.chain(list("filterOptions")).collect())
            }
        };
        let (mut wanted, mut statuses) = (parse::<Vec<Wanted>>(&listed.into())?, Vec::new());
        for number in self.groups.remove(&group).into_iter().flatten().filter_map(|it| it.number) {
            run.iter_mut().for_each(|run| _ = run.repl.debugger.remove_breakpoint(number));
        }
        for it in &mut wanted {
            self.last_id += 1;
            it.id = self.last_id;
            statuses.push(it.set(&group, run.as_deref_mut(), line_shift));
        }
        self.groups.insert(group, wanted);
        Ok(json!({ "breakpoints": statuses }))
    }

    /// Sets those that came before the launch.
    pub(super) fn set_pending(&mut self, run: &mut Run, line_shift: u32) {
        for (group, wanted) in &mut self.groups {
            for it in wanted {
                let status = it.set(group, Some(run), line_shift);
                client::event("breakpoint", json!({ "reason": "changed", "breakpoint": status }));
            }
        }
    }

    /// The editor's id for one of the debugger's breakpoints, and the reason for a stop there.
    pub(super) fn identify(&self, number: usize) -> Option<(u64, &'static str)> {
        self.groups.iter().find_map(|(group, wanted)| {
            let id = wanted.iter().find(|it| it.number == Some(number))?.id;
            Some(match group {
                Group::File(_) => (id, "breakpoint"),
                Group::Events => (id, "function breakpoint"),
                Group::Filters => (id, "exception"),
            })
        })
    }
}
