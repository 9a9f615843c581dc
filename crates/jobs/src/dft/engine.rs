//! Finding Gaussian or PySCF.

mod running;

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, bail};

use super::job::Job;
use super::xtb::Xtb;
use super::{DftSettings, EngineChoice, JobGeometry, driver};
use system::environment::{self, Environment};
use system::host::{SYSTEM, System};

const PYSCF_INSTALL: &str = "python3 -m pip install pyscf geometric pyscf-dispersion tblite";

#[derive(Clone, Copy, Debug, PartialEq)]
enum EngineKind {
    Gaussian,
    Pyscf,
}

/// A program that is known to start, with the environment and the cores and memory that it gets.
pub struct Engine {
    kind: EngineKind,
    program: PathBuf,
    environment: Environment,
    settings: DftSettings,
}

impl Engine {
    /// The engine that the settings choose on this machine.
    pub fn find(settings: DftSettings) -> Result<Self> {
        Self::find_from(settings, environment::current())
    }

    /// The engine that a process with this environment would find.
    pub fn find_from(settings: DftSettings, start: Environment) -> Result<Self> {
        let environment = settings.environment_from(start)?;
        let gaussian = settings.gaussian_in(&environment);
        let (kind, program) = match (settings.engine, gaussian) {
            (EngineChoice::Auto | EngineChoice::Gaussian, Some(program)) => {
                (EngineKind::Gaussian, program)
            }
            (EngineChoice::Auto | EngineChoice::Gaussian, None) if settings.gaussian.is_some() => {
                bail!("the program that dft.gaussian names is not there")
            }
            _ if SYSTEM == System::Windows => {
                bail!(
                    "on Windows the jobs need Gaussian, since PySCF does not run there; put g16.exe or g09.exe on PATH or name it in dft.gaussian, and leave dft.engine at \"auto\""
                )
            }
            (EngineChoice::Gaussian, None) => {
                bail!(
                    "neither g16 nor g09 is on PATH; set dft.gaussian or dft.setup, or use PySCF, which `{PYSCF_INSTALL}` installs"
                )
            }
            (EngineChoice::Auto, None) | (EngineChoice::Pyscf, _) => {
                (EngineKind::Pyscf, settings.python_program().to_owned())
            }
        };
        let engine = Self { kind, program, environment, settings };
        if kind == EngineKind::Pyscf {
            let check = driver::check(engine.command(), "--check");
            let found = if engine.settings.engine == EngineChoice::Auto {
                "Gaussian and no usable PySCF"
            } else {
                "usable PySCF"
            };
            check.with_context(|| {
                format!("there is no {found}; `{PYSCF_INSTALL}` installs PySCF, and dft.python names the Python that has it")
            })?;
        }
        Ok(engine)
    }

    pub fn name(&self) -> &'static str {
        match self.kind {
            EngineKind::Gaussian => "Gaussian",
            EngineKind::Pyscf => "PySCF",
        }
    }

    pub fn xtb(&self) -> Xtb<'_> {
        Xtb { settings: &self.settings, environment: &self.environment }
    }

    /// Whether the job cannot be done without tblite.
    pub fn needs_tblite(&self, job: &Job) -> bool {
        match self.kind {
            EngineKind::Gaussian => job.lacks_xtb_minimum(),
            EngineKind::Pyscf => job.spec.subject.geometry == JobGeometry::Xtb,
        }
    }

    /// Fails, saying what to install, unless it has all that the job needs.
    pub fn checked_for(self, job: &Job) -> Result<Self> {
        if self.needs_tblite(job) {
            self.xtb().check()?;
        }
        Ok(self)
    }

    fn command(&self) -> Command {
        environment::command(&self.program, &self.environment)
    }
}
