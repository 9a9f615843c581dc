//! Workbooks in and out, and the input's columns beside the results.

use formats::cell::Cell;
use formats::workbook::{SheetWriter, read_table};

use crate::support::{Scratch, repository};

const NAPHTHONITRILE: &str = "N#Cc1ccc2ccccc2c1";

/// The headings and the rows of a workbook that has a column of SMILES.
fn workbook(scratch: &Scratch, name: &str) -> Vec<Vec<(String, Cell)>> {
    let table = read_table(&std::fs::read(scratch.path(name)).unwrap(), None).unwrap();
    let cells = |row: &formats::molecule::Row| {
        Vec::from_iter(table.kept_columns().into_iter().map(|(at, name)| (name, row.cell(at))))
    };
    table.rows().iter().map(cells).collect()
}

/// A workbook of one sheet, from lines with commas.
fn write_workbook(scratch: &Scratch, name: &str, text: &str) {
    let headings = text.lines().next().unwrap().split(',').map(str::to_owned);
    let mut sheet = SheetWriter::new(&Vec::from_iter(headings), &[]).unwrap();
    for line in text.lines().skip(1) {
        sheet.push(&Vec::from_iter(line.split(',').map(Cell::from_typed))).unwrap();
    }
    scratch.write(name, sheet.finish().unwrap());
}

fn column(scratch: &Scratch, args: &[&str], name: &str) -> Vec<String> {
    let rows = scratch.call(&[args, &["--format", "csv"]].concat()).csv();
    rows.iter().map(|row| row[name].clone()).collect()
}

#[test]
fn every_kind_of_workbook_gives_the_rows_of_its_csv() {
    let scratch = Scratch::new();
    scratch.write(
        "same.csv",
        "name,SMILES,batch,mass_g,made,note\nurea,NC(N)=O,007,12.5,2024-02-29,\n\
         \"2,4-dinitrotoluene\",Cc1ccc(cc1[N+](=O)[O-])[N+](=O)[O-],012,3,,from Jörg\n\
         nitroguanidine,NC(N)=N[N+](=O)[O-],103,0.25,2024-03-04,keep wet\n\
         ammonium nitrate,[NH4+].[O-][N+](=O)[O-],104,100,2024-03-05,\n",
    );
    let expected = scratch.ok(&["predict", "same.csv", "--format", "json"]);
    assert!(expected.stderr.contains("input_note"));
    let end =
        r#""SMILES":"NC(N)=O","batch":"007","mass_g":12.5,"made":"2024-02-29","input_note":null}"#;
    assert!(expected.stdout.lines().next().unwrap().ends_with(end), "{}", expected.stdout);
    for extension in ["xlsx", "xls", "ods"] {
        let path = repository(&format!("fixtures/workbooks/candidates.{extension}"));
        assert_eq!(scratch.ok(&["predict", &path, "--format", "json"]).stdout, expected.stdout);
        let problem = column(&scratch, &["predict", &path, "--sheet", "Notes"], "problem");
        assert!(problem[0].contains("no column of SMILES"), "{problem:?}");
    }
}

#[test]
fn the_inputs_cells_come_back_as_they_were_typed() {
    let scratch = Scratch::new();
    scratch.write(
        "a.csv",
        "id;smiles;x;x;;formula\n1;CCO;1.50;-1,5;\"two\nlines\";=A1\n2;C(;1e-05;-;;\n",
    );
    scratch.write("b.smi", "CN amine\n");
    let finished = scratch.call(&["predict", "a.csv", "b.smi", "CO", "--format", "csv"]);
    let header = finished.stdout.lines().next().unwrap();
    assert!(header.ends_with(",problem,temperature_k,id,smiles,x,x_2,column_5,input_formula"));
    let rows = finished.csv();
    let kept = ["name", "smiles", "x", "x_2", "column_5", "input_formula"];
    let found = Vec::from_iter(rows.iter().map(|row| kept.map(|name| &row[name][..]).join("|")));
    assert_eq!(
        found,
        ["1|CCO|1.50|-1,5|two\nlines|'=A1", "2|C(|1e-05|-||", "amine|CN||||", "CO|CO||||"]
    );
}

#[test]
fn rows_are_ranked_with_the_refused_ones_last() {
    let scratch = Scratch::new();
    scratch.write("a.csv", "name; smiles; n\nb; C(; 9,5\nC; CCCCCC; 10,5\na; NC(N)=O;\n");
    let order = |flags: &[&str]| {
        column(&scratch, &[&["predict", "a.csv"], flags].concat(), "name").concat()
    };
    assert_eq!(order(&["--sort", "density_g_cm3"]), "aCb");
    assert_eq!(order(&["--sort", "density_g_cm3", "--reverse"]), "Cab");
    assert_eq!([order(&["--sort", "N"]), order(&["--sort", "name"])], ["Cba", "abC"]);
    assert_eq!(column(&scratch, &["predict", "a.csv"], "n"), ["9,5", "10,5", ""]);
    assert!(scratch.fails(&["predict", "a.csv", "--sort", "rho"]).contains("density_g_cm3"));
}

