//! Compares the files in the sources with those that the database knows, without opening any.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use formats::archive::{Container, Members};
use rustc_hash::FxHashSet;
use system::paths::{openable, path_text};
use system::state::FileState;
use walkdir::DirEntry;

use super::ordered::{self, Start};
use super::shelx_files::{ShelxFiles, Unread};
use crate::terminal::message;
use store::Store;
use system::walk::{has_visible_files, walk};

/// How many files a worker looks at in one go.
const JOB_FILES: usize = 256;

/// What a run has to do.
#[derive(Default)]
pub(super) struct Plan {
    /// The files that are new, changed or unfinished, in order of name.
    pub to_read: Vec<Pending>,
    /// The ids of the files that are gone.
    pub to_remove: Vec<i64>,
    /// What could not be reached, and why.
    pub unreachable: Vec<String>,
    /// The SHELX files that are passed over.
    pub shelx: Unread,
}

/// There may be millions, so it is kept small.
pub(super) struct Pending {
    pub path: Box<Path>,
    source: Arc<Source>,
    pub container: Container,
    pub members: Members,
    pub size_bytes: u64,
    /// Its row, if a run has seen it before.
    pub file_id: Option<i64>,
}

impl Pending {
    pub fn stored_path(&self) -> String {
        self.source.stored_path(&self.path)
    }

    /// It changes when the file must be read again, as an archive must when other members are wanted.
    pub fn stamp(&self, state: &FileState) -> String {
        let has_shelx = self.container.is_archive() && self.members == Members::CifAndShelx;
        state.stamp() + if has_shelx { " shelx" } else { "" }
    }
}

/// A source as the database spells it, and the length of its real path.
struct Source {
    stored: String,
    real_bytes: usize,
}

impl Source {
    fn stored_path(&self, path: &Path) -> String {
        [&self.stored, &path_text(path)[self.real_bytes..]].concat()
    }
}

/// What the file system says of a file. One that cannot be looked at is still tried, and the reader records the cause.
pub(super) struct Sighting {
    pub file: Pending,
    pub stored_path: String,
    /// Whether it is a source by itself.
    pub is_named: bool,
    identity: Option<(u64, u64)>,
    stamp: Option<String>,
}

impl Sighting {
    fn of(entry: DirEntry, source: &Arc<Source>, members: Members) -> Option<Self> {
        let is_named = entry.depth() == 0;
        let (container, path) = (container_of(&entry)?, Box::<Path>::from(openable(entry.path())));
        let state = FileState::of(&path).ok();
        let size_bytes = state.as_ref().map_or(0, |state| state.metadata.len());
        let file =
            Pending { path, source: source.clone(), container, members, size_bytes, file_id: None };
        Some(Self {
            stored_path: file.stored_path(),
            is_named,
            identity: state.as_ref().and_then(|state| state.identity),
            stamp: state.map(|state| file.stamp(&state)),
            file,
        })
    }
}

pub(super) fn plan(store: &Store, sources: &BTreeSet<String>, members: Members) -> Result<Plan> {
    let roots = sources.iter().map(|source| store.real_path(source)).collect();
    let mut scan = Scan {
        store,
        roots: &roots,
        members,
        shelx: ShelxFiles::default(),
        plan: Plan::default(),
        kept: FxHashSet::default(),
        visited: FxHashSet::default(),
    };
    // One transaction spares each look-up its own lock.
    store.snapshot(|| {
        sources.iter().try_for_each(|source| scan.walk(source))?;
        let (wanted, unread) = std::mem::take(&mut scan.shelx).choose(members);
        wanted.into_iter().try_for_each(|sighting| scan.visit(sighting))?;
        scan.plan.shelx = unread;
        let mut emptied = BTreeMap::new();
        store.for_each_file(None, |file_id, path, _| {
            if !scan.kept.contains(&file_id) {
                match emptied_folder(&store.real_path(path), &roots) {
                    Some(folder) => *emptied.entry(folder).or_insert(0) += 1,
                    None => scan.plan.to_remove.push(file_id),
                }
            }
            true
        })?;
        scan.plan.unreachable.extend(emptied.iter().map(|(folder, files)| {
            format!(
                "{} is empty, as an unmounted share is. The entries of its {files} files are kept; if they are gone for good, remove the folder",
                folder.display()
            )
        }));
        Ok(scan.plan)
    })
}

