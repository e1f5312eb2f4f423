//! An editor for the other tests, and the server's handling of bad input.

use std::collections::BTreeMap;
use std::fs;

use serde_json::{Value, json};
use tempfile::TempDir;

use super::{Peer, each};
use crate::support::folder_with;

pub(super) struct Editor {
    pub peer: Peer,
    pub folder: TempDir,
    pub texts: BTreeMap<String, String>,
    /// Numbers both requests and versions.
    count: u64,
    versions: BTreeMap<String, u64>,
}

fn offset(text: &str, position: &Value) -> usize {
    let [line, character] = ["line", "character"].map(|it| position[it].as_u64().unwrap() as usize);
    let start: usize = text.split_inclusive('\n').take(line).map(str::len).sum();
    let units: Vec<u16> = text[start..].encode_utf16().take(character).collect();
    start + String::from_utf16(&units).unwrap().len()
}

fn position(before: &str) -> Value {
    let character = before.rsplit('\n').next().unwrap().encode_utf16().count();
    json!({ "line": before.matches('\n').count(), "character": character })
}

pub(super) fn edited(text: &str, edits: &Value) -> String {
    let range =
        |edit: &Value| offset(text, &edit["range"]["start"])..offset(text, &edit["range"]["end"]);
    let (mut edits, mut text) = (edits.as_array().unwrap().clone(), text.to_owned());
    edits.sort_by_key(|edit| range(edit).start);
    edits
        .iter()
        .rev()
        .for_each(|it| text.replace_range(range(it), it["newText"].as_str().unwrap()));
    text
}

impl Editor {
    pub fn among(files: &[(&str, &str)]) -> Editor {
        let folder = folder_with(files);
        let texts = files.iter().map(|(name, text)| (name.to_string(), text.to_string())).collect();
        let peer = Peer::start(folder.path(), "lsp");
        let mut editor = Editor { peer, folder, texts, count: 0, versions: BTreeMap::new() };
        editor.ask("initialize", json!({ "rootUri": editor.uri(""), "capabilities": {} }));
        editor.tell("initialized", json!({}));
        editor
    }

    pub fn uri(&self, name: &str) -> String {
        format!("file://{}/{name}", self.folder.path().display())
    }

    pub fn tell(&mut self, method: &str, params: Value) {
        self.peer.send(json!({ "jsonrpc": "2.0", "method": method, "params": params }));
    }

    /// The result, or else the error.
    pub fn ask(&mut self, method: &str, params: Value) -> Value {
        self.count += 1;
        let id = self.count;
        self.peer.send(json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params }));
        let response = self.peer.receive(|it| it["id"] == id);
        response.get("result").unwrap_or(&response["error"]).clone()
    }

    /// Opens the file with this text, or changes it by the one edit that gives this text.
    pub fn write(&mut self, name: &str, text: &str) {
        self.count += 1;
        let (uri, version) = (self.uri(name), self.count);
        let old = self.texts.insert(name.to_owned(), text.to_owned()).unwrap_or_default();
        if self.versions.insert(name.to_owned(), version).is_none() {
            let document =
                json!({ "uri": uri, "version": version, "languageId": "agentspeak", "text": text });
            return self.tell("textDocument/didOpen", json!({ "textDocument": document }));
        }
        let same = old
            .chars()
            .zip(text.chars())
            .take_while(|(a, b)| a == b)
            .map(|(a, _)| a.len_utf8())
            .sum();
        let range = json!({ "start": position(&old[..same]), "end": position(&old) });
        let changes = [json!({ "range": range, "text": text[same..] })];
        let document = json!({ "uri": uri, "version": version });
        self.tell(
            "textDocument/didChange",
            json!({ "textDocument": document, "contentChanges": changes }),
        );
    }

    /// The next diagnostics for the file as it is now.
    pub fn diagnostics(&mut self, name: &str) -> Value {
        let (uri, version) = (self.uri(name), json!(self.versions.get(name)));
        let fits = |it: &Value| it["params"]["uri"] == uri && it["params"]["version"] == version;
        self.peer.receive(fits)["params"]["diagnostics"].take()
    }

    /// Asks with the cursor at the `^` in `near`, which is a part of the file's text.
    pub fn ask_at(&mut self, method: &str, name: &str, near: &str, mut params: Value) -> Value {
        let text = &self.texts[name];
        let at = text.find(&near.replace('^', "")).expect(near) + near.find('^').unwrap();
        params["textDocument"] = json!({ "uri": self.uri(name) });
        params["position"] = position(&text[..at]);
        self.ask(&format!("textDocument/{method}"), params)
    }

    pub fn marked(&self, name: &str, range: &Value) -> &str {
        let text = &self.texts[name];
        &text[offset(text, &range["start"])..offset(text, &range["end"])]
    }

    pub fn format(&mut self, name: &str) -> Value {
        let options = json!({ "tabSize": 8, "insertSpaces": false });
        self.ask(
            "textDocument/formatting",
            json!({ "textDocument": { "uri": self.uri(name) }, "options": options }),
        )
    }
}

