//! What goes wrong around DFT jobs when nobody watches, with a stand-in for Gaussian.

use std::fs::{self, read_to_string};
use std::time::UNIX_EPOCH;

use crate::dft_support::exits;
use crate::stand_ins::{EMPTY_RESULT, NOT_START, SUCCEED, WAIT, say};
use crate::support::{Scratch, set_modified};

fn edit_input(scratch: &Scratch, from: &str, to: &str) {
    let input = &scratch.job_files("gjf")[0];
    fs::write(input, read_to_string(input).unwrap().replace(from, to)).unwrap();
}

#[test]
fn a_waiting_job_follows_its_corrected_crystal() {
    let scratch = Scratch::with_molecules("");
    let written = || {
        scratch.ok(&["dft", "write", "DEMOUREA"]);
        read_to_string(&scratch.job_files("gjf")[0]).unwrap()
    };
    let before = written();
    let urea = read_to_string(scratch.path("cifs/0.cif")).unwrap();
    scratch.write("cifs/0.cif", urea.replace("0.50000 -0.05969", "0.50000 -0.07500"));
    scratch.ok(&["run"]);
    let after = written();
    assert_ne!(after, before);
    fs::remove_dir_all(scratch.path("dft")).unwrap();
    assert_eq!(after, written());
}

#[test]
fn the_end_of_the_budget_uses_an_attempt_only_if_the_job_got_nowhere() {
    let check = |scale: f64, is_edited, code, expected: &str| {
        let scratch = Scratch::with_molecules("dft.attempts = 1");
        scratch.ok(&["dft", "write", "DEMOUREA"]);
        if is_edited {
            edit_input(&scratch, "#P", "#T");
        }
        let step = scratch.orientation(|[x, y, z]| [y, z, x].map(|length_a| scale * length_a));
        scratch.gaussian(&format!("{}\n{WAIT}", say(&step)));
        scratch.exits(code, &["dft", "run", "DEMOUREA", "--hours", "0.002"]);
        let job = &scratch.jobs("state, cause")[0];
        assert!(job.starts_with(expected), "{job}");
    };
    std::thread::scope(|scope| {
        scope.spawn(|| check(1.01, false, 0, "ready,stopped at the end of the budget"));
        scope.spawn(|| check(1.01, true, 3, "failed,timed out"));
        scope.spawn(|| check(1.0, false, 3, "failed,timed out"));
    });
}

#[test]
fn a_fault_of_the_machine_stops_the_batch_and_uses_no_attempt() {
    let scratch = Scratch::with_molecules("jobs = 1\ndft.attempts = 1");
    scratch.gaussian(&format!("{}\n{NOT_START}", say("error while loading shared libraries")));
    let mut night = scratch.mocked(&["nightly"]);
    let log = exits(3, night.env("GAUSS_SCRDIR", scratch.path("unmounted"))).stderr;
    assert!(log.contains("cannot make a scratch folder"), "{log}");
    assert!(scratch.exits(1, &["dft", "run"]).stderr.contains("shared libraries"));
    assert_eq!(scratch.jobs("state, attempts"), ["ready,1", "ready,0", "ready,1"]);
}

#[test]
fn a_refused_result_can_be_retried_and_its_cause_is_not_the_new_ones() {
    let scratch = Scratch::with_molecules("");
    scratch.gaussian(SUCCEED);
    scratch.exits(0, &["dft", "run", "DEMOUREA"]);
    scratch.ok(&["run"]);
    assert_eq!(scratch.jobs("state"), ["failed"]);
    scratch.exits(0, &["dft", "run", "DEMOUREA", "--retry"]);
    assert_eq!(scratch.jobs("state, attempts, cause"), ["finished,2,"]);
    assert_eq!(scratch.job_files("wfx").len(), 2);
}

#[test]
fn an_unreadable_wavefunction_is_no_result() {
    let scratch = Scratch::with_molecules("dft.attempts = 1");
    scratch.gaussian(&format!("{SUCCEED}\n{EMPTY_RESULT}"));
    assert!(scratch.exits(3, &["dft", "run", "DEMOUREA"]).stderr.contains("cannot be read"));
    assert!(scratch.job_files("wfx").is_empty());

    fs::write(scratch.job_files("gjf")[0].with_extension("wfx"), "").unwrap();
    scratch.ok(&["run"]);
    let job = &scratch.jobs("state, cause")[0];
    assert!(job.starts_with("failed,") && job.contains("empty"), "{job}");
}

#[test]
#[cfg(target_os = "linux")]
fn a_hangup_is_a_clean_stop_unless_it_is_ignored() {
    use crate::dft_support::wait_until;
    use std::process::{Command, Stdio};

    for (handling, code, state) in
        [("--default-signal=HUP", 143, "ready"), ("--ignore-signal=HUP", 0, "finished")]
    {
        let scratch = Scratch::with_molecules("[dft]\nattempts = 1\ngaussian = 'bin/g16'");
        scratch.gaussian(&format!("until [ -e \"$top/go\" ]; do sleep 0.1; done; {SUCCEED}"));
        scratch.write("scratch/other", "");
        let mut run = Command::new("env");
        run.args([handling, env!("CARGO_BIN_EXE_xtalrho"), "dft", "run", "DEMOUREA"]);
        run.current_dir(scratch.path("")).env("GAUSS_SCRDIR", scratch.path("scratch"));
        let mut run = run.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        wait_until("the job runs", || !scratch.lines("calls").is_empty());
        exits(0, Command::new("sh").args(["-c", &format!("kill -s HUP {}", run.id())]));
        if code == 0 {
            scratch.write("go", "");
        }
        assert_eq!(run.wait().unwrap().code(), Some(code));
        assert_eq!(scratch.jobs("state"), [state]);
        assert_eq!(scratch.path("scratch").read_dir().unwrap().count(), 1);
    }
}

