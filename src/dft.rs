//! The bridge from the store to the DFT jobs: which molecules are wanted, and what has been collected.
//!
//! The job folder holds the whole state. The `dft_jobs` table is a copy of it for queries.

pub mod at_once;
mod selection;
mod work;

use std::path::Path;

use anyhow::{Context, Result};

pub use self::selection::JobSelection;
pub use self::work::{Venue, refresh, start, write};
use crate::config::Config;
use crate::isomers::stored_molecule;
use chem::molecule::{Conformer, Molecule};
use jobs::dft::{
    EmbeddingFailures, JobGeometry, JobListing, JobMolecules, JobStatus, JobSubject,
    embedding_failures,
};
use store::{DftJobRow, NoteTopic, QcOutcome, Store};
use system::state::FileState;

/// Jobs looked up in one transaction: enough to spread its cost, and too few to hold up a writer.
const JOBS_AT_ONCE: usize = 256;

/// What the job folder holds.
pub struct Survey {
    /// By name.
    pub statuses: Vec<JobStatus>,
    unembedded: EmbeddingFailures,
}

/// The molecules of a database, as its jobs ask about them.
struct StoredMolecules<'a>(&'a Store);

impl JobMolecules for StoredMolecules<'_> {
    fn wants(&self, subject: &JobSubject) -> Result<bool> {
        for key in subject.keys() {
            if self.0.is_wanted_molecule(key, subject.is_of_rejected)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn has_result(&self, subject: &JobSubject) -> Result<bool> {
        self.0.has_surface(&subject.molecule_key, &subject.level, subject.geometry.geometry())
    }

    fn conformers(&self, subject: &JobSubject) -> Result<Vec<Conformer>> {
        self.0.conformers_of(&subject.molecule_key, subject.geometry == JobGeometry::Crystal)
    }

    fn molecule(&self, molecule_key: &str) -> Result<Molecule> {
        let molecule =
            self.0.first_candidate_smiles(molecule_key)?.map(|smiles| stored_molecule(&smiles));
        molecule.transpose()?.flatten().context("a run changed the entries or candidates meanwhile")
    }

    fn verdict_on(&self, file: &Path) -> Result<Option<String>> {
        let Ok(state) = FileState::of(file) else { return Ok(None) };
        Ok(self.0.qc_outcome(&self.0.stored_path(file), &state.stamp())?.map(
            |outcome| match outcome {
                QcOutcome::Unrecognised => "it is empty or in no known format".to_owned(),
                QcOutcome::Judged(status, detail) => format!("{status}, {detail}"),
            },
        ))
    }
}

/// Where every job stands by its files alone.
pub fn last_known(store: &Store, config: &Config) -> Result<Vec<JobStatus>> {
    statuses(JobListing::read(&config.dft_folder())?, store, config)
}

/// Where every job stands, after asking Slurm about those that it was given.
pub fn survey(store: &Store, config: &Config) -> Result<Survey> {
    let listing = JobListing::read(&config.dft_folder())?;
    listing.catch_up()?;
    let unembedded = embedding_failures(&config.dft_folder())?;
    Ok(Survey { statuses: statuses(listing, store, config)?, unembedded })
}

/// The statuses of [`survey`], for a reader: it writes nothing, and keeps no command from the job folder.
pub fn observe(store: &Store, config: &Config) -> Result<Vec<JobStatus>> {
    statuses(JobListing::observe(&config.dft_folder())?, store, config)
}

fn statuses(listing: JobListing, store: &Store, config: &Config) -> Result<Vec<JobStatus>> {
    let molecules = StoredMolecules(store);
    let (mut rest, mut all) = (listing.statuses(&molecules, &config.dft), Vec::new());
    loop {
        let some: Vec<_> = store.snapshot(|| rest.by_ref().take(JOBS_AT_ONCE).collect())?;
        if some.is_empty() {
            all.sort_unstable_by(|a: &JobStatus, b| a.name.cmp(&b.name));
            return Ok(all);
        }
        all.extend(some);
    }
}

/// Copies the state of the jobs into `dft_jobs`. `store` must be open for writing.
pub fn record(store: &Store, Survey { statuses, unembedded }: &Survey) -> Result<()> {
    let notes = unembedded.iter().map(|(key, cause)| (key.clone(), format!("no DFT job: {cause}")));
    store.replace_candidate_notes(NoteTopic::Conformer, &notes.collect())?;
    let rows = statuses.iter().map(|status| DftJobRow {
        job: &status.name,
        molecule_key: &status.subject.molecule_key,
        identifier: &status.subject.identifier,
        level: status.subject.level.name(),
        geometry: status.subject.geometry.geometry().name(),
        state: status.state.name(),
        attempts: status.attempts.len() as i64,
        engine: status.last_end().and_then(|end| end.engine.as_deref()),
        wall_s: status.last_end().and_then(|end| end.wall_s),
        slurm_job: status.slurm_job(),
        cause: status.cause.as_deref(),
        input: store.stored_path(&status.input),
    });
    store.replace_dft_jobs(&Vec::from_iter(rows))
}
