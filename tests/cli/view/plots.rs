//! The plots, their scores and their lists of errors.

use super::browser::Browser;
use super::{Server, cells, entry_id, link_in, project, table_rows};
use crate::support::{Scratch, export_of, repository};

const SCORES: &str = "id=\"scores\"";
const ERRORS: &str = "class=\"list errors\"";

/// The fixtures, with thirty copies of one glycine.
fn project_with_duplicates() -> Scratch {
    let scratch = project();
    scratch.write("crystals/copies.cif", export_of(100..130));
    scratch.ok(&["run"]);
    scratch
}

/// The labels of the axes and of their ticks, with where each stands.
fn axes(plots: &str) -> Vec<&str> {
    plots.split("<text ").skip(1).map(|text| text.split("</text>").next().unwrap()).collect()
}

#[test]
fn every_score_is_the_reports() {
    let scratch = project_with_duplicates();
    let report = scratch.ok(&["report", "--output", "-"]).stdout;
    let table = report.split("Models side by side").nth(1).unwrap().split("</table>").next();
    let server = Server::start(&scratch);
    let rows = Vec::from_iter(table.unwrap().lines().filter(|line| line.starts_with("<tr><td>")));
    assert!(rows.len() > 8);
    for row in rows {
        let row = &cells(&format!("<tbody>{row}</tbody>"), "")[0];
        let shown = cells(&server.page(&format!("/plots?model={}", row[0])), SCORES);
        let shown = shown.iter().find(|shown| shown[0] == row[1]).unwrap();
        assert_eq!([&shown[3], &shown[4], &shown[5].replace('+', "")], [&row[2], &row[4], &row[5]]);
    }
}

#[test]
fn duplicates_count_by_entry_but_not_by_molecule() {
    let scratch = project_with_duplicates();
    let expected = scratch.sql(
        "SELECT count(*), printf('%.2f', 100 * avg(abs(graph_g_cm3 / measured_298k_g_cm3 - 1))), count(DISTINCT molecule_key)
         FROM results WHERE graph_g_cm3 / measured_298k_g_cm3 NOT NULL",
    );
    let all = cells(&Server::start(&scratch).page("/plots"), SCORES).pop().unwrap();
    assert_eq!(all[1..4].join(","), expected[0]);
    assert_ne!(all[2], all[4]);
}

#[test]
fn two_models_are_compared_on_the_same_entries_and_axes() {
    let scratch = project();
    let server = Server::start(&scratch);
    let [by_entry, by_molecule] = ["entry_id", "molecule_key"].map(|counted| {
        scratch.sql(&format!(
            "SELECT count(*), printf('%.2f vs %.2f', avg(abs(graph)), avg(abs(equation))) FROM (
                 SELECT 100 * (avg(graph_g_cm3) / avg(measured_298k_g_cm3) - 1) AS graph,
                        100 * (avg(shape_hbond_g_cm3) / avg(measured_298k_g_cm3) - 1) AS equation
                 FROM results WHERE shape_hbond_g_cm3 NOT NULL GROUP BY {counted})"
        ))
    });
    let page = server.page("/plots");
    let others = cells(&page, "id=\"against\"");
    let place = others.iter().position(|row| row[0] == "graph vs shape_hbond").unwrap();
    assert_eq!(others[place][1..5].join(","), [by_entry, by_molecule].concat().join(","));
    assert_ne!(others[place][1], cells(&page, SCORES).last().unwrap()[1]);
    assert_eq!(axes(&page), axes(&server.page("/plots?model=shape_hbond")));

    let both = server.page(&link_in(table_rows(&page, "id=\"against\"").nth(place).unwrap()));
    assert_eq!(cells(&both, SCORES).last().unwrap()[1..], others[place][1..]);
    assert_eq!(both.matches("<circle").count(), 6 * others[place][1].parse::<usize>().unwrap());
    let (first, second) = both.split_once("Plots of shape_hbond").unwrap();
    assert!(axes(first) == axes(second) && axes(first) != axes(&page));
}

#[test]
fn every_model_lists_its_largest_errors() {
    let scratch = project();
    let server = Server::start(&scratch);
    for model in ["graph", "hofmann", "shape", "hbond", "shape_hbond", "politzer", "mass_volume"] {
        let error = format!("100 * ({model}_g_cm3 / measured_298k_g_cm3 - 1)");
        for (path, one_of_each) in [("/plots", "molecule_key"), ("/errors", "entry_id")] {
            let expected = scratch.sql(&format!(
                "SELECT entry_id, printf('%.3f %.3f %.1f', measured_298k_g_cm3, {model}_g_cm3, max(abs({error})))
                 FROM results WHERE {error} NOT NULL GROUP BY {one_of_each} ORDER BY max(abs({error})) DESC, entry_id"
            ));
            let page = server.page(&format!("{path}?model={model}"));
            let shown = table_rows(&page, ERRORS).zip(cells(&page, ERRORS)).map(|(row, cells)| {
                let numbers = cells[3..6].join(" ").replace(['+', '-'], "");
                format!("{},{numbers}", link_in(row).replace("/entry?id=", ""))
            });
            assert_eq!(Vec::from_iter(shown), expected, "{path} {model}");
        }
    }
}

