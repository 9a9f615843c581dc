//! Room for the labels of a projection, so that none covers an atom or another label.

use nalgebra::Vector2;

/// The directions that are tried around an atom, and the gaps from it, the nearest first.
const DIRECTIONS: u32 = 16;
const GAPS_PX: [f64; 4] = [2.0, 12.0, 26.0, 42.0];

/// A rectangle on the page.
#[derive(Clone, Copy)]
pub(super) struct Area {
    pub centre: Vector2<f64>,
    pub half_size: Vector2<f64>,
}

impl Area {
    pub fn square(centre: Vector2<f64>, radius_px: f64) -> Self {
        Self { centre, half_size: Vector2::repeat(radius_px) }
    }

    /// Negative where the two overlap.
    fn gap_px(&self, other: &Self) -> f64 {
        let gap = |a: f64, b: f64, reach: f64| (a - b).abs() - reach;
        gap(self.centre.x, other.centre.x, self.half_size.x + other.half_size.x).max(gap(
            self.centre.y,
            other.centre.y,
            self.half_size.y + other.half_size.y,
        ))
    }
}

/// What is on the page so far.
pub(super) struct Page {
    /// Atoms and labels.
    pub taken: Vec<Area>,
    /// Points along the bonds, which a label avoids if it can.
    pub lines: Vec<Area>,
}

impl Page {
    /// Takes the clearest place for a label near an atom, and says whether it is so far off that it needs a line.
    pub fn place(&mut self, atom: Area, half_size: Vector2<f64>) -> Option<(Area, bool)> {
        let reach_px = GAPS_PX[GAPS_PX.len() - 1] + 2.0 * half_size.x;
        let near = |all: &[Area]| {
            Vec::from_iter(all.iter().copied().filter(|it| it.gap_px(&atom) < reach_px))
        };
        let (taken, mut others) = (near(&self.taken), near(&self.lines));
        others.extend(taken.iter().filter(|other| other.centre != atom.centre));
        let gap_px = |label: &Area, others: &[Area]| {
            others.iter().map(|other| other.gap_px(label)).fold(reach_px, f64::min)
        };
        let at_gap = |extra_px: f64| {
            let places = (0..DIRECTIONS).map(|step| {
                let angle = f64::from(step) * std::f64::consts::TAU / f64::from(DIRECTIONS);
                let direction = Vector2::new(angle.cos(), angle.sin());
                let radii = half_size + atom.half_size.add_scalar(extra_px);
                let distance_px = radii.component_div(&direction.abs()).min();
                Area { centre: atom.centre + direction * distance_px, half_size }
            });
            let free = places.filter(|label| gap_px(label, &taken) >= 0.0);
            free.max_by_key(|label| gap_px(label, &others).floor() as i64)
        };
        let (extra_px, label) = GAPS_PX.into_iter().find_map(|gap| Some((gap, at_gap(gap)?)))?;
        self.taken.push(label);
        Some((label, extra_px > GAPS_PX[0]))
    }

    /// The corners of all that is taken.
    pub fn bounds(&self) -> [Vector2<f64>; 2] {
        self.taken.iter().fold([Vector2::zeros(); 2], |[low, high], it| {
            [low.inf(&(it.centre - it.half_size)), high.sup(&(it.centre + it.half_size))]
        })
    }
}
