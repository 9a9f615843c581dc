//! Powder files, whose phases take their conditions from other blocks.

use super::cif_tests::{GLYCINE, edited, records};
use crate::rules::{Outcome, Rule};
use formats::cif::Splitter;

const COLD: &str = "_diffrn_ambient_temperature 100";
const PRESSED: &str = "_diffrn_ambient_temperature 295 _diffrn_ambient_pressure 3000000";

/// Glycine with no temperature of its own.
fn phase(lines: &str) -> String {
    edited(
        GLYCINE,
        &[("_cell_measurement_temperature 295(2)", lines), ("_cod_database_code 0000001", "")],
    )
}

fn pattern(lines: &str) -> String {
    format!("data_scan\n{lines}\nloop_ _pd_meas_2theta_scan _pd_meas_counts_total 5 70 5.1 72\n")
}

/// The temperature and pressure of each phase.
fn conditions(blocks: &[&str]) -> Vec<(Option<f64>, Option<f64>)> {
    let analyses = records(blocks.concat()).into_iter().flatten();
    analyses.map(|analysis| (analysis.temperature_k, analysis.pressure_kpa)).collect()
}

#[test]
fn either_block_may_name_the_other_and_stand_anywhere() {
    let others = GLYCINE.repeat(100);
    for (of_phase, of_pattern) in [
        ("_pd_block_diffractogram_id a|scan", "_pd_block_id a|scan"),
        ("_pd_block_id a|phase", "loop_ _pd_phase_id _pd_phase_block_id 1 a|other 2 a|phase"),
        ("_PD_BLOCK_DIFFRACTOGRAM.ID\n;\n A|\n SCAN\n;", "_pd_block.id 'a|scan'"),
        ("_pd_phase.id glycine", "_pd_phase_mass.phase_id glycine"),
    ] {
        let (phase, pattern) = (phase(of_phase), pattern(&format!("{of_pattern}\n{PRESSED}")));
        let expected = (Some(295.0), Some(3e6));
        assert_eq!(conditions(&[&phase, &pattern]), [expected], "{of_phase}");
        assert_eq!(conditions(&[&pattern, &phase]), [expected], "{of_phase}");
        assert_eq!(
            conditions(&[&phase, &pattern.replace("data_scan\n", "_x 1 data_scan ")]),
            [expected]
        );
        let apart = conditions(&[&phase, &others, &pattern]);
        assert_eq!((apart[0], &apart[1..]), (expected, &[(Some(295.0), None); 100][..]));
    }
}

#[test]
fn each_phase_takes_only_its_own_patterns() {
    let overall =
        "data_overall loop_ _pd_phase_block_id p1 p2 p3 loop_ _pd_block_diffractogram_id s1 s2\n";
    let phases = ["p1", "p2", "p3"].map(|id| phase(&format!("_pd_block_id {id}"))).concat();
    let cold = pattern(&format!("_pd_block_id s1 loop_ _pd_phase_block_id p1 p3 {COLD}"));
    let pressed = pattern(&format!("_pd_block_id s2 _pd_phase_block_id p2 {PRESSED}"));
    assert_eq!(
        conditions(&[overall, &phases, &cold, &pressed]),
        [(Some(100.0), None), (Some(295.0), Some(3e6)), (Some(100.0), None)]
    );
}

#[test]
fn an_overall_block_may_hold_the_links_or_the_conditions() {
    let phase = phase("_pd_block_id p");
    let links = "data_overall _pd_phase_block_id p _pd_block_diffractogram_id s\n";
    let cold = [(Some(100.0), None)];
    assert_eq!(conditions(&[links, &phase, &pattern(&format!("_pd_block_id s {COLD}"))]), cold);
    let bare = pattern("_pd_block_id s _pd_phase_block_id p");
    for overall in [links, "data_overall _pd_block_diffractogram_id s\n", "data_global\n"] {
        assert_eq!(conditions(&[overall, COLD, "\n", &phase, &bare]), cold, "{overall}");
    }
}

