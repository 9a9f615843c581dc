//! The nightly run as an entry of systemd, cron, Slurm's scrontab or the Task Scheduler of Windows.

mod command;
mod systemd;
mod table;
mod task_scheduler;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, bail};
use serde::Deserialize;
use system::host::{SYSTEM, System};

pub use self::command::ScheduledCommand;
use crate::dft::{DftSettings, SlurmSettings};

/// Where a nightly run does the missing DFT.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum DftPlace {
    /// On this machine, as `dft run` does
    Local,
    /// On Slurm, as `dft submit --wait` does
    Slurm,
    /// Nowhere
    Off,
}

/// The `[nightly]` table. pipeline.toml describes each setting.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct NightlySettings {
    /// On this machine if unset, or on Slurm for an entry of scrontab.
    pub dft: Option<DftPlace>,
    /// How many jobs a night may start.
    pub max_jobs: usize,
    /// How long after its start a night stops its local jobs, or stops waiting for Slurm.
    pub hours: f64,
    /// report.html beside the database if unset.
    pub report: Option<PathBuf>,
    /// nightly.log beside the database if unset.
    pub log: Option<PathBuf>,
}

impl Default for NightlySettings {
    fn default() -> Self {
        Self { dft: None, max_jobs: 200, hours: 6.0, report: None, log: None }
    }
}

impl NightlySettings {
    /// Where a night does its DFT, given `--dft`.
    pub fn place(&self, flag: Option<DftPlace>) -> DftPlace {
        flag.or(self.dft).unwrap_or(DftPlace::Local)
    }

    /// The budget of time.
    pub fn span(&self) -> Result<Duration> {
        DftSettings::hours("nightly.hours", self.hours)
    }
}

/// What starts the nightly run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Scheduler {
    /// A timer of the user's systemd
    #[value(alias = "timer")]
    Systemd,
    /// A line of the user's crontab
    #[value(alias = "crontab")]
    Cron,
    /// An entry of Slurm's scrontab
    Scrontab,
    /// A task of the Task Scheduler of Windows
    #[value(alias = "schtasks")]
    TaskScheduler,
}

impl Scheduler {
    /// The one that comes with this system.
    pub const USUAL: Self = match SYSTEM {
        System::Linux => Self::Systemd,
        System::Windows => Self::TaskScheduler,
        System::OtherUnix => Self::Cron,
    };

    /// Fails for one that this system cannot have.
    pub fn check_can_exist(self) -> Result<()> {
        match (self, SYSTEM) {
            (Self::TaskScheduler, System::Windows) => Ok(()),
            (Self::TaskScheduler, _) => {
                bail!("only Windows has the Task Scheduler; leave out --with")
            }
            (_, System::Windows) => {
                bail!(
                    "Windows has no systemd, cron or Slurm; leave out --with to use its Task Scheduler"
                )
            }
            (Self::Systemd, System::OtherUnix) => {
                bail!("only Linux has systemd; leave out --with to use cron")
            }
            _ => Ok(()),
        }
    }

    /// What [`Self::install`] would put in place.
    pub fn text(
        self,
        entry: &ScheduledCommand,
        nightly: &NightlySettings,
        slurm: &SlurmSettings,
    ) -> Result<String> {
        match self {
            Self::Systemd => Ok(systemd::text(entry)),
            Self::Cron => table::cron_block(entry),
            Self::Scrontab => table::scrontab_block(entry, nightly, slurm),
            Self::TaskScheduler => task_scheduler::text(entry),
        }
    }

    /// Installs the entry, in place of any with its name.
    pub fn install(
        self,
        entry: &ScheduledCommand,
        nightly: &NightlySettings,
        slurm: &SlurmSettings,
    ) -> Result<()> {
        entry.check_log()?;
        let put = |program| {
            table::put(program, &entry.name, &self.text(entry, nightly, slurm)?).map(drop)
        };
        match self {
            Self::Systemd => systemd::install(entry),
            Self::Cron => put("crontab"),
            Self::Scrontab => put("scrontab"),
            Self::TaskScheduler => task_scheduler::install(entry),
        }
    }

    /// Removes the entry with this name, and says whether there was one.
    pub fn remove(self, name: &str) -> Result<bool> {
        match self {
            Self::Systemd => systemd::remove(name),
            Self::Cron => table::put("crontab", name, ""),
            Self::Scrontab => table::put("scrontab", name, ""),
            Self::TaskScheduler => task_scheduler::remove(name),
        }
    }
}
