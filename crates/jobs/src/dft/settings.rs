//! The `[dft]` and `[slurm]` tables of pipeline.toml.

use std::num::{NonZeroU32, NonZeroUsize};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use serde::{Deserialize, Serialize};

use chem::calculation::Geometry;
use system::environment::{self, Environment};
use system::host::{SYSTEM, System};
use system::process::find_program;

const UNIX_PYTHON: &str = "python3";

/// What starts Python here. On Windows, python3 may only open the Microsoft Store.
pub(super) const PYTHON: &str = match SYSTEM {
    System::Windows => "python",
    _ => UNIX_PYTHON,
};

const GAUSSIAN_NAMES: [&str; 2] = ["g16", "g09"];

/// A year. No queue allows more, and a typo cannot overflow a clock.
const MAX_HOURS: f64 = 8760.0;

/// Options of sbatch that would hide a task from xtalrho, or that xtalrho sets itself.
const RESERVED_OPTIONS: [&str; 10] = [
    "array",
    "chdir",
    "clusters",
    "dependency",
    "error",
    "job-name",
    "output",
    "test-only",
    "wait",
    "wrap",
];

/// Options of sbatch whose limit the engine must know too, with the setting that gives it to both.
const LIMIT_OPTIONS: [(&str, &str); 2] =
    [("mem", "dft.memory_gb"), ("time", "dft.time_limit_hours")];

/// Where a job puts the atoms.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum JobGeometry {
    /// Optimise the molecule, as the paper does
    #[default]
    #[serde(alias = "optimized")]
    #[value(alias = "optimized")]
    Optimised,
    /// A single point at the crystal's geometry, which is far cheaper; xtb where there is no crystal
    Crystal,
    /// A single point at the GFN2-xTB minimum, which is nearly as cheap
    Xtb,
}

impl JobGeometry {
    /// How the result is recorded.
    pub fn geometry(self) -> Geometry {
        match self {
            Self::Optimised => Geometry::Optimised,
            Self::Crystal => Geometry::Crystal,
            Self::Xtb => Geometry::Xtb,
        }
    }

    /// What takes its place for a molecule that has no crystal.
    pub fn without_crystal(self) -> Self {
        if self == Self::Crystal { Self::Xtb } else { self }
    }
}

/// Which program runs the jobs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum EngineChoice {
    /// Gaussian if it is found, else PySCF
    #[default]
    Auto,
    /// Gaussian 16 or 09
    Gaussian,
    /// PySCF, which needs no licence
    Pyscf,
}

/// The `[dft]` table. pipeline.toml describes each setting.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct DftSettings {
    /// Where the jobs are kept; `dft` beside the database if unset.
    pub folder: Option<PathBuf>,
    /// Optimisation or single point.
    pub geometry: JobGeometry,
    pub engine: EngineChoice,
    /// Gaussian's executable; g16, then g09, if unset.
    pub gaussian: Option<PathBuf>,
    /// The Python that has PySCF and tblite.
    pub python: PathBuf,
    /// Lines of shell that set up the engine's environment.
    pub setup: Vec<String>,
    /// For one job.
    pub cores: NonZeroUsize,
    /// For one job.
    pub memory_gb: f64,
    /// More keywords for Gaussian's route.
    pub route: String,
    /// For one attempt.
    pub time_limit_hours: f64,
    /// How often a job may fail before it is given up.
    pub attempts: NonZeroU32,
}

impl Default for DftSettings {
    fn default() -> Self {
        Self {
            folder: None,
            geometry: JobGeometry::default(),
            engine: EngineChoice::default(),
            gaussian: None,
            python: UNIX_PYTHON.into(),
            setup: Vec::new(),
            cores: const { NonZeroUsize::new(4).unwrap() },
            memory_gb: 4.0,
            route: "SCF=XQC".into(),
            time_limit_hours: 12.0,
            attempts: const { NonZeroU32::new(3).unwrap() },
        }
    }
}

impl DftSettings {
    /// Refuses values that no job could run with.
    pub fn validate(&self) -> Result<()> {
        ensure!(
            (0.1..=100_000.0).contains(&self.memory_gb),
            "dft.memory_gb is {}, but must be from 0.1 to 100000",
            self.memory_gb
        );
        Self::hours("dft.time_limit_hours", self.time_limit_hours)?;
        super::gaussian::check_keywords(&self.route)
    }

    /// The span of a setting or flag that is given in hours.
    pub fn hours(name: &str, hours: f64) -> Result<Duration> {
        ensure!(
            hours > 0.0 && hours <= MAX_HOURS,
            "{name} is {hours}, but must be above 0 and at most {MAX_HOURS}"
        );
        Ok(Duration::from_secs_f64(3600.0 * hours))
    }

