//! Taking one attempt through an engine.

use std::ffi::OsStr;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::{ExitStatus, Stdio};
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Context, Result, bail, ensure};

use super::{Engine, EngineKind};
use crate::dft::attempt::{Attempt, AttemptEnd, EndKind, HEARTBEAT, LOG};
use crate::dft::basis::BasisCoverage;
use crate::dft::job::{Job, PYSCF_LOG, is_same_geometry};
use crate::dft::{driver, gaussian};
use chem::element::Element;
use formats::wavefunction;
use system::files;
use system::process::{self, ProcessEnd};

const PROGRESS_INTERVAL: Duration = Duration::from_secs(5);
const END_OF_BUDGET: &str = "stopped at the end of the budget";

impl Engine {
    /// Whether GFN2-xTB goes before Gaussian: it must for the xtb geometry, and it may to choose a conformer.
    fn begins_with_xtb(&self, job: &Job) -> Result<bool> {
        let has_choice = job.spec.xtb_minimum_a.is_none()
            && !job.spec.other_starts_a.is_empty()
            && job.attempts()?.len() == 1;
        Ok(self.kind == EngineKind::Gaussian
            && gaussian::edited_input(job)?.is_none()
            && (job.lacks_xtb_minimum() || (has_choice && self.xtb().check().is_ok())))
    }

    /// Runs an attempt and says how it ended. Only a good result leaves the attempt's folder.
    pub fn run(
        &self,
        job: &Job,
        attempt: &Attempt,
        budget: Option<&Range<Instant>>,
        stop: &AtomicBool,
    ) -> AttemptEnd {
        let start = Instant::now();
        let mut ending = self
            .compute(job, &attempt.folder, budget, stop)
            .unwrap_or_else(|error| AttemptEnd::new(EndKind::Failed, format!("{error:#}")));
        ending.engine = Some(self.name().to_owned());
        ending.wall_s = Some(start.elapsed().as_secs_f64());
        ending
    }

    fn compute(
        &self,
        job: &Job,
        folder: &Path,
        budget: Option<&Range<Instant>>,
        stop: &AtomicBool,
    ) -> Result<AttemptEnd> {
        let start = Instant::now();
        let limit = start + self.settings.time_limit()?;
        let deadline = budget.map_or(limit, |budget| budget.end.min(limit));
        let had_most_of_budget = budget.is_some_and(|b| start < b.start + (b.end - b.start) / 2);
        let mut job = job.clone();
        if self.begins_with_xtb(&job)? {
            match self.xtb().relax(&job, folder, deadline, stop)? {
                Ok(relaxed) => job = relaxed,
                Err(ending) if ending.kind == EndKind::TimedOut && deadline < limit => {
                    return Ok(AttemptEnd::new(EndKind::Stopped, END_OF_BUDGET));
                }
                // DFT need not agree with what GFN2-xTB made of the molecule.
                Err(ending) if ending.kind == EndKind::Failed && !job.lacks_xtb_minimum() => {
                    log::info!("{}: going on from the first conformer: {}", job.name, ending.cause);
                }
                Err(ending) => return Ok(ending),
            }
        }
        let job = &job;
        let first_positions_a = job.latest_positions_a()?;
        let (input, result, extension) = match self.kind {
            EngineKind::Gaussian => {
                (gaussian::attempt_input(job, &self.settings)?, format!("{}.wfx", job.name), "wfx")
            }
            EngineKind::Pyscf => {
                let symbols =
                    job.spec.elements.iter().filter_map(|symbol| Element::from_symbol(symbol));
                BasisCoverage::PYSCF.check(symbols)?;
                (driver::input(job, &self.settings)?, "wavefunction.part".into(), "molden")
            }
        };
        let (log, result) = (folder.join(LOG), folder.join(result));

        // The steps would make a nightly log too long.
        let progress_name = budget.is_none().then_some(job.name.as_str());
        let exit = match self.launch(&input, folder, deadline, progress_name, stop) {
            Ok(exit) => exit,
            Err(error) => return Ok(AttemptEnd::new(EndKind::NotStarted, format!("{error:#}"))),
        };
        let verdict = match self.kind {
            EngineKind::Gaussian => gaussian::check_log(job, &log),
            EngineKind::Pyscf => Ok(()),
        };
        let ending = match exit {
            ProcessEnd::Stopped => Ok(AttemptEnd::new(EndKind::Stopped, "stopped by a signal")),
            ProcessEnd::PastDeadline if deadline < limit => {
                let has_not_moved =
                    is_same_geometry(&first_positions_a, &job.latest_positions_a()?);
                Ok(if has_not_moved && had_most_of_budget {
                    let cause = "timed out with nothing to go on from; it needs more than nightly.hours or --hours";
                    AttemptEnd::new(EndKind::TimedOut, cause)
                } else {
                    AttemptEnd::new(EndKind::Stopped, END_OF_BUDGET)
                })
            }
            ProcessEnd::PastDeadline => {
                let hours = self.settings.time_limit_hours;
                Ok(AttemptEnd::new(EndKind::TimedOut, format!("timed out after {hours} h")))
            }
            ProcessEnd::Ended(status) if self.kind == EngineKind::Pyscf && !status.success() => {
                Ok(driver::failure(self.name(), status, &log))
            }
            ProcessEnd::Ended(status) => verdict
                .and_then(|()| self.check_exit(status, &log, &result))
                .and_then(|()| check_wavefunction(&result))
                .and_then(|()| set_earlier_logs_aside(job, folder))
                // The log goes first, so that a wavefunction is never read without it.
                .and_then(|()| files::publish(&log, &job.file(self.log_extension())))
                .and_then(|()| files::publish(&result, &job.file(extension)))
                .map(|()| AttemptEnd::new(EndKind::Finished, "")),
        };
        // Whatever is still here is not a result.
        let _ = std::fs::remove_file(result);
        ending
    }

