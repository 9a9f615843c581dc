use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::process::Command;

use anyhow::Result;

use super::{Environment, search_path};
use crate::process;

pub fn collect(variables: impl Iterator<Item = (OsString, OsString)>) -> Environment {
    variables.collect()
}

/// A login shell runs the lines, since that is where `module` is defined.
pub fn after_lines(setting: &str, setup: &[String], start: Environment) -> Result<Environment> {
    let dump = tempfile::NamedTempFile::new()?;
    // A profile may reset PATH. `set -e` would trip on the inner workings of `module` and `conda`.
    let mut script = String::from("PATH=\"$1${1:+:}$PATH\"; xtalrho_dump=$2; shift 2\n");
    script.extend(setup.iter().map(|line| format!("{{ {line}\n}} || exit\n")));
    script.push_str("/usr/bin/env -0 >\"$xtalrho_dump\"");
    let mut shell = Command::new("bash");
    shell.args(["-lc", &script, setting]).arg(search_path(&start));
    process::ask(shell.arg(dump.path()).env_clear().envs(start))?;
    let bytes = std::fs::read(dump.path())?;
    let pairs = bytes.split(|&byte| byte == 0).filter_map(|pair| {
        let mut parts = pair.splitn(2, |&byte| byte == b'=').map(OsStr::from_bytes);
        Some((parts.next()?.to_owned(), parts.next()?.to_owned()))
    });
    Ok(collect(pairs))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::environment::{after_setup, current};

    #[test]
    fn setup_lines_set_the_environment_and_must_succeed() {
        let after = |lines: &[String]| after_setup("setup", lines, current());
        let lines = ["echo noise".into(), "export SCRATCH='a b=c' # comment".into()];
        assert_eq!(after(&lines).unwrap()[OsStr::new("SCRATCH")], "a b=c");
        let lines = ["echo no such module >&2; false".into(), "true".into()];
        assert!(format!("{:#}", after(&lines).unwrap_err()).contains("no such module"));
    }
}
