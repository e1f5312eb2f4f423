//! Checkpoints hold the numbers that the compiler gives to steps, variables and instructions.
//!
//! If a test here fails, a saved run would resume at the wrong place. Do not accept the new output:
//! see "Changing things" in `docs/checkpoints.md`.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use tertulia::cli::numbering::listing;

use crate::support::folder_with;

const EVERY_CONSTRUCT: &str = r#"
{ register_function("geo.area", 2, "area") }
area(W, H, A) :- A = W * H.
either(X) :- p(X) | q(X, _) & not r(X) | false.
size(.count(p(_))) :- true.
summary(L, S, Least, Most) :- .findall(X, p(X), L) & .setof(X, p(X), S)
   & .min(X, p(X), Least) & .max(X, p(X), Most) & .count(p(X) & X > 1, 2).
indirect(F, V) :- F & .belief(F) & .belief(p(V)) & .eval(V, p(1)) & NS::p(1).

+!simple(A) : p(A) & geo.area(A, 2) > 3
   <- true; .print(A, math.random); A < .length([A]); ?p(B); !g(B); !!g(.count(p(_))); move(A);
      +b(A); +>b(A); ++b(A); -b(A); --b(A); -+b(system.time); Body = { .print(A) }; Body.
+!blocks
   <- if (p(X)) { a(X) } elif (q(X, Y)) { b(Y); c } else { d };
      if (p(1)) { e };
      for (either(Z) & Z < .count(p(_))) { while (r(Z)) { f(math.random(2)) }; g };
      { h; i } |&| { j } ||| { k };
      l.
+!scoped(G) : p(C) <: done(G, C) <- m. {
   +n(N) : N > C <- o(G, N).
   +!inner <- q(C).
}
-!simple(_).
^!simple(_)[state(S)] <- .print(S).
+?p(0).
"#;

#[test]
fn every_construct_is_numbered_as_checkpoints_expect() {
    let folder = folder_with(&[("a.asl", EVERY_CONSTRUCT)]);
    let (_, compiled) = listing(folder.path(), "a.asl").expect("the program loads");
    insta::assert_snapshot!(compiled);
}

fn programs(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let found = paths.flat_map(|path| if path.is_dir() { programs(&path) } else { vec![path] });
    found.filter(|path| path.extension() == Some("asl".as_ref())).collect()
}

/// For a program that includes a file from a neighbouring folder on its project's source path.
fn from_a_neighbour(path: &Path) -> Option<(String, String)> {
    let above = path.parent()?.parent()?;
    let name = Path::new("..").join(path.strip_prefix(above).ok()?);
    programs(above).iter().find_map(|other| listing(other.parent()?, name.to_str()?))
}

/// Each line of the file is a digest of a program's clauses, a digest of their compiled form, and
/// the program's name. `UPDATE_FIXTURES=1` pins new and edited programs, and cannot change a digest
/// of clauses that are the same.
#[test]
fn every_conformance_program_is_numbered_as_checkpoints_expect() {
    let tests = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests");
    let (root, file) = (tests.join("conformance"), tests.join("fixtures/numbering.txt"));
    let text = fs::read_to_string(&file).unwrap();
    let pinned: BTreeMap<&str, &str> =
        text.lines().map(|line| (&line[..8], &line[9..17])).collect();
    let digest = |text: String| format!("{:08x}", crc32fast::hash(text.as_bytes()));
    let mut paths = programs(&root);
    paths.sort();
    let (mut lines, mut unpinned) = (Vec::new(), Vec::new());
    for path in &paths {
        let name = path.strip_prefix(&root).unwrap().to_str().unwrap().replace('\\', "/");
        let (sources, compiled) =
            listing(&root, &name).or_else(|| from_a_neighbour(path)).expect(&name);
        let (sources, compiled) = (digest(sources), digest(compiled));
        match pinned.get(&*sources) {
            Some(then) => assert_eq!(compiled, *then, "{name} is numbered differently"),
            None => unpinned.push(name.clone()),
        }
        lines.push(format!("{sources} {compiled} {name}\n"));
    }
    if std::env::var_os("UPDATE_FIXTURES").is_some() {
        return fs::write(file, lines.concat()).unwrap();
    }
    // A few programs may await their digests, but the test must not come to compare nothing.
    assert!(unpinned.len() * 4 < paths.len(), "pin these with UPDATE_FIXTURES=1: {unpinned:?}");
}
