//! The frame of every page, and the parts that several share. The templates escape all that they are given.

use std::borrow::Cow;

use formats::cell::Cell;
use maud::{DOCTYPE, Markup, Render, html};
pub use models::decimals::{fixed, signed};
use models::fitting;

use super::address::Address;
use super::catalogue::Catalogue;
use super::http::Response;
use crate::facts::{Fact, listed, surface_and_doubt};
use formats::printable;
use store::EntryDensity;

pub const ROWS_ON_A_PAGE: usize = 25;

/// The place in the menu that a page belongs to.
#[derive(Clone, Copy, PartialEq)]
pub enum Section {
    Funnel,
    Entries,
    Plots,
    Candidates,
    Jobs,
    Predict,
    None,
}

const MENU: [(Section, &str, &str); 6] = [
    (Section::Funnel, "./", "Funnel"),
    (Section::Entries, "entries", "Entries"),
    (Section::Plots, "plots", "Plots"),
    (Section::Candidates, "candidates", "Candidates"),
    (Section::Jobs, "jobs", "DFT jobs"),
    (Section::Predict, "predict", "Predict"),
];

pub fn page(title: &str, section: Section, body: Markup) -> Response {
    let markup = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (text(title)) " · xtalrho" }
                link rel="icon" href="data:,";
                link rel="stylesheet" href="style.css";
                link rel="stylesheet" href="scene.css";
                script type="module" src="page.js" {}
            }
            body {
                a.skip href="#content" { "Skip to the content" }
                nav.menu aria-label="Sections" {
                    b { "xtalrho" }
                    @for (of, path, name) in MENU {
                        a href=(path) aria-current=[(of == section).then_some("page")] { (name) }
                    }
                }
                main #content { (body) }
            }
        }
    };
    Response::new("text/html", markup)
}

/// Text from a file, without the characters that would hide or reorder it.
pub fn text(text: &str) -> Cow<'_, str> {
    printable(text)
}

/// A narrow screen hides the headings of a table, and shows `label` beside the number.
pub fn number_cell(label: &str, number: impl Render) -> Markup {
    html! { td.number data-label=(label) { (number) } }
}

pub fn interval(ends: Option<[f64; 2]>) -> String {
    ends.map(|[low, high]| format!("{low:.3} to {high:.3}")).unwrap_or_default()
}

pub fn error_percent(predicted: Option<f64>, measured: Option<f64>) -> String {
    signed(predicted.zip(measured).map(|(p, m)| fitting::error_percent(p, m)), 1)
}

/// A whole number with commas between its thousands.
pub fn grouped(count: impl ToString) -> String {
    let digits = count.to_string();
    Vec::from_iter(digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy)).join(",")
}

/// A formula, with the counts of atoms as subscripts.
pub fn formula(formula: Option<&str>) -> Markup {
    let chars = Vec::from_iter(text(formula.unwrap_or_default()).chars());
    let is_numeral = |c: &char| c.is_ascii_digit() || *c == '.';
    let runs = Vec::from_iter(chars.chunk_by(|a, b| is_numeral(a) == is_numeral(b)));
    html! {
        @for (at, run) in runs.iter().enumerate() {
            @let before = at.checked_sub(1).and_then(|at| runs[at].last());
            @if run[0].is_ascii_digit() && before.is_some_and(|&c| c.is_ascii_alphabetic() || c == ')') {
                sub { (String::from_iter(*run)) }
            } @else { (String::from_iter(*run)) }
        }
    }
}

pub fn drawing(smiles: &str) -> Markup {
    html! { img.drawing src=(Address::of("/drawing.svg", "smiles", smiles)) alt=(text(smiles)) loading="lazy"; }
}

/// A word such as `accepted` or `fail`, in its colour.
pub fn badge(word: &str) -> Markup {
    let class = match word {
        "accepted" | "pass" | "predicted" | "done" => "good",
        "rejected" | "unreadable" | "fail" | "refused" | "failed" => "bad",
        _ => "open",
    };
    html! { span class={ "badge " (class) } { (text(word)) } }
}

