//! What `status` and `explain` say: one fact a row, in sections.

mod terms;

use anyhow::{Result, ensure};
use formats::cell::Cell;
use models::decimals::signed;
use models::inspection::{Inspection, WarningKind};
use models::notes::joined;
use models::rules::{Outcome, RuleSettings};
use store::{
    Columns, ENERGY_MODELS, EntryDensity, NoSuchEntry, PathKind, Run, Store, SurfaceRow, Value,
};

use crate::candidates;
use crate::config::Config;
use crate::funnel::Funnel;
use crate::project::{self, flags};
use crate::stored_crystals::{inspect_entry, is_read_quickly};
use crate::table::{ResultTable, cell_of};

/// More entries of one name than this get a line each, and only the first few.
const MOST_IN_FULL: usize = 5;
const MOST_LISTED: usize = 20;

/// Its section, and its item, value and detail.
pub type Fact = (&'static str, [Cell; 3]);

fn fact(
    section: &'static str,
    item: impl Into<Cell>,
    value: impl Into<Cell>,
    detail: impl Into<Cell>,
) -> Fact {
    (section, [item.into(), value.into(), detail.into()])
}

fn count(section: &'static str, item: impl Into<Cell>, count: i64) -> Fact {
    fact(section, item, count, Cell::Empty)
}

/// The parts that are there, with `gap` between them.
pub fn listed<T: AsRef<str>>(parts: impl IntoIterator<Item = Option<T>>, gap: &str) -> String {
    Vec::from_iter(parts.into_iter().flatten().map(|part| part.as_ref().to_owned())).join(gap)
}

/// Each column under its name. Text goes last, where it widens no other row.
fn of_columns(section: &'static str, columns: Columns) -> impl Iterator<Item = Fact> {
    columns.into_iter().map(move |(name, value)| match value {
        Value::Text(text) => fact(section, name, Cell::Empty, text),
        number => fact(section, name, cell_of(number), Cell::Empty),
    })
}

fn table(facts: Vec<Fact>) -> ResultTable {
    let rows = facts
        .into_iter()
        .map(|(section, cells)| [section.into()].into_iter().chain(cells).collect());
    ResultTable::new(&["section", "item", "value", "detail"], rows)
}

/// Where the database stands, and each setting that is not the default, with where it comes from.
pub fn status(store: &Store, config: &Config) -> Result<ResultTable> {
    let (funnel, totals) = (Funnel::of(store)?, store.totals()?);
    let steps = funnel.lines().iter().cloned();
    let mut facts = Vec::from_iter(
        steps.map(|line| fact("funnel", line.name, line.removed.unwrap_or(line.left), line.advice)),
    );
    let paths = |section, kind| {
        let paths = store.followed_paths(kind)?.into_iter();
        anyhow::Ok(paths.map(move |(path, _)| fact(section, "path", Cell::Empty, path)))
    };
    facts.push(count("molecules", "sound", totals.substances));
    facts.push(count("molecules", "with a surface", totals.with_surface));
    if flags::packing(config).value(store)? {
        let (analysed, refused, left) = store.packing_counts()?;
        facts.push(count("packing", "analysed", analysed));
        let kinds = [("past the limits", refused), ("still to analyse", left)].into_iter();
        facts.extend(kinds.filter(|kind| kind.1 > 0).map(|(kind, n)| count("packing", kind, n)));
    }
    let (all, refused) = store.candidate_counts()?;
    let kinds = [("predicted", all - refused), ("refused", refused)].into_iter();
    facts.extend(kinds.filter(|kind| kind.1 > 0).map(|(kind, n)| count("candidates", kind, n)));
    facts.extend(paths("candidates", PathKind::Candidates)?);
    let counts = |section, all: Vec<(String, i64)>| {
        all.into_iter().map(move |(item, n)| count(section, item, n))
    };
    facts.extend(counts("qc files", store.qc_status_counts()?));
    facts.extend(paths("qc files", PathKind::Qc)?);
    facts.extend(counts("dft jobs", store.job_state_counts()?));
    facts.push(count("sources", "files", totals.files));
    if totals.unfinished_files > 0 {
        facts.push(count("sources", "files to read again", totals.unfinished_files));
    }
    facts.extend(paths("sources", PathKind::Crystals)?);
    if let Some(Run { run_id, started_at, changes }) = store.last_run()? {
        let state = if changes.is_some() { "finished" } else { "unfinished" };
        let changes = changes.map(|changes| format!(": {changes}")).unwrap_or_default();
        facts.push(fact("last run", state, run_id, format!("started {started_at}{changes}")));
    }
    for (key, detail) in settings(store, config)? {
        facts.push(fact("settings", key, Cell::Empty, detail));
    }
    Ok(table(facts))
}

fn settings(store: &Store, config: &Config) -> Result<Vec<(String, String)>> {
    let holding = [flags::scope(config).in_words(store)?, flags::packing(config).in_words(store)?];
    let holding = Vec::from_iter(holding.into_iter().flatten());
    let mut rows = Vec::from_iter(
        holding.iter().filter_map(|(key, words)| Some((key.to_string(), words.clone()?))),
    );
    if let Some(file) = &config.file {
        let is_from_file = |key: &str| holding.iter().all(|flag| flag.0 != key);
        let changes = config.changes().into_iter().filter(|(key, _)| is_from_file(key));
        rows.extend(changes.map(|(key, value)| (key, format!("{value}, from {}", file.display()))));
    }
    let rules = RuleSettings { scope: flags::scope(config).value(store)?, ..config.rules.clone() };
    let last = project::last_rules(store)?;
    if last.is_some_and(|last| last.with_explicit_limits() != rules.with_explicit_limits()) {
        let detail = "the rules have changed since the last run";
        rows.push(("not yet applied".to_owned(), detail.to_owned()));
    }
    Ok(rows)
}

/// Everything known about the entries and candidates that `id` names.
pub fn explanation(store: &Store, id: &str, config: &Config) -> Result<ResultTable> {
    let candidate_ids = candidates::find(store, id)?;
    let entry_ids = match store.find_entries(id) {
        Err(error) if error.is::<NoSuchEntry>() && !candidate_ids.is_empty() => Vec::new(),
        found => found?,
    };
    let count = entry_ids.len() + candidate_ids.len();
    let all: Result<Vec<_>> = if count > MOST_IN_FULL {
        log::info!(
            "{count} entries match; give one's entry_id, molecule key or file to see it in full"
        );
        let names = ["identifier", "entry_id", "status", "formula", "path"];
        let entry = |&id| Ok(brief("entry_id", names, store.entry_columns(id)?));
        let names = ["name", "molecule_key", "formula", "problem", "path"];
        let candidate = |&id| Ok(brief("candidate", names, store.candidate_columns(id)?));
        let lines = entry_ids.iter().map(entry).chain(candidate_ids.iter().map(candidate));
        lines.take(MOST_LISTED).collect()
    } else {
        let entries = entry_ids
            .iter()
            .map(|&id| Ok([of_entry(store, id)?, warnings(store, id, config)].concat()));
        entries.chain(candidate_ids.iter().map(|&id| of_candidate(store, id))).collect()
    };
    Ok(table(all?.concat()))
}

/// What `inspect` warns of in an entry, if its file can be read at once.
fn warnings(store: &Store, entry_id: i64, config: &Config) -> Vec<Fact> {
    let found = || {
        let is_quick = store.listed_entries(&[entry_id])?.iter().all(is_read_quickly);
        ensure!(is_quick, "its file is large; the viewer shows them");
        inspect_entry(store, entry_id, &config.models.predictor()?)
    };
    let row = |item: &str, detail: String| fact("warnings", item, Cell::Empty, detail);
    match found() {
        Ok(Inspection { warnings, not_checked, .. }) => {
            let none =
                warnings.is_empty().then(|| fact("warnings", "none", Cell::Empty, Cell::Empty));
            let rest = joined(not_checked).map(|note| row("not_checked", note));
            let each = warnings.into_iter().map(|warning| row(warning.kind.name(), warning.text));
            each.chain(none).chain(rest).collect()
        }
        Err(error) => vec![row(WarningKind::Unchecked.name(), format!("{error:#}"))],
    }
}

fn cell_in(columns: &Columns, name: &str) -> Option<Cell> {
    columns.iter().find(|column| column.0 == name).map(|column| cell_of(column.1.clone()))
}

/// One line that tells an entry or candidate from others of its name.
fn brief(section: &'static str, names: [&str; 5], columns: Columns) -> Vec<Fact> {
    let [item, value, details @ ..] = names.map(|name| cell_in(&columns, name));
    let details = details.iter().map(|cell| cell.as_ref().map(Cell::text));
    vec![fact(section, item, value, listed(details, ", "))]
}

/// All that is known of an entry.
pub fn of_entry(store: &Store, entry_id: i64) -> Result<Vec<Fact>> {
    let columns = store.entry_columns(entry_id)?;
    let of_molecule = of_molecule(store, &columns, Some(entry_id))?;
    let mut facts = Vec::from_iter(of_columns("entry", columns));
    let rules = project::last_rules(store)?.unwrap_or_default();
    for (rule, outcome, mut detail) in store.verdicts(entry_id)? {
        if outcome != Outcome::Pass && store.findings(entry_id)?.spans[rule as usize].is_some() {
            detail.extend(rules.limit_text(rule).map(|limit| format!(" (limit: {limit})")));
        }
        detail.extend((!rules.enforce.contains(&rule)).then_some(" (not enforced)"));
        facts.push(fact("verdicts", rule.name(), outcome.name(), detail));
    }
    facts.extend(of_columns("descriptors", store.descriptor_columns(entry_id)?));
    facts.extend(of_columns("packing", store.packing_columns(entry_id)?));
    for bond in store.hydrogen_bonds(entry_id)? {
        let atoms = format!("{}-{}...{}", bond.donor, bond.hydrogen, bond.acceptor);
        let within = if bond.intramolecular == Some(true) { ", intramolecular" } else { "" };
        let detail =
            format!("{:.0} degrees, acceptor at {}{within}", bond.angle_deg, bond.symmetry);
        facts.push(fact("hydrogen bonds", atoms, format!("{:.3} A", bond.distance_a), detail));
    }
    if let components @ [_, _, ..] = &store.entry_components(entry_id)?[..] {
        facts.extend(components.iter().map(|(formula, charge, count, smiles)| {
            let charge = if *charge == 0 { String::new() } else { format!("({charge:+})") };
            fact("components", format!("{formula}{charge}"), *count, smiles.as_str())
        }));
    }
    for density in store.entry_densities(entry_id)? {
        let interval =
            density.interval_g_cm3.map(|[low, high]| format!("90% within {low:.3} to {high:.3}"));
        let at_298k =
            density.error_298k_percent.map(|error| format!("error {}% at 298 K", signed(error, 1)));
        let error =
            density.error_percent.map(|error| format!("error {}%", signed(error, 1))).or(at_298k);
        let [surface, doubt] = surface_and_doubt(&density);
        let detail = listed([surface, interval, error, doubt], "; ");
        facts.push(fact("density_g_cm3", density.model, Cell::Real(density.g_cm3), detail));
    }
    Ok([facts, terms::of(store, store.entry_equations(entry_id)?)?, of_molecule].concat())
}

/// Which surface a density is from, and how it is in doubt.
pub fn surface_and_doubt(density: &EntryDensity) -> [Option<String>; 2] {
    let surface = density
        .level_and_geometry
        .as_ref()
        .map(|(level, geometry)| format!("{level}, {geometry} geometry"));
    let doubt = || listed([Some("outside the model's domain"), density.note.as_deref()], ": ");
    [surface, (!density.is_in_domain).then(doubt)]
}

/// All that is known of a candidate.
pub fn of_candidate(store: &Store, candidate_id: i64) -> Result<Vec<Fact>> {
    let columns = store.candidate_columns(candidate_id)?;
    let of_molecule = of_molecule(store, &columns, None)?;
    let terms = terms::of(store, store.candidate_equations(candidate_id)?)?;
    Ok(of_columns("candidate", columns).chain(terms).chain(of_molecule).collect())
}

/// The forms of a substance, each by its best entry, unless the entry in hand is all there is.
fn forms(store: &Store, key: &str, own_entry: Option<i64>) -> Result<Vec<Fact>> {
    let forms = store.forms_of(key)?;
    if own_entry.is_some() && matches!(&forms[..], [only] if only.entries == 1) {
        return Ok(Vec::new());
    }
    let (own_form, original) =
        own_entry.map(|id| store.form_of(id)).transpose()?.unwrap_or_default();
    let mut facts = Vec::new();
    for (number, form) in (1..).zip(&forms) {
        let is_own = own_form.as_ref() == Some(&form.form_id);
        if number > MOST_LISTED && !is_own {
            continue;
        }
        let parts = [
            form.space_group.clone(),
            Some(format!("best {}", form.identifier)),
            form.temperature_k.map(|kelvin| format!("{kelvin:.0} K")),
            (form.entries > 1).then(|| format!("entries: {}", form.entries)),
            (form.duplicates > 0).then(|| format!("duplicates: {}", form.duplicates)),
            is_own.then(|| "this entry's form".to_owned()),
        ];
        let density = format!("{:.3} g/cm3", form.density_g_cm3);
        facts.push(fact("forms", format!("form {number}"), density, listed(parts, ", ")));
    }
    if forms.len() > MOST_LISTED {
        facts.push(count("forms", "in all", forms.len() as i64));
    }
    if let Some(entry_id) = original {
        let detail = format!("{}, entry {entry_id}", store.entry_label(entry_id)?.0);
        facts.push(fact("forms", "duplicate of", Cell::Empty, detail));
    }
    Ok(facts)
}

fn of_molecule(store: &Store, columns: &Columns, own_entry: Option<i64>) -> Result<Vec<Fact>> {
    let Some(key) = cell_in(columns, "molecule_key") else { return Ok(Vec::new()) };
    let mut facts = forms(store, &key.text(), own_entry)?;
    let key = store.computed_key(&key.text())?;
    for surface in store.surfaces_of(&key)? {
        let SurfaceRow { level, geometry, source, volume_a3, nu_sigma2, .. } = surface;
        let assumed = if surface.is_level_assumed { "no file states its level, " } else { "" };
        let values = format!("V_m {volume_a3:.2} A^3, nu sigma^2 {nu_sigma2:.2}");
        facts.push(fact("surfaces", level, geometry, format!("{values}, {assumed}from {source}")));
    }
    for (job, state, cause) in store.jobs_of(&key)? {
        facts.push(fact("dft jobs", job, state, cause));
    }
    if let Some(([gap_ev, ea_ev, ip_ev], note)) = store.energies_of(&key, ENERGY_MODELS[0])? {
        let detail = listed([Some(format!("EA {ea_ev:.2} eV, IP {ip_ev:.2} eV")), note], "; ");
        facts.push(fact("electronic", "gap_ev", Cell::Real(gap_ev), detail));
    }
    let others =
        store.entries_of(&key)?.into_iter().filter(|&id| Some(id) != own_entry).take(MOST_LISTED);
    for entry in store.listed_entries(&Vec::from_iter(others))? {
        let measured = entry.measured_g_cm3.map(Cell::Real);
        facts.push(fact("same molecule", entry.identifier, measured, entry.status));
    }
    Ok(facts)
}
