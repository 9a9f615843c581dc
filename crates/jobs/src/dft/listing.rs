//! The jobs in a folder, found without opening those that were never started.
//!
//! Whatever happens to such a job adds a file to its folder, and so changes the folder's stamp.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::job::Job;
use super::unrecorded::Unrecorded;
use super::{DftSettings, JobFolder, JobMolecules, JobStatus, JobSubject};
use system::lock::Locked;
use system::state::FileState;
use system::{files, paths};

/// The unstarted jobs as they were last seen. It only saves time, and may be deleted.
const INDEX: &str = ".written.json";

/// Where file times are coarse, a folder can change again within this time and keep its stamp.
const STAMP_RESOLUTION: Duration = Duration::from_secs(2);

#[derive(Deserialize, Serialize)]
struct UnstartedJob {
    stamp: String,
    subject: JobSubject,
}

/// What a job folder holds.
#[derive(Default)]
pub struct JobListing {
    folder: PathBuf,
    /// The jobs that have only their own file and their input, by name.
    unstarted: HashMap<String, UnstartedJob>,
    /// The other jobs.
    pub(super) opened: Vec<Job>,
    /// Files and folders that are no job.
    other_paths: Vec<PathBuf>,
    unrecorded: Unrecorded,
    /// Whether the folder's index differs from `unstarted`.
    is_index_stale: bool,
}

impl JobListing {
    /// Lists a folder, which need not exist, and updates its index. A damaged job is reported and left out.
    pub fn read(folder: &Path) -> Result<Self> {
        let listing = Self::read_without_writing(folder)?;
        if listing.is_index_stale
            && let Err(error) =
                files::replace(&folder.join(INDEX), serde_json::to_vec(&listing.unstarted)?)
        {
            // Someone who may only read the folder still gets the listing.
            log::debug!("{error:#}");
        }
        Ok(listing)
    }

    /// Lists a folder with what [`Self::catch_up`] would record. It writes nothing, and never takes the folder.
    pub fn observe(folder: &Path) -> Result<Self> {
        let mut listing = Self::read_without_writing(folder)?;
        let found = Unrecorded::find(&listing.folder, &listing.opened);
        // Asked last, since a command may have taken the folder and opened an attempt meanwhile.
        if !JobFolder::is_held(&listing.folder) {
            listing.unrecorded = found;
        }
        Ok(listing)
    }

    fn read_without_writing(folder: &Path) -> Result<Self> {
        if !folder.is_dir() {
            return Ok(Self::default());
        }
        let cannot_read = || format!("cannot read {}", folder.display());
        let mut listing =
            Self { folder: paths::canonical(folder).with_context(cannot_read)?, ..Self::default() };
        // An index that cannot be read is made anew.
        let mut known: HashMap<String, UnstartedJob> =
            files::read_record(&folder.join(INDEX)).ok().flatten().unwrap_or_default();
        let mut is_changed = false;
        for entry in listing.folder.read_dir().with_context(cannot_read)? {
            let entry = entry.with_context(cannot_read)?;
            let name = entry.file_name().to_string_lossy().into_owned();
            let state = FileState::of(&entry.path()).ok();
            let stamp = state.as_ref().map(FileState::stamp);
            match known.remove(&name).filter(|job| Some(&job.stamp) == stamp.as_ref()) {
                Some(job) => drop(listing.unstarted.insert(name, job)),
                None if name.starts_with('.') || name.ends_with(".part") => {}
                None => is_changed |= listing.open(name, entry.path(), state),
            }
        }
        Ok(Self { is_index_stale: is_changed || !known.is_empty(), ..listing })
    }

    /// Reads an entry that the index lacks, and says whether the index gains it.
    fn open(&mut self, name: String, path: PathBuf, state: Option<FileState>) -> bool {
        let job = if path.is_dir() { Job::open(&self.folder, &name) } else { Ok(None) };
        let job = job.inspect_err(|error| log::warn!("warning: {error:#}"));
        let is_settled = |state: &FileState| {
            state.is_stamped_folder() && !files::is_newer_than(&path, STAMP_RESOLUTION)
        };
        match (job, state.filter(is_settled)) {
            (Ok(Some(job)), Some(state)) if job.is_unstarted() => {
                let stamp = state.stamp();
                self.unstarted.insert(name, UnstartedJob { stamp, subject: job.spec.subject });
                return true;
            }
            (Ok(Some(job)), _) => self.opened.push(job),
            _ => self.other_paths.push(path),
        }
        false
    }

    /// The files and folders in which a result can be.
    pub fn paths_to_search(self) -> impl Iterator<Item = PathBuf> {
        self.opened.into_iter().map(|job| job.folder).chain(self.other_paths)
    }

    /// The molecules of the jobs that were asked for although their crystal is rejected.
    pub fn keys_of_rejected(&self) -> impl Iterator<Item = &String> {
        let unstarted = self.unstarted.values().map(|job| &job.subject);
        let subjects = unstarted.chain(self.opened.iter().map(|job| &job.spec.subject));
        subjects.filter(|subject| subject.is_of_rejected).map(|subject| &subject.molecule_key)
    }

    /// Every job, read whole.
    pub(super) fn into_jobs(mut self) -> Result<Vec<Job>> {
        for name in self.unstarted.keys() {
            self.opened.extend(Job::open(&self.folder, name)?);
        }
        self.opened.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(self.opened)
    }

    /// Records the attempts that have ended unseen, asking Slurm if need be, unless another xtalrho has the folder.
    pub fn catch_up(&self) -> Result<()> {
        if self.opened.iter().any(|job| job.open_attempt().is_some()) {
            match JobFolder::open(&self.folder) {
                Ok(locked) => locked.catch_up(&self.opened),
                Err(error) if error.is::<Locked>() => {}
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    /// Where each job stands by its files, in no order.
    pub fn statuses(
        self,
        molecules: &impl JobMolecules,
        settings: &DftSettings,
    ) -> impl Iterator<Item = Result<JobStatus>> {
        let Self { folder, unstarted, opened, unrecorded, .. } = self;
        let unstarted = unstarted
            .into_iter()
            .map(move |(name, job)| JobStatus::of_unstarted(&folder, name, job.subject, molecules));
        unstarted.chain(
            opened
                .into_iter()
                .map(move |job| JobStatus::given(&unrecorded, &job, molecules, settings)),
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::dft::JobGeometry;
    use crate::dft::job::JobSpec;

    #[test]
    fn a_written_job_is_not_opened_again_until_a_file_joins_it() {
        let folder = tempfile::tempdir().unwrap();
        let job = Job::create(folder.path(), JobSpec::water("A", JobGeometry::Crystal)).unwrap();
        let counts = || {
            let listing = JobListing::read(folder.path()).unwrap();
            (listing.unstarted.len(), listing.paths_to_search().count())
        };
        std::thread::sleep(STAMP_RESOLUTION);
        std::fs::write(folder.path().join(INDEX), "damaged").unwrap();
        assert_eq!(counts(), (1, 0));
        std::fs::write(job.file("job.json"), "never read").unwrap();
        assert_eq!(counts(), (1, 0));
        job.write_spec().unwrap();
        std::fs::write(job.file("wfx"), "").unwrap();
        assert_eq!(counts(), (0, 1));
    }
}
