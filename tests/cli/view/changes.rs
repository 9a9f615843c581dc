//! A database of thousands of entries that changes under the viewer.

use std::collections::BTreeSet;
use std::ops::Range;
use std::process::Stdio;

use super::pages::listed;
use super::{Server, entry_id};
use crate::support::{Scratch, export_of};

fn cold(numbers: Range<usize>) -> String {
    export_of(numbers).replace("295(2)", "100")
}

/// Loads pages for as long as a run works.
fn browse_during(scratch: &Scratch, server: &Server, args: &[&str]) {
    let mut run =
        scratch.command(args).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    let status = loop {
        server.page("/");
        for query in ["", "sort=-identifier&page=70", "step=accepted&q=G1"] {
            let rows = listed(server, query);
            assert_eq!(BTreeSet::from_iter(&rows).len(), rows.len(), "{query}");
        }
        if let Some(status) = run.try_wait().unwrap() {
            break status;
        }
    };
    assert!(status.success());
}

fn assert_agrees_with_sql(scratch: &Scratch, server: &Server, funnel: &str) {
    assert!(server.settled_page("/").contains(funnel), "{funnel}");
    for (filter, test) in
        [("", "1"), ("step=accepted", "status = 'accepted'"), ("to_k=150", "temperature_k <= 150")]
    {
        let all =
            scratch.sql(&format!("SELECT identifier FROM entries WHERE {test} ORDER BY 1 DESC"));
        let pages = Vec::from_iter(all.chunks(25));
        for asked in [1, 70, 1000] {
            let query = format!("{filter}&sort=-identifier&page={asked}");
            assert_eq!(listed(server, &query), pages[asked.min(pages.len()) - 1], "{query}");
        }
    }
    assert!(server.page("/entries.csv") == scratch.ok(&["export", "--all"]).stdout);
}

#[test]
fn the_pages_follow_runs_that_add_change_and_remove_thousands_of_entries() {
    let scratch = Scratch::new();
    scratch.write("crystals/a.cif", export_of(0..1500));
    scratch.write("crystals/b.cif", cold(1500..3000));
    scratch.ok(&["run", "crystals"]);
    let server = Server::start(&scratch);
    assert_agrees_with_sql(&scratch, &server, "1,500 of 3,000 entries");
    let bookmark = format!("/entry?id={}", entry_id(&scratch, "G2000"));

    scratch.write("crystals/a.cif", cold(0..100) + &export_of(100..1500));
    scratch.write("crystals/c.cif", export_of(3000..4500));
    browse_during(&scratch, &server, &["run"]);
    assert_agrees_with_sql(&scratch, &server, "2,900 of 4,500 entries");
    assert!(server.page(&bookmark).contains("<h1>G2000 "));

    std::fs::remove_file(scratch.path("crystals/b.cif")).unwrap();
    browse_during(&scratch, &server, &["run"]);
    assert_agrees_with_sql(&scratch, &server, "2,900 of 3,000 entries");
    assert_eq!(server.get(&bookmark).status, 404);
}
