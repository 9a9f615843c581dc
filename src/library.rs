//! The library's public face: what the commands compute, without files or a database.

use std::io::Read;

use chem::crystal::Crystal;
use chem::molecule::Molecule;
use chem::substance::{FormulaUnit, Substance, Water};
use formats::crystals::pieces;
use models::analysis::Analysis;
use models::density::DensityModel;
use models::density::graph::{GraphModel, Prediction};
use models::density::published::Models;
use models::density::thermal::Temperature;
use models::inspection::Inspection;
use models::packing::{PackingSummary, Refusal};
use models::pah::{Prediction as ElectronicPrediction, Properties};
use models::predictor::Density;
use models::rules::{Rule, RuleSettings, Verdict};

use crate::config::Config;
use crate::inputs::{Form, Input};
use crate::predict::{Answers, Question};

/// Why there is no answer. Its message names the cause, and in a file the line and column.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub struct Error(Box<dyn std::error::Error + Send + Sync>);

fn error(cause: impl std::error::Error + Send + Sync + 'static) -> Error {
    Error(Box::new(cause))
}

/// The built-in models and a set of cleaning rules. Make one and keep it; threads can share it.
pub struct Predictor {
    rules: RuleSettings,
    models: models::predictor::Predictor,
    with_packing: bool,
}

/// One crystal of a CIF, as `xtalrho run` would store it.
#[derive(Clone, Debug)]
pub struct Entry {
    analysis: Analysis,
    predicted: Option<Prediction>,
    packing: Option<Result<PackingSummary, Refusal>>,
}

/// The options of `xtalrho predict`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// Whether a structure gets Hofmann's estimate, which covers metals, and not the graph model's.
    pub by_hofmann: bool,
    /// By default 298 K.
    pub temperature_k: Option<f64>,
    /// Molecules of water for each formula unit, such as 0.5.
    pub water: f64,
    /// Whether no proton is moved.
    pub as_drawn: bool,
}

/// A row of `xtalrho predict`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Estimate {
    /// Of all components together.
    pub formula: String,
    /// The crystal density.
    pub density_g_cm3: f64,
    /// The 90% interval. Hofmann's estimate has none for an inorganic solid or a tiny molecule.
    pub interval_g_cm3: Option<[f64; 2]>,
    /// Whether the input is like the crystals that the model was made for.
    pub in_domain: bool,
    /// H_b of the largest component, if the bonds are known.
    pub h_b: Option<f64>,
    /// The form that was taken, the salt that it may be instead, and how it lies outside the domain.
    pub notes: Vec<String>,
}

impl Predictor {
    /// Loads the built-in models, which takes a few milliseconds.
    pub fn new(rules: RuleSettings) -> Result<Self, Error> {
        rules.validate().map_err(|problem| Error(problem.into()))?;
        let models = models::predictor::Predictor::new(
            GraphModel::builtin().map_err(error)?,
            Models::published(),
        );
        Ok(Self { rules, models: models.map_err(error)?, with_packing: false })
    }

    /// Makes [`Self::read_cif`] analyse each crystal's packing too, as `xtalrho run --packing` does.
    pub fn with_packing(self) -> Self {
        Self { with_packing: true, ..self }
    }

    /// The crystals of a CIF, one block at a time. A broken block is an error, and the next is read.
    ///
    /// A SHELX .res or .ins file is read too. Its identifier is the first word of its title.
    pub fn read_cif(&self, cif: impl Read) -> impl Iterator<Item = Result<Entry, Error>> {
        map_crystals(cif, |crystal| self.entry(crystal))
    }

    /// What `xtalrho inspect` finds in each structure of a CIF or SHELX file.
    ///
    /// ```
    /// use xtalrho::{Predictor, RuleSettings, WarningKind};
    ///
    /// let predictor = Predictor::new(RuleSettings::default())?;
    /// let file = std::fs::File::open("fixtures/crystals/shelxl/DEMOMASKED.cif")?;
    /// for found in predictor.inspect(file) {
    ///     assert!(found?.warnings.iter().any(|warning| warning.kind == WarningKind::Void));
    /// }
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn inspect(&self, file: impl Read) -> impl Iterator<Item = Result<Inspection, Error>> {
        map_crystals(file, |crystal| Inspection::of(crystal, &self.rules, &self.models))
    }

