//! The rule `voids`: masked solvent, a gap that could hold solvent, or more room than the atoms need.

use super::sites::NO_PACKING;
use super::{Finding, Verdict};
use crate::decimals::signed;
use crate::density::hofmann;
use crate::packing::has_gap;
use chem::crystal::{Component, Crystal, Packing};
use chem::element::Element;

/// Hofmann's volumes are averages over large molecules, whose atoms are partly buried. Those of a
/// molecule with no more atoms than this, H aside, are all exposed.
const SMALL_MOLECULE_ATOMS: usize = 6;

/// What such a molecule needs beyond his sum: 9 to 19 A^3 for CO2, ice, ethene, methane and ethyne.
const EXPOSED_VOLUME_A3: f64 = 20.0;

/// The radius of a water molecule, the least that a void could have lost.
const WATER_RADIUS_A: f64 = 1.4;

/// An excess below this is usual for small molecules, and needs no allowance.
const LEAST_ALLOWED_PERCENT: f64 = 15.0;

/// A ball this wide is about a methanol molecule. Narrower gaps are common in sound crystals.
const SOLVENT_DIAMETER_A: f64 = 3.6;

/// The excess that gives cause to look for such a gap. About one crystal in thirty has more.
const LEAST_PROBED_PERCENT: f64 = 6.0;

/// The least excess that such a gap counts as, so that the rule's one limit can admit porous crystals.
const GAP_PERCENT: f64 = 100.0;

pub(super) fn voids(
    crystal: &Crystal<'_>,
    packing: Option<&Packing>,
    has_all_hydrogens: bool,
) -> Finding {
    if let Some(source) = crystal.conditions.solvent_mask_in {
        return Verdict::fail(format!("{source} shows that solvent was masked")).into();
    }
    let Some(packing) = packing else { return Verdict::unknown(NO_PACKING).into() };
    let temperature_k =
        super::temperature_k(&crystal.conditions).unwrap_or(298.0).clamp(0.0, 1000.0);
    let mut estimate_a3 = 0.0;
    for (element, amount) in packing.contents.iter() {
        let Some(atom_a3) = hofmann::atom_volume_a3(element) else {
            return Verdict::unknown(format!("no atomic volume is known for {element}")).into();
        };
        estimate_a3 += amount * atom_a3 * hofmann::volume_ratio(temperature_k);
    }
    let volume_a3 = packing.cell.volume_a3();
    let excess_over = |estimate_a3: f64| 100.0 * (volume_a3 / estimate_a3 - 1.0);
    let mut excess_percent = excess_over(estimate_a3);
    let mut detail =
        format!("the volume is {}% from Hofmann's estimate", signed(excess_percent, 0));
    if !has_all_hydrogens {
        detail += ", but atoms may be missing from the sites";
        return Finding::between(f64::MIN, excess_percent, detail);
    }
    if excess_percent > LEAST_PROBED_PERCENT
        && has_gap(crystal, packing, SOLVENT_DIAMETER_A / 2.0) == Ok(true)
    {
        detail += &format!(", and a gap over {SOLVENT_DIAMETER_A} A wide has room for solvent");
        if excess_percent < GAP_PERCENT {
            detail += &format!(", which counts as +{GAP_PERCENT}%");
        }
        return Finding::exactly(excess_percent.max(GAP_PERCENT), detail);
    }
    let molecules: f64 = packing.components.iter().map(|each| each.copies).sum();
    if excess_percent > LEAST_ALLOWED_PERCENT
        && packing.components.iter().all(is_small)
        && has_gap(crystal, packing, WATER_RADIUS_A) == Ok(false)
    {
        excess_percent = excess_over(estimate_a3 + molecules * EXPOSED_VOLUME_A3).max(0.0);
        detail += &format!(
            ", or {}% for molecules this small; no gap could hold water",
            signed(excess_percent, 0)
        );
    }
    Finding::exactly(excess_percent, detail)
}

fn is_small(component: &Component) -> bool {
    let elements = component.conformer.graph.elements().iter();
    elements.filter(|&&element| element != Element::H).count() <= SMALL_MOLECULE_ATOMS
}
