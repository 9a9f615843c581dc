//! `nightly`, and `schedule` with stand-ins for the schedulers. dft_real.rs has the real ones.

use std::path::PathBuf;
use std::process::Command;

use crate::dft_support::{UREA, exits, wait_until};
use crate::stand_ins::{FAIL, WAIT};
use crate::stopping::terminate;
use crate::support::{Scratch, repository};

/// A folder name that every scheduler would misread if it were not escaped.
pub const AWKWARD: &str = r#"it's 100% "a" $HOME \% \\n"#;

/// A project in a folder with an awkward name, whose crystals are in `-new %d`.
pub fn awkward_project(scratch: &Scratch) -> PathBuf {
    scratch.write(&format!("{AWKWARD}/-new %d/urea.cif"), std::fs::read(repository(UREA)).unwrap());
    scratch.path(AWKWARD)
}

#[test]
fn a_night_keeps_to_its_budget_logs_failures_and_writes_the_report() {
    let scratch = Scratch::with_molecules("dft.attempts = 1\nnightly.max_jobs = 1");
    scratch.gaussian(FAIL);
    let log = scratch.exits(3, &["nightly"]).stderr;
    assert!(log.contains("DEMOUREA: given up") && log.contains("exit code 3"), "{log}");
    assert_eq!(scratch.jobs("state"), ["ready", "ready", "failed"]);
    assert!(scratch.path("report.html").is_file());

    scratch.write(
        "cifs/new.cif",
        std::fs::read(repository("fixtures/crystals/conquest_export.cif")).unwrap(),
    );
    let log = scratch.exits(0, &["nightly", "--dft", "off"]).stderr;
    assert!(log.contains("13 added") && !log.contains("given up"), "{log}");
    assert_eq!(scratch.lines("calls").len(), 1);
    scratch.exits(1, &["nightly", "unmounted"]);
}

#[test]
fn a_night_never_overlaps_itself_and_stops_when_asked() {
    let scratch = Scratch::with_molecules("jobs = 1");
    scratch.gaussian(WAIT);
    let mut night = scratch.spawn(&["nightly"]);
    wait_until("a job runs", || !scratch.lines("calls").is_empty());
    scratch.exits(75, &["nightly", "--dft", "off"]);
    terminate(&night);
    assert_eq!(night.wait().unwrap().code(), Some(143));
    assert_eq!(scratch.jobs("state, attempts"), ["ready,0", "ready,0", "ready,1"]);
}

#[test]
#[cfg_attr(windows, ignore = "Windows has no cron")]
fn the_scheduled_command_needs_no_environment() {
    let scratch = Scratch::new();
    let project = awkward_project(&scratch);
    scratch.gaussian(FAIL);
    let arguments = [
        "schedule", "--with", "scrontab", "--at", "23:05", "--dft", "local", "--db", "my.db", "--",
        "-new %d",
    ];
    let entry = exits(0, scratch.mocked(&arguments).current_dir(&project)).stdout;
    assert!(entry.contains("#SCRON --time=420\n"), "{entry}");
    let command = entry.lines().find_map(|line| line.strip_prefix("5 23 * * * ")).unwrap();
    exits(3, Command::new("/bin/sh").args(["-c", command]).env_clear().current_dir("/"));
    assert!(project.join("my.db").is_file() && project.join("report.html").is_file());
    let log = std::fs::read_to_string(project.join("nightly.log")).unwrap();
    assert!(log.contains("1 added") && log.contains("Convergence failure"), "{log}");
}

