//! The manual is run, and must show what the program prints.
//!
//! Each page gets a new folder with a copy of `fixtures/`, and its blocks are taken from the top down.
//!
//! | A block that opens with | Is |
//! |---|---|
//! | `console` | Run. A command follows `$ `, and goes on after a `\`. Beneath it stands what it prints |
//! | `console not-run` | For what needs Gaussian, PySCF, Slurm or a person. Only xtalrho's flags are checked |
//! | `LANGUAGE file=NAME` | Saved as that file |
//! | `toml`, `sql` | Tried on the tutorial's database |
//!
//! What is printed is stdout and stderr together, as on a terminal. A line `...` stands for any
//! lines, and `...` within a line for any text. The width of a gap does not count, and a command
//! with nothing beneath it may print anything. A command must succeed unless `$ echo $?` follows.
//!
//! On Windows, cmd runs the commands. Those of other programs than xtalrho, and the flags for cron, are left out there.

use std::io::Read;
use std::path::Path;
use std::process::{Command, Stdio};

use rayon::prelude::*;

use crate::support::{Scratch, binary, repository, text_of};

const ELLIPSIS: &str = "...";
const SHOW_EXIT_CODE: &str = "echo $?";

fn pages() -> Vec<String> {
    let docs = std::fs::read_dir(repository("docs")).unwrap();
    let mut pages: Vec<String> =
        docs.map(|page| format!("docs/{}", page.unwrap().file_name().display())).collect();
    pages.retain(|page| page.ends_with(".md"));
    pages.extend(["README.md", "CHANGELOG.md", "fixtures/README.md"].map(String::from));
    pages
}

/// Each fenced block, as its opening words and its text.
fn blocks(page: &str) -> impl Iterator<Item = (&str, &str)> {
    page.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap())
}

/// The text of every block of one language in the manual.
fn blocks_in(language: &str) -> Vec<String> {
    let manual: String = pages().iter().map(|page| text_of(page)).collect();
    let wanted = blocks(&manual).filter(|(opening, _)| opening.split(' ').next() == Some(language));
    wanted.map(|(_, text)| text.to_owned()).collect()
}

/// A command, and what the page shows beneath it.
struct Example {
    command: String,
    shown: String,
}

fn examples(block: &str) -> Vec<Example> {
    let block = format!("\n{}", block.replace("\\\n", " "));
    assert!(block.starts_with("\n$ "), "a console block must start with a command:{block}");
    let example = |text: &str| {
        let (command, shown) = text.split_once('\n').unwrap_or((text, ""));
        Example {
            command: command.replace("cargo run --release --", "xtalrho"),
            shown: shown.to_owned(),
        }
    };
    // .ci/run has the commands that build.
    let examples = block.split("\n$ ").skip(1).map(example);
    examples.filter(|example| !example.command.starts_with("cargo ")).collect()
}

/// Runs a line of shell, and gives its exit code and all that it prints.
fn shell(scratch: &Scratch, line: &str) -> (i32, String) {
    let path = std::env::var_os("PATH").unwrap();
    let folders = [binary().with_file_name("")].into_iter().chain(std::env::split_paths(&path));
    let mut shell = Command::new(if cfg!(windows) { "cmd" } else { "sh" });
    cfg_select! {
        unix => { shell.args(["-c", line]); }
        windows => { std::os::windows::process::CommandExt::raw_arg(&mut shell, format!("/d /c {line}")); }
    }
    let (mut reader, writer) = std::io::pipe().unwrap();
    let mut child = shell
        .env("PATH", std::env::join_paths(folders).unwrap())
        .current_dir(scratch.path(""))
        .stdin(Stdio::null())
        .stdout(writer.try_clone().unwrap())
        .stderr(writer)
        .spawn()
        .unwrap();
    // It holds the pipe open.
    drop(shell);
    let mut printed = String::new();
    reader.read_to_string(&mut printed).unwrap();
    (child.wait().unwrap().code().unwrap(), printed)
}

fn needs_unix(command: &str) -> bool {
    !command.starts_with("xtalrho ") || command.contains("--with cron")
}

