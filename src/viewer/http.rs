//! As much HTTP as the viewer needs: one GET or HEAD to a connection, bounded in size and in time.
//!
//! Anyone on a login node can connect, so nothing that a client sends may grow without limit.

use std::io::{self, BufWriter, Read, Seek, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};

/// Room for a long SMILES, and for the cookies of other programs on localhost.
const MAX_REQUEST_BYTES: usize = 32 << 10;
/// A proxy may add one for each thing that it knows of the user.
const MAX_HEADERS: usize = 128;
const MAX_CONNECTIONS: usize = 128;
const READ_TIMEOUT: Duration = Duration::from_secs(10);
const WRITE_TIMEOUT: Duration = Duration::from_secs(60);
const DRAIN_TIMEOUT: Duration = Duration::from_secs(1);
const PAUSE_AFTER_FAILURE: Duration = Duration::from_millis(200);

/// As the main thread has, for the searches of a molecule's graph.
const STACK_BYTES: usize = 8 << 20;

/// The browser runs no inline script and sends nothing elsewhere, even if some text were not escaped.
const PAGE_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; \
    connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'";
const DRAWING_POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; sandbox";

pub const SVG: &str = "image/svg+xml";

pub struct Request {
    /// The path and the query.
    pub target: String,
    pub host: String,
    pub cookies: String,
}

/// What the client takes after the headers.
#[derive(Clone, Copy, PartialEq)]
enum Delivery {
    /// The answer to HEAD.
    NoBody,
    /// HTTP/1.0 knows no chunks.
    Unchunked,
    Any,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Status {
    Ok,
    BadRequest,
    Forbidden,
    NotFound,
    OnlyGet,
    TooLarge,
    Failed,
}

impl Status {
    fn line(self) -> &'static str {
        match self {
            Self::Ok => "200 OK",
            Self::BadRequest => "400 Bad Request",
            Self::Forbidden => "403 Forbidden",
            Self::NotFound => "404 Not Found",
            Self::OnlyGet => "405 Method Not Allowed",
            Self::TooLarge => "431 Request Header Fields Too Large",
            Self::Failed => "500 Internal Server Error",
        }
    }
}

/// Writes a file that is too large to hold.
pub type Download = Box<dyn FnOnce(&mut dyn Write) -> Result<()>>;

pub enum Body {
    Whole(String),
    Download(Download),
}

pub struct Response {
    pub status: Status,
    pub media_type: &'static str,
    pub cookie: Option<String>,
    pub body: Body,
}

impl Response {
    pub fn new(media_type: &'static str, body: impl Into<String>) -> Self {
        Self { status: Status::Ok, media_type, cookie: None, body: Body::Whole(body.into()) }
    }

    pub fn plain(status: Status, text: impl Into<String>) -> Self {
        Self { status, ..Self::new("text/plain", text) }
    }

    fn send(self, stream: &TcpStream, delivery: Delivery) -> Result<()> {
        let Self { status, media_type, cookie, body } = self;
        let policy = if media_type == SVG { DRAWING_POLICY } else { PAGE_POLICY };
        stream.set_write_timeout(Some(WRITE_TIMEOUT))?;
        let mut out = BufWriter::new(stream);
        write!(
            out,
            "HTTP/1.1 {}\r\nContent-Type: {media_type}; charset=utf-8\r\nContent-Security-Policy: {policy}\r\n\
             X-Content-Type-Options: nosniff\r\nCross-Origin-Resource-Policy: same-origin\r\n\
             Referrer-Policy: no-referrer\r\nCache-Control: private, no-cache\r\nAllow: GET, HEAD\r\nConnection: close\r\n",
            status.line()
        )?;
        if let Some(cookie) = cookie {
            write!(out, "Set-Cookie: {cookie}\r\n")?;
        }
        match body {
            Body::Whole(text) => {
                let sent = if delivery == Delivery::NoBody { "" } else { &text };
                write!(out, "Content-Length: {}\r\n\r\n{sent}", text.len())?;
            }
            Body::Download(fill) => send_download(fill, &mut out, delivery)?,
        }
        Ok(out.flush()?)
    }
}

/// By the length, or by the lack of the last chunk, a client knows if the file is incomplete.
fn send_download(fill: Download, out: &mut impl Write, delivery: Delivery) -> Result<()> {
    write!(out, "Content-Disposition: attachment\r\n")?;
    match delivery {
        Delivery::NoBody => write!(out, "\r\n")?,
        Delivery::Unchunked => {
            let mut file = tempfile::tempfile()
                .map_err(|error| anyhow!("cannot make a temporary file: {error}"))?;
            fill(&mut file)?;
            write!(out, "Content-Length: {}\r\n\r\n", file.stream_position()?)?;
            file.rewind()?;
            io::copy(&mut file, out)?;
        }
        Delivery::Any => {
            write!(out, "Transfer-Encoding: chunked\r\n\r\n")?;
            fill(&mut Chunks(&mut *out))?;
            write!(out, "0\r\n\r\n")?;
        }
    }
    Ok(())
}

