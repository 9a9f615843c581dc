//! The one walk through a folder, for crystals and QC files alike.

use std::ffi::OsStr;
use std::path::Path;

use walkdir::{DirEntry, WalkDir};

/// Everything below `root` in order of name, through links, but for what `is_skipped` and what is
/// hidden.
pub fn walk(
    root: &Path,
    mut is_skipped: impl FnMut(&Path) -> bool,
) -> impl Iterator<Item = Result<DirEntry, walkdir::Error>> {
    // Siblings differ only in their names, and comparing bytes is several times faster than comparing paths.
    let by_name = |a: &DirEntry, b: &DirEntry| a.path().as_os_str().cmp(b.path().as_os_str());
    WalkDir::new(root).follow_links(true).sort_by(by_name).into_iter().filter_entry(move |entry| {
        entry.depth() == 0 || !(is_skipped(entry.path()) || is_hidden(entry.file_name()))
    })
}

/// Whether a folder holds more than a mount point does while its share is away.
pub fn has_visible_files(folder: &Path) -> bool {
    folder.read_dir().into_iter().flatten().flatten().any(|entry| !is_hidden(&entry.file_name()))
}

/// Hidden folders hold snapshots and trash, and `~$` begins the note of who has a file open in Excel or Word.
///
/// The name alone decides, so that a disk gives the same files on every system.
pub(crate) fn is_hidden(name: &OsStr) -> bool {
    matches!(name.as_encoded_bytes(), [b'.', ..] | [b'~', b'$', ..])
        || ["$RECYCLE.BIN", "System Volume Information"]
            .iter()
            .any(|own| name.eq_ignore_ascii_case(own))
}
