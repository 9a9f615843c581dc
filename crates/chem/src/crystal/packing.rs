//! The contents of the cell, and the whole molecules among them.

use smallvec::SmallVec;

use super::contacts::{Contacts, Overlap};
use super::major_part::MajorPart;
use super::molecule_builder::MoleculeBuilder;
use super::{Cell, Composition, Crystal, Fractional, Site, Unusable};
use crate::element::Element;
use crate::molecule::Conformer;
use crate::symmetry::Group;
use crate::units;

/// Occupancies are refined or rounded to about this.
const OCCUPANCY_TOLERANCE: f64 = 0.011;

/// A filled cell.
#[derive(Clone, Debug)]
pub struct Packing {
    pub cell: Cell,
    /// The symmetry that filled it.
    pub group: Group,
    /// The atoms in the cell, by occupancy. Sites that the CSD marks as disordered are left out.
    pub contents: Composition,
    /// One of each molecule that symmetry does not relate to another, from the major sites.
    pub components: Vec<Component>,
    /// Whether those are the crystal's molecules in their true numbers, as without disorder.
    pub has_clear_major_part: bool,
    /// The sites whose occupancy is not 1.
    pub partial_sites: Vec<usize>,
    /// The first two major sites that overlap.
    pub overlap: Option<Overlap>,
    /// An H that lies midway between two molecules and so belongs to neither.
    pub shared_hydrogen: Option<usize>,
    /// What had to be decided, for the record.
    pub notes: Vec<String>,
}

/// A whole molecule or ion, or one repeat of a polymer.
#[derive(Clone, Debug)]
pub struct Component {
    /// Its atoms and bonds.
    pub conformer: Conformer,
    /// For each atom, the site that it is an image of.
    pub sites: Vec<usize>,
    /// How many the cell holds.
    pub copies: f64,
    /// Where a polymer is cut to give one repeat. Each cut is listed from both of its ends.
    pub lattice_bonds: Vec<LatticeBond>,
}

/// A bond from one repeat of a polymer to another.
#[derive(Clone, Copy, Debug)]
pub struct LatticeBond {
    /// The atom of this repeat, and the one whose image it is bonded to.
    pub atoms: [usize; 2],
    /// Where that image lies.
    pub far_end: Fractional,
}

impl Component {
    /// Whether its bonds run on through the lattice.
    pub fn is_polymer(&self) -> bool {
        !self.lattice_bonds.is_empty()
    }

    /// The conformer with its X-H bonds at the lengths that the published method uses.
    pub fn normalised(&self) -> Conformer {
        let mut conformer = self.conformer.clone();
        conformer.normalise_hydrogens();
        conformer
    }
}

