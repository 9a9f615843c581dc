//! A project that goes to another disk or another system. `.ci/windows` takes one from Linux to Windows and back.

use std::time::{Duration, UNIX_EPOCH};

use crate::support::{Scratch, export_of, set_modified};

const PATHS: &str =
    "SELECT path FROM entries UNION SELECT path FROM qc_files UNION SELECT path FROM candidates
                     UNION SELECT source FROM surfaces UNION SELECT input FROM dft_jobs";

#[test]
fn a_copy_with_new_times_has_nothing_read_again_unless_it_differs() {
    let (first, copy) = (Scratch::new(), Scratch::new());
    first.copy("fixtures", "in");
    first.write("lists/a.smi", "CO methanol\n");
    first.ok(&["run", "in/crystals", "--qc", "in/qc", "--molecules", "lists/a.smi"]);
    first.ok(&["dft", "write"]);
    first.ok(&["run"]);
    let paths = first.sql(PATHS);
    assert!(paths.iter().all(|path| path.starts_with("./") && !path.contains('\\')), "{paths:?}");

    copy.copy_from(first.path(""), ".");
    let said = copy.ok(&["run"]).stderr;
    assert!(said.contains("0 added, 0 judged again, 0 removed"), "{said}");
    assert!(said.contains("(0 read, 0 analysed, 0 gone)"), "{said}");
    let rows = "SELECT candidate_id, name FROM candidate_rows";
    assert_eq!((copy.sql(PATHS), copy.sql(rows)), (paths, first.sql(rows)));

    copy.write("lists/a.smi", "CS sulfanol\n");
    let output = std::fs::read_to_string(copy.path("in/qc/DEMOUREA.out")).unwrap();
    copy.write("in/qc/DEMOUREA.out", output + "\n");
    assert!(copy.ok(&["run"]).stderr.contains("(1 read,"));
    assert_eq!(copy.sql("SELECT name FROM candidates"), ["sulfanol"]);
}

#[test]
fn a_change_that_keeps_size_and_time_is_noticed() {
    let scratch = Scratch::new();
    for number in [1, 2] {
        scratch.write("in/a.cif", export_of([number]));
        set_modified(scratch.path("in/a.cif"), UNIX_EPOCH + Duration::from_secs(1 << 30));
        scratch.ok(&["run", "in"]);
        assert_eq!(scratch.sql("SELECT identifier FROM entries"), [format!("G{number}")]);
    }
}

#[test]
fn a_source_on_another_system_is_kept_until_it_is_forgotten() {
    let scratch = Scratch::new();
    scratch.write("in/a.cif", export_of([1]));
    scratch.ok(&["run", "in"]);
    let foreign = if cfg!(windows) { "/elsewhere/cifs" } else { "D:/cifs" };
    store::Store::open(&scratch.path("xtalrho.db")).unwrap().move_source("./in", foreign).unwrap();
    assert!(scratch.fails(&["run"]).contains(&format!("cannot read the source {foreign}")));
    assert_eq!(scratch.sql("SELECT path FROM entries"), [format!("{foreign}/a.cif")]);
    assert!(scratch.ok(&["run", "--forget", foreign]).stderr.contains("1 removed"));
}

#[test]
fn what_windows_and_office_leave_on_a_disk_is_passed_over() {
    let scratch = Scratch::new();
    for name in
        ["a.cif", "~$a.cif", "$RECYCLE.BIN/S-1-5/$R1.cif", "System Volume Information/b.cif"]
    {
        scratch.write(&format!("in/{name}"), export_of([1]));
    }
    scratch.ok(&["run", "in"]);
    assert_eq!(scratch.sql("SELECT path FROM entries"), ["./in/a.cif"]);
}

#[test]
fn jobs_have_names_that_any_disk_can_hold_and_tell_apart() {
    let scratch = Scratch::new();
    scratch.write("a.smi", "CO CON\nCN con\nCF a:b.\n");
    scratch.ok(&["run", "--molecules", "a.smi"]);
    scratch.ok(&["dft", "write"]);
    let names = scratch
        .sql("SELECT DISTINCT lower(job) FROM dft_jobs WHERE job NOT GLOB '*[^A-Za-z0-9_]*'");
    assert_eq!((names.len(), scratch.job_files("gjf").len()), (3, 3));
}
