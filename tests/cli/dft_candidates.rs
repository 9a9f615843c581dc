//! DFT for molecules that have no crystal, with stand-ins for the engines.

use std::fs::read_to_string;

use crate::dft_support::UREA;
use crate::qc::files::{MOLDEN, NITROMETHANE, cif, log, relaxed};
use crate::stand_ins::SUCCEED;
use crate::support::{Scratch, repository, text_of};

const NITROMETHANE_SMILES: &str = "CN(=O)=O";

/// A molecule for which no conformer is built.
fn too_large() -> String {
    "C".repeat(100)
}

/// With a stand-in for Python that runs `job`, and notes each geometry that it is asked for in `calls`.
fn with_python(checks: &str, job: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("pipeline.toml", "dft.python = 'bin/python'\nrules.enforce = []");
    scratch.program(
        "python",
        &format!(
            "if [ \"$1\" = -c ]; then {checks}; exit; fi
            grep -o '\"geometry\":\"[a-z]*' pyscf.json | cut -d '\"' -f 4 >>\"$top/calls\"\n{job}"
        ),
    );
    scratch
}

/// Whose PySCF answers every job with a real wavefunction of nitromethane.
fn with_pyscf() -> Scratch {
    let molden = repository("tests/wavefunctions/scf/nitromethane_b3pw91.molden");
    with_python(":", &format!("cp '{molden}' wavefunction.part"))
}

#[test]
#[cfg_attr(windows, ignore = "Windows has no PySCF")]
fn predict_does_each_calculation_once_and_run_shares_it() {
    let scratch = with_pyscf();
    let predict = |geometry| {
        let args =
            ["predict", "--dft", NITROMETHANE_SMILES, "--geometry", geometry, "--format=csv"];
        scratch.exits(0, &args).csv().remove(0)
    };
    let first = predict("crystal");
    assert_eq!((&*first["geometry"], &first), ("xtb", &predict("xtb")));
    assert!(!scratch.path("xtalrho.db").exists());

    scratch.write("set.csv", "name,smiles\nNM,[O-][N+](C)=O\n");
    scratch.exits(0, &["run", "--molecules", "set.csv"]);
    let stored = scratch.sql("SELECT format('%.4f', shape_hbond_g_cm3), geometry FROM candidates");
    assert_eq!(stored, [format!("{},xtb", first["shape_hbond_g_cm3"])]);
    std::fs::remove_dir_all(scratch.path("dft")).unwrap();
    assert_eq!(predict("xtb")["shape_hbond_g_cm3"], first["shape_hbond_g_cm3"]);
    assert_eq!(scratch.lines("calls"), ["xtb"]);

    // A single point does not stand in for an optimisation, and a later crystal needs no job.
    scratch.exits(0, &["nightly"]);
    scratch.write("cifs/a.cif", cif("NITMET", &relaxed()));
    scratch.exits(0, &["nightly", "cifs"]);
    assert_eq!(scratch.lines("calls"), ["xtb", "optimised"]);
    assert_eq!(scratch.sql("SELECT count(shape_hbond_g_cm3) FROM results"), ["1"]);
}

#[test]
#[cfg_attr(windows, ignore = "Windows has no PySCF")]
fn predict_keeps_the_row_of_what_it_cannot_compute() {
    let scratch = with_pyscf();
    let inputs = ["[NH4+].[O-][N+](=O)[O-]", "CI", "CON=O", &too_large(), NITROMETHANE_SMILES];
    let rows =
        scratch.exits(1, &[&["predict", "--dft", "--format=csv"][..], &inputs].concat()).csv();
    for (row, cause) in
        rows.iter().zip(["not for salts", "has no I", "another molecule", "3D structure"])
    {
        assert!(row["problem"].contains(cause) && row["shape_g_cm3"].is_empty(), "{row:?}");
    }
    assert!(rows[4]["problem"].is_empty() && !rows[4]["shape_g_cm3"].is_empty());
}

