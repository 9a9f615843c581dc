//! What the system says about a file without reading it.

#[cfg_attr(unix, path = "state/unix.rs")]
#[cfg_attr(windows, path = "state/windows.rs")]
mod os;

use std::fs::Metadata;
use std::io;
use std::path::Path;

/// A file or folder at one moment, through any links.
pub struct FileState {
    pub metadata: Metadata,
    /// What all links to the file share. Some network file systems give every file the number 0, and so none.
    pub identity: Option<(u64, u64)>,
    /// The number of the user who owns it, where users have numbers.
    pub owner_id: Option<u32>,
    modified: FileTime,
    /// When it or what is kept about it last changed, which no program can set. FAT on Windows has none.
    changed: Option<FileTime>,
}

/// Since 1970, in the steps of 100 ns that Windows counts in, so that all systems agree about one file.
#[derive(Clone, Copy, Default)]
struct FileTime {
    seconds: i64,
    steps: i64,
}

const STEP_NS: i64 = 100;

impl FileState {
    pub fn of(path: &Path) -> io::Result<Self> {
        os::state_of(path)
    }

    /// Changes whenever the file does. The change time catches copies that keep size and modification time.
    pub fn stamp(&self) -> String {
        let (modified, changed) = (self.modified, self.changed.unwrap_or_default());
        format!(
            "{} {}.{} {}.{}",
            self.metadata.len(),
            modified.seconds,
            modified.steps * STEP_NS,
            changed.seconds,
            changed.steps * STEP_NS
        )
    }

    /// Whether it is a folder whose stamp changes when a file joins it.
    pub fn is_stamped_folder(&self) -> bool {
        self.metadata.is_dir() && self.changed.is_some()
    }
}

/// Whether the standard input comes from this file.
pub fn is_standard_input(file: &Path) -> bool {
    use same_file::Handle;
    Handle::stdin().is_ok_and(|input| Handle::from_path(file).is_ok_and(|file| file == input))
}