#[test]
fn a_report_that_cannot_be_written_does_not_cancel_the_dft() {
    let scratch = Scratch::with_molecules("nightly.report = 'absent/report.html'");
    scratch.gaussian(SUCCEED);
    assert!(scratch.exits(1, &["nightly"]).stderr.contains("cannot write"));
    assert_eq!(scratch.lines("calls").len(), 3);
}

#[test]
fn an_input_that_names_another_wavefunction_is_not_run() {
    let scratch = Scratch::with_molecules("");
    scratch.gaussian(SUCCEED);
    scratch.ok(&["dft", "write", "DEMOUREA"]);
    edit_input(&scratch, "\nDEMOUREA_opt", "\nurea");
    assert!(scratch.exits(3, &["dft", "run", "DEMOUREA"]).stderr.contains("must keep the line"));
    assert!(scratch.lines("calls").is_empty());
}

#[test]
fn a_job_that_the_user_is_running_is_left_alone_until_its_log_falls_silent() {
    let scratch = Scratch::with_molecules("");
    scratch.gaussian(SUCCEED);
    scratch.ok(&["dft", "write", "DEMOUREA"]);
    let log = scratch.job_files("gjf")[0].with_extension("log");
    fs::write(&log, " Entering Gaussian System\n").unwrap();
    scratch.exits(0, &["dft", "run", "DEMOUREA"]);
    assert_eq!(scratch.jobs("state, attempts"), ["running,0"]);
    set_modified(log, UNIX_EPOCH);
    scratch.exits(0, &["dft", "run", "DEMOUREA"]);
    assert_eq!(scratch.jobs("state, attempts"), ["finished,1"]);
}

#[test]
fn an_attempt_on_another_host_is_lost_only_after_a_long_silence() {
    let scratch = Scratch::with_molecules("");
    scratch.gaussian(SUCCEED);
    scratch.ok(&["dft", "write", "DEMOUREA"]);
    let claim = scratch.job_files("gjf")[0].with_file_name("attempts/1/claim.json");
    fs::create_dir_all(claim.parent().unwrap()).unwrap();
    fs::write(&claim, r#"{"local": {"host": "the-other-login-node"}}"#).unwrap();
    scratch.exits(0, &["dft", "run", "DEMOUREA"]);
    assert_eq!(scratch.jobs("state, attempts"), ["running,1"]);
    set_modified(claim, UNIX_EPOCH);
    scratch.exits(0, &["dft", "run", "DEMOUREA"]);
    assert_eq!(scratch.jobs("state, attempts"), ["finished,2"]);
}

#[test]
fn a_gaussian_without_dispersion_stops_the_batch_and_fails_no_job() {
    let scratch = Scratch::with_molecules("jobs = 1\ndft.attempts = 1");
    let log = " Gaussian 09:  EM64L-G09RevB.01 12-Aug-2010\n QPErr --- A syntax error was detected\n Error termination via Lnk1e in l1.exe";
    scratch.gaussian(&format!("{}\nexit 1", say(log)));
    assert!(scratch.exits(1, &["dft", "run"]).stderr.contains("revision D"));
    assert_eq!(scratch.jobs("state, attempts"), ["ready,0", "ready,0", "ready,1"]);
}

#[test]
fn an_entry_without_a_molecule_of_its_own_is_skipped_and_explained_when_named() {
    let scratch = Scratch::with_molecules("");
    let sql = "DELETE FROM conformers WHERE entry_id IN (SELECT entry_id FROM entries WHERE identifier = 'DEMOUREA')";
    rusqlite::Connection::open(scratch.path("xtalrho.db")).unwrap().execute(sql, []).unwrap();
    assert!(!scratch.ok(&["dft", "write"]).stderr.contains("no DFT job"));
    assert_eq!(scratch.jobs("identifier"), ["0000001", "DEMOFOX7"]);
    assert!(scratch.fails(&["dft", "write", "DEMOUREA"]).contains("one neutral molecule"));
}

#[test]
fn a_job_is_made_only_if_the_engines_basis_has_every_element() {
    let scratch = Scratch::with_molecules("");
    let database = rusqlite::Connection::open(scratch.path("xtalrho.db")).unwrap();
    // The first byte of a stored conformer is the atomic number of its first atom.
    for (identifier, number) in [("DEMOUREA", 53), ("DEMOFOX7", 35)] {
        let sql = "SELECT entry_id, atoms FROM conformers JOIN entries USING (entry_id) WHERE identifier = ?1";
        let (id, mut atoms): (i64, Vec<u8>) =
            database.query_row(sql, [identifier], |row| row.try_into()).unwrap();
        atoms[0] = number;
        database
            .execute("UPDATE conformers SET atoms = ?2 WHERE entry_id = ?1", (id, atoms))
            .unwrap();
    }
    assert!(scratch.exits(0, &["dft", "write"]).stderr.contains("PySCF's 6-31G(d,p) has no Br"));
    assert_eq!(scratch.jobs("identifier"), ["0000001"]);
    scratch.gaussian(SUCCEED);
    scratch.exits(0, &["dft", "write"]);
    assert_eq!(scratch.jobs("identifier"), ["0000001", "DEMOFOX7"]);
    assert!(scratch.exits(1, &["dft", "write", "DEMOUREA"]).stderr.contains("has no I"));
}