/// Whether `items` is what `parts` show, with anything at all between two parts.
fn fits<T>(parts: &[&[T]], items: &[T], is_same: &impl Fn(&T, &T) -> bool) -> bool {
    let Some((first, later)) = parts.split_first() else { return items.is_empty() };
    let Some((start, rest)) = items.split_at_checked(first.len()) else { return false };
    let longest_gap = if later.is_empty() { 0 } else { rest.len() };
    first.iter().zip(start).all(|(shown, item)| is_same(shown, item))
        && (0..=longest_gap).any(|gap| fits(later, &rest[gap..], is_same))
}

fn shows(shown: &str, printed: &str) -> bool {
    let lines = |text: &str| -> Vec<String> {
        let lines = text.lines().map(|line| Vec::from_iter(line.split_whitespace()).join(" "));
        // Progress is printed only on a slow machine.
        lines.filter(|line| !line.is_empty() && !is_progress(line)).collect()
    };
    let is_same_line = |shown: &String, printed: &String| {
        let parts = Vec::from_iter(shown.split(ELLIPSIS).map(str::as_bytes));
        fits(&parts, printed.as_bytes(), &u8::eq)
    };
    let shown = lines(shown);
    let parts = Vec::from_iter(shown.split(|line| line == ELLIPSIS));
    shown.is_empty() || fits(&parts, &lines(printed), &is_same_line)
}

/// As in `reading: 40%`.
fn is_progress(line: &str) -> bool {
    let percent = line.split_once(": ").and_then(|(_, rest)| rest.strip_suffix('%'));
    percent.is_some_and(|percent| percent.parse::<u8>().is_ok())
}

fn new_folder() -> Scratch {
    let scratch = Scratch::new();
    scratch.copy("fixtures", "fixtures");
    scratch
}

fn tutorial_database() -> Scratch {
    let scratch = new_folder();
    scratch.ok(&["run", "fixtures/crystals", "--qc", "fixtures/qc"]);
    scratch
}

/// Follows a page as a reader would, and describes each command that does not do as it says.
fn departures(page: &str) -> Vec<String> {
    let (scratch, mut found) = (new_folder(), Vec::new());
    for (opening, text) in blocks(page) {
        if let Some((_, name)) = opening.split_once(" file=") {
            scratch.write(name, text);
        } else if opening == "console not-run" {
            let commands = examples(text).into_iter().map(|example| example.command);
            for command in commands.filter(|command| command.starts_with("xtalrho ")) {
                let (code, printed) = shell(&scratch, &format!("{command} --help"));
                found.extend((code != 0).then(|| format!("$ {command}\n{printed}")));
            }
        } else if opening.starts_with("console") {
            assert_eq!(opening, "console");
            let (examples, mut code) = (examples(text), 0);
            for (index, Example { command, shown }) in examples.iter().enumerate() {
                let printed;
                (code, printed) = match command.as_str() {
                    SHOW_EXIT_CODE => (0, code.to_string()),
                    _ if cfg!(windows) && needs_unix(command) => continue,
                    _ => shell(&scratch, command),
                };
                let may_fail =
                    examples.get(index + 1).is_some_and(|next| next.command == SHOW_EXIT_CODE);
                if !shows(shown, &printed) || (code != 0 && !may_fail) {
                    found.push(format!("$ {command}\n{printed}(exit code {code})"));
                }
            }
        }
    }
    found
}

#[test]
fn every_command_prints_what_its_page_shows() {
    let of_page = |page: &String| {
        let found = departures(&text_of(page)).into_iter();
        Vec::from_iter(found.map(|departure| format!("{page} differs from:\n{departure}")))
    };
    let found: Vec<String> = pages().par_iter().flat_map(of_page).collect();
    assert!(found.is_empty(), "\n{}", found.join("\n\n"));
}

