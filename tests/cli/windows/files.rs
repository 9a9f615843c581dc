//! The names that Windows gives files, and files that other programs hold.

use std::fs::{self, File};
use std::os::windows::fs::OpenOptionsExt;

use system::paths::{canonical, openable, path_text};

use crate::resume::changes;
use crate::support::{Scratch, export_of};

const UNCHANGED: &str = "0 added, 0 judged again, 0 removed";

/// As Excel does: others may read it, and no more.
fn open_in_excel(scratch: &Scratch, name: &str) -> File {
    const FILE_SHARE_READ: u32 = 1;
    scratch.write(&format!("~${name}"), "owner");
    let mut options = File::options();
    options.read(true).write(true).share_mode(FILE_SHARE_READ).open(scratch.path(name)).unwrap()
}

#[test]
fn a_workbook_that_excel_holds_is_read_and_is_replaced_once_it_is_closed() {
    let scratch = Scratch::new();
    scratch.copy("fixtures/workbooks/candidates.xlsx", "in.xlsx");
    let _input = open_in_excel(&scratch, "in.xlsx");
    let predict = ["predict", "*n.xlsx", "--out", "out.xlsx", "--force"];
    scratch.write("out.xlsx", "mine");
    let output = open_in_excel(&scratch, "out.xlsx");
    let message = scratch.fails(&predict);
    assert!(message.contains("out.xlsx: another program, such as Excel, has it open"), "{message}");
    assert_eq!(scratch.lines("out.xlsx"), ["mine"]);
    assert_eq!(scratch.path("").read_dir().unwrap().count(), 4);
    drop(output);
    scratch.call(&predict);
    assert!(fs::read(scratch.path("out.xlsx")).unwrap().starts_with(b"PK"));
    scratch.ok(&["run", "--molecules", "in.xlsx"]);
}

#[test]
fn a_file_that_another_program_shares_with_nobody_keeps_its_entries() {
    let scratch = Scratch::new();
    scratch.write("in/a.cif", export_of([1]));
    scratch.ok(&["run", "in"]);
    scratch.write("in/a.cif", export_of([1, 2]));
    let held = File::options().read(true).share_mode(0).open(scratch.path("in/a.cif")).unwrap();
    assert!(scratch.fails(&["run"]).contains("Its entries are kept"));
    drop(held);
    scratch.ok(&["run"]);
    assert_eq!(
        scratch.sql("SELECT identifier, entry_id = 1 FROM entries ORDER BY 1"),
        ["G1,1", "G2,0"]
    );
}

#[test]
fn every_spelling_of_a_path_is_the_same_source() {
    let (scratch, elsewhere) = (Scratch::new(), Scratch::new());
    elsewhere.write("Cifs/sub/a.cif", export_of([1]));
    scratch.write("List.smi", "CO\n");
    let folder = elsewhere.path("Cifs").display().to_string();
    scratch.ok(&["run", &folder, "--molecules", "List.smi"]);
    let stored = format!("{}/sub/a.cif", folder.replace('\\', "/"));
    assert_eq!(scratch.sql("SELECT path FROM entries"), [stored]);
    for spelling in
        [format!(r"\\?\{folder}"), folder.replace('\\', "/"), folder.to_lowercase() + r"\"]
    {
        assert_eq!(
            changes(&scratch, &[&spelling, "--molecules", "LIST.SMI"]),
            UNCHANGED,
            "{spelling}"
        );
    }
    fs::rename(&folder, elsewhere.path("CIFS")).unwrap();
    assert_eq!(changes(&scratch, &[&folder, "--db", "XTALRHO.DB"]), UNCHANGED);
    assert_eq!(
        scratch.sql("SELECT count(*) FROM sources UNION ALL SELECT count(*) FROM candidates"),
        ["1", "1"]
    );
}

#[test]
#[ignore = "needs XTALRHO_TEST_SHARE, a folder such as \\\\server\\share"]
fn a_project_and_a_source_can_be_on_a_share() {
    let share = tempfile::tempdir_in(std::env::var_os("XTALRHO_TEST_SHARE").unwrap()).unwrap();
    let (scratch, folder) = (Scratch::new(), share.path().to_str().unwrap());
    fs::write(share.path().join("a.cif"), export_of([1])).unwrap();
    scratch.ok(&["run", &format!(r"{folder}\*.cif")]);
    let real = path_text(&canonical(share.path()).unwrap());
    assert_eq!(scratch.sql("SELECT path FROM entries"), [format!("{real}/a.cif")]);
    let database = format!(r"{folder}\xtalrho.db");
    scratch.ok(&["run", folder, "--db", &database]);
    assert_eq!(changes(&scratch, &["--db", &database]), UNCHANGED);
    let jobs = scratch.ok(&["dft", "write", "--db", &database, "--format", "csv"]).csv();
    assert!(jobs[0]["input"].starts_with(&real) && !real.contains('?'), "{jobs:?}");
}

#[test]
fn a_project_can_lie_deeper_than_260_characters() {
    let scratch = Scratch::new();
    let deep = ["Å-η-a-rather-long-name-for-a-folder"; 9].join("/");
    scratch.write(&format!("{deep}/in/a.cif"), export_of([1]));
    let [source, database, table] = ["in", "x.db", "a.csv"].map(|name| format!("{deep}/{name}"));
    let export = ["export", "--out", &table, "--force"];
    for args in [&["run", &source][..], &["dft", "write"], &export, &export, &["status"]] {
        let finished = scratch.ok(&[args, &["--db", &database]].concat());
        let said = finished.stdout + &finished.stderr;
        assert!(!said.contains(r"\\?\") && !said.contains("//?/"), "{said}");
    }
    assert!(scratch.lines(&table)[1].contains("G1"));
    assert_eq!(changes(&scratch, &["--db", &database]), UNCHANGED);
}

#[test]
fn a_reserved_name_is_read_where_it_exists_and_is_never_written() {
    let scratch = Scratch::new();
    scratch.write("in/a.cif", export_of([1]).replace("G1", "CON"));
    fs::write(openable(&scratch.path("in/aux.cif")), export_of([2])).unwrap();
    scratch.ok(&["run", "in"]);
    assert_eq!(
        scratch.sql("SELECT identifier, path FROM entries"),
        ["CON,./in/a.cif", "G2,./in/aux.cif"]
    );
    scratch.ok(&["inspect", r"in\aux.cif"]);
    scratch.ok(&["check", r"in\aux.cif"]);
    scratch.ok(&["run", r"in\*.cif", "--db", "named.db"]);
    let listed = scratch.ok(&["query", "SELECT path FROM entries", "--db", "named.db"]).stdout;
    assert!(listed.contains("./in/aux.cif"), "{listed}");
    scratch.ok(&["explain", "G2", "--picture", "G2.svg"]);
    scratch.ok(&["dft", "write", "CON"]);
    assert_eq!(scratch.jobs("identifier, substr(job, 1, 8)"), ["CON,CON_opt_"]);
    for (args, cause) in [
        (&["explain", "CON", "--picture", "CON.svg"][..], "device"),
        (&["run", "in", "--db", "nul"], "device"),
        (&["export", "--out", "run 12:30.csv"], "cannot hold"),
        (&["report", "--output", "report."], "cannot end"),
    ] {
        let message = scratch.fails(args);
        assert!(message.contains(cause), "{args:?}: {message}");
    }
    assert!(scratch.fails(&["report", "-o", "XTALRHO.DB-JOURNAL"]).contains("the database"));
    fs::remove_file(openable(&scratch.path("in/aux.cif"))).unwrap();
}
