//! Messages and progress, on stderr or for the program that has started this process.

use std::fs::File;
use std::io::{IsTerminal, Write};
use std::path::Path;
use std::sync::{Mutex, OnceLock};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use formats::printable;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

/// How often a log gets a line of progress.
const LOG_INTERVAL: Duration = Duration::from_secs(10);

/// How often a listener is told of progress.
const LISTENER_INTERVAL: Duration = Duration::from_millis(200);

static LISTENER: OnceLock<fn(Notice<'_>)> = OnceLock::new();

/// What the user is to be shown.
#[derive(serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Notice<'a> {
    /// A line of text.
    Message(&'a str),
    /// A task, and the share of it that is done.
    Progress(&'a str, f64),
}

/// From now on, messages and progress go to `listener` and not to stderr.
pub fn redirect(listener: fn(Notice<'_>)) {
    LISTENER.get_or_init(|| listener);
}

/// From now on, messages go to the end of a file.
pub fn append_to(log: &Path) -> Result<()> {
    static LOG: OnceLock<File> = OnceLock::new();
    let file = File::options().append(true).create(true).open(log);
    let file = file.with_context(|| format!("cannot write {}", log.display()))?;
    LOG.get_or_init(|| file);
    redirect(|notice| {
        if let (Notice::Message(line), Some(mut file)) = (notice, LOG.get()) {
            let _ = file.write_all(format!("{line}\n").as_bytes());
        }
    });
    Ok(())
}

/// Writes a message to stderr. Unlike `eprintln!`, it survives a closed pipe or a full disk.
pub fn message(text: impl AsRef<str>) {
    let lines = text.as_ref().split('\n').map(printable);
    if let Some(listener) = LISTENER.get() {
        return lines.for_each(|line| listener(Notice::Message(&line)));
    }
    let mut stderr = std::io::stderr().lock();
    for line in lines {
        let _ = writeln!(stderr, "{line}");
    }
}

/// Sends what the library's crates have to say to [`message`].
pub fn show_log() {
    struct Messages;
    impl log::Log for Messages {
        fn enabled(&self, metadata: &log::Metadata<'_>) -> bool {
            metadata.target().starts_with("xtalrho")
        }
        fn log(&self, record: &log::Record<'_>) {
            if self.enabled(record.metadata()) {
                message(record.args().to_string());
            }
        }
        fn flush(&self) {}
    }
    if log::set_logger(&Messages).is_ok() {
        log::set_max_level(log::LevelFilter::Info);
    }
}

/// A progress bar on a terminal, and a plain line now and then in a log.
pub struct Progress {
    task: &'static str,
    bar: ProgressBar,
    last_line: Option<Mutex<Instant>>,
}

impl Progress {
    /// Starts a task of `total` steps, of any size.
    pub fn start(task: &'static str, total: u64) -> Self {
        if LISTENER.get().is_some() {
            let bar = ProgressBar::with_draw_target(Some(total), ProgressDrawTarget::hidden());
            return Self { task, bar, last_line: Some(Mutex::new(Instant::now())) };
        }
        let bar = ProgressBar::new(total).with_prefix(task);
        if let Ok(style) =
            ProgressStyle::with_template("{prefix} {wide_bar} {percent}%, {eta} left")
        {
            bar.set_style(style);
        }
        Self {
            task,
            bar,
            last_line: (!std::io::stderr().is_terminal()).then(|| Mutex::new(Instant::now())),
        }
    }

    /// Counts finished steps.
    pub fn advance(&self, steps: u64) {
        self.bar.inc(steps);
        if let Some(Ok(mut last_line)) = self.last_line.as_ref().map(Mutex::lock)
            && last_line.elapsed() >= LISTENER.get().map_or(LOG_INTERVAL, |_| LISTENER_INTERVAL)
        {
            *last_line = Instant::now();
            let length = self.bar.length().unwrap_or(1).max(1);
            let share = (self.bar.position() as f64 / length as f64).min(1.0);
            match LISTENER.get() {
                Some(listener) => listener(Notice::Progress(self.task, share)),
                None => message(format!("{}: {:.0}%", self.task, 100.0 * share)),
            }
        }
    }

    /// Writes a message above the bar.
    pub fn message(&self, text: impl AsRef<str>) {
        self.bar.suspend(|| message(text));
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
