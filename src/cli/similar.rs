//! `xtalrho similar`

use std::num::NonZeroUsize;
use std::process::ExitCode;

use anyhow::Result;

use super::Context;
use super::molecules::MoleculeFlags;
use crate::similar;

/// List the project's crystals that are most like a molecule, with the model's error on each
///
/// The similarity runs from 0 to 1. Where graph_seen is 1, the model was trained on that substance,
/// so a small error proves nothing. A refused input keeps its row, and makes the exit code 1.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  xtalrho similar \"Nc1ccc(cc1)N(=O)=O\"\n  xtalrho similar candidates.csv --count 3 --out similar.xlsx"
)]
pub struct Args {
    /// How many substances to list for each molecule
    #[arg(long, value_name = "N", default_value = "10")]
    count: NonZeroUsize,
    #[command(flatten)]
    molecules: MoleculeFlags,
}

pub fn run(Args { count, molecules }: Args, context: &Context) -> Result<ExitCode> {
    molecules.write(context, Vec::new(), &[], |sources, _| {
        similar::table(sources, count, &context.config)
    })
}