    /// Runs the engine on `input`, and logs the steps under `progress_name`. An error is the machine's fault, and any job would meet it.
    fn launch(
        &self,
        input: &str,
        folder: &Path,
        deadline: Instant,
        progress_name: Option<&str>,
        stop: &AtomicBool,
    ) -> Result<ProcessEnd> {
        let scratch = self.scratch()?;
        let log = folder.join(LOG);
        let output = files::create(&log)?;
        let mut command = self.command();
        command.current_dir(folder).stdout(output.try_clone()?).stderr(output.try_clone()?);
        match self.kind {
            EngineKind::Gaussian => {
                gaussian::prepare(&mut command, folder, input)?;
                command.env("GAUSS_SCRDIR", scratch.path());
            }
            EngineKind::Pyscf => {
                driver::prepare(&mut command, folder, input)?;
                command.stdin(Stdio::null()).env("PYSCF_TMPDIR", scratch.path());
                command.env("OMP_NUM_THREADS", self.settings.cores.to_string());
            }
        }
        let (mut last_heartbeat, mut last_progress, mut last_step) =
            (Instant::now(), Instant::now(), None);
        let heartbeat = || {
            if let Some(name) =
                progress_name.filter(|_| last_progress.elapsed() >= PROGRESS_INTERVAL)
            {
                last_progress = Instant::now();
                if let Some(step) =
                    driver::last_step(&log).filter(|step| last_step.as_ref() != Some(step))
                {
                    log::info!("{name}: {}", last_step.insert(step));
                }
            }
            if last_heartbeat.elapsed() >= HEARTBEAT {
                last_heartbeat = Instant::now();
                if let Err(error) = output.set_modified(SystemTime::now()) {
                    log::warn!("warning: cannot touch {}: {error}", log.display());
                }
            }
        };
        let exit = process::supervise(&mut command, deadline, stop, heartbeat)?;
        gaussian::gather_output(folder, &output)?;
        match exit {
            ProcessEnd::Ended(status) if process::could_not_start(status) => {
                let last_line = files::last_lines(&log).pop().unwrap_or_default();
                bail!("{} could not start ({status}): {last_line}", self.name())
            }
            ProcessEnd::Ended(status) if self.kind == EngineKind::Gaussian && !status.success() => {
                gaussian::check_revision(input, &files::read(&log)?.unwrap_or_default())?;
                Ok(ProcessEnd::Ended(status))
            }
            exit => Ok(exit),
        }
    }

    fn log_extension(&self) -> &'static str {
        match self.kind {
            EngineKind::Gaussian => "log",
            EngineKind::Pyscf => PYSCF_LOG,
        }
    }

    fn check_exit(&self, status: ExitStatus, log: &Path, result: &Path) -> Result<()> {
        let last_line = files::last_lines(log).pop().unwrap_or_default();
        ensure!(status.success(), "{} failed ({status}): {last_line}", self.name());
        ensure!(result.is_file(), "{} ended without writing {}", self.name(), result.display());
        Ok(())
    }

    /// A folder for scratch files that goes away with the attempt, in the place that the site chose.
    fn scratch(&self) -> Result<tempfile::TempDir> {
        let own = if self.kind == EngineKind::Gaussian { "GAUSS_SCRDIR" } else { "PYSCF_TMPDIR" };
        let mut chosen =
            [own, "TMPDIR"].into_iter().filter_map(|name| self.environment.get(OsStr::new(name)));
        let parent =
            chosen.find(|path| !path.is_empty()).map_or_else(std::env::temp_dir, PathBuf::from);
        tempfile::tempdir_in(&parent)
            .with_context(|| format!("cannot make a scratch folder in {}", parent.display()))
    }
}

/// A full disk can cut a wavefunction short without the engine noticing. Such a file is kept for inspection.
fn check_wavefunction(path: &Path) -> Result<()> {
    let Err(error) = wavefunction::read(&files::read(path)?.unwrap_or_default()) else {
        return Ok(());
    };
    files::publish(path, &path.with_extension("unreadable"))?;
    bail!("its wavefunction cannot be read: {error}")
}

/// The log of a run by hand that failed would be taken for the log of this result.
fn set_earlier_logs_aside(job: &Job, folder: &Path) -> Result<()> {
    job.gaussian_logs().try_for_each(|log| {
        let aside = folder.join("earlier").with_extension(log.extension().unwrap_or_default());
        files::publish(&log, &aside)
    })
}
