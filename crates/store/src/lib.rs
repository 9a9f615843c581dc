//! The SQLite database: its schema and all SQL, with a module for each topic. Rows go in and rows come out.

mod browse;
mod candidates;
mod conformers;
mod dft_jobs;
mod digests;
mod entries;
mod equations;
mod forms;
mod indexes;
mod isomers;
mod lookup;
mod measurements;
mod namesakes;
mod packing;
mod paths;
mod predictions;
mod project;
mod qc;
mod query;
mod rereading;
mod runs;
mod schema;
mod scored;
mod search;
mod similar;
mod sources;
mod substances;
mod summaries;
mod surfaces;
mod verdicts;
mod views;

use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::Duration;

use anyhow::{Result, ensure};
pub use rusqlite::Error as SqlError;
use rusqlite::TransactionBehavior::Immediate;
use rusqlite::config::DbConfig;
pub use rusqlite::types::Value;
use rusqlite::types::{FromSql, ToSql};
use rusqlite::{
    Connection, ErrorCode, OpenFlags, OptionalExtension, Params, Row, Transaction, params_from_iter,
};
use system::lock;

pub use browse::{CandidateName, CatalogueRow, EntryDensity, ListedCandidate, ListedEntry};
pub use candidates::{Candidate, CandidateSubstance, NoteTopic};
pub use dft_jobs::DftJobRow;
pub use digests::Digest;
pub use entries::{EntryRow, Origin};
pub use equations::EquationRow;
pub use forms::{FingerprintedEntry, ListedForm};
pub use lookup::{BlockAddress, NoSuchEntry, StoredMolecule};
pub use measurements::Measurement;
pub use namesakes::CrystalFigures;
pub use packing::PackedEntry;
pub use predictions::{DensityRow, EnergyRow, StoredModel, StoredSubstance, StoredSurface};
pub use project::{LastSettings, PathKind, PathOrigin};
pub use qc::{QcContents, QcOutcome, QcProblem, QcRecord};
pub use query::{Query, SHOWN_ROWS};
pub use rereading::StandingBlocks;
pub use runs::{Batches, Changes};
pub use scored::ScoredEntry;
pub use search::Searched;
pub use substances::SubstanceRow;
pub use summaries::{Columns, Run, StepCount, Totals};
pub use surfaces::SurfaceRow;
pub use verdicts::{Details, Findings};
pub use views::ENERGY_MODELS;
use views::Layout;

/// The columns of a row for [`Store::insert`], each as `name: value`, or as a variable of its name.
macro_rules! columns {
    ($($name:ident $(: $value:expr)?),* $(,)?) => {
        [$((stringify!($name), &columns!(@value $name $($value)?) as &dyn rusqlite::ToSql)),*]
    };
    (@value $name:ident) => { $name };
    (@value $name:ident $value:expr) => { $value };
}
use columns;

/// Makes a struct of a row. Each field comes from the column of its name, unless it is given as `name: value`.
macro_rules! from_row {
    ($row:ident => $type:ident { $($name:ident $(: $value:expr)?),* $(,)? }) => {
        |$row: &rusqlite::Row<'_>| Ok::<_, rusqlite::Error>($type { $($name: from_row!(@value $row $name $($value)?)),* })
    };
    (@value $row:ident $name:ident) => { $row.get(stringify!($name))? };
    (@value $row:ident $name:ident $value:expr) => { $value };
}
use from_row;

/// How long to wait for another program to let go of the database.
const BUSY_TIMEOUT: Duration = Duration::from_secs(30);

/// Enough to hold a transaction, so that readers are shut out only while it commits.
const CACHE_KIB: i64 = 64 * 1024;

/// Stands for this release in the `settings_hash` of what it has read, so that the next reads it again.
/// Every entry has it, so it takes three bytes only.
static READER: LazyLock<i64> =
    LazyLock::new(|| short_hash(blake3::hash(env!("CARGO_PKG_VERSION").as_bytes())) >> 40);

/// The part of a hash that fits an SQLite integer.
pub fn short_hash(hash: blake3::Hash) -> i64 {
    hash.as_bytes().first_chunk().map_or(0, |bytes| i64::from_le_bytes(*bytes))
}

/// What the database knows a block by, from the hash of its text and its file's name in an archive.
pub fn block_hash(content: blake3::Hash, member: &str) -> i64 {
    short_hash(blake3::keyed_hash(content.as_bytes(), member.as_bytes()))
}

/// The columns of a row, in their order.
trait Tuple: for<'a> TryFrom<&'a Row<'a>, Error = SqlError> {}
impl<T: for<'a> TryFrom<&'a Row<'a>, Error = SqlError>> Tuple for T {}

