//! The job folder, read for each page unless it is large.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use anyhow::Result;
use jobs::dft::{JobState, JobStatus};
use store::Store;

use crate::config::Config;
use crate::dft;

/// A survey that takes no longer than this is never used twice.
const QUICK: Duration = Duration::from_millis(250);

/// A slower one is used for so many times as long as it took, so that paging through a list is quick.
const REUSE_FACTOR: u32 = 20;
const LONGEST_REUSE: Duration = Duration::from_secs(60);

pub struct Survey {
    /// Those that need attention first, and then by name.
    pub jobs: Vec<JobStatus>,
    ended: Instant,
    took: Duration,
}

impl Survey {
    fn of(store: &Store, config: &Config) -> Result<Self> {
        let start = Instant::now();
        let mut jobs = dft::observe(store, config)?;
        jobs.sort_by_key(|job| match job.state {
            JobState::Running => 0,
            JobState::Failed => 1,
            JobState::Submitted | JobState::Finished => 2,
            JobState::Ready => 3,
            JobState::Done | JobState::Unneeded => 4,
        });
        Ok(Self { jobs, ended: Instant::now(), took: start.elapsed() })
    }

    pub fn age(&self) -> Duration {
        self.ended.elapsed()
    }

    /// The jobs of a molecule, and of the isomer that stands for it.
    pub fn jobs_of(&self, store: &Store, molecule_key: &str) -> Result<Vec<&JobStatus>> {
        let computed_key = store.computed_key(molecule_key)?;
        let is_its = |job: &&JobStatus| {
            job.subject.keys().any(|key| key == molecule_key || *key == computed_key)
        };
        Ok(self.jobs.iter().filter(is_its).collect())
    }
}

#[derive(Default)]
pub struct SurveyCache(Mutex<Option<Arc<Survey>>>);

impl SurveyCache {
    pub fn current(&self, store: &Store, config: &Config) -> Result<Arc<Survey>> {
        let mut last = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let is_of_use = |it: &Arc<Survey>| {
            it.took > QUICK && it.age() < LONGEST_REUSE.min(it.took * REUSE_FACTOR)
        };
        let survey = match last.take().filter(is_of_use) {
            Some(survey) => survey,
            None => Arc::new(Survey::of(store, config)?),
        };
        Ok(Arc::clone(last.insert(survey)))
    }
}
