//! The page of the DFT jobs, with stand-ins for Gaussian and Slurm.

use super::{Server, cells, entry_id, link_in, table_rows};
use crate::dft_support::wait_until;
use crate::stand_ins::{FAIL, SUCCEED, WAIT, for_job, say};
use crate::support::Scratch;

const JOBS: &str = "id=\"jobs\"";

/// Holds the page against `dft status`, which comes second because it records what it finds. Gives each state's cell.
fn states(scratch: &Scratch, server: &Server) -> Vec<String> {
    let ends = || scratch.job_files("json").iter().filter(|it| it.ends_with("end.json")).count();
    let recorded = ends();
    let rows = cells(&server.page("/jobs"), JOBS);
    assert_eq!(ends(), recorded);
    let statuses = scratch.exits(0, &["dft", "status", "--format", "csv"]).csv();
    assert_eq!(rows.len(), statuses.len());
    for status in statuses {
        let row = rows.iter().find(|row| row[1].starts_with(&status["identifier"])).unwrap();
        let state = format!("{} {}", status["state"], status["cause"]);
        assert!(row[2].starts_with(&state) && row[3] == status["attempts"], "{row:?} {status:?}");
    }
    rows.into_iter().map(|row| row[2].clone()).collect()
}

fn log_of(state: &str) -> String {
    std::fs::read_to_string(state.split_once("Log: ").unwrap().1).unwrap()
}

#[test]
fn a_page_that_is_loaded_during_dft_run_shows_what_dft_status_does() {
    let scratch = Scratch::with_molecules("jobs = 1\ndft.attempts = 1");
    scratch.gaussian(&format!("{}{}\n{WAIT}", for_job("DEMOUREA", FAIL), say("busy")));
    let server = Server::start(&scratch);
    let mut run = scratch.spawn(&["dft", "run", "--geometry", "crystal"]);
    wait_until("the second job has started", || scratch.path("waiting").exists());
    let during = states(&scratch, &server);
    let urea = server.page(&format!("/entry?id={}", entry_id(&scratch, "DEMOUREA")));
    run.kill().unwrap();
    run.wait().unwrap();
    let [running, failed, ready] = during.try_into().unwrap();
    assert!(running.starts_with("running") && log_of(&running).trim() == "busy");
    assert!(failed.starts_with("failed") && log_of(&failed).contains("Convergence failure"));
    assert!(ready.starts_with("ready") && ready.contains("Input: "));
    assert!(urea.contains(">failed<") && !urea.contains(">running<"));

    wait_until("the run has let go", || !server.page("/jobs").contains(">running<"));
    assert!(states(&scratch, &server)[0].starts_with("failed xtalrho was killed"));

    scratch.gaussian(SUCCEED);
    let advice = failed.split_once("xtalrho ").unwrap().1.split_once("Log: ").unwrap().0;
    scratch.exits(0, &Vec::from_iter(advice.split(' ')));
    wait_until("it shows", || server.page("/jobs").contains(">finished (1)<"));
    let finished = cells(&server.page("/jobs?state=finished"), JOBS).concat();
    assert!(
        finished[1].starts_with("DEMOUREA") && log_of(&finished[2]).contains("Normal termination")
    );
}

#[test]
#[cfg_attr(windows, ignore = "Windows has no Slurm")]
fn slurm_is_asked_about_the_jobs_that_it_has() {
    let scratch = crate::dft_slurm::cluster("");
    scratch.exits(0, &["dft", "submit"]);
    let queue = scratch.lines("queue");
    let ended = queue[0].replace("PENDING", "TIMEOUT");
    scratch
        .write("queue", format!("{ended}\n{}\n{}|(null)|PartitionTimeLimit\n", queue[1], queue[2]));
    let server = Server::of(scratch.mocked(&["view", "--port", "0"]));
    let states = states(&scratch, &server).join("\n");
    for shown in ["ready timed out on Slurm", "where it is task 1_1", "waits for ever"] {
        assert!(states.contains(shown), "{states}");
    }
}

#[test]
fn a_job_has_the_drawing_and_the_link_of_its_own_candidate() {
    let scratch = Scratch::new();
    scratch.write("a.smi", "OC second\nCO first\nCC(O)C#N open\n");
    scratch.ok(&["run", "--molecules", "a.smi"]);
    scratch.ok(&["dft", "write"]);
    let server = Server::start(&scratch);
    let check = |names: [&str; 2]| {
        let page = server.page("/jobs");
        assert_eq!(table_rows(&page, JOBS).count(), 2);
        for (row, name) in table_rows(&page, JOBS).zip(names) {
            let candidate = server.page(&link_in(row));
            assert!(
                row.contains("drawing.svg") && candidate.contains(&format!("<h1>{name} ")),
                "{row}"
            );
            let key = &scratch
                .sql(&format!("SELECT molecule_key FROM candidates WHERE name = '{name}'"))[0];
            assert!(table_rows(&server.page(&format!("/jobs?molecule={key}")), JOBS).eq([row]));
        }
    };
    check(["first", "open"]);
    scratch.write("a.smi", "OC second\nCC(O)C#N renamed\n");
    scratch.ok(&["run"]);
    check(["second", "renamed"]);
}

#[test]
fn the_page_writes_nothing_in_the_job_folder() {
    let scratch = Scratch::with_molecules("");
    scratch.ok(&["dft", "write"]);
    let index = scratch.path("dft/.written.json");
    wait_until("the jobs are old enough for the index", || {
        scratch.ok(&["dft", "status"]);
        index.exists()
    });
    std::fs::write(&index, "{}").unwrap();
    let files = scratch.job_files("json");
    assert!(Server::start(&scratch).page("/jobs").contains(">ready (3)<"));
    assert_eq!(std::fs::read_to_string(index).unwrap(), "{}");
    assert_eq!(scratch.job_files("json"), files);
}
