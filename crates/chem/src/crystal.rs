//! A crystal as its file states it, and the molecules that it holds.

mod cell;
mod composition;
mod contacts;
mod formula;
mod grid;
mod major_part;
mod molecule_builder;
mod packing;
mod setting;
mod site_symmetry;
mod stars;
mod surroundings;

pub use cell::{Cell, Fractional, StatedCell};
pub use composition::{Composition, Nuclide};
pub use contacts::SAME_ATOM_A;
pub use formula::{Moiety, StatedFormula};
pub use packing::{Component, LatticeBond, Packing};
pub use setting::Unusable;
pub use surroundings::{NearbyAtom, Surroundings};

use std::collections::BTreeSet;

use crate::symmetry::StatedSymmetry;

/// A crystal structure as stated. [`Crystal::pack`] finds its molecules.
#[derive(Clone, Debug, Default)]
pub struct Crystal<'a> {
    /// The CSD refcode, else the COD number, else the block name.
    pub identifier: &'a str,
    pub cell: StatedCell,
    /// The operators and symbols.
    pub symmetry: StatedSymmetry<'a>,
    /// The atom sites, without dummies.
    pub sites: Vec<Site<'a>>,
    /// Whether an occupancy of 1/n on a symmetry element is known to be partial. In a CIF it may mean a whole atom.
    pub has_certain_occupancies: bool,
    /// The sum and moiety formulas.
    pub formula: StatedFormula<'a>,
    /// Z, the number of formula units in the cell.
    pub formula_units: Option<f64>,
    /// The file's own figure for the cell volume.
    pub reported_volume_a3: Option<f64>,
    /// The file's own figure for the calculated density.
    pub reported_density_g_cm3: Option<f64>,
    /// How it was measured.
    pub conditions: Conditions,
    /// What a paper would cite.
    pub publication: Publication,
}

/// What a paper's data set cites of a structure.
#[derive(Clone, Debug, Default)]
pub struct Publication {
    /// The compound's systematic name, else its common one.
    pub name: Option<String>,
    /// The common one, if it has both.
    pub common_name: Option<String>,
    /// The DOI of the paper, else of the data.
    pub doi: Option<String>,
    /// The conventional R factor on the observed reflections, as a fraction.
    pub r_factor: Option<f64>,
}

/// One listed atom.
#[derive(Clone, Debug)]
pub struct Site<'a> {
    /// The label, which need not be unique.
    pub label: &'a str,
    /// Its element or isotope.
    pub nuclide: Nuclide,
    /// Its fractional coordinates, which may lie outside the cell.
    pub position: Fractional,
    /// As stated, or 1.
    pub occupancy: f64,
    /// Whether the file marks it as an alternative to other sites, without giving its occupancy.
    pub is_marked_disordered: bool,
    /// The alternative that it belongs to.
    pub disorder_group: Option<DisorderGroup<'a>>,
    /// The H atoms on it that the file counts, but gives no coordinates for.
    pub attached_hydrogens: u8,
}

/// Sites that are occupied together. The groups of one assembly exclude each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct DisorderGroup<'a> {
    /// Empty where the file has only one.
    pub assembly: &'a str,
    /// The group's name.
    pub code: &'a str,
}

impl<'a> DisorderGroup<'a> {
    /// Whether the group is an alternative to its own symmetry images.
    pub fn excludes_its_images(self) -> bool {
        self.code.starts_with('-')
    }

    /// The first group among `sites` of each assembly. Those with a minus count apart.
    pub fn first_of_each_assembly<'s>(sites: impl Iterator<Item = &'s Site<'a>>) -> BTreeSet<Self>
    where
        'a: 's,
    {
        let mut groups: Vec<Self> = sites.filter_map(|site| site.disorder_group).collect();
        groups.sort_unstable();
        groups.dedup_by_key(|group| (group.assembly, group.excludes_its_images()));
        groups.into_iter().collect()
    }
}

/// What a file says about the measurement.
#[derive(Clone, Debug, Default)]
pub struct Conditions {
    /// Every stated temperature, the best first.
    pub temperatures_k: Vec<Reading>,
    /// The range that is stated for the temperature.
    pub temperature_bounds_k: Bounds,
    /// Where the file says that the structure was calculated, not measured.
    pub calculated_in: Option<&'static str>,
    /// Where the file says "room temperature" in words.
    pub room_temperature_in: Option<&'static str>,
    /// Pressures in tags.
    pub pressures_kpa: Vec<Reading>,
    /// The range that is stated for the pressure.
    pub pressure_bounds_kpa: Bounds,
    /// Pressures in prose about this measurement.
    pub prose_pressures_kpa: Vec<Reading>,
    /// Prose that suggests raised pressure without giving this crystal's.
    pub pressure_hint: Option<String>,
    /// Where the file shows that solvent was masked.
    pub solvent_mask_in: Option<&'static str>,
    /// Where the file shows that the structure is modulated.
    pub modulated_in: Option<&'static str>,
    /// The other blocks of a powder file whose temperatures and pressures are among these.
    pub linked_blocks: Vec<String>,
}

/// A figure and the place in the file that gives it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Reading {
    /// The tag, or the like.
    pub source: &'static str,
    /// In the unit in the name of the field that has this reading.
    pub value: f64,
}

/// The figures of a `_gt` and a `_lt` tag.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Bounds {
    /// The value is above this.
    pub above: Option<f64>,
    /// The value is below this.
    pub below: Option<f64>,
}

impl Bounds {
    /// Whether a figure agrees with them.
    pub fn admit(self, value: f64) -> bool {
        self.above.is_none_or(|above| above <= value)
            && self.below.is_none_or(|below| value <= below)
    }

    /// Halfway between them, if both are stated.
    pub fn middle(self) -> Option<f64> {
        Some(self.above?.midpoint(self.below?))
    }
}

impl Conditions {
    /// The highest pressure in a tag, else in prose.
    pub fn pressure(&self) -> Option<Reading> {
        let highest = |readings: &[Reading]| {
            readings.iter().copied().max_by(|a, b| a.value.total_cmp(&b.value))
        };
        highest(&self.pressures_kpa).or_else(|| highest(&self.prose_pressures_kpa))
    }
}

impl Crystal<'_> {
    /// The mass of the cell's contents by formula x Z.
    pub fn stated_cell_mass_g_mol(&self) -> Option<f64> {
        Some(self.formula.composition()?.mass_g_mol() * self.formula_units?)
    }
}
