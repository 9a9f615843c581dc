//! The environment variables that a program is looked for with, and runs with.

#[cfg_attr(unix, path = "environment/unix.rs")]
#[cfg_attr(windows, path = "environment/windows.rs")]
mod os;

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::process::Command;
use std::sync::OnceLock;

use anyhow::{Context, Result, anyhow};

pub type Environment = HashMap<OsString, OsString>;

static ADDED: OnceLock<Vec<(OsString, OsString)>> = OnceLock::new();

/// Lays variables over those of this process, for a scheduler that cannot set any.
pub fn add(variables: impl Iterator<Item = (OsString, OsString)>) {
    ADDED.get_or_init(|| variables.collect());
}

/// That of this process.
pub fn current() -> Environment {
    os::collect(std::env::vars_os().chain(ADDED.get().into_iter().flatten().cloned()))
}

/// The value of PATH.
pub fn search_path(environment: &Environment) -> &OsStr {
    environment.get(OsStr::new("PATH")).map(OsString::as_os_str).unwrap_or_default()
}

/// A command that gets these variables and no others.
pub fn command(program: &Path, environment: &Environment) -> Command {
    let mut command = Command::new(program);
    command.env_clear().envs(environment);
    command
}

/// The environment that the shell lines of a setting leave.
pub fn after_setup(setting: &str, setup: &[String], start: Environment) -> Result<Environment> {
    if setup.is_empty() {
        return Ok(start);
    }
    Some(os::after_lines(setting, setup, start).with_context(|| format!("{setting} failed"))?)
        .filter(|environment| !environment.is_empty())
        .ok_or_else(|| anyhow!("{setting} left its shell before the last line"))
}
