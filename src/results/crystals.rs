//! A crystal of a CIF in plain values, for other programs to work on.

use chem::crystal::{Cell as UnitCell, Crystal, Fractional, Nuclide, Packing, SAME_ATOM_A};
use chem::element::DEUTERIUM_MASS_G_MOL;
use chem::molecule::{Conformer, Lewis, Molecule};
use formats::molecule::write_molfile;
use models::analysis::Analysis;
use models::rules::{Rule, RuleSettings};
use nalgebra::Vector3;
use serde::Serialize;

use pictures::crystal_svg;

/// What `run` would store of a block, and its atoms.
#[derive(Default, Serialize)]
pub struct CrystalValues {
    identifier: String,
    status: &'static str,
    rejected_by: Option<&'static str>,
    problem: Option<String>,
    formula: Option<String>,
    smiles: Option<String>,
    molecule_key: Option<String>,
    space_group: Option<String>,
    temperature_k: Option<f64>,
    measured_g_cm3: Option<f64>,
    measured_298k_g_cm3: Option<f64>,
    /// Rule, outcome and detail.
    verdicts: Vec<(&'static str, &'static str, String)>,
    /// a, b and c on orthogonal axes.
    cell_a: Option<[[f64; 3]; 3]>,
    /// The whole molecules that fill the cell.
    molecules: Vec<Atoms>,
    components: Vec<ComponentValues>,
    /// Balls and sticks, for a crystal that has no SMILES to draw.
    #[serde(rename = "_sketch")]
    sketch: Option<String>,
}

#[derive(Clone, Serialize)]
struct Atoms {
    elements: Vec<&'static str>,
    masses_g_mol: Vec<f64>,
    positions_a: Vec<[f64; 3]>,
}

#[derive(Serialize)]
struct ComponentValues {
    formula: String,
    charge: i32,
    count: u32,
    smiles: Option<String>,
    molecule_key: Option<String>,
    /// As many as its count, each with its molfile.
    molecules: Vec<(Atoms, String)>,
}

/// One molecule in the cell.
struct Placed {
    conformer: Conformer,
    atoms: Atoms,
}

impl CrystalValues {
    /// A block that cannot be read.
    pub fn unreadable(name: &str, problem: String) -> Self {
        let identifier = name.to_owned();
        Self { identifier, status: "unreadable", problem: Some(problem), ..Self::default() }
    }

    /// A crystal, as `rules` judge it.
    pub fn of(crystal: &Crystal<'_>, rules: &RuleSettings) -> Self {
        let analysis = Analysis::of(crystal, rules);
        let packing = crystal.pack().ok();
        let placed = packing.as_ref().map(|packing| filled(crystal, packing)).unwrap_or_default();
        let known = analysis.known.as_ref();
        let parts = known.map_or(&[][..], |known| known.substance.components());
        let verdict = |rule: Rule| {
            let verdict = analysis.judgement.verdict(rule);
            (rule.name(), verdict.outcome.name(), verdict.detail.clone())
        };
        Self {
            sketch: known.is_none().then(|| crystal_svg(crystal, &analysis).ok()).flatten(),
            status: if analysis.rejected_by.is_some() { "rejected" } else { "accepted" },
            rejected_by: analysis.rejected_by.map(Rule::name),
            problem: analysis.substance().err(),
            formula: analysis.cell.as_ref().and_then(|cell| cell.formula.clone()),
            smiles: known.map(|known| known.smiles.clone()),
            molecule_key: known.map(|known| known.key.clone()),
            temperature_k: analysis.temperature_k,
            measured_g_cm3: analysis.cell.as_ref().map(|cell| cell.density_g_cm3),
            measured_298k_g_cm3: analysis.density_298k_g_cm3(),
            verdicts: Rule::ALL.map(verdict).into(),
            cell_a: packing.map(|packing| edges_a(&packing.cell)),
            components: parts
                .iter()
                .map(|(part, count)| component(part, *count, &placed))
                .collect(),
            molecules: placed.into_iter().map(|placed| placed.atoms).collect(),
            identifier: analysis.identifier,
            space_group: analysis.space_group,
        }
    }
}

fn edges_a(cell: &UnitCell) -> [[f64; 3]; 3] {
    [Vector3::x(), Vector3::y(), Vector3::z()].map(|edge| cell.cartesian(Fractional(edge)).into())
}

/// Every molecule whose centre lies in the cell.
fn filled(crystal: &Crystal<'_>, Packing { cell, group, components, .. }: &Packing) -> Vec<Placed> {
    let to_fractional = cell.to_fractional_matrix();
    let mut taken: Vec<Vec<Vector3<f64>>> = vec![Vec::new(); crystal.sites.len()];
    let mut placed = Vec::new();
    for (part, operator) in
        components.iter().flat_map(|part| group.operators().iter().map(move |o| (part, o)))
    {
        let positions = part.conformer.positions_a.iter();
        let image =
            Vec::from_iter(positions.map(|at| operator.apply(&(to_fractional * at.coords))));
        let Some((&site, first)) = part.sites.first().zip(image.first()) else { continue };
        let is_there = |other: &Vector3<f64>| {
            let offset = (other - first).map(|x| x - x.round());
            cell.cartesian(Fractional(offset)).coords.norm() < SAME_ATOM_A
        };
        if taken[site].iter().any(is_there) {
            continue;
        }
        part.sites.iter().zip(&image).for_each(|(&site, &at)| taken[site].push(at));
        let shift = (image.iter().sum::<Vector3<f64>>() / image.len() as f64).map(f64::floor);
        let positions_a =
            Vec::from_iter(image.iter().map(|at| cell.cartesian(Fractional(at - shift))));
        let nuclides = || part.sites.iter().map(|&site| crystal.sites[site].nuclide);
        let mass_g_mol = |nuclide| match nuclide {
            Nuclide::Natural(element) => element.mass_g_mol(),
            Nuclide::Deuterium => DEUTERIUM_MASS_G_MOL,
        };
        let atoms = Atoms {
            elements: nuclides().map(|nuclide| nuclide.element().symbol()).collect(),
            masses_g_mol: nuclides().map(mass_g_mol).collect(),
            positions_a: positions_a.iter().map(|&at| at.into()).collect(),
        };
        placed.push(Placed {
            conformer: Conformer { graph: part.conformer.graph.clone(), positions_a },
            atoms,
        });
    }
    placed
}

fn component(part: &Molecule, count: u32, placed: &[Placed]) -> ComponentValues {
    let (formula, key) = (part.formula(), part.key().ok());
    let with_bonds = |Placed { conformer, atoms }: &Placed| {
        let lewis = Lewis::solve_with_charge(&conformer.graph, part.charge()).ok()?;
        let molfile = write_molfile(conformer, &lewis);
        let is_it = Molecule::molecule_or_ion(conformer, lewis).ok()?.key().ok() == key;
        is_it.then(|| (atoms.clone(), molfile))
    };
    let isomers = placed.iter().filter(|placed| placed.conformer.graph.formula() == formula);
    ComponentValues {
        molecules: isomers.filter_map(with_bonds).take(count as usize).collect(),
        formula: formula.to_string(),
        charge: part.charge(),
        count,
        smiles: part.smiles().ok(),
        molecule_key: key,
    }
}
