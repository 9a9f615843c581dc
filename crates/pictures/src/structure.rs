//! Structural formulas. COSMolKit lays them out and draws them; we restyle its drawing.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use cosmolkit::Molecule;
use maud::{Markup, html};
use usvg::roxmltree::{Document, Node};

use super::layout;
use super::sheet::{self, Panel, tenths};

/// Larger drawings are too tangled to read, and the layout's time grows faster than their size.
const MAX_ATOMS: usize = 250;
const MAX_RINGS: usize = 40;
const MAX_SMILES_BYTES: usize = 20_000;
const MAX_COMPONENTS: usize = 12;

const TIME_LIMIT: Duration = Duration::from_secs(10);
const STACK_BYTES: usize = 16 << 20;

/// The layout's bonds are 1.5 units long.
const UNIT_PX: f64 = 22.0;

/// Room for the labels of the outermost atoms, across and down.
const MARGINS_PX: [f64; 2] = [56.0, 36.0];

/// The size of an element's symbol.
const SYMBOL_PX: f64 = 15.0;

/// The reader's font may be wider than the toolkit's.
const FONT_SLACK_PX: f64 = 4.0;

const COUNT_PX: f64 = 32.0;

/// The structural formula of a molecule, an ion or a substance. A repeated component is drawn once, with its count.
pub fn structure_svg(smiles: &str) -> Result<String> {
    let text = smiles.trim().to_owned();
    on_own_thread(move || draw(&text))
}

/// The same from a molfile without its title, which can give the isotopes that our SMILES lack.
pub(super) fn molfile_svg(molfile: &str) -> Result<String> {
    let text = format!("\n{molfile}");
    on_own_thread(move || {
        let molecule = Molecule::from_mol(&text).map_err(|error| anyhow!("{error}"))?;
        let smiles = molecule.to_smiles().map_err(|error| anyhow!("{error}"))?;
        draw(str::from_utf8(smiles.as_ref())?)
    })
}

/// So that a hang or a panic of the toolkit does not reach the caller.
fn on_own_thread(draw: impl FnOnce() -> Result<String> + Send + 'static) -> Result<String> {
    let (sender, receiver) = mpsc::channel();
    std::thread::Builder::new().stack_size(STACK_BYTES).spawn(move || sender.send(draw()))?;
    match receiver.recv_timeout(TIME_LIMIT) {
        Ok(drawn) => drawn,
        Err(RecvTimeoutError::Timeout) => Err(anyhow!("its layout takes too long")),
        Err(RecvTimeoutError::Disconnected) => Err(anyhow!("COSMolKit failed on it")),
    }
    .context("there is no structural formula")
}

fn draw(smiles: &str) -> Result<String> {
    ensure!(!smiles.is_empty(), "the SMILES is empty");
    ensure!(smiles.len() <= MAX_SMILES_BYTES, "the SMILES is too long to draw");
    let mut counts: Vec<(&str, usize)> = Vec::new();
    for part in smiles.split('.') {
        match counts.iter_mut().find(|known| known.0 == part) {
            Some(known) => known.1 += 1,
            None => counts.push((part, 1)),
        }
    }
    ensure!(counts.len() <= MAX_COMPONENTS, "it has more than {MAX_COMPONENTS} components");
    let parts =
        counts.iter().map(|&(part, count)| Some((Molecule::from_smiles(part).ok()?, count)));
    let parts = match parts.collect::<Option<Vec<_>>>() {
        Some(parts) => parts,
        // A ring closure may reach across a dot.
        None => vec![(Molecule::from_smiles(smiles).map_err(|error| anyhow!("{error}"))?, 1)],
    };
    let panels = parts.iter().map(|(molecule, count)| panel(molecule, *count));
    Ok(sheet::svg(smiles, &panels.collect::<Result<Vec<_>>>()?, &[]))
}

