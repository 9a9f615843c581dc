//! The plots of the report, each with the name of its files.

use std::path::Path;

use anyhow::{Context, Result};
use models::density::DensityModel;
use models::fitting::Subset;
use pictures::Plot;
use pictures::accuracy::{DensityPoint, ERROR_LABEL, Scatter};

use super::scores::{CountedEntries, ScoredMolecule};
use crate::funnel::{Funnel, why_unscored};
use crate::outputs::OutputGuard;
use store::{PackedEntry, Store};

/// Writes every plot as SVG, PDF and CSV, and gives their number. Nothing is written unless all can be.
pub fn write(store: &Store, folder: &Path, mut guard: OutputGuard) -> Result<usize> {
    let entries = store.scored_entries()?;
    let entries = CountedEntries::of_grouped(&entries);
    let models = entries.by_model(|_| true);
    let mut plots = vec![("funnel".to_owned(), funnel(&Funnel::of(store)?))];
    if let packed @ [_, ..] = &store.packed_entries()?[..] {
        plots.extend(packing(packed).map(|(name, plot)| (name.to_owned(), plot)));
    }
    if models.is_empty() {
        log::warn!("no model's errors are drawn: {}", why_unscored(store)?);
    } else {
        plots.push(("cumulative_error".to_owned(), cumulative_error(&models)));
    }
    for (model, molecules) in &models {
        plots.extend(
            of_model(*model, molecules).map(|(name, plot)| (format!("{model}_{name}"), plot)),
        );
    }
    std::fs::create_dir_all(folder).with_context(|| format!("cannot make {}", folder.display()))?;
    let mut files = Vec::new();
    for (name, plot) in &plots {
        for (extension, contents) in
            [("pdf", plot.pdf()?), ("svg", plot.svg().0.into()), ("csv", plot.csv()?)]
        {
            let path = folder.join(name).with_extension(extension);
            files.push((guard.file(&path)?, contents));
        }
    }
    files.into_iter().try_for_each(|(file, contents)| file.commit(&contents))?;
    Ok(plots.len())
}

pub(super) fn funnel(funnel: &Funnel) -> Plot {
    let steps =
        funnel.lines().iter().map(|line| (line.name.clone(), line.left, line.removed.unwrap_or(0)));
    Plot::funnel("Entries left after each step", "entries", steps.collect())
}

/// The packing coefficient against η and H_b. Cooling raises it, so cold crystals have their own colour.
pub(super) fn packing(entries: &[PackedEntry]) -> [(&'static str, Plot); 2] {
    let against = |title, label, descriptor: fn(&PackedEntry) -> f64| {
        let point = |entry: &PackedEntry| {
            ([descriptor(entry), entry.packing_coefficient], entry.identifier.clone())
        };
        let measured = |is_ambient| entries.iter().filter(move |it| it.is_ambient == is_ambient);
        Plot::scatter(title, label, "packing coefficient")
            .identified_points("room temperature", measured(true).map(point))
            .identified_points("other conditions", measured(false).map(point))
    };
    [
        ("packing_eta", against("Packing against shape", "η", |entry| entry.eta)),
        ("packing_h_b", against("Packing against hydrogen bonding", "H_b", |entry| entry.h_b)),
    ]
}

/// The fairest group that a model has, with the errors of its molecules.
fn fairest_errors(molecules: &[ScoredMolecule]) -> (&'static str, Vec<f64>) {
    let subset = molecules.iter().map(|molecule| molecule.subset).min().unwrap_or(Subset::All);
    let members = molecules.iter().filter(|molecule| molecule.subset == subset);
    (subset.label(), members.map(|molecule| molecule.density.error_percent()).collect())
}

pub(super) fn cumulative_error(models: &[(DensityModel, Vec<ScoredMolecule>)]) -> Plot {
    let sets = models.iter().map(|(model, molecules)| {
        let (group, errors) = fairest_errors(molecules);
        (format!("{model}: {group} ({})", errors.len()), errors.into_iter().map(f64::abs).collect())
    });
    Plot::cumulative(
        "Cumulative error",
        "absolute error, %",
        "molecules within it, %",
        sets.collect(),
    )
}

pub(super) fn of_model(
    model: DensityModel,
    molecules: &[ScoredMolecule],
) -> impl Iterator<Item = (&'static str, Plot)> {
    let points = molecules.iter().map(|molecule| DensityPoint {
        id: molecule.entries[0].identifier.to_string(),
        subset: molecule.subset,
        density: molecule.density,
        eta: molecule.eta,
        h_b: molecule.h_b,
    });
    let (group, errors) = fairest_errors(molecules);
    let histogram = Plot::histogram(&format!("Errors: {group}"), ERROR_LABEL, "molecules", &errors);
    let scatter = move |kind: Scatter| (kind.name(), kind.plot(model, points.clone()));
    Scatter::ALL.into_iter().map(scatter).chain([("errors", histogram)])
}
