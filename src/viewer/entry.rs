//! The page of one entry.

use anyhow::Result;
use maud::{Markup, html};
use models::rules::Outcome;

use super::address::Address;
use super::http::{Response, Status};
use super::layout::{
    self, ListedDensity, ROWS_ON_A_PAGE, Section, badge, facts, fixed, formula, number_cell, page,
    text, value_text,
};
use super::{Unanswerable, Viewer, crystal_forms, drawings, entries, jobs};
use crate::config::Config;
use crate::facts::{Fact, of_entry};
use crate::overrides::Snippets;
use crate::project;
use crate::stored_crystals::{inspect_entry, is_read_quickly};
use store::{ListedEntry, Store};

/// The entry that the address names.
pub fn find(store: &Store, address: &Address) -> Result<ListedEntry> {
    let entry_id = address.id()?;
    let gone = || {
        format!(
            "There is no entry {entry_id}. A run may have removed it; search for its identifier."
        )
    };
    let found = store.listed_entries(&[entry_id])?.pop();
    Ok(found.ok_or_else(|| Unanswerable(Status::NotFound, gone()))?)
}

pub fn show(viewer: &Viewer<'_>, address: &Address) -> Result<Response> {
    let (store, config) = (&viewer.store()?, viewer.config);
    let entry = find(store, address)?;
    let known = of_entry(store, entry.entry_id)?;
    let mut others = store.entries_of(entry.molecule_key.as_deref().unwrap_or_default())?;
    others.retain(|&entry_id| entry_id != entry.entry_id);
    let body = html! {
        h1 { (text(&entry.identifier)) " " (badge(&entry.status)) }
        p {
            @if let Some(name) = &entry.name { (text(name)) " · " }
            (formula(entry.formula.as_deref()))
        }
        @if let Some(reason) = &entry.reason {
            p.problem { @if let Some(rule) = &entry.rejected_by { b { (rule) ": " } } (with_unit_signs(&text(reason))) }
        }
        @if entry.status == "unreadable" {
            p { "Mend the file, then do " code { "xtalrho run" } " again." }
        } @else {
            @if is_read_quickly(&entry) { (warnings(viewer, store, entry.entry_id)) } @else {
                @let source = address.at("/warnings");
                p #warnings .empty { a href=(source) { "Looking for warnings in its file…" } }
            }
            div.pictures { (components(store, &entry)?) (scene(address)) }
            (densities(store, &entry)?)
            (verdicts(store, config, &entry, &known)?)
        }
        @if let Some(key) = &entry.molecule_key { (crystal_forms::section(store, key, Some(entry.entry_id))?) }
        @if !others.is_empty() {
            h2 { "Other determinations" }
            (entries::table(&store.listed_entries(&others[..others.len().min(ROWS_ON_A_PAGE)])?, None))
            @if let Some(smiles) = entry.smiles.as_ref().filter(|_| others.len() > ROWS_ON_A_PAGE) {
                p { "There are " (others.len()) " in all. " a href=(Address::of("/entries", "q", smiles)) { "Search for this substance" } "." }
            }
        }
        @if let Some(key) = &entry.molecule_key { (jobs::section(viewer, store, key)) }
        (layout::molecule_facts(&known))
        (hydrogen_bonds(store, entry.entry_id)?)
        (facts(&known, "packing", "Packing"))
        (facts(&known, "descriptors", "Descriptors"))
        (facts(&known, "entry", "Details"))
    };
    Ok(page(&entry.identifier, Section::Entries, body))
}

/// The warnings alone, which the page of an entry in a large file fetches once it is shown.
pub fn show_warnings(viewer: &Viewer<'_>, address: &Address) -> Result<Response> {
    let store = viewer.store()?;
    let entry = find(&store, address)?;
    let body =
        html! { h1 { (text(&entry.identifier)) } (warnings(viewer, &store, entry.entry_id)) };
    Ok(page(&entry.identifier, Section::Entries, body))
}

fn warnings(viewer: &Viewer<'_>, store: &Store, entry_id: i64) -> Markup {
    match inspect_entry(store, entry_id, &viewer.predictor) {
        Ok(found) => {
            let rest = html! {
                @if !found.not_checked.is_empty() { " Not checked: " (found.not_checked.join("; ")) "." }
            };
            html! {
                @if found.warnings.is_empty() {
                    p #warnings .quiet { "There are no warnings." (rest) }
                } @else {
                    div #warnings .notice {
                        b { "Warnings" }
                        ul { @for warning in &found.warnings { li { (with_unit_signs(&text(&warning.text))) } } }
                        (rest)
                    }
                }
            }
        }
        Err(error) => html! {
            p #warnings .notice { "It is not checked for warnings: " (text(&format!("{error:#}"))) }
        },
    }
}

/// Warnings and verdicts spell their units in ASCII, for terminals.
fn with_unit_signs(sentences: &str) -> String {
    let ending_in_number = |before: &str| before.ends_with(|last: char| last.is_ascii_digit());
    let sentences = sentences.replace(" A^3", " Å³").replace(" g/cm3", " g/cm³");
    let mut parts = sentences.split(" A");
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |before, after| {
        let is_unit = ending_in_number(&before)
            && after.chars().next().is_none_or(|next| " ).,;".contains(next));
        before + if is_unit { " Å" } else { " A" } + after
    })
}

