//! The crystals that a molecule is compared with.

use anyhow::Result;

use super::Store;

/// The entries whose density can be trusted. Those that only the scope rejects are among them.
const TRUSTED: &str = "molecule_key NOT NULL AND (+status = 'accepted' OR +organic_accepts)";

impl Store {
    /// The id, molecule key and SMILES of the first such entries after this one.
    pub fn trusted_entries(&self, after: i64, limit: i64) -> Result<Vec<(i64, String, String)>> {
        let sql = format!(
            "SELECT entry_id, molecule_key, smiles FROM entries NOT INDEXED
             WHERE entry_id > ?1 AND {TRUSTED} ORDER BY entry_id LIMIT ?2"
        );
        self.tuples(&sql, [after, limit])
    }

    /// Those of one substance, the best first.
    pub fn trusted_entries_of(&self, molecule_key: &str) -> Result<Vec<i64>> {
        let mut entries = self.determinations_where(molecule_key, TRUSTED)?;
        entries.sort_by_key(|(entry, _)| entry.rank());
        Ok(entries.into_iter().map(|(entry, _)| entry.entry_id).collect())
    }

    /// Whether the substance with this key has this graph key, which its stereoisomers share.
    pub fn has_graph_key(&self, molecule_key: &str, graph_key: &str) -> Result<bool> {
        let sql = "SELECT 1 FROM substance_rows WHERE molecule_key = ?1 AND graph_key = ?2";
        self.exists(sql, [molecule_key, graph_key])
    }
}
