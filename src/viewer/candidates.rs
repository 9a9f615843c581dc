//! The list of candidates, and the page of one.

use std::collections::HashMap;

use anyhow::{Result, ensure};
use maud::{Markup, html};
use store::{CandidateName, ListedCandidate, Store};

use super::address::Address;
use super::form::Form;
use super::http::{Response, Status};
use super::layout::{
    self, ListedDensity, Section, badge, fixed, formula, grouped, interval, number_cell, page, text,
};
use super::pager::Pager;
use super::selection::reading;
use super::{Unanswerable, Viewer, crystal_forms, drawings, jobs, similar};
use crate::facts::of_candidate;

/// The two states, as `status` counts them.
const PREDICTED: &str = "predicted";
const REFUSED: &str = "refused";

/// The address of a candidate's page, unless the candidate has gone.
pub fn address(store: &Store, candidate_id: i64) -> Result<Option<Address>> {
    Ok(store.candidate_name(candidate_id)?.map(|CandidateName { name, key, copy }| {
        let address = Address::of("/candidate", "name", name).with("key", key);
        if copy == 0 { address } else { address.with("copy", copy) }
    }))
}

pub fn list(store: &Store, address: &Address) -> Result<Response> {
    let mut form = Form::new(address);
    let search = form.search();
    let wants_refused = form.read("state", |state| {
        ensure!([PREDICTED, REFUSED].contains(&state), "A candidate is {PREDICTED} or {REFUSED}.");
        Ok(state == REFUSED)
    });
    let mut found = store.densest_candidates()?;
    let has_candidates = !found.is_empty();
    if !search.is_empty() {
        let ranked = search.ranked_candidates(store)?.into_iter().map(|(rank, id)| (id, rank));
        let ranks: HashMap<_, _> = ranked.collect();
        found.retain(|(id, _)| ranks.contains_key(id));
        found.sort_by_key(|(id, _)| ranks[id]);
    }
    found.retain(|&(_, is_refused)| wants_refused.is_none_or(|wanted| wanted == is_refused));
    let refused_count = found.iter().filter(|candidate| candidate.1).count();
    let pager = Pager::new(address, found.len())?;
    let shown = found.iter().take(pager.places().end).skip(pager.places().start);
    let body = html! {
        h1 { "Candidates" }
        form action="candidates" role="search" autocomplete="off" {
            (form.search_fields("Name, formula or SMILES"))
            (form.choice("state", "State", [PREDICTED, REFUSED]))
            button { "Search" }
        }
        @if form.is_valid() {
            (reading(&search, found.len()))
            @if !has_candidates {
                p.empty { "There are no candidates. Add a table of molecules with " code { "xtalrho run --molecules FILE" } "." }
            } @else if found.is_empty() {
                @if search.problem.is_none() { p.empty { "No candidate matches. " a href="candidates" { "List them all" } "." } }
            } @else {
                p #count {
                    (grouped(found.len())) " " @if wants_refused.is_some() { (address.get("state")) " " }
                    @if found.len() == 1 { "candidate" } @else { "candidates" }
                    @if wants_refused.is_none() && refused_count > 0 {
                        ", of which " a href=(address.with("state", REFUSED)) { (grouped(refused_count)) " refused" }
                    }
                    span.quiet {
                        " · " @if search.reading().is_some() { "Exact hits and then the" } @else { "The" }
                        " densest first, in g/cm³ at 298 K. " code { "xtalrho export candidates" } " writes them to a file."
                    }
                }
                (table(store, shown.map(|candidate| candidate.0))?)
                (pager)
            }
        }
    };
    Ok(form.page("Candidates", Section::Candidates, body))
}

fn table(store: &Store, candidate_ids: impl Iterator<Item = i64>) -> Result<Markup> {
    Ok(html! { table.list {
        thead { tr {
            td {} th { "Name" } th { "Formula" } th.number { "Graph model" } th.number { "90% interval" }
            th.number { "hofmann" } th.number { "shape_hbond" } th { "Note" }
        } }
        tbody { @for id in candidate_ids { @if let Some(candidate) = store.listed_candidate(id)? { tr {
            td { @if let Some(smiles) = candidate.drawn_smiles() { (layout::drawing(smiles)) } }
            th scope="row" {
                a href=[address(store, id)?] { (text(&candidate.name)) }
                @if candidate.problem.is_some() { " " (badge(REFUSED)) (smiles_text(&candidate)) }
            }
            td { (formula(candidate.formula.as_deref())) }
            (number_cell("Graph model", fixed(candidate.graph_g_cm3, 3)))
            (number_cell("90% interval", interval(candidate.interval_g_cm3)))
            (number_cell("hofmann", fixed(candidate.hofmann_g_cm3, 3)))
            (number_cell("shape_hbond", fixed(candidate.shape_hbond_g_cm3, 3)))
            td {
                @if let Some(problem) = &candidate.problem { div { (text(problem)) } }
                @if let Some(note) = &candidate.note { div.quiet { (text(note)) } }
            }
        } } } }
    } })
}

