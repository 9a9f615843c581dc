use std::io;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use libc::{SIG_ERR, SIG_IGN, SIGINT, c_int, sighandler_t};
use windows_sys::Win32::Foundation::STATUS_CONTROL_C_EXIT;

/// The C library's own way would exit with 3, which says that DFT jobs have failed.
pub fn end_on_sigint_once_set(flag: Arc<AtomicBool>) -> io::Result<()> {
    signal_hook::flag::register_conditional_shutdown(SIGINT, STATUS_CONTROL_C_EXIT, flag).map(drop)
}

/// Ctrl-Break raises it too.
pub fn hang_up_signal() -> Option<c_int> {
    Some(signal_hook::consts::SIGBREAK)
}

/// What SIGINT does, which is restored when this is dropped.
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
