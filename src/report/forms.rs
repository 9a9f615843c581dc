//! The scatter between redeterminations and between polymorphs.

use models::fitting::mean;
use models::forms::Scatter;
use store::ScoredEntry;

use super::Page;
use super::scores::CountedEntries;

pub(super) fn add_scatter(page: &mut Page, entries: &CountedEntries<'_>) {
    let mut scatter = Scatter::default();
    for substance in entries.substances() {
        let of_form =
            |it: &&ScoredEntry| Some((it.form?, it.measured_g_cm3 / it.isotope_mass_ratio));
        scatter.add(substance.iter().filter_map(of_form));
    }
    let row = |(between, groups, variances): (&str, &str, Vec<f64>)| {
        let variance = mean(variances.iter().copied())?;
        Some(vec![
            between.to_owned(),
            groups.to_owned(),
            variances.len().to_string(),
            format!("{:.2}", variance.sqrt()),
            format!("{variance:.2}"),
        ])
    };
    let kinds = [
        ("redeterminations", "forms with several entries", scatter.within_forms),
        ("polymorphs", "substances with several forms", scatter.between_forms),
    ];
    let rows = Vec::from_iter(kinds.into_iter().filter_map(row));
    if !rows.is_empty() {
        page.heading("Scatter of the measurements");
        page.paragraph(
            "A model that sees only the molecule gives all its crystals one density. On single crystals of these \
             substances, its MSE therefore cannot be expected below these variances. They are of the scored \
             densities at 298 K and natural isotopes, and each form or substance counts once.",
        );
        page.table(&["between", "in", "count", "standard deviation, %", "variance, %²"], &rows);
    }
}
