//! The parity and error plots, in which every dot is a link to its entry.

use anyhow::Result;
use maud::html;
use models::density::DensityModel;
use models::fitting::Subset;
use pictures::DENSE_POINTS;
use pictures::accuracy::{DensityPoint, scatter_plots};
use serde_json::json;

use super::address::{Address, misread};
use super::http::Response;
use super::layout::{Section, fixed, grouped, lag_notice, page, text};
use super::{Viewer, entry};
use store::{PlottedEntry, Store};

/// `column` is the model's place in [`DensityModel::all`].
fn point(entry: &PlottedEntry, column: usize, model: DensityModel) -> Option<DensityPoint<i64>> {
    let predicted_g_cm3 = f64::from(entry.predicted_g_cm3[column]);
    predicted_g_cm3.is_finite().then(|| DensityPoint {
        id: entry.entry_id,
        subset: Subset::of(model, entry.is_seen, entry.is_nitro),
        measured_g_cm3: entry.measured_g_cm3.into(),
        predicted_g_cm3,
        eta: entry.eta.into(),
        h_b: entry.h_b.into(),
    })
}

pub fn show(viewer: &Viewer<'_>, address: &Address) -> Result<Response> {
    let catalogue = viewer.catalogue.current()?;
    let model = match address.get("model") {
        "" => DensityModel::Graph,
        name => name
            .parse()
            .map_err(|cause| misread(format!("There is no model '{name}': {cause}.")))?,
    };
    let column = DensityModel::all().take_while(|&other| other != model).count();
    let entries = catalogue.batches().flat_map(|batch| &batch.plotted);
    let points = entries.filter_map(|entry| point(entry, column, model));
    let count = |subset| (subset, points.clone().filter(|point| point.subset == subset).count());
    let counts = Vec::from_iter(Subset::all_of(model).into_iter().map(count));
    let total: usize = counts.iter().map(|counted| counted.1).sum();
    let body = html! {
        h1 { "Predicted against measured" }
        (lag_notice(&catalogue))
        nav.choices aria-label="Models" {
            @for other in DensityModel::all() {
                a href=(address.with("model", other)) aria-current=[(other == model).then_some("true")] { (other) }
            }
        }
        @if total == 0 {
            p.empty {
                "No accepted entry has both a density at 298 K and a prediction by " (model) ". "
                @if let DensityModel::Equation(_) = model {
                    "The equations need surfaces: give them with " code { "xtalrho run --qc FOLDER" } ", or make them with " code { "xtalrho dft" } "."
                } @else { a href="/" { "The funnel" } " shows where the entries went." }
            }
        } @else {
            p {
                "Each dot is an accepted entry, at 298 K. Point at one to see its molecule, and click to open it; or list "
                a href="/entries?step=accepted&sort=-error" { "the graph model's largest errors" } "."
                @if total > DENSE_POINTS { " Where dots would hide each other, one stands for all." }
            }
            p { @for (series, &(subset, count)) in counts.iter().enumerate() {
                @if count > 0 { span class={ "series" (series) } { "● " } (subset.label()) ": " (grouped(count)) " \u{2003}" }
            } }
            div.plots { @for (_, plot) in scatter_plots(model, points) {
                figure { figcaption { (plot.title) } (plot.linked_svg(&|id| format!("/entry?id={id}"))) }
            } }
            div #pointed hidden role="tooltip" {}
            link rel="stylesheet" href="/plots.css";
            script type="module" src="/plots.js" {}
        }
    };
    Ok(page("Plots", Section::Plots, body))
}

/// What is shown of a dot that is pointed at.
pub fn label(store: &Store, address: &Address) -> Result<Response> {
    let entry = entry::find(store, address)?;
    let measured = fixed(entry.measured_298k_g_cm3, 3);
    let label = format!("{}, measured {measured} g/cm³", text(&entry.identifier));
    let drawing =
        Address::of("/drawing.svg", "smiles", entry.smiles.unwrap_or_default()).to_string();
    Ok(Response::new("application/json", json!({ "label": label, "drawing": drawing }).to_string()))
}
