//! What the database holds follows from the project's files and settings, whatever happened on the way.

use std::collections::BTreeMap;
use std::fs;

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rusqlite::Connection;
use rusqlite::types::Value;

use crate::qc::files::{METHYL_NITRITE, NITROMETHANE, cif, log, output, relaxed};
use crate::resume::database_bytes;
use crate::stopping::is_killed_at;
use crate::support::{Scratch, export_of};

const SEEDS: u64 = 6;
const STEPS: usize = 25;

const VIEWS: &str = "entries verdicts components molecules descriptors predictions results candidates qc_files \
                     surfaces electronic_properties dft_jobs packing hydrogen_bonds forms";

/// Numbers that only count rows in the order of their arrival.
const SERIAL_COLUMNS: [&str; 4] = ["entry_id", "file_id", "candidate_id", "duplicate_of"];

/// A file's possible contents, of which `None` is its absence.
type Versions = Vec<Option<String>>;

/// Results are corrected but never deleted, since a result that outlives its file is the one exception.
fn files() -> Vec<(String, Versions)> {
    let crystals =
        |name| [cif(name, &NITROMETHANE), cif(name, &METHYL_NITRITE), cif("OTHER1", &relaxed())];
    let or_absent =
        |versions: &[String]| versions.iter().cloned().map(Some).chain([None]).collect();
    let naphthalene = crate::support::text_of("tests/released/59472f2/project/crystals/pah.cif");
    let stretched = |edge_a| {
        cif("NITMET2", &NITROMETHANE).replace("length_c 10", &format!("length_c {edge_a}"))
    };
    let list = |rows| format!("name,smiles\n{rows}");
    let note = |level| format!("{{\"level\": \"{level}/6-31G(d,p)\"}}");
    let mut files: Vec<(String, Versions)> = vec![
        ("a/one.cif".into(), or_absent(&crystals("NITMET"))),
        ("b/two.cif".into(), or_absent(&crystals("METNIT"))),
        ("a/forms.cif".into(), or_absent(&["10", "10.2", "11.5"].map(stretched))),
        ("b/three.cif".into(), or_absent(&[cif("NITMET", &relaxed()), naphthalene])),
        (
            "a/export.cif".into(),
            vec![Some(export_of(0..3)), Some(export_of(1..40)), Some(export_of([1, 1, 7]))],
        ),
        (
            "list.csv".into(),
            ["fuel,CN(=O)=O", "fuel,CON=O\nother,CN(=O)=O", "fuel,NC(=O)O\nsalt,[NH4+].[Cl-]"]
                .map(|rows| Some(list(rows)))
                .into(),
        ),
        ("qc/job.out".into(), vec![Some(output("job.fchk", 69.0))]),
        (
            "qc/job.log".into(),
            [("B3LYP", relaxed()), ("B3PW91", METHYL_NITRITE)]
                .map(|(method, atoms)| Some(log(method, "opt", &atoms)))
                .into(),
        ),
    ];
    for (name, volume_a3) in [("NITMET", 70.0), ("METNIT", 72.0), ("fuel", 74.0)] {
        let outputs =
            [volume_a3, volume_a3 + 1.0].map(|volume_a3| Some(output("mol.fchk", volume_a3)));
        files.push((format!("qc/{name}.out"), outputs.into()));
        files.push((format!("qc/{name}.job.json"), or_absent(&["B3LYP", "B3PW91"].map(note))));
    }
    files
}

fn settings(random: &mut ChaCha8Rng) -> String {
    let set = |name, rule, outcome, place| {
        format!(
            "{{ identifier = '{name}', rule = '{rule}', outcome = '{outcome}', reason = 'checked' {place} }}"
        )
    };
    let overrides = [
        set("G1", "voids", "fail", ""),
        set("NITMET", "hydrogens", "fail", ", file = 'a/one.cif'"),
        set("METNIT", "radical", "fail", ""),
    ]
    .map(|set| format!("rules.overrides = [{set}]"));
    let choices: [&[&str]; 8] = [
        &["sources = ['a', 'b']", "sources = ['b', 'a']", "sources = ['a']", "sources = ['b']"],
        &["molecules = ['list.csv']", "molecules = ['list.csv']", ""],
        &["packing = true", "packing = true", "packing = false", ""],
        &["qc.folders = ['qc']"],
        &["qc.level = 'B3LYP/6-31G(d,p)'", "qc.level = 'B3PW91/6-31G(d,p)'", ""],
        &["rules.scope = 'organic'", "rules.temperature_max_k = 290", ""],
        &["rules.enforce = ['hydrogens', 'voids']", "rules.enforce = []", ""],
        &[&overrides[0], &overrides[1], &overrides[2], ""],
    ];
    choices.map(|lines| *lines.choose(random).unwrap()).join("\n")
}

