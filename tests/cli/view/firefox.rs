//! Headless Firefox, driven through Marionette, which carries the commands of WebDriver over a socket.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

use super::browser::{once_loaded, poll};
use crate::support::Scratch;

/// With port 0, Firefox takes a free one and writes it into its profile. With no DNS it calls nobody.
const PREFERENCES: &str =
    "user_pref('marionette.port', 0);\nuser_pref('network.dns.disabled', true);\n";

pub struct Firefox {
    socket: BufReader<TcpStream>,
    _process: KilledOnDrop,
}

struct KilledOnDrop(Child);

impl Drop for KilledOnDrop {
    fn drop(&mut self) {
        self.0.kill().unwrap();
        self.0.wait().unwrap();
    }
}

impl Firefox {
    pub fn start(scratch: &Scratch) -> Self {
        let profile = scratch.path("profile");
        fs::create_dir(&profile).unwrap();
        fs::write(profile.join("user.js"), PREFERENCES).unwrap();
        let mut command = Command::new("firefox-esr");
        command.args(["--headless", "--marionette", "--no-remote", "--profile"]).arg(&profile);
        command.env("HOME", &profile).stdout(Stdio::null()).stderr(Stdio::null());
        let _process = KilledOnDrop(command.spawn().expect("firefox-esr is on PATH"));
        let port = poll(|| {
            let text = fs::read_to_string(profile.join("MarionetteActivePort")).unwrap_or_default();
            text.trim().parse::<u16>().map_err(|_| "Firefox has opened no port".to_owned())
        });
        let socket = BufReader::new(TcpStream::connect(("127.0.0.1", port)).unwrap());
        let mut firefox = Self { socket, _process };
        assert_eq!(firefox.receive()["marionetteProtocol"], 3);
        firefox.call("NewSession", json!({}));
        firefox
    }

    /// A message is its length, a colon and its JSON.
    fn receive(&mut self) -> Value {
        let mut length = Vec::new();
        self.socket.read_until(b':', &mut length).unwrap();
        length.pop().expect("Firefox has ended");
        let mut message = vec![0; String::from_utf8(length).unwrap().parse().unwrap()];
        self.socket.read_exact(&mut message).unwrap();
        serde_json::from_slice(&message).unwrap()
    }

    fn call(&mut self, command: &str, params: Value) -> Value {
        let message = json!([0, 1, format!("WebDriver:{command}"), params]).to_string();
        self.socket.get_mut().write_all(format!("{}:{message}", message.len()).as_bytes()).unwrap();
        let [_, _, error, result]: [Value; 4] = serde_json::from_value(self.receive()).unwrap();
        assert!(error.is_null(), "{message}: {error}");
        result["value"].clone()
    }

    pub fn open(&mut self, address: &str) {
        self.call("Navigate", json!({ "url": address }));
    }

    /// The value of a script, once the page has loaded and the value is truthy.
    pub fn wait_for(&mut self, script: &str) -> Value {
        let params = json!({ "script": format!("return {}", once_loaded(script)), "args": [] });
        poll(|| match self.call("ExecuteScript", params.clone()) {
            Value::Null => Err(script.to_owned()),
            value => Ok(value),
        })
    }

    /// An element, scrolled into view, as the origin of an action.
    pub fn element(&mut self, selector: &str) -> Value {
        self.wait_for(&format!(
            "(found => (found?.scrollIntoView({{ block: 'center' }}), found))(document.querySelector({selector:?}))"
        ))
    }

    pub fn click(&mut self, selector: &str) {
        let element = self.element(selector);
        self.call("ElementClick", json!({ "id": element.as_object().unwrap().values().next() }));
    }

    /// Performs the actions of several input sources, side by side.
    pub fn perform(&mut self, sources: &[Value]) {
        self.call("PerformActions", json!({ "actions": sources }));
        self.call("ReleaseActions", json!({}));
    }
}
