//! The errors of the chosen models: by entry, as the dots are, and by molecule, as the report counts them.

use std::collections::BTreeSet;

use maud::{Markup, html};
use models::density::DensityModel;
use models::fitting::{Comparison, ErrorStatistics, Score, Subset};
use store::ScoredEntry;

use super::choice::Choice;
use crate::report::scores::{CountedEntries, ScoredMolecule};
use crate::viewer::address::Address;
use crate::viewer::layout::{fixed, grouped, number_cell, signed};

const HEADINGS: [&str; 5] =
    ["Entries", "MAE by entry, %", "Molecules", "MAE by molecule, %", "Mean error by molecule, %"];

/// Stands between the names of two models, and between their numbers.
const VERSUS: &str = " vs ";

pub fn tables(choice: &Choice<'_>) -> Markup {
    html! {
        (by_subset(choice))
        @if choice.other.is_none() { (against_the_others(choice)) }
        p.quiet {
            "The error is 100 × (predicted − measured) / measured, and MAE is its mean absolute value. "
            b { "By entry" } ", every dot counts, so a crystal that was determined often weighs more. "
            b { "By molecule" } ", as in " code { "xtalrho report" }
            ", each counts once, with the mean density of its forms, and duplicates do not count. "
            @if choice.other.is_some() {
                "Both models are plotted on the same axes. "
                a href=(Address::of("/plots", "model", choice.model)) { "Show " (choice.model) " on all its entries" } "."
            } @else { "All models are plotted on the same axes, but each with its own entries, so judge between two by comparing them. \
                That also sets apart the molecules that the graph model was trained on." }
        }
    }
}

/// A row for each kind of molecule that either model is scored on apart.
fn by_subset(choice: &Choice<'_>) -> Markup {
    let subsets = |entry: &ScoredEntry| {
        [choice.model, choice.other.unwrap_or(choice.model)]
            .map(|model| Subset::of(model, entry.is_seen, entry.is_nitro))
    };
    let mut kinds = BTreeSet::new();
    choice.entries.iter().for_each(|entry| _ = kinds.insert(subsets(entry)));
    let rows = html! {
        @for &kind in &kinds { (row(html! { (label(choice, kind)) }, &choice.among(|entry| subsets(entry) == kind))) }
        @if kinds.len() > 1 { (row(html! { (Subset::All.label()) }, choice)) }
    };
    html! {
        h2 { (names(choice)) @if choice.other.is_some() { ", on the entries that both predict" } @else { ", on all its entries" } }
        (table("scores", "Scored on", rows))
    }
}

/// Names the subset of each model.
fn label(choice: &Choice<'_>, subsets: [Subset; 2]) -> String {
    if subsets[0] == subsets[1] {
        return subsets[0].label().to_owned();
    }
    let named = choice.models().zip(subsets).filter(|it| it.1 != Subset::All);
    Vec::from_iter(named.map(|(model, subset)| format!("{model}: {}", subset.label()))).join("; ")
}

fn against_the_others(choice: &Choice<'_>) -> Markup {
    let others = DensityModel::all().filter(|&other| other != choice.model);
    let pairs = others.map(|other| choice.compared_with(other));
    let rows = html! { @for both in pairs.filter(|both| !both.entries.is_empty()) {
        (row(html! { a href=(both.address("/plots")) { (names(&both)) } }, &both))
    } };
    html! {
        h2 { "Against other models, on the entries that both predict" }
        (table("against", "Compare", rows))
    }
}

fn names(choice: &Choice<'_>) -> String {
    Vec::from_iter(choice.models().map(DensityModel::name)).join(VERSUS)
}

fn table(id: &str, first_heading: &str, rows: Markup) -> Markup {
    html! { table id=(id) .stacked.scores {
        thead { tr { th { (first_heading) } @for heading in HEADINGS { th.number { (heading) } } } }
        tbody { (rows) }
    } }
}

fn row(heading: Markup, choice: &Choice<'_>) -> Markup {
    let counted = CountedEntries::of(choice.entries.iter().copied());
    let by_entry =
        errors(choice, |model| choice.points_of(model).map(|point| point.density).collect());
    let by_molecule = errors(choice, |model| {
        let molecules = counted.substances().filter_map(|all| ScoredMolecule::of(all, model));
        molecules.map(|molecule| molecule.density).collect()
    });
    let each = |all: &[ErrorStatistics], number: fn(&ErrorStatistics) -> String| {
        Vec::from_iter(all.iter().map(number)).join(VERSUS)
    };
    let cells = [
        grouped(choice.entries.len()),
        each(&by_entry, |it| fixed(it.mae_percent, 2)),
        grouped(counted.substances().count()),
        each(&by_molecule, |it| fixed(it.mae_percent, 2)),
        each(&by_molecule, |it| signed(it.bias_percent, 2)),
    ];
    html! { tr {
        th scope="row" { (heading) }
        @for (label, cell) in HEADINGS.into_iter().zip(cells) { (number_cell(label, cell)) }
    } }
}

/// Those of each model. The models share their entries, so either all have some or none has.
fn errors(
    choice: &Choice<'_>,
    densities: impl Fn(DensityModel) -> Vec<Comparison>,
) -> Vec<ErrorStatistics> {
    choice.models().filter_map(|model| Some(Score::of(&densities(model))?.errors)).collect()
}
