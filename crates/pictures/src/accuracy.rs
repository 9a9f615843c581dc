//! The scatter plots of a density model's accuracy.

use models::density::DensityModel;
use models::fitting::{Comparison, Subset};

use crate::Plot;

pub const ERROR_LABEL: &str = "error, %";

/// A substance or an entry under one model.
pub struct DensityPoint<Id> {
    pub id: Id,
    pub subset: Subset,
    /// In g/cm3.
    pub density: Comparison,
    pub eta: f64,
    pub h_b: f64,
}

/// What is plotted against what.
#[derive(Clone, Copy)]
pub enum Scatter {
    Parity,
    ErrorAgainstEta,
    ErrorAgainstHb,
}

impl Scatter {
    pub const ALL: [Self; 3] = [Self::Parity, Self::ErrorAgainstEta, Self::ErrorAgainstHb];

    /// For files and addresses.
    pub fn name(self) -> &'static str {
        match self {
            Self::Parity => "parity",
            Self::ErrorAgainstEta => "error_eta",
            Self::ErrorAgainstHb => "error_h_b",
        }
    }

    pub fn coordinates<Id>(self, point: &DensityPoint<Id>) -> [f64; 2] {
        match self {
            Self::Parity => [point.density.measured, point.density.predicted],
            Self::ErrorAgainstEta => [point.eta, point.density.error_percent()],
            Self::ErrorAgainstHb => [point.h_b, point.density.error_percent()],
        }
    }

    /// With a colour for each of the model's subsets.
    pub fn plot<Id: Default>(
        self,
        model: DensityModel,
        points: impl Iterator<Item = DensityPoint<Id>> + Clone,
    ) -> Plot<Id> {
        let against = |title, label| Plot::scatter(title, label, ERROR_LABEL).line(0.0, 0.0);
        let empty = match self {
            Self::Parity => Plot::parity(
                "Parity; dashes at ±5%",
                "measured density, g/cm³",
                "predicted density, g/cm³",
            )
            .dashed_line(0.95, 0.0)
            .dashed_line(1.05, 0.0),
            Self::ErrorAgainstEta => against("Error against shape", "η"),
            Self::ErrorAgainstHb => against("Error against hydrogen bonding", "H_b"),
        };
        // An empty subset is added too, so that each keeps its colour.
        Subset::all_of(model).into_iter().fold(empty, |plot, subset| {
            let members = points.clone().filter(|point| point.subset == subset);
            plot.identified_points(subset.label(), members.map(|it| (self.coordinates(&it), it.id)))
        })
    }
}
