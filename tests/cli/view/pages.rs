//! What the pages say, against SQL and the other commands.

use super::{Server, entry_id, project};
use crate::support::{Scratch, export_of, text_of};

/// The identifiers that a list shows.
pub fn listed(server: &Server, query: &str) -> Vec<String> {
    let page = server.page(&format!("/entries?{query}"));
    let rows = page.split("<th scope=\"row\">").skip(1);
    rows.map(|row| row.split(['<', '>']).nth(2).unwrap().to_owned()).collect()
}

#[test]
fn similar_crystals_are_shown_for_a_candidate_and_under_predict_and_follow_a_run() {
    let scratch = project();
    scratch.write("mine.csv", "name,smiles\nmethylurea,CNC(N)=O\n");
    scratch.ok(&["run", "--molecules", "mine.csv"]);
    let server = Server::start(&scratch);
    let nearest = || {
        ["/candidate?name=methylurea", "/predict?smiles=CNC(N)%3DO"].map(|target| {
            let page = server.page(target);
            let row = page.split("id=\"similar\"").nth(1).unwrap().split("scope=\"row\"").nth(1);
            row.unwrap().split(['<', '>']).nth(3).unwrap().to_owned()
        })
    };
    assert_eq!(nearest(), ["DEMOUREA"; 2]);
    std::fs::remove_file(scratch.path("crystals/shelxl/DEMOUREA.cif")).unwrap();
    scratch.ok(&["run"]);
    let next = &scratch.ok(&["similar", "CNC(N)=O", "--format", "csv"]).csv()[0]["identifier"];
    assert_ne!(next, "DEMOUREA");
    assert_eq!(nearest(), [next.as_str(); 2]);
}

#[test]
fn searches_filters_and_orders_agree_with_sql() {
    let scratch = project();
    let server = Server::start(&scratch);
    let failing = |test| format!("entry_id IN (SELECT entry_id FROM verdicts WHERE {test})");
    for (query, test) in [
        ("step=accepted", "status = 'accepted'"),
        ("step=rejected", "status = 'rejected'"),
        ("step=unreadable", "status = 'unreadable'"),
        ("step=temperature", "identifier = 'DEMOCOLD'"),
        ("step=temperature+unknown", "identifier = '0000003'"),
        ("verdict=nitro:+fail", &failing("rule = 'nitro' AND outcome = 'fail'")),
        ("verdict=hydrogens:+unknown", &failing("rule = 'hydrogens' AND outcome = 'unknown'")),
        ("q=+demo4na+", "identifier LIKE 'DEMO4NA%'"),
        ("q=NITROANILINE", "compound_name LIKE '%nitroaniline%'"),
        ("q=C6+H4+N2+O4", "formula = 'C6H4N2O4'"),
        ("q=O%3DN(%3DO)c1ccc(N)cc1", "identifier LIKE 'DEMO4NA%'"),
        ("q=NCC(%3DO)O", "formula = 'C2H5NO2'"),
        ("q=OC(%3DO)C(%3DO)O", "identifier = 'DEMOHYDRATE'"),
        ("q=nitroaniline+DEMO4", "identifier LIKE 'DEMO4NA%'"),
        ("matching=c[NH2]&step=accepted", "matches(smiles, 'c[NH2]') AND status = 'accepted'"),
        ("q=[NX3,NX4][CH2]", "formula = 'C2H5NO2'"),
        ("with=cl", "identifier = 'DEMOCHLORO'"),
        ("only=CH", "identifier IN ('0000004', '0000005', 'DEMOPRESSED', 'DEMODISORDER')"),
        ("from_k=4&to_k=100", "temperature_k <= 100"),
        ("sort=identifier", "1 ORDER BY identifier"),
        ("sort=-density", "1 ORDER BY round(density_g_cm3, 6) DESC, entry_id"),
        ("sort=temperature", "1 ORDER BY temperature_k NULLS LAST, entry_id"),
    ] {
        let order = if query.starts_with("sort") { "" } else { "ORDER BY entry_id" };
        let expected = scratch.sql(&format!("SELECT identifier FROM entries WHERE {test} {order}"));
        assert!(!expected.is_empty(), "{query}");
        assert_eq!(listed(&server, query), expected, "{query}");
    }
    assert!(server.page("/entries?q=nothing+here").contains("No entry matches"));
    let broken = server.page("/entries?q=c1ccccc");
    assert!(
        broken.contains("invalid SMILES at character 2") && !broken.contains("No entry matches")
    );
    assert_eq!(server.get("/entries?matching=[C").status, 400);
    assert!(server.page("/entries?q=N2O4H4C6").contains("Read as the formula C6H4N2O4"));
    // The export that holds the salt is read before the file of urea.
    assert_eq!(listed(&server, "q=NC(N)%3DO"), ["DEMOUREA", "DEMOSALT"]);

    assert_eq!(server.page("/entries.csv"), scratch.ok(&["export", "--all"]).stdout);
    let worst = scratch.sql(
        "SELECT identifier FROM results ORDER BY abs(graph_g_cm3 / measured_298k_g_cm3 - 1) DESC, entry_id",
    );
    let file = server.page("/entries.csv?step=accepted&sort=-error");
    assert_eq!(
        Vec::from_iter(file.lines().skip(1).map(|line| line.split(',').nth(1).unwrap())),
        worst
    );
}