/// Says so if the catalogue lags behind the database.
pub fn lag_notice(catalogue: &Catalogue) -> Markup {
    html! {
        @if catalogue.is_stale {
            p.notice role="status" { "The database is changing, and this page may lag behind it. Load it again in a few seconds." }
        }
    }
}

/// One model's density at 298 K.
pub struct ListedDensity {
    pub model: String,
    pub g_cm3: f64,
    pub interval_g_cm3: Option<[f64; 2]>,
    /// Its level and geometry, and any doubt.
    pub note: String,
}

impl ListedDensity {
    /// `is_seen` if the graph model was trained on the substance.
    pub fn of(density: EntryDensity, is_seen: bool) -> Self {
        let seen = (density.model == "graph" && is_seen).then(|| "in its training set".to_owned());
        let note = listed(surface_and_doubt(&density).into_iter().chain([seen]), "; ");
        Self {
            model: density.model,
            g_cm3: density.g_cm3,
            interval_g_cm3: density.interval_g_cm3,
            note,
        }
    }
}

/// Each model's density, on a scale that they share with the measured one.
pub fn densities(all: &[ListedDensity], measured_g_cm3: Option<f64>) -> Markup {
    let ends = all.iter().flat_map(|density| density.interval_g_cm3.unwrap_or([density.g_cm3; 2]));
    let span =
        |(low, high): (f64, f64), value: f64| (low.min(value - 0.01), high.max(value + 0.01));
    let (low, high) = ends.chain(measured_g_cm3).fold((f64::MAX, f64::MIN), span);
    let x = |value: f64| fixed(5.0 + 190.0 * (value - low) / (high - low), 1);
    html! {
        table #densities .stacked {
            thead { tr {
                th { "Model" } th.number { "g/cm³" } th.number { "90% interval" }
                @if measured_g_cm3.is_some() { th.number { "Error, %" } th { "Against the measured line" } }
                th { "Note" }
            } }
            tbody { @for density in all { tr {
                th scope="row" { (text(&density.model)) }
                (number_cell("Density, g/cm³", fixed(density.g_cm3, 3)))
                (number_cell("90% interval", interval(density.interval_g_cm3)))
                @if let Some(measured) = measured_g_cm3 {
                    (number_cell("Error, %", error_percent(Some(density.g_cm3), measured_g_cm3)))
                    td { svg.scale viewBox="0 0 200 20" aria-hidden="true" {
                        @if let Some([low, high]) = density.interval_g_cm3 {
                            path.interval d={ "M" (x(low)) " 10H" (x(high)) } {}
                        }
                        path.line d={ "M" (x(measured)) " 0v20" } {}
                        circle.series0 cx=(x(density.g_cm3)) cy="10" r="4" {}
                    } }
                }
                td { (text(&density.note)) }
            } } }
        }
    }
}

pub fn value_text(value: &Cell) -> String {
    match value {
        Cell::Real(value) => {
            fixed(*value, 4).trim_end_matches('0').trim_end_matches('.').to_owned()
        }
        _ => text(&value.text()).into_owned(),
    }
}

/// One section of what `explain` says, unless it is empty.
pub fn facts(all: &[Fact], section: &str, heading: &str) -> Markup {
    let rows = Vec::from_iter(all.iter().filter(|fact| fact.0 == section));
    html! {
        @if !rows.is_empty() {
            h2 { (heading) }
            table.facts { tbody { @for (_, [item, value, detail]) in rows { tr {
                th scope="row" { (value_text(item)) }
                td { (value_text(value)) @if *value != Cell::Empty && *detail != Cell::Empty { "; " } (value_text(detail)) }
            } } } }
        }
    }
}

/// What `explain` says of the molecule, for an entry or a candidate.
pub fn molecule_facts(all: &[Fact]) -> Markup {
    html! {
        (facts(all, "terms", "The equations term by term, in g/cm³"))
        (facts(all, "surfaces", "Surfaces"))
        (facts(all, "electronic", "Electronic properties"))
    }
}