#[test]
fn a_gaussian_job_whose_log_shows_no_optimisation_is_not_called_optimised() {
    let scratch = Scratch::new();
    scratch.ok(&["dft", "write", NITROMETHANE_SMILES]);
    let input = &scratch.job_files("gjf")[0];
    std::fs::write(input.with_extension("molden"), MOLDEN).unwrap();
    for (route, geometry) in [("sp", ""), ("opt", "optimised")] {
        std::fs::write(input.with_extension("log"), log("B3PW91", route, &NITROMETHANE)).unwrap();
        let rows = scratch.ok(&["predict", "--dft", NITROMETHANE_SMILES, "--format=csv"]).csv();
        assert_eq!(rows[0]["geometry"], geometry);
    }
}

#[test]
#[cfg_attr(windows, ignore = "Windows has no PySCF")]
fn what_is_not_installed_is_named_and_costs_no_attempt() {
    for (checks, advice) in
        [("false", "pip install pyscf"), ("[ $3 = --check ]", "pip install tblite")]
    {
        let scratch = with_python(checks, "");
        let message = scratch.exits(1, &["predict", "--dft", "CO", "--geometry", "xtb"]).stderr;
        assert!(message.contains(advice), "{message}");
        scratch.gaussian(SUCCEED);
        let message = scratch.exits(1, &["dft", "run", "CO", "--geometry", "xtb"]).stderr;
        assert!(message.contains("pip install tblite"), "{message}");
        assert_eq!(scratch.jobs("state, attempts"), ["ready,0"]);
        assert!(scratch.job_files("gjf").is_empty());
    }
}

#[test]
#[cfg_attr(windows, ignore = "Windows has no PySCF")]
fn a_job_that_would_end_the_same_way_is_not_tried_again() {
    let scratch = with_python(":", "echo 'it becomes another molecule' >&2; exit 3");
    scratch.exits(3, &["dft", "run", "CO"]);
    assert_eq!(scratch.jobs("state, attempts, cause"), ["failed,1,it becomes another molecule"]);
}

#[test]
#[cfg_attr(windows, ignore = "its stand-in for Python is in sh")]
fn gaussian_gets_a_single_point_at_the_xtb_minimum() {
    let scratch = with_python(":", "echo '[[0, 0, 0], [0.5, 0, 0.8125], [0.5, 0, -0.8125]]'");
    scratch.gaussian(SUCCEED);
    scratch.exits(0, &["dft", "write", "O", "--geometry", "xtb"]);
    let input = read_to_string(&scratch.job_files("gjf")[0]).unwrap();
    assert!(input.contains(" SP ") && input.contains("-0.812500"), "{input}");
    scratch.exits(0, &["dft", "run", "O", "S", "--geometry", "xtb"]);
    assert!(read_to_string(scratch.path("given")).unwrap().contains("-0.812500"));
    assert_eq!(scratch.lines("calls").iter().filter(|call| *call == "xtb").count(), 2);
    assert_eq!(scratch.jobs("geometry, state"), ["xtb,finished"; 2]);
}

#[test]
fn a_typed_smiles_is_a_candidate_once_until_it_is_forgotten() {
    let scratch = Scratch::new();
    assert!(scratch.fails(&["dft", "write", "NC(N)=O", "urea"]).contains("is called urea"));
    assert!(!scratch.path("xtalrho.db").exists());
    scratch.ok(&["dft", "write", "NC(N)=O", "O=C(N)N", "c1ccccc1"]);
    let key = scratch.sql("SELECT molecule_key FROM candidates").remove(0);
    scratch.ok(&["dft", "write", "NC(=O)N", &key, "C1CCCCC1"]);
    scratch.ok(&["run"]);
    assert_eq!(scratch.sql("SELECT name FROM candidates"), ["NC(N)=O", "c1ccccc1", "C1CCCCC1"]);
    scratch.ok(&["run", "--forget", "O=C(N)N"]);
    assert_eq!(scratch.jobs("state"), ["ready", "unneeded", "ready"]);
}

