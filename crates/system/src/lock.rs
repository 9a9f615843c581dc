//! One writer at a time. The system releases the lock when its holder ends, however that happens.

use std::ffi::OsString;
use std::fs::{File, TryLockError};
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};

use crate::paths::{canonical, check_new_name};

/// Another process is writing to the database.
#[derive(Debug, thiserror::Error)]
#[error("another xtalrho is writing to it: {holder}")]
pub struct Locked {
    holder: String,
}

/// The sole right to a database, or to something beside it.
pub struct Lock {
    file: File,
}

impl Lock {
    /// A handle by which a child process keeps the lock until it ends too.
    pub fn share(&self) -> Result<File> {
        Ok(self.file.try_clone()?)
    }

    /// Locks the file of this name with `.lock` added. The error is a [`Locked`] if another process has it.
    pub fn take(database: &Path) -> Result<Self> {
        check_new_name(database)?;
        let path = lock_file(database);
        let cannot_write = || format!("cannot write {}", path.display());
        let file = File::options().write(true).create(true).truncate(false).open(&path);
        let mut file = file.with_context(cannot_write)?;
        match try_lock(&file) {
            Ok(()) => {}
            Err(TryLockError::WouldBlock) => {
                let holder = std::fs::read_to_string(&path).unwrap_or_default().trim().to_owned();
                return Err(Locked { holder }.into());
            }
            Err(TryLockError::Error(error)) => {
                return Err(error)
                    .context("this file system does not lock files, which SQLite needs");
            }
        }
        let (process, host, now) =
            (std::process::id(), crate::host::host_name(), jiff::Timestamp::now());
        file.set_len(0)
            .and_then(|()| writeln!(file, "process {process} on {host}, since {now:.0}"))
            .with_context(cannot_write)?;
        Ok(Self { file })
    }

    /// Whether [`Self::take`] would find it locked. It needs no right to write.
    pub fn is_taken(database: &Path) -> bool {
        File::open(lock_file(database)).is_ok_and(|file| is_locked(&file))
    }
}

/// A link to the database must lead to the same lock.
fn lock_file(database: &Path) -> OsString {
    let mut path = canonical(database).unwrap_or_else(|_| database.to_owned()).into_os_string();
    path.push(".lock");
    path
}

#[cfg(target_os = "linux")]
const WHOLE_FILE: nix::libc::flock = nix::libc::flock {
    l_type: nix::libc::F_WRLCK as _,
    l_whence: nix::libc::SEEK_SET as _,
    l_start: 0,
    l_len: 0,
    l_pid: 0,
};

/// GPFS keeps `flock` within one node, but holds `fcntl` locks across the cluster.
///
/// A lock of the open file description, unlike a classic one, passes to a child and outlasts the closing of
/// another descriptor of the file.
#[cfg(target_os = "linux")]
fn try_lock(file: &File) -> Result<(), TryLockError> {
    use nix::errno::Errno;
    use nix::fcntl::{FcntlArg, fcntl};

    match fcntl(file, FcntlArg::F_OFD_SETLK(&WHOLE_FILE)) {
        Ok(_) => Ok(()),
        Err(Errno::EAGAIN | Errno::EACCES) => Err(TryLockError::WouldBlock),
        Err(errno) => Err(TryLockError::Error(errno.into())),
    }
}

/// Nobody can read bytes that are locked here, so the lock is on one far past the holder's name.
#[cfg(windows)]
fn try_lock(file: &File) -> Result<(), TryLockError> {
    use std::os::windows::io::AsRawHandle;
    use windows_sys::Win32::Foundation::ERROR_LOCK_VIOLATION;
    use windows_sys::Win32::Storage::FileSystem::LockFile;

    const OFFSET_BYTES: u32 = 1 << 30;
    // SAFETY: the handle is open, and nothing else is passed by address.
    if unsafe { LockFile(file.as_raw_handle(), OFFSET_BYTES, 0, 1, 0) } != 0 {
        return Ok(());
    }
    match std::io::Error::last_os_error() {
        error if error.raw_os_error() == Some(ERROR_LOCK_VIOLATION as i32) => {
            Err(TryLockError::WouldBlock)
        }
        error => Err(TryLockError::Error(error)),
    }
}

#[cfg(not(any(target_os = "linux", windows)))]
fn try_lock(file: &File) -> Result<(), TryLockError> {
    file.try_lock()
}

#[cfg(target_os = "linux")]
fn is_locked(file: &File) -> bool {
    use nix::fcntl::{FcntlArg, fcntl};

    let mut holder = WHOLE_FILE;
    fcntl(file, FcntlArg::F_OFD_GETLK(&mut holder)).is_ok()
        && i32::from(holder.l_type) != nix::libc::F_UNLCK
}

/// Here the only way to ask is to hold the lock for a moment.
#[cfg(not(target_os = "linux"))]
fn is_locked(file: &File) -> bool {
    matches!(try_lock(file), Err(TryLockError::WouldBlock))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_lock_outlasts_other_descriptors_and_lives_on_in_a_share() {
        let folder = tempfile::tempdir().unwrap();
        let database = folder.path().join("a.db");
        let is_locked = || Lock::take(&database).is_err_and(|error| error.is::<Locked>());
        let lock = Lock::take(&database).unwrap();
        assert!(is_locked() && is_locked());
        let _share = lock.share().unwrap();
        drop(lock);
        assert!(is_locked());
    }

    #[test]
    fn asking_about_it_makes_no_file() {
        let folder = tempfile::tempdir().unwrap();
        let database = folder.path().join("a.db");
        assert!(!Lock::is_taken(&database) && folder.path().read_dir().unwrap().count() == 0);
        let lock = Lock::take(&database).unwrap();
        assert!(Lock::is_taken(&database));
        drop(lock);
        assert!(!Lock::is_taken(&database));
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn it_is_a_lock_that_fcntl_sees() {
        use nix::fcntl::{FcntlArg, fcntl};
        use nix::libc::{F_RDLCK, F_WRLCK, flock};

        let folder = tempfile::tempdir().unwrap();
        let _lock = Lock::take(&folder.path().join("a.db")).unwrap();
        let mut asked = flock { l_type: F_RDLCK as _, l_whence: 0, l_start: 0, l_len: 0, l_pid: 0 };
        fcntl(File::open(folder.path().join("a.db.lock")).unwrap(), FcntlArg::F_GETLK(&mut asked))
            .unwrap();
        assert_eq!(i32::from(asked.l_type), F_WRLCK);
    }
}
