//! `inspect`: what can be said of the structures in some files, with no database.

mod screen;

use std::path::{Path, PathBuf};

use anyhow::Result;
use formats::archive::Container;
use models::inspection::{Inspection, solvent_for};
use models::notes::joined;
use models::packing::{Extent, LabelledBond, Void};
use rayon::prelude::*;

use crate::config::Config;
use crate::inputs::crystals::{self, Block};
use crate::table::{Cell, ResultTable};
use crate::terminal::Progress;

/// What a row stands for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
#[value(rename_all = "snake_case")]
pub enum List {
    #[default]
    Structures,
    Warnings,
    Voids,
    HydrogenBonds,
}

/// One structure, or a block or file that gives none.
struct Finding<'a> {
    /// The file as the user named it.
    file: &'a Path,
    /// The inspection, or the name of the block or file and why it cannot be read.
    outcome: Result<Inspection, (&'a str, String)>,
}

/// The results for some files.
pub struct Inspected<T> {
    pub results: T,
    /// A message for each block or file that cannot be read.
    pub problems: Vec<String>,
}

/// A screen of text for each structure, in the order of the files.
pub fn screens(files: &[PathBuf], config: &Config) -> Result<Inspected<Vec<String>>> {
    map(files, config, |Finding { file, outcome }| Some(screen::of(outcome.as_ref().ok()?, file)))
}

/// The rows of a list, in the order of the files.
pub fn table(files: &[PathBuf], list: List, config: &Config) -> Result<Inspected<ResultTable>> {
    let Inspected { results, problems } = map(files, config, |finding| list.rows(finding))?;
    Ok(Inspected { results: ResultTable::new(list.columns(), results), problems })
}

fn map<T: Send, I: IntoIterator<Item = T> + Send>(
    files: &[PathBuf],
    config: &Config,
    each: impl Fn(&Finding) -> I + Sync,
) -> Result<Inspected<Vec<T>>> {
    crystals::check_overrides(files.iter().map(PathBuf::as_path), config)?;
    let predictor = config.models.predictor()?;
    let progress = Progress::start("files", files.len() as u64);
    let of_file = |file: &PathBuf| {
        let name = file.to_string_lossy();
        let of_block = |block: Block| {
            let outcome = block.map(|(crystal, place)| {
                Inspection::of(crystal, &place.rules(crystal.identifier, &config.rules), &predictor)
            });
            let problem = outcome.as_ref().err().map(|(block, cause)| match *block == name {
                true => format!("cannot read {name}: {cause}"),
                false => format!("cannot read {block} in {name}: {cause}"),
            });
            (each(&Finding { file, outcome }), problem)
        };
        let (mut found, cause) = match file.is_dir() {
            true => (Vec::new(), "a folder; name the files in it"),
            false => (
                crystals::read(file, Container::of_named_file(file), &of_block),
                "the file holds no crystal structure",
            ),
        };
        if found.is_empty() {
            found.push(of_block(Err((&name, cause.to_owned()))));
        }
        progress.advance(1);
        found
    };
    let (results, problems): (Vec<I>, Vec<_>) = files.par_iter().flat_map_iter(of_file).unzip();
    Ok(Inspected {
        results: results.into_iter().flatten().collect(),
        problems: problems.into_iter().flatten().collect(),
    })
}

