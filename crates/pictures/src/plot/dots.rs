//! The dots of a scatter plot. Points in one cell of a grid share a dot, so the size of a plot is bounded
//! by its area, and no outlier is lost.

use maud::{Markup, html};

use super::Point;
use super::svg::{SIDE_PX, colour};
use crate::sheet::tenths;

/// Above this many points, dots shrink and the grid is coarser.
pub(super) const DENSE_POINTS: usize = 2000;

/// The opacity of a dot for 1, 2-3, 4-7, 8-15 and more points.
const SHADES: [f64; 5] = [0.3, 0.45, 0.6, 0.8, 1.0];

/// A link takes more bytes than a plain dot, and must be large enough to point at.
const LINK_GRID_PX: usize = 3;

/// Points that are no farther apart than this along either axis are on one spot. All in a link's cell are.
const SPOT_PX: usize = LINK_GRID_PX - 1;

/// The pixels along an axis, with both its ends.
const PIXELS: usize = SIDE_PX as usize + 1;

fn rounded(pixel: Point) -> [usize; 2] {
    pixel.map(|at| ((at + 0.5) as usize).min(PIXELS - 1))
}

pub(super) fn is_one_spot(a: Point, b: Point) -> bool {
    rounded(a).into_iter().zip(rounded(b)).all(|(a, b)| a.abs_diff(b) <= SPOT_PX)
}

/// How many points each pixel has.
pub(super) struct PixelCounts(Vec<[usize; PIXELS]>);

impl PixelCounts {
    pub(super) fn of(pixels: impl Iterator<Item = Point>) -> Self {
        let mut counts = vec![[0; PIXELS]; PIXELS];
        pixels.map(rounded).for_each(|[x, y]| counts[x][y] += 1);
        Self(counts)
    }

    pub(super) fn on_the_spot_of(&self, pixel: Point) -> usize {
        let [columns, rows] =
            rounded(pixel).map(|at| at.saturating_sub(SPOT_PX)..PIXELS.min(at + SPOT_PX + 1));
        self.0[columns].iter().flat_map(|column| &column[rows.clone()]).sum()
    }
}

/// Of each cell that holds points: its centre in pixels, their number, and the index of the first.
fn occupied_cells(pixels: &[Point], grid_px: usize) -> Vec<([usize; 2], u32, usize)> {
    let side = SIDE_PX as usize / grid_px + 1;
    let mut cells = vec![([0; 2], 0, 0); side * side];
    for (index, pixel) in pixels.iter().enumerate().rev() {
        let [x, y] = pixel.map(|at| ((at / grid_px as f64 + 0.5) as usize).min(side - 1));
        let cell = &mut cells[x * side + y];
        *cell = ([x * grid_px, y * grid_px], cell.1 + 1, index);
    }
    cells.retain(|cell| cell.1 > 0);
    cells
}

/// Darker for more points. All dots of a shade are one element.
pub(super) fn shaded(series: usize, pixels: &[Point], is_dense: bool) -> Markup {
    let (grid_px, width_px, least_shade) = if is_dense { (2, 3, 0) } else { (1, 5, 2) };
    let mut paths = SHADES.map(|_| String::new());
    for ([x, y], count, _) in occupied_cells(pixels, grid_px) {
        let shade = (least_shade + count.ilog2() as usize).min(SHADES.len() - 1);
        // Some programs drop a line of no length.
        paths[shade] += &format!("M{x} {y}h.01");
    }
    html! { @for (path, opacity) in paths.iter().zip(SHADES).filter(|(path, _)| !path.is_empty()) {
        path.dots fill="none" stroke=(colour(series)) stroke-linecap="round" stroke-width=(width_px)
            stroke-opacity=(opacity) d=(path) {}
    } }
}

/// Each dot leads to the `address` of its point's index. Only a dense plot leaves points out, each on the spot of a dot.
pub(super) fn linked(
    series: usize,
    pixels: &[Point],
    is_dense: bool,
    address: &dyn Fn(usize) -> String,
) -> Markup {
    let (shown, radius_px): (Vec<_>, _) = if is_dense {
        (occupied_cells(pixels, LINK_GRID_PX).iter().map(|cell| cell.2).collect(), 2.0)
    } else {
        ((0..pixels.len()).collect(), 3.5)
    };
    html! { g class={ "series" (series) } fill=(colour(series)) { @for index in shown {
        @let [x, y] = pixels[index].map(tenths);
        a href=(address(index)) tabindex="-1" { circle cx=(x) cy=(y) r=(radius_px) {} }
    } } }
}
