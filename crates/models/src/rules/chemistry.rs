//! The rules on the molecules: `hydrogens`, `ionic`, `radical` and `multi_component`.
//!
//! A molecule with no closed-shell Lewis structure may lack an H, be an ion, or be a radical. The stated formula
//! decides where there is one. Otherwise the geometry does, and the fact that a crystal is neutral.

mod hydrogens;
mod kinds;
mod species;
mod vacancies;

pub use hydrogens::LACKING_HYDROGEN;
pub use kinds::Makeup;

use super::sites::{DISORDERED, NO_PACKING, label};
use super::{Finding, Scope, Verdict};
use chem::crystal::{Component, Crystal, Packing};
use chem::molecule::LewisError;
use species::{Species, atoms_in_cell, cell_charge, is_balanced_by_metals};

/// How the verdicts on an organometallic of an alkali or alkaline-earth metal begin.
pub(crate) const ORGANOMETALLIC: &str = "an organometallic, not a salt";

pub(super) struct Chemistry<'a> {
    crystal: &'a Crystal<'a>,
    packing: Option<&'a Packing>,
    /// The components, or why the crystal has none that could be judged.
    species: Result<Vec<Species<'a>>, &'static str>,
}

impl<'a> Chemistry<'a> {
    /// A disordered crystal is judged by its major part, if that is clear and its molecules are whole.
    pub fn new(crystal: &'a Crystal<'a>, packing: Option<&'a Packing>, is_ordered: bool) -> Self {
        let with = |species| Self { crystal, packing, species };
        let Some(filled) = packing else { return with(Err(NO_PACKING)) };
        let is_polymer = filled.components.iter().any(Component::is_polymer);
        let is_clear = || {
            filled.has_clear_major_part
                && filled.overlap.is_none()
                && filled.crowded_atom().is_none()
                && !is_polymer
        };
        if filled.components.is_empty() || !(is_ordered || is_clear()) {
            return with(Err(DISORDERED));
        } else if is_polymer {
            return with(Err("a polymer has no molecule"));
        }
        let found = with(Ok(Species::all_of(crystal, filled)));
        // A flaw in a major part may only be an effect of the disorder.
        if is_ordered || found.radical(&found.hydrogens()).passes() {
            found
        } else {
            with(Err(DISORDERED))
        }
    }

    /// Whether the crystal has molecules whose bonds are known.
    pub fn is_clear(&self) -> bool {
        self.species.is_ok()
    }

    pub fn ionic(&self, hydrogens: &Verdict) -> Finding {
        if let Some(moiety) = self.stated_ion() {
            return Finding::needs(Scope::Organic, format!("the formula states {moiety}"));
        }
        match self.judgeable(hydrogens).map(|species| self.found_ion(species)) {
            Ok(Some(detail)) => Finding::needs(Scope::Organic, detail),
            Ok(None) => Verdict::pass("no charged component").into(),
            Err(verdict) => verdict.into(),
        }
    }

    fn stated_ion(&self) -> Option<&'a str> {
        // A lone moiety cannot be charged in a neutral crystal; some write a zwitterion's charges.
        let moieties = &self.crystal.formula.moieties;
        let ion = moieties.iter().find(|moiety| moiety.charge.is_some());
        ion.filter(|_| moieties.len() > 1).map(|moiety| moiety.text)
    }

    /// An ion that has another kind of component beside it, in words.
    fn found_ion(&self, species: &[Species<'_>]) -> Option<String> {
        let has_partner =
            |ion: &&Species<'_>| species.iter().any(|other| other.formula != ion.formula);
        let ions = species.iter().filter(|ion| ion.charge() != 0).filter(has_partner);
        let ion = ions.max_by_key(|ion| ion.charge())?;
        let charge = format!("{} has charge {:+}", ion.formula, ion.charge());
        Some(match ion.graph().is_metal_ion() {
            true => charge,
            false => format!("{charge}: {}", self.describe(ion, ion.charged_atom()?)),
        })
    }

    pub fn radical(&self, hydrogens: &Verdict) -> Verdict {
        let all = match self.judgeable(hydrogens) {
            Ok(species) => species,
            Err(verdict) => return verdict,
        };
        let is_salt = self.stated_ion().is_some() || self.found_ion(all).is_some();
        for species @ Species { formula, component, .. } in all {
            if let Some((atom, class)) = species.known_radical {
                let label = label(self.crystal, component, atom);
                return Verdict::fail(format!("{label} is the N of a {class}"));
            }
            // With no counter-ion, what valence reads as an ion is a neutral open shell.
            let false_ion = || species.charged_atom().filter(|_| !is_salt);
            if let Some(atom) = species.unpaired().or_else(false_ion) {
                let atom = self.describe(species, atom);
                return Verdict::fail(format!("{formula} has no closed shell: {atom}"));
            }
        }
        match cell_charge(all) {
            0.0 => Verdict::pass("closed shell"),
            charge => Verdict::unknown(format!(
                "as closed shells, the ions leave the cell a charge of {charge:+}: one is a radical, or atoms are missing"
            )),
        }
    }

    /// The components, if their charges and electrons can be counted.
    fn judgeable(&self, hydrogens: &Verdict) -> Result<&[Species<'a>], Verdict> {
        let species = self.species.as_deref().map_err(|reason| Verdict::unknown(*reason))?;
        if let Some(verdict) = self.unsolved() {
            Err(verdict)
        } else if !hydrogens.passes() {
            Err(Verdict::unknown("electrons cannot be counted while H atoms are in doubt"))
        } else if let Some(ring) =
            species.iter().find(|each| each.charge() == 0 && each.is_oxocarbon())
        {
            let formula = &ring.formula;
            Err(Verdict::unknown(format!("{formula} is an anion, but no cation is found for it")))
        } else {
            Ok(species)
        }
    }

    fn unsolved(&self) -> Option<Verdict> {
        self.species.iter().flatten().find_map(|species| {
            let cause = match species.lewis.as_ref().err()? {
                LewisError::Valence { atom, .. } => self.describe(species, atom.index),
                LewisError::Organometallic { metal, carbon } => {
                    let carbon = label(self.crystal, species.component, carbon.index);
                    return Some(Verdict::unknown(format!(
                        "{ORGANOMETALLIC}: {metal} is bound to {carbon}"
                    )));
                }
                other => other.to_string(),
            };
            Some(Verdict::unknown(format!(
                "valence does not describe {}: {cause}",
                species.formula
            )))
        })
    }

    /// As in "N3 has 2 neighbours".
    fn describe(&self, species: &Species<'_>, atom: usize) -> String {
        let neighbours = species.graph().degree(atom);
        let label = label(self.crystal, species.component, atom);
        format!("{label} has {neighbours} neighbour{}", if neighbours == 1 { "" } else { "s" })
    }
}
