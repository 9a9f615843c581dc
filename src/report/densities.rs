//! The page of `xtalrho report`: the funnel, and how well each model predicts the densities.

use anyhow::{Context, Result};

use super::scores::{CountedEntries, ScoredMolecule, caveats, refitted_models};
use super::{Page, figures, forms};
use crate::funnel::{Funnel, why_unscored};
use crate::{project, provenance};
use models::decimals::{fixed, signed};
use models::density::DensityModel;
use models::density::published::Equation;
use models::fitting::{Score, Subset};
use models::rules::{Rule, RuleSettings, Scope};
use pictures::accuracy::ERROR_LABEL;
use store::{ScoredEntry, Store};

/// Rows in each model's table of outliers.
const OUTLIERS: usize = 10;

/// Rows in the table of candidates.
const CANDIDATES: usize = 25;

/// Identifiers named for one molecule.
const IDENTIFIERS: usize = 4;

/// The report on a database.
pub fn page(store: &Store) -> Result<Page> {
    let mut page = findings(store)?;
    page.heading("Provenance");
    page.paragraph(
        "Two sets were made from the same sources in the same way if these lines agree.",
    );
    page.table(
        &provenance::COLUMNS,
        &Vec::from_iter(provenance::of(store)?.into_iter().map(Vec::from)),
    );
    Ok(page)
}

fn findings(store: &Store) -> Result<Page> {
    let mut page = Page::new("Crystal densities");
    let database = store.path().file_name().unwrap_or_default().display();
    let (version, now) = (env!("CARGO_PKG_VERSION"), jiff::Timestamp::now().strftime("%F %R UTC"));
    page.paragraph(&format!("From {database}, by xtalrho {version} on {now}."));
    if let Some(refits) = refitted_models(store)? {
        page.paragraph(&refits);
    }
    let funnel = Funnel::of(store)?;
    add_candidates(&mut page, store)?;
    add_funnel(&mut page, &funnel, project::last_rules(store)?);
    add_packing(&mut page, store)?;

    let entries = store.scored_entries()?;
    let entries = CountedEntries::of_grouped(&entries);
    let models = entries.by_model(|_| true);
    page.heading("Models side by side");
    if models.is_empty() {
        page.paragraph(&format!("There is nothing to score: {}.", why_unscored(store)?));
        return Ok(page);
    }
    page.paragraph(&format!(
        "Of {} accepted entries, {} have known molecules, a known temperature and ambient pressure, and are no \
         duplicates; only these are scored. Their densities are brought to 298 K by the expected thermal expansion; {} of them were \
         not measured at room temperature. A substance counts once, with the mean density of its forms. The error is \
         100 × (predicted − measured) / measured.",
        funnel.accepted,
        entries.all().len(),
        entries.all().iter().filter(|entry| !entry.is_ambient).count()
    ));
    caveats(store)?.iter().for_each(|caveat| page.paragraph(caveat));
    add_statistics(&mut page, &models);
    page.plots([figures::cumulative_error(&models)]);
    add_common_molecules(&mut page, store, &entries)?;
    forms::add_scatter(&mut page, &entries);
    models
        .iter()
        .try_for_each(|(model, molecules)| add_model(&mut page, store, *model, molecules))?;
    Ok(page)
}

