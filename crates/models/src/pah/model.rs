//! A fitted model, with what it was fitted on and how well it does.

use std::fmt;

use chem::molecule::Molecule;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::coverage::{Coverage, Families, Range};
use super::dpo::{Descent, Dpo};
use super::huckel::{Huckel, SimpleHuckel};
use super::{Aromatic, Energies, Pah, Refusal, Sample, SplitFit, Start};
use crate::fitting::{FitError, mean};

/// The default model, as `xtalrho pah fit` saved it. docs/pah-model.md has the command.
const BUILTIN: &str = include_str!("huckel.json");

/// How far the adiabatic IPs and EAs of the built-in model's data lie from the measurements that
/// docs/pah-model.md lists, as RMSDs. The IPs are all too low.
const BUILTIN_ADIABATIC_DATA_RMSD_EV: [f64; 2] = [0.24, 0.07];

/// A closed shell is no longer the ground state well before the gap is as small as this.
const LEAST_GAP_EV: f64 = 1.0;

/// Rows that a model misses by more than this, as an RMSD, are not at its level of theory.
const LARGEST_MISFIT_EV: f64 = 0.2;

/// What to fit.
#[derive(Clone, Copy, Debug)]
pub enum Method<'a> {
    /// The Hückel model.
    Huckel(Start<'a>),
    /// The paper's model.
    Dpo(Descent),
}

/// The fitted numbers of either kind of model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Equations {
    /// The Hückel model.
    Huckel(Box<Huckel>),
    /// The paper's model.
    Dpo(Dpo),
}

/// One variable's part in one property, for a partial-residual plot.
#[derive(Clone, Copy, Debug)]
pub struct Effect {
    /// The property's place in [`Properties::NAMES`].
    pub property: usize,
    /// The variable's name.
    pub variable: &'static str,
    /// Its value for the molecule.
    pub value: f64,
    /// Its coefficient.
    pub slope_ev: f64,
}

impl Equations {
    pub fn fit(method: Method, samples: &[&Sample]) -> Result<Self, FitError> {
        match method {
            Method::Huckel(start) => {
                Huckel::fit(samples, start).map(|model| Self::Huckel(Box::new(model)))
            }
            Method::Dpo(descent) => Dpo::fit(samples, descent).map(Self::Dpo),
        }
    }

    /// `huckel` or `dpo`.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Huckel(_) => "huckel",
            Self::Dpo(_) => "dpo",
        }
    }

    /// A row's energies at the model's own level, unless it is refused.
    pub(super) fn evaluate(&self, sample: &Sample) -> Option<Energies> {
        match self {
            Self::Huckel(model) => {
                let parts = model.admit(&sample.aromatic).ok()?;
                Some(model.energies(&sample.aromatic, &sample.plain, &parts))
            }
            Self::Dpo(model) => {
                Some(model.properties(model.descriptors(sample.pah.as_ref()?)).into())
            }
        }
    }

    /// The same at the row's level, if the model has learnt that.
    pub(super) fn reproduce(&self, sample: &Sample) -> Option<Energies> {
        let own = self.evaluate(sample)?;
        match self {
            Self::Huckel(model) => model.at_level(&sample.level, &sample.aromatic, own),
            Self::Dpo(_) => Some(own),
        }
    }

    /// The variables of each linear equation, in the same order for every molecule.
    pub fn effects(&self, sample: &Sample) -> Vec<Effect> {
        let (Self::Dpo(model), Some(pah)) = (self, &sample.pah) else { return Vec::new() };
        let variables = (1..).zip(["DPO", "S"]).zip(model.descriptors(pah));
        let effects = |((x, variable), value): ((usize, _), _)| {
            let slopes_ev =
                model.weights_ev.map(|weights_ev| weights_ev[x]).into_iter().enumerate();
            slopes_ev.map(move |(property, slope_ev)| Effect {
                property,
                variable,
                value,
                slope_ev,
            })
        };
        variables.flat_map(effects).collect()
    }
}

impl fmt::Display for Equations {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Huckel(model) => model.fmt(f),
            Self::Dpo(model) => model.fmt(f),
        }
    }
}

/// Equations with their range and errors. It is saved as JSON.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Model {
    /// Where the numbers come from.
    pub provenance: String,
    coverage: Coverage,
    /// The numbers.
    pub equations: Equations,
}

/// What a model says of one molecule.
#[derive(Clone, Debug, PartialEq)]
pub struct Prediction {
    /// The values. The adiabatic ones are there only for families whose data had them.
    pub energies: Energies,
    /// The model's error on held-out molecules like this one. It is unknown outside the training data.
    /// For the built-in model's adiabatic energies, it includes the distance from DFT to experiment.
    pub rmsd: Option<Energies>,
    /// DPO and S, if the model has them.
    pub descriptors: Option<[f64; 2]>,
    /// How the molecule lies outside the training data, if it does.
    pub extrapolation: Option<String>,
}

