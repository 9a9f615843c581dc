//! What users stored with a release opens whole. tests/released/README.md says how it was made.

mod killed;
mod releases;

use std::collections::HashMap;

use rusqlite::Connection;
use rusqlite::types::Value;

use crate::support::{Scratch, repository, text_of};
use releases::{Release, SECOND};

/// The releases ran on Linux. Another system's C library rounds otherwise, which shows in the eighth digit.
const IS_LINUX: bool = cfg!(target_os = "linux");

/// Makes a test of each function for each release.
macro_rules! for_each_release {
    ($($(#[$mark:meta])? $test:ident),* $(,)?) => {$(
        mod $test {
            use crate::released::releases::{FIRST, SECOND};

            #[test]
            $(#[$mark])?
            fn first() {
                super::$test(&FIRST);
            }

            #[test]
            $(#[$mark])?
            fn second() {
                super::$test(&SECOND);
            }
        }
    )*};
}
use for_each_release;

for_each_release!(
    the_database_keeps_every_documented_row_and_ends_with_todays_schema,
    #[cfg_attr(windows, ignore = "needs the modes of Unix")]
    a_read_only_database_is_read_through_a_copy_and_a_run_is_told_why_it_cannot_write,
    stored_surfaces_serve_with_their_files_and_without,
    #[cfg_attr(windows, ignore = "no release stored the paths of Windows")]
    a_project_that_was_copied_or_moved_before_the_upgrade_reads_its_own_files_once,
    the_jobs_stand_as_they_did_and_a_finished_one_is_collected,
    density_model_files_give_the_numbers_that_they_gave,
    pah_model_files_give_the_numbers_that_they_gave,
);

/// The user's folder as that release left it.
struct Project {
    scratch: Scratch,
    folder: String,
    release: &'static Release,
}

impl Project {
    fn restore(release: &'static Release) -> Self {
        let scratch = Scratch::new();
        scratch.copy("fixtures/crystals", "crystals");
        scratch.copy(&release.path("project"), ".");
        let folder = system::paths::path_text(&scratch.path(""));
        let dump = text_of(&release.path("xtalrho.sql")).replace("/data/", &folder);
        Connection::open(scratch.path("xtalrho.db")).unwrap().execute_batch(&dump).unwrap();
        Self { scratch, folder, release }
    }

    /// The rows of each name that the release documented.
    fn contents(&self) -> Vec<(&str, Vec<String>)> {
        let rows = |&(name, columns)| (name, self.rows(&format!("SELECT {columns} FROM {name}")));
        self.release.documented.iter().map(rows).collect()
    }

    /// The sorted rows of a query, by a client that migrates nothing. Paths start at the folder.
    fn rows(&self, sql: &str) -> Vec<String> {
        let database = Connection::open(self.scratch.path("xtalrho.db")).unwrap();
        let mut statement = database.prepare(sql).unwrap();
        let columns = statement.column_count();
        let cell = |value| match value {
            // A view may come to the same number by other arithmetic.
            Value::Real(number) => format!("{number:.11e}"),
            other => format!("{other:?}").replace(&self.folder, ""),
        };
        let rows = statement.query_map([], |row| {
            Ok(Vec::from_iter((0..columns).map(|at| cell(row.get_unwrap(at)))).join(" "))
        });
        let mut rows: Vec<String> = rows.unwrap().map(Result::unwrap).collect();
        rows.sort();
        rows
    }
}

type Row = HashMap<String, String>;

fn recorded(release: &Release, name: &str) -> Vec<Row> {
    let reader = csv::Reader::from_path(repository(&release.path(name)));
    reader.unwrap().deserialize().map(Result::unwrap).collect()
}

fn columns(rows: &[Row], names: &str) -> Vec<Vec<String>> {
    assert!(!rows.is_empty());
    rows.iter().map(|row| names.split(' ').map(|name| row[name].clone()).collect()).collect()
}

fn the_database_keeps_every_documented_row_and_ends_with_todays_schema(release: &'static Release) {
    const SCHEMA: &str = "SELECT type, name, sql FROM sqlite_schema ORDER BY 1, 2";
    let fresh = Scratch::new();
    fresh.ok(&["run", &repository("fixtures/crystals/cod")]);

    let project = Project::restore(release);
    let stored = project.contents();
    assert_eq!(project.scratch.sql(SCHEMA), fresh.sql(SCHEMA), "was a released migration edited?");
    for ((name, now), (_, before)) in project.contents().iter().zip(&stored) {
        assert!(!before.is_empty(), "{name}");
        assert_eq!(now, before, "{name}");
    }
    assert!(project.scratch.ok(&["explain", "DEMOUREA"]).stdout.contains("shape_hbond"));
    assert!(project.scratch.ok(&["export", "xyz", "--id", "DEMOUREA"]).stdout.starts_with("8\n"));
}

fn a_read_only_database_is_read_through_a_copy_and_a_run_is_told_why_it_cannot_write(
    release: &'static Release,
) {
    let project = Project::restore(release);
    let version = project.rows("PRAGMA user_version");
    // Root may write anywhere, unless it gives up that capability.
    let script = "chmod -R a-w .; [ $(id -u) = 0 ] && as='setpriv --bounding-set=-dac_override'
                  $as \"$0\" run; $as \"$0\" query 'SELECT count(*) AS n FROM candidates' >&2; chmod -R u+w .";
    let said = crate::faults::in_shell(&project.scratch, script);
    let [refusal, warning, _, count] = Vec::from_iter(said.lines())[..] else { panic!("{said}") };
    assert!(refusal.contains("read-only") && warning.contains("earlier xtalrho"), "{said}");
    assert_eq!(count, release.candidates.to_string());
    assert_eq!(project.rows("PRAGMA user_version"), version);
}

fn stored_surfaces_serve_with_their_files_and_without(release: &'static Release) {
    const SERVED: &str = "SELECT identifier FROM results WHERE shape_hbond_g_cm3 > 0";
    let decimals = if IS_LINUX { 15 } else { 3 };
    let surfaces_sql = &format!(
        "SELECT molecule_key, level, level_assumed, geometry, round(nu_sigma2, {decimals}),
         iif(source LIKE '%.out', volume_a3, NULL) FROM surfaces"
    );
    let own_volume_a3 = |project: &Project| -> f64 {
        let sql = "SELECT volume_a3 FROM surfaces WHERE source LIKE '%.molden.gz'";
        project.rows(sql).concat().parse().unwrap()
    };
    for keeps_files in [true, false] {
        let project = Project::restore(release);
        let (surfaces, served) = (project.rows(surfaces_sql), project.rows(SERVED));
        let stored_a3 = own_volume_a3(&project);
        std::fs::remove_dir_all(project.scratch.path("dft")).unwrap();
        if !keeps_files {
            std::fs::remove_dir_all(project.scratch.path("qc")).unwrap();
            project.scratch.write("qc/notes.txt", "moved to the archive");
        }
        project.scratch.ok(&["run"]);
        assert_eq!((surfaces.len(), served.len()), (release.surfaces, release.served));
        assert_eq!(project.rows(surfaces_sql), surfaces, "with files: {keeps_files}");
        let ratio = own_volume_a3(&project) / stored_a3;
        assert!((release.least_volume_ratio..1.0000001).contains(&ratio), "{ratio}");
        assert_eq!(project.rows(SERVED), served, "with files: {keeps_files}");
    }
}

fn a_project_that_was_copied_or_moved_before_the_upgrade_reads_its_own_files_once(
    release: &'static Release,
) {
    for command in [&["cp", "-r"][..], &["mv"]] {
        let (project, elsewhere) = (Project::restore(release), Scratch::new());
        let count = project.rows("SELECT count(*) FROM entries");
        let places = [project.scratch.path(""), elsewhere.path("p")];
        assert!(
            std::process::Command::new(command[0])
                .args(&command[1..])
                .args(places)
                .status()
                .unwrap()
                .success()
        );
        elsewhere.ok(&["run", "p/crystals", "--qc", "p/qc", "--db", "p/xtalrho.db"]);
        let sql = "SELECT count(*) AS own, (SELECT count(*) FROM entries) AS entries,
                          (SELECT count(*) FROM qc_files WHERE path LIKE '/%') AS foreign_files
                   FROM entries WHERE path LIKE './%'";
        let found =
            &elsewhere.ok(&["query", sql, "--db", "p/xtalrho.db", "--format", "csv"]).csv()[0];
        assert_eq!([format!("Integer({})", found["entries"])], &count[..], "{command:?}");
        assert_eq!(
            [&found["own"], &found["foreign_files"]],
            [&found["entries"], "0"],
            "{command:?}"
        );
    }
}

fn the_jobs_stand_as_they_did_and_a_finished_one_is_collected(release: &'static Release) {
    const COLUMNS: &str = "identifier state geometry attempts slurm_job input cause";
    let Project { scratch, .. } = Project::restore(release);
    let status = scratch.ok(&["dft", "status", "--format", "csv"]).csv();
    assert_eq!(columns(&status, COLUMNS), columns(&recorded(release, "dft_status.csv"), COLUMNS));

    scratch.ok(&["run"]);
    let collected = "SELECT state, level_assumed FROM dft_jobs JOIN surfaces
                     USING (molecule_key, level, geometry) WHERE identifier = 'DEMOUREA'";
    assert_eq!(scratch.sql(collected), ["done,0"]);

    // The job is found under its old name, not made a second time.
    scratch.ok(&["dft", "write", "DEMO14DNB"]);
    assert_eq!(scratch.sql("SELECT count(*) FROM dft_jobs"), [status.len().to_string()]);
}

fn density_model_files_give_the_numbers_that_they_gave(release: &'static Release) {
    const PREDICTED: &str = "name density_g_cm3 low_g_cm3 high_g_cm3 in_domain seen";
    let Project { scratch, .. } = Project::restore(release);
    let tolerance_g_cm3 = if IS_LINUX { "1e-12" } else { "1e-6" };
    scratch.copy(&release.path("models"), ".");
    let own = std::fs::read_to_string(scratch.path("pipeline.toml")).unwrap_or_default();
    for (name, settings, fitted) in [
        ("graph", "graph = 'graph.model'", "graph"),
        ("equations", "equations = ['equations.model']", "shape hbond shape_hbond politzer"),
        ("both", "graph = 'both.model'\nequations = ['both.model']", "graph shape"),
    ] {
        scratch.write("pipeline.toml", format!("{own}[models]\n{settings}"));
        if fitted.contains("graph") {
            let output = scratch.ok(&["predict", "molecules.smi", "--format", "csv"]);
            assert!(output.stderr.contains("keeps the thermal expansion of earlier releases"));
            let found = output.csv();
            let expected = recorded(release, &format!("models/{name}.predict.csv"));
            assert_eq!(columns(&found, PREDICTED), columns(&expected, PREDICTED), "{name}");
        }
        scratch.ok(&["run"]);
        // Glycine's surface is at another level than the refitted equations.
        let is_refitted = |row: &Row| row["identifier"].starts_with("DEMO");
        for row in
            recorded(release, &format!("models/{name}.results.csv")).into_iter().filter(is_refitted)
        {
            for column in fitted.split(' ').map(|model| format!("{model}_g_cm3")) {
                let (identifier, expected) = (&row["identifier"], &row[&column]);
                let test = match expected.as_str() {
                    "" => format!("{column} IS NULL"),
                    _ => format!("abs({column} - {expected}) < {tolerance_g_cm3}"),
                };
                let sql = format!("SELECT {test} FROM results WHERE identifier = '{identifier}'");
                assert_eq!(scratch.sql(&sql), ["1"], "{name}: {sql}");
            }
        }
    }
}

fn pah_model_files_give_the_numbers_that_they_gave(release: &'static Release) {
    const COLUMNS: &str = "name model gap_ev ea_ev ip_ev gap_rmsd_ev ea_rmsd_ev ip_rmsd_ev";
    let scratch = Scratch::new();
    scratch.copy(&release.path("models"), ".");
    for (method, own_columns) in [("huckel", ""), ("dpo", " dpo s_dpo")] {
        let file = format!("{method}.json");
        let names = format!("{COLUMNS}{own_columns}{}", release.adiabatic_columns);
        let found =
            scratch.ok(&["pah", "predict", "pahs.smi", "--model", &file, "--format", "csv"]);
        let expected = recorded(release, &format!("models/{method}.predict.csv"));
        assert_eq!(columns(&found.csv(), &names), columns(&expected, &names), "{method}");
    }
}

#[test]
fn the_scope_and_the_override_of_the_last_run_hold() {
    const ACCEPTED: &str = "SELECT identifier FROM entries WHERE status = 'accepted'";
    let project = Project::restore(&SECOND);
    let accepted = project.rows(ACCEPTED);
    for identifier in ["DEMOSALT", "DEMOUREAD4", "0000004"] {
        assert!(accepted.contains(&format!("Text({identifier:?})")), "{identifier}");
    }
    assert!(project.scratch.ok(&["run"]).stderr.contains("--scope organic still holds"));
    assert_eq!(project.rows(ACCEPTED), accepted);
    project.scratch.ok(&["run", "--scope", "chon"]);
    assert!(!project.rows(ACCEPTED).concat().contains("DEMOSALT"));
}

#[test]
fn the_candidates_keep_their_results_and_problems_through_a_run() {
    const CANDIDATES: &str = "SELECT name, molecule_key, problem, geometry, hbond_g_cm3, shape_hbond_g_cm3,
                              ifnull(note, '') LIKE '%DFT is of the isomer%' FROM candidates WHERE name NOT LIKE '%urea'";
    const ISOTOPES: &str = "SELECT format('%.4f', max(hbond_g_cm3) / min(hbond_g_cm3))
                            FROM candidates WHERE name LIKE '%urea'";
    let project = Project::restore(&SECOND);
    let stored = project.rows(CANDIDATES);
    // This collects the finished job of urea.
    project.scratch.ok(&["run"]);
    assert_eq!((stored.len(), project.rows(CANDIDATES)), (7, stored));
    assert_eq!(project.scratch.sql(ISOTOPES), ["1.0670"]);
    let said = project.scratch.ok(&["dft", "write", "CC(O)C#N"]).stderr;
    assert!(!said.contains("building conformers"), "{said}");
}
