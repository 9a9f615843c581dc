//! A description of a packing that no choice of cell, origin, hand or atom order changes.
//!
//! It holds average minimum distances (Widdowson and Kurlin), taken among the atoms of one chemical environment
//! at a time. Those are about a molecule apart, so a few distances reach well beyond the first neighbours.

use std::collections::BTreeMap;

use chem::crystal::{Crystal, Fractional, Packing, SAME_ATOM_A};
use chem::element::Element;
use chem::molecule::Graph;
use chem::symmetry::Group;
use nalgebra::{Matrix3, Vector3};

use crate::packing::lattice::Lattice;

/// The environments that are used. More would only make the fingerprint longer.
const ENVIRONMENTS: usize = 12;

/// The distances for each. A molecule touches about 14 others.
const NEIGHBOURS: usize = 14;

/// An atom's environment reaches so many bonds.
const ENVIRONMENT_BONDS: usize = 4;

/// Distances are stored in this share of the mean spacing of the molecules, which takes out expansion.
const UNIT: f64 = 1e-4;

/// A translation that brings every atom this close to another shows that the stated cell is larger than it need be.
const SAME_PLACE_A: f64 = 0.1;

/// The centre of the atoms is hashed to so many A, and their spread to so many A^2.
const MOMENT_STEP: f64 = 0.03;

/// The distances that one crystal may cost, which is about a second.
const MAX_DISTANCES: usize = 100_000_000;

/// The packing of one crystal.
#[derive(Clone, Debug, PartialEq)]
pub struct Fingerprint {
    /// A hash of the environments and of the number of atoms in a primitive cell. One form has one kind.
    pub(super) kind: u32,
    pub(super) point_group: PointGroup,
    pub(super) distances: Vec<u16>,
}

/// Enough of the stated symmetry to tell point groups of one order apart.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct PointGroup {
    order: u8,
    /// The sum of a code for each type of rotation.
    types: u8,
}

/// The atoms of one environment.
#[derive(Default)]
struct Sublattice {
    in_molecule: usize,
    /// In the reduced cell.
    positions: Vec<Vector3<f64>>,
    /// One atom of each site, with the number of its images.
    sites: Vec<(Vector3<f64>, usize)>,
}

impl Fingerprint {
    /// `None` if the cell cannot be filled, or is past the limit.
    pub fn of(crystal: &Crystal<'_>) -> Option<Self> {
        let packing = crystal.pack().ok()?;
        let lattice = Lattice::new(&packing.cell);
        let mut sublattices = Vec::from_iter(sublattices(crystal, &packing, &lattice));
        sublattices.sort_by_key(|(environment, atoms)| (atoms.in_molecule, *environment));
        let mut budget = MAX_DISTANCES;
        let atoms: usize = sublattices.iter().map(|each| each.1.positions.len()).sum();
        let mut kind = (atoms / primitive_cells(&sublattices, &lattice, &mut budget)?) as u64;
        let mut distances = Vec::with_capacity(ENVIRONMENTS * NEIGHBOURS);
        for (environment, atoms) in sublattices.iter().take(ENVIRONMENTS) {
            kind = mixed(kind ^ environment);
            let scaled = atoms.mean_distances(&lattice, &mut budget)?;
            distances.extend(scaled.map(|distance| (distance / UNIT).round() as u16));
        }
        Some(Self { kind: kind as u32, point_group: PointGroup::of(&packing.group), distances })
    }

    /// The root-mean-square difference, in mean spacings of the molecules.
    pub(super) fn distance(&self, other: &Self) -> f64 {
        let pairs = self.distances.iter().zip(&other.distances);
        let sum: u64 = pairs.map(|(a, b)| u64::from(a.abs_diff(*b)).pow(2)).sum();
        UNIT * (sum as f64 / self.distances.len().max(1) as f64).sqrt()
    }

    /// The kind, the point group and the distances, little-endian.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::from(self.kind.to_le_bytes());
        bytes.extend([self.point_group.order, self.point_group.types]);
        bytes.extend(self.distances.iter().flat_map(|distance| distance.to_le_bytes()));
        bytes
    }

    /// Undoes [`Self::to_bytes`].
    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let (&[a, b, c, d, order, types], rest) = bytes.split_first_chunk::<6>()?;
        Some(Self {
            kind: u32::from_le_bytes([a, b, c, d]),
            point_group: PointGroup { order, types },
            distances: rest.as_chunks::<2>().0.iter().copied().map(u16::from_le_bytes).collect(),
        })
    }
}

