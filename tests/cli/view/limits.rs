//! The largest requests, under the cap on memory of the other limits.

use super::{Server, project};
use crate::limits::capped_command;

#[test]
fn a_request_past_a_limit_gets_its_cause_and_the_viewer_goes_on() {
    let scratch = project();
    let server = Server::of(capped_command(&scratch, &["view", "--port", "0"]));
    let chain = |atoms: usize| "C".repeat(atoms);
    let mixture = Vec::from_iter((1..14).map(chain)).join(".");
    for (target, cause) in [
        (format!("/predict?smiles={}", chain(20_001)), "20000"),
        (format!("/predict?smiles=C{}", ".O".repeat(9000)), "5000"),
        (format!("/predict?smiles={}", chain(1001)), "limit is 1000"),
        (format!("/drawing.svg?smiles={}", chain(251)), "251 atoms"),
        (format!("/drawing.svg?smiles={}", "C1CC1".repeat(41)), "40 rings"),
        (format!("/drawing.svg?smiles={mixture}"), "12 components"),
        (format!("/drawing.svg?smiles={}C{}", "C(".repeat(6000), ")".repeat(6000)), "No drawing"),
    ] {
        let page = server.get(&target).body;
        assert!(page.contains(cause), "{target:.40}: {page}");
    }
    assert!(!server.page(&format!("/entries?q={}", chain(30_000))).contains("DEMOUREA"));
    assert_eq!(server.get(&format!("/entries?q={}", chain(33_000))).status, 431);
    let crowded =
        server.request("/").replace("Cookie", &format!("{}Cookie", "A: b\r\n".repeat(128)));
    assert_eq!(server.send(&crowded).status, 400);
    assert!(server.page("/entries?q=urea").contains("DEMOUREA"));
}
