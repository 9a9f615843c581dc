//! The `graph` model: the density from the molecular graph alone.
//!
//! It corrects Hofmann's estimate with a few small neural networks and a linear model.
//! docs/density-model.md has the method and its accuracy.

mod colours;
mod descent;
mod domain;
mod encoding;
mod environments;
mod features;
mod interval;
mod kinds;
mod metals;
mod network;
mod optimiser;
mod outline;
mod rehearsal;
mod row;
mod similarity;
mod skeleton;
mod surroundings;
#[cfg(test)]
mod tests;
mod training;

use std::cell::RefCell;
use std::fmt;
use std::sync::OnceLock;

use super::seen::Seen;
use super::thermal::{Expansion, ThermalConstants};
use super::{hofmann, thermal};
use crate::notes;
use chem::element::Element;
use chem::substance::Substance;
use domain::{Domain, Unlikeness};
pub(super) use encoding::{fingerprint, from_format_1, from_format_2};
use environments::{Environments, MIN_SUBSTANCES};
use features::Features;
use interval::{Calibration, Remoteness};
use metals::{Ions, MetalVolumes, Volume};
use network::{Correction, Network, Trace};
pub use similarity::EnvironmentCounts;
pub use training::Example;

/// The most atoms other than H in a substance's distinct components. The time grows with their cube.
const MAX_HEAVY_ATOMS: usize = 1000;

/// The networks work in 40 ln(density / Hofmann's), in which a typical error is about 1.
const UNITS_PER_LOG: f64 = 40.0;

/// The linear model's part in the answer.
const LINEAR_WEIGHT: f32 = 0.25;

/// Far outside their data the networks are unreliable, so the correction is limited to 28%.
const MAX_CORRECTION_UNITS: f32 = 10.0;

/// Why the model has no density for a substance.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Refusal {
    /// It holds an element that no model knows.
    #[error(
        "holds {0}; the models cover H, B, C, N, O, F, Si, P, S, Cl, Se, Br and I, and salts of Li to Cs and Mg to Ba"
    )]
    Element(Element),
    /// It is, or holds, dihydrogen or a bare ion of H.
    #[error("has a component with no element but H")]
    OnlyHydrogen,
    /// It is over the limit.
    #[error("has {0} atoms other than H; the graph model's limit is {MAX_HEAVY_ATOMS}")]
    TooLarge(usize),
}

/// In what respect a prediction lies beyond the model's training data.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Novelty {
    /// The molecules are smaller or larger than nearly all.
    Size,
    /// The share of an element is beyond nearly all, or an element or sort of component is rare.
    Composition,
    /// The substance has a rare kind of atom, or much of it is in unknown groups.
    Groups,
    /// Few crystals were measured so cold or so hot.
    Temperature,
    /// The molecule is small and globular, and may rotate in its crystal.
    Plastic,
}

impl fmt::Display for Novelty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Size => f.write_str("its size is unlike the training data"),
            Self::Composition => f.write_str("its composition is unlike the training data"),
            Self::Groups => f.write_str("its groups are unlike the training data"),
            Self::Plastic => write!(
                f,
                "it is small and globular, and may form a plastic crystal that is up to {:.0}% lighter",
                100.0 * interval::PLASTIC_SHARE
            ),
            Self::Temperature => {
                let (coldest, hottest) = thermal::DOMAIN_K.into_inner();
                write!(f, "the thermal expansion is known from {coldest} to {hottest} K only")
            }
        }
    }
}

/// A crystal density with its 90% interval.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Prediction {
    pub density_g_cm3: f64,
    /// The lower end of the interval.
    pub low_g_cm3: f64,
    /// The upper end of the interval.
    pub high_g_cm3: f64,
    /// How the substance is unlike the training data, if it is.
    pub novelty: Option<Novelty>,
}

impl Prediction {
    /// Whether the substance is like the training data.
    pub fn in_domain(&self) -> bool {
        self.novelty.is_none()
    }
}