#[test]
fn malformed_messages_are_answered_and_the_server_goes_on() {
    let mut editor = Editor::among(&[]);
    editor.write("a.asl", "!g. +!g.");
    editor.peer.send("{ not json");
    assert_eq!(editor.peer.receive(|it| it["error"].is_object())["error"]["code"], -32700);
    for invalid in [r#"{"id": 90, "method": 3}"#, r#"{"id": [], "method": "shutdown"}"#, "[]"] {
        editor.peer.send(invalid);
        assert_eq!(editor.peer.receive(|it| it["error"].is_object())["error"]["code"], -32600);
    }
    editor
        .peer
        .write("noise\r\n\r\nContent-Length: 99999999999999\r\n\r\nContent-Length: x\r\n\r\n{}");
    editor.tell("textDocument/didChange", json!({ "textDocument": 1 }));
    assert_eq!(editor.ask("textDocument/hover", json!({ "position": "here" }))["code"], -32602);
    assert_eq!(editor.ask("textDocument/levitate", json!({}))["code"], -32601);
    for uri in [editor.uri("a.asl"), editor.uri("absent.asl"), "nonsense".into(), "file:".into()] {
        let far = json!({ "textDocument": { "uri": uri }, "position": { "line": 4_000_000_000_u32, "character": 9 } });
        assert_eq!(editor.ask("textDocument/hover", far), Value::Null);
    }
    assert_eq!(editor.ask_at("definition", "a.asl", "!^g", json!({})).as_array().unwrap().len(), 1);
    assert_eq!(editor.ask("shutdown", Value::Null), Value::Null);
    editor.tell("exit", Value::Null);
    assert!(editor.peer.child.wait().unwrap().success());
}

#[test]
fn every_request_is_answered_at_every_keystroke() {
    let text = "{ begin namespace(n) } p(\"😀\", 'é').\n@l[a] +!ñ(X) : ~n::p(X, [_|T]) <- /* c */ \
                .send(b, tell, q(X)); if (X > 1) { !ñ(2) }. { +r. }";
    let mut editor = Editor::among(&[]);
    for (at, typed) in text.char_indices() {
        let so_far = &text[..at + typed.len_utf8()];
        editor.write("a.asl", so_far);
        for method in
            ["completion", "signatureHelp", "hover", "references", "documentSymbol", "rename"]
        {
            let params = json!({ "context": { "includeDeclaration": true }, "newName": "z" });
            let answer = editor.ask_at(method, "a.asl", &format!("{so_far}^"), params);
            assert!(answer["code"].is_null() || answer["code"] == -32803, "{so_far}: {answer}");
        }
    }
    assert!(each(&editor.diagnostics("a.asl"), "message").iter().all(|it| !it.contains("bug")));
}

#[test]
fn a_large_file_of_facts_is_checked_and_requests_are_answered() {
    let facts: String = (0..80_000).map(|it| format!("edge({it}, next).\n")).collect();
    let mut editor = Editor::among(&[("facts.asl", &facts)]);
    editor.write("a.asl", "{ include(\"facts.asl\") } !g. +!g : edge(_, _) & edgy(_, _).");
    editor.write("facts.asl", &facts);
    assert_eq!(editor.ask_at("completion", "facts.asl", "edge(^7,", json!({})), json!([]));
    assert!(editor.format("facts.asl")["message"].as_str().unwrap().contains("too large"));
    assert!(each(&editor.diagnostics("a.asl"), "message")[0].contains("did you mean `edge/2`?"));
}

#[cfg(unix)]
#[test]
fn the_world_is_never_started() {
    let manifest = "[[agents]]\nname = 'a'\nsource = 'a.asl'\n\
                    [world]\nkind = 'process'\ncommand = ['sh', '-c', 'touch started']\n";
    let mut editor = Editor::among(&[("tertulia.toml", manifest), ("a.asl", "")]);
    editor.write("a.asl", "!g. +!g <- jump.");
    assert_eq!(editor.diagnostics("a.asl"), json!([]));
    editor.ask_at("completion", "a.asl", "ju^mp", json!({}));
    assert_eq!(fs::read_dir(editor.folder.path()).unwrap().count(), 2);
}

#[test]
fn formatting_keeps_line_ends_and_leaves_faulty_text() {
    let mut editor = Editor::among(&[]);
    editor.write("a.asl", "p(1).\r\nq( \"😀\" ).\r\n+!g<-\r\n.print(1).\r\nr.\r\n");
    let edits = editor.format("a.asl");
    let expected = "p(1).\r\nq(\"😀\").\r\n+!g <-\r\n    .print(1).\r\nr.\r\n";
    assert_eq!(edited(&editor.texts["a.asl"], &edits), expected);
    editor.write("a.asl", "q( 1");
    assert_eq!(editor.format("a.asl"), json!([]));
}