#[test]
fn a_raised_pressure_in_data_global_puts_a_single_crystal_in_doubt() {
    for (common, own, outcome) in [
        (PRESSED, "", Outcome::Unknown),
        (PRESSED, "_diffrn_ambient_pressure 101", Outcome::Pass),
        ("_diffrn_ambient_pressure 101", "", Outcome::Pass),
    ] {
        let analysis = records(format!("data_global {common}\n{}", phase(own))).remove(0).unwrap();
        assert_eq!(analysis.judgement.verdict(Rule::Pressure).outcome, outcome, "{common}, {own}");
    }
}

#[test]
fn patterns_that_disagree_leave_the_temperature_in_doubt() {
    let text = phase("loop_ _pd_block_diffractogram_id s1 s2")
        + &pattern(&format!("_pd_block_id s1 {COLD}"))
        + &pattern("_pd_block_id s2 _diffrn_ambient_temperature 295");
    let analysis = records(text).remove(0).unwrap();
    assert_eq!((analysis.temperature_k, analysis.rejected_by), (None, Some(Rule::Temperature)));
    let detail = &analysis.judgement.verdict(Rule::Temperature).detail;
    assert!(detail.ends_with("(with the linked block 'scan' and 1 more)"), "{detail}");
}

#[test]
fn joined_files_with_the_same_ids_keep_their_own_patterns() {
    let phase = phase("_pd_block_id p _pd_block_diffractogram_id s");
    let [cold, pressed] = [COLD, PRESSED]
        .map(|lines| pattern(&format!("_pd_block_id s _pd_phase_block_id p {lines}")));
    assert_eq!(
        conditions(&[&phase, &cold, &pressed, &phase]),
        [(Some(100.0), None), (Some(295.0), Some(3e6))]
    );
}

#[test]
fn words_and_errors_in_a_pattern_count_but_the_making_of_the_sample_does_not() {
    for (lines, outcome) in [
        ("_pd_block_id s _pd_meas_special_details 'collected at 1.2 GPa'", Outcome::Fail),
        ("_pd_block_id s _pd_spec_mounting 'diamond anvil cell'", Outcome::Unknown),
        ("_pd_block_id s _diffrn_ambient_pressure", Outcome::Unknown),
        ("_pd_block_id s _pd_prep_pressure 3000000", Outcome::Pass),
        ("_pd_block_id another _diffrn_ambient_pressure 3000000", Outcome::Pass),
    ] {
        let analysis = records(phase("_pd_block_diffractogram_id s") + &pattern(lines)).remove(0);
        assert_eq!(analysis.unwrap().judgement.verdict(Rule::Pressure).outcome, outcome, "{lines}");
    }
}

#[test]
fn a_link_is_seen_wherever_it_falls_among_plain_lines() {
    let scan = pattern(&format!("_pd_block_id s {COLD}"));
    for padding in 0..70 {
        let plain = format!("_x {}\n", "y".repeat(70 + padding));
        let phase = phase(&format!("{plain}_pd_block_diffractogram_id s\n{plain}"));
        assert_eq!(conditions(&[&phase, &scan]), [(Some(100.0), None)]);
    }
}

#[test]
fn links_past_the_limits_are_named() {
    let ids: String = (0..1001).map(|number| format!(" s{number}")).collect();
    let refusal = records(phase(&format!("loop_ _pd_block_diffractogram_id{ids}"))).remove(0);
    assert!(refusal.unwrap_err().contains("limit of 1000 links"));

    let filler = format!("data_filler\n_x\n;\n{}\n;\n", "y".repeat(1 << 20));
    let text = phase("_pd_block_diffractogram_id s") + &filler.repeat(129);
    let hints = Splitter::new(text.as_bytes()).take(2).flat_map(|piece| {
        piece.unwrap().map_records(|record| record.crystal.unwrap().conditions.pressure_hint)
    });
    assert!(hints.flatten().any(|hint| hint.contains("limit of 128 MB")));
}
