//! Statistics in which each form counts once, however many entries it has.

use std::collections::BTreeMap;

use crate::fitting::mean;

/// The mean of the forms' means. Each value comes with its form.
pub fn mean_over_forms<F: Ord>(values: impl IntoIterator<Item = (F, f64)>) -> Option<f64> {
    mean(by_form(values).into_values().filter_map(mean))
}

fn by_form<F: Ord>(values: impl IntoIterator<Item = (F, f64)>) -> BTreeMap<F, Vec<f64>> {
    let mut forms = BTreeMap::<_, Vec<f64>>::new();
    values.into_iter().for_each(|(form, value)| forms.entry(form).or_default().push(value));
    forms
}

/// How far densities lie apart that no model of the molecule alone can tell apart.
#[derive(Default)]
pub struct Scatter {
    /// The variance of the entries of each form that has several, in %^2.
    pub within_forms: Vec<f64>,
    /// The variance of the forms' means in each substance that has several, in %^2.
    pub between_forms: Vec<f64>,
}

impl Scatter {
    /// Adds the densities of one substance, each with its form.
    pub fn add<F: Ord>(&mut self, densities: impl IntoIterator<Item = (F, f64)>) {
        let forms = by_form(densities);
        self.within_forms.extend(forms.values().filter_map(|form| relative_variance(form)));
        let means = Vec::from_iter(forms.into_values().filter_map(mean));
        self.between_forms.extend(relative_variance(&means));
    }
}

/// The sample variance, in %^2 of the mean.
fn relative_variance(values: &[f64]) -> Option<f64> {
    let middle = mean(values.iter().copied())?;
    let sum: f64 = values.iter().map(|value| (100.0 * (value / middle - 1.0)).powi(2)).sum();
    (values.len() > 1).then(|| sum / (values.len() - 1) as f64)
}