    fn entry(&self, crystal: &Crystal<'_>) -> Entry {
        let analysis = Analysis::of(crystal, &self.rules);
        let packing = self.with_packing.then(|| PackingSummary::of(crystal, &analysis.judgement));
        let predicted = analysis
            .substance()
            .ok()
            .and_then(|known| Some(self.models.by_graph(&known, None).ok()?.0));
        Entry { analysis, predicted, packing: packing.flatten() }
    }

    /// The crystal density at 298 K, by the graph model. Components are joined by `.`.
    ///
    /// An amino acid is taken as the zwitterion that its crystal holds.
    pub fn density(&self, smiles: &str) -> Result<Prediction, Error> {
        self.by_graph(smiles, None)
    }

    /// The same at another temperature. The interval includes the uncertainty of the expansion.
    pub fn density_at(&self, smiles: &str, temperature_k: f64) -> Result<Prediction, Error> {
        self.by_graph(smiles, Some(Temperature::new(temperature_k).map_err(error)?))
    }

    /// The density of a SMILES in the form that `options` state.
    ///
    /// ```
    /// use xtalrho::{Options, Predictor, RuleSettings};
    ///
    /// let predictor = Predictor::new(RuleSettings::default())?;
    /// let hemihydrate = predictor.estimate("NC(N)=O", Options { water: 0.5, ..Options::default() })?;
    /// assert_eq!(hemihydrate.formula, "C2H10N4O3");
    /// # Ok::<(), xtalrho::Error>(())
    /// ```
    pub fn estimate(&self, smiles: &str, options: Options) -> Result<Estimate, Error> {
        self.ask(Input::from_smiles(smiles), options)
    }

    /// Hofmann's estimate for a formula of any elements, such as `Cu(C2H3O2)2·H2O`.
    pub fn estimate_formula(&self, formula: &str, options: Options) -> Result<Estimate, Error> {
        self.ask(Input::from_formula(formula), options)
    }

    fn ask(&self, input: Input, options: Options) -> Result<Estimate, Error> {
        let question = Question {
            predictor: &self.models,
            config: &Config::default(),
            models: if options.by_hofmann { &[DensityModel::Hofmann] } else { &[] },
            temperature: options.temperature_k.map(Temperature::new).transpose().map_err(error)?,
        };
        let water = Some(Water::new(options.water).map_err(error)?);
        let Answers { formula, mut densities, h_b, possible_salt, mut notes, .. } =
            question.ask(input.in_form(Form { water, is_as_drawn: options.as_drawn }));
        let Density { g_cm3, interval_g_cm3, doubt } =
            densities.swap_remove(0).1.map_err(|cause| Error(cause.into()))?;
        let (formula, in_domain) = (formula.unwrap_or_default(), doubt.is_none());
        notes.extend(possible_salt.into_iter().chain(doubt));
        Ok(Estimate { formula, density_g_cm3: g_cm3, interval_g_cm3, in_domain, h_b, notes })
    }

    fn by_graph(
        &self,
        smiles: &str,
        temperature: Option<Temperature>,
    ) -> Result<Prediction, Error> {
        let drawn = Substance::from_smiles(smiles).map_err(error)?;
        let crystallised = drawn.as_crystallised().unwrap_or(drawn);
        Ok(self.models.by_graph(&crystallised, temperature).map_err(error)?.0)
    }

    /// The band gap, electron affinity and ionisation potential of an aromatic, by the Hückel model.
    pub fn electronic_properties(&self, smiles: &str) -> Result<Properties, Error> {
        Ok(self.electronic_prediction(smiles)?.energies.properties)
    }

    /// The same with the adiabatic energies, and with the error or the reason why it is unknown.
    pub fn electronic_prediction(&self, smiles: &str) -> Result<ElectronicPrediction, Error> {
        self.models.huckel().predict(&Molecule::from_smiles(smiles).map_err(error)?).map_err(error)
    }
}