#[test]
fn a_page_that_is_wrong_is_noticed() {
    let numbers = "a   1.25\nb 2\nc 3\n";
    for right in ["a 1.25\nb 2\nc 3", "a 1.2...\n...", "...\nb ...\n...\nc 3", ""] {
        assert!(shows(right, numbers), "{right}");
    }
    for wrong in ["a 1.26\n...", "a 1.2\n...", "a 1.25\nb 2", "b 2\n...", "...\nc 3\n...\nb 2"] {
        assert!(!shows(wrong, numbers), "{wrong}");
    }
    let count = |block: &str| departures(&format!("```console\n{block}\n```")).len();
    assert_eq!(count("$ xtalrho --version\nxtalrho ..."), 0);
    assert_eq!(count("$ xtalrho --version\nanother ..."), 1);
    assert_eq!(count("$ xtalrho status"), 1);
    assert_eq!(count("$ xtalrho status\n$ echo $?\n1"), 0);
    assert_eq!(count("$ xtalrho --version\n$ echo $?\n1"), 1);
    assert_eq!(departures("```console not-run\n$ xtalrho dft submit --wiat\n```").len(), 1);
}

#[test]
fn the_tutorial_and_the_readme_need_no_unix() {
    for page in ["docs/tutorial.md", "README.md"].map(text_of) {
        let consoles = blocks(&page).filter(|(opening, _)| *opening == "console");
        let all = Vec::from_iter(consoles.flat_map(|(_, text)| examples(text)));
        assert!(!all.is_empty() && !all.iter().any(|example| needs_unix(&example.command)));
    }
}

#[test]
fn every_query_runs() {
    let scratch = tutorial_database();
    let with_rows = blocks_in("sql").iter().filter(|query| !scratch.sql(query).is_empty()).count();
    assert!(with_rows >= 3, "only {with_rows} queries gave rows");
}

#[test]
fn every_setting_is_known() {
    let scratch = tutorial_database();
    for settings in blocks_in("toml") {
        scratch.write("other.toml", settings);
        scratch.ok(&["status", "--config", "other.toml", "--db", "xtalrho.db"]);
    }
}

/// The anchor that a heading gets on GitHub.
fn anchor(heading: &str) -> String {
    let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
    words.chars().filter(|&letter| letter.is_alphanumeric() || "-_".contains(letter)).collect()
}

#[test]
fn every_link_leads_to_a_file_and_its_heading() {
    let mut broken = Vec::new();
    for page in pages() {
        let text = text_of(&page);
        let prose: String =
            text.split("```").step_by(2).flat_map(|part| part.split('`').step_by(2)).collect();
        let links = prose.split("](").skip(1).filter_map(|rest| rest.split(')').next());
        for link in links.filter(|link| !link.starts_with("http")) {
            let (name, heading) = link.split_once('#').unwrap_or((link, ""));
            let here = repository(&page);
            let file =
                if name.is_empty() { here.into() } else { Path::new(&here).with_file_name(name) };
            let has_heading = || {
                let text = std::fs::read_to_string(&file).unwrap();
                text.lines().any(|line| line.starts_with('#') && anchor(line) == heading)
            };
            if !file.exists() || !(heading.is_empty() || has_heading()) {
                broken.push(format!("{page}: {link}"));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

#[test]
fn init_writes_settings_that_work_and_overwrites_none() {
    let scratch = tutorial_database();
    scratch.ok(&["init"]);
    assert!(scratch.ok(&["run"]).stderr.contains("0 added, 0 judged again, 0 removed"));
    scratch.write("pipeline.toml", "mine");
    assert!(scratch.fails(&["init"]).contains("exists"));
    assert_eq!(std::fs::read_to_string(scratch.path("pipeline.toml")).unwrap(), "mine");
    assert!(scratch.ok(&["completions", "bash"]).stdout.contains("--forget"));
}

#[test]
fn the_examples_in_the_help_have_only_quotes_that_cmd_knows() {
    let scratch = Scratch::new();
    for command in
        ["", "predict", "similar", "dft", "pah predict", "query", "export", "view", "fit"]
    {
        let help = scratch.ok(&Vec::from_iter(command.split_whitespace().chain(["--help"]))).stdout;
        for example in help.lines().filter(|line| line.starts_with("  xtalrho ")) {
            assert!(!example.split('"').step_by(2).any(|part| part.contains(" '")), "{example}");
        }
    }
}
