//! A change of one setting redoes only what depends on it, and a project can be moved.

use crate::resume::changes;
use crate::support::{Scratch, export_of};

fn an_override(identifier: &str, rule: &str, outcome: &str) -> String {
    format!(
        "[[rules.overrides]]\nidentifier = '{identifier}'\nrule = '{rule}'\noutcome = '{outcome}'\nreason = 'checked'\n"
    )
}

fn with_fixtures() -> Scratch {
    let scratch = Scratch::new();
    scratch.copy("fixtures/crystals", "in");
    scratch.ok(&["run", "in"]);
    scratch
}

#[test]
fn an_override_rereads_only_its_own_entry() {
    let scratch = Scratch::new();
    scratch.write("export.cif", export_of(0..5));
    scratch.ok(&["run", "export.cif"]);
    let rejected = "SELECT identifier FROM entries WHERE status = 'rejected'";
    scratch.write("pipeline.toml", an_override("nobody", "voids", "fail"));
    assert_eq!(changes(&scratch, &[]), "0 added, 0 judged again, 0 removed");
    scratch.write("pipeline.toml", an_override(" g3", "hydrogens", "fail"));
    assert_eq!(changes(&scratch, &[]), "0 added, 1 judged again, 0 removed");
    assert_eq!(scratch.sql(rejected), ["G3"]);
    scratch.write("pipeline.toml", "");
    assert_eq!(changes(&scratch, &[]), "0 added, 1 judged again, 0 removed");
    assert!(scratch.sql(rejected).is_empty());
}

#[test]
fn new_limits_give_the_rows_of_a_fresh_run_without_the_files() {
    for settings in [
        "temperature_min_k = 2",
        "scope = 'organic'",
        "scope = 'organic'\ntemperature_min_k = 283",
        "volume_excess_max_percent = 1\nconsistency_max_percent = 0.01\npressure_max_kpa = 1e9",
        "enforce = ['nitro']\nadmit_unknown = ['nitro']",
    ] {
        let (staged, fresh) = (with_fixtures(), Scratch::new());
        let before = staged.findings();
        std::fs::rename(staged.path("in"), fresh.path("in")).unwrap();
        for scratch in [&staged, &fresh] {
            scratch.write("pipeline.toml", format!("[rules]\n{settings}"));
        }
        assert!(staged.fails(&["run"]).contains("Its entries are kept"));
        fresh.ok(&["run", "in"]);
        assert_eq!(staged.findings(), fresh.findings(), "{settings}");
        assert_ne!(staged.findings(), before, "{settings}");
    }
}

#[test]
fn a_model_whose_fingerprint_has_changed_is_asked_again_and_no_other_is() {
    let scratch = with_fixtures();
    scratch.copy("tests/released/59472f2/project/crystals/pah.cif", "in/pah.cif");
    scratch.ok(&["run"]);
    let sql = "SELECT DISTINCT gap_ev > 0, (SELECT max(hofmann_g_cm3) > 0 FROM results) FROM electronic_properties WHERE rings = 2";
    let database = rusqlite::Connection::open(scratch.path("xtalrho.db")).unwrap();
    let spoil = "UPDATE predicted_energies SET gap_ev = 0; UPDATE predicted_densities SET density_g_cm3 = 0;
                 UPDATE stored_models SET fingerprint = 'other weights' WHERE model = 'huckel'";
    database.execute_batch(spoil).unwrap();
    scratch.ok(&["run"]);
    assert_eq!(scratch.sql(sql), ["1,0"]);
}

#[test]
fn no_setting_makes_a_cold_crystal_ambient() {
    let scratch = with_fixtures();
    let cold = "SELECT status, ambient, density_298k_g_cm3 / density_g_cm3 BETWEEN 0.94 AND 0.99
                FROM entries WHERE identifier = 'DEMOCOLD'";
    assert_eq!(scratch.sql(cold), ["rejected,0,1"]);
    scratch.write("pipeline.toml", "rules.temperature_min_k = 2");
    scratch.ok(&["run"]);
    assert_eq!(scratch.sql(cold), ["accepted,0,1"]);
    scratch.write(
        "pipeline.toml",
        an_override("DEMOCOLD", "temperature", "pass")
            + &an_override("0000003", "temperature", "pass"),
    );
    scratch.ok(&["run"]);
    assert_eq!(scratch.sql(cold), ["accepted,0,"]);
    assert_eq!(scratch.sql("SELECT ambient FROM entries WHERE identifier = '0000003'"), ["1"]);
}

#[test]
fn the_report_scores_a_cold_crystal_at_298_k_and_says_so() {
    let scratch = Scratch::new();
    scratch.write("cold.cif", export_of([0]).replace("295(2)", "100(2)"));
    scratch.ok(&["run", "cold.cif", "--scope", "organic"]);
    let page = scratch.ok(&["report", "-o", "-"]).stdout;
    let shown =
        scratch.sql("SELECT printf('%.3f,%.3f', measured_g_cm3, measured_298k_g_cm3) FROM results");
    let (as_measured, at_298k) = shown[0].trim_matches('"').split_once(',').unwrap();
    assert!(page.contains(&format!(">{at_298k}</td>")) && as_measured > at_298k);
    assert!(page.contains("1 of them were not measured at room temperature"));
}

