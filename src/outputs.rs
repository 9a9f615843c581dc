//! The one guard on the files that commands write. Not even `--force` replaces what results are made from.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use formats::archive::Container;
use formats::kind::{FileKind, JOB_SUFFIX, inflated};
use system::files;
use system::paths::{canonical, is_same_name, openable, real_path};
use system::state::is_standard_input;

use crate::config::Config;
use store::{PathKind, Store};

/// How every SQLite file begins.
const SQLITE_MAGIC: &[u8] = b"SQLite format 3\0";

/// Enough of a file to tell a database or a calculation.
const HEAD_BYTES: u64 = 64 * 1024;

/// What SQLite and xtalrho keep beside a database, under its name.
const DATABASE_SUFFIXES: [&str; 4] = ["", "-journal", ".lock", ".nightly.lock"];

/// Decides which files one command may write.
pub struct OutputGuard<'a> {
    config: &'a Config,
    inputs: Vec<&'a Path>,
    models: Vec<&'a Path>,
    may_replace: bool,
    granted: Vec<PathBuf>,
}

/// A file that appears whole or not at all, and whose folder was tried before minutes of work.
pub struct OutputFile {
    path: PathBuf,
}

impl<'a> OutputGuard<'a> {
    /// `may_replace` is the user's `--force`.
    pub fn new(config: &'a Config, may_replace: bool) -> Self {
        let models = config.models.paths().collect();
        Self { config, inputs: Vec::new(), models, may_replace, granted: Vec::new() }
    }

    /// Also keeps the files that the command reads.
    pub fn with_inputs(mut self, inputs: impl IntoIterator<Item = &'a Path>) -> Self {
        self.inputs.extend(inputs);
        self
    }

    /// Also keeps a density model that the command reads, from anything but its successor.
    pub fn with_model(mut self, model: Option<&'a Path>) -> Self {
        self.models.extend(model);
        self
    }

    /// Leave to write `path`.
    pub fn file(&mut self, path: &Path) -> Result<OutputFile> {
        let real = real_path(path)?;
        ensure!(
            !is_among(&real, self.models.iter().copied()),
            "{} is a model in use; name another file",
            path.display()
        );
        self.density_model_file(path)
    }

    /// Leave to write a density model, which may take the place of one in use.
    pub fn density_model_file(&mut self, path: &Path) -> Result<OutputFile> {
        let (real, name) = (real_path(path)?, path.display());
        ensure!(
            !self.granted.iter().any(|other| is_same_name(other, &real)),
            "{name} is named for two outputs"
        );
        ensure!(real.is_file() || !openable(path).exists(), "{name} is not a file");
        self.check_not_kept(path)?;
        ensure!(self.may_replace || !real.exists(), "{name} is there already; --force replaces it");
        files::try_saving(path)?;
        self.granted.push(real);
        Ok(OutputFile { path: path.to_owned() })
    }

    /// Refuses a file that must not change, as a log would change it.
    pub fn check_not_kept(&self, path: &Path) -> Result<()> {
        match self.role_of(&real_path(path)?)? {
            Some(role) => bail!("{} is {role}; name another file", path.display()),
            None => Ok(()),
        }
    }

    /// What a file is, if that forbids replacing it.
    fn role_of(&self, real: &Path) -> Result<Option<&'static str>> {
        let database = real_path(&self.config.database)?.into_os_string();
        let with = |suffix| PathBuf::from([database.as_os_str(), suffix].join("".as_ref()));
        if DATABASE_SUFFIXES.iter().any(|suffix| is_same_name(&with(suffix.as_ref()), real)) {
            return Ok(Some("the database, or a part of it"));
        } else if !real.is_file() {
            return Ok(None);
        }
        let mut head = Vec::new();
        // What cannot be read is no source of anything.
        let _ = File::open(real)
            .and_then(inflated)
            .and_then(|file| file.take(HEAD_BYTES).read_to_end(&mut head));
        let is_calculation = FileKind::of_result(&formats::decode(&head)).is_some();
        Ok(match () {
            () if is_among(real, self.inputs.iter().copied()) => Some("an input"),
            () if is_among(real, self.config.file.as_deref()) => Some("the settings file"),
            () if head.starts_with(SQLITE_MAGIC) => Some("a database"),
            () if Container::of_name(&real.to_string_lossy()).is_some() => {
                Some("a file of crystals")
            }
            () if is_calculation => Some("a calculation's result"),
            () if real.to_string_lossy().ends_with(JOB_SUFFIX) => Some("the note of a DFT job"),
            () if self.is_source(real)? => Some("an input of the project"),
            () => None,
        })
    }

    fn is_source(&self, real: &Path) -> Result<bool> {
        let listed = PathKind::ALL.into_iter().flat_map(|kind| self.config.listed(kind));
        if is_among(real, listed.map(PathBuf::as_path)) {
            return Ok(true);
        }
        let database = &self.config.database;
        Ok(database.exists() && Store::open_read_only(database)?.reads_file(real)?)
    }
}

fn is_among<'a>(real: &Path, paths: impl IntoIterator<Item = &'a Path>) -> bool {
    paths.into_iter().any(|path| match path == Path::new("-") {
        true => is_standard_input(real),
        false => canonical(path).is_ok_and(|path| is_same_name(&path, real)),
    })
}

impl OutputFile {
    /// As the user spelt it.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Writes the file.
    pub fn commit(self, contents: &[u8]) -> Result<()> {
        files::save(&self.path, contents)
    }
}
