//! How a path is spelt: for the system, for the user and for the database.

#[cfg_attr(unix, path = "paths/unix.rs")]
#[cfg_attr(windows, path = "paths/windows.rs")]
mod os;

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

pub use self::os::{canonical, check_new_name, matches_of, openable, without_length_limit};

/// A longer chain of links is a loop.
const MOST_LINKS: usize = 40;

static SCRIPT: OnceLock<PathBuf> = OnceLock::new();

/// Names the script that starts xtalrho, where the executable is only its interpreter.
pub fn set_program(script: PathBuf) {
    SCRIPT.get_or_init(|| script);
}

/// What a scheduler must start to run xtalrho.
pub fn program() -> std::io::Result<PathBuf> {
    SCRIPT.get().cloned().map_or_else(std::env::current_exe, Ok)
}

/// An absolute path without links. The file need not exist, and a link may lead to one that does not.
pub fn real_path(path: &Path) -> std::io::Result<PathBuf> {
    let mut path = std::path::absolute(openable(path))?;
    for _ in 0..MOST_LINKS {
        let Ok(target) = path.read_link() else { break };
        path = path.with_file_name("").join(target);
    }
    let real = path.ancestors().find_map(|there| {
        let whole = canonical(there).ok()?.join(path.strip_prefix(there).ok()?);
        Some(whole.components().collect())
    });
    Ok(openable(&real.unwrap_or(path)).into_owned())
}

/// A path as the database holds it, with `/` on every system. Bytes that are not UTF-8 are spelt out, so that names stay distinct.
pub fn path_text(path: &Path) -> String {
    let chunks = path.as_os_str().as_encoded_bytes().utf8_chunks();
    let parts = chunks.map(|chunk| [os::with_slashes(chunk.valid()), escaped(chunk.invalid())]);
    parts.flatten().collect()
}

fn escaped(bytes: &[u8]) -> Cow<'_, str> {
    if bytes.is_empty() { "".into() } else { bytes.escape_ascii().to_string().into() }
}

/// Whether two real paths name one file, which need not exist yet. Windows and macOS ignore case.
pub fn is_same_name(first: &Path, second: &Path) -> bool {
    let folded = |path| path_text(path).to_lowercase();
    first == second || (cfg!(any(windows, target_os = "macos")) && folded(first) == folded(second))
}
