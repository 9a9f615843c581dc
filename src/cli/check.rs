//! `xtalrho check`

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;

use super::Context;
use crate::table::{Cell, Rows, is_closed_pipe};
use crate::terminal::message;
use formats::archive::{Container, Members};
use formats::cif;
use formats::crystals::has_shelx_name;
use system::paths::openable;

/// A file is checked whole, in memory.
const MAX_FILE_BYTES: u64 = 2 << 30;

/// List each departure from CIF 1.1 syntax; exit 0 if there is none, else 1
///
/// `run` is more forgiving: it reads whatever leaves no doubt.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  xtalrho check structure.cif")]
pub struct Args {
    /// CIF files or archives
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
}

pub fn run(args: Args, context: &Context) -> Result<ExitCode> {
    let problems: Vec<[Cell; 4]> = args.files.iter().flat_map(|file| problems_in(file)).collect();
    let code = if problems.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE };
    if problems.is_empty() && context.format.is_none() {
        message("conforms to CIF 1.1");
        return Ok(code);
    }
    let print = || {
        let mut rows = Rows::new(context.format, &["file", "line", "column", "problem"])?;
        problems.into_iter().try_for_each(|row| rows.push(row))?;
        anyhow::Ok(rows.finish()?)
    };
    print().or_else(|error| if is_closed_pipe(&error) { Ok(()) } else { Err(error) })?;
    Ok(code)
}

fn problems_in(file: &Path) -> Vec<[Cell; 4]> {
    let mut problems = Vec::new();
    let read = Container::of_named_file(file).for_each_file(
        &openable(file),
        Members::Cif,
        &|_| {},
        |member, stream| {
            let name = member.map_or(file.display().to_string(), |member| {
                format!("{}/{member}", file.display())
            });
            if has_shelx_name(&name) {
                return Err(io::Error::other("a SHELX file; `check` is for the syntax of CIFs"));
            }
            let mut bytes = Vec::new();
            if stream?.take(MAX_FILE_BYTES).read_to_end(&mut bytes)? as u64 == MAX_FILE_BYTES {
                return Err(io::Error::other(format!(
                    "it is over the limit of {} GB",
                    MAX_FILE_BYTES >> 30
                )));
            }
            problems.extend(cif::departures(&bytes).into_iter().map(|error| {
                let [line, column] = [error.position.line, error.position.column]
                    .map(|number| Cell::from(number as i64));
                [name.as_str().into(), line, column, error.message.into()]
            }));
            Ok(())
        },
    );
    if let Err(error) = read {
        problems.push([
            file.display().to_string().into(),
            Cell::Empty,
            Cell::Empty,
            error.to_string().into(),
        ]);
    }
    problems
}
