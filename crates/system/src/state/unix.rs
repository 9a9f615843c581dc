use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use super::{FileState, FileTime, STEP_NS};

pub fn state_of(path: &Path) -> io::Result<FileState> {
    let metadata = path.metadata()?;
    let time = |seconds, nanoseconds| FileTime { seconds, steps: nanoseconds / STEP_NS };
    Ok(FileState {
        identity: (metadata.ino() != 0).then(|| (metadata.dev(), metadata.ino())),
        owner_id: Some(metadata.uid()),
        modified: time(metadata.mtime(), metadata.mtime_nsec()),
        changed: Some(time(metadata.ctime(), metadata.ctime_nsec())),
        metadata,
    })
}