/// The folder within a source that a missing file was under, if nothing is left in it.
fn emptied_folder(file: &Path, roots: &FxHashSet<PathBuf>) -> Option<PathBuf> {
    let folder = file.ancestors().find(|there| there.exists())?;
    let is_empty = folder.is_dir() && !has_visible_files(folder);
    (is_empty && folder.ancestors().any(|above| roots.contains(above))).then(|| folder.to_owned())
}

struct Scan<'a> {
    store: &'a Store,
    roots: &'a FxHashSet<PathBuf>,
    members: Members,
    shelx: ShelxFiles,
    plan: Plan,
    kept: FxHashSet<i64>,
    /// Links can lead to one file twice.
    visited: FxHashSet<(u64, u64)>,
}

impl Scan<'_> {
    fn walk(&mut self, source: &str) -> Result<()> {
        let (roots, root, members) = (self.roots, self.store.real_path(source), self.members);
        let spelling = Arc::new(Source {
            stored: source.trim_end_matches('/').to_owned(),
            real_bytes: path_text(&root).trim_end_matches('/').len(),
        });
        let (mut has_sources, mut found) = (false, 0);
        // A source within a source has its own walk.
        let is_source = |path: &Path| {
            let is_source = roots.len() > 1 && roots.contains(path);
            has_sources |= is_source;
            is_source
        };
        let list = |start: Start<'_, Vec<_>>| {
            let mut entries = walk(&root, is_source).peekable();
            while entries.peek().is_some() {
                start(entries.by_ref().take(JOB_FILES).collect(), 0)?;
            }
            Ok(())
        };
        let look = |entries: Vec<Result<DirEntry, walkdir::Error>>| {
            let sighting = |entry| Sighting::of(entry, &spelling, members);
            Vec::from_iter(entries.into_iter().filter_map(|entry| entry.map(sighting).transpose()))
        };
        ordered::run(list, look, |sightings| {
            sightings.into_iter().try_for_each(|sighting| match sighting {
                Ok(sighting) => {
                    found += 1;
                    self.shelx.hold_back(sighting).map_or(Ok(()), |sighting| self.visit(sighting))
                }
                Err(error) => {
                    found += usize::from(error.depth() == 0);
                    let path = error.path().map(|path| spelling.stored_path(path));
                    self.cannot_walk(source, path.as_deref().unwrap_or(source), &error)
                }
            })
        })?;
        if has_sources || found > 0 {
            Ok(())
        } else if self.store.has_files_under(source)? {
            // An unmounted disk leaves an empty folder behind.
            self.keep_source(source, "it holds no CIF files any more")
        } else {
            message(format!("{source} holds no .cif, .cif.gz, .zip or .tar.gz files"));
            Ok(())
        }
    }

    fn visit(&mut self, sighting: Sighting) -> Result<()> {
        let Sighting { file, stored_path, identity, stamp, .. } = sighting;
        if identity.is_some_and(|identity| !self.visited.insert(identity)) {
            return Ok(());
        }
        let (file_id, is_current) = self.store.known_file(&stored_path, stamp.as_deref())?.unzip();
        self.kept.extend(file_id);
        if is_current != Some(true) {
            self.plan.to_read.push(Pending { file_id, ..file });
        }
        Ok(())
    }

    fn cannot_walk(&mut self, source: &str, path: &str, error: &walkdir::Error) -> Result<()> {
        let Some(cause) = error.io_error() else {
            message(format!("skipped {path}, a link back to a folder above it"));
            return Ok(());
        };
        if path == source {
            self.keep_source(source, &cause.to_string())
        } else if cause.kind() == std::io::ErrorKind::PermissionDenied
            || self.store.has_files_under(path)?
        {
            self.keep(path, format!("cannot read {path}: {cause}. Its entries are kept"))
        } else {
            message(format!("skipped {path}: {cause}"));
            Ok(())
        }
    }

    fn keep_source(&mut self, source: &str, cause: &str) -> Result<()> {
        let advice = "Its entries are kept; if it is gone for good, drop them with `xtalrho run --forget PATH`";
        self.keep(source, format!("cannot read the source {source}: {cause}. {advice}"))
    }

    fn keep(&mut self, path: &str, problem: String) -> Result<()> {
        self.plan.unreachable.push(problem);
        self.store.for_each_file(Some(path), |file_id, _, _| {
            self.kept.insert(file_id);
            true
        })
    }
}

/// How the entry holds crystals, if it is a file that may.
fn container_of(entry: &DirEntry) -> Option<Container> {
    match entry.depth() {
        _ if !entry.file_type().is_file() => None,
        0 => Some(Container::of_named_file(entry.path())),
        _ => Container::of_name(&entry.file_name().to_string_lossy()),
    }
}
