//! The atoms of a crystal in space, whatever the rules say of it.

use anyhow::{Result, ensure};
use chem::crystal::{Cell, Crystal, Fractional, LatticeBond};
use chem::element::Element;
use chem::molecule::MAX_ATOMS;
use models::rules::Rule;
use nalgebra::Vector3;
use serde::Serialize;

use super::marks::{self, Mark};
use super::placing::{self, Cluster};

/// Molecules are left out of a cell that would hold more atoms.
const MAX_CELL_ATOMS: usize = 10_000;

/// A crystal, ready to be drawn in 3D. Positions are on orthogonal axes, with a along x and b in the xy plane.
#[derive(Debug, Serialize)]
pub struct Scene {
    /// The refcode, COD number or block name.
    pub identifier: String,
    /// The edges a, b and c, from the origin.
    pub cell_a: [[f64; 3]; 3],
    /// One of each molecule that symmetry does not relate to another, with its alternative sites. Of a polymer, one repeat.
    pub molecules: Vec<SceneMolecule>,
    /// The molecules whose centres lie in the cell.
    pub filled_cell: Vec<SceneMolecule>,
    /// The verdicts that ring atoms.
    pub marks: Vec<Mark>,
    /// What is left out and why, and what the other signs mean.
    pub notes: Vec<String>,
}

/// One set of bonded atoms.
#[derive(Debug, Serialize)]
pub struct SceneMolecule {
    pub atoms: Vec<SceneAtom>,
    /// Pairs of indices into `atoms`.
    pub bonds: Vec<[usize; 2]>,
    pub cuts: Vec<SceneCut>,
}

/// The half of a bond that leads from an atom to another repeat of its polymer.
#[derive(Debug, Serialize)]
pub struct SceneCut {
    pub atom: usize,
    /// The atom whose image is at the other end.
    #[serde(skip)]
    pub partner: usize,
    pub middle_a: [f64; 3],
}

/// A site of the file, or an image of one.
#[derive(Debug, Serialize)]
pub struct SceneAtom {
    /// An index into the crystal's sites.
    #[serde(skip)]
    pub site: usize,
    /// Its symbol, or D.
    pub element: String,
    pub label: String,
    pub position_a: [f64; 3],
    pub occupancy: f64,
    /// Whether it is outside the major part of a disordered crystal.
    pub is_minor: bool,
    /// Its rings, as indices into the scene's `marks`.
    pub marks: Vec<usize>,
}

impl Scene {
    /// `objections` are the failed and unknown verdicts, with their details.
    pub fn of(crystal: &Crystal<'_>, objections: &[(Rule, String)]) -> Result<Self> {
        let sites = crystal.sites.len();
        ensure!(sites > 0, "{} has no coordinates", crystal.identifier);
        ensure!(sites <= MAX_ATOMS, "{sites} sites are more than the limit of {MAX_ATOMS}");
        let cell = crystal.cell.to_cell()?;
        let mut notes = Vec::new();
        let unfilled = |cause: &_| notes.push(format!("only the listed sites are shown: {cause}"));
        let packing = crystal.pack().inspect_err(unfilled).ok();

        let clusters = placing::clusters(crystal, &cell, packing.as_ref())?;
        let label = |site: usize| String::from_iter(crystal.sites[site].label.chars().take(24));
        let (mut marks_of_sites, mut marks) = (vec![Vec::new(); sites], Vec::new());
        for (rule, detail) in objections {
            let behind = marks::sites_behind(*rule, detail, crystal, packing.as_ref());
            let ringed = without_riding_hydrogens(&behind, crystal, &clusters);
            if !ringed.is_empty() {
                ringed.iter().for_each(|&site| marks_of_sites[site].push(marks.len()));
                marks.push(Mark::new(*rule, detail, ringed.into_iter().map(label).collect()));
            }
        }
        let molecule = |cluster: &Cluster| {
            let atom = |(index, &(site, position)): (usize, &(usize, Vector3<f64>))| SceneAtom {
                site,
                element: crystal.sites[site].nuclide.to_string(),
                label: label(site),
                position_a: rounded_a(Fractional(position), &cell),
                occupancy: crystal.sites[site].occupancy,
                is_minor: cluster.minor_atoms.contains(&index),
                marks: marks_of_sites[site].clone(),
            };
            let cut = |&LatticeBond { atoms: [atom, partner], far_end }: &LatticeBond| {
                let middle = Fractional((cluster.atoms[atom].1 + far_end.0) / 2.0);
                SceneCut { atom, partner, middle_a: rounded_a(middle, &cell) }
            };
            SceneMolecule {
                atoms: cluster.atoms.iter().enumerate().map(atom).collect(),
                bonds: cluster.bonds.clone(),
                cuts: cluster.cuts.iter().map(cut).collect(),
            }
        };
        if clusters.iter().any(|cluster| !cluster.minor_atoms.is_empty()) {
            notes.push("hollow atoms with dashed bonds are minor sites".to_owned());
        }
        if clusters.iter().any(|cluster| !cluster.cuts.is_empty()) {
            notes.push("a wavy line cuts each bond to another repeat of the polymer".to_owned());
        }
        let operators = placing::operators(packing.as_ref());
        let (mut filled_cell, mut atoms) = (Vec::new(), 0);
        for image in clusters.iter().flat_map(|cluster| cluster.images(&cell, operators)) {
            atoms += image.atoms.len();
            if atoms > MAX_CELL_ATOMS {
                notes.push(format!("the cell is filled only up to {MAX_CELL_ATOMS} atoms"));
                break;
            }
            filled_cell.push(molecule(&image.in_cell()));
        }
        let edges = [Vector3::x(), Vector3::y(), Vector3::z()];
        Ok(Self {
            identifier: crystal.identifier.to_owned(),
            cell_a: edges.map(|edge| cell.cartesian(Fractional(edge)).into()),
            molecules: clusters.iter().map(molecule).collect(),
            filled_cell,
            marks,
            notes,
        })
    }
}

/// A position to a thousandth of an angstrom, which keeps the JSON short.
pub(super) fn rounded_a(position: Fractional, cell: &Cell) -> [f64; 3] {
    cell.cartesian(position).map(|x| (1e3 * x).round() / 1e3).into()
}

/// Those of the ascending `sites` that are not an H on another of them, whose rings would only crowd the picture.
fn without_riding_hydrogens(
    sites: &[usize],
    crystal: &Crystal<'_>,
    clusters: &[Cluster],
) -> Vec<usize> {
    let mut is_riding = vec![false; crystal.sites.len()];
    for cluster in clusters {
        for [a, b] in cluster.bonds.iter().map(|bond| bond.map(|atom| cluster.atoms[atom].0)) {
            for (site, parent) in [(a, b), (b, a)] {
                let [is_light, has_light_parent] =
                    [site, parent].map(|it| crystal.sites[it].nuclide.element() == Element::H);
                is_riding[site] |=
                    is_light && !has_light_parent && sites.binary_search(&parent).is_ok();
            }
        }
    }
    sites.iter().copied().filter(|&site| !is_riding[site]).collect()
}
