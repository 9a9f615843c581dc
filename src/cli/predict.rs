//! `xtalrho predict`

use std::process::ExitCode;
use std::sync::atomic::Ordering;

use anyhow::Result;
use chem::substance::Water;
use formats::molecule::water_in;
use jobs::dft::{EngineChoice, JobGeometry};
use models::density::DensityModel;
use models::density::thermal::Temperature;

use super::molecules::MoleculeFlags;
use super::{Context, EXIT_STOPPED, stop_on_signal};
use crate::inputs::{Form, Source};
use crate::results::densities::{DensityRequest, DftRequest};

/// Predict the crystal density of molecules, salts and co-crystals, without a database
///
/// Low to high is the 90% interval. A wavefunction, or with --dft any molecule, also gets the
/// published equations. A refused input keeps its row, with the cause, and makes the exit code 1.
#[derive(clap::Args)]
#[command(
    mut_arg("inputs", |inputs| inputs.required(false).required_unless_present("formula")),
    after_help = "Examples:\n  xtalrho predict \"Nc1ccc(cc1)N(=O)=O\" candidates.csv\n  xtalrho predict candidates.xlsx --sort density_g_cm3 --out ranked.xlsx\n  xtalrho predict \"[NH4+].[O-][N+](=O)[O-]\" --temperature 100\n  xtalrho predict \"CC(=O)Nc1ccc(O)cc1\" --water 0.5\n  xtalrho predict --formula \"Cu(C2H3O2)2·H2O\"\n  xtalrho predict tnt.fchk --model shape_hbond\n  xtalrho predict --dft \"NC(N)=O\" --geometry xtb"
)]
pub struct Args {
    /// graph, hofmann or an equation such as shape_hbond; several give a row each [default: graph, and hofmann for a formula]
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    model: Vec<DensityModel>,
    /// A formula of any elements, such as 'C10 H10 Fe', in place of a structure; it may be repeated
    #[arg(long, value_name = "F")]
    formula: Vec<String>,
    /// Molecules of water for each formula unit, such as 0.5 [default: a table's column water, else 0]
    #[arg(long, value_name = "N", value_parser = water_in, allow_negative_numbers = true)]
    water: Option<Water>,
    /// Move no proton: take an amino acid or an acid beside a base as it is drawn
    #[arg(long)]
    as_drawn: bool,
    /// In kelvin [default: a table's column temperature_k, else 298]
    #[arg(long, value_name = "K", value_parser = kelvin, allow_negative_numbers = true)]
    temperature: Option<Temperature>,
    /// Do the DFT for the published equations now, on this machine, unless it was done before
    #[arg(long)]
    dft: bool,
    /// Where the DFT puts the atoms [default: dft.geometry]
    #[arg(long, requires = "dft")]
    geometry: Option<JobGeometry>,
    /// The DFT program [default: dft.engine]
    #[arg(long, requires = "dft")]
    engine: Option<EngineChoice>,
    /// Try again the DFT that failed before
    #[arg(long, requires = "dft")]
    retry: bool,
    #[command(flatten)]
    molecules: MoleculeFlags,
}

fn kelvin(text: &str) -> Result<Temperature> {
    Ok(Temperature::new(text.trim_end_matches(['K', ' ']).parse()?)?)
}

pub fn run(args: Args, context: &Context) -> Result<ExitCode> {
    let mut config = context.config.clone();
    config.dft.geometry = args.geometry.unwrap_or(config.dft.geometry);
    config.dft.engine = args.engine.unwrap_or(config.dft.engine);
    let stop = args.dft.then(stop_on_signal).transpose()?;
    let dft = stop.as_deref().map(|stop| DftRequest { retry: args.retry, stop });
    let form = Form { water: args.water, is_as_drawn: args.as_drawn };
    let request = DensityRequest { models: &args.model, temperature: args.temperature, form, dft };
    let formulas = args.formula.into_iter().map(Source::Formula).collect();
    let names = Vec::from_iter(args.model.iter().map(|model| model.name()));
    let code = args.molecules.write(context, formulas, &names, |sources, wants_molfiles| {
        request.table(sources, &config, wants_molfiles)
    })?;
    Ok(if stop.is_some_and(|stop| stop.load(Ordering::Relaxed)) {
        EXIT_STOPPED.into()
    } else {
        code
    })
}
