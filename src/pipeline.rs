//! One run: bring the database up to date with the sources, doing only what is new, changed or unfinished.

mod candidates;
mod followed;
mod forms;
mod ingest;
mod judging;
mod ordered;
mod predict;
mod relocation;
mod scan;
mod shelx_files;
mod sources;

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result};

use crate::config::Config;
use crate::overrides::Review;
use crate::project::flags;
use crate::terminal::message;
use crate::{dft, project, qc};
use formats::kind::FileKind;
use models::rules::{RuleSettings, Scope};
use store::{Changes, PathKind, Store};
use system::paths::openable;

// What a command line or Python adds to the settings. A doc comment would become the help's title.
#[derive(Clone, Debug, Default, clap::Args, serde::Deserialize)]
pub struct Request {
    /// Folders, archives, CIFs and SHELX .res or .ins files [default: `sources` of pipeline.toml]
    #[arg(value_name = "PATH")]
    pub sources: Vec<PathBuf>,
    /// A table or workbook of SMILES, or an XYZ, MOL or SD file, of candidates that need no crystal
    #[arg(long, value_name = "FILE")]
    pub molecules: Vec<PathBuf>,
    /// That workbook's sheet, which is remembered [default: the one that has molecules]
    #[arg(long, value_name = "NAME")]
    pub sheet: Option<String>,
    /// A folder of Gaussian logs, Multiwfn outputs and wavefunctions
    #[arg(long = "qc", value_name = "DIR")]
    pub qc_folders: Vec<PathBuf>,
    /// Which crystals to accept: chon, the published cleaning, or organic; it is remembered
    #[arg(long)]
    pub scope: Option<Scope>,
    /// Also find each crystal's packing coefficient, voids and hydrogen bonds; it is remembered
    #[arg(long, overrides_with = "no_packing")]
    #[serde(default)]
    pub packing: bool,
    /// Stop doing so, and drop those results
    #[arg(long)]
    #[serde(default)]
    pub no_packing: bool,
    /// Drop a source of an earlier run, with its entries or candidates, or stop searching a QC folder
    #[arg(long, value_name = "PATH")]
    pub forget: Vec<PathBuf>,
}

impl Request {
    fn named(&self, kind: PathKind) -> &[PathBuf] {
        match kind {
            PathKind::Crystals => &self.sources,
            PathKind::Candidates => &self.molecules,
            PathKind::Qc => &self.qc_folders,
        }
    }

    /// The paths that are named, or else those that the settings list.
    fn paths<'a>(&'a self, kind: PathKind, config: &'a Config) -> &'a [PathBuf] {
        if self.named(kind).is_empty() { config.listed(kind) } else { self.named(kind) }
    }

    /// Refuses a path that is not there, before a mistyped command has made a database.
    pub fn check(&self, config: &Config) -> Result<()> {
        let [sources, molecules, qc_folders] = PathKind::ALL.map(|kind| self.paths(kind, config));
        let named = || sources.iter().chain(molecules);
        for path in named().chain(qc_folders) {
            openable(path).metadata().with_context(|| {
                // In double quotes, TOML takes the \n of D:\new for a line break.
                let hint = match path.to_string_lossy().contains(char::is_control) {
                    true => " (in the settings, put a path with backslashes in single quotes)",
                    false => "",
                };
                format!("cannot read {}{hint}; nothing was changed", path.display())
            })?;
        }
        for path in sources.iter().filter(|path| openable(path).is_file()) {
            let name = path.to_string_lossy();
            anyhow::ensure!(
                FileKind::of_extension(&name).is_none(),
                "{name} is no CIF; for candidates, use `xtalrho run --molecules {name}`"
            );
        }
        anyhow::ensure!(
            self.sheet.is_none() || !molecules.is_empty(),
            "--sheet needs the workbook, after --molecules"
        );
        config.models.equations()?;
        let has_work = named().next().is_some() || config.database.exists();
        anyhow::ensure!(
            has_work,
            "name a folder of CIF files, as in `xtalrho run FOLDER`, or a table with --molecules, or set `sources` in pipeline.toml"
        );
        Ok(())
    }
}

