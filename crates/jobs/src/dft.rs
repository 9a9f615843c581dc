//! DFT jobs: writing them, and running them here or on Slurm.
//!
//! The job folder holds the whole state, because compute nodes never open the database.

mod attempt;
mod basis;
mod driver;
mod engine;
mod folder;
mod gaussian;
mod job;
mod listing;
mod local;
mod plan;
mod settings;
mod slurm;
mod starts;
mod status;
mod unrecorded;
mod xtb;

use std::path::Path;

use anyhow::Result;

pub use self::basis::BasisCoverage;
pub(crate) use self::engine::Engine;
pub use self::folder::JobFolder;
pub use self::job::JobSubject;
pub use self::listing::JobListing;
pub use self::local::run_here;
pub use self::plan::{
    Budget, EmbeddingFailures, Plan, PlannedJob, Reuse, embedding_failures, plan,
};
pub use self::settings::{DftSettings, EngineChoice, JobGeometry, SlurmSettings};
pub use self::slurm::{check_slurm_can_exist, release, run_task, submit, wait_for_slurm};
pub use self::status::{JobState, JobStatus, tally};
pub use self::xtb::write_xtb_inputs;
use chem::molecule::{Conformer, Molecule};
use system::files;

/// The molecules that jobs are for, and the results collected for them.
pub trait JobMolecules {
    /// Whether the molecule still calls for DFT.
    fn wants(&self, subject: &JobSubject) -> Result<bool>;
    /// Whether a result has been collected, beside which this job would add nothing.
    fn has_result(&self, subject: &JobSubject) -> Result<bool>;
    /// Every given geometry that the job could start from. A new job takes the first.
    fn conformers(&self, subject: &JobSubject) -> Result<Vec<Conformer>>;
    /// The molecule to build conformers of, where no geometry is given.
    fn molecule(&self, molecule_key: &str) -> Result<Molecule>;
    /// What was made of a job's file, unless it is new or has changed since.
    fn verdict_on(&self, file: &Path) -> Result<Option<String>>;
}
