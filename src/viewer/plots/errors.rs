//! A model's entries by the size of their errors: all of them, or those on one spot of a plot.

use std::cmp::Ordering;
use std::collections::{HashMap, HashSet};
use std::ops::Range;

use anyhow::Result;
use maud::{Markup, html};
use pictures::accuracy::{DensityPoint, Scatter};
use store::{ListedEntry, Store};

use super::choice::Choice;
use crate::stored_crystals::is_read_quickly;
use crate::viewer::Viewer;
use crate::viewer::address::{Address, misread};
use crate::viewer::drawings::entry_image;
use crate::viewer::http::Response;
use crate::viewer::layout::{
    Section, fixed, formula, grouped, lag_notice, number_cell, page, signed, text,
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

fn by_error(a: &DensityPoint<i64>, b: &DensityPoint<i64>) -> Ordering {
    let [a_percent, b_percent] = [a, b].map(|point| point.density.error_percent().abs());
    b_percent.total_cmp(&a_percent).then(a.id.cmp(&b.id))
}

/// The rows at these places of an order.
fn rows(
    store: &Store,
    mut points: Vec<DensityPoint<i64>>,
    places: Range<usize>,
    order: impl Fn(&DensityPoint<i64>, &DensityPoint<i64>) -> Ordering,
) -> Result<Vec<Row>> {
    if places.end < points.len() {
        points.select_nth_unstable_by(places.end, &order);
        points.truncate(places.end);
    }
    points.sort_unstable_by(order);
    let mut rows = Vec::new();
    for point in points.into_iter().skip(places.start) {
        rows.extend(store.listed_entries(&[point.id])?.pop().map(|entry| (entry, point)));
    }
    Ok(rows)
}

/// The section under the plots. It has one entry of each substance, or redeterminations would fill it.
pub fn largest(store: &Store, choice: &Choice<'_>) -> Result<Markup> {
    let mut worst = HashMap::new();
    for (entry, point) in choice.entries.iter().zip(choice.points()) {
        if worst.get(&entry.substance_id).is_none_or(|known| by_error(&point, known).is_lt()) {
            worst.insert(entry.substance_id, point);
        }
    }
    Ok(html! {
        h2 { "Largest errors of " (choice.model) }
        p {
            "Each molecule is shown by its worst entry. "
            a href=(choice.address("/errors")) { "List every entry by the error of " (choice.model) } "."
        }
        (table(&rows(store, worst.into_values().collect(), 0..ROWS_UNDER_THE_PLOTS, by_error)?))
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
        @if total > 0 { (table(&rows(&viewer.store()?, points, pager.places(), by_error)?)) (pager) }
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
            td { (entry_image(entry, is_read_quickly(entry))) }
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
    let pointed_id = address.id()?;
    let pointed_first = |a: &DensityPoint<i64>, b: &DensityPoint<i64>| {
        (b.id == pointed_id).cmp(&(a.id == pointed_id)).then(by_error(a, b))
    };
    let rows = rows(&viewer.store()?, points, 0..ROWS_ON_A_CARD, pointed_first)?;
    let mut drawn = HashSet::new();
    let card = html! { div #card {
        @if rows.is_empty() { "A run has removed this entry. Load the page again." } @else {
            div.drawings { @for (entry, _) in rows.iter().filter(|row| drawn.insert(&row.0.smiles)) { figure {
                (entry_image(entry, is_read_quickly(entry)))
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
