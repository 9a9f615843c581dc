//! The rows of `predict`.

use std::sync::atomic::AtomicBool;

use anyhow::Result;
use formats::cell::Cell;
use models::density::DensityModel;
use models::density::published::Equation;
use models::density::thermal::{REFERENCE_TEMPERATURE_K, Temperature};
use models::notes::joined;
use models::predictor::Density;

use super::ResultTable;
use crate::config::Config;
use crate::inputs::{self, Form, Source};
use crate::predict::{Answers, EquationAnswers, Question};

const ANSWER_COLUMNS: [&str; 8] =
    ["name", "formula", "model", "density_g_cm3", "low_g_cm3", "high_g_cm3", "in_domain", "seen"];
const SURFACE_COLUMNS: [&str; 6] =
    ["level", "level_assumed", "volume_a3", "nu_sigma2", "eta", "h_b"];

const DECIMALS: usize = 4;

/// What `predict` is asked.
pub struct DensityRequest<'a> {
    /// Each gives a row. With none, each input gets the default for its kind.
    pub models: &'a [DensityModel],
    /// In place of each input's own, or of 298 K.
    pub temperature: Option<Temperature>,
    pub form: Form,
    /// The DFT to do first.
    pub dft: Option<DftRequest<'a>>,
}

/// DFT for every input that is no wavefunction.
pub struct DftRequest<'a> {
    /// Whether to try again what failed before.
    pub retry: bool,
    /// Ends the DFT. What is left of it then shows as each row's problem.
    pub stop: &'a AtomicBool,
}

impl DensityRequest<'_> {
    /// A row for each molecule and model.
    pub fn table(
        &self,
        sources: &[Source],
        config: &Config,
        wants_molfiles: bool,
    ) -> Result<ResultTable> {
        let &Self { models, temperature, form, ref dft } = self;
        inputs::crystals::check_overrides(sources.iter().filter_map(Source::path), config)?;
        let predictor = &config.models.predictor()?;
        let question = Question { predictor, config, models, temperature };
        let refits = config.models.describe()?;
        if !refits.is_empty() {
            log::info!("{refits}");
        }
        let all = match dft {
            Some(DftRequest { retry, stop }) => {
                let (mut asked, mut given) = (Vec::new(), Vec::new());
                for source in sources {
                    for mut input in
                        inputs::map(std::slice::from_ref(source), &config.rules, |it| it)
                    {
                        given.push(input.take_given(wants_molfiles, form));
                        asked.push((input.in_form(form), source.holds_crystals()));
                    }
                }
                question.ask_with_dft(asked, *retry, stop)?.into_iter().zip(given).collect()
            }
            None => inputs::map(sources, &config.rules, |mut input| {
                let given = input.take_given(wants_molfiles, form);
                (question.ask(input.in_form(form)), given)
            }),
        };

        let mut columns = Vec::from(ANSWER_COLUMNS.map(String::from));
        columns.extend(SURFACE_COLUMNS.map(String::from));
        columns.extend(Equation::ALL.map(|equation| format!("{equation}_g_cm3")));
        columns.extend(dft.as_ref().map(|_| "geometry".to_owned()));
        let before_notes = columns.len();
        columns.extend(["note", "problem", "temperature_k"].map(String::from));
        let mut idle_columns = Vec::new();
        if all.iter().all(|(answers, _)| answers.equations.is_none()) {
            let has_h_b = all.iter().any(|(answers, _)| answers.h_b.is_some());
            let is_idle = |&column: &usize| !(has_h_b && columns[column] == "h_b");
            idle_columns.extend((ANSWER_COLUMNS.len()..before_notes).filter(is_idle));
        }
        if all.iter().all(|(answers, _)| answers.temperature_k == REFERENCE_TEMPERATURE_K) {
            idle_columns.push(columns.len() - 1);
        }
        let rows = all.into_iter().map(|(answers, given)| {
            let row = |(model, density): &(_, _)| {
                cells(&answers, *model, density, before_notes, dft.is_some())
            };
            (answers.densities.iter().map(row).collect(), given)
        });
        let mut table = ResultTable::joined(&columns, rows);
        table.idle_columns.extend(idle_columns);
        Ok(table)
    }
}

fn cells(
    answers: &Answers,
    model: DensityModel,
    density: &Result<Density, String>,
    before_notes: usize,
    wants_dft: bool,
) -> Vec<Cell> {
    let mut cells =
        vec![answers.name.as_str().into(), answers.formula.as_deref().into(), model.name().into()];
    let mut notes = answers.notes.clone();
    if let Ok(Density { g_cm3, interval_g_cm3, doubt }) = density {
        let [low, high] = [0, 1].map(|end| interval_g_cm3.map(|ends| ends[end]));
        cells.extend([Some(*g_cm3), low, high].map(|value| Cell::fixed(value, DECIMALS)));
        cells.extend([
            doubt.is_none().into(),
            (model == DensityModel::Graph).then_some(answers.is_seen).into(),
        ]);
        notes.extend(answers.possible_salt.clone().filter(|_| model == DensityModel::Graph));
        notes.extend(doubt.clone().filter(|doubt| !answers.notes.contains(doubt)));
    }
    cells.resize(ANSWER_COLUMNS.len(), Cell::Empty);
    if let Some(EquationAnswers { surface, densities_g_cm3 }) = answers.equations.as_deref() {
        cells.extend([surface.level.name().into(), surface.is_level_assumed.into()]);
        let inputs = [Some(surface.volume_a3), Some(surface.nu_sigma2), surface.eta, answers.h_b];
        cells.extend(
            inputs.iter().chain(densities_g_cm3).map(|&number| Cell::fixed(number, DECIMALS)),
        );
        cells.push(surface.geometry.map(|geometry| geometry.name()).into());
    } else {
        cells.resize(ANSWER_COLUMNS.len() + SURFACE_COLUMNS.len() - 1, Cell::Empty);
        cells.push(Cell::fixed(answers.h_b, DECIMALS));
    }
    cells.resize(before_notes, Cell::Empty);
    let mut problem = density.as_ref().err().cloned();
    let lack = answers.no_equations.as_ref().map(|cause| format!("no equations: {cause}"));
    if !wants_dft {
        notes.extend(lack);
    } else if problem != answers.no_equations {
        problem = joined(problem.into_iter().chain(lack));
    }
    cells.push(joined(notes).into());
    cells.push(problem.into());
    cells.push(Cell::fixed(density.is_ok().then_some(answers.temperature_k), 1));
    cells
}
