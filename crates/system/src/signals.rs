//! Stopping cleanly on a signal. On Windows, the C library turns Ctrl-C into SIGINT.

#[cfg_attr(unix, path = "signals/unix.rs")]
#[cfg_attr(windows, path = "signals/windows.rs")]
mod os;

use std::io;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::Result;
use libc::{SIGINT, SIGTERM, c_int};
use signal_hook::low_level::raise;

/// A flag that SIGINT, SIGTERM or a closed terminal sets, for work that can stop cleanly. A second SIGINT ends the process at once.
pub fn stop_on_signal() -> Result<Arc<AtomicBool>> {
    let stop = Arc::new(AtomicBool::new(false));
    os::end_on_sigint_once_set(stop.clone())?;
    for signal in [SIGINT, SIGTERM].into_iter().chain(os::hang_up_signal()) {
        signal_hook::flag::register(signal, stop.clone())?;
    }
    Ok(stop)
}

/// Discards the rest of stdin on another thread, and raises SIGTERM at its end, which shows that the parent is gone.
pub fn stop_at_end_of_stdin() {
    std::thread::spawn(|| {
        let _ = io::copy(&mut io::stdin(), &mut io::sink());
        raise(SIGTERM)
    });
}

/// Passes on a SIGINT that a library has caught.
pub fn raise_sigint() -> io::Result<()> {
    raise(SIGINT)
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