fn add_candidates(page: &mut Page, store: &Store) -> Result<()> {
    if let (count @ 1.., refused) = store.candidate_counts()? {
        page.heading("Candidates");
        page.paragraph(&format!(
            "There are {count} candidates, of which {refused} are refused. These are the densest by the graph \
             model, in g/cm³ at 298 K; xtalrho export candidates lists them all."
        ));
        let headers = ["name", "formula", "graph", "90% interval", "shape_hbond", "note"];
        let (mut smiles, mut rows) = (Vec::new(), Vec::new());
        for (candidate_id, _) in store.densest_candidates()?.into_iter().take(CANDIDATES) {
            let Some(it) =
                store.listed_candidate(candidate_id)?.filter(|it| it.graph_g_cm3.is_some())
            else {
                break;
            };
            let [graph, shape_hbond] = [it.graph_g_cm3, it.shape_hbond_g_cm3]
                .map(|g_cm3| g_cm3.map(|it| format!("{it:.3}")));
            let interval = it.interval_g_cm3.map(|[low, high]| format!("{low:.3} to {high:.3}"));
            rows.push(
                [Some(it.name), it.formula, graph, interval, shape_hbond, it.note]
                    .map(Option::unwrap_or_default)
                    .to_vec(),
            );
            smiles.push(it.smiles.unwrap_or_default());
        }
        page.table(&headers, &rows);
        let captions = rows.iter().map(|row| format!("{}, {} g/cm³", row[0], row[2]));
        page.molecules(smiles.into_iter().zip(captions).collect());
    }
    Ok(())
}

fn add_funnel(page: &mut Page, funnel: &Funnel, rules: Option<RuleSettings>) {
    let removed = |count: Option<i64>| count.map(|count| count.to_string()).unwrap_or_default();
    let lines = funnel.lines().iter();
    let rows: Vec<_> = lines
        .map(|line| vec![line.name.clone(), removed(line.removed), line.left.to_string()])
        .collect();
    page.heading("Cleaning funnel");
    rules.iter().for_each(|rules| page.paragraph(&scope_in_words(rules)));
    page.paragraph("An entry that breaks several rules counts under the first.");
    page.plots([figures::funnel(funnel)]);
    page.table(&["step", "removed", "left"], &rows);
}

fn add_packing(page: &mut Page, store: &Store) -> Result<()> {
    if let entries @ [_, ..] = &store.packed_entries()?[..] {
        let sum: f64 = entries.iter().map(|entry| entry.packing_coefficient).sum();
        page.heading("Packing");
        page.paragraph(&format!(
            "The packing coefficient is the share of the cell inside the atoms' van der Waals spheres. Its mean \
             is {:.3} over the {} accepted entries that have it and whose molecules are known. Each is one point, \
             as it was measured.",
            sum / entries.len() as f64,
            entries.len()
        ));
        page.plots(figures::packing(entries).map(|named| named.1));
    }
    Ok(())
}

fn scope_in_words(rules: &RuleSettings) -> String {
    let crystals = match rules.scope {
        Scope::Chon => "one neutral molecule of C, H, N and O",
        Scope::Organic => "organic molecules, salts, solvates and co-crystals",
    };
    let with_limit = |&rule: &Rule| match rules.limit_text(rule) {
        Some(limit) => format!("{} ({limit})", rule.name()),
        None => rule.name().to_owned(),
    };
    let enforced = Vec::from_iter(rules.enforce.iter().map(with_limit));
    let enforced = if enforced.is_empty() { "none".to_owned() } else { enforced.join(", ") };
    let mut text =
        format!("The scope is {}: {crystals}. The enforced rules are {enforced}.", rules.scope);
    if !rules.admit_unknown.is_empty() {
        let admitted = Vec::from_iter(rules.admit_unknown.iter().map(|rule| rule.name()));
        text += &format!(" An unknown outcome is admitted for {}.", admitted.join(", "));
    }
    text
}

fn add_statistics(page: &mut Page, models: &[(DensityModel, Vec<ScoredMolecule>)]) {
    let row = |((model, subset), Score { errors: of, .. }): ((DensityModel, Subset), _)| {
        let mut cells = vec![model.to_string(), subset.label().to_owned(), of.count.to_string()];
        cells.extend(
            [of.mse, of.mae_percent, of.bias_percent, of.largest_percent].map(|x| fixed(x, 2)),
        );
        cells.extend([of.within_2_percent, of.within_5_percent].map(|share| format!("{share:.1}")));
        cells
    };
    let scores = Score::by_group(models.iter().flat_map(|(model, molecules)| {
        molecules.iter().map(|molecule| ((*model, molecule.subset), molecule.density))
    }));
    let headers = [
        "model",
        "scored on",
        "molecules",
        "MSE, %²",
        "MAE, %",
        "mean error, %",
        "largest, %",
        "% within 2%",
        "% within 5%",
    ];
    page.table(&headers, &Vec::from_iter(scores.into_iter().map(row)));
}