fn write(scratch: &Scratch, name: &str, contents: &Option<String>) {
    match contents {
        Some(text) => scratch.write(name, text),
        None => drop(fs::remove_file(scratch.path(name))),
    }
}

/// The sorted rows of every public view. An entry goes by its file and line.
fn contents(scratch: &Scratch) -> BTreeMap<&'static str, Vec<String>> {
    let database = Connection::open(scratch.path("xtalrho.db")).unwrap();
    let rows = |view: &'static str| {
        let has_entries = database.prepare(&format!("SELECT entry_id FROM {view}")).is_ok();
        let place = "(SELECT path || line FROM entries e WHERE e.entry_id = v.entry_id)";
        let original =
            "coalesce((SELECT path || line FROM entries WHERE entry_id = duplicate_of), '')";
        let place = &if view == "forms" { format!("{place} || {original}") } else { place.into() };
        let sql = format!("SELECT {}, * FROM {view} v", if has_entries { place } else { "0" });
        let mut statement = database.prepare(&sql).unwrap();
        let names = Vec::from_iter(statement.column_names().map(str::to_owned));
        let shown =
            names.iter().enumerate().filter(|(_, name)| !SERIAL_COLUMNS.contains(&name.as_str()));
        let rows = statement.query_map([], |row| {
            Ok(format!(
                "{:?}",
                Vec::from_iter(shown.clone().map(|(at, _)| row.get_unwrap::<_, Value>(at)))
            ))
        });
        let mut rows = Vec::from_iter(rows.unwrap().map(Result::unwrap));
        rows.sort();
        (view, rows)
    };
    let unused =
        "SELECT count(*) FROM verdict_details WHERE detail NOT IN (SELECT detail FROM verdicts)";
    assert_eq!(database.query_row(unused, [], |row| row.get(0)), Ok(0));
    VIEWS.split_whitespace().map(rows).collect()
}

#[test]
fn after_random_changes_and_kills_every_view_is_that_of_a_fresh_run() {
    let (files, mut kills, mut seen) = (files(), 0, BTreeMap::new());
    for seed in 0..SEEDS {
        let (random, lived) = (&mut ChaCha8Rng::seed_from_u64(seed), Scratch::new());
        let mut state = BTreeMap::from([("b/kept.cif", Some(export_of([99])))]);
        state.extend(
            files
                .iter()
                .map(|(name, versions)| (&name[..], versions.choose(random).unwrap().clone())),
        );
        state.insert("pipeline.toml", Some(settings(random)));
        state.iter().for_each(|(name, contents)| write(&lived, name, contents));
        lived.ok(&["run"]);
        for step in 0..STEPS {
            let (name, contents) = match files.choose(random).unwrap() {
                _ if random.random_bool(0.3) => ("pipeline.toml", Some(settings(random))),
                (name, versions) => (&name[..], versions.choose(random).unwrap().clone()),
            };
            write(&lived, name, &contents);
            state.insert(name, contents);
            match random.random_range(0..4) {
                0 => continue,
                1 => {
                    let size_bytes = random.random_range(4096..database_bytes(&lived));
                    kills += usize::from(is_killed_at(&lived, size_bytes, &["run"]));
                    continue;
                }
                _ => lived.ok(&["run"]),
            };
            let fresh = Scratch::new();
            state.iter().for_each(|(name, contents)| write(&fresh, name, contents));
            fresh.ok(&["run"]);
            for ((view, found), expected) in
                self::contents(&lived).into_iter().zip(self::contents(&fresh).into_values())
            {
                assert_eq!(
                    found, expected,
                    "{view} at step {step} of seed {seed}, after a change of {name}"
                );
                *seen.entry(view).or_insert(0) += found.len();
            }
        }
    }
    seen.retain(|_, rows| *rows == 0);
    assert!(kills >= 10 && Vec::from_iter(seen.into_keys()) == ["dft_jobs"], "{kills} kills");
}
