//! The crystals that are most like a candidate or a pasted molecule.

use std::sync::{Arc, Mutex, PoisonError};

use anyhow::Result;
use maud::{Markup, html};
use store::Store;

use super::Viewer;
use super::address::Address;
use super::drawings::entry_image;
use super::layout::{error_percent, fixed, formula, number_cell, text};
use crate::isomers::stored_substance;
use crate::similar::{MeasuredSubstances, SimilarCrystal};
use crate::stored_crystals::is_read_quickly;

const SHOWN: usize = 5;

/// The substances, with the size and times that the database had when they were read.
#[derive(Default)]
pub struct SubstanceCache(Mutex<Option<(String, Arc<MeasuredSubstances>)>>);

impl SubstanceCache {
    fn get(&self, store: &Store) -> Result<Arc<MeasuredSubstances>> {
        let mut cached = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let stamp = system::state::FileState::of(store.path())?.stamp();
        if let Some((_, substances)) = cached.as_ref().filter(|it| it.0 == stamp) {
            return Ok(Arc::clone(substances));
        }
        *cached = None;
        let substances = Arc::new(MeasuredSubstances::read(store)?);
        *cached = Some((stamp, Arc::clone(&substances)));
        Ok(substances)
    }
}

fn find(viewer: &Viewer<'_>, smiles: &str) -> Result<Vec<SimilarCrystal>> {
    let store = viewer.store()?;
    let substances = viewer.substances.get(&store)?;
    substances.rank(&stored_substance(smiles)?, SHOWN)?.crystals(&store)
}

/// The section of a page. A failure here leaves the rest of the page standing.
pub fn section(viewer: &Viewer<'_>, smiles: &str) -> Markup {
    html! {
        h2 { "Similar crystals" }
        @match find(viewer, smiles) {
            Ok(crystals) => (table(&crystals)),
            Err(error) => p.empty { "They can't be listed: " (text(&format!("{error:#}"))) },
        }
    }
}

fn table(crystals: &[SimilarCrystal]) -> Markup {
    if crystals.is_empty() {
        return html! { p.empty { "The project has no crystal like it." } };
    }
    html! {
        p.quiet {
            "Densities are in g/cm³ at 298 K. A small error proves nothing where the model was trained on the substance."
        }
        table #similar .list {
            thead { tr {
                td {} th { "Entry" } th { "Formula" } th.number { "Similarity" } th.number { "Measured" }
                th.number { "Graph model" } th.number { "Error, %" } th { "Trained on it" } th { "Note" }
            } }
            tbody { @for crystal in crystals {
                @let entry = &crystal.entry;
                tr {
                    td { (entry_image(entry, is_read_quickly(entry))) }
                    th scope="row" { a href=(Address::of("/entry", "id", entry.entry_id)) { (text(&entry.identifier)) } }
                    td { (formula(entry.formula.as_deref())) }
                    (number_cell("Similarity", fixed(f64::from(crystal.similarity), 2)))
                    (number_cell("Measured", fixed(entry.measured_298k_g_cm3, 3)))
                    (number_cell("Graph model", fixed(entry.graph_g_cm3, 3)))
                    (number_cell("Error, %", error_percent(entry.graph_g_cm3, entry.measured_298k_g_cm3)))
                    td data-label="Trained on it" { @if entry.is_seen { "yes" } @else { "no" } }
                    td.quiet { (text(&crystal.note().unwrap_or_default())) }
                }
            } }
        }
    }
}
