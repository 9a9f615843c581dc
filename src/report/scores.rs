//! The error of each model on each molecule, for the report and the viewer.

use anyhow::Result;
use models::density::DensityModel;
use models::fitting::{Comparison, Subset};
use models::forms::mean_over_forms;
use store::{ScoredEntry, Store};

/// The entries that count in statistics. Those of one substance are together.
pub struct CountedEntries<'a>(Vec<&'a ScoredEntry>);

/// One molecule under one model, averaged over its forms.
pub struct ScoredMolecule<'a> {
    /// Never empty.
    pub entries: &'a [&'a ScoredEntry],
    pub subset: Subset,
    /// In g/cm3.
    pub density: Comparison,
    pub eta: f64,
    pub h_b: f64,
}

impl<'a> CountedEntries<'a> {
    /// Leaves out the duplicates of entries that are grouped by substance.
    pub fn of_grouped(entries: impl IntoIterator<Item = &'a ScoredEntry>) -> Self {
        Self(entries.into_iter().filter(|entry| !entry.is_duplicate).collect())
    }

    /// The same, of entries in any order.
    pub fn of(entries: impl IntoIterator<Item = &'a ScoredEntry>) -> Self {
        let mut counted = Self::of_grouped(entries);
        counted.0.sort_by_key(|entry| entry.substance_id);
        counted
    }

    pub fn all(&self) -> &[&'a ScoredEntry] {
        &self.0
    }

    pub fn substances(&self) -> impl Iterator<Item = &[&'a ScoredEntry]> {
        self.0.chunk_by(|a, b| a.substance_id == b.substance_id)
    }

    /// Every model that has predictions, with its molecules among those that are `wanted`.
    pub fn by_model(
        &self,
        wanted: impl Fn(&ScoredEntry) -> bool,
    ) -> Vec<(DensityModel, Vec<ScoredMolecule<'_>>)> {
        let substances = || self.substances().filter(|all| all.iter().all(|entry| wanted(entry)));
        let of_model = |model| {
            (model, Vec::from_iter(substances().filter_map(|all| ScoredMolecule::of(all, model))))
        };
        DensityModel::all().map(of_model).filter(|model| !model.1.is_empty()).collect()
    }
}

impl<'a> ScoredMolecule<'a> {
    /// `None` unless the model predicts one of the substance's entries.
    pub fn of(entries: &'a [&'a ScoredEntry], model: DensityModel) -> Option<Self> {
        let predicted = || entries.iter().filter(|entry| entry.predicted_g_cm3(model).is_some());
        let first = predicted().next()?;
        let average = |value: &dyn Fn(&ScoredEntry) -> Option<f64>| match entries {
            // Most substances have one entry, and grouping it would take most of the time.
            [only] => value(only),
            _ => mean_over_forms(predicted().filter_map(|entry| Some((entry.form, value(entry)?)))),
        };
        Some(Self {
            entries,
            subset: Subset::of(model, first.is_seen, first.is_nitro),
            density: Comparison::new(
                average(&|entry| Some(entry.measured_g_cm3))?,
                average(&|entry| entry.predicted_g_cm3(model))?,
            ),
            eta: average(&|entry| Some(entry.eta))?,
            h_b: average(&|entry| Some(entry.h_b))?,
        })
    }
}

/// What a reader must know before quoting the scores.
pub fn caveats(store: &Store) -> Result<Vec<String>> {
    let ungrouped = (!store.has_forms()?).then_some(
        "The entries are not yet grouped into forms, so each counts. xtalrho run groups them.",
    );
    let refitted =
        store.setting("equations_refitted")?.is_some_and(|value| value == "true").then_some(
            "Refitted coefficients from models.equations were in use. If they were fitted on these \
         crystals, their rows include training molecules: quote the test figures of xtalrho fit.",
        );
    Ok(ungrouped.into_iter().chain(refitted).map(str::to_owned).collect())
}

/// Which models of the last run were the user's own.
pub fn refitted_models(store: &Store) -> Result<Option<String>> {
    Ok(store.setting("refitted_models")?.filter(|text| !text.is_empty()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn entry(
        substance_id: i64,
        is_seen: bool,
        measured_g_cm3: f64,
        graph_g_cm3: f64,
    ) -> ScoredEntry {
        let mut predictions_g_cm3 = [f64::NAN; DensityModel::COUNT];
        predictions_g_cm3[DensityModel::Graph.place()] = graph_g_cm3;
        let form = Some(if measured_g_cm3 > 2.0 { 1 } else { 2 });
        ScoredEntry {
            substance_id,
            form,
            is_seen,
            measured_g_cm3,
            predictions_g_cm3,
            ..ScoredEntry::default()
        }
    }

    #[test]
    fn a_molecule_and_each_of_its_forms_count_once_and_seen_ones_count_apart() {
        let entries = [
            entry(1, false, 1.89, 2.1),
            entry(2, false, 1.0, 0.99),
            entry(1, false, 1.91, 2.1),
            ScoredEntry { is_duplicate: true, ..entry(1, false, 1.91, 2.1) },
            entry(3, true, 1.0, 1.0),
            entry(1, false, 2.1, 2.1),
        ];
        let counted = CountedEntries::of(&entries);
        let [(_, graph)] = &counted.by_model(|_| true)[..] else { panic!("one model predicts") };
        let found =
            graph.iter().map(|m| format!("{:?} {:.1}", m.subset, m.density.error_percent()));
        assert_eq!(Vec::from_iter(found), ["Unseen 5.0", "Unseen -1.0", "Seen 0.0"]);
    }
}
