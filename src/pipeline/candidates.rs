//! Keeps the candidates in step with the files that list them.

use std::fs::File;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result};
use formats::archive::Container;

use super::predict::fingerprint;
use super::sources::has_siblings;
use crate::config::Config;
use crate::inputs::{self, Input};
use store::{Candidate, PathKind, Store};
use system::state::FileState;

fn hash_of(file: &Path) -> std::io::Result<String> {
    Ok(blake3::Hasher::new().update_reader(File::open(file)?)?.finalize().to_hex().to_string())
}

/// Reads the files that have changed. Gives a message for each that it could not.
pub(super) fn run(store: &Store, config: &Config, stop: &AtomicBool) -> Result<Vec<String>> {
    let (rules, mut problems) = (&config.rules, Vec::new());
    for (file, last_stamp) in store.candidate_files()? {
        let path = store.real_path(&file);
        if stop.load(Ordering::Relaxed) {
            break;
        } else if !path.exists() && has_siblings(&path) {
            log::warn!(
                "{file} is gone, and so are its candidates until it is back; `xtalrho run --forget PATH` ends this message"
            );
            store.transaction(|| store.drop_candidates(&file))?;
            continue;
        }
        let (last_sheet, next_sheet) = store.candidate_sheets(&file)?;
        let sheet = next_sheet.as_deref().or(last_sheet.as_deref());
        let read = || {
            // The overrides bear on candidates that come from a CIF.
            let members = config.members();
            let (settings, state) =
                (fingerprint((&rules.overrides, members)), FileState::of(&path)?);
            let last = last_stamp.as_deref().filter(|_| sheet == last_sheet.as_deref());
            let last = last.and_then(|stamp| stamp.strip_prefix(&settings)?.rsplit_once(' '));
            let times = format!(" {}", state.stamp());
            if last.is_some_and(|(last_times, _)| last_times == times) {
                return Ok(None);
            }
            // A copy of the project has new times and the same contents.
            let hash = state.metadata.is_file().then(|| hash_of(&path)).transpose()?;
            let stamp = format!("{settings}{times} {}", hash.as_deref().unwrap_or_default());
            if last.is_some_and(|(_, last_hash)| Some(last_hash) == hash.as_deref()) {
                return store.restamp_candidate_file(&file, &stamp).map(|()| None);
            }
            inputs::crystals::check_overrides([path.as_path()], config)?;
            let is_crystal = Container::of_name(&file).is_some();
            let candidate = |input: Input| Candidate { is_crystal, ..input.into() };
            anyhow::Ok(Some((stamp, inputs::map_file(&path, sheet, rules, members, &candidate)?)))
        };
        match read().with_context(|| format!("cannot read {file}")) {
            Ok(Some((stamp, candidates))) => {
                store.transaction(|| store.replace_candidates(&file, sheet, &stamp, &candidates))?
            }
            Ok(None) => {}
            // A file that never gave a candidate was named by mistake.
            Err(error) if last_stamp.is_none() => {
                store.forget_path(PathKind::Candidates, &file)?;
                problems.push(format!("{error:#}"));
            }
            Err(error) => {
                store.set_next_sheet(&file, None)?;
                problems.push(format!(
                    "{error:#}. Its candidates are kept; `xtalrho run --forget PATH` drops them"
                ));
            }
        }
    }
    Ok(problems)
}
