//! H atoms that can leave N, O or S with every valence still filled, as from a diamine to a diimine.
//!
//! Each atom that could take an H is scored by its bonds, its angle and the acceptors near it. Above 0
//! it looks as if it has one. The zero points lie between such atoms with and without H in about 1,000
//! crystals of the COD and the CSD. A score counts only if the H would make another closed shell.

use super::Species;
use chem::crystal::{NearbyAtom, Surroundings};
use chem::element::Element;
use chem::molecule::{Cartesian, Conformer, Lewis};

/// The scores of two atoms must add up to this, and that of one atom of a cation must reach it.
const LEAST_SCORE: f64 = 2.0;

/// The same for one bare atom of an anion, whose bonds are long even without an H.
const LEAST_SCORE_IN_ANION: f64 = 3.5;

/// What an acceptor at the distance of a hydrogen bond adds, with no H between.
const ACCEPTOR_SCORE: f64 = 3.0;

/// An H on N or O stays further than this from a metal ion.
const CLOSEST_METAL_A: f64 = 2.0;

/// The step in bond length that is worth one point.
const LENGTH_STEP_A: f64 = 0.015;

/// Bounds the pairs that are tried in a large molecule.
const MAX_CANDIDATES: usize = 8;

/// An atom that may lack an H.
pub(super) struct Vacancy {
    pub atom: usize,
    score: f64,
    /// Its shortest bond.
    pub bond_a: f64,
    /// The site of an acceptor with no H between, and how far it is.
    pub contact: Option<(usize, f64)>,
}

/// The one or two atoms that look as if they lack an H, and could take one. One alone would change
/// the charge.
pub(super) fn find(
    species: &Species<'_>,
    surroundings: &Surroundings<'_>,
    is_charge_sure: bool,
) -> Option<Vec<Vacancy>> {
    let conformer = &species.component.conformer;
    let mut found: Vec<Vacancy> = (0..conformer.graph.atom_count())
        .filter_map(|atom| Vacancy::at(conformer, atom, surroundings))
        .collect();
    found.sort_by(|a, b| b.score.total_cmp(&a.score));
    found.truncate(MAX_CANDIDATES);
    let singles =
        (0..found.len()).map(|a| vec![a]).filter(|_| species.charge() != 0 && !is_charge_sure);
    let pairs = (0..found.len()).flat_map(|b| (0..b).map(move |a| vec![a, b]));
    let looks_short = |chosen: &Vec<usize>| {
        let is_bare =
            |index: usize| conformer.graph.count_neighbours(found[index].atom, Element::H) == 0;
        let least = match chosen[..] {
            [only] if species.charge() < 0 && is_bare(only) => LEAST_SCORE_IN_ANION,
            _ => LEAST_SCORE,
        };
        chosen.iter().map(|&index| found[index].score).sum::<f64>() >= least
    };
    let closes_shell = |chosen: &Vec<usize>| {
        let mut graph = conformer.graph.clone();
        for &index in chosen {
            let hydrogen = graph.add_atom(Element::H);
            graph.add_bond(found[index].atom, hydrogen);
        }
        // Two molecules that each lack an H can pass for a pair of ions.
        let charge = species.charge() - species.charge().signum() * i32::from(chosen.len() == 1);
        Lewis::solve_with_charge(&graph, charge).is_ok_and(|lewis| lewis.unpaired().is_empty())
    };
    let chosen = singles.chain(pairs).filter(looks_short).find(closes_shell)?;
    let is_chosen = |(index, vacancy)| chosen.contains(&index).then_some(vacancy);
    Some(found.into_iter().enumerate().filter_map(is_chosen).collect())
}

/// Whether an atom looks as if it lacks an H, whatever the charge and the other atoms may be.
pub(super) fn is_evident(
    species: &Species<'_>,
    atom: usize,
    surroundings: &Surroundings<'_>,
) -> bool {
    Vacancy::at(&species.component.conformer, atom, surroundings)
        .is_some_and(|vacancy| vacancy.score >= LEAST_SCORE_IN_ANION)
}

