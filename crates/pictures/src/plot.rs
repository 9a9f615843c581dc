//! Plots: what they hold, and their data as CSV. The report, its figure files and the viewer show the same SVG.

mod axis;
mod dots;
mod pdf;
mod svg;

use std::collections::BTreeMap;

use anyhow::Result;

use axis::{Axis, round_step};

/// The most bars that a histogram has.
const MAX_BARS: f64 = 60.0;

/// A cumulative plot ends where every curve has reached this share, so that one outlier does not flatten it.
const SHOWN_PERCENT: f64 = 98.0;

type Point = [f64; 2];

/// A figure for a page or a file. Each point has an `Id`. Values that are not finite are left out.
#[derive(Default)]
pub struct Plot<Id = String> {
    pub title: String,
    labels: [String; 2],
    kind: PlotKind,
    series: Vec<Series<Id>>,
    curves: Vec<Vec<Point>>,
    /// Points that are not drawn, and that the axes hold too.
    corners: Vec<Point>,
    /// Straight lines across the plot: slope, intercept, and whether it is dashed.
    guides: Vec<(f64, f64, bool)>,
}

#[derive(Default)]
enum PlotKind {
    #[default]
    Scatter,
    Parity,
    Cumulative,
    /// Left edge, right edge and height of each bar.
    Histogram(Vec<[f64; 3]>),
    /// Name, number left and number removed of each step.
    Funnel(Vec<(String, i64, i64)>),
}

struct Series<Id> {
    name: String,
    points: Vec<Point>,
    /// What each point stands for.
    identifiers: Vec<Id>,
}

impl<Id: Default> Plot<Id> {
    fn new(kind: PlotKind, title: &str, x_label: &str, y_label: &str) -> Self {
        let labels = [x_label, y_label].map(str::to_owned);
        Self { title: title.to_owned(), labels, kind, ..Self::default() }
    }

    /// An empty scatter plot.
    pub fn scatter(title: &str, x_label: &str, y_label: &str) -> Self {
        Self::new(PlotKind::Scatter, title, x_label, y_label)
    }

    /// An empty scatter plot with equal axes and the diagonal.
    pub fn parity(title: &str, x_label: &str, y_label: &str) -> Self {
        Self::new(PlotKind::Parity, title, x_label, y_label).line(1.0, 0.0)
    }

    /// How many values fall in each of a row of equal bins.
    pub fn histogram(title: &str, x_label: &str, y_label: &str, values: &[f64]) -> Self {
        let finite = || values.iter().copied().filter(|value| value.is_finite());
        let range = Axis::spanning(finite());
        let wanted = (3.0 * (values.len() as f64).sqrt()).clamp(10.0, MAX_BARS);
        let width = round_step((range.high - range.low) / wanted);
        let mut counts = BTreeMap::new();
        finite().for_each(|x| *counts.entry((x / width).floor() as i64).or_insert(0.0) += 1.0);
        let bar = |(bin, count)| [bin as f64 * width, (bin as f64 + 1.0) * width, count];
        let bars = counts.into_iter().map(bar).collect();
        Self::new(PlotKind::Histogram(bars), title, x_label, y_label)
    }

    /// For each named set of positive values, the percentage that is no greater than x.
    pub fn cumulative(
        title: &str,
        x_label: &str,
        y_label: &str,
        sets: Vec<(String, Vec<f64>)>,
    ) -> Self {
        let plot = Self::new(PlotKind::Cumulative, title, x_label, y_label);
        sets.into_iter().fold(plot, |plot, (name, mut values)| {
            values.sort_by(f64::total_cmp);
            let count = values.len() as f64;
            let point = |(rank, x): (u32, f64)| [x, 100.0 * f64::from(rank) / count];
            plot.points(&name, (1..).zip(values).map(point))
        })
    }

    /// A bar for each step, from its name, the number left after it and the number that it removes.
    pub fn funnel(title: &str, x_label: &str, steps: Vec<(String, i64, i64)>) -> Self {
        Self::new(PlotKind::Funnel(steps), title, x_label, "")
    }

    /// Adds points in the next colour, beneath the earlier ones. A name goes into the legend.
    pub fn points(self, name: &str, points: impl IntoIterator<Item = Point>) -> Self {
        self.identified_points(name, points.into_iter().map(|point| (point, Id::default())))
    }

    /// The same, with an identifier for each point's link, or its row in the CSV.
    pub fn identified_points(
        mut self,
        name: &str,
        points: impl IntoIterator<Item = (Point, Id)>,
    ) -> Self {
        let (points, identifiers) = points.into_iter().filter(|point| is_finite(&point.0)).unzip();
        self.series.push(Series { name: name.to_owned(), points, identifiers });
        self
    }

