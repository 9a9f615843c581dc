//! `run --packing`

use crate::resume::{changes, database_bytes};
use crate::stopping::is_killed_at;
use crate::support::{Scratch, export_of};

fn rows(scratch: &Scratch) -> Vec<String> {
    let of = |view| scratch.sql(&format!("SELECT * FROM {view} ORDER BY 1, 2, 3, 4, 5"));
    [of("packing"), of("hydrogen_bonds")].concat()
}

#[test]
fn the_flag_is_remembered_and_can_be_taken_back() {
    let scratch = Scratch::new();
    scratch.write("in/a.cif", export_of(0..3));
    scratch.ok(&["run", "in"]);
    let (findings, count) = (scratch.findings(), "SELECT count(*) FROM packing");
    assert!(rows(&scratch).is_empty());
    assert_eq!(changes(&scratch, &["--packing"]), "0 added, 3 judged again, 0 removed");
    assert_eq!(scratch.findings(), findings);
    scratch.write("in/b.cif", export_of([3]));
    assert_eq!(changes(&scratch, &[]), "1 added, 0 judged again, 0 removed");
    assert_eq!(scratch.sql(count), ["4"]);
    let status = scratch.ok(&["status", "--format", "csv"]).stdout;
    assert!(status.contains("packing,analysed,4") && status.contains("true, from --packing"));

    assert_eq!(changes(&scratch, &["--no-packing"]), "0 added, 0 judged again, 0 removed");
    assert!(rows(&scratch).is_empty());
    scratch.write("pipeline.toml", "packing = true");
    scratch.ok(&["run"]);
    assert_eq!(scratch.sql(count), ["4"]);
}

#[test]
#[cfg_attr(windows, ignore = "needs a limit on the size of files")]
fn a_killed_analysis_is_finished_by_a_bare_run() {
    let (killed, fresh) = (Scratch::new(), Scratch::new());
    for scratch in [&killed, &fresh] {
        scratch.write("in/a.cif", export_of(0..1500));
    }
    fresh.ok(&["run", "in", "--packing"]);
    killed.ok(&["run", "in"]);
    let halfway = database_bytes(&killed).midpoint(database_bytes(&fresh));
    assert!(is_killed_at(&killed, halfway, &["run", "--packing"]));
    assert!(killed.ok(&["status"]).stdout.contains("still to analyse"));
    killed.ok(&["run"]);
    assert_eq!(rows(&killed), rows(&fresh));
}

#[test]
fn every_filled_cell_has_a_row_that_says_what_bears_on_it() {
    let scratch = Scratch::new();
    scratch.copy("fixtures/crystals", "in");
    let huge = export_of([0])
        .lines()
        .map(|line| match line.split_once(' ') {
            Some((tag, _)) if tag.starts_with("_cell_length") => format!("{tag} 500\n"),
            _ => format!("{line}\n"),
        })
        .collect::<String>();
    scratch.write("in/huge.cif", huge);
    scratch.ok(&["run", "in", "--packing"]);
    let rows = scratch.ok(&["export", "--all"]).csv();
    let row = |name| rows.iter().find(|row| row["identifier"] == name).unwrap();
    for (name, note) in [
        ("DEMODISORDER", "disordered"),
        ("DEMONOH", "H atoms are missing"),
        ("DEMOMASKED", "masked solvent"),
        ("G0", "above the limit of 1000000 A^3"),
    ] {
        assert!(row(name)["packing_note"].contains(note), "{:?}", row(name));
        assert_eq!(row(name)["packing_coefficient"].is_empty(), name == "G0");
    }
    let urea = ["hydrogen_bonds", "void_percent", "cell_volume_a3", "packing_note"];
    assert_eq!(urea.map(|column| &row("DEMOUREA")[column][..]), ["2", "0", "150.89", ""]);
    assert_eq!(row("DEMOBROKEN")["hydrogen_bonds"], "");

    scratch.ok(&["report", "--figures", "plots"]);
    let plotted = std::fs::read_to_string(scratch.path("plots/packing_h_b.csv")).unwrap();
    assert!(plotted.contains("DEMOUREA") && !plotted.contains("DEMOMASKED"));
    let page = std::fs::read_to_string(scratch.path("report.html")).unwrap();
    assert!(page.contains("Packing against shape"));
}
