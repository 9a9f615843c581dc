//! What DFT jobs need to know, and the `dft_jobs` table.

use anyhow::{Context, Result};
use chem::calculation::{Geometry, Level};
use chem::molecule::Conformer;
use rusqlite::ToSql;
use rusqlite::types::ToSqlOutput;

use super::{Store, columns, conformers};

/// The key of a sound substance, and whether that is one molecule.
type SoundSubstance = Option<(String, bool)>;

/// A row of `dft_jobs`, which the migration describes.
pub struct DftJobRow<'a> {
    pub job: &'a str,
    pub molecule_key: &'a str,
    pub identifier: &'a str,
    pub level: &'a str,
    pub geometry: &'a str,
    pub state: &'a str,
    pub attempts: i64,
    pub engine: Option<&'a str>,
    pub wall_s: Option<f64>,
    pub slurm_job: Option<String>,
    pub cause: Option<&'a str>,
    pub input: String,
}

impl DftJobRow<'_> {
    /// In the order of the table.
    fn columns(&self) -> [(&str, &dyn ToSql); 12] {
        columns! {
            job: self.job, molecule_key: self.molecule_key, identifier: self.identifier, level: self.level,
            geometry: self.geometry, state: self.state, attempts: self.attempts, engine: self.engine,
            wall_s: self.wall_s, slurm_job: self.slurm_job, cause: self.cause, input: self.input,
        }
    }
}