fn smiles_text(candidate: &ListedCandidate) -> Markup {
    html! { @if let Some(smiles) = candidate.given_smiles.as_ref().or(candidate.smiles.as_ref()) {
        div.quiet { code { (text(smiles)) } }
    } }
}

/// The candidate that the address names. If its list has changed, then what is nearest to it, and how that differs.
fn find(store: &Store, address: &Address) -> Result<(ListedCandidate, Option<String>)> {
    let (name, key) = (address.get("name"), address.get("key"));
    let copies = store.candidate_copies(name, key)?;
    let named = |name| store.candidates_named(name, true);
    let same_substance = if key.is_empty() { Vec::new() } else { named(key)? };
    let (id, change) = if let Some(&id) = copies.get(address.number("copy")?.unwrap_or(0)) {
        (Some(id), None)
    } else if let Some(&id) = copies.first().or(same_substance.first()) {
        (Some(id), Some(format!("The row of {name} has gone. This one has the same substance.")))
    } else {
        let change = (!key.is_empty()).then(|| {
            format!("{name} has been given another structure since this address was made.")
        });
        (named(name)?.first().copied(), change)
    };
    let found = id.map(|id| store.listed_candidate(id)).transpose()?.flatten();
    let gone = || "No candidate has this address now. Search for it in their list.".to_owned();
    Ok((found.ok_or_else(|| Unanswerable(Status::NotFound, gone()))?, change))
}

pub fn show(viewer: &Viewer<'_>, address: &Address) -> Result<Response> {
    let store = &viewer.store()?;
    let (candidate, change) = find(store, address)?;
    let densities = store.candidate_densities(candidate.candidate_id)?.into_iter();
    let densities = Vec::from_iter(densities.map(|it| ListedDensity::of(it, candidate.is_seen)));
    let body = html! {
        h1 { (text(&candidate.name)) " " (badge(if candidate.problem.is_some() { REFUSED } else { PREDICTED })) }
        @if let Some(change) = &change { p.notice role="status" { (text(change)) } }
        p {
            @if candidate.formula.is_some() { (formula(candidate.formula.as_deref())) " · " }
            @if let Some(path) = &candidate.path { "a candidate from " code { (text(path)) } } @else { "a candidate that was typed" }
        }
        @if let Some(problem) = &candidate.problem { p.problem { (text(problem)) } }
        @if let Some(note) = &candidate.note { p.notice { (text(note)) } }
        @if let Some(smiles) = candidate.drawn_smiles() {
            (drawings::formula_figure(smiles, html! {
                (smiles_text(&candidate))
                @if candidate.given_smiles.is_some() { (drawings::as_given_remark()) }
            }))
        } @else if let Some(given) = &candidate.given_smiles {
            p { "Its SMILES is given as " code { (text(given)) } }
        }
        @if !densities.is_empty() {
            h2 { "Density at 298 K" }
            (layout::densities(&densities, None))
        } @else if candidate.problem.is_some() && candidate.path.is_some() {
            p { "If its row is wrong, mend it, and do " code { "xtalrho run" } " again." }
        } @else {
            p.empty { "There is no prediction yet. " code { "xtalrho run" } " makes them." }
        }
        @if let Some(smiles) = &candidate.smiles { (similar::section(viewer, smiles)) }
        @if let Some(sought) = candidate.smiles.as_ref().or(candidate.formula.as_ref()) {
            p { a href=(Address::of("/entries", "q", sought)) { "Search for its crystals" } }
        }
        @if let Some(key) = &candidate.molecule_key { (crystal_forms::section(store, key, None)?) (jobs::section(viewer, store, key)) }
        (layout::molecule_facts(&of_candidate(store, candidate.candidate_id)?))
    };
    Ok(page(&candidate.name, Section::Candidates, body))
}