/// The same for blocks that state one cell and symmetry, and whose atoms have one centre and spread.
///
/// No two packings share a cell to its last digit, so one fingerprint serves all such copies and refinements.
pub fn geometry_hash(crystal: &Crystal<'_>, packing: &Packing) -> i64 {
    let (mut electrons, mut sum_a, mut squares_a2) = (0.0, Vector3::zeros(), Matrix3::zeros());
    for site in crystal.sites.iter().filter(|site| site.nuclide.element() != Element::H) {
        let weight = site.occupancy * f64::from(site.nuclide.element().number());
        let position_a = packing.cell.cartesian(site.position).coords;
        electrons += weight;
        sum_a += position_a * weight;
        squares_a2 += position_a * position_a.transpose() * weight;
    }
    let centre_a: Vector3<f64> = sum_a / electrons;
    let spread_a2: Matrix3<f64> = squares_a2 / electrons - centre_a * centre_a.transpose();
    let moments =
        centre_a.iter().chain(&spread_a2).map(|it| (it / MOMENT_STEP).round() as i64 as u64);
    let cell = packing.cell.to_fractional_matrix();
    let operators = packing.group.operators().iter();
    let symmetry = operators.flat_map(|each| each.rotation.iter().chain(each.translation.iter()));
    let exact = cell.iter().chain(symmetry).map(|number| number.to_bits());
    exact.chain(moments).fold(0, |hash, bits| mixed(hash ^ bits)) as i64
}

