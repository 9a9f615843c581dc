//! What the viewer keeps in memory of every entry, read a range of ids at a time.

use std::ops::Range;

use anyhow::Result;
use models::rules::{Outcome, Rule};

use crate::Store;
use crate::search::{Searched, entry_columns};
use crate::views::error_percent;

/// What an entry is searched, filtered and sorted by.
pub struct CatalogueRow<'a> {
    pub searched: Searched,
    /// The line of the funnel where it ends.
    pub step: &'a str,
    pub temperature_k: Option<f64>,
    pub measured_g_cm3: Option<f64>,
    /// The graph model's, at 298 K.
    pub error_percent: Option<f64>,
    /// Of each of [`Rule::ALL`].
    pub outcomes: [Outcome; Rule::ALL.len()],
}

impl Store {
    /// A number that changes when another connection commits.
    pub fn data_version(&self) -> Result<i64> {
        self.value("PRAGMA data_version", [])
    }

    /// The lowest id of an entry that is not below `from`.
    pub fn next_entry_id(&self, from: i64) -> Result<Option<i64>> {
        let sql = "SELECT min(entry_id) FROM entries WHERE entry_id >= ?1";
        self.value(sql, [from])
    }

    /// Hands over the entries with these ids, in order.
    pub fn catalogue_rows(
        &self,
        ids: &Range<i64>,
        mut take: impl FnMut(CatalogueRow<'_>),
    ) -> Result<()> {
        let sql = format!(
            "SELECT {}, coalesce(e.rejected_by, e.status) || iif(e.rejected_as = 'unknown', ' unknown', ''),
                    e.temperature_k, e.density_g_cm3, {}, coalesce(v.failed_rules, 0), coalesce(v.unknown_rules, 0)
             FROM entries e LEFT JOIN verdict_rows v USING (entry_id) LEFT JOIN substance_rows s USING (molecule_key) {}
             WHERE e.entry_id >= ?1 AND e.entry_id < ?2 ORDER BY e.entry_id",
            entry_columns(),
            error_percent("e.density_298k_g_cm3"),
            self.layout.join_default_model()?
        );
        self.rows(&sql, [ids.start, ids.end], |row| {
            take(CatalogueRow {
                searched: Searched::of(row)?,
                step: row.get_ref(8)?.as_str()?,
                temperature_k: row.get(9)?,
                measured_g_cm3: row.get(10)?,
                error_percent: row.get(11)?,
                outcomes: self.outcomes(row.get(12)?, row.get(13)?),
            });
            Ok(())
        })
    }
}
