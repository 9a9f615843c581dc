//! The errors of the chosen models, counted as the report counts them.

use std::collections::BTreeSet;

use maud::{Markup, html};
use models::density::DensityModel;
use models::fitting::{ErrorStatistics, Score, Subset};
use store::ScoredEntry;

use super::choice::Choice;
use crate::report::scores::{CountedEntries, ScoredMolecule};
use crate::viewer::address::Address;
use crate::viewer::layout::{fixed, grouped, number_cell, signed};

/// How the chosen models do on some of their entries.
struct Scores {
    entry_count: usize,
    /// `None` if every entry counts by itself.
    molecule_count: Option<usize>,
    /// Of one model, or of two.
    errors: Vec<(DensityModel, ErrorStatistics)>,
}

impl Scores {
    fn of(choice: &Choice<'_>, wanted: impl Fn(&ScoredEntry) -> bool) -> Option<Self> {
        let entries = Vec::from_iter(choice.entries.iter().copied().filter(|entry| wanted(entry)));
        let entry_count = entries.len();
        let counted = CountedEntries::of(entries);
        let errors = |model| {
            let molecules = counted.substances().filter_map(|all| ScoredMolecule::of(all, model));
            Some((model, Score::of(&Vec::from_iter(molecules.map(|it| it.density)))?.errors))
        };
        let errors = choice.models().map(errors).collect::<Option<_>>()?;
        Some(Self { entry_count, molecule_count: Some(counted.substances().count()), errors })
    }

    /// Of the dots, duplicates and all.
    fn of_entries(choice: &Choice<'_>) -> Option<Self> {
        let errors = |it: &Choice<'_>| {
            Some((
                it.model,
                Score::of(&Vec::from_iter(it.points().map(|point| point.density)))?.errors,
            ))
        };
        let errors =
            [choice].into_iter().chain(&choice.swapped()).map(errors).collect::<Option<_>>()?;
        Some(Self { entry_count: choice.entries.len(), molecule_count: None, errors })
    }

    fn count_cells(&self) -> Markup {
        html! {
            (number_cell("Entries", grouped(self.entry_count)))
            (number_cell("Molecules", self.molecule_count.map(grouped).unwrap_or_default()))
        }
    }

    fn mae_cells(&self) -> Markup {
        html! { @for (model, errors) in &self.errors {
            (number_cell(&format!("MAE of {model}, %"), fixed(errors.mae_percent, 2)))
        } }
    }
}

pub fn tables(choice: &Choice<'_>) -> Markup {
    html! {
        div.scores {
            section { (by_subset(choice)) }
            @if choice.other.is_none() { section { (against_the_others(choice)) } }
        }
        p.quiet {
            "The error is 100 × (predicted − measured) / measured, and MAE is its mean absolute value. As in "
            code { "xtalrho report" } ", a molecule counts once, with the mean density of its forms, and duplicates do not count. Only \
            the row “entry by entry” counts every dot. "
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
    let whole =
        (kinds.len() > 1).then(|| (Subset::All.label().to_owned(), Scores::of(choice, |_| true)));
    let parts = kinds
        .into_iter()
        .map(|kind| (label(choice, kind), Scores::of(choice, |entry| subsets(entry) == kind)));
    let entries = ("all, entry by entry".to_owned(), Scores::of_entries(choice));
    let bias_label = |model| format!("Mean error of {model}, %");
    html! {
        h2 { (choice.model) @if let Some(other) = choice.other { " and " (other) ", on the entries that both predict" } @else { ", on all its entries" } }
        table #scores .stacked {
            thead { tr {
                th { "Scored on" } th.number { "Entries" } th.number { "Molecules" }
                @for model in choice.models() { th.number { "MAE of " (model) ", %" } }
                @for model in choice.models() { th.number { (bias_label(model)) } }
            } }
            tbody { @for (label, scores) in parts.chain(whole).chain([entries]) { @if let Some(scores) = scores { tr {
                th scope="row" { (label) }
                (scores.count_cells()) (scores.mae_cells())
                @for &(model, errors) in &scores.errors { (number_cell(&bias_label(model), signed(errors.bias_percent, 2))) }
            } } } }
        }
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
    html! {
        h2 { "Against other models, on the entries that both predict" }
        table #against .stacked {
            thead { tr {
                th { "Compare with" } th.number { "Entries" } th.number { "Molecules" }
                th.number { "MAE of " (choice.model) ",\u{a0}%" } th.number { "MAE of the other, %" }
            } }
            tbody { @for other in others {
                @let both = choice.compared_with(other);
                @if let Some(scores) = Scores::of(&both, |_| true) { tr {
                    th scope="row" { a href=(both.address("/plots")) { (other) } }
                    (scores.count_cells()) (scores.mae_cells())
                } }
            } }
        }
    }
}
