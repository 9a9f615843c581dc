//! On Windows, a program that has a file open decides whether others may move or replace it.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::os::windows::ffi::OsStrExt;
use std::os::windows::fs::OpenOptionsExt;
use std::path::Path;
use std::ptr::null;
use std::time::{Duration, Instant};

use windows_sys::Win32::Foundation::ERROR_SHARING_VIOLATION;
use windows_sys::Win32::Storage::FileSystem::{DELETE, ReplaceFileW};

use crate::paths::without_length_limit;

/// How long a virus scanner or an indexer may hold a file that was just written.
const LONGEST_SCAN: Duration = Duration::from_secs(2);
const RETRY_INTERVAL: Duration = Duration::from_millis(50);

/// Its rights come with [`move_successor`].
pub fn create_successor(new: &Path, _old: &Path) -> io::Result<File> {
    File::create_new(new)
}

pub fn flush(file: &File) -> io::Result<()> {
    file.sync_all()
}

/// Puts `new` in the place of `old`, whose list of who may open it is kept.
pub fn move_successor(new: &Path, old: &Path) -> io::Result<()> {
    let wide = |path| {
        let path = without_length_limit(path)?;
        io::Result::Ok(Vec::from_iter(path.as_os_str().encode_wide().chain([0])))
    };
    check_not_held(old)?;
    let (replaced, replacement) = (wide(old)?, wide(new)?);
    // SAFETY: both names end in a zero, and the other pointers may be null.
    match unsafe {
        ReplaceFileW(replaced.as_ptr(), replacement.as_ptr(), null(), 0, null(), null())
    } {
        // There is no old file, or its file system has no such lists.
        0 => rename(new, old),
        _ => Ok(()),
    }
}

pub fn rename(from: &Path, to: &Path) -> io::Result<()> {
    std::fs::rename(from, to).or_else(|_| {
        check_not_held(from)?;
        check_not_held(to)?;
        std::fs::rename(from, to)
    })
}

/// Fails if a program keeps the file from being replaced, and does not soon let go of it.
pub fn check_not_held(path: &Path) -> io::Result<()> {
    let is_held = || {
        let opened = File::options().access_mode(DELETE).open(path);
        opened.is_err_and(|error| error.raw_os_error() == Some(ERROR_SHARING_VIOLATION as i32))
    };
    let start = Instant::now();
    while is_held() {
        if start.elapsed() > LONGEST_SCAN {
            let cause = "another program, such as Excel, has it open; close it there";
            return Err(io::Error::new(ErrorKind::ResourceBusy, cause));
        }
        std::thread::sleep(RETRY_INTERVAL);
    }
    Ok(())
}
