//! The molecules of CIFs and SHELX files, found as `run` finds them.

use std::collections::BTreeMap;
use std::io::{self, Read};
use std::path::Path;

use anyhow::bail;
use rayon::prelude::*;

use super::Input;
use crate::config::Config;
use crate::overrides::{BlockPlace, Namesake, Review};
use chem::crystal::Crystal;
use formats::archive::{Container, Members};
use formats::crystals::{Piece, Record, pieces};
use models::analysis::Analysis;
use models::rules::RuleSettings;
use store::block_hash;
use system::paths::openable;

/// How much text is held at once.
const BATCH_BYTES: usize = 8 << 20;

/// A crystal and its place, or the name of a block or file and why it gives none.
pub type Block<'a> = Result<(&'a Crystal<'a>, BlockPlace<'a>), (&'a str, String)>;

/// One result for each block with a structure, and for each SHELX file.
pub fn read<T: Send>(
    path: &Path,
    container: Container,
    each: &(impl Fn(Block) -> T + Sync),
) -> Vec<T> {
    read_members(path, container, Members::CifAndShelx, each)
}

pub(super) fn read_members<T: Send>(
    path: &Path,
    container: Container,
    members: Members,
    each: &(impl Fn(Block) -> T + Sync),
) -> Vec<T> {
    let file = path.to_string_lossy();
    let mut results = Vec::new();
    let outcome = container.for_each_file(&openable(path), members, &|_| {}, |member, stream| {
        results.extend(read_stream(path, member, stream, each));
        io::Result::Ok(())
    });
    results.extend(outcome.err().map(|error| each(Err((&file, error.to_string())))));
    results
}

pub(super) fn read_stream<T: Send>(
    path: &Path,
    member: Option<&str>,
    stream: io::Result<&mut dyn Read>,
    each: &(impl Fn(Block) -> T + Sync),
) -> Vec<T> {
    let file = member.map_or_else(|| path.to_owned(), |member| path.join(member));
    let (file, member) = (&*file.to_string_lossy(), member.unwrap_or_default());
    let refuse = |error: io::Error| vec![each(Err((file, error.to_string())))];
    let mut pieces = match stream {
        Ok(stream) => pieces(file, stream).peekable(),
        Err(error) => return refuse(error),
    };
    let take = |piece: Piece| {
        let place =
            BlockPlace { file: path, member, hash: block_hash(piece.content_hash(), member) };
        piece.map_records(|Record { block, crystal }| match &crystal {
            Ok(crystal) => each(Ok((crystal, place))),
            Err(error) => each(Err((block.unwrap_or(file), error.to_string()))),
        })
    };
    let mut results = Vec::new();
    while pieces.peek().is_some() {
        let (mut batch, mut bytes) = (Vec::new(), 0);
        while bytes < BATCH_BYTES
            && let Some(piece) = pieces.next()
        {
            bytes += piece.as_ref().map_or(0, Piece::size_bytes);
            batch.push(piece);
        }
        results.par_extend(
            batch.into_par_iter().flat_map_iter(|piece| piece.map_or_else(refuse, take)),
        );
    }
    results
}

/// The crystal's substance if it is known, whatever the temperature and the other rules say.
pub(super) fn input(block: Block, rules: &RuleSettings) -> Input {
    let analysis = match block {
        Ok((crystal, place)) => Analysis::of(crystal, &place.rules(crystal.identifier, rules)),
        Err((name, cause)) => return Input::new(name, Err(cause)),
    };
    let input = Input::new(&analysis.identifier, analysis.substance());
    let one = analysis.known.filter(|known| known.substance.single().is_some());
    let (conformer, bare_formula) =
        (one.map(|known| known.conformer), analysis.bare_formula.map(Ok));
    Input { conformer, bare_formula, is_crystal: true, ..input }
}

/// Refuses an override that fits different crystals in those of `files` that are files of crystals.
pub fn check_overrides<'a>(
    files: impl IntoIterator<Item = &'a Path>,
    config: &Config,
) -> anyhow::Result<()> {
    let overrides = &config.rules.overrides;
    let namesake = |block: Block| {
        let (crystal, place) = block.ok()?;
        let set = overrides.iter().find(|set| set.names(crystal.identifier))?;
        Some((set.name(), Namesake::new(place, Analysis::of(crystal, &config.rules).into())))
    };
    let mut namesakes = BTreeMap::<_, Vec<_>>::new();
    for file in files.into_iter().filter(|file| !overrides.is_empty() && openable(file).is_file()) {
        let Some(container) = Container::of_name(&file.to_string_lossy()) else { continue };
        for (name, found) in read(file, container, &namesake).into_iter().flatten() {
            namesakes.entry(name).or_default().push(found);
        }
    }
    match Review::among(&namesakes, config).refused.pop() {
        Some(refusal) => bail!(refusal),
        None => Ok(()),
    }
}
