//! What a shell does to the arguments on Unix, and cmd and PowerShell leave undone.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::PathBuf;

use clap::{ArgAction, Command, value_parser};
use system::host::{SYSTEM, System};
use system::paths::matches_of;

/// The command line as its user meant it. Wildcards count only in lists of paths, so SQL and SMARTS keep theirs.
pub fn as_meant(command: fn() -> Command, words: Vec<OsString>) -> Vec<OsString> {
    if SYSTEM != System::Windows {
        return words;
    }
    let words = Vec::from_iter(words.into_iter().map(without_single_quotes));
    let paths = paths_among(command(), &words);
    let expand = |word: OsString| {
        let Some((text, role)) = word.to_str().zip(paths.get(&word)) else { return vec![word] };
        // PowerShell 5 passes 'my data\' as "my data\", in which the backslash escapes the quote.
        let text = text.trim_end_matches('"');
        let found = if role.is_list { matches_of(text) } else { Vec::new() };
        let mut found = found.into_iter().map(PathBuf::into_os_string);
        let first = found.next().unwrap_or(text.into());
        let further = found.flat_map(|path| role.flag.clone().into_iter().chain([path]));
        [first].into_iter().chain(further).collect()
    };
    words.into_iter().flat_map(expand).collect()
}

/// cmd takes them for a part of the word.
fn without_single_quotes(word: OsString) -> OsString {
    let inner = word.to_str().and_then(|text| text.strip_prefix('\'')?.strip_suffix('\''));
    inner.map(OsString::from).unwrap_or(word)
}

/// How a path was given.
struct PathRole {
    is_list: bool,
    /// What must stand before each further one.
    flag: Option<OsString>,
}

/// The words that are paths. None are in a wrong command line, which is reported when it is parsed again.
fn paths_among(mut command: Command, words: &[OsString]) -> HashMap<OsString, PathRole> {
    let (mut paths, matches) = (HashMap::new(), command.try_get_matches_from_mut(words));
    let mut level = matches.as_ref().ok().map(|matches| (&command, matches));
    while let Some((command, matches)) = level {
        let path_type = value_parser!(PathBuf).type_id();
        for arg in
            command.get_arguments().filter(|arg| arg.get_value_parser().type_id() == path_type)
        {
            for word in matches.get_raw(arg.get_id().as_str()).into_iter().flatten() {
                let is_list = matches!(arg.get_action(), ArgAction::Append);
                let flag = arg.get_long().map(|name| format!("--{name}").into());
                paths.insert(word.to_owned(), PathRole { is_list, flag });
            }
        }
        level = matches
            .subcommand()
            .and_then(|(name, below)| Some((command.find_subcommand(name)?, below)));
    }
    paths
}
