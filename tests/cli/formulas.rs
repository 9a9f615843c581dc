//! Hofmann's estimate for any formula, and forms as people state them.

use std::collections::HashMap;

use xtalrho::{Options, Predictor, RuleSettings};

use crate::support::{Scratch, text_of};

type Row = HashMap<String, String>;

fn predict(scratch: &Scratch, args: &[&str]) -> Vec<Row> {
    scratch.call(&[&["predict", "--format", "csv"], args].concat()).csv()
}

fn one(args: &[&str]) -> Row {
    predict(&Scratch::new(), args).remove(0)
}

fn figures(row: &Row) -> [&str; 4] {
    assert_eq!(row["problem"], "", "{row:?}");
    ["formula", "density_g_cm3", "low_g_cm3", "high_g_cm3"].map(|column| row[column].as_str())
}

const FERROCENE: &str = "[Fe+2].c1cc[cH-]c1.c1cc[cH-]c1";

#[test]
fn a_formula_gets_hofmanns_estimate_unless_another_model_is_named() {
    let row = one(&["--formula", "Fe(C5H5)2"]);
    // 186.035 g/mol in 10 x 13.87 + 10 x 5.08 + 30.4 cubic angstroms.
    assert_eq!(figures(&row)[..2], ["C10H10Fe", "1.4048"]);
    assert_eq!([&row["model"], &row["in_domain"], &row["h_b"]], ["hofmann", "1", ""]);
    assert!(one(&["--formula", "C6H6", "--model", "graph"])["problem"].contains("--model hofmann"));
    assert!(one(&["--formula", "PuO2"])["problem"].contains("holds Pu"));
    assert!(one(&["C6H12O6"])["problem"].contains("--formula"));
    let rows = predict(&Scratch::new(), &["--formula", "CH4N2O", "NC(N)=O"]);
    assert_eq!([&rows[0]["model"], &rows[1]["model"]], ["graph", "hofmann"]);
    let by_smiles =
        one(&["[2H]N([2H])C(=O)N([2H])[2H]", "--model", "hofmann", "--temperature", "100"]);
    assert_eq!(
        figures(&by_smiles),
        figures(&one(&["--formula", "CO(ND2)2", "--temperature", "100"]))
    );
}

#[test]
fn the_interval_depends_on_the_kind_and_an_inorganic_solid_has_none() {
    let width = |formula| {
        let row = one(&["--formula", formula]);
        let [low, high] = ["low_g_cm3", "high_g_cm3"].map(|end| row[end].parse::<f64>().ok());
        (low.zip(high).map(|(low, high)| high / low), row["in_domain"] == "1")
    };
    let [organic, metal, rich] = ["C10H10O", "C10H10Fe", "CH3HgCl"].map(width);
    assert!(organic.0 > Some(1.0) && organic.0 < metal.0 && metal.0 < rich.0);
    assert_eq!([organic.1, metal.1, rich.1], [true, true, false]);
    // Sucrose, which its hydrogen bonds make 13% denser than the estimate.
    let sugar = one(&["--formula", "C12H22O11"]);
    assert!(sugar["high_g_cm3"].parse::<f64>().unwrap() > 1.587 && sugar["in_domain"] == "0");
    assert_eq!(["Al2O3", "CaCO3", "H2O", "CO2"].map(width), [(None, false); 4]);
}

#[test]
fn a_structure_with_a_metal_has_its_formulas_estimate_and_graph_says_so() {
    let scratch = Scratch::new();
    let atoms = ["Pt", "Cl", "Cl", "N", "N"]
        .map(|symbol| format!("    0.0000    0.0000    0.0000 {symbol:<3} 0  0\n"));
    let bonds = "  1  2  1  0\n  1  3  1  0\n  4  1  9  0\n  5  1  9  0\n";
    let counts = "  5  4  0  0  0  0  0  0  0  0999 V2000";
    scratch.write(
        "a.mol",
        format!("a\n\n\n{counts}\n{}{bonds}M  RAD  1   1   3\nM  END\n", atoms.concat()),
    );
    scratch.write("a.xyz", "3\n\nHg 0 0 0\nCl 2.3 0 0\nCl -2.3 0 0\n");
    for (input, formula) in [
        (FERROCENE, "C10H10Fe"),
        ("a.mol", "PtCl2(NH3)2"),
        ("a.xyz", "HgCl2"),
        ("C[Ge](C)(C)C", "GeC4H12"),
    ] {
        let rows = predict(&scratch, &[input, "--model", "graph,hofmann"]);
        assert!(rows[0]["problem"].ends_with("(--model hofmann)"), "{rows:?}");
        assert_eq!(figures(&rows[1]), figures(&one(&["--formula", formula])));
    }
    let unbalanced = one(&["[Fe+2].c1cc[cH-]c1"]);
    assert!(
        unbalanced["problem"].contains("balance") && !unbalanced["problem"].contains("--model")
    );
}