impl Vacancy {
    fn at(conformer: &Conformer, atom: usize, surroundings: &Surroundings<'_>) -> Option<Self> {
        let (graph, centre_a) = (&conformer.graph, conformer.positions_a[atom]);
        let towards = |other: usize| (conformer.positions_a[other] - centre_a).normalize();
        let neighbours = graph.neighbours(atom);
        let (excess_a, angle_score, lone_pair) = match (graph.element(atom), neighbours) {
            (Element::N, &[a, b]) => {
                let ring = graph.ring_size(atom, a, 6);
                let has_hydrogen = graph.count_neighbours(atom, Element::H) > 0;
                // The length of C-N, the angle, and the step in the angle that is worth one point.
                let (middle_a, middle_deg, step_deg) = match ring {
                    Some(6) => (1.345, 121.0, 1.5),
                    Some(_) => (1.33, 108.5, 2.0),
                    None if has_hydrogen => (1.30, 120.0, f64::INFINITY),
                    None => (1.31, 120.0, 5.0),
                };
                let beyond_a = |other: usize| {
                    let offset_a = match graph.element(other) {
                        Element::H => return f64::INFINITY,
                        Element::C | Element::N => 0.0,
                        Element::O => -0.05,
                        _ => 0.28,
                    };
                    conformer.distance_a(atom, other) - middle_a - offset_a
                };
                let angle_deg = towards(a).angle(&towards(b)).to_degrees();
                let by_angle = (angle_deg - middle_deg) / step_deg;
                let lone_pair = -(towards(a) + towards(b)).try_normalize(0.5)?;
                (beyond_a(a).min(beyond_a(b)), by_angle, Some(lone_pair))
            }
            (element, &[other]) => {
                let middle_a = match (element, graph.element(other)) {
                    (Element::O, Element::C) => 1.275,
                    (Element::O, Element::N) => 1.325,
                    (Element::S, Element::C) => 1.73,
                    (Element::SE, Element::C) => 1.88,
                    _ => return None,
                };
                (conformer.distance_a(atom, other) - middle_a, 0.0, None)
            }
            _ => return None,
        };
        let by_shape = (excess_a / LENGTH_STEP_A).clamp(-6.0, 4.0) + angle_score.clamp(-2.5, 2.5);
        // A plain nitro or carbonyl O needs no search.
        if lone_pair.is_none() && by_shape < -ACCEPTOR_SCORE {
            return None;
        }
        let nearby = surroundings.within(centre_a, 3.5);
        let from_centre_a = |other: &NearbyAtom<'_>| (other.position_a - centre_a).norm();
        // The score of an H at a position: lowest beside another H or a metal, and highest towards an acceptor.
        let fit = |place_a: Cartesian| {
            let nearest = |is_wanted: &dyn Fn(&NearbyAtom<'_>) -> bool| {
                let wanted = nearby.iter().filter(|other| is_wanted(other));
                let spaced = wanted.map(|other| ((other.position_a - place_a).norm(), other));
                spaced.min_by(|a, b| a.0.total_cmp(&b.0))
            };
            let hydrogen = nearest(&|other| is_hydrogen(other) && from_centre_a(other) > 1.2);
            let acceptor = nearest(&|other| is_acceptor(other) && from_centre_a(other) > 2.4);
            let metal = nearest(&|other| other.graph.is_metal_ion());
            match (hydrogen, acceptor) {
                _ if metal.is_some_and(|(gap_a, _)| gap_a < CLOSEST_METAL_A) => (-4.0, None),
                (Some((gap_a, _)), _) if gap_a < 1.45 => (-4.0, None),
                (Some((gap_a, _)), _) if gap_a < 1.7 => (-2.0, None),
                (_, Some((gap_a, other))) if gap_a - radius_excess_a(other) < 2.45 => {
                    let share = ((2.55 - gap_a + radius_excess_a(other)) / 0.4).min(1.0);
                    (share * ACCEPTOR_SCORE, Some((other.site, from_centre_a(other))))
                }
                _ => (0.0, None),
            }
        };
        let (by_contact, contact) = match lone_pair {
            Some(direction) => fit(centre_a + direction),
            // A hydroxyl turns its H to an acceptor, and its hydrogen bonds are short.
            None => (nearby.iter())
                .filter(|other| is_acceptor(other))
                .filter(|other| {
                    (2.4..2.85 + radius_excess_a(other)).contains(&from_centre_a(other))
                })
                .map(|other| (other.position_a - centre_a).normalize())
                .filter(|way| {
                    (80.0..145.0).contains(&way.angle(&towards(neighbours[0])).to_degrees())
                })
                .map(|way| fit(centre_a + way))
                .fold((0.0, None), |best, next| if next.0 > best.0 { next } else { best }),
        };
        let heavy = neighbours.iter().filter(|&&other| graph.element(other) != Element::H);
        let bond_a = heavy.map(|&other| conformer.distance_a(atom, other)).reduce(f64::min)?;
        Some(Self { atom, score: by_shape + by_contact, bond_a, contact })
    }
}

fn is_hydrogen(other: &NearbyAtom<'_>) -> bool {
    other.graph.element(other.atom) == Element::H
}

fn is_acceptor(other: &NearbyAtom<'_>) -> bool {
    matches!(
        (other.graph.element(other.atom), other.graph.degree(other.atom)),
        (Element::N | Element::O, 0..=2)
            | (Element::S | Element::SE, 1)
            | (Element::F | Element::CL | Element::BR | Element::I, 0)
    )
}

/// How much longer a hydrogen bond to this acceptor is than one to N.
fn radius_excess_a(other: &NearbyAtom<'_>) -> f64 {
    let element = other.graph.element(other.atom);
    (element.covalent_radius_a() - Element::N.covalent_radius_a()).max(0.0)
}
