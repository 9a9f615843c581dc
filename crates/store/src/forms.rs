//! The forms of each substance, and the fingerprints that they are found by.

use anyhow::{Result, ensure};
use models::forms::{Determination, Membership};
use rusqlite::params;

use super::{Store, from_row};

/// The triggers on `entries` delete this setting.
const GROUPED: &str = "forms_grouped";

/// An entry with no row is alone in its substance, once a run has grouped them all.
pub(super) const FORMS: &str = "
    SELECT e.entry_id,
           e.molecule_key || '-' || CASE WHEN 'forms_grouped' IN (SELECT name FROM settings)
                                         THEN CASE WHEN f.entry_id IS NULL THEN 1 ELSE f.form END END AS form_id,
           CASE WHEN 'forms_grouped' IN (SELECT name FROM settings)
                THEN CASE WHEN f.entry_id IS NULL THEN 1 ELSE f.best END END AS best,
           CASE WHEN 'forms_grouped' IN (SELECT name FROM settings) THEN f.duplicate_of END AS duplicate_of
    FROM entries e LEFT JOIN form_rows f USING (entry_id) WHERE e.molecule_key NOT NULL";

/// An entry with the bytes of its fingerprint, if that has been sought. They are empty for a crystal past the limit.
pub type FingerprintedEntry = (Determination, Option<Vec<u8>>);

/// One form, by its best entry.
pub struct ListedForm {
    pub form_id: String,
    pub entry_id: i64,
    pub identifier: String,
    pub space_group: Option<String>,
    pub density_g_cm3: f64,
    pub temperature_k: Option<f64>,
    /// With its duplicates.
    pub entries: i64,
    pub duplicates: i64,
}

impl Store {
    /// The keys of the substances whose entries have changed since they were grouped.
    pub fn ungrouped_substances(&self) -> Result<Vec<String>> {
        let outdated = "SELECT molecule_key FROM outdated_forms";
        if self.setting(GROUPED)?.is_some() {
            return self.values(outdated, []);
        }
        let sql = format!(
            "{outdated} UNION SELECT molecule_key FROM entries LEFT JOIN form_rows f USING (entry_id)
             WHERE molecule_key NOT NULL GROUP BY molecule_key HAVING count(*) > max(1, count(f.entry_id))"
        );
        self.values(&sql, [])
    }

    /// The entries of a substance, in an order that owes nothing to when they were read.
    pub fn determinations(&self, molecule_key: &str) -> Result<Vec<FingerprintedEntry>> {
        self.determinations_where(molecule_key, "TRUE")
    }

    /// Those of them that pass a test.
    pub(super) fn determinations_where(
        &self,
        molecule_key: &str,
        test: &str,
    ) -> Result<Vec<FingerprintedEntry>> {
        let sql = format!(
            "SELECT entry_id, coalesce(geometry_hash, block_hash), status = 'accepted', ambient IS 1, temperature_k,
                    pressure_kpa, r_factor, density_g_cm3, fingerprint
             FROM entries LEFT JOIN packing_fingerprints USING (entry_id)
             WHERE molecule_key = ?1 AND {test} ORDER BY identifier, path, line, block"
        );
        self.rows(&sql, [molecule_key], |row| {
            let entry = Determination {
                entry_id: row.get(0)?,
                geometry_hash: row.get(1)?,
                is_accepted: row.get(2)?,
                is_ambient: row.get(3)?,
                temperature_k: row.get(4)?,
                pressure_kpa: row.get(5)?,
                r_factor: row.get(6)?,
                density_g_cm3: row.get(7)?,
            };
            Ok((entry, row.get(8)?))
        })
    }

    pub fn put_fingerprint(&self, entry_id: i64, bytes: &[u8]) -> Result<()> {
        self.write("INSERT INTO packing_fingerprints VALUES (?1, ?2)", params![entry_id, bytes])
    }

    /// Stores the forms of a substance. If it has `unread` entries, the next run groups it again.
    pub fn put_forms(&self, key: &str, members: &[Membership], unread: &[i64]) -> Result<()> {
        let sql = "INSERT OR REPLACE INTO form_rows VALUES (?1, ?2, ?3, ?4)";
        for it in members {
            self.write(sql, (it.entry_id, it.form, it.is_best, it.duplicate_of))?;
        }
        for entry_id in unread {
            self.write("INSERT OR REPLACE INTO form_rows (entry_id) VALUES (?1)", [entry_id])?;
        }
        match unread {
            [] => self.write("DELETE FROM outdated_forms WHERE molecule_key = ?1", [key]),
            _ => self.write("INSERT OR IGNORE INTO outdated_forms VALUES (?1)", [key]),
        }
    }

    /// Lets the view `forms` show them.
    pub fn finish_forms(&self) -> Result<()> {
        self.stage(GROUPED, "true", |_| Ok(()))
    }

    /// Whether a run has grouped the entries since they last changed.
    pub fn has_forms(&self) -> Result<bool> {
        Ok(self.setting(GROUPED)?.is_some())
    }

    /// The best entry of each form.
    pub fn best_entries(&self) -> Result<Vec<i64>> {
        ensure!(
            !self.exists("SELECT 1 FROM forms WHERE best IS NULL", [])?,
            "some entries are not yet grouped into forms; `xtalrho run` does that"
        );
        self.values("SELECT entry_id FROM forms WHERE best ORDER BY 1", [])
    }

    /// The forms of a substance, in the order of their numbers.
    pub fn forms_of(&self, molecule_key: &str) -> Result<Vec<ListedForm>> {
        // Beside max(), SQLite takes the other columns from the row that has it.
        let sql = "SELECT max(best), form_id, entry_id, identifier, density_g_cm3, temperature_k,
                          coalesce(space_group_symbol, space_group) AS space_group,
                          count(*) AS entries, count(duplicate_of) AS duplicates
                   FROM entries CROSS JOIN forms USING (entry_id) WHERE molecule_key = ?1 AND form_id NOT NULL
                   GROUP BY form_id ORDER BY length(form_id), form_id";
        let form = from_row! { row => ListedForm {
            form_id, entry_id, identifier, space_group, density_g_cm3, temperature_k, entries, duplicates,
        } };
        self.rows(sql, [molecule_key], form)
    }

    /// An entry's `form_id` and `duplicate_of`.
    pub fn form_of(&self, entry_id: i64) -> Result<(Option<String>, Option<i64>)> {
        let sql = "SELECT form_id, duplicate_of FROM forms WHERE entry_id = ?1";
        Ok(self.first(sql, [entry_id], |row| row.try_into())?.unwrap_or_default())
    }
}
