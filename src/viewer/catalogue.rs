//! What lists and plots need of every entry, in memory.
//!
//! No index serves a search for part of a name, and a scan of the table would hold up both the page and
//! a run. So the entries are read once, a batch at a time, and again when a page finds the database changed.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, SystemTime};

use anyhow::{Result, anyhow};
use chem::element::Element;
use models::rules::{Outcome, Rule};

use crate::funnel::Funnel;
use crate::search::Index;
use crate::terminal::Progress;
use store::{CatalogueRow, ScoredEntry, Searched, Store};

/// Few enough that a run waits only for hundredths of a second.
const IDS_IN_A_BATCH: i64 = 2048;

/// How long a page waits for a changed database to be read, before it shows the cached rows.
const RELOAD_WAIT: Duration = Duration::from_millis(100);

/// One entry. A number that it lacks is NaN.
pub struct EntrySummary {
    pub entry_id: i64,
    pub elements: ElementSet,
    pub temperature_k: f32,
    pub measured_g_cm3: f32,
    pub error_percent: f32,
    /// Of each of [`Rule::ALL`].
    pub outcomes: [Outcome; Rule::ALL.len()],
    /// Its place in [`EntryBatch::steps`].
    pub step: u8,
    /// Its place in [`EntryBatch::index`].
    pub place: u16,
}

/// A bit for each atomic number.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct ElementSet([u64; 2]);

impl ElementSet {
    pub fn insert(&mut self, element: Element) {
        self.0[usize::from(element.number() / 64)] |= 1 << (element.number() % 64);
    }

    pub fn includes(self, other: Self) -> bool {
        other.0[0] & !self.0[0] == 0 && other.0[1] & !self.0[1] == 0
    }

    fn of_formula(formula: &str) -> Self {
        let mut set = Self::default();
        let element = |symbol| Element::from_symbol(if symbol == "D" { "H" } else { symbol });
        symbols(formula).filter_map(element).for_each(|element| set.insert(element));
        set
    }
}

/// Each capital letter, with the small letter that may follow it.
pub fn symbols(formula: &str) -> impl Iterator<Item = &str> {
    let bytes = formula.as_bytes();
    (0..bytes.len()).filter(|&at| bytes[at].is_ascii_uppercase()).map(|at| {
        &formula[at..=at + usize::from(bytes.get(at + 1).is_some_and(u8::is_ascii_lowercase))]
    })
}

/// The entries of one range of ids.
#[derive(Default)]
pub struct EntryBatch {
    pub summaries: Vec<EntrySummary>,
    pub scored: Vec<ScoredEntry>,
    /// The lines of the funnel that occur here.
    pub steps: Vec<String>,
    pub index: Index,
}

impl EntryBatch {
    fn read(store: &Store, ids: &Range<i64>) -> Result<Self> {
        let mut batch = Self { scored: store.scored_entries_in(ids)?, ..Self::default() };
        store.catalogue_rows(ids, |row| batch.add(&row))?;
        batch.summaries.shrink_to_fit();
        batch.scored.shrink_to_fit();
        // A copy has no spare room.
        batch.index = batch.index.clone();
        Ok(batch)
    }

    fn add(&mut self, row: &CatalogueRow<'_>) {
        let Searched { id, formula, stated_formula, .. } = &row.searched;
        self.index.add(&row.searched);
        let step = self.steps.iter().position(|step| step == row.step).unwrap_or_else(|| {
            self.steps.push(row.step.to_owned());
            self.steps.len() - 1
        });
        let number = |value: Option<f64>| value.map_or(f32::NAN, |value| value as f32);
        self.summaries.push(EntrySummary {
            entry_id: *id,
            elements: ElementSet::of_formula(if formula.is_empty() {
                stated_formula
            } else {
                formula
            }),
            temperature_k: number(row.temperature_k),
            measured_g_cm3: number(row.measured_g_cm3),
            error_percent: number(row.error_percent),
            outcomes: row.outcomes,
            step: step as u8,
            place: self.summaries.len() as u16,
        });
    }

    /// In lower case.
    pub fn identifier(&self, summary: &EntrySummary) -> &str {
        self.index.identifier(summary.place.into())
    }
}

#[derive(Clone)]
pub struct Catalogue {
    pub funnel: Funnel,
    /// Whether the database has changed, and is still being read.
    pub is_stale: bool,
    /// By their first ids. They are replaced one by one, so that there are never two whole catalogues.
    batches: BTreeMap<i64, Arc<EntryBatch>>,
}

