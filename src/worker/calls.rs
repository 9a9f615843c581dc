//! The calls that Python can make, with their arguments under Python's names.

use std::collections::HashMap;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use chem::substance::Water;
use formats::archive::Container;
use formats::cell::Cell;
use formats::molecule::Table;
use models::density::DensityModel;
use models::density::thermal::Temperature;
use models::rules::{RuleSettings, Scope};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use system::paths::openable;
use system::signals::stop_on_signal;

use super::failure::{Failure, FailureKind};
use super::values::{FileName, JsonCell, JsonTable};
use crate::config::Config;
use crate::fit::density::FitRequest;
use crate::funnel::Funnel;
use crate::inputs::{Form, Source, crystals};
use crate::results::crystals::CrystalValues;
use crate::results::densities::{DensityRequest, DftRequest};
use crate::results::{electronic, surfaces};
use crate::search::Search;
use crate::table::ResultTable;
use crate::{facts, inspect, pipeline, project, similar};
use store::Store;

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Call {
    Predict {
        molecules: Molecules,
        model: Option<Vec<DensityModel>>,
        temperature: Option<f64>,
        water: Option<f64>,
        as_drawn: bool,
        dft: bool,
    },
    PredictPah {
        molecules: Molecules,
        model: Vec<String>,
    },
    Similar {
        molecules: Molecules,
        count: NonZeroUsize,
    },
    Run(pipeline::Request),
    Query {
        sql: String,
        parameters: Parameters,
    },
    Search {
        text: Option<String>,
        matching: Option<String>,
        candidates: bool,
        all: bool,
    },
    Explain {
        name: String,
    },
    Fit(FitRequest),
    Surface {
        files: Vec<FileName>,
    },
    Inspect {
        files: Vec<FileName>,
        list: inspect::List,
    },
    ReadCif {
        path: FileName,
        scope: Option<Scope>,
    },
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Molecules {
    /// SMILES and files, as on the command line.
    Arguments {
        arguments: Vec<FileName>,
        sheet: Option<String>,
        must_be_readable: bool,
    },
    Formulas {
        formulas: Vec<String>,
    },
    /// A table.
    Columns {
        headings: Vec<String>,
        columns: Vec<Vec<JsonCell<'static>>>,
    },
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Parameters {
    InOrder(Vec<JsonCell<'static>>),
    ByName(HashMap<String, JsonCell<'static>>),
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum Answer {
    Table(JsonTable),
    /// The scores and the predictions.
    Fit([JsonTable; 2]),
    Crystals(Vec<CrystalValues>),
}

impl Call {
    /// As for the command of the same name.
    pub fn settings(&self, file: Option<&Path>, database: Option<&Path>) -> Result<Config> {
        match self {
            Self::Query { .. }
            | Self::Search { .. }
            | Self::Explain { .. }
            | Self::Surface { .. } => Config::given(file, database),
            _ => project::settings(file, database),
        }
    }

    /// What is at fault, unless the error shows something else.
    pub fn usual_failure(&self) -> FailureKind {
        match self {
            Self::Query { .. } | Self::Search { .. } | Self::Explain { .. } => {
                FailureKind::Database
            }
            _ => FailureKind::Input,
        }
    }

    pub fn answer(self, config: &Config) -> Result<Answer> {
        let table = match self {
            Self::Predict { molecules, model, temperature, water, as_drawn, dft } => {
                ensure!(model.as_ref().is_none_or(|named| !named.is_empty()), "name a model");
                let stop = dft.then(stop_on_signal).transpose()?;
                let request = DensityRequest {
                    models: &model.unwrap_or_default(),
                    form: Form { water: water.map(Water::new).transpose()?, is_as_drawn: as_drawn },
                    temperature: temperature.map(Temperature::new).transpose()?,
                    dft: stop.as_deref().map(|stop| DftRequest { retry: false, stop }),
                };
                request.table(&molecules.open()?, config, false)?
            }
            Self::PredictPah { molecules, model } => {
                let names =
                    Vec::from_iter(model.iter().flat_map(|list| electronic::model_names(list)));
                ensure!(!names.is_empty(), "name a model");
                electronic::table(&molecules.open()?, &names, config, false)?
            }
            Self::Similar { molecules, count } => {
                similar::table(&molecules.open()?, count, config)?
            }
            Self::Run(request) => run(&request, config)?,
            Self::Query { sql, parameters } => query(&sql, parameters, config)?,
            Self::Search { text, matching, candidates, all } => {
                let store = Store::open_read_only(&config.database)?;
                let misread = |error| Failure::new(error, FailureKind::Input);
                let search = Search::new(text.as_deref(), matching.as_deref()).map_err(misread)?;
                let found = search.ids(&store, candidates).map_err(misread)?;
                let rows = match candidates {
                    true => store.candidate_set(found.as_deref())?,
                    false => store.data_set(&[], all, found.as_deref())?,
                };
                ResultTable::of_query(rows, &[])?
            }
            Self::Explain { name } => {
                facts::explanation(&Store::open_read_only(&config.database)?, &name, config)?
            }
            Self::Fit(request) => {
                let found = request.run(config, None)?;
                return Ok(Answer::Fit([found.scores, found.predictions].map(JsonTable)));
            }
            Self::Surface { files } => {
                let mut table = ResultTable::new(&surfaces::COLUMNS, []);
                surfaces::for_each_row(
                    &Vec::from_iter(files.into_iter().map(PathBuf::from)),
                    |cells| {
                        table.rows.push(cells.into());
                        Ok(())
                    },
                )?;
                table
            }
            Self::Inspect { files, list } => {
                let files = Vec::from_iter(files.into_iter().map(PathBuf::from));
                let found = inspect::table(&files, list, config)?;
                found.problems.iter().for_each(|problem| log::warn!("{problem}"));
                found.results
            }
            Self::ReadCif { path, scope } => {
                return read_cif(&PathBuf::from(path), scope, config).map(Answer::Crystals);
            }
        };
        Ok(Answer::Table(JsonTable(table)))
    }
}

impl Molecules {
    fn open(self) -> Result<Vec<Source>> {
        match self {
            Self::Arguments { arguments, sheet, must_be_readable } => {
                // A dash is a gap in a list, and no call to read standard input.
                let open = |argument: PathBuf| match argument.to_str() {
                    Some("-") => Source::Smiles("-".to_owned()),
                    _ => Source::of_argument(&argument, sheet.as_deref()),
                };
                let sources = arguments.into_par_iter().map(PathBuf::from).map(open).collect();
                if must_be_readable { Source::unless_all_unreadable(sources) } else { Ok(sources) }
            }
            Self::Formulas { formulas } => Ok(formulas.into_iter().map(Source::Formula).collect()),
            Self::Columns { headings, columns } => {
                let mut columns = Vec::from_iter(columns.into_iter().map(Vec::into_iter));
                let height = columns.first().map_or(0, ExactSizeIterator::len);
                let row = |_| {
                    columns.iter_mut().map(|c| c.next().map_or(Cell::Empty, Cell::from)).collect()
                };
                Ok(vec![Source::Table(Table::from_cells(
                    &headings,
                    (0..height).map(row).collect(),
                )?)])
            }
        }
    }
}

/// Gives the accepted entries, or the candidates where there are no crystals.
fn run(request: &pipeline::Request, config: &Config) -> Result<ResultTable> {
    request.check(config)?;
    let stop = stop_on_signal()?;
    let mut store = Store::open(&config.database)?;
    let summary = pipeline::run(&mut store, config, request, &stop)?;
    summary.log();
    ensure!(!summary.was_stopped, "stopped");
    for (kind, problems) in [
        (FailureKind::Settings, &summary.refused_overrides),
        (FailureKind::File, &summary.unreachable),
    ] {
        ensure!(problems.is_empty(), Failure { kind, message: problems.join("\n") });
    }
    store.interrupt_on(stop)?;
    let funnel = Funnel::of(&store)?;
    if funnel.entries == 0 && summary.candidates.0 > 0 {
        return ResultTable::of_query(store.candidate_set(None)?, &[]);
    }
    log::info!("{} of {} entries are accepted", funnel.accepted, funnel.entries);
    for (line, advice) in funnel.lines().iter().filter_map(|l| Some((l, l.advice.as_ref()?))) {
        log::info!("{}: {advice}", line.name);
    }
    ResultTable::of_query(store.data_set(&[], false, None)?, &[])
}

fn query(sql: &str, parameters: Parameters, config: &Config) -> Result<ResultTable> {
    let store = Store::open_read_only(&config.database)?;
    let query = store.query(sql)?;
    let values: Vec<Cell> = match parameters {
        Parameters::InOrder(values) => values.into_iter().map(Cell::from).collect(),
        Parameters::ByName(values) => {
            let values: HashMap<_, _> =
                values.into_iter().map(|(name, it)| (name, Cell::from(it))).collect();
            let value = |name: Option<&str>| {
                let name =
                    name.context("a dict fills names such as :rule; for each ?, give a list")?;
                values
                    .get(name)
                    .cloned()
                    .with_context(|| format!("the parameters have no key '{name}'"))
            };
            query.parameter_names().into_iter().map(value).collect::<Result<_>>()?
        }
    };
    ResultTable::of_query(query, &values)
}

fn read_cif(path: &Path, scope: Option<Scope>, config: &Config) -> Result<Vec<CrystalValues>> {
    let mut file = std::fs::File::open(openable(path));
    if path.is_dir() {
        file = Err(std::io::Error::other("a folder; name the files in it"));
    }
    file.with_context(|| format!("cannot read {}", path.display()))?;
    crystals::check_overrides([path], config)?;
    let remembered = match scope {
        None if config.database.exists() => {
            project::flags::scope(config).remembered(&Store::open_read_only(&config.database)?)?
        }
        _ => scope,
    };
    let rules =
        RuleSettings { scope: remembered.unwrap_or(config.rules.scope), ..config.rules.clone() };
    Ok(crystals::read(path, Container::of_named_file(path), &|block| match block {
        Ok((crystal, place)) => {
            CrystalValues::of(crystal, &place.rules(crystal.identifier, &rules))
        }
        Err((name, problem)) => CrystalValues::unreadable(name, problem),
    }))
}
