//! How a crystal is packed: the share of its cell that atoms fill, its voids and its hydrogen bonds.
//!
//! docs/checking.md gives the definitions and the precision. Volumes are counted on a grid in the reduced cell.
//! On 60 crystals, 300 random points in each A^3 gave coefficients within 0.002, and voids within 0.6% of the cell.

mod hydrogen_bonds;
pub(crate) mod lattice;
mod mask;
mod neighbours;
mod probe;
mod radii;
mod summary;
#[cfg(test)]
mod tests;
mod voids;

pub use hydrogen_bonds::{Donor, HydrogenBond};
pub use probe::PROBE_RADIUS_A;
pub use radii::van_der_waals_radius_a;
pub use summary::{LabelledBond, PackingSummary};
pub use voids::{Extent, Void, WATER_VOLUME_A3};

use chem::crystal::{Crystal, Fractional, Packing};
use lattice::{Lattice, Sphere};
use mask::Mask;
use rustc_hash::{FxBuildHasher, FxHashSet};

/// A cube of 100 A. Hardly any crystal but a protein's has a larger cell.
const MAX_VOLUME_A3: f64 = 1e6;

/// Diamond has 0.18, and alternative sites seldom double a crystal's 0.1.
const MAX_SITES_PER_A3: f64 = 1.0;

/// The spacing of the points that are counted to find a volume.
const VOLUME_STEP_A: f64 = 0.25;

/// The packing of one crystal.
#[derive(Clone, Debug)]
pub struct PackingAnalysis {
    /// The share of the cell inside the van der Waals spheres of the major part.
    pub packing_coefficient: f64,
    /// The share of the cell that the probe can fill. Every site keeps it out, whatever its occupancy.
    pub void_percent: f64,
    /// Every void of the cell, symmetry images included, the largest first.
    pub voids: Vec<Void>,
    /// Those that the H atoms of the asymmetric unit form, in the major part.
    pub hydrogen_bonds: Vec<HydrogenBond>,
    /// Each N-H and O-H that forms none. Empty where disorder leaves the major part unclear.
    pub donors_without_acceptor: Vec<Donor>,
}

/// Why the packing is not analysed.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum Refusal {
    /// The cell is past the limit.
    #[error("the cell's volume of {0:.0} A^3 is above the limit of {MAX_VOLUME_A3} A^3")]
    TooLarge(f64),
    /// No crystal is this dense.
    #[error("the cell holds more than the limit of {MAX_SITES_PER_A3} atom in each A^3")]
    Crowded,
}

impl PackingAnalysis {
    /// `packing` is what the crystal's [`Crystal::pack`] gave.
    pub fn of(crystal: &Crystal<'_>, packing: &Packing) -> Result<Self, Refusal> {
        let (lattice, atoms) = atoms_in_cell(crystal, packing)?;
        let mut filled = Mask::new(&lattice, VOLUME_STEP_A);
        let major_sites = packing.components.iter().flat_map(|each| each.sites.iter().copied());
        filled.add(&spheres(crystal, packing, &lattice, major_sites));
        let voids = voids::find(&lattice, &atoms);
        let (hydrogen_bonds, donors_without_acceptor) = hydrogen_bonds::find(crystal, packing);
        Ok(Self {
            packing_coefficient: filled.share(),
            void_percent: percent_of_cell(&voids, packing),
            voids,
            hydrogen_bonds,
            donors_without_acceptor,
        })
    }
}

/// The voids alone, as [`PackingAnalysis::voids`].
pub fn voids(crystal: &Crystal<'_>, packing: &Packing) -> Result<Vec<Void>, Refusal> {
    let (lattice, atoms) = atoms_in_cell(crystal, packing)?;
    Ok(voids::find(&lattice, &atoms))
}

/// Whether a ball fits anywhere between the sites. It takes a small part of the time of [`voids`].
pub(crate) fn has_gap(
    crystal: &Crystal<'_>,
    packing: &Packing,
    radius_a: f64,
) -> Result<bool, Refusal> {
    let (lattice, atoms) = atoms_in_cell(crystal, packing)?;
    Ok(probe::fits(&lattice, &atoms, radius_a))
}

/// The share of the cell that these voids take.
pub fn percent_of_cell<'a>(voids: impl IntoIterator<Item = &'a Void>, packing: &Packing) -> f64 {
    let volume_a3 = voids.into_iter().fold(0.0, |sum, void| sum + void.volume_a3);
    100.0 * volume_a3 / packing.cell.volume_a3()
}

/// For a picture: places in the cell, about 1 A apart, where balls of [`PROBE_RADIUS_A`] fill the voids.
pub fn probe_centres(crystal: &Crystal<'_>, packing: &Packing) -> Result<Vec<Fractional>, Refusal> {
    let (lattice, atoms) = atoms_in_cell(crystal, packing)?;
    let mut cubes = FxHashSet::default();
    let balls = probe::balls(&lattice, &atoms).into_iter();
    let apart = balls.filter(|ball| cubes.insert(ball.centre_a.map(|x_a| x_a.floor() as i32)));
    Ok(apart.map(|ball| lattice.in_stated_cell(ball.centre_a)).collect())
}

/// The spheres of all sites, unless the cell is past a limit.
fn atoms_in_cell(
    crystal: &Crystal<'_>,
    packing: &Packing,
) -> Result<(Lattice, Vec<Sphere>), Refusal> {
    let volume_a3 = packing.cell.volume_a3();
    if volume_a3 > MAX_VOLUME_A3 {
        return Err(Refusal::TooLarge(volume_a3));
    }
    let lattice = Lattice::new(&packing.cell);
    let atoms = spheres(crystal, packing, &lattice, 0..crystal.sites.len());
    if atoms.len() as f64 > MAX_SITES_PER_A3 * volume_a3 {
        return Err(Refusal::Crowded);
    }
    Ok((lattice, atoms))
}

/// The van der Waals sphere of each image of these sites in the cell.
fn spheres(
    crystal: &Crystal<'_>,
    packing: &Packing,
    lattice: &Lattice,
    sites: impl Iterator<Item = usize>,
) -> Vec<Sphere> {
    let mut is_taken = vec![false; crystal.sites.len()];
    let usual = (crystal.sites.len() * packing.group.operators().len()).min(4096);
    let mut spheres = Vec::with_capacity(usual);
    let mut places = FxHashSet::with_capacity_and_hasher(usual, FxBuildHasher);
    for index in sites.filter(|&index| !std::mem::replace(&mut is_taken[index], true)) {
        let site = &crystal.sites[index];
        let element = site.nuclide.element();
        let radius_a = van_der_waals_radius_a(element);
        for operator in packing.group.operators() {
            let centre_a = lattice.place(Fractional(operator.apply(&site.position.0)));
            // An atom on a symmetry element is its own image.
            if places.insert((element, centre_a.map(|x_a| (x_a * 1e3) as i32))) {
                spheres.push(Sphere { centre_a, radius_a });
            }
        }
    }
    spheres
}
