//! Where the atoms of a structural formula stand. Rings that cannot lie flat, as in a cage, are drawn in projection.

use anyhow::{Result, anyhow};
use chem::element::Element;
use chem::molecule::Graph;
use cosmolkit::{Coordinate2DParams, Molecule};
use nalgebra::Vector3;

use super::view::{crowding, views};

/// The toolkit's bonds are 1.5 units long. One that stretches past this, or two ring atoms that
/// come this close, show rings that are folded onto each other.
const LONGEST_BOND_UNITS: f64 = 3.0;
const CLOSEST_ATOMS_UNITS: f64 = 0.4;

/// A cage is built with longer bonds, since the projection shortens them.
const CAGE_BOND_UNITS: f64 = 2.3;

/// Paths bend, so the distance between two atoms grows as this power of the bonds between them.
const PATH_EXPONENT: f64 = 0.75;
const SWEEPS: usize = 80;

/// How many views of a cage get their substituents laid out.
const VIEWS_TRIED: usize = 12;

/// A flat layout with more crowding than this, as from one atom on a bond, is tried again so many times.
const TOLERATED_CROWDING: f64 = 0.15;
const RESHUFFLES: i32 = 3;

/// A larger molecule would take seconds for those, so it gets one layout, and one view if it has a cage.
const MAX_ATOMS_TO_SEARCH: usize = 60;

/// Two bonds that span this share of their lengths meet at over 157 degrees.
const STRAIGHT_SHARE: f64 = 0.98;
const STRAIGHT_ANGLE_FAULT: f64 = 0.05;

/// The molecule with a place on the page for each atom.
pub(super) fn laid_out(molecule: &Molecule) -> Result<Molecule> {
    let flat = molecule.with_2d_coordinates().map_err(|error| anyhow!("{error}"))?;
    let ends = flat.bonds().iter().map(|bond| [bond.begin().index(), bond.end().index()]);
    let bonds = Vec::from_iter(ends);
    let mut graph = Graph::new(vec![Element::C; flat.num_atoms()]);
    bonds.iter().for_each(|&[a, b]| graph.add_bond(a, b));
    let fault = |layout: &Molecule| fault(points(layout), &graph, &bonds);
    let cage = cage_atoms(&graph, points(&flat));
    let is_small = flat.num_atoms() <= MAX_ATOMS_TO_SEARCH;
    let trials = if !cage.is_empty() {
        let mut all = projections(&cage, &graph, &bonds);
        all.truncate(if is_small { VIEWS_TRIED } else { 1 });
        all
    } else if is_small && crowding(points(&flat), &bonds) > TOLERATED_CROWDING {
        (1..=RESHUFFLES).map(reshuffled).collect()
    } else {
        return Ok(flat);
    };
    let layouts = trials.iter().filter_map(|it| molecule.with_2d_coordinates_with_params(it).ok());
    let faithful = layouts.filter(|layout| cis_bonds(layout) == cis_bonds(&flat));
    let rated = faithful.map(|layout| (fault(&layout), layout));
    let best = rated.min_by(|a, b| a.0.total_cmp(&b.0)).filter(|best| best.0 < fault(&flat));
    Ok(best.map_or(flat, |best| best.1))
}

/// Settings that hold the atoms of a cage in each of its views, the clearest first.
fn projections(cage: &[usize], graph: &Graph, bonds: &[[usize; 2]]) -> Vec<Coordinate2DParams> {
    let place = |atom: usize| cage.iter().position(|&other| other == atom);
    let cage_bonds =
        Vec::from_iter(bonds.iter().filter_map(|&[a, b]| Some([place(a)?, place(b)?])));
    let holding = |view: Vec<Vector3<f64>>| {
        let fixed = cage.iter().zip(view).map(|(&atom, at)| (atom, [at.x, at.y]));
        Coordinate2DParams { coordinate_map: fixed.collect(), ..Default::default() }
    };
    views(&in_space(graph, cage), &cage_bonds).into_iter().map(holding).collect()
}

/// Settings that flip single bonds at random, in search of more room.
fn reshuffled(sample_seed: i32) -> Coordinate2DParams {
    Coordinate2DParams {
        samples: 40,
        flips_per_sample: 3,
        sample_seed,
        permute_degree_four: true,
        ..Default::default()
    }
}

/// How hard a layout is to read: its crowding, its stretched bonds, and its straight angles, which hide an atom or garble a double bond.
fn fault(points: &[[f64; 2]], graph: &Graph, bonds: &[[usize; 2]]) -> f64 {
    let gap = |a: usize, b: usize| distance(points[a], points[b]);
    let mut sum = crowding(points, bonds);
    for &[a, b] in bonds {
        sum += (gap(a, b) - LONGEST_BOND_UNITS).max(0.0);
        for (end, apex) in [(a, b), (b, a)] {
            let is_straight = |&&other: &&usize| {
                gap(end, other) > STRAIGHT_SHARE * (gap(end, apex) + gap(apex, other))
            };
            sum += STRAIGHT_ANGLE_FAULT
                * graph.neighbours(apex).iter().filter(is_straight).count() as f64;
        }
    }
    sum
}

