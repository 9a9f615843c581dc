//! The rules on the sites and their bonds: `disorder`, `polymer` and `nitro`.

use super::Verdict;
use chem::crystal::{Component, Crystal, Packing, Site};

pub(super) const NO_PACKING: &str = "the cell could not be filled";
pub(super) const DISORDERED: &str = "the bonds of a disordered structure are not known";

/// The label of the site that an atom is an image of.
pub(super) fn label<'a>(crystal: &Crystal<'a>, component: &Component, atom: usize) -> &'a str {
    crystal.sites[component.sites[atom]].label
}

pub(super) fn disorder(crystal: &Crystal<'_>, packing: Option<&Packing>) -> Verdict {
    if let Some(source) = crystal.conditions.modulated_in {
        return Verdict::fail(format!(
            "{source} shows a modulated structure, whose sites are only averages"
        ));
    }
    let sites = &crystal.sites;
    let mut marked = sites.iter().filter(|site| site.is_marked_disordered);
    if let Some(site) = marked.next() {
        let others = and_others(marked.count());
        return Verdict::fail(format!("{} is marked as disordered{others}", site.label));
    }
    let Some(packing) = packing else { return Verdict::unknown(NO_PACKING) };
    if let [first, others @ ..] = &packing.partial_sites[..] {
        let Site { label, occupancy, .. } = sites[*first];
        Verdict::fail(format!("{label} has occupancy {occupancy}{}", and_others(others.len())))
    } else if let Some(overlap) = packing.overlap {
        let [a, b] = overlap.sites.map(|site| sites[site].label);
        Verdict::fail(format!("{a} and {b} overlap at {:.2} A", overlap.distance_a))
    } else if let Some((component, atom)) = packing.crowded_atom() {
        let neighbours = component.conformer.graph.neighbours(atom);
        let labels: Vec<&str> =
            neighbours.iter().map(|&other| label(crystal, component, other)).collect();
        let (centre, count) = (label(crystal, component, atom), labels.len());
        Verdict::fail(format!(
            "{centre} has {count} neighbours ({}), so some are alternatives",
            labels.join(", ")
        ))
    } else {
        Verdict::pass("all sites are whole and apart")
    }
}

pub(super) fn and_others(count: usize) -> String {
    if count == 0 { String::new() } else { format!(" (and {count} more)") }
}

pub(super) fn polymer(
    crystal: &Crystal<'_>,
    packing: Option<&Packing>,
    is_ordered: bool,
) -> Verdict {
    let Some(packing) = packing else { return Verdict::unknown(NO_PACKING) };
    let runs_on = |component: &Component| {
        Some(component.lattice_bonds.first()?.atoms.map(|atom| label(crystal, component, atom)))
    };
    match packing.components.iter().find_map(runs_on) {
        None => Verdict::pass("the molecules are finite"),
        Some(_) if !is_ordered => Verdict::unknown(DISORDERED),
        Some([a, b]) => Verdict::fail(format!("the bond {a}-{b} runs on through the lattice")),
    }
}

pub(super) fn nitro(packing: Option<&Packing>, are_bonds_known: bool) -> Verdict {
    let Some(packing) = packing else { return Verdict::unknown(NO_PACKING) };
    match packing.components.iter().map(|component| component.conformer.graph.nitro_groups()).max()
    {
        Some(groups @ 1..) => Verdict::pass(format!("{groups} NO2")),
        _ if are_bonds_known => Verdict::fail("no NO2 group"),
        _ => Verdict::unknown("no NO2 group was found, but the molecule is not known"),
    }
}
