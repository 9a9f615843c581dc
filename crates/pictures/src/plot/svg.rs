//! A plot as an SVG that needs no style sheet.

use formats::printable;
use maud::{Markup, html};

use super::axis::Axis;
use super::{Plot, PlotKind, Point, dots};
use crate::sheet::tenths;

/// The side of the square that holds the data.
pub(super) const SIDE_PX: f64 = 300.0;

/// Room for the labels to the left of that square, and below it.
const LEFT_PX: f64 = 64.0;
const STEP_NAMES_PX: f64 = 156.0;
const BELOW_PX: f64 = 46.0;
const PADDING_PX: f64 = 16.0;
const LEGEND_LINE_PX: f64 = 17.0;

const WIDTH_PX: f64 = LEFT_PX + SIDE_PX + PADDING_PX;

/// A plot is 85 mm wide, one column of a journal, and its letters are then 9 pt.
const PX_PER_MM: f64 = WIDTH_PX / 85.0;

/// Okabe and Ito's colours, which colour-blind readers can tell apart.
const COLOURS: [&str; 7] =
    ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000"];
const INK: &str = "#1c2026";
const GRID: &str = "#e6e9ed";
const DASHES: &str = "4 4";

/// Gives the address that a point leads to, from its id and the number of points on its spot.
type Link<'a, Id> = &'a dyn Fn(&Id, usize) -> String;

impl<Id: Default> Plot<Id> {
    /// The title is not drawn, since a journal sets its own captions.
    pub fn svg(&self) -> Markup {
        self.draw(None, &self.legend())
    }

    /// With each dot as a link, and without the legend, which a page gives once for all its plots.
    pub fn linked_svg(&self, link: Link<'_, Id>) -> Markup {
        self.draw(Some(link), &[])
    }

    /// The points whose dots cover or hide that of `id`, and itself.
    pub fn on_the_spot_of(&self, id: &Id) -> Vec<&Id>
    where
        Id: PartialEq,
    {
        let points = self.placed(Axes(self.axes(), SIDE_PX));
        let Some((spot, _)) = points.clone().find(|point| point.1 == id) else { return Vec::new() };
        points.filter(|point| dots::is_one_spot(point.0, spot)).map(|point| point.1).collect()
    }

    /// The pixel and id of every point.
    fn placed(&self, axes: Axes) -> impl Iterator<Item = (Point, &Id)> + Clone {
        let points = self.series.iter().flat_map(|it| it.points.iter().zip(&it.identifiers));
        points.map(move |(&point, id)| (axes.pixel(point), id))
    }

    fn draw(&self, link: Option<Link<'_, Id>>, legend: &[(usize, &str)]) -> Markup {
        // A funnel has the names of its steps on the left and their counts on the right, and so less room for its bars.
        let is_funnel = matches!(self.kind, PlotKind::Funnel(_));
        let (left, right) =
            if is_funnel { (STEP_NAMES_PX, LEFT_PX) } else { (LEFT_PX, PADDING_PX) };
        let axes = Axes(self.axes(), WIDTH_PX - left - right);
        let height = PADDING_PX + SIDE_PX + BELOW_PX + LEGEND_LINE_PX * legend.len() as f64;
        html! {
            svg xmlns="http://www.w3.org/2000/svg" role="img" aria-label=(printable(&self.title))
                width={ (tenths(WIDTH_PX / PX_PER_MM)) "mm" } height={ (tenths(height / PX_PER_MM)) "mm" }
                viewBox=(format!("-{left} -{PADDING_PX} {WIDTH_PX} {height}")) fill=(INK)
                font-family="Arial,Helvetica,sans-serif" font-size="14" text-anchor="middle" {
                (self.draw_axes(axes))
                (self.draw_data(axes, link))
                @for &(slope, intercept, is_dashed) in &self.guides {
                    @let d = polyline(axes, &axes.ends(slope, intercept));
                    @if is_dashed { path.dashed fill="none" stroke="#6b737d" stroke-dasharray=(DASHES) d=(d) {} }
                    @else { path.line fill="none" stroke=(INK) d=(d) {} }
                }
                @for curve in &self.curves { path.line fill="none" stroke=(INK) d=(polyline(axes, curve)) {} }
                path.frame fill="none" stroke=(INK) d={ "M0 0h" (axes.1) "v" (SIDE_PX) "H0z" } {}
                @for (line, &(series, name)) in legend.iter().enumerate() {
                    @let y = SIDE_PX + BELOW_PX + LEGEND_LINE_PX * (line as f64 + 0.5);
                    @if let PlotKind::Cumulative = self.kind { (series_line(series, &format!("M-12 {y}h20"))) }
                    @else { circle fill=(colour(series)) cx="4" cy=(y) r="4" {} }
                    text x="14" y=(y + 4.0) font-size="12" text-anchor="start" { (printable(name)) }
                }
            }
        }
    }

