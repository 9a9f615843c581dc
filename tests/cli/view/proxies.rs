//! The viewer under a path prefix, and a host that the user names.

use std::collections::BTreeSet;
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use super::browser::Browser;
use super::{Reply, Server, entry_id, free_port, project};
use crate::support::{Scratch, export_of};

fn behind(scratch: &Scratch, url: &str) -> Server {
    Server::of(scratch.command(&["view", "--port", "0", "--url", url]))
}

fn ask(server: &Server, host: &str, target: &str) -> Reply {
    server.send(&format!("GET {target} HTTP/1.1\r\nHost: {host}\r\n\r\n"))
}

#[test]
fn the_named_host_is_answered_with_the_token_and_gets_a_cookie_for_the_prefix_alone() {
    let scratch = project();
    let server = behind(&scratch, "https://Hub.example/user/ada@lab/proxy/{{port}}");
    let (port, token) = (server.port, &server.token);
    let prefix = format!("/user/ada@lab/proxy/{port}/");
    assert_eq!(server.address, format!("https://hub.example{prefix}?xtalrho_token={token}"));
    let entries = format!("entries?token=of_jupyter&xtalrho_token={token}");
    for start in ["/", &prefix] {
        let reply = ask(&server, "hub.example", &format!("{start}{entries}"));
        assert!(reply.head.contains(&format!("={token}; Path={prefix}; Secure; HttpOnly;")));
        assert!(reply.body.contains("DEMO4NA") && !reply.body.contains("token"));
        assert_eq!(ask(&server, "hub.example", &format!("{start}?token=of_jupyter")).status, 403);
    }
    for host in ["lab.example", "hub.example.lab.example", "proxy"] {
        let reply = ask(&server, host, &format!("/{entries}"));
        assert!(reply.status == 403 && reply.body.contains("--url"), "{host}");
    }
    // VS Code forwards to a port of the laptop, with no prefix.
    let forwarded = ask(&server, "localhost:9000", &format!("/{entries}"));
    assert!(forwarded.head.contains(&format!("xtalrho_9000={token}; HttpOnly;")));
}

#[test]
#[cfg(target_os = "linux")]
fn only_on_request_does_it_listen_where_open_ondemand_can_reach_it() {
    let scratch = project();
    let url = "https://ondemand.example/rnode/c17/{port}/";
    let mut server = Server::of(scratch.command(&[
        "view",
        "--port",
        "0",
        "--url",
        url,
        "--listen",
        "127.0.0.2",
    ]));
    server.ip = "127.0.0.2";
    let target = format!("/?xtalrho_token={}", server.token);
    let status = |node| ask(&server, &format!("{node}:{}", server.port), &target).status;
    assert_eq!([status("c17"), status("c18")], [200, 403]);
    assert_eq!(ask(&server, "c17", "/").status, 403);

    // One that listened on every address would hold its port here too.
    let usual = behind(&scratch, url);
    std::net::TcpListener::bind(("127.0.0.3", usual.port)).unwrap();
    assert!(scratch.fails(&["view", "--listen", "127.0.0.2"]).contains("--url"));
}

#[test]
fn the_printed_address_never_leads_to_a_port_that_another_server_has() {
    let scratch = project();
    let url = format!("https://hub.example/proxy/{}/", free_port());
    let first = Server::of(scratch.command(&["view", "--url", &url]));
    assert!(first.address.starts_with(&url) && first.page("/").contains("funnel"));
    assert!(scratch.fails(&["view", "--url", &url]).contains("cannot listen"));
    for (url, cause) in [
        ("hub.example/proxy/8642/", "must start with https://"),
        ("https:///proxy/", "a host and a path alone"),
        ("https://hub.example/lab?token=1", "a host and a path alone"),
        ("https://hub.example/a;b", "a host and a path alone"),
    ] {
        assert!(scratch.fails(&["view", "--url", url]).contains(cause), "{url}");
    }
}

/// The addresses in the attributes of a page.
fn links_in(page: &str) -> Vec<String> {
    let starts = [" href=\"", " src=\"", " action=\"", " data-source=\""];
    let values = starts.into_iter().flat_map(|start| page.split(start).skip(1));
    let links = values.map(|rest| rest.split('"').next().unwrap().replace("&amp;", "&"));
    links.filter(|link| !link.starts_with('#') && link != "data:,").collect()
}

