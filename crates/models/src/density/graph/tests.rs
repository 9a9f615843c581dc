use rayon::ThreadPoolBuilder;

use super::training::MIN_EXAMPLES;
use super::*;

fn substance(smiles: &str) -> Substance {
    Substance::from_smiles(smiles).unwrap()
}

fn builtin() -> &'static GraphModel {
    static MODEL: OnceLock<GraphModel> = OnceLock::new();
    MODEL.get_or_init(|| GraphModel::builtin().unwrap())
}

fn predict(smiles: &str) -> Result<Prediction, Refusal> {
    builtin().density(&substance(smiles))
}

fn hofmann_g_cm3(smiles: &str) -> f64 {
    hofmann::density_g_cm3(&substance(smiles).formula()).unwrap()
}

/// Made-up amino ethers, each `excess` times as dense as Hofmann's estimate.
fn amino_ethers(count: usize, excess: f64) -> Vec<Example> {
    let example = |i: usize| {
        let smiles = format!("{}O{}N", "C".repeat(1 + i % 7), "C".repeat(1 + i / 7));
        let ether = substance(&smiles);
        let mut example = Example::new(&ether, &ether.graph_key().unwrap()).unwrap();
        example.set_measured(excess * hofmann_g_cm3(&smiles), 298.0);
        example
    };
    (0..count).map(example).collect()
}

fn fit(examples: &[Example], start: Option<&GraphModel>) -> GraphModel {
    GraphModel::fit(&Vec::from_iter(examples), start, 1, &|| ()).unwrap()
}

fn doubt(model: &GraphModel, smiles: &str) -> Option<String> {
    model.density_and_doubt(&substance(smiles)).unwrap().1
}

#[test]
fn every_spelling_gives_the_same_bits() {
    let spellings: [&[&str]; 9] = [
        &["Nc1ccc(cc1)[N+](=O)[O-]", "O=N(=O)C1=CC=C(N)C=C1", "[H]N([H])C1C=CC(=CC=1)[N+]([O-])=O"],
        &["C/C=C/[C@H](O)C(N)=O", "NC(=O)[C@@H](O)/C=C\\C", "OC(C=CC)C(=O)N"],
        &["C12C3C4C1C5C2C3C45", "C1(C2C3C14)C5C2C3C45"],
        &["c12ccccc1CC1CCC2C1", "C1CC2CC1c1ccccc1C2"],
        &["CS(=O)c1ccccc1", "c1ccccc1[S@@+](C)[O-]"],
        &["FS(F)(F)(F)(F)c1ccccc1", "c1ccccc1S(F)(F)(F)(F)F", "FS(F)(c1ccccc1)(F)(F)F"],
        &["Cn1cc[nH+]c1.[Cl-].O", "O.[Cl-].C[n+]1cc[nH]c1"],
        &["OC(=O)C(=O)O.O.O", "O.OC(=O)C(=O)O.O", "O.O.O.O.OC(=O)C(=O)O.OC(=O)C(=O)O"],
        &["CC=CC(N)=O.O", "C/C=C/C(N)=O.C/C=C\\C(N)=O.O.O"],
    ];
    for same in spellings {
        let first = predict(same[0]).unwrap();
        assert!(same.iter().all(|smiles| predict(smiles).unwrap() == first), "{same:?}");
    }
}

#[test]
fn each_element_is_told_from_those_of_its_shape() {
    let corrections =
        ["O", "S", "[SeH]", "F", "Cl", "Br", "I", "N", "P", "B", "C", "[SiH3]"].map(|end| {
            let smiles = format!("c1ccccc1C(=O)Nc1ccc(cc1){end}");
            predict(&smiles).unwrap().density_g_cm3 / hofmann_g_cm3(&smiles)
        });
    for (i, a) in corrections.iter().enumerate() {
        assert!(corrections[..i].iter().all(|b| (a - b).abs() > 1e-6), "{corrections:?}");
    }
}

#[test]
fn an_element_that_training_never_met_keeps_hofmann_s_volume_and_widens_the_interval() {
    let model = fit(&amino_ethers(100, 1.1), None);
    let [known, unknown] = ["CCCCOCCN", "IC(I)I"].map(|smiles| {
        let found = model.density(&substance(smiles)).unwrap();
        (found.density_g_cm3 / hofmann_g_cm3(smiles), found.high_g_cm3 / found.low_g_cm3)
    });
    assert!(
        (known.0 - 1.1).abs() < 0.02 && (unknown.0 - 1.0).abs() < 0.03,
        "{known:?} {unknown:?}"
    );
    assert!(unknown.1 > known.1, "{known:?} {unknown:?}");
    let note = |smiles| doubt(&model, smiles).unwrap();
    assert_eq!(note("IC(I)I"), "it holds I, which no training molecule does");
    assert_eq!(
        note("CCOCC[NH3+].CC(=O)[O-]"),
        "it is a salt, which hardly any training crystal is"
    );
}

