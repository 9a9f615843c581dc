//! A model's entries by the size of their errors: all of them, or those on one spot of a plot.

use std::collections::HashSet;
use std::ops::Range;

use anyhow::Result;
use maud::{Markup, html};
use pictures::accuracy::{DensityPoint, Scatter};
use store::{ListedEntry, Store};

use super::choice::Choice;
use crate::viewer::Viewer;
use crate::viewer::address::{Address, misread};
use crate::viewer::http::Response;
use crate::viewer::layout::{
    Section, drawing, fixed, formula, grouped, lag_notice, number_cell, page, signed, text,
};
use crate::viewer::pager::Pager;

const ROWS_UNDER_THE_PLOTS: usize = 10;
const ROWS_ON_A_CARD: usize = 4;

type Row = (ListedEntry, DensityPoint<i64>);

/// The points on the spot that the address names, or all if it names no plot.
fn points(choice: &Choice<'_>, address: &Address) -> Result<Vec<DensityPoint<i64>>> {
    let name = address.get("plot");
    if name.is_empty() {
        return Ok(choice.points().collect());
    }
    let kind = Scatter::ALL.into_iter().find(|kind| kind.name() == name);
    let plot = choice.plot(kind.ok_or_else(|| misread(format!("There is no plot '{name}'.")))?);
    let entry_ids: HashSet<_> = plot.on_the_spot_of(&address.id()?).into_iter().collect();
    Ok(choice.points().filter(|point| entry_ids.contains(&point.id)).collect())
}

/// The rows at these places, with the largest error first.
fn rows(
    store: &Store,
    mut points: Vec<DensityPoint<i64>>,
    places: Range<usize>,
) -> Result<Vec<Row>> {
    let size = |point: &DensityPoint<i64>| point.density.error_percent().abs();
    let order = |a: &DensityPoint<i64>, b: &DensityPoint<i64>| {
        size(b).total_cmp(&size(a)).then(a.id.cmp(&b.id))
    };
    if places.end < points.len() {
        points.select_nth_unstable_by(places.end, order);
        points.truncate(places.end);
    }
    points.sort_unstable_by(order);
    let mut rows = Vec::new();
    for point in points.into_iter().skip(places.start) {
        rows.extend(store.listed_entries(&[point.id])?.pop().map(|entry| (entry, point)));
    }
    Ok(rows)
}

/// The section under the plots.
pub fn largest(store: &Store, choice: &Choice<'_>) -> Result<Markup> {
    Ok(html! {
        h2 { "Largest errors of " (choice.model) }
        (table(&rows(store, choice.points().collect(), 0..ROWS_UNDER_THE_PLOTS)?))
        @if choice.entries.len() > ROWS_UNDER_THE_PLOTS {
            p { a href=(choice.address("/errors")) { "List all " (grouped(choice.entries.len())) " entries by the error of " (choice.model) } }
        }
    })
}

pub fn list(viewer: &Viewer<'_>, address: &Address) -> Result<Response> {
    let catalogue = viewer.catalogue.current()?;
    let choice = Choice::of(address, &catalogue)?;
    let points = points(&choice, address)?;
    let (total, title) = (points.len(), format!("Errors of {}", choice.model));
    let pager = Pager::new(address, total)?;
    let body = html! {
        h1 { (title) }
        (lag_notice(&catalogue))
        p #count {
            (grouped(total)) @if total == 1 { " entry" } @else { " entries" }
            @if let Some(other) = choice.other { " that " (other) " predicts too" }
            @if !address.get("plot").is_empty() { " on one spot of the plot" }
            ", the largest error first. " a href=(choice.address("/plots")) { "Show the plots" } "."
        }
        @if total > 0 { (table(&rows(&viewer.store()?, points, pager.places())?)) (pager) }
    };
    Ok(page(&title, Section::Plots, body))
}

fn table(rows: &[Row]) -> Markup {
    const MEASURED: &str = "Measured at 298 K, g/cm³";
    const PREDICTED: &str = "Predicted, g/cm³";
    html! { table.list.errors {
        thead { tr {
            td {} th { "Entry" } th { "Formula" } th.number { (MEASURED) } th.number { (PREDICTED) } th.number { "Error, %" }
            th { "Scored on" }
        } }
        tbody { @for (entry, DensityPoint { density, subset, .. }) in rows { tr {
            td { @if let Some(smiles) = &entry.smiles { (drawing(smiles)) } }
            th scope="row" {
                a href=(Address::of("/entry", "id", entry.entry_id)) { (text(&entry.identifier)) }
                @if let Some(kelvin) = entry.temperature_k { div.quiet { "from its cell at " (fixed(kelvin, 0)) " K" } }
            }
            td { (formula(entry.formula.as_deref())) }
            (number_cell(MEASURED, fixed(density.measured, 3)))
            (number_cell(PREDICTED, fixed(density.predicted, 3)))
            (number_cell("Error, %", signed(density.error_percent(), 1)))
            td.quiet data-label="Scored on" { (subset.label()) }
        } } }
    } }
}

/// What the script shows of a dot that is pointed at.
pub fn card(viewer: &Viewer<'_>, address: &Address) -> Result<Response> {
    let catalogue = viewer.catalogue.current()?;
    let choice = Choice::of(address, &catalogue)?;
    let points = points(&choice, address)?;
    let total = points.len();
    let rows = rows(&viewer.store()?, points, 0..ROWS_ON_A_CARD)?;
    let card = html! { div #card {
        @if rows.is_empty() { "A run has removed this entry. Load the page again." } @else {
            div.drawings { @for (entry, _) in &rows { figure {
                (drawing(entry.smiles.as_deref().unwrap_or_default()))
                @if total > 1 { figcaption.quiet { (text(&entry.identifier)) } }
            } } }
            table {
                thead { tr { td {} th.number { "Measured" } th.number { (choice.model) } th.number { "Error" } } }
                tbody { @for (entry, DensityPoint { density, .. }) in &rows { tr {
                    th scope="row" { (text(&entry.identifier)) }
                    td.number { (fixed(density.measured, 3)) }
                    td.number { (fixed(density.predicted, 3)) }
                    td.number { (signed(density.error_percent(), 1)) "%" }
                } } }
            }
            p.quiet {
                "Densities are in g/cm³ at 298 K."
                @if total > 1 { " Click to list all " (grouped(total)) " entries on this spot." }
            }
        }
    } };
    Ok(Response::new("text/html", card))
}
