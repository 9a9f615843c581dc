//! Follows bonds outward from a site, through symmetry and across cell faces.

use std::collections::VecDeque;

use nalgebra::Vector3;
use smallvec::SmallVec;

use super::contacts::{Contact, Contacts, SAME_ATOM_A};
use super::packing::{LatticeBond, is_hydrogen};
use super::{Cell, Component, Fractional, Site};
use crate::molecule::{Conformer, Graph};
use crate::symmetry::{Group, Operator};

/// The initial capacity for the atoms of a molecule.
const USUAL_ATOMS: usize = 64;

pub(super) struct MoleculeBuilder<'a> {
    pub cell: &'a Cell,
    pub sites: &'a [Site<'a>],
    pub group: &'a Group,
    pub contacts: &'a Contacts,
    /// For each site, the atoms of its component that are images of it.
    pub atoms_of: Vec<SmallVec<[usize; 2]>>,
}

/// A component as far as it has been followed.
struct Growing {
    graph: Graph,
    /// Each atom is its site moved by an operator, lattice translation included, to a position.
    atoms: Vec<(usize, Operator, Vector3<f64>)>,
    lattice_bonds: Vec<LatticeBond>,
}

impl MoleculeBuilder<'_> {
    /// A bond to a metal is followed only when no other is left, so a polymer's repeat has whole ligands.
    pub fn grow(&mut self, seed: usize) -> Component {
        let (sites, contacts) = (self.sites, self.contacts);
        let room = sites.len().min(USUAL_ATOMS);
        let mut part = Growing {
            graph: Graph::with_capacity(room),
            atoms: Vec::with_capacity(room),
            lattice_bonds: Vec::new(),
        };
        part.graph.add_atom(sites[seed].nuclide.element());
        part.atoms.push((seed, Operator::IDENTITY, sites[seed].position.0));
        self.atoms_of[seed].push(0);
        let is_metal = |site: usize| sites[site].nuclide.element().is_metal();
        let (mut next, mut metal_bonds) = (0, VecDeque::new());
        loop {
            if let Some(&(site, ..)) = part.atoms.get(next) {
                let is_leaf = next > 0 && is_hydrogen(&sites[site]);
                for contact in if is_leaf { &[] } else { contacts.of(site) } {
                    match is_metal(site) || is_metal(contact.site()) {
                        true => metal_bonds.push_back((next, contact)),
                        false => self.follow(&mut part, next, contact),
                    }
                }
                next += 1;
            } else if let Some((atom, contact)) = metal_bonds.pop_front() {
                self.follow(&mut part, atom, contact);
            } else {
                break;
            }
        }
        let Growing { graph, atoms, lattice_bonds } = part;
        let positions_a =
            atoms.iter().map(|atom| self.cell.cartesian(Fractional(atom.2))).collect();
        let sites = atoms.iter().map(|atom| atom.0).collect();
        Component { conformer: Conformer { graph, positions_a }, sites, copies: 1.0, lattice_bonds }
    }

    /// Adds a bond of the atom `from`, and the atom at its other end if that is new.
    fn follow(&mut self, part: &mut Growing, from: usize, contact: &Contact) {
        let Growing { graph, atoms, lattice_bonds } = part;
        let operator = atoms[from].1;
        let (other, position) =
            (&self.sites[contact.site()], operator.apply(&contact.image.position));
        let known = self.atoms_of[contact.site()].iter().find_map(|&atom| {
            let difference =
                position - atoms.get(atom).filter(|known| known.0 == contact.site())?.2;
            let is_same = |gap| self.cell.length_squared_a2(gap) < SAME_ATOM_A.powi(2);
            let is_here = is_same(difference);
            (is_here || is_same(difference - difference.map(f64::round)))
                .then_some((atom, !is_here))
        });
        match known {
            Some(_) if is_hydrogen(other) => {}
            Some((atom, is_in_another_cell)) => {
                if is_in_another_cell {
                    lattice_bonds
                        .push(LatticeBond { atoms: [from, atom], far_end: Fractional(position) });
                }
                graph.add_bond(from, atom);
            }
            // A site has no more images than operators; only rounding could seem to find more.
            None if self.atoms_of[contact.site()].len() >= self.group.operators().len() => {}
            None => {
                let rotation = match contact.image.operator as usize {
                    0 => operator.rotation,
                    index => operator.rotation * self.group.operators()[index].rotation,
                };
                let translation = position - rotation * other.position.0;
                atoms.push((contact.site(), Operator { rotation, translation }, position));
                let atom = graph.add_atom(other.nuclide.element());
                self.atoms_of[contact.site()].push(atom);
                graph.add_bond(from, atom);
            }
        }
    }
}