    /// Adds a curve through these points, in their order.
    pub fn curve(mut self, points: impl IntoIterator<Item = Point>) -> Self {
        self.curves.push(points.into_iter().filter(is_finite).collect());
        self
    }

    /// Adds a straight line across the plot.
    pub fn line(mut self, slope: f64, intercept: f64) -> Self {
        self.guides.push((slope, intercept, false));
        self
    }

    /// Adds a dashed straight line across the plot.
    pub fn dashed_line(mut self, slope: f64, intercept: f64) -> Self {
        self.guides.push((slope, intercept, true));
        self
    }

    /// Widens the axes to hold these points too, so that several plots can have the same axes.
    pub fn covering(mut self, points: impl IntoIterator<Item = Point>) -> Self {
        let widened = |[low, high]: [Point; 2], [x, y]: Point| {
            [[low[0].min(x), low[1].min(y)], [high[0].max(x), high[1].max(y)]]
        };
        let nothing = [[f64::INFINITY; 2], [f64::NEG_INFINITY; 2]];
        let corners = points.into_iter().filter(is_finite).fold(nothing, widened);
        self.corners.extend(corners.into_iter().filter(is_finite));
        self
    }

    fn axes(&self) -> [Axis; 2] {
        let drawn = || self.series.iter().map(|series| &series.points).chain(&self.curves);
        let points = || drawn().flatten().chain(&self.corners);
        let along = |axis: usize| points().map(move |point| point[axis]);
        let from_zero = |high: f64| Axis { low: 0.0, high: if high > 0.0 { high } else { 1.0 } };
        match &self.kind {
            PlotKind::Scatter => {
                let levels = self.guides.iter().filter(|guide| guide.0 == 0.0).map(|guide| guide.1);
                [Axis::spanning(along(0)), Axis::spanning(along(1).chain(levels))]
            }
            PlotKind::Parity => [Axis::spanning(along(0).chain(along(1))); 2],
            PlotKind::Cumulative => {
                let ends = self
                    .series
                    .iter()
                    .filter_map(|s| s.points.iter().find(|p| p[1] >= SHOWN_PERCENT));
                [from_zero(1.05 * ends.map(|end| end[0]).fold(0.0, f64::max)), from_zero(100.0)]
            }
            PlotKind::Histogram(bars) => [
                Axis::spanning(bars.iter().flat_map(|bar| [bar[0], bar[1]])),
                from_zero(1.05 * bars.iter().map(|bar| bar[2]).fold(0.0, f64::max)),
            ],
            PlotKind::Funnel(steps) => {
                let most = steps.iter().map(|step| step.1 + step.2).max().unwrap_or(0);
                [from_zero(most as f64), from_zero(steps.len() as f64)]
            }
        }
    }

    /// One page of the SVG's size.
    pub fn pdf(&self) -> Result<Vec<u8>> {
        pdf::from_svg(&self.svg().into_string())
    }
}

impl Plot {
    /// The numbers behind the plot, unrounded by its grid.
    pub fn csv(&self) -> Result<Vec<u8>> {
        let mut csv = csv::Writer::from_writer(Vec::new());
        let [x, y] = &self.labels;
        let number = |value: f64| ((1e6 * value).round() / 1e6).to_string();
        match &self.kind {
            PlotKind::Histogram(bars) => {
                csv.write_record([&format!("{x} (from)"), &format!("{x} (to)"), y])?;
                bars.iter().try_for_each(|bar| csv.write_record(bar.map(number)))?;
            }
            PlotKind::Funnel(steps) => {
                csv.write_record(["step", "left", "removed"])?;
                steps.iter().try_for_each(|step| csv.serialize(step))?;
            }
            _ => {
                let is_identified =
                    self.series.iter().flat_map(|s| &s.identifiers).any(|id| !id.is_empty());
                let columns = 3 + usize::from(is_identified);
                csv.write_record(&["series", x, y, "identifier"][..columns])?;
                for Series { name, points, identifiers } in &self.series {
                    for (&[x, y], identifier) in points.iter().zip(identifiers) {
                        csv.write_record(&[name, &number(x), &number(y), identifier][..columns])?;
                    }
                }
            }
        }
        Ok(csv.into_inner()?)
    }
}

