//! Why there is nothing to plot.

use anyhow::Result;
use chem::calculation::Level;
use maud::{Markup, html};
use models::density::DensityModel;
use models::density::published::Equation;
use store::Store;

use super::choice::Choice;
use crate::funnel::why_unscored;
use crate::viewer::Viewer;
use crate::viewer::layout::text;

pub fn cause(viewer: &Viewer<'_>, store: &Store, choice: &Choice<'_>) -> Result<Markup> {
    if choice.all_entries().next().is_none() {
        return Ok(html! {
            "There is nothing to plot: " (why_unscored(store)?) ". A dot needs an accepted entry with known molecules, a known \
             temperature and ambient pressure. " a href="./" { "The funnel" } " shows where the entries went."
        });
    }
    let predicts = |model| choice.all_entries().any(|entry| entry.predicted_g_cm3(model).is_some());
    let Some(model) = choice.models().find(|&model| !predicts(model)) else {
        return Ok(html! { "The two models have no entry in common." });
    };
    let cause = match model {
        DensityModel::Equation(equation) => lack_of_surfaces(viewer, store, equation)?,
        _ => store
            .scored_refusal(model)?
            .map(|refusal| html! { "It refuses them: " (text(&refusal)) "." }),
    };
    Ok(html! {
        "No accepted entry has a prediction by " (model) ". "
        @if let Some(cause) = cause { (cause) } @else { "The next " code { "xtalrho run" } " to finish makes them." }
    })
}

/// `None` if there is a surface that the equation takes.
fn lack_of_surfaces(
    viewer: &Viewer<'_>,
    store: &Store,
    equation: Equation,
) -> Result<Option<Markup>> {
    let coefficients = viewer.predictor.equations().iter().filter(|it| it.equation == equation);
    let wanted = Vec::from_iter(coefficients.map(|it| &it.level));
    let found = Vec::from_iter(store.scored_levels()?.iter().map(|name| Level::from_name(name)));
    if found.iter().any(|level| wanted.contains(&level)) {
        return Ok(None);
    }
    let mut unused = store.qc_status_counts()?;
    unused.retain(|(status, _)| status != "matched");
    let unused = Vec::from_iter(unused.iter().map(|(status, count)| format!("{count} {status}")));
    Ok(Some(html! {
        "It needs surfaces at the level " (text(&names(wanted.iter().copied(), " or "))) ", and "
        @if found.is_empty() {
            "no accepted entry with a density at 298 K has a surface. "
            @if !unused.is_empty() {
                "Some QC files gave none (" (unused.join(", ")) "); " code { "xtalrho query \"SELECT * FROM qc_files\"" } " says why. "
            }
        } @else {
            "those of the entries are at the level " (text(&names(&found, " and "))) ". "
            @if found.contains(&Level::unknown()) {
                "If their files state none, set " code { "level" } " under " code { "[qc]" } " in pipeline.toml, and do " code { "xtalrho run" } ". "
            }
        }
        "Give surfaces with " code { "xtalrho run --qc FOLDER" } ", or make them with "
        code { "xtalrho dft run" @if let [only] = &wanted[..] { " --level \"" (text(only.name())) "\"" } } "."
    }))
}

fn names<'a>(levels: impl IntoIterator<Item = &'a Level>, gap: &str) -> String {
    Vec::from_iter(levels.into_iter().map(Level::name)).join(gap)
}
