//! Cuts one file into blocks, and notes what could not be read.

use std::io::{self, Read};
use std::sync::Arc;

use formats::archive::Container;
use formats::crystals::{Piece, pieces};

use super::Delivery;
use crate::pipeline::scan::Pending;
use crate::terminal::Progress;
use store::block_hash;
use system::state::FileState;

/// A file, or a member of an archive.
pub(super) struct Place<'a> {
    pub file: &'a Pending,
    pub path: String,
    pub member: String,
}

impl Place<'_> {
    /// What the database knows a block of this content by.
    pub fn block_hash(&self, content: blake3::Hash) -> i64 {
        block_hash(content, &self.member)
    }

    fn member(&self, name: &str) -> Self {
        Self { path: format!("{}/{name}", self.path), member: name.to_owned(), file: self.file }
    }
}

#[derive(Default)]
pub(super) struct EndOfFile<'a> {
    /// What could not be read, and why.
    pub problems: Vec<(Arc<Place<'a>>, String)>,
    /// What failed its checksum, so that nothing read from it can be trusted.
    pub damaged: Vec<Arc<Place<'a>>>,
    pub has_changed_meanwhile: bool,
    /// The crystals in an archive's SHELX files, where those are not read.
    pub shelx_left_out: usize,
    /// `None` unless the file was read to its end and did not change meanwhile.
    pub stamp: Option<String>,
}

/// Why reading ends early.
#[derive(Debug, thiserror::Error)]
pub(super) enum Halt {
    #[error("stopped")]
    Stopped,
    #[error(transparent)]
    File(#[from] io::Error),
    #[error(transparent)]
    Run(#[from] anyhow::Error),
}

/// Fails only if `deliver` does. A fault of the file is delivered with its end.
pub(super) fn read_file<'a>(
    file: &'a Pending,
    progress: &Progress,
    deliver: &mut dyn FnMut(Delivery<'a, Piece>) -> Result<(), Halt>,
) -> Result<(), Halt> {
    let current_stamp = || FileState::of(&file.path).ok().map(|state| file.stamp(&state));
    let stamp_before = current_stamp();
    deliver(Delivery::StartOfFile(file))?;
    let place = Arc::new(Place { file, path: file.stored_path(), member: String::new() });
    let mut errors = Vec::new();
    let read_member = |member: Option<&str>, stream: io::Result<&mut dyn Read>| {
        let place = member.map_or(place.clone(), |name| Arc::new(place.member(name)));
        let outcome = stream.map_err(Halt::File).and_then(|stream| {
            pieces(&place.path, stream)
                .try_for_each(|piece| deliver(Delivery::Block(place.clone(), piece?)))
        });
        match outcome {
            Err(Halt::File(error)) => errors.push((place, error)),
            other => other?,
        }
        Ok(())
    };
    let may_pass = |(_, error): &(_, io::Error)| error.kind() != io::ErrorKind::Unsupported;
    let (on_read, mut shelx_left_out) = (|bytes| progress.advance(bytes), 0);
    match file.container.for_each_file(&file.path, file.members, &on_read, read_member) {
        // An archive that broke inside a member has been reported there.
        Err(Halt::File(_)) if errors.iter().any(may_pass) => {}
        Err(Halt::File(error)) => errors.push((place.clone(), error)),
        other => shelx_left_out = other?,
    }
    let has_changed_meanwhile = current_stamp() != stamp_before;
    let stamp = stamp_before.filter(|_| !has_changed_meanwhile && !errors.iter().any(may_pass));
    let mut end =
        EndOfFile { has_changed_meanwhile, shelx_left_out, stamp, ..EndOfFile::default() };
    for (member, error) in errors {
        // A checksum fails only at the end, after damaged blocks have passed for good ones.
        if matches!(error.kind(), io::ErrorKind::InvalidData | io::ErrorKind::InvalidInput) {
            end.damaged
                .push(if file.container == Container::Zip { &member } else { &place }.clone());
        }
        end.problems.push((member, error.to_string()));
    }
    deliver(Delivery::EndOfFile(place, end))
}
