//! On Unix a path means what it says.

use std::borrow::Cow;
use std::io;
use std::path::{Path, PathBuf};

/// The absolute path, without links, of a file that exists.
pub fn canonical(path: &Path) -> io::Result<PathBuf> {
    path.canonicalize()
}

/// The spelling that opens the file of this very name, and not a device.
pub fn openable(path: &Path) -> Cow<'_, Path> {
    path.into()
}

/// An absolute path for a library that hands it to the system as it is.
pub fn without_length_limit(path: &Path) -> io::Result<PathBuf> {
    std::path::absolute(path)
}

/// Refuses a name that other programs could not open.
pub fn check_new_name(_: &Path) -> io::Result<()> {
    Ok(())
}

/// The files that an argument's wildcards stand for. Here the shell has seen to that.
pub fn matches_of(_: &str) -> Vec<PathBuf> {
    Vec::new()
}

pub(super) fn with_slashes(text: &str) -> Cow<'_, str> {
    text.into()
}
