//! Command lines as cmd and PowerShell pass them.

use std::os::windows::process::CommandExt;

use crate::dft_support::exits;
use crate::support::{Scratch, export_of};

fn typed(scratch: &Scratch, line: &str) -> String {
    exits(0, scratch.command(&[]).raw_arg(line)).stdout
}

#[test]
fn wildcards_are_expanded_in_paths_and_nowhere_else() {
    let scratch = Scratch::new();
    for (number, name) in (1..).zip(["a.cif", "B.CIF", "~$a.cif", "ab.txt"]) {
        scratch.write(&format!("my set[1]/{name}"), export_of([number]));
    }
    scratch.write("1.smi", "CO one\n");
    scratch.write("2.smi", "CN two\n");
    typed(&scratch, r#"run "my set[1]\*.cif" --molecules ?.smi"#);
    assert_eq!(scratch.sql("SELECT identifier FROM entries ORDER BY 1"), ["G1", "G2"]);
    assert_eq!(scratch.sql("SELECT name FROM candidates ORDER BY 1"), ["one", "two"]);
    assert_eq!(typed(&scratch, "predict *.smi --format csv").lines().count(), 3);
    assert!(scratch.fails(&["explain", "*"]).contains("called '*'"));
    assert!(scratch.fails(&["run", "*.res"]).contains("cannot read *.res"));
}

#[test]
fn a_smiles_is_taken_for_no_pattern_and_no_device() {
    let scratch = Scratch::new();
    scratch.write("H", "not a molecule");
    let rows = typed(&scratch, "predict [CH4] CON 'CC#N' --format csv");
    let starts =
        Vec::from_iter(rows.lines().skip(1).map(|row| row.split(",graph").next().unwrap()));
    assert_eq!(starts, ["[CH4],CH4", "CON,CH5NO", "CC#N,C2H3N"]);
}

#[test]
fn a_backslash_that_toml_took_for_an_escape_is_named() {
    let scratch = Scratch::new();
    scratch.write("pipeline.toml", r#"sources = ["cifs\new"]"#);
    assert!(scratch.fails(&["run"]).contains("single quotes"));
}

#[test]
fn a_folder_may_end_in_a_backslash_inside_quotes() {
    let scratch = Scratch::new();
    scratch.write("my data/a.cif", export_of([1]));
    typed(&scratch, r#"run ".\my data\""#);
    assert_eq!(scratch.sql("SELECT path FROM entries"), ["./my data/a.cif"]);
    assert!(scratch.ok(&["explain", r"my data\a.cif"]).stdout.contains("G1"));
}
