//! The 3D view in Firefox, by where it paints.

use serde_json::{Value, json};

use super::firefox::Firefox;
use super::{Server, entry_id, project};

/// The first and the last column of the canvas that are painted.
const PAINTED: &str = "(canvas => {
    const { data, width } = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
    let [left, right] = [width, 0];
    for (let pixel = 0; 4 * pixel < data.length; pixel++) {
        if (data[4 * pixel + 3]) [left, right] = [Math.min(left, pixel % width), Math.max(right, pixel % width)];
    }
    return { left, right, width: right - left };
})(document.querySelector('canvas'))";

const PICTURE: &str = "document.querySelector('canvas').toDataURL()";

/// WebDriver's codes for these keys.
const SHIFT: &str = "\u{e008}";
const RIGHT_ARROW: &str = "\u{e014}";

/// A pointer that is pressed and moved between two distances to the right of an element's middle.
fn drag(kind: &str, origin: &Value, button: u8, [from_px, to_px]: [i32; 2]) -> Value {
    json!({
        "type": "pointer", "id": format!("{kind} {from_px}"), "parameters": { "pointerType": kind },
        "actions": [
            { "type": "pointerMove", "origin": origin, "x": from_px, "y": 0 },
            { "type": "pointerDown", "button": button },
            { "type": "pointerMove", "origin": origin, "x": to_px, "y": 0 },
            { "type": "pointerUp", "button": button },
        ],
    })
}

/// Keys that are pressed one after another, and held.
fn keys(keys: &[&str]) -> Value {
    let actions = Vec::from_iter(keys.iter().map(|key| json!({ "type": "keyDown", "value": key })));
    json!({ "type": "key", "id": "keyboard", "actions": actions })
}

#[test]
#[ignore = "needs Firefox"]
fn the_view_turns_zooms_moves_and_resets_in_firefox() {
    let scratch = project();
    let server = Server::start(&scratch);
    let mut firefox = Firefox::start(&scratch);
    firefox.open(
        &server.address.replace("/?", &format!("/entry?id={}&", entry_id(&scratch, "DEMOUREA"))),
    );
    firefox.element("#scene canvas:not([hidden])");
    firefox.click("[name=cell]");
    let (still, first) = (firefox.wait_for(PICTURE), firefox.wait_for(PAINTED));
    let (left, width) = (&first["left"], &first["width"]);
    assert!(width.as_i64() > Some(100), "{first}");
    let larger = format!("{PAINTED}.width > 1.15 * {width}");
    let smaller = format!("{PAINTED}.width < 0.85 * {width}");
    let moved = |by_px: u8| {
        format!(
            "Math.abs({PAINTED}.left - {left} - {by_px}) < 2 && Math.abs({PAINTED}.width - {width}) < 2"
        )
    };
    let turned = format!("{PICTURE} != {still} && {PAINTED}.width < {width}");

    let canvas = firefox.element("canvas");
    let wheel = json!({ "type": "wheel", "id": "wheel", "actions": [
        { "type": "scroll", "origin": canvas, "x": 0, "y": 0, "deltaX": 0, "deltaY": -100 },
    ] });
    let fingers =
        |first_px, second_px| [first_px, second_px].map(|px| drag("touch", &canvas, 0, px));
    for (sources, outcome) in [
        (&[drag("mouse", &canvas, 0, [0, 80])][..], &turned),
        (&[drag("mouse", &canvas, 2, [0, 40])], &moved(40)),
        (&[wheel], &larger),
        (&fingers([-60, -30], [60, 30]), &smaller),
        (&fingers([-60, -30], [60, 90]), &moved(30)),
        (&[keys(&[RIGHT_ARROW])], &turned),
        (&[keys(&[SHIFT, RIGHT_ARROW])], &moved(24)),
        (&[keys(&["-"])], &smaller),
    ] {
        firefox.wait_for("document.querySelector('canvas').focus() ?? true");
        firefox.perform(sources);
        firefox.wait_for(outcome);
        firefox.click("#scene button[value='0']");
        firefox.wait_for(&format!("{PICTURE} == {still}"));
    }
    firefox.click("[aria-label='Zoom in']");
    firefox.wait_for(&larger);
}
