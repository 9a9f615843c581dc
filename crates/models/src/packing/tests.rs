//! Packings whose figures are known, and crystals that are written down in other ways.

use std::f64::consts::PI;

use chem::symmetry::{Operator, StatedSymmetry};
use formats::cif::Splitter;
use nalgebra::Vector3;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use super::*;
use crate::analysis::Analysis;
use crate::analysis::invariance_tests::REWRITINGS;
use crate::analysis::testing::{FIXTURES, analyse, for_each_crystal};
use crate::rules::{Outcome, Rule, RuleSettings};

/// What `take` makes of a right-angled cell in P1. Each atom is a label, its place in A, and its occupancy.
fn with_cell<T>(edges_a: [f64; 3], atoms: &str, take: impl Fn(&Crystal<'_>) -> T) -> T {
    let row = |atom: &str| {
        let words = Vec::from_iter(atom.split_whitespace());
        let [x, y, z] = [0, 1, 2].map(|at| words[at + 1].parse::<f64>().unwrap() / edges_a[at]);
        format!("{} {x} {y} {z} {}\n", words[0], words.get(4).unwrap_or(&"1"))
    };
    let ([a, b, c], rows) = (edges_a, String::from_iter(atoms.split(',').map(row)));
    let text = format!(
        "data_a _cell_length_a {a} _cell_length_b {b} _cell_length_c {c} _symmetry_space_group_name_H-M P1
         _cell_angle_alpha 90 _cell_angle_beta 90 _cell_angle_gamma 90
         loop_ _atom_site_label _atom_site_fract_x _atom_site_fract_y _atom_site_fract_z _atom_site_occupancy
         {rows}"
    );
    let piece = Splitter::new(text.as_bytes()).next().unwrap().unwrap();
    piece.map_records(|record| take(&record.crystal.unwrap())).pop().unwrap()
}

fn packing_of(crystal: &Crystal<'_>) -> PackingAnalysis {
    PackingAnalysis::of(crystal, &crystal.pack().unwrap()).unwrap()
}

fn summary_of(crystal: &Crystal<'_>) -> PackingSummary {
    PackingSummary::of(crystal, &analyse(crystal).judgement).unwrap().unwrap()
}

fn ball_a3(radius_a: f64) -> f64 {
    4.0 / 3.0 * PI * radius_a.powi(3)
}

#[track_caller]
fn assert_near(found: f64, expected: f64, tolerance: f64) {
    assert!((found - expected).abs() <= tolerance, "{found} is not {expected}");
}

#[test]
fn a_lone_atom_fills_its_sphere_and_the_rest_is_one_network() {
    // The rows of the larger cells take several words.
    for (edge_a, atom, radius_a) in [(8.0, "C1", 1.7), (18.0, "Cs1", 3.43), (35.0, "Fe1", 2.0)] {
        let found = with_cell([edge_a; 3], &format!("{atom} 0 0 0"), packing_of);
        let volume_a3 = edge_a.powi(3);
        assert_near(found.packing_coefficient * volume_a3 / ball_a3(radius_a), 1.0, 0.01);
        let [void] = found.voids[..] else { panic!("{:?}", found.voids) };
        assert_eq!(void.extent, Extent::Network);
        assert_near((volume_a3 - void.volume_a3) / ball_a3(radius_a + 0.05), 1.0, 0.04);
    }
}

#[test]
fn overlapping_spheres_count_once() {
    let cap_a3 = PI * 0.95_f64.powi(2) * (3.0 * 1.7 - 0.95) / 3.0;
    let found = with_cell([6.0, 1.5, 7.0], "C1 1 1 1", packing_of);
    assert_near(found.packing_coefficient, (ball_a3(1.7) - 2.0 * cap_a3) / 63.0, 0.002);
}

#[test]
fn a_cavity_is_found_as_soon_as_the_ball_fits_wherever_the_grid_lies() {
    // Half the cube's diagonal is 1.7 + 1.2 + 0.05 A at an edge of 3.406 A.
    for x_a in [0.0, 0.13, 0.71, 2.9] {
        let voids = |edge_a| with_cell([edge_a; 3], &format!("C1 {x_a} 0.5 0.2"), packing_of).voids;
        assert!(voids(3.40).is_empty());
        let [void] = voids(3.41)[..] else { panic!("{x_a}") };
        assert_eq!((void.extent, void.has_room_for_solvent()), (Extent::Cavity, false));
        assert_near(void.volume_a3, ball_a3(1.2), 0.3);
        let centre = Vector3::new(x_a, 0.5, 0.2).map(|x_a| (x_a / 3.41 + 0.5) % 1.0);
        assert_near((void.centre.0 - centre).norm(), 0.0, 0.01);
    }
}

#[test]
fn a_channel_has_its_direction_and_a_layer_its_thickness() {
    let extents = |edges_a| {
        Vec::from_iter(with_cell(edges_a, "C1 0 0 0", packing_of).voids.iter().map(|it| it.extent))
    };
    assert_eq!(extents([4.6, 4.6, 1.5]), [Extent::Channel([0, 0, 1])]);
    assert_eq!(extents([4.6, 1.5, 4.6]), [Extent::Channel([0, 1, 0])]);
    assert_eq!(extents([1.5, 9.0, 1.5]), [Extent::Layer]);
    // The ball sinks 0.2 A at most between the atoms of a sheet.
    let layer = with_cell([1.5, 9.0, 1.5], "C1 0 0 0", packing_of);
    assert_near(layer.void_percent, 100.0 * (9.0 - 2.0 * 1.65) / 9.0, 2.2);
}

#[test]
fn a_minor_site_keeps_the_ball_out_but_adds_nothing_to_the_coefficient() {
    let empty = with_cell([3.6; 3], "C1 0 0 0", summary_of);
    let filled = with_cell([3.6; 3], "C1 0 0 0, O1 1.8 1.8 1.8 0.3", summary_of);
    assert_eq!((empty.voids.len(), filled.voids.len()), (1, 0));
    assert_eq!(empty.packing_coefficient, filled.packing_coefficient);
    assert!(filled.notes[0].starts_with("disordered") && filled.donors_without_acceptor.is_none());
}

#[test]
fn an_absurd_cell_is_refused() {
    let refusal = |crystal: &Crystal<'_>| PackingAnalysis::of(crystal, &crystal.pack().unwrap());
    let huge = with_cell([900.0; 3], "C1 0 0 0", refusal);
    assert!(matches!(huge, Err(Refusal::TooLarge(_))));
    let heap = with_cell([1.1; 3], "C1 0 0 0, C2 0.5 0.5 0.5", refusal);
    assert_eq!(heap.unwrap_err(), Refusal::Crowded);
}

#[test]
fn a_hydrogen_bond_needs_a_lone_pair_close_ahead_of_the_hydrogen() {
    let bonds = |others: &str| {
        let atoms = format!("O1 0 0 0, H1 0.85 0 0, H2 -0.2 0.82 0, {others}");
        let found = with_cell([15.0; 3], &atoms, summary_of);
        let of_h1 = found.hydrogen_bonds.into_iter().filter(|bond| bond.hydrogen == "H1");
        Vec::from_iter(of_h1.map(|bond| format!("{} {}", bond.acceptor, bond.symmetry)))
    };
    assert_eq!(bonds("Cl1 3.2 0 0"), ["Cl1 x,y,z"]);
    assert_eq!(bonds("Cl1 -11.8 15 0"), ["Cl1 x+1,y-1,z"]);
    assert_eq!(bonds("N2 2.8 0 0, C2 3.3 1.38 0, C3 3.3 -0.69 1.2, C4 3.3 -0.69 -1.2").len(), 1);
    for (why, others) in [
        ("too far", "Cl1 3.7 0 0"),
        ("too bent", "O2 0.9 -2.4 0"),
        ("no acceptor", "C2 2.9 0 0"),
        ("a flat N", "N2 2.9 0 0, C2 2.9 1.4 0, C3 2.9 -0.7 1.21, C4 2.9 -0.7 -1.21"),
    ] {
        assert_eq!(bonds(others), [""; 0], "{why}");
    }
}

#[test]
fn water_on_a_metal_is_a_donor_and_an_idle_hydrogen_is_named() {
    let atoms = "O1 0 0 0, H1 0.85 0 0, H2 -0.2 0.82 0, Zn1 -1.3 -1.6 0, Cl1 3.2 0 0";
    let found = with_cell([15.0; 3], atoms, packing_of);
    let [bond] = &found.hydrogen_bonds[..] else { panic!() };
    assert_eq!((bond.hydrogen, bond.acceptor, bond.intramolecular), (1, 4, Some(false)));
    assert_near(bond.distance_a, 3.2, 1e-9);
    assert_eq!(found.donors_without_acceptor, [Donor { donor: 0, hydrogen: 2 }]);
}

#[test]
fn each_symmetry_code_gives_the_distance_from_the_listed_sites() {
    let mut within = Vec::new();
    for_each_crystal(FIXTURES, |crystal| {
        let cell = crystal.cell.to_cell().unwrap();
        for bond in packing_of(&crystal).hydrogen_bonds {
            let [donor, acceptor] =
                [bond.donor, bond.acceptor].map(|at| crystal.sites[at].position);
            let image = Operator::parse(&bond.symmetry.to_string()).unwrap().apply(&acceptor.0);
            let arm_a = cell.cartesian(Fractional(image - donor.0));
            assert_near(arm_a.coords.norm(), bond.distance_a, 1e-3);
            within
                .extend((bond.intramolecular == Some(true)).then(|| crystal.identifier.to_owned()));
        }
    });
    assert!(within.contains(&"DEMO2NP".into()) && !within.contains(&"DEMOUREA".into()));
}

/// The precision that docs/checking.md states.
fn assert_invariant(folder: &str, seeds: u64) {
    let bonds = |crystal: &Crystal<'_>| {
        let words = |bond: LabelledBond| {
            let LabelledBond { donor, acceptor, distance_a, intramolecular, .. } = bond;
            // A listed symmetry copy goes by the label of whichever site comes first.
            (format!("{donor:.1} {acceptor:.1} {intramolecular:?}"), distance_a)
        };
        Vec::from_iter(summary_of(crystal).hydrogen_bonds.into_iter().map(words))
    };
    let (mut worst, mut voids) = ([0.0_f64; 3], 0);
    for_each_crystal(folder, |mut crystal| {
        // Which of two overlapping sites stands for both depends on their order.
        if !analyse(&crystal).judgement.verdict(Rule::Disorder).passes() {
            return;
        }
        let operators = crystal.pack().unwrap().group.operators().to_vec();
        crystal.symmetry = StatedSymmetry { operators, ..Default::default() };
        let (expected, expected_bonds) = (packing_of(&crystal), bonds(&crystal));
        voids += expected.voids.len();
        for (seed, rewrite) in (0..seeds).flat_map(|seed| REWRITINGS.map(|it| (seed, it))) {
            let mut rewritten = crystal.clone();
            rewrite(&mut rewritten, &mut ChaCha8Rng::seed_from_u64(seed));
            let (found, found_bonds) = (packing_of(&rewritten), bonds(&rewritten));
            let largest = |of: &PackingAnalysis| of.voids.first().map_or(0.0, |it| it.volume_a3);
            let changes = [
                found.packing_coefficient - expected.packing_coefficient,
                found.void_percent - expected.void_percent,
                (largest(&found) - largest(&expected)) / largest(&expected).max(50.0),
            ];
            worst = [0, 1, 2].map(|at| worst[at].max(changes[at].abs()));
            let context = format!("{}, seed {seed}: {changes:?}", crystal.identifier);
            assert!(worst[0] < 0.003 && worst[1] < 0.1 && worst[2] < 0.02, "{context}");
            for (these, those) in [(&found_bonds, &expected_bonds), (&expected_bonds, &found_bonds)]
            {
                for (name, distance_a) in these {
                    let is_it =
                        |it: &(String, f64)| it.0 == *name && (it.1 - distance_a).abs() < 1e-3;
                    assert!(those.iter().any(is_it), "{context}: {name}");
                }
            }
        }
    });
    println!("{folder}: {voids} voids, largest changes {worst:?}");
    assert!(voids > 0);
}

