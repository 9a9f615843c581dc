//! The formula unit of a crystal, whether or not its molecules are known.

use chem::crystal::{Composition, Crystal, Packing};
use chem::element::Element;
use chem::molecule::Formula;
use chem::substance::{FormulaUnit, Substance};

use crate::density::hofmann::{self, BareFormula};
use crate::notes;
use crate::rules::{Outcome, Verdict};

/// A stated formula confirms the sites if their estimates differ by less than this share.
const SAME_DENSITY: f64 = 0.005;

/// Formula x Z must also give their mass to this share, since all that is rich in C has much the same estimate.
const SAME_MASS: f64 = 0.1;

/// Occupancies are refined or rounded to about this share.
const WHOLE_TOLERANCE: f64 = 0.03;

const MASKED: &str = "solvent was masked, so the formula and the measured density may lack it";
const STATED: &str = "the sites lack H atoms, so this is for the stated formula, and the measured density is too low";
const LACKS_HYDROGEN: &str = "H atoms seem to be missing, which would make the estimate too high";
const CONTRADICTED: &str =
    "this is for the atoms of the sites, which the stated formula contradicts";
const UNCONFIRMED: &str = "no stated formula confirms that the sites hold every atom";

/// `None` if H atoms are missing and nothing says how many. `hydrogens` is that rule's verdict.
pub(super) fn formula(
    crystal: &Crystal<'_>,
    packing: &Packing,
    hydrogens: &Verdict,
    substance: Option<&Substance>,
    common_molecule: Option<&Formula>,
) -> Option<BareFormula> {
    let (unit, doubt) = match substance {
        Some(substance) => {
            let ratio = packing.contents.isotope_mass_ratio();
            (FormulaUnit::from(substance).with_isotope_mass_ratio(ratio), None)
        }
        None => of_sites(crystal, packing, hydrogens, common_molecule)?,
    };
    let masked = crystal.conditions.solvent_mask_in.map(|_| MASKED);
    Some(BareFormula { unit, doubt: notes::joined(doubt.into_iter().chain(masked)) })
}

fn of_sites(
    crystal: &Crystal<'_>,
    packing: &Packing,
    hydrogens: &Verdict,
    common_molecule: Option<&Formula>,
) -> Option<(FormulaUnit, Option<&'static str>)> {
    let sites = &packing.contents;
    let unit = FormulaUnit::among(sites, units_in_cell(crystal, packing, common_molecule));
    let stated = || crystal.formula.compositions();
    let hydrogen_share = |atoms: &Composition| atoms.amount(Element::H) / atoms.heavy_atoms();
    let is_confirmed = stated().any(|stated| has_same_density(stated, sites));
    let has_no_hydrogen = sites.amount(Element::C) > 0.0 && sites.amount(Element::H) == 0.0;
    let is_short = hydrogens.outcome == Outcome::Fail;
    let fuller = stated().find(|&stated| {
        let has_same_skeleton = sites.multiple_of(stated).is_some();
        hydrogen_share(stated) > hydrogen_share(sites)
            && (has_no_hydrogen || has_same_skeleton && (is_short || !is_confirmed))
    });
    if let Some(stated) = fuller.filter(|_| !hydrogens.passes()) {
        return Some((FormulaUnit::among(stated, 1.0), Some(STATED)));
    }
    let has_other_mass = (crystal.stated_cell_mass_g_mol())
        .is_some_and(|stated_g_mol| (sites.mass_g_mol() / stated_g_mol - 1.0).abs() > SAME_MASS);
    let doubt = match (is_short, is_confirmed, stated().next()) {
        (true, true, _) if !has_no_hydrogen => Some(LACKS_HYDROGEN),
        (true, ..) => return None,
        (false, true, _) => has_other_mass.then_some(CONTRADICTED),
        (false, false, Some(_)) => Some(CONTRADICTED),
        (false, false, None) if hydrogens.passes() => None,
        (false, false, None) if has_no_hydrogen => return None,
        (false, false, None) => Some(UNCONFIRMED),
    };
    Some((unit, doubt))
}

fn has_same_density(a: &Composition, b: &Composition) -> bool {
    // One may have H where the other has D.
    let natural = |atoms: &Composition| {
        let unit = FormulaUnit::among(atoms, 1.0).with_isotope_mass_ratio(1.0);
        hofmann::unit_density_g_cm3(&unit).ok()
    };
    match natural(a).zip(natural(b)) {
        Some((a, b)) => (a / b - 1.0).abs() < SAME_DENSITY,
        None => a.multiple_of(b).is_some(),
    }
}