impl Store {
    /// The key and first name of every molecule that is the whole of an accepted crystal or of a candidate.
    ///
    /// Those of crystals come first, and each kind in the order of the names.
    pub fn wanted_molecules(&self) -> Result<Vec<(String, String)>> {
        let sql = "SELECT * FROM (
                       SELECT molecule_key, min(identifier) AS first, 0 AS kind FROM entries JOIN conformers USING (entry_id)
                       WHERE status = 'accepted' AND molecule_key NOT NULL GROUP BY 1
                       UNION ALL
                       SELECT molecule_key, min(name), 1 FROM candidate_rows c WHERE graph_key NOT NULL AND NOT EXISTS
                           (SELECT 1 FROM entries e WHERE e.molecule_key = c.molecule_key AND +status = 'accepted')
                       GROUP BY 1
                   ) ORDER BY kind, first COLLATE NOCASE, molecule_key";
        self.rows(sql, [], |row| Ok((row.get(0)?, row.get(1)?)))
    }

    /// The first identifier of the entries that have this molecule.
    pub fn first_identifier(&self, molecule_key: &str) -> Result<Option<String>> {
        let sql = "SELECT min(identifier) FROM entries WHERE molecule_key = ?1";
        self.value(sql, [molecule_key])
    }

    /// The molecule as accepted entries, then candidates, then rejected entries place it.
    pub fn conformers_of(&self, molecule_key: &str, only_crystals: bool) -> Result<Vec<Conformer>> {
        let sql = "SELECT atoms, bonds, iif(status = 'accepted', 0, 2), identifier, path, line
                   FROM entries JOIN conformers USING (entry_id) WHERE molecule_key = ?1
                   UNION ALL
                   SELECT atoms, bonds, 1, name, path, candidate_id FROM candidate_rows
                   WHERE molecule_key = ?1 AND atoms NOT NULL AND (is_crystal OR NOT ?2)
                   ORDER BY 3, 4, 5, 6";
        let blobs: Vec<(Vec<u8>, Vec<u8>)> =
            self.rows(sql, (molecule_key, only_crystals), |row| Ok((row.get(0)?, row.get(1)?)))?;
        let unpacked = blobs.iter().map(|(atoms, bonds)| conformers::unpack(atoms, bonds));
        unpacked
            .collect::<Option<_>>()
            .with_context(|| format!("the stored positions of {molecule_key} are damaged"))
    }

    /// The SMILES that the first candidate of this key has, with its own hand.
    pub fn first_candidate_smiles(&self, molecule_key: &str) -> Result<Option<String>> {
        let sql = "SELECT (SELECT smiles FROM candidate_rows WHERE molecule_key = ?1 ORDER BY name LIMIT 1)";
        self.value(sql, [molecule_key])
    }

    /// The substances of the entries with this identifier, in any case, or this key. Accepted ones hide the others.
    pub fn entries_named(&self, name: &str) -> Result<Vec<SoundSubstance>> {
        let sql = "WITH named AS (SELECT * FROM entries WHERE identifier = ?1 COLLATE NOCASE OR molecule_key = ?1)
                   SELECT molecule_key, entry_id IN (SELECT entry_id FROM conformers) FROM named
                   WHERE status = 'accepted' OR NOT EXISTS (SELECT 1 FROM named WHERE status = 'accepted')";
        self.rows(sql, [name], |row| Ok(Option::zip(row.get(0)?, row.get(1)?)))
    }

    pub fn candidate_molecule(&self, candidate_id: i64) -> Result<SoundSubstance> {
        let sql =
            "SELECT molecule_key, graph_key NOT NULL FROM candidate_rows WHERE candidate_id = ?1";
        let substance = |row: &rusqlite::Row<'_>| Ok(Option::zip(row.get(0)?, row.get(1)?));
        Ok(self.connection.query_row(sql, [candidate_id], substance)?)
    }

    /// Whether a candidate or an accepted entry has this molecule, or any entry if `rejected_too`.
    pub fn is_wanted_molecule(&self, molecule_key: &str, rejected_too: bool) -> Result<bool> {
        let sql = "SELECT 1 FROM entries WHERE molecule_key = ?1 AND (+status = 'accepted' OR ?2)
                   UNION ALL SELECT 1 FROM candidate_rows WHERE molecule_key = ?1";
        self.exists(sql, (molecule_key, rejected_too))
    }

    /// Whether a job at this level and geometry would add nothing.
    ///
    /// A result that is known to be a single point stands in for no other geometry than the crystal's.
    pub fn has_surface(&self, molecule_key: &str, level: &Level, wanted: Geometry) -> Result<bool> {
        let sql = "SELECT 1 FROM surfaces
                   WHERE molecule_key = coalesce((SELECT isomer_key FROM computed_isomers WHERE molecule_key = ?1), ?1)
                     AND level = ?2 AND (+geometry IN ('optimised', 'unknown', ?3) OR ?3 = 'crystal')
                     AND (eta NOT NULL OR EXISTS (SELECT 1 FROM entries WHERE molecule_key = ?1))";
        self.exists(sql, [molecule_key, level.name(), wanted.name()])
    }

    /// The entry of this molecule that a job with this identifier is for. An accepted one is preferred.
    pub fn job_entry(&self, molecule_key: &str, identifier: &str) -> Result<Option<i64>> {
        let sql = "SELECT entry_id FROM entries WHERE molecule_key = ?1 AND +identifier = ?2 ORDER BY status != 'accepted', 1";
        self.first(sql, [molecule_key, identifier], |row| row.get(0))
    }

    /// The SMILES of an isomer that stands for an open candidate, once its result is collected.
    pub fn computed_isomer_smiles(&self, isomer_key: &str) -> Result<Option<String>> {
        let sql = "SELECT smiles FROM computed_isomers WHERE isomer_key = ?1";
        self.first(sql, [isomer_key], |row| row.get(0))
    }

    /// How many DFT jobs were in each state when they were last recorded.
    pub fn job_state_counts(&self) -> Result<Vec<(String, i64)>> {
        self.tuples("SELECT state, count(*) FROM dft_jobs GROUP BY 1", [])
    }

    /// Makes these the rows of `dft_jobs`, writing nothing if they already are.
    pub fn replace_dft_jobs(&self, rows: &[DftJobRow<'_>]) -> Result<()> {
        let mut expected = rows.iter().map(DftJobRow::columns);
        let matches: Vec<bool> =
            self.rows("SELECT * FROM dft_jobs ORDER BY rowid", [], |stored| {
                let is_stored =
                    |(column, (_, value)): (usize, (_, &dyn ToSql))| match value.to_sql() {
                        Ok(ToSqlOutput::Borrowed(value)) => stored.get_ref(column) == Ok(value),
                        Ok(ToSqlOutput::Owned(value)) => stored.get(column) == Ok(value),
                        _ => false,
                    };
                Ok(expected
                    .next()
                    .is_some_and(|columns| columns.into_iter().enumerate().all(is_stored)))
            })?;
        if matches.len() == rows.len() && !matches.contains(&false) {
            return Ok(());
        }
        self.transaction(|| {
            self.execute("DELETE FROM dft_jobs", [])?;
            rows.iter()
                .try_for_each(|row| self.insert("FAIL", "dft_jobs", &row.columns()).map(drop))
        })
    }
}
