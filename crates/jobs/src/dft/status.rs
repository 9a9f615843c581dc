//! Where a job stands, judged from its files and from what has been collected.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;

use super::attempt::{Attempt, AttemptEnd, Claim, EndKind, LOG, failures, is_given_up};
use super::gaussian::WINDOWS_OUTPUT;
use super::job::{GAUSSIAN_LOGS, Job, PYSCF_LOG};
use super::unrecorded::Unrecorded;
use super::{DftSettings, JobMolecules, JobSubject, files, slurm};

/// A log that has not grown for this long is taken to be from a run that died.
const STALE_LOG_AGE: Duration = Duration::from_secs(2 * 3600);

/// What is next for a job.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum JobState {
    /// It can be run or submitted.
    Ready,
    /// Slurm has it, waiting or running.
    Submitted,
    /// `dft run` is running it, or the user is.
    Running,
    /// Its wavefunction waits for the next `run`.
    Finished,
    /// The molecule has its surface result.
    Done,
    /// Its attempts are used up, or its result was refused.
    Failed,
    /// No accepted entry or candidate has its molecule.
    Unneeded,
}

impl JobState {
    /// The state of a job that has nothing left to do, whatever its files say.
    fn without_need(subject: &JobSubject, molecules: &impl JobMolecules) -> Result<Option<Self>> {
        if molecules.has_result(subject)? {
            return Ok(Some(Self::Done));
        }
        Ok((!molecules.wants(subject)?).then_some(Self::Unneeded))
    }

    /// The name in `dft_jobs`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Ready => "ready",
            Self::Submitted => "submitted",
            Self::Running => "running",
            Self::Finished => "finished",
            Self::Done => "done",
            Self::Failed => "failed",
            Self::Unneeded => "unneeded",
        }
    }
}

#[derive(Debug)]
pub struct JobStatus {
    /// That of its folder and files.
    pub name: String,
    pub subject: JobSubject,
    /// Its Gaussian input.
    pub input: PathBuf,
    pub attempts: Vec<Attempt>,
    /// What is next for it.
    pub state: JobState,
    /// Of its last failure, or of its long wait on Slurm.
    pub cause: Option<String>,
}

impl JobStatus {
    /// That of a job in `queue` that was never started.
    pub(super) fn of_unstarted(
        queue: &Path,
        name: String,
        subject: JobSubject,
        molecules: &impl JobMolecules,
    ) -> Result<Self> {
        let state = JobState::without_need(&subject, molecules)?.unwrap_or(JobState::Ready);
        let input = queue.join(&name).join(format!("{name}.gjf"));
        Ok(Self { name, subject, input, attempts: Vec::new(), state, cause: None })
    }

    /// That of a job now.
    pub fn of(job: &Job, molecules: &impl JobMolecules, settings: &DftSettings) -> Result<Self> {
        Self::given(&Unrecorded::default(), job, molecules, settings)
    }

    /// That of a job, once `unrecorded` is recorded.
    pub(super) fn given(
        unrecorded: &Unrecorded,
        job: &Job,
        molecules: &impl JobMolecules,
        settings: &DftSettings,
    ) -> Result<Self> {
        let subject = &job.spec.subject;
        let status = |attempts, state, cause| {
            let (name, subject, input) = (job.name.clone(), subject.clone(), job.file("gjf"));
            Ok(Self { name, subject, input, attempts, state, cause })
        };
        let mut attempts = match job.attempts() {
            Ok(attempts) => attempts,
            Err(error) => return status(Vec::new(), JobState::Failed, Some(format!("{error:#}"))),
        };
        attempts.iter_mut().for_each(|attempt| unrecorded.complete(attempt));
        let mut endings = attempts.iter().rev().filter_map(|attempt| attempt.ending.as_ref());
        let last_cause = endings.next().map(|end| end.cause.clone()).filter(|c| !c.is_empty());
        let open = attempts.last().filter(|attempt| attempt.ending.is_none());
        let (state, cause) = if let Some(attempt) = open {
            match &attempt.claim {
                Some(Claim::Slurm(task)) => {
                    let queue = job.folder.parent().unwrap_or(&job.folder);
                    (
                        JobState::Submitted,
                        slurm::why_waiting(queue, task, &unrecorded.waits)?.or(last_cause),
                    )
                }
                _ => (JobState::Running, last_cause),
            }
        } else if let Some(state) = JobState::without_need(subject, molecules)? {
            (state, None)
        } else if job.gaussian_logs().any(|log| is_being_written(&log)) {
            (JobState::Running, Some("run by hand: its log is recent and has not ended".to_owned()))
        } else if let Some(wavefunction) = job.wavefunction() {
            match molecules.verdict_on(&wavefunction)? {
                Some(detail) => {
                    let cause = format!("its wavefunction gave this molecule no result: {detail}");
                    (JobState::Failed, Some(cause))
                }
                None => (JobState::Finished, None),
            }
        } else if is_given_up(&attempts, settings) {
            (JobState::Failed, last_cause)
        } else {
            // A log with no attempt behind it is from a run by hand.
            let by_hand = job.gaussian_logs().next().map(|log| molecules.verdict_on(&log));
            (JobState::Ready, last_cause.or(by_hand.transpose()?.flatten()))
        };
        status(attempts, state, cause)
    }