#[test]
fn no_address_in_any_kind_of_page_leaves_the_prefix() {
    let scratch = project();
    scratch.write("crystals/many.cif", export_of(0..30));
    scratch.write("mine.smi", "CNC(N)=O methylurea\nC1CC broken\n");
    scratch.call(&["run", "--molecules", "mine.smi"]);
    scratch.ok(&["dft", "write"]);
    let server = Server::start(&scratch);
    let warnings = format!("warnings?id={}", entry_id(&scratch, "DEMOUREA"));
    let unlinked =
        [&warnings, "entries?q=nothing", "entries?with=Xx", "candidates?q=nothing", "gone"];
    let mut waiting = Vec::from_iter(unlinked.into_iter().chain(["./"]).map(str::to_owned));
    let (mut seen, mut names) = (BTreeSet::new(), BTreeSet::new());
    while let Some(link) = waiting.pop() {
        let (name, query) = link.split_once('?').unwrap_or((&link, ""));
        assert!(name == "./" || !name.contains(['/', ':', '\\']) && name != "..", "{link}");
        // Every entry is opened, but of the other pages only one for each set of fields.
        let fields = BTreeSet::from_iter(query.split('&').map(|field| field.split('=').next()));
        if !seen.insert(if name == "entry" { link.clone() } else { format!("{name}{fields:?}") }) {
            continue;
        }
        let reply = server.get(&format!("/node/c17/8642/{}", link.trim_start_matches("./")));
        assert!(reply.status == 200 || unlinked.contains(&link.as_str()), "{link}: {}", reply.body);
        // In scripts, styles and JSON too, no text starts as a path from the root does.
        for start in ["\"/", "'/", "`/", "url(/"].into_iter().filter(|_| name != "entries.csv") {
            let mut rests = reply.body.split(start).skip(1);
            assert_eq!(rests.find(|rest| rest.starts_with(char::is_alphabetic)), None, "{link}");
        }
        if reply.head.contains("text/html") {
            waiting.extend(links_in(&reply.body));
        }
        names.insert(name.to_owned());
    }
    let kinds = "entries entries.csv entry plots candidates candidate jobs predict drawing.svg entry.svg scene.json \
                 style.css page.js scene.js plots.js";
    assert!(kinds.split(' ').all(|name| names.contains(name)), "{names:?}");
}

/// Jupyter Server with jupyter-server-proxy, set up as JupyterHub sets up a user's.
struct Jupyter {
    process: Child,
    root: String,
}

impl Jupyter {
    fn start(scratch: &Scratch) -> Self {
        let port = free_port();
        let process = Command::new("jupyter-server")
            .args(["--allow-root", "--no-browser", "--ip=127.0.0.1", &format!("--port={port}")])
            .args(["--ServerApp.port_retries=0", "--ServerApp.base_url=/user/ada/"])
            .args([
                "--ServerApp.local_hostnames=hub.localhost",
                "--IdentityProvider.token=of_jupyter",
            ])
            .env("HOME", scratch.path("home"))
            .current_dir(scratch.path(""))
            .stderr(Stdio::null())
            .spawn()
            .expect("jupyter-server is on PATH");
        // Browsers take every name under localhost for this machine.
        let mut jupyter = Self { process, root: format!("http://hub.localhost:{port}/user/ada/") };
        while TcpStream::connect(("127.0.0.1", port)).is_err() {
            assert_eq!(jupyter.process.try_wait().unwrap(), None);
            std::thread::sleep(Duration::from_millis(100));
        }
        jupyter
    }
}

impl Drop for Jupyter {
    fn drop(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }
}

#[test]
#[ignore = "needs Chromium and jupyter-server-proxy, which .ci/proxy installs"]
fn the_pages_work_behind_jupyter_whether_or_not_it_strips_the_prefix() {
    let scratch = project();
    let jupyter = Jupyter::start(&scratch);
    let mut browser = Browser::start(&scratch).expect("chromium is on PATH");
    browser.open(&format!("{}?token=of_jupyter", jupyter.root));
    browser.wait_for_text("body", "Jupyter Server");
    for way in ["proxy", "proxy/absolute"] {
        let server = behind(&scratch, &format!("{}{way}/{{port}}/", jupyter.root));
        let root = format!("{}{way}/{}/", jupyter.root, server.port);
        browser.open(&root);
        browser.wait_for_text("body", "with its token");
        browser.open(&server.address);
        browser.wait_for_text("main", "9 of 22 entries");
        browser.wait_for(&format!("location.href == '{root}'"));
        browser.wait_for("getComputedStyle(document.querySelector('.menu')).display == 'flex'");

        browser.click(".menu a[href='entries']");
        browser.wait_for_text("#count", "22 entries");
        browser.enter("[name=q]", "Nc1ccc(cc1)[N+](=O)[O-]");
        browser.wait_for("document.querySelector('#count').innerText.startsWith('2 entries')");
        browser.wait_for("document.querySelector('.list img').naturalWidth");
        browser.wait_for(
            "(fetch(document.querySelector('#count a').href).then(reply => reply.text()).then(text => window.csv = text),
              window.csv?.includes('DEMO4NA01'))",
        );
        browser.click(".list tbody th a");
        browser.wait_for("document.querySelector('#scene canvas:not([hidden])') != null");

        browser.click(".menu a[href='plots']");
        browser.point_at(&format!(
            ".plots a[href='entry?id={}'] circle",
            entry_id(&scratch, "DEMOFOX7")
        ));
        browser.wait_for("document.querySelector('#pointed img').naturalWidth");
        browser.click(".menu a[href='./']");
        browser.wait_for(&format!("location.href == '{root}'"));
    }
    assert_eq!(browser.faults, [""; 0]);
}