impl Packing {
    pub(super) fn new(crystal: &Crystal<'_>, cell: Cell, group: &Group) -> Result<Self, Unusable> {
        let sites = &crystal.sites;
        let mut contacts = Contacts::find(&cell, sites, group)?;
        let multiplicities: Vec<f64> = contacts
            .site_orders
            .iter()
            .map(|&order| group.operators().len() as f64 / order.max(1) as f64)
            .collect();
        let mut counted: Vec<usize> = (0..sites.len()).collect();
        counted.retain(|&site| !contacts.is_copy[site] && !sites[site].is_marked_disordered);
        let contents_with = |occupancies: &[f64]| {
            let mut contents = Composition::default();
            counted.iter().for_each(|&site| {
                contents.add(sites[site].nuclide, occupancies[site].min(1.0) * multiplicities[site])
            });
            contents
        };
        let occupancies = chemical_occupancies(crystal, &contacts.site_orders, |each| {
            contents_with(each).mass_g_mol()
        });
        let contents = contents_with(&occupancies);
        if !contents.mass_g_mol().is_normal() {
            return Err(Unusable::NoSites);
        }

        let major = MajorPart::select(crystal, &occupancies, &counted, &contacts);
        let overlap = contacts.reduce_to_bonds(&cell, sites, &major.present);
        let mut builder = MoleculeBuilder {
            cell: &cell,
            sites,
            group,
            contacts: &contacts,
            atoms_of: sites.iter().map(|_| SmallVec::new()).collect(),
        };
        let (mut components, mut shared_hydrogen) = (Vec::new(), None);
        // Molecules are grown from heavy atoms first, because the search does not pass through an H.
        let of_kind = |is_light: bool| {
            counted.iter().copied().filter(move |&site| is_hydrogen(&sites[site]) == is_light)
        };
        for seed in of_kind(false).chain(of_kind(true)) {
            // A partial H that is bonded to no atom is an alternative to one that is.
            let is_spare = is_hydrogen(&sites[seed]) && occupancies[seed] < 1.0;
            if major.present[seed] && !is_spare && builder.atoms_of[seed].is_empty() {
                let mut component = builder.grow(seed);
                let copies_by =
                    |site: usize| multiplicities[site] / builder.atoms_of[site].len() as f64;
                component.copies = copies_by(seed);
                let is_shared = |&site: &usize| {
                    is_hydrogen(&sites[site]) && copies_by(site) < 0.9 * component.copies
                };
                shared_hydrogen =
                    shared_hydrogen.or(component.sites.iter().copied().find(is_shared));
                components.push(component);
            }
        }
        let partial_sites: Vec<usize> =
            counted.into_iter().filter(|&site| occupancies[site] != 1.0).collect();
        let is_ordered =
            partial_sites.is_empty() && sites.iter().all(|site| !site.is_marked_disordered);
        let has_clear_major_part =
            is_ordered || major.settle(&mut components, &contents, group.operators().len());
        Ok(Self {
            cell,
            group: group.clone(),
            contents,
            components,
            has_clear_major_part,
            partial_sites,
            overlap,
            shared_hydrogen,
            notes: Vec::new(),
        })
    }

    /// The mass of the cell's contents over its volume.
    pub fn density_g_cm3(&self) -> f64 {
        units::density_g_cm3(self.contents.mass_g_mol(), self.cell.volume_a3())
    }

    /// An atom with more neighbours than it can bond, which only alternative sites explain, and its component.
    pub fn crowded_atom(&self) -> Option<(&Component, usize)> {
        self.components.iter().find_map(|component| {
            let graph = &component.conformer.graph;
            let is_crowded = |&atom: &usize| {
                let most = match graph.element(atom) {
                    Element::C | Element::N => 4,
                    Element::O => 3,
                    _ => return false,
                };
                // Carbon bonds to more in carboranes and to metals.
                graph.degree(atom) > most
                    && graph.neighbours(atom).iter().all(|&other| graph.element(other).is_chon())
            };
            Some((component, (0..graph.atom_count()).find(is_crowded)?))
        })
    }
}

pub(super) fn is_hydrogen(site: &Site<'_>) -> bool {
    site.nuclide.element() == Element::H
}

/// Some programs give a whole atom on a symmetry element the occupancy 1/order. Those become 1,
/// unless formula x Z shows that they really are partial.
fn chemical_occupancies(
    crystal: &Crystal<'_>,
    site_orders: &[usize],
    mass_g_mol: impl Fn(&[f64]) -> f64,
) -> Vec<f64> {
    let whole_if = |occupancy: f64, order: usize| {
        if (occupancy * order as f64 - 1.0).abs() < OCCUPANCY_TOLERANCE * order as f64 {
            1.0
        } else {
            occupancy
        }
    };
    let stated: Vec<f64> = crystal.sites.iter().map(|site| whole_if(site.occupancy, 1)).collect();
    if crystal.has_certain_occupancies {
        return stated;
    }
    let raised: Vec<f64> = stated
        .iter()
        .zip(site_orders)
        .map(|(&occupancy, &order)| whole_if(occupancy, order))
        .collect();
    let is_stated_closer = raised != stated
        && crystal.stated_cell_mass_g_mol().is_some_and(|expected_g_mol| {
            (mass_g_mol(&stated) - expected_g_mol).abs()
                < (mass_g_mol(&raised) - expected_g_mol).abs()
        });
    if is_stated_closer { stated } else { raised }
}
