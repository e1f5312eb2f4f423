//! Advice for programs that were written for J-MADeM, the Java library for Jason.

/// Words in the name of an action, and what does that job here. The first that occurs counts.
const COUNTERPARTS: [(&[&str], &str); 6] = [
    (&["weight"], "`.set_weights` and `.get_weights`"),
    (&["welfare", "cuf"], "`.set_welfare`"),
    (&["timeout"], "`.set_bid_timeout`"),
    (&["utilit"], "`utility` and `pair_utility` beliefs or rules"),
    (&["allocation"], "`.madem_allocations`"),
    (&["favo"], "`.add_favour` and `.favours`"),
];

/// What to write instead, if the action is one of `jmadem.*`.
pub(crate) fn in_place_of_jmadem(action: &str) -> Option<String> {
    let name = action.strip_prefix("jmadem.")?.to_lowercase();
    let found = COUNTERPARTS.iter().find(|(words, _)| words.iter().any(|it| name.contains(it)));
    let ours = found.map_or("`.madem_decide` or `.madem_launch`", |(_, ours)| ours);
    Some(format!("MADeM is built in: use {ours}; see \"Coming from J-MADeM\" in docs/madem.md"))
}
