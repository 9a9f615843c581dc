//! Queries whose rows are printed as they are: the user's, and those of `run` and `export`.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Result, ensure};
use models::density::DensityModel;
use rusqlite::types::Value;
use rusqlite::{Statement, params_from_iter};

use super::Store;
use super::browse::{FORMULA, REASON};
use super::views::Subject;

/// How many entries or candidates a run prints.
pub const SHOWN_ROWS: i64 = 12;

/// A prepared statement that only reads.
pub struct Query<'a>(Statement<'a>);

impl Store {
    /// Prepares one statement, and refuses it if it would change anything.
    pub fn query(&self, sql: &str) -> Result<Query<'_>> {
        let statement = self.connection.prepare(sql)?;
        ensure!(
            statement.readonly() && statement.column_count() > 0,
            "only a query that reads is allowed"
        );
        Ok(Query(statement))
    }

    /// Makes every later query fail once `stop` is set.
    pub fn interrupt_on(&mut self, stop: Arc<AtomicBool>) -> Result<()> {
        const STEPS_BETWEEN_LOOKS: i32 = 10_000;
        let is_stopped = move || stop.load(Ordering::Relaxed);
        Ok(self.connection.progress_handler(STEPS_BETWEEN_LOOKS, Some(is_stopped))?)
    }

    /// The first accepted entries, those with a DFT result ahead.
    pub fn first_results(&self) -> Result<Query<'_>> {
        let has_cold = "SELECT 1 FROM entries WHERE status = 'accepted' AND NOT ambient AND density_298k_g_cm3 NOT NULL";
        let has_cold = self.exists(has_cold, [])?;
        self.query(&format!(
            "SELECT identifier, formula, measured_g_cm3, graph_g_cm3, hofmann_g_cm3, shape_hbond_g_cm3{} FROM results
             WHERE entry_id IN (
                 SELECT * FROM (SELECT DISTINCT entry_id FROM surfaces CROSS JOIN entry_results USING (molecule_key)
                                WHERE shape_hbond_g_cm3 NOT NULL AND +status = 'accepted' LIMIT {SHOWN_ROWS})
                 UNION SELECT * FROM (SELECT entry_id FROM entries WHERE status = 'accepted' LIMIT {SHOWN_ROWS}))
             ORDER BY shape_hbond_g_cm3 IS NULL, entry_id LIMIT {SHOWN_ROWS}",
            if has_cold { ", temperature_k, measured_298k_g_cm3" } else { "" }
        ))
    }

    pub fn first_candidates(&self) -> Result<Query<'_>> {
        self.query(&format!(
            "SELECT name, formula, graph_g_cm3, hofmann_g_cm3, shape_hbond_g_cm3, problem
             FROM candidates ORDER BY candidate_id LIMIT {SHOWN_ROWS}",
        ))
    }

    /// Every candidate or those that a search `found`, to the digits that mean something.
    pub fn candidate_set(&self, found: Option<&[i64]>) -> Result<Query<'_>> {
        self.query(&format!(
            "SELECT name, smiles, molecule_key, problem, {}, round(graph_low_g_cm3, 4) AS graph_low_g_cm3,
                    round(graph_high_g_cm3, 4) AS graph_high_g_cm3, graph_in_domain, graph_seen, formula, note, path,
                    geometry, round(hofmann_low_g_cm3, 4) AS hofmann_low_g_cm3,
                    round(hofmann_high_g_cm3, 4) AS hofmann_high_g_cm3
             FROM candidates r WHERE {} ORDER BY candidate_id",
            rounded_densities(),
            is_among("candidate_id", found)
        ))
    }

    /// A data set for a paper: `results` with each entry's provenance, to the digits that mean something.
    ///
    /// It has the entries with these ids, or if there are none the accepted ones, or else `all`.
    /// After a search, it has only those of them that were `found`.
    pub fn data_set(
        &self,
        entry_ids: &[i64],
        all: bool,
        found: Option<&[i64]>,
    ) -> Result<Query<'_>> {
        let test = match entry_ids {
            [] if all => "TRUE".to_owned(),
            [] => "+e.status = 'accepted'".to_owned(),
            ids => is_among("e.entry_id", Some(ids)),
        };
        let is_found = is_among("e.entry_id", found);
        let [low, high] = self.layout.formula_interval(Subject::Entry)?;
        self.query(&format!(
            "SELECT e.entry_id, e.identifier, {FORMULA} AS formula, round(r.measured_g_cm3, 4) AS measured_g_cm3, {},
                    e.molecule_key, e.smiles, e.temperature_k, round(r.measured_298k_g_cm3, 4) AS measured_298k_g_cm3,
                    round({}, 4) AS graph_low_g_cm3, round({}, 4) AS graph_high_g_cm3,
                    p.in_domain AS graph_in_domain, p.is_seen AS graph_seen, p.note AS graph_note,
                    (SELECT min(in_domain) FROM predicted_densities WHERE substance_id = s.substance_id AND level NOT NULL)
                        AS equations_in_domain,
                    e.compound_name, e.doi, e.r_factor, e.space_group, e.cell_a_a, e.cell_b_a, e.cell_c_a,
                    e.cell_alpha_deg, e.cell_beta_deg, e.cell_gamma_deg, round(e.z_prime, 4) AS z_prime, e.path,
                    e.status, e.rejected_by, {REASON} AS reason,
                    {} AS geometry, round(e.isotope_mass_ratio, 6) AS isotope_mass_ratio,
                    round({low}, 4) AS hofmann_low_g_cm3, round({high}, 4) AS hofmann_high_g_cm3, r.hofmann_note,
                    round(e.cell_volume_a3, 2) AS cell_volume_a3, round(d.eta, 4) AS eta, round(d.h_b, 4) AS h_b,
                    k.packing_coefficient, k.void_percent,
                    CASE WHEN k.void_percent NOT NULL THEN (SELECT count(*) FROM hydrogen_bond_rows WHERE entry_id = e.entry_id)
                    END AS hydrogen_bonds,
                    k.note AS packing_note,
                    (SELECT form_id FROM forms WHERE entry_id = e.entry_id) AS form_id,
                    (SELECT best FROM forms WHERE entry_id = e.entry_id) AS best,
                    (SELECT duplicate_of FROM forms WHERE entry_id = e.entry_id) AS duplicate_of,
                    e.space_group_number, e.space_group_symbol,
                    CASE WHEN {FORMULA} NOT NULL THEN e.formula IS NULL END AS formula_as_stated
             FROM entries e JOIN entry_results r USING (entry_id) LEFT JOIN substance_rows s ON s.molecule_key = e.molecule_key {}
             LEFT JOIN descriptors d ON d.entry_id = e.entry_id LEFT JOIN packing_rows k ON k.entry_id = e.entry_id
             WHERE {test} AND {is_found} ORDER BY e.entry_id",
            rounded_densities(),
            Subject::Entry.with_isotopes("p.low_g_cm3"),
            Subject::Entry.with_isotopes("p.high_g_cm3"),
            Subject::Entry.preferred("geometry", "q.level NOT NULL"),
            self.layout.join_default_model()?
        ))
    }
}

