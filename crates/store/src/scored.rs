//! The entries that models are scored on.

use std::ops::Range;

use anyhow::Result;

use super::views::Subject;
use super::{Store, from_row};
use models::density::DensityModel;

/// The entries `e` that can be compared with a prediction.
const COMPARABLE: &str = "+e.status = 'accepted' AND e.density_298k_g_cm3 > 0";

/// An accepted entry whose molecules and whose density at 298 K are known.
#[derive(Default)]
pub struct ScoredEntry {
    pub entry_id: i64,
    /// Its refcode, COD number or block name.
    pub identifier: Box<str>,
    pub substance_id: i64,
    /// Its number among the forms of the substance, once a run has grouped the entries.
    pub form: Option<u32>,
    /// A duplicate counts in no statistics.
    pub is_duplicate: bool,
    pub isotope_mass_ratio: f64,
    /// Whether the graph model was trained on the molecule.
    pub is_seen: bool,
    /// Whether the molecule has an NO2 group, and no elements but C, H, N and O.
    pub is_nitro: bool,
    /// The shape descriptor in the crystal.
    pub eta: f64,
    /// The hydrogen-bond descriptor.
    pub h_b: f64,
    /// Whether it was measured at room temperature.
    pub is_ambient: bool,
    /// From the cell, brought to 298 K.
    pub measured_g_cm3: f64,
    /// In the order of [`DensityModel::all`]. NaN for none takes half the memory of an `Option`.
    pub predictions_g_cm3: [f64; DensityModel::COUNT],
}

impl ScoredEntry {
    pub fn predicted_g_cm3(&self, model: DensityModel) -> Option<f64> {
        Some(self.predictions_g_cm3[model.place()]).filter(|g_cm3| g_cm3.is_finite())
    }
}

impl Store {
    /// All of them, by molecule and identifier.
    pub fn scored_entries(&self) -> Result<Vec<ScoredEntry>> {
        let order =
            "e.status = 'accepted' ORDER BY e.molecule_key, e.identifier, e.density_298k_g_cm3";
        self.scored_where(order, [])
    }

    /// Those with these ids.
    pub fn scored_entries_in(&self, ids: &Range<i64>) -> Result<Vec<ScoredEntry>> {
        self.scored_where("e.entry_id >= ?1 AND e.entry_id < ?2", [ids.start, ids.end])
    }

    fn scored_where(&self, test: &str, values: impl rusqlite::Params) -> Result<Vec<ScoredEntry>> {
        let densities =
            String::from_iter(DensityModel::all().map(|model| format!("r.{model}_g_cm3, ")));
        let sql = format!(
            "SELECT {densities}e.entry_id, e.identifier, s.substance_id, e.ambient IS 1 AS is_ambient, e.isotope_mass_ratio,
                    (SELECT 0 + substr(form_id, length(e.molecule_key) + 2) FROM forms WHERE entry_id = e.entry_id) AS form,
                    (SELECT duplicate_of FROM forms WHERE entry_id = e.entry_id) NOT NULL AS is_duplicate,
                    e.density_298k_g_cm3 AS measured_g_cm3, d.eta, d.h_b, p.is_seen IS 1 AS is_seen,
                    s.nitro_groups > 0 AND 0 NOT IN (SELECT in_domain FROM predicted_densities
                                                     WHERE substance_id = s.substance_id AND level NOT NULL) AS is_nitro
             FROM entries e CROSS JOIN entry_results r USING (entry_id) CROSS JOIN descriptors d USING (entry_id)
             CROSS JOIN substance_rows s ON s.molecule_key = e.molecule_key {}
             WHERE {COMPARABLE} AND {test}",
            self.layout.join_default_model()?
        );
        let entry = from_row! { row => ScoredEntry {
            entry_id, identifier, substance_id, form, is_duplicate, isotope_mass_ratio, is_seen, is_nitro, eta, h_b,
            is_ambient, measured_g_cm3,
            predictions_g_cm3: std::array::from_fn(|at| row.get_ref(at).ok().and_then(|it| it.as_f64().ok()).unwrap_or(f64::NAN)),
        } };
        self.rows(&sql, values, entry)
    }

    /// Why a model refuses one of the scored substances, if it refuses any.
    pub fn scored_refusal(&self, model: DensityModel) -> Result<Option<String>> {
        let sql = format!(
            "SELECT p.note FROM predicted_densities p CROSS JOIN substance_rows USING (substance_id)
             CROSS JOIN entries e USING (molecule_key)
             WHERE p.model_id = ?1 AND p.density_g_cm3 IS NULL AND {COMPARABLE}"
        );
        self.first(&sql, [self.layout.model_id(model.name())?], |row| row.get(0))
    }

    /// The levels of the surfaces of scored molecules, whether or not an equation takes them.
    pub fn scored_levels(&self) -> Result<Vec<String>> {
        let sql = format!(
            "SELECT DISTINCT level FROM surfaces CROSS JOIN entries e USING (molecule_key) WHERE {COMPARABLE} ORDER BY 1"
        );
        self.values(&sql, [])
    }

    /// Each level, whether it is assumed, and geometry, with how many scored molecules take `model` from such a surface.
    pub fn scored_surfaces(&self, model: DensityModel) -> Result<Vec<(String, bool, String, i64)>> {
        let test = format!("q.model_id = {}", self.layout.model_id(model.name())?);
        let [level, geometry] =
            ["level", "geometry"].map(|column| Subject::Entry.preferred(column, &test));
        let sql = format!(
            "SELECT f.level, f.level_assumed, f.geometry, count(DISTINCT f.molecule_key)
             FROM surfaces f CROSS JOIN substance_rows s USING (molecule_key) CROSS JOIN entries e USING (molecule_key)
             WHERE {COMPARABLE} AND f.level = {level} AND f.geometry = {geometry}
             GROUP BY 1, 2, 3"
        );
        self.tuples(&sql, [])
    }
}
