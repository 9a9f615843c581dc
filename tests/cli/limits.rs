//! Input past a limit of docs/limits.md is refused with its cause, under a cap on memory and processor time.

mod tables;
mod workbooks;

use std::process::Command;

use crate::run::gzip;
use crate::support::{Scratch, export_of};

/// The binary with at most 700 MB and 60 s, which only a runaway would reach. On Windows it has no cap.
pub fn capped_command(scratch: &Scratch, args: &[&str]) -> Command {
    if cfg!(windows) {
        return scratch.command(&[args, &["--jobs", "2"]].concat());
    }
    let script = "ulimit -d 700000; ulimit -t 60; exec \"$0\" \"$@\" --jobs 2";
    let mut command = Command::new("sh");
    command.args(["-c", script, env!("CARGO_BIN_EXE_xtalrho")]).args(args);
    command.current_dir(scratch.path(""));
    command
}

/// What it prints, and then its messages if it fails.
fn capped(scratch: &Scratch, args: &[&str]) -> (String, String) {
    let output = capped_command(scratch, args).output().unwrap();
    let [stdout, stderr] =
        [output.stdout, output.stderr].map(|all| String::from_utf8(all).unwrap());
    assert!(matches!(output.status.code(), Some(0 | 1)), "{args:?}: {}: {stderr}", output.status);
    (stdout, if output.status.success() { String::new() } else { stderr })
}

/// `predict` gives the file a row with its cause, and goes on to the next input.
fn assert_refused(name: &str, bytes: impl AsRef<[u8]>, cause: &str) {
    let scratch = Scratch::new();
    scratch.write(name, bytes);
    let (output, _) = capped(&scratch, &["predict", name, "NC(N)=O", "--format", "csv"]);
    let rows = Vec::from_iter(output.lines().skip(1).take(3));
    assert!(rows.len() == 2 && rows[0].contains(cause), "{name}: {rows:?}");
    assert!(rows[1].contains("CH4N2O"), "{name}: {rows:?}");
}

#[test]
fn crystals_past_a_limit_are_refused_and_the_rest_is_read() {
    let glycine = export_of([0]);
    let with_operators =
        |operators: &str| glycine.replace("\nx,y,z\n", &format!("\n{operators}\n"));
    let megabyte_of = |start: &str| gzip(format!("{start}{}\n", "x".repeat(1 << 20)).as_bytes());
    let cases: [(&str, Vec<u8>, &str); 8] = [
        (
            "block.cif.gz",
            [gzip(b"data_a\n"), megabyte_of("#").repeat(130)].concat(),
            "over the limit of 128 MB",
        ),
        ("bomb.cif.gz", megabyte_of("data_a\n#").repeat(5000), "expands past the limit"),
        (
            "cell.cif",
            glycine.replace("5.100(2)", "1e6").into(),
            "outside the limits of 1 to 1000 A",
        ),
        (
            "group.cif",
            with_operators("x+0.0031,y+0.0173,z").replace("_symmetry_space", "_no").into(),
            "do not form a space group",
        ),
        (
            "nesting.cif",
            format!("#\\#CIF_2.0\ndata_a _x {}", "[".repeat(1 << 22)).into(),
            "never closed",
        ),
        ("operators.cif", with_operators(&"x,y,z\n".repeat(800)).into(), "limit of 768 operators"),
        (
            "sites.cif",
            (glycine.clone() + &"C9 C .1 .2 .3 1\n".repeat(20_000)).into(),
            "over the limit of 20000",
        ),
        (
            "values.cif",
            format!("data_a loop_ _x {}", "1 ".repeat(6_000_000)).into(),
            "5000000 values",
        ),
    ];
    let scratch = Scratch::new();
    cases.iter().for_each(|(name, bytes, _)| scratch.write(&format!("in/{name}"), bytes));
    scratch.write("in/zero.cif", &glycine);
    capped(&scratch, &["run", "in"]);
    let causes = scratch.sql(
        "SELECT coalesce(problem, detail, status) FROM entries e
         LEFT JOIN verdicts v ON v.entry_id = e.entry_id AND rule = rejected_by ORDER BY path",
    );
    assert_eq!(causes.len(), cases.len() + 1, "{causes:?}");
    for (cause, expected) in causes.iter().zip(cases.iter().map(|case| case.2).chain(["accepted"]))
    {
        assert!(cause.contains(expected), "{cause}");
    }
}

#[test]
fn no_molecule_makes_bond_orders_or_the_key_run_away() {
    let dendrimer =
        (0..5).fold("C".to_owned(), |branch, _| format!("C({branch})({branch}){branch}"));
    let molecules = [
        ("C".repeat(20_001), false),
        (format!("{}C{}", "C(".repeat(6000), ")".repeat(6000)), false),
        (format!("N{dendrimer}"), true),
        (format!("C1{}C1", "c2ccc(cc2)[N+]([O-])=N".repeat(90)), true),
        (format!("C1{}C1", "[C@H](O)".repeat(400)), true),
        // The limits are for all components together.
        (format!("NC(N)=O{}", ".O".repeat(1600)), true),
        (format!("NC(N)=O{}", ".O".repeat(1700)), false),
        (Vec::from_iter((1..45).map(|length| "C".repeat(length))).join("."), true),
        (Vec::from_iter((1..46).map(|length| "C".repeat(length))).join("."), false),
    ];
    let scratch = Scratch::new();
    scratch.write(
        "a.smi",
        molecules.iter().map(|(smiles, _)| format!("{smiles} m\n")).collect::<String>(),
    );
    let (output, _) = capped(&scratch, &["predict", "a.smi", "--format", "json"]);
    let is_answered = |row: &str| {
        serde_json::from_str::<serde_json::Value>(row).unwrap()["density_g_cm3"].is_f64()
    };
    assert_eq!(
        output.lines().map(is_answered).collect::<Vec<_>>(),
        molecules.map(|molecule| molecule.1),
        "{output}"
    );
}
