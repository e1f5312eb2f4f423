//! Agents and facts from CSV.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::{assert_mentions, assert_refused};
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

/// The facts of a table of two columns.
fn pairs(table: &str, options: &str) -> Run {
    let source = "!go. +!go <- .findall([X, Y], t(X, Y), All); .print(All).";
    run("facts", options, table, source)
}

const NO_HEADER: &str = ", header = false";

#[test]
fn a_table_that_can_be_read_in_one_way_gets_no_warning() {
    for (table, options, expected) in [
        ("a,b\nana,3\nJuan de la Cruz,\n", "", r#"[[ana,3],["Juan de la Cruz",""]]"#),
        ("# exported today\na,b\nana,3\n", "", "[[ana,3]]"),
        ("a,b\nx,\"1,250.50\"\ny,\"2,000\"\n", "", "[[x,1250.5],[y,2000]]"),
        ("a,b\nx,101 102\n", ", number = 'b'", "[[x,101102]]"),
        ("#a,b\nana,3\n", "", "[[ana,3]]"),
        ("# a,b\nana,cook\n", ", skip = 0", "[[ana,cook]]"),
        ("#f00,red\n#0f0,green\n", NO_HEADER, r##"[["#f00",red],["#0f0",green]]"##),
        ("a,b\nana,x|y\nbob,z|w\n", "", r#"[[ana,"x|y"],[bob,"z|w"]]"#),
        ("ana;1,5\nbob;2,5\n", NO_HEADER, "[[ana,1.5],[bob,2.5]]"),
        ("ana,\"x;y\"\n", NO_HEADER, r#"[[ana,"x;y"]]"#),
        ("ana, \"x, y\" \nbob, \"z\"\n", NO_HEADER, r#"[[ana,"x, y"],[bob,z]]"#),
        ("ana,5\" nail\n", NO_HEADER, r#"[[ana,"5" nail"]]"#),
        ("sep=,\nana;x,y\n", NO_HEADER, r#"[["ana;x",y]]"#),
        ("ana,x|y\n", ", header = false, delimiter = '|'", r#"[["ana,x",y]]"#),
        (
            " 1  200 \n\"a  b\" 300",
            ", header = false, delimiter = ' ', text = '1'",
            r#"[["1",200],["a  b",300]]"#,
        ),
        ("a,b\n08,08\n12,12\n", ", number = 'a', text = 'b'", r#"[[8,"08"],[12,"12"]]"#),
        ("a,b\nTRUE,True\nfalse,x\nNA,y\n", "", r#"[[true,"True"],[false,x],["NA",y]]"#),
    ] {
        let run = pairs(table, options);
        let said = run.said().concat();
        assert_eq!((&*said, &*run.stderr), (expected, ""), "{table}");
    }
}

#[test]
fn every_guess_that_could_lose_a_row_or_change_a_cell_is_told() {
    for (table, options, expected, warning) in [
        ("ana,a|b\nbob,c|d\n", NO_HEADER, r#"[[ana,"a|b"],[bob,"c|d"]]"#, "`|` would fit too"),
        ("ana,a;b\n", NO_HEADER, r#"[[ana,"a;b"]]"#, "`;` would fit too"),
        ("Doe, J;3\n", NO_HEADER, r#"[["Doe, J",3]]"#, "`,` would fit too"),
        ("Staff\na,b\nana,3\n", "", "[[ana,3]]", "skip = 1"),
        ("# by Ana, 2024\na,b\nana,3\n", "", "[[ana,3]]", "left out as a title or a comment"),
        ("#1,\nana,3\n", NO_HEADER, "[[ana,3]]", "left out as a title or a comment"),
        ("a,b\nana,3\na,b\n", "", "[[ana,3]]", "repeat the header"),
        ("a,b\nmax,3\nsum,2\n", "", "[[max,3],[sum,2]]", "`sum` is read as data"),
        ("a,b\nx,3\nSource: us,\n", "", r#"[[x,3],["Source: us",""]]"#, "a total or a note"),
        ("a,b\nx,12\ny,08\n", "", r#"[[x,"12"],[y,"08"]]"#, "`08` looks like a code"),
        ("a,b\nx,+34 600 123 456\n", "", r#"[[x,"+34 600 123 456"]]"#, "like a code"),
        ("a,b\nx,-9007199254740993\n", "", r#"[[x,"-9007199254740993"]]"#, "like a code"),
        ("a,b\nx,1\ny,few\nz,few\n", "", r#"[[x,"1"],[y,few],[z,few]]"#, "more words than"),
        ("a,b\n\"1,5\",1.234\n", "", "[[1.5,1234]]", "read as thousands"),
        ("a,b\nx,\"101,102,103\"\n", "", "[[x,101102103]]", "may be a list or a code"),
        ("a,b\nx,192.168.100.200\n", "", "[[x,192168100200]]", "may be a list or a code"),
        ("a,b\nx,101 102\n", "", "[[x,101102]]", "may be a list or a code"),
        ("a,b\nx,12E4\n", "", "[[x,120000]]", "may be a code"),
        ("a,b\nx,1.1\ny,1.10\n", "", "[[x,1.1],[y,1.1]]", "may be a version"),
        ("ana 3\nbob 4\n", NO_HEADER, "[]", "spaces may separate its cells"),
    ] {
        let run = pairs(table, options);
        assert_eq!(run.said(), [expected], "{table}\n{run:?}");
        assert_mentions(&run, &["t.csv:", warning]);
    }
}

#[test]
fn what_has_no_likely_reading_is_refused() {
    for (table, options, message) in [
        ("# name,role\nana,cook\nbob,waiter\n", "", "may be the header or a comment"),
        (",score\nana,x\nbob,y\n", "", "give column 1 a heading"),
        ("1 200\n2 300\n", NO_HEADER, "`1 200` may be one number or several cells"),
        ("a,b\nx,\"1\ny,\"2\nz,3\n", "", "goes on after its closing quote"),
        ("a,b\nx,\"Hi\" there\n", "", "goes on after its closing quote"),
        ("a,b\nx,few\n", ", number = 'b'", "`few` in the column `b` is not a plain number"),
        ("a,b\nx,1\n", ", number = 'b', text = 'b'", "under `text` and `number`"),
        ("a,b\nx,1\n", ", number = 'c'", "unknown column `c`"),
        ("a,b\nx,1\n", ", delimiter = 'tab'", "one ASCII mark"),
    ] {
        assert_refused(&pairs(table, options), &[message]);
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 24,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_cells_that_a_csv_writer_wrote_come_back(
        rows in prop::collection::vec(["[#\"X][,;|\t\n\"#1 ]{0,4}X", "[#\"X][,;|\t\n\"#1 ]{0,4}X"], 1..5),
        delimiter in prop::sample::select(&b",;|\t "[..]),
    ) {
        let mut writer = csv::WriterBuilder::new().delimiter(delimiter).from_writer(Vec::new());
        rows.iter().for_each(|row| writer.write_record(row).unwrap());
        let table = String::from_utf8(writer.into_inner().unwrap()).unwrap();
        let delimiter = char::from(delimiter).to_string();
        let options = format!("{NO_HEADER}, skip = 0, delimiter = {delimiter:?}");
        let run = run("facts", &options, &table, "!go. +!go <- for (t(X, Y)) { .print(X, Y) }.");
        let expected: String = rows.iter().map(|row| format!("[a] {}\n", row.concat())).collect();
        prop_assert_eq!(run.stdout, expected, "{}", run.stderr);
    }
}