impl Model {
    /// The default: the Hückel model.
    pub fn builtin() -> serde_json::Result<Self> {
        let mut model: Self = serde_json::from_str(BUILTIN)?;
        if let Coverage::Families(families) = &mut model.coverage {
            families.adiabatic_data_rmsd_ev = Some(BUILTIN_ADIABATIC_DATA_RMSD_EV);
        }
        Ok(model)
    }

    /// The paper's DPO model, as printed.
    pub fn published() -> Self {
        Self {
            provenance: "the published ML-DPO equations".to_owned(),
            coverage: Coverage::CyanoPahs(Range::published()),
            equations: Equations::Dpo(Dpo::PUBLISHED),
        }
    }

    /// Reads a saved model, and converts one of 0.1.0.
    pub fn from_json(text: &str) -> serde_json::Result<Self> {
        let mut fields: Map<String, Value> = serde_json::from_str(text)?;
        // A file of 0.1.0 has the range of its cyano-PAHs at the top.
        if !fields.contains_key("coverage") {
            let is_kept = |(name, _): &(String, Value)| name == "provenance" || name == "equations";
            let range: Map<String, Value>;
            (fields, range) = fields.into_iter().partition(is_kept);
            fields.insert("coverage".to_owned(), json!({ "cyano_pahs": range }));
        }
        let mut model: Self = serde_json::from_value(fields.into())?;
        if let (Equations::Huckel(_), Coverage::CyanoPahs(range)) =
            (&model.equations, &model.coverage)
        {
            model.coverage = Coverage::Families(Families::of_cyano_pahs(range));
        }
        Ok(model)
    }

    /// Sixteen hexadecimal digits that change whenever a parameter, a range or an error bar does.
    pub fn fingerprint(&self) -> String {
        blake3::hash(json!([self.equations, self.coverage]).to_string().as_bytes()).to_hex()[..16]
            .to_owned()
    }

    /// How a fit on `samples` should go on from this model. It keeps its answers and is only extended
    /// if some rows have parts that it lacks, and it agrees with the rest.
    pub fn start_for(&self, samples: &[Sample]) -> Start<'_> {
        let Equations::Huckel(model) = &self.equations else { return Start::Afresh };
        let misfit = |sample: &Sample| {
            let (ours, theirs) =
                (self.equations.reproduce(sample)?.properties, sample.energies.properties);
            Some(((ours.ea_ev - theirs.ea_ev).powi(2) + (ours.ip_ev - theirs.ip_ev).powi(2)) / 2.0)
        };
        let agrees = || {
            mean(samples.iter().filter_map(misfit))
                .is_none_or(|square| square.sqrt() < LARGEST_MISFIT_EV)
        };
        match samples.iter().any(|sample| model.admit(&sample.aromatic).is_err()) && agrees() {
            true => Start::Extend(model),
            false => Start::Refit(model),
        }
    }

    /// Equations that were fitted on `samples`, with the test errors of `fits` on splits of them.
    /// `extended` is the model whose answers they keep, if any.
    pub fn new(
        provenance: String,
        equations: Equations,
        samples: &[Sample],
        fits: &[SplitFit],
        extended: Option<&Self>,
    ) -> Self {
        let coverage = match (&equations, extended.map(|model| &model.coverage)) {
            (Equations::Dpo(_), _) => Coverage::CyanoPahs(Range::of_cyano_pahs(samples, fits)),
            (_, Some(Coverage::Families(kept))) => {
                Coverage::Families(kept.with(Families::new(&equations, samples, fits)))
            }
            _ => Coverage::Families(Families::new(&equations, samples, fits)),
        };
        Self { provenance, coverage, equations }
    }

    /// The properties of a molecule.
    pub fn predict(&self, molecule: &Molecule) -> Result<Prediction, Refusal> {
        self.predict_aromatic(&Aromatic::new(molecule)?)
    }

    pub(crate) fn predict_aromatic(&self, aromatic: &Aromatic) -> Result<Prediction, Refusal> {
        let (energies, descriptors) = match &self.equations {
            Equations::Dpo(model) => {
                let descriptors = model.descriptors(&Pah::new(aromatic)?);
                (model.properties(descriptors).into(), Some(descriptors))
            }
            Equations::Huckel(model) => {
                let parts = model.admit(aromatic)?;
                let energies =
                    model.energies(aromatic, &SimpleHuckel::of_closed_shell(aromatic)?, &parts);
                if energies.properties.gap_ev < LEAST_GAP_EV {
                    return Err(Refusal::OpenShell);
                }
                (energies, None)
            }
        };
        Ok(Prediction { descriptors, ..self.coverage.judge(aromatic, energies) })
    }
}

#[cfg(test)]
mod tests;