#[test]
fn well_known_crystals_lie_within_three_percent() {
    let crystals = [
        ("Cc1c(cc(cc1N(=O)=O)N(=O)=O)N(=O)=O", 1.654),
        ("C1N(CN(CN1N(=O)=O)N(=O)=O)N(=O)=O", 1.806),
        ("NC(=O)c1ccccc1", 1.29),
        ("CC(=O)Nc1ccc(O)cc1", 1.30),
        ("CC(=O)Oc1ccccc1C(=O)O", 1.40),
        ("c1ccc2cc3ccccc3cc2c1", 1.25),
        ("O=C1NS(=O)(=O)c2ccccc12", 1.60),
        ("OC(=O)c1ccc(Cl)cc1", 1.54),
    ];
    for (smiles, measured_g_cm3) in crystals {
        let found = predict(smiles).unwrap();
        assert!((found.density_g_cm3 / measured_g_cm3 - 1.0).abs() < 0.03, "{smiles}: {found:?}");
        assert!(found.low_g_cm3 < found.density_g_cm3 && found.density_g_cm3 < found.high_g_cm3);
        assert!(found.in_domain(), "{smiles}");
    }
    assert!(predict("c1ccc2ccccc2c1").unwrap().in_domain());
}

#[test]
fn strange_substances_are_told_how_and_still_get_a_finite_density() {
    let chain = "C".repeat(MAX_HEAVY_ATOMS);
    let cases = [
        ("C", Novelty::Size, "it is smaller than nearly all training molecules"),
        (&chain, Novelty::Size, "it is larger than"),
        ("Nc1nnnn1N=Nn1nnnc1N", Novelty::Composition, "more N for its size"),
        ("FS(F)(F)(F)(F)c1ccccc1", Novelty::Composition, "more of the elements beyond"),
        ("c1ccccc1C(=O)[O-].[Rb+]", Novelty::Composition, "it holds Rb, which is in only"),
        (
            "c1ccccc1C(=O)Nc1ccccc1[SiH3]",
            Novelty::Groups,
            "it has Si bonded to 3 H and 1 other atom,",
        ),
        ("c1ccccc1C(=O)N1OON1", Novelty::Groups, "% of it is in groups that no training"),
    ];
    for (smiles, novelty, note) in cases {
        let (found, said) = (predict(smiles).unwrap(), doubt(builtin(), smiles));
        assert!(said.as_ref().is_some_and(|said| said.contains(note)), "{smiles}: {said:?}");
        assert_eq!(found.novelty, Some(novelty), "{smiles}");
        assert!((0.4..2.5).contains(&found.density_g_cm3), "{smiles}: {found:?}");
    }
}

fn log_width(smiles: &str) -> f64 {
    let found = predict(smiles).unwrap();
    (found.high_g_cm3 / found.low_g_cm3).ln()
}

fn covers(smiles: &str, measured_g_cm3: f64) -> bool {
    let found = predict(smiles).unwrap();
    (found.low_g_cm3..found.high_g_cm3).contains(&measured_g_cm3)
}

#[test]
fn the_interval_widens_with_the_distance_and_is_never_narrow_outside() {
    assert!(covers("O", 0.917));
    for series in [
        ["OCCCCCCCCCO", "OCCO", "CO", "O"],
        [
            "Clc1ccc(cc1)C(=O)Nc1ccccc1",
            "Clc1cc(Cl)c(Cl)cc1",
            "Clc1c(Cl)c(Cl)c(Cl)c(Cl)c1Cl",
            "ClCl",
        ],
    ] {
        assert!(series.map(log_width).is_sorted(), "{:?}", series.map(log_width));
    }
    let inside = ["CC(=O)Oc1ccccc1C(=O)O", "Cc1c(cc(cc1N(=O)=O)N(=O)=O)N(=O)=O"].map(log_width);
    for outside in ["OCC(O)=O", "OC=O", "OC(=O)C(O)=O.O.O", "c1ccccc1[Se]c1ccccc1"] {
        assert!(!predict(outside).unwrap().in_domain(), "{outside}");
        assert!(inside.iter().all(|&inside| log_width(outside) > inside), "{outside}");
    }
}

