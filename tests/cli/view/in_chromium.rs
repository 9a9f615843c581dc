//! The pages, by what a user does with them.

use super::browser::Browser;
use super::{Server, entry_id, project};
use crate::support::text_of;

const PICTURE: &str = "document.querySelector('canvas').toDataURL()";

#[test]
#[ignore = "needs Chromium"]
fn a_curator_goes_from_the_funnel_to_the_atoms_and_back() {
    let scratch = project();
    let server = Server::start(&scratch);
    let mut browser = Browser::start(&scratch).expect("chromium is on PATH");
    browser.open(&server.address);
    browser.wait_for_text("main", "9 of 22 entries");
    browser.wait_for("!location.href.includes('token')");

    browser.click("a[href$='step=hydrogens']");
    browser.wait_for_text("#count", "1 entry");
    browser.wait_for("document.querySelector('.list img').naturalWidth");
    browser.click(".list tbody th a");
    browser.wait_for_text("h1", "DEMONOH");
    browser.wait_for_text("#marked", "O");
    let still = browser.wait_for(PICTURE);
    browser.drag("canvas", 40.0);
    let dragged = browser.wait_for(&format!("{PICTURE} != {still} && {PICTURE}"));
    browser.press("ArrowLeft");
    browser.wait_for(&format!("{PICTURE} != {dragged}"));
    browser.back();
    browser.wait_for_text("#count", "1 entry");

    browser.click(".menu a[href='entries']");
    browser.wait_for_text("#count", "22 entries");
    browser.enter("[name=q]", "Nc1ccc(cc1)N(=O)=O");
    browser.wait_for("document.querySelector('#count').innerText.startsWith('2 entries')");
    browser.click("thead a[href$='sort=identifier']");
    browser.click("thead a[href$='sort=-identifier']");
    browser.wait_for_text(".list tbody th", "DEMO4NA01");
    let bookmark = browser.wait_for("location.href");

    browser.click(".menu a[href='plots']");
    let dot = format!(".plots a[href='entry?id={}'] circle", entry_id(&scratch, "DEMOFOX7"));
    browser.point_at(&dot);
    browser.wait_for_text("#pointed:not([hidden])", "DEMOFOX7");
    browser.wait_for("document.querySelector('#pointed img').naturalWidth");
    std::fs::remove_file(scratch.path("crystals/shelxl/DEMOFOX7.cif")).unwrap();
    browser.click(&dot);
    browser.wait_for_text("#scene", "DEMOFOX7.cif");
    browser.wait_for_text("#densities", "shape_hbond");

    browser.click(".menu a[href='predict']");
    browser.enter("[name=smiles]", "[NH4+].[O-][N+](=O)[O-]");
    browser.wait_for_text("#densities", "graph");
    browser.open(bookmark.as_str().unwrap());
    browser.wait_for_text(".list tbody th", "DEMO4NA01");
    assert_eq!(browser.faults, [""; 0]);
}

#[test]
#[ignore = "needs Chromium"]
fn voids_and_hydrogen_bonds_are_drawn_and_come_with_their_cell() {
    let scratch = project();
    let server = Server::start(&scratch);
    let mut browser = Browser::start(&scratch).expect("chromium is on PATH");
    browser.open(&server.address);
    browser.click(".menu a[href='entries']");
    browser.wait_for_text("#count", "22 entries");
    browser.enter("[name=q]", "DEMOMASKED");
    browser.wait_for_text("#count", "1 entry");
    browser.click(".list tbody th a");
    browser.wait_for_text("#warnings", "of the cell is empty");
    browser.wait_for_text("#scene .voids", "%");
    for name in ["voids", "hydrogen_bonds"] {
        let before = browser.wait_for(PICTURE);
        browser.click(&format!("[name={name}]"));
        browser.wait_for(&format!("{PICTURE} != {before}"));
    }
    browser.click("[name=cell]");
    browser.wait_for("!document.querySelector('[name=cell]').checked");
    browser.click("[name=voids]");
    browser.wait_for("document.querySelector('[name=cell]').checked");
    assert_eq!(browser.faults, [""; 0]);
}

#[test]
#[ignore = "needs Chromium"]
fn pictures_keep_one_scale_can_be_enlarged_and_explain_their_signs() {
    let scratch = project();
    let urea = text_of("fixtures/crystals/shelxl/DEMOUREA.cif").replace("DEMOUREA", "SPLIT");
    scratch.write(
        "crystals/split.cif",
        urea.replace("\nH1 H ", "\nO9 O 0.05 0.53 -0.05 0.2 0.04 Uiso .\nH1 H "),
    );
    scratch.ok(&["run", "crystals"]);
    let server = Server::start(&scratch);
    let mut browser = Browser::start(&scratch).expect("chromium is on PATH");
    let page =
        |name| server.address.replace("/?", &format!("/entry?id={}&", entry_id(&scratch, name)));
    let scale = "(image => image.getBoundingClientRect().width / image.naturalWidth)(document.querySelector('.picture img'))";
    browser.open(&page("DEMOSALT"));
    browser.wait_for(&format!(
        "document.querySelectorAll('.picture img').length == 1 && {scale} >= 1"
    ));

    browser.open(&page("SPLIT"));
    browser.wait_for_text("#marked", "disorder: ");
    browser.wait_for_text("#marked", "minor sites");
    let whole = browser.wait_for(PICTURE);
    browser.click("[name=minor]");
    browser.wait_for(&format!("{PICTURE} != {whole}"));

    browser.resize(400);
    browser.open(&page("DEMONOH"));
    browser.wait_for_text("#marked", "hydrogens: O1");
    browser.wait_for(&format!("{scale} > 0.8 && {scale} <= 1"));
    browser.click("[name=enlarge]");
    browser.wait_for(&format!("{scale} > 1.5 && document.documentElement.scrollWidth <= 400"));
    assert_eq!(browser.faults, [""; 0]);
}
