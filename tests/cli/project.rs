//! A project is the same from every folder, and keeps what it was told.

mod history;
mod outputs;
mod overrides;

use std::fs;

use crate::support::{Scratch, export_of};

const NAMES: &str = "SELECT identifier FROM entries ORDER BY 1";

/// The folder p, whose limit rejects its one crystal.
fn strict_project(settings_file: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("p/in/a.cif", export_of([0]));
    scratch.write(settings_file, "rules.temperature_max_k = 290");
    scratch
}

fn status_in(scratch: &Scratch, database: &str) -> String {
    let sql = "SELECT status FROM entries";
    scratch.ok(&["query", sql, "--db", database, "--format", "csv"]).csv()[0]["status"].clone()
}

#[test]
fn settings_are_found_beside_the_database_or_where_its_last_run_found_them() {
    for (file, first_flags) in
        [("p/pipeline.toml", &[][..]), ("own/a.toml", &["--config", "own/a.toml"])]
    {
        let scratch = strict_project(file);
        scratch.ok(&[&["run", "p/in", "--db", "p/xtalrho.db"], first_flags].concat());
        scratch.ok(&["nightly", "--dft", "off", "--db", "p/xtalrho.db"]);
        assert!(
            scratch
                .command(&["run"])
                .current_dir(scratch.path("p"))
                .output()
                .unwrap()
                .status
                .success()
        );
        assert_eq!(status_in(&scratch, "p/xtalrho.db"), "rejected", "{file}");

        fs::rename(scratch.path("p/xtalrho.db"), scratch.path("moved.db")).unwrap();
        for _ in 0..2 {
            scratch.ok(&["run", "--db", "moved.db"]);
            assert_eq!(status_in(&scratch, "moved.db"), "rejected", "{file}");
        }
        fs::remove_file(scratch.path(file)).unwrap();
        assert!(scratch.fails(&["run", "--db", "moved.db"]).contains("which is gone"));
    }
}

#[test]
fn a_prediction_uses_the_model_of_the_project_that_is_named() {
    let scratch = Scratch::new();
    scratch.copy("tests/released/59472f2/models/graph.model", "p/mine.model");
    scratch.write("p/pipeline.toml", "models.graph = 'mine.model'");
    let density = |flags: &[&str]| {
        scratch.ok(&[&["predict", "CO", "--format", "csv"], flags].concat()).csv()[0]["density_g_cm3"].clone()
    };
    assert_eq!(density(&["--db", "p/xtalrho.db"]), density(&["--config", "p/pipeline.toml"]));
    assert_ne!(density(&["--db", "p/xtalrho.db"]), density(&[]));
}

#[test]
fn two_files_that_could_apply_stop_a_run_but_not_a_query() {
    let scratch = strict_project("p/pipeline.toml");
    scratch.ok(&["run", "p/in", "--db", "p/xtalrho.db"]);
    scratch.write("pipeline.toml", "");
    let message = scratch.fails(&["run", "--db", "p/xtalrho.db"]).replace('\\', "/");
    assert!(message.contains("both pipeline.toml and p/pipeline.toml"), "{message}");
    assert_eq!(status_in(&scratch, "p/xtalrho.db"), "rejected");
    let chosen = scratch.ok(&["run", "--db", "p/xtalrho.db", "--config", "pipeline.toml"]);
    assert!(chosen.stderr.contains("the settings are now"));
    assert_eq!(status_in(&scratch, "p/xtalrho.db"), "accepted");
}

#[test]
fn this_folders_settings_serve_a_new_database_but_not_another_project() {
    let scratch = strict_project("strict.toml");
    scratch.ok(&["run", "p/in", "--db", "p/old.db"]);
    fs::rename(scratch.path("strict.toml"), scratch.path("pipeline.toml")).unwrap();
    assert!(scratch.fails(&["run", "--db", "p/old.db"]).contains("may be another project's"));
    for _ in 0..2 {
        scratch.ok(&["run", "p/in", "--db", "p/new.db"]);
    }
    assert_eq!(
        ["p/old.db", "p/new.db"].map(|db| status_in(&scratch, db)),
        ["accepted", "rejected"]
    );
}

