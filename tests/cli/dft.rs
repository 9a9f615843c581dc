//! `dft write` and `dft run`, with a stand-in for Gaussian.

use std::fs::{File, read_to_string};
use std::io::{BufRead, BufReader, Read};
use std::process::Command;

use crate::dft_support::{UREA, exits, thickness_a};
use crate::stand_ins::{EMPTY_RESULT, FAIL, SUCCEED, WAIT, for_job, say};
use crate::stopping::terminate;
use crate::support::{Scratch, repository};

const ONE_AT_A_TIME: &str = "jobs = 1\n";

#[test]
fn only_molecules_that_lack_a_result_get_a_job() {
    let scratch = Scratch::new();
    scratch.ok(&["run", &repository("fixtures/crystals"), "--qc", &repository("fixtures/qc")]);
    scratch.ok(&["dft", "write"]);
    scratch.ok(&["dft", "write"]);
    assert_eq!(scratch.jobs("identifier, state"), ["0000001,ready", "DEMO14DNB,ready"]);
    assert_eq!(scratch.job_files("gjf").len(), 2);

    let other_level =
        scratch.ok(&["dft", "write", "demourea", "--level", "b3lyp", "--format", "csv"]);
    let input = read_to_string(scratch.path(&other_level.csv()[0]["input"])).unwrap();
    assert!(input.contains("#P B3LYP/6-31G(d,p) Opt EmpiricalDispersion=GD3BJ"), "{input}");
    assert!(scratch.fails(&["dft", "write", "DEMOSALT"]).contains("gets no DFT job"));
}

#[test]
fn the_input_holds_the_whole_molecule_with_neutron_lengths() {
    let scratch = Scratch::with_molecules("");
    scratch.ok(&["dft", "write", "DEMOUREA", "--geometry", "crystal"]);
    let input = read_to_string(&scratch.job_files("gjf")[0]).unwrap();
    let atoms = |symbol: &str| -> Vec<nalgebra::Vector3<f64>> {
        let rows = input.lines().filter_map(|line| line.strip_prefix(symbol));
        rows.map(|row| {
            nalgebra::Vector3::from_iterator(row.split_whitespace().map(|x| x.parse().unwrap()))
        })
        .collect()
    };
    assert_eq!(["C ", "H ", "N ", "O "].map(|symbol| atoms(symbol).len()), [1, 4, 2, 1]);
    for hydrogen in atoms("H ") {
        let bond_a = atoms("N ").iter().map(|n| (n - hydrogen).norm()).fold(f64::MAX, f64::min);
        assert!((bond_a - 1.015).abs() < 1e-4, "{bond_a}");
    }
}

#[test]
fn only_an_optimisation_starts_out_of_the_crystals_plane() {
    for (geometry, is_flat) in [("crystal", true), ("optimised", false)] {
        let scratch = Scratch::with_molecules("");
        scratch.ok(&["dft", "write", "DEMOUREA", "--geometry", geometry]);
        let input = read_to_string(&scratch.job_files("gjf")[0]).unwrap();
        let rows =
            input.lines().map(|line| line.split(' ').filter_map(|x| x.parse().ok()).collect());
        let atoms: Vec<_> = rows.filter_map(|row: Vec<f64>| row.try_into().ok()).collect();
        assert_eq!((atoms.len(), thickness_a(&atoms) < 0.02), (8, is_flat), "{input}");
    }
}

#[test]
fn new_settings_reach_the_inputs_but_not_one_that_the_user_edited() {
    let scratch = Scratch::with_molecules("");
    scratch.ok(&["dft", "write"]);
    let inputs = scratch.job_files("gjf");
    let edited =
        read_to_string(&inputs[0]).unwrap().replace("Opt", "Opt=Tight").replace('\n', "\r\n");
    std::fs::write(&inputs[0], &edited).unwrap();
    scratch.write("pipeline.toml", "[dft]\ncores = 16\nmemory_gb = 32\nroute = 'Freq'");
    scratch.ok(&["dft", "write"]);
    assert_eq!(read_to_string(&inputs[0]).unwrap(), edited);
    let renewed = read_to_string(&inputs[1]).unwrap();
    assert!(renewed.starts_with("%NProcShared=16\n%Mem=32768MB\n") && renewed.contains(" freq\n"));

    scratch.gaussian(FAIL);
    scratch.exits(3, &["dft", "run", "0000001"]);
    let given = read_to_string(scratch.path("given")).unwrap();
    assert!(given.contains("Opt=Tight") && !given.contains('\r'), "{given}");
}

