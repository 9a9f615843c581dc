//! The first page: how many entries each rule took out.

use anyhow::Result;
use maud::html;

use super::Viewer;
use super::address::Address;
use super::http::Response;
use super::layout::{Section, fixed, grouped, lag_notice, number_cell, page, text};

pub fn show(viewer: &Viewer<'_>) -> Result<Response> {
    let catalogue = viewer.catalogue.current()?;
    let funnel = &catalogue.funnel;
    let share = |count: i64| fixed(100.0 * count as f64 / funnel.entries as f64, 3);
    let body = html! {
        h1 { "Cleaning funnel" }
        (lag_notice(&catalogue))
        @if funnel.entries == 0 {
            p.empty {
                "The database has no crystals. Add some with " code { "xtalrho run FOLDER" } ", look at the "
                a href="candidates" { "candidates" } ", or " a href="predict" { "predict a SMILES" } "."
            }
        } @else {
            p {
                (grouped(funnel.accepted)) " of " (grouped(funnel.entries)) " entries in "
                code { (text(&viewer.config.database.to_string_lossy())) }
                " are accepted. Choose a step to list its entries. One that breaks several rules counts under the first."
            }
            table.funnel.stacked {
                thead { tr { th { "Step" } th.number { "Removed" } th.number { "Left" } td {} td {} } }
                tbody { @for line in funnel.lines() { tr {
                    th scope="row" { a href=(Address::of("/entries", "step", &line.name)) { (line.name) } }
                    (number_cell("Removed", line.removed.map(grouped).unwrap_or_default()))
                    (number_cell("Left", grouped(line.left)))
                    td.bar { svg viewBox="0 0 100 1" preserveAspectRatio="none" aria-hidden="true" {
                        rect.series0 width=(share(line.left)) height="1" {}
                        rect.series1 x=(share(line.left)) width=(share(line.removed.unwrap_or(0))) height="1" {}
                    } }
                    td.quiet { (line.advice.as_deref().unwrap_or_default()) }
                } } }
            }
        }
    };
    Ok(page("Funnel", Section::Funnel, body))
}
