//! Every site of a crystal in a molecule: the packing's molecules, and the sites that they leave out.

use anyhow::{Result, ensure};
use chem::crystal::{
    Cell, Component, Crystal, Fractional, LatticeBond, Packing, SAME_ATOM_A, Site,
};
use chem::element::Element;
use chem::molecule::{MAX_ATOMS, reach_a};
use chem::symmetry::Operator;
use nalgebra::Vector3;

/// A bond to a minor site lies within these shares of the sum of the covalent radii.
const BOND_SHARES: std::ops::Range<f64> = 0.7..1.2;

/// Past this many distances, a minor site is shown where it is listed, not at its nearest image.
const MAX_DISTANCES: usize = 20_000_000;

/// Bonded atoms, each a site at fractional coordinates.
#[derive(Clone, Default)]
pub(super) struct Cluster {
    pub atoms: Vec<(usize, Vector3<f64>)>,
    pub bonds: Vec<[usize; 2]>,
    /// The bonds that run on into other repeats of a polymer.
    pub cuts: Vec<LatticeBond>,
    /// The atoms that are alternatives to others, or less than half there.
    pub minor_atoms: Vec<usize>,
}

pub(super) fn operators(packing: Option<&Packing>) -> &[Operator] {
    packing.map_or(&[Operator::IDENTITY], |packing| packing.group.operators())
}

fn length_a(cell: &Cell, offset: Vector3<f64>) -> f64 {
    cell.cartesian(Fractional(offset)).coords.norm()
}

impl Cluster {
    pub fn of(component: &Component, cell: &Cell) -> Self {
        let (conformer, to_fractional) = (&component.conformer, cell.to_fractional_matrix());
        let positions = conformer.positions_a.iter().map(|at| to_fractional * at.coords);
        let is_near = |&(a, b): &(usize, usize)| {
            conformer.distance_a(a, b)
                <= reach_a(conformer.graph.element(a), conformer.graph.element(b)) + SAME_ATOM_A
        };
        Self {
            atoms: component.sites.iter().copied().zip(positions).collect(),
            bonds: conformer.graph.bonds().filter(is_near).map(<[_; 2]>::from).collect(),
            cuts: component.lattice_bonds.clone(),
            minor_atoms: Vec::new(),
        }
    }

