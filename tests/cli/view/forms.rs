//! Boxes, the pager, the download, and a narrow screen.

use super::browser::Browser;
use super::pages::listed;
use super::{Server, entry_id, project};
use crate::support::{Scratch, export_of};

#[test]
fn a_bad_value_stays_in_its_box_with_its_cause() {
    let scratch = project();
    let server = Server::start(&scratch);
    for (start, name, typed, cause) in [
        ("/entries?q=urea", "with", "Xx", "is no element"),
        ("/entries?q=urea", "only", "carbon", "is no element"),
        ("/entries?q=urea", "from_k", "warm", "no temperature in kelvin"),
        ("/entries?q=urea", "from_k", "NaN", "no temperature in kelvin"),
        ("/entries?q=urea", "to_k", "-100", "no temperature in kelvin"),
        ("/entries?q=urea&from_k=300", "to_k", "100", "ends below its start"),
        ("/entries?q=urea", "matching", "[C", "SMARTS"),
        ("/entries.csv?q=urea", "with", "Xx", "is no element"),
        ("/predict?smiles=CCO", "temperature", "25C", "no temperature in kelvin"),
        ("/predict?smiles=CCO", "temperature", "9000", "at most 600"),
        ("/predict?smiles=CCO", "water", "0,5", "such as 2 or 0.5"),
        ("/predict?smiles=CCO", "formula", "CH4", "not both"),
        ("/predict?temperature=100", "smiles", "C1CC", "can't be predicted"),
    ] {
        let reply = server.get(&format!("{start}&{name}={typed}"));
        let field = reply.body.split(&format!("name=\"{name}\" value=\"{typed}\"")).nth(1).unwrap();
        let field = field.split("</label>").next().unwrap();
        assert!(field.contains("aria-invalid") && field.contains(cause), "{typed}: {field}");
        assert!(reply.status == 400 && !reply.body.contains("<table"), "{typed}");
        let other = start.rsplit('=').next().unwrap();
        assert!(reply.body.contains(&format!("value=\"{other}\"")), "{start}");
    }
    assert_eq!(listed(&server, "from_k=4K&to_k=100+k"), listed(&server, "from_k=4&to_k=100"));
}

#[test]
fn the_download_has_the_formula_that_the_list_shows() {
    let scratch = Scratch::new();
    let glycine = export_of([2]);
    let without_sites = &glycine[..glycine.rfind("loop_").unwrap()];
    scratch.write("a.cif", export_of([1]) + without_sites);
    scratch.ok(&["run", "a.cif"]);
    let server = Server::start(&scratch);
    let list = server.page("/entries").replace("<sub>", "").replace("</sub>", "");
    let file = server.page("/entries.csv");
    assert_eq!(file.lines().count(), 3);
    for (row, (formula, as_stated)) in
        file.lines().skip(1).zip([("C2H5NO2", ",0"), ("C2 H5 N O2", ",1")])
    {
        assert!(list.contains(&format!("<td>{formula}<")), "{list}");
        assert!(row.contains(&format!(",{formula},")) && row.ends_with(as_stated), "{row}");
    }
}

fn sixty_glycines() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("a.cif", export_of(100..160));
    scratch.ok(&["run", "a.cif"]);
    scratch
}

#[test]
fn a_page_past_either_end_is_the_nearest_one() {
    let scratch = sixty_glycines();
    let server = Server::start(&scratch);
    for (asked, shown, first) in
        [(0, 1, "G100"), (2, 2, "G125"), (4, 3, "G150"), (usize::MAX, 3, "G150")]
    {
        let query = format!("sort=identifier&page={asked}");
        assert_eq!(listed(&server, &query)[0], first);
        assert!(server.page(&format!("/entries?{query}")).contains(&format!("Page {shown} of 3")));
    }
    assert_eq!(listed(&server, "q=G117&page=2"), ["G117"]);
    assert!(!server.page("/entries?q=G117&page=2").contains("Page "));
}

#[test]
#[ignore = "needs Chromium"]
fn in_chromium_the_pager_keeps_the_filters_and_back_restores_the_boxes() {
    let scratch = sixty_glycines();
    let server = Server::start(&scratch);
    let mut browser = Browser::start(&scratch).expect("chromium is on PATH");
    browser.open(&server.address.replace("/?", "/entries?with=N&sort=-identifier&"));
    browser.enter(".pager [name=page]", "3");
    browser.wait_for_text(".list tbody th", "G109");
    browser.wait_for("document.querySelector('[name=step]').value = 'rejected'");
    browser.enter("[name=q]", "urea");
    browser.wait_for_text("main", "No entry matches");
    browser.back();
    browser.wait_for_text(".pager", "Page 3 of 3");
    browser.wait_for(
        "['q', 'step', 'with'].map(name => document.forms[0][name].value).join() == ',,N'",
    );
}

#[test]
#[ignore = "needs Chromium"]
fn in_chromium_nothing_leaves_a_screen_of_400_px() {
    let scratch = project();
    scratch.write("mine.smi", "CNC(N)=O methylurea\nC1CC broken\n");
    scratch.call(&["run", "--molecules", "mine.smi"]);
    scratch.ok(&["dft", "write"]);
    let server = Server::start(&scratch);
    let mut browser = Browser::start(&scratch).expect("chromium is on PATH");
    browser.resize(400);
    let entries =
        ["DEMO4NA", "DEMONOH"].map(|name| format!("entry?id={}&", entry_id(&scratch, name)));
    let others = [
        "?",
        "entries?",
        "entries?with=Xx&",
        "plots?",
        "plots?with=shape_hbond&",
        "errors?",
        "candidates?",
        "candidate?name=methylurea&",
        "jobs?",
        "predict?smiles=NC(N)%3DO&",
    ];
    for page in entries.iter().map(String::as_str).chain(others) {
        browser.open(&server.address.replace('?', page));
        let outside = browser.wait_for(
            "[...document.querySelectorAll('main *:not(svg *)')]
                .filter(it => it.checkVisibility() && it.getBoundingClientRect().right > innerWidth)
                .map(it => it.outerHTML).join().slice(0, 300) + innerWidth",
        );
        assert_eq!(outside, "400", "{page}");
    }
}
