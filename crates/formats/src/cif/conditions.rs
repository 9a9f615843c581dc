//! Temperature, pressure and solvent masks, from tags and from prose.

use super::document::Block;
use super::error::{Excerpt, Fault};
use super::prose;
use chem::crystal::{Bounds, Conditions, Reading};
use chem::units::ZERO_CELSIUS_K;

const TEMPERATURE_TAGS: [&str; 2] =
    ["_diffrn_ambient_temperature", "_cell_measurement_temperature"];
const PRESSURE_TAGS: [&str; 2] = ["_diffrn_ambient_pressure", "_cell_measurement_pressure"];

/// The first dictionary let a tag's ending change its unit.
const CELSIUS_TAGS: [&str; 2] =
    ["_diffrn_ambient_temperature_c", "_cell_measurement_temperature_c"];
const GIGAPASCAL_TAGS: [&str; 2] =
    ["_diffrn_ambient_pressure_gpa", "_cell_measurement_pressure_gpa"];

const RAISED_KPA: f64 = 10.0 * prose::ATMOSPHERE_KPA;

const MASK_TAGS: [&str; 5] = [
    "_platon_squeeze_void_volume",
    "_platon_squeeze_void_nr",
    "_platon_squeeze_details",
    "_smtbx_masks_void_volume",
    "_shelx_fab_file",
];

/// Prose about the measurement itself, so that a figure in it is this crystal's.
const MEASUREMENT_TAGS: [&str; 10] = [
    "_diffrn_ambient_temperature_details",
    "_publ_section_exptl_refinement",
    "_diffrn_special_details",
    "_exptl_special_details",
    "_cell_special_details",
    "_diffrn_ambient_environment",
    "_diffrn_measurement_details",
    "_refine_special_details",
    "_cod_data_source_block",
    "_pd_meas_special_details",
];

/// Prose that may be about other crystals of the paper, or about how this one was grown.
const BACKGROUND_TAGS: [&str; 24] = [
    "_publ_section_abstract",
    "_publ_section_experimental",
    "_publ_section_exptl_prep",
    "_chemical_name_systematic",
    "_diffrn_crystal_treatment",
    "_diffrn_measurement_device",
    "_diffrn_measurement_device_type",
    "_diffrn_measurement_device_details",
    "_publ_section_title",
    "_citation_title",
    "_chemical_name_common",
    "_exptl_crystal_preparation",
    "_exptl_crystal_recrystallization_method",
    "_exptl_crystal_pressure_history",
    "_exptl_absorpt_process_details",
    "_exptl_absorpt_special_details",
    "_diffrn_measurement_method",
    "_diffrn_measurement_specimen_support",
    "_computing_data_reduction",
    "_pd_spec_mounting",
    "_pd_spec_special_details",
    "_pd_instr_special_details",
    "_pd_proc_info_special_details",
    "_pd_proc_ls_special_details",
];

pub(super) fn read(block: &Block<'_>, preamble: Option<&Block<'_>>) -> Result<Conditions, Fault> {
    let bounds = |above, below| -> Result<_, Fault> {
        Ok(Bounds { above: block.positive(above)?, below: block.positive(below)? })
    };
    let mut conditions = Conditions {
        temperature_bounds_k: bounds(
            "_diffrn_ambient_temperature_gt",
            "_diffrn_ambient_temperature_lt",
        )?,
        pressure_bounds_kpa: bounds("_diffrn_ambient_pressure_gt", "_diffrn_ambient_pressure_lt")?,
        calculated_in: calculation(block),
        solvent_mask_in: solvent_mask(block),
        ..Conditions::default()
    };
    for tag in TEMPERATURE_TAGS {
        let Some(value) = block.value(&[tag])? else { continue };
        let text = value.text.to_ascii_lowercase();
        let values_k = value
            .as_number()
            .map_or_else(|| prose::temperatures_in_value_k(&text), |number| vec![number]);
        let stated_k = values_k.into_iter().filter(|&value| value != 0.0);
        conditions.temperatures_k.extend(stated_k.map(|value| Reading { source: tag, value }));
        if matches!(text.as_str(), "rt" | "r.t." | "room" | "ambient")
            || prose::says_room_temperature(&text)
        {
            conditions.room_temperature_in = Some(tag);
        }
    }
    for tag in PRESSURE_TAGS {
        let Some(value) = block.value(&[tag])? else { continue };
        let text = value.text.to_ascii_lowercase();
        let is_ambient = ["amb", "atm", "normal"].iter().any(|word| text.starts_with(word));
        let kpa = value.as_number().or(is_ambient.then_some(prose::ATMOSPHERE_KPA));
        match kpa.or_else(|| prose::pressures(&text).highest_kpa) {
            Some(value) => conditions.pressures_kpa.push(Reading { source: tag, value }),
            None => conditions.pressure_hint = Some(format!("{tag} is {}", Excerpt(value.text))),
        }
    }
    for (celsius, gigapascal) in CELSIUS_TAGS.into_iter().zip(GIGAPASCAL_TAGS) {
        let reading = |source, convert: fn(f64) -> f64| -> Result<_, Fault> {
            let number = block.value(&[source])?.and_then(|value| value.as_number());
            Ok(number.map(|number| Reading { source, value: convert(number) }))
        };
        conditions.temperatures_k.extend(reading(celsius, |c| c + ZERO_CELSIUS_K)?);
        conditions.pressures_kpa.extend(reading(gigapascal, |gpa| gpa * 1e6)?);
    }
    read_prose(&mut conditions, "the block name", block.name.unwrap_or_default(), true);
    for (source, is_own) in
        [(block, true)].into_iter().chain(preamble.map(|preamble| (preamble, false)))
    {
        let mut items = Vec::new();
        for (tags, is_own) in [(&MEASUREMENT_TAGS[..], is_own), (&BACKGROUND_TAGS[..], false)] {
            for &tag in tags {
                source.items_of(tag).for_each(|item| items.push((item, tag, is_own)));
            }
        }
        items.sort_unstable_by_key(|(item, ..)| item.tag.offset);
        for (item, tag, is_about_measurement) in items {
            for value in source.values_of(item).stated() {
                read_prose(&mut conditions, tag, value.text, is_about_measurement);
            }
        }
    }
    Ok(conditions)
}