#[test]
fn sugars_and_hydroxy_acids_are_in_the_domain() {
    for (smiles, measured_g_cm3) in [
        ("OCC1OC(CO)(OC2OC(CO)C(O)C(O)C2O)C(O)C1O", 1.587),
        ("OCC1OC(OC2C(CO)OC(O)C(O)C2O)C(O)C(O)C1O.O", 1.54),
        ("OCC(O)C(O)C(O)C(O)CO", 1.49),
        ("OC(=O)CC(O)(CC(O)=O)C(O)=O", 1.665),
        ("OC(=O)C(O)C(O)C(O)=O", 1.76),
    ] {
        assert!(predict(smiles).unwrap().in_domain() && covers(smiles, measured_g_cm3), "{smiles}");
    }
}

#[test]
fn globular_molecules_may_be_plastic_crystals() {
    let may_be_plastic =
        |smiles| doubt(builtin(), smiles).is_some_and(|note| note.contains("plastic"));
    let (camphor, adamantane) = ("CC1(C)C2CCC1(C)C(=O)C2", "C1C2CC3CC1CC(C2)C3");
    assert!(covers(camphor, 0.99) && covers(adamantane, 1.07));
    assert_eq!(predict(camphor).unwrap().novelty, Some(Novelty::Plastic));
    for smiles in [camphor, adamantane, "C1CN2CCN1CC2", "OC1CCCCC1", "BrC(Br)(Br)Br"] {
        assert!(may_be_plastic(smiles), "{smiles}");
    }
    let salt = "[NH3+]C12CC3CC(C1)CC(C2)C3.[Cl-]";
    for smiles in ["c1ccccc1", "CCCCCCCCCC", "C1N2CN3CN1CN(C2)C3", "CC([NH3+])C(=O)[O-]", salt] {
        assert!(!may_be_plastic(smiles), "{smiles}");
    }
}

#[test]
fn metal_salts_that_training_never_met_lie_in_their_intervals() {
    let (trihydrate, phthalate) = ("CC(=O)[O-].[Na+].O.O.O", "OC(=O)c1ccccc1C(=O)[O-].[K+]");
    let magnesium = "CC(=O)[O-].CC(=O)[O-].[Mg+2].O.O.O.O";
    let oxalate = "[O-]C(=O)C(=O)[O-].[Na+].[Na+]";
    for (smiles, measured_g_cm3) in
        [(trihydrate, 1.45), (phthalate, 1.636), (magnesium, 1.454), (oxalate, 2.34)]
    {
        assert!(covers(smiles, measured_g_cm3), "{smiles}: {:?}", predict(smiles));
        assert!(!builtin().has_seen(&substance(smiles).graph_key().unwrap()), "{smiles}");
    }
    assert!(predict(phthalate).unwrap().in_domain());
    assert!(log_width(phthalate) > 1.3 * log_width("OC(=O)c1ccccc1C(=O)O"));
    assert!(log_width(oxalate) > 2.0 * log_width(phthalate));
    let note = |smiles| doubt(builtin(), smiles).unwrap();
    assert_eq!(note(magnesium), "it holds Mg, which no training molecule does");
    assert_eq!(note(oxalate), "it has more metal for its size than any training salt");
}

#[test]
fn a_few_salts_teach_their_metal_once_and_change_nothing_else() {
    let salt = |carbons| format!("{}C(=O)[O-].[Cs+]", "C".repeat(carbons));
    let example = |carbons| {
        let smiles = salt(carbons);
        let key = substance(&smiles).graph_key().unwrap();
        let mut example = Example::new(&substance(&smiles), &key).unwrap();
        example.set_measured(1.05 * predict(&smiles).unwrap().density_g_cm3, 298.0);
        example
    };
    let examples = Vec::from_iter((6..16).filter(|&carbons| carbons != 9).map(example));
    let onward = fit(&examples, Some(builtin()));
    let [before, after] = [builtin(), &onward].map(|m| m.density(&substance(&salt(9))).unwrap());
    let gain = after.density_g_cm3 / before.density_g_cm3;
    assert!((1.02..1.055).contains(&gain) && after.in_domain() && !before.in_domain(), "{gain}");
    assert_eq!(onward.density(&substance("NC(=O)c1ccccc1")), predict("NC(=O)c1ccccc1"));
    assert_ne!(onward.fingerprint(), builtin().fingerprint());
    assert!(fit(&examples, Some(&onward)).to_bytes() == onward.to_bytes());
    assert!(GraphModel::fit(&Vec::from_iter(&examples), None, 1, &|| ()).is_err());
}

#[test]
fn a_model_of_format_2_keeps_its_thermal_expansion_until_it_is_fitted_again() {
    let file = include_bytes!("../../../../../tests/released/e54e5f0/models/graph.model");
    let old = GraphModel::from_file_contents(file).unwrap();
    let new = fit(&amino_ethers(MIN_EXAMPLES, 1.0), Some(&old));
    let ppm_k = |model: &GraphModel| {
        (1e6 * model.expansion(&substance("c1ccccc1")).density_at(1.0, 198.0).ln() / 100.0).round()
    };
    assert_eq!([&old, &new, builtin()].map(ppm_k), [148.0, 179.0, 179.0]);
    assert_eq!([&old, &new, builtin()].map(GraphModel::is_outdated), [true, false, false]);
    assert!(!old.density(&substance("c1ccccc1C(=O)[O-].[Na+]")).unwrap().in_domain());
}