pub(super) fn points(layout: &Molecule) -> &[[f64; 2]] {
    layout.coordinates_2d().unwrap_or_default()
}

fn distance([x, y]: [f64; 2], [u, v]: [f64; 2]) -> f64 {
    (x - u).hypot(y - v)
}

/// For each double bond with a configuration, whether the two atoms that define it are drawn on one side.
fn cis_bonds(layout: &Molecule) -> Vec<bool> {
    let points = points(layout);
    let sides = layout.bonds().iter().filter_map(|bond| {
        let ([x, y], [u, v]) = (points[bond.begin().index()], points[bond.end().index()]);
        let beside = bond.stereo_atoms()?.map(|atom| points[atom.index()]);
        Some(beside.map(|[p, q]| (u - x) * (q - y) > (v - y) * (p - x)))
    });
    sides.map(|[first, second]| first == second).collect()
}

/// The ring systems that are folded in a flat layout, the chains between them, and the neighbours of both.
fn cage_atoms(graph: &Graph, flat: &[[f64; 2]]) -> Vec<usize> {
    let (rings, atoms) = (graph.ring_bonds(), 0..graph.atom_count());
    let mut is_in = vec![false; graph.atom_count()];
    let gap = |a: usize, b: usize| distance(flat[a], flat[b]);
    for atom in atoms.clone() {
        let system = bond_counts(graph, atom, |a, b| rings.contains(a, b));
        let mut others =
            atoms.clone().filter(|&other| system[other].is_some_and(|count| count > 0));
        if others.any(|other| match system[other] {
            Some(1) => gap(atom, other) > LONGEST_BOND_UNITS,
            _ => gap(atom, other) < CLOSEST_ATOMS_UNITS,
        }) {
            atoms.clone().for_each(|other| is_in[other] |= system[other].is_some());
        }
    }
    let Some(first) = is_in.iter().position(|&is_in| is_in) else { return Vec::new() };
    let from_first = bond_counts(graph, first, |_, _| true);
    let mut open = Vec::from_iter(atoms.clone().filter(|&atom| is_in[atom]));
    while let Some(atom) = open.pop() {
        for &other in graph.neighbours(atom) {
            if from_first[other] < from_first[atom] && !std::mem::replace(&mut is_in[other], true) {
                open.push(other);
            }
        }
    }
    atoms.filter(|&atom| graph.neighbours(atom).iter().any(|&other| is_in[other])).collect()
}

/// For each atom, the fewest bonds that lead to it from `start`, of those that `may_pass`.
fn bond_counts(
    graph: &Graph,
    start: usize,
    may_pass: impl Fn(usize, usize) -> bool,
) -> Vec<Option<u32>> {
    let mut counts = vec![None; graph.atom_count()];
    counts[start] = Some(0);
    let mut open = std::collections::VecDeque::from([(start, 0)]);
    while let Some((atom, count)) = open.pop_front() {
        for &other in graph.neighbours(atom) {
            if counts[other].is_none() && may_pass(atom, other) {
                counts[other] = Some(count + 1);
                open.push_back((other, count + 1));
            }
        }
    }
    counts
}

/// Positions whose distances follow the counts of bonds, by stress majorisation (Gansner, Koren and North, 2004).
fn in_space(graph: &Graph, atoms: &[usize]) -> Vec<Vector3<f64>> {
    // For each pair, the distance that is wanted and its weight.
    let targets = Vec::from_iter(atoms.iter().map(|&atom| {
        let counts = bond_counts(graph, atom, |_, _| true);
        Vec::from_iter(atoms.iter().map(|&other| match counts[other].map(f64::from) {
            Some(count @ 1.0..) => (CAGE_BOND_UNITS * count.powf(PATH_EXPONENT), count.powi(-2)),
            _ => (0.0, 0.0),
        }))
    }));
    // Any start will do that is not flat.
    let start = |index: usize| [1.0_f64, 2.3, 3.7].map(|step| (step * (index + 1) as f64).sin());
    let mut positions = Vec::from_iter((0..atoms.len()).map(start));
    for (atom, targets) in (0..SWEEPS).flat_map(|_| targets.iter().enumerate()) {
        let ([x, y, z], mut sum, mut weights) = (positions[atom], [0.0; 3], 0.0);
        for (&[u, v, w], &(wanted, weight)) in positions.iter().zip(targets) {
            let stretch = wanted / (x - u).hypot(y - v).hypot(z - w).max(1e-9);
            sum[0] += weight * (u + stretch * (x - u));
            sum[1] += weight * (v + stretch * (y - v));
            sum[2] += weight * (w + stretch * (z - w));
            weights += weight;
        }
        positions[atom] = sum.map(|along| along / weights);
    }
    positions.into_iter().map(Vector3::from).collect()
}