#[test]
fn an_entry_has_its_predictions_and_an_override_that_works() {
    let scratch = project();
    let server = Server::start(&scratch);
    let id = entry_id(&scratch, "DEMO4NA");
    let page = server.page(&format!("/entry?id={id}"));
    let sql = format!(
        "SELECT model, format('%.3f', density_g_cm3), format('%.1f', abs(error_298k_percent)) FROM predictions WHERE entry_id = {id}"
    );
    let predictions = scratch.sql(&sql);
    assert!(predictions.len() > 2 && page.contains("DEMO4NA01"));
    for prediction in predictions {
        let (model, numbers) = prediction.split_once(',').unwrap();
        let row = page.split("<tr>").find(|row| row.contains(&format!(">{model}</th>"))).unwrap();
        assert!(numbers.split(',').all(|number| row.contains(&format!("{number}</td>"))), "{row}");
    }

    // It breaks two rules, and has a namesake in its own file.
    let glycine = export_of([0]);
    let extreme = glycine.replace("295(2)", "100\n_diffrn_ambient_pressure 3e6");
    scratch.write("crystals/twins.cif", glycine + &extreme);
    scratch.ok(&["run"]);
    let id = scratch.sql("SELECT max(entry_id) FROM entries").concat();
    let page = server.page(&format!("/entry?id={id}"));
    let lines = page.split_once("<details open>").unwrap().1.split(['<', '>']).nth(6).unwrap();
    let lines = lines.replace("&quot;", "\"");
    assert!(lines.ends_with("\n\n") && lines.matches("checksum").count() == 2, "{lines}");
    scratch.write("pipeline.toml", &lines);
    assert!(scratch.fails(&["run"]).contains("needs a reason of your own"));
    scratch.write("pipeline.toml", lines.replace("Say why here", "checked"));
    scratch.ok(&["run"]);
    assert!(
        server.page(&format!("/entry?id={id}")).contains("G0 <span class=\"badge good\">accepted")
    );
    assert_eq!(
        scratch.sql("SELECT DISTINCT entry_id FROM verdicts WHERE detail LIKE 'overridden%'"),
        [id]
    );
    for id in scratch.sql("SELECT entry_id FROM entries") {
        server.page(&format!("/entry?id={id}"));
    }
}

#[test]
fn a_moved_or_changed_source_costs_only_the_3d_view_and_the_warnings() {
    let scratch = project();
    let server = Server::start(&scratch);
    let (id, file) = (entry_id(&scratch, "DEMOUREA"), "crystals/shelxl/DEMOUREA.cif");
    let (entry, scene) = (format!("/entry?id={id}"), format!("/scene.json?id={id}"));
    let before = server.page(&entry);
    assert!(server.page(&scene).contains("atoms"));
    scratch.write(file, text_of("fixtures/crystals/shelxl/DEMOFOX7.cif"));
    let changed = server.get(&scene);
    std::fs::remove_file(scratch.path(file)).unwrap();
    for reply in [changed, server.get(&scene)] {
        assert!(reply.status != 200 && reply.body.contains("DEMOUREA.cif"), "{}", reply.body);
    }
    let around_warnings = |page: &str| {
        let (head, rest) = page.split_once(" id=\"warnings\">").unwrap();
        let (warnings, tail) = rest.split_once("<div class=\"pictures\">").unwrap();
        ([head.rsplit_once('<').unwrap().0, tail].concat(), warnings.to_owned())
    };
    let (others, warnings) = around_warnings(&server.page(&entry));
    assert_eq!(others, around_warnings(&before).0);
    assert!(warnings.contains("not checked") && warnings.contains("DEMOUREA.cif"), "{warnings}");
    assert!(server.page("/drawing.svg?smiles=NC(N)%3DO").contains("<path"));
}

