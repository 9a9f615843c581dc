//! The contacts of each site. Its symmetry images have the same ones, so each site is searched once.

use std::ops::Range;

use super::grid::{Grid, Image};
use super::{Cell, Fractional, Site, Unusable};
use crate::element::Element;
use crate::molecule::{Bonding, Formula, Neighbour, overlap_limit_a, reach_a};
use crate::symmetry::Group;

/// Images of one site this close are one atom on a symmetry element, with rounded coordinates.
pub const SAME_ATOM_A: f64 = 0.3;

/// A site this close to an image of another of its kind is a listed symmetry copy.
pub(super) const LISTED_COPY_A: f64 = 0.1;

/// Two half H atoms this close on one atom are alternatives, as on a methyl group that turns.
const TURNED_HYDROGEN_A: f64 = 1.2;

/// Limits on the atoms of a cell and on the search among them. A real crystal uses a small part of each.
const MAX_IMAGES: usize = 1_000_000;
const MAX_DISTANCES: usize = 50_000_000;
const MAX_CONTACTS: usize = 1_000_000;

/// An image near a site.
#[derive(Clone, Copy)]
pub(super) struct Contact {
    pub image: Image,
    pub distance_a: f64,
}

impl Contact {
    pub fn site(&self) -> usize {
        self.image.site as usize
    }
}

/// Two sites that cannot both be there.
#[derive(Clone, Copy, Debug)]
pub struct Overlap {
    /// Indices into the crystal's sites.
    pub sites: [usize; 2],
    /// How far apart they are.
    pub distance_a: f64,
}

#[derive(Clone)]
pub(super) struct Contacts {
    contacts: Vec<Contact>,
    ranges: Vec<Range<usize>>,
    /// For each site, how many operators leave it in place.
    pub site_orders: Vec<usize>,
    /// For each site, whether it only repeats an earlier one.
    pub is_copy: Vec<bool>,
}