#[test]
#[cfg_attr(windows, ignore = "Windows has no cron")]
fn installing_and_removing_leave_the_rest_of_a_table_alone() {
    for program in ["crontab", "scrontab"] {
        let scratch = Scratch::with_molecules("");
        for stand_in in ["g16", "sbatch", "scontrol", "sinfo", "squeue"] {
            scratch.program(stand_in, "true");
        }
        scratch.program(
            program,
            r#"if [ "$1" = -l ]; then cat "$top/table"; else cp "$1" "$top/table"; fi"#,
        );
        let schedule = |code, more: &[&str]| {
            scratch.exits(code, &[&["schedule", "--with", program], more].concat())
        };
        assert!(schedule(1, &["--install"]).stderr.contains("nothing was changed"));

        scratch.write("table", "0 3 * * * backup\n");
        schedule(0, &["--install"]);
        schedule(0, &["--install", "--at", "02:30"]);
        let table = scratch.lines("table");
        let entries = Vec::from_iter(table.iter().filter(|line| line.contains(" nightly ")));
        assert!(entries.len() == 1 && entries[0].starts_with("30 2 * * * "), "{table:?}");
        assert_eq!(entries[0].contains("--dft=slurm"), program == "scrontab");
        schedule(0, &["--remove"]);
        assert_eq!(scratch.lines("table"), ["0 3 * * * backup"]);
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "only Linux has systemd")]
fn a_timer_is_installed_enabled_and_removed() {
    let scratch = Scratch::with_molecules("");
    scratch.gaussian(FAIL);
    scratch.program("systemctl", "echo \"$*\" >>\"$top/calls\"");
    let schedule = |flag| {
        exits(0, scratch.mocked(&["schedule", flag]).env("XDG_CONFIG_HOME", scratch.path("config")))
    };
    let units = || scratch.path("config/systemd/user").read_dir().unwrap().count();
    schedule("--install");
    assert_eq!(units(), 2);
    assert!(scratch.lines("calls").last().unwrap().starts_with("--user enable --now xtalrho-"));
    schedule("--remove");
    assert_eq!(units(), 0);
}

#[test]
fn what_a_scheduler_cannot_take_is_refused() {
    let scratch = Scratch::new();
    assert!(scratch.fails(&["schedule", "two\nlines"]).contains("control character"));
    let message = scratch.fails(&["schedule", "--with", "cron", &"x".repeat(1000)]);
    assert!(message.contains(if cfg!(windows) { "Windows has no" } else { "cron takes" }));
    let foreign = if cfg!(target_os = "linux") { "task-scheduler" } else { "systemd" };
    let message = scratch.fails(&["schedule", "--with", foreign]);
    assert!(message.contains("leave out --with") && message.lines().count() == 1, "{message}");
    assert!(scratch.fails(&["schedule", "--at", "25:00"]).contains("23:59"));
}

#[test]
#[cfg_attr(windows, ignore = "Windows has no cron")]
fn a_night_whose_engine_only_this_shell_finds_is_not_installed() {
    let scratch = Scratch::with_molecules("dft.python = 'bin/python'");
    scratch.program("python", "[ -n \"$CONDA_PREFIX\" ]");
    scratch.program("crontab", r#"[ "$1" = -l ] || cp "$1" "$top/table""#);
    let schedule = |code, more: &[&str]| {
        exits(
            code,
            scratch.mocked(&["schedule", "--with", "cron"]).args(more).env("CONDA_PREFIX", "x"),
        )
        .stderr
    };
    assert!(schedule(0, &[]).contains("warning: the night could not do its DFT"));
    assert!(schedule(1, &["--install"]).contains("pip install pyscf"));
    assert!(!scratch.path("table").exists());
    schedule(0, &["--install", "--dft", "off"]);
    scratch
        .write("pipeline.toml", "[dft]\npython = 'bin/python'\nsetup = ['export CONDA_PREFIX=x']");
    schedule(0, &["--install"]);
}

#[test]
#[cfg_attr(windows, ignore = "Windows has no cron")]
fn a_refusal_on_stdout_is_shown() {
    let scratch = Scratch::with_molecules("nightly.dft = 'off'");
    scratch.program(
        "scrontab",
        r#"[ "$1" = -l ] || { echo 'The error code return was: Invalid partition'; exit 1; }"#,
    );
    let message = scratch.exits(1, &["schedule", "--with", "scrontab", "--install"]).stderr;
    assert!(message.contains("Invalid partition"), "{message}");
}

#[test]
fn only_a_page_of_ours_is_replaced_and_the_night_goes_on() {
    let scratch = Scratch::with_molecules("dft.attempts = 1");
    scratch.gaussian(FAIL);
    let foreign = "<!DOCTYPE html><title>Crystal densities</title><p>What xtalrho gave for my set";
    scratch.write("report.html", foreign);
    assert!(scratch.exits(1, &["nightly"]).stderr.contains("nightly.report"));
    scratch.exits(1, &["report"]);
    assert_eq!(scratch.lines("report.html"), [foreign]);
    assert_eq!(scratch.lines("calls").len(), 3);

    scratch.write("report.html", "");
    scratch.exits(0, &["nightly", "--dft", "off"]);
    scratch.exits(0, &["report"]);
}
