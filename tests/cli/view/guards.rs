//! Who is let in, and what a request can reach.

use std::io::Write;

use super::{Server, entry_id, project};
use crate::support::{Scratch, export_of};

#[test]
fn only_a_request_with_the_token_and_our_host_is_answered() {
    let scratch = project();
    let server = Server::start(&scratch);
    let (port, token) = (server.port, &server.token);
    let ask = |target: &str, headers: &str| {
        server.send(&format!("GET {target} HTTP/1.1\r\n{headers}\r\n"))
    };
    let host = format!("Host: 127.0.0.1:{port}\r\n");
    for target in ["/", "/?token=", "/?token=0", "/entries.csv", "/scene.json?id=1", "/style.css"] {
        let reply = ask(target, &format!("{host}Cookie: xtalrho_{port}=0\r\n"));
        assert!(reply.status == 403 && reply.body.contains("token"), "{target}");
    }
    let with_token = format!("/entries?token={token}");
    for headers in
        ["", "Host: lab.example\r\n", "Host: localhost.lab.example:80\r\n", &host.repeat(2)]
    {
        assert_eq!(ask(&with_token, headers).status, 403, "{headers}");
    }

    // Through a tunnel, the browser names another port.
    let reply = ask(&with_token, "Host: localhost:9000\r\n");
    assert!(reply.head.contains(&format!("Set-Cookie: xtalrho_9000={token}; HttpOnly")));
    assert!(reply.head.contains("Content-Security-Policy: default-src 'none'; script-src 'self';"));
    assert!(reply.body.contains("DEMO4NA") && !reply.body.contains(token));
    assert_eq!(
        ask("/", &format!("Host: localhost:9000\r\nCookie: xtalrho_9000={token}\r\n")).status,
        200
    );
    assert!(token.len() == 32 && *token != Server::start(&scratch).token);
    assert!(
        scratch
            .fails(&["view", "--port", &port.to_string()])
            .contains("choose another with --port")
    );
}

#[test]
fn a_bad_request_gets_its_cause_and_reaches_no_file() {
    let scratch = project();
    scratch.write("urea.smi", "NC(N)=O private_name\n");
    let server = Server::start(&scratch);
    let _silent = server.connect();
    for target in [
        "/urea.smi",
        "/xtalrho.db",
        "/crystals/../urea.smi",
        "/entry?id=999",
        "/candidate?name=urea",
    ] {
        assert_eq!(server.get(target).status, 404, "{target}");
    }
    let page = server.get("/predict?smiles=urea.smi").body;
    assert!(page.contains("can't be predicted") && !page.contains("private_name"));
    for target in [
        "/entry",
        "/scene.json?id=urea.smi",
        "/entries?page=-1",
        "/entries?sort=1;",
        "/entries?with=Xx",
        "/entries?from_k=warm",
        "/entries?verdict=%ff",
        "/plots?model=none",
        "/errors?plot=none&id=1",
        "/candidates?state=none",
        "/predict?smiles=C&temperature=-4",
    ] {
        assert_eq!(server.get(target).status, 400, "{target}");
    }
    assert_eq!(server.get(&format!("/predict?smiles={}", "C".repeat(40_000))).status, 431);
    assert_eq!(server.send(&server.request("/").replace("GET", "POST")).status, 405);
    assert_eq!(server.send("\u{16}\u{3}\u{1}\r\n\r\n").status, 400);
}

#[test]
fn head_gets_the_headers_alone_and_http_1_0_no_chunks() {
    let scratch = project();
    let server = Server::start(&scratch);
    for target in ["/", "/style.css", "/entry?id=999", "/entries.csv"] {
        let (request, whole) = (server.request(target), server.get(target));
        let head = server.send(&request.replace("GET", "HEAD"));
        assert_eq!(head.head, whole.head.replace("\r\nTransfer-Encoding: chunked", ""));
        assert_eq!(head.body, "");

        let old = server.send(&request.replace("HTTP/1.1", "HTTP/1.0"));
        assert!(old.head.ends_with(&format!("Content-Length: {}", whole.body.len())), "{target}");
        assert!(!old.head.contains("chunked") && old.body == whole.body, "{target}");
    }
    let without_host = |query: &str| server.send(&format!("GET /?{query} HTTP/1.0\r\n\r\n")).status;
    assert_eq!([without_host(&format!("token={}", server.token)), without_host("")], [200, 403]);
}

#[test]
fn text_from_files_stays_text() {
    let scratch = Scratch::new();
    let markup = "=1+<b/id=\"x\">&amp;";
    scratch.write("a.cif", export_of([1]).replace("G1", markup));
    scratch.write("a.smi", format!("NC(N)=O {markup}\n"));
    scratch.ok(&["run", "a.cif", "--molecules", "a.smi"]);
    scratch.ok(&["dft", "write"]);
    let server = Server::start(&scratch);
    let entry = format!("/entry?id={}", entry_id(&scratch, markup));
    let typed = "/predict?smiles=%3D1%2B%3Cb/id%3D%22x%22%3E%26amp;";
    let candidate = typed.replace("predict?smiles", "candidate?name").replace('&', "%26");
    for target in [
        "/entries",
        &entry,
        "/plots",
        "/errors",
        &entry.replace("entry", "card"),
        "/candidates",
        &candidate,
        "/jobs",
        typed,
    ] {
        let page = server.get(target).body;
        assert!(
            page.contains("=1+&lt;b/id=&quot;x&quot;&gt;&amp;amp;") && !page.contains("<b/"),
            "{target}"
        );
    }
    assert!(server.page("/entries.csv").contains(",\"'=1+<b/id=\"\"x\"\">&amp;\","));
}

#[test]
fn a_run_commits_beside_a_stalled_download_and_then_shows() {
    let scratch = Scratch::new();
    scratch.write("crystals/a.cif", export_of([1]));
    scratch.ok(&["run", "crystals"]);
    // More than the sockets can hold.
    let sql = "WITH RECURSIVE n(i) AS (VALUES (1) UNION ALL SELECT i + 1 FROM n WHERE i < 5000)
               INSERT INTO entries (path, file_id, identifier, status, problem)
               SELECT 'x', 99, format('P%04d', i * 7 % 5000), 'unreadable', hex(zeroblob(2000)) FROM n";
    rusqlite::Connection::open(scratch.path("xtalrho.db")).unwrap().execute(sql, []).unwrap();
    let server = Server::start(&scratch);
    let second_page = super::pages::listed(&server, "sort=-identifier&page=2");
    assert_eq!(second_page, Vec::from_iter((4950..4975).rev().map(|at| format!("P{at}"))));

    let mut stalled = server.connect();
    stalled.write_all(server.request("/entries.csv").as_bytes()).unwrap();
    stalled.peek(&mut [0]).unwrap();
    scratch.write("crystals/a.cif", export_of([2, 3]));
    scratch.ok(&["run"]);
    assert!(server.settled_page("/").contains("2 of 5,002 entries"));
    assert_eq!(super::pages::listed(&server, "step=accepted"), ["G2", "G3"]);
}
