//! Files that are either whole or absent, whenever their writer is killed.

#[cfg_attr(unix, path = "files/unix.rs")]
#[cfg_attr(windows, path = "files/windows.rs")]
mod os;

use std::fs::File;
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tempfile::NamedTempFile;

use crate::paths::{check_new_name, real_path, without_length_limit};
use formats::decode;

/// Enough of a program's output to hold its error message.
const TAIL_BYTES: u64 = 4096;

fn temporary(path: &Path, contents: &[u8]) -> io::Result<NamedTempFile> {
    temporary_from(path, contents, |path| File::create_new(path))
}

/// A file beside `path`. Unless `create` says otherwise, it gets the rights that any new file there does.
fn temporary_from(
    path: &Path,
    contents: &[u8],
    create: impl FnMut(&Path) -> io::Result<File>,
) -> io::Result<NamedTempFile> {
    let path = without_length_limit(path)?;
    let folder = path.parent().unwrap_or(&path);
    let mut file = tempfile::Builder::new().suffix(".part").make_in(folder, create)?;
    file.as_file_mut().write_all(contents)?;
    Ok(file)
}

/// Closes the file and has `move_to` put it at `path`. If that fails, the file is removed.
fn put_in_place(
    file: NamedTempFile,
    path: &Path,
    move_to: fn(&Path, &Path) -> io::Result<()>,
) -> io::Result<()> {
    let mut temporary = file.into_temp_path();
    move_to(&temporary, path).map(|()| temporary.disable_cleanup(true))
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

/// Writes or replaces a file.
pub fn replace(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    let write = || put_in_place(temporary(path, contents.as_ref())?, path, os::rename);
    write().with_context(|| cannot_write(path))
}

/// Writes or replaces a user's file. A link keeps its target, and a file its rights and, where allowed, its owners.
pub fn save(path: &Path, contents: &[u8]) -> Result<()> {
    let write = || {
        let path = real_path(path)?;
        let file = temporary_from(&path, contents, |new| os::create_successor(new, &path))?;
        // A network file system reports a full disk only now.
        os::flush(file.as_file())?;
        put_in_place(file, &path, os::move_successor)
    };
    write().with_context(|| cannot_write(path))
}

/// Fails where [`save`] would: for the name, for the folder, or because another program holds the file.
pub fn try_saving(path: &Path) -> Result<()> {
    let rehearse = || {
        check_new_name(path)?;
        let real = real_path(path)?;
        os::check_not_held(&real).and_then(|()| temporary(&real, &[]))
    };
    rehearse().map(drop).with_context(|| cannot_write(path))
}

/// Writes a record to disk, unless another process has written it first.
pub fn record_once(path: &Path, record: &impl Serialize) -> Result<()> {
    let write = || {
        let file = temporary(path, &serde_json::to_vec_pretty(record)?)?;
        os::flush(file.as_file())?;
        file.persist_noclobber(without_length_limit(path)?).map_err(|failure| failure.error)
    };
    match write() {
        Err(error) if error.kind() != ErrorKind::AlreadyExists => {
            Err(error).with_context(|| cannot_write(path))
        }
        _ => Ok(()),
    }
}

/// Makes a folder and those above it.
pub fn create_folder(path: &Path) -> Result<()> {
    std::fs::create_dir_all(path).with_context(|| format!("cannot make {}", path.display()))
}

/// Opens a new, empty file for a program's output.
pub fn create(path: &Path) -> Result<File> {
    File::create(path).with_context(|| cannot_write(path))
}

/// Removes a file, if it is there.
pub fn remove(path: &Path) -> Result<()> {
    match std::fs::remove_file(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        removed => removed.with_context(|| format!("cannot remove {}", path.display())),
    }
}

/// Moves a file into place once its contents are on disk.
pub fn publish(from: &Path, to: &Path) -> Result<()> {
    // Windows flushes only a file that is open for writing.
    let file = File::options().read(true).write(cfg!(windows)).open(from);
    let moved = file.and_then(|file| os::flush(&file));
    moved.and_then(|()| os::rename(from, to)).with_context(|| cannot_write(to))
}

/// The text of a file, or `None` if there is no such file.
pub fn read(path: &Path) -> Result<Option<String>> {
    match std::fs::read(path) {
        Ok(bytes) => Ok(Some(decode(&bytes).into_owned())),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) => Err(error).with_context(|| format!("cannot read {}", path.display())),
    }
}

/// The record in a file, or `None` if there is no such file.
pub fn read_record<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    let record = read(path)?.map(|text| serde_json::from_str(&text)).transpose();
    record.with_context(|| format!("{} is damaged", path.display()))
}

/// Whether the file is there and was written less than `span` ago, or by a clock that is ahead.
pub fn is_newer_than(path: &Path, span: Duration) -> bool {
    let written = path.metadata().and_then(|metadata| metadata.modified());
    written.is_ok_and(|time| time.elapsed().unwrap_or_default() < span)
}

/// The last lines of a program's output that are not blank, in order.
pub fn last_lines(path: &Path) -> Vec<String> {
    let mut bytes = Vec::new();
    let _ = File::open(path).and_then(|mut file| {
        file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(TAIL_BYTES)))?;
        file.read_to_end(&mut bytes)
    });
    let text = decode(&bytes);
    text.lines().map(str::trim).filter(|line| !line.is_empty()).map(str::to_owned).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_record_stands_and_nothing_else_is_left() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("end.json");
        record_once(&path, &"first").unwrap();
        record_once(&path, &"second").unwrap();
        assert_eq!(read_record::<String>(&path).unwrap().unwrap(), "first");
        assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    }
}