#[test]
fn the_funnel_says_how_many_more_the_wider_scope_accepts() {
    let scratch = with_fixtures();
    let accepted = || scratch.sql("SELECT count(*) FROM results")[0].parse::<u32>().unwrap();
    let (funnel, before) = (scratch.ok(&["run"]).stdout, accepted());
    assert!(!scratch.ok(&["run", "--scope", "organic"]).stdout.contains("would accept"));
    assert!(funnel.contains(&format!("--scope organic would accept {} more", accepted() - before)));
}

#[test]
fn a_project_can_be_moved_or_copied_and_so_can_its_database_alone() {
    let scratch = Scratch::new();
    scratch.copy("fixtures", "a");
    scratch.ok(&["run", "--db", "a/x.db", "a/crystals", "--qc", "a/qc"]);
    let rows = |db| {
        let sql = "SELECT entry_id, shape_g_cm3, (SELECT count(*) FROM qc_files) FROM results";
        scratch.ok(&["query", "--db", db, sql]).stdout
    };
    let before = rows("a/x.db");
    scratch.copy_from(scratch.path("a"), "b");
    let unchanged = "0 added, 0 judged again, 0 removed";
    assert_eq!(changes(&scratch, &["--db", "b/x.db", "b/crystals", "--qc", "b/qc"]), unchanged);
    std::fs::rename(scratch.path("a"), scratch.path("c")).unwrap();
    assert_eq!(changes(&scratch, &["--db", "c/x.db"]), unchanged);
    std::fs::rename(scratch.path("c/x.db"), scratch.path("x.db")).unwrap();
    assert_eq!(changes(&scratch, &["--db", "x.db"]), unchanged);
    assert_eq!([rows("b/x.db"), rows("x.db")], [before.clone(), before]);
}

#[test]
fn a_database_that_moves_alone_is_not_misled_by_a_folder_of_the_same_name() {
    for source in ["a", "a/cifs"] {
        let scratch = Scratch::new();
        scratch.write("a/cifs/ours.cif", export_of([0, 1]));
        scratch.write("b/cifs/theirs.cif", export_of([2]));
        scratch.ok(&["run", "--db", "a/x.db", source]);
        std::fs::rename(scratch.path("a/x.db"), scratch.path("b/x.db")).unwrap();
        assert_eq!(
            changes(&scratch, &["--db", "b/x.db", source]),
            "0 added, 0 judged again, 0 removed"
        );
    }
}

#[test]
fn an_emptied_subfolder_or_file_keeps_its_entries_until_it_is_removed() {
    let scratch = Scratch::new();
    scratch.write("in/share/deep/a.cif", export_of([0]));
    scratch.write("in/b.cif", export_of([1, 2]));
    scratch.write("in/c.cif", export_of([3]));
    scratch.ok(&["run", "."]);
    let accepted = || scratch.sql("SELECT count(*) FROM results");
    std::fs::remove_dir_all(scratch.path("in/share/deep")).unwrap();
    scratch.write("in/share/.DS_Store", "");
    for nothing in ["", "\0\0\0\0", "# a header\n"] {
        scratch.write("in/b.cif", nothing);
        let problems = scratch.fails(&["run"]);
        assert!(
            problems.contains("share is empty") && problems.contains("b.cif gives no crystal"),
            "{problems}"
        );
        assert_eq!(accepted(), ["4"]);
    }
    std::fs::remove_dir_all(scratch.path("in/share")).unwrap();
    std::fs::remove_file(scratch.path("in/b.cif")).unwrap();
    scratch.ok(&["run"]);
    assert_eq!(accepted(), ["1"]);
}

#[test]
fn explain_finds_a_file_marks_idle_rules_and_lists_a_common_name() {
    let scratch = with_fixtures();
    for name in ["in/shelxl/DEMOUREA.cif", "DEMOUREA.cif"] {
        let facts = scratch.ok(&["explain", name]).stdout;
        assert!(
            facts.contains("CH4N2O") && facts.contains("no NO2 group (not enforced)"),
            "{facts}"
        );
    }
    assert!(scratch.ok(&["explain", "DEMOCOLD"]).stdout.contains("(limit: 283 to 303 K)"));
    scratch.write("in/many.cif", export_of([7; 300]));
    scratch.ok(&["run"]);
    let finished = scratch.ok(&["explain", "G7"]);
    assert!(finished.stdout.lines().count() == 21 && finished.stderr.contains("300 entries match"));
}

#[test]
fn export_gives_a_data_set_with_its_rejections() {
    let rows = with_fixtures().ok(&["export", "--all"]).csv();
    let row = |identifier| rows.iter().find(|row| row["identifier"] == identifier).unwrap();
    assert_eq!(
        [&row("DEMOCOLD")["rejected_by"], &row("DEMOCOLD")["temperature_k"]],
        ["temperature", "4"]
    );
    assert!(row("DEMONOH")["reason"].contains("the sites hold H3"));
    let urea = row("DEMOUREA");
    assert_eq!([&urea["hofmann_g_cm3"], &urea["path"]], ["1.4415", "./in/shelxl/DEMOUREA.cif"]);
    assert!(
        urea["graph_low_g_cm3"] < urea["graph_g_cm3"]
            && urea["graph_g_cm3"] < urea["graph_high_g_cm3"]
    );
}
