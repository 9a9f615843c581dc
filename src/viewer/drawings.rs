//! The pictures that pages ask for once they are shown.

use anyhow::Result;
use maud::{Markup, html};

use super::address::Address;
use super::http::{Response, SVG};
use super::{entry, layout};
use crate::stored_crystals::{entry_svg, packed_scene};
use pictures::{PackingScene, Scene, no_drawing_svg, structure_svg};
use store::{ListedEntry, Store};

/// A structural formula that the reader can enlarge.
pub fn formula_figure(smiles: &str, caption: Markup) -> Markup {
    html! { figure.picture { (enlargeable(layout::drawing(smiles), caption)) } }
}

/// For a caption. Only the user's own SMILES has the isotopes, and it may differ from what is predicted.
pub fn as_given_remark() -> Markup {
    html! { div.quiet { "It is drawn as it was given, with no proton moved and no water added." } }
}

/// A figure for an entry, whose atoms are drawn if its molecules are not known.
pub fn entry_figure(entry: &ListedEntry, caption: Markup) -> Markup {
    html! { figure.picture.atoms[entry.smiles.is_none()] { (enlargeable(entry_image(entry, true), caption)) } }
}

fn enlargeable(image: Markup, caption: Markup) -> Markup {
    html! {
        div { (image) }
        figcaption { (caption) div { label { input type="checkbox" name="enlarge"; " Enlarge" } } }
    }
}

/// Only an entry's file has its atoms and isotopes.
pub fn entry_image(entry: &ListedEntry, may_read_file: bool) -> Markup {
    let source = Address::of("/entry.svg", "id", entry.entry_id);
    match &entry.smiles {
        Some(smiles) if !(entry.has_isotopes && may_read_file) => layout::drawing(smiles),
        _ if may_read_file => {
            html! { img.drawing src=(source) alt="The molecules of the file" loading="lazy"; }
        }
        _ => html! { span.quiet { "Open it to see its atoms" } },
    }
}

pub fn of_smiles(address: &Address) -> Response {
    picture(structure_svg(address.get("smiles")))
}

/// For an entry whose molecules are not known, or have isotopes that their SMILES lacks.
pub fn of_entry(store: &Store, address: &Address) -> Result<Response> {
    let entry = entry::find(store, address)?;
    let objections =
        if entry.smiles.is_some() { Vec::new() } else { store.objections(entry.entry_id)? };
    Ok(picture(entry_svg(store, entry.entry_id, &objections)))
}

pub fn scene(store: &Store, address: &Address) -> Result<Response> {
    #[derive(serde::Serialize)]
    struct Whole {
        #[serde(flatten)]
        scene: Scene,
        #[serde(flatten)]
        packing: PackingScene,
    }
    let (scene, packing) = packed_scene(store, entry::find(store, address)?.entry_id)?;
    Ok(Response::new("application/json", serde_json::to_string(&Whole { scene, packing })?))
}

/// A browser would show an error as a broken image, so the cause is drawn instead.
fn picture(drawn: Result<String>) -> Response {
    Response::new(SVG, drawn.unwrap_or_else(|error| no_drawing_svg(&format!("{error:#}"))))
}
