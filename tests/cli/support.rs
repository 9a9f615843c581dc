//! A scratch folder to run the binary in.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use system::paths::{canonical, path_text};

/// A path in the repository, such as `fixtures/crystals`.
pub fn repository(path: &str) -> String {
    format!("{}/{path}", path_text(&canonical(Path::new(env!("CARGO_MANIFEST_DIR"))).unwrap()))
}

/// The binary. A build for another system knows its path without the drive.
pub fn binary() -> PathBuf {
    canonical(Path::new(env!("CARGO_BIN_EXE_xtalrho"))).unwrap()
}

/// A path in the reference data beside the repository, for the tests that are ignored by default.
pub fn reference_data(path: &str) -> String {
    repository(&format!("../shared/data/{path}"))
}

/// How a command ended.
pub struct Finished {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Finished {
    /// The rows of CSV output, by column name.
    pub fn csv(&self) -> Vec<HashMap<String, String>> {
        csv::Reader::from_reader(self.stdout.as_bytes()).deserialize().map(Result::unwrap).collect()
    }
}

pub struct Scratch(tempfile::TempDir);

impl Scratch {
    pub fn new() -> Self {
        // On macOS the folder lies behind a link, and on Windows it may have a short name.
        Self(tempfile::tempdir_in(canonical(&std::env::temp_dir()).unwrap()).unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// Writes a file, and the folders above it.
    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, contents).unwrap();
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(binary());
        command.args(args).current_dir(self.0.path());
        command
    }

    /// Runs the binary, which may fail but must not panic.
    pub fn call(&self, args: &[&str]) -> Finished {
        let output = self.command(args).output().unwrap();
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        let finished = Finished {
            code: output.status.code(),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        };
        assert!(!finished.stderr.contains("panicked at"), "{args:?}: {}", finished.stderr);
        finished
    }

    /// Runs the binary, which must succeed.
    pub fn ok(&self, args: &[&str]) -> Finished {
        let finished = self.call(args);
        assert_eq!(finished.code, Some(0), "{args:?}: {}", finished.stderr);
        finished
    }

    /// Runs the binary, which must fail, and gives its message.
    pub fn fails(&self, args: &[&str]) -> String {
        let finished = self.call(args);
        assert!(finished.code.is_some_and(|code| code != 0), "{args:?}: {}", finished.stdout);
        finished.stderr
    }

    /// The rows of a query on xtalrho.db, each as a line of CSV.
    pub fn sql(&self, query: &str) -> Vec<String> {
        self.ok(&["query", query, "--format", "csv"])
            .stdout
            .lines()
            .skip(1)
            .map(str::to_owned)
            .collect()
    }
}

impl Scratch {
    /// Copies a file or folder of the repository into the scratch folder.
    pub fn copy(&self, from: &str, to: &str) {
        self.copy_from(repository(from), to);
    }

    /// Copies any file or folder into the scratch folder.
    pub fn copy_from(&self, from: impl AsRef<Path>, to: &str) {
        let from = path_text(from.as_ref());
        for entry in walkdir::WalkDir::new(&from)
            .into_iter()
            .map(Result::unwrap)
            .filter(|entry| entry.file_type().is_file())
        {
            let tail = &path_text(entry.path())[from.trim_end_matches('/').len()..];
            self.write(&format!("{to}{tail}"), std::fs::read(entry.path()).unwrap());
        }
    }

    /// Makes a symbolic link, which on Windows takes a privilege.
    pub fn link(&self, name: &str, target: impl AsRef<Path>) {
        cfg_select! {
            unix => std::os::unix::fs::symlink(target, self.path(name)).unwrap(),
            windows => std::os::windows::fs::symlink_file(target, self.path(name)).unwrap(),
        }
    }

    /// Everything that a run finds in crystals, for comparing databases.
    pub fn findings(&self) -> Vec<String> {
        let queries = [
            "SELECT identifier, line, status, problem, molecule_key, smiles, density_g_cm3 FROM entries",
            "SELECT identifier, rule, outcome, detail FROM entries JOIN verdicts USING (entry_id)",
            "SELECT identifier, eta, h_b FROM entries JOIN descriptors USING (entry_id)",
            "SELECT identifier, model, p.density_g_cm3 FROM entries JOIN predictions p USING (entry_id)",
            "SELECT * FROM molecules",
        ];
        let mut rows: Vec<String> = queries.iter().flat_map(|query| self.sql(query)).collect();
        rows.sort();
        rows
    }
}

/// The text of a file in the repository.
pub fn text_of(path: &str) -> String {
    std::fs::read_to_string(repository(path)).unwrap()
}

/// An export of glycine crystals called G0, G1 and so on.
pub fn export_of(numbers: impl IntoIterator<Item = usize>) -> String {
    let glycine = text_of("fixtures/crystals/cod/0000001.cif");
    let block = &glycine[glycine.find("data_").unwrap()..];
    numbers.into_iter().map(|number| block.replace("0000001", &format!("G{number}"))).collect()
}

/// Sets when a file was last written.
pub fn set_modified(file: impl AsRef<Path>, time: std::time::SystemTime) {
    std::fs::File::options().write(true).open(file).unwrap().set_modified(time).unwrap();
}
