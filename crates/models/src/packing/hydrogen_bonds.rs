//! Hydrogen bonds, by the distances and the angle that PLATON uses (Spek, Acta Cryst. D65, 148 (2009)).

use chem::crystal::{
    Component, Crystal, Fractional, NearbyAtom, Packing, SAME_ATOM_A, Surroundings,
};
use chem::element::Element;
use chem::molecule::Cartesian;
use chem::symmetry::Operator;
use smallvec::SmallVec;

use super::van_der_waals_radius_a as radius_a;

/// H...A is shorter than the sum of their van der Waals radii by at least this.
const HYDROGEN_OVERLAP_A: f64 = 0.12;

/// D...A exceeds the sum of their radii by at most this.
const DONOR_GAP_A: f64 = 0.5;

const MIN_ANGLE_DEG: f64 = 100.0;

/// The shortest hydrogen bond, in bifluoride, is 2.26 A. Closer atoms are alternative sites.
const MIN_DISTANCE_A: f64 = 2.2;

/// An N whose three bond angles add up to more is flat, and its lone pair is delocalised.
const FLAT_NITROGEN_DEG: f64 = 355.0;

/// D-H...A. The atoms are indices into the crystal's sites.
#[derive(Clone, Debug)]
pub struct HydrogenBond {
    /// D, at the place that the file lists.
    pub donor: usize,
    /// H.
    pub hydrogen: usize,
    /// A.
    pub acceptor: usize,
    /// Takes A from its listed place to this bond. It prints as `-x+1,y+1/2,-z`.
    pub symmetry: Operator,
    /// Where D, H and A stand.
    pub positions: [Fractional; 3],
    /// D...A.
    pub distance_a: f64,
    /// H...A.
    pub hydrogen_distance_a: f64,
    /// The angle at H.
    pub angle_deg: f64,
    /// Whether D and A are in one molecule. `None` if both belong to a polymer.
    pub intramolecular: Option<bool>,
}

/// D-H, as indices into the crystal's sites.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Donor {
    /// D.
    pub donor: usize,
    /// H.
    pub hydrogen: usize,
}

/// The bonds, and the N-H and O-H that form none, in the order of their H atoms in the file.
pub(super) fn find(crystal: &Crystal<'_>, packing: &Packing) -> (Vec<HydrogenBond>, Vec<Donor>) {
    let mut images = vec![Images::new(); crystal.sites.len()];
    for component in &packing.components {
        for (atom, &site) in component.sites.iter().enumerate() {
            images[site].push((component, atom));
        }
    }
    let (mut bonds, mut unbonded, mut search) = (Vec::new(), Vec::new(), None);
    for &(component, hydrogen) in images.iter().filter_map(|images| images.first()) {
        let graph = &component.conformer.graph;
        let (Element::H, &[donor]) = (graph.element(hydrogen), graph.neighbours(hydrogen)) else {
            continue;
        };
        if !matches!(graph.element(donor), Element::N | Element::O | Element::F | Element::S) {
            continue;
        }
        let search = search.get_or_insert_with(|| Search {
            crystal,
            packing,
            images: &images,
            surroundings: Surroundings::new(crystal, packing),
        });
        let mut found = search.bonds_of(component, donor, hydrogen);
        if found.is_empty()
            && packing.has_clear_major_part
            && matches!(graph.element(donor), Element::N | Element::O)
        {
            let (donor, hydrogen) = (component.sites[donor], component.sites[hydrogen]);
            unbonded.push(Donor { donor, hydrogen });
        }
        found.sort_by(|a, b| a.hydrogen_distance_a.total_cmp(&b.hydrogen_distance_a));
        bonds.append(&mut found);
    }
    (bonds, unbonded)
}

/// The atoms of the components that are images of one site.
type Images<'a> = SmallVec<[(&'a Component, usize); 1]>;

struct Search<'a, 'b> {
    crystal: &'b Crystal<'b>,
    packing: &'a Packing,
    images: &'b [Images<'a>],
    surroundings: Surroundings<'a>,
}

