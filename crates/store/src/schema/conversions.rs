//! The parts of migrations that SQL cannot do.

use std::path::Path;

use rusqlite::{OptionalExtension, Transaction};
use rusqlite_migration::HookResult;
use system::paths::{canonical, path_text};

use crate::conformers::{ATOM_BYTES, number_bytes};

/// Up to schema 3, every atom number had four bytes.
pub(super) fn narrow_bonds(transaction: &Transaction<'_>) -> HookResult {
    let mut wide = transaction.prepare("SELECT entry_id, length(atoms), bonds FROM conformers WHERE entry_id >= ?1 ORDER BY 1 LIMIT 1")?;
    let mut update = transaction.prepare("UPDATE conformers SET bonds = ?2 WHERE entry_id = ?1")?;
    let mut next_id = i64::MIN;
    while let Some(row) = wide.query_row([next_id], |row| row.try_into()).optional()? {
        let (entry_id, atoms_bytes, bonds): (i64, u32, Vec<u8>) = row;
        let kept = number_bytes(atoms_bytes as usize / ATOM_BYTES);
        let narrow = bonds.as_chunks::<4>().0.iter().flat_map(|number| &number[..kept]);
        update.execute((entry_id, narrow.copied().collect::<Vec<u8>>()))?;
        next_id = entry_id + 1;
    }
    Ok(())
}

/// Up to schema 7, an analysis was JSON: the bits of its two numbers, or its error.
///
/// Those of schema 3 have the exact volume in place of Multiwfn's. They are left out, and so computed again.
pub(super) fn unpack_analyses(transaction: &Transaction<'_>) -> HookResult {
    let mut old = transaction.prepare(
        "SELECT hash, outcome ->> '$.Bits[0]', outcome ->> '$.Bits[1]', outcome ->> '$.Err' FROM surface_analyses
         WHERE json_valid(outcome) AND outcome -> '$.Ok' IS NULL",
    )?;
    let mut insert =
        transaction.prepare("INSERT INTO wavefunction_surfaces VALUES (?1, ?2, ?3, ?4)")?;
    let rows: Vec<(String, _, _, Option<String>)> =
        old.query_map([], |row| row.try_into())?.collect::<Result<_, _>>()?;
    for (hash, volume_a3, nu_sigma2, problem) in rows {
        let number = |bits: Option<i64>| bits.map(|bits| f64::from_bits(bits as u64));
        insert.execute((hash, number(volume_a3), number(nu_sigma2), problem))?;
    }
    Ok(transaction.execute_batch("DROP TABLE surface_analyses")?)
}

/// Up to schema 3, all paths were absolute, and nothing recorded the folder that the database was in.
///
/// A file shows that folder by having its like under today's, if it is gone or lies beside a database too.
pub(super) fn record_folder(transaction: &Transaction<'_>) -> HookResult {
    let Some(database) = transaction.path().and_then(|path| canonical(Path::new(path)).ok()) else {
        return Ok(());
    };
    let (here, name) =
        database.parent().zip(database.file_name()).unwrap_or((&database, "".as_ref()));
    let mut files = transaction
        .prepare("SELECT path, size_bytes FROM crystal_files WHERE path LIKE '/%' LIMIT 50")?;
    let files: Vec<(String, i64)> =
        files.query_map([], |row| row.try_into())?.collect::<Result<_, _>>()?;
    let last = files.iter().find_map(|(file, size_bytes)| {
        let file = Path::new(file);
        file.ancestors().skip(1).find(|folder| {
            let copy =
                file.strip_prefix(folder).ok().and_then(|tail| here.join(tail).metadata().ok());
            copy.is_some_and(|copy| copy.len() as i64 == *size_bytes)
                && (!file.exists() || folder.join(name).is_file())
        })
    });
    // The slash sets it apart from today's folder, so that the next run makes the paths relative.
    let sql = "INSERT OR IGNORE INTO settings SELECT 'folder', ?1 || '/' FROM runs LIMIT 1";
    transaction.execute(sql, [path_text(last.unwrap_or(here))])?;
    Ok(())
}