/// An open database.
pub struct Store {
    connection: Connection,
    path: PathBuf,
    /// The real folder of the file, which stored paths are relative to.
    folder: PathBuf,
    layout: Layout,
    _lock: Option<lock::Lock>,
}

impl Store {
    /// Opens or creates a database for writing. The error is a [`lock::Locked`] if another writer has it.
    ///
    /// The journal stays in SQLite's rollback mode, because WAL is unsafe on NFS and Lustre.
    pub fn open(path: &Path) -> Result<Self> {
        let open = || {
            let lock = lock::Lock::take(path)?;
            let mut connection =
                connect(path, OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_CREATE)?;
            let layout = schema::migrate(&mut connection)?;
            connection.pragma_update(None, "cache_size", -CACHE_KIB)?;
            let store = Self::new(connection, path, layout, Some(lock))?;
            store.restore_indexes().map(|()| store)
        };
        open().map_err(|error| cannot_open(path, error))
    }

    /// Opens an existing database for queries, which works while a run writes to it.
    pub fn open_read_only(path: &Path) -> Result<Self> {
        ensure!(
            path.exists(),
            "there is no database at {}; `xtalrho run FOLDER` makes one",
            path.display()
        );
        let open = || {
            // Only a connection that may write can roll back the journal of a killed run.
            let mut connection = connect(path, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
            let layout = match schema::current_layout(&connection)? {
                Some(layout) => layout,
                None => match Self::open(path) {
                    Err(error) if is_read_only(&error) => {
                        schema::migrate_copy(&mut connection, path)?
                    }
                    writer => writer?.layout,
                },
            };
            connection.pragma_update(None, "query_only", true)?;
            Self::new(connection, path, layout, None)
        };
        open().map_err(|error| cannot_open(path, error))
    }

    fn new(
        connection: Connection,
        path: &Path,
        layout: Layout,
        lock: Option<lock::Lock>,
    ) -> Result<Self> {
        let mut folder = system::paths::canonical(path)?;
        folder.pop();
        Ok(Self { connection, path: path.to_owned(), folder, layout, _lock: lock })
    }

    /// The database file.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Runs `work` in one transaction, which commits only if it succeeds. Within another, it is part of that.
    pub fn transaction<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        if !self.connection.is_autocommit() {
            return work();
        }
        let transaction = Transaction::new_unchecked(&self.connection, Immediate)?;
        let value = work()?;
        transaction.commit()?;
        Ok(value)
    }

    /// Runs `work` on one state of the database, without shutting out other readers.
    pub fn snapshot<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let _transaction = self.connection.unchecked_transaction()?;
        work()
    }

    /// Adds to an error of SQLite's what it means for the user.
    pub fn explain_failure(&self, error: anyhow::Error) -> anyhow::Error {
        let Some(cause) = sqlite_code(&error).and(cause_of(&error)) else { return error };
        let path = self.path.display();
        error.context(format!("cannot write {path}: {cause}. What was committed is safe, and the next run goes on from there"))
    }

    /// A value that an earlier run left in the `settings` table.
    pub fn setting(&self, name: &str) -> Result<Option<String>> {
        let sql = "SELECT value FROM settings WHERE name = ?1";
        self.first(sql, [name], |row| row.get(0))
    }

    /// Leaves a value in the `settings` table.
    pub fn set_setting(&self, name: &str, value: &str) -> Result<()> {
        self.write("INSERT OR REPLACE INTO settings VALUES (?1, ?2)", [name, value])
    }

    /// Runs `stage` in one transaction, unless it was last done with this fingerprint. It is given the last one.
    pub fn stage<T: Default>(
        &self,
        name: &str,
        fingerprint: &str,
        stage: impl FnOnce(Option<String>) -> Result<T>,
    ) -> Result<T> {
        match self.setting(name)? {
            Some(last) if last == fingerprint => Ok(T::default()),
            last => self.transaction(|| {
                let value = stage(last)?;
                self.set_setting(name, fingerprint).map(|()| value)
            }),
        }
    }

    /// Runs a statement, and gives the number of rows that it changed.
    fn execute(&self, sql: &str, params: impl Params) -> Result<usize> {
        Ok(self.connection.prepare_cached(sql)?.execute(params)?)
    }

    /// Runs a statement.
    fn write(&self, sql: &str, params: impl Params) -> Result<()> {
        self.execute(sql, params).map(drop)
    }

    /// Inserts a row of named values, and gives its rowid. `on_conflict` is SQLite's word for what to do then.
    fn insert(
        &self,
        on_conflict: &str,
        table: &str,
        columns: &[(&str, &dyn ToSql)],
    ) -> Result<i64> {
        let mut sql = String::with_capacity(24 * columns.len() + 64);
        sql.extend(["INSERT OR ", on_conflict, " INTO ", table, " ("]);
        columns.iter().for_each(|column| sql.extend(["\"", column.0, "\","]));
        sql.pop();
        sql.push_str(") VALUES (?");
        columns.iter().skip(1).for_each(|_| sql.push_str(",?"));
        sql.push(')');
        self.execute(&sql, params_from_iter(columns.iter().map(|column| column.1)))?;
        Ok(self.connection.last_insert_rowid())
    }

    /// Collects the rows of a query.
    fn rows<T, C: FromIterator<T>>(
        &self,
        sql: &str,
        params: impl Params,
        convert: impl FnMut(&Row) -> rusqlite::Result<T>,
    ) -> Result<C> {
        let mut statement = self.connection.prepare_cached(sql)?;
        Ok(statement.query_map(params, convert)?.collect::<Result<_, _>>()?)
    }

    /// Each row as a tuple.
    fn tuples<T: Tuple, C: FromIterator<T>>(&self, sql: &str, params: impl Params) -> Result<C> {
        self.rows(sql, params, |row| row.try_into())
    }

    /// The first column of each row.
    fn values<T: FromSql>(&self, sql: &str, params: impl Params) -> Result<Vec<T>> {
        self.rows(sql, params, |row| row.get(0))
    }

    /// The first row of a query, if it has one.
    fn first<T>(
        &self,
        sql: &str,
        params: impl Params,
        convert: fn(&Row) -> rusqlite::Result<T>,
    ) -> Result<Option<T>> {
        Ok(self.connection.prepare_cached(sql)?.query_row(params, convert).optional()?)
    }

    /// The one row of a query, as a tuple.
    fn row<T: Tuple>(&self, sql: &str, params: impl Params) -> Result<T> {
        Ok(self.connection.prepare_cached(sql)?.query_row(params, |row| row.try_into())?)
    }

    /// The one value of a query.
    fn value<T: FromSql>(&self, sql: &str, params: impl Params) -> Result<T> {
        Ok(self.row::<(T,)>(sql, params)?.0)
    }

    /// Whether a query has a row.
    fn exists(&self, sql: &str, params: impl Params) -> Result<bool> {
        Ok(self.connection.prepare_cached(sql)?.exists(params)?)
    }
}

