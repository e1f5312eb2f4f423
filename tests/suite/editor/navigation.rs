//! Definitions, references, renaming, symbols, hovers, completion and signatures.

use std::fs;

use serde_json::{Value, json};

use super::each;
use super::server::{Editor, edited};

const PROJECT: &str = r#"[[agents]]
name = "guest"
source = "guest.asl"
count = 2
goals = ["visit(1)"]

[[agents]]
name = "waiter"
source = "waiter.asl"

[world]
kind = "grid"
map = "@@@"
"#;

const GUEST: &str = r#"+!visit(N) <- .print("😀é", N); .send(waiter, achieve, order(tea)).
+served(Drink) <- !order(Drink).
+!order(_) <- .send(waiter, askOne, stock(tea, _), _).
"#;

const WAITER: &str = r#"{ include("stock.asl") }
{ include("tasks.asl") }
// Takes an order.
+!order(Drink)[source(Guest)] : available(Drink)
   <- -+stock(Drink, 0); .send(Guest, tell, served(Drink)).
+!order(Drink) <- !tasks::add(Drink); .findall(D, available(D), _); move_towards(1, 2).
+!add(_) : at(_, _).
"#;

const STOCK: &str = "stock(tea, 2).\nstock(gin, 1).\navailable(D) :- stock(D, N) & N > 0.\n";

fn cafe() -> Editor {
    let files = [("guest.asl", GUEST), ("waiter.asl", WAITER), ("stock.asl", STOCK)];
    let mut editor = Editor::among(&[&files[..], &[("tertulia.toml", PROJECT)]].concat());
    // The first check tells what the world has.
    editor.write("waiter.asl", WAITER);
    editor.diagnostics("waiter.asl");
    editor
}

/// `file:line` for each location.
fn places(editor: &mut Editor, method: &str, name: &str, near: &str) -> String {
    let found =
        editor.ask_at(method, name, near, json!({ "context": { "includeDeclaration": true } }));
    let place = |it: &Value| {
        let file = it["uri"].as_str().unwrap().rsplit('/').next().unwrap();
        format!("{file}:{}", it["range"]["start"]["line"].as_u64().unwrap() + 1)
    };
    Vec::from_iter(found.as_array().unwrap().iter().map(place)).join(" ")
}

#[test]
fn definitions_follow_messages_includes_and_namespaces() {
    let mut editor = cafe();
    for (name, near, expected) in [
        ("guest.asl", "achieve, ^order", "waiter.asl:4 waiter.asl:6"),
        ("guest.asl", "!ord^er(Drink)", "guest.asl:3"),
        ("guest.asl", "askOne, stock^", "stock.asl:1 stock.asl:2"),
        ("guest.asl", "+^served", "waiter.asl:5"),
        ("waiter.asl", "tell, ^served", "guest.asl:2"),
        ("waiter.asl", "D, ^available", "stock.asl:3"),
        ("waiter.asl", "\"sto^ck.asl", "stock.asl:1"),
        ("waiter.asl", "tasks::^add", "tasks.asl:19"),
        ("waiter.asl", "(^Guest, tell", "waiter.asl:4"),
        ("tertulia.toml", "^visit", "guest.asl:1"),
        ("tertulia.toml", "^waiter.asl", "waiter.asl:1"),
    ] {
        assert_eq!(places(&mut editor, "definition", name, near), expected, "{near}");
    }
    let library = editor.ask_at("definition", "waiter.asl", "tasks::^add", json!({}));
    let copy = fs::read_to_string(&library[0]["uri"].as_str().unwrap()["file://".len()..]);
    assert_eq!(copy.unwrap(), include_str!("../../../stdlib/tasks.asl"));
}

#[test]
fn references_keep_agents_apart_and_survive_errors() {
    let mut editor = cafe();
    let orders = "guest.asl:1 waiter.asl:4 waiter.asl:6";
    assert_eq!(places(&mut editor, "references", "waiter.asl", "+!^order"), orders);
    let stock = "guest.asl:3 stock.asl:1 stock.asl:2 stock.asl:3 waiter.asl:5";
    assert_eq!(places(&mut editor, "references", "stock.asl", "^stock"), stock);
    editor.write("waiter.asl", &format!("+!new <- !order(gin); if (\n{WAITER}"));
    assert_eq!(
        places(&mut editor, "definition", "waiter.asl", "!^order(gin"),
        "waiter.asl:5 waiter.asl:7"
    );
}

#[test]
fn with_no_project_the_files_of_a_folder_are_agents() {
    let mut editor = Editor::among(&[
        ("guest.asl", GUEST),
        ("waiter.asl", "+!order(_)."),
        ("cook.asl", "+!order(_)."),
    ]);
    assert_eq!(places(&mut editor, "definition", "guest.asl", "achieve, ^order"), "waiter.asl:1");
}

