//! When something goes wrong: a clear message, nothing lost, and the next run finishes the work.

use std::io::Read;
use std::process::{Command, Stdio};
use std::time::Duration;

use crate::run::tar_gz;
use crate::support::{Scratch, export_of};

const COUNTS: &str = "SELECT status, count(*) FROM entries GROUP BY 1";

fn with_three_entries() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("in/export.cif", export_of(0..3));
    scratch.ok(&["run", "in"]);
    scratch
}

/// Runs the binary as "$0" in a shell script, and gives its messages.
pub fn in_shell(scratch: &Scratch, script: &str) -> String {
    let output = Command::new("sh")
        .args(["-c", script, env!("CARGO_BIN_EXE_xtalrho")])
        .current_dir(scratch.path(""))
        .output();
    String::from_utf8(output.unwrap().stderr).unwrap()
}

#[test]
fn a_mistyped_path_makes_no_database() {
    let scratch = Scratch::new();
    assert!(scratch.fails(&["run", "nowhere"]).contains("cannot read nowhere"));
    assert!(scratch.fails(&["status"]).contains("there is no database"));
    assert!(!scratch.path("xtalrho.db").exists());
}

#[test]
fn a_missing_or_unmounted_source_is_an_error_and_deletes_nothing() {
    let scratch = with_three_entries();
    std::fs::remove_file(scratch.path("in/export.cif")).unwrap();
    assert!(scratch.fails(&["run", "in"]).contains("holds no CIF files any more"));
    std::fs::remove_dir(scratch.path("in")).unwrap();
    assert!(scratch.fails(&["run"]).contains("--forget"));
    assert_eq!(scratch.sql(COUNTS), ["accepted,3"]);
    scratch.ok(&["run", "--forget", "in"]);
    assert_eq!(scratch.sql(COUNTS), [""; 0]);
}

#[test]
fn files_that_are_no_cifs_become_unreadable_entries() {
    let scratch = Scratch::new();
    scratch.write("in/empty.cif", "");
    scratch.write("in/page.cif", "<html>Not found</html>");
    scratch.write("in/noise.cif", (0..9999u32).map(|n| (n * n % 251) as u8).collect::<Vec<_>>());
    scratch.write("in/plain.cif.gz", "not compressed");
    scratch.write("in/plain.zip", "no archive");
    scratch.write("in/sound.cif", export_of([0]));
    scratch.ok(&["run", "in"]);
    assert_eq!(scratch.sql(COUNTS), ["accepted,1", "unreadable,5"]);
    assert!(scratch.ok(&["run"]).stderr.contains("0 added, 0 judged again, 0 removed"));
}

#[test]
fn a_truncated_archive_loses_no_entry_and_is_read_once_it_is_whole() {
    let scratch = Scratch::new();
    let archive = tar_gz(&[
        ("a.cif", export_of(0..200).as_bytes()),
        ("b.cif", export_of(200..400).as_bytes()),
    ]);
    for (length, expected) in [
        (archive.len(), &["accepted,400"][..]),
        (archive.len() * 3 / 4, &["accepted,400", "unreadable,1"]),
        (archive.len(), &["accepted,400"]),
    ] {
        scratch.write("in/all.tar.gz", &archive[..length]);
        scratch.ok(&["run", "in"]);
        assert_eq!(scratch.sql(COUNTS), expected);
    }
}

#[test]
#[cfg_attr(windows, ignore = "makes symbolic links")]
fn a_link_loop_or_a_dangling_link_is_skipped() {
    let scratch = with_three_entries();
    scratch.link("in/loop", scratch.path("in"));
    scratch.link("in/twice.cif", "export.cif");
    scratch.link("in/dangling.cif", "nowhere");
    assert_eq!(scratch.ok(&["run"]).stderr.matches("skipped").count(), 2);
    assert_eq!(scratch.sql(COUNTS), ["accepted,3"]);
}

#[test]
fn a_file_with_two_names_is_read_once() {
    let scratch = with_three_entries();
    std::fs::hard_link(scratch.path("in/export.cif"), scratch.path("in/twice.cif")).unwrap();
    scratch.ok(&["run"]);
    assert_eq!(scratch.sql(COUNTS), ["accepted,3"]);
}

#[test]
fn files_that_change_or_vanish_in_mid_run_are_put_right_by_the_next() {
    let scratch = Scratch::new();
    for name in ["a", "b", "c"] {
        scratch.write(&format!("in/{name}.cif"), export_of(0..1500));
    }
    let mut run = scratch
        .command(&["run", "in"])
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    std::thread::sleep(Duration::from_millis(80));
    scratch.write("in/a.cif", export_of(7..9));
    std::fs::remove_file(scratch.path("in/c.cif")).unwrap();
    assert!(run.wait().unwrap().success());
    scratch.ok(&["run"]);
    assert_eq!(scratch.sql(COUNTS), ["accepted,1502"]);
}

