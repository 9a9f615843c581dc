//! An override is for one crystal, however many share its name.

use crate::run::tar_gz;
use crate::support::{Scratch, text_of};

const FAILED: &str = "SELECT substr(path, 3), formula FROM entries JOIN verdicts USING (entry_id)
                      WHERE rule = 'voids' AND outcome = 'fail' ORDER BY 1, 2";

const OVERRIDE: &str =
    "[[rules.overrides]]\nidentifier = 'i'\nrule = 'voids'\noutcome = 'fail'\nreason = 'checked'\n";

fn called_i(name: &str) -> String {
    text_of(&format!("fixtures/crystals/shelxl/{name}.cif"))
        .replace(&format!("data_{name}"), "data_I")
}

/// The lines that a refusal offers for each crystal.
fn choices(refusal: &str) -> Vec<String> {
    let lines = |part: &str| part.split_once('\n').unwrap().1.to_owned();
    refusal.split("\n# ").skip(1).map(lines).collect()
}

#[test]
fn one_that_fits_different_crystals_changes_none_and_each_offer_picks_one() {
    let scratch = Scratch::new();
    let (urea, fox) = (called_i("DEMOUREA"), called_i("DEMOFOX7"));
    scratch.write("in/a.cif", &urea);
    // Windows allows no double quote in a name.
    let quoted = if cfg!(windows) { "in/b '2'.cif" } else { "in/b \"2\".cif" };
    scratch.write(quoted, format!("{urea}\n{fox}"));
    scratch.write("in/c.tar.gz", tar_gz(&[("x/fox.cif", fox.as_bytes())]));
    scratch.write("pipeline.toml", OVERRIDE);
    let refusal = scratch.fails(&["run", "in"]);
    assert!(refusal.contains("fits 2 different crystals"), "{refusal}");
    assert_eq!(scratch.sql(FAILED), [""; 0]);

    let mut picked = Vec::new();
    for lines in choices(&refusal) {
        scratch.write("pipeline.toml", format!("{OVERRIDE}{lines}"));
        scratch.ok(&["run"]);
        picked.push(scratch.sql(FAILED).join(" and ").replace(['"', '\''], ""));
    }
    assert_eq!(
        picked,
        [
            "in/a.cif,CH4N2O",
            "in/b 2.cif,CH4N2O",
            "in/b 2.cif,C2H4N4O4",
            "in/c.tar.gz/x/fox.cif,C2H4N4O4"
        ]
    );
}

#[test]
fn it_serves_copies_of_one_crystal_until_a_namesake_comes_and_again_when_that_goes() {
    let scratch = Scratch::new();
    scratch.write("in/a.cif", called_i("DEMOUREA"));
    scratch.write("in/copy.cif", called_i("DEMOUREA") + "_audit_update_record 'exported again'\n");
    scratch.write("pipeline.toml", OVERRIDE);
    scratch.ok(&["run", "in"]);
    assert_eq!(scratch.sql(FAILED).len(), 2);
    scratch.write("in/new.cif", called_i("DEMOFOX7"));
    scratch.fails(&["run"]);
    assert_eq!(scratch.sql(FAILED).len(), 0);
    std::fs::remove_file(scratch.path("in/new.cif")).unwrap();
    scratch.ok(&["run"]);
    assert_eq!(scratch.sql(FAILED).len(), 2);
}

#[test]
fn it_lapses_with_a_warning_when_its_file_moves() {
    let scratch = Scratch::new();
    scratch.write("old/a.cif", called_i("DEMOUREA"));
    scratch.write("pipeline.toml", format!("{OVERRIDE}file = 'old/a.cif'"));
    scratch.ok(&["run", "old"]);
    assert_eq!(scratch.sql(FAILED).len(), 1);
    std::fs::rename(scratch.path("old"), scratch.path("new")).unwrap();
    assert!(scratch.ok(&["run", "new"]).stderr.contains("its override does nothing"));
    assert_eq!(scratch.sql(FAILED).len(), 0);
}

#[test]
fn predict_holds_to_the_same_rule() {
    let scratch = Scratch::new();
    scratch.write("a.cif", called_i("DEMOUREA"));
    scratch.write("b.cif", called_i("DEMOFOX7"));
    let set = OVERRIDE.replace("voids", "hydrogens");
    scratch.write("pipeline.toml", &set);
    assert!(scratch.fails(&["predict", "a.cif", "b.cif"]).contains("file = \"b.cif\""));
    scratch.write("pipeline.toml", set + "file = 'b.cif'");
    let rows = scratch.call(&["predict", "a.cif", "b.cif", "--format", "csv"]).csv();
    assert!(rows[0]["problem"].is_empty() && rows[1]["problem"].contains("checked"));
}