    /// Its images that no lattice translation relates, itself first.
    pub fn images<'a>(
        &'a self,
        cell: &'a Cell,
        operators: &'a [Operator],
    ) -> impl Iterator<Item = Self> {
        let mut taken: Vec<Vector3<f64>> = Vec::new();
        [&Operator::IDENTITY].into_iter().chain(operators).filter_map(move |operator| {
            let &(seed, position) = self.atoms.first()?;
            let moved = operator.apply(&position);
            let is_there = |other: &Vector3<f64>| {
                length_a(cell, (other - moved).map(|x| x - x.round())) < SAME_ATOM_A
            };
            if taken.iter().any(is_there) {
                return None;
            }
            let atoms =
                Vec::from_iter(self.atoms.iter().map(|(site, at)| (*site, operator.apply(at))));
            taken.extend(atoms.iter().filter(|atom| atom.0 == seed).map(|atom| atom.1));
            let mut image = Self { atoms, ..self.clone() };
            image.cuts.iter_mut().for_each(|cut| cut.far_end.0 = operator.apply(&cut.far_end.0));
            Some(image)
        })
    }

    /// Moved by whole cells until its centre lies in the first.
    pub fn in_cell(mut self) -> Self {
        let centre =
            self.atoms.iter().map(|atom| atom.1).sum::<Vector3<f64>>() / self.atoms.len() as f64;
        let cells = centre.map(|x| (x + 1e-6).floor());
        self.atoms.iter_mut().for_each(|atom| atom.1 -= cells);
        self.cuts.iter_mut().for_each(|cut| cut.far_end.0 -= cells);
        self
    }

    /// Whether `centre` is the only neighbour of `atom` that is not H.
    fn hangs_on(&self, atom: usize, centre: usize, sites: &[Site<'_>]) -> bool {
        let bonds = self.bonds.iter().filter(|bond| bond.contains(&atom));
        let neighbours = bonds.map(|[a, b]| a + b - atom);
        neighbours.filter(|&other| !is_hydrogen(&sites[self.atoms[other].0])).eq([centre])
    }

    /// Adds an atom, bonded to those that can be there at the same time. An H takes only the nearest.
    fn attach(&mut self, site: usize, position: Vector3<f64>, sites: &[Site<'_>], cell: &Cell) {
        let own = &sites[site];
        let bond = |(atom, &(other, at)): (usize, &(usize, Vector3<f64>))| {
            let other = &sites[other];
            let groups = own.disorder_group.zip(other.disorder_group);
            let is_alternative =
                groups.is_some_and(|(a, b)| a.assembly == b.assembly && a.code != b.code);
            let radii_a = own.nuclide.element().covalent_radius_a()
                + other.nuclide.element().covalent_radius_a();
            let share = length_a(cell, at - position) / radii_a;
            let is_ionic = [own, other].iter().any(|site| site.nuclide.element().is_metal_ion());
            (BOND_SHARES.contains(&share) && !is_alternative && !is_ionic && !is_hydrogen(other))
                .then_some((share, atom))
        };
        let mut near = Vec::from_iter(self.atoms.iter().enumerate().filter_map(bond));
        near.sort_by(|a, b| a.0.total_cmp(&b.0));
        near.truncate(if is_hydrogen(own) { 1 } else { 8 });
        if own.is_marked_disordered || own.occupancy < 1.0 {
            // The alternatives of a turned group lie a bond's length apart, but only its centre holds them.
            let all = near.clone();
            let hangs = |atom, centre| {
                self.hangs_on(atom, centre, sites) && !self.hangs_on(centre, atom, sites)
            };
            near.retain(|&(_, atom)| !all.iter().any(|&(_, centre)| hangs(atom, centre)));
        }
        self.bonds.extend(near.into_iter().map(|(_, atom)| [atom, self.atoms.len()]));
        self.atoms.push((site, position));
    }
}

fn is_hydrogen(site: &Site<'_>) -> bool {
    site.nuclide.element() == Element::H
}

/// The molecules with their minor sites. Without a packing, the sites as they are listed.
pub(super) fn clusters(
    crystal: &Crystal<'_>,
    cell: &Cell,
    packing: Option<&Packing>,
) -> Result<Vec<Cluster>> {
    let components = packing.iter().flat_map(|packing| &packing.components);
    let mut clusters = Vec::from_iter(components.map(|component| Cluster::of(component, cell)));
    let atoms: usize = clusters.iter().map(|cluster| cluster.atoms.len()).sum();
    ensure!(atoms <= MAX_ATOMS, "{atoms} atoms are more than the limit of {MAX_ATOMS}");
    let sites = &crystal.sites;
    let mut is_placed = vec![false; sites.len()];
    clusters.iter().flat_map(|cluster| &cluster.atoms).for_each(|atom| is_placed[atom.0] = true);
    let mut others = Vec::from_iter((0..sites.len()).filter(|&site| !is_placed[site]));
    others.sort_by_key(|&site| is_hydrogen(&sites[site]));
    let distances = others.len() * (atoms + others.len()) * (1 + operators(packing).len());
    let operators = operators(packing.filter(|_| distances <= MAX_DISTANCES));
    if clusters.is_empty() {
        clusters.push(Cluster::default());
    }
    for site in others {
        let listed = sites[site].position.0;
        let mut nearest = (f64::INFINITY, 0, listed);
        for operator in
            [&Operator::IDENTITY].into_iter().chain(operators).filter(|_| packing.is_some())
        {
            let image = operator.apply(&listed);
            for (index, cluster) in clusters.iter().enumerate() {
                for (_, at) in &cluster.atoms {
                    let offset = (image - at).map(|x| x - x.round());
                    // A tie goes to the listed position.
                    if length_a(cell, offset) < nearest.0 - 1e-3 {
                        nearest = (length_a(cell, offset), index, at + offset);
                    }
                }
            }
        }
        let (distance_a, mut index, position) = nearest;
        let is_whole = sites[site].occupancy >= 1.0 && !sites[site].is_marked_disordered;
        if is_whole && distance_a < SAME_ATOM_A {
            // The file lists a symmetry copy.
            continue;
        }
        if distance_a.is_finite() && distance_a > reach_a(sites[site].nuclide.element(), Element::S)
        {
            index = clusters.len();
            clusters.push(Cluster::default());
        }
        let cluster = &mut clusters[index];
        // A packing has taken all major sites.
        if !is_whole
            && (packing.is_some()
                || sites[site].occupancy < 0.5
                || sites[site].is_marked_disordered)
        {
            cluster.minor_atoms.push(cluster.atoms.len());
        }
        cluster.attach(site, position, sites, cell);
    }
    Ok(clusters)
}
