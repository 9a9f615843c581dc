//! Which model an address asks for, and on which entries.

use anyhow::Result;
use models::density::DensityModel;
use models::fitting::{Comparison, Subset};
use pictures::Plot;
use pictures::accuracy::{DensityPoint, Scatter};
use store::ScoredEntry;

use crate::viewer::address::{Address, misread};
use crate::viewer::catalogue::Catalogue;

#[derive(Clone)]
pub struct Choice<'a> {
    pub model: DensityModel,
    /// The model that it is compared with.
    pub other: Option<DensityModel>,
    /// Those that both predict.
    pub entries: Vec<&'a ScoredEntry>,
    catalogue: &'a Catalogue,
}

impl<'a> Choice<'a> {
    pub fn of(address: &Address, catalogue: &'a Catalogue) -> Result<Self> {
        let named = |field| match address.get(field) {
            "" => Ok(None),
            name => name
                .parse()
                .map(Some)
                .map_err(|cause| misread(format!("There is no model '{name}': {cause}."))),
        };
        let model = named("model")?.unwrap_or(DensityModel::Graph);
        Ok(Self::new(model, named("with")?.filter(|&other| other != model), catalogue))
    }

    fn new(model: DensityModel, other: Option<DensityModel>, catalogue: &'a Catalogue) -> Self {
        let mut choice = Self { model, other, entries: Vec::new(), catalogue };
        let is_shared =
            |entry: &&ScoredEntry| choice.models().all(|it| entry.predicted_g_cm3(it).is_some());
        choice.entries = choice.all_entries().filter(is_shared).collect();
        choice
    }

    pub fn compared_with(&self, other: DensityModel) -> Self {
        Self::new(self.model, Some(other), self.catalogue)
    }

    /// The other model, on the same entries.
    pub fn swapped(&self) -> Option<Self> {
        Some(Self { model: self.other?, other: Some(self.model), ..self.clone() })
    }

    /// The same models, on fewer entries.
    pub fn among(&self, is_wanted: impl Fn(&ScoredEntry) -> bool) -> Self {
        let entries = self.entries.iter().copied().filter(|entry| is_wanted(entry)).collect();
        Self { entries, ..*self }
    }

    pub fn models(&self) -> impl Iterator<Item = DensityModel> + use<> {
        [self.model].into_iter().chain(self.other)
    }

    /// Whether or not a model predicts them.
    pub fn all_entries(&self) -> impl Iterator<Item = &'a ScoredEntry> + use<'a> {
        self.catalogue.batches().flat_map(|batch| &batch.scored)
    }

    pub fn address(&self, path: &str) -> Address {
        Address::of(path, "model", self.model)
            .with("with", self.other.map_or("", DensityModel::name))
    }

    /// One for each of the entries, with its id.
    pub fn points(&self) -> impl Iterator<Item = DensityPoint<i64>> + Clone {
        self.points_of(self.model)
    }

    pub fn points_of(
        &self,
        model: DensityModel,
    ) -> impl Iterator<Item = DensityPoint<i64>> + Clone {
        self.entries.iter().filter_map(move |entry| point(entry, model))
    }

    /// Two models that are compared share their axes. Else all models do, so that none looks better for its scale.
    pub fn plot(&self, kind: Scatter) -> Plot<i64> {
        let plot = kind.plot(self.model, self.points());
        let place = |point: DensityPoint<i64>| kind.coordinates(&point);
        match self.other {
            Some(other) => plot.covering(self.points_of(other).map(place)),
            None => plot.covering(self.all_entries().flat_map(|entry| {
                DensityModel::all().filter_map(move |model| point(entry, model)).map(place)
            })),
        }
    }
}

fn point(entry: &ScoredEntry, model: DensityModel) -> Option<DensityPoint<i64>> {
    Some(DensityPoint {
        density: Comparison::new(entry.measured_g_cm3, entry.predicted_g_cm3(model)?),
        id: entry.entry_id,
        subset: Subset::of(model, entry.is_seen, entry.is_nitro),
        eta: entry.eta,
        h_b: entry.h_b,
    })
}
