//! Slurm's client commands. None of them needs the accounting database, which some clusters lack.

use std::collections::{BTreeSet, HashMap};
use std::fs::File;
use std::num::NonZeroUsize;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use system::process::ask;

pub const SCRIPT: &str = "task.sh";

/// The states that a task never leaves (squeue's manual, "Job state codes").
const FINAL_STATES: [&str; 9] = [
    "BOOT_FAIL",
    "CANCELLED",
    "COMPLETED",
    "DEADLINE",
    "FAILED",
    "NODE_FAIL",
    "OUT_OF_MEMORY",
    "PREEMPTED",
    "TIMEOUT",
];

/// The limits of the cluster that the commands talk to.
#[derive(Debug)]
pub struct Cluster {
    pub name: String,
    pub max_array_tasks: NonZeroUsize,
    /// Where it does not, nodes often declare 1 MB, and any `--mem` is refused.
    pub allots_memory: bool,
    /// Whether squeue shows users only their own jobs.
    pub has_private_jobs: bool,
    /// On the largest node.
    pub most_cores: Option<NonZeroUsize>,
}

impl Cluster {
    pub fn ask() -> Result<Self> {
        super::check_slurm_can_exist()?;
        let config = ask(Command::new("scontrol").args(["show", "config"]))
            .context("cannot reach Slurm; `xtalrho dft run` does the jobs on this machine")?;
        let cores = ask(client("sinfo", "SINFO_").args(["--noheader", "--exact", "--format=%c"]))?;
        Self::parse(&config, &cores)
    }

    fn parse(config: &str, cores: &str) -> Result<Self> {
        let value = |name: &str| {
            let mut pairs = config.lines().filter_map(|line| line.split_once('='));
            pairs.find(|pair| pair.0.trim() == name).map_or("", |pair| pair.1.trim())
        };
        let size: usize =
            value("MaxArraySize").parse().context("scontrol shows no MaxArraySize")?;
        let mut scheduler = value("SchedulerParameters").split(',');
        let tasks = scheduler.find_map(|item| item.strip_prefix("max_array_tasks=")?.parse().ok());
        Ok(Self {
            name: value("ClusterName").to_owned(),
            max_array_tasks: NonZeroUsize::new(size.min(tasks.unwrap_or(size)))
                .context("this cluster allows no job arrays")?,
            allots_memory: value("SelectTypeParameters").to_ascii_uppercase().contains("MEMORY"),
            has_private_jobs: value("PrivateData").to_ascii_lowercase().contains("job"),
            most_cores: cores.lines().filter_map(|line| line.trim().parse().ok()).max(),
        })
    }
}

/// A command without the user's variables for it, which could filter its answer.
fn client(program: &str, prefix: &str) -> Command {
    let mut command = Command::new(program);
    for (name, _) in std::env::vars_os() {
        if name.as_encoded_bytes().starts_with(prefix.as_bytes()) {
            command.env_remove(name);
        }
    }
    command
}

/// A task that the controller still remembers.
#[derive(Debug)]
pub struct QueuedTask {
    pub array_id: String,
    pub state: String,
    /// As in `afterany:7_*(unfulfilled)`.
    pub dependencies: String,
    /// Why it is in this state.
    pub reason: String,
}

impl QueuedTask {
    pub fn has_ended(&self) -> bool {
        FINAL_STATES.contains(&self.state.as_str())
    }
}

/// By batch and index.
pub type QueuedTasks = HashMap<(String, usize), QueuedTask>;

/// The tasks of these batches.
pub fn tasks_of<'a>(batches: impl IntoIterator<Item = &'a str>) -> Result<QueuedTasks> {
    let batches = Vec::from_iter(batches.into_iter().collect::<BTreeSet<_>>());
    if batches.is_empty() {
        return Ok(HashMap::new());
    }
    let mut squeue = client("squeue", "SQUEUE_");
    squeue.args(["--noheader", "--all", "--array", "--states=all", "--format=%j %K %F %T|%E|%r"]);
    parse_tasks(&ask(squeue.arg(format!("--name={}", batches.join(","))))?)
}

pub(super) fn parse_tasks(listing: &str) -> Result<QueuedTasks> {
    let mut tasks = HashMap::new();
    for line in listing.lines().filter(|line| line.starts_with("xtalrho-")) {
        // A task that is overlooked would be submitted again, so a line must be understood.
        let unexpected = || format!("squeue printed {line:?}; expected name, index, id and state");
        let mut fields = line.splitn(3, '|');
        let [head, dependencies, reason] =
            std::array::from_fn(|_| fields.next().unwrap_or_default().trim());
        let words: Vec<_> = head.split_whitespace().collect();
        let [batch, index, id, state] = words.try_into().ok().with_context(unexpected)?;
        let task = QueuedTask {
            array_id: id.to_owned(),
            state: state.to_owned(),
            dependencies: dependencies.to_owned(),
            reason: reason.to_owned(),
        };
        match index.parse() {
            Ok(index) => drop(tasks.insert((batch.to_owned(), index), task)),
            // An array that was cancelled before any task began is listed whole.
            Err(_) => ensure!(task.has_ended(), unexpected()),
        }
    }
    Ok(tasks)
}

/// Submits the script in `folder`, where it will run, and gives the array's id.
///
/// sbatch holds `lock` as its input, so that no other xtalrho judges the queue before it has answered.
pub fn sbatch(folder: &Path, options: &[String], lock: File) -> Result<String> {
    let mut sbatch = Command::new("sbatch");
    for name in ["SBATCH_CLUSTERS", "SBATCH_ERROR", "SBATCH_WAIT"] {
        sbatch.env_remove(name);
    }
    let answer =
        ask(sbatch.current_dir(folder).stdin(lock).arg("--parsable").args(options).arg(SCRIPT))?;
    // A site's wrapper may print more than "id" or "id;cluster".
    let mut ids = answer.lines().rev().filter_map(|line| line.trim().split(';').next());
    let id = ids.find(|id| id.parse::<u64>().is_ok());
    id.map(str::to_owned).with_context(|| format!("sbatch printed {answer:?}; expected a job id"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_smaller_limit_on_arrays_holds() {
        let config = "ClusterName   = big\nMaxArraySize  = 100001\n\
                      SchedulerParameters = bf_continue,max_array_tasks=500\n\
                      SelectTypeParameters = CR_CORE_MEMORY\n";
        let cluster = Cluster::parse(config, "32\n128\n").unwrap();
        assert_eq!((cluster.name.as_str(), cluster.max_array_tasks.get()), ("big", 500));
        assert_eq!((cluster.allots_memory, cluster.most_cores), (true, NonZeroUsize::new(128)));
        let problem = Cluster::parse("MaxArraySize = 0", "").unwrap_err();
        assert!(problem.to_string().contains("no job arrays"));
    }

    #[test]
    fn an_unknown_state_is_not_an_end_and_an_unknown_line_is_an_error() {
        let tasks = parse_tasks("xtalrho-a 0 7 REQUEUE_HOLD\nxtalrho-a 1 7 TIMEOUT\n").unwrap();
        let has_ended = |index| tasks[&("xtalrho-a".to_owned(), index)].has_ended();
        assert_eq!((has_ended(0), has_ended(1)), (false, true));
        assert!(parse_tasks("xtalrho-a 0-5%2 7 PENDING").is_err());
        assert!(parse_tasks("xtalrho-a 0-5%2 7 CANCELLED").unwrap().is_empty());
    }
}
