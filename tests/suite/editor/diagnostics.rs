//! The findings of `check` as one types, and their quick fixes.

use std::fs;

use serde_json::{Value, json};

use super::each;
use super::server::{Editor, edited};
use crate::support::tertulia;

const PAIR: &str = "[[agents]]\nname = \"ana\"\nsource = \"ana.asl\"\n\n\
                    [[agents]]\nname = \"bob\"\nsource = \"bob.asl\"\n";

/// The text after the first fix for its first diagnostic.
fn mended(editor: &mut Editor, name: &str, text: &str) -> String {
    editor.write(name, text);
    let (range, uri) = (editor.diagnostics(name)[0]["range"].take(), editor.uri(name));
    let params =
        json!({ "textDocument": { "uri": uri }, "range": range, "context": { "diagnostics": [] } });
    let actions = editor.ask("textDocument/codeAction", params);
    assert!(actions[0].is_object(), "{text}: {actions}");
    edited(text, &actions[0]["edit"]["changes"][uri])
}

#[test]
fn an_unsaved_edit_in_one_agent_shows_in_another() {
    let ana = "!g. +!g <- .print(\"😀é\"); .send(bob, achieve, serve(tea)).";
    let mut editor =
        Editor::among(&[("tertulia.toml", PAIR), ("ana.asl", ana), ("bob.asl", "+!serve(_).")]);
    editor.write("bob.asl", "+!pour(_).");
    let found = editor.diagnostics("ana.asl");
    assert_eq!(each(&found, "message"), ["no receiver has a plan for the goal `serve/1`"]);
    assert_eq!(editor.marked("ana.asl", &found[0]["range"]), ".send(bob, achieve, serve(tea))");
    editor
        .tell("textDocument/didClose", json!({ "textDocument": { "uri": editor.uri("bob.asl") } }));
    assert_eq!(editor.diagnostics("ana.asl"), json!([]));
    fs::write(editor.folder.path().join("bob.asl"), "+!pour(_).").unwrap();
    editor.tell("workspace/didChangeWatchedFiles", json!({ "changes": [] }));
    assert_eq!(editor.diagnostics("ana.asl"), found);
}

/// Unchanged files are not parsed again, and places are used again, which must never show.
#[test]
fn after_any_edits_the_findings_are_those_of_check() {
    let library = "+!help <- !absent\n  .print(twice(1) + 1).";
    let mut editor = Editor::among(&[("library.asl", library)]);
    let function = "{ register_function(\"twice\", 1, \"double\") } double(X, 2 * X).";
    let include = "{ include(\"library.asl\") }";
    editor.write("library.asl", library);
    for text in [
        format!("{include} !help."),
        format!("{function} {include} !halp."),
        format!("\n\n{function}\n{include}\n!help. +!g <- (. {{ end }} p(."),
        format!("{function} {{ include(\"library.asl\", ns) }} !ns::help. !gone. +!absent."),
        format!("{function} {include} !halp."),
    ] {
        editor.write("a.asl", &text);
        fs::write(editor.folder.path().join("a.asl"), &text).unwrap();
        let run = tertulia(editor.folder.path(), &["check", "--format", "json", "a.asl"]);
        let report: Value = serde_json::from_str(&run.stdout).unwrap();
        let expected =
            report["diagnostics"].as_array().unwrap().iter().filter(|it| it["file"] == "a.asl");
        let expected =
            Vec::from_iter(expected.map(|it| json!([it["message"], it["line"], it["column"]])));
        let shown = |it: &Value| {
            let from_one = |key: &str| it["range"]["start"][key].as_u64().unwrap() + 1;
            json!([
                it["message"].as_str().unwrap().lines().next(),
                from_one("line"),
                from_one("character")
            ])
        };
        let found = editor.diagnostics("a.asl");
        assert_eq!(Vec::from_iter(found.as_array().unwrap().iter().map(shown)), expected, "{text}");
    }
}

#[test]
fn suggestions_are_quick_fixes() {
    let bob = "+!serve(_).";
    let mut editor = Editor::among(&[("tertulia.toml", PAIR), ("ana.asl", ""), ("bob.asl", bob)]);
    for (text, wrong, right) in [
        ("+!deliver(_) <- .print(\"😀\"); !#(1).", "delivr", "deliver"),
        ("+!g <- #(1).", ".prnt", ".print"),
        ("+!g <- #(1).", "print", ".print"),
        ("+!g <- #.", "g", "!g"),
        ("open. +!g : #.", "~open", "open"),
        ("+!g <- .send(#, achieve, serve(1)).", "bobb", "bob"),
        ("+!g <- .send(bob, #, serve(1)).", "acheive", "achieve"),
        ("+!g <- .send(bob, #, serve(1)).", "tell", "achieve"),
        ("{ include(\"#\") }", "bobb.asl", "bob.asl"),
        ("{ #(\"bob.asl\") }", "inclde", "include"),
        ("+!g <- .print(1)#\n+!h.", "", "."),
        ("+!g <- .print(1)#\n .print(2).", "", ";"),
        ("+!g <- .print(1)# .print(2).", ",", ";"),
        ("+!g(X) : X # 1.", "!=", "\\=="),
        ("+!g # .print(1).", ":-", "<-"),
        ("+!g <- X # 1.", "is", "="),
        ("p(1#).", ",", ""),
        ("p#.", "()", ""),
        ("+!g <- if (true) { } # (true) { }.", "else if", "elif"),
    ] {
        assert_eq!(
            mended(&mut editor, "ana.asl", &text.replace('#', wrong)),
            text.replace('#', right)
        );
    }
}

#[test]
fn project_files_have_findings_and_fixes() {
    let mut editor = Editor::among(&[("tertulia.toml", PAIR), ("ana.asl", ""), ("bob.asl", "")]);
    let grid = format!("{PAIR}\n[world]\nkind = \"grid\"\n");
    for (right, wrong) in [("source", "sorce"), ("bob.asl", "bobb.asl"), ("grid", "gird")] {
        assert_eq!(mended(&mut editor, "tertulia.toml", &grid.replacen(right, wrong, 1)), grid);
    }
    let mut editor = Editor::among(&[("main.mas2j", ""), ("waiter.asl", "")]);
    let project = "MAS m { agents: w waiter.asl; }";
    assert_eq!(mended(&mut editor, "main.mas2j", &project.replace("waiter", "waitr")), project);
}

#[test]
fn a_text_that_was_never_saved_is_checked() {
    let mut editor = Editor::among(&[]);
    let document = json!({ "uri": "untitled:Untitled-1", "version": 1, "languageId": "agentspeak", "text": "!g." });
    editor.tell("textDocument/didOpen", json!({ "textDocument": document }));
    let published = editor.peer.receive(|it| it["params"]["uri"] == "untitled:Untitled-1");
    assert_eq!(
        each(&published["params"]["diagnostics"], "message"),
        ["no plan for the goal `g/0`"]
    );
}
