//! How Gaussian is called: `g16 <input >log` on Unix, and `g16.exe input output` on Windows.

use std::ffi::OsStr;
use std::fs::File;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result};
use system::files;
use system::host::{SYSTEM, System};

const INPUT: &str = "input.gjf";

/// What Gaussian writes there while it runs.
pub const WINDOWS_OUTPUT: &str = "input.out";

/// Where Gaussian looks for its links. The installer for Windows does not set it.
const LINK_FOLDER: &str = "GAUSS_EXEDIR";

/// Leaves the input in `folder`, where `gaussian` must start, and makes it read that.
pub fn prepare(gaussian: &mut Command, folder: &Path, input: &str) -> Result<()> {
    files::replace(&folder.join(INPUT), input)?;
    if SYSTEM != System::Windows {
        gaussian.stdin(File::open(folder.join(INPUT))?);
        return Ok(());
    }
    if !gaussian.get_envs().any(|(name, _)| name == OsStr::new(LINK_FOLDER)) {
        let installation = Path::new(gaussian.get_program()).parent().map(Path::to_owned);
        gaussian.envs(installation.map(|folder| (LINK_FOLDER, folder)));
    }
    gaussian.args([INPUT, WINDOWS_OUTPUT]).stdin(Stdio::null());
    Ok(())
}

/// Moves what Gaussian has written to a file of its own, if anything, to the end of the attempt's log.
pub fn gather_output(folder: &Path, mut log: &File) -> Result<()> {
    let path = folder.join(WINDOWS_OUTPUT);
    if path.is_file() {
        let copied = File::open(&path).and_then(|mut output| std::io::copy(&mut output, &mut log));
        copied.with_context(|| format!("cannot copy {} to the log", path.display()))?;
        // A Gaussian that is being killed may hold it still, and a second copy does no harm.
        let _ = std::fs::remove_file(path);
    }
    Ok(())
}
