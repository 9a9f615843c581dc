//! A scene on paper: each molecule as balls and sticks, seen from the side that hides least.

use std::collections::BTreeSet;

use formats::printable;
use maud::{Markup, html};
use nalgebra::{Vector2, Vector3};

use super::labels::{Area, Page};
use super::marks::Mark;
use super::scene::{Scene, SceneAtom, SceneMolecule};
use super::sheet::{self, Caption, Panel, tenths};
use super::view::views;

const ANGSTROM_PX: f64 = 32.0;
const MARGIN_PX: f64 = 10.0;

/// From an atom to its first ring, and from each ring to the next.
const RING_STEP_PX: f64 = 3.5;

/// Half the width of a letter of a label, and half its height.
const HALF_LETTER_PX: [f64; 2] = [4.2, 6.5];
const MAX_LABELS: usize = 300;

/// The wavy line across a cut bond, which runs along x.
const CUT_PATH: &str = "M0 -8q4 2 0 4t0 4t0 4t0 4";
const CUT_RADIUS_PX: f64 = 6.0;

/// The molecules side by side, with a key to the rings and a `remark` beneath them.
pub(super) fn svg(scene: &Scene, remark: Option<String>) -> String {
    let mut molecules = Vec::from_iter(&scene.molecules);
    // A small screen shows the start, so what is ringed comes first.
    molecules.sort_by_key(|molecule| molecule.atoms.iter().all(|atom| atom.marks.is_empty()));
    let drawn =
        molecules.into_iter().map(|molecule| Projection::of(molecule, &scene.marks).panel());
    let (panels, unlabelled): (Vec<_>, Vec<_>) = drawn.unzip();
    let unlabelled: usize = unlabelled.iter().sum();
    let left_out =
        (unlabelled > 0).then(|| format!("ringed sites with no room for a label: {unlabelled}"));
    let keys = scene.marks.iter().map(|mark| Caption {
        key: Some(html! { g transform="translate(15 -4)" { (ring(mark, 6.5)) } }),
        text: format!("{}: {}", mark.rule, mark.detail),
    });
    let notes = scene.notes.iter().cloned().chain(left_out).chain(remark).map(Caption::from);
    let captions = [Caption::from(scene.identifier.clone())].into_iter().chain(keys).chain(notes);
    sheet::svg(&scene.identifier, &panels, &Vec::from_iter(captions))
}

fn ring(mark: &Mark, radius_px: f64) -> Markup {
    let dashes = Vec::from_iter(mark.dashes_px.iter().map(f64::to_string)).join(" ");
    html! {
        circle r=(radius_px) fill="none" stroke=(mark.colour) stroke-width="2"
            stroke-dasharray=[(!dashes.is_empty()).then_some(dashes)] {}
    }
}

fn has_symbol(atom: &SceneAtom) -> bool {
    !matches!(atom.element.as_str(), "C" | "H")
}

fn radius_px(atom: &SceneAtom) -> f64 {
    match atom.element.as_str() {
        "H" => 3.5,
        "C" => 5.0,
        "D" => 6.5,
        _ => 9.0,
    }
}

fn line(from: Vector2<f64>, to: Vector2<f64>) -> String {
    format!("M{:.1} {:.1}L{:.1} {:.1}", from.x, from.y, to.x, to.y)
}

fn translation(to: Vector2<f64>) -> String {
    format!("translate({:.1} {:.1})", to.x, to.y)
}

/// One molecule on the page. Its points are its atoms, and then the ends of its cut bonds.
struct Projection<'a> {
    molecule: &'a SceneMolecule,
    marks: &'a [Mark],
    points: Vec<Vector2<f64>>,
    heights_a: Vec<f64>,
    bonds: Vec<[usize; 2]>,
}

impl<'a> Projection<'a> {
    fn of(molecule: &'a SceneMolecule, marks: &'a [Mark]) -> Self {
        let SceneMolecule { atoms, bonds, cuts } = molecule;
        let positions =
            atoms.iter().map(|atom| atom.position_a).chain(cuts.iter().map(|cut| cut.middle_a));
        let stubs = cuts.iter().zip(atoms.len()..).map(|(cut, end)| [cut.atom, end]);
        let bonds = Vec::from_iter(bonds.iter().copied().chain(stubs));
        let views = views(&Vec::from_iter(positions.map(Vector3::from)), &bonds);
        let view = || views.iter().take(1).flatten();
        let points = view().map(|at| ANGSTROM_PX * Vector2::new(at.x, -at.y)).collect();
        Self { molecule, marks, points, heights_a: view().map(|at| at.z).collect(), bonds }
    }

