//! The files in QC folders: what each says, and what the join made of it.

use std::collections::HashMap;

use anyhow::Result;
use models::matching::{Named, QcStatus};

use super::{Store, from_row};

/// A file in a QC folder.
pub struct QcRecord {
    /// Its absolute path.
    pub path: String,
    /// Changes whenever the file may have.
    pub stamp: String,
    /// `None` for a file of no interest, which is remembered only so that it is not opened again.
    pub contents: Option<QcContents>,
}

impl QcRecord {
    /// Whether `qc_files` shows it.
    pub fn is_listed(&self) -> bool {
        self.contents.as_ref().is_some_and(|contents| contents.is_listed)
    }
}

/// What a file holds.
pub struct QcContents {
    /// The `kind` of `qc_files`.
    pub kind: &'static str,
    /// Of its bytes.
    pub hash: String,
    /// What it says, as JSON.
    pub facts: String,
    /// Whether `qc_files` shows it.
    pub is_listed: bool,
    /// Whether other results rest on it, so that the record stays when the file goes.
    pub outlives_file: bool,
}

/// What a run made of a file.
pub enum QcOutcome {
    /// It is of no known kind.
    Unrecognised,
    /// Its status and detail in `qc_files`.
    Judged(String, String),
}

/// A file that is not matched.
#[derive(Debug)]
pub struct QcProblem {
    pub path: String,
    pub status: String,
    pub detail: String,
}

impl Store {
    /// The stamp of each file that the last run found.
    pub fn qc_stamps(&self) -> Result<HashMap<String, String>> {
        self.tuples("SELECT path, stamp FROM qc_records WHERE present", [])
    }

    /// The hash of what a file held, if it is of a known kind and its stamp begins with `reader`.
    pub fn qc_hash(&self, path: &str, reader: &str) -> Result<Option<String>> {
        let sql = "SELECT hash FROM qc_records WHERE path = ?1 AND present AND hash != '' AND stamp LIKE ?2 || ' %'";
        self.first(sql, [path, reader], |row| row.get(0))
    }

    /// Records the new stamp of a file that holds what it did.
    pub fn restamp_qc_record(&self, path: &str, stamp: &str) -> Result<()> {
        self.write("UPDATE qc_records SET stamp = ?2 WHERE path = ?1", [path, stamp])
    }

    /// Records a new or changed file.
    pub fn put_qc_record(&self, record: &QcRecord) -> Result<()> {
        let sql = "INSERT INTO qc_records (path, stamp, present, kind, hash, facts, listed, outlives_file)
                   VALUES (?1, ?2, 1, ?3, ?4, ?5, ?6, ?7)
                   ON CONFLICT DO UPDATE SET (stamp, present, kind, hash, facts, listed, outlives_file)
                                           = (?2, 1, ?3, ?4, ?5, ?6, ?7)";
        let contents = record.contents.as_ref();
        let (kind, hash, facts) =
            (contents.map(|it| it.kind), contents.map(|it| &it.hash), contents.map(|it| &it.facts));
        let outlives_file = contents.is_some_and(|contents| contents.outlives_file);
        let QcRecord { path, stamp, .. } = record;
        self.write(sql, (path, stamp, kind, hash, facts, record.is_listed(), outlives_file))
    }