fn panel(molecule: &Molecule, count: usize) -> Result<Panel> {
    let atoms = molecule.num_atoms();
    ensure!(atoms <= MAX_ATOMS, "{atoms} atoms are more than the limit of {MAX_ATOMS}");
    ensure!(molecule.num_bonds() < atoms + MAX_RINGS, "it has more than {MAX_RINGS} rings");
    let laid_out = layout::laid_out(molecule)?;
    let points = layout::points(&laid_out);
    let [width_px, height_px] = [0, 1].map(|axis| {
        let along = || points.iter().map(|point| point[axis]);
        let extent = along().fold(f64::MIN, f64::max) - along().fold(f64::MAX, f64::min);
        (UNIT_PX * extent.max(0.0) + MARGINS_PX[axis]).round()
    });
    let drawn =
        laid_out.to_svg(width_px as u32, height_px as u32).map_err(|error| anyhow!("{error}"))?;
    let document = Document::parse(&drawn)?;
    // The toolkit fills the box, which would make water's letters twice the size of its partner's.
    let letters_px = document.descendants().filter_map(font_size_px).reduce(f64::max);
    let scale = letters_px.map_or(0.8, |letters_px| SYMBOL_PX / letters_px.max(1.0));
    let shapes = document.descendants().filter(Node::is_element).map(|node| restyled(node, scale));
    let shapes = shapes.collect::<Result<Vec<_>>>()?;
    let elements =
        html! { g transform=(format!("scale({scale:.3})")) { @for shape in shapes { (shape) } } };
    let [width_px, height_px] =
        [width_px, height_px].map(|length| (scale * length).ceil() + FONT_SLACK_PX);
    if count == 1 {
        return Ok(Panel { width_px, height_px, elements });
    }
    let (left, baseline) = (COUNT_PX + 10.0 * f64::from(count.ilog10()), height_px / 2.0 + 6.0);
    let elements = html! {
        text y=(baseline) font-size="16" { (count) " ×" }
        g transform={ "translate(" (left) ")" } { (elements) }
    };
    Ok(Panel { width_px: width_px + left, height_px, elements })
}

fn style<'a>(node: Node<'a, '_>, name: &str) -> Option<&'a str> {
    let mut properties = node.attribute("style")?.split(';');
    properties.find_map(|property| property.trim().strip_prefix(name)?.strip_prefix(':'))
}

fn font_size_px(node: Node<'_, '_>) -> Option<f64> {
    style(node, "font-size")?.strip_suffix("px")?.parse().ok()
}

/// One element of the toolkit's drawing, in our colours and without its background.
fn restyled(node: Node<'_, '_>, scale: f64) -> Result<Markup> {
    let fill = our_colour(style(node, "fill").or(node.attribute("fill")));
    Ok(match node.tag_name().name() {
        "path" => {
            let width = if fill == "none" { 1.5 } else { 0.5 } / scale;
            let (outline, stroke) = (node.attribute("d"), our_colour(style(node, "stroke")));
            html! { path d=[outline] fill=(fill) stroke=(stroke) stroke-width=(tenths(width)) {} }
        }
        "text" => {
            let text = node.text().unwrap_or_default().replace('-', "−");
            // A charge must not be overlooked.
            let weight = (text == "+" || text == "−").then_some("bold");
            let ([x, y], size) = (["x", "y"].map(|name| node.attribute(name)), font_size_px(node));
            html! { text x=[x] y=[y] font-size=(size.unwrap_or(SYMBOL_PX)) fill=(fill) font-weight=[weight] { (text) } }
        }
        "svg" | "rect" => html! {},
        other => bail!("the drawing has a shape, {other}, that is not known"),
    })
}

/// The toolkit's colours stand for elements.
fn our_colour(colour: Option<&str>) -> &'static str {
    sheet::colour(match colour {
        None | Some("none") => return "none",
        Some("#0000FF") => "N",
        Some("#FF0000") => "O",
        Some("#33CCCC" | "#00CC00" | "#00CD00") => "Cl",
        Some("#CCCC00") => "S",
        Some("#FF7F00" | "#7F4C19") => "P",
        Some("#A01EEF") => "I",
        Some(_) => "C",
    })
}