/// Of the cell's one kind of molecule, else of a stated formula, else as many as symmetry and whole numbers allow.
fn units_in_cell(crystal: &Crystal<'_>, packing: &Packing, molecule: Option<&Formula>) -> f64 {
    let sites = &packing.contents;
    let molecule = molecule.map(|formula| Composition::of_molecules([(formula.clone(), 1.0)]));
    let mut units = molecule.iter().chain(crystal.formula.compositions());
    let whole =
        |count: f64| Some(count.round()).filter(|it| (it / count - 1.0).abs() < WHOLE_TOLERANCE);
    let fitting = units.find_map(|unit| sites.multiple_of(unit));
    let stated = crystal.formula_units.filter(|&z| z >= 1.0 && z <= sites.heavy_atoms());
    fitting.map(|count| whole(count).unwrap_or(count)).or(stated).unwrap_or_else(|| {
        let amounts =
            || sites.iter().map(|atom| atom.1).filter(|it| (it - it.round()).abs() < 0.01);
        let operators = packing.group.operators().len();
        let divides = |&count: &usize| {
            operators.is_multiple_of(count)
                && amounts().all(|amount| (amount.round() as usize).is_multiple_of(count))
        };
        (1..=operators).rfind(divides).unwrap_or(1) as f64
    })
}

#[cfg(test)]
mod tests {
    use chem::crystal::{Nuclide, StatedFormula};

    use super::*;
    use crate::analysis::testing::{changed_fixture, strip_formula};

    /// The formula and the doubt of the crystal of urea after a change.
    fn urea(change: impl Fn(&mut Crystal<'_>)) -> Option<(String, Option<String>)> {
        let found = changed_fixture("DEMOUREA", change).bare_formula?;
        Some((found.unit.to_string(), found.doubt))
    }

    fn drop_hydrogens(crystal: &mut Crystal<'_>) {
        crystal.sites.retain(|site| site.nuclide != Nuclide::H);
    }

    fn add_half_a_copper(crystal: &mut Crystal<'_>) {
        let oxygen =
            crystal.sites.iter_mut().find(|site| site.nuclide.element() == Element::O).unwrap();
        (oxygen.nuclide, oxygen.occupancy) = (Nuclide::from_symbol("Cu").unwrap(), 0.6);
    }

    #[test]
    fn partial_sites_count_by_occupancy_and_a_stated_formula_must_bear_them_out() {
        for (stated, doubt) in [
            (Some("C H4 Cu0.6 N2"), None),
            (Some("C H4 N2 O"), Some(CONTRADICTED)),
            (None, Some(UNCONFIRMED)),
        ] {
            let found = urea(|crystal| {
                add_half_a_copper(crystal);
                crystal.formula = StatedFormula::read(stated, None);
            });
            assert_eq!(found, Some(("CH4Cu0.6N2".to_owned(), doubt.map(str::to_owned))));
        }
    }

    #[test]
    fn a_formula_in_the_right_ratios_does_not_vouch_for_a_cell_with_too_many_units() {
        let found = urea(|crystal| {
            add_half_a_copper(crystal);
            crystal.formula = StatedFormula::read(Some("C H4 Cu0.6 N2"), None);
            crystal.formula_units = Some(1.0);
        });
        assert_eq!(found.unwrap().1.as_deref(), Some(CONTRADICTED));
    }

    #[test]
    fn missing_hydrogens_come_from_the_stated_formula_or_leave_none() {
        assert_eq!(urea(drop_hydrogens), Some(("CH4N2O".to_owned(), Some(STATED.to_owned()))));
        for has_metal in [false, true] {
            let found = urea(|crystal| {
                has_metal.then(|| add_half_a_copper(crystal));
                drop_hydrogens(crystal);
                strip_formula(crystal);
            });
            assert_eq!(found, None);
        }
    }

    #[test]
    fn masked_solvent_is_a_doubt_even_if_the_molecules_are_known() {
        assert_eq!(urea(|_| {}), None);
        let masked = urea(|crystal| crystal.conditions.solvent_mask_in = Some("_platon_squeeze"));
        assert_eq!(masked, Some(("CH4N2O".to_owned(), Some(MASKED.to_owned()))));
    }
}
