//! `xtalrho schedule`

use std::ffi::OsString;
use std::io::Write;
use std::path::Path;

use anyhow::{Context as _, Result};
use clap::ValueEnum;
use jiff::civil::Time;

use super::{Context, nightly};
use crate::config::Config;
use crate::outputs::OutputGuard;
use crate::terminal::message;
use jobs::schedule::{DftPlace, ScheduledCommand, Scheduler};

/// Print, install or remove the entry that runs `xtalrho nightly` every night
///
/// The entry runs in the current folder, with the shared options and paths given here.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  xtalrho schedule exports/\n  xtalrho schedule --at 23:30 --install\n  xtalrho schedule --remove"
)]
pub struct Args {
    #[command(flatten)]
    nightly: nightly::Args,
    /// The scheduler
    #[arg(long, value_name = "SCHEDULER", value_enum, default_value_t = Scheduler::USUAL)]
    with: Scheduler,
    /// The local time to start at
    #[arg(long, value_name = "HH:MM", default_value = "01:00", value_parser = time_of_day)]
    at: Time,
    /// Install the entry, in place of an earlier one for the same database
    #[arg(long)]
    install: bool,
    /// Remove the entry for this database
    #[arg(long, conflicts_with = "install")]
    remove: bool,
}

impl Args {
    /// The `--dft` of the nightly run. An entry of scrontab has only one core of a node to itself.
    fn dft_flag(&self, config: &Config) -> Option<DftPlace> {
        let is_on_cluster = self.with == Scheduler::Scrontab && config.nightly.dft.is_none();
        self.nightly.dft.or(is_on_cluster.then_some(DftPlace::Slurm))
    }
}

fn time_of_day(text: &str) -> Result<Time> {
    Time::strptime("%H:%M", text).ok().context("expected a time from 00:00 to 23:59")
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let config = &context.config;
    args.with.check_can_exist()?;
    if args.remove {
        let was_there = args.with.remove(&ScheduledCommand::name_for(&config.database)?)?;
        let with = args.with.to_possible_value().context("the scheduler has no name")?;
        message(match (was_there, with.get_name()) {
            (true, with) => format!("removed from {with}"),
            (false, with) => {
                format!("{with} has no entry for this database; --with names another scheduler")
            }
        });
        return Ok(());
    }
    if args.install {
        args.nightly.request().check(config)?;
        OutputGuard::new(config, true).check_not_kept(&config.log_file())?;
    }
    let (log, words) = (config.log_file(), arguments(&args, config)?);
    let entry = ScheduledCommand::new(&config.database, log, &config.dft, &words, args.at)?;
    let can_do_dft = entry
        .check_dft(config.nightly.place(args.dft_flag(config)), &config.dft)
        .context("the night could not do its DFT, which `--dft off` leaves out");
    if args.install {
        can_do_dft?;
        args.with.install(&entry, &config.nightly, &config.slurm)?;
        message(format!("installed {}; its log is {}", entry.name, config.log_file().display()));
    } else {
        std::io::stdout()
            .write_all(args.with.text(&entry, &config.nightly, &config.slurm)?.as_bytes())?;
        can_do_dft.unwrap_or_else(|error| message(format!("warning: {error:#}")));
    }
    Ok(())
}

/// The command line of the nightly run. Whatever comes from pipeline.toml is left to be read each night.
fn arguments(args: &Args, config: &Config) -> Result<Vec<OsString>> {
    let option = |name: &str, path: &Path| OsString::from_iter([name.as_ref(), path.as_os_str()]);
    let from_file = Config::load(config.file.as_deref())?;
    let mut words = vec![OsString::from("nightly")];
    words.extend(config.file.iter().map(|file| option("--config=", file)));
    if config.database != from_file.database {
        words.push(option("--db=", &config.database));
    }
    if let Some(jobs) = config.jobs.filter(|_| config.jobs != from_file.jobs) {
        words.push(format!("--jobs={jobs}").into());
    }
    if let Some(place) = args.dft_flag(config).and_then(|place| place.to_possible_value()) {
        words.push(format!("--dft={}", place.get_name()).into());
    }
    words.extend(args.nightly.scope.map(|scope| format!("--scope={scope}").into()));
    words.extend(args.nightly.molecules.iter().map(|file| option("--molecules=", file)));
    words.extend(args.nightly.qc_folders.iter().map(|folder| option("--qc=", folder)));
    if !args.nightly.sources.is_empty() {
        words.push("--".into());
        words.extend(args.nightly.sources.iter().map(OsString::from));
    }
    Ok(words)
}