struct Chunks<W>(W);

impl<W: Write> Write for Chunks<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if !bytes.is_empty() {
            write!(self.0, "{:x}\r\n", bytes.len())?;
            self.0.write_all(bytes)?;
            self.0.write_all(b"\r\n")?;
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// Answers each connection on a thread of its own.
pub fn serve(listener: &TcpListener, answer: impl Fn(&Request) -> Response + Sync) {
    let (answer, connections) = (&answer, Arc::new(()));
    thread::scope(|scope| {
        for stream in listener.incoming() {
            if Arc::strong_count(&connections) > MAX_CONNECTIONS {
                continue;
            }
            let counted = Arc::clone(&connections);
            let started = stream.and_then(|stream| {
                thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, move || {
                    let _counted = counted;
                    // An error of the socket only says that the browser has closed it.
                    if let Err(error) = handle_connection(&stream, answer)
                        && !error.is::<io::Error>()
                    {
                        log::warn!("a download was cut short: {error:#}");
                    }
                })
            });
            if let Err(error) = started {
                log::warn!("cannot take a connection: {error}");
                thread::sleep(PAUSE_AFTER_FAILURE);
            }
        }
    });
}

fn handle_connection(stream: &TcpStream, answer: impl Fn(&Request) -> Response) -> Result<()> {
    match receive(stream)? {
        Ok((request, delivery)) => answer(&request).send(stream, delivery),
        Err(refusal) => {
            refusal.send(stream, Delivery::Any)?;
            stream.shutdown(Shutdown::Write)?;
            // Closing with bytes unread resets the connection, and the client would lose the answer.
            let deadline = Instant::now() + DRAIN_TIMEOUT;
            while read_by(deadline, stream, &mut [0; 4096])? > 0 {}
            Ok(())
        }
    }
}

fn read_by(deadline: Instant, mut stream: &TcpStream, bytes: &mut [u8]) -> io::Result<usize> {
    let left = deadline.checked_duration_since(Instant::now()).ok_or(io::ErrorKind::TimedOut)?;
    stream.set_read_timeout(Some(left))?;
    stream.read(bytes)
}

/// The request, or the answer that refuses it.
fn receive(stream: &TcpStream) -> io::Result<Result<(Request, Delivery), Response>> {
    let refuse = |status, text: &str| Ok(Err(Response::plain(status, text)));
    let deadline = Instant::now() + READ_TIMEOUT;
    let (mut bytes, mut filled) = (vec![0; MAX_REQUEST_BYTES], 0);
    while filled < bytes.len() {
        match read_by(deadline, stream, &mut bytes[filled..])? {
            0 => return Err(io::ErrorKind::UnexpectedEof.into()),
            count => filled += count,
        }
        let mut headers = [httparse::EMPTY_HEADER; MAX_HEADERS];
        let mut head = httparse::Request::new(&mut headers);
        match head.parse(&bytes[..filled]) {
            Ok(httparse::Status::Partial) => continue,
            Ok(_) if matches!(head.method, Some("GET" | "HEAD")) => {}
            Ok(_) => return refuse(Status::OnlyGet, "The viewer only reads."),
            Err(error) => {
                return refuse(Status::BadRequest, &format!("Not an HTTP request: {error}."));
            }
        }
        let header = |name: &str| {
            let named = head.headers.iter().filter(|header| header.name.eq_ignore_ascii_case(name));
            Vec::from_iter(named.map(|header| String::from_utf8_lossy(header.value))).join(";")
        };
        let target = head.path.unwrap_or_default().to_owned();
        let is_http_1_0 = head.version == Some(0);
        // HTTP/1.0 need not name a host. A browser always does.
        let host = Some(header("host")).filter(|host| !(is_http_1_0 && host.is_empty()));
        let host = host.unwrap_or_else(|| "localhost".to_owned());
        let delivery = match head.method {
            Some("HEAD") => Delivery::NoBody,
            _ if is_http_1_0 => Delivery::Unchunked,
            _ => Delivery::Any,
        };
        return Ok(Ok((Request { target, host, cookies: header("cookie") }, delivery)));
    }
    refuse(Status::TooLarge, "The request is too long. For a large input, use the command line.")
}
