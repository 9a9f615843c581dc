//! Reading the crystals of entries again from their files.

use std::io::{self, Read};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow};
use chem::crystal::Crystal;
use formats::archive::{Container, Members};
use formats::crystals::{Piece, has_shelx_name, pieces};
use models::inspection::{Inspection, WarningKind};
use models::predictor::Predictor;
use models::rules::{Outcome, Rule};
use pictures::{PackingScene, Scene, marked_svg, structure_svg};

use crate::project;
use store::{BlockAddress, ListedEntry, Store, block_hash};

/// To reach one entry takes a pass through its file, which up to this size nobody waits for.
const QUICK_FILE_BYTES: i64 = 32 << 20;

pub fn is_read_quickly(entry: &ListedEntry) -> bool {
    entry.file_bytes <= Some(QUICK_FILE_BYTES)
}

/// An entry's structural formula, or its atoms as they lie if `objections` mark some or its molecules are not known.
pub fn entry_svg(store: &Store, entry_id: i64, objections: &[(Rule, String)]) -> Result<String> {
    let smiles = store.entry_smiles(entry_id)?;
    let drawn =
        read_crystal(store, entry_id, |crystal| marked_svg(crystal, objections, smiles.as_deref()));
    match (drawn, smiles) {
        (Err(error), Some(smiles)) => {
            log::warn!("no atoms are marked, and no isotopes shown: {error:#}");
            structure_svg(&smiles)
        }
        (drawn, _) => drawn,
    }
}

/// An entry's atoms, marked by its stored verdicts, with the hydrogen bonds and voids of its cell.
pub fn packed_scene(store: &Store, entry_id: i64) -> Result<(Scene, PackingScene)> {
    let objections = store.objections(entry_id)?;
    read_crystal(store, entry_id, |crystal| {
        let scene = Scene::of(crystal, &objections)?;
        let packing = PackingScene::of(crystal, &scene).unwrap_or_default();
        Ok((scene, packing))
    })
}

/// What `inspect` finds in an entry, under the limits of the last run.
pub fn inspect_entry(store: &Store, entry_id: i64, predictor: &Predictor) -> Result<Inspection> {
    let (rules, verdicts) =
        (project::last_rules(store)?.unwrap_or_default(), store.verdicts(entry_id)?);
    let mut found =
        read_crystal(store, entry_id, |crystal| Ok(Inspection::of(crystal, &rules, predictor)))?;
    // The stored verdicts include the user's overrides.
    let has_passed = |rule: Rule| verdicts.iter().any(|it| it.0 == rule && it.1 == Outcome::Pass);
    let is_overruled = |kind| match kind {
        WarningKind::Rule(rule) => has_passed(rule),
        WarningKind::Valence => has_passed(Rule::Hydrogens) && has_passed(Rule::Radical),
        _ => false,
    };
    found.warnings.retain(|warning| !is_overruled(warning.kind));
    Ok(found)
}

