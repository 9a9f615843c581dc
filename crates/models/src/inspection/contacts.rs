//! Contacts between atoms that are not bonded: those that are too close, and weak hydrogen bonds.

use chem::crystal::{Component, NearbyAtom, Packing, SAME_ATOM_A, Surroundings};
use chem::element::Element;
use chem::molecule::Graph;

use crate::packing::{Donor, van_der_waals_radius_a as radius_a};

/// How far two van der Waals spheres may overlap. Short hydrogen bonds and cyclophanes reach 0.65 A.
const OVERLAP_A: f64 = 0.7;

/// The same for an H and a heavier atom. An O-H that points at a carbon reaches 0.85 A.
const HYDROGEN_OVERLAP_A: f64 = 0.9;

/// Atoms up to this many bonds apart are held where they are by those bonds.
const FIXING_BONDS: usize = 3;

/// The longest H...A, and the least angle at H, of a weak hydrogen bond.
const WEAK_BOND_A: f64 = 2.9;
const WEAK_BOND_DEG: f64 = 110.0;

/// Two sites, the lower first.
pub(super) struct Contact {
    pub sites: [usize; 2],
    pub distance_a: f64,
    /// The least that their elements allow.
    pub least_a: f64,
}

/// The contacts between whole sites that are too close, the worst first.
pub(super) fn too_close(packing: &Packing, surroundings: &Surroundings<'_>) -> Vec<Contact> {
    let is_whole = |site: usize| packing.partial_sites.binary_search(&site).is_err();
    let elements = packing.contents.iter().map(|(element, _)| element);
    let widest_a = elements.filter(|it| !it.is_metal()).map(radius_a).fold(0.0, f64::max);
    let mut found = Vec::new();
    for component in &packing.components {
        let graph = &component.conformer.graph;
        for (atom, &site) in component.sites.iter().enumerate().filter(|it| is_whole(*it.1)) {
            let centre_a = component.conformer.positions_a[atom];
            let reach_a = radius_a(graph.element(atom)) + widest_a - OVERLAP_A;
            let mut fixed = None;
            for other in surroundings.within(centre_a, reach_a) {
                let distance_a = (other.position_a - centre_a).norm();
                if site <= other.site
                    && is_whole(other.site)
                    && let Some(least_a) =
                        least_distance_a((graph, atom), (other.graph, other.atom))
                    && distance_a < least_a
                    && !is_among(&other, component, fixed.get_or_insert_with(|| near(graph, atom)))
                {
                    found.push(Contact { sites: [site, other.site], distance_a, least_a });
                }
            }
        }
    }
    let overlap_a = |contact: &Contact| contact.least_a - contact.distance_a;
    found.sort_by(|a, b| a.sites.cmp(&b.sites).then(overlap_a(b).total_cmp(&overlap_a(a))));
    found.dedup_by_key(|contact| contact.sites);
    found.sort_by(|a, b| overlap_a(b).total_cmp(&overlap_a(a)));
    found
}

/// Whether the H points at a pi system or a distant heteroatom. Most donors of sound crystals that
/// form no ordinary hydrogen bond do.
pub(super) fn has_weak_acceptor(
    Donor { donor, hydrogen }: Donor,
    packing: &Packing,
    surroundings: &Surroundings<'_>,
) -> bool {
    let places_a = packing.components.iter().find_map(|Component { conformer, sites, .. }| {
        let atom = sites.iter().position(|&site| site == hydrogen)?;
        let parent = *conformer.graph.neighbours(atom).iter().find(|&&it| sites[it] == donor)?;
        Some([parent, atom].map(|atom| conformer.positions_a[atom]))
    });
    let Some([donor_a, hydrogen_a]) = places_a else { return false };
    surroundings.within(hydrogen_a, WEAK_BOND_A).iter().any(|other| {
        let can_accept = match other.graph.element(other.atom) {
            Element::H => false,
            Element::C => other.graph.degree(other.atom) < 4,
            element => !element.is_metal(),
        };
        let angle = (donor_a - hydrogen_a).angle(&(other.position_a - hydrogen_a));
        can_accept && angle.to_degrees() > WEAK_BOND_DEG
    })
}

/// `None` for atoms that can attract each other down to the length of a bond.
fn least_distance_a(first: (&Graph, usize), second: (&Graph, usize)) -> Option<f64> {
    let mut pair = [first, second];
    pair.sort_by_key(|(graph, atom)| graph.element(*atom));
    let [light, heavy] = pair.map(|(graph, atom)| graph.element(atom));
    let (graph, atom) = pair[0];
    let overlap_a = match (light, heavy) {
        _ if light.is_metal() || heavy.is_metal() => return None,
        (Element::H, Element::H) => OVERLAP_A,
        (Element::H, Element::C) => HYDROGEN_OVERLAP_A,
        // A hydrogen bond is judged by its donor and acceptor.
        (Element::H, _) if graph.count_neighbours(atom, Element::C) == 0 => return None,
        (Element::H, _) => HYDROGEN_OVERLAP_A,
        (Element::C, _) => OVERLAP_A,
        // Dative, halogen and chalcogen bonds.
        _ if light == Element::B || (heavy > Element::F && heavy != Element::CL) => return None,
        _ => OVERLAP_A,
    };
    Some(radius_a(light) + radius_a(heavy) - overlap_a)
}

/// An atom and those within [`FIXING_BONDS`] of it.
fn near(graph: &Graph, atom: usize) -> Vec<usize> {
    let (mut atoms, mut start) = (vec![atom], 0);
    for _ in 0..FIXING_BONDS {
        for index in std::mem::replace(&mut start, atoms.len())..atoms.len() {
            for other in graph.neighbours(atoms[index]) {
                if !atoms.contains(other) {
                    atoms.push(*other);
                }
            }
        }
    }
    atoms
}

/// The atoms of a polymer may be listed in another cell, so there any image of theirs counts.
fn is_among(other: &NearbyAtom<'_>, component: &Component, atoms: &[usize]) -> bool {
    atoms.iter().any(|&atom| {
        let gap_a = component.conformer.positions_a[atom] - other.position_a;
        component.sites[atom] == other.site
            && (component.is_polymer() || gap_a.norm() < SAME_ATOM_A)
    })
}
