//! Whether every H atom is there: the rule `hydrogens`.

use std::cell::LazyCell;
use std::collections::BTreeSet;

use super::{Chemistry, Species, atoms_in_cell, cell_charge, is_balanced_by_metals, vacancies};
use crate::rules::Verdict;
use crate::rules::sites::{and_others, label};
use chem::crystal::{Component, Composition, Surroundings};
use chem::element::Element;

/// Where the formula confirms the count of H, a bond must be this much further off to contradict it.
const CONFIRMED_SLACK_A: f64 = 0.04;

/// Formulas of solvates round their H to about this.
const FORMULA_TOLERANCE_H: f64 = 0.3;

/// How the clause begins that lists the labels of all atoms that lack H.
pub const LACKING_HYDROGEN: &str = "H seems to be missing from ";

/// That list ends after this many labels.
const MAX_LISTED: usize = 200;

/// The H atoms in a formula unit.
struct HydrogenCount {
    stated: f64,
    held: f64,
}

impl HydrogenCount {
    fn shortfall(&self) -> f64 {
        self.stated - self.held
    }
}

impl Chemistry<'_> {
    pub fn hydrogens(&self) -> Verdict {
        let counts = self.hydrogen_counts();
        let gap = |count: &&HydrogenCount| count.shortfall().abs();
        let closest = counts.iter().min_by(|a, b| gap(a).total_cmp(&gap(b)));
        let is_short = |count: &HydrogenCount| count.shortfall() > FORMULA_TOLERANCE_H;
        // Programs derive one formula from the sites, so it confirms nothing against the other.
        let is_confirmed = closest.is_some_and(|count| gap(&count) <= FORMULA_TOLERANCE_H)
            && !counts.iter().any(is_short);
        let by_formula = closest.map(|count| {
            let [stated, held] = [count.stated, count.held].map(|h| (h * 100.0).round() / 100.0);
            format!("the formula states H{stated}, the sites hold H{held}")
        });
        let species = self.species.as_deref().unwrap_or_default();
        let are_anions_sure = is_balanced_by_metals(species);
        let is_misshapen = |species: &Species<'_>, atom: usize| {
            species.is_misshapen(atom, is_confirmed.then_some(CONFIRMED_SLACK_A), are_anions_sure)
        };
        let by_atom = species.iter().find_map(|each| {
            let mut atoms = 0..each.graph().atom_count();
            let unplaced = |atom| Some((atom, self.without_coordinates(each, atom)?));
            let (atom, detail) = atoms.clone().find_map(unplaced).or_else(|| {
                let atom = atoms.find(|&atom| is_misshapen(each, atom))?;
                Some((atom, self.describe(each, atom) + " and the shape of an atom with more"))
            })?;
            Some((each.component.sites[atom], detail))
        });
        if by_atom.is_some() || closest.is_some_and(is_short) {
            let (named, detail) = by_atom.unzip();
            let list = self.all_lacking(named, is_confirmed, is_misshapen);
            let clauses = match detail {
                Some(detail) => [Some(detail), list, by_formula],
                None => [by_formula, list, None],
            };
            return Verdict::fail(Vec::from_iter(clauses.into_iter().flatten()).join("; "));
        }
        if let Err(reason) = self.species {
            return Verdict::unknown(reason);
        }
        if let Some(site) = self.packing.and_then(|packing| packing.shared_hydrogen) {
            let label = self.crystal.sites[site].label;
            return Verdict::unknown(format!("{label} lies midway between two molecules"));
        }
        if let Some(detail) = self.rival_anions(species) {
            return Verdict::unknown(detail);
        }
        match by_formula.filter(|_| is_confirmed) {
            Some(by_formula) => Verdict::pass(by_formula),
            None => self.unsolved().unwrap_or_else(|| self.by_valence(species)),
        }
    }

    /// A metal's dianion beside water that lacks H has the bonds of a quinone beside hydroxide or oxide.
    fn rival_anions(&self, all: &[Species<'_>]) -> Option<String> {
        all.iter().find(|each| each.graph().is_metal_ion())?;
        let (anion, atom) = all.iter().find_map(|each| Some((each, each.unconjugated_anion()?)))?;
        let rival = all.iter().find(|each| {
            each.lewis.as_ref().is_ok_and(|lewis| lewis.could_be_dianion(each.graph()))
        })?;
        let label = label(self.crystal, anion.component, atom);
        Some(format!("H may be missing from {label}, since {} may be a dianion", rival.formula))
    }

    /// One for each stated formula whose other atoms the cell holds.
    fn hydrogen_counts(&self) -> Vec<HydrogenCount> {
        let Some(packing) = self.packing else { return Vec::new() };
        let held = match &self.species {
            Ok(all) => atoms_in_cell(all),
            // Sites that the CSD marks as disordered are not in the contents.
            Err(_) if self.crystal.sites.iter().any(|site| site.is_marked_disordered) => {
                return Vec::new();
            }
            Err(_) => packing.contents.clone(),
        };
        // An H midway between two molecules is in both.
        let held = if packing.shared_hydrogen.is_some() { &packing.contents } else { &held };
        let count = |unit: &Composition| {
            let held = held.amount(Element::H) / held.multiple_of(unit)?;
            Some(HydrogenCount { stated: unit.amount(Element::H), held })
        };
        self.crystal.formula.compositions().filter_map(count).collect()
    }

    /// Some programs count the H atoms that they also list, so only a surplus is missing.
    fn without_coordinates(&self, species: &Species<'_>, atom: usize) -> Option<String> {
        let site = &self.crystal.sites[species.component.sites[atom]];
        let count = usize::from(site.attached_hydrogens);
        (count > 0 && count > species.graph().count_neighbours(atom, Element::H))
            .then(|| format!("{} has {count} H without coordinates", site.label))
    }

    /// The clause that lists every site that seems to lack H, unless that is only the one already `named`.
    ///
    /// Valence can leave any atom of a conjugated system open, so it counts only where the shape shows none.
    fn all_lacking(
        &self,
        named: Option<usize>,
        is_count_confirmed: bool,
        is_misshapen: impl Fn(&Species<'_>, usize) -> bool,
    ) -> Option<String> {
        let (all, packing) = (self.species.as_deref().unwrap_or_default(), self.packing?);
        let surroundings = LazyCell::new(|| Surroundings::new(self.crystal, packing));
        let mut sites = BTreeSet::new();
        let is_unsolved = |index: usize| all.get(index).is_none_or(|each| each.lewis.is_err());
        for (index, component) in packing.components.iter().enumerate() {
            if is_unsolved(index) && !is_count_confirmed {
                sites.extend(misshapen_sites(component, self.species.is_ok()));
            }
        }
        for species in all {
            let may_lack_any = !is_count_confirmed && species.known_radical.is_none();
            let lacks = |&atom: &usize| {
                self.without_coordinates(species, atom).is_some()
                    || is_misshapen(species, atom)
                    || (may_lack_any && vacancies::is_evident(species, atom, &surroundings))
            };
            let mut atoms = Vec::from_iter((0..species.graph().atom_count()).filter(lacks));
            if may_lack_any && atoms.is_empty() {
                atoms.extend(species.lewis.iter().flat_map(|lewis| lewis.unpaired()));
            }
            sites.extend(atoms.into_iter().map(|atom| species.component.sites[atom]));
        }
        sites.extend(named);
        let has_more = sites.len() > usize::from(named.is_some());
        let mut labels = sites.into_iter().map(|site| self.crystal.sites[site].label);
        let listed = Vec::from_iter(labels.by_ref().take(MAX_LISTED)).join(", ");
        has_more.then(|| format!("{LACKING_HYDROGEN}{listed}{}", and_others(labels.count())))
    }

    fn by_valence(&self, all: &[Species<'_>]) -> Verdict {
        let (cell_charge, are_anions_sure) = (cell_charge(all), is_balanced_by_metals(all));
        let open_atom = |species: &Species<'_>| {
            let anion =
                || species.charged_atom().filter(|_| cell_charge < 0.0 && species.charge() < 0);
            let atom =
                species.unpaired().or_else(anion).filter(|_| species.known_radical.is_none())?;
            let detail = match species.graph().atom_count() == 1 && species.charge() < 0 {
                true => format!("{} has no cation", label(self.crystal, species.component, atom)),
                false => format!("{}, which leaves a valence open", self.describe(species, atom)),
            };
            Some((species.component.sites[atom], detail))
        };
        let oxonium =
            |species: &Species<'_>| Some(self.describe(species, species.inner_oxonium()?));
        let strained =
            |species: &Species<'_>| Some(self.describe(species, species.strained_atom()?));
        let is_in_doubt = |ion: &&Species<'_>| match ion.charge() {
            _ if !ion.is_recharged || are_anions_sure => false,
            ..0 => !ion.is_oxocarbon(),
            _ => all.iter().any(Species::could_lack_proton),
        };
        if let Some((site, detail)) = all.iter().find_map(open_atom) {
            let list = self.all_lacking(Some(site), false, |_, _| false);
            Verdict::fail(list.into_iter().fold(detail, |first, list| first + "; " + &list))
        } else if cell_charge > 0.0 {
            Verdict::unknown("the cell is charged: an H too many, or an anion missing")
        } else if let Some(atom) = all.iter().find_map(oxonium) {
            Verdict::unknown(format!(
                "{atom} and must be O+ to fill every valence, so two H may be missing"
            ))
        } else if let Some(atom) = all.iter().find_map(strained) {
            Verdict::unknown(format!(
                "{atom} and a shape that does not fit its multiple bond, so H may be missing"
            ))
        } else if let Some(ion) = all.iter().find(is_in_doubt) {
            Verdict::unknown(format!(
                "{} must have charge {:+} to balance the cell, so H may be missing",
                ion.formula,
                ion.charge()
            ))
        } else if let Some(atoms) = self.vacancies(all, are_anions_sure) {
            Verdict::unknown(format!("H may be missing from {atoms}"))
        } else {
            Verdict::pass("every valence is filled")
        }
    }

    fn vacancies(&self, all: &[Species<'_>], is_charge_sure: bool) -> Option<String> {
        let surroundings = Surroundings::new(self.crystal, self.packing?);
        let mut signs = Vec::new();
        for species in all {
            for vacancy in
                vacancies::find(species, &surroundings, is_charge_sure).unwrap_or_default()
            {
                let contact = vacancy.contact.map(|(site, distance_a)| {
                    let acceptor = self.crystal.sites[site].label;
                    format!(", {distance_a:.2} A from {acceptor} with no H between")
                });
                let atom = label(self.crystal, species.component, vacancy.atom);
                signs.push(format!(
                    "{atom} (bond {:.2} A{})",
                    vacancy.bond_a,
                    contact.unwrap_or_default()
                ));
            }
        }
        signs.truncate(MAX_LISTED);
        (!signs.is_empty()).then(|| signs.join(" and "))
    }
}

/// The sites that lack H by their shape alone, in a component that has no Lewis structure.
///
/// A metal changes the shape of its neighbours. Unless `are_bonds_known`, a molecule with some H may have more at minor sites.
fn misshapen_sites(component: &Component, are_bonds_known: bool) -> impl Iterator<Item = usize> {
    let (conformer, graph) = (&component.conformer, &component.conformer.graph);
    let can_tell =
        are_bonds_known || !(component.is_polymer() || graph.elements().contains(&Element::H));
    let lacks = move |&atom: &usize| {
        can_tell
            && !graph.neighbours(atom).iter().any(|&other| graph.element(other).is_metal())
            && conformer.lacks_hydrogen(atom, 0.0)
    };
    (0..graph.atom_count()).filter(lacks).map(|atom| component.sites[atom])
}
