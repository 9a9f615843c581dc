//! The job folder as a whole.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::job::Job;
use super::unrecorded::Unrecorded;
use system::lock::Lock;

const LOCK: &str = "jobs";

/// The job folder, held so that no other xtalrho starts jobs from it.
pub struct JobFolder {
    pub(super) path: PathBuf,
    pub(super) lock: Lock,
}

impl JobFolder {
    /// Takes the folder, which is made if need be. The error is a [`system::lock::Locked`] if another process has it.
    pub fn open(path: &Path) -> Result<Self> {
        let open = || {
            std::fs::create_dir_all(path)?;
            let path = system::paths::canonical(path)?;
            anyhow::Ok(Self { lock: Lock::take(&path.join(LOCK))?, path })
        };
        open().with_context(|| format!("cannot open {}", path.display()))
    }

    /// Whether some xtalrho has the folder.
    pub(super) fn is_held(path: &Path) -> bool {
        Lock::is_taken(&path.join(LOCK))
    }

    /// Records the end of every attempt that could not record its own. Work can go on if that fails.
    pub(super) fn catch_up(&self, jobs: &[Job]) {
        if let Err(error) = Unrecorded::find(&self.path, jobs).record(&self.path) {
            log::warn!("warning: cannot record which DFT jobs have ended: {error:#}");
        }
    }
}
