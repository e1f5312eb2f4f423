//! `tertulia fmt`. Its properties are tested in `src/format`.

use std::fs;
use std::path::Path;

use crate::support::{command, folder_with, tertulia};

fn formatted(bytes: &[u8]) -> Vec<u8> {
    let folder = folder_with(&[]);
    fs::write(folder.path().join("a.asl"), bytes).unwrap();
    let run = tertulia(folder.path(), &["fmt", "a.asl"]);
    assert_eq!((run.status, &*run.stdout), (0, ""), "{}", run.stderr);
    fs::read(folder.path().join("a.asl")).unwrap()
}

fn assert_formats(before: &str, after: &str) {
    assert_eq!(String::from_utf8(formatted(before.as_bytes())).unwrap(), after);
}

#[test]
fn the_examples_and_libraries_are_formatted() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let run = tertulia(root, &["fmt", "--check", "agents", "stdlib", "docs", "src/cli/starter"]);
    assert_eq!((run.status, &*run.stdout, &*run.stderr), (0, "", ""));
}

#[test]
fn space_is_made_regular() {
    assert_formats(
        "\n\n{include( \"b.asl\" )}  p( 1,[a|T] ) [s].!g . r(X):-not(p)&X>- 1.\n\n\n\n+ ! g:a<-! h;- + n(N+1) .",
        "{ include(\"b.asl\") }\np(1, [a | T])[s]. !g.\nr(X) :- not (p) & X > -1.\n\n+!g : a <- !h; -+n(N + 1).\n",
    );
}

#[test]
fn a_body_of_several_lines_has_a_step_on_each() {
    assert_formats(
        "+!g : a <- b; c;\n\tif(d)\n{ e;\nf // last\n}\nelse {g}\n// then\nh(1,\n2).",
        "+!g : a
   <- b;
      c;
      if (d) {
         e;
         f // last
      } else { g }
      // then
      h(1,
        2).\n",
    );
}

#[test]
fn columns_stay_and_stray_spaces_go() {
    let table = "place(bar,     11).   // near\nplace(canteen,  6).   // far\n";
    assert_formats(&format!("{table}\nodd(a,    b)."), &format!("{table}\nodd(a, b).\n"));
}

#[test]
fn line_ends_and_the_encoding_are_kept() {
    let (before, after) =
        ("// café, señor\np( a ).\n+!g<-b.", "// café, señor\np(a).\n+!g <- b.\n");
    let savers: [fn(&str) -> Vec<u8>; 5] = [
        |text| text.replace('\n', "\r\n").into(),
        |text| text.replace('\n', "\r").into(),
        |text| format!("\u{feff}{text}").into(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| text.chars().map(|it| it as u8).collect(),
    ];
    savers.iter().for_each(|save| assert_eq!(formatted(&save(before)), save(after)));
}

#[test]
fn a_faulty_file_is_untouched_and_the_others_are_formatted() {
    let folder = folder_with(&[("a.asl", "p( 1 ).\n+!g <- (."), ("in/b.asl", "p( 1 ).")]);
    let read = |name: &str| fs::read_to_string(folder.path().join(name)).unwrap();
    let run = tertulia(folder.path(), &["fmt", "--check", "in"]);
    assert_eq!((run.status, &*run.stdout, &*read("in/b.asl")), (1, "in/b.asl\n", "p( 1 )."));
    let run = tertulia(folder.path(), &["fmt", "."]);
    assert!(run.status == 2 && run.stderr.contains("a.asl:2:"), "{run:#?}");
    assert_eq!([read("a.asl"), read("in/b.asl")], ["p( 1 ).\n+!g <- (.", "p(1).\n"]);
    let run = tertulia(folder.path(), &["fmt", "in/c.asl"]);
    assert!(run.status == 2 && run.stderr.contains("cannot find `in/c.asl`"), "{run:#?}");
}

#[test]
fn a_dash_filters_standard_input() {
    let folder = folder_with(&[("input", "p( 1 ).")]);
    let input = fs::File::open(folder.path().join("input")).unwrap();
    let output = command(folder.path()).args(["fmt", "-"]).stdin(input).output().unwrap();
    assert_eq!(output.stdout, b"p(1).\n");
}

#[test]
fn the_deepest_nesting_is_formatted() {
    let nested = format!("p({}a{}).\n", "f(".repeat(1990), ")".repeat(1990));
    assert_formats(&nested.replace('a', " a "), &nested);
}

#[test]
fn a_sweep_goes_on_from_results_made_before_a_library_was_formatted() {
    let folder = folder_with(&[("a.asl", "{ include(\"voting.asl\") }")]);
    let sweep = || tertulia(folder.path(), &["sweep", "a.asl", "--seeds", "1..2", "--out", "out"]);
    assert_eq!(sweep().status, 0);
    let path = folder.path().join("out/journal.jsonl");
    let (journal, present) = (fs::read_to_string(&path).unwrap(), "f602fb9b37e85446");
    assert!(journal.contains(present), "{journal}");
    for (checksum, status) in [("c7a009f00c0755b9", 0), ("0123456789abcdef", 2)] {
        fs::write(&path, journal.replace(present, checksum)).unwrap();
        assert_eq!(sweep().status, status);
    }
}
