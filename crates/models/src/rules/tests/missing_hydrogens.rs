//! With no formula, a whole crystal keeps its substance, and one that lacks H atoms gets no other.

use super::metal_salts::{CONSTRUCTED_SALTS, REAL_SALTS};
use super::substances::CONSTRUCTED;
use crate::analysis::testing::{
    FIXTURES, REAL_CRYSTALS, analyse, changed_fixture, for_each_crystal, strip_formula,
};
use crate::rules::{Judgement, Rule, RuleSettings};
use chem::crystal::Crystal;
use chem::element::Element;

/// The key of the crystal's substance, or why it has none.
fn key(crystal: &Crystal<'_>) -> Result<String, String> {
    let judgement = Judgement::of(crystal, crystal.pack().as_ref(), &RuleSettings::default());
    match &judgement.makeup {
        Some(makeup) => Ok(makeup.substance.key().unwrap()),
        None => Err(format!("{:?}", (judgement.flaw(), judgement.verdict(Rule::Hydrogens)))),
    }
}

/// The crystals whose substance is lost or changed when they state no formula.
fn changed_without_formula(folder: &str) -> Vec<String> {
    let (mut changed, mut known) = (Vec::new(), 0);
    for_each_crystal(folder, |mut crystal| {
        let Ok(with_formula) = key(&crystal) else { return };
        // The rough geometry of a major part may need the formula to confirm it.
        if !analyse(&crystal).judgement.verdict(Rule::Disorder).passes() {
            return;
        }
        known += 1;
        strip_formula(&mut crystal);
        match key(&crystal) {
            Ok(without) if without == with_formula => {}
            other => changed.push(format!("{}: {other:?}", crystal.identifier)),
        }
    });
    println!("{folder}: {} of {known} change without their formula", changed.len());
    changed
}

/// Sets of H sites to take away: each one, neighbours in the list, and of those on other elements
/// than carbon each pair, all, all but one, and all on one element.
fn losses(hydrogens: &[(usize, Element)]) -> Vec<Vec<usize>> {
    let on = |is_parent: &dyn Fn(Element) -> bool| -> Vec<usize> {
        hydrogens.iter().filter(|each| is_parent(each.1)).map(|each| each.0).collect()
    };
    let (all, polar) = (on(&|_| true), on(&|parent| parent != Element::C));
    let mut losses = vec![on(&|parent| parent == Element::N), on(&|parent| parent == Element::O)];
    for (list, reach) in [(&all, 4), (&polar, usize::MAX)] {
        for (index, &first) in list.iter().enumerate() {
            losses.extend(list[index..].iter().take(reach).map(|&second| vec![first, second]));
        }
    }
    losses.extend(polar.iter().map(|&kept| polar.iter().copied().filter(|&h| h != kept).collect()));
    losses.extend([all, polar]);
    losses.iter_mut().for_each(Vec::dedup);
    losses.retain(|loss| !loss.is_empty());
    losses.sort();
    losses.dedup();
    losses
}

/// The variants that lack H atoms and still get a substance.
fn passed_without_hydrogens(folder: &str) -> Vec<String> {
    let (mut passed, mut tried, mut polar) = (Vec::new(), 0, 0);
    for_each_crystal(folder, |mut crystal| {
        let Ok(packing) = key(&crystal).map(|_| crystal.pack().unwrap()) else { return };
        strip_formula(&mut crystal);
        let mut parents = vec![None; crystal.sites.len()];
        for component in &packing.components {
            let graph = &component.conformer.graph;
            for (atom, &site) in component.sites.iter().enumerate() {
                parents[site] = Some(graph.neighbours(atom).first().map(|&n| graph.element(n)));
            }
        }
        let is_hydrogen = |site: usize| crystal.sites[site].nuclide.element() == Element::H;
        let hydrogens: Vec<(usize, Element)> = (0..parents.len())
            .filter(|&site| is_hydrogen(site))
            .filter_map(|site| Some((site, parents[site]??)))
            .collect();
        for loss in losses(&hydrogens) {
            // A listed symmetry copy would bring a lost H back.
            let is_kept = |&site: &usize| {
                !loss.contains(&site) && (parents[site].is_some() || !is_hydrogen(site))
            };
            let sites = (0..parents.len()).filter(is_kept).map(|site| crystal.sites[site].clone());
            tried += 1;
            polar += usize::from(loss.iter().all(|&site| parents[site] != Some(Some(Element::C))));
            if key(&Crystal { sites: sites.collect(), ..crystal.clone() }).is_ok() {
                let labels: Vec<&str> =
                    loss.iter().map(|&site| crystal.sites[site].label).collect();
                passed.push(format!("{} without {}", crystal.identifier, labels.join(" ")));
            }
        }
    });
    println!("{folder}: {} of {tried} variants pass; {polar} lack no C-H", passed.len());
    passed
}

#[test]
fn every_atom_that_lacks_hydrogen_is_named() {
    let analysis = changed_fixture("DEMO4NA01", |crystal| {
        crystal.sites.retain(|site| site.nuclide.element() != Element::H);
    });
    let detail = &analysis.judgement.verdict(Rule::Hydrogens).detail;
    assert!(detail.contains("; H seems to be missing from N1, C2, C3, C5, C6;"), "{detail}");
}

#[test]
fn the_formula_makes_no_difference_to_a_substance() {
    assert_eq!(changed_without_formula(FIXTURES), [""; 0]);
}

#[test]
#[ignore = "needs ../shared/data"]
fn the_formula_makes_no_difference_to_real_substances() {
    // The oxalate of that strontium salt has two C-O bonds as long as those of an acid.
    let changed = REAL_CRYSTALS.map(changed_without_formula).concat();
    assert!(changed.len() == 1 && changed[0].starts_with("1000002: Err"), "{changed:?}");
    assert_eq!(changed_without_formula(REAL_SALTS), [""; 0]);
}

#[test]
fn no_substance_is_known_once_hydrogens_are_gone() {
    assert_eq!(
        [FIXTURES, CONSTRUCTED, CONSTRUCTED_SALTS].map(passed_without_hydrogens).concat(),
        [""; 0]
    );
}

#[test]
#[ignore = "needs ../shared/data"]
fn no_real_substance_is_known_once_hydrogens_are_gone() {
    assert_eq!(passed_without_hydrogens(REAL_SALTS), [""; 0]);
    // That file has an H too many on pyrazine, whose bonds show that it is whole without it.
    assert_eq!(
        REAL_CRYSTALS.map(passed_without_hydrogens).concat(),
        ["mce-pna_manual without H004"]
    );
}

#[test]
fn a_molecule_without_hydrogens_is_named_in_a_disordered_crystal_too() {
    let analysis = changed_fixture("DEMODISORDER", |crystal| {
        crystal.sites.retain(|site| site.nuclide.element() != Element::H);
    });
    let detail = &analysis.judgement.verdict(Rule::Hydrogens).detail;
    assert!(detail.ends_with("missing from C1, C2, C3, C5, C6, C7, C9, C10"), "{detail}");
}
