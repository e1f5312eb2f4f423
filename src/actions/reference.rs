//! The reference page, generated from the registry's entries.

use super::FAMILIES;
use crate::agent::Action;

const INTRODUCTION: &str = "\
# Internal actions

<!-- Generated from src/actions. To update it: cargo run -- actions > docs/actions.md -->

An internal action succeeds, fails or raises an error. An action marked *backtracks* can have
several answers. A step in a plan body uses only the first one; a context, a rule, `for` and
`.findall` can backtrack through all of them. When a step fails or raises an error, its plan fails,
and the `-!goal` event has one of these annotations:

| annotation | cause |
|---|---|
| `error(ia_failed)` | the action failed |
| `error(wrong_arguments)` | an argument of the wrong type, or the wrong number of them |
| `error(internal_action)` | any other error, such as a position out of range |
| `error(action_failed)` | there is no such action |

An error in a plan's context makes the plan inapplicable and produces a warning.

- *Term order* puts numbers first, then strings, lists and literals.
- The *text* of a term is its printed form. For a string, it is the content without the quotes.
- Positions in strings and lists start at 0. Regular expressions and format strings use Java's
  syntax.
- Sets, maps and queues are modified in place, so every variable and belief that refers to one sees
  the change. Sending one in a message sends a copy.
";

fn row(action: &Action) -> String {
    let forms: Vec<_> =
        action.forms.iter().map(|form| format!("`{}{form}`", action.name)).collect();
    let [forms, help] =
        [forms.join("<br>"), action.description()].map(|cell| cell.replace('|', "\\|"));
    format!("| {forms} | {help} |\n")
}

/// Every built-in action, as Markdown.
pub(crate) fn reference() -> String {
    let mut page = INTRODUCTION.to_owned();
    for (heading, family) in FAMILIES {
        page += &format!("\n## {heading}\n\n| action | meaning |\n|---|---|\n");
        page.extend(family.iter().map(row));
    }
    page
}
