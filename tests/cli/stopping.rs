//! Stopping the binary: as a user would, or by force.

use std::process::{Child, Command, Stdio};
use std::time::Duration;

use crate::support::Scratch;

/// Starts a command that [`terminate`] can stop, and discards what it prints.
pub fn start(command: &mut Command) -> Child {
    #[cfg(windows)]
    crate::windows::ctrl_c::give_own_console(command);
    command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
}

/// Asks it to stop: with SIGTERM, or on Windows with Ctrl-C.
pub fn terminate(child: &Child) {
    cfg_select! {
        // SAFETY: the process has not been waited for, so its id is still its own.
        unix => assert_eq!(unsafe { libc::kill(child.id().cast_signed(), libc::SIGTERM) }, 0),
        windows => crate::windows::ctrl_c::press_for(child),
    }
}

#[derive(Clone, Copy)]
pub enum Stop {
    Kill,
    Terminate,
}

/// Starts the binary for each pause, given in milliseconds, and stops it after that.
pub fn stop_repeatedly(scratch: &Scratch, args: &[&str], stops: &[(u64, Stop)]) {
    for &(milliseconds, stop) in stops {
        let mut run = start(&mut scratch.command(args));
        std::thread::sleep(Duration::from_millis(milliseconds));
        match stop {
            Stop::Kill => run.kill().unwrap(),
            Stop::Terminate => terminate(&run),
        }
        run.wait().unwrap();
    }
}

/// Has the kernel kill the binary at its first write past `size_bytes` of a file. Unlike a signal
/// after a pause, that always strikes in the middle of a commit. Says whether it did.
#[cfg(unix)]
pub fn is_killed_at(scratch: &Scratch, size_bytes: u64, args: &[&str]) -> bool {
    let output = with_file_limit(scratch.command(args), size_bytes, libc::SIG_DFL);
    assert!(matches!(output.status.code(), None | Some(0)), "{output:?}");
    !output.status.success()
}

/// Windows has no limit on the size of a file, so there the kill comes once a transaction is seen to be open.
#[cfg(windows)]
pub fn is_killed_at(scratch: &Scratch, _size_bytes: u64, args: &[&str]) -> bool {
    let mut run = start(&mut scratch.command(args));
    while run.try_wait().unwrap().is_none() && !scratch.path("xtalrho.db-journal").exists() {
        std::thread::sleep(Duration::from_millis(1));
    }
    run.kill().unwrap();
    !run.wait().unwrap().success()
}

/// Runs the binary so that writes past `size_bytes` of a file fail, as they do on a full disk. Gives its error.
#[cfg(unix)]
pub fn on_full_disk(scratch: &Scratch, size_bytes: u64, args: &[&str]) -> String {
    let output = with_file_limit(scratch.command(args), size_bytes, libc::SIG_IGN);
    assert_eq!(output.status.code(), Some(1), "{output:?}");
    String::from_utf8(output.stderr).unwrap()
}

/// The unit of `ulimit -f` differs between shells.
#[cfg(unix)]
fn with_file_limit(
    mut command: Command,
    size_bytes: u64,
    on_excess: libc::sighandler_t,
) -> std::process::Output {
    let limit = |bytes| libc::rlimit { rlim_cur: bytes, rlim_max: bytes };
    // SAFETY: these calls only set properties of the new process, and may be made after a fork.
    unsafe {
        std::os::unix::process::CommandExt::pre_exec(&mut command, move || {
            libc::signal(libc::SIGXFSZ, on_excess);
            libc::setrlimit(libc::RLIMIT_CORE, &limit(0));
            libc::setrlimit(libc::RLIMIT_FSIZE, &limit(size_bytes / 512 * 512));
            Ok(())
        });
    }
    command.output().unwrap()
}
