//! The crystal that a data block describes.

use super::document::Block;
use super::error::Fault;
use super::{conditions, coordinates, publication, sites};
use chem::crystal::{Conditions, Crystal, StatedCell, StatedFormula};
use chem::symmetry::{MAX_OPERATORS, Operator, StatedSymmetry};

const LENGTH_TAGS: [&str; 3] = ["_cell_length_a", "_cell_length_b", "_cell_length_c"];
const ANGLE_TAGS: [&str; 3] = ["_cell_angle_alpha", "_cell_angle_beta", "_cell_angle_gamma"];
const OPERATOR_TAGS: [&str; 2] = ["_space_group_symop_operation_xyz", "_symmetry_equiv_pos_as_xyz"];

/// Only a modulated structure has these.
const SUPERSPACE_TAGS: [&str; 6] = [
    "_space_group_symop_ssg_operation_algebraic",
    "_symmetry_ssg_equiv_pos_as_xyz",
    "_space_group_ssg_name",
    "_space_group_ssg_name_it",
    "_space_group_ssg_name_wjj",
    "_cell_wave_vector_x",
];

/// Whether the block is about a structure. One with only the paper's details or only reflections is not.
pub(super) fn is_present(block: &Block<'_>) -> bool {
    let signs = [
        "_cell_length_a",
        "_chemical_formula_sum",
        "_chemical_formula_moiety",
        "_database_code_csd",
    ];
    coordinates::are_present(block)
        || (signs.iter().any(|tag| block.has(tag)) && !block.has("_refln_index_h"))
}

/// `linked` is what other blocks say of the measurement, if this is a phase of a powder file.
pub(super) fn read<'a>(
    block: &Block<'a>,
    preamble: Option<&Block<'_>>,
    linked: Option<&Conditions>,
) -> Result<Crystal<'a>, Fault> {
    let text = |tag| Ok(block.value(&[tag])?.map(|value| value.text));
    let formula =
        StatedFormula::read(text("_chemical_formula_sum")?, text("_chemical_formula_moiety")?);
    let cell = StatedCell {
        lengths_a: three_numbers(block, LENGTH_TAGS)?,
        angles_deg: three_numbers(block, ANGLE_TAGS)?,
    };
    // In files that were joined, a block with a title or a database code of its own is from another paper.
    let own_signs = ["_publ_section_title", "_cod_database_code", "_database_code_csd"];
    let preamble = preamble.filter(|_| !own_signs.iter().any(|tag| block.has(tag)));
    let mut conditions = conditions::read(block, preamble)?;
    if let Some(linked) = linked {
        conditions::add_measurement(&mut conditions, linked);
    }
    match preamble.filter(|preamble| !is_present(preamble)) {
        Some(common) if linked.is_some() => conditions::fill_from_common(&mut conditions, common),
        Some(common) => conditions::hint_from_common(&mut conditions, common),
        None => {}
    }
    conditions.modulated_in = modulation(block);
    let mut crystal = Crystal {
        identifier: identifier(block),
        cell,
        // Some list superspace operators under the ordinary tags.
        symmetry: symmetry(block).or_else(|fault| {
            conditions.modulated_in.map(|_| StatedSymmetry::default()).ok_or(fault)
        })?,
        sites: sites::read(block, cell, &formula)?,
        has_certain_occupancies: false,
        formula_units: formula_units(block, &formula, block.positive("_cell_formula_units_z")?),
        formula,
        reported_volume_a3: block.positive("_cell_volume")?,
        reported_density_g_cm3: block.positive("_exptl_crystal_density_diffrn")?,
        conditions,
        publication: publication::read(block, preamble),
    };
    if !block.has("_atom_site_occupancy") {
        crystal.mark_starred_alternatives();
    }
    Ok(crystal)
}

/// The tag that shows a structure to be modulated.
fn modulation(block: &Block<'_>) -> Option<&'static str> {
    let tag = "_cell_modulation_dimension";
    if let Some(dimensions) = block.optional(tag).and_then(|value| value.as_number()) {
        return (dimensions > 0.0).then_some(tag);
    }
    let has_x4 = |tag: &&str| block.optional(tag).is_some_and(|op| op.text.contains("x4"));
    (SUPERSPACE_TAGS.into_iter().find(|tag| block.has(tag)))
        .or_else(|| OPERATOR_TAGS.into_iter().find(has_x4))
}

/// The CSD refcode, else the COD number, else the block name.
fn identifier<'a>(block: &Block<'a>) -> &'a str {
    let text = |tag| block.optional(tag).map(|value| value.text);
    // Depositors put their deposition number, "CCDC 123456", where the refcode belongs.
    let is_refcode = |code: &&str| {
        code.starts_with(|first: char| first.is_ascii_alphabetic())
            && !code.contains(char::is_whitespace)
            && code.bytes().filter(u8::is_ascii_digit).count() < 5
    };
    let name = block.name.unwrap_or_default();
    let refcode = text("_database_code_csd").filter(is_refcode).or(name.strip_prefix("CSD_CIF_"));
    refcode
        .or_else(|| ["_cod_database_code", "_database_code_cod"].into_iter().find_map(text))
        .unwrap_or(name)
}

/// pymatgen gives the whole cell as the sum formula, and counts its reduced, "structural" formula in Z.
fn formula_units(block: &Block<'_>, formula: &StatedFormula<'_>, z: Option<f64>) -> Option<f64> {
    let reduced = block.optional("_chemical_formula_structural");
    let reduced = reduced.and_then(|value| StatedFormula::read(Some(value.text), None).sum);
    let times = reduced.and_then(|reduced| formula.sum.as_ref()?.multiple_of(&reduced));
    z.map(|z| if times == Some(z) { 1.0 } else { z })
}

fn three_numbers(block: &Block<'_>, tags: [&str; 3]) -> Result<[Option<f64>; 3], Fault> {
    let [a, b, c] = tags.map(|tag| block.value(&[tag])?.map(|value| value.number(tag)).transpose());
    Ok([a?, b?, c?])
}

fn symmetry<'a>(block: &Block<'a>) -> Result<StatedSymmetry<'a>, Fault> {
    let mut operators = Vec::new();
    for tag in OPERATOR_TAGS {
        for value in block.column(tag)?.stated() {
            if operators.len() == MAX_OPERATORS {
                let limit = format!("expected no more than the limit of {MAX_OPERATORS} operators");
                return Err(value.fault(limit));
            }
            let fault = || value.fault("expected a symmetry operator such as -x,1/2+y,z");
            operators.push(Operator::parse(value.text).ok_or_else(fault)?);
        }
        if !operators.is_empty() {
            break;
        }
    }
    let text = |tags| Ok(block.value(tags)?.map(|value| value.text));
    Ok(StatedSymmetry {
        operators,
        hall: text(&["_space_group_name_hall", "_symmetry_space_group_name_hall"])?,
        hermann_mauguin: text(&[
            "_space_group_name_h-m_alt",
            "_symmetry_space_group_name_h-m",
            "_space_group_name_h-m_full",
            "_space_group_name_h-m",
        ])?,
    })
}
