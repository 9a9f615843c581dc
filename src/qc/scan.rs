//! Walks the folders, and reads the files whose size or times have changed.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::Result;
use rayon::prelude::*;

use super::Summary;
use super::facts::Facts;
use super::read::Contents;
use crate::terminal::Progress;
use formats::kind::JOB_SUFFIX;
use store::{QcContents, QcRecord, Store};
use system::paths::openable;
use system::state::FileState;
use system::walk::walk;

/// Files that are still being written, to be renamed when whole.
const UNFINISHED: [&str; 2] = ["part", "tmp"];

/// Begins each stamp, so that the next release reads the files again.
const READER: &str = env!("CARGO_PKG_VERSION");

/// Files in one transaction.
const BATCH: usize = 256;

/// The files that are there now, by the path that the database holds.
pub(super) type Found = BTreeMap<String, PathBuf>;

/// A file that is new, or has a new stamp.
struct Changed {
    key: String,
    path: PathBuf,
    stamp: String,
    /// Of what this release has read there before.
    last_hash: Option<String>,
}

pub(super) fn refresh(
    store: &Store,
    folders: &[PathBuf],
    stop: &AtomicBool,
    summary: &mut Summary,
) -> Result<Found> {
    let mut known = store.qc_stamps()?;
    let (mut found, mut changed) = (Found::new(), Vec::new());
    for (path, stamp) in folders.iter().flat_map(|folder| files_in(folder)) {
        let key = store.stored_path(&path);
        let last = known.remove(&key);
        if found.insert(key.clone(), path.clone()).is_none() && last.as_ref() != Some(&stamp) {
            let last_hash = if last.is_some() { store.qc_hash(&key, READER)? } else { None };
            changed.push(Changed { key, path, stamp, last_hash });
        }
    }
    let progress = Progress::start("Reading QC files", changed.len() as u64);
    for batch in changed.chunks(BATCH) {
        let unless_stopped = |file| {
            progress.advance(1);
            (!stop.load(Ordering::Relaxed)).then(|| Ok((file, record(file)?)))
        };
        let records: Vec<_> = batch.par_iter().filter_map(unless_stopped).collect::<Result<_>>()?;
        summary.read +=
            records.iter().flat_map(|it| &it.1).filter(|record| record.is_listed()).count();
        store.transaction(|| {
            records.iter().try_for_each(|(file, record)| match record {
                Some(record) => store.put_qc_record(record),
                None => store.restamp_qc_record(&file.key, &file.stamp),
            })
        })?;
        if stop.load(Ordering::Relaxed) {
            return Ok(found);
        }
    }
    if !known.is_empty() || !changed.is_empty() {
        summary.gone = store.transaction(|| store.retire_qc_records(known.keys()))?;
    }
    Ok(found)
}

/// Every file below a folder, with its stamp.
fn files_in(folder: &Path) -> impl Iterator<Item = (PathBuf, String)> {
    let is_unfinished = |path: &Path| {
        path.extension().is_some_and(|ending| UNFINISHED.iter().any(|known| ending == *known))
            || is_attempts(path)
    };
    walk(folder, is_unfinished).filter_map(|entry| {
        let path = match entry {
            Ok(entry) => openable(entry.path()).into_owned(),
            Err(error) if error.loop_ancestor().is_some() => return None,
            // Reading it will fail too, and list it with the cause.
            Err(error) => return Some((error.path()?.to_owned(), "unreadable".to_owned())),
        };
        let state = FileState::of(&path).ok().filter(|state| state.metadata.is_file())?;
        Some((path, format!("{READER} {}", state.stamp())))
    })
}

/// Whether this is where a job of `dft` keeps the runs that are unfinished or have failed.
fn is_attempts(path: &Path) -> bool {
    let has_note = |job: &Path| {
        let name = job.file_name().unwrap_or_default().display();
        job.join(format!("{name}{JOB_SUFFIX}")).exists()
    };
    path.ends_with("attempts") && path.parent().is_some_and(has_note)
}

/// `None` if it holds what it did, as after a copy of the project.
fn record(Changed { key, path, stamp, last_hash }: &Changed) -> Result<Option<QcRecord>> {
    let describe = |kind, hash, facts: Facts| {
        let outlives_file = match &facts {
            Facts::Log(log) => log.failure.is_none(),
            Facts::Wavefunction(_) => true,
            Facts::Job(_) | Facts::Multiwfn(_) | Facts::Both(..) | Facts::Failed(_) => false,
        };
        let is_listed = !matches!(facts, Facts::Job(_));
        let facts = serde_json::to_string(&facts)?;
        anyhow::Ok(QcContents { kind, hash, facts, is_listed, outlives_file })
    };
    let (stamp, contents) = match Contents::read(path) {
        Ok(None) => (stamp.as_str(), None),
        Ok(Some(file)) => match file.hash() {
            hash if last_hash.as_ref() == Some(&hash) => return Ok(None),
            hash => (stamp.as_str(), Some(describe(file.kind.name(), hash, file.facts())?)),
        },
        Err(error) => {
            // The system's errors may pass, so without a stamp the next run tries again.
            let stamp = if error.raw_os_error().is_some() { "" } else { stamp };
            let facts = Facts::Failed(format!("cannot be read: {error}"));
            (stamp, Some(describe("unknown", String::new(), facts)?))
        }
    };
    Ok(Some(QcRecord { path: key.clone(), stamp: stamp.to_owned(), contents }))
}
