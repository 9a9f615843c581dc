//! Runs with candidates that are killed.

use super::database_bytes;
use crate::stopping::Stop::{Kill, Terminate};
use crate::stopping::{is_killed_at, stop_repeatedly};
use crate::support::Scratch;

const WHOLE_RUN: [&str; 8] =
    ["run", "in", "--molecules", "set.xlsx", "--sheet", "New", "--qc", "qc"];

/// Urea, which has a crystal and a surface, and then `count` different ethers.
fn molecules(count: usize) -> impl Iterator<Item = String> {
    let ether = |n: usize| format!("N{}O{}F", "C".repeat(2 + n / 20), "C".repeat(2 + n % 20));
    ["smiles", "NC(N)=O"].map(str::to_owned).into_iter().chain((0..count).map(ether))
}

fn project() -> Scratch {
    let scratch = Scratch::new();
    scratch.copy("fixtures/crystals", "in");
    scratch.copy("fixtures/qc", "qc");
    let mut book = rust_xlsxwriter::Workbook::new();
    for (name, count) in [("Old", 3), ("New", 200)] {
        book.add_worksheet().set_name(name).unwrap().write_column(0, 0, molecules(count)).unwrap();
    }
    scratch.write("set.xlsx", book.save_to_buffer().unwrap());
    scratch
}

fn results(scratch: &Scratch) -> Vec<String> {
    let queries = [
        "SELECT name, smiles, problem, graph_g_cm3, hofmann_g_cm3, hbond_g_cm3 FROM candidates",
        "SELECT identifier, graph_g_cm3, hbond_g_cm3 FROM results ORDER BY 1",
        "PRAGMA integrity_check",
    ];
    queries.iter().flat_map(|query| scratch.sql(query)).collect()
}

#[test]
#[cfg_attr(windows, ignore = "needs a limit on the size of files")]
fn a_bare_run_finishes_all_that_a_killed_one_was_given() {
    const STEPS: u64 = 4;
    let clean = project();
    clean.ok(&["run", "--molecules", "set.xlsx", "--sheet", "Old"]);
    let first = std::fs::read(clean.path("xtalrho.db")).unwrap();
    clean.ok(&WHOLE_RUN);
    let (expected, growth_bytes) =
        (results(&clean), database_bytes(&clean) - 512 - first.len() as u64);

    let mut counts = Vec::new();
    for step in 0..=STEPS {
        let killed = project();
        killed.write("xtalrho.db", &first);
        assert!(is_killed_at(
            &killed,
            first.len() as u64 + growth_bytes * step / STEPS,
            &WHOLE_RUN
        ));
        counts.extend(killed.sql("SELECT count(*) FROM candidates"));
        killed.ok(&["run"]);
        assert_eq!(results(&killed), expected, "step {step}");
    }
    // The kills fell on both sides of the change of sheet, and none left a part of either.
    counts.dedup();
    assert_eq!(counts, ["4", "201"]);
}

#[test]
fn a_first_run_stopped_again_and_again_ends_as_an_undisturbed_one() {
    let (clean, killed) = (project(), project());
    clean.ok(&WHOLE_RUN);
    stop_repeatedly(&killed, &WHOLE_RUN, &[(10, Kill), (40, Terminate), (80, Kill), (160, Kill)]);
    killed.ok(&WHOLE_RUN);
    assert_eq!(results(&killed), results(&clean));
}