impl List {
    #[rustfmt::skip]
    fn columns(self) -> &'static [&'static str] {
        match self {
            Self::Structures => &[
                "identifier", "formula", "temperature_k", "measured_g_cm3", "expected_g_cm3",
                "low_g_cm3", "high_g_cm3", "packing_coefficient", "void_percent", "warnings",
                "model", "eta", "h_b", "not_checked", "problem", "file",
            ],
            Self::Warnings => &["identifier", "kind", "warning", "file"],
            Self::Voids => &["identifier", "volume_a3", "shape", "x", "y", "z", "room_for", "file"],
            Self::HydrogenBonds => &[
                "identifier", "donor", "hydrogen", "acceptor", "symmetry", "distance_a",
                "angle_deg", "intramolecular", "file",
            ],
        }
    }

    fn rows(self, Finding { file, outcome }: &Finding) -> Vec<Vec<Cell>> {
        // What cannot be read has a warning, so that it never passes for a sound structure.
        let unread = |cause| Cell::from(format!("It cannot be read: {cause}."));
        let rows = match (self, outcome) {
            (Self::Structures, Ok(found)) => vec![structure_cells(found)],
            (Self::Structures, Err((_, cause))) => {
                let cell = |&column: &&str| match column {
                    "warnings" => unread(cause),
                    "problem" => cause.as_str().into(),
                    _ => Cell::Empty,
                };
                vec![self.columns()[1..self.columns().len() - 1].iter().map(cell).collect()]
            }
            (Self::Warnings, Ok(found)) => (found.warnings.iter())
                .map(|warning| vec![warning.kind.name().into(), warning.text.as_str().into()])
                .collect(),
            (Self::Warnings, Err((_, cause))) => vec![vec!["unchecked".into(), unread(cause)]],
            (Self::Voids, Ok(found)) => {
                found.packing.iter().flat_map(|it| &it.voids).map(void_cells).collect()
            }
            (Self::HydrogenBonds, Ok(found)) => (found.packing.iter())
                .flat_map(|it| &it.hydrogen_bonds)
                .map(hydrogen_bond_cells)
                .collect(),
            (_, Err(_)) => Vec::new(),
        };
        let name = outcome.as_ref().map_or_else(|unread| unread.0, |found| &found.identifier);
        let whole = |cells| [vec![name.into()], cells, vec![file.display().to_string().into()]];
        rows.into_iter().map(|cells| whole(cells).concat()).collect()
    }
}

fn structure_cells(found: &Inspection) -> Vec<Cell> {
    let (expected, packing) = (found.expected.as_ref().ok(), found.packing.as_ref().ok());
    let interval = expected.map(|it| it.interval_g_cm3);
    let warnings = Vec::from_iter(found.warnings.iter().map(|warning| warning.text.as_str()));
    vec![
        found.formula.as_deref().into(),
        Cell::fixed(found.temperature_k, 1),
        Cell::fixed(found.measured_g_cm3, 4),
        Cell::fixed(expected.map(|it| it.g_cm3), 4),
        Cell::fixed(interval.map(|ends| ends[0]), 4),
        Cell::fixed(interval.map(|ends| ends[1]), 4),
        Cell::fixed(packing.map(|it| it.packing_coefficient), 3),
        Cell::fixed(packing.map(|it| it.void_percent), 1),
        (!warnings.is_empty()).then(|| warnings.join(" ")).into(),
        expected.map(|it| it.model).into(),
        Cell::fixed(found.eta, 4),
        Cell::fixed(found.h_b, 2),
        joined(&found.not_checked).into(),
        Cell::Empty,
    ]
}

fn void_cells(void: &Void) -> Vec<Cell> {
    let [x, y, z] = [0, 1, 2].map(|axis| Cell::fixed(centre(void).map(|at| at[axis]), 2));
    vec![Cell::fixed(void.volume_a3, 0), shape(void).into(), x, y, z, solvent_for(void).into()]
}

fn hydrogen_bond_cells(bond: &LabelledBond) -> Vec<Cell> {
    let atoms = [&bond.donor, &bond.hydrogen, &bond.acceptor].map(|label| label.as_str().into());
    let geometry = [
        bond.symmetry.as_str().into(),
        Cell::fixed(bond.distance_a, 3),
        Cell::fixed(bond.angle_deg, 1),
        bond.intramolecular.map(|is_within| Cell::Integer(is_within.into())).into(),
    ];
    atoms.into_iter().chain(geometry).collect()
}

fn shape(void: &Void) -> String {
    match void.extent {
        Extent::Cavity => "cavity".to_owned(),
        Extent::Channel([u, v, w]) => format!("channel along [{u} {v} {w}]"),
        Extent::Layer => "layer".to_owned(),
        Extent::Network => "network of channels".to_owned(),
    }
}

/// To two decimals, from 0 to 0.99. A network has none.
fn centre(void: &Void) -> Option<[f64; 3]> {
    let rounded = void.centre.0.map(|x| (100.0 * x).round().rem_euclid(100.0).abs() / 100.0);
    (void.extent != Extent::Network).then(|| rounded.into())
}
