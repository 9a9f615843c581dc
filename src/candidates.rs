//! Candidates as rows, and finding them by name or by SMILES.

use anyhow::Result;
use chem::molecule::plain_smiles;
use models::notes::joined;
use store::{Candidate, CandidateSubstance, Store, SubstanceRow};

use crate::inputs::{Form, Input};

impl From<Input> for Candidate {
    fn from(input: Input) -> Self {
        let input = input.in_form(Form::default());
        let salt =
            input.possible_salt().map(|salt| format!("{}, whose density `predict` gives", salt.0));
        let formula = input.formula_text().filter(|_| input.substance.is_err());
        let by_formula = input.density_by_formula(None).filter(|_| input.substance.is_err());
        let problem = match &by_formula {
            Some(Ok(_)) if input.is_only_formula => None,
            _ => input.known_substance().err(),
        };
        let by_formula = formula.zip(by_formula.and_then(Result::ok));
        let doubt = by_formula.as_ref().and_then(|found| found.1.doubt.clone());
        let Input { name, substance, notes, temperature_k, conformer, given, .. } = input;
        let ratio = substance.as_ref().map_or(1.0, |known| known.isotope_mass_ratio());
        let labelled = (ratio != 1.0).then(|| {
            format!(
                "its isotopes make it {ratio:.4} times as dense as the unlabelled substance, under which it is stored"
            )
        });
        let substance = substance.map_err(|_| problem).and_then(|substance| {
            let described =
                SubstanceRow::of(&substance).and_then(|row| Ok((row, substance.smiles()?)));
            let (row, smiles) = described.map_err(|error| Some(error.to_string()))?;
            let graph_key = substance.single().map(|molecule| molecule.graph_key()).transpose();
            Ok(CandidateSubstance {
                graph_key: graph_key.map_err(|error| Some(error.to_string()))?,
                row,
                smiles,
                isotope_mass_ratio: ratio,
                // A file may hold a molecule several times, and a job takes one.
                conformer: conformer.filter(|given| given.graph.components().len() == 1),
            })
        });
        let unused = temperature_k.map(|kelvin| {
            format!("its densities are for 298 K; `predict` gives them at {kelvin} K")
        });
        let notes = notes.into_iter().chain([salt, labelled, unused, doubt].into_iter().flatten());
        let given_smiles = given
            .smiles_at
            .filter(|_| substance.is_err() || ratio != 1.0)
            .and_then(|at| given.cells.get(at));
        let given_smiles = given_smiles
            .map(|cell| plain_smiles(&cell.1.text()).into_owned())
            .filter(|it| !it.is_empty());
        Self { name, substance, given_smiles, by_formula, note: joined(notes), is_crystal: false }
    }
}

/// The candidates with this name or molecule key. Case matters only in a SMILES.
pub fn named(store: &Store, name: &str) -> Result<Vec<i64>> {
    store.candidates_named(name, Input::from_smiles(name).substance.is_ok())
}

/// The candidates with this name or molecule key, else those of this SMILES in any spelling.
pub fn find(store: &Store, name: &str) -> Result<Vec<i64>> {
    match named(store, name.trim())? {
        named if named.is_empty() => store.candidates_like(&Input::from_smiles(name.trim()).into()),
        named => Ok(named),
    }
}
