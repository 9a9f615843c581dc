//! Other programs: running one so that it cannot outlive xtalrho, and reading the output of a short one.

#[cfg_attr(unix, path = "process/unix.rs")]
#[cfg_attr(windows, path = "process/windows.rs")]
mod os;

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

pub use self::os::{could_not_start, with_main_stack};
use formats::decode;

const POLL_INTERVAL: Duration = Duration::from_millis(50);

/// Slurm and systemd signal every process of a job, and the engine may be the first.
const SIGNAL_GRACE: Duration = Duration::from_secs(2);

/// How a supervised program ended.
#[derive(Debug, PartialEq)]
pub enum ProcessEnd {
    Ended(ExitStatus),
    PastDeadline,
    Stopped,
}

/// Runs a program until it ends, the deadline passes or `stop` is set, and then kills whatever it started.
///
/// `on_poll` is called many times a second.
pub fn supervise(
    command: &mut Command,
    deadline: Instant,
    stop: &AtomicBool,
    mut on_poll: impl FnMut(),
) -> Result<ProcessEnd> {
    let (group, mut child) = os::ProcessGroup::start(command)?;
    let exit = loop {
        on_poll();
        if let Some(status) = child.try_wait()? {
            let grace = if os::was_asked_to_stop(status) { SIGNAL_GRACE } else { Duration::ZERO };
            let is_stopped = !status.success() && pause(grace, stop);
            break if is_stopped { ProcessEnd::Stopped } else { ProcessEnd::Ended(status) };
        } else if Instant::now() >= deadline {
            break ProcessEnd::PastDeadline;
        } else if pause(POLL_INTERVAL, stop) {
            break ProcessEnd::Stopped;
        }
    };
    drop(group);
    // It may have left the group. Windows refuses to kill one that is already dying.
    let _ = child.kill();
    child.wait()?;
    Ok(exit)
}

/// Sleeps for `span` or until `stop` is set, and says whether it is.
pub fn pause(span: Duration, stop: &AtomicBool) -> bool {
    let start = Instant::now();
    while !stop.load(Ordering::Relaxed) && start.elapsed() < span {
        std::thread::sleep(POLL_INTERVAL);
    }
    stop.load(Ordering::Relaxed)
}

/// What a short command prints. If it fails, the error holds what it said.
pub fn ask(command: &mut Command) -> Result<String> {
    let output = command.output().with_context(|| cannot_start(command))?;
    // scrontab gives its reasons on stdout.
    let said = [&output.stdout, &output.stderr].map(|bytes| decode(bytes)).join("\n");
    let message = Vec::from_iter(said.lines().map(str::trim).filter(|line| !line.is_empty()));
    ensure!(
        output.status.success(),
        "{} failed ({}): {}",
        command.get_program().display(),
        output.status,
        message.join("; ")
    );
    Ok(decode(&output.stdout).into_owned())
}

/// The executable that a shell would start for `program`, given that value of PATH.
pub fn find_program(program: &Path, path: &OsStr) -> Option<PathBuf> {
    let mut places = std::env::split_paths(path).map(|folder| folder.join(program));
    std::path::absolute(places.find_map(os::executable_at)?).ok()
}

fn cannot_start(command: &Command) -> String {
    format!("cannot start {}", command.get_program().display())
}

/// `text` as one word of a POSIX shell.
pub fn shell_word(text: &str) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "/._-+:,=".contains(c);
    if !text.is_empty() && text.chars().all(is_plain) {
        return text.to_owned();
    }
    format!("'{}'", text.replace('\'', r"'\''"))
}

/// `text` as one word of a Windows program's command line, by the rules of CommandLineToArgvW.
pub fn windows_word(text: &str) -> String {
    if !text.is_empty() && !text.contains([' ', '\t', '"']) {
        return text.to_owned();
    }
    // Backslashes are doubled only before a quote.
    let doubled = |part: &str| [part, &part[part.trim_end_matches('\\').len()..]].concat();
    format!("\"{}\"", Vec::from_iter(text.split('"').map(doubled)).join("\\\""))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_for_windows_keeps_its_spaces_quotes_and_backslashes() {
        let words = ["", r"C:\a\", r"my data\", r#"a\"b"#].map(windows_word);
        assert_eq!(words, [r#""""#, r"C:\a\", r#""my data\\""#, r#""a\\\"b""#]);
    }
}
