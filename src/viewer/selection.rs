//! Which entries an address asks for, and in what order.

use std::cmp::Reverse;
use std::ops::Range;

use anyhow::{Context, Result, ensure};
use chem::element::Element;
use maud::{Markup, html};
use models::rules::{Outcome, Rule};
use rayon::prelude::*;

use super::address::misread;
use super::catalogue::{Catalogue, ElementSet, EntryBatch, EntrySummary, symbols};
use super::form::{Form, kelvin};
use super::layout::text;
use crate::search::{Rank, Search};

/// The verdicts that a list can be filtered by, each with its name.
pub fn verdicts() -> impl Iterator<Item = (String, (Rule, Outcome))> {
    let of = |outcome: Outcome| {
        Rule::ALL.map(|rule| (format!("{}: {}", rule.name(), outcome.name()), (rule, outcome)))
    };
    [Outcome::Fail, Outcome::Unknown].into_iter().flat_map(of)
}

/// How the text was read, or else why nothing is found.
pub fn reading(search: &Search, found: usize) -> Markup {
    html! {
        @if let Some(problem) = search.problem.as_ref().filter(|_| found == 0) {
            p.problem role="alert" { "This SMILES can't be read: " (text(&problem.to_string())) }
        } @else if let Some(reading) = search.reading() {
            p #reading .quiet { (reading) }
        }
    }
}

pub struct Selection<'a> {
    pub search: Search,
    step: &'a str,
    verdict: Option<(Rule, Outcome)>,
    required: Option<ElementSet>,
    allowed: Option<ElementSet>,
    limits_k: Option<[f32; 2]>,
    sort: &'a str,
}

/// The entries that match.
pub struct Matches<'a> {
    found: Vec<Found<'a>>,
    sort: &'a str,
}

impl Matches<'_> {
    pub fn total(&self) -> usize {
        total(&self.found)
    }

    /// Those at these places of the order.
    pub fn entry_ids(&self, places: Range<usize>) -> Result<Vec<i64>> {
        let Self { found, sort } = self;
        let (column, sign) = sort.strip_prefix('-').map_or((*sort, 1.0), |rest| (rest, -1.0));
        // An entry without the number comes last, either way.
        let rank = |value: f32| {
            if value.is_nan() { i64::MAX } else { (f64::from(value) * sign * 1e9) as i64 }
        };
        Ok(match column {
            "" => {
                let of_rank = |rank| hits(found).filter(move |hit| hit.2 == rank);
                let all = [Rank::Exact, Rank::Component, Rank::Words].into_iter().flat_map(of_rank);
                all.skip(places.start).take(places.len()).map(|hit| hit.1.entry_id).collect()
            }
            "identifier" if sign > 0.0 => sorted(found, places, EntryBatch::identifier),
            "identifier" => {
                sorted(found, places, |batch, summary| Reverse(batch.identifier(summary)))
            }
            "temperature" => sorted(found, places, |_, summary| rank(summary.temperature_k)),
            "density" => sorted(found, places, |_, summary| rank(summary.measured_g_cm3)),
            "error" => sorted(found, places, |_, summary| rank(summary.error_percent.abs())),
            _ => return Err(misread(format!("The list can't be sorted by '{column}'."))),
        })
    }
}

impl<'a> Selection<'a> {
    pub fn of(form: &mut Form<'a>) -> Self {
        let verdict = |name: &str| {
            let known = verdicts().find(|known| known.0 == name);
            Ok(known.with_context(|| format!("There is no verdict '{name}'."))?.1)
        };
        let low = form.read("from_k", kelvin);
        let high = form.read("to_k", |typed| {
            let high = kelvin(typed)?;
            ensure!(low.is_none_or(|low| low <= high), "The range ends below its start.");
            Ok(high)
        });
        let limits_k = [low.unwrap_or(f64::MIN), high.unwrap_or(f64::MAX)].map(|end| end as f32);
        Self {
            search: form.search(),
            step: form.address.get("step"),
            verdict: form.read("verdict", verdict),
            required: form.read("with", elements).flatten(),
            allowed: form.read("only", elements).flatten(),
            limits_k: low.or(high).map(|_| limits_k),
            sort: form.address.get("sort"),
        }
    }