#[test]
fn what_the_model_does_not_cover_is_refused() {
    assert_eq!(predict("C[Ge](C)(C)C"), Err(Refusal::Element(Element::from_symbol("Ge").unwrap())));
    assert_eq!(predict("[H][H]"), Err(Refusal::OnlyHydrogen));
    assert_eq!(predict("[H][H].NC(N)=O"), Err(Refusal::OnlyHydrogen));
    assert_eq!(predict(&"C".repeat(1001)), Err(Refusal::TooLarge(1001)));
}

#[test]
fn a_model_of_format_1_has_only_single_molecules_of_chon_in_its_domain() {
    let file = include_bytes!("../../../../../tests/released/59472f2/models/graph.model");
    let model = GraphModel::from_file_contents(file).unwrap();
    for (smiles, note) in [
        ("NC(N)=S", "it holds S, which no training molecule does"),
        ("NC(N)=O.OO", "it is a solvate"),
        ("C[NH3+].[O-][N+](=O)[O-]", "it is a salt"),
    ] {
        assert!(!model.density(&substance(smiles)).unwrap().in_domain(), "{smiles}");
        assert!(doubt(&model, smiles).unwrap().contains(note), "{smiles}");
    }
}

/// The weights fit only the features and network that they were trained with. If this fails after a
/// change to those, raise the file's format and fit the built-in model again.
#[test]
fn the_built_in_model_answers_as_when_it_was_fitted() {
    let tnt = predict("Cc1c(cc(cc1N(=O)=O)N(=O)=O)N(=O)=O").unwrap();
    assert!(
        (tnt.density_g_cm3 - 1.6491).abs() < 1e-4 && (tnt.high_g_cm3 - 1.7002).abs() < 1e-4,
        "{tnt:?}"
    );
}

/// This fails if the keys change, and then the built-in model must be fitted again.
#[test]
fn the_built_in_model_knows_what_it_has_seen() {
    let has_seen = |smiles| builtin().has_seen(&substance(smiles).graph_key().unwrap());
    assert!(has_seen("O=N(=O)N1CN(CN(C1)N(=O)=O)N(=O)=O"));
    assert!(has_seen("O=C1CCCCN1.c1ccccc1S(N)(=O)=O"));
    assert!(!has_seen("CC(=O)Oc1ccccc1C(=O)OCCCCCCCON"));
    assert!(builtin().to_bytes().len() < 1_500_000);
}

#[test]
fn further_training_moves_a_family_and_leaves_the_rest() {
    let onward = fit(&amino_ethers(100, 1.05), Some(builtin()));
    let both =
        |smiles| [builtin(), &onward].map(|model| model.density(&substance(smiles)).unwrap());
    let relative = "CCCCCCCCOCCCCN";
    let [before, after] =
        both(relative).map(|p| (p.density_g_cm3 / hofmann_g_cm3(relative) - 1.05).abs());
    assert!(after < 0.7 * before, "{before} {after}");
    let [before, after] = both("O=C1NS(=O)(=O)c2ccccc12");
    assert!((after.density_g_cm3 / before.density_g_cm3 - 1.0).abs() < 0.03 && after.in_domain());
    for smiles in ["CCCCCCOCCCCCCN", "NC(=O)c1ccccc1"] {
        assert!(onward.has_seen(&substance(smiles).graph_key().unwrap()), "{smiles}");
    }
}

#[test]
fn training_depends_on_the_seed_but_not_on_threads_or_order() {
    let examples = amino_ethers(MIN_EXAMPLES, 1.02);
    let fit = |examples: Vec<&Example>, threads: usize, seed: u64| {
        let pool = ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| GraphModel::fit(&examples, None, seed, &|| ())).map(|m| m.to_bytes())
    };
    let bytes = fit(examples.iter().collect(), 1, 7).unwrap();
    assert!(fit(examples.iter().rev().collect(), 3, 7).unwrap() == bytes);
    assert!(fit(examples.iter().collect(), 1, 8).unwrap() != bytes);
    assert!(fit(examples.iter().skip(1).collect(), 1, 7).is_err());

    assert!(GraphModel::from_bytes(&bytes, String::new()).unwrap().to_bytes() == bytes);
    assert!(GraphModel::from_bytes(&bytes[..bytes.len() - 4], String::new()).is_none());
    assert!(GraphModel::from_bytes(&[0xff; 64], String::new()).is_none());
}