/// The published equations serve fewer molecules than the rest, so only this compares like with like.
fn add_common_molecules(
    page: &mut Page,
    store: &Store,
    entries: &CountedEntries<'_>,
) -> Result<()> {
    let row = |(level, is_assumed, geometry, count): (_, bool, _, i64)| {
        vec![
            level,
            if is_assumed { "qc.level" } else { "its files" }.to_owned(),
            geometry,
            count.to_string(),
        ]
    };
    let default_equation = DensityModel::Equation(Equation::ShapeHbond);
    let surfaces = Vec::from_iter(store.scored_surfaces(default_equation)?.into_iter().map(row));
    if surfaces.is_empty() {
        page.paragraph(
            "The published equations need a surface result, and no scored molecule has one. \
             Give results with xtalrho run --qc FOLDER, or make them with xtalrho dft.",
        );
        return Ok(());
    }
    page.paragraph("The published equations use these surface results:");
    page.table(&["level", "stated by", "geometry", "molecules"], &surfaces);
    let has_surface = |entry: &ScoredEntry| {
        Equation::ALL.iter().any(|&it| entry.predicted_g_cm3(DensityModel::Equation(it)).is_some())
    };
    let common = entries.by_model(|entry| entry.is_nitro && has_surface(entry));
    if !common.is_empty() {
        page.heading("On the nitro compounds that have a surface result");
        add_statistics(page, &common);
    }
    Ok(())
}

fn add_model(
    page: &mut Page,
    store: &Store,
    model: DensityModel,
    molecules: &[ScoredMolecule],
) -> Result<()> {
    page.heading(model.name());
    page.plots(figures::of_model(model, molecules).map(|named| named.1));

    let size = |molecule: &ScoredMolecule| molecule.density.error_percent().abs();
    let mut worst: Vec<_> = molecules.iter().collect();
    worst.sort_by(|a, b| size(b).total_cmp(&size(a)));
    worst.truncate(OUTLIERS);
    let (mut rows, mut drawings) = (Vec::new(), Vec::new());
    for molecule in worst {
        let first = store.listed_entries(&[molecule.entries[0].entry_id])?.pop();
        let first = first.context("the database has changed")?;
        rows.push(outlier(molecule, first.formula.unwrap_or_default()));
        let caption =
            format!("{}, {}%", first.identifier, signed(molecule.density.error_percent(), 1));
        drawings.push((first.smiles.unwrap_or_default(), caption));
    }
    let headers =
        ["worst outliers", "formula", "group", "measured, g/cm³", "predicted, g/cm³", ERROR_LABEL];
    page.table(&headers, &rows);
    page.molecules(drawings);
    Ok(())
}

fn outlier(
    ScoredMolecule { entries, subset, density, .. }: &ScoredMolecule,
    formula: String,
) -> Vec<String> {
    let mut identifiers: Vec<&str> = entries.iter().map(|entry| &*entry.identifier).collect();
    identifiers.dedup();
    let more = match identifiers.len().saturating_sub(IDENTIFIERS) {
        0 => String::new(),
        count => format!(" and {count} more"),
    };
    identifiers.truncate(IDENTIFIERS);
    vec![
        identifiers.join(", ") + &more,
        formula,
        subset.label().to_owned(),
        format!("{:.3}", density.measured),
        format!("{:.3}", density.predicted),
        signed(density.error_percent(), 1),
    ]
}