#[test]
fn a_column_of_formulas_is_read_where_no_smiles_is() {
    let (scratch, expected) =
        (Scratch::new(), one(&["--formula", "C10H10Fe", "--temperature", "100"]));
    for table in [
        "name,formula,temperature_k\nCO,C10 H10 Fe,100\n",
        "Complexes\n\nT (K);Molecular Formula\n100;C₁₀H₁₀Fe\n",
        "formula T/K\nC10H10Fe 100\n",
        "formula,smiles,T/K\nC10H10Fe,,100\n",
    ] {
        scratch.write("a.txt", table);
        assert_eq!(
            figures(&predict(&scratch, &["a.txt", "--model", "hofmann"])[0]),
            figures(&expected),
            "{table}"
        );
    }
    for (table, model, formula) in [
        ("formula\nNOCl\nBN\n", "hofmann", "ClNO"),
        ("Formula\nCaC2O4·0,5H2O\n", "hofmann", "C2HCaO4.5"),
        ("formula\nCCO\nc1ccccc1\n", "graph", "C2H6O"),
        ("formula,molecule\nC6H6,CCCO\n", "graph", "C3H8O"),
    ] {
        scratch.write("a.csv", table);
        let row = &predict(&scratch, &["a.csv"])[0];
        assert_eq!([&row["model"], &row["formula"]], [model, formula], "{table}");
    }
    scratch.write("a.txt", "formula name\nC6H6 benzene\nC10 H10 Fe ferrocene\n");
    assert!(predict(&scratch, &["a.txt"])[1]["problem"].contains("more cells than the header"));
    assert!(scratch.fails(&["fit", "a.txt"]).contains("no column of SMILES"));
}

#[test]
fn water_as_a_number_gives_the_hydrate_that_repeats_do() {
    let (scratch, expected) = (Scratch::new(), one(&["NCC(=O)O.NCC(=O)O.O"]));
    assert_eq!(figures(&one(&["NCC(=O)O", "--water", "1/2"])), figures(&expected));
    scratch.write("a.csv", "name,smiles,water\na,NCC(=O)O,0.5\nb,NCC(=O)O,\nc,NCC(=O)O,wet\n");
    let rows = predict(&scratch, &["a.csv"]);
    assert_eq!(figures(&rows[0]), figures(&expected));
    assert!(rows[0]["note"].contains("with 0.5 H2O for each C2H5NO2"));
    assert!(rows[1]["formula"] == "C2H5NO2" && rows[2]["problem"].contains("\"wet\""));
    assert_eq!(figures(&predict(&scratch, &["a.csv", "--water", "0"])[0]), figures(&rows[1]));
    assert!(scratch.fails(&["predict", "CCO", "--water", "-1"]).contains("must be 0 to"));

    scratch.call(&["predict", "a.csv", "--out", "a.sdf"]);
    assert_eq!(figures(&predict(&scratch, &["a.sdf"])[0]), figures(&expected));
    let hydrate = one(&["--formula", "Cu(C2H3O2)2", "--water", "1"]);
    assert_eq!(figures(&hydrate), figures(&one(&["--formula", "Cu(C2H3O2)2.H2O"])));
}

#[test]
fn as_drawn_moves_no_proton_and_a_pair_shows_its_salt() {
    let [moved, drawn] = [one(&["NCCC(=O)O"]), one(&["NCCC(=O)O", "--as-drawn"])];
    assert!(figures(&moved) != figures(&drawn) && !drawn["note"].contains("taken in"));
    let salt = one(&["Nc1nc(N)[nH+]c(N)n1.[O-][N+](=O)[O-]"]);
    let pair = one(&["Nc1nc(N)nc(N)n1.O[N+](=O)[O-]"]);
    assert!(pair["note"].contains(&format!("at {} g/cm3", salt["density_g_cm3"])), "{pair:?}");
    assert!(figures(&pair) != figures(&salt) && !salt["note"].contains("may crystallise"));
}

