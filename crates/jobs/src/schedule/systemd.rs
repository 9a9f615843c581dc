//! A service and a timer of the user's systemd.

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};

use super::ScheduledCommand;
use system::process::ask;

/// Each unit's file name and text.
fn units(entry: &ScheduledCommand) -> [(String, String); 2] {
    let (ScheduledCommand { name, at, .. }, command) = (entry, entry.shell_line());
    // systemd.service(5), "Command lines": C escapes in quotes, % for specifiers and $ for variables.
    let command =
        command.replace('\\', r"\\").replace('"', "\\\"").replace('%', "%%").replace('$', "$$");
    let service = format!(
        "[Unit]\nDescription=Nightly run of xtalrho\n\n\
         [Service]\nType=oneshot\nExecStart=/bin/sh -c \"{command}\"\nNice=10\n\
         # xtalrho stops its own DFT jobs, and then exits with 143.\nKillMode=mixed\nSuccessExitStatus=143\n"
    );
    let timer = format!(
        "[Unit]\nDescription=Nightly run of xtalrho\n\n\
         [Timer]\nOnCalendar=*-*-* {}:00\nPersistent=true\n\n\
         [Install]\nWantedBy=timers.target\n",
        at.strftime("%H:%M")
    );
    [(format!("{name}.service"), service), (format!("{name}.timer"), timer)]
}

pub fn text(entry: &ScheduledCommand) -> String {
    units(entry).map(|(file, text)| format!("# ~/.config/systemd/user/{file}\n{text}")).join("\n")
}

fn folder() -> Result<PathBuf> {
    let chosen = std::env::var_os("XDG_CONFIG_HOME").map(PathBuf::from);
    let usual = || Some(std::env::home_dir()?.join(".config"));
    let config = chosen.filter(|folder| folder.is_absolute()).or_else(usual);
    Ok(config.context("there is no home folder")?.join("systemd/user"))
}

fn systemctl(arguments: &[&str]) -> Result<()> {
    ask(Command::new("systemctl").arg("--user").args(arguments)).map(drop)
}

pub fn install(entry: &ScheduledCommand) -> Result<()> {
    // Asked first, so that no unit is left behind where there is no systemd.
    systemctl(&["daemon-reload"]).context("cannot reach your systemd; try `--with cron`")?;
    let folder = folder()?;
    for (file, text) in units(entry) {
        std::fs::create_dir_all(&folder)
            .and_then(|()| std::fs::write(folder.join(&file), text))
            .with_context(|| format!("cannot write {file} in {}", folder.display()))?;
    }
    systemctl(&["daemon-reload"])?;
    systemctl(&["enable", "--now", &format!("{}.timer", entry.name)])?;
    log::info!("the timer runs while you are logged out only after `loginctl enable-linger`");
    Ok(())
}

pub fn remove(name: &str) -> Result<bool> {
    let (folder, timer) = (folder()?, format!("{name}.timer"));
    if !folder.join(&timer).exists() {
        return Ok(false);
    }
    systemctl(&["disable", "--now", &timer])?;
    for path in [format!("{name}.service"), timer].map(|file| folder.join(file)) {
        system::files::remove(&path)?;
    }
    systemctl(&["daemon-reload"])?;
    Ok(true)
}
