//! A task of the Task Scheduler of Windows, in the XML of Microsoft's "Task Scheduler Schema".
//!
//! A task can neither set variables nor keep a log, and cmd cannot start in a shared folder. So the
//! program is started directly, with flags for both.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use system::environment;
use system::process::{ask, find_program, windows_word};

use super::ScheduledCommand;

/// The text of an element.
fn escaped(text: &str) -> Result<String> {
    ensure!(
        text.matches('%').count() < 2,
        "the Task Scheduler would take the % signs for a variable in {text}; rename the folder"
    );
    Ok(text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;"))
}

pub fn text(entry: &ScheduledCommand) -> Result<String> {
    let variables =
        entry.variables.iter().map(|(name, value)| format!("--variable={name}={value}"));
    let words = variables.chain([format!("--log={}", entry.log)]).chain(entry.arguments.clone());
    let arguments = escaped(&Vec::from_iter(words.map(|word| windows_word(&word))).join(" "))?;
    let (program, folder) = (escaped(&windows_word(&entry.program))?, escaped(&entry.folder)?);
    // A start in the past would count as missed. Without a zone, the time is local.
    let now = jiff::ZonedDateTime::now();
    let day = if now.time() < entry.at { now.date() } else { now.date().tomorrow()? };
    let time = entry.at.strftime("%H:%M");
    Ok(format!(
        r#"<?xml version="1.0"?>
<Task version="1.2" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">
  <RegistrationInfo>
    <Description>Nightly run of xtalrho</Description>
  </RegistrationInfo>
  <Triggers>
    <CalendarTrigger>
      <StartBoundary>{day}T{time}:00</StartBoundary>
      <ScheduleByDay>
        <DaysInterval>1</DaysInterval>
      </ScheduleByDay>
    </CalendarTrigger>
  </Triggers>
  <Principals>
    <Principal id="Author">
      <LogonType>InteractiveToken</LogonType>
    </Principal>
  </Principals>
  <Settings>
    <StartWhenAvailable>true</StartWhenAvailable>
    <DisallowStartIfOnBatteries>false</DisallowStartIfOnBatteries>
    <StopIfGoingOnBatteries>false</StopIfGoingOnBatteries>
    <ExecutionTimeLimit>PT0S</ExecutionTimeLimit>
  </Settings>
  <Actions Context="Author">
    <Exec>
      <Command>{program}</Command>
      <Arguments>{arguments}</Arguments>
      <WorkingDirectory>{folder}</WorkingDirectory>
    </Exec>
  </Actions>
</Task>
"#
    ))
}

fn schtasks(verb: &str, name: &str) -> Result<Command> {
    let environment = environment::current();
    let program = find_program(Path::new("schtasks"), environment::search_path(&environment));
    let mut command = Command::new(program.context("schtasks is not on PATH")?);
    command.args([verb, "/tn", name]);
    Ok(command)
}

pub fn install(entry: &ScheduledCommand) -> Result<()> {
    // schtasks reads UTF-16, after a byte-order mark.
    let xml = format!("\u{feff}{}", text(entry)?);
    let file = tempfile::NamedTempFile::new()?.into_temp_path();
    std::fs::write(&file, Vec::from_iter(xml.encode_utf16().flat_map(u16::to_le_bytes)))?;
    ask(schtasks("/create", &entry.name)?.arg("/xml").arg(&file).arg("/f"))?;
    log::info!("the task runs only while you are signed in; a locked screen will do");
    Ok(())
}

pub fn remove(name: &str) -> Result<bool> {
    let is_there = schtasks("/query", name)?.output()?.status.success();
    if is_there {
        ask(schtasks("/delete", name)?.arg("/f"))?;
    }
    Ok(is_there)
}
