//! Everything that follows from one crystal alone: its verdicts, its substance and its descriptors.

#[cfg(test)]
mod cif_tests;
mod contents;
#[cfg(test)]
mod dictionary_tests;
#[cfg(test)]
pub(crate) mod invariance_tests;
#[cfg(test)]
mod label_tests;
#[cfg(test)]
mod powder_tests;
#[cfg(test)]
pub(crate) mod testing;

use chem::crystal::{Crystal, Packing, Publication, StatedCell};
use chem::molecule::{Conformer, Formula, MoleculeError};
use chem::substance::Substance;
use chem::symmetry::StandardGroup;

use crate::density::hofmann::BareFormula;
use crate::density::thermal::{Expansion, Temperature};
use crate::descriptors;
use crate::forms::geometry_hash;
use crate::rules::{Judgement, Makeup, Rule, RuleSettings, temperature_k};

/// What was found in one crystal.
#[derive(Clone, Debug)]
pub struct Analysis {
    /// The CSD refcode, else the COD number, else the block name.
    pub identifier: String,
    /// The formula as the file writes it.
    pub stated_formula: Option<String>,
    /// The Hermann-Mauguin symbol as the file writes it.
    pub space_group: Option<String>,
    /// The group that filled the cell, else the one that the file states.
    pub standard_group: Option<StandardGroup>,
    /// The stated temperature, unless the file leaves it in doubt.
    pub temperature_k: Option<f64>,
    /// The stated pressure.
    pub pressure_kpa: Option<f64>,
    /// The file's own figure for the density.
    pub reported_density_g_cm3: Option<f64>,
    /// The name, DOI and R factor.
    pub publication: Publication,
    pub parameters: StatedCell,
    /// The molecules of the largest component in the asymmetric unit, else the stated formula units.
    pub z_prime: Option<f64>,
    /// The filled cell, unless the cell, the symmetry or the coordinates are unusable.
    pub cell: Option<FilledCell>,
    /// The verdict of every rule.
    pub judgement: Judgement,
    /// The rule that keeps the crystal out of the data set. `None` means that it is accepted.
    pub rejected_by: Option<Rule>,
    /// What the crystal is made of, if its molecules are known.
    pub known: Option<KnownSubstance>,
    /// What Hofmann's estimate is for, if the substance is unknown or may not be all that the crystal holds.
    pub bare_formula: Option<BareFormula>,
}

/// The figures of a filled cell.
#[derive(Clone, Debug)]
pub struct FilledCell {
    pub volume_a3: f64,
    /// The mass of the contents over the volume: the measured density.
    pub density_g_cm3: f64,
    /// The mass over what it would be with H in place of D.
    pub isotope_mass_ratio: f64,
    /// The sum formula of the substance or of the cell's contents, else of the molecules if they all have the same.
    pub formula: Option<String>,
    /// See [`geometry_hash`].
    pub geometry_hash: i64,
    /// What had to be decided in filling the cell.
    pub notes: Vec<String>,
}

/// The substance of a crystal, with the descriptors of its largest component.
#[derive(Clone, Debug)]
pub struct KnownSubstance {
    /// Its canonical forms are already found, so asking for a key costs little.
    pub substance: Substance,
    /// The same for redeterminations, polymorphs and mirror images.
    pub key: String,
    /// The SMILES of the enantiomer that the coordinates show.
    pub smiles: String,
    /// One molecule of the largest component, with X-H bonds normalised.
    pub conformer: Conformer,
    /// Flatness, averaged over its molecules in the cell.
    pub eta: f64,
    /// Hydrogen-bond donors per hundred atoms.
    pub h_b: f64,
}

