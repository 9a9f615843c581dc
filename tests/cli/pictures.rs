//! `xtalrho explain --picture`, and the export of entries that are read again from their files.

use std::fs;
use std::io::Write;

use crate::support::{Scratch, export_of, repository, text_of};

/// Urea without its H atoms.
fn incomplete_urea() -> String {
    let urea = text_of("fixtures/crystals/shelxl/DEMOUREA.cif");
    Vec::from_iter(urea.lines().filter(|line| !line.starts_with("H1 ") && !line.starts_with("H2 ")))
        .join("\n")
        + "\n"
}

fn picture(scratch: &Scratch, id: &str) -> String {
    scratch.ok(&["explain", id, "--picture", "it.svg", "--force"]);
    fs::read_to_string(scratch.path("it.svg")).unwrap()
}

#[test]
fn an_entry_or_a_candidate_is_drawn_and_no_file_is_replaced_unasked() {
    let scratch = Scratch::new();
    scratch.write("new.csv", "name,smiles\nethanol,CCO\nbroken,C1CC\n");
    scratch.call(&["run", &repository("fixtures/crystals"), "--molecules", "new.csv"]);
    let urea = picture(&scratch, "DEMOUREA");
    assert!(urea.matches(">N<").count() == 2 && !urea.contains("marked"), "{urea}");
    assert!(picture(&scratch, "ethanol").contains("aria-label=\"CCO\""));
    let disordered = picture(&scratch, "DEMODISORDER");
    assert!(disordered.contains("class=\"marked\"") && disordered.contains("disorder: "));
    for (id, file, cause) in [
        ("DEMOUREA", "it.svg", "--force"),
        ("DEMOUREA", "it.png", "must end in .svg"),
        ("broken", "other.svg", "the candidate is refused"),
    ] {
        assert!(scratch.fails(&["explain", id, "--picture", file]).contains(cause), "{cause}");
    }
    assert_eq!(fs::read_to_string(scratch.path("it.svg")).unwrap(), disordered);
}

#[test]
fn a_block_is_found_in_an_archive_and_a_changed_or_moved_source_is_named() {
    let scratch = Scratch::new();
    let text = export_of(0..3) + &incomplete_urea();
    let pack = |text: &str| {
        let mut zip = zip::ZipWriter::new(fs::File::create(scratch.path("set.zip")).unwrap());
        for (name, text) in [("z.cif", export_of(3..5).as_str()), ("in/a.cif", text)] {
            zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
            zip.write_all(text.as_bytes()).unwrap();
        }
        zip.finish().unwrap();
    };
    pack(&text);
    scratch.ok(&["run", "set.zip"]);
    assert!(picture(&scratch, "DEMOUREA").contains(">N1</text>"));
    let refusal = || scratch.fails(&["explain", "DEMOUREA", "--picture", "new.svg"]);
    pack(&(text + "_exptl_crystal_colour red\n"));
    assert!(refusal().contains("set.zip has changed"));
    fs::remove_file(scratch.path("set.zip")).unwrap();
    assert!(refusal().contains("set.zip has been moved") && !scratch.path("new.svg").exists());
    assert!(picture(&scratch, "G1").contains(">N<"));
}

#[test]
fn salts_and_solvates_are_exported_whole_and_other_rejected_entries_when_named() {
    let scratch = Scratch::new();
    scratch.copy("fixtures/crystals", "cifs");
    scratch.write("cifs/short.cif", incomplete_urea().replace("DEMOUREA", "SHORT"));
    scratch.ok(&["run", "cifs"]);
    let mut known =
        scratch.sql("SELECT identifier, smiles FROM entries WHERE molecule_key NOT NULL");
    known.sort();
    assert!(known.iter().filter(|row| row.contains('.')).count() >= 2);
    for format in ["sdf", "xyz"] {
        let file = format!("all.{format}");
        scratch.ok(&["export", format, "--all", "--out", &file]);
        let rows = scratch.call(&["predict", &file, "--format", "csv"]).csv();
        let mut read =
            Vec::from_iter(rows.iter().map(|row| format!("{},{}", row["name"], row["smiles"])));
        read.sort();
        assert_eq!(read, known, "{format}");
    }
    let short = scratch.ok(&["export", "sdf", "--id", "SHORT"]).stdout;
    assert!(short.contains("\n  4  3  0") && short.contains("hydrogens: N1 has"), "{short}");
    assert!(!short.contains("CHG") && short.contains("written as single"), "{short}");

    fs::remove_dir_all(scratch.path("cifs")).unwrap();
    assert!(scratch.fails(&["export", "xyz", "--id", "DEMOSALT"]).contains("has been moved"));
    let rest = scratch.ok(&["export", "sdf", "--all"]);
    assert!(rest.stdout.contains("DEMOUREA") && rest.stderr.contains("DEMOSALT is left out"));
}

#[test]
fn an_exported_radical_or_fragment_is_not_read_back_with_more_hydrogens() {
    let scratch = Scratch::new();
    scratch.copy("fixtures/crystals", "cifs");
    scratch.ok(&["run", "cifs"]);
    for id in ["DEMORADICAL", "DEMONOH", "0000005"] {
        scratch.write("one.sdf", scratch.ok(&["export", "sdf", "--id", id]).stdout);
        let row = scratch.call(&["predict", "one.sdf", "--format", "csv"]).csv().remove(0);
        assert!(row["density_g_cm3"].is_empty() && !row["problem"].is_empty(), "{row:?}");
    }
}

