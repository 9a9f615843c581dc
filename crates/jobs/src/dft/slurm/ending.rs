//! Why a task ended, when it could not say so itself.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::Duration;

use anyhow::{Result, ensure};

use super::cluster::{self, Cluster};
use super::{Task, batch_folder, open_tasks, task_id, task_output, waiting};
use crate::dft::attempt::{Attempt, AttemptEnd, EndKind};
use crate::dft::unrecorded::Unrecorded;
use crate::dft::{JobFolder, files};
use system::host;
use system::process::shell_word;
use system::state::FileState;

/// In the folder of a batch whose sbatch timed out.
const UNANSWERED: &str = "unanswered";

/// How long such a request may yet be taken. Munge's credentials expire after five minutes by default.
const UNANSWERED_GRACE: Duration = Duration::from_secs(600);

impl Cluster {
    /// Whether squeue may leave the task out although it is queued, because it is another user's.
    fn hides(&self, queue: &Path, task: &Task) -> bool {
        let owner = || FileState::of(&batch_folder(queue, &task.batch)).ok()?.owner_id;
        self.has_private_jobs && task.uid.or_else(owner) != host::user_id()
    }
}

/// Adds the end of each attempt whose task has left the queue, and why the others wait.
pub(in crate::dft) fn find_ended_attempts(
    queue: &Path,
    open: &[(Task, Attempt)],
    found: &mut Unrecorded,
) -> Result<()> {
    if open.is_empty() {
        return Ok(());
    }
    let cluster = Cluster::ask()?;
    let queued = cluster::tasks_of(open.iter().map(|(task, _)| task.batch.as_str()))?;
    // Clusters may share a file system, and one does not know the tasks of another.
    let clusters: BTreeSet<_> = open.iter().map(|(task, _)| &task.cluster).collect();
    for other in clusters.into_iter().filter(|&name| *name != cluster.name) {
        log::warn!(
            "warning: some DFT jobs stay submitted, because cluster {other} has them and this is {}; \
             if their tasks are gone, `xtalrho dft release {}` frees them",
            cluster.name,
            shell_word(other)
        );
    }
    let mut hidden = 0;
    for (task, attempt) in open.iter().filter(|(task, _)| task.cluster == cluster.name) {
        let listed = queued.get(&(task.batch.clone(), task.index));
        let folder = batch_folder(queue, &task.batch);
        let may_be_queued_later = files::is_newer_than(&folder.join(UNANSWERED), UNANSWERED_GRACE);
        if listed.is_none() && cluster.hides(queue, task) {
            hidden += 1;
        } else if listed.map_or(!may_be_queued_later, |listed| listed.has_ended()) {
            let output = task_output(queue, task);
            let state = listed.map(|listed| listed.state.as_str());
            let was_taken = task_id(queue, task).is_some();
            found.add_end(attempt, infer_end(state, &files::last_lines(&output), was_taken));
        }
    }
    if hidden > 0 {
        log::warn!(
            "warning: DFT jobs that stay submitted, because Slurm hides another user's tasks (PrivateData): {hidden}; \
             that user's `xtalrho dft status` brings them up to date"
        );
    }
    found.waits = waiting::reasons(&queued);
    Ok(())
}

/// Frees the jobs whose tasks cannot be seen from here: those on another cluster, or hidden as another user's.
pub fn release(queue: &JobFolder, cluster: &str) -> Result<()> {
    let mut open = open_tasks(&queue.path)?;
    open.retain(|(task, _)| task.cluster == cluster);
    if let Some(here) = Cluster::ask().ok().filter(|here| here.name == cluster) {
        open.retain(|(task, _)| here.hides(&queue.path, task));
        ensure!(!open.is_empty(), "{cluster} is this cluster; cancel its tasks with scancel");
    }
    ensure!(!open.is_empty(), "no job is submitted on a cluster named {cluster}");
    let ending = AttemptEnd::new(EndKind::Withdrawn, format!("released from cluster {cluster}"));
    open.iter().try_for_each(|(_, attempt)| attempt.end(&ending))
}

/// Frees the jobs of a batch for which sbatch failed, unless Slurm has it or may yet take it.
pub fn withdraw(
    queue: &Path,
    batch: &str,
    attempts: &[Attempt],
    error: &anyhow::Error,
) -> Result<()> {
    let cause = format!("{error:#}");
    // A request that timed out may still be waiting at the controller.
    if cause.contains("timed out") {
        return files::replace(&batch_folder(queue, batch).join(UNANSWERED), cause);
    }
    if !cluster::tasks_of([batch]).is_ok_and(|t| t.is_empty()) {
        return Ok(());
    }
    attempts
        .iter()
        .try_for_each(|attempt| attempt.end(&AttemptEnd::new(EndKind::Withdrawn, &cause)))
}

/// The controller forgets a task after five minutes by default. After that, only its output tells.
fn infer_end(state: Option<&str>, output: &[String], was_taken: bool) -> AttemptEnd {
    let says = |words: &str| output.iter().any(|line| line.contains(words));
    let state = state.or(if says("DUE TO TIME LIMIT") {
        Some("TIMEOUT")
    } else if says("oom-kill") || says("oom_kill") {
        Some("OUT_OF_MEMORY")
    } else if says("DUE TO PREEMPTION") {
        Some("PREEMPTED")
    } else if says("DUE TO NODE FAILURE") {
        Some("NODE_FAIL")
    } else {
        says(" CANCELLED AT ").then_some("CANCELLED")
    });
    let last_line = output.last().map_or(String::new(), |line| format!(": {line}"));
    match state {
        Some("TIMEOUT") => AttemptEnd::new(EndKind::TimedOut, "timed out on Slurm"),
        Some("CANCELLED") => AttemptEnd::new(EndKind::Cancelled, "cancelled on Slurm"),
        Some(state) => {
            AttemptEnd::new(EndKind::Failed, format!("ended on Slurm as {state}{last_line}"))
        }
        None if !output.is_empty() => {
            AttemptEnd::new(EndKind::Lost, format!("left Slurm's queue with no result{last_line}"))
        }
        None if was_taken => AttemptEnd::new(
            EndKind::Cancelled,
            "cancelled on Slurm, or lost, before it printed anything",
        ),
        None => AttemptEnd::new(EndKind::Withdrawn, "its submission did not reach Slurm"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_forgotten_task_is_judged_by_its_output() {
        let outcome = |line: &str| infer_end(None, &[line.to_owned()], true).kind;
        let cancelled = "slurmstepd: error: *** JOB 8 ON n1 CANCELLED AT 2026-01-05T02:00:00";
        assert_eq!(outcome(&format!("{cancelled} ***")), EndKind::Cancelled);
        assert_eq!(outcome(&format!("{cancelled} DUE TO TIME LIMIT ***")), EndKind::TimedOut);
        assert_eq!(outcome("Detected 1 oom_kill event in StepId=8.batch"), EndKind::Failed);
        let lost = infer_end(None, &["task.sh: 2: exec: /bin/xtalrho: not found".into()], true);
        assert!(lost.kind.is_failure() && lost.cause.ends_with("not found"));
    }

    #[test]
    fn only_a_task_that_slurm_took_uses_up_an_attempt() {
        assert!(infer_end(None, &[], true).kind.is_failure());
        assert!(!infer_end(None, &[], false).kind.is_failure());
    }
}
