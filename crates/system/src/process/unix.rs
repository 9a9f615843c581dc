use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus, Stdio};

use anyhow::{Context, Result};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

use super::cannot_start;
use crate::host::{SYSTEM, System};

/// Every process that an engine starts inherits this variable, whichever group or session it moves to.
const RUN_VARIABLE: &str = "XTALRHO_ENGINE_RUN";

/// Waits for the end of its input.
const WAIT_SCRIPT: &str = "trap '' HUP INT TERM; read -r never";

/// Kills the processes that have `$1` in their environment. Only Linux shows that, so elsewhere one that has left
/// the group lives on.
const KILL_MARKED_SCRIPT: &str = match SYSTEM {
    System::Linux => {
        r#"for round in 1 2 3 4 5; do
    marked=$(command -p grep -lsxzF -e "$1" /proc/[0-9]*/environ)
    [ -n "$marked" ] || break
    for file in $marked; do file=${file#/proc/}; kill -s KILL "${file%/environ}"; done
done"#
    }
    _ => "",
};

/// Processes that die when this is dropped, or when xtalrho dies, even by SIGKILL.
///
/// The leader of their group reads a pipe that only xtalrho holds open.
pub struct ProcessGroup(Child);

impl ProcessGroup {
    /// Starts `command` in a new group.
    pub fn start(command: &mut Command) -> Result<(Self, Child)> {
        let now = jiff::Timestamp::now();
        let run_id = format!("{} {:?} {now}", std::process::id(), std::thread::current().id());
        let mut leader = Command::new("/bin/sh");
        let script = [WAIT_SCRIPT, KILL_MARKED_SCRIPT, "kill -s KILL 0"].join("\n");
        leader.args(["-c", &script, "xtalrho", &format!("{RUN_VARIABLE}={run_id}")]);
        leader.process_group(0).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        let group = Self(leader.spawn().context("cannot start /bin/sh")?);
        command.env(RUN_VARIABLE, run_id).process_group(i32::try_from(group.0.id())?);
        Ok((group, command.spawn().with_context(|| cannot_start(command))?))
    }
}

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        // Waiting closes the pipe first.
        let _ = self.0.wait();
    }
}

pub fn was_asked_to_stop(status: ExitStatus) -> bool {
    matches!(status.signal(), Some(SIGHUP | SIGINT | SIGTERM))
}

/// Whether a shell or the dynamic loader could not start the program.
pub fn could_not_start(status: ExitStatus) -> bool {
    matches!(status.code(), Some(126 | 127))
}

pub fn executable_at(file: PathBuf) -> Option<PathBuf> {
    let metadata = file.metadata().ok()?;
    (metadata.is_file() && metadata.permissions().mode() & 0o111 != 0).then_some(file)
}

/// Runs a command's work with the stack that a main thread has here.
pub fn with_main_stack<T: Send>(work: impl FnOnce() -> T + Send) -> std::io::Result<T> {
    Ok(work())
}

#[cfg(test)]
mod tests {
    use std::io::Read;
    use std::sync::atomic::AtomicBool;
    use std::time::{Duration, Instant};

    use super::*;
    use crate::process::{ProcessEnd, ask, shell_word, supervise};

    #[test]
    fn a_program_past_its_deadline_dies_with_all_that_it_started() {
        let (mut reader, writer) = std::io::pipe().unwrap();
        let mut command = Command::new("/bin/sh");
        command.args(["-c", "trap '' TERM; (sleep 20; echo survived) & wait"]).stdout(writer);
        let deadline = Instant::now() + Duration::from_millis(300);
        let exit = supervise(&mut command, deadline, &AtomicBool::new(false), || ()).unwrap();
        drop(command);
        let mut printed = String::new();
        reader.read_to_string(&mut printed).unwrap();
        assert_eq!((exit, printed.as_str()), (ProcessEnd::PastDeadline, ""));
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn so_do_children_that_left_its_group_its_session_or_their_parent() {
        let (mut reader, writer) = std::io::pipe().unwrap();
        let mut command = Command::new("bash");
        let script =
            "(setsid sh -c 'sleep 20; echo orphan' &); set -m; (sleep 20; echo job) & wait";
        command.args(["-c", script]).stdout(writer);
        let deadline = Instant::now() + Duration::from_secs(1);
        supervise(&mut command, deadline, &AtomicBool::new(false), || ()).unwrap();
        drop(command);
        let mut printed = String::new();
        reader.read_to_string(&mut printed).unwrap();
        assert_eq!(printed, "");
    }

    #[test]
    fn a_shell_reads_any_word_back() {
        for text in ["", "plain", "two words", "it's $HOME `id` \"x\" \\ %a *", "a\nb", "~"] {
            let script = format!("printf '<%s>' {}", shell_word(text));
            let printed = ask(Command::new("/bin/sh").args(["-c", &script])).unwrap();
            assert_eq!(printed, format!("<{text}>"));
        }
    }
}
