//! The molecules that a user gives: SMILES, and files of any format that holds some.

pub mod crystals;
mod form;
mod given;
mod source;

use std::fmt::Display;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use chem::molecule::{Conformer, MoleculeError, complex_formula};
use chem::substance::{FormulaUnit, Substance, Water};
use formats::archive::Members;
use formats::kind::{FileKind, inflated, inflated_size_bytes};
use formats::molecule::{CellError, Column, Row, SubstanceRecord, Table, TableError};
use formats::wavefunction::WavefunctionFile;
use formats::{formula, workbook};
use models::density::hofmann::BareFormula;
use models::density::thermal::Temperature;
use models::predictor::{Density, Predictor, Refusal};
use models::rules::RuleSettings;
use rayon::prelude::*;
use system::paths::openable;

use crate::terminal::Progress;
use form::Drawn;
pub use form::Form;
pub use given::{GivenCells, SMILES_HEADING};
pub use source::Source;

/// The largest file of molecules that is read whole.
const MAX_FILE_BYTES: u64 = 1 << 30;

/// One substance that the user gave, or why it is none.
pub struct Input {
    /// The name in the file, or else the SMILES or the file's own name.
    pub name: String,
    /// The substance in the form that crystallises, or the cause of its refusal.
    pub substance: Result<Substance, String>,
    /// What Hofmann's estimate is for in place of the substance, or why that formula is refused.
    pub bare_formula: Option<Result<BareFormula, String>>,
    /// Whether a formula is all that the user gave.
    pub is_only_formula: bool,
    /// What the user should know of how it was read. [`Self::in_form`] completes them.
    pub notes: Vec<String>,
    /// Set if the substance is another form than the one that was given.
    drawn: Option<Box<Drawn>>,
    /// The water in its row of a table, until it is added.
    water: Option<Water>,
    is_crystal: bool,
    /// The temperature in its row of a table.
    pub temperature_k: Option<f64>,
    /// The atoms' positions, where the input has them all.
    pub conformer: Option<Conformer>,
    /// The wavefunction, where the input is one.
    pub wavefunction: Option<WavefunctionFile>,
    /// The rest of its row or record.
    pub given: GivenCells,
}

impl Input {
    fn new(name: &str, substance: Result<Substance, String>) -> Self {
        Self {
            name: name.to_owned(),
            substance,
            bare_formula: None,
            is_only_formula: false,
            notes: Vec::new(),
            drawn: None,
            water: None,
            is_crystal: false,
            temperature_k: None,
            conformer: None,
            wavefunction: None,
            given: GivenCells::default(),
        }
    }

    fn refused(file: &str, error: &anyhow::Error) -> Self {
        Self::new(file, Err(format!("{error:#}")))
    }

    /// An input without a crystal, which may be drawn in another form than its crystal would hold.
    fn drawn(name: &str, content: Result<(Substance, Option<Conformer>), String>) -> Self {
        let (drawn, conformer) = match content {
            Ok(content) => content,
            Err(cause) => return Self::new(name, Err(cause)),
        };
        let Some(form) = drawn.as_crystallised() else {
            return Self { conformer, ..Self::new(name, Ok(drawn)) };
        };
        match form.smiles() {
            Ok(smiles) => {
                let note = format!("taken in the form that crystallises, {smiles}");
                let drawn = Some(Box::new(Drawn { substance: drawn, conformer, note }));
                Self { drawn, ..Self::new(name, Ok(form)) }
            }
            Err(error) => Self::new(name, Err(error.to_string())),
        }
    }

    /// A SMILES, which is its own name.
    pub fn from_smiles(text: &str) -> Self {
        let substance = Substance::from_smiles(text).map_err(|error| error.to_string());
        let given = GivenCells::default().with_smiles(text);
        Self { given, ..Self::drawn(text, substance.map(|substance| (substance, None))) }
            .or_formula(|| complex_formula(text))
    }

    /// A formula, which is its own name.
    pub fn from_formula(text: &str) -> Self {
        Self { is_only_formula: true, ..Self::new(text, Err(CellError::OnlyFormula.to_string())) }
            .or_formula(|| Some(formula::read(text)))
    }

