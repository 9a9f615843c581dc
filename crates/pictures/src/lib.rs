//! Structural formulas, the atoms of a crystal in space, and plots, all from plain values.
//!
//! No SVG has an id, style sheet or script, so any number of them can stand in one page. Molecules take
//! their ink from `currentColor`, and the parts of a plot have classes, so that a dark page can recolour them.

pub mod accuracy;
mod contents;
mod labels;
mod layout;
mod marks;
mod packing;
mod placing;
mod plot;
mod projection;
mod scene;
mod sheet;
mod structure;
#[cfg(test)]
mod tests;
mod view;

use anyhow::{Result, ensure};
use chem::crystal::{Crystal, Nuclide};
use models::analysis::Analysis;
use models::rules::{Outcome, Rule};

pub use contents::Contents;
pub use packing::PackingScene;
pub use plot::Plot;
pub use scene::Scene;
pub use sheet::no_drawing_svg;
pub use structure::structure_svg;

/// The picture that `explain --picture` would give of a crystal that is in no database.
pub fn crystal_svg(crystal: &Crystal<'_>, analysis: &Analysis) -> Result<String> {
    let smiles = analysis.known.as_ref().map(|known| known.smiles.as_str());
    marked_svg(crystal, &objections(analysis), smiles)
}

fn objections(analysis: &Analysis) -> Vec<(Rule, String)> {
    let verdicts = Rule::ALL.into_iter().map(|rule| (rule, analysis.judgement.verdict(rule)));
    let against =
        verdicts.filter(|(_, verdict)| matches!(verdict.outcome, Outcome::Fail | Outcome::Unknown));
    against.map(|(rule, verdict)| (rule, verdict.detail.clone())).collect()
}

/// The structural formula, or the atoms as they lie if `objections` mark some or there is no SMILES.
pub fn marked_svg(
    crystal: &Crystal<'_>,
    objections: &[(Rule, String)],
    smiles: Option<&str>,
) -> Result<String> {
    let scene = Scene::of(crystal, objections)?;
    Ok(match smiles.filter(|_| scene.marks.is_empty()).map(|smiles| formula_svg(crystal, smiles)) {
        Some(Ok(svg)) => svg,
        Some(Err(error)) => projection::svg(&scene, Some(format!("{error:#}"))),
        None => projection::svg(&scene, None),
    })
}

fn formula_svg(crystal: &Crystal<'_>, smiles: &str) -> Result<String> {
    if crystal.sites.iter().all(|site| site.nuclide != Nuclide::Deuterium) {
        return structure_svg(smiles);
    }
    let contents = Contents::of(crystal, !smiles.contains('.'))?;
    ensure!(contents.has_bond_orders(), "its isotopes cannot be shown in a structural formula");
    structure::molfile_svg(&contents.molfile())
}
