//! The molecules and ions of a cell, each with its Lewis structure and charge.

use crate::rules::shape;
use chem::crystal::{Component, Composition, Crystal, NearbyAtom, Packing, Surroundings};
use chem::element::Element;
use chem::molecule::{Formula, Graph, Lewis, LewisError, METAL_CARBON_REACH_A};

pub(super) struct Species<'a> {
    pub component: &'a Component,
    pub formula: Formula,
    pub lewis: Result<Lewis, LewisError>,
    /// An N whose surroundings show a radical, whatever valence makes of it, and the radical's class.
    pub known_radical: Option<(usize, &'static str)>,
    /// Whether it has its charge only to balance the cell.
    pub is_recharged: bool,
}

pub(super) fn atoms_in_cell(species: &[Species<'_>]) -> Composition {
    Composition::of_molecules(
        species.iter().map(|each| (each.formula.clone(), each.component.copies)),
    )
}

/// The sum of the charges in the cell.
pub(super) fn cell_charge(species: &[Species<'_>]) -> f64 {
    let total: f64 =
        species.iter().map(|each| each.component.copies * f64::from(each.charge())).sum();
    (total * 100.0).round() / 100.0
}

/// Whether the cell is neutral and all its cations are metals. Their charge is certain, so it vouches
/// for the anions: an H that is missing from one would leave the cell negative.
pub(super) fn is_balanced_by_metals(species: &[Species<'_>]) -> bool {
    let mut cations = species.iter().filter(|each| each.charge() > 0).peekable();
    cations.peek().is_some()
        && cations.all(|each| each.graph().is_metal_ion())
        && cell_charge(species) == 0.0
}

impl<'a> Species<'a> {
    /// Where the bonds leave a charge open, the formula settles it, or else the other ions do.
    pub fn all_of(crystal: &Crystal<'_>, packing: &'a Packing) -> Vec<Self> {
        let solved = |each: &'a Component| Self::new(each, Lewis::solve(&each.conformer.graph));
        let mut all: Vec<Self> = packing.components.iter().map(solved).collect();
        if let Some(charges) = stated_charges(crystal, &all) {
            for (each, charge) in
                all.iter_mut().zip(charges).filter(|pair| pair.0.charge() != pair.1)
            {
                *each = Self::new(each.component, Lewis::solve_with_charge(each.graph(), charge));
            }
        } else if all.len() > 1 && cell_charge(&all) != 0.0 && may_balance(crystal, &all) {
            let graphs: Vec<_> =
                all.iter().map(|each| (each.graph(), each.half_copies())).collect();
            for (each, lewis) in all.iter_mut().zip(Lewis::solve_together(&graphs)) {
                let other = Self::new(each.component, lewis);
                // An ion whose bonds fit either sign is an ion in any case.
                let is_recharged =
                    other.charge() != each.charge() && !(each.charge() > 0 && other.charge() < 0);
                *each = Self { is_recharged, ..other };
            }
        }
        refuse_organometallics(crystal, packing, &mut all);
        all
    }

    fn new(component: &'a Component, lewis: Result<Lewis, LewisError>) -> Self {
        let graph = &component.conformer.graph;
        let nitroxide =
            (0..graph.atom_count()).find(|&atom| shape::is_nitroxide(&component.conformer, atom));
        let hydrazyl = || shape::paired_hydrazyl(graph, lewis.as_ref().ok()?);
        let known_radical =
            nitroxide.map(|atom| (atom, "nitroxide")).or_else(|| Some((hydrazyl()?, "hydrazyl")));
        Self { component, formula: graph.formula(), lewis, known_radical, is_recharged: false }
    }

    pub fn graph(&self) -> &'a Graph {
        &self.component.conformer.graph
    }

    /// Twice its copies in the cell, which is whole for a solvent that fills half of its places too.
    pub fn half_copies(&self) -> u32 {
        (2.0 * self.component.copies).round() as u32
    }

    pub fn charge(&self) -> i32 {
        match (&self.lewis, self.known_radical) {
            (Ok(lewis), None) => lewis.net_charge(),
            _ => 0,
        }
    }

    pub fn unpaired(&self) -> Option<usize> {
        self.lewis.as_ref().ok()?.unpaired().first().copied()
    }

    /// Whether an atom has the shape of one with more H. `slack_a` is given where the formula confirms the count of H.
    pub fn is_misshapen(&self, atom: usize, slack_a: Option<f64>, are_anions_sure: bool) -> bool {
        let (Ok(lewis), conformer) = (&self.lewis, &self.component.conformer) else { return false };
        match slack_a {
            Some(slack_a) => lewis.charge(atom) == 0 && conformer.lacks_hydrogen(atom, slack_a),
            None if are_anions_sure && lewis.charge(atom) < 0 => false,
            None => conformer.lacks_hydrogen(atom, 0.0),
        }
    }

    /// The atom to name for a charge: one of that sign, and not in a nitro group if there is another.
    pub fn charged_atom(&self) -> Option<usize> {
        let lewis = self.lewis.as_ref().ok()?;
        let of_that_sign =
            lewis.charged_atoms().filter(|&atom| i32::from(lewis.charge(atom)) * self.charge() > 0);
        let is_balanced =
            |atom| self.graph().neighbours(atom).iter().any(|&other| lewis.charge(other) != 0);
        of_that_sign.min_by_key(|&atom| is_balanced(atom))
    }

    /// A positive O in a neutral molecule, which is far rarer than two lost H atoms.
    pub fn inner_oxonium(&self) -> Option<usize> {
        let lewis = self.lewis.as_ref().ok().filter(|lewis| lewis.net_charge() == 0)?;
        let is_oxonium =
            |&atom: &usize| lewis.charge(atom) > 0 && self.graph().element(atom) == Element::O;
        lewis.charged_atoms().find(is_oxonium)
    }

    /// Whether it has an atom that would be ordinary with one more H+, as an amine or a carboxylate.
    pub fn could_lack_proton(&self) -> bool {
        let (Ok(lewis), graph) = (&self.lewis, self.graph()) else { return true };
        (0..graph.atom_count()).any(|atom| match (graph.element(atom), lewis.charge(atom)) {
            (Element::N, charge) => charge <= 0,
            (Element::O | Element::S, -1) => graph.count_neighbours(atom, Element::C) > 0,
            _ => false,
        })
    }

    /// The charged atom of a hydroxide, oxide, alkoxide or the like, as a solvent that lacks H would have.
    pub fn unconjugated_anion(&self) -> Option<usize> {
        let (lewis, graph) = (self.lewis.as_ref().ok()?, self.graph());
        let is_saturated = |other: usize| {
            matches!((graph.element(other), graph.degree(other)), (Element::H, _) | (Element::C, 4))
        };
        lewis.charged_atoms().find(|&atom| {
            lewis.charge(atom) < 0
                && matches!(graph.element(atom), Element::N | Element::O | Element::S)
                && graph.neighbours(atom).iter().all(|&other| is_saturated(other))
        })
    }

    /// A double bond to N outside rings that has the length of a single one, or an N+ with the shape
    /// of an N that has more H.
    pub fn strained_atom(&self) -> Option<usize> {
        let (lewis, conformer) = (self.lewis.as_ref().ok()?, &self.component.conformer);
        let graph = &conformer.graph;
        let is_misshapen = |&atom: &usize| {
            graph.element(atom) == Element::N
                && lewis.charge(atom) > 0
                && (conformer.is_bent(atom)
                    || (graph.count_neighbours(atom, Element::H) > 0
                        && conformer.is_pyramidal(atom)))
        };
        let is_stretched = |&(a, b): &(usize, usize)| {
            lewis.order(a, b) > 1
                && conformer.is_single_bond(a, b)
                && !graph.ring_bonds().contains(a, b)
                && [a, b].iter().any(|&end| {
                    graph.element(end) == Element::N && graph.count_neighbours(end, Element::O) < 2
                })
        };
        lewis
            .charged_atoms()
            .find(is_misshapen)
            .or_else(|| Some(graph.bonds().find(is_stretched)?.0))
    }

    /// Squarate and the other oxocarbons, which also have a Lewis structure as ring ketones that no crystal holds.
    pub fn is_oxocarbon(&self) -> bool {
        let [carbons, oxygens] =
            [Element::C, Element::O].map(|element| self.formula.count(element));
        let is_carbonyl = |atom: usize| {
            self.graph().element(atom) == Element::C || self.graph().degree(atom) == 1
        };
        (3..=6).contains(&carbons)
            && oxygens == carbons
            && self.graph().atom_count() == 2 * carbons as usize
            && (0..self.graph().atom_count()).all(is_carbonyl)
    }

    /// Whether a stated moiety has the same atoms, H aside.
    pub fn has_skeleton(&self, stated: &Composition) -> bool {
        let elements =
            self.formula.iter().map(|each| each.0).chain(stated.iter().map(|each| each.0));
        elements
            .filter(|&element| element != Element::H)
            .all(|element| self.has_as_many(stated, element))
    }

    /// Whether a stated moiety has the same atoms.
    pub fn is(&self, stated: &Composition) -> bool {
        self.has_skeleton(stated) && self.has_as_many(stated, Element::H)
    }

    fn has_as_many(&self, stated: &Composition, element: Element) -> bool {
        stated.amount(element) == f64::from(self.formula.count(element))
    }
}

/// The charge of each species by the moiety formula, if that names ions of this cell and they balance.
fn stated_charges(crystal: &Crystal<'_>, all: &[Species<'_>]) -> Option<Vec<i32>> {
    let moieties = &crystal.formula.moieties;
    if moieties.len() < 2 || moieties.iter().all(|moiety| moiety.charge.is_none()) {
        return None;
    }
    let stated = |each: &Species<'_>| {
        let mut same = moieties.iter().filter(|moiety| each.is(&moiety.composition));
        let charge = same.next()?.charge;
        same.all(|other| other.charge == charge).then_some(charge.unwrap_or(each.charge()))
    };
    let charges: Vec<i32> = all.iter().map(stated).collect::<Option<_>>()?;
    let in_cell =
        all.iter().zip(&charges).map(|(each, &q)| i64::from(each.half_copies()) * i64::from(q));
    (in_cell.sum::<i64>() == 0).then_some(charges)
}