fn map_crystals<T>(
    file: impl Read,
    take: impl Fn(&Crystal<'_>) -> T,
) -> impl Iterator<Item = Result<T, Error>> {
    pieces("", file).flat_map(move |piece| match piece {
        Ok(piece) => piece.map_records(|record| record.crystal.map(|it| take(&it)).map_err(error)),
        Err(cause) => vec![Err(error(cause))],
    })
}

impl Entry {
    /// The CSD refcode, else the COD number, else the block name.
    pub fn identifier(&self) -> &str {
        &self.analysis.identifier
    }

    /// The rule that keeps the crystal out of the data set. `None` means that it is accepted.
    pub fn rejected_by(&self) -> Option<Rule> {
        self.analysis.rejected_by
    }

    /// The answer of one rule, with its evidence.
    pub fn verdict(&self, rule: Rule) -> &Verdict {
        self.analysis.judgement.verdict(rule)
    }

    /// The mass of the cell's contents over its volume, unless the cell is unusable.
    pub fn measured_g_cm3(&self) -> Option<f64> {
        self.analysis.cell.as_ref().map(|cell| cell.density_g_cm3)
    }

    /// The SMILES of the substance, if its molecules are known.
    pub fn smiles(&self) -> Option<&str> {
        self.analysis.known.as_ref().map(|known| known.smiles.as_str())
    }

    /// The sum formula, if the cell's contents are known. It may have fractions.
    pub fn formula(&self) -> Option<&str> {
        self.analysis.cell.as_ref()?.formula.as_deref()
    }

    /// Hofmann's estimate at 298 K, also for a disordered crystal, a polymer or one with a metal.
    pub fn by_hofmann(&self) -> Option<Density> {
        let of_substance = || Some(FormulaUnit::from(&self.analysis.substance().ok()?).into());
        let formula = self.analysis.bare_formula.clone().or_else(of_substance)?;
        models::predictor::Predictor::by_formula(&formula, None).ok()
    }

    /// The graph model's density of a known substance at 298 K, scaled to the crystal's deuterium if it has any.
    pub fn predicted(&self) -> Option<Prediction> {
        self.predicted
    }

    /// The packing coefficient, voids and hydrogen bonds, after [`Predictor::with_packing`] and if the cell is usable.
    pub fn packing(&self) -> Option<Result<&PackingSummary, &Refusal>> {
        self.packing.as_ref().map(Result::as_ref)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_crystal_and_its_smiles_get_one_density() {
        let predictor = Predictor::new(RuleSettings::default()).unwrap();
        let cif =
            format!("data_broken _x\n{}", include_str!("../fixtures/crystals/shelxl/DEMOUREA.cif"));
        let [broken, urea] =
            predictor.read_cif(cif.as_bytes()).collect::<Vec<_>>().try_into().unwrap();
        assert_eq!(
            broken.unwrap_err().to_string(),
            "line 1, column 13: expected a value after '_x'"
        );
        assert_eq!(urea.unwrap().predicted(), Some(predictor.density("O=C(N)N").unwrap()));
    }

    #[test]
    fn the_packing_is_analysed_on_request() {
        let cif = include_bytes!("../fixtures/crystals/shelxl/DEMOUREA.cif");
        let urea = |predictor: &Predictor| predictor.read_cif(&cif[..]).next().unwrap().unwrap();
        let predictor = Predictor::new(RuleSettings::default()).unwrap();
        assert!(urea(&predictor).packing().is_none());
        let urea = urea(&predictor.with_packing());
        assert_eq!(urea.packing().unwrap().unwrap().hydrogen_bonds.len(), 2);
    }

    #[test]
    fn only_an_aromatic_has_electronic_properties() {
        let predictor = Predictor::new(RuleSettings::default()).unwrap();
        let tetracene = predictor.electronic_properties("N#Cc1ccc2cc3cc4ccccc4cc3cc2c1").unwrap();
        assert!((2.4..3.0).contains(&tetracene.gap_ev), "{tetracene:?}");
        assert!(predictor.electronic_properties("O=C(N)N").is_err());
    }
}