    /// Makes paths relative to `folder`. A program's bare name is left to be found on PATH.
    pub fn anchor_paths(&mut self, folder: &Path) {
        let programs = self.gaussian.iter_mut().chain([&mut self.python]);
        for path in programs.filter(|path| path.components().count() > 1).chain(&mut self.folder) {
            let joined = folder.join(&*path);
            // Jobs run in other folders.
            *path = std::path::absolute(&joined).unwrap_or(joined);
        }
    }

    /// What `setup` makes of an environment.
    pub(super) fn environment_from(&self, start: Environment) -> Result<Environment> {
        environment::after_setup("dft.setup", &self.setup, start)
    }

    /// The Python to start.
    pub(crate) fn python_program(&self) -> &Path {
        if self.python == Path::new(UNIX_PYTHON) { Path::new(PYTHON) } else { &self.python }
    }

    /// Gaussian's executable, if the PATH of `environment` leads to it.
    pub(crate) fn gaussian_in(&self, environment: &Environment) -> Option<PathBuf> {
        let path = environment::search_path(environment);
        match &self.gaussian {
            Some(program) => find_program(program, path),
            None => GAUSSIAN_NAMES.iter().find_map(|name| find_program(Path::new(name), path)),
        }
    }

    pub(super) fn time_limit(&self) -> Result<Duration> {
        Self::hours("dft.time_limit_hours", self.time_limit_hours)
    }

    pub(super) fn memory_mb(&self) -> u64 {
        (1024.0 * self.memory_gb).round() as u64
    }
}

/// The `[slurm]` table. pipeline.toml describes each setting.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SlurmSettings {
    /// The site's options for sbatch.
    pub options: Vec<String>,
    /// How many tasks may run at once.
    pub max_running: NonZeroUsize,
    /// How many tasks may be in the queue, running or waiting.
    pub max_queued: NonZeroUsize,
}

impl Default for SlurmSettings {
    fn default() -> Self {
        Self {
            options: Vec::new(),
            max_running: const { NonZeroUsize::new(50).unwrap() },
            max_queued: const { NonZeroUsize::new(1000).unwrap() },
        }
    }
}

impl SlurmSettings {
    /// Refuses options that sbatch would misread, or that would break the bookkeeping.
    pub fn validate(&self) -> Result<()> {
        for option in &self.options {
            let name = option.strip_prefix("--").and_then(|rest| rest.split('=').next());
            let name = name.unwrap_or_default();
            ensure!(
                !name.is_empty()
                    && !name.contains(char::is_whitespace)
                    && !option.contains(char::is_control),
                "slurm.options has {option:?}; write each option in its long form, as in \"--partition=short\""
            );
            if let Some((_, setting)) = LIMIT_OPTIONS.iter().find(|limit| limit.0 == name) {
                bail!(
                    "slurm.options has {option:?}, which the engine would not know of; set {setting} instead"
                );
            }
            // sbatch takes any beginning of a name that is not ambiguous.
            ensure!(
                !RESERVED_OPTIONS.iter().any(|reserved| reserved.starts_with(name)),
                "slurm.options has {option:?}, with which xtalrho could not follow its tasks"
            );
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(option: &str) -> Result<()> {
        SlurmSettings { options: vec![option.into()], ..SlurmSettings::default() }.validate()
    }

    #[test]
    fn site_options_must_be_long_and_not_reserved() {
        for option in
            ["--partition=short", "--exclusive", "--comment=two words", "--mem-per-cpu=2G"]
        {
            check(option).unwrap();
        }
        for option in ["-p short", "--partition short", "partition=short", "--"] {
            assert!(check(option).unwrap_err().to_string().contains("long form"), "{option}");
        }
        for option in ["--array=1-5", "--cluster=other", "--job-name=mine"] {
            assert!(check(option).unwrap_err().to_string().contains("follow"), "{option}");
        }
    }

    #[test]
    fn a_limit_that_the_engine_would_miss_names_its_setting() {
        assert!(check("--time=48:00:00").unwrap_err().to_string().contains("dft.time_limit_hours"));
        assert!(check("--mem=2G").unwrap_err().to_string().contains("dft.memory_gb"));
    }

    #[test]
    fn a_bare_program_is_left_for_the_path() {
        let mut settings =
            DftSettings { gaussian: Some("bin/g16".into()), ..DftSettings::default() };
        settings.anchor_paths(Path::new("/project"));
        assert_eq!(settings.gaussian, std::path::absolute("/project/bin/g16").ok());
        assert_eq!(settings.python, Path::new("python3"));
    }

    #[test]
    fn spans_that_a_clock_cannot_hold_are_refused() {
        for hours in [0.0, -1.0, f64::NAN, 1e300] {
            assert!(DftSettings::hours("limit", hours).is_err(), "{hours}");
        }
    }
}
