//! The process that does the work of one call from Python. This is no stable interface.
//!
//! The caller's own process must never open a database. If it has another copy of SQLite, as Python's `sqlite3`
//! is, neither sees the other's locks, and closing any descriptor of the file drops them all.
//!
//! The call is one line of JSON on stdin. Notices and then one outcome go to stdout, a line each. SIGTERM stops
//! the work as it does the program's, and so does the end of stdin, which shows that the caller is gone.

mod calls;
mod failure;
mod values;

use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Result, anyhow};
use formats::molecule::Table;
use serde::{Deserialize, Serialize};
use system::process::with_main_stack;

pub use crate::results::kept_headings;
use crate::terminal;
use calls::{Answer, Call};
use failure::{Failure, FailureKind};

/// A call, with the options that all commands share.
#[derive(Deserialize)]
struct Request {
    config: Option<PathBuf>,
    db: Option<PathBuf>,
    jobs: Option<NonZeroUsize>,
    call: Call,
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
enum Outcome {
    Answer(Answer),
    Failure(Failure),
}

/// Answers the call on stdin.
pub fn serve() {
    terminal::redirect(|notice| send(&notice));
    terminal::show_log();
    let answer = with_main_stack(answer)
        .unwrap_or_else(|error| Err(Failure::new(error.into(), FailureKind::Input)));
    send(&answer.map_or_else(Outcome::Failure, Outcome::Answer));
}

fn answer() -> Result<Answer, Failure> {
    let Request { config, db, jobs, call } =
        read_request().map_err(|error| Failure::new(error, FailureKind::Input))?;
    system::signals::stop_at_end_of_stdin();
    let mut config = call
        .settings(config.as_deref(), db.as_deref())
        .map_err(|error| Failure::new(error, FailureKind::Settings))?;
    config.jobs = jobs.or(config.jobs);
    let usual_failure = call.usual_failure();
    let work = || {
        config.start_threads()?;
        call.answer(&config)
    };
    work().map_err(|error| Failure::new(error, usual_failure))
}

fn read_request() -> Result<Request> {
    let mut line = String::new();
    io::stdin().read_line(&mut line)?;
    serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(&line)).map_err(
        |error| {
            let path = error.path().to_string();
            let (argument, cause) =
                (path.rsplit('.').next().unwrap_or_default(), error.inner().to_string());
            // The line and column are those of our own message.
            anyhow!(
                "{argument}: {}",
                cause.rsplit_once(" at line ").map_or(&*cause, |parts| parts.0)
            )
        },
    )
}

fn send(line: &impl Serialize) {
    let mut out = io::BufWriter::new(io::stdout().lock());
    // A caller that is gone needs no answer.
    let _ = serde_json::to_writer(&mut out, line);
    let _ = out.write_all(b"\n").and_then(|()| out.flush());
}

/// The places of a frame's SMILES or formulas, and then of the other columns that are read.
pub fn columns_read(headings: &[String]) -> Result<Vec<usize>> {
    Ok(Table::from_cells(headings, Vec::new())?.columns_read())
}