#[test]
fn a_workbook_has_numbers_as_numbers_and_text_as_text() {
    let scratch = Scratch::new();
    scratch.write("a.csv", "smiles,code,mp,remark\nNC(N)=O,007,-1.50,=1+1\nCCO,12,n/a,\n");
    scratch.ok(&["predict", "a.csv", "--out", "a.XLSX"]);
    let rows = workbook(&scratch, "a.XLSX");
    let cell = |row: usize, name: &str| &rows[row].iter().find(|cell| cell.0 == name).unwrap().1;
    let printed = &column(&scratch, &["predict", "a.csv"], "density_g_cm3")[0];
    assert_eq!(cell(0, "density_g_cm3").number(), printed.parse().ok());
    assert_eq!(cell(0, "mp").number(), Some(-1.5));
    let texts = [cell(0, "code"), cell(1, "code"), cell(0, "remark")].map(Cell::clone);
    assert_eq!(texts, ["007", "12", "=1+1"].map(Cell::from));
}

#[test]
fn an_sd_file_keeps_each_molecule_and_its_data() {
    let scratch = Scratch::new();
    scratch.write(
        "a.csv",
        "name,smiles,lot\ntartaric,OC(=O)[C@H](O)[C@H](O)C(=O)O,007\nmaleic,OC(=O)/C=C\\C(=O)O,\"a\nb\"\n\
         salt,[NH4+].[Cl-],\nheavy,[2H]OC,\nadduct,FB(F)(F)<-O(C)C,\nheavy oxide,[2H]c1ccccn1->[O],\n",
    );
    scratch.ok(&["predict", "a.csv", "--out", "a.sdf"]);
    scratch.ok(&["predict", "a.sdf", "--out", "b.sdf"]);
    for name in ["name", "density_g_cm3", "lot"] {
        assert_eq!(
            column(&scratch, &["predict", "b.sdf"], name),
            column(&scratch, &["predict", "a.csv"], name)
        );
    }
    scratch.ok(&["run", "--molecules", "a.csv", "--molecules", "b.sdf"]);
    assert_eq!(
        scratch.sql("SELECT count(*), count(DISTINCT molecule_key) FROM candidates"),
        ["12,6"]
    );
    let message = scratch.fails(&["predict", "C(", "CCO", "--out", "c.sdf"]);
    assert!(message.contains("1 of 2 records have no atoms") && message.contains("1 of 2 rows"));
}

#[test]
fn no_file_is_lost_or_left_half_written() {
    let scratch = Scratch::new();
    scratch.write("in.csv", "smiles\nCCO\n");
    scratch.write("old.csv", "mine");
    let other_name = if cfg!(windows) { r".\IN.csv" } else { "./link.csv" };
    if cfg!(unix) {
        scratch.link("link.csv", "in.csv");
    }
    scratch.ok(&["run", "--molecules", "in.csv"]);
    let files = || scratch.path("").read_dir().unwrap().count();
    let count = files();
    let late_failure = "SELECT abs(-9223372036854775806 - column1) FROM (VALUES (1), (2))";
    let endless =
        "WITH RECURSIVE n(i) AS (VALUES (1) UNION ALL SELECT i + 1 FROM n) SELECT i FROM n";
    for (args, cause) in [
        (&["predict", "CCO", "--out", "old.csv"][..], "--force"),
        (&["predict", "in.csv", "--out", other_name, "--force"], "is an input"),
        (&["export", "candidates", "--out", "in.csv", "--force"], "is an input"),
        (&["predict", "absent.csv", "--out", "old.csv", "--force"], "no such file"),
        (&["query", late_failure, "--out", "old.csv", "--force"], "overflow"),
        (&["query", endless, "--out", "new.xlsx"], "limit of 1048575"),
        (&["query", "SELECT 1", "--out", "new.sdf"], "column named smiles"),
        (&["predict", "CCO", "--out", "new.xls"], "must end in .xlsx"),
        (&["predict", "CCO", "--out", "new.csv", "--format", "json"], "disagree"),
        (&["export", "sdf", "--out", "new.csv"], "must end in .sdf"),
    ] {
        let message = scratch.fails(args);
        assert!(message.contains(cause), "{args:?}: {message}");
    }
    let text = |name| std::fs::read_to_string(scratch.path(name)).unwrap();
    assert_eq!(
        (files(), text("old.csv"), text("in.csv")),
        (count, "mine".into(), "smiles\nCCO\n".into())
    );
    scratch.ok(&["query", "SELECT 1 AS a", "--out", "old.csv", "--force"]);
    assert_eq!(text("old.csv"), "a\n1\n");
}