#[test]
#[cfg(unix)]
fn a_full_disk_loses_nothing() {
    let scratch = with_three_entries();
    scratch.write("in/more.cif", export_of(3..3000));
    let message = crate::stopping::on_full_disk(&scratch, 750 << 10, &["run"]);
    assert!(message.contains("the disk may be full"), "{message}");
    assert_eq!(scratch.sql("PRAGMA integrity_check"), ["ok"]);
    scratch.ok(&["run"]);
    assert_eq!(scratch.sql(COUNTS), ["accepted,3000"]);
}

#[test]
#[cfg_attr(windows, ignore = "needs the modes of Unix")]
fn a_read_only_folder_refuses_a_run_but_answers_queries() {
    let scratch = with_three_entries();
    // Root may write anywhere, unless it gives up that capability.
    let script = "chmod -R a-w .; [ $(id -u) = 0 ] && as='setpriv --bounding-set=-dac_override'
                  $as \"$0\" run; $as \"$0\" query 'SELECT count(*) AS n FROM results' >&2; chmod -R u+w .";
    let message = in_shell(&scratch, script);
    assert!(message.contains("cannot write") && message.ends_with("n\n3\n"), "{message}");
}

#[test]
fn a_second_writer_is_told_who_holds_the_lock_and_readers_go_on() {
    let scratch = with_three_entries();
    let _lock = system::lock::Lock::take(&scratch.path("xtalrho.db")).unwrap();
    let second = scratch.call(&["run"]);
    assert!(
        second.code == Some(75) && second.stderr.contains("writing to it: process "),
        "{}",
        second.stderr
    );
    assert_eq!(scratch.sql(COUNTS), ["accepted,3"]);
}

#[test]
fn a_run_waits_for_a_reader() {
    let scratch = with_three_entries();
    scratch.write("in/more.cif", export_of([3]));
    let reader = rusqlite::Connection::open(scratch.path("xtalrho.db")).unwrap();
    reader.execute_batch("BEGIN; SELECT count(*) FROM entries").unwrap();
    let mut run =
        scratch.command(&["run"]).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    std::thread::sleep(Duration::from_millis(500));
    assert!(run.try_wait().unwrap().is_none());
    drop(reader);
    assert!(run.wait().unwrap().success());
    assert_eq!(scratch.sql(COUNTS), ["accepted,4"]);
}

#[test]
fn a_newer_or_foreign_database_is_refused_untouched() {
    for (sql, cause) in [
        ("PRAGMA user_version = 999", "newer xtalrho"),
        ("PRAGMA application_id = 7", "not an xtalrho database"),
    ] {
        let scratch = with_three_entries();
        rusqlite::Connection::open(scratch.path("xtalrho.db")).unwrap().execute_batch(sql).unwrap();
        let before = std::fs::read(scratch.path("xtalrho.db")).unwrap();
        assert!(
            scratch.fails(&["run"]).contains(cause) && scratch.fails(&["status"]).contains(cause)
        );
        assert!(std::fs::read(scratch.path("xtalrho.db")).unwrap() == before);
    }
}

#[test]
fn a_closed_pipe_is_no_error() {
    let scratch = with_three_entries();
    let many = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i FROM n";
    let mut query = scratch.command(&["query", many, "--format", "csv"]);
    let mut query = query.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    query.stdout.take().unwrap().read_exact(&mut [0]).unwrap();
    let output = query.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
}

#[test]
fn nothing_is_kept_from_an_archive_that_fails_its_checksum() {
    let scratch = Scratch::new();
    let mut archive = tar_gz(&[("a.cif", export_of(0..200).as_bytes())]);
    // The checksum stands before the length, at the very end.
    *archive.iter_mut().nth_back(5).unwrap() ^= 1;
    scratch.write("in/all.tar.gz", archive);
    scratch.ok(&["run", "in"]);
    assert_eq!(scratch.sql(COUNTS), ["unreadable,1"]);
}

#[test]
fn an_override_for_no_entry_is_pointed_out() {
    let scratch = with_three_entries();
    scratch.write("pipeline.toml", "rules.overrides = [{ identifier = 'G9', rule = 'voids', outcome = 'fail', reason = 'twin' }]");
    assert!(scratch.ok(&["run"]).stderr.contains("no entry is called 'G9'"));
}
