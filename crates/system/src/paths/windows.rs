//! Windows rewrites a path before it opens it, unless the path is verbatim: `\\?\C:\...` or `\\?\UNC\server\...`.
//!
//! The standard library makes long paths verbatim by itself, so we keep that spelling only for reserved names.
//! The rules are in Microsoft's "Naming Files, Paths, and Namespaces".

use std::borrow::Cow;
use std::ffi::{OsStr, OsString};
use std::io;
use std::path::{Component, Path, PathBuf, Prefix};

use crate::walk::is_hidden;

/// MAX_PATH, less room for an ending such as `-journal`.
const LONGEST_PLAIN_PATH: usize = 240;

const FORBIDDEN: [char; 7] = ['<', '>', ':', '"', '|', '?', '*'];

/// Why only a verbatim path can have this name, if that is so.
fn reservation(name: &OsStr) -> Option<&'static str> {
    let name = name.to_string_lossy().to_ascii_uppercase();
    let stem = name.split('.').next().unwrap_or_default().trim_end_matches(' ');
    let port = stem.strip_prefix("COM").or(stem.strip_prefix("LPT"));
    if ["AUX", "CON", "CONIN$", "CONOUT$", "NUL", "PRN"].contains(&stem)
        || port.is_some_and(|n| n.chars().count() == 1 && "123456789¹²³".contains(n))
    {
        Some("Windows keeps that name for a device")
    } else {
        name.ends_with(['.', ' ']).then_some("on Windows a name cannot end in a dot or a space")
    }
}

fn is_reserved(part: Component<'_>) -> bool {
    matches!(part, Component::Normal(name) if reservation(name).is_some())
}

/// An absolute path with the same drive or share, spelt verbatim or not.
fn respelt(path: &Path, is_verbatim: bool) -> PathBuf {
    let mut parts = path.components();
    let Some(Component::Prefix(prefix)) = parts.next() else { return path.to_owned() };
    let start: OsString = match prefix.kind() {
        Prefix::Disk(letter) | Prefix::VerbatimDisk(letter) => {
            format!("{}{}:", if is_verbatim { r"\\?\" } else { "" }, char::from(letter)).into()
        }
        Prefix::UNC(server, share) | Prefix::VerbatimUNC(server, share) => {
            let start = if is_verbatim { r"\\?\UNC" } else { r"\" };
            [start.as_ref(), server, share].join(r"\".as_ref())
        }
        _ => return path.to_owned(),
    };
    let mut whole = PathBuf::from(start);
    whole.extend(parts);
    whole
}

/// The absolute path, without links and in the case that the disk has, of a file that exists.
pub fn canonical(path: &Path) -> io::Result<PathBuf> {
    let path = openable(path);
    // The drivers of some RAM disks and cloud drives cannot name their files.
    let as_given = |_| path.metadata().and_then(|_| std::path::absolute(&path));
    let real = path.canonicalize().or_else(as_given)?;
    Ok(respelt(&real, real.components().any(is_reserved)))
}

/// The spelling that opens the file of this very name, and not a device.
pub fn openable(path: &Path) -> Cow<'_, Path> {
    let Some(first) = path.components().position(is_reserved) else { return path.into() };
    let above = Path::new(".").join(PathBuf::from_iter(path.components().take(first)));
    let Ok(above) = std::path::absolute(above) else { return path.into() };
    let mut whole = respelt(&above, true);
    whole.extend(path.components().skip(first));
    whole.into()
}

/// An absolute path for a library that hands it to the system as it is.
pub fn without_length_limit(path: &Path) -> io::Result<PathBuf> {
    let path = std::path::absolute(openable(path))?;
    Ok(if path.as_os_str().len() > LONGEST_PLAIN_PATH { respelt(&path, true) } else { path })
}

/// Refuses a name that other programs could not open. After a colon, the contents would be hidden in another file.
pub fn check_new_name(path: &Path) -> io::Result<()> {
    let name = path.file_name().unwrap_or_default();
    let is_forbidden = name.to_string_lossy().contains(FORBIDDEN);
    let cause = is_forbidden.then_some(r#"on Windows a name cannot hold any of < > : " | ? *"#);
    cause.or(reservation(name)).map_or(Ok(()), |cause| Err(io::Error::other(cause)))
}

/// The files that an argument's `*` and `?` stand for, in order of name. Brackets are only brackets here.
pub fn matches_of(argument: &str) -> Vec<PathBuf> {
    if !argument.contains(['*', '?']) {
        return Vec::new();
    }
    let options = glob::MatchOptions { case_sensitive: false, ..Default::default() };
    let found = glob::glob_with(&argument.replace('[', "[[]"), options).into_iter().flatten();
    found.flatten().filter(|path| !path.file_name().is_some_and(is_hidden)).collect()
}

pub(super) fn with_slashes(text: &str) -> Cow<'_, str> {
    let text = text.replacen(r"\\?\UNC\", r"\\", 1);
    text.strip_prefix(r"\\?\").unwrap_or(&text).replace('\\', "/").into()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::paths::path_text;

    #[test]
    fn drives_and_shares_have_one_text_in_either_spelling() {
        for (plain, verbatim, text) in [
            (r"C:\data\Å.cif", r"\\?\C:\data\Å.cif", "C:/data/Å.cif"),
            (r"D:\", r"\\?\D:\", "D:/"),
            (r"\\lab\xray\a.cif", r"\\?\UNC\lab\xray\a.cif", "//lab/xray/a.cif"),
        ] {
            for path in [plain, verbatim].map(Path::new) {
                assert_eq!(respelt(path, false).as_os_str(), plain);
                assert_eq!(respelt(path, true).as_os_str(), verbatim);
                assert_eq!(path_text(path), text);
            }
            assert_eq!(Path::new(text), Path::new(plain));
        }
    }

    #[test]
    fn only_a_reserved_name_makes_a_path_verbatim() {
        for name in ["CON", "aux.cif", "Nul.tar.gz", "com1 .res", "LPT².x", "dot.", "space "] {
            let path = Path::new(r"C:\a").join(name);
            assert_eq!(openable(&path).as_os_str(), &*format!(r"\\?\C:\a\{name}"));
            assert!(check_new_name(&path).is_err(), "{name}");
        }
        for path in [r"..\CONE.cif", r"C:\COM10", r".\CON_opt_1", "COM", r"\\lab\xray\x.nul"] {
            assert_eq!(openable(Path::new(path)).as_os_str(), path);
            check_new_name(Path::new(path)).unwrap();
        }
    }
}