#[test]
fn every_substance_has_the_h_b_of_its_largest_component() {
    let rows = predict(&Scratch::new(), &["NC(N)=O", "CCO.O", "c1ccccc1"]);
    assert_eq!(
        Vec::from_iter(rows.iter().map(|row| &row["h_b"])),
        ["50.0000", "11.1111", "0.0000"]
    );
}

#[test]
fn candidates_and_the_library_agree_with_predict() {
    let scratch = Scratch::new();
    scratch
        .write("a.csv", format!("name,smiles,water\nurea,NC(N)=O,0.5\nferrocene,{FERROCENE},\n"));
    scratch.write("b.csv", "name,formula,water\nacetate,Cu(C2H3O2)2,1\n");
    scratch.call(&["run", "--molecules", "a.csv", "--molecules", "b.csv"]);
    let stored = scratch.ok(&["export", "candidates", "--format", "csv"]).csv();
    let rows = predict(&scratch, &["a.csv", "b.csv", "--model", "hofmann"]);
    let library = Predictor::new(RuleSettings::default()).unwrap();
    let with = |water| Options { water, by_hofmann: true, ..Options::default() };
    let estimates = [
        library.estimate("NC(N)=O", with(0.5)),
        library.estimate(FERROCENE, with(0.0)),
        library.estimate_formula("Cu(C2H3O2)2", with(1.0)),
    ];
    for ((stored, row), estimate) in stored.iter().zip(&rows).zip(estimates) {
        let (estimate, number) = (estimate.unwrap(), |text: &String| text.parse::<f64>().unwrap());
        assert_eq!([&stored["formula"], &estimate.formula], [&row["formula"]; 2]);
        assert_eq!(number(&stored["hofmann_low_g_cm3"]), number(&row["low_g_cm3"]));
        assert_eq!(number(&stored["hofmann_g_cm3"]), number(&row["density_g_cm3"]));
        assert_eq!(format!("{:.4}", estimate.density_g_cm3), row["density_g_cm3"]);
    }
    let is_refused = stored.iter().map(|row| !row["problem"].is_empty());
    assert_eq!(Vec::from_iter(is_refused), [false, true, false]);
}

#[test]
fn every_entry_with_known_contents_has_an_estimate_and_a_doubtful_one_says_why() {
    let scratch = Scratch::new();
    let urea = text_of("fixtures/crystals/shelxl/DEMOUREA.cif");
    let renamed = |name: &str| urea.replace("DEMOUREA", name);
    let bare = renamed("BARE");
    let bare =
        Vec::from_iter(bare.lines().filter(|line| !line.trim_start().starts_with('H'))).join("\n");
    let metal = renamed("METAL").replace(" O ", " Cu ").replace("N2 O", "Cu N2");
    let masked = renamed("MASKED") + "\n_platon_squeeze_void_nr 1\n";
    scratch.write("set.cif", [bare, metal, masked, urea.clone()].join("\n"));
    scratch.ok(&["run", "set.cif"]);
    let sql = "SELECT identifier, formula, printf('%.4f', p.density_g_cm3), error_298k_percent NOT NULL
               FROM entries JOIN predictions p USING (entry_id) WHERE model = 'hofmann' ORDER BY entry_id";
    let rows = predict(&scratch, &["set.cif", "--model", "hofmann"]);
    let complex = &one(&["--formula", "CH4CuN2"])["density_g_cm3"];
    let expected = [
        "BARE,CH4N2O,1.4415,0",
        &format!("METAL,CH4CuN2,{complex},1"),
        "MASKED,CH4N2O,1.4415,0",
        "DEMOUREA,CH4N2O,1.4415,1",
    ];
    assert_eq!(scratch.sql(sql), expected);
    let exported = scratch.ok(&["export", "--all", "--format", "csv"]).csv();
    for (at, cause) in ["lack H atoms", "more metal", "masked", ""].into_iter().enumerate() {
        assert!(
            expected[at].contains(&rows[at]["density_g_cm3"])
                && expected[at].contains(&exported[at]["hofmann_g_cm3"])
        );
        assert!(
            rows[at]["note"].contains(cause) && exported[at]["hofmann_note"] == rows[at]["note"]
        );
        assert!(scratch.ok(&["explain", &rows[at]["name"]]).stdout.contains(cause));
    }
    scratch.write("set.cif", urea);
    scratch.ok(&["run"]);
    assert_eq!(scratch.sql("SELECT count(*) FROM formula_densities"), ["0"]);
}
