//! The rules must hold from geometry alone, as for files that state no formula.

mod metal_salts;
mod missing_hydrogens;
mod substances;

use super::*;
use crate::analysis::testing::{changed_fixture, for_each_crystal, strip_formula};
use chem::molecule::Molecule;

fn outcomes(identifier: &str, rules: [Rule; 3]) -> [Outcome; 3] {
    let analysis = changed_fixture(identifier, strip_formula);
    rules.map(|rule| analysis.judgement.verdict(rule).outcome)
}

#[test]
fn rules_are_numbered_in_their_order() {
    assert!(Rule::ALL.iter().enumerate().all(|(index, &rule)| rule as usize == index));
}

#[test]
fn ions_radicals_and_missing_hydrogens_are_told_apart_without_a_formula() {
    use Outcome::{Fail, Pass, Unknown};
    let rules = [Rule::Ionic, Rule::Hydrogens, Rule::Radical];
    assert_eq!(outcomes("DEMOSALT", rules), [Fail, Pass, Pass]);
    assert_eq!(outcomes("DEMONOH", rules), [Unknown, Fail, Unknown]);
    assert_eq!(outcomes("DEMORADICAL", rules), [Pass, Pass, Fail]);
    assert_eq!(outcomes("0000001", rules), [Pass, Pass, Pass]);
}

#[test]
fn two_verdazyls_are_not_a_zwitterion_but_tacot_is() {
    let is_paired = |smiles: &str| {
        let graph = Molecule::from_smiles(smiles).unwrap().graph().clone();
        shape::paired_hydrazyl(&graph, &chem::molecule::Lewis::solve(&graph).unwrap()).is_some()
    };
    assert!(is_paired("CN1N=C([N-]N(C)C1=O)C1=NN(C)C(=O)[N+](C)=N1"));
    assert!(!is_paired("c1ccc2c(c1)[n-][n+]1c3ccccc3nn21"));
}

#[test]
fn disorder_is_found_without_occupancies_or_marks() {
    let analysis = changed_fixture("DEMODISORDER", |crystal| {
        crystal.sites.iter_mut().for_each(|site| site.occupancy = 1.0)
    });
    assert_eq!(analysis.rejected_by, Some(Rule::Disorder));
}

#[test]
fn an_override_keeps_the_evidence_and_cannot_make_a_molecule_of_a_salt() {
    for_each_crystal("fixtures/crystals/conquest_export.cif", |crystal| {
        let set = |rule| Override {
            file: None,
            checksum: None,
            identifier: "demosalt".into(),
            rule,
            outcome: Outcome::Pass,
            reason: "wanted".into(),
        };
        let settings = RuleSettings {
            overrides: vec![set(Rule::Ionic), set(Rule::MultiComponent)],
            ..Default::default()
        };
        let judgement = Judgement::of(&crystal, crystal.pack().as_ref(), &settings);
        let detail = &judgement.verdict(Rule::Ionic).detail;
        let is_overridden = detail.starts_with("overridden: wanted (found: the formula states");
        assert_eq!(is_overridden, crystal.identifier == "DEMOSALT");
        if is_overridden {
            assert_eq!(judgement.rejected_by(&settings), None);
            assert!(judgement.makeup.unwrap().substance.single().is_none());
        }
    });
}

#[test]
#[ignore = "needs ../shared/data"]
fn real_coordination_polymers_are_cut_only_at_metals() {
    let mut polymers = 0;
    for_each_crystal("../shared/data/crystals", |crystal| {
        for part in crystal.pack().iter().flat_map(|packing| &packing.components) {
            let graph = &part.conformer.graph;
            if part.is_polymer() && graph.elements().iter().any(|element| element.is_metal()) {
                polymers += 1;
                let mut ends = part
                    .lattice_bonds
                    .iter()
                    .map(|bond| bond.atoms.map(|atom| graph.element(atom)));
                assert!(ends.all(|[a, b]| a.is_metal() || b.is_metal()), "{}", crystal.identifier);
            }
        }
    });
    assert!(polymers >= 10, "{polymers}");
}