impl Contacts {
    pub fn find(cell: &Cell, sites: &[Site<'_>], group: &Group) -> Result<Self, Unusable> {
        if sites.len() * group.operators().len() > MAX_IMAGES {
            return Err(Unusable::TooManyAtoms(MAX_IMAGES));
        }
        let grid = Grid::new(cell, sites, group);
        let elements: Vec<Element> = sites.iter().map(|site| site.nuclide.element()).collect();
        let formula: Formula = elements.iter().copied().collect();
        let widest = |own| formula.iter().map(|(other, _)| reach_a(own, other)).fold(0.0, f64::max);
        let mut widest_a = [0.0; Element::COUNT + 1];
        formula.iter().for_each(|(own, _)| widest_a[usize::from(own.number())] = widest(own));
        let mut found = Self {
            contacts: Vec::with_capacity(3 * sites.len()),
            ranges: Vec::with_capacity(sites.len()),
            site_orders: vec![0; sites.len()],
            is_copy: vec![false; sites.len()],
        };
        let mut distances = 0;
        for (index, site) in sites.iter().enumerate() {
            let start = found.contacts.len();
            let radius_a = widest_a[usize::from(elements[index].number())];
            distances += grid.around(site.position.0, radius_a, |image, distance_a2| {
                let (other, distance_a) = (image.site as usize, distance_a2.sqrt());
                if other == index && distance_a < SAME_ATOM_A {
                    found.site_orders[index] += 1;
                } else if other < index
                    && distance_a < LISTED_COPY_A
                    && repeats(site, &sites[other], image)
                {
                    found.is_copy[index] = true;
                } else if distance_a < reach_a(elements[index], elements[other]) {
                    found.contacts.push(Contact { image, distance_a });
                }
            });
            if found.is_copy[index] {
                found.contacts.truncate(start);
            }
            // So that the order of a molecule's atoms follows from the file, and not from the search.
            found.contacts[start..].sort_by_key(|each| (each.image.site, each.image.operator));
            found.ranges.push(start..found.contacts.len());
            if distances > MAX_DISTANCES || found.contacts.len() > MAX_CONTACTS {
                return Err(Unusable::Crowded);
            }
        }
        Ok(found)
    }

    pub fn of(&self, site: usize) -> &[Contact] {
        &self.contacts[self.ranges[site].clone()]
    }

    /// Keeps only the bonds among the sites that are `present`, and gives the first overlap among those.
    pub fn reduce_to_bonds(
        &mut self,
        cell: &Cell,
        sites: &[Site<'_>],
        present: &[bool],
    ) -> Option<Overlap> {
        let elements: Vec<Element> = sites.iter().map(|site| site.nuclide.element()).collect();
        let excludes_images = |site: &Site<'_>| {
            site.occupancy < 1.0
                && site.disorder_group.is_some_and(|group| group.excludes_its_images())
        };
        let is_half_hydrogen =
            |site: usize| elements[site] == Element::H && sites[site].occupancy == 0.5;
        // Of six places round a methyl carbon, two opposite ones would exclude the rest. So they are
        // tested in turn, outward from the first.
        for range in self.ranges.iter().filter(|range| range.len() > 4) {
            let around = &mut self.contacts[range.clone()];
            if let Some(&first) = around.iter().find(|each| is_half_hydrogen(each.site())) {
                let gap_a2 = |each: &Contact| match is_half_hydrogen(each.site()) {
                    true => cell.length_squared_a2(each.image.position - first.image.position),
                    false => -1.0,
                };
                around.sort_by(|a, b| gap_a2(a).total_cmp(&gap_a2(b)));
            }
        }
        self.retain(|site, contact, kept| {
            let is_within = |position, limit_a: f64| {
                cell.length_squared_a2(contact.image.position - position) < limit_a.powi(2)
            };
            let is_same_atom = |other: &Contact| {
                let are_halves = is_half_hydrogen(other.site()) && is_half_hydrogen(contact.site());
                (other.site() == contact.site() && is_within(other.image.position, SAME_ATOM_A))
                    || (are_halves && is_within(other.image.position, TURNED_HYDROGEN_A))
            };
            let other = &sites[contact.site()];
            let is_alternative = excludes_images(&sites[site])
                && excludes_images(other)
                && !is_within(other.position.0, SAME_ATOM_A);
            // No atom has this many neighbours. The bound keeps overlapping atoms from taking quadratic time.
            present[site]
                && present[contact.site()]
                && !is_alternative
                && kept.len() < 32
                && !kept.iter().any(is_same_atom)
        });
        let overlap = (0..sites.len()).find_map(|site| {
            let overlaps = |other: &&Contact| {
                other.distance_a < overlap_limit_a(elements[site], elements[other.site()])
            };
            let contact = self.of(site).iter().find(overlaps)?;
            Some(Overlap { sites: [site, contact.site()], distance_a: contact.distance_a })
        });

        let bonding = Bonding::new(&elements, |site| {
            self.of(site).iter().map(move |contact| Neighbour {
                atom: contact.site(),
                distance_a: contact.distance_a,
                arm_a: cell
                    .cartesian(Fractional(contact.image.position - sites[site].position.0))
                    .coords,
            })
        });
        self.retain(|site, contact, _| bonding.is_bond(site, contact.site(), contact.distance_a));
        overlap
    }

    /// Drops the contacts that `keep` refuses. It is given the site, the contact, and those of the site kept so far.
    fn retain(&mut self, keep: impl Fn(usize, &Contact, &[Contact]) -> bool) {
        for (site, range) in self.ranges.iter_mut().enumerate() {
            let mut end = range.start;
            for index in range.clone() {
                let contact = self.contacts[index];
                if keep(site, &contact, &self.contacts[range.start..end]) {
                    self.contacts[end] = contact;
                    end += 1;
                }
            }
            range.end = end;
        }
    }
}

/// Whether `site`, which lies on `image` of `earlier`, is the same atom. Partial sites may share a place.
fn repeats(site: &Site<'_>, earlier: &Site<'_>, image: Image) -> bool {
    site.nuclide == earlier.nuclide
        && site.is_marked_disordered == earlier.is_marked_disordered
        && site.occupancy == earlier.occupancy
        && (site.occupancy > 0.5 || image.operator != 0 || site.label == earlier.label)
}