    /// `None` if the form has a problem to show.
    pub fn run(&self, catalogue: &'a Catalogue, form: &mut Form<'_>) -> Option<Matches<'a>> {
        let found = form.is_valid().then(|| self.found_in(catalogue))?;
        let with_pattern = if form.address.get("matching").is_empty() { "q" } else { "matching" };
        Some(Matches { found: form.check(with_pattern, found)?, sort: self.sort })
    }

    fn found_in<'c>(&self, catalogue: &'c Catalogue) -> Result<Vec<Found<'c>>> {
        let found = |batch: &'c EntryBatch| {
            let is_wanted = Vec::from_iter(batch.steps.iter().map(|step| match self.step {
                "" | "entries" => true,
                "rejected" => step != "accepted" && step != "unreadable",
                wanted => step == wanted,
            }));
            let mut ranks = Vec::new();
            for summary in &batch.summaries {
                if is_wanted[summary.step as usize] && self.passes_filters(summary) {
                    let rank = self.search.rank(&batch.index, summary.place.into())?;
                    ranks.extend(rank.map(|rank| (summary.place, rank)));
                }
            }
            Ok((batch, ranks))
        };
        Vec::from_iter(catalogue.batches()).into_par_iter().map(found).collect()
    }

    fn passes_filters(&self, summary: &EntrySummary) -> bool {
        let EntrySummary { elements, temperature_k, outcomes, .. } = *summary;
        self.verdict.is_none_or(|(rule, outcome)| outcomes[rule as usize] == outcome)
            && self.limits_k.is_none_or(|[low, high]| low <= temperature_k && temperature_k <= high)
            && self.required.is_none_or(|required| elements.includes(required))
            && self.allowed.is_none_or(|allowed| {
                allowed.includes(elements) && elements != ElementSet::default()
            })
    }
}

/// A batch, with the place and rank of each entry that is found in it.
type Found<'c> = (&'c EntryBatch, Vec<(u16, Rank)>);

fn hits<'c>(found: &[Found<'c>]) -> impl Iterator<Item = (&'c EntryBatch, &'c EntrySummary, Rank)> {
    found.iter().flat_map(|&(batch, ref ranks)| {
        ranks.iter().map(move |&(place, rank)| (batch, &batch.summaries[usize::from(place)], rank))
    })
}

fn total(found: &[Found<'_>]) -> usize {
    found.iter().map(|batch| batch.1.len()).sum()
}

fn sorted<'c, K: Ord>(
    found: &[Found<'c>],
    places: Range<usize>,
    key: impl Fn(&'c EntryBatch, &'c EntrySummary) -> K,
) -> Vec<i64> {
    // Only what can still reach the wanted places is kept.
    let capacity = places.end.saturating_mul(2).saturating_add(1024);
    let (mut best, mut is_cut) = (Vec::with_capacity(capacity.min(total(found)) + 1), false);
    for (batch, summary, _) in hits(found) {
        let keyed = (key(batch, summary), summary.entry_id);
        if !is_cut || keyed < best[places.end] {
            best.push(keyed);
        }
        if best.len() > capacity {
            best.select_nth_unstable(places.end);
            best.truncate(places.end + 1);
            is_cut = true;
        }
    }
    let [start, end] = [places.start, places.end].map(|place| place.min(best.len()));
    if end < best.len() {
        best.select_nth_unstable(end);
    }
    if start < end {
        best[..end].select_nth_unstable(start);
    }
    best[start..end].sort_unstable();
    best[start..end].iter().map(|keyed| keyed.1).collect()
}

/// Symbols apart or run together, as `cl, br` or `CHNOCl`.
fn elements(text: &str) -> Result<Option<ElementSet>> {
    let mut set = ElementSet::default();
    for word in text.split([' ', ',', ';']).filter(|word| !word.is_empty()) {
        let parts = Vec::from_iter(symbols(word));
        let as_written: Option<Vec<_>> =
            parts.iter().map(|part| Element::from_symbol(part)).collect();
        let found = as_written
            .filter(|_| parts.concat() == word)
            .or_else(|| Some(vec![Element::from_symbol(word)?]));
        let unknown = || format!("'{word}' is no element. Write symbols, such as C H N O Cl.");
        found.with_context(unknown)?.into_iter().for_each(|element| set.insert(element));
    }
    Ok((set != ElementSet::default()).then_some(set))
}