/// A step of SplitMix64. Its results are stored, so no library may change it.
fn mixed(value: u64) -> u64 {
    let value = value.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let value = (value ^ (value >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let value = (value ^ (value >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    value ^ (value >> 31)
}

impl PointGroup {
    fn of(group: &Group) -> Self {
        let (mut order, mut types, mut centrings) = (0, 0, 0);
        for operator in group.operators() {
            let trace = operator.rotation.trace().round() as i64;
            let code = 2 * trace + i64::from(operator.rotation.determinant() < 0.0);
            order += 1;
            types += mixed(code as u64) % 251;
            centrings += u64::from(trace == 3);
        }
        Self { order: (order / centrings.max(1)) as u8, types: (types / centrings.max(1)) as u8 }
    }

    /// One crystal can be described in a group and in its subgroup, but hardly in two groups of one order.
    pub(super) fn admits(self, other: Self) -> bool {
        self.order != other.order || self.types == other.types
    }
}

/// A hash of each atom's surroundings. H atoms and metals are left out of those, since files place them least alike.
fn environments(graph: &Graph) -> Vec<u64> {
    let counts =
        |&&atom: &&usize| graph.element(atom) != Element::H && !graph.element(atom).is_metal();
    let mut hashes = Vec::from_iter(graph.elements().iter().map(|it| mixed(it.number().into())));
    for _ in 0..ENVIRONMENT_BONDS {
        let widened = |atom: usize| {
            let around = graph.neighbours(atom).iter().filter(counts);
            mixed(around.fold(mixed(hashes[atom]), |sum, &other| sum.wrapping_add(hashes[other])))
        };
        hashes = Vec::from_iter((0..graph.atom_count()).map(widened));
    }
    hashes
}

/// Every atom of the cell's major part but H, by its environment.
fn sublattices(
    crystal: &Crystal<'_>,
    packing: &Packing,
    lattice: &Lattice,
) -> BTreeMap<u64, Sublattice> {
    let mut all = BTreeMap::<u64, Sublattice>::new();
    let mut is_taken = vec![false; crystal.sites.len()];
    for component in &packing.components {
        let environments = environments(&component.conformer.graph);
        for (&index, &environment) in component.sites.iter().zip(&environments) {
            let site = &crystal.sites[index];
            if site.nuclide.element() == Element::H || std::mem::replace(&mut is_taken[index], true)
            {
                continue;
            }
            let atoms = all.entry(environment).or_default();
            let alike = environments.iter().filter(|&&other| other == environment).count();
            atoms.in_molecule = atoms.in_molecule.max(alike);
            let first = atoms.positions.len();
            for operator in packing.group.operators() {
                let image = Fractional(operator.apply(&site.position.0));
                let image = lattice.to_fractional * lattice.place(image);
                if !is_among(image, &atoms.positions[first..], SAME_ATOM_A, lattice) {
                    atoms.positions.push(image);
                }
            }
            let images = atoms.positions.len() - first;
            atoms.sites.extend(atoms.positions.get(first).map(|&position| (position, images)));
        }
    }
    all
}

fn is_among(at: Vector3<f64>, others: &[Vector3<f64>], within_a: f64, lattice: &Lattice) -> bool {
    others.iter().any(|other| {
        let offset = (other - at).map(|x| x - x.round());
        (lattice.edges_a * offset).norm_squared() < within_a * within_a
    })
}

/// How many primitive cells the stated one holds. This tells a superstructure from the packing that it modulates.
fn primitive_cells(
    sublattices: &[(u64, Sublattice)],
    lattice: &Lattice,
    budget: &mut usize,
) -> Option<usize> {
    let all = || sublattices.iter().map(|each| &each.1.positions);
    let (origin, others) = all().min_by_key(|positions| positions.len())?.split_first()?;
    let mut count = 1;
    'translations: for translation in others.iter().map(|other| other - origin) {
        for positions in all() {
            for position in positions {
                *budget = budget.checked_sub(positions.len())?;
                if !is_among(position + translation, positions, SAME_PLACE_A, lattice) {
                    continue 'translations;
                }
            }
        }
        count += 1;
    }
    Some(count)
}

impl Sublattice {
    /// The mean distance to the first, second and further neighbours, in mean spacings of the molecules.
    /// Where a molecule has several of these atoms, so many neighbours count as one.
    fn mean_distances(&self, lattice: &Lattice, budget: &mut usize) -> Option<[f64; NEIGHBOURS]> {
        let molecules = self.positions.len() as f64 / self.in_molecule as f64;
        let spacing_a = (lattice.edges_a.determinant().abs() / molecules).cbrt();
        let wanted = 1 + NEIGHBOURS * self.in_molecule;
        let (mut means, mut squares_a2) = ([0.0; NEIGHBOURS], Vec::new());
        for &(centre, images) in &self.sites {
            // This holds 20 molecules on average.
            let mut reach_a = 1.7 * spacing_a;
            squares_a2.clear();
            while squares_a2.len() < wanted {
                self.find_within(centre, reach_a, lattice, budget, &mut squares_a2)?;
                reach_a *= 1.25;
            }
            squares_a2.sort_unstable_by(f64::total_cmp);
            let weight = images as f64 / (self.positions.len() * self.in_molecule) as f64;
            // The nearest is the atom itself.
            for (place, square_a2) in squares_a2[1..wanted].iter().enumerate() {
                means[place / self.in_molecule] += weight * square_a2.sqrt() / spacing_a;
            }
        }
        Some(means)
    }

    /// Replaces `squares_a2` with the squared distances of all atoms within reach, in any cell.
    fn find_within(
        &self,
        centre: Vector3<f64>,
        reach_a: f64,
        lattice: &Lattice,
        budget: &mut usize,
        squares_a2: &mut Vec<f64>,
    ) -> Option<()> {
        squares_a2.clear();
        let reach = [0, 1, 2].map(|axis| reach_a * lattice.to_fractional.row(axis).norm());
        for offset in self.positions.iter().map(|position| position - centre) {
            let [along_a, along_b, along_c] = [0, 1, 2].map(|axis| {
                (-reach[axis] - offset[axis]).ceil() as i32
                    ..(reach[axis] - offset[axis] + 1.0).floor() as i32
            });
            *budget = budget.checked_sub(1 + along_a.len() * along_b.len() * along_c.len())?;
            for c in along_c {
                for b in along_b.clone() {
                    for a in along_a.clone() {
                        let shift = Vector3::new(f64::from(a), f64::from(b), f64::from(c));
                        let square_a2 = (lattice.edges_a * (offset + shift)).norm_squared();
                        if square_a2 <= reach_a * reach_a {
                            squares_a2.push(square_a2);
                        }
                    }
                }
            }
        }
        Some(())
    }
}
