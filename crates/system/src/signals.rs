//! Stopping cleanly on a signal. On Windows, Ctrl-C stands for SIGINT.

#[cfg_attr(unix, path = "signals/unix.rs")]
#[cfg_attr(windows, path = "signals/windows.rs")]
mod os;

use std::io;
use std::sync::{Mutex, PoisonError};

use libc::c_int;

pub use self::os::{raise_sigint, stop_on_signal};

/// Discards the rest of stdin on another thread, and raises SIGTERM at its end, which shows that the parent is gone.
pub fn stop_at_end_of_stdin() {
    std::thread::spawn(|| {
        let _ = io::copy(&mut io::stdin(), &mut io::sink());
        os::raise_sigterm()
    });
}

/// Runs work that replaces the handler of SIGINT, on one thread at a time, and then restores the handler and its flags.
pub fn keeping_sigint_action<T>(work: impl FnOnce() -> T) -> T {
    static LOCK: Mutex<()> = Mutex::new(());
    let _guard = LOCK.lock().unwrap_or_else(PoisonError::into_inner);
    let _saved = os::SavedAction::of_sigint();
    work()
}

/// The handler of SIGINT and its flags, outside any work that replaces them.
pub fn sigint_handler() -> Option<(usize, c_int)> {
    keeping_sigint_action(|| os::SavedAction::of_sigint().map(|saved| saved.handler()))
}
