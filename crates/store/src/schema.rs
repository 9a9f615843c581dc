//! The version of the schema, and bringing it up to date.

mod conversions;

use std::path::Path;
use std::sync::Once;
use std::time::Duration;

use anyhow::{Result, ensure};
use migrations::MIGRATIONS;
use rusqlite::backup::Backup;
use rusqlite::{Connection, ErrorCode, Transaction};
use rusqlite_migration::{HookError, M, Migrations};

use super::views::{Layout, Lists};

/// Marks the file as ours in SQLite's header: "Xrho".
const APPLICATION_ID: i32 = 0x5872_686f;

/// Rows are some hundreds of bytes long, which leaves a tenth of a page of the usual size empty.
const PAGE_BYTES: i32 = 8192;

/// Whether any release of xtalrho has written the file.
pub(super) fn is_ours(connection: &Connection) -> Result<bool> {
    match connection.query_row("PRAGMA application_id", [], |row| row.get::<_, i32>(0)) {
        Err(error) if error.sqlite_error_code() == Some(ErrorCode::NotADatabase) => Ok(false),
        id => Ok(id? == APPLICATION_ID),
    }
}

/// Whether all migrations are done. A database of a newer release or of another program is an error.
fn is_migrated(connection: &Connection) -> Result<bool> {
    let number = |sql| connection.query_row(sql, [], |row| row.get::<_, i64>(0));
    let version = number("PRAGMA user_version")?;
    let is_empty = version == 0 && number("SELECT count(*) FROM sqlite_schema")? == 0;
    ensure!(
        is_empty || is_ours(connection)?,
        "it is not an xtalrho database; it was left untouched"
    );
    let known = MIGRATIONS.len() as i64;
    ensure!(
        version <= known,
        "it was written by a newer xtalrho (schema {version}; this one knows up to {known}) and was left untouched"
    );
    Ok(version == known)
}

/// The layout, if the schema and the views are today's.
pub(super) fn current_layout(connection: &Connection) -> Result<Option<Layout>> {
    let _one_state = connection.unchecked_transaction()?;
    if is_migrated(connection)? { Layout::read(connection, &Lists::default()) } else { Ok(None) }
}

pub(super) fn migrate(connection: &mut Connection) -> Result<Layout> {
    if !is_migrated(connection)? {
        let is_new = !is_ours(connection)?;
        // Only a new file takes it.
        connection.pragma_update(None, "page_size", PAGE_BYTES)?;
        let step = |(version, sql)| {
            M::up_with_hook(sql, move |step: &Transaction| finish_step(step, version))
        };
        Migrations::new((1..).zip(MIGRATIONS.iter().copied()).map(step).collect())
            .to_latest(connection)?;
        if is_new {
            // The tables that later migrations drop would stay as empty pages.
            connection.execute_batch("VACUUM")?;
        }
    }
    if let Some(layout) = current_layout(connection)? {
        return Ok(layout);
    }
    let transaction = connection.transaction()?;
    let layout = Layout::renew(&transaction, &Lists::default())?;
    Ok(transaction.commit().map(|()| layout)?)
}

/// The last step makes the views too, so that no kill leaves a database without them.
fn finish_step(step: &Transaction<'_>, version: usize) -> Result<(), HookError> {
    match version {
        1 => step.pragma_update(None, "application_id", APPLICATION_ID)?,
        4 => conversions::narrow_bonds(step)?,
        8 => conversions::unpack_analyses(step).and_then(|()| conversions::record_folder(step))?,
        _ => {}
    }
    if version == MIGRATIONS.len() {
        Layout::renew(step, &Lists::default()).map_err(|error| match error.downcast() {
            Ok(error) => HookError::RusqliteError(error),
            Err(error) => HookError::Hook(error.to_string()),
        })?;
    }
    Ok(())
}

/// Swaps an earlier release's database that cannot be written for a temporary copy with today's schema.
pub(super) fn migrate_copy(connection: &mut Connection, path: &Path) -> Result<Layout> {
    static WARNING: Once = Once::new();
    WARNING.call_once(|| {
        log::warn!(
            "{} is from an earlier xtalrho and is read-only, so each command upgrades a temporary copy; \
             copy it to a folder of your own to upgrade it once",
            path.display()
        );
    });
    // With no name, SQLite makes a file that it deletes on closing.
    let mut copy = Connection::open("")?;
    let pause = Duration::from_millis(50);
    Backup::new(connection, &mut copy)?.run_to_completion(i32::MAX, pause, None)?;
    *connection = copy;
    migrate(connection)
}
