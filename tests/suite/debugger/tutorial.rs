//! Replays docs/debugging-tutorial.md, with its edit.

use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::Stdio;

use super::wait_until;
use crate::support::{command, folder_with};

/// The text before and after a diff.
fn sides(diff: &str) -> [String; 2] {
    ['+', '-'].map(|other| {
        let own = diff.lines().filter(|line| !line.starts_with(other));
        own.map(|line| format!("{}\n", &line[1..])).collect()
    })
}

#[test]
fn the_tutorial_shows_what_happens() {
    let docs = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs");
    let (page, folder) =
        (fs::read_to_string(docs.join("debugging-tutorial.md")).unwrap(), folder_with(&[]));
    let path = |name: &str| folder.path().join(name);
    for name in ["tertulia.toml", "waiter.asl", "guest.asl"] {
        fs::copy(docs.join("cafe").join(name), path(name)).unwrap();
    }
    let (screen, waiter) = (
        fs::File::create(path("screen")).unwrap(),
        fs::read_to_string(path("waiter.asl")).unwrap(),
    );
    assert!(page.contains(&waiter));
    let mut repl = command(folder.path());
    repl.args(["repl", "."])
        .stdin(Stdio::piped())
        .stdout(screen.try_clone().unwrap())
        .stderr(screen);
    let mut repl = repl.spawn().unwrap();
    let (mut keys, mut expected) = (repl.stdin.take().unwrap(), Vec::new());
    for (language, block) in
        page.split("```").skip(1).step_by(2).filter_map(|it| it.split_once('\n'))
    {
        if language == "diff" {
            writeln!(keys, ":save caught-up").unwrap();
            wait_until(|| path("caught-up").exists());
            let [old, new] = sides(block);
            fs::write(path("waiter.asl"), waiter.replace(&old, &new)).unwrap();
        }
        for line in block.lines().filter(|_| language == "console") {
            match line.split_once("> ").filter(|(prompt, _)| prompt.contains(" @")) {
                Some((_, typed)) => writeln!(keys, "{typed}").unwrap(),
                None => expected.push(line),
            }
        }
    }
    drop(keys);
    assert!(repl.wait().unwrap().success());
    let screen = fs::read_to_string(path("screen")).unwrap();
    let shown: Vec<&str> =
        screen.lines().filter(|line| !line.starts_with("saved caught-up")).collect();
    assert_eq!(shown.join("\n"), expected.join("\n"));
    assert!(screen.contains("0 > 0 is false"));
}