    /// With the formula that `read` finds, if there is no substance.
    fn or_formula<E: Display>(self, read: impl FnOnce() -> Option<Result<FormulaUnit, E>>) -> Self {
        let found = self.substance.is_err().then(read).flatten();
        let bare_formula =
            found.map(|unit| unit.map(Into::into).map_err(|cause| cause.to_string()));
        Self { bare_formula, ..self }
    }

    /// Hofmann's estimate, if it is for a bare formula.
    pub fn density_by_formula(&self, at: Option<Temperature>) -> Option<Result<Density, String>> {
        let estimate = |formula| Predictor::by_formula(formula, at).map_err(|it| it.to_string());
        Some(self.bare_formula.as_ref()?.as_ref().map_err(String::clone).and_then(estimate))
    }

    /// The substance, or why there is none. That names the way out, if the formula is one.
    pub fn known_substance(&self) -> Result<&Substance, String> {
        self.substance.as_ref().map_err(|cause| match self.density_by_formula(None) {
            Some(Ok(_)) => Refusal::OnlyFormula(cause.clone()).to_string(),
            Some(Err(fault)) if self.is_only_formula || fault == *cause => fault,
            Some(Err(fault)) => format!("{cause}; hofmann refuses it too: {fault}"),
            None => cause.clone(),
        })
    }

    /// The sum formula of all components together.
    pub fn formula_text(&self) -> Option<String> {
        match (&self.substance, &self.bare_formula) {
            (Ok(substance), _) => Some(substance.formula().to_string()),
            (_, Some(Ok(formula))) => Some(formula.unit.to_string()),
            _ => None,
        }
    }

    fn from_row(table: &Table, columns: &[(Column, Arc<str>)], row: &Row) -> Self {
        let located = |error: CellError| match row.line {
            0 => error.to_string(),
            line => format!("line {line}: {error}"),
        };
        let stated = table.temperature(row).and_then(|kelvin| Ok((kelvin, table.water(row)?)));
        let (temperature, water) = stated.clone().unwrap_or_default();
        let content = table.substance(row).and_then(|it| stated.clone().and(Ok((it, None))));
        Self {
            given: GivenCells::of_row(table, columns, row),
            is_only_formula: table.has_only_formulas(),
            ..Self::drawn(table.name(row), content.map_err(located))
        }
        .or_formula(|| Some(stated.and(table.formula_unit(row)?).map_err(located)))
        .at(temperature.kelvin, &temperature.headings)
        .with_stated_water(water)
    }

    /// With the temperature of its row. `headings` are of the cells that gave one, or else that might have.
    fn at(mut self, temperature_k: Option<f64>, headings: &[String]) -> Self {
        let doubt = match temperature_k.map(Temperature::new) {
            Some(Err(_)) => Some(format!(
                "{} is taken for the crystal's temperature; if it is not, rename it",
                headings.join(" or ")
            )),
            None if !headings.is_empty() => Some(unused_temperature(headings)),
            _ => None,
        };
        self.notes.extend(doubt);
        Self { temperature_k, ..self }
    }

    fn from_wavefunction(name: &str, file: WavefunctionFile) -> Result<Self> {
        let charge = file.wavefunction.net_charge();
        ensure!(charge == 0, MoleculeError::Ion(charge));
        let multiplicity = file.wavefunction.multiplicity().unwrap_or(1);
        ensure!(multiplicity == 1, "a radical or excited state, of multiplicity {multiplicity}");
        let (elements, positions_a) = file.wavefunction.atoms().into_iter().unzip();
        let conformer = Conformer::from_atoms(elements, positions_a)?;
        let substance = Substance::from_conformer(&conformer)?;
        let mut input = Self::drawn(name, Ok((substance, Some(conformer))));
        if let Some(drawn) = &mut input.drawn {
            drawn.note = format!(
                "for graph and hofmann it is {}; the equations are for the other form that this file holds",
                drawn.note
            );
        }
        Ok(Self { wavefunction: Some(file), ..input })
    }