impl Catalogue {
    pub fn batches(&self) -> impl Iterator<Item = &EntryBatch> + Clone {
        self.batches.values().map(Arc::as_ref)
    }
}

/// Where to say that the catalogue is up to date, or why it can't be.
type Reply = Sender<Result<(), String>>;

/// A catalogue that is read again when its database changes.
pub struct LiveCatalogue {
    shared: Arc<Mutex<Catalogue>>,
    requests: Sender<Reply>,
}

impl LiveCatalogue {
    pub fn read(path: &Path) -> Result<Self> {
        let store = Store::open_read_only(path)?;
        let funnel = Funnel::of(&store)?;
        let progress = Some(Progress::start("entries", funnel.entries.unsigned_abs()));
        let shared =
            Arc::new(Mutex::new(Catalogue { funnel, is_stale: true, batches: BTreeMap::new() }));
        let reader = Reader {
            path: path.to_owned(),
            store,
            version: None,
            progress,
            shared: Arc::clone(&shared),
        };
        let (requests, waiting) = mpsc::channel();
        thread::Builder::new().spawn(move || reader.serve(&waiting))?;
        let live = Self { shared, requests };
        live.up_to_date().map(|_| live)
    }

    /// Returns the cached rows if the reload takes longer than [`RELOAD_WAIT`].
    pub fn current(&self) -> Result<Catalogue> {
        self.reloaded_within(RELOAD_WAIT)
    }

    /// Waits for the reload. A download has no place for a notice that it is out of date.
    pub fn up_to_date(&self) -> Result<Catalogue> {
        self.reloaded_within(Duration::MAX)
    }

    fn reloaded_within(&self, wait: Duration) -> Result<Catalogue> {
        let (reply, answer) = mpsc::channel();
        self.requests.send(reply)?;
        let outcome = answer.recv_timeout(wait).ok().transpose().map_err(|cause| anyhow!(cause))?;
        Ok(Catalogue { is_stale: outcome.is_none(), ..lock(&self.shared).clone() })
    }
}

/// The time of the file shows a database that was removed and made anew.
type Version = (i64, SystemTime);

fn version_of(store: &Store) -> Result<Version> {
    Ok((store.data_version()?, store.path().metadata()?.modified()?))
}

struct Reader {
    path: PathBuf,
    store: Store,
    /// What the catalogue was read from, once that has succeeded.
    version: Option<Version>,
    /// For the first reading, which the user waits for.
    progress: Option<Progress>,
    shared: Arc<Mutex<Catalogue>>,
}

impl Reader {
    fn serve(mut self, requests: &Receiver<Reply>) {
        while let Ok(first) = requests.recv() {
            let replies = Vec::from_iter([first].into_iter().chain(requests.try_iter()));
            let outcome = self.reload_if_changed().map_err(|error| format!("{error:#}"));
            if let Err(cause) = &outcome {
                log::warn!("{cause}");
            }
            // A request that timed out has dropped its receiver.
            replies.iter().for_each(|reply| drop(reply.send(outcome.clone())));
        }
    }

    fn reload_if_changed(&mut self) -> Result<()> {
        if version_of(&self.store).is_ok_and(|version| Some(version) == self.version) {
            return Ok(());
        }
        self.version = None;
        self.store = Store::open_read_only(&self.path)?;
        let version = version_of(&self.store)?;
        let funnel = Funnel::of(&self.store)?;
        lock(&self.shared).funnel = funnel;
        let progress = self.progress.take();
        read_batches(&self.store, &self.shared, |count| {
            progress.iter().for_each(|bar| bar.advance(count))
        })?;
        self.version = Some(version);
        Ok(())
    }
}

fn read_batches(store: &Store, shared: &Mutex<Catalogue>, count: impl Fn(u64)) -> Result<()> {
    let mut from = 0;
    while let Some(next) = store.next_entry_id(from)? {
        let start = next - next % IDS_IN_A_BATCH;
        let ids = start..start + IDS_IN_A_BATCH;
        let batch = EntryBatch::read(store, &ids)?;
        count(batch.summaries.len() as u64);
        let batches = &mut lock(shared).batches;
        batches.retain(|first, _| !(from..start).contains(first));
        batches.insert(start, Arc::new(batch));
        from = ids.end;
    }
    lock(shared).batches.retain(|&first, _| first < from);
    Ok(())
}

fn lock(shared: &Mutex<Catalogue>) -> MutexGuard<'_, Catalogue> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}
