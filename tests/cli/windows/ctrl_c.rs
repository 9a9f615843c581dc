//! Ctrl-C, which goes to every process of a console.

use std::net::TcpStream;
use std::os::windows::process::CommandExt;
use std::process::{Child, Command};

use windows_sys::Win32::System::Console::{
    AttachConsole, CTRL_C_EVENT, FreeConsole, GenerateConsoleCtrlEvent, SetConsoleCtrlHandler,
};
use windows_sys::Win32::System::Threading::CREATE_NO_WINDOW;

use crate::dft_support::{exits, wait_until};
use crate::stand_ins::{SUCCEED, WAIT};
use crate::stopping::{start, terminate};
use crate::support::{Scratch, export_of};

/// Makes the first test below press the keys for this process, and do no more.
const TARGET: &str = "XTALRHO_TEST_CTRL_C_FOR";

pub fn give_own_console(command: &mut Command) {
    // SAFETY: no handler is passed. A runner that ignores Ctrl-C would hand that down.
    unsafe { SetConsoleCtrlHandler(None, 0) };
    command.creation_flags(CREATE_NO_WINDOW);
}

/// The sender must leave its own console for the child's, so a second copy of the tests does it.
pub fn press_for(child: &Child) {
    let mut sender = Command::new(std::env::current_exe().unwrap());
    sender.arg("windows::ctrl_c::a_run_stops").env(TARGET, child.id().to_string());
    exits(0, &mut sender);
}

#[test]
fn a_run_stops_cleanly_and_the_next_goes_on() {
    const COUNT: usize = 20_000;
    if let Ok(target) = std::env::var(TARGET) {
        // SAFETY: none of these takes an address. A process that has ended has no console to join.
        unsafe {
            FreeConsole();
            if AttachConsole(target.parse().unwrap()) != 0 {
                SetConsoleCtrlHandler(None, 1);
                GenerateConsoleCtrlEvent(CTRL_C_EVENT, 0);
            }
        }
        return;
    }
    let scratch = Scratch::new();
    scratch.write("a.cif", export_of(0..COUNT));
    let mut run = start(&mut scratch.command(&["run", "a.cif", "--jobs", "1"]));
    wait_until("it has begun", || scratch.path("xtalrho.db").exists());
    terminate(&run);
    assert_eq!(run.wait().unwrap().code(), Some(143));
    let count = || scratch.sql("SELECT count(*) FROM entries")[0].parse::<usize>().unwrap();
    let left = COUNT - count();
    assert!(left > 0 && scratch.ok(&["run"]).stderr.contains(&format!("entries: {left} added")));
}

#[test]
fn an_engine_and_its_children_end_with_xtalrho_and_leave_no_result() {
    for is_killed in [false, true] {
        let scratch = Scratch::with_molecules("jobs = 1");
        scratch.gaussian(&format!("{SUCCEED}\n{WAIT}"));
        let mut run = scratch.spawn(&["dft", "run"]);
        wait_until("the engine's child runs", || !scratch.lines("waiting").is_empty());
        let address = scratch.lines("waiting")[0].split('/').nth(2).unwrap().to_owned();
        TcpStream::connect(&address).unwrap();
        let refusal = scratch.exits(75, &["dft", "run"]).stderr;
        assert!(refusal.contains(&format!("process {}", run.id())), "{refusal}");

        if is_killed {
            run.kill().unwrap()
        } else {
            terminate(&run)
        }
        assert_eq!(run.wait().unwrap().code(), Some(if is_killed { 1 } else { 143 }));
        wait_until("the engine's child has ended", || TcpStream::connect(&address).is_err());
        scratch.ok(&["run"]);
        assert_eq!(scratch.sql("SELECT count(*) FROM qc_files"), ["0"]);
        let job = &scratch.jobs("state, cause")[2];
        let cause = if is_killed { "was killed" } else { "stopped by a signal" };
        assert!(job.starts_with("ready,") && job.contains(cause), "{job}");
    }
}
