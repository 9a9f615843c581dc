//! What the viewer's pages read. Each statement is short, since a reader keeps a run from committing.

mod candidates;
mod catalogue;

use anyhow::Result;
use rusqlite::Row;

use super::views::Subject;
use super::{Store, from_row};
pub use candidates::{CandidateName, ListedCandidate};
pub use catalogue::CatalogueRow;

/// That of the entry `e`: from its sites, else as its file states it.
pub(super) const FORMULA: &str = "coalesce(e.formula, e.stated_formula)";

/// Why the entry `e` is unreadable or rejected.
pub(super) const REASON: &str = "coalesce(e.problem, (SELECT detail FROM verdicts WHERE entry_id = e.entry_id AND rule = e.rejected_by))";

/// An entry as a list shows it.
pub struct ListedEntry {
    pub entry_id: i64,
    pub identifier: String,
    pub name: Option<String>,
    /// From the sites, else as the file states it.
    pub formula: Option<String>,
    pub smiles: Option<String>,
    pub molecule_key: Option<String>,
    pub status: String,
    pub rejected_by: Option<String>,
    /// The evidence of that rule, or why the entry is unreadable.
    pub reason: Option<String>,
    pub temperature_k: Option<f64>,
    pub measured_g_cm3: Option<f64>,
    pub measured_298k_g_cm3: Option<f64>,
    pub graph_g_cm3: Option<f64>,
    /// Whether the graph model was trained on the substance.
    pub is_seen: bool,
    pub has_isotopes: bool,
    /// Of the file that holds it.
    pub file_bytes: Option<i64>,
}

/// A row of `predictions`.
pub struct EntryDensity {
    pub model: String,
    /// Those of its surface.
    pub level_and_geometry: Option<(String, String)>,
    pub g_cm3: f64,
    pub interval_g_cm3: Option<[f64; 2]>,
    pub is_in_domain: bool,
    /// How it lies outside the domain.
    pub note: Option<String>,
    pub error_percent: Option<f64>,
    pub error_298k_percent: Option<f64>,
}

fn interval(row: &Row<'_>) -> rusqlite::Result<Option<[f64; 2]>> {
    Ok(Option::zip(row.get("low")?, row.get("high")?).map(|(low, high)| [low, high]))
}

fn density(row: &Row<'_>) -> rusqlite::Result<EntryDensity> {
    let convert = from_row! { row => EntryDensity {
        model, g_cm3, is_in_domain, note, error_percent, error_298k_percent,
        level_and_geometry: Option::zip(row.get("level")?, row.get("geometry")?), interval_g_cm3: interval(row)?,
    } };
    convert(row)
}

impl Store {
    /// Those of these entries that still exist, in the same order.
    pub fn listed_entries(&self, entry_ids: &[i64]) -> Result<Vec<ListedEntry>> {
        let sql = format!(
            "SELECT e.entry_id AS entry_id, identifier, compound_name AS name, {FORMULA} AS formula, e.smiles AS smiles,
                    molecule_key, status, rejected_by || iif(rejected_as = 'unknown', ' unknown', '') AS rejected_by,
                    {REASON} AS reason, temperature_k, e.density_g_cm3 AS measured_g_cm3,
                    density_298k_g_cm3 AS measured_298k_g_cm3, {} AS graph_g_cm3, p.is_seen IS 1 AS is_seen,
                    coalesce(e.isotope_mass_ratio, 1) != 1 AS has_isotopes,
                    (SELECT size_bytes FROM crystal_files WHERE file_id = e.file_id) AS file_bytes
             FROM json_each(?1) j CROSS JOIN entries e ON e.entry_id = j.value
             LEFT JOIN substance_rows s USING (molecule_key) {} ORDER BY j.key",
            Subject::Entry.with_isotopes("p.density_g_cm3"),
            self.layout.join_default_model()?
        );
        let entry = from_row! { row => ListedEntry {
            entry_id, identifier, name, formula, smiles, molecule_key, status, rejected_by, reason, temperature_k,
            measured_g_cm3, measured_298k_g_cm3, graph_g_cm3, is_seen, has_isotopes, file_bytes,
        } };
        self.rows(&sql, [serde_json::to_string(entry_ids)?], entry)
    }

    pub fn entries_of(&self, molecule_key: &str) -> Result<Vec<i64>> {
        self.entry_ids("molecule_key = ?1", [molecule_key])
    }

    /// The formula, charge, count and SMILES of each component of an entry.
    pub fn entry_components(&self, entry_id: i64) -> Result<Vec<(String, i64, i64, String)>> {
        let sql = "SELECT formula, charge, count, smiles FROM components WHERE entry_id = ?1";
        self.tuples(sql, [entry_id])
    }

    pub fn entry_densities(&self, entry_id: i64) -> Result<Vec<EntryDensity>> {
        let sql = "SELECT *, density_g_cm3 AS g_cm3, low_g_cm3 AS low, high_g_cm3 AS high, in_domain AS is_in_domain
                   FROM predictions WHERE entry_id = ?1";
        self.rows(sql, [entry_id], density)
    }
}
