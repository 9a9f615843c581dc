use std::mem::MaybeUninit;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::{io, ptr};

use anyhow::Result;
use libc::{SIGHUP, SIGINT, SIGTERM, c_int};
use signal_hook::low_level::raise;

/// A flag that SIGINT, SIGTERM or SIGHUP sets, for work that can stop cleanly. A second SIGINT ends the process at once.
pub fn stop_on_signal() -> Result<Arc<AtomicBool>> {
    let stop = Arc::new(AtomicBool::new(false));
    signal_hook::flag::register_conditional_default(SIGINT, stop.clone())?;
    // Under nohup, SIGHUP must stay ignored.
    let is_ignored = action(SIGHUP).is_some_and(|action| action.sa_sigaction == libc::SIG_IGN);
    for signal in [SIGINT, SIGTERM].into_iter().chain((!is_ignored).then_some(SIGHUP)) {
        signal_hook::flag::register(signal, stop.clone())?;
    }
    Ok(stop)
}

/// Passes on a SIGINT that a library has caught.
pub fn raise_sigint() -> io::Result<()> {
    raise(SIGINT)
}

pub fn raise_sigterm() -> io::Result<()> {
    raise(SIGTERM)
}

/// What SIGINT does, which is restored when this is dropped.
pub struct SavedAction(libc::sigaction);

impl SavedAction {
    pub fn of_sigint() -> Option<Self> {
        action(SIGINT).map(Self)
    }

    pub fn handler(&self) -> (usize, c_int) {
        (self.0.sa_sigaction, self.0.sa_flags)
    }
}

impl Drop for SavedAction {
    fn drop(&mut self) {
        // SAFETY: this is the action that the system reported for the same signal.
        unsafe { libc::sigaction(SIGINT, &self.0, ptr::null_mut()) };
    }
}

fn action(signal: c_int) -> Option<libc::sigaction> {
    let mut action = MaybeUninit::zeroed();
    // SAFETY: with no new action the call only writes to `action`, for which zeros are valid too.
    unsafe {
        (libc::sigaction(signal, ptr::null(), action.as_mut_ptr()) == 0)
            .then(|| action.assume_init())
    }
}
