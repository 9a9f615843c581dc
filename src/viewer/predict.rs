//! The box that predicts a pasted SMILES or formula.

use anyhow::{Context, Result, anyhow, ensure};
use chem::molecule::plain_smiles;
use chem::substance::Water;
use maud::{Markup, html};
use models::density::DensityModel;
use models::density::thermal::Temperature;

use super::address::Address;
use super::form::{Form, kelvin};
use super::http::Response;
use super::layout::{self, ListedDensity, Section, fixed, formula, text};
use super::{Viewer, drawings, similar};
use crate::inputs::{self, Input};
use crate::predict::Question;

pub fn show(viewer: &Viewer<'_>, address: &Address) -> Result<Response> {
    let mut form = Form::new(address);
    let temperature = form.read("temperature", |typed| Ok(Temperature::new(kelvin(typed)?)?));
    let input = input_in(&mut form);
    let body = html! {
        h1 { "Predict a density" }
        form action="predict" autocomplete="off" {
            (form.field("smiles", "SMILES", "wide", ""))
            (form.text("formula", "Or a formula"))
            (form.field("water", "Water per formula unit", "medium", "0"))
            (form.field("temperature", "Temperature, K", "short", "298"))
            label { "Move no proton" input type="checkbox" name="as_drawn" checked[!address.get("as_drawn").is_empty()]; }
            button { "Predict" }
        }
        @if form.is_valid() {
            @if let Some(input) = input { (answer(viewer, address, input, temperature)?) } @else { p.empty {
                "Paste a SMILES, such as " a href=(address.with("smiles", "Nc1ccc(cc1)[N+](=O)[O-]")) { "that of 4-nitroaniline" }
                ". Join the components of a salt or co-crystal with a dot. A formula, such as C10H10Fe, gets Hofmann's estimate. Nothing is stored."
            } }
        }
    };
    Ok(form.page("Predict", Section::Predict, body))
}

/// `None` unless the form holds something that can be predicted.
fn input_in(form: &mut Form<'_>) -> Option<Input> {
    let water = form.read("water", |typed| {
        let advice = || format!("'{typed}' is no number of molecules, such as 2 or 0.5.");
        Ok(Water::new(typed.parse().ok().with_context(advice)?)?)
    });
    let address = form.address;
    let predictable = |input: Input| {
        let is_as_drawn = !address.get("as_drawn").is_empty();
        let input = input.in_form(inputs::Form { water, is_as_drawn });
        match input.known_substance().err() {
            Some(cause) if !matches!(input.density_by_formula(None), Some(Ok(_))) => {
                Err(anyhow!("This can't be predicted: {cause}"))
            }
            _ => Ok(input),
        }
    };
    // Never a `Source`, which would take the text for the name of a file.
    let of_smiles = form.read("smiles", |smiles| predictable(Input::from_smiles(smiles)));
    let of_formula = form.read("formula", |formula| {
        ensure!(address.get("smiles").is_empty(), "Give a SMILES or a formula, not both.");
        predictable(Input::from_formula(formula))
    });
    of_smiles.or(of_formula)
}

fn answer(
    viewer: &Viewer<'_>,
    address: &Address,
    input: Input,
    temperature: Option<Temperature>,
) -> Result<Markup> {
    let smiles = input.known_substance().ok().map(|substance| substance.smiles()).transpose()?;
    // Our SMILES shows no isotopes.
    let has_isotopes = input.substance.as_ref().is_ok_and(|it| it.isotope_mass_ratio() != 1.0);
    let labelled = has_isotopes.then(|| plain_smiles(address.get("smiles")));
    let models: &[_] =
        if smiles.is_some() { &DensityModel::WITHOUT_SURFACE } else { &[DensityModel::Hofmann] };
    let unknown = input.substance.as_ref().err().filter(|_| !input.is_only_formula);
    let mut refusals = Vec::from_iter(unknown.map(|cause| format!("graph: {cause}")));
    let Viewer { predictor, config, .. } = viewer;
    let answers = Question { predictor, config, models, temperature }.ask(input);
    let mut densities = Vec::new();
    for (model, density) in answers.densities {
        match density {
            Ok(density) => {
                let seen = (model == DensityModel::Graph && answers.is_seen)
                    .then(|| "in its training set".to_owned());
                let note = Vec::from_iter(density.doubt.into_iter().chain(seen)).join("; ");
                let (g_cm3, interval_g_cm3) = (density.g_cm3, density.interval_g_cm3);
                densities.push(ListedDensity {
                    model: model.to_string(),
                    g_cm3,
                    interval_g_cm3,
                    note,
                });
            }
            Err(cause) => refusals.push(format!("{model}: {cause}")),
        }
    }
    Ok(html! {
        @let caption = html! { (formula(answers.formula.as_deref())) @if labelled.is_some() { (drawings::as_given_remark()) } };
        @if let Some(drawn) = labelled.as_deref().or(smiles.as_deref()) { (drawings::formula_figure(drawn, caption)) } @else { p { (caption) } }
        @for note in answers.notes.iter().chain(&answers.possible_salt) { p.notice { (text(note)) } }
        @for refusal in &refusals { p.problem { (text(refusal)) } }
        @if !densities.is_empty() {
            h2 { "Density at " (answers.temperature_k) " K" }
            (layout::densities(&densities, None))
        }
        @if let Some(h_b) = answers.h_b { p { i { "H" } sub { "b" } ", the percentage of the atoms in its largest molecule that are H on N or O, is " (fixed(h_b, 2)) "." } }
        @if let Some(smiles) = &smiles { (similar::section(viewer, smiles)) }
        @if let Some(sought) = smiles.or(answers.formula) {
            p { a href=(Address::of("/entries", "q", &sought)) { "Search for its crystals" } }
        }
    })
}