#[test]
fn the_scope_that_was_given_last_holds() {
    let scratch = Scratch::new();
    scratch.write("cold.cif", export_of([0]).replace("295(2)", "100(2)"));
    let status_after = |args: &[&str]| {
        scratch.ok(args);
        status_in(&scratch, "xtalrho.db")
    };
    assert_eq!(status_after(&["run", "cold.cif", "--scope", "organic"]), "accepted");
    assert_eq!(status_after(&["nightly", "--dft", "off"]), "accepted");
    assert!(
        fs::read_to_string(scratch.path("report.html")).unwrap().contains("The scope is organic")
    );
    scratch.write("pipeline.toml", "rules.scope = 'chon'");
    assert_eq!(status_after(&["run"]), "rejected");
    assert_eq!(status_after(&["run", "--scope", "organic"]), "accepted");
    assert!(scratch.ok(&["run"]).stderr.contains("--scope organic still holds"));
    scratch.write("pipeline.toml", "");
    assert_eq!(status_after(&["run"]), "accepted");
    assert_eq!(status_after(&["run", "--scope", "chon"]), "rejected");
    assert_eq!(status_after(&["run"]), "rejected");
}

#[test]
fn status_shows_what_is_not_the_default_and_where_it_came_from() {
    let scratch = Scratch::new();
    scratch.write("a.cif", export_of([0]));
    scratch.write("pipeline.toml", "rules.pressure_max_kpa = 200\nrules.r_factor_max = 0.05");
    scratch.ok(&["run", "a.cif", "--scope", "organic"]);
    let settings = || {
        let rows = scratch.ok(&["status", "--format", "csv"]).csv();
        let own = rows.iter().filter(|row| row["section"] == "settings");
        Vec::from_iter(own.map(|row| format!("{}: {}", row["item"], row["detail"])))
    };
    assert_eq!(
        settings(),
        ["rules.scope: organic, from --scope", "rules.r_factor_max: 0.05, from pipeline.toml"]
    );
    scratch.write("pipeline.toml", "");
    assert!(settings()[1].starts_with("not yet applied"));
}

#[test]
fn a_file_that_is_away_for_some_runs_is_read_when_it_is_back() {
    let scratch = Scratch::new();
    scratch.write("a.cif", export_of([0]));
    scratch.write("list.csv", "smiles\nCCO\nCCN\n");
    scratch.ok(&["run", "a.cif", "--molecules", "list.csv"]);
    let counts = || scratch.sql("SELECT count(*), (SELECT count(*) FROM candidates) FROM entries");
    let rename = |from: &str, to: &str| {
        for name in ["a.cif", "list.csv"] {
            fs::rename(
                scratch.path(&format!("{name}{from}")),
                scratch.path(&format!("{name}{to}")),
            )
            .unwrap();
        }
    };
    rename("", ".away");
    for _ in 0..2 {
        assert_eq!(scratch.ok(&["run"]).stderr.matches("until it is back").count(), 2);
        assert_eq!(counts(), ["0,0"]);
    }
    rename(".away", "");
    scratch.ok(&["run"]);
    assert_eq!(counts(), ["1,2"]);
}

#[test]
fn a_path_taken_out_of_the_settings_goes_unless_a_command_named_it() {
    let scratch = Scratch::new();
    for (number, folder) in ["a", "b", "c"].into_iter().enumerate() {
        scratch.write(&format!("{folder}/x.cif"), export_of([number]));
    }
    scratch.write("list.csv", "smiles\nCCO\n");
    scratch.copy("fixtures/qc", "qc");
    scratch.write(
        "pipeline.toml",
        "sources = ['a', 'b', 'c']\nmolecules = ['list.csv']\nqc.folders = ['qc']",
    );
    scratch.ok(&["run"]);
    scratch.ok(&["run", "c"]);
    assert_eq!(scratch.sql(NAMES), ["G0", "G1", "G2"]);

    scratch.write("pipeline.toml", "sources = ['a']");
    let said = scratch.ok(&["run"]).stderr;
    assert!(
        said.contains("./b is no longer in `sources`") && said.contains("earlier run: ./c;"),
        "{said}"
    );
    assert_eq!(scratch.sql(NAMES), ["G0", "G2"]);
    assert_eq!(scratch.sql("SELECT name FROM candidates UNION SELECT path FROM qc_files"), [""; 0]);

    fs::remove_file(scratch.path("pipeline.toml")).unwrap();
    assert!(scratch.ok(&["run"]).stderr.contains("earlier run: ./a;"));
    assert_eq!(scratch.sql(NAMES), ["G0", "G2"]);
}