fn sqlite_code(error: &anyhow::Error) -> Option<ErrorCode> {
    error.chain().find_map(|cause| cause.downcast_ref::<rusqlite::Error>()?.sqlite_error_code())
}

/// Whether another program has held the database for longer than we wait.
pub fn is_busy(error: &anyhow::Error) -> bool {
    sqlite_code(error) == Some(ErrorCode::DatabaseBusy)
}

fn is_read_only(error: &anyhow::Error) -> bool {
    use std::io::ErrorKind::{PermissionDenied, ReadOnlyFilesystem};
    let kind = error.downcast_ref().map(std::io::Error::kind);
    sqlite_code(error) == Some(ErrorCode::ReadOnly)
        || matches!(kind, Some(PermissionDenied | ReadOnlyFilesystem))
}

/// What an error of SQLite's or of the system's means for the user.
fn cause_of(error: &anyhow::Error) -> Option<&'static str> {
    match sqlite_code(error) {
        _ if is_read_only(error) => Some("it or its folder is read-only"),
        _ if is_busy(error) => {
            Some("another program has held it for too long, perhaps in an open transaction")
        }
        Some(ErrorCode::DiskFull | ErrorCode::SystemIoFailure) => {
            Some("the disk may be full or over its quota")
        }
        _ => None,
    }
}

fn cannot_open(path: &Path, error: anyhow::Error) -> anyhow::Error {
    let cause = cause_of(&error).map(|cause| format!(": {cause}")).unwrap_or_default();
    error.context(format!("cannot open {}{cause}", path.display()))
}

/// Stops SQLite from counting its memory, for which it takes a lock at every allocation.
///
/// # Safety
///
/// No other thread may be using SQLite.
pub unsafe fn stop_counting_memory() {
    // SAFETY: this option takes one int. Once SQLite is in use, the call is refused.
    unsafe { rusqlite::ffi::sqlite3_config(rusqlite::ffi::SQLITE_CONFIG_MEMSTATUS, 0) };
}

fn connect(path: &Path, flags: OpenFlags) -> Result<Connection> {
    // An absolute path is never taken for a URI or for `:memory:`.
    let path = system::paths::without_length_limit(path)?;
    let connection = Connection::open_with_flags(path, flags | OpenFlags::SQLITE_OPEN_NO_MUTEX)?;
    // Otherwise a statement that compares an indexed column with a parameter is planned anew for each value.
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
    connection.busy_timeout(BUSY_TIMEOUT)?;
    connection.set_prepared_statement_cache_capacity(128);
    search::add_matches(&connection)?;
    Ok(connection)
}