    fn legend(&self) -> Vec<(usize, &str)> {
        if matches!(self.kind, PlotKind::Funnel(_)) {
            return vec![(0, "left"), (1, "removed")];
        }
        let all = self.series.iter().enumerate();
        let shown = all.filter(|(_, s)| !s.name.is_empty() && !s.points.is_empty());
        shown.map(|(index, series)| (index, series.name.as_str())).collect()
    }

    fn draw_axes(&self, axes: Axes) -> Markup {
        let ticks = |axis: usize, is_count: bool| {
            let ticks = axes.0[axis].ticks(f64::from(is_count));
            ticks.map(|(value, label)| (axes.pixel([value; 2]), label.replace('-', "−")))
        };
        let is_funnel = matches!(self.kind, PlotKind::Funnel(_));
        // Counts are long, so a funnel has fewer ticks.
        let every =
            if is_funnel { (axes.0[0].high.log10() / 1.5).max(1.0).ceil() as usize } else { 1 };
        html! {
            @for ([x, _], label) in ticks(0, is_funnel).step_by(every) {
                path.grid stroke=(GRID) d={ "M" (tenths(x)) " 0v" (SIDE_PX) } {}
                text x=(tenths(x)) y=(SIDE_PX + 17.0) { (label) }
            }
            @for ([_, y], label) in ticks(1, matches!(self.kind, PlotKind::Histogram(_))).filter(|_| !is_funnel) {
                path.grid stroke=(GRID) d={ "M0 " (tenths(y)) "h" (SIDE_PX) } {}
                text text-anchor="end" x="-5" y=(tenths(y + 5.0)) { (label) }
            }
            text x=(axes.1 / 2.0) y=(SIDE_PX + BELOW_PX - 9.0) { (typeset(&self.labels[0])) }
            text transform={ "translate(" (14.0 - LEFT_PX) " " (SIDE_PX / 2.0) ") rotate(-90)" } { (typeset(&self.labels[1])) }
        }
    }

    fn draw_data(&self, axes: Axes, link: Option<Link<'_, Id>>) -> Markup {
        let is_dense =
            self.series.iter().map(|s| s.points.len()).sum::<usize>() > dots::DENSE_POINTS;
        let link =
            link.map(|link| (link, dots::PixelCounts::of(self.placed(axes).map(|point| point.0))));
        html! { @match &self.kind {
            PlotKind::Histogram(bars) => @for &[left, right, height] in bars {
                @let ([x, y], [end, _]) = (axes.pixel([left, height]), axes.pixel([right, 0.0]));
                // A lone outlier must show beside a bar of thousands.
                (bar(0, [x, y.min(SIDE_PX - 2.0)], [end, SIDE_PX]))
            },
            PlotKind::Funnel(steps) => (funnel(axes, steps)),
            PlotKind::Cumulative => @for (index, series) in self.series.iter().enumerate() {
                (series_line(index, &polyline(axes, &step_corners(&series.points, axes.0[0].high))))
            },
            PlotKind::Scatter | PlotKind::Parity => @for (index, series) in self.series.iter().enumerate().rev() {
                @let pixels = Vec::from_iter(series.points.iter().map(|&at| axes.pixel(at)));
                @if let Some((link, counts)) = &link {
                    (dots::linked(index, &pixels, is_dense, &|at| link(&series.identifiers[at], counts.on_the_spot_of(pixels[at]))))
                } @else { (dots::shaded(index, &pixels, is_dense)) }
            },
        } }
    }
}

