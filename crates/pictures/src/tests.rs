use formats::cif::Splitter;
use models::rules::RuleSettings;
use usvg::roxmltree::{Document, Node};

use super::*;

fn scene(cif: &str) -> Scene {
    let piece = Splitter::new(cif.as_bytes()).last().unwrap().unwrap();
    let mut scenes = piece.map_records(|record| {
        let crystal = record.crystal.unwrap();
        let analysis = Analysis::of(&crystal, &RuleSettings::default());
        Document::parse(&crystal_svg(&crystal, &analysis).unwrap()).unwrap();
        Scene::of(&crystal, &objections(&analysis)).unwrap()
    });
    scenes.pop().unwrap()
}

fn small_cell(symmetry: &str, sites: &str) -> Scene {
    in_cell(2.5, symmetry, sites)
}

fn in_cell(length_a: f64, symmetry: &str, sites: &str) -> Scene {
    scene(&format!(
        "data_x\n_cell_length_a {length_a}\n_cell_length_b 7\n_cell_length_c 8\n_cell_angle_alpha 90\n\
         _cell_angle_beta 90\n_cell_angle_gamma 90\n_symmetry_space_group_name_H-M '{symmetry}'\nloop_\n\
         _atom_site_label\n_atom_site_fract_x\n_atom_site_fract_y\n_atom_site_fract_z\n_atom_site_occupancy\n{sites}"
    ))
}

fn marked(scene: &Scene) -> Vec<&str> {
    let atoms = scene.molecules.iter().flat_map(|molecule| &molecule.atoms);
    atoms.filter(|atom| !atom.marks.is_empty()).map(|atom| atom.label.as_str()).collect()
}

fn of_class<'a>(document: &'a Document<'a>, class: &'a str) -> impl Iterator<Item = Node<'a, 'a>> {
    document.descendants().filter(move |node| node.attribute("class") == Some(class))
}

fn letters(smiles: &str) -> String {
    let svg = structure_svg(smiles).unwrap();
    let document = Document::parse(&svg).unwrap();
    document.descendants().filter(|node| node.is_text()).filter_map(|node| node.text()).collect()
}

#[test]
fn a_formula_shows_charges_hydrogens_and_counts() {
    assert_eq!(letters("CCO").matches(['O', 'H']).count(), 2);
    let salt = letters("C[NH3+].C[NH3+].[O-]S(=O)(=O)[O-]");
    assert!(salt.starts_with("2 ×"), "{salt}");
    assert_eq!(['N', '+', '−', 'O'].map(|letter| salt.matches(letter).count()), [1, 1, 2, 4]);
}

#[test]
fn stereoisomers_are_drawn_apart_in_the_ink_of_the_page() {
    let shapes = |smiles| structure_svg(smiles).unwrap().split_once('>').unwrap().1.to_owned();
    assert_ne!(shapes("C[C@H](N)O"), shapes("C[C@@H](N)O"));
    assert_ne!(shapes("C/C=C/C"), shapes("C/C=C\\C"));
    let svg = shapes("C[C@H](N)O");
    assert!(svg.contains("currentColor") && !svg.contains("#000000") && !svg.contains(" id="));
}