    /// With how many ringed sites have no label.
    fn panel(&self) -> (Panel, usize) {
        let atoms = &self.molecule.atoms;
        let along = |&[a, b]: &[usize; 2]| {
            [0.3, 0.5, 0.7]
                .map(|share| Area::square(self.points[a].lerp(&self.points[b], share), 1.0))
        };
        let mut page = Page {
            taken: (0..self.points.len()).map(|point| self.area(point)).collect(),
            lines: self.bonds.iter().flat_map(along).collect(),
        };
        let (labels, unlabelled) = self.labels(&mut page);
        let mut back_to_front = Vec::from_iter(0..atoms.len());
        back_to_front.sort_by(|&a, &b| self.heights_a[a].total_cmp(&self.heights_a[b]));
        let balls = |is_minor: bool| {
            let part = back_to_front.iter().filter(|&&atom| atoms[atom].is_minor == is_minor);
            html! { @for &atom in part { (self.ball(atom)) } }
        };
        let [low, high] = page.bounds();
        let elements = html! {
            g transform=(translation(Vector2::repeat(MARGIN_PX) - low)) text-anchor="middle" {
                @if atoms.iter().any(|atom| atom.is_minor) {
                    g.minor opacity=".75" {
                        path stroke="currentColor" stroke-dasharray="3 2" d=(self.sticks(true)) {}
                        (balls(true))
                    }
                }
                path stroke="currentColor" stroke-opacity=".65" stroke-width="2" d=(self.sticks(false)) {}
                @for (cut, &end) in self.molecule.cuts.iter().zip(&self.points[atoms.len()..]) {
                    @let arm = end - self.points[cut.atom];
                    path.cut d=(CUT_PATH) fill="none" stroke="currentColor" stroke-width="1.5"
                        transform={ (translation(end)) " rotate(" (arm.y.atan2(arm.x).to_degrees().round()) ")" } {}
                }
                (balls(false))
                @for label in labels { (label) }
            }
        };
        let size = (high - low).add_scalar(2.0 * MARGIN_PX);
        (Panel { width_px: size.x, height_px: size.y, elements }, unlabelled)
    }

    /// What a point takes, with its rings.
    fn area(&self, point: usize) -> Area {
        let ringed_px = |atom: &SceneAtom| radius_px(atom) + RING_STEP_PX * atom.marks.len() as f64;
        Area::square(
            self.points[point],
            self.molecule.atoms.get(point).map_or(CUT_RADIUS_PX, ringed_px),
        )
    }

    /// The path of the bonds that have a minor site, or of the others.
    fn sticks(&self, is_minor: bool) -> String {
        let atom = |point: usize| self.molecule.atoms.get(point);
        let stick = |&[a, b]: &[usize; 2]| {
            let has_minor = [a, b].into_iter().filter_map(atom).any(|atom| atom.is_minor);
            let along = (self.points[b] - self.points[a]).try_normalize(1e-6)?;
            let [start, end] = [a, b].map(|point| along * atom(point).map_or(0.0, radius_px));
            (has_minor == is_minor).then(|| line(self.points[a] + start, self.points[b] - end))
        };
        self.bonds.iter().filter_map(stick).collect()
    }

    fn ball(&self, index: usize) -> Markup {
        let atom = &self.molecule.atoms[index];
        let (radius, colour) = (radius_px(atom), sheet::colour(&atom.element));
        let is_hollow = atom.is_minor || atom.element == "H";
        html! {
            g transform=(translation(self.points[index])) {
                title { (printable(&atom.label)) @if atom.occupancy != 1.0 { ", occupancy " (atom.occupancy) } }
                circle r=(radius) fill=(colour) fill-opacity=[is_hollow.then_some(".1")] stroke=(colour) {}
                @if has_symbol(atom) {
                    text y="4" font-size="11" fill=(if is_hollow { colour } else { "#fff" }) { (atom.element) }
                }
                @for (&mark, step) in atom.marks.iter().zip(1_u8..) {
                    g.marked { (ring(&self.marks[mark], radius + RING_STEP_PX * f64::from(step))) }
                }
            }
        }
    }

    /// The labels of the ringed sites and then of the cuts, with how many of those sites have none.
    fn labels(&self, page: &mut Page) -> (Vec<Markup>, usize) {
        let atoms = &self.molecule.atoms;
        let ringed = atoms
            .iter()
            .enumerate()
            .filter_map(|(index, atom)| Some((index, &self.marks[*atom.marks.last()?])));
        let mut ringed = Vec::from_iter(ringed);
        // The images of a site share one label.
        let mut sites = BTreeSet::new();
        ringed.retain(|&(index, _)| sites.insert(atoms[index].site));
        // A rule that rings few atoms gets the room first.
        ringed.sort_by_key(|&(index, mark)| (mark.labels.len(), atoms[index].is_minor));
        let mut write = |point: usize, words: &str, colour: &str, is_bold: bool| {
            let (atom, [across, down]) = (self.area(point), HALF_LETTER_PX);
            let half_size = Vector2::new(across * words.chars().count() as f64, down);
            let (label, is_far) = page.place(atom, half_size)?;
            let direction = (label.centre - atom.centre).normalize();
            let edge_px = half_size.component_div(&direction.abs()).min();
            Some(html! {
                @if is_far {
                    path stroke=(colour) stroke-width=".7" d=(line(atom.centre + direction * atom.half_size.x, label.centre - direction * edge_px)) {}
                }
                text.label x=(tenths(label.centre.x)) y=(tenths(label.centre.y + 4.5)) fill=(colour)
                    font-weight=[is_bold.then_some("bold")] { (printable(words)) }
            })
        };
        let mut labels =
            Vec::from_iter(ringed.iter().take(MAX_LABELS).filter_map(|&(index, mark)| {
                write(index, &atoms[index].label, mark.colour, !atoms[index].is_minor)
            }));
        let unlabelled = ringed.len() - labels.len();
        let cuts = self.molecule.cuts.iter().zip(atoms.len()..).take(MAX_LABELS);
        labels.extend(
            cuts.filter_map(|(cut, end)| write(end, &atoms[cut.partner].label, "#777", false)),
        );
        (labels, unlabelled)
    }
}