#[test]
fn too_many_rows_for_excel_are_refused_before_any_is_predicted() {
    let scratch = Scratch::new();
    scratch.write("a.smi", "C\n".repeat(1 << 14));
    let models = ["graph"; 64].join(",");
    let message = scratch.fails(&["predict", "a.smi", "--model", &models, "--out", "a.xlsx"]);
    assert!(message.contains("limit of 1048575"), "{message}");
}

#[test]
fn export_writes_to_a_file_what_it_would_print() {
    let scratch = Scratch::new();
    scratch.ok(&["run", &repository("fixtures/crystals")]);
    for (what, file) in [("results", "a.csv"), ("sdf", "a.sdf"), ("xyz", "a.xyz")] {
        scratch.ok(&["export", what, "--out", file]);
        let saved = std::fs::read_to_string(scratch.path(file)).unwrap();
        assert_eq!(saved, scratch.ok(&["export", what]).stdout);
    }
    scratch.ok(&["export", "--out", "a.xlsx"]);
    assert_eq!(workbook(&scratch, "a.xlsx").len(), scratch.ok(&["export"]).csv().len());
}

#[test]
fn pah_predict_gives_a_row_for_each_model() {
    let scratch = Scratch::new();
    let gaps =
        |models| column(&scratch, &["pah", "predict", NAPHTHONITRILE, "--model", models], "gap_ev");
    assert_eq!(gaps("dpo,huckel"), [gaps("dpo"), gaps("huckel")].concat());
    scratch.copy("tests/released/59472f2/models/huckel.json", "mine.json");
    let args = ["pah", "predict", NAPHTHONITRILE, "--model", "huckel,mine.json,dpo"];
    assert_eq!(column(&scratch, &args, "model"), ["huckel", "mine.json", "dpo"]);
}

#[test]
fn the_fits_read_a_workbook_as_its_csv() {
    let scratch = Scratch::new();
    let row = |n: usize| {
        let (smiles, x) = (format!("{}[N+](=O)[O-]", "C".repeat(n)), n as f64);
        format!("{smiles},{:.3},{},{}\n", 1.0 + 0.3 / x, 45.0 + 22.0 * x, 20 + n * n % 7)
    };
    let text =
        format!("smiles,density,volume_a3,nu_sigma2\n{}", String::from_iter((1..25).map(row)));
    scratch.write("a.csv", &text);
    write_workbook(&scratch, "a.xlsx", &text);
    let scores = |file| scratch.ok(&["fit", file, "--model", "politzer"]).stdout;
    assert_eq!(scores("a.xlsx"), scores("a.csv"));
    for command in [&["fit"][..], &["pah", "fit"]] {
        let message = scratch.fails(&[command, &["a.xlsx", "--sheet", "Other"]].concat());
        assert!(message.contains("there is no sheet \"Other\""), "{message}");
    }
}

#[test]
fn run_remembers_the_sheet_that_it_could_read() {
    let scratch = Scratch::new();
    let save = |second: &[&str]| {
        let mut book = rust_xlsxwriter::Workbook::new();
        for (name, cells) in [("A", &["smiles", "C"][..]), ("B", second)] {
            book.add_worksheet()
                .set_name(name)
                .unwrap()
                .write_column(0, 0, cells.to_vec())
                .unwrap();
        }
        book.save(scratch.path("a.xlsx")).unwrap();
    };
    let names = || scratch.sql("SELECT name FROM candidates ORDER BY 1");
    save(&["smiles", "CCO"]);
    assert!(scratch.fails(&["run", "--molecules", "a.xlsx"]).contains("--sheet"));
    scratch.ok(&["run", "--molecules", "a.xlsx", "--sheet", "B"]);
    assert!(scratch.fails(&["run", "--molecules", "a.xlsx", "--sheet", "C"]).contains("no sheet"));
    save(&["smiles", "CCO", "CN"]);
    scratch.ok(&["run"]);
    assert_eq!(names(), ["CCO", "CN"]);
    scratch.ok(&["run", "--molecules", "a.xlsx", "--sheet", "A"]);
    assert_eq!(names(), ["C"]);
}

#[test]
fn an_sd_file_keeps_an_open_double_bond_open_and_its_temperature() {
    let scratch = Scratch::new();
    scratch.write("a.csv", "smiles,temperature_k\nCC=C/C=C/C(=O)O,100\nC/C=C\\C=NO,150\n");
    scratch.ok(&["predict", "a.csv", "--out", "a.sdf"]);
    let densities = |file| column(&scratch, &["predict", file], "density_g_cm3");
    assert_eq!(densities("a.sdf"), densities("a.csv"));
    scratch.ok(&["run", "--molecules", "a.csv", "--molecules", "a.sdf"]);
    assert_eq!(
        scratch.sql("SELECT count(*), count(DISTINCT molecule_key) FROM candidates"),
        ["4,2"]
    );
}