impl Search<'_, '_> {
    /// The bonds of one H. It and its donor are atoms of the component.
    fn bonds_of(&self, component: &Component, donor: usize, hydrogen: usize) -> Vec<HydrogenBond> {
        let [donor_a, hydrogen_a] = [donor, hydrogen].map(|at| component.conformer.positions_a[at]);
        let donor_radius_a = radius_a(component.conformer.graph.element(donor));
        let reach_a = |acceptor| radius_a(Element::H) + radius_a(acceptor) - HYDROGEN_OVERLAP_A;
        let angle_deg =
            |to_a: Cartesian| (donor_a - hydrogen_a).angle(&(to_a - hydrogen_a)).to_degrees();
        let mut acceptors: Vec<NearbyAtom<'_>> = Vec::new();
        for other in self.surroundings.within(hydrogen_a, reach_a(Element::I)) {
            let element = other.graph.element(other.atom);
            let distances_a = MIN_DISTANCE_A..donor_radius_a + radius_a(element) + DONOR_GAP_A;
            let is_other = |known: &NearbyAtom<'_>| {
                known.site == other.site && is_same_place(known.position_a, other.position_a)
            };
            if self.has_lone_pair(other.site)
                && (other.position_a - hydrogen_a).norm() < reach_a(element)
                && distances_a.contains(&(other.position_a - donor_a).norm())
                && angle_deg(other.position_a) > MIN_ANGLE_DEG
                && !acceptors.iter().any(is_other)
            {
                acceptors.push(other);
            }
        }
        // The component may hold an image of the donor, and a bond is told from the listed place.
        let [donor, hydrogen] = [donor, hydrogen].map(|atom| component.sites[atom]);
        let to_fractional = self.packing.cell.to_fractional_matrix();
        let fractional = |position_a: Cartesian| Fractional(to_fractional * position_a.coords);
        let back = self.operator_to(donor, fractional(donor_a)).inverse();
        let bond = |acceptor: NearbyAtom<'_>| {
            let positions = [donor_a, hydrogen_a, acceptor.position_a]
                .map(|position_a| Fractional(back.apply(&fractional(position_a).0)));
            HydrogenBond {
                donor,
                hydrogen,
                acceptor: acceptor.site,
                symmetry: self.operator_to(acceptor.site, positions[2]),
                positions,
                distance_a: (acceptor.position_a - donor_a).norm(),
                hydrogen_distance_a: (acceptor.position_a - hydrogen_a).norm(),
                angle_deg: angle_deg(acceptor.position_a),
                intramolecular: self.is_in(component, &acceptor),
            }
        };
        acceptors.into_iter().map(bond).collect()
    }

    /// Whether an atom is one of the component's own. That of a polymer may be in another repeat.
    fn is_in(&self, component: &Component, other: &NearbyAtom<'_>) -> Option<bool> {
        let mut own = self.images[other.site].iter().filter(|it| std::ptr::eq(it.0, component));
        let is_there =
            |atom| is_same_place(component.conformer.positions_a[atom], other.position_a);
        match component.is_polymer() {
            true => own.next().is_none().then_some(false),
            false => Some(own.any(|&(_, atom)| is_there(atom))),
        }
    }

    /// Whether a site is N, O, S, Se or a halogen with a lone pair to offer.
    fn has_lone_pair(&self, site: usize) -> bool {
        let Some(&(component, atom)) = self.images[site].first() else { return false };
        let (graph, positions_a) = (&component.conformer.graph, &component.conformer.positions_a);
        let bonded = graph.neighbours(atom).iter().filter(|&&it| !graph.element(it).is_metal());
        match (graph.element(atom), bonded.count()) {
            (Element::N, 3) => {
                let arm_a = |other: usize| self.arm_a(positions_a[atom], positions_a[other]);
                let &[a, b, c] = graph.neighbours(atom) else { return false };
                let angles = [(a, b), (b, c), (c, a)].map(|(a, b)| arm_a(a).angle(&arm_a(b)));
                angles.iter().sum::<f64>().to_degrees() < FLAT_NITROGEN_DEG
            }
            (Element::N | Element::O | Element::S | Element::SE, bonds) => bonds < 3,
            (Element::F | Element::CL | Element::BR | Element::I, bonds) => bonds < 2,
            _ => false,
        }
    }

    /// A bond as a vector. In a polymer its far atom may be listed in another cell.
    fn arm_a(&self, from_a: Cartesian, to_a: Cartesian) -> nalgebra::Vector3<f64> {
        let cell = &self.packing.cell;
        let arm = cell.to_fractional_matrix() * (to_a - from_a);
        let nearest_a = cell.cartesian(Fractional(arm - arm.map(f64::round))).coords;
        std::cmp::min_by(to_a - from_a, nearest_a, |a, b| a.norm().total_cmp(&b.norm()))
    }

    /// The first operator, with its lattice translation, that takes a site to one of its images.
    fn operator_to(&self, site: usize, image: Fractional) -> Operator {
        let (cell, listed) = (&self.packing.cell, self.crystal.sites[site].position.0);
        let moved = |operator: &Operator| {
            let gap = image.0 - operator.apply(&listed);
            let cells = gap.map(f64::round);
            let miss_a = cell.cartesian(Fractional(gap - cells)).coords.norm();
            let translation = operator.translation + cells;
            (miss_a < SAME_ATOM_A).then_some(Operator { translation, ..*operator })
        };
        self.packing.group.operators().iter().find_map(moved).unwrap_or(Operator::IDENTITY)
    }
}

fn is_same_place(a: Cartesian, b: Cartesian) -> bool {
    (a - b).norm() < SAME_ATOM_A
}