/// A trained model.
#[derive(Clone, Debug)]
pub struct GraphModel {
    networks: Vec<Network>,
    environments: Environments,
    metals: MetalVolumes,
    calibration: Calibration,
    thermal_constants: ThermalConstants,
    domain: Domain,
    seen: Seen,
    fingerprint: OnceLock<String>,
}

impl GraphModel {
    /// The density at 298 K and natural isotope abundance. The order of atoms and components, the
    /// resonance form and the configuration play no part.
    pub fn density(&self, substance: &Substance) -> Result<Prediction, Refusal> {
        Ok(self.predict_described(&Described::new(substance)?))
    }

    /// That, and how the substance is unlike the training data, if it is, as in "it has more N for
    /// its size than nearly all training molecules".
    pub fn density_and_doubt(
        &self,
        substance: &Substance,
    ) -> Result<(Prediction, Option<String>), Refusal> {
        let described = Described::new(substance)?;
        let prediction = self.predict_described(&described);
        Ok((prediction, prediction.novelty.and_then(|_| self.how_unlike(substance, &described))))
    }

    fn how_unlike(&self, substance: &Substance, described: &Described) -> Option<String> {
        let clause = |how: Unlikeness| match how.novelty() {
            Novelty::Size if substance.single().is_none() => {
                format!("by the mean of its components, {how}")
            }
            _ => how.to_string(),
        };
        let may_be_plastic = self.calibration.lightening(&described.features) > 0.0;
        let plastic = may_be_plastic.then(|| Novelty::Plastic.to_string());
        notes::joined(self.unlikeness(described).map(clause).into_iter().chain(plastic))
    }

    /// The thermal expansion that goes with this model's densities.
    pub fn expansion(&self, substance: &Substance) -> Expansion {
        self.thermal_constants.expansion(substance)
    }

    /// Whether it was fitted before the thermal expansion and the intervals were last revised.
    pub fn is_outdated(&self) -> bool {
        self.thermal_constants != ThermalConstants::CURRENT
    }

    /// Whether the model was trained on the substance with this graph key.
    pub fn has_seen(&self, graph_key: &str) -> bool {
        self.seen.contains(graph_key)
    }

    /// Sixteen hexadecimal digits that change whenever the model does.
    pub fn fingerprint(&self) -> &str {
        self.fingerprint.get_or_init(|| fingerprint(&self.to_bytes()))
    }

    fn predict_described(&self, substance: &Described) -> Prediction {
        let unlikeness = self.unlikeness(substance);
        let (mut value, mut half_width) =
            self.correction(&substance.features, unlikeness.is_some());
        if let Some(salt) = &substance.salt {
            let volume = self.metals.volume(&salt.ions, salt.rest(value, half_width));
            value = (UNITS_PER_LOG * (salt.hofmann_a3 / volume.a3).ln()) as f32;
            half_width = (UNITS_PER_LOG * volume.log_half_width) as f32;
        }
        let density =
            |units: f32| substance.hofmann_g_cm3 * (f64::from(units) / UNITS_PER_LOG).exp();
        let lightening = self.calibration.lightening(&substance.features);
        let plastic = (lightening > 0.0).then_some(Novelty::Plastic);
        Prediction {
            density_g_cm3: density(value),
            low_g_cm3: density(value - half_width) * f64::from(1.0 - lightening),
            high_g_cm3: density(value + half_width),
            novelty: unlikeness.map(Unlikeness::novelty).or(plastic),
        }
    }

    /// The correction to Hofmann's estimate of all but the metal ions, and half of its interval.
    fn correction(&self, features: &Features, is_outside: bool) -> (f32, f32) {
        let networks = mean_correction(&self.networks, features);
        let linear = self.environments.value(features);
        let value = networks.value + LINEAR_WEIGHT * (linear - networks.value);
        let remoteness = Remoteness {
            is_outside,
            novel_share: self.environments.novel_group_share(features),
            unfamiliar_share: self.domain.unfamiliar_share(features),
            distance: self.domain.distance(features),
        };
        // For the part that is in unfamiliar elements, Hofmann's volumes stand uncorrected.
        let value = (1.0 - remoteness.unfamiliar_share)
            * value.clamp(-MAX_CORRECTION_UNITS, MAX_CORRECTION_UNITS);
        (value, self.calibration.half_width(networks.spread(), features, &remoteness))
    }

