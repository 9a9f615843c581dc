//! Inputs that are opened but not yet worked on, so that their size and their faults show at once.

use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use chem::molecule::{Molecule, MoleculeError, SmilesError};
use chem::substance::Substance;
use formats::archive::{Container, Members};
use formats::kind::FileKind;
use formats::molecule::{PlacedMolecules, Table, check_lines, check_sdf, sdf_records, xyz_records};
use formats::{wavefunction, workbook};
use models::rules::RuleSettings;
use rayon::prelude::*;
use system::paths::openable;

use super::{GivenCells, Input, MAX_FILE_BYTES, crystals, read_bytes};
use crate::terminal::Progress;
use pictures::Contents;

/// One thing that the user named.
pub enum Source {
    /// A SMILES.
    Smiles(String),
    Formula(String),
    /// A table, from a file or from Python.
    Table(Table),
    /// The name and contents of a file that was taken for a table, and may be a pipe.
    Bytes(String, Vec<u8>),
    /// A file that is read when its turn comes.
    File(PathBuf),
    /// The name of a file, and why it cannot be read.
    Unreadable(String, anyhow::Error),
}

impl Source {
    /// A file if there is one of this name, else a SMILES.
    pub fn of_argument(path: &Path, sheet: Option<&str>) -> Self {
        match path.to_string_lossy().into_owned() {
            name if openable(path).exists() || name == "-" => {
                Self::open(path, sheet).unwrap_or_else(|error| Self::Unreadable(name, error))
            }
            name if is_file_name(&name) => {
                Self::Unreadable(name, io::Error::other("no such file").into())
            }
            smiles => Self::Smiles(smiles),
        }
    }

    /// A file. `sheet` counts only for a workbook.
    pub fn open(path: &Path, sheet: Option<&str>) -> Result<Self> {
        ensure!(!path.is_dir(), "a folder; name the files in it");
        let name = path.to_string_lossy().into_owned();
        let by_name = FileKind::of_molecules(&name, &[]).0;
        if !matches!(by_name, Some(FileKind::Table | FileKind::Workbook))
            || Container::of_name(&name).is_some()
        {
            return Ok(Self::File(path.to_owned()));
        }
        let bytes = read_bytes(path, MAX_FILE_BYTES)?;
        Ok(match FileKind::of_molecules(&name, &bytes) {
            (Some(FileKind::Workbook), _) => Self::Table(workbook::read_table(&bytes, sheet)?),
            (Some(FileKind::Table), text) if !text.trim().is_empty() => {
                Self::Table(Table::parse(&text)?)
            }
            _ => Self::Bytes(name, bytes),
        })
        .and_then(Self::with_rows)
    }

    fn with_rows(self) -> Result<Self> {
        ensure!(self.least_count() > 0, NO_MOLECULE);
        Ok(self)
    }

    /// The sources, or the first one's fault if there is nothing but faults.
    pub fn unless_all_unreadable(mut sources: Vec<Self>) -> Result<Vec<Self>> {
        if sources.iter().all(|source| matches!(source, Self::Unreadable(..)))
            && let Some(Self::Unreadable(name, error)) = sources.drain(..).next()
        {
            return Err(error.context(format!("cannot read {name}")));
        }
        Ok(sources)
    }

    /// How many inputs they give at least.
    pub fn least_total(sources: &[Self]) -> usize {
        sources.iter().map(Self::least_count).sum()
    }

    pub(super) fn least_count(&self) -> usize {
        if let Self::Table(table) = self { table.rows().len() } else { 1 }
    }

    /// Gives `each` every molecule, and advances `progress` by [`Self::least_count`].
    pub(super) fn map<T: Send>(
        &self,
        rules: &RuleSettings,
        members: Members,
        progress: &Progress,
        each: &(impl Fn(Input) -> T + Sync),
    ) -> Result<Vec<T>> {
        let results = match self {
            Self::Table(table) => {
                let columns = GivenCells::columns(table);
                let rows = table.rows().par_iter();
                let results = rows.map(|row| each(Input::from_row(table, &columns, row)));
                return Ok(results.inspect(|_| progress.advance(1)).collect());
            }
            Self::Smiles(text) => Ok(vec![each(Input::from_smiles(text))]),
            Self::Formula(text) => Ok(vec![each(Input::from_formula(text))]),
            Self::Unreadable(name, error) => Ok(vec![each(Input::refused(name, error))]),
            Self::Bytes(name, bytes) => map_bytes(name, bytes, rules, each),
            Self::File(path) => {
                let name = path.to_string_lossy();
                match Container::of_name(&name) {
                    Some(container) => {
                        Ok(crystals::read_members(path, container, members, &|block| {
                            each(of_crystal(block, rules))
                        }))
                    }
                    None => read_bytes(path, MAX_FILE_BYTES)
                        .and_then(|bytes| map_bytes(&name, &bytes, rules, each)),
                }
            }
        };
        progress.advance(1);
        results.and_then(|all| (!all.is_empty()).then_some(all).context(NO_MOLECULE))
    }