/// A crystal of CHFClBr, with one listed molecule for each of `hands`, 1 or -1.
fn halomethane(name: &str, group: &str, hands: &[f64], hydrogen: &str) -> String {
    let mut text = format!(
        "data_{name}\n_space_group_name_H-M_alt '{group}'\n_cell_length_a 11\n_cell_length_b 5.5\n\
         _cell_length_c 5.5\n_cell_angle_alpha 90\n_cell_angle_beta 90\n_cell_angle_gamma 90\n\
         loop_\n_atom_site_label\n_atom_site_type_symbol\n_atom_site_fract_x\n_atom_site_fract_y\n\
         _atom_site_fract_z\n"
    );
    for (copy, hand) in (0..).zip(hands) {
        for (symbol, [x, y, z]) in [
            ("C", [0.0, 0.0, 0.0]),
            (hydrogen, [0.6, 0.6, 0.6]),
            ("F", [-0.78, -0.78, 0.78]),
            ("Cl", [1.02, -1.02, -1.02]),
            ("Br", [-1.12, 1.12, -1.12]),
        ] {
            let x = 0.25 + 0.5 * f64::from(copy) + hand * x / 11.0;
            text += &format!("{symbol}{copy} {symbol} {x} {} {}\n", hand * y / 5.5, hand * z / 5.5);
        }
    }
    text
}

#[test]
fn only_one_enantiomer_gets_the_chiral_flag() {
    let scratch = Scratch::new();
    let crystals = [
        halomethane("one", "P 1", &[1.0], "H"),
        halomethane("racemic", "P -1", &[1.0], "H"),
        halomethane("two_alike", "P 1", &[1.0, 1.0], "H"),
        halomethane("both_hands", "P 1", &[1.0, -1.0], "H"),
        halomethane("heavy", "P 1", &[-1.0], "D"),
    ];
    scratch.write("set.cif", crystals.concat());
    scratch.ok(&["run", "set.cif"]);
    let flags = |args: &[&str]| {
        scratch.call(&[args, &["--out", "out.sdf", "--force"]].concat());
        let text = fs::read_to_string(scratch.path("out.sdf")).unwrap();
        String::from_iter(
            text.lines().filter(|line| line.ends_with("V2000")).map(|line| &line[14..15]),
        )
    };
    assert_eq!(flags(&["export", "sdf", "--all"]), "10101");
    assert_eq!(flags(&["predict", "set.cif"]), "10101");
    // Only the labelled crystal is not drawn from its SMILES.
    assert_eq!(flags(&["export", "--all"]), "00001");
    scratch.ok(&["export", "xyz", "--id", "one", "--out", "one.xyz"]);
    let (lactic, meso) = ("C[C@H](O)C(=O)O", "C[C@H](O)[C@H](O)C");
    let racemate = "C[C@H](O)CC.C[C@@H](O)CC";
    assert_eq!(flags(&["predict", "one.xyz", lactic, "CC(O)C(=O)O", meso, racemate]), "11000");
    fs::remove_file(scratch.path("set.cif")).unwrap();
    assert_eq!(flags(&["export", "sdf", "--all"]), "1000");
}

#[test]
fn a_written_molecule_keeps_its_isotopes() {
    let scratch = Scratch::new();
    let crystals = text_of("fixtures/crystals/shelxl/DEMOUREA.cif").replace("\nH1 H ", "\nD1 D ");
    let hydrate = halomethane("hydrate", "P 1", &[1.0], "H")
        + "O9 O 0.75 0 0\nD8 D 0.83 0 0\nD9 D 0.73 0.16 0\n";
    scratch.write("set.cif", crystals.replace("C H4 N2", "C H2 D2 N2") + &hydrate);
    scratch.ok(&["run", "set.cif"]);
    assert_eq!(scratch.sql("SELECT count(*) FROM entries WHERE isotope_mass_ratio > 1.01"), ["2"]);
    let urea = picture(&scratch, "DEMOUREA");
    let count = |letter: &str| urea.matches(&format!(">{letter}</text>")).count();
    assert!(urea.contains("[2H]") && ["N", "H", "2"].map(count) == [2, 4, 2], "{urea}");
    assert!(picture(&scratch, "hydrate").contains(">D</text>"));
    scratch.ok(&["export", "sdf", "--all", "--out", "a.sdf"]);
    scratch.ok(&["export", "xyz", "--all", "--out", "a.xyz"]);
    scratch.ok(&["predict", "set.cif", "--out", "b.sdf"]);
    scratch.ok(&["predict", "a.xyz", "--out", "c.sdf"]);
    let densities = |file| {
        let rows = scratch.ok(&["predict", file, "--format", "csv"]).csv();
        Vec::from_iter(rows.iter().map(|row| row["density_g_cm3"].clone()))
    };
    for file in ["a.sdf", "a.xyz", "b.sdf", "c.sdf"] {
        assert_eq!(densities(file), densities("set.cif"), "{file}");
    }
}
