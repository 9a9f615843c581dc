//! `xtalrho report`

use std::fs;
use std::process::Command;

use crate::support::{Scratch, repository};

const MARKUP: &str = "<script>document.title=1</script><img/src=x>";

/// The fixtures' database, with markup for one identifier.
fn project() -> Scratch {
    let scratch = Scratch::new();
    scratch.ok(&["run", &repository("fixtures/crystals"), "--qc", &repository("fixtures/qc")]);
    let sql = "UPDATE entries SET identifier = ?1 WHERE identifier = 'DEMO4NA'";
    assert_eq!(database(&scratch).execute(sql, [MARKUP]).unwrap(), 1);
    scratch
}

fn database(scratch: &Scratch) -> rusqlite::Connection {
    rusqlite::Connection::open(scratch.path("xtalrho.db")).unwrap()
}

/// The cells of the first table row that starts with `start`.
fn row(html: &str, start: &str) -> Vec<String> {
    let line = html.lines().find(|line| line.starts_with(&format!("<tr><td>{start}<"))).unwrap();
    let cells = line.split("</td>").filter(|cell| cell.contains("<td"));
    cells.map(|cell| cell.rsplit('>').next().unwrap().to_owned()).collect()
}

#[test]
fn statistics_count_each_accepted_molecule_once() {
    let scratch = project();
    let html = scratch.ok(&["report", "--output", "-"]).stdout;
    assert_eq!(row(&html, "accepted")[2], scratch.sql("SELECT count(*) FROM results")[0]);
    let expected = scratch.sql(
        "SELECT count(*), printf('%.2f', avg(error * error)) FROM (
             SELECT 100 * (avg(hofmann_g_cm3) / avg(measured_298k_g_cm3) - 1) AS error
             FROM results GROUP BY molecule_key)",
    );
    assert_eq!(row(&html, "hofmann")[2..4].join(","), expected[0]);
    assert!(html.contains("<h2>shape_hbond</h2>") && !html.contains("<h2>rice</h2>"));
}

#[test]
fn entries_without_a_density_at_298_k_are_not_scored() {
    let scratch = project();
    database(&scratch).execute("UPDATE entries SET density_298k_g_cm3 = NULL", []).unwrap();
    let html = scratch.ok(&["report", "--output", "-"]).stdout;
    assert!(html.contains("There is nothing to score") && html.matches("<svg").count() == 1);
}

#[test]
fn a_page_replaces_a_page_but_not_the_database() {
    let scratch = project();
    scratch.ok(&["report"]);
    scratch.ok(&["report"]);
    assert!(scratch.fails(&["report", "-o", "xtalrho.db"]).contains("not an HTML page"));
    assert!(!scratch.sql("SELECT * FROM results").is_empty());
}

#[test]
fn outliers_and_candidates_are_drawn() {
    let scratch = project();
    scratch.write("new.csv", "name,smiles\nethanol,CCO\n");
    scratch.ok(&["run", "--molecules", "new.csv"]);
    let html = scratch.ok(&["report", "--output", "-"]).stdout;
    for caption in ["ethanol", "DEMOUREA"] {
        assert!(html.contains(&format!("</svg><p>{caption}, ")), "{caption}");
    }
}

#[test]
fn each_figure_is_written_with_its_data_and_not_over_another_file() {
    let scratch = project();
    scratch.ok(&["report", "--figures", "paper/figures"]);
    let file = |name: &str| fs::read(scratch.path(&format!("paper/figures/{name}"))).unwrap();
    let text = |name: &str| String::from_utf8(file(name)).unwrap();
    for name in ["funnel", "cumulative_error", "hofmann_parity", "graph_error_eta", "graph_errors"]
    {
        assert!(file(&format!("{name}.pdf")).starts_with(b"%PDF"));
        usvg::roxmltree::Document::parse(&text(&format!("{name}.svg"))).unwrap();
    }
    assert!(
        text("graph_error_eta.svg").contains('η') && !text("graph_error_h_b.svg").contains("H_b")
    );
    let urea = scratch.sql(
        "SELECT round(measured_298k_g_cm3, 6), round(hofmann_g_cm3, 6) FROM results WHERE identifier = 'DEMOUREA'",
    );
    assert!(text("hofmann_parity.csv").contains(&format!("all,{},DEMOUREA", urea[0])), "{urea:?}");

    scratch.write("paper/figures/graph_errors.svg", "retouched");
    assert!(scratch.fails(&["report", "--figures", "paper/figures"]).contains("--force"));
    assert_eq!(text("graph_errors.svg"), "retouched");
    scratch.ok(&["report", "--figures", "paper/figures", "--force"]);
    assert!(text("graph_errors.svg").starts_with("<svg"));
}

#[test]
#[ignore = "needs Chromium"]
fn chromium_draws_the_plots_and_shows_markup_as_text() {
    let scratch = project();
    scratch.ok(&["report"]);
    let mut chromium = Command::new("chromium");
    chromium.args([
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--disable-sync",
    ]);
    chromium.args(["--disable-background-networking", "--disable-component-update"]);
    chromium.arg(format!("--user-data-dir={}", scratch.path("profile").display()));
    // Chromium does not start as root with its sandbox on.
    if system::host::user_id() == Some(0) {
        chromium.arg("--no-sandbox");
    }
    chromium.args(["--window-size=1280,2400", "--dump-dom"]);
    chromium.arg(format!("--screenshot={}", scratch.path("page.png").display()));
    let output = chromium.arg(scratch.path("report.html")).output().unwrap();
    let dom = String::from_utf8(output.stdout).unwrap();
    assert!(
        dom.contains("<title>Crystal densities</title>"),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    assert!(dom.contains(&MARKUP.replace('<', "&lt;").replace('>', "&gt;")));
    assert!(!dom.contains("<script") && !dom.contains("<img"));
    assert_eq!(dom.matches("<figure>").count(), 2 + 4 * dom.matches("worst outliers").count());
    assert!(
        ["dots", "bars", "molecule"]
            .iter()
            .all(|class| dom.contains(&format!("class=\"{class}\"")))
    );
    // A blank page of this size compresses to about 12 kB.
    assert!(fs::metadata(scratch.path("page.png")).unwrap().len() > 60_000);
}