impl Analysis {
    /// Fills the cell, applies every rule, and describes the substance if it is known.
    pub fn of(crystal: &Crystal<'_>, rules: &RuleSettings) -> Self {
        let packing = crystal.pack();
        let mut judgement = Judgement::of(crystal, packing.as_ref(), rules);
        let packing = packing.ok();
        let makeup = judgement.makeup.take().zip(packing.as_ref());
        let in_cell = makeup.as_ref().map(|(makeup, packing)| {
            makeup.largest.iter().map(|&index| packing.components[index].copies).sum()
        });
        let z_prime = (in_cell.or(crystal.formula_units).zip(packing.as_ref()))
            .map(|(in_cell, packing)| in_cell / packing.group.operators().len() as f64);
        let known = makeup.and_then(|(makeup, packing)| KnownSubstance::new(makeup, packing).ok());
        let mut parameters = crystal.cell;
        if packing.is_some() {
            // A cell is filled only if symmetry makes right angles of those that are left out.
            parameters.angles_deg = parameters.angles_deg.map(|angle| angle.or(Some(90.0)));
        }
        let formula = packing
            .as_ref()
            .map_or(crystal.formula.text, |it| crystal.formula.text_for(&it.contents));
        let is_ordered = judgement.verdict(Rule::Disorder).passes();
        let substance = known.as_ref().map(|known| &known.substance);
        let molecule =
            packing.as_ref().filter(|_| is_ordered && known.is_none()).and_then(common_molecule);
        let bare_formula = packing.as_ref().and_then(|packing| {
            let hydrogens = judgement.verdict(Rule::Hydrogens);
            contents::formula(crystal, packing, hydrogens, substance, molecule.as_ref())
        });
        let sum_formula = bare_formula.as_ref().map(|found| found.unit.to_string());
        let sum_formula = sum_formula.or(molecule.map(|formula| formula.to_string()));
        let pressure_kpa = crystal.conditions.pressure().map(|reading| reading.value);
        let one_line = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
        Self {
            identifier: crystal.identifier.to_owned(),
            stated_formula: formula.map(one_line),
            space_group: crystal.symmetry.hermann_mauguin.map(one_line),
            standard_group: (packing.as_ref())
                .map_or_else(|| crystal.symmetry.standard_group(), |it| it.group.standard()),
            temperature_k: temperature_k(&crystal.conditions),
            pressure_kpa: pressure_kpa.or(crystal.conditions.pressure_bounds_kpa.middle()),
            reported_density_g_cm3: crystal.reported_density_g_cm3,
            publication: crystal.publication.clone(),
            parameters,
            z_prime,
            cell: packing.map(|packing| FilledCell::new(crystal, packing, sum_formula)),
            bare_formula: bare_formula.filter(|found| known.is_none() || found.doubt.is_some()),
            rejected_by: judgement.rejected_by(rules),
            judgement,
            known,
        }
    }

    /// The substance with the crystal's isotopes, or why it is not known.
    pub fn substance(&self) -> Result<Substance, String> {
        match (self.known.as_ref().zip(self.cell.as_ref()), self.judgement.flaw()) {
            (Some((known, cell)), _) => {
                Ok(known.substance.clone().with_isotope_mass_ratio(cell.isotope_mass_ratio))
            }
            (None, Some(rule)) => {
                Err(format!("{}: {}", rule.name(), self.judgement.verdict(rule).detail))
            }
            (None, None) => Err("the crystal's molecules are not known".to_owned()),
        }
    }

    /// The measured density, brought to 298 K, if the temperature is known and the pressure ambient.
    pub fn density_298k_g_cm3(&self) -> Option<f64> {
        let expansion =
            self.known.as_ref().map_or(Expansion::TYPICAL, |known| Expansion::of(&known.substance));
        let measured_at = Temperature::new(self.judgement.measured.at_k?).ok()?;
        Some(expansion.density_at_298k(self.cell.as_ref()?.density_g_cm3, measured_at.kelvin()))
    }
}

impl KnownSubstance {
    fn new(
        Makeup { substance, largest }: Makeup,
        packing: &Packing,
    ) -> Result<Self, MoleculeError> {
        let components = || largest.iter().map(|&index| &packing.components[index]);
        let conformers: Vec<Conformer> =
            components().map(|component| component.normalised()).collect();
        let copies = || components().map(|component| component.copies);
        let eta_sum: f64 = conformers
            .iter()
            .zip(copies())
            .map(|(each, copies)| copies * descriptors::eta(&each.positions_a))
            .sum();
        let conformer = conformers.into_iter().next().ok_or(MoleculeError::Empty)?;
        Ok(Self {
            key: substance.key()?,
            smiles: substance.smiles()?,
            eta: eta_sum / copies().sum::<f64>(),
            h_b: descriptors::h_b(&conformer.graph),
            conformer,
            substance,
        })
    }
}

/// The formula of the cell's molecules, if they are finite and all have the same.
fn common_molecule(packing: &Packing) -> Option<Formula> {
    let mut formulas = packing
        .components
        .iter()
        .map(|component| (!component.is_polymer()).then(|| component.conformer.graph.formula()));
    let first = formulas.next()??;
    formulas.all(|other| other.as_ref() == Some(&first)).then_some(first)
}

impl FilledCell {
    fn new(crystal: &Crystal<'_>, packing: Packing, formula: Option<String>) -> Self {
        Self {
            volume_a3: packing.cell.volume_a3(),
            density_g_cm3: packing.density_g_cm3(),
            isotope_mass_ratio: packing.contents.isotope_mass_ratio(),
            formula,
            geometry_hash: geometry_hash(crystal, &packing),
            notes: packing.notes,
        }
    }
}