#[test]
fn the_isomer_that_was_built_shares_the_job_of_an_open_candidate() {
    let scratch = Scratch::new();
    assert!(scratch.ok(&["dft", "write", "CC(O)C#N"]).stderr.contains("the isomer C[C@"));
    let job = read_to_string(&scratch.job_files("gjf")[0]).unwrap();
    let atoms = job.split("\n0 1\n").nth(1).unwrap().split("\n\n").next().unwrap();
    scratch.write("a.xyz", format!("{}\nisomer\n{atoms}\n", atoms.lines().count()));
    scratch.ok(&["run", "--molecules", "a.xyz"]);
    assert_eq!(scratch.sql("SELECT count(DISTINCT molecule_key) FROM candidates"), ["2"]);
    assert!(!scratch.ok(&["dft", "write"]).stderr.contains("building conformers"));
    scratch.ok(&["run", "--forget", "a.xyz"]);
    assert_eq!(scratch.jobs("identifier, state"), ["CC(O)C#N,ready"]);
}

#[test]
#[cfg_attr(windows, ignore = "Windows has no PySCF")]
fn conformers_are_sought_once_and_only_for_the_jobs_that_can_start() {
    let scratch = with_pyscf();
    scratch.write(
        "set.smi",
        format!("{} wax\nCCCO propanol\n{NITROMETHANE_SMILES} NM\n", too_large()),
    );
    scratch.exits(0, &["run", "--molecules", "set.smi"]);
    scratch.exits(0, &["dft", "run", "--limit", "1"]);
    assert_eq!(scratch.jobs("identifier"), ["NM"]);
    assert!(scratch.exits(0, &["dft", "write"]).stderr.contains("building conformers"));
    assert!(scratch.sql("SELECT problem FROM candidates")[0].contains("3D structure"));
    let again = scratch.exits(0, &["dft", "write", "--level", "B3LYP"]).stderr;
    assert!(!again.contains("building conformers"), "{again}");
    assert!(scratch.fails(&["dft", "write", "wax"]).contains("3D structure"));
}

#[test]
fn a_rejected_crystal_gets_a_job_when_it_is_named() {
    let scratch = Scratch::new();
    scratch.write("pipeline.toml", "[rules]\ntemperature_min_k = 400\ntemperature_max_k = 500");
    scratch.write("cifs/a.cif", text_of(UREA));
    scratch.ok(&["run", "cifs"]);
    scratch.ok(&["dft", "write"]);
    assert!(scratch.jobs("state").is_empty());
    scratch.ok(&["dft", "write", "DEMOUREA"]);
    scratch.ok(&["run"]);
    assert_eq!(scratch.jobs("state"), ["ready"]);
    scratch.gaussian(SUCCEED);
    scratch.exits(0, &["dft", "run"]);
    assert_eq!(scratch.jobs("state"), ["finished"]);
}

#[test]
fn the_level_of_the_jobs_is_never_given_to_a_result_that_states_none() {
    let scratch = Scratch::with_molecules("");
    scratch.write("qc/DEMOUREA.out", text_of("fixtures/qc/DEMOUREA.out"));
    scratch.ok(&["run", "--qc", "qc"]);
    scratch.ok(&["dft", "write", "--level", "B3LYP"]);
    scratch.ok(&["run"]);
    assert_eq!(scratch.sql("SELECT level FROM surfaces"), ["unknown"]);
}

#[test]
#[cfg_attr(windows, ignore = "Windows has no PySCF")]
fn a_night_and_its_schedule_take_candidates_and_a_scope() {
    let scratch = with_pyscf();
    scratch.write("set.smi", NITROMETHANE_SMILES);
    let flags = ["--molecules=set.smi", "--scope=organic"];
    let entry = scratch.exits(0, &[&["schedule", "--with=cron"][..], &flags].concat()).stdout;
    assert!(flags.iter().all(|flag| entry.contains(flag)), "{entry}");
    scratch.exits(0, &[&["nightly"][..], &flags].concat());
    assert_eq!(scratch.sql("SELECT geometry FROM candidates"), ["optimised"]);
}
