//! An entry of crontab or scrontab, between two comment lines by which it is found again.

use std::io::Write;
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};

use super::{NightlySettings, ScheduledCommand};
use crate::dft::SlurmSettings;
use formats::decode;
use system::process::ask;

/// Vixie cron and its descendants refuse or cut a command that is longer.
const MAX_CRON_COMMAND_BYTES: usize = 998;

/// For reading crystals and writing the report, after the budget for DFT.
const SCRONTAB_EXTRA_MINUTES: u64 = 60;

fn markers(name: &str) -> [String; 2] {
    [format!("# begin {name}"), format!("# end {name}")]
}

fn block(entry: &ScheduledCommand, options: &str, command: &str) -> String {
    let [begin, end] = markers(&entry.name);
    format!("{begin}\n{options}{} {} * * * {command}\n{end}\n", entry.at.minute(), entry.at.hour())
}

pub fn cron_block(entry: &ScheduledCommand) -> Result<String> {
    // cron ends the command at a bare %. Some crons also halve \\, so a backslash never stands before either.
    let mut command = String::new();
    for c in entry.shell_line().chars() {
        if matches!(c, '\\' | '%') && command.ends_with('\\') {
            // Both stand between single quotes, where this is an empty string.
            command.push_str("''");
        }
        command.extend((c == '%').then_some('\\').into_iter().chain([c]));
    }
    ensure!(
        command.len() <= MAX_CRON_COMMAND_BYTES,
        "the command has {} bytes, and cron takes {MAX_CRON_COMMAND_BYTES}; name the folders in pipeline.toml instead",
        command.len()
    );
    Ok(block(entry, "", &command))
}

pub fn scrontab_block(
    entry: &ScheduledCommand,
    nightly: &NightlySettings,
    slurm: &SlurmSettings,
) -> Result<String> {
    let minutes = nightly.span()?.as_secs() / 60 + SCRONTAB_EXTRA_MINUTES;
    let mut options = format!(
        "#SCRON --job-name={}\n#SCRON --time={minutes}\n#SCRON --output=/dev/null\n",
        entry.name
    );
    // Where to run and whom to charge, but not the size of a DFT task.
    for (name, value) in slurm.options.iter().filter_map(|option| option.split_once('=')) {
        if ["--account", "--partition", "--qos"].contains(&name) {
            options.push_str(&format!("#SCRON {name}={value}\n"));
        }
    }
    Ok(block(entry, &options, &entry.shell_line()))
}

/// Puts `block` in the user's table in place of the entry with this name, and says whether there was one.
pub fn put(program: &str, name: &str, block: &str) -> Result<bool> {
    let listed = Command::new(program).arg("-l").env("LC_ALL", "C").output();
    let listed = listed.with_context(|| format!("cannot start {program}"))?;
    let message = [&listed.stderr, &listed.stdout].map(|bytes| decode(bytes)).concat();
    let table = match listed.status.success() {
        true => listed.stdout.as_slice(),
        false if message.contains("no crontab for") => &[],
        // To go on would replace a table that could not be read.
        false => bail!("{program} -l failed, so nothing was changed: {}", message.trim()),
    };
    let (mut table, was_there) = without(table, name)?;
    if was_there || !block.is_empty() {
        table.extend(block.as_bytes());
        let mut file = tempfile::NamedTempFile::new()?;
        file.write_all(&table)?;
        ask(Command::new(program).arg(file.path()))?;
    }
    Ok(was_there)
}

/// The table without the entry, and whether it had it. The other lines keep every byte.
fn without(table: &[u8], name: &str) -> Result<(Vec<u8>, bool)> {
    let [begin, end] = markers(name);
    let (mut kept, mut is_inside, mut was_there) = (Vec::new(), false, false);
    let unclosed = format!("the line \"{begin}\" has no \"{end}\" after it; nothing was changed");
    for line in table.split_inclusive(|&byte| byte == b'\n') {
        let is = |marker: &str| line.trim_ascii() == marker.as_bytes();
        if is(&begin) {
            ensure!(!is_inside, unclosed);
            (is_inside, was_there) = (true, true);
        } else if is_inside {
            is_inside = !is(&end);
        } else {
            kept.extend(line);
            kept.extend((!line.ends_with(b"\n")).then_some(b'\n'));
        }
    }
    ensure!(!is_inside, unclosed);
    Ok((kept, was_there))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_named_entry_is_taken_out() {
        let table =
            b"# M\xfcller\n# begin a\n0 1 * * * x\n# end a\n# begin ab\n0 2 * * * y\n# end ab";
        let (kept, was_there) = without(table, "a").unwrap();
        assert_eq!(kept, b"# M\xfcller\n# begin ab\n0 2 * * * y\n# end ab\n");
        assert!(was_there && !without(table, "b").unwrap().1);
    }

    #[test]
    fn a_lost_end_line_does_not_delete_the_users_entries() {
        assert!(without(b"# begin a\n0 1 * * * x\n0 3 * * * backup\n", "a").is_err());
    }
}