#[test]
fn an_identifier_stays_text() {
    let scratch = Scratch::new();
    let urea = read_to_string(repository(UREA)).unwrap();
    scratch.write("cifs/a.cif", urea.replace("DEMOUREA", "../$(touch${IFS}x);@%a"));
    scratch.ok(&["run", "cifs"]);
    scratch.ok(&["dft", "write"]);
    let input = &scratch.job_files("gjf")[0];
    assert!(input.file_name().unwrap().to_str().unwrap().starts_with("touchIFSxa_opt_"));
    assert!(!read_to_string(input).unwrap().contains(['$', '@', ';']));
    assert_eq!(scratch.jobs("identifier"), ["../$(touch${IFS}x);@%a"]);
}

#[test]
fn a_failing_job_keeps_its_cause_is_given_up_and_blocks_no_other() {
    let scratch = Scratch::with_molecules(ONE_AT_A_TIME);
    scratch.gaussian(&(for_job("DEMOUREA", &format!("{EMPTY_RESULT}\n{FAIL}")) + SUCCEED));
    scratch.exits(3, &["dft", "run"]);
    let calls = || Vec::from_iter(scratch.lines("calls").iter().map(|call| call[..7].to_owned()));
    assert_eq!(calls(), ["DEMOURE", "0000001", "DEMOFOX", "DEMOURE", "DEMOURE"]);
    assert_eq!(
        scratch.jobs("state, attempts, engine"),
        ["finished,1,Gaussian", "finished,1,Gaussian", "failed,3,Gaussian"]
    );
    assert!(scratch.jobs("cause")[2].contains("Convergence failure"));
    assert_eq!(scratch.job_files("wfx").len(), 2);

    scratch.exits(0, &["dft", "run"]);
    assert_eq!(calls().len(), 5);
    scratch.gaussian(SUCCEED);
    scratch.exits(0, &["dft", "run", "--retry"]);
    assert_eq!(calls().len(), 6);
    assert_eq!(scratch.jobs("state"), ["finished"; 3]);
}

#[test]
fn a_result_that_run_refuses_fails_its_job() {
    let scratch = Scratch::with_molecules("");
    scratch.gaussian(SUCCEED);
    scratch.exits(0, &["dft", "run", "--limit", "1"]);
    scratch.ok(&["run"]);
    assert_eq!(scratch.jobs("state"), ["ready", "ready", "failed"]);
    assert!(scratch.jobs("cause")[2].contains("gave this molecule no result"));
    assert_eq!(scratch.sql("SELECT count(*) FROM surfaces"), ["0"]);
}

#[test]
fn the_log_of_a_failed_run_by_hand_gives_the_cause_and_is_kept() {
    let scratch = Scratch::with_molecules("");
    scratch.ok(&["dft", "write", "DEMOUREA"]);
    let log = scratch.job_files("gjf")[0].with_extension("out");
    std::fs::write(&log, " Entering Gaussian System\n Error termination via Lnk1e in l9999\n")
        .unwrap();
    scratch.ok(&["run"]);
    let job = &scratch.jobs("state, cause")[0];
    assert!(job.starts_with("ready,") && job.contains("l9999"), "{job}");

    scratch.gaussian(SUCCEED);
    scratch.exits(0, &["dft", "run", "DEMOUREA"]);
    assert_eq!(scratch.job_files("out"), [log.with_file_name("attempts/1/earlier.out")]);
}

