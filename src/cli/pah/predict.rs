//! `xtalrho pah predict`

use std::process::ExitCode;

use anyhow::Result;

use crate::cli::Context;
use crate::cli::molecules::MoleculeFlags;
use crate::results::electronic;

/// Predict the band gap, electron affinity and ionisation potential, in eV
///
/// For fused aromatics, with N, O or S in the rings and cyano, nitro or chloro groups. The values
/// estimate B3LYP/6-31+G(d) orbital energies of the isolated molecule. Benzenoid hydrocarbons also get
/// the adiabatic IP and EA, whose IPs lie about 0.2 eV below measurements. A refused input keeps its row, with the
/// cause, and makes the exit code 1.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  xtalrho pah predict \"N#Cc1ccc2cc3cc4ccccc4cc3cc2c1\"\n  xtalrho pah predict candidates.xlsx --model huckel,dpo --out gaps.xlsx"
)]
pub struct Args {
    /// huckel, dpo (the published model), or a file that `pah fit` saved; several give a row each
    #[arg(long, value_name = "NAME", default_value = "huckel")]
    model: Vec<String>,
    #[command(flatten)]
    molecules: MoleculeFlags,
}

pub fn run(args: Args, context: &Context) -> Result<ExitCode> {
    let models = Vec::from_iter(args.model.iter().flat_map(|list| electronic::model_names(list)));
    args.molecules.write(context, Vec::new(), &models, |sources, wants_molfiles| {
        electronic::table(sources, &models, &context.config, wants_molfiles)
    })
}
