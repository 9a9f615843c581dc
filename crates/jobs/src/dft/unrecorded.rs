//! What has become of the open attempts, where their files do not say it yet.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::attempt::{Attempt, AttemptEnd, Claim, EndKind};
use super::job::Job;
use super::slurm;

#[derive(Default)]
pub(super) struct Unrecorded {
    /// By the folder of the attempt.
    ends: HashMap<PathBuf, (Attempt, AttemptEnd)>,
    /// Why each batch in Slurm's queue waits. It is empty when there is nothing to say.
    pub waits: BTreeMap<String, String>,
}

impl Unrecorded {
    /// Asks Slurm if need be. The answer is true only if no other xtalrho holds `queue`.
    pub fn find(queue: &Path, jobs: &[Job]) -> Self {
        let (mut found, mut on_slurm) = (Self::default(), Vec::new());
        for job in jobs {
            // A job whose records are damaged stands as failed, with the cause.
            let Some(attempt) = job.open_attempt() else { continue };
            // A local attempt holds the lock for as long as it lives.
            let ending = match &attempt.claim {
                Some(Claim::Slurm(task)) => {
                    on_slurm.push((task.clone(), attempt));
                    continue;
                }
                _ if attempt.is_running_elsewhere() => continue,
                _ if job.wavefunction().is_some() => AttemptEnd::new(EndKind::Finished, ""),
                Some(Claim::Local { host }) => {
                    AttemptEnd::new(EndKind::Lost, format!("xtalrho was killed on {host}"))
                }
                None => {
                    AttemptEnd::new(EndKind::Withdrawn, "xtalrho was killed before the job began")
                }
            };
            found.add_end(&attempt, ending);
        }
        if let Err(error) = slurm::find_ended_attempts(queue, &on_slurm, &mut found) {
            log::warn!("warning: cannot tell which DFT jobs have ended: {error:#}");
        }
        found
    }

    pub fn add_end(&mut self, attempt: &Attempt, ending: AttemptEnd) {
        self.ends.insert(attempt.folder.clone(), (attempt.clone(), ending));
    }

    /// If the attempt has recorded an end meanwhile, that one stands.
    pub fn complete(&self, attempt: &mut Attempt) {
        let found = || self.ends.get(&attempt.folder).map(|(_, ending)| ending.clone());
        attempt.ending = attempt.ending.take().or_else(found);
    }

    pub fn record(&self, queue: &Path) -> Result<()> {
        self.ends.values().try_for_each(|(attempt, ending)| attempt.end(ending))?;
        slurm::record_waits(queue, &self.waits)
    }
}