#[test]
fn what_cannot_be_drawn_has_a_cause() {
    for (smiles, cause) in [("", "empty"), ("C1CC", "ring"), (&"C".repeat(300), "limit of 250")] {
        let error = format!("{:#}", structure_svg(smiles).unwrap_err());
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_cause_is_wrapped_between_words() {
    let cause =
        "there is no structural formula: its rings cannot be laid out in the room that is left";
    let svg = no_drawing_svg(cause);
    let document = Document::parse(&svg).unwrap();
    let lines =
        Vec::from_iter(document.descendants().filter(Node::is_text).filter_map(|it| it.text()));
    assert!(lines.len() > 2, "{lines:?}");
    assert_eq!(lines[1..].join(" "), cause);
}

#[test]
fn cages_and_crowded_molecules_are_laid_out_with_their_atoms_apart() {
    for smiles in [
        "C12C3C4C1C5C2C3C45",
        "CCOC(=O)/C=C/[C@@H]1OC2=CC=C(C)C=C2[C@@H]1NP(=S)(C1=CC=CC=C1)C1=CC=CC=C1",
        "C12C3C4C1C5C2C3C45CCC12C3C4C1C5C2C3C45",
        "C/C=C\\C12C3C4C1C5C2C3C45",
        "CN1C(=O)N(C)C(=O)[C@]23NC(=O)N[C@@]13OCCO2",
    ] {
        let layout = layout::laid_out(&cosmolkit::Molecule::from_smiles(smiles).unwrap()).unwrap();
        let points = layout::points(&layout);
        let gap =
            |a: usize, b: usize| (points[a][0] - points[b][0]).hypot(points[a][1] - points[b][1]);
        assert!((0..points.len()).all(|a| (0..a).all(|b| gap(a, b) > 0.5)), "{smiles}");
        assert!(
            layout.bonds().iter().all(|it| gap(it.begin().index(), it.end().index()) < 3.0),
            "{smiles}"
        );
        assert!(structure_svg(smiles).unwrap().contains("<path"));
    }
}

#[test]
fn a_polymer_is_cut_at_its_metal_and_both_ends_are_marked() {
    // Silver joins rings of six into a chain along b. From N1, the way through Ag to N4 is the shorter.
    let scene = in_cell(
        6.0,
        "P 1",
        "N1 0 0.3 0.5 1\nC2 0 0.4 0.65 1\nC3 0 0.6 0.65 1\nN4 0 0.7 0.5 1\n\
         C5 0 0.6 0.35 1\nC6 0 0.4 0.35 1\nAg1 0 0 0.5 1\n",
    );
    let molecule = &scene.molecules[0];
    let is_silver = |atom: usize| molecule.atoms[atom].element == "Ag";
    let organic = molecule.bonds.iter().filter(|bond| !bond.iter().any(|&atom| is_silver(atom)));
    assert_eq!(organic.count(), 6);
    assert!(molecule.cuts.iter().all(|cut| is_silver(cut.atom) || is_silver(cut.partner)));
    assert_eq!(projection::svg(&scene, None).matches("class=\"cut\"").count(), 2);
}

#[test]
fn rules_have_rings_of_their_own_and_no_label_covers_another() {
    let site =
        |n: u8| format!("O{n} 0 {} {} 0.2\n", 0.04 * f64::from(n % 5), 0.04 * f64::from(n / 5));
    let scene = small_cell("P 1", &(String::from_iter((0..20).map(site)) + "Br1 0 0.5 0.5 1\n"));
    let [elements, disorder] = &scene.marks[..] else { panic!("{:?}", scene.marks) };
    assert!(elements.colour != disorder.colour && elements.dashes_px != disorder.dashes_px);
    let svg = projection::svg(&scene, None);
    let document = Document::parse(&svg).unwrap();
    let place = |node: Node<'_, '_>| {
        ["x", "y"].map(|name| node.attribute(name).unwrap().parse::<f64>().unwrap())
    };
    let oxygens = of_class(&document, "label").filter(|node| node.text() != Some("Br1"));
    let places = Vec::from_iter(oxygens.map(place));
    assert!(places.len() >= 10, "{places:?}");
    for (index, [x, y]) in places.iter().enumerate() {
        assert!(places[..index].iter().all(|[u, v]| (x - u).abs() > 16.0 || (y - v).abs() > 12.0));
    }
}

#[test]
fn a_molecule_on_a_special_position_fills_the_cell_once_for_each_copy() {
    let urea = scene(include_str!("../../../fixtures/crystals/shelxl/DEMOUREA.cif"));
    let sizes = |all: &[scene::SceneMolecule]| {
        Vec::from_iter(all.iter().map(|m| (m.atoms.len(), m.bonds.len())))
    };
    assert_eq!((sizes(&urea.molecules), sizes(&urea.filled_cell)), (vec![(8, 7)], vec![(8, 7); 2]));
    assert!(marked(&urea).is_empty());
    assert!(serde_json::to_string(&urea).unwrap().contains("\"element\":\"O\""));
}

#[test]
fn every_partial_site_is_shown_and_marked() {
    // The minor site is listed as its image under the centre of symmetry.
    let scene = small_cell("P -1", "C1 0 0.2 0.2 1\nO1 0 0.4 0.2 0.7\nO2 0 -0.2 -0.375 0.3\n");
    let [molecule] = &scene.molecules[..] else { panic!("{scene:?}") };
    assert_eq!((marked(&scene), &molecule.bonds[..]), (vec!["O1", "O2"], &[[0, 1], [0, 2]][..]));
    assert_eq!(molecule.atoms[2].position_a, [0.0, 1.4, 3.0]);
    let svg = projection::svg(&scene, None);
    assert_eq!(svg.matches("class=\"marked\"").count(), marked(&scene).len());
    assert_eq!(
        Vec::from_iter(molecule.atoms.iter().map(|atom| atom.is_minor)),
        [false, false, true]
    );
    let document = Document::parse(&svg).unwrap();
    let minor = of_class(&document, "minor").flat_map(|group| group.descendants());
    let titles = minor.filter(|node| node.has_tag_name("title")).filter_map(|node| node.text());
    assert_eq!(Vec::from_iter(titles), ["O2, occupancy 0.3"]);
}

#[test]
fn a_polymer_is_one_repeat_and_unknown_symmetry_leaves_the_listed_sites() {
    let chain = "C1 0 0 0 1\nC2 0.5 0.11 0 1\nBr1 0.5 0.38 0 1\n";
    let polymer = small_cell("P 1", chain);
    assert_eq!(marked(&polymer), ["C1", "C2", "Br1"]);
    let listed = small_cell("Q 9", chain);
    assert_eq!((marked(&listed), listed.molecules[0].bonds.len()), (vec!["Br1"], 2));
    assert!(listed.notes[0].contains("'Q 9' is not known"));
}

#[test]
fn the_alternative_of_a_turned_group_is_bonded_to_its_centre_alone() {
    let scene =
        small_cell("P 1", "C1 0 0.3 0.2 1\nN1 0 0.1 0.2 1\nC2 0 0.52 0.2 1\nC3? 0 0.41 0.365 1\n");
    let molecule = &scene.molecules[0];
    let minor = molecule.atoms.iter().position(|atom| atom.label == "C3?").unwrap();
    let bonds = Vec::from_iter(molecule.bonds.iter().filter(|bond| bond.contains(&minor)));
    assert_eq!(bonds, [&[0, minor]]);
}

#[test]
fn each_drawn_hydrogen_has_its_bonds_to_images_of_the_acceptor() {
    let cif = include_str!("../../../fixtures/crystals/shelxl/DEMOUREA.cif");
    let piece = Splitter::new(cif.as_bytes()).last().unwrap().unwrap();
    let mut drawn = piece.map_records(|record| {
        let crystal = record.crystal.unwrap();
        let scene = Scene::of(&crystal, &[]).unwrap();
        (PackingScene::of(&crystal, &scene).unwrap(), scene)
    });
    let (packing, scene) = drawn.pop().unwrap();
    let atoms = Vec::from_iter(scene.filled_cell.iter().flat_map(|molecule| &molecule.atoms));
    assert!(packing.hydrogen_bonds.len() >= 4);
    for bond in &packing.hydrogen_bonds {
        let length_a =
            (0..3).map(|axis| bond.acceptor_a[axis] - bond.hydrogen_a[axis]).fold(0.0, f64::hypot);
        assert!((1.6..2.6).contains(&length_a), "{bond:?}");
        // The cell has right angles.
        let is_translate = |atom: &&&scene::SceneAtom| {
            let cells = |axis: usize| {
                (atom.position_a[axis] - bond.acceptor_a[axis]) / scene.cell_a[axis][axis]
            };
            (0..3).all(|axis| (cells(axis) - cells(axis).round()).abs() < 1e-3)
        };
        assert_eq!(atoms.iter().find(is_translate).unwrap().element, "O");
    }
}