fn is_finite(point: &Point) -> bool {
    point.iter().all(|value| value.is_finite())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn csv(plot: &Plot) -> String {
        String::from_utf8(plot.csv().unwrap()).unwrap()
    }

    #[test]
    fn a_point_stands_where_its_values_say() {
        let points = [[1.0, 2.0], [1.5, 1.5], [f64::NAN, 1.0]];
        let svg = <Plot>::parity("", "", "").points("", points).svg().0;
        assert!(svg.contains("d=\"M11 11h.01M150 150h.01\""), "{svg}");
        assert!(svg.contains("d=\"M0.0 300.0L300.0 0.0\""), "{svg}");
    }

    #[test]
    fn a_million_points_make_a_plot_of_bounded_size() {
        let points = (0..1_000_000).map(|index| [index / 1000, index % 1000].map(f64::from));
        let points = points.map(|point| (point, "")).chain([([1100.0, 0.0], "outlier")]);
        let plot = Plot::scatter("", "", "").identified_points("", points);
        let svg = plot.svg().0;
        assert!(svg.len() < 270_000 && svg.matches('<').count() < 150, "{}", svg.len());
        let linked = plot.linked_svg(&|id, _| format!("/{id}")).0;
        assert!((5000..=101 * 101).contains(&linked.matches("<a ").count()));
        assert!(linked.contains("href=\"/outlier\""));
    }

    #[test]
    fn each_of_a_few_points_has_a_link_that_knows_whether_it_is_alone() {
        let points = [([f64::NAN, 1.0], 1), ([1.0, 2.0], 2), ([1.5, 1.5], 4)];
        let plot = Plot::parity("", "", "")
            .identified_points("", points)
            .identified_points("", [([1.001, 2.0], 3)]);
        let svg = plot.linked_svg(&|id, count| format!("{id} of {count}")).0;
        let document = usvg::roxmltree::Document::parse(&svg).unwrap();
        let links = document.descendants().filter_map(|link| {
            Some((link.attribute("href")?, link.first_child()?.attribute("cx")?))
        });
        assert_eq!(
            Vec::from_iter(links),
            [("3 of 2", "11.4"), ("2 of 2", "11.1"), ("4 of 1", "150.0")]
        );
        assert_eq!([3, 4, 1].map(|id| plot.on_the_spot_of(&id)), [vec![&2, &3], vec![&4], vec![]]);
    }

    #[test]
    fn every_point_of_a_dense_plot_is_on_the_spot_of_a_link() {
        let point = |id: u32| ([id * 37 % 101, id * 53 % 103].map(|at| f64::from(at).powi(9)), id);
        let plot = Plot::scatter("", "", "").identified_points("", (0..2100).map(point));
        let linked = std::cell::RefCell::new(Vec::new());
        plot.linked_svg(&|&id, count| {
            linked.borrow_mut().push((id, count));
            String::new()
        });
        let (linked, mut reached) = (linked.take(), std::collections::BTreeSet::<&u32>::new());
        for (id, count) in &linked {
            let on_the_spot = plot.on_the_spot_of(id);
            assert_eq!(on_the_spot.len(), *count);
            reached.extend(on_the_spot);
        }
        assert!(linked.len() < 1000 && reached.len() == 2100, "{} {}", linked.len(), reached.len());
    }

    #[test]
    fn plots_that_cover_the_same_points_have_the_same_axes() {
        let all = [[1.0, -9.0], [2.0, 1.0], [4.0, 3.0]];
        let axes = |shown: &[Point]| {
            format!(
                "{:?}",
                <Plot>::scatter("", "", "").points("", shown.to_vec()).covering(all).axes()
            )
        };
        assert_eq!(axes(&all[1..2]), axes(&all));
    }

    #[test]
    fn a_funnel_is_as_wide_as_any_plot() {
        let funnel = Plot::funnel("", "", vec![("multi_component unknown".into(), 1_300_000, 7)]);
        for plot in [funnel, <Plot>::scatter("", "", "")] {
            assert!(plot.svg().0.contains("width=\"85.0mm\""));
        }
    }

    #[test]
    fn every_value_is_in_one_bar() {
        let plot = Plot::histogram("", "x", "n", &[-0.1, 0.1, 0.2, 7.5, f64::INFINITY]);
        assert_eq!(csv(&plot), "x (from),x (to),n\n-1,0,1\n0,1,2\n7,8,1\n");
    }

    #[test]
    fn a_cumulative_curve_gives_the_share_up_to_each_value() {
        let plot = Plot::cumulative("", "x", "y", vec![("a".into(), vec![4.0, 1.0, 3.0, 2.5])]);
        assert_eq!(csv(&plot), "series,x,y\na,1,25\na,2.5,50\na,3,75\na,4,100\n");
    }
}
