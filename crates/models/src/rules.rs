//! The cleaning rules: which crystals belong in the data set, and why the others do not.

mod chemistry;
mod conditions;
mod contents;
mod finding;
mod rule;
mod settings;
mod shape;
mod sites;
#[cfg(test)]
mod tests;
mod voids;

pub(crate) use chemistry::ORGANOMETALLIC;
pub use chemistry::{LACKING_HYDROGEN, Makeup};
pub use conditions::Measured;
pub(crate) use conditions::temperature_k;
use finding::Finding;
pub use finding::Span;
pub use rule::{Outcome, Rule, Verdict};
pub use settings::{Override, RuleSettings, Scope};

use std::ops::RangeInclusive;

use chem::crystal::{Crystal, Packing, Unusable};
use chemistry::Chemistry;

/// What the widest scope allows.
const ANY_SCOPE: RangeInclusive<f64> = 0.0..=f64::MAX;

/// The verdicts on one crystal.
#[derive(Clone, Debug)]
pub struct Judgement {
    /// One for each of [`Rule::ALL`].
    pub verdicts: [Verdict; Rule::ALL.len()],
    /// For each rule whose outcome depends on a limit or the scope, the range of values compared with it.
    pub spans: [Option<Span>; Rule::ALL.len()],
    /// The temperature and pressure, as facts.
    pub measured: Measured,
    /// What the crystal is made of, if its molecules are known. It depends on no limit or scope.
    pub makeup: Option<Makeup>,
}

impl Judgement {
    /// Applies every rule. `packing` is what [`Crystal::pack`] gave.
    ///
    /// Of the settings, only the overrides may affect anything but the outcomes that have a span.
    pub fn of(
        crystal: &Crystal<'_>,
        packing: Result<&Packing, &Unusable>,
        settings: &RuleSettings,
    ) -> Self {
        let set = |rule| settings.override_of(crystal.identifier, rule);
        let overruled = |rule, found: Verdict| match set(rule) {
            Some(set) => set.applied_to(found.into()),
            None => found,
        };
        let limited = |rule, found: Finding| match set(rule) {
            Some(set) => set.applied_to(found).into(),
            None => found,
        };
        let elements = limited(Rule::Elements, contents::elements(crystal));
        let disorder = overruled(Rule::Disorder, sites::disorder(crystal, packing.ok()));
        let chemistry = Chemistry::new(crystal, packing.ok(), disorder.passes());
        let hydrogens = overruled(Rule::Hydrogens, chemistry.hydrogens());
        let ionic = chemistry.ionic(&hydrogens);
        let radical = overruled(Rule::Radical, chemistry.radical(&hydrogens));
        let is_doubted = |rule: Rule| {
            rule.judges_soundness() && set(rule).is_some_and(|set| set.outcome != Outcome::Pass)
        };
        let are_whole = elements.outcome(&ANY_SCOPE) == Outcome::Pass
            && hydrogens.passes()
            && radical.passes()
            && !Rule::ALL.into_iter().any(is_doubted);
        let (multi_component, makeup) = chemistry.multi_component(&hydrogens, are_whole);
        let voids = voids::voids(crystal, packing.ok(), hydrogens.passes());
        let polymer = sites::polymer(crystal, packing.ok(), disorder.passes());
        let temperature = conditions::temperature(&crystal.conditions);
        let pressure = conditions::pressure(&crystal.conditions);
        let measured = Measured::new(
            temperature_k(&crystal.conditions),
            (&temperature, set(Rule::Temperature).map(|set| set.outcome)),
            (&pressure, set(Rule::Pressure).map(|set| set.outcome)),
        );
        let consistency = contents::consistency(crystal, packing);
        let nitro = sites::nitro(packing.ok(), chemistry.is_clear());
        let findings = [
            (Rule::Elements, elements),
            (Rule::Temperature, limited(Rule::Temperature, temperature)),
            (Rule::Pressure, limited(Rule::Pressure, pressure)),
            (Rule::Disorder, disorder.into()),
            (Rule::Polymer, overruled(Rule::Polymer, polymer).into()),
            (Rule::Ionic, limited(Rule::Ionic, ionic)),
            (Rule::MultiComponent, limited(Rule::MultiComponent, multi_component)),
            (Rule::Hydrogens, hydrogens.into()),
            (Rule::Radical, radical.into()),
            (Rule::Voids, limited(Rule::Voids, voids)),
            (Rule::Consistency, limited(Rule::Consistency, consistency)),
            (Rule::Nitro, limited(Rule::Nitro, nitro.into())),
            (Rule::RFactor, limited(Rule::RFactor, conditions::r_factor(&crystal.publication))),
        ];
        let mut spans = [None; Rule::ALL.len()];
        let verdicts = findings.map(|(rule, finding)| {
            let outcome = finding.outcome(&settings.allowed(rule));
            let (span, detail) = finding.into_parts();
            spans[rule as usize] = span;
            Verdict { outcome, detail }
        });
        Self { verdicts, spans, measured, makeup }
    }

    pub fn verdict(&self, rule: Rule) -> &Verdict {
        &self.verdicts[rule as usize]
    }

    /// The rule that keeps the entry out of the data set under these settings, if any.
    pub fn rejected_by(&self, settings: &RuleSettings) -> Option<Rule> {
        settings.rejected_by(|rule| self.outcome_in(rule, &settings.allowed(rule)))
    }

    fn outcome_in(&self, rule: Rule, allowed: &RangeInclusive<f64>) -> Outcome {
        self.spans[rule as usize].map_or(self.verdict(rule).outcome, |span| span.against(allowed))
    }

    /// For a crystal whose molecules are not known, the rule that says why.
    pub fn flaw(&self) -> Option<Rule> {
        let outcome_of = |rule| self.outcome_in(rule, &ANY_SCOPE);
        Rule::first_against(outcome_of, |rule, _| rule.judges_soundness())
    }
}
