//! Finding entries.

use std::path::{Path, PathBuf};

use anyhow::Result;
use system::paths::{canonical, path_text};

use super::{Store, from_row};

/// Nothing in this database has this name.
#[derive(Debug, thiserror::Error)]
#[error("no entry is called '{}' in {}", .0, .1.display())]
pub struct NoSuchEntry(String, PathBuf);

/// Where the block of an entry stood when it was read.
pub struct BlockAddress {
    /// The file on disk, as the database holds its path.
    pub file: String,
    /// Its name in an archive, or empty.
    pub member: String,
    /// The name after `data_`.
    pub block: Option<String>,
    /// Where it starts.
    pub line: i64,
    /// A hash of its text and the member's name.
    pub hash: i64,
    /// Why it could not be read, if so.
    pub problem: Option<String>,
}

/// What the database knows of an entry's one molecule beside its positions.
pub struct StoredMolecule {
    pub isotope_mass_ratio: f64,
    pub smiles: String,
    pub z_prime: Option<f64>,
    pub space_group: Option<String>,
}

impl Store {
    /// The entries with this identifier, else this molecule key, id, block name, path or file name.
    pub fn find_entries(&self, name: &str) -> Result<Vec<i64>> {
        let name = name.trim();
        let file = canonical(Path::new(name)).ok().filter(|file| file.is_file());
        let file = file.map(|file| self.stored_path(&file)).unwrap_or_default();
        // Only the last two have no index.
        for (test, value) in [
            ("identifier = ?1", name),
            ("molecule_key = ?1", name),
            ("entry_id = ?1", name),
            ("file_id = (SELECT file_id FROM crystal_files WHERE path = ?1)", &file),
            ("block = ?1 COLLATE NOCASE", name),
            ("substr('/' || path, -1 - length(?1)) = '/' || ?1", &path_text(Path::new(name))),
        ] {
            let found = self.entry_ids(test, [value])?;
            if !found.is_empty() {
                return Ok(found);
            }
        }
        Err(NoSuchEntry(name.to_owned(), self.path.clone()).into())
    }

    /// The entries whose molecules are known.
    pub fn sound_entries(&self, accepted_only: bool) -> Result<Vec<i64>> {
        let test = "molecule_key IS NOT NULL AND (status = 'accepted' OR NOT ?1)";
        self.entry_ids(test, [accepted_only])
    }

    /// The identifier, molecule key and measured density of an entry.
    pub fn entry_label(&self, entry_id: i64) -> Result<(String, Option<String>, Option<f64>)> {
        let sql = "SELECT identifier, molecule_key, density_g_cm3 FROM entries WHERE entry_id = ?1";
        self.row(sql, [entry_id])
    }

    /// Where an entry can be read again.
    pub fn block_address(&self, entry_id: i64) -> Result<BlockAddress> {
        let sql = "SELECT f.path, substr(e.path, length(f.path) + 2), e.block, coalesce(e.line, 0), e.block_hash,
                          iif(e.status = 'unreadable', e.problem, NULL)
                   FROM entries e JOIN crystal_files f USING (file_id) WHERE entry_id = ?1";
        let (file, member, block, line, hash, problem) = self.row(sql, [entry_id])?;
        Ok(BlockAddress { file, member, block, line, hash, problem })
    }

    /// What is known of an entry's one molecule, if its positions are stored.
    pub fn stored_molecule(&self, entry_id: i64) -> Result<Option<StoredMolecule>> {
        let sql = "SELECT isotope_mass_ratio, smiles, z_prime, space_group FROM entries JOIN conformers USING (entry_id)
                   WHERE entry_id = ?1";
        let molecule = from_row! { row => StoredMolecule { isotope_mass_ratio, smiles, z_prime, space_group } };
        self.first(sql, [entry_id], molecule)
    }

    /// The SMILES of an entry in its own hand, if its molecules are known.
    pub fn entry_smiles(&self, entry_id: i64) -> Result<Option<String>> {
        let sql = "SELECT smiles FROM entries WHERE entry_id = ?1";
        self.value(sql, [entry_id])
    }

    pub(super) fn entry_ids(&self, test: &str, params: impl rusqlite::Params) -> Result<Vec<i64>> {
        self.values(&format!("SELECT entry_id FROM entries WHERE {test} ORDER BY 1"), params)
    }
}
