//! What the viewer makes of a request before it turns to a page.
#![allow(dead_code)]

#[path = "../../src/viewer/address.rs"]
mod address;
#[path = "../../src/viewer/guard.rs"]
mod guard;
#[path = "../../src/viewer/http.rs"]
mod http;
#[path = "../../src/viewer/proxy.rs"]
mod proxy;

use std::sync::LazyLock;

use address::Address;
use guard::Guard;
use http::{Request, Status};

#[derive(Debug, thiserror::Error)]
#[error("{1}")]
struct Unanswerable(Status, String);

static GUARD: LazyLock<Guard> = LazyLock::new(|| {
    Guard::new(Some("https://lab.example/rnode/c1/8642/".parse().unwrap())).unwrap()
});

/// Reads three lines as the address, the host and the cookies.
pub fn read(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let mut lines = text.lines();
    let [target, host, cookies] = [(); 3].map(|()| lines.next().unwrap_or("").to_owned());
    let request = Request { target, host, cookies };
    let mut address = Address::parse(&request.target);
    assert!(GUARD.admit(&request, &mut address).is_err());
    drop((address.id(), address.number::<usize>("page")));
    // A link to the next page must ask what this one did.
    let next = address.with("page", 2);
    let followed = Address::parse(&next.to_string());
    assert_eq!((followed.path(), followed.get("q")), (address.path(), address.get("q")));
    assert_eq!(followed.to_string(), next.to_string());
}
