//! The command line, with a module for each command.

mod check;
mod completions;
mod dft;
mod explain;
mod export;
mod facts;
mod fit;
mod init;
mod inspect;
mod molecules;
mod nightly;
mod out_flags;
mod pah;
mod predict;
mod query;
mod report;
mod run;
mod schedule;
mod similar;
mod status;
mod surface;
mod view;
mod words;

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};

use crate::config::Config;
use crate::table::{Format, is_closed_pipe};
use crate::{project, terminal};
use system::lock::Locked;
use system::process::with_main_stack;
use system::signals::stop_on_signal;

/// The exit code when another writer holds the database: EX_TEMPFAIL of sysexits.h.
const EXIT_LOCKED: u8 = 75;

/// The exit code after a clean stop on a signal, as shells report SIGTERM.
const EXIT_STOPPED: u8 = 143;

const EXAMPLES: &str = "\
Examples:
  xtalrho run exports/              Clean a folder of CIFs and predict densities
  xtalrho explain NANILI02          See why an entry was accepted or rejected
  xtalrho inspect mine.res          Check a structure for voids and impossible bonds
  xtalrho predict \"C[N+](=O)[O-]\"   Predict the density of a molecule";

/// Crystal densities from CIF files and molecules, and electronic properties of aromatics.
#[derive(Parser)]
#[command(name = "xtalrho", version, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    shared: SharedFlags,
    #[command(flatten)]
    task: TaskFlags,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Shared options")]
struct SharedFlags {
    /// The database [default: xtalrho.db]
    #[arg(long, global = true, value_name = "FILE")]
    db: Option<PathBuf>,
    /// The settings [default: the database's pipeline.toml, if it has one]
    #[arg(long, global = true, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Threads to use [default: one for each core]
    #[arg(long, global = true, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// How to print rows [default: table]
    #[arg(long, global = true)]
    format: Option<Format>,
}

// For the Task Scheduler of Windows, which has no shell to do these.
#[derive(clap::Args)]
struct TaskFlags {
    /// Append all messages to this file
    #[arg(long, hide = true, value_name = "FILE")]
    log: Option<PathBuf>,
    /// Set a variable for the programs that are started
    #[arg(long = "variable", hide = true, value_name = "NAME=VALUE")]
    variables: Vec<String>,
}

impl TaskFlags {
    fn apply(&self) -> Result<()> {
        let pairs = self.variables.iter().filter_map(|pair| pair.split_once('='));
        system::environment::add(pairs.map(|(name, value)| (name.into(), value.into())));
        self.log.as_deref().map_or(Ok(()), terminal::append_to)
    }
}

#[derive(Subcommand)]
enum Command {
    Run(run::Args),
    Status(status::Args),
    Explain(explain::Args),
    Inspect(inspect::Args),
    Query(query::Args),
    View(view::Args),
    Report(report::Args),
    Export(export::Args),
    Predict(predict::Args),
    Similar(similar::Args),
    Fit(fit::Args),
    Pah(pah::Args),
    Surface(surface::Args),
    Check(check::Args),
    Init(init::Args),
    Completions(completions::Args),
    Dft(dft::Args),
    Nightly(nightly::Args),
    Schedule(schedule::Args),
}

/// What every command is given: the settings, with the shared flags laid over them.
pub struct Context {
    /// The settings.
    pub config: Config,
    /// `--format`, if it was given.
    pub format: Option<Format>,
}

/// Runs the command in the process's arguments.
pub fn main() -> ExitCode {
    main_with(std::env::args_os())
}

/// Runs the command line for a script at `program`, and gives the exit code.
pub fn main_of_script(program: PathBuf, arguments: Vec<OsString>) -> u8 {
    system::paths::set_program(program);
    let code = main_with(["xtalrho".into()].into_iter().chain(arguments));
    (0..=u8::MAX).find(|&number| ExitCode::from(number) == code).unwrap_or(1)
}

/// Runs a command, whose first word is the program's name.
fn main_with(words: impl IntoIterator<Item = OsString>) -> ExitCode {
    terminal::show_log();
    let words = Vec::from_iter(words);
    let work = || dispatch(Cli::parse_from(words::as_meant(Cli::command, words)));
    match with_main_stack(work).unwrap_or_else(|error| Err(error.into())) {
        Ok(code) => code,
        Err(error) if is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            terminal::message(format!("error: {error:#}"));
            if error.is::<Locked>() { ExitCode::from(EXIT_LOCKED) } else { ExitCode::FAILURE }
        }
    }
}

fn dispatch(Cli { command, shared, task }: Cli) -> Result<ExitCode> {
    task.apply()?;
    let (file, database) = (shared.config.as_deref(), shared.db.as_deref());
    let mut config = match command {
        // These two must work where the settings are missing or wrong.
        Command::Init(_) | Command::Completions(_) => Config::default(),
        // No setting changes what these print, so a doubt about the settings need not stop them.
        Command::Query(_)
        | Command::Export(_)
        | Command::Explain(_)
        | Command::Report(_)
        | Command::Check(_)
        | Command::Surface(_) => Config::given(file, database)?,
        _ => project::settings(file, database)?,
    };
    config.jobs = shared.jobs.or(config.jobs);
    config.start_threads()?;
    let context = Context { config, format: shared.format };
    let success = |()| ExitCode::SUCCESS;
    match command {
        Command::Run(args) => run::run(args, &context),
        Command::Status(args) => status::run(args, &context).map(success),
        Command::Explain(args) => explain::run(args, &context).map(success),
        Command::Inspect(args) => inspect::run(args, &context),
        Command::Export(args) => export::run(args, &context).map(success),
        Command::Check(args) => check::run(args, &context),
        Command::Init(_) => init::run(file).map(success),
        Command::Completions(args) => completions::run(args).map(success),
        Command::Pah(args) => pah::run(args, &context),
        Command::View(args) => view::run(args, &context).map(success),
        Command::Query(args) => query::run(args, &context).map(success),
        Command::Report(args) => report::run(args, &context).map(success),
        Command::Dft(args) => dft::run(args, &context),
        Command::Nightly(args) => nightly::run(args, &context),
        Command::Schedule(args) => schedule::run(args, &context).map(success),
        Command::Predict(args) => predict::run(args, &context),
        Command::Similar(args) => similar::run(args, &context),
        Command::Fit(args) => fit::run(args, &context).map(success),
        Command::Surface(args) => surface::run(args, &context),
    }
}