/// How a run went.
#[derive(Debug, Default)]
pub struct Summary {
    /// What it did to the entries.
    pub changes: Changes,
    /// How many candidates there are, and how many of them have a problem.
    pub candidates: (i64, i64),
    /// Where the external results stand.
    pub qc: qc::Summary,
    /// Sources and folders that could not be reached. Their entries were kept as they were.
    pub unreachable: Vec<String>,
    /// A message for each override that fits no entry.
    pub idle_overrides: Vec<String>,
    /// A message for each that fits different crystals, and was not applied.
    pub refused_overrides: Vec<String>,
    /// Whether it was stopped before the end. The next run goes on from there.
    pub was_stopped: bool,
}

impl Summary {
    /// Says what has changed.
    pub fn log(&self) {
        message(format!("entries: {}", self.changes));
        if let (count @ 1.., refused) = self.candidates {
            message(format!(
                "candidates: {count}, of which {refused} refused; `xtalrho export candidates` lists them"
            ));
        }
        self.qc.lines().for_each(message);
        self.idle_overrides.iter().for_each(|idle| message(format!("warning: {idle}")));
        if self.was_stopped {
            message("stopped; the next run goes on from here");
        }
    }
}

/// Runs every stage. Setting `stop` ends the run at the next block, with the work so far committed.
pub fn run(
    store: &mut Store,
    config: &Config,
    request: &Request,
    stop: &AtomicBool,
) -> Result<Summary> {
    request.check(config)?;
    let (predictor, level) = (config.models.predictor()?, config.qc.preferred_level());
    let stages = || {
        // Before any work, so that a bare `run` finishes all that a killed one was given.
        let (scope, with_packing, run_id) = store.transaction(|| {
            // This comes first, while the database still knows the folder that it was last in.
            project::remember_settings_file(store, config)?;
            relocation::follow_database(store)?;
            followed::update(store, config, request)?;
            store.set_setting("refitted_models", &config.models.describe()?)?;
            let scope = flags::scope(config).settle(store, request.scope)?;
            Ok((scope, settle_packing(store, config, request)?, store.start_run()?))
        })?;
        let mut summary = read_crystals(store, config, scope, with_packing, stop)?;
        forms::run(store, stop)?;
        summary.unreachable.extend(candidates::run(store, config, stop)?);
        predict::substances(store, &predictor, stop)?;
        summary.qc = qc::run(store, config, stop)?;
        predict::equations(store, &predictor, &level)?;
        dft::record(store, &dft::survey(store, config)?)?;
        summary.candidates = store.candidate_counts()?;
        summary.was_stopped = stop.load(Ordering::Relaxed);
        store.finish_run(run_id, summary.changes, !summary.was_stopped)?;
        anyhow::Ok(summary)
    };
    stages().map_err(|error| store.explain_failure(error))
}

/// Whether the packing is analysed. That is part of reading a block, so turning it on outdates the entries.
fn settle_packing(store: &Store, config: &Config, request: &Request) -> Result<bool> {
    let flag = (request.packing || request.no_packing).then_some(request.packing);
    let is_on = flags::packing(config).settle(store, flag)?;
    store.stage(project::PACKING_ANALYSED, &is_on.to_string(), |_| match is_on {
        true => store.outdate_unanalysed_packings(),
        false => store.clear_packings(),
    })?;
    Ok(is_on)
}

/// Brings the entries in line with the sources and the rules.
///
/// Which crystals an override fits is known only once they are read. Where that changes whether it may be
/// applied, a second pass reads its entries again.
fn read_crystals(
    store: &Store,
    config: &Config,
    scope: Scope,
    with_packing: bool,
    stop: &AtomicBool,
) -> Result<Summary> {
    let sources = sources::to_search(store)?;
    let (mut summary, mut review) = (Summary::default(), Review::in_store(store, config)?);
    for pass in 0..2 {
        let rules = RuleSettings { scope, overrides: review.usable, ..config.rules.clone() };
        summary.changes.rejudged += store.transaction(|| judging::apply_rules(store, &rules))?;
        let plan = scan::plan(store, &sources, config.members())?;
        let written = ingest::run(store, &rules, with_packing, &plan, stop)?;
        summary.changes += written.changes;
        if pass == 0 {
            plan.shelx.log(written.shelx_left_out, config);
        }
        summary.unreachable = [plan.unreachable, written.emptied].concat();
        review = Review::in_store(store, config)?;
        if review.usable == rules.overrides {
            break;
        }
    }
    store.prune_details()?;
    Ok(Summary { idle_overrides: review.idle, refused_overrides: review.refused, ..summary })
}