    /// Notes that these files have gone, and counts those that `qc_files` showed.
    pub fn retire_qc_records<'a>(&self, paths: impl Iterator<Item = &'a String>) -> Result<usize> {
        let sql = "UPDATE qc_records SET present = 0 WHERE path = ?1 RETURNING listed";
        let listed = paths
            .map(|path| self.value(sql, [path]).map(|is_listed: bool| usize::from(is_listed)))
            .sum::<Result<_>>()?;
        // A file that was moved or renamed speaks only from its new place.
        let sql = "DELETE FROM qc_records WHERE NOT present
                   AND (NOT outlives_file OR hash IN (SELECT hash FROM qc_records WHERE present))";
        self.connection.execute(sql, [])?;
        Ok(listed)
    }

    /// Hands over the path, hash, presence and facts of each record, by path.
    pub fn for_each_qc_record(
        &self,
        mut take: impl FnMut(String, String, bool, &str) -> Result<()>,
    ) -> Result<()> {
        let sql =
            "SELECT path, hash, present, facts FROM qc_records WHERE facts NOT NULL ORDER BY path";
        let mut statement = self.connection.prepare(sql)?;
        let mut rows = statement.query([])?;
        while let Some(row) = rows.next()? {
            take(row.get(0)?, row.get(1)?, row.get(2)?, row.get_ref(3)?.as_str()?)?;
        }
        Ok(())
    }

    /// Stores the outcome of the join, if it differs from the last.
    pub fn set_qc_status(&self, file: &QcStatus) -> Result<()> {
        let sql = "UPDATE qc_records SET (status, detail, molecule_key) = (?2, ?3, ?4)
                   WHERE path = ?1 AND (status, detail, molecule_key) IS NOT (?2, ?3, ?4)";
        self.write(sql, (&file.path, file.status, &file.detail, &file.molecule_key))
    }

    /// How many files have each status.
    pub fn qc_status_counts(&self) -> Result<Vec<(String, i64)>> {
        let sql =
            "SELECT status, count(*) FROM qc_files GROUP BY 1 ORDER BY status != 'matched', 1";
        self.tuples(sql, [])
    }

    /// The first files that are not matched.
    pub fn qc_problems(&self, limit: usize) -> Result<Vec<QcProblem>> {
        let sql = "SELECT path, status, detail FROM qc_files WHERE status != 'matched' ORDER BY 2, 1 LIMIT ?1";
        self.rows(sql, [limit as i64], from_row! { row => QcProblem { path, status, detail } })
    }

    /// What a run made of a file, if it has seen it with this stamp or could not read it.
    ///
    /// A file that matched nothing is judged again once a candidate or crystal has come.
    /// A stored stamp begins with the version of the reader, which does not matter here.
    pub fn qc_outcome(&self, path: &str, stamp: &str) -> Result<Option<QcOutcome>> {
        let sql = "SELECT kind IS NULL, status, detail FROM qc_records
                   WHERE path = ?1 AND present AND (stamp = '' OR stamp LIKE '% ' || ?2)
                     AND (kind IS NULL OR listed AND status NOT NULL
                          AND (status != 'unmatched' OR EXISTS (SELECT 1 FROM settings WHERE name = 'qc_joined_with')))";
        let outcome = |row: &rusqlite::Row<'_>| match row.get(0)? {
            true => Ok(QcOutcome::Unrecognised),
            false => Ok(QcOutcome::Judged(row.get(1)?, row.get(2)?)),
        };
        self.first(sql, [path, stamp], outcome)
    }

    /// The entries and candidates with this name, in any case, and the substance with this key.
    pub fn molecules_named(&self, name: &str) -> Result<Vec<Named>> {
        let sql = "SELECT identifier, molecule_key, formula FROM entries WHERE identifier = ?1 COLLATE NOCASE
                   UNION SELECT name, molecule_key, formula FROM candidate_rows LEFT JOIN substance_rows USING (molecule_key) WHERE name = ?1
                   UNION SELECT molecule_key, molecule_key, formula FROM substance_rows WHERE molecule_key = ?1";
        self.rows(sql, [name], |row| Ok((row.get(0)?, Option::zip(row.get(1)?, row.get(2)?))))
    }

    /// Whether any entry or candidate has this substance.
    pub fn has_substance(&self, molecule_key: &str) -> Result<bool> {
        self.exists("SELECT 1 FROM substance_rows WHERE molecule_key = ?1", [molecule_key])
    }

    /// The first identifier or name among the substances with this formula.
    pub fn identifier_with_formula(&self, formula: &str) -> Result<Option<String>> {
        let sql = "SELECT (SELECT identifier FROM substance_rows s JOIN entries USING (molecule_key) WHERE s.formula = ?1
                           UNION ALL SELECT name FROM substance_rows JOIN candidate_rows USING (molecule_key) WHERE formula = ?1
                           ORDER BY 1 LIMIT 1)";
        self.value(sql, [formula])
    }
}
