//! Whether a crystal is right: its density beside the expected one, its packing, and warnings.
//!
//! docs/checking.md gives the limits, and how often each is passed by sound and by spoilt crystals.

mod bonds;
mod contacts;
mod density;
#[cfg(test)]
mod real_tests;
mod solvents;
#[cfg(test)]
mod tests;
mod warnings;

pub use density::Expected;
pub use solvents::solvent_for;
pub use warnings::{Warning, WarningKind};

use chem::crystal::{Crystal, Packing};
use chem::element::Element;
use chem::molecule::Formula;
use chem::substance::FormulaUnit;

use crate::analysis::Analysis;
use crate::packing::{PackingAnalysis, PackingSummary};
use crate::predictor::Predictor;
use crate::rules::RuleSettings;
use warnings::Findings;

/// One in twenty organic crystals without a metal has a packing coefficient below the first, and one above the second.
pub const USUAL_PACKING: [f64; 2] = [0.65, 0.75];

/// What can be said of one structure from its file alone.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Inspection {
    /// The CSD refcode, else the COD number, else the block name.
    pub identifier: String,
    /// Of the substance, else of the sites in one formula unit, else as the file states it.
    pub formula: Option<String>,
    /// The Hermann-Mauguin symbol as the file writes it.
    pub space_group: Option<String>,
    /// The temperature, unless the file leaves it in doubt.
    pub temperature_k: Option<f64>,
    /// The stated pressure, if it is above the limit of the rule `pressure`.
    pub pressure_kpa: Option<f64>,
    /// The volume of the cell.
    pub volume_a3: Option<f64>,
    /// R on the observed reflections, as the file states it.
    pub r_factor: Option<f64>,
    /// Whether it has carbon and no metal.
    pub is_organic: bool,
    /// Whether any H atom has coordinates.
    pub lists_hydrogens: bool,
    /// Each kind of molecule or ion, the largest first.
    pub components: Vec<ComponentCount>,
    /// Whether disorder leaves the components and their counts in no doubt.
    pub has_clear_components: bool,
    /// The mass of the cell's contents over its volume.
    pub measured_g_cm3: Option<f64>,
    /// The density that a model expects, or why none does.
    pub expected: Result<Expected, String>,
    /// The flatness of the largest component, if the molecules are known.
    pub eta: Option<f64>,
    /// Its hydrogen-bond donors per hundred atoms.
    pub h_b: Option<f64>,
    /// The packing coefficient, voids and hydrogen bonds, or why they are not known.
    pub packing: Result<PackingSummary, String>,
    /// What looks wrong.
    pub warnings: Vec<Warning>,
    /// What the tests had to leave out, so that no warning could be given for it.
    pub not_checked: Vec<&'static str>,
}

/// One kind of molecule or ion in a cell. Of a polymer, one repeat.
#[derive(Clone, Debug)]
pub struct ComponentCount {
    /// Its sum formula.
    pub formula: String,
    /// How many the cell holds.
    pub in_cell: f64,
    /// Its SMILES, if the crystal's molecules are known.
    pub smiles: Option<String>,
    /// Whether its bonds run on through the lattice.
    pub is_polymer: bool,
}

impl Inspection {
    /// The limits and overrides of `rules` count, but not their scope.
    pub fn of(crystal: &Crystal<'_>, rules: &RuleSettings, predictor: &Predictor) -> Self {
        let analysis = Analysis::of(crystal, &rules.in_organic_scope());
        let filled = crystal.pack().map_err(|cause| cause.to_string());
        let filled = filled.as_ref().map_err(String::clone);
        let packing = filled.clone().and_then(|filled| {
            PackingAnalysis::of(crystal, filled).map_err(|cause| cause.to_string())
        });
        let expected = filled.clone().and_then(|_| Expected::of(&analysis, predictor));
        let Findings { warnings, not_checked } =
            warnings::find(crystal, &analysis, rules, filled.clone().ok(), &expected, &packing);
        let packing = packing.and_then(|found| {
            Ok(PackingSummary::new(found, crystal, filled.clone()?, &analysis.judgement))
        });
        let filled = filled.ok();
        let of_molecules = analysis.cell.as_ref().and_then(|cell| cell.formula.clone());
        Self {
            formula: of_molecules
                .or_else(|| Some(formula_of_sites(crystal, filled?)))
                .or(analysis.stated_formula.clone()),
            temperature_k: analysis.temperature_k.or(analysis.judgement.measured.at_k),
            pressure_kpa: analysis.pressure_kpa.filter(|&at_kpa| at_kpa > rules.pressure_max_kpa),
            volume_a3: filled.map(|filled| filled.cell.volume_a3()),
            r_factor: analysis.publication.r_factor,
            is_organic: filled.is_some_and(|it| holds(it, Element::C) && !holds_metal(it)),
            lists_hydrogens: filled.is_some_and(|filled| holds(filled, Element::H)),
            has_clear_components: filled.is_some_and(is_clear),
            components: filled.map(|filled| components(&analysis, filled)).unwrap_or_default(),
            measured_g_cm3: filled.map(Packing::density_g_cm3),
            expected,
            eta: analysis.known.as_ref().map(|known| known.eta),
            h_b: analysis.known.as_ref().map(|known| known.h_b),
            packing,
            warnings,
            not_checked,
            identifier: analysis.identifier,
            space_group: analysis.space_group,
        }
    }
}

fn holds(packing: &Packing, element: Element) -> bool {
    packing.contents.amount(element) > 0.0
}

fn holds_metal(packing: &Packing) -> bool {
    packing.contents.iter().any(|(element, _)| element.is_metal())
}

/// Whether the components are the crystal's molecules, whatever its disorder.
fn is_clear(packing: &Packing) -> bool {
    packing.has_clear_major_part && packing.overlap.is_none()
}

/// Without Z, the unit is the asymmetric one.
fn formula_of_sites(crystal: &Crystal<'_>, Packing { contents, group, .. }: &Packing) -> String {
    let stated = crystal.formula_units.filter(|&units| units >= 1.0);
    FormulaUnit::among(contents, stated.unwrap_or(group.operators().len() as f64)).to_string()
}

fn components(analysis: &Analysis, packing: &Packing) -> Vec<ComponentCount> {
    if let Some(known) = &analysis.known {
        let all = known.substance.components();
        let units = packing.components.iter().map(|each| each.copies).sum::<f64>()
            / all.iter().map(|each| f64::from(each.1)).sum::<f64>();
        return Vec::from_iter(all.iter().map(|(molecule, count)| ComponentCount {
            formula: molecule.formula().to_string(),
            in_cell: units * f64::from(*count),
            smiles: molecule.smiles().ok(),
            is_polymer: false,
        }));
    }
    let mut all: Vec<(Formula, bool, f64)> = Vec::new();
    for each in &packing.components {
        let (formula, is_polymer) = (each.conformer.graph.formula(), each.is_polymer());
        match all.iter_mut().find(|known| known.0 == formula && known.1 == is_polymer) {
            Some(known) => known.2 += each.copies,
            None => all.push((formula, is_polymer, each.copies)),
        }
    }
    all.sort_by(|a, b| b.0.mass_g_mol().total_cmp(&a.0.mass_g_mol()));
    Vec::from_iter(all.into_iter().map(|(formula, is_polymer, in_cell)| ComponentCount {
        formula: formula.to_string(),
        in_cell,
        smiles: None,
        is_polymer,
    }))
}