#[test]
fn renaming_changes_all_that_belongs_together_or_nothing() {
    let mut editor = cafe();
    let mut rename = |name: &str, near: &str, new: &str| {
        let answer = editor.ask_at("rename", name, near, json!({ "newName": new }));
        let text = |name: &&str| {
            Some(edited(&editor.texts[*name], answer["changes"].get(editor.uri(name))?))
        };
        let texts =
            ["guest.asl", "waiter.asl", "stock.asl", "tertulia.toml"].iter().filter_map(text);
        answer["message"].as_str().map_or_else(|| texts.collect(), str::to_owned)
    };
    let guest = GUEST.replacen("order", "pedí", 1);
    assert_eq!(
        rename("guest.asl", "achieve, ^order", "pedí"),
        guest + &WAITER.replace("!order", "!pedí")
    );
    assert_eq!(
        rename("guest.asl", "^visit", "go"),
        [GUEST, PROJECT].concat().replace("visit", "go")
    );
    assert_eq!(rename("waiter.asl", "^Drink", "D"), WAITER.replacen("Drink", "D", 4));
    for (near, new, reason) in [
        ("tasks::^add", "put", "belongs to the library tasks.asl"),
        ("^at(", "on", "comes from outside"),
        ("+!^order", "add", "there is a `add/1` already"),
        ("+!^order", "Order", "cannot be the name"),
        ("^Drink", "Guest", "has a variable `Guest` already"),
        (".^send", "post", "only a variable, a goal or a belief"),
    ] {
        let answer = rename("waiter.asl", near, new);
        assert!(answer.contains(reason), "{near}: {answer}");
    }
}

#[test]
fn symbols_list_plans_rules_and_facts() {
    let mut editor = cafe();
    let outline = editor.ask_at("documentSymbol", "stock.asl", "^", json!({}));
    assert_eq!(each(&outline, "name"), ["stock(tea, 2)", "available(D)"]);
    editor.write("guest.asl", "+!g : c <- a. { +!s. }\n+!half <- (\n+!whole.");
    let outline = editor.ask_at("documentSymbol", "guest.asl", "^", json!({}));
    assert_eq!(each(&outline, "name"), ["+!g", "+!half <- (", "+!whole"]);
    assert_eq!(each(&outline[0]["children"], "name"), ["+!s"]);
    let found = editor.ask("workspace/symbol", json!({ "query": "AVLB" }));
    assert_eq!(each(&found, "name"), ["available/1"]);
}

#[test]
fn hovers_describe_actions_plans_libraries_and_the_world() {
    let mut editor = cafe();
    for (name, near, expected) in [
        ("guest.asl", ".se^nd", ".send(To, Performative, Content)"),
        (
            "guest.asl",
            "achieve, ^order",
            "// Takes an order.\n+!order(Drink)[source(Guest)] : available",
        ),
        ("waiter.asl", "\"^tasks.asl", "An agenda"),
        ("waiter.asl", "^move_towards", "An action in the world"),
        ("waiter.asl", "^at(", "A percept"),
    ] {
        let hover = editor.ask_at("hover", name, near, json!({}));
        assert!(
            hover["contents"]["value"].as_str().is_some_and(|it| it.contains(expected)),
            "{near}: {hover}"
        );
    }
}

#[test]
fn completion_and_signatures_work_in_half_typed_code() {
    let mut editor = cafe();
    let mut ask = |method: &str, typed: &str| {
        editor.write("waiter.asl", &format!("{WAITER}+!new(Cup) <- .print(\"😀\"); {typed}"));
        editor.ask_at(method, "waiter.asl", &format!("\"); {typed}^"), json!({}))
    };
    for (typed, offered, withheld) in [
        ("!", "tasks::add", "visit"),
        ("!tasks::", "tasks::add", "order"),
        (".pri", ".print", "order"),
        ("?av", "available", "order"),
        ("mo", "move_towards", "order"),
        ("X = math.", "math.sqrt", ".print"),
        (".print(C", "Cup", "Drink"),
        (".send(", "guest", ".print"),
        (".send(guest1, ", "askOne", ".print"),
        (".send(guest1, achieve, ", "visit", "add"),
        (".include(\"", "voting.asl", ".print"),
    ] {
        let labels = each(&ask("completion", typed), "label");
        let has = |label: &str| labels.iter().any(|it| it == label);
        assert!(has(offered) && !has(withheld), "{typed}: {labels:?}");
    }
    for typed in ["// a", "/* a", ".print(\"a", "!order(a).", "!new."] {
        assert_eq!(ask("completion", typed), json!([]), "{typed}");
    }
    let help = ask("signatureHelp", ".findall(f(X, Y), [a, ");
    assert_eq!(each(&help["signatures"], "label"), [".findall(Template, Query, List)"]);
    assert_eq!(help["activeParameter"], 1);
    assert_eq!(help["signatures"][0]["parameters"][1]["label"], json!([19, 24]));
    assert_eq!(each(&ask("signatureHelp", "?available(")["signatures"], "label"), ["available(D)"]);
}
