//! The project's crystals that are most like a molecule.

use std::num::NonZeroUsize;

use anyhow::{Result, ensure};
use chem::substance::Substance;
use models::density::graph::EnvironmentCounts;
use models::fitting::error_percent;
use models::notes::joined;
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use store::{ListedEntry, Store};

use crate::config::Config;
use crate::inputs::{self, Form, Source};
use crate::isomers::stored_substance;
use crate::table::{Cell, ResultTable};

/// Few enough that a run waits only for hundredths of a second.
const ENTRIES_IN_A_BATCH: i64 = 8192;

const COLUMNS: [&str; 15] = [
    "name",
    "identifier",
    "similarity",
    "formula",
    "measured_g_cm3",
    "temperature_k",
    "measured_298k_g_cm3",
    "graph_g_cm3",
    "error_298k_percent",
    "graph_seen",
    "entries",
    "smiles",
    "entry_id",
    "note",
    "problem",
];

/// The molecule key and the environments of each substance that has a crystal to compare with.
pub struct MeasuredSubstances(Vec<(String, EnvironmentCounts)>);

/// The substances that are most like one, in order.
pub struct Ranking<'a> {
    graph_key: String,
    count: usize,
    /// Each similarity and molecule key. All that have the similarity 1 are here, even beyond `count`.
    keys: Vec<(f32, &'a str)>,
}

/// The entry that stands for a similar substance.
pub struct SimilarCrystal {
    pub similarity: f32,
    pub entry: ListedEntry,
    /// How many entries it was chosen from.
    pub entry_count: usize,
    /// Whether it is the substance that was asked about, or a stereoisomer.
    is_same: bool,
}

impl MeasuredSubstances {
    pub fn read(store: &Store) -> Result<Self> {
        let (mut all, mut known, mut last_id) = (Vec::new(), FxHashSet::default(), 0);
        loop {
            let mut batch = store.trusted_entries(last_id, ENTRIES_IN_A_BATCH)?;
            let Some(last) = batch.last() else { return Ok(Self(all)) };
            last_id = last.0;
            batch.retain(|(_, key, _)| known.insert(key.clone()));
            all.par_extend(batch.into_par_iter().filter_map(|(_, key, smiles)| {
                Some((key, EnvironmentCounts::of(&stored_substance(&smiles).ok()?).ok()?))
            }));
        }
    }

    /// The `count` that are most like `substance`. One that shares nothing with it is left out.
    pub fn rank(&self, substance: &Substance, count: usize) -> Result<Ranking<'_>> {
        let wanted = EnvironmentCounts::of(substance)?;
        let all = self.0.iter().map(|(key, counts)| (wanted.similarity(counts), key.as_str()));
        let mut keys = Vec::from_iter(all.filter(|it| it.0 > 0.0));
        let order = |a: &(f32, &str), b: &(f32, &str)| b.0.total_cmp(&a.0).then(a.1.cmp(b.1));
        let kept = count.max(keys.iter().filter(|it| it.0 >= 1.0).count());
        if kept < keys.len() {
            keys.select_nth_unstable_by(kept, order);
            keys = keys[..kept].to_vec();
        }
        keys.sort_unstable_by(order);
        Ok(Ranking { graph_key: substance.graph_key()?, count, keys })
    }
}

impl Ranking<'_> {
    /// An entry of each. Isomers can have the same environments, so the substance itself is put first.
    pub fn crystals(&self, store: &Store) -> Result<Vec<SimilarCrystal>> {
        let mut crystals = Vec::new();
        for &(similarity, key) in &self.keys {
            let entry_ids = store.trusted_entries_of(key)?;
            let is_same = store.has_graph_key(key, &self.graph_key)?;
            for entry in store.listed_entries(entry_ids.get(..1).unwrap_or_default())? {
                let entry_count = entry_ids.len();
                crystals.push(SimilarCrystal { similarity, entry, entry_count, is_same });
            }
        }
        crystals.sort_by_key(|crystal| !crystal.is_same);
        crystals.truncate(self.count);
        Ok(crystals)
    }
}

impl SimilarCrystal {
    /// What the numbers do not show.
    pub fn note(&self) -> Option<String> {
        let same = self.is_same.then(|| "the same substance, or a stereoisomer".to_owned());
        let rejected = self.entry.rejected_by.as_ref().map(|rule| format!("rejected by {rule}"));
        joined(same.into_iter().chain(rejected))
    }

    fn cells(&self, name: &str) -> Vec<Cell> {
        let entry = &self.entry;
        let error = entry.graph_g_cm3.zip(entry.measured_298k_g_cm3);
        vec![
            name.into(),
            entry.identifier.as_str().into(),
            Cell::fixed(f64::from(self.similarity), 3),
            entry.formula.as_deref().into(),
            Cell::fixed(entry.measured_g_cm3, 4),
            Cell::fixed(entry.temperature_k, 1),
            Cell::fixed(entry.measured_298k_g_cm3, 4),
            Cell::fixed(entry.graph_g_cm3, 4),
            Cell::fixed(error.map(|(predicted, measured)| error_percent(predicted, measured)), 2),
            entry.graph_g_cm3.map(|_| entry.is_seen).into(),
            self.entry_count.into(),
            entry.smiles.as_deref().into(),
            entry.entry_id.into(),
            self.note().into(),
            Cell::Empty,
        ]
    }
}

/// The rows of `similar`: up to `count` for each molecule, or one with its problem.
pub fn table(sources: &[Source], count: NonZeroUsize, config: &Config) -> Result<ResultTable> {
    inputs::crystals::check_overrides(sources.iter().filter_map(Source::path), config)?;
    let store = Store::open_read_only(&config.database)?;
    let measured = MeasuredSubstances::read(&store)?;
    ensure!(
        !measured.0.is_empty(),
        "{} has no crystal to compare with; `xtalrho run FOLDER` adds some",
        config.database.display()
    );
    let rankings = inputs::map(sources, &config.rules, |input| {
        let input = input.in_form(Form::default());
        let rank = |it: Substance| measured.rank(&it, count.get()).map_err(|it| it.to_string());
        (input.name, input.substance.and_then(rank))
    });
    let mut rows = Vec::new();
    for (name, ranking) in rankings {
        let (note, problem) = match ranking.map(|ranking| ranking.crystals(&store)) {
            Ok(crystals) => match &crystals?[..] {
                [] => (Some("no crystal has an atom of the same kind"), None),
                crystals => {
                    rows.extend(crystals.iter().map(|crystal| crystal.cells(&name)));
                    continue;
                }
            },
            Err(cause) => (None, Some(cause)),
        };
        let mut cells = vec![Cell::from(name)];
        cells.resize(COLUMNS.len() - 2, Cell::Empty);
        cells.extend([note.into(), problem.into()]);
        rows.push(cells);
    }
    let mut table = ResultTable::new(&COLUMNS, rows);
    if table.refused_count() == 0 {
        table.idle_columns.push(COLUMNS.len() - 1);
    }
    Ok(table)
}
