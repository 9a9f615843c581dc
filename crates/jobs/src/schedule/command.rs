//! The command that every scheduler is given.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use jiff::civil::Time;

use super::DftPlace;
use crate::dft::{DftSettings, Engine};
use system::environment;
use system::host::{SYSTEM, System};
use system::paths::{canonical, program};
use system::process::{find_program, shell_word};

/// What Slurm, Gaussian and Python need of the user's shell, and a scheduler would not set.
const CARRIED_VARIABLES: [&str; 7] = [
    "SLURM_CONF",
    "SLURM_CONF_SERVER",
    "GAUSS_EXEDIR",
    "GAUSS_SCRDIR",
    "g16root",
    "g09root",
    "PYTHONPATH",
];

/// What every scheduler of Unix sets by itself.
const GIVEN_VARIABLES: [&str; 3] = ["HOME", "LOGNAME", "USER"];

/// A site may keep its wrapper of one in another folder than the rest.
const SLURM_PROGRAMS: [&str; 4] = ["sbatch", "scontrol", "sinfo", "squeue"];

const UNIX_PATH: [&str; 3] = ["/usr/local/bin", "/usr/bin", "/bin"];

/// A nightly run, ready for any scheduler.
#[derive(Debug)]
pub struct ScheduledCommand {
    /// The same for every entry of one database.
    pub name: String,
    pub(super) at: Time,
    /// Where it starts.
    pub(super) folder: String,
    pub(super) program: String,
    pub(super) arguments: Vec<String>,
    pub(super) log: String,
    /// What it needs set.
    pub(super) variables: Vec<(&'static str, String)>,
}

impl ScheduledCommand {
    /// An entry that runs this program with `arguments`, in the current folder.
    pub fn new(
        database: &Path,
        log: PathBuf,
        dft: &DftSettings,
        arguments: &[OsString],
        at: Time,
    ) -> Result<Self> {
        let carried = CARRIED_VARIABLES.map(|name| Some((name, std::env::var_os(name)?)));
        let variables =
            [("PATH", search_path(dft)?)].into_iter().chain(carried.into_iter().flatten());
        Ok(Self {
            name: Self::name_for(database)?,
            at,
            folder: plain(std::env::current_dir()?)?,
            program: plain(program()?)?,
            arguments: arguments.iter().map(plain).collect::<Result<_>>()?,
            log: plain(log)?,
            variables: variables
                .map(|(name, value)| Ok((name, plain(value)?)))
                .collect::<Result<_>>()?,
        })
    }

    /// As one line of POSIX shell that needs nothing from its environment.
    pub(super) fn shell_line(&self) -> String {
        let exports =
            self.variables.iter().map(|(name, value)| format!("{name}={}", shell_word(value)));
        format!(
            "cd {} && export {} && exec {} {} >>{} 2>&1",
            shell_word(&self.folder),
            Vec::from_iter(exports).join(" "),
            shell_word(&self.program),
            Vec::from_iter(self.arguments.iter().map(|word| shell_word(word))).join(" "),
            shell_word(&self.log),
        )
    }

    /// Fails unless a night can do its DFT with the little environment that it gets.
    pub fn check_dft(&self, place: DftPlace, dft: &DftSettings) -> Result<()> {
        let mut environment = environment::current();
        // A task of Windows has all of its user's variables.
        if SYSTEM != System::Windows {
            environment.retain(|name, _| GIVEN_VARIABLES.iter().any(|given| name == given));
        }
        environment.extend(self.variables.iter().map(|(name, value)| (name.into(), value.into())));
        let check_engine = || {
            let engine = Engine::find_from(dft.clone(), environment.clone())?;
            if dft.geometry == crate::dft::JobGeometry::Xtb { engine.xtb().check() } else { Ok(()) }
        };
        match place {
            DftPlace::Off => {}
            DftPlace::Local => check_engine()?,
            DftPlace::Slurm => {
                crate::dft::check_slurm_can_exist()?;
                let path = environment::search_path(&environment);
                for program in SLURM_PROGRAMS {
                    find_program(Path::new(program), path)
                        .with_context(|| format!("Slurm's {program} is not on PATH"))?;
                }
                // The nodes may have an engine that this machine lacks.
                if let Err(error) = check_engine() {
                    log::warn!(
                        "warning: unless the nodes differ from this machine, no DFT job will start: {error:#}"
                    );
                }
            }
        }
        Ok(())
    }

    /// The name of the entry for a database, however its path is spelt and whether or not it exists yet.
    pub fn name_for(database: &Path) -> Result<String> {
        let mut path = std::path::absolute(database)?;
        if let (Some(Ok(folder)), Some(file)) = (path.parent().map(canonical), path.file_name()) {
            path = folder.join(file);
        }
        Ok(format!("xtalrho-{:.8}", blake3::hash(path.as_os_str().as_encoded_bytes()).to_hex()))
    }

    /// A log that cannot be opened would stop every night's run, with nowhere to say so.
    pub(super) fn check_log(&self) -> Result<()> {
        let opened = File::options().append(true).create(true).open(&self.log);
        opened.map(drop).with_context(|| format!("cannot write {}", self.log))
    }
}

/// A PATH that finds the programs that the user's finds. The user's whole PATH can be too long for cron.
fn search_path(dft: &DftSettings) -> Result<OsString> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let others = SLURM_PROGRAMS.map(Path::new).into_iter().chain([dft.python_program()]);
    let mut programs: Vec<_> = others.filter_map(|program| find_program(program, &path)).collect();
    programs.extend(dft.gaussian_in(&environment::current()));
    let mut folders: Vec<PathBuf> = Vec::new();
    // In the user's order, so that a name finds the same program.
    let users = std::env::split_paths(&path).filter_map(|folder| std::path::absolute(folder).ok());
    let needed = users.filter(|folder| programs.iter().any(|p| p.parent() == Some(folder)));
    let system_folders = match SYSTEM {
        System::Windows => Vec::from_iter(
            std::env::var_os("SystemRoot").map(|root| Path::new(&root).join("System32")),
        ),
        _ => UNIX_PATH.map(PathBuf::from).into(),
    };
    for folder in needed.chain(system_folders) {
        if !folders.contains(&folder) {
            folders.push(folder);
        }
    }
    Ok(std::env::join_paths(folders)?)
}

fn plain(text: impl AsRef<OsStr>) -> Result<String> {
    let text = text.as_ref();
    let plain = text.to_str().filter(|text| !text.contains(char::is_control));
    plain.map(str::to_owned).with_context(|| {
        format!("{text:?} has a control character or is not UTF-8, which a scheduler cannot take")
    })
}
