use std::os::windows::io::AsRawHandle;
use std::os::windows::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus};

use anyhow::{Context, Result};
use win32job::{ExtendedLimitInfo, Job};
use windows_sys::Win32::Foundation::{
    STATUS_CONTROL_C_EXIT, STATUS_DLL_INIT_FAILED, STATUS_DLL_NOT_FOUND,
    STATUS_ENTRYPOINT_NOT_FOUND, STATUS_INVALID_IMAGE_FORMAT,
};
use windows_sys::Win32::System::Threading::CREATE_NEW_PROCESS_GROUP;

use super::cannot_start;

/// What cmd exits with for a command that it does not know.
const UNKNOWN_COMMAND: i32 = 9009;

/// As on Linux and macOS. Windows gives a main thread 1 MiB.
const MAIN_STACK_BYTES: usize = 8 << 20;

/// Processes that die when this is dropped, or when xtalrho dies in any way: a job object that only xtalrho holds.
pub struct ProcessGroup {
    _job: Job,
}

impl ProcessGroup {
    /// Starts `command` in a new group, where Ctrl-C does not reach it.
    pub fn start(command: &mut Command) -> Result<(Self, Child)> {
        let job = Job::create_with_limit_info(ExtendedLimitInfo::new().limit_kill_on_job_close())?;
        let child = command.creation_flags(CREATE_NEW_PROCESS_GROUP).spawn();
        let mut child = child.with_context(|| cannot_start(command))?;
        // One that has ended already cannot join.
        if let Err(error) = job.assign_process(child.as_raw_handle() as isize)
            && child.try_wait()?.is_none()
        {
            child.kill()?;
            return Err(error).with_context(|| cannot_start(command));
        }
        Ok((Self { _job: job }, child))
    }
}

pub fn was_asked_to_stop(status: ExitStatus) -> bool {
    status.code() == Some(STATUS_CONTROL_C_EXIT)
}

/// Whether cmd or the loader could not start the program.
pub fn could_not_start(status: ExitStatus) -> bool {
    matches!(
        status.code(),
        Some(
            UNKNOWN_COMMAND
                | STATUS_DLL_INIT_FAILED
                | STATUS_DLL_NOT_FOUND
                | STATUS_ENTRYPOINT_NOT_FOUND
                | STATUS_INVALID_IMAGE_FORMAT
        )
    )
}

/// The extension says what is a program, and may be left out.
pub fn executable_at(file: PathBuf) -> Option<PathBuf> {
    let with = |ending| match file.extension() {
        Some(given) if given.eq_ignore_ascii_case(ending) => file.clone(),
        _ => file.with_added_extension(ending),
    };
    ["exe", "bat", "cmd"].into_iter().map(with).find(|file| file.is_file())
}

/// Runs a command's work with the stack that a main thread has on Linux.
pub fn with_main_stack<T: Send>(work: impl FnOnce() -> T + Send) -> std::io::Result<T> {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(MAIN_STACK_BYTES);
        let outcome = thread.spawn_scoped(scope, work)?.join();
        Ok(outcome.unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}

#[cfg(test)]
mod tests {
    use std::io::Read;
    use std::sync::atomic::AtomicBool;
    use std::time::{Duration, Instant};

    use super::*;
    use crate::process::{ProcessEnd, supervise};

    #[test]
    fn a_program_past_its_deadline_dies_with_all_that_it_started() {
        let (mut reader, writer) = std::io::pipe().unwrap();
        // The inner cmd would echo as soon as its input ends.
        let (input, keep_open) = std::io::pipe().unwrap();
        let mut command = Command::new("cmd");
        command.raw_arg(r#"/d /c cmd /d /c "set /p never=& echo survived""#);
        command.stdin(input).stdout(writer);
        let deadline = Instant::now() + Duration::from_secs(3);
        let exit = supervise(&mut command, deadline, &AtomicBool::new(false), || ()).unwrap();
        drop((command, keep_open));
        let mut printed = String::new();
        reader.read_to_string(&mut printed).unwrap();
        assert_eq!((exit, printed.as_str()), (ProcessEnd::PastDeadline, ""));
    }

    #[test]
    fn work_has_more_stack_than_windows_gives() {
        let fill = || std::hint::black_box(&mut [1u8; 3 << 20]).len();
        assert_eq!(with_main_stack(fill).unwrap(), 3 << 20);
    }
}
