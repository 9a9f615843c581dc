//! The hydrogen bonds and voids of a scene's filled cell.

use chem::crystal::{Crystal, Fractional, Packing};
use models::packing::{self, HydrogenBond, PROBE_RADIUS_A, PackingAnalysis};
use nalgebra::Vector3;
use serde::Serialize;

use super::Scene;
use super::scene::{SceneAtom, rounded_a};

/// Above the rounding of a scene's positions, and below any distance between two atoms.
const SAME_PLACE_A: f64 = 0.05;

/// Of more balls than this, only an even sample is drawn.
const MAX_BALLS: usize = 20_000;

/// What lies between the molecules of [`Scene::filled_cell`], on the same axes.
#[derive(Debug, Default, Serialize)]
pub struct PackingScene {
    /// Those of each H atom that is drawn.
    pub hydrogen_bonds: Vec<SceneHydrogenBond>,
    /// The centres of balls that together fill the voids.
    pub void_balls_a: Vec<[f64; 3]>,
    /// Their radius.
    pub ball_radius_a: f64,
    /// The share of the cell that the voids take.
    pub void_percent: f64,
}

/// From an H to its acceptor, which may belong to a molecule that is not drawn.
#[derive(Debug, Serialize)]
pub struct SceneHydrogenBond {
    pub hydrogen_a: [f64; 3],
    pub acceptor_a: [f64; 3],
    /// The acceptor's element.
    pub element: &'static str,
}

impl PackingScene {
    /// `None` where the packing cannot be analysed.
    pub fn of(crystal: &Crystal<'_>, scene: &Scene) -> Option<Self> {
        let filled = crystal.pack().ok()?;
        let analysis = PackingAnalysis::of(crystal, &filled).ok()?;
        let mut hydrogen_bonds = Vec::new();
        for atom in scene.filled_cell.iter().flat_map(|molecule| &molecule.atoms) {
            for bond in analysis.hydrogen_bonds.iter().filter(|bond| bond.hydrogen == atom.site) {
                hydrogen_bonds.extend(acceptor(bond, atom, &filled).map(|at| SceneHydrogenBond {
                    hydrogen_a: atom.position_a,
                    acceptor_a: rounded_a(at, &filled.cell),
                    element: crystal.sites[bond.acceptor].nuclide.element().symbol(),
                }));
            }
        }
        let centres = packing::probe_centres(crystal, &filled).ok()?;
        let sample = centres.iter().step_by(centres.len() / MAX_BALLS + 1);
        Some(Self {
            hydrogen_bonds,
            void_balls_a: sample.map(|&centre| rounded_a(centre, &filled.cell)).collect(),
            ball_radius_a: PROBE_RADIUS_A,
            void_percent: analysis.void_percent,
        })
    }
}

/// Where the acceptor lies in the image of the bond that has this H.
fn acceptor(bond: &HydrogenBond, hydrogen: &SceneAtom, filled: &Packing) -> Option<Fractional> {
    let drawn = filled.cell.to_fractional_matrix() * Vector3::from(hydrogen.position_a);
    let [_, listed_hydrogen, listed_acceptor] = bond.positions;
    filled.group.operators().iter().find_map(|operator| {
        let gap = drawn - operator.apply(&listed_hydrogen.0);
        let cells = gap.map(f64::round);
        let miss_a = filled.cell.cartesian(Fractional(gap - cells)).coords.norm();
        (miss_a < SAME_PLACE_A).then(|| Fractional(operator.apply(&listed_acceptor.0) + cells))
    })
}
