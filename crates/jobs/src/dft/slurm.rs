//! Jobs as tasks of Slurm arrays.
//!
//! Every task is claimed, under a batch name that is made up beforehand, before sbatch is called. So whenever
//! xtalrho dies, the queue can be asked by that name whether Slurm has the task.

mod cluster;
mod ending;
mod waiting;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};

use self::cluster::Cluster;
pub(super) use self::ending::find_ended_attempts;
pub use self::ending::release;
pub(super) use self::waiting::{record_waits, why_waiting};
use super::attempt::{Attempt, AttemptEnd, Claim, EndKind};
use super::engine::Engine;
use super::job::Job;
use super::{DftSettings, JobFolder, JobListing, SlurmSettings, files};
use system::host::{SYSTEM, System};
use system::process::{self, shell_word};

const BATCHES: &str = "slurm";
const BATCH: &str = "batch.json";
const JOB_ID: &str = "job_id";

/// Gaussian and PySCF both use somewhat more memory than they are told to.
const MEMORY_ALLOWANCE: f64 = 1.25;

/// Sites ask that the controller be polled no more often than this, once a wait is long.
const LONGEST_POLL: Duration = Duration::from_secs(60);

/// One task of an array.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Task {
    cluster: String,
    /// The name of the array, and of its folder.
    batch: String,
    index: usize,
    /// Who submitted it. Where this is missing, the owner of the batch's folder did.
    uid: Option<u32>,
}

/// All that a node needs to know.
#[derive(Deserialize, Serialize)]
struct Batch {
    settings: DftSettings,
    /// By index.
    jobs: Vec<String>,
}

fn batch_folder(queue: &Path, batch: &str) -> PathBuf {
    queue.join(BATCHES).join(batch)
}

/// The id that squeue and scancel know the task by, if sbatch's answer was recorded.
pub(super) fn task_id(queue: &Path, task: &Task) -> Option<String> {
    let id = files::read(&batch_folder(queue, &task.batch).join(JOB_ID)).ok()??;
    Some(format!("{id}_{}", task.index))
}

/// The file that Slurm writes the task's own messages to.
pub(super) fn task_output(queue: &Path, task: &Task) -> PathBuf {
    batch_folder(queue, &task.batch).join(format!("{}.out", task.index))
}

fn open_tasks(queue: &Path) -> Result<Vec<(Task, Attempt)>> {
    let attempts = JobListing::read(queue)?.opened.into_iter().filter_map(|job| job.open_attempt());
    let tasks = attempts.filter_map(|attempt| match &attempt.claim {
        Some(Claim::Slurm(task)) => Some((task.clone(), attempt)),
        _ => None,
    });
    Ok(tasks.collect())
}

/// Fails on a system that Slurm does not run on.
pub fn check_slurm_can_exist() -> Result<()> {
    ensure!(
        SYSTEM != System::Windows,
        "Windows has no Slurm; copy the project to the cluster, or do the jobs here with `xtalrho dft run`"
    );
    Ok(())
}

/// Submits jobs in their order, as many as `slurm.max_queued` has room for.
pub fn submit(
    queue: &JobFolder,
    jobs: &[&Job],
    dft: &DftSettings,
    slurm: &SlurmSettings,
    stop: &AtomicBool,
) -> Result<()> {
    if jobs.is_empty() {
        return Ok(());
    }
    // Slurm expands % in the whole path of a task's output, and expands nothing if that has a backslash.
    let pattern = queue.path.to_str().filter(|path| !path.contains('\\'));
    let pattern = pattern
        .context(
            "Slurm cannot write under a path that has a backslash or is not UTF-8; set dft.folder",
        )?
        .replace('%', "%%");
    let cluster = Cluster::ask()?;
    let open = open_tasks(&queue.path)?;
    let room = slurm.max_queued.get().saturating_sub(open.len());
    let (jobs, left) = jobs.split_at(room.min(jobs.len()));
    // Slurm throttles each array by itself, so each waits for those before it that can end.
    let queued = cluster::tasks_of(open.iter().map(|(task, _)| task.batch.as_str()))?;
    let stuck = waiting::stuck_arrays(&queued);
    let live = queued.values().filter(|task| !task.has_ended()).map(|task| task.array_id.clone());
    let mut before: BTreeSet<String> = live.filter(|id| !stuck.contains_key(id)).collect();

    for jobs in jobs.chunks(cluster.max_array_tasks.get()) {
        if stop.load(Ordering::Relaxed) {
            break;
        }
        let (name, attempts) = create_batch(queue, jobs, dft, &cluster)?;
        let folder = batch_folder(&queue.path, &name);
        let mut options = resources(dft, slurm, &cluster)?;
        options.extend([
            format!("--job-name={name}"),
            format!("--array=0-{}%{}", jobs.len() - 1, slurm.max_running),
            format!("--output={pattern}/{BATCHES}/{name}/%a.out"),
        ]);
        if !before.is_empty() {
            options.push(format!("--dependency=afterany:{}", Vec::from_iter(before).join(":")));
        }
        match cluster::sbatch(&folder, &options, queue.lock.share()?) {
            Ok(id) => {
                files::replace(&folder.join(JOB_ID), &id)?;
                log::info!("submitted Slurm array {id}; tasks: {}", jobs.len());
                before = BTreeSet::from([id]);
            }
            Err(error) => {
                ending::withdraw(&queue.path, &name, &attempts, &error)?;
                return Err(error);
            }
        }
    }
    if !left.is_empty() {
        log::info!("jobs held back by slurm.max_queued: {}", left.len());
    }
    Ok(())
}