/// Takes away the Lewis structure of each species that binds a metal through carbon.
fn refuse_organometallics(crystal: &Crystal<'_>, packing: &Packing, all: &mut [Species<'_>]) {
    let Some(metal) = first_metal(all).filter(|_| all.iter().all(|each| each.lewis.is_ok())) else {
        return;
    };
    let (surroundings, charge) = (Surroundings::new(crystal, packing), cell_charge(all));
    let metals_near = |centre_a| {
        let near = surroundings.within(centre_a, METAL_CARBON_REACH_A).into_iter();
        let placed = |atom: NearbyAtom<'_>| (atom.graph.element(atom.atom), atom.position_a);
        near.map(placed).filter(|atom| atom.0.is_metal_ion()).collect()
    };
    for Species { component: Component { conformer, .. }, lewis, .. } in all {
        if let Ok(solved) = lewis
            && let Err(error) = conformer.refuse_organometallic(solved, metal, charge, metals_near)
        {
            *lewis = Err(error);
        }
    }
}

fn first_metal(all: &[Species<'_>]) -> Option<Element> {
    all.iter().map(Species::graph).find(|graph| graph.is_metal_ion()).map(|graph| graph.element(0))
}

/// A counter-ion may be among masked solvent, and a hydroxide is mostly water that lacks an H,
/// unless a metal is still short of anions.
fn may_balance(crystal: &Crystal<'_>, all: &[Species<'_>]) -> bool {
    let is_hydroxide =
        |each: &Species<'_>| each.graph().atom_count() == 2 && each.formula.to_string() == "HO";
    let lacks_anions = first_metal(all).is_some() && cell_charge(all) > 0.0;
    crystal.conditions.solvent_mask_in.is_none() && (lacks_anions || !all.iter().any(is_hydroxide))
}
