//! The parity and error plots, in which every dot is a link to its entries.

mod choice;
mod empty;
pub mod errors;
mod scores;

use anyhow::Result;
use maud::{Markup, html};
use models::density::DensityModel;
use models::fitting::Subset;
use pictures::accuracy::Scatter;

use super::Viewer;
use super::address::Address;
use super::http::Response;
use super::layout::{Section, grouped, lag_notice, page, text};
use crate::report::scores::{caveats, refitted_models};
use choice::Choice;

pub fn show(viewer: &Viewer<'_>, address: &Address) -> Result<Response> {
    let (catalogue, store) = (viewer.catalogue.current()?, viewer.store()?);
    let choice = Choice::of(address, &catalogue)?;
    let body = html! {
        link rel="stylesheet" href="plots.css";
        h1 { "Predicted against measured" }
        (lag_notice(&catalogue))
        nav.choices aria-label="Models" { @for model in DensityModel::all() {
            a href=(Address::of("/plots", "model", model)) aria-current=[choice.models().any(|it| it == model).then_some("true")] { (model) }
        } }
        @if choice.entries.is_empty() {
            p.empty { (empty::cause(viewer, &store, &choice)?) }
        } @else {
            @for caveat in refitted_models(&store)?.into_iter().chain(caveats(&store)?) { p.notice { (text(&caveat)) } }
            (scores::tables(&choice))
            (plots(&choice))
            @if let Some(other) = choice.swapped() { (plots(&other)) }
            p.quiet {
                "Each dot is an accepted entry, with its density brought to 298 K. Point at one to see it, and click to open it, \
                 or to list all that are on that spot. " i { "η" } " is the flatness of the largest molecule in the crystal: 1 if it is flat, \
                 and less the rounder it is. " i { "H" } sub { "b" } " is the percentage of its atoms that are H on N or O, and so can \
                 give hydrogen bonds."
            }
            (errors::largest(&store, &choice)?)
            @if let Some(other) = choice.swapped() { (errors::largest(&store, &other)?) }
            div #pointed hidden role="tooltip" {}
            script type="module" src="plots.js" {}
        }
    };
    Ok(page("Plots", Section::Plots, body))
}

fn plots(choice: &Choice<'_>) -> Markup {
    let count = |subset| choice.points().filter(|point| point.subset == subset).count();
    html! {
        h2 { "Plots of " (choice.model) }
        p.legend { @for (series, subset) in Subset::all_of(choice.model).into_iter().enumerate() {
            @if let count @ 1.. = count(subset) {
                span { span class={ "series" (series) } { "● " } (subset.label()) ": " (grouped(count)) @if count == 1 { " entry" } @else { " entries" } }
            }
        } }
        div.plots { @for kind in Scatter::ALL { (figure(choice, kind)) } }
    }
}

fn figure(choice: &Choice<'_>, kind: Scatter) -> Markup {
    let (plot, list) = (choice.plot(kind), choice.address("/errors").with("plot", kind.name()));
    let link = |entry_id: &i64, on_the_spot| match on_the_spot {
        1 => format!("entry?id={entry_id}"),
        _ => format!("{list}&id={entry_id}"),
    };
    html! { figure data-card=(list.at("/card")) { figcaption { (plot.title) } (plot.linked_svg(&link)) } }
}
