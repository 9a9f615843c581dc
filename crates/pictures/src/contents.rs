//! All components of a crystal as one set of atoms, for a molecule file.

use anyhow::{Result, ensure};
use chem::crystal::{Component, Crystal, Fractional, Nuclide, Packing};
use chem::molecule::{Conformer, Graph, Lewis, MAX_ATOMS, Molecule};
use formats::molecule::{PlacedMolecules, write_xyz};

use super::placing::{self, Cluster};

/// The major sites of a crystal's molecules, in their ratio and where they lie, with X-H bonds normalised.
pub struct Contents {
    placed: PlacedMolecules,
    has_bond_orders: bool,
}

impl Contents {
    /// Of a polymer, one repeat. Where the cell cannot be filled, the sites as they are listed.
    ///
    /// A crystal that `is_one_compound` gives one molecule, unless its molecules differ in their isotopes.
    pub fn of(crystal: &Crystal<'_>, is_one_compound: bool) -> Result<Self> {
        ensure!(!crystal.sites.is_empty(), "it has no coordinates");
        let cell = crystal.cell.to_cell()?;
        let (mut parts, is_one_enantiomer) = match crystal.pack() {
            Ok(packing) => in_ratio(&packing),
            Err(cause) => {
                log::warn!("{}: only the listed sites are written: {cause}", crystal.identifier);
                let clusters = placing::clusters(crystal, &cell, None)?;
                (clusters.into_iter().map(|all| (all, None)).collect(), false)
            }
        };
        let is_deuterium = |site: usize| crystal.sites[site].nuclide == Nuclide::Deuterium;
        let labels = |part: &Part| part.0.atoms.iter().filter(|atom| is_deuterium(atom.0)).count();
        if is_one_compound && parts.iter().all(|part| labels(part) == labels(&parts[0])) {
            parts.truncate(1);
        }
        let has_bond_orders = parts.iter().all(|part| part.1.is_some());
        let mut conformer = Conformer { graph: Graph::default(), positions_a: Vec::new() };
        let (mut structures, mut isotopes) = (Vec::new(), Vec::new());
        for (cluster, lewis) in parts {
            let first = conformer.positions_a.len();
            for (site, position) in cluster.atoms {
                let atom = conformer.graph.add_atom(crystal.sites[site].nuclide.element());
                conformer.positions_a.push(cell.cartesian(Fractional(position)));
                isotopes.extend(is_deuterium(site).then_some((atom, 2)));
            }
            cluster.bonds.iter().for_each(|[a, b]| conformer.graph.add_bond(first + a, first + b));
            let atoms = first..conformer.positions_a.len();
            structures.extend(lewis.map(|lewis| (atoms.collect(), lewis)));
        }
        conformer.normalise_hydrogens();
        let placed = PlacedMolecules { conformer, structures, isotopes, is_one_enantiomer };
        Ok(Self { placed, has_bond_orders })
    }

    /// Whether every molecule has bond orders and charges.
    pub fn has_bond_orders(&self) -> bool {
        self.has_bond_orders
    }

    /// A molfile without its title. A molecule with no Lewis structure has single bonds and no charges.
    pub fn molfile(&self) -> String {
        self.placed.molfile()
    }

    /// One frame of an XYZ file.
    pub fn xyz(&self, title: &str) -> String {
        write_xyz(title, &self.placed.conformer, &self.placed.isotopes)
    }
}

/// A molecule, with its Lewis structure if valence gives one.
type Part = (Cluster, Option<Lewis>);

/// Each molecule as often as the lowest whole ratio asks, such as two anions for a dication on a centre of symmetry.
/// With them comes whether the crystal holds one enantiomer.
fn in_ratio(Packing { cell, group, components, .. }: &Packing) -> (Vec<Part>, bool) {
    let copies = Vec::from_iter(components.iter().map(|part| (part.copies.round() as u32).max(1)));
    let least = copies.iter().copied().min().unwrap_or(1);
    let divisor =
        (1..=least).rev().find(|divisor| copies.iter().all(|n| n % divisor == 0)).unwrap_or(1);
    let graphs =
        components.iter().zip(copies).map(|(part, n)| (&part.conformer.graph, n / divisor));
    let graphs = Vec::from_iter(graphs);
    let is_small = graphs.iter().map(|graph| graph.0.atom_count()).sum::<usize>() <= MAX_ATOMS;
    let solved = if is_small { Lewis::solve_together(&graphs) } else { Vec::new() };
    // Charges that do not cancel stand for missing atoms, and would be taken for real.
    let charge = |(lewis, graph): (&Result<Lewis, _>, &(_, u32))| {
        lewis.as_ref().map_or(0, |lewis| i64::from(lewis.net_charge()) * i64::from(graph.1))
    };
    let is_balanced = solved.iter().zip(&graphs).map(charge).sum::<i64>() == 0;
    let mut parts = Vec::new();
    for (index, part) in components.iter().enumerate() {
        let lewis = solved.get(index).and_then(|lewis| lewis.as_ref().ok());
        let lewis =
            lewis.filter(|lewis| !part.is_polymer() && (is_balanced || lewis.net_charge() == 0));
        let cluster = Cluster::of(part, cell);
        let images = cluster.images(cell, group.operators()).take(graphs[index].1 as usize);
        parts.extend(images.map(|image| (image, lewis.cloned())));
    }
    let molecule = |(part, lewis): (&Component, Result<Lewis, _>)| {
        Molecule::molecule_or_ion(&part.conformer, lewis.ok()?).ok()
    };
    let molecules = components.iter().zip(solved).filter_map(molecule);
    let is_one_enantiomer = group.operators().iter().all(|each| each.rotation.determinant() > 0.0)
        && Molecule::are_one_enantiomer(&Vec::from_iter(molecules));
    (parts, is_one_enantiomer)
}
