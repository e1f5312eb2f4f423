//! Files in the encodings that editors save.

use std::fs;

use super::{assert_mentions, assert_refused};
use crate::support::{Run, folder_with, tertulia};

fn run_bytes(bytes: &[u8]) -> Run {
    let folder = folder_with(&[]);
    fs::write(folder.path().join("a.asl"), bytes).unwrap();
    tertulia(folder.path(), &["run", "a.asl"])
}

#[test]
fn every_encoding_and_line_end_gives_the_same_text() {
    let text = "// a comment\n!go.\n+!go <- .print(\"café €\").\n";
    let marked = format!("\u{feff}{text}");
    let wide =
        |text: &str, order: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(order).collect();
    let variants: [Vec<u8>; 8] = [
        marked.clone().into(),
        text.replace('\n', "\r\n").into(),
        text.replace('\n', "\r").into(),
        text.chars().map(|it| if it == '€' { 0x80 } else { it as u8 }).collect(),
        wide(&marked, u16::to_le_bytes),
        wide(&marked, u16::to_be_bytes),
        wide(text, u16::to_le_bytes),
        wide(text, u16::to_be_bytes),
    ];
    for bytes in variants {
        assert_eq!(run_bytes(&bytes).stdout, "[a] café €\n", "{bytes:?}");
    }
}

#[test]
fn a_file_that_is_not_text_is_named_for_what_it_is() {
    assert_refused(&run_bytes(b"PK\x03\x04rest"), &["`a.asl` is not text", "zip archive"]);
    assert_refused(&run_bytes(b"\x7fELF\x02\0\0\0\0\0\0"), &["binary"]);
}

fn printing(word: &str) -> String {
    format!("!go.\n+!go <- .print(\"{word}\").\n")
}

#[test]
fn a_legacy_encoding_is_read_and_named_in_a_warning() {
    for (bytes, text, encoding) in [
        (&include_bytes!("legacy/cp1250.asl")[..], "Łódź, příliš", "windows-1250"),
        (include_bytes!("legacy/cp1251.asl"), "Привет", "windows-1251"),
        (include_bytes!("legacy/gbk.asl"), "你好", "GBK"),
        (include_bytes!("legacy/shift_jis.asl"), "こんにちは", "Shift_JIS"),
        // Two of these characters end in the byte of a backslash.
        (include_bytes!("legacy/shift_jis_2.asl"), "予定表", "Shift_JIS"),
    ] {
        let run = run_bytes(bytes);
        assert_eq!((run.status, run.said()), (0, vec![text]));
        assert_mentions(&run, &["`a.asl` is not UTF-8", encoding]);
    }
}

#[test]
fn a_table_may_be_in_a_legacy_encoding() {
    let folder = folder_with(&[
        ("tertulia.toml", "[[agents]]\nsource = 'a.asl'\ntable = 't.csv'"),
        ("a.asl", "!go. +!go : city(C) <- .print(C)."),
    ]);
    fs::write(folder.path().join("t.csv"), include_bytes!("legacy/t.csv")).unwrap();
    assert_eq!(tertulia(folder.path(), &["run", "."]).said(), ["Łódź", "Plzeň"]);
}

#[test]
fn one_western_accent_is_enough() {
    for word in ["café", "José", "Müller", "niño", "São Paulo", "garçon", "Straße"] {
        let bytes: Vec<u8> = printing(word).chars().map(|it| it as u8).collect();
        assert_eq!(run_bytes(&bytes).said(), [word]);
    }
}

#[test]
fn valid_utf_8_is_never_taken_for_anything_else() {
    let late = format!("// {}\n{}", "x".repeat(1 << 20), printing("café"));
    for (text, word) in [(late, "café"), (printing("ɮ"), "ɮ"), (printing("a") + "\u{1a}", "a")] {
        let run = run_bytes(text.as_bytes());
        assert_eq!((run.said(), &*run.stderr), (vec![word], ""));
    }
}

#[test]
fn a_file_that_mixes_encodings_loads_with_a_warning() {
    let run = run_bytes(&[b"// caf\xe9\n", printing("niño").as_bytes()].concat());
    assert_eq!(run.status, 0);
    assert_mentions(&run, &["`a.asl` is not UTF-8"]);
}

#[test]
fn damaged_utf_16_is_refused() {
    assert_refused(&run_bytes(b"\xff\xfea\0.\0\0\xd8\n\0"), &["`a.asl` is not text", "damaged"]);
}
