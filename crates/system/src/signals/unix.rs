use std::mem::MaybeUninit;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::{io, ptr};

use libc::{SIGHUP, SIGINT, c_int};

pub fn end_on_sigint_once_set(flag: Arc<AtomicBool>) -> io::Result<()> {
    signal_hook::flag::register_conditional_default(SIGINT, flag).map(drop)
}

/// Under nohup, SIGHUP must stay ignored.
pub fn hang_up_signal() -> Option<c_int> {
    let is_ignored = action(SIGHUP).is_some_and(|action| action.sa_sigaction == libc::SIG_IGN);
    (!is_ignored).then_some(SIGHUP)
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
