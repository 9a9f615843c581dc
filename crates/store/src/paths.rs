//! Paths as the database holds them. Those under its folder start with `.`, so that a project can be moved or copied.

use std::path::{Path, PathBuf};

use anyhow::Result;
use system::paths::{openable, path_text};

use super::Store;

/// SQL for "`column` is ?1 or lies under it" that can use an index. '0' is the character after '/'.
pub(super) fn under(column: &str) -> String {
    format!(
        "({column} = ?1 OR ({column} > rtrim(?1, '/') || '/' AND {column} < rtrim(?1, '/') || '0'))"
    )
}

impl Store {
    /// How the database holds an absolute path without links.
    pub fn stored_path(&self, path: &Path) -> String {
        let text = path_text(path);
        match Path::new(&text).strip_prefix(path_text(&self.folder)) {
            Ok(tail) if tail.as_os_str().is_empty() => ".".to_owned(),
            Ok(tail) => format!("./{}", tail.display()),
            Err(_) => text,
        }
    }

    /// The absolute path that a stored one stands for.
    pub fn real_path(&self, stored: &str) -> PathBuf {
        openable(&PathBuf::from_iter(self.folder.join(stored).components())).into_owned()
    }

    /// Rewrites the paths of all sources, candidates and QC files under `from`.
    pub fn move_project(&self, from: &str, to: &str) -> Result<()> {
        // The files of a source above `from` keep that source's spelling.
        for source in self.sources()?.iter().rev() {
            if let Ok(tail) = Path::new(source).strip_prefix(from) {
                let moved: PathBuf = Path::new(to).join(tail).components().collect();
                self.move_source(source, &path_text(&moved))?;
            }
        }
        self.move_candidate_file(from, to)?;
        self.move_qc_files(from, to)
    }

    /// Rewrites the paths of the crystals under `from`.
    pub fn move_source(&self, from: &str, to: &str) -> Result<()> {
        let tables = ["sources", "crystal_files", "entries"];
        tables.iter().try_for_each(|table| self.move_paths(table, "path", from, to))
    }

    /// Rewrites the path of a file of candidates.
    pub fn move_candidate_file(&self, from: &str, to: &str) -> Result<()> {
        let tables = ["candidate_files", "candidate_rows"];
        tables.iter().try_for_each(|table| self.move_paths(table, "path", from, to))
    }

    /// Rewrites the paths of the QC files under `from`.
    pub fn move_qc_files(&self, from: &str, to: &str) -> Result<()> {
        self.move_paths("qc_folders", "path", from, to)?;
        self.move_paths("qc_records", "path", from, to)?;
        self.move_paths("surface_results", "source", from, to)?;
        self.move_paths("surfaces", "source", from, to)
    }

    fn move_paths(&self, table: &str, column: &str, from: &str, to: &str) -> Result<()> {
        let sql = format!(
            "UPDATE OR IGNORE {table} SET {column} = ?2 || substr({column}, length(rtrim(?1, '/')) + 1) WHERE {}",
            under(column)
        );
        self.write(&sql, [from, to])
    }
}
