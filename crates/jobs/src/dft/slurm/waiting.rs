//! Why tasks wait, and which would wait for ever. The reasons are those of Slurm's "Job Reason Codes".

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;

use super::cluster::{QueuedTask, QueuedTasks};
use super::{Task, batch_folder};
use system::files;

/// In the folder of a batch: why it waits. It is empty or absent when there is nothing to say.
const WAITING: &str = "waiting";

/// The reasons of a task that only waits for its turn.
const TURN_REASONS: [&str; 6] =
    ["", "None", "Priority", "Resources", "Dependency", "JobArrayTaskLimit"];

/// Parts of the reasons that never clear by themselves, in lower case, each with advice.
const PERMANENT_REASONS: [(&[&str], &str); 3] = [
    (
        &["partitiontimelimit", "walldurationperjob"],
        "lower dft.time_limit_hours or choose another partition",
    ),
    (
        &[
            "perjob",
            "pernode",
            "partitionnodelimit",
            "partitionconfig",
            "badconstraints",
            "maxmemper",
            "qosmin",
        ],
        // Slurm 22.05 gives PartitionConfig for too long a time too.
        "change dft.time_limit_hours, dft.cores, dft.memory_gb or slurm.options",
    ),
    (
        &[
            "invalid",
            "notallowed",
            "not permitted",
            "neversatisfied",
            "partitioninactive",
            "heldadmin",
            "requeued held",
            "holdmaxrequeue",
        ],
        "check slurm.options or ask the site's staff",
    ),
];

impl QueuedTask {
    fn is_pending(&self) -> bool {
        self.state == "PENDING"
    }

    /// Why it will never start, given the arrays that are known never to end.
    fn blocking_cause(&self, stuck: &BTreeMap<String, String>) -> Option<String> {
        let Self { array_id, reason, .. } = Some(self).filter(|task| task.is_pending())?;
        let lower = reason.to_ascii_lowercase().replace('_', " ");
        if let Some((_, advice)) = PERMANENT_REASONS
            .iter()
            .find(|(parts, _)| parts.iter().any(|part| lower.contains(part)))
        {
            return Some(format!(
                "Slurm array {array_id} waits for ever ({reason}); {advice}, then `scancel {array_id}` and submit again"
            ));
        }
        let mut awaited = self.dependencies.split([':', '_', '(', ',', '?']);
        let other = awaited.find(|id| stuck.contains_key(*id))?;
        Some(format!("Slurm array {array_id} waits for array {other}, which waits for ever"))
    }
}

/// The cause for each array that will never end, by its id.
pub fn stuck_arrays(queued: &QueuedTasks) -> BTreeMap<String, String> {
    // An array can depend only on earlier ones.
    let mut tasks = Vec::from_iter(queued.values());
    tasks.sort_by_key(|task| (task.array_id.len(), &task.array_id, &task.reason));
    let mut stuck = BTreeMap::new();
    for task in tasks {
        if let Some(cause) = task.blocking_cause(&stuck) {
            stuck.entry(task.array_id.clone()).or_insert(cause);
        }
    }
    stuck
}

/// The causes, if no task is left that can start or end.
pub fn deadlock(queued: &QueuedTasks) -> Option<String> {
    let stuck = stuck_arrays(queued);
    let is_throttled = |task: &QueuedTask| {
        task.reason == "JobArrayTaskLimit" && stuck.contains_key(&task.array_id)
    };
    let cannot_progress = |task: &QueuedTask| {
        task.has_ended() || task.blocking_cause(&stuck).is_some() || is_throttled(task)
    };
    queued.values().all(cannot_progress).then(|| Vec::from_iter(stuck.into_values()).join("; "))
}

/// Why each listed batch waits. It warns of those that are stuck.
pub fn reasons(queued: &QueuedTasks) -> BTreeMap<String, String> {
    let stuck = stuck_arrays(queued);
    stuck.values().for_each(|cause| log::warn!("warning: {cause}"));
    let mut notes: BTreeMap<String, String> = BTreeMap::new();
    for ((batch, _), task) in queued {
        let note = notes.entry(batch.clone()).or_default();
        if let Some(cause) = stuck.get(&task.array_id) {
            note.clone_from(cause);
        } else if task.is_pending() && !TURN_REASONS.contains(&task.reason.as_str()) {
            *note = format!("Slurm array {} waits ({})", task.array_id, task.reason);
        }
    }
    notes
}

/// Leaves each reason in the folder of its batch.
pub fn record_waits(queue: &Path, reasons: &BTreeMap<String, String>) -> Result<()> {
    for (batch, note) in reasons {
        let path = batch_folder(queue, batch).join(WAITING);
        if files::read(&path)?.unwrap_or_default() != *note {
            files::replace(&path, note)?;
        }
    }
    Ok(())
}

/// Why the task's array waited when Slurm was last asked, unless it was only for its turn.
pub fn why_waiting(
    queue: &Path,
    task: &Task,
    unrecorded: &BTreeMap<String, String>,
) -> Result<Option<String>> {
    let note = match unrecorded.get(&task.batch) {
        Some(note) => Some(note.clone()),
        None => files::read(&batch_folder(queue, &task.batch).join(WAITING))?,
    };
    Ok(note.filter(|note| !note.is_empty()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::dft::slurm::cluster::parse_tasks;

    #[test]
    fn a_limit_on_one_job_is_for_ever_and_a_limit_on_all_of_them_is_not() {
        let is_stuck = |reason| {
            deadlock(&parse_tasks(&format!("xtalrho-a 0 7 PENDING|(null)|{reason}")).unwrap())
                .is_some()
        };
        let for_ever = [
            "PartitionTimeLimit",
            "QOSMaxWallDurationPerJobLimit",
            "AssocMaxCpuPerJobLimit",
            "InvalidAccount",
            "launch failed requeued held",
        ];
        assert_eq!(for_ever.map(is_stuck), [true; 5]);
        let passing = [
            "Priority",
            "QOSMaxJobsPerUserLimit",
            "AssocGrpCpuLimit",
            "ReqNodeNotAvail, Reserved for maintenance",
        ];
        assert_eq!(passing.map(is_stuck), [false; 4]);
    }

    #[test]
    fn an_array_behind_a_stuck_one_is_stuck() {
        let listing = "xtalrho-a 0 9 PENDING|(null)|PartitionTimeLimit\n\
                       xtalrho-b 0 10 PENDING|afterany:9_*(unfulfilled)|Dependency\n\
                       xtalrho-c 0 11 PENDING|afterany:99_*(unfulfilled)|Dependency";
        let queued = parse_tasks(listing).unwrap();
        assert_eq!(Vec::from_iter(stuck_arrays(&queued).into_keys()), ["10", "9"]);
        assert_eq!(deadlock(&queued), None);
    }
}