#[test]
fn origin_cell_order_and_listing_the_whole_cell_do_not_matter() {
    assert_invariant(FIXTURES, 3);
}

#[test]
#[ignore = "needs ../shared/data"]
fn no_rewriting_matters_to_real_crystals() {
    assert_invariant("../shared/data/voids", 2);
    assert_invariant("../shared/data/organic_crystals", 2);
}

#[test]
fn the_rule_finds_a_gap_that_the_volume_only_hints_at() {
    for_each_crystal("fixtures/crystals/shelxl/DEMOMASKED.cif", |mut crystal| {
        crystal.conditions.solvent_mask_in = None;
        let verdict = analyse(&crystal).judgement.verdict(Rule::Voids).clone();
        assert_eq!(verdict.outcome, Outcome::Fail, "{}", verdict.detail);
        assert!(verdict.detail.contains("room for solvent"), "{}", verdict.detail);
        let porous = RuleSettings { volume_excess_max_percent: 100.0, ..Default::default() };
        assert!(Analysis::of(&crystal, &porous).judgement.verdict(Rule::Voids).passes());
    });
}

#[test]
fn a_gap_is_found_up_to_the_ball_that_just_fits() {
    let fits = |radius_a| {
        with_cell([4.0; 3], "C1 0.3 0.9 0", |it| has_gap(it, &it.pack().unwrap(), radius_a))
    };
    let largest_a = 2.0 * 3_f64.sqrt() - 1.7;
    assert_eq!([fits(largest_a - 1e-3), fits(largest_a + 1e-3)], [Ok(true), Ok(false)]);
}