    /// Whether it is a CIF, a SHELX file, or an archive of them.
    pub fn holds_crystals(&self) -> bool {
        matches!(self, Self::File(path) if Container::of_name(&path.to_string_lossy()).is_some())
    }

    /// Its path, if it is a file that is read when its turn comes.
    pub fn path(&self) -> Option<&Path> {
        if let Self::File(path) = self { Some(path) } else { None }
    }

    /// The name for the row that says why a file gave nothing.
    pub(super) fn file_name(&self) -> String {
        match self {
            Self::File(path) => path.to_string_lossy().into_owned(),
            Self::Bytes(name, _)
            | Self::Unreadable(name, _)
            | Self::Smiles(name)
            | Self::Formula(name) => name.clone(),
            Self::Table(_) => String::new(),
        }
    }
}

const NO_MOLECULE: &str = "the file holds no molecule";

/// Whether a text is no SMILES, and ends more like `.sdf` than like the `.Cl` or `.HCl` of a salt.
fn is_file_name(text: &str) -> bool {
    let fault = |text| match Substance::from_smiles(text) {
        Err(MoleculeError::Smiles(fault)) => Some(fault),
        _ => None,
    };
    let is_extension = |end: &str| {
        let follows_smiles = text.split('.').next().is_some_and(|start| fault(start).is_none());
        let is_usual = end.starts_with(|c: char| c.is_ascii_lowercase())
            || FileKind::of_extension(text).is_some();
        end.bytes().all(|byte| byte.is_ascii_alphanumeric()) && (is_usual || !follows_smiles)
    };
    Path::new(text).has_root()
        || Path::new(text).extension().and_then(|end| end.to_str()).is_some_and(|end| {
            is_extension(end)
                && fault(end).is_some()
                && fault(text).is_some_and(|fault| fault != SmilesError::Inchi)
        })
}

/// Only the crystal tells which atoms are labelled and whether it is racemic, so it then gives the molfile.
fn of_crystal(block: crystals::Block, rules: &RuleSettings) -> Input {
    let crystal = block.as_ref().ok().map(|found| found.0);
    let mut input = crystals::input(block, rules);
    if let (Some(crystal), Ok(substance)) = (crystal, &input.substance)
        && (substance.isotope_mass_ratio() != 1.0 || substance.has_chiral_component())
    {
        let contents = Contents::of(crystal, substance.single().is_some());
        input.given.molfile = contents.ok().map(|contents| contents.molfile());
    }
    input
}

fn of_wavefunction(name: &str, text: &str) -> Result<Input> {
    let mut input = Input::from_wavefunction(name, wavefunction::read(text)?)?;
    if let (Some(conformer), Ok(substance)) = (&input.conformer, &input.substance)
        && substance.has_chiral_component()
    {
        let molecules = Molecule::components_of(conformer, &[])?;
        let placed = PlacedMolecules::of_components(conformer.clone(), &molecules);
        input.given.molfile = Some(placed.molfile());
    }
    Ok(input)
}

fn map_bytes<T: Send>(
    name: &str,
    bytes: &[u8],
    rules: &RuleSettings,
    each: &(impl Fn(Input) -> T + Sync),
) -> Result<Vec<T>> {
    let record = |index, record| each(Input::from_record(name, index, record));
    Ok(match FileKind::of_molecules(name, bytes) {
        (Some(FileKind::Workbook), _) => bail!("a workbook must be named .xlsx, .xls or .ods"),
        (_, text) if text.trim().is_empty() => Vec::new(),
        (Some(FileKind::Xyz), text) => check_lines(&text).map(|()| xyz_records(&text, record))?,
        (Some(FileKind::Sdf), text) => check_sdf(&text).map(|()| sdf_records(&text, record))?,
        (Some(FileKind::Wavefunction), text) => {
            vec![each(of_wavefunction(name, &text)?)]
        }
        (Some(FileKind::Crystals), _) => {
            crystals::read_stream(name.as_ref(), None, Ok(&mut &bytes[..]), &|block| {
                each(of_crystal(block, rules))
            })
        }
        _ => bail!(
            "not a table of SMILES, an XYZ, MOL or SD file, a CIF, a SHELX file or a wavefunction"
        ),
    })
}
