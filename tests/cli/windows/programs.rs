//! The Task Scheduler, Gaussian, and what Windows lacks.

use std::os::windows::process::CommandExt;
use std::process::Command;

use usvg::roxmltree::Document;

use crate::dft_support::exits;
use crate::stand_ins::{FAIL, SUCCEED};
use crate::support::{Scratch, export_of};

fn text_of(task: &str, element: &str) -> String {
    let task = Document::parse(task).unwrap();
    task.descendants().find(|node| node.has_tag_name(element)).unwrap().text().unwrap().to_owned()
}

#[test]
fn the_task_does_a_night_with_no_shell_and_no_path() {
    let (scratch, project) = (Scratch::new(), "R&D (Å) 100%");
    scratch.write(&format!("{project}/new cifs/a.cif"), export_of([1]));
    scratch.gaussian(FAIL);
    let mut schedule = scratch.mocked(&["schedule", "--at", "23:05", r"new cifs\"]);
    let task = exits(0, schedule.current_dir(scratch.path(project))).stdout;
    assert!(text_of(&task, "StartBoundary").ends_with("T23:05:00"));
    let mut night = Command::new(text_of(&task, "Command").trim_matches('"'));
    night.raw_arg(text_of(&task, "Arguments")).current_dir(text_of(&task, "WorkingDirectory"));
    assert_eq!(exits(3, night.env("PATH", "")).stderr, "");
    let log = scratch.lines(&format!("{project}/nightly.log")).join("\n");
    assert!(log.contains("1 added") && log.contains("Convergence failure"), "{log}");
    assert!(scratch.path(project).join("report.html").is_file());
    assert!(scratch.fails(&["schedule", "%TEMP%"]).contains("% signs"));
}

#[test]
fn a_task_is_installed_and_removed() {
    let scratch = Scratch::with_molecules("nightly.dft = 'off'");
    scratch.program(
        "schtasks",
        r#"if "%~1"=="/create" copy /y /b %5 "%top%\%~3.xml"
        if "%~1"=="/delete" del "%top%\%~3.xml"
        if "%~1"=="/query" if not exist "%top%\%~3.xml" exit 1
        exit 0"#,
    );
    let said = scratch.exits(0, &["schedule", "--install", "--at", "02:30"]).stderr;
    let name = said.split_once("installed ").unwrap().1.split(';').next().unwrap();
    let file = scratch.path(&format!("{name}.xml"));
    let task = formats::decode(&std::fs::read(&file).unwrap()).into_owned();
    assert!(text_of(&task, "StartBoundary").ends_with("T02:30:00"));
    assert!(scratch.exits(0, &["schedule", "--remove"]).stderr.contains("removed"));
    assert!(!file.exists());
    assert!(scratch.exits(0, &["schedule", "--remove"]).stderr.contains("has no entry"));
}

#[test]
#[ignore = "needs the real Task Scheduler"]
fn the_real_task_scheduler_takes_the_task() {
    let scratch = Scratch::with_molecules("nightly.dft = 'off'");
    scratch.ok(&["schedule", "--install"]);
    assert!(scratch.ok(&["schedule", "--remove"]).stderr.contains("removed"));
}

#[test]
fn gaussian_is_told_where_it_is_installed_unless_a_setup_line_has() {
    for (setup, expected) in [("[]", r"\bin"), (r"['set gauss_exedir=D:\G16W']", r"D:\G16W")] {
        let scratch =
            Scratch::with_molecules(&format!("[dft]\ngaussian = 'bin/g16'\nsetup = {setup}"));
        scratch.gaussian(&format!("echo %GAUSS_EXEDIR%>\"%top%\\links\"\n{SUCCEED}"));
        exits(0, scratch.mocked(&["dft", "run", "DEMOUREA"]).env_remove("GAUSS_EXEDIR"));
        assert!(scratch.lines("links")[0].ends_with(expected), "{:?}", scratch.lines("links"));
    }
}

#[test]
fn what_windows_lacks_is_said_in_one_line() {
    let scratch = Scratch::with_molecules("");
    for args in ["dft submit", "schedule --with cron", "schedule --with scrontab --remove"] {
        let message = scratch.exits(1, &Vec::from_iter(args.split(' '))).stderr;
        assert!(message.contains("Windows has no") && message.lines().count() == 1, "{message}");
    }
    assert!(scratch.exits(1, &["dft", "run"]).stderr.contains("PySCF does not run there"));
    assert_eq!(scratch.jobs("state, attempts"), ["ready,0"; 3]);
}
