//! Calls of the internal actions: each as it should be, and with one thing wrong.
//!
//! A line of `calls.txt` is a call with `;` between its arguments, and a right one where that does
//! no harm. After `#` come the variations to leave out: `2:atom,list` for those types in the second
//! argument, and `fewer` or `more` for one argument too few or too many. They never end, depend on
//! the clock, disturb the rest of the program, or are listed in `docs/coming-from-jason.md`.

const TYPES: [(&str, &str); 8] = [
    ("atom", "tea"),
    ("num", "2"),
    ("str", "\"cup\""),
    ("list", "[tea,2]"),
    ("structure", "pot(tea)"),
    ("var", "_"),
    ("trig", "{ +!pour }"),
    ("set", "Set"),
];

/// The steps that give these variables their values.
const COLLECTIONS: [(&str, &str); 3] = [
    ("Set", ".set.create(Set); .set.add(Set, a); "),
    ("Map", ".map.create(Map); .map.put(Map, k, 1); "),
    ("Queue", ".queue.create(Queue); .queue.add(Queue, a); "),
];

fn variations(line: &str) -> Vec<String> {
    let (call, listed) = line.split_once(" # ").unwrap_or((line, ""));
    let (name, args) = call.strip_suffix(')').and_then(|it| it.split_once('(')).expect("a call");
    let args: Vec<&str> = args.split("; ").collect();
    let is_listed = |position: usize, kind| {
        let mut entries = listed.split(' ').filter_map(|entry| entry.split_once(':'));
        entries
            .any(|(at, kinds)| at.parse() == Ok(position) && kinds.split(',').any(|it| it == kind))
    };
    let mut all = vec![args.clone()];
    for index in 0..args.len() {
        for (_, value) in TYPES.into_iter().filter(|(kind, _)| !is_listed(index + 1, *kind)) {
            all.push([&args[..index], &[value], &args[index + 1..]].concat());
        }
    }
    all.extend((!listed.contains("fewer")).then(|| args[..args.len() - 1].to_vec()));
    all.extend((!listed.contains("more")).then(|| [&args[..], &["tea"]].concat()));
    let written = |args: &Vec<&str>| match args[..] {
        [] => name.to_owned(),
        _ => format!("{name}({})", args.join(", ")),
    };
    all.iter().map(written).collect()
}

pub fn all() -> Vec<String> {
    include_str!("calls.txt").lines().flat_map(variations).collect()
}

/// Plans for `goal` that make the call, and print its result `X` or its error.
pub fn plans(goal: &str, call: &str) -> String {
    let needed = COLLECTIONS.iter().filter(|(name, _)| call.contains(name));
    let setup: String = needed.map(|(_, steps)| *steps).collect();
    // Jason's `unknown` is a Java exception, which the manual lists as `wrong_arguments` here.
    format!(
        r#"+!{goal} <- {setup}{call}; if (.ground(X)) {{ .print("= {goal} ", X) }} else {{ .print("= {goal}") }}.
-!{goal}[error(unknown)] <- .print("= {goal} fails: wrong_arguments").
-!{goal}[error(E)] <- .print("= {goal} fails: ", E)."#
    )
}