#[test]
fn the_next_attempt_goes_on_from_the_last_geometry() {
    let scratch = Scratch::with_molecules("dft.attempts = 2");
    scratch.ok(&["dft", "write", "DEMOUREA"]);
    scratch.gaussian(&format!("{}\n{FAIL}", say(&scratch.orientation(|[x, y, _]| [x, y, 7.5]))));
    scratch.exits(3, &["dft", "run", "DEMOUREA"]);
    assert_eq!(scratch.lines("given").iter().filter(|line| line.ends_with(" 7.500000")).count(), 8);
}

#[test]
fn the_time_limit_uses_up_an_attempt() {
    let scratch = Scratch::with_molecules("");
    scratch.gaussian(WAIT);
    scratch.write("pipeline.toml", "[dft]\nattempts = 1\ntime_limit_hours = 0.0001");
    scratch.exits(3, &["dft", "run", "--limit", "1"]);
    assert_eq!(scratch.jobs("state, cause")[2], "failed,timed out after 0.0001 h");
}

#[test]
#[cfg_attr(windows, ignore = "needs a named pipe of Unix")]
fn an_interrupted_run_leaves_no_process_and_no_result() {
    for is_killed in [false, true] {
        let scratch = Scratch::with_molecules(ONE_AT_A_TIME);
        exits(0, Command::new("mkfifo").arg(scratch.path("alive")));
        scratch.gaussian(&format!(
            "{SUCCEED}\ntrap '' TERM; (echo started; sleep 30; echo survived) >\"$top/alive\" & wait"
        ));
        let mut run = scratch.spawn(&["dft", "run"]);
        let (mut alive, mut said) =
            (BufReader::new(File::open(scratch.path("alive")).unwrap()), String::new());
        alive.read_line(&mut said).unwrap();

        assert!(
            scratch.exits(75, &["dft", "run"]).stderr.contains(&format!("process {}", run.id()))
        );
        scratch.ok(&["run"]);
        assert_eq!(scratch.jobs("state")[2], "running");
        if is_killed {
            run.kill().unwrap()
        } else {
            terminate(&run)
        }
        assert_eq!(run.wait().unwrap().code(), (!is_killed).then_some(143));
        alive.read_to_string(&mut said).unwrap();
        assert_eq!(said, "started\n");

        scratch.ok(&["run"]);
        assert_eq!(scratch.sql("SELECT count(*) FROM qc_files"), ["0"]);
        assert_eq!(scratch.jobs("state"), ["ready"; 3]);
        let cause = &scratch.jobs("cause")[2];
        assert!(
            cause.contains(if is_killed { "was killed" } else { "stopped by a signal" }),
            "{cause}"
        );
    }
}

#[test]
#[cfg_attr(windows, ignore = "Windows has no PySCF")]
fn a_missing_engine_says_how_to_install_one_and_uses_no_attempt() {
    let scratch = Scratch::with_molecules("dft.python = 'bin/python'");
    scratch.program("python", "echo \"No module named 'pyscf'\" >&2; exit 1");
    let message = scratch.exits(1, &["dft", "run"]).stderr;
    assert!(
        message.contains("pip install pyscf") && message.contains("No module named"),
        "{message}"
    );
    assert!(scratch.exits(1, &["dft", "run", "--engine", "gaussian"]).stderr.contains("g16"));
    assert_eq!(scratch.jobs("state, attempts"), ["ready,0"; 3]);
}

#[test]
fn a_job_of_the_other_geometry_is_taken_up_only_if_work_went_into_it() {
    let scratch = Scratch::with_molecules("");
    scratch.gaussian(SUCCEED);
    scratch.exits(0, &["dft", "run", "--geometry", "crystal", "--limit", "1"]);
    let input = &scratch.job_files("gjf")[0];
    std::fs::write(input, read_to_string(input).unwrap().replace("#P", "#T")).unwrap();
    scratch.exits(0, &["dft", "run"]);
    assert_eq!(
        scratch.jobs("geometry, state"),
        ["crystal,finished", "crystal,ready", "optimised,finished", "crystal,finished"]
    );
}
