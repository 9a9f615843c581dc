use std::fs::{File, Permissions};
use std::io;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt, fchown};
use std::path::Path;

/// Makes the file that is to take the place of `old`, with its mode and, where allowed, its owners.
pub fn create_successor(new: &Path, old: &Path) -> io::Result<File> {
    let Ok(old) = old.metadata() else { return File::create_new(new) };
    // Nobody may open the new file who could not open the old one.
    let file = File::options().write(true).create_new(true).mode(0o600).open(new)?;
    let _ = fchown(&file, Some(old.uid()), None);
    // Another group must not inherit the rights of the old one.
    let kept = if fchown(&file, None, Some(old.gid())).is_ok() { 0o7777 } else { 0o7707 };
    file.set_permissions(Permissions::from_mode(old.mode() & kept))
        .inspect_err(|_| drop(std::fs::remove_file(new)))?;
    Ok(file)
}

/// On macOS, `sync_all` asks for more than fsync, and fails on a network share.
pub fn flush(file: &File) -> io::Result<()> {
    Ok(nix::unistd::fsync(file)?)
}

pub use self::rename as move_successor;

pub fn rename(from: &Path, to: &Path) -> io::Result<()> {
    std::fs::rename(from, to)
}

/// An open file can be replaced like any other.
pub fn check_not_held(_: &Path) -> io::Result<()> {
    Ok(())
}
