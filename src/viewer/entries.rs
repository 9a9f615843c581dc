//! The list of entries, and the same as a file.

use std::collections::HashMap;
use std::io::Write;

use anyhow::Result;
use maud::{Markup, html};

use super::Viewer;
use super::address::Address;
use super::form::Form;
use super::http::{Body, Response};
use super::layout::{
    self, Section, badge, error_percent, fixed, formula, grouped, number_cell, text,
};
use super::pager::Pager;
use super::selection::{Matches, Selection, reading, verdicts};
use crate::funnel::Funnel;
use crate::search::Search;
use crate::stored_crystals::is_read_quickly;
use crate::table::{Format, Rows, cell_of};
use store::{ListedEntry, Store, Value};

/// Read between two writes to the browser, so that a slow download holds no lock.
const ROWS_IN_A_BATCH: usize = 500;

pub fn list(viewer: &Viewer<'_>, address: &Address) -> Result<Response> {
    let (catalogue, mut form) = (viewer.catalogue.current()?, Form::new(address));
    let selection = Selection::of(&mut form);
    let matches = selection.run(&catalogue, &mut form);
    let body = html! {
        h1 { "Entries" }
        (layout::lag_notice(&catalogue))
        (fields(&form, &catalogue.funnel))
        @if catalogue.funnel.entries == 0 {
            p.empty { "The database has no crystals. Add some with " code { "xtalrho run FOLDER" } "." }
        } @else if let Some(matches) = &matches {
            (results(&viewer.store()?, address, &selection.search, matches)?)
        }
    };
    Ok(form.page("Entries", Section::Entries, body))
}

fn fields(form: &Form<'_>, funnel: &Funnel) -> Markup {
    let lines = funnel.lines().iter().filter(|line| line.removed.is_some());
    let steps = ["accepted", "rejected"].into_iter().chain(lines.map(|line| line.name.as_str()));
    html! {
        form action="entries" role="search" autocomplete="off" {
            (form.search_fields("Identifier, name, formula or SMILES"))
            (form.choice("step", "Funnel step", steps))
            (form.choice("verdict", "Verdict", verdicts().map(|verdict| verdict.0)))
            (form.field("with", "Has elements", "short", ""))
            (form.field("only", "Only elements", "short", ""))
            (form.field("from_k", "From, K", "short", ""))
            (form.field("to_k", "To, K", "short", ""))
            input type="hidden" name="sort" value=(form.address.get("sort"));
            button { "Search" }
        }
    }
}

fn results(
    store: &Store,
    address: &Address,
    search: &Search,
    matches: &Matches<'_>,
) -> Result<Markup> {
    let total = matches.total();
    let pager = Pager::new(address, total)?;
    let entries = store.listed_entries(&matches.entry_ids(pager.places())?)?;
    Ok(html! {
        (reading(search, total))
        @if total > 0 {
            p #count {
                (grouped(total)) @if total == 1 { " entry · " } @else { " entries · " }
                a href=(address.at("/entries.csv")) { "Download as CSV" }
                span.quiet { " · The model and its error are for 298 K." }
            }
            (table(&entries, Some(address)))
            (pager)
        } @else if search.problem.is_none() {
            p.empty {
                "No entry matches. Loosen a filter, or " a href="entries" { "list them all" }
                ". A SMILES or a SMARTS finds only entries whose molecules are known."
            }
        }
    })
}

/// With the address of a list, the headings sort it.
pub fn table(entries: &[ListedEntry], list: Option<&Address>) -> Markup {
    let heading = |label: &str, first: &str, is_number: bool| {
        let second = first.strip_prefix('-').map_or(format!("-{first}"), str::to_owned);
        let sort = list.map_or("", |list| list.get("sort"));
        let direction = if sort.starts_with('-') { "descending" } else { "ascending" };
        html! { th.number[is_number] aria-sort=[(sort == first || sort == second).then_some(direction)] {
            @if let Some(list) = list {
                a href=(list.with("sort", if sort == first { &second } else { first })) { (label) }
            } @else { (label) }
        } }
    };
    html! {
        table.list {
            thead { tr {
                td {} (heading("Identifier", "identifier", false)) th { "Formula" } th { "Verdict" }
                (heading("T, K", "temperature", true)) (heading("Measured, g/cm³", "-density", true))
                th.number { "Graph model, g/cm³" } (heading("Error, %", "-error", true))
            } }
            tbody { @for entry in entries { tr {
                @let link = Address::of("/entry", "id", entry.entry_id);
                td { a href=(link) tabindex="-1" aria-hidden="true" {
                    @if entry.status != "unreadable" { (super::drawings::entry_image(entry, is_read_quickly(entry))) }
                } }
                th scope="row" {
                    a href=(link) { (text(&entry.identifier)) }
                    div.quiet { (text(entry.name.as_deref().unwrap_or_default())) }
                }
                td { (formula(entry.formula.as_deref())) }
                td {
                    (badge(&entry.status)) " " (entry.rejected_by.as_deref().unwrap_or_default())
                    div.quiet { (text(entry.reason.as_deref().unwrap_or_default())) }
                }
                (number_cell("T, K", fixed(entry.temperature_k, 0)))
                (number_cell("Measured, g/cm³", fixed(entry.measured_g_cm3, 3)))
                (number_cell("Graph model", fixed(entry.graph_g_cm3, 3)))
                (number_cell("Error, %", error_percent(entry.graph_g_cm3, entry.measured_298k_g_cm3)))
            } } }
        }
    }
}

/// The whole list, with the columns of `export`.
pub fn download(viewer: &Viewer<'_>, address: &Address) -> Result<Response> {
    let (catalogue, store) = (viewer.catalogue.up_to_date()?, viewer.store()?);
    let mut form = Form::new(address);
    let Some(matches) = Selection::of(&mut form).run(&catalogue, &mut form) else {
        return list(viewer, &address.at("/entries"));
    };
    let entry_ids = matches.entry_ids(0..usize::MAX)?;
    let body = Body::Download(Box::new(move |out| write_csv(&store, &entry_ids, out)));
    Ok(Response { body, ..Response::new("text/csv", "") })
}

fn write_csv(store: &Store, entry_ids: &[i64], out: &mut dyn Write) -> Result<()> {
    let mut rows = Rows::to(out, Format::Csv, &store.data_set(&[], true, None)?.columns())?;
    for batch in entry_ids.chunks(ROWS_IN_A_BATCH) {
        let mut by_id = HashMap::new();
        store.data_set(batch, true, None)?.for_each(&[], |values| {
            if let Some(&Value::Integer(entry_id)) = values.first() {
                by_id.insert(entry_id, values);
            }
            Ok(())
        })?;
        for values in batch.iter().filter_map(|entry_id| by_id.remove(entry_id)) {
            rows.push(values.into_iter().map(cell_of))?;
        }
    }
    Ok(rows.finish()?)
}