/// Adds the temperatures and pressures that another block gives for the same crystal.
pub(super) fn add_measurement(own: &mut Conditions, other: &Conditions) {
    let widen = |own: &mut Bounds, other: Bounds| {
        own.above = own.above.into_iter().chain(other.above).reduce(f64::min);
        own.below = own.below.into_iter().chain(other.below).reduce(f64::max);
    };
    own.temperatures_k.extend(&other.temperatures_k);
    widen(&mut own.temperature_bounds_k, other.temperature_bounds_k);
    own.room_temperature_in = own.room_temperature_in.or(other.room_temperature_in);
    own.pressures_kpa.extend(&other.pressures_kpa);
    widen(&mut own.pressure_bounds_kpa, other.pressure_bounds_kpa);
    own.prose_pressures_kpa.extend(&other.prose_pressures_kpa);
    own.pressure_hint = own.pressure_hint.take().or_else(|| other.pressure_hint.clone());
    own.linked_blocks.extend_from_slice(&other.linked_blocks);
}

/// A powder file may state once, in its `data_global`, the conditions that no other block gives.
pub(super) fn fill_from_common(own: &mut Conditions, common: &Block<'_>) {
    let stated = read(common, None).unwrap_or_default();
    let mut is_used = false;
    for (own, stated) in [
        (&mut own.temperatures_k, stated.temperatures_k),
        (&mut own.pressures_kpa, stated.pressures_kpa),
    ] {
        if own.is_empty() && !stated.is_empty() {
            (*own, is_used) = (stated, true);
        }
    }
    let name = Excerpt(common.name.unwrap_or_default()).to_string();
    if is_used && !own.linked_blocks.contains(&name) {
        own.linked_blocks.push(name);
    }
}

/// A raised pressure in `data_global` may be that of any single crystal after it, or only of some.
pub(super) fn hint_from_common(own: &mut Conditions, common: &Block<'_>) {
    if !PRESSURE_TAGS.iter().chain(&GIGAPASCAL_TAGS).any(|tag| common.has(tag)) {
        return;
    }
    let stated = read(common, None).unwrap_or_default().pressures_kpa;
    if let Some(Reading { source, value }) = stated.iter().find(|it| it.value > RAISED_KPA) {
        own.pressure_hint.get_or_insert(format!("{source} of data_global gives {value:.0} kPa"));
    }
}

/// The tag that shows a structure to be calculated: the dictionary's, the COD's or the TCOD's.
fn calculation(block: &Block<'_>) -> Option<&'static str> {
    let says_so = |tag: &&str| {
        let mut methods = block.stated(tag).peekable();
        methods.peek().is_some()
            && methods.all(|method| prose::is_calculation(&method.text.to_ascii_lowercase()))
    };
    let by_method = ["_exptl_method", "_cod_struct_determination_method"].into_iter().find(says_so);
    by_method.or(["_tcod_model", "_tcod_database_code"].into_iter().find(|tag| block.has(tag)))
}

fn solvent_mask(block: &Block<'_>) -> Option<&'static str> {
    let text = |tag| block.optional(tag).map_or("", |value| value.text);
    // ABIN makes SHELXL add the masked density, and PLATON appends "[+ solvent]" to the formula.
    let signs = [
        ("_shelx_res_file", "\nABIN"),
        ("_chemical_formula_moiety", "solvent"),
        ("_chemical_formula_sum", "solvent"),
    ];
    let by_sign =
        || signs.into_iter().find(|(tag, sign)| text(tag).contains(sign)).map(|(tag, _)| tag);
    MASK_TAGS.into_iter().find(|tag| block.has(tag)).or_else(by_sign)
}

/// Adds what free text says of pressure and, if it is about the measurement, of temperature and masks.
pub(crate) fn read_prose(
    conditions: &mut Conditions,
    source: &'static str,
    text: &str,
    is_about_measurement: bool,
) {
    let text = text.to_ascii_lowercase();
    let pressures = prose::pressures(&text);
    if is_about_measurement {
        // A crystal may have been recovered from the pressure that is named.
        let measured_kpa =
            pressures.highest_kpa.filter(|_| !prose::mentions_ambient_pressure(&text));
        conditions.prose_pressures_kpa.extend(measured_kpa.map(|value| Reading { source, value }));
        if !source.contains("refine") && prose::says_room_temperature(&text) {
            conditions.room_temperature_in = Some(source);
        }
        if prose::says_solvent_was_masked(&text) {
            conditions.solvent_mask_in.get_or_insert(source);
        }
    }
    let is_raised =
        pressures.has_unclear_figure || pressures.highest_kpa.is_some_and(|kpa| kpa > RAISED_KPA);
    let hint = if prose::mentions_anvil(&text) {
        "a diamond anvil cell"
    } else if is_raised || prose::mentions_raised_pressure(&text) {
        "pressure"
    } else {
        return;
    };
    conditions.pressure_hint.get_or_insert_with(|| format!("{source} mentions {hint}"));
}
