//! The reference page, made from the registry's own entries.

use super::FAMILIES;
use crate::agent::Action;

const INTRODUCTION: &str = "\
# Internal actions

<!-- Made from src/actions. To update it: cargo run -- actions > docs/actions.md -->

An internal action is true, false or in error. A step of a body takes the first answer; a context, a
rule, `for` and `.findall` take each answer of an action marked *backtracks*. A step that is false
or in error fails its plan, with one of these annotations on the `-!goal` event:

| annotation | cause |
|---|---|
| `error(ia_failed)` | the action is false |
| `error(wrong_arguments)` | an argument of the wrong type, or the wrong number of them |
| `error(internal_action)` | any other error, such as a position out of range |
| `error(action_failed)` | there is no such action |

An error in a context makes that plan inapplicable, with a warning.

- *Term order* puts numbers first, then strings, lists and literals.
- The *text* of a term is a string without its quotes, or else the term as it prints.
- Positions count letters or items from 0. Regular expressions and formats are Java's.
- A set, map or queue changes in place, for every variable and belief that holds it. A message
  carries a copy.
";

fn row(action: &Action) -> String {
    let forms: Vec<_> =
        action.forms.iter().map(|form| format!("`{}{form}`", action.name)).collect();
    let backtracks = if action.backtracks { " *Backtracks.*" } else { "" };
    let body_only = if action.body_only { " *Only in a body.*" } else { "" };
    let [forms, help] = [&forms.join("<br>"), action.help].map(|cell| cell.replace('|', "\\|"));
    format!("| {forms} | {help}{backtracks}{body_only} |\n")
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