/// All components in one picture, and so on one scale.
fn components(store: &Store, entry: &ListedEntry) -> Result<Markup> {
    let components = store.entry_components(entry.entry_id)?;
    let caption = html! {
        ul { @for (parts, charge, count, smiles) in &components { li {
            @if components.len() > 1 { (count) " × " }
            (formula(Some(parts)))
            @if *charge != 0 { sup { @if charge.abs() > 1 { (charge.abs()) } @if *charge > 0 { "+" } @else { "−" } } }
            " " code.quiet { (text(smiles)) }
        } } }
        @if entry.smiles.is_none() {
            div.quiet { "The molecules are not known, so these are the atoms as the file has them." }
        } @else if entry.has_isotopes {
            div.quiet { "The crystal has deuterium, which its formula and SMILES give as H." }
        }
    };
    Ok(drawings::entry_figure(entry, caption))
}

fn scene(address: &Address) -> Markup {
    html! {
        figure #scene data-source=(address.at("/scene.json")) {
            p role="status" { "Reading the atoms from the source file…" noscript { " The 3D view needs JavaScript." } }
            canvas hidden tabindex="0" role="img" aria-label="The molecules and the cell in 3D" aria-describedby="gestures" {}
            figcaption hidden {
                div.controls {
                    span {
                        button value="+" aria-label="Zoom in" { "+" }
                        button value="-" aria-label="Zoom out" { "−" }
                        button value="0" { "Reset" }
                    }
                    label { input type="checkbox" name="cell" checked; " Cell" }
                    label { input type="checkbox" name="labels"; " All labels" }
                    label { input type="checkbox" name="minor" checked; " Minor sites" }
                    label.hydrogen-bonds { input type="checkbox" name="hydrogen_bonds" checked; " Hydrogen bonds" }
                    label.voids { input type="checkbox" name="voids" checked; " Voids" }
                }
                ul #marked {}
                template { li { svg viewBox="-9 -9 18 18" aria-hidden="true" { circle r="7" {} } b {} } }
                div #gestures .quiet {
                    "Drag or use the arrow keys to turn, and with Shift or two fingers to move. "
                    "The wheel, a pinch, + and − zoom, which makes room for more labels. 0 resets."
                }
            }
        }
        script type="module" src="scene.js" {}
    }
}

fn densities(store: &Store, entry: &ListedEntry) -> Result<Markup> {
    let listed = |density| ListedDensity::of(density, entry.is_seen);
    let densities = Vec::from_iter(store.entry_densities(entry.entry_id)?.into_iter().map(listed));
    Ok(html! {
        h2 { "Density" }
        @if let Some(measured) = entry.measured_g_cm3 {
            p {
                "Measured: " b { (fixed(measured, 3)) " g/cm³" }
                @if let Some(temperature_k) = entry.temperature_k { " at " (fixed(temperature_k, 0)) " K" }
                @if let Some(at_298_k) = entry.measured_298k_g_cm3 {
                    ". Brought to 298 K, for comparison with the models, that is " (fixed(at_298_k, 3)) " g/cm³."
                } @else { ". The models predict for 298 K and ambient pressure, and this can't be brought there." }
            }
        }
        @if densities.is_empty() {
            p.empty { "There is no prediction. Even Hofmann's estimate needs the cell's contents, with every H." }
        } @else { (layout::densities(&densities, entry.measured_298k_g_cm3)) }
    })
}

fn hydrogen_bonds(store: &Store, entry_id: i64) -> Result<Markup> {
    let bonds = store.hydrogen_bonds(entry_id)?;
    Ok(html! { @if !bonds.is_empty() {
        h2 { "Hydrogen bonds" }
        table #hydrogen-bonds .stacked {
            thead { tr { th { "D–H···A" } th.number { "D···A, Å" } th.number { "Angle, °" } th { "Acceptor at" } } }
            tbody { @for bond in &bonds { tr {
                th scope="row" { (text(&bond.donor)) "–" (text(&bond.hydrogen)) "···" (text(&bond.acceptor)) }
                (number_cell("D···A, Å", fixed(bond.distance_a, 3)))
                (number_cell("Angle, °", fixed(bond.angle_deg, 0)))
                td data-label="Acceptor at" { (bond.symmetry) @if bond.intramolecular == Some(true) { ", intramolecular" } }
            } } }
        }
    } })
}

fn verdicts(store: &Store, config: &Config, entry: &ListedEntry, known: &[Fact]) -> Result<Markup> {
    let snippets = Snippets::of_entry(store, config, entry.entry_id, &entry.identifier)?;
    let rules = project::last_rules(store)?.unwrap_or_default();
    let evidence =
        known.iter().filter(|fact| fact.0 == "verdicts").map(|fact| value_text(&fact.1[2]));
    let verdicts = store.verdicts(entry.entry_id)?.into_iter().zip(evidence);
    let verdicts =
        Vec::from_iter(verdicts.map(|((rule, outcome, _), evidence)| (rule, outcome, evidence)));
    let in_its_way = verdicts.iter().filter(|&&(rule, outcome, _)| rules.rejects(rule, outcome));
    let to_accept = Vec::from_iter(in_its_way.map(|verdict| (verdict.0, Outcome::Pass)));
    Ok(html! {
        h2 { "Verdicts" }
        p.quiet { "To overrule one, put its lines in pipeline.toml with your reason, and do " code { "xtalrho run" } " again." }
        table #verdicts .stacked { tbody {
            @for (rule, outcome, evidence) in &verdicts { tr {
                @let opposite = if *outcome == Outcome::Pass { Outcome::Fail } else { Outcome::Pass };
                th scope="row" { (rule.name()) }
                td { (badge(outcome.name())) }
                td { (with_unit_signs(evidence)) }
                td { details { summary { "Override" } pre { (snippets.text([(*rule, opposite)])) } } }
            } }
        } }
        @if !to_accept.is_empty() {
            details open { summary { "To accept this entry" } pre { (snippets.text(to_accept)) } }
        }
    })
}
