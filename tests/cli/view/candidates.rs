//! The list of candidates, and the page of one.

use super::{Server, cells, link_in, project, table_rows};
use crate::support::Scratch;

const LIST: &str = "class=\"list\"";

fn with_candidates(scratch: &Scratch, rows: &str) {
    scratch.write("mine.csv", format!("name,smiles\n{rows}"));
    scratch.call(&["run", "--molecules", "mine.csv"]);
}

fn links(server: &Server, query: &str) -> Vec<String> {
    table_rows(&server.page(&format!("/candidates?{query}")), LIST).map(link_in).collect()
}

#[test]
fn refused_candidates_are_counted_marked_and_listed_with_their_smiles() {
    let scratch = Scratch::new();
    let alcohols =
        String::from_iter((1..=30).map(|size| format!("C{size},{}O\n", "C".repeat(size))));
    with_candidates(&scratch, &format!("open ring,C1CC\n{alcohols}cation,C[NH3+]\n"));
    let server = Server::start(&scratch);
    let page = server.page("/candidates");
    let count = page.split_once("32 candidates, of which ").unwrap().1;
    assert!(count.contains(">2 refused<"));
    let refused = cells(&server.page(&link_in(count)), LIST);
    assert_eq!(
        Vec::from_iter(refused.iter().map(|row| &row[1])),
        ["open ring refusedC1CC", "cation refusedC[NH3+]"]
    );
    assert!(refused[1][7].contains("an ion of charge +1"));
    assert!(server.page("/candidates?state=predicted").contains("30 predicted candidates"));
    let cation = server.page(&links(&server, "state=refused&q=cation")[0]);
    assert!(
        ["C[NH3+]", "an ion of charge +1", "If its row is wrong"]
            .iter()
            .all(|it| cation.contains(it))
    );
}

#[test]
fn a_candidates_page_has_the_densities_of_the_database() {
    let scratch = project();
    with_candidates(
        &scratch,
        "heavy urea,[2H]N([2H])C(=O)N([2H])[2H]\nsalt,[NH4+].[O-][N+](=O)[O-]\n",
    );
    scratch.write("formulas.csv", "name,formula\nferrocene,C10H10Fe\n");
    scratch.ok(&["run", "--molecules", "formulas.csv"]);
    let server = Server::start(&scratch);
    for (name, models) in
        [("heavy urea", "graph hofmann hbond"), ("salt", "graph hofmann"), ("ferrocene", "hofmann")]
    {
        let page = server.page(&links(&server, &format!("q={}", name.replace(' ', "+")))[0]);
        let shown = cells(&page, "id=\"densities\"");
        for model in models.split(' ') {
            let sql = format!(
                "SELECT printf('%.3f', {model}_g_cm3) FROM candidates WHERE name = '{name}'"
            );
            assert_eq!(shown.iter().find(|row| row[0] == model).unwrap()[1], scratch.sql(&sql)[0]);
        }
        assert!(!page.contains("_g_cm3") && !page.contains("class=\"problem\""), "{page}");
        for of_isotopes in ["smiles=%5B2H%5D", "drawn as it was given"] {
            assert_eq!(page.contains(of_isotopes), name == "heavy urea");
        }
    }
}

#[test]
fn an_address_opens_the_same_candidate_after_its_list_has_changed() {
    let scratch = Scratch::new();
    let rows = [
        "a,C[C@H](O)C#N",
        "a,C[C@@H](O)C#N",
        "a,CCO",
        "A,CCO",
        "b,OCC",
        "c,CCCO",
        "d,C1CC",
        "e,CCCCO",
    ];
    with_candidates(&scratch, &rows.join("\n"));
    let server = Server::start(&scratch);
    let pages =
        Vec::from_iter(links(&server, "").into_iter().map(|link| (server.page(&link), link)));
    assert_eq!(
        std::collections::BTreeSet::from_iter(pages.iter().map(|page| &page.0)).len(),
        rows.len()
    );
    with_candidates(
        &scratch,
        &format!("new,CO\n{}", Vec::from_iter(rows.into_iter().rev()).join("\n")),
    );
    for (page, link) in &pages {
        assert_eq!(server.page(link).replace("line 4:", "line 8:"), *page, "{link}");
    }

    with_candidates(&scratch, "propanol,CCCO\nd,C1CC1\nb,CCN\n");
    let link =
        |name: &str| &pages.iter().find(|page| page.0.contains(&format!("<h1>{name} "))).unwrap().1;
    let renamed = server.page(link("c"));
    assert!(renamed.contains("<h1>propanol ") && renamed.contains("The row of c has gone"));
    assert!(server.page(link("b")).contains("b has been given another structure"));
    assert!(server.page(link("d")).contains("id=\"densities\""));
    assert_eq!(server.get(link("e")).status, 404);
}
