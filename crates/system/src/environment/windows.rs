use std::ffi::OsString;
use std::os::windows::process::CommandExt;
use std::path::Path;

use anyhow::Result;

use super::{Environment, command};
use crate::process;

/// Names have no case here, and PATH is mostly spelt `Path`.
pub fn collect(variables: impl Iterator<Item = (OsString, OsString)>) -> Environment {
    variables.map(|(name, value)| (name.to_ascii_uppercase(), value)).collect()
}

/// Each line has a cmd of its own, since cmd fills in `%NAME%` before it runs anything.
pub fn after_lines(_: &str, setup: &[String], start: Environment) -> Result<Environment> {
    let folder = tempfile::tempdir()?;
    let dump = folder.path().join("variables");
    setup.iter().try_fold(start, |environment, line| {
        if environment.is_empty() {
            return Ok(environment);
        }
        std::fs::write(&dump, "")?;
        // A space before && would become part of a value. /u makes `set` write UTF-16.
        let script =
            format!(r#""{}&& "%ComSpec%" /d /u /c set >"{}"""#, line.trim(), dump.display());
        process::ask(command(Path::new("cmd"), &environment).raw_arg("/d /s /c").raw_arg(script))?;
        let bytes = std::fs::read(&dump)?;
        let units = bytes.as_chunks().0.iter().copied().map(u16::from_le_bytes);
        let text = String::from_utf16_lossy(&Vec::from_iter(units));
        let pairs = text.lines().filter_map(|line| line.split_once('='));
        let named = pairs.filter(|(name, _)| !name.is_empty());
        Ok(collect(named.map(|(name, value)| (name.into(), value.into()))))
    })
}

#[cfg(test)]
mod tests {
    use std::ffi::OsStr;

    use crate::environment::{after_setup, current, search_path};

    #[test]
    fn setup_lines_set_the_environment_and_must_succeed() {
        let after = |lines: &[&str]| {
            after_setup("setup", &Vec::from_iter(lines.iter().map(|&line| line.into())), current())
        };
        let left = after(&["set Scratch=Å b=c", r"set Path=C:\%SCRATCH%;%PATH%"]).unwrap();
        assert_eq!(left[OsStr::new("SCRATCH")], "Å b=c");
        assert!(search_path(&left).to_str().unwrap().starts_with(r"C:\Å b=c;"));
        assert!(after(&["exit 2", "set A=1"]).unwrap_err().to_string().contains("setup failed"));
    }
}
