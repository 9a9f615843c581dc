//! Which entries of a substance have one packing, which of them is best, and which are duplicates.
//!
//! docs/data-set.md gives the definitions.

mod clusters;
mod fingerprint;
mod scatter;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use crate::density::thermal::REFERENCE_TEMPERATURE_K;
pub use fingerprint::{Fingerprint, geometry_hash};
pub use scatter::{Scatter, mean_over_forms};

/// Rounding the coordinates moves a fingerprint by less than this.
const SAME_COORDINATES: f64 = 0.0005;

/// Rounding the cell moves a density by less than this share.
const SAME_DENSITY: f64 = 1e-4;

/// An R factor may be rounded to 0.1%.
const SAME_R_FACTOR: f64 = 0.00051;

const SAME_TEMPERATURE_K: f64 = 1.0;

/// An entry may be a duplicate of so many others of one density. Real forms have one or two.
const MOST_OF_ONE_DENSITY: usize = 64;

/// Twice the atmosphere's, as for an ambient entry.
const RAISED_PRESSURE_KPA: f64 = 200.0;

/// In choosing the best entry, temperatures count in steps of this size.
const TEMPERATURE_STEP_K: f64 = 10.0;

/// One entry of a substance.
#[derive(Clone, Debug, Default)]
pub struct Determination {
    pub entry_id: i64,
    /// See [`geometry_hash`].
    pub geometry_hash: i64,
    pub is_accepted: bool,
    /// Whether it was measured at room temperature and ambient pressure.
    pub is_ambient: bool,
    pub temperature_k: Option<f64>,
    pub pressure_kpa: Option<f64>,
    pub r_factor: Option<f64>,
    pub density_g_cm3: f64,
}

/// Where an entry stands among those of its substance.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Membership {
    pub entry_id: i64,
    /// From 1, in the order of the forms' best entries.
    pub form: i64,
    pub is_best: bool,
    pub duplicate_of: Option<i64>,
}

/// Groups the entries of one substance. Of two that are equally good, the first is preferred.
///
/// `fingerprints` are by geometry hash. A geometry that has none is a form of its own.
pub fn group(
    entries: &[Determination],
    fingerprints: &BTreeMap<i64, Fingerprint>,
) -> Vec<Membership> {
    let clusters = clusters::by_packing(fingerprints);
    let mut ranked = Vec::from_iter(entries);
    ranked.sort_by_cached_key(|entry| entry.rank());
    let mut forms = FxHashMap::default();
    let mut originals = FxHashMap::<(i64, i64), Vec<&Determination>>::default();
    let mut memberships = Vec::with_capacity(entries.len());
    for entry in ranked {
        let cluster = *clusters.get(&entry.geometry_hash).unwrap_or(&entry.geometry_hash);
        let next_form = forms.len() as i64 + 1;
        let form = *forms.entry(cluster).or_insert(next_form);
        let step = (entry.density_g_cm3.ln() / SAME_DENSITY) as i64;
        let duplicate_of = [0, -1, 1]
            .into_iter()
            .filter_map(|offset| originals.get(&(form, step.saturating_add(offset))))
            .flat_map(|alike| alike.iter().take(MOST_OF_ONE_DENSITY))
            .find(|original| entry.repeats(original, fingerprints))
            .map(|original| original.entry_id);
        if duplicate_of.is_none() {
            originals.entry((form, step)).or_default().push(entry);
        }
        let is_best = form == next_form;
        memberships.push(Membership { entry_id: entry.entry_id, form, is_best, duplicate_of });
    }
    memberships
}

impl Determination {
    /// The best sorts first.
    pub fn rank(&self) -> (bool, u64, u32, u32) {
        let raised_kpa = self.pressure_kpa.filter(|&kpa| kpa > RAISED_PRESSURE_KPA).unwrap_or(0.0);
        let steps_from_room = match self.temperature_k {
            _ if self.is_ambient => 0,
            Some(kelvin) => {
                ((kelvin - REFERENCE_TEMPERATURE_K).abs() / TEMPERATURE_STEP_K).ceil() as u32
            }
            None => u32::MAX,
        };
        let r_factor_ppm = self.r_factor.filter(|&r| r > 0.0).map(|r| (r * 1e6).round() as u32);
        (!self.is_accepted, raised_kpa as u64, steps_from_room, r_factor_ppm.unwrap_or(u32::MAX))
    }

    /// Whether the two agree to within rounding in all that both state.
    fn repeats(&self, other: &Self, fingerprints: &BTreeMap<i64, Fingerprint>) -> bool {
        let agree = |a: Option<f64>, b: Option<f64>, within: f64| {
            a.zip(b).is_none_or(|(a, b)| (a - b).abs() <= within)
        };
        // Databases write room temperature as 293, 295 or 298 K.
        let has_same_temperature = self.is_ambient && other.is_ambient
            || agree(self.temperature_k, other.temperature_k, SAME_TEMPERATURE_K);
        let is_respelt = || {
            let [a, b] = [self, other].map(|entry| fingerprints.get(&entry.geometry_hash));
            a.zip(b).is_some_and(|(a, b)| a.distance(b) < SAME_COORDINATES)
        };
        has_same_temperature
            && agree(self.r_factor, other.r_factor, SAME_R_FACTOR)
            && (self.density_g_cm3 / other.density_g_cm3 - 1.0).abs() < SAME_DENSITY
            && (self.geometry_hash == other.geometry_hash || is_respelt())
    }
}
