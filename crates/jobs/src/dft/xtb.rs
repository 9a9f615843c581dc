//! The GFN2-xTB minimum for Gaussian, which needs tblite but not PySCF.

use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;

use super::attempt::{AttemptEnd, Claim, EndKind, LOG};
use super::job::Job;
use super::settings::PYTHON;
use super::{DftSettings, JobFolder, driver, files, gaussian};
use system::environment::{self, Environment};
use system::process::{self, ProcessEnd};

/// What the driver prints, with the minimum as its last line.
const STDOUT: &str = "xtb.txt";

/// tblite, in the Python of the settings.
pub struct Xtb<'a> {
    pub settings: &'a DftSettings,
    pub environment: &'a Environment,
}

impl Xtb<'_> {
    fn python(&self) -> Command {
        environment::command(self.settings.python_program(), self.environment)
    }

    /// Fails, saying what to install, unless it is there.
    pub fn check(&self) -> Result<()> {
        driver::check(self.python(), "--check-xtb").with_context(|| {
            format!("the xtb geometry needs tblite; `{PYTHON} -m pip install tblite` installs it, and dft.python names the Python that has it")
        })
    }

    /// Finds the minimum in `folder`, and keeps it in the job's file and input. Else gives the end of the attempt.
    pub fn relax(
        &self,
        job: &Job,
        folder: &Path,
        deadline: Instant,
        stop: &AtomicBool,
    ) -> Result<Result<Job, AttemptEnd>> {
        let create = |name| files::create(&folder.join(name));
        let mut command = self.python();
        driver::prepare(&mut command, folder, &driver::input(job, self.settings)?)?;
        command.arg("--xtb").current_dir(folder).stdin(Stdio::null());
        command.stdout(create(STDOUT)?).stderr(create(LOG)?).env("OMP_NUM_THREADS", "1");
        let failure = match process::supervise(&mut command, deadline, stop, || ())? {
            ProcessEnd::Ended(status) if status.success() => {
                let printed = files::read(&folder.join(STDOUT))?.unwrap_or_default();
                let minimum_a: Vec<[f64; 3]> =
                    serde_json::from_str(printed.lines().last().unwrap_or_default())
                        .context("GFN2-xTB printed no geometry")?;
                ensure!(minimum_a.len() == job.spec.elements.len(), "GFN2-xTB printed other atoms");
                let mut job = job.clone();
                job.spec.xtb_minimum_a = Some(minimum_a);
                job.write_spec()?;
                gaussian::write_input(&job, self.settings)?;
                return Ok(Ok(job));
            }
            ProcessEnd::Ended(status) => driver::failure("tblite", status, &folder.join(LOG)),
            ProcessEnd::Stopped => AttemptEnd::new(EndKind::Stopped, "stopped by a signal"),
            ProcessEnd::PastDeadline => AttemptEnd::new(EndKind::TimedOut, "GFN2-xTB timed out"),
        };
        Ok(Err(failure))
    }
}

/// Gives each job at the xtb geometry its Gaussian input, so that it can be run by hand. A failure is an attempt.
pub fn write_xtb_inputs(
    job_folder: &JobFolder,
    jobs: &[&Job],
    settings: &DftSettings,
    stop: &AtomicBool,
) -> Result<()> {
    let jobs = Vec::from_iter(jobs.iter().filter(|job| job.lacks_xtb_minimum()));
    if jobs.is_empty() {
        return Ok(());
    }
    let environment = &settings.environment_from(environment::current())?;
    let xtb = Xtb { settings, environment };
    xtb.check()?;
    log::info!("molecules to relax with GFN2-xTB: {}", jobs.len());
    jobs.par_iter().filter(|_| !stop.load(Ordering::Relaxed)).try_for_each(|job| {
        let folder = tempfile::tempdir_in(&job_folder.path)?;
        match xtb.relax(job, folder.path(), Instant::now() + settings.time_limit()?, stop)? {
            Err(ending) if ending.kind.is_failure() => {
                let attempt = job.claim(Claim::here())?;
                files::publish(&folder.path().join(LOG), &attempt.folder.join(LOG))?;
                attempt.end(&ending)
            }
            _ => Ok(()),
        }
    })
}
