//! The one path from a substance to its predictions. Every command and the library take it.

use chem::calculation::Level;
use chem::molecule::MoleculeError;
use chem::substance::{FormulaUnit, Substance};

use crate::density::DensityModel;
use crate::density::graph::{self, GraphModel, Novelty, Prediction};
use crate::density::hofmann::{self, BareFormula, NoVolume};
use crate::density::published::{self, Equation, Inputs, Models};
use crate::density::thermal::{DOMAIN_K, Expansion, REFERENCE_TEMPERATURE_K, Temperature};
use crate::{notes, pah};

/// The models in use. Threads can share it.
pub struct Predictor {
    graph: GraphModel,
    equations: Models,
    huckel: pah::Model,
    dpo: pah::Model,
}

/// What the published equations need of a quantum-chemical result.
#[derive(Clone, Debug)]
pub struct Surface {
    pub level: Level,
    /// V_m.
    pub volume_a3: f64,
    /// In (kcal/mol)^2.
    pub nu_sigma2: f64,
    /// The flatness of the molecule, unless nothing shows where its atoms are.
    pub eta: Option<f64>,
}

/// One model's answer.
#[derive(Clone, Debug, PartialEq)]
pub struct Density {
    pub g_cm3: f64,
    /// The 90% interval, from a model that has one.
    pub interval_g_cm3: Option<[f64; 2]>,
    /// How the substance or the temperature lies outside the model's domain.
    pub doubt: Option<String>,
}

