//! A run does only what is new, changed or unfinished, and ends as an undisturbed one would.

mod candidates;

use crate::stopping::Stop::{Kill, Terminate};
use crate::stopping::stop_repeatedly;
use crate::support::{Scratch, export_of};

pub fn changes(scratch: &Scratch, args: &[&str]) -> String {
    let stderr = scratch.ok(&[&["run"], args].concat()).stderr;
    stderr.lines().find_map(|line| line.strip_prefix("entries: ")).unwrap().to_owned()
}

pub fn database_bytes(scratch: &Scratch) -> u64 {
    scratch.path("xtalrho.db").metadata().unwrap().len()
}

fn with_export(blocks: usize) -> Scratch {
    let scratch = Scratch::new();
    scratch.copy("fixtures/crystals", "in");
    scratch.write("in/export.cif", export_of(0..blocks));
    scratch
}

#[test]
fn only_changed_blocks_are_redone_and_the_others_keep_their_ids() {
    let scratch = Scratch::new();
    scratch.write("in/export.cif", export_of([1, 2, 3, 3]));
    assert_eq!(changes(&scratch, &["in"]), "4 added, 0 judged again, 0 removed");
    assert_eq!(changes(&scratch, &[]), "0 added, 0 judged again, 0 removed");
    scratch.write("in/export.cif", export_of([0, 0, 1, 3]));
    assert_eq!(changes(&scratch, &["./in/"]), "2 added, 0 judged again, 2 removed");
    let rows = scratch.sql("SELECT identifier, entry_id FROM entries ORDER BY line");
    assert_eq!(rows, ["G0,5", "G0,6", "G1,1", "G3,3"]);
}

#[test]
fn a_changed_limit_judges_every_source_again() {
    let scratch = Scratch::new();
    scratch.write("a/a.cif", export_of([0]));
    scratch.write("b/b.cif", export_of([1]));
    scratch.ok(&["run", "a", "b"]);
    scratch.write("pipeline.toml", "rules.temperature_max_k = 290");
    assert_eq!(changes(&scratch, &["b"]), "0 added, 2 judged again, 0 removed");
    assert_eq!(
        scratch.sql("SELECT entry_id, rejected_by FROM entries ORDER BY 1"),
        ["1,temperature", "2,temperature"]
    );
}

#[test]
fn moved_and_deleted_files_are_noticed() {
    let scratch = Scratch::new();
    scratch.write("in/a.cif", export_of([0]));
    scratch.copy("fixtures/crystals/shelxl/DEMOUREA.cif", "in/urea.cif");
    scratch.ok(&["run", "in"]);
    std::fs::rename(scratch.path("in/a.cif"), scratch.path("in/b.cif")).unwrap();
    std::fs::remove_file(scratch.path("in/urea.cif")).unwrap();
    scratch.ok(&["run"]);
    let counts = "SELECT substr(path, -5), (SELECT count(*) FROM molecules), (SELECT count(*) FROM verdicts) FROM entries";
    assert_eq!(scratch.sql(counts), ["b.cif,1,13"]);
}

#[test]
fn a_renamed_source_is_followed_and_a_nested_one_is_read_once() {
    let scratch = Scratch::new();
    scratch.write("old/sub/a.cif", export_of([0]));
    scratch.ok(&["run", "old"]);
    std::fs::rename(scratch.path("old"), scratch.path("new")).unwrap();
    assert_eq!(changes(&scratch, &["new"]), "0 added, 0 judged again, 0 removed");
    assert_eq!(
        changes(&scratch, &["new/sub", "new/sub/a.cif"]),
        "0 added, 0 judged again, 0 removed"
    );
    assert_eq!(scratch.sql("SELECT substr(path, -13) FROM entries"), ["new/sub/a.cif"]);
}

#[test]
fn the_thread_count_changes_nothing() {
    let [one, five] = ["1", "5"].map(|jobs| {
        let scratch = with_export(300);
        scratch.ok(&["run", "in", "--jobs", jobs]);
        (scratch.findings(), scratch.sql("SELECT entry_id, identifier FROM entries ORDER BY 1"))
    });
    assert_eq!(one, five);
}

#[test]
fn a_run_killed_again_and_again_ends_as_an_undisturbed_one() {
    let (clean, killed) = (with_export(2000), with_export(2000));
    clean.ok(&["run", "in"]);
    let stops = [(3, Kill), (15, Kill), (60, Terminate), (40, Kill), (120, Terminate), (150, Kill)];
    stop_repeatedly(&killed, &["run", "in"], &stops);
    killed.ok(&["run", "in"]);
    assert_eq!(killed.findings(), clean.findings());
    assert_eq!(killed.sql("PRAGMA integrity_check"), ["ok"]);
}
