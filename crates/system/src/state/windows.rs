use std::fs::File;
use std::io;
use std::os::windows::fs::{MetadataExt, OpenOptionsExt};
use std::os::windows::io::AsRawHandle;
use std::path::Path;

use windows_sys::Win32::Storage::FileSystem::{
    FILE_BASIC_INFO, FILE_FLAG_BACKUP_SEMANTICS, FILE_READ_ATTRIBUTES, FileBasicInfo,
    GetFileInformationByHandleEx,
};

use super::{FileState, FileTime, STEP_NS};

const STEPS_PER_S: i64 = 1_000_000_000 / STEP_NS;

/// Windows counts from 1601.
const SECONDS_BEFORE_1970: i64 = 11_644_473_600;

pub fn state_of(path: &Path) -> io::Result<FileState> {
    // So opened, a folder works too, and so does a file that another program shares with nobody.
    let mut options = File::options();
    options.access_mode(FILE_READ_ATTRIBUTES).custom_flags(FILE_FLAG_BACKUP_SEMANTICS);
    let file = options.open(path)?;
    let (metadata, numbers) = (file.metadata()?, winapi_util::file::information(&file)?);
    let time = |steps: i64| FileTime {
        seconds: steps / STEPS_PER_S - SECONDS_BEFORE_1970,
        steps: steps % STEPS_PER_S,
    };
    // On ReFS and some shares, two files can have one index. The time of creation tells those apart.
    let origin = numbers.volume_serial_number() ^ metadata.creation_time();
    Ok(FileState {
        identity: (numbers.file_index() != 0).then(|| (origin, numbers.file_index())),
        owner_id: None,
        modified: time(metadata.last_write_time().cast_signed()),
        changed: change_time(&file).map(time),
        metadata,
    })
}

fn change_time(file: &File) -> Option<i64> {
    let (mut times, bytes) = (FILE_BASIC_INFO::default(), size_of::<FILE_BASIC_INFO>() as u32);
    // SAFETY: the handle is open, and the buffer is of the class and size that are given.
    let is_known = unsafe {
        let buffer = (&raw mut times).cast();
        GetFileInformationByHandleEx(file.as_raw_handle(), FileBasicInfo, buffer, bytes) != 0
    };
    (is_known && times.ChangeTime != 0).then_some(times.ChangeTime)
}