    fn from_record(
        file: &str,
        index: usize,
        SubstanceRecord { title, content, complex, fields, molfile }: SubstanceRecord,
    ) -> Self {
        let name = match index {
            _ if !title.is_empty() => title,
            0 => file.to_owned(),
            _ => format!("{file}:{}", index + 1),
        };
        let stated = Table::temperature_in_fields(&fields)
            .and_then(|kelvin| Ok((kelvin, Table::water_in_fields(&fields)?)));
        let (temperature, water) = stated.clone().unwrap_or_default();
        let fault = stated.as_ref().map(drop).map_err(ToString::to_string);
        let content = content.map_err(|error| error.to_string()).and_then(|it| fault.and(Ok(it)));
        Self { given: GivenCells::of_record(fields, molfile), ..Self::drawn(&name, content) }
            .or_formula(|| Some(stated.and(complex?.map_err(CellError::from))))
            .at(temperature.kelvin, &temperature.headings)
            .with_stated_water(water)
    }
}

/// Names the columns that may be the crystal's temperature, and were not used.
pub fn unused_temperature(headings: &[String]) -> String {
    format!(
        "{} is not taken for the crystal's temperature; if it is, head it temperature_k or temperature_c",
        headings.join(" or ")
    )
}

/// Gives `each` every molecule of `sources`, on rayon's threads, and returns the results in input
/// order. A file that cannot be read counts as one refused molecule. Crystals are judged by `rules`.
pub fn map<T: Send>(
    sources: &[Source],
    rules: &RuleSettings,
    each: impl Fn(Input) -> T + Sync,
) -> Vec<T> {
    let progress = Progress::start("molecules", Source::least_total(sources) as u64);
    let read = |source: &Source| {
        let results = source.map(rules, Members::CifAndShelx, &progress, &each);
        results.unwrap_or_else(|error| vec![each(Input::refused(&source.file_name(), &error))])
    };
    sources.par_iter().flat_map_iter(read).collect()
}

/// As [`map`], for one file, which must hold a molecule.
pub fn map_file<T: Send>(
    path: &Path,
    sheet: Option<&str>,
    rules: &RuleSettings,
    members: Members,
    each: &(impl Fn(Input) -> T + Sync),
) -> Result<Vec<T>> {
    let source = Source::open(path, sheet)?;
    source.map(rules, members, &Progress::start("molecules", source.least_count() as u64), each)
}

/// Reads a table of molecules whole, for a fit.
pub fn table(path: &Path, sheet: Option<&str>) -> Result<Table> {
    let read = || {
        let bytes = read_bytes(path, MAX_FILE_BYTES)?;
        let table = match FileKind::of_molecules(&path.to_string_lossy(), &bytes) {
            (Some(FileKind::Workbook), _) => workbook::read_table(&bytes, sheet)?,
            (_, text) => Table::parse(&text)?,
        };
        ensure!(!table.has_only_formulas(), TableError::NoSmiles);
        Ok(table)
    };
    read().with_context(|| format!("cannot read {}", path.display()))
}

/// The contents of a file, or of standard input for `-`, through gzip if need be.
pub fn read_bytes(path: &Path, limit_bytes: u64) -> Result<Vec<u8>> {
    let source: Box<dyn Read> = if path == Path::new("-") {
        Box::new(io::stdin())
    } else {
        Box::new(File::open(openable(path))?)
    };
    // Counting first refuses a large gzipped file without holding it. A pipe can be read only once.
    let listed_bytes = if path.is_file() {
        inflated_size_bytes(File::open(openable(path))?, limit_bytes + 1)?
    } else {
        0
    };
    let mut bytes = Vec::new();
    if listed_bytes <= limit_bytes {
        bytes.reserve(listed_bytes as usize + 1);
        inflated(source)?.take(limit_bytes + 1).read_to_end(&mut bytes)?;
    }
    let is_small = listed_bytes.max(bytes.len() as u64) <= limit_bytes;
    ensure!(is_small, "the file is larger than the limit of {} GiB", limit_bytes >> 30);
    Ok(bytes)
}
