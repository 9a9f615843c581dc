//! `xtalrho dft`

use std::collections::HashMap;
use std::path::Path;
use std::process::ExitCode;
use std::sync::atomic::Ordering;
use std::time::Instant;

use anyhow::{Result, bail};

use super::{Context, EXIT_STOPPED, stop_on_signal};
use crate::dft::{self, JobSelection, Venue, refresh};
use crate::table::{Cell, Format, Rows};
use chem::calculation::Level;
use jobs::dft::{
    Budget, DftSettings, EngineChoice, JobFolder, JobGeometry, JobStatus, Reuse,
    check_slurm_can_exist, release, run_task,
};
use system::paths::{canonical, path_text};

/// The exit code when all went well but for some DFT jobs.
pub const EXIT_JOBS_FAILED: u8 = 3;

/// Write, run or submit the DFT jobs of accepted molecules and candidates that lack a result
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  xtalrho dft write\n  xtalrho dft run --geometry crystal\n  xtalrho dft run \"NC(N)=O\" --geometry xtb\n  xtalrho dft submit --limit 200\n\nThe next `xtalrho run` collects the results."
)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Write a Gaussian input for each molecule
    Write(Choice),
    /// Write the jobs and run them on this machine, with Gaussian or PySCF
    Run {
        #[command(flatten)]
        work: Work,
        /// Stop after this many hours; an optimisation goes on from there next time
        #[arg(long)]
        hours: Option<f64>,
    },
    /// Write the jobs and submit them as Slurm arrays
    Submit {
        #[command(flatten)]
        work: Work,
        /// Wait until the tasks have ended
        #[arg(long)]
        wait: bool,
    },
    /// List every job with its state, and the cause of each failure
    Status,
    /// Free the jobs whose tasks are gone from another cluster, or were another user's and are hidden
    Release {
        /// Its ClusterName
        cluster: String,
    },
    /// What a Slurm task runs, in the folder of its batch
    #[command(hide = true)]
    Task { index: usize },
}

#[derive(clap::Args)]
struct Choice {
    /// Only these: identifiers of entries, names of candidates, molecule keys, or SMILES, which become candidates
    #[arg(value_name = "ID")]
    names: Vec<String>,
    /// Where the atoms are put [default: dft.geometry]
    #[arg(long)]
    geometry: Option<JobGeometry>,
    /// B3PW91 or B3LYP, both with 6-31G(d,p) [default: qc.level]
    #[arg(long, value_parser = published_level)]
    level: Option<Level>,
}

#[derive(clap::Args)]
struct Work {
    #[command(flatten)]
    choice: Choice,
    /// The program [default: dft.engine]
    #[arg(long)]
    engine: Option<EngineChoice>,
    /// Start at most this many jobs, the smallest molecules first
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
    /// Give failed jobs their attempts back, and set refused results aside
    #[arg(long)]
    retry: bool,
}

fn published_level(name: &str) -> Result<Level> {
    let levels = [name.to_owned(), format!("{name}/6-31G(d,p)")].map(Level::from);
    match levels.into_iter().find(|level| !matches!(level, Level::Other(_))) {
        Some(level) => Ok(level),
        None => bail!("only {} and {} have published coefficients", Level::B3pw91, Level::B3lyp),
    }
}

pub fn run(args: Args, context: &Context) -> Result<ExitCode> {
    let (work, venue, hours) = match args.command {
        Command::Write(choice) => {
            (Work { choice, engine: None, limit: None, retry: false }, None, None)
        }
        Command::Status => {
            let statuses = refresh(&context.config)?;
            return print(&statuses, context.format).map(|()| ExitCode::SUCCESS);
        }
        Command::Release { cluster } => {
            release(&JobFolder::open(&context.config.dft_folder())?, &cluster)?;
            return refresh(&context.config).map(|_| ExitCode::SUCCESS);
        }
        Command::Task { index } => {
            let has_result = run_task(&std::env::current_dir()?, index, &*stop_on_signal()?)?;
            return Ok(if has_result { ExitCode::SUCCESS } else { EXIT_JOBS_FAILED.into() });
        }
        Command::Run { work, hours } => (work, Some(Venue::Here), hours),
        Command::Submit { work, wait } => {
            check_slurm_can_exist()?;
            (work, Some(Venue::Slurm { wait }), None)
        }
    };
    let span = hours.map(|hours| DftSettings::hours("--hours", hours)).transpose()?;
    let now = Instant::now();
    let budget = Budget { jobs: work.limit, time: span.map(|span| now..now + span) };
    let mut config = context.config.clone();
    config.dft.engine = work.engine.unwrap_or(config.dft.engine);
    let Choice { names, geometry, level } = work.choice;
    let reuse = Reuse { other_geometry: venue.is_some() && geometry.is_none(), failed: work.retry };
    let selection = JobSelection { names, level, geometry, reuse };
    selection.add_typed_candidates(&config)?;

    let stop = stop_on_signal()?;
    let started = match venue {
        Some(venue) => dft::start(&config, &selection, venue, &budget, &stop),
        None => dft::write(&config, &selection, &stop),
    };
    // What was done before an error is recorded too.
    let statuses = refresh(&config);
    let (before, mut statuses) = (started?, statuses?);
    let before: HashMap<_, _> = before.iter().map(|status| (&status.name, status)).collect();
    statuses.retain(|status| before.contains_key(&status.name));
    let printed = print(&statuses, context.format);
    if stop.load(Ordering::Relaxed) {
        Ok(EXIT_STOPPED.into())
    } else if statuses.iter().any(|now| now.has_failed_since(before.get(&now.name).copied())) {
        Ok(EXIT_JOBS_FAILED.into())
    } else {
        printed.map(|()| ExitCode::SUCCESS)
    }
}

fn print(statuses: &[JobStatus], format: Option<Format>) -> Result<()> {
    let columns = ["identifier", "state", "geometry", "attempts", "slurm_job", "input", "cause"];
    let mut rows = Rows::new(format, &columns)?;
    let here = canonical(Path::new(".")).unwrap_or_default();
    for status in statuses {
        let input: &Path = status.input.strip_prefix(&here).unwrap_or(&status.input);
        let cells: [Cell; 7] = [
            status.subject.identifier.as_str().into(),
            status.state.name().into(),
            status.subject.geometry.geometry().name().into(),
            status.attempts.len().into(),
            status.slurm_job().into(),
            path_text(input).into(),
            status.cause.as_deref().into(),
        ];
        rows.push(cells)?;
    }
    Ok(rows.finish()?)
}