/// Why a model has no answer.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Refusal {
    /// The substance could not be read.
    #[error(transparent)]
    Molecule(#[from] MoleculeError),
    /// The models without DFT do not cover the substance.
    #[error(transparent)]
    Substance(#[from] graph::Refusal),
    /// Only the formula is of use, for this cause.
    #[error("{0}; it has only Hofmann's estimate, from its formula (--model hofmann)")]
    OnlyFormula(String),
    #[error(transparent)]
    NoVolume(#[from] NoVolume),
    /// An equation was asked of a salt, solvate or co-crystal.
    #[error("{0} is for one neutral molecule")]
    SeveralComponents(Equation),
    /// An equation was asked without a surface.
    #[error("{0} needs a wavefunction, which --dft computes")]
    NoSurface(Equation),
    /// An equation with a term for the shape was asked without a geometry.
    #[error("{0} needs the positions of the atoms")]
    NoEta(Equation),
    /// Coefficients do not carry over between levels.
    #[error("{0} has no coefficients at the level {1}")]
    Level(Equation, Level),
}

/// What the two PAH models say of one molecule.
#[derive(Clone, Debug)]
pub struct Electronic {
    pub rings: usize,
    pub cyano_groups: usize,
    /// The default model's prediction.
    pub huckel: pah::Prediction,
    /// The published model's, if the molecule is in its narrower domain.
    pub dpo: Option<pah::Prediction>,
}

impl Predictor {
    /// These density models, and the built-in PAH models.
    pub fn new(graph: GraphModel, equations: Models) -> serde_json::Result<Self> {
        Ok(Self { graph, equations, huckel: pah::Model::builtin()?, dpo: pah::Model::published() })
    }

    pub fn graph_model(&self) -> &GraphModel {
        &self.graph
    }

    pub fn equations(&self) -> &Models {
        &self.equations
    }

    /// The density of the substance as it is given, with its isotopes, at a temperature or else at 298 K.
    pub fn density(
        &self,
        model: DensityModel,
        substance: &Substance,
        surface: Option<&Surface>,
        temperature: Option<Temperature>,
    ) -> Result<Density, Refusal> {
        let temperature_k = temperature.map_or(REFERENCE_TEMPERATURE_K, Temperature::kelvin);
        let (natural_g_cm3, doubt) = match model {
            DensityModel::Graph => {
                let (Prediction { density_g_cm3, low_g_cm3, high_g_cm3, .. }, doubt) =
                    self.by_graph(substance, temperature)?;
                let doubt = with_doubt_of_temperature(doubt, temperature_k);
                let interval_g_cm3 = Some([low_g_cm3, high_g_cm3]);
                return Ok(Density { g_cm3: density_g_cm3, interval_g_cm3, doubt });
            }
            DensityModel::Hofmann => {
                return Self::by_formula(&FormulaUnit::from(substance).into(), temperature);
            }
            DensityModel::Equation(equation) => {
                let (at_298k_g_cm3, doubt) = self.by_equation(equation, substance, surface)?;
                (Expansion::of(substance).density_at(at_298k_g_cm3, temperature_k), doubt)
            }
        };
        let doubt = with_doubt_of_temperature(doubt, temperature_k);
        let g_cm3 = natural_g_cm3 * substance.isotope_mass_ratio();
        Ok(Density { g_cm3, interval_g_cm3: None, doubt })
    }

    /// As [`Self::density`] for the default model, which always has an interval. The text
    /// says how the substance is unlike the training data.
    pub fn by_graph(
        &self,
        substance: &Substance,
        temperature: Option<Temperature>,
    ) -> Result<(Prediction, Option<String>), Refusal> {
        let found = self.graph.density_and_doubt(substance);
        let (at_298k, doubt) = found.map_err(|refusal| match refusal {
            graph::Refusal::Element(element) if hofmann::atom_volume_a3(element).is_some() => {
                Refusal::OnlyFormula(format!("holds {element}, which graph does not cover"))
            }
            graph::Refusal::TooLarge(_) => Refusal::OnlyFormula(refusal.to_string()),
            _ => refusal.into(),
        })?;
        let natural = temperature.map_or(at_298k, |at| {
            self.graph.expansion(substance).prediction_at(at_298k, at.kelvin())
        });
        let [density_g_cm3, low_g_cm3, high_g_cm3] =
            [natural.density_g_cm3, natural.low_g_cm3, natural.high_g_cm3]
                .map(|value| value * substance.isotope_mass_ratio());
        Ok((Prediction { density_g_cm3, low_g_cm3, high_g_cm3, ..natural }, doubt))
    }

    /// Hofmann's estimate, which needs no bonds and no fitted model.
    pub fn by_formula(
        BareFormula { unit, doubt }: &BareFormula,
        temperature: Option<Temperature>,
    ) -> Result<Density, Refusal> {
        let temperature_k = temperature.map_or(REFERENCE_TEMPERATURE_K, Temperature::kelvin);
        let g_cm3 = hofmann::unit_density_g_cm3(unit)? / hofmann::volume_ratio(temperature_k);
        let (half_width, unlike) = hofmann::log_half_width(unit.atoms());
        let doubt = notes::joined(doubt.as_deref().into_iter().chain(unlike));
        Ok(Density {
            g_cm3,
            interval_g_cm3: half_width.map(|half| [-half, half].map(|log| g_cm3 * log.exp())),
            doubt: with_doubt_of_temperature(doubt, temperature_k),
        })
    }

    fn by_equation(
        &self,
        equation: Equation,
        substance: &Substance,
        surface: Option<&Surface>,
    ) -> Result<(f64, Option<String>), Refusal> {
        let molecule = substance.single().ok_or(Refusal::SeveralComponents(equation))?;
        let &Surface { ref level, volume_a3, nu_sigma2, eta } =
            surface.ok_or(Refusal::NoSurface(equation))?;
        let eta = eta.or((!equation.uses_eta()).then_some(0.0)).ok_or(Refusal::NoEta(equation))?;
        let model = self.equations.at_level(level).find(|model| model.equation == equation);
        let model = model.ok_or_else(|| Refusal::Level(equation, level.clone()))?;
        let doubt = (!published::in_domain(molecule.graph()))
            .then(|| "the equations were made for nitro compounds of C, H, N and O".to_owned());
        let inputs = Inputs::of(molecule, volume_a3, nu_sigma2, eta);
        Ok((model.coefficients.density_g_cm3(&inputs), doubt))
    }

    /// The electronic properties, or `None` for a substance that the Hückel model refuses.
    pub fn electronic(&self, substance: &Substance) -> Option<Electronic> {
        let molecule = substance.single()?;
        let graph = molecule.graph();
        // Most molecules have a saturated atom, and so need no ring search.
        if (0..graph.atom_count()).any(|atom| graph.degree(atom) > 3) {
            return None;
        }
        let aromatic = pah::Aromatic::new(molecule).ok()?;
        Some(Electronic {
            rings: aromatic.rings(),
            cyano_groups: aromatic.cyano_groups(),
            huckel: self.huckel.predict_aromatic(&aromatic).ok()?,
            dpo: self.dpo.predict_aromatic(&aromatic).ok(),
        })
    }

    /// The published PAH model.
    pub fn dpo(&self) -> &pah::Model {
        &self.dpo
    }

    /// The default PAH model.
    pub fn huckel(&self) -> &pah::Model {
        &self.huckel
    }
}

/// It is never hidden by another doubt, since it shows a temperature that was meant in °C.
fn with_doubt_of_temperature(doubt: Option<String>, temperature_k: f64) -> Option<String> {
    let unusual = (!DOMAIN_K.contains(&temperature_k)).then(|| Novelty::Temperature.to_string());
    notes::joined(doubt.into_iter().chain(unusual))
}