/// Writes the folder of a new batch and claims its jobs.
fn create_batch(
    queue: &JobFolder,
    jobs: &[&Job],
    dft: &DftSettings,
    cluster: &Cluster,
) -> Result<(String, Vec<Attempt>)> {
    let unique = format!("{:?} {}", queue.path, jiff::Timestamp::now());
    let name = format!("xtalrho-{:.12}", blake3::hash(unique.as_bytes()).to_hex());
    let folder = batch_folder(&queue.path, &name);
    files::create_folder(&folder)?;
    let batch =
        Batch { settings: dft.clone(), jobs: jobs.iter().map(|job| job.name.clone()).collect() };
    files::record_once(&folder.join(BATCH), &batch)?;
    let program = system::paths::program()?;
    let program = shell_word(program.to_str().context("the path of xtalrho is not UTF-8")?);
    let script = format!("#!/bin/sh\nexec {program} dft task \"$SLURM_ARRAY_TASK_ID\"\n");
    files::replace(&folder.join(cluster::SCRIPT), script)?;
    let claims = jobs.iter().enumerate().map(|(index, job)| {
        let uid = system::host::user_id();
        let task = Task { cluster: cluster.name.clone(), batch: name.clone(), index, uid };
        job.claim(Claim::Slurm(task))
    });
    let attempts = claims.collect::<Result<_>>()?;
    Ok((name, attempts))
}

/// What a task asks for. The site's options come last, so they win.
fn resources(dft: &DftSettings, slurm: &SlurmSettings, cluster: &Cluster) -> Result<Vec<String>> {
    let site = &slurm.options;
    let cores = cluster.most_cores.map_or(dft.cores, |most| most.min(dft.cores));
    let mut options = vec![
        "--nodes=1".to_owned(),
        "--ntasks=1".to_owned(),
        format!("--cpus-per-task={cores}"),
        format!("--time={}", (dft.time_limit()?.as_secs_f64() / 60.0).ceil()),
    ];
    // sbatch refuses --mem beside --mem-per-cpu.
    let has_memory = site.iter().any(|o| o.starts_with("--mem-per"));
    if cluster.allots_memory && !has_memory {
        options.push(format!("--mem={:.0}M", MEMORY_ALLOWANCE * dft.memory_mb() as f64));
    }
    options.extend(site.iter().cloned());
    Ok(options)
}

/// Waits until Slurm has none of this folder's tasks, `budget_end` comes or `stop` is set.
///
/// Fails if only tasks are left that will never start.
pub fn wait_for_slurm(folder: &Path, budget_end: Option<Instant>, stop: &AtomicBool) -> Result<()> {
    let open = open_tasks(folder)?;
    let start = Instant::now();
    loop {
        let queued = cluster::tasks_of(open.iter().map(|(task, _)| task.batch.as_str()));
        let left =
            budget_end.map_or(Duration::MAX, |end| end.saturating_duration_since(Instant::now()));
        match queued {
            Ok(queued) if queued.values().all(|task| task.has_ended()) => return Ok(()),
            Ok(queued) => {
                if let Some(cause) = waiting::deadlock(&queued) {
                    bail!(cause);
                }
            }
            // A busy controller is no reason to give up a night's results.
            Err(error) => log::warn!("warning: {error:#}"),
        }
        let interval = (start.elapsed() / 4).clamp(Duration::from_secs(1), LONGEST_POLL);
        if left.is_zero() || process::pause(interval.min(left), stop) {
            return Ok(());
        }
    }
}

/// Runs one task on a node, from the folder of its batch. Says whether the job has its result.
pub fn run_task(folder: &Path, index: usize, stop: &AtomicBool) -> Result<bool> {
    let batch: Batch = files::read_record(&folder.join(BATCH))?
        .with_context(|| format!("{} is not the folder of a batch", folder.display()))?;
    let name = batch.jobs.get(index).context("the batch has no such task")?;
    let queue = folder.ancestors().nth(2).context("the batch is not in a job folder")?;
    let job = Job::open(queue, name)?.with_context(|| format!("job {name} is gone"))?;
    let is_ours = |attempt: &Attempt| matches!(&attempt.claim, Some(Claim::Slurm(task)) if folder.ends_with(&task.batch) && task.index == index);
    let Some(attempt) = job.open_attempt().filter(is_ours) else {
        log::info!("{name}: this attempt is already closed");
        return Ok(true);
    };

    let mut settings = batch.settings;
    let granted = std::env::var("SLURM_CPUS_PER_TASK").ok().and_then(|cores| cores.parse().ok());
    settings.cores = granted.unwrap_or(settings.cores);
    let ending = match job.wavefunction() {
        Some(_) => AttemptEnd::new(EndKind::Finished, ""),
        None => match Engine::find(settings).and_then(|engine| engine.checked_for(&job)) {
            Ok(engine) => engine.run(&job, &attempt, None, stop),
            Err(error) => AttemptEnd::new(EndKind::NotStarted, format!("{error:#}")),
        },
    };
    let has_result = ending.kind == EndKind::Finished;
    // Only Slurm knows why it stopped a task, and it may yet run the task again.
    if has_result || !stop.load(Ordering::Relaxed) {
        attempt.end(&ending)?;
    }
    log::info!("{name}: {}", if has_result { "finished" } else { &ending.cause });
    Ok(has_result)
}
