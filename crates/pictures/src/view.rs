//! The side from which atoms in space hide each other least.

use nalgebra::{Matrix3, Rotation3, Vector3};

/// How far a view is tilted from the best plane through the atoms.
const TILTS_RAD: [f64; 7] = [0.0, 0.3, -0.3, 0.6, -0.6, 0.9, -0.9];
const MAX_ATOMS_TO_TILT: usize = 250;

/// On the page, an atom should keep this far from another, and from a bond between others.
const ATOM_CLEARANCE_A: f64 = 0.9;
const BOND_CLEARANCE_A: f64 = 0.45;

/// Views about the centre with z towards the reader, the clearest first. Each is a rotation, so the hand is kept.
pub(super) fn views(positions_a: &[Vector3<f64>], bonds: &[[usize; 2]]) -> Vec<Vec<Vector3<f64>>> {
    let centre = positions_a.iter().sum::<Vector3<f64>>() / positions_a.len() as f64;
    let centred = || positions_a.iter().map(|at| at - centre);
    let spread: Matrix3<f64> = centred().map(|at| at * at.transpose()).sum();
    let facing = spread.try_symmetric_eigen(1e-9, 100).map_or(Matrix3::identity(), |axes| {
        let mut order = [0, 1, 2];
        order.sort_by(|&a, &b| axes.eigenvalues[b].total_cmp(&axes.eigenvalues[a]));
        let [x, y, _] = order.map(|axis| axes.eigenvectors.column(axis).into_owned());
        Matrix3::from_columns(&[x, y, x.cross(&y)]).transpose()
    });
    let tilts =
        &TILTS_RAD[..if positions_a.len() > MAX_ATOMS_TO_TILT { 1 } else { TILTS_RAD.len() }];
    let turns = tilts.iter().flat_map(|&x| {
        tilts.iter().map(move |&y| Rotation3::from_euler_angles(x, y, 0.0) * facing)
    });
    let mut views = Vec::from_iter(turns.map(|turn| Vec::from_iter(centred().map(|at| turn * at))));
    views.sort_by_cached_key(|view| {
        // Rounded, so that a slight gain does not tilt a flat molecule.
        (20.0 * crowding(&Vec::from_iter(view.iter().map(|at| [at.x, at.y])), bonds)) as u64
    });
    views
}

/// The sum of the squares by which points on a page fall short of their clearances.
pub(super) fn crowding(points_a: &[[f64; 2]], bonds: &[[usize; 2]]) -> f64 {
    let shortfall = |clearance_a: f64, x: f64, y: f64| (clearance_a - x.hypot(y)).max(0.0).powi(2);
    let mut sum = 0.0;
    for (atom, &[x, y]) in points_a.iter().enumerate() {
        for &[u, v] in &points_a[..atom] {
            sum += shortfall(ATOM_CLEARANCE_A, x - u, y - v);
        }
        for &[a, b] in bonds.iter().filter(|bond| !bond.contains(&atom)) {
            let ([u, v], [p, q]) = (points_a[a], points_a[b]);
            let (across, down) = (p - u, q - v);
            let share = ((x - u) * across + (y - v) * down) / (across * across + down * down);
            if (0.0..=1.0).contains(&share) {
                sum += shortfall(BOND_CLEARANCE_A, x - u - share * across, y - v - share * down);
            }
        }
    }
    sum
}