    /// Whether this job has more failed attempts than `earlier`, or has been given up since.
    pub fn has_failed_since(&self, earlier: Option<&Self>) -> bool {
        let has_failed_again = self.state == JobState::Ready
            && self.unsuccessful_attempts() > earlier.map_or(0, Self::unsuccessful_attempts);
        has_failed_again
            || (self.state == JobState::Failed
                && earlier.is_none_or(|earlier| earlier.state != JobState::Failed))
    }

    /// Its failures, and the times that its engine could not start.
    fn unsuccessful_attempts(&self) -> usize {
        let endings = self.attempts.iter().filter_map(|attempt| attempt.ending.as_ref());
        failures(&self.attempts).count()
            + endings.filter(|end| end.kind == EndKind::NotStarted).count()
    }

    /// How its last attempt ended, if it has.
    pub fn last_end(&self) -> Option<&AttemptEnd> {
        self.attempts.last()?.ending.as_ref()
    }

    /// The id by which Slurm knows its last attempt.
    pub fn slurm_job(&self) -> Option<String> {
        self.slurm_task().and_then(|(queue, task)| slurm::task_id(queue, task))
    }

    /// The job folder, and the task of its last attempt.
    fn slurm_task(&self) -> Option<(&Path, &slurm::Task)> {
        let Claim::Slurm(task) = self.attempts.last()?.claim.as_ref()? else { return None };
        Some((self.input.ancestors().nth(2)?, task))
    }

    /// The engine's newest log, else Slurm's output for a task that never reached the engine.
    pub fn log(&self) -> Option<PathBuf> {
        let of_attempts = self
            .attempts
            .iter()
            .flat_map(|attempt| [LOG, WINDOWS_OUTPUT].map(|name| attempt.folder.join(name)));
        let beside_input =
            GAUSSIAN_LOGS.into_iter().chain([PYSCF_LOG]).map(|it| self.input.with_extension(it));
        let dated = |log: PathBuf| Some((log.metadata().ok()?.modified().ok()?, log));
        let newest = of_attempts.chain(beside_input).filter_map(dated).max_by_key(|log| log.0);
        let of_slurm =
            || dated(self.slurm_task().map(|(queue, task)| slurm::task_output(queue, task))?);
        newest.or_else(of_slurm).map(|log| log.1)
    }
}

fn is_being_written(log: &Path) -> bool {
    files::is_newer_than(log, STALE_LOG_AGE)
        && !files::last_lines(log).iter().any(|line| line.contains(" termination "))
}

/// How many jobs are in each state, as in `DFT jobs: 2 ready, 5 done`.
pub fn tally(statuses: &[JobStatus]) -> String {
    let mut counts = BTreeMap::new();
    statuses.iter().for_each(|status| *counts.entry(status.state).or_insert(0) += 1);
    let parts: Vec<_> = counts.iter().map(|(state, n)| format!("{n} {}", state.name())).collect();
    format!("DFT jobs: {}", if parts.is_empty() { "none".into() } else { parts.join(", ") })
}