#[test]
fn a_dot_leads_to_its_entry_or_to_all_on_its_spot() {
    let scratch = project_with_duplicates();
    let server = Server::start(&scratch);
    let page = server.page("/plots");
    let ids = scratch.sql("SELECT entry_id FROM results WHERE measured_298k_g_cm3 > 0");
    for id in &ids {
        assert_eq!(page.matches(&format!("id={id}\" tabindex")).count(), 3, "{id}");
    }
    let [urea, copy] = ["DEMOUREA", "G107"].map(|name| entry_id(&scratch, name));
    assert!(page.contains(&format!("href=\"entry?id={urea}\" tabindex")));
    let card = server.page(&format!("/card?plot=error_h_b&id={urea}"));
    let expected = scratch.sql(
        "SELECT identifier, printf('%.3f', measured_298k_g_cm3), printf('%.3f', graph_g_cm3),
                printf('%.1f%%', 100 * (graph_g_cm3 / measured_298k_g_cm3 - 1)) FROM results WHERE identifier = 'DEMOUREA'",
    );
    assert_eq!(
        Vec::from_iter(
            cells(&card, "id=\"card\"").iter().map(|row| row.join(",").replace('+', ""))
        ),
        expected
    );
    assert!(card.contains("at 298 K"));

    let spot =
        link_in(page.split("<a ").find(|link| link.contains(&format!("id={copy}\""))).unwrap());
    let listed =
        [1, 2].map(|number| cells(&server.page(&format!("{spot}&page={number}")), ERRORS)).concat();
    assert_eq!(listed.iter().filter(|row| row[1].starts_with('G')).count(), 30);
    assert!(listed.iter().all(|row| row[2] == "C2H5NO2"), "{listed:?}");
    let card = server.page(&spot.replace("errors", "card"));
    assert_eq!(cells(&card, "id=\"card\"")[0][0], "G107");
    assert!(
        card.contains(&format!("all {} entries", listed.len()))
            && card.matches("<img").count() == 1
    );
}

#[test]
fn an_empty_plot_names_its_cause() {
    let scratch = Scratch::new();
    let says = |query: &str, cause: &str| {
        let page = Server::start(&scratch).page(&format!("/plots?{query}"));
        assert!(page.contains(cause) && !page.contains("<circle"), "{page}");
    };
    scratch.write("crystals/a.cif", export_of([1]).replace("295(2)", "100"));
    scratch.ok(&["run", "crystals"]);
    says("model=rice", "none of the 1 entries is accepted (temperature: 1)");

    scratch.copy("fixtures/crystals", "crystals");
    scratch.ok(&["run"]);
    says("with=shape", "no accepted entry with a density at 298 K has a surface");
    scratch.write("qc/DEMO4NA.out", std::fs::read(repository("fixtures/qc/DEMO4NA.out")).unwrap());
    scratch.ok(&["run", "--qc", "qc"]);
    says("model=shape", "at the level unknown. If their files state none");
    scratch.ok(&["run", "--qc", &repository("fixtures/qc")]);
    says("model=rice", "level B3LYP/6-31G(d,p), and those of the entries are at the level B3PW91");
}

#[test]
#[ignore = "needs Chromium"]
fn in_chromium_every_card_stays_on_a_screen_of_400_px() {
    let scratch = project_with_duplicates();
    let server = Server::start(&scratch);
    let mut browser = Browser::start(&scratch).expect("chromium is on PATH");
    browser.resize(400);
    browser.open(&server.address.replace('?', "plots?"));
    for (name, shown) in
        [("DEMOFOX7", "DEMOFOX7"), ("G107", "on this spot"), ("DEMOUREA", "DEMOUREA")]
    {
        browser.point_at(&format!(".plots a[href$='id={}'] circle", entry_id(&scratch, name)));
        browser.wait_for_text("#pointed:not([hidden])", shown);
        browser.wait_for(
            "(box => box.left >= 0 && box.top >= 0 && box.right <= innerWidth && box.bottom <= innerHeight)
                (document.querySelector('#pointed').getBoundingClientRect())",
        );
    }
    assert_eq!(browser.faults, [""; 0]);
}
