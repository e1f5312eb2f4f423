//! Agents and facts from CSV.

use super::assert_refused;
use crate::support::{Run, run_with};

fn run(key: &str, options: &str, table: &str, source: &str) -> Run {
    let manifest = format!("[[agents]]\nname = 'a'\n{key} = {{ file = 't.csv'{options} }}");
    run_with(&[("tertulia.toml", &manifest), ("t.csv", table), ("a.asl", source)], &["run", "."])
}

fn agents(table: &str, options: &str) -> Run {
    run("table", options, table, "!go. +!go <- .findall(X, day_rate(X), All); .print(All).")
}

#[test]
fn tables_as_spreadsheets_save_them_give_the_same_agents() {
    for table in [
        "name,day_rate\nana,1250.5\nbob,-0.25\ncai,\n",
        "name;Day rate\r\nana;1250,5\r\nbob;-0,25\r\ncai;NA",
        "sep=;\nname;day_rate\nana;1.250,50\nbob;-25%\ncai;\n",
        "Our staff,,\n,,\nName,DAY RATE,\nana,\"1,250.5\",\n\n,,\nbob,−0.25,\ncai,,\n",
        "name\tday_rate\n ana \t1 250,5\nname\tday_rate\nbob\t-2,5E-1\ncai\t\n",
        ",name,day_rate\n0,ana,1250.5\n1,bob,-.25\n2,cai,\n",
    ] {
        let run = agents(table, "");
        assert_eq!(run.stdout, "[ana] [1250.5]\n[bob] [-0.25]\n[cai] []\n", "{table}\n{run:?}");
    }
}

#[test]
fn a_doubtful_table_is_refused_at_its_line() {
    for (table, message) in [
        ("name;day_rate\nana;2\nbob;1.234\n", "decimal mark or a thousands mark"),
        ("name,day_rate\nana,2\nbob,lots\n", "`lots` in the column `day_rate`"),
        ("name,day_rate\nana,2\nbob,1,5\n", "no heading"),
        ("name,day_rate\nana,2\nbob\n", "1 of 2 cells"),
        ("name,day_rate\nana,2\nana,3\n", "already the name"),
        ("name,day_rate\nana,2\nTotal,2\n", "a total"),
        ("name,day_rate\nana,2\n\"bob,3\ncai,4\n", "never closed"),
        ("name,day_rate\nana,2\n\"bob\nby\",3\n", "a line break"),
        ("\n\nname,day_rate\n", "makes no agents"),
        ("\n\nana,2\nbob,3\n", "should name the columns"),
    ] {
        assert_refused(&agents(table, ""), &["t.csv:3:", message]);
    }
}

#[test]
fn options_settle_a_doubt() {
    let table = "day_rate;x\n1.234;y\n";
    assert_eq!(agents(table, ", decimal = ','").stdout, "[a1] [1234]\n");
    assert_eq!(agents(table, ", decimal = '.'").stdout, "[a1] [1.234]\n");
    assert_eq!(agents(table, ", text = ['day_rate']").stdout, "[a1] [\"1.234\"]\n");
    assert_eq!(agents("made,today\nday_rate,x\n2,y\n", ", skip = 1").stdout, "[a1] [2]\n");
}

#[test]
fn facts_keep_their_order_and_text_stays_text() {
    let source = "!go. +!go <- .findall([X, Y], item(X, Y), All); .print(All).";
    let run =
        run("facts", ", name = 'item', header = false", "007,tea\n12,\"X), b(\"\n3,\n", source);
    assert_eq!(run.said(), [r#"[["007",tea],["12","X), b("],["3",""]]"#]);
}