#[test]
fn a_pasted_smiles_and_a_candidate_get_what_predict_gives() {
    let scratch = Scratch::new();
    assert!(scratch.fails(&["view"]).contains("there is no database"));
    scratch.write("a.smi", "c1ccccc1 benzene\nC[N+](=O)[O-] nitromethane\nC1CC broken\n");
    scratch.call(&["run", "--molecules", "a.smi"]);
    let server = Server::start(&scratch);
    let predicted = |temperature| {
        let args = ["predict", "CN(=O)=O", "--temperature", temperature, "--format", "csv"];
        format!(">{:.3}<", scratch.ok(&args).csv()[0]["density_g_cm3"].parse::<f64>().unwrap())
    };
    assert!(
        server.page("/predict?smiles=CN(%3DO)%3DO&temperature=100").contains(&predicted("100"))
    );
    for (query, shown) in [
        ("formula=Fe(C5H5)2", ">1.405<"),
        ("smiles=C[Hg]Cl", "the metal Hg"),
        ("smiles=NCC(%3DO)O&water=0.5&as_drawn=on", "with 0.5 H2O"),
        ("smiles=c1ccncc1.OC%3DO", "may crystallise as the salt"),
    ] {
        let page = server.page(&format!("/predict?{query}"));
        assert!(
            page.contains(shown) && page.contains(">hofmann<") && !page.contains("taken in"),
            "{query}"
        );
    }
    let page = server.page("/candidates");
    assert!(page.contains(&predicted("298")));
    assert!(
        [">nitromethane<", ">benzene<", ">broken<"]
            .map(|name| page.find(name).unwrap())
            .is_sorted()
    );
    let page = server.page("/candidates?q=C1%3DCC%3DCC%3DC1");
    assert!(page.contains(">benzene<") && !page.contains(">nitromethane<"));
    for (target, advice) in [
        ("/", "run FOLDER"),
        ("/entries", "run FOLDER"),
        ("/plots", "The funnel"),
        ("/jobs", "dft write"),
    ] {
        assert!(server.page(target).contains(advice), "{target}");
    }
}

#[test]
fn an_entry_shows_its_warnings_and_its_scene_has_hydrogen_bonds_and_voids() {
    let scratch = project();
    let server = Server::start(&scratch);
    let get = |path, name| server.page(&format!("{path}?id={}", entry_id(&scratch, name)));
    for path in ["/entry", "/warnings"] {
        let masked = get(path, "DEMOMASKED");
        assert!(masked.contains("is empty. A void of") && masked.contains(" Å³ has room"));
        assert!(get(path, "DEMO13DNB").contains("There are no warnings"));
    }
    let scene =
        |name| serde_json::from_str::<serde_json::Value>(&get("/scene.json", name)).unwrap();
    assert!(!scene("DEMOMASKED")["void_balls_a"].as_array().unwrap().is_empty());
    assert!(!scene("DEMOUREA")["hydrogen_bonds"].as_array().unwrap().is_empty());
}

#[test]
fn an_entry_lists_its_hydrogen_bonds_and_links_to_the_best_entry_of_each_form() {
    let scratch = project();
    scratch.ok(&["run", "--packing"]);
    let server = Server::start(&scratch);
    let page = |name| server.page(&format!("/entry?id={}", entry_id(&scratch, name)));
    let urea = page("DEMOUREA");
    assert!(urea.contains("N1–H1···O1") && urea.contains("<h2>Packing</h2>"), "{urea}");
    let best = scratch.sql("SELECT entry_id FROM entries JOIN forms USING (entry_id) WHERE best AND identifier LIKE 'DEMO4NA%'");
    let nitroaniline = page("DEMO4NA01");
    let forms =
        nitroaniline.split("id=\"forms\"").nth(1).unwrap().split("</table>").next().unwrap();
    assert!(
        forms.contains("this entry") && forms.contains(&format!("entry?id={}\"", best[0])),
        "{forms}"
    );
}