    fn unlikeness(&self, substance: &Described) -> Option<Unlikeness> {
        let of_metals = |salt: &Salt| match self.metals.rarest(&salt.ions)? {
            (metal, count) if (count as usize) < MIN_SUBSTANCES[0] => {
                Some(Unlikeness::RareElement(metal, count))
            }
            _ => {
                self.metals.is_metal_rich(&salt.ions, salt.rest_a3).then_some(Unlikeness::MetalRich)
            }
        };
        (substance.salt.as_deref().and_then(of_metals))
            .or_else(|| self.domain.unlikeness(&substance.features, &self.environments))
    }
}

/// Refuses a substance that no model covers, given the atoms of each of its molecules.
pub fn check_covered(molecules: &[&[Element]]) -> Result<(), Refusal> {
    let atoms = || molecules.iter().copied().flatten().copied();
    let is_ion = |atoms: &[Element]| matches!(atoms, [metal] if metal.is_metal_ion());
    let others = molecules.iter().copied().filter(|atoms| !is_ion(atoms)).flatten().copied();
    let foreign = others.filter(|&element| !hofmann::is_organic(element));
    if let Some(element) = foreign.min_by_key(|element| element.symbol()) {
        return Err(Refusal::Element(element));
    }
    if molecules.iter().any(|atoms| atoms.iter().all(|&atom| atom == Element::H)) {
        return Err(Refusal::OnlyHydrogen);
    }
    match atoms().filter(|&atom| atom != Element::H).count() {
        heavy_atoms if heavy_atoms > MAX_HEAVY_ATOMS => Err(Refusal::TooLarge(heavy_atoms)),
        _ => Ok(()),
    }
}

/// A substance that the model covers.
struct Described {
    /// Of all but its metal ions.
    features: Features,
    hofmann_g_cm3: f64,
    salt: Option<Box<Salt>>,
}

/// A substance with metal ions.
struct Salt {
    ions: Ions,
    /// Hofmann's volume of the formula unit, and of all but those ions.
    hofmann_a3: f64,
    rest_a3: f64,
}

impl Salt {
    fn of(substance: &Substance) -> Option<Self> {
        let formula = substance.has_metal().then(|| substance.formula())?;
        let (ions, rest): (Vec<_>, Vec<_>) = formula.iter().partition(|atom| atom.0.is_metal_ion());
        let volume_a3 =
            |(element, count)| Some(hofmann::atom_volume_a3(element)? * f64::from(count));
        Some(Self {
            ions: Ions(ions),
            hofmann_a3: hofmann::volume_a3(&formula)?,
            rest_a3: rest.into_iter().filter_map(volume_a3).sum(),
        })
    }

    /// The volume of all but the metal ions, after a correction in the networks' units.
    fn rest(&self, value: f32, half_width: f32) -> Volume {
        let a3 = self.rest_a3 * (-f64::from(value) / UNITS_PER_LOG).exp();
        Volume { a3, log_half_width: f64::from(half_width) / UNITS_PER_LOG }
    }
}

impl Described {
    fn new(substance: &Substance) -> Result<Self, Refusal> {
        let molecules = substance.components().iter().map(|part| part.0.graph().elements());
        check_covered(&Vec::from_iter(molecules))?;
        let formula = substance.formula();
        let hofmann_g_cm3 = hofmann::density_g_cm3(&formula).ok_or(Refusal::OnlyHydrogen)?;
        let salt = Salt::of(substance).map(Box::new);
        Ok(Self { features: Features::of(substance.components()), hofmann_g_cm3, salt })
    }
}

fn mean_correction(networks: &[Network], features: &Features) -> Correction {
    thread_local!(static TRACE: RefCell<Trace> = RefCell::default());
    let mut mean = Correction { value: 0.0, log_spread: 0.0 };
    for network in networks {
        let output = TRACE.with_borrow_mut(|trace| network.evaluate(features, trace));
        mean.value += output.value / networks.len() as f32;
        mean.log_spread += output.log_spread / networks.len() as f32;
    }
    mean
}
