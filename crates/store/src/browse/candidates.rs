//! What the pages read of candidates.

use anyhow::Result;
use models::density::DensityModel;

use super::{EntryDensity, density, interval};
use crate::views::Subject;
use crate::{Store, from_row};

/// The [`CandidateName::key`] of the row `c`.
const KEY: &str = "coalesce(c.molecule_key, c.bare_formula, '')";

/// A candidate as a list shows it.
pub struct ListedCandidate {
    pub candidate_id: i64,
    pub name: String,
    /// Of its file, unless it was typed.
    pub path: Option<String>,
    pub formula: Option<String>,
    pub smiles: Option<String>,
    /// The SMILES of its row, if that is no substance or has isotopes.
    pub given_smiles: Option<String>,
    pub molecule_key: Option<String>,
    pub graph_g_cm3: Option<f64>,
    pub interval_g_cm3: Option<[f64; 2]>,
    /// Whether the graph model was trained on the substance.
    pub is_seen: bool,
    pub hofmann_g_cm3: Option<f64>,
    pub shape_hbond_g_cm3: Option<f64>,
    pub problem: Option<String>,
    pub note: Option<String>,
}

impl ListedCandidate {
    /// With its isotopes, where they are known. `None` if it has no substance.
    pub fn drawn_smiles(&self) -> Option<&str> {
        self.smiles.as_deref().map(|smiles| self.given_smiles.as_deref().unwrap_or(smiles))
    }
}

/// What tells a candidate from the others. Its id does not last, since a changed file is read anew.
pub struct CandidateName {
    pub name: String,
    /// Its molecule key, else its bare formula, else nothing.
    pub key: String,
    /// How many of the same name and key come before it.
    pub copy: usize,
}

impl Store {
    /// Every candidate with whether it is refused, the densest first.
    pub fn densest_candidates(&self) -> Result<Vec<(i64, bool)>> {
        let sql = "SELECT candidate_id, problem NOT NULL FROM candidates
                   ORDER BY graph_g_cm3 DESC, iif(graph_g_cm3 IS NULL, hofmann_g_cm3, 0) DESC, 1";
        self.tuples(sql, [])
    }

    /// A candidate, if it still exists.
    pub fn listed_candidate(&self, candidate_id: i64) -> Result<Option<ListedCandidate>> {
        let sql = "SELECT *, graph_low_g_cm3 AS low, graph_high_g_cm3 AS high, graph_seen IS 1 AS is_seen,
                          (SELECT given_smiles FROM candidate_rows WHERE candidate_id = ?1) AS given_smiles
                   FROM candidates WHERE candidate_id = ?1";
        let candidate = from_row! { row => ListedCandidate {
            candidate_id, name, path, formula, smiles, given_smiles, molecule_key, graph_g_cm3, is_seen, hofmann_g_cm3,
            shape_hbond_g_cm3, problem, note, interval_g_cm3: interval(row)?,
        } };
        self.first(sql, [candidate_id], candidate)
    }

    /// The density by each model and surface. None has an error, since nothing was measured.
    pub fn candidate_densities(&self, candidate_id: i64) -> Result<Vec<EntryDensity>> {
        let [g_cm3, low, high] = ["p.density_g_cm3", "p.low_g_cm3", "p.high_g_cm3"]
            .map(|it| Subject::Candidate.with_isotopes(it));
        let sql = format!(
            "SELECT *, NULL AS error_percent, NULL AS error_298k_percent FROM (
                 SELECT model, level, geometry, {g_cm3} AS g_cm3, {low} AS low, {high} AS high, in_domain AS is_in_domain,
                        p.note AS note, model_id, preference
                 FROM candidate_rows c CROSS JOIN substance_rows USING (molecule_key)
                 CROSS JOIN predicted_densities p USING (substance_id) CROSS JOIN stored_models USING (model_id)
                 WHERE candidate_id = ?1 AND p.entry_id = 0
                 UNION ALL
                 SELECT ?2, NULL, NULL, formula_g_cm3, formula_low_g_cm3, formula_high_g_cm3, TRUE, NULL, 0, 0
                 FROM candidate_rows WHERE candidate_id = ?1
             ) WHERE g_cm3 NOT NULL ORDER BY model_id, preference"
        );
        self.rows(&sql, (candidate_id, DensityModel::Hofmann.name()), density)
    }

    /// `None` if it no longer exists.
    pub fn candidate_name(&self, candidate_id: i64) -> Result<Option<CandidateName>> {
        let sql = format!("SELECT name, {KEY} FROM candidate_rows c WHERE candidate_id = ?1");
        let Some((name, key)) =
            self.first(&sql, [candidate_id], |row| <(String, String)>::try_from(row))?
        else {
            return Ok(None);
        };
        let copy = self.candidate_copies(&name, &key)?.iter().position(|&id| id == candidate_id);
        Ok(copy.map(|copy| CandidateName { name, key, copy }))
    }

    /// The candidates of one name and key, in an order that owes nothing to the order of their rows.
    pub fn candidate_copies(&self, name: &str, key: &str) -> Result<Vec<i64>> {
        let sql = format!(
            "SELECT candidate_id FROM candidate_rows c WHERE name = ?1 AND name = ?1 COLLATE BINARY AND {KEY} = ?2
             ORDER BY isotope_mass_ratio, smiles, given_smiles, path, candidate_id"
        );
        self.values(&sql, [name, key])
    }
}