/// The two axes, and the length of the first in pixels.
#[derive(Clone, Copy)]
struct Axes([Axis; 2], f64);

impl Axes {
    fn pixel(self, [x, y]: Point) -> Point {
        [self.1 * self.0[0].share(x), SIDE_PX * (1.0 - self.0[1].share(y))]
    }

    /// Where a straight line enters and leaves the square, if it does.
    fn ends(self, slope: f64, intercept: f64) -> Vec<Point> {
        let [a, b] = [self.0[1].low, self.0[1].high].map(|y| (y - intercept) / slope);
        let (from, to) = (self.0[0].low.max(a.min(b)), self.0[0].high.min(a.max(b)));
        [from, to].into_iter().filter(|_| from < to).map(|x| [x, slope * x + intercept]).collect()
    }
}

/// A label with its symbols in italics, and the b of H_b as a subscript.
fn typeset(label: &str) -> Markup {
    html! { @match label {
        "η" => tspan font-style="italic" { "η" },
        "H_b" => { tspan font-style="italic" { "H" } tspan dy="3" font-size="10" { "b" } },
        _ => (printable(label)),
    } }
}

pub(super) fn colour(series: usize) -> &'static str {
    COLOURS[series % COLOURS.len()]
}

/// Dashed once the colours repeat.
fn series_line(series: usize, path: &str) -> Markup {
    let dashes = (series >= COLOURS.len()).then_some(DASHES);
    html! { path fill="none" stroke=(colour(series)) stroke-dasharray=[dashes] stroke-width="2" d=(path) {} }
}

/// The corners of a cumulative curve, up to `end`.
fn step_corners(points: &[Point], end: f64) -> Vec<Point> {
    let (mut corners, mut level) = (vec![[0.0, 0.0]], 0.0);
    for &[x, y] in points.iter().take_while(|point| point[0] <= end) {
        corners.extend([[x, level], [x, y]]);
        level = y;
    }
    corners.push([end, level]);
    corners
}

fn polyline(axes: Axes, points: &[Point]) -> String {
    let mut pixels = Vec::from_iter(points.iter().map(|&point| axes.pixel(point)));
    pixels.dedup_by_key(|pixel| pixel.map(|at| (2.0 * at) as i32));
    let commands = ['M'].into_iter().chain(std::iter::repeat('L'));
    commands.zip(pixels).map(|(command, [x, y])| format!("{command}{x:.1} {y:.1}")).collect()
}

fn bar(series: usize, [x, y]: Point, [right, bottom]: Point) -> Markup {
    let outline = format!("M{x:.1} {y:.1}H{right:.1}V{bottom:.1}H{x:.1}z");
    html! { path.bars fill=(colour(series)) stroke="#fff" stroke-width=".5" d=(outline) {} }
}

fn funnel(axes: Axes, steps: &[(String, i64, i64)]) -> Markup {
    let pitch = SIDE_PX / steps.len() as f64;
    let size = pitch.min(12.0);
    html! { @for (row, (name, left, removed)) in steps.iter().enumerate() {
        @let middle = pitch * (row as f64 + 0.5);
        @let [top, bottom] = [-1.0, 1.0].map(|side| middle + side * (0.38 * pitch).min(16.0));
        @let [kept, all] = [*left, left + removed].map(|count| axes.pixel([count as f64, 0.0])[0]);
        @let y = tenths(middle + 0.35 * size);
        (bar(0, [0.0, top], [kept, bottom]))
        (bar(1, [kept, top], [all, bottom]))
        text text-anchor="end" x="-5" y=(y) font-size=(tenths(size)) { (printable(name)) }
        text text-anchor="start" x=(axes.1 + 5.0) y=(y) font-size=(tenths(size)) { (left) }
    } }
}