fn read_crystal<T>(
    store: &Store,
    entry_id: i64,
    take: impl Fn(&Crystal<'_>) -> Result<T>,
) -> Result<T> {
    let found = read_crystals(store, &[entry_id], |_, crystal| take(crystal));
    found?.pop().context("there is no such entry")?
}

/// Why a pass through a file ends early.
#[derive(Debug, thiserror::Error)]
enum Stop {
    #[error("all blocks are found")]
    Done,
    #[error("no more blocks are wanted")]
    Declined,
    #[error(transparent)]
    File(#[from] io::Error),
}

/// What `take` makes of each entry's crystal, in the order of `entry_ids`.
pub fn read_crystals<T>(
    store: &Store,
    entry_ids: &[i64],
    take: impl Fn(i64, &Crystal<'_>) -> Result<T>,
) -> Result<Vec<Result<T>>> {
    let mut results = Vec::new();
    find_blocks(store, entry_ids, |index, block| {
        let found =
            block.and_then(|it| it.with_crystal(|crystal| take(entry_ids[index], crystal))?);
        results.push((index, found));
        true
    })?;
    results.sort_by_key(|result| result.0);
    Ok(results.into_iter().map(|result| result.1).collect())
}

/// The text of an entry, unchanged since it was read.
pub struct StoredBlock {
    piece: Arc<Piece>,
    name: Option<String>,
}

impl StoredBlock {
    pub fn size_bytes(&self) -> usize {
        self.piece.size_bytes()
    }

    pub fn with_crystal<T>(&self, take: impl Fn(&Crystal<'_>) -> T) -> Result<T> {
        let records = self.piece.map_records(|record| {
            let is_wanted = record.block == self.name.as_deref();
            record.crystal.ok().filter(|_| is_wanted).map(|crystal| take(&crystal))
        });
        records.into_iter().flatten().next().context("its block no longer gives a crystal")
    }
}

/// Hands over the block of each entry with its place in `entry_ids`, for as long as `take` answers true.
///
/// A file is passed through once, up to the last block that is wanted, and no block is parsed.
pub fn find_blocks(
    store: &Store,
    entry_ids: &[i64],
    mut take: impl FnMut(usize, Result<StoredBlock>) -> bool,
) -> Result<()> {
    let addresses = entry_ids.iter().map(|&id| store.block_address(id));
    let mut addresses: Vec<_> =
        addresses.collect::<Result<Vec<_>>>()?.into_iter().enumerate().collect();
    addresses
        .sort_by(|(_, a), (_, b)| (&a.file, &a.member, a.line).cmp(&(&b.file, &b.member, b.line)));
    for of_file in addresses.chunk_by(|a, b| a.1.file == b.1.file) {
        let path = store.real_path(&of_file[0].1.file);
        let mut is_found = vec![false; of_file.len()];
        let mut missing = of_file.len();
        let mut read_member = |member: &str, stream: io::Result<&mut dyn Read>| {
            let mut next = of_file.partition_point(|(_, at)| at.member.as_str() < member);
            let end = of_file.partition_point(|(_, at)| at.member.as_str() <= member);
            if next == end {
                return Ok(());
            }
            let name = if member.is_empty() { &of_file[0].1.file } else { member };
            for piece in pieces(name, stream?) {
                let piece = Arc::new(piece?);
                while next < end && of_file[next].1.line <= piece.line() as i64 {
                    let (index, address) = &of_file[next];
                    if !is_found[next] && address.problem.is_none() && is_unchanged(&piece, address)
                    {
                        (is_found[next], missing) = (true, missing - 1);
                        let block =
                            StoredBlock { piece: Arc::clone(&piece), name: address.block.clone() };
                        if !take(*index, Ok(block)) {
                            return Err(Stop::Declined);
                        }
                    }
                    next += 1;
                }
                if next == end {
                    break;
                }
            }
            if missing == 0 { Err(Stop::Done) } else { Ok(()) }
        };
        let has_shelx = of_file.iter().any(|(_, at)| has_shelx_name(&at.member));
        let members = if has_shelx { Members::CifAndShelx } else { Members::Cif };
        let outcome = Container::of_named_file(&path).for_each_file(
            &path,
            members,
            &|_| {},
            |member, stream| read_member(member.unwrap_or_default(), stream),
        );
        let fault = match outcome {
            Err(Stop::Declined) => break,
            Err(Stop::File(error)) if error.kind() == io::ErrorKind::NotFound => {
                "has been moved or deleted; give its new place to `xtalrho run`".to_owned()
            }
            Err(Stop::File(error)) => format!("cannot be read: {error}"),
            _ => "has changed since it was read; `xtalrho run` reads it again".to_owned(),
        };
        for ((index, address), _) in of_file.iter().zip(is_found).filter(|each| !each.1) {
            let error = match &address.problem {
                Some(problem) => anyhow!("the entry is unreadable: {problem}"),
                None => anyhow!("{} {fault}", path.display()),
            };
            if !take(*index, Err(error)) {
                return Ok(());
            }
        }
    }
    Ok(())
}

fn is_unchanged(piece: &Piece, address: &BlockAddress) -> bool {
    block_hash(piece.content_hash(), &address.member) == address.hash
}
