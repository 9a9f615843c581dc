//! The forms of a substance, on the page of an entry or a candidate.

use anyhow::Result;
use maud::{Markup, html};
use store::Store;

use super::address::Address;
use super::layout::{ROWS_ON_A_PAGE, fixed, grouped, number_cell, text};

/// Each form by its best entry. There is nothing to show if `own_entry` is all there is.
pub fn section(store: &Store, molecule_key: &str, own_entry: Option<i64>) -> Result<Markup> {
    let forms = store.forms_of(molecule_key)?;
    if forms.iter().map(|form| form.entries).sum::<i64>() <= i64::from(own_entry.is_some()) {
        return Ok(html! {});
    }
    let (own_form, original) =
        own_entry.map(|id| store.form_of(id)).transpose()?.unwrap_or_default();
    let is_own = |form_id: &String| own_form.as_ref() == Some(form_id);
    let shown = (1..)
        .zip(&forms)
        .filter(|&(number, form)| number <= ROWS_ON_A_PAGE || is_own(&form.form_id));
    let link = |entry_id: i64, identifier: &str| html! { a href=(Address::of("/entry", "id", entry_id)) { (text(identifier)) } };
    Ok(html! {
        h2 { "Forms" }
        table #forms .stacked {
            thead { tr {
                th { "Form" } th { "Space group" } th { "Best entry" } th.number { "Measured, g/cm³" }
                th.number { "T, K" } th.number { "Entries" } th.number { "Duplicates" }
            } }
            tbody { @for (number, form) in shown { tr {
                th scope="row" { "Form " (number) @if is_own(&form.form_id) { span.quiet { " (this entry's)" } } }
                td { (text(form.space_group.as_deref().unwrap_or_default())) }
                td data-label="Best entry" { (link(form.entry_id, &form.identifier)) }
                (number_cell("Measured, g/cm³", fixed(form.density_g_cm3, 3)))
                (number_cell("T, K", fixed(form.temperature_k, 0)))
                (number_cell("Entries", form.entries))
                (number_cell("Duplicates", form.duplicates))
            } } }
        }
        @if forms.len() > ROWS_ON_A_PAGE { p { "There are " (grouped(forms.len())) " forms in all." } }
        @if let Some(entry_id) = original {
            p { "This entry is a duplicate of " (link(entry_id, &store.entry_label(entry_id)?.0)) "." }
        }
    })
}
