use std::io;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use anyhow::{Result, ensure};
use libc::{SIG_ERR, SIG_IGN, SIGINT, c_int, sighandler_t};
use windows_sys::Win32::Foundation::{STATUS_CONTROL_C_EXIT, TRUE};
use windows_sys::Win32::System::Console::{CTRL_BREAK_EVENT, CTRL_C_EVENT, SetConsoleCtrlHandler};
use windows_sys::core::BOOL;

/// How long Windows waits for a program whose console is closed.
const CLOSING_TIME: Duration = Duration::from_secs(5);

static STOP: OnceLock<Arc<AtomicBool>> = OnceLock::new();

/// A flag that Ctrl-C or a closed console sets, for work that can stop cleanly. A second Ctrl-C ends the process at once.
pub fn stop_on_signal() -> Result<Arc<AtomicBool>> {
    let stop = STOP.get_or_init(Arc::default).clone();
    // SAFETY: the handler is a plain function, which Windows calls on a thread of its own.
    ensure!(
        unsafe { SetConsoleCtrlHandler(Some(on_event), TRUE) } != 0,
        io::Error::last_os_error()
    );
    Ok(stop)
}

extern "system" fn on_event(event: u32) -> BOOL {
    let is_key = matches!(event, CTRL_C_EVENT | CTRL_BREAK_EVENT);
    ask_to_stop(is_key);
    if !is_key {
        // The process is ended as soon as this returns.
        std::thread::sleep(CLOSING_TIME);
    }
    TRUE
}

/// Sets the flag. If no work watches it, or if the user insists, the process ends.
fn ask_to_stop(is_by_key: bool) {
    if STOP.get().is_none_or(|stop| stop.swap(true, Ordering::Relaxed) && is_by_key) {
        std::process::exit(STATUS_CONTROL_C_EXIT);
    }
}

/// Passes on a Ctrl-C that a library has caught.
pub fn raise_sigint() -> io::Result<()> {
    ask_to_stop(true);
    Ok(())
}

pub fn raise_sigterm() -> io::Result<()> {
    ask_to_stop(false);
    Ok(())
}

/// What the C library does on Ctrl-C, which is restored when this is dropped.
pub struct SavedAction(sighandler_t);

impl SavedAction {
    pub fn of_sigint() -> Option<Self> {
        // SAFETY: the handler is shown only by replacing it, and is put back at once.
        unsafe {
            let handler = libc::signal(SIGINT, SIG_IGN);
            (handler != SIG_ERR as sighandler_t).then(|| {
                libc::signal(SIGINT, handler);
                Self(handler)
            })
        }
    }

    /// There are no flags.
    pub fn handler(&self) -> (usize, c_int) {
        (self.0, 0)
    }
}

impl Drop for SavedAction {
    fn drop(&mut self) {
        // SAFETY: this is the handler that the C library reported for the same signal.
        unsafe { libc::signal(SIGINT, self.0) };
    }
}
