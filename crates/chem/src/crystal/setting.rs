//! Chooses the space group, where a file's operators and symbols disagree or are ambiguous.

use super::cell::{CellError, MAX_DISTORTION};
use super::{Cell, Component, Crystal, Packing};
use crate::symmetry::Group;

/// Wrong symmetry changes the contents by a third or more; missing H by a sixth at most.
const MASS_TOLERANCE: f64 = 0.25;

/// Organic crystals have about 18 A^3 for each atom that is not H.
const PLAUSIBLE_A3_PER_HEAVY_ATOM: std::ops::Range<f64> = 9.0..31.0;

/// Why a crystal's cell cannot be filled.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Unusable {
    /// The cell parameters are missing or impossible.
    #[error(transparent)]
    Cell(#[from] CellError),
    /// There are no atoms.
    #[error("no coordinates are stated")]
    NoSites,
    /// There are no operators, and no symbol that is known.
    #[error("no symmetry operators are stated, {0}")]
    NoSymmetry(String),
    /// The symmetry is stated only in superspace.
    #[error("the structure is modulated, and its superspace symmetry is not read")]
    Modulated,
    /// The listed operators generate no space group.
    #[error("the symmetry operators do not form a space group")]
    NoGroup,
    /// The symmetry would distort the cell.
    #[error("the symmetry does not fit the cell's lengths and angles")]
    Misfit,
    /// Several settings fit equally well.
    #[error(
        "no symmetry operators are stated, and the symbol is ambiguous: {0} settings fit equally well"
    )]
    Ambiguous(usize),
    /// Sites times operators are past the limit.
    #[error("the cell would hold more than the limit of {0} atoms")]
    TooManyAtoms(usize),
    /// The search for neighbours ran past its limit.
    #[error("the atoms are heaped too densely to be a crystal")]
    Crowded,
}

impl Crystal<'_> {
    /// Fills the cell and finds the whole molecules.
    pub fn pack(&self) -> Result<Packing, Unusable> {
        if self.sites.is_empty() {
            return Err(Unusable::NoSites);
        }
        let cell = self.cell.to_cell()?;
        let listed = self.symmetry.listed_group();
        let named = self.named_groups(&cell);
        let fitting = listed.as_ref().filter(|group| cell.suits(group));
        let has_conflict = !self.symmetry.operators.is_empty()
            && !named.is_empty()
            && !fitting.is_some_and(|group| named.contains(&group));

        let mut tried = Vec::new();
        for group in fitting
            .into_iter()
            .chain(named.into_iter().filter(|_| has_conflict || fitting.is_none()))
        {
            let packing = Packing::new(self, cell, group)?;
            let faults = self.faults(&packing);
            tried.push((faults, group, packing));
            if fitting.is_some() && faults == [false; 3] {
                break;
            }
        }
        let Some(best) = (0..tried.len()).min_by_key(|&index| tried[index].0) else {
            return Err(self.why_no_symmetry(listed.is_some()));
        };
        let uses_listed = fitting.is_some() && best == 0;
        let equals = tried.iter().filter(|other| other.0 == tried[best].0).count();
        if equals > 1 && !uses_listed {
            return Err(Unusable::Ambiguous(equals));
        }
        let (_, group, mut packing) = tried.swap_remove(best);
        self.cell.check_missing_angles(group)?;
        if has_conflict {
            let (kept, dropped) =
                if uses_listed { ("operators", "symbol") } else { ("symbol", "operators") };
            packing.notes.push(format!("the operators contradict the space-group symbol; used the {kept}, not the {dropped}"));
        } else if uses_listed && group.operators().len() > self.symmetry.operators.len() {
            packing.notes.push(format!(
                "the listed operators were completed to a group of {}",
                group.operators().len()
            ));
        }
        Ok(packing)
    }

    /// The settings that the symbols allow and that fit the cell best.
    fn named_groups(&self, cell: &Cell) -> Vec<&'static Group> {
        // Less than the error of a measured angle, so that beta = 90.05 still picks the unique axis.
        const SAME_DISTORTION: f64 = 2e-4;
        let mut groups = self.symmetry.hall_groups();
        let others = self.symmetry.hermann_mauguin_groups();
        if !groups.iter().any(|group| others.contains(group)) {
            groups.extend(others);
        }
        let distortions: Vec<f64> = groups.iter().map(|group| cell.distortion(group)).collect();
        let least = distortions.iter().copied().fold(f64::INFINITY, f64::min);
        let mut distinct = Vec::new();
        for (group, distortion) in groups.into_iter().zip(distortions) {
            if distortion < (least + SAME_DISTORTION).min(MAX_DISTORTION)
                && !distinct.contains(&group)
            {
                distinct.push(group);
            }
        }
        distinct
    }

    /// A packing's faults, the most serious first: wrong contents, clashes, and an implausible volume.
    fn faults(&self, packing: &Packing) -> [bool; 3] {
        let by_formula = self
            .stated_cell_mass_g_mol()
            .map(|mass_g_mol| packing.contents.mass_g_mol() / mass_g_mol);
        let by_density = self
            .reported_density_g_cm3
            .map(|density_g_cm3| packing.density_g_cm3() / density_g_cm3);
        let is_polymer = packing.components.iter().any(Component::is_polymer);
        [
            by_formula.or(by_density).is_some_and(|ratio| (ratio - 1.0).abs() > MASS_TOLERANCE),
            packing.overlap.is_some() || packing.crowded_atom().is_some() || is_polymer,
            !PLAUSIBLE_A3_PER_HEAVY_ATOM
                .contains(&(packing.cell.volume_a3() / packing.contents.heavy_atoms())),
        ]
    }

    fn why_no_symmetry(&self, listed_form_a_group: bool) -> Unusable {
        let stated = &self.symmetry;
        let is_named =
            !stated.hall_groups().is_empty() || !stated.hermann_mauguin_groups().is_empty();
        match stated.hermann_mauguin.or(stated.hall) {
            _ if self.conditions.modulated_in.is_some() => Unusable::Modulated,
            _ if listed_form_a_group || is_named => Unusable::Misfit,
            _ if !stated.operators.is_empty() => Unusable::NoGroup,
            Some(symbol) => {
                Unusable::NoSymmetry(format!("and the symbol '{symbol:.40}' is not known"))
            }
            None => Unusable::NoSymmetry("and no space-group symbol".into()),
        }
    }
}