impl Query<'_> {
    pub fn columns(&self) -> Vec<String> {
        self.0.column_names().map(str::to_owned).collect()
    }

    /// The name of each parameter, without its sign. A question mark has none.
    pub fn parameter_names(&self) -> Vec<Option<&str>> {
        let name = |index| self.0.parameter_name(index)?.strip_prefix([':', '@', '$']);
        (1..=self.0.parameter_count()).map(name).collect()
    }

    /// How many rows the query gives, or `most` if it gives more.
    pub fn count_up_to(&mut self, most: usize) -> Result<usize> {
        let rows = self.0.query_map([], |_| Ok(1))?;
        Ok(rows.take(most).sum::<Result<usize, _>>()?)
    }

    /// Runs the query and hands over each row.
    pub fn for_each(
        &mut self,
        parameters: &[Value],
        mut take: impl FnMut(Vec<Value>) -> Result<()>,
    ) -> Result<()> {
        let columns = self.0.column_count();
        let mut rows = self.0.query(params_from_iter(parameters))?;
        while let Some(row) = rows.next()? {
            take((0..columns).map(|column| row.get(column)).collect::<Result<_, _>>()?)?;
        }
        Ok(())
    }
}

/// A test that every row passes if there is no list.
fn is_among(column: &str, ids: Option<&[i64]>) -> String {
    let listed = |ids: &[i64]| Vec::from_iter(ids.iter().map(i64::to_string)).join(", ");
    ids.map_or("TRUE".to_owned(), |ids| format!("{column} IN ({})", listed(ids)))
}

/// The column of each model in the view `r`.
fn rounded_densities() -> String {
    let column = |model| format!("round(r.{model}_g_cm3, 4) AS {model}_g_cm3");
    Vec::from_iter(DensityModel::all().map(column)).join(", ")
}
