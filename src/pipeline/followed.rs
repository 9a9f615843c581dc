//! Which paths a project follows: those that a command line has named, and those that its settings list.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use system::paths::{path_text, real_path};
use system::state::FileState;

use super::{Request, sources};
use crate::candidates;
use crate::config::Config;
use store::{PathKind, PathOrigin, Store};

/// The stored spelling of a path, which need not exist any more.
pub(super) fn resolve(store: &Store, path: &Path) -> Result<String> {
    let real = real_path(path).with_context(|| format!("cannot read '{}'", path.display()))?;
    let stored = store.stored_path(&real);
    ensure!(
        store.real_path(&stored) == real,
        "the name {real:?} is not UTF-8; rename it, or name the folder above it"
    );
    Ok(stored)
}

fn resolve_all<C: FromIterator<String>>(store: &Store, paths: &[PathBuf]) -> Result<C> {
    paths.iter().map(|path| resolve(store, path)).collect()
}

/// Brings the followed paths in line with a run's command line and settings.
pub(super) fn update(store: &Store, config: &Config, request: &Request) -> Result<()> {
    request.forget.iter().try_for_each(|path| forget(store, config, request, path))?;
    let wanted = |kind| resolve_all::<Vec<_>>(store, request.paths(kind, config));
    for kind in PathKind::ALL {
        follow_changes_of_case(store, kind, &wanted(kind)?)?;
    }
    sources::follow_moves(store, &wanted(PathKind::Crystals)?, &config.rules)?;
    for kind in PathKind::ALL {
        for path in wanted(kind)? {
            store.follow_path(kind, &path)?;
            if let Some(sheet) = request.sheet.as_ref().filter(|_| kind == PathKind::Candidates) {
                store.set_next_sheet(&path, Some(sheet))?;
            }
        }
        drop_unlisted(store, config, request, kind)?;
    }
    Ok(())
}

/// Where names have no case, a followed path can come back in another, and is not then a second one.
fn follow_changes_of_case(store: &Store, kind: PathKind, wanted: &[String]) -> Result<()> {
    let by_folded: HashMap<_, _> = wanted.iter().map(|path| (path.to_lowercase(), path)).collect();
    let identity = |path: &str| FileState::of(&store.real_path(path)).ok()?.identity;
    for (old, _) in store.followed_paths(kind)?.iter().rev() {
        if let Some(&new) = by_folded.get(&old.to_lowercase())
            && new != old
            && identity(old).is_some_and(|old| identity(new) == Some(old))
        {
            match kind {
                PathKind::Crystals => store.move_source(old, new)?,
                PathKind::Candidates => store.move_candidate_file(old, new)?,
                PathKind::Qc => store.move_qc_files(old, new)?,
            }
        }
    }
    Ok(())
}

/// Drops a path, of whichever kinds it is, or else a SMILES that was typed.
fn forget(store: &Store, config: &Config, request: &Request, path: &Path) -> Result<()> {
    let (stored, mut was_known) = (resolve(store, path)?, false);
    for kind in PathKind::ALL {
        ensure!(
            !resolve_all::<Vec<_>>(store, request.paths(kind, config))?.contains(&stored),
            "{stored} is to be both read and forgotten; take it out of `{}` first",
            Config::key_of(kind)
        );
        was_known |= store.forget_path(kind, &stored)?;
        // Another system's absolute path, such as D:/cifs on Linux, stands for nothing here.
        if !path.is_absolute() && !path.starts_with(".") {
            was_known |= store.forget_path(kind, &path_text(path))?;
        }
    }
    if !was_known && !path.exists() {
        for candidate_id in candidates::find(store, &path.to_string_lossy())? {
            was_known |= store.forget_typed_candidate(candidate_id)?;
        }
    }
    ensure!(was_known, "{stored} is not a source of this database; `xtalrho status` lists them");
    Ok(())
}

/// Drops the paths that only the settings had and no longer have, and says why any other unlisted one stays.
fn drop_unlisted(store: &Store, config: &Config, request: &Request, kind: PathKind) -> Result<()> {
    let named: HashSet<_> = resolve_all(store, request.named(kind))?;
    let listed: HashSet<_> = resolve_all(store, config.listed(kind))?;
    let (key, mut staying) = (Config::key_of(kind), Vec::new());
    for (path, last) in store.followed_paths(kind)? {
        let is_named_now = named.contains(&path);
        let now = PathOrigin {
            is_named: last.is_named || is_named_now,
            is_listed: listed.contains(&path),
        };
        if !now.is_named && !now.is_listed && config.file.is_some() {
            store.forget_path(kind, &path)?;
            log::info!("{path} is no longer in `{key}`, so it is dropped");
            continue;
        }
        if now != last {
            store.set_path_origin(kind, &path, now)?;
        }
        if !now.is_listed && !is_named_now && (last.is_listed || !listed.is_empty()) {
            staying.push(path);
        }
    }
    if !staying.is_empty() {
        log::info!(
            "not in `{key}`, but remembered from an earlier run: {}; `xtalrho run --forget PATH` drops a path",
            first_few(&staying)
        );
    }
    Ok(())
}

/// A list for a message. A shell pattern can have named thousands of files.
pub(super) fn first_few(paths: &[String]) -> String {
    const SHOWN: usize = 5;
    match paths.split_at_checked(SHOWN) {
        Some((first, rest @ [_, ..])) => format!("{} and {} more", first.join(", "), rest.len()),
        _ => paths.join(", "),
    }
}