#[test]
fn a_formula_that_was_never_worked_out_is_no_empty_cell() {
    let text = |text: &str| format!(r#"<c t="str"><v>{text}</v></c>"#);
    let rows = [
        text("smiles") + &text("T/K"),
        text("CO") + "<c><f>273-173</f><v>100</v></c>",
        text("CF") + r#"<c t="str"><f>""</f><v></v></c>"#,
        text("CN") + "<c><f>273-173</f><v/></c>",
    ];
    let rows = rows.join("</row><row>");
    let sheet = format!("<worksheet><sheetData><row>{rows}</row></sheetData></worksheet>");
    let scratch = Scratch::new();
    scratch.write("a.xlsx", crate::damaged::readers::xlsx(sheet.as_bytes(), ""));
    let rows = scratch.call(&["predict", "a.xlsx", "--format", "csv"]).csv();
    assert_eq!([&rows[0]["temperature_k"], &rows[1]["temperature_k"]], ["100.0", "298.0"]);
    assert!(rows[2]["problem"].contains("a formula without a saved value"), "{rows:?}");

    scratch.write("a.xls", include_bytes!("../../fixtures/workbooks/unsaved_formula.xls"));
    let rows = scratch.call(&["predict", "a.xls", "--format", "csv"]).csv();
    assert!(rows[0]["problem"].contains("a formula without a saved value"), "{rows:?}");
    assert_eq!(rows[1]["temperature_k"], "100.0");
}

#[test]
fn a_column_that_may_be_the_temperature_is_used_or_named_in_every_format() {
    let scratch = Scratch::new();
    for (heading, cell, kelvin, is_named) in [
        ("Texp (K)c", "120", "120.0", false),
        ("Tlab (K)", "120", "298.0", true),
        ("T/K", "3100", "", true),
    ] {
        let text = format!("smiles,{heading}\nNCCc1ccccc1,{cell}\n");
        scratch.write("a.csv", &text);
        write_workbook(&scratch, "a.xlsx", &text);
        scratch.write(
            "a.sdf",
            format!("\n\n\n  1  0\n0 0 0 C\nM  END\n> <{heading}>\n{cell}\n\n$$$$\n"),
        );
        for file in ["a.csv", "a.xlsx", "a.sdf"] {
            let row = &scratch.call(&["predict", file, "--format", "csv"]).csv()[0];
            let found = (&row["temperature_k"][..], row["note"].contains(heading));
            assert_eq!(found, (kelvin, is_named), "{file}: {row:?}");
        }
    }
}

#[test]
fn a_sheet_reads_the_same_in_every_format() {
    let scratch = Scratch::new();
    for extension in ["xlsx", "xls", "ods"] {
        let path = repository(&format!("fixtures/workbooks/formatted.{extension}"));
        let rows = scratch.ok(&["predict", &path, "--format", "csv"]).csv();
        let headings = ["name", "temperature_k", "lot", "shelf", "Run start", "length"];
        let found = rows.iter().map(|row| headings.map(|name| &row[name][..]).join(" "));
        assert_eq!(
            Vec::from_iter(found),
            ["urea 120.0 007 007 12:00:00 36:30:00", "hidden 150.0 012 003 08:05:09 01:30:00"],
            "{extension}"
        );
    }
}

#[test]
fn a_number_with_an_uncertainty_is_ranked_by_its_value() {
    let scratch = Scratch::new();
    let cells = "d;CO;1.2\na;CO;10.1(12)\ne;CO;−3\nb;CO;1,9 ± 0,1\nf;CO;n/a\nc;CO;1.654(3)\n";
    scratch.write("a.csv", format!("name;smiles;rho\n{cells}"));
    assert_eq!(column(&scratch, &["predict", "a.csv", "--sort", "rho"], "name").concat(), "abcdef");
}

#[test]
#[cfg(unix)]
fn a_workbook_needs_no_temporary_folder_and_a_full_disk_is_an_error() {
    let scratch = Scratch::new();
    scratch.write("a.smi", "CCO\n".repeat(300));
    let mut command = scratch.command(&["predict", "a.smi", "--out", "a.xlsx"]);
    assert!(command.env("TMPDIR", scratch.path("absent")).output().unwrap().status.success());
    assert_eq!(workbook(&scratch, "a.xlsx").len(), 300);

    let message =
        crate::stopping::on_full_disk(&scratch, 2048, &["predict", "a.smi", "--out", "b.xlsx"]);
    assert!(message.contains("b.xlsx"), "{message}");
    assert!(!scratch.path("b.xlsx").exists());
}
