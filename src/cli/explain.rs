//! `xtalrho explain`

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, bail, ensure};

use super::{Context, facts};
use crate::outputs::OutputGuard;
use crate::{candidates, stored_crystals, terminal};
use store::{NoSuchEntry, Store};

/// Show everything known about one entry or candidate, with the evidence for each verdict
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  xtalrho explain NANILI02\n  xtalrho explain NANILI02 --picture NANILI02.svg"
)]
pub struct Args {
    /// An identifier, else a block name, a molecule key, an entry_id or a file; or a candidate's name
    id: String,
    /// Also draw it, with the atoms behind a failed or unknown verdict marked
    #[arg(long, value_name = "FILE.svg")]
    picture: Option<PathBuf>,
    /// Replace that file if it is there already
    #[arg(long, requires = "picture")]
    force: bool,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let store = Store::open_read_only(&context.config.database)?;
    if let Some(path) = &args.picture {
        save_picture(&store, &args.id, path, OutputGuard::new(&context.config, args.force))?;
    }
    facts::print_table(
        crate::facts::explanation(&store, &args.id, &context.config)?,
        context.format,
    )
}

fn save_picture(store: &Store, id: &str, path: &Path, mut guard: OutputGuard) -> Result<()> {
    let is_svg = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("svg"));
    ensure!(is_svg, "{} must end in .svg", path.display());
    let file = guard.file(path)?;
    let svg = match (store.find_entries(id), &candidates::find(store, id)?[..]) {
        (Ok(entry_ids), _) => match entry_ids[..] {
            [entry_id] => stored_crystals::entry_svg(store, entry_id, &store.objections(entry_id)?),
            _ => bail!("{} entries match; give the entry_id of the one to draw", entry_ids.len()),
        },
        (Err(error), candidates @ [first, ..]) if error.is::<NoSuchEntry>() => {
            if candidates.len() > 1 {
                log::warn!("{} candidates match; the first is drawn", candidates.len());
            }
            let found = store.listed_candidate(*first)?.context("the database has changed")?;
            let problem = found.problem.as_deref().unwrap_or_default();
            let refusal = || format!("the candidate is refused: {problem}");
            found.drawn_smiles().with_context(refusal).and_then(pictures::structure_svg)
        }
        (Err(error), _) => return Err(error),
    };
    file.commit(svg.with_context(|| format!("cannot draw {id}"))?.as_bytes())?;
    terminal::message(format!("Wrote {}", path.display()));
    Ok(())
}
