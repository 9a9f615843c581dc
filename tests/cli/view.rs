//! `xtalrho view`

mod browser;
mod candidates;
mod changes;
mod firefox;
mod forms;
mod guards;
mod in_chromium;
mod in_firefox;
mod jobs;
mod limits;
mod pages;
mod plots;
mod proxies;

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};

use crate::support::{Scratch, repository};

/// The fixtures' database, from a copy that a test may change.
fn project() -> Scratch {
    let scratch = Scratch::new();
    scratch.copy("fixtures/crystals", "crystals");
    scratch.ok(&["run", "crystals", "--qc", &repository("fixtures/qc")]);
    scratch
}

fn entry_id(scratch: &Scratch, identifier: &str) -> String {
    scratch
        .sql(&format!("SELECT entry_id FROM entries WHERE identifier = '{identifier}'"))
        .remove(0)
}

/// The text of each cell in the body of the first table whose tag has this attribute.
fn cells(page: &str, attribute: &str) -> Vec<Vec<String>> {
    let text = |cell: &str| {
        let pieces = cell.split('<').map(|piece| piece.split_once('>').map_or("", |piece| piece.1));
        String::from_iter(pieces).replace("&quot;", "\"").trim().to_owned()
    };
    let cells = |row: &str| row.split("<t").skip(1).map(text).collect();
    table_rows(page, attribute).map(cells).collect()
}

fn table_rows<'a>(page: &'a str, attribute: &str) -> impl Iterator<Item = &'a str> + use<'a> {
    let table = page.split_once(attribute).expect(attribute).1.split_once("</tbody>").unwrap().0;
    table.split_once("<tbody>").unwrap().1.split("<tr>").skip(1)
}

/// The target of the first link in some HTML.
fn link_in(html: &str) -> String {
    let href = html.split_once("href=\"").unwrap().1.split('"').next().unwrap();
    format!("/{}", href.replace("&amp;", "&"))
}

fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

/// A running viewer.
struct Server {
    process: Child,
    address: String,
    ip: &'static str,
    port: u16,
    token: String,
}

struct Reply {
    status: u16,
    head: String,
    body: String,
}

impl Server {
    fn start(scratch: &Scratch) -> Self {
        Self::of(scratch.command(&["view", "--port", "0"]))
    }

    fn of(mut command: Command) -> Self {
        let mut process = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let address =
            BufReader::new(process.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let (root, token) = address.split_once("token=").unwrap();
        // It is the last number of the address, behind a proxy too.
        let port = root.rsplit([':', '/']).find_map(|part| part.parse().ok()).unwrap();
        Self { ip: "127.0.0.1", port, token: token.to_owned(), process, address }
    }

    fn connect(&self) -> TcpStream {
        TcpStream::connect((self.ip, self.port)).unwrap()
    }

    fn send(&self, request: &str) -> Reply {
        let (mut stream, mut text) = (self.connect(), String::new());
        stream.write_all(request.as_bytes()).unwrap();
        stream.read_to_string(&mut text).unwrap();
        let (head, body) = text.split_once("\r\n\r\n").unwrap();
        let body = if head.contains("chunked") { unchunked(body) } else { body.to_owned() };
        Reply { status: head[9..12].parse().unwrap(), head: head.to_owned(), body }
    }

    /// What a browser that has the cookie sends.
    fn request(&self, target: &str) -> String {
        let Self { port, token, .. } = self;
        format!(
            "GET {target} HTTP/1.1\r\nHost: 127.0.0.1:{port}\r\nCookie: a=b; xtalrho_{port}={token}\r\n\r\n"
        )
    }

    fn get(&self, target: &str) -> Reply {
        self.send(&self.request(target))
    }

    fn page(&self, target: &str) -> String {
        let reply = self.get(target);
        assert_eq!(reply.status, 200, "{target}: {}", reply.body);
        reply.body
    }

    /// A page once it has caught up with the database.
    fn settled_page(&self, target: &str) -> String {
        self.page("/entries.csv?step=none");
        (0..100).map(|_| self.page(target)).find(|page| !page.contains("may lag behind")).unwrap()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }
}

fn unchunked(mut rest: &str) -> String {
    let mut body = String::new();
    while rest != "0\r\n\r\n" {
        let (size, tail) = rest.split_once("\r\n").unwrap();
        let size = usize::from_str_radix(size, 16).unwrap();
        body += &tail[..size];
        rest = &tail[size + 2..];
    }
    body
}
