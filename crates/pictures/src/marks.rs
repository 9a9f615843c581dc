//! The sites behind a verdict, found from the labels and elements that its detail names.

use chem::crystal::{Crystal, Packing, Site};
use models::rules::{LACKING_HYDROGEN, Rule};
use serde::Serialize;

/// A verdict that rings atoms, and the look of its rings.
#[derive(Debug, Serialize)]
pub struct Mark {
    pub rule: &'static str,
    pub detail: String,
    /// Those of the ringed sites.
    pub labels: Vec<String>,
    pub colour: &'static str,
    /// The lengths of dashes and gaps in turn, which tell the rules apart without colour.
    pub dashes_px: &'static [f64],
}

impl Mark {
    pub(super) fn new(rule: Rule, detail: &str, labels: Vec<String>) -> Self {
        let (colour, dashes_px): (_, &[f64]) = match rule {
            Rule::Elements => ("#0a9468", &[2.0, 2.0]),
            Rule::Disorder => ("#c27400", &[5.0, 3.0]),
            Rule::Polymer => ("#1f7fe0", &[14.0, 4.0]),
            Rule::Ionic => ("#8b5cf6", &[8.0, 2.0, 2.0, 2.0]),
            Rule::Radical => ("#e0452a", &[2.0, 5.0]),
            _ => ("#e0219a", &[]),
        };
        Self { rule: rule.name(), detail: detail.to_owned(), labels, colour, dashes_px }
    }
}

/// The sites that a failed or unknown verdict speaks of.
pub(super) fn sites_behind(
    rule: Rule,
    detail: &str,
    crystal: &Crystal<'_>,
    packing: Option<&Packing>,
) -> Vec<usize> {
    let those = |test: &dyn Fn(usize, &Site<'_>) -> bool| {
        Vec::from_iter((0..crystal.sites.len()).filter(|&at| test(at, &crystal.sites[at])))
    };
    match rule {
        Rule::Elements => {
            let symbols = detail.strip_prefix("the crystal contains ").unwrap_or_default();
            those(&|_, site| symbols.split(", ").any(|s| s == site.nuclide.element().symbol()))
        }
        // The detail names only the first of the partial sites.
        Rule::Disorder => those(&|at, site| {
            site.is_marked_disordered
                || packing.is_some_and(|packing| packing.partial_sites.binary_search(&at).is_ok())
                || names(detail, site.label)
        }),
        Rule::Polymer | Rule::Ionic | Rule::Hydrogens | Rule::Radical => {
            let clauses = Vec::from_iter(detail.split("; ").filter_map(about_sites));
            those(&|_, site| clauses.iter().any(|clause| names(clause, site.label)))
        }
        _ => Vec::new(),
    }
}

/// A clause without its formulas, in which H5 or N3 is no label.
fn about_sites(clause: &str) -> Option<&str> {
    let is_of_formula = ["the formula", "valence does not"].iter().any(|s| clause.starts_with(s));
    (!is_of_formula && !clause.contains("is an anion"))
        .then(|| clause.split_once(": ").map_or(clause, |parts| parts.1))
}

/// Whether the label stands in the text as a word of its own, where a label can stand.
fn names(text: &str, label: &str) -> bool {
    if let Some(list) = text.strip_prefix(LACKING_HYDROGEN) {
        let listed = list.split_once(" (and ").map_or(list, |parts| parts.0);
        return listed.split(", ").any(|each| each == label);
    }
    text.match_indices(label).any(|(at, _)| {
        let (before, after) = (&text[..at], &text[at + label.len()..]);
        let is_word = (before.is_empty() || before.ends_with([' ', '(', '-']))
            && (after.is_empty() || after.starts_with([' ', ',', ')', '-']));
        // "H", "N", "A" and numbers are also words of the sentences.
        let may_be_prose = label.len() == 1 || label.parse::<f64>().is_ok();
        let has_its_verb =
            [" has ", " is ", " lies ", " must ", " (bond", " with no", " overlap", " runs on"]
                .iter()
                .any(|verb| after.starts_with(verb));
        is_word && !label.is_empty() && (!may_be_prose || has_its_verb)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_label_is_named_only_as_a_whole_word_and_never_by_a_formula() {
        for (detail, expected) in [
            ("N3 has 2 neighbours; the formula states H5, the sites hold H4", &["N3"][..]),
            ("N3 has charge -1: N31 has 1 neighbour", &["N31"]),
            ("the bond C(1)-N3 runs on through the lattice", &["N3", "C(1)"]),
            (
                "H may be missing from O (bond 1.31 A, 2.60 A from N3 with no H between)",
                &["N3", "O"],
            ),
            ("N3 has 1 neighbour; H seems to be missing from N3, O, 2", &["N3", "O", "2"]),
            ("N3 is the N of a nitroxide", &["N3"]),
        ] {
            let labels = ["N3", "N31", "H5", "H4", "C(1)", "O", "H", "N", "A", "2"].into_iter();
            let is_named = |label: &&str| {
                detail.split("; ").filter_map(about_sites).any(|clause| names(clause, label))
            };
            assert_eq!(Vec::from_iter(labels.filter(is_named)), expected, "{detail}");
        }
    }
}
