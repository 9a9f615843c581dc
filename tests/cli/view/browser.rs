//! Headless Chromium with a mouse and a keyboard, driven through its DevTools pipe.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::support::Scratch;

const WAIT_LIMIT: Duration = Duration::from_secs(60);

/// Tries until it succeeds, and fails the test with the last error if that takes too long.
pub fn poll<T>(mut attempt: impl FnMut() -> Result<T, String>) -> T {
    let start = Instant::now();
    loop {
        match attempt() {
            Ok(value) => return value,
            Err(error) => assert!(start.elapsed() < WAIT_LIMIT, "{error}"),
        }
        std::thread::sleep(Duration::from_millis(50));
    }
}

/// An expression that is null until the page has loaded and the value of `script` is truthy.
pub fn once_loaded(script: &str) -> String {
    format!("document.readyState == 'complete' && ({script}) || null")
}

pub struct Browser {
    process: Child,
    answers: BufReader<ChildStdout>,
    session: Option<Value>,
    calls: u64,
    /// Exceptions in scripts, and breaches of the content policy.
    pub faults: Vec<String>,
}

impl Browser {
    /// `None` where Chromium is not installed.
    pub fn start(scratch: &Scratch) -> Option<Self> {
        Command::new("chromium").arg("--version").output().ok()?;
        let mut command = Command::new("sh");
        // Chromium reads commands from descriptor 3, and answers on 4.
        command.args(["-c", "exec chromium \"$@\" 3<&0 4>&1 </dev/null >/dev/null 2>&1", "sh"]);
        command.args([
            "--headless",
            "--disable-gpu",
            "--disable-quic",
            "--no-first-run",
            "--disable-sync",
        ]);
        command.args(["--disable-background-networking", "--disable-component-update"]);
        command.args(["--remote-debugging-pipe", "--window-size=1366,900"]);
        // Otherwise a click is dropped on a page that has loaded but is not yet painted.
        command.arg("--allow-pre-commit-input");
        command.arg(format!("--user-data-dir={}", scratch.path("profile").display()));
        // Chromium does not start as root with its sandbox on.
        if system::host::user_id() == Some(0) {
            command.arg("--no-sandbox");
        }
        let mut process = command
            .arg("about:blank")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let answers = BufReader::new(process.stdout.take().unwrap());
        let mut browser = Self { process, answers, session: None, calls: 0, faults: Vec::new() };
        let tab = browser.call("Target.createTarget", json!({ "url": "about:blank" }));
        let attached = browser
            .call("Target.attachToTarget", json!({ "targetId": tab["targetId"], "flatten": true }));
        browser.session = Some(attached["sessionId"].clone());
        browser.call("Runtime.enable", json!({}));
        browser.call("Log.enable", json!({}));
        Some(browser)
    }

    fn call(&mut self, method: &str, params: Value) -> Value {
        self.calls += 1;
        let mut call = json!({ "id": self.calls, "method": method, "params": params });
        if let Some(session) = &self.session {
            call["sessionId"] = session.clone();
        }
        self.process.stdin.as_mut().unwrap().write_all(format!("{call}\0").as_bytes()).unwrap();
        loop {
            let mut bytes = Vec::new();
            self.answers.read_until(0, &mut bytes).unwrap();
            bytes.pop().expect("Chromium has ended");
            let message: Value = serde_json::from_slice(&bytes).unwrap();
            if message["id"] == self.calls {
                return message["result"].clone();
            }
            if message["method"] == "Runtime.exceptionThrown"
                || message["params"]["entry"]["source"] == "security"
            {
                self.faults.push(message.to_string());
            }
        }
    }

    /// The value of a script, once the page has loaded and the value is truthy.
    pub fn wait_for(&mut self, script: &str) -> Value {
        let params = json!({ "expression": once_loaded(script), "returnByValue": true });
        poll(|| {
            let answer = self.call("Runtime.evaluate", params.clone());
            match &answer["result"]["value"] {
                Value::Null => Err(format!("{script}: {answer} {:?}", self.faults)),
                value => Ok(value.clone()),
            }
        })
    }

    pub fn wait_for_text(&mut self, selector: &str, text: &str) {
        self.wait_for(&format!(
            "document.querySelector({selector:?}).innerText.includes({text:?})"
        ));
    }

    pub fn open(&mut self, address: &str) {
        self.call("Page.navigate", json!({ "url": address }));
    }

    pub fn resize(&mut self, width_px: u32) {
        let screen =
            json!({ "width": width_px, "height": 900, "deviceScaleFactor": 1, "mobile": false });
        self.call("Emulation.setDeviceMetricsOverride", screen);
    }

    pub fn back(&mut self) {
        self.call("Runtime.evaluate", json!({ "expression": "history.back()" }));
    }

    fn mouse(&mut self, kind: &str, [x, y]: [f64; 2], button: &str) {
        self.call(
            "Input.dispatchMouseEvent",
            json!({ "type": kind, "x": x, "y": y, "button": button, "clickCount": 1 }),
        );
    }

    /// Moves the mouse to the middle of an element.
    pub fn point_at(&mut self, selector: &str) -> [f64; 2] {
        let middle = self.wait_for(&format!(
            "(found => {{ found.scrollIntoView({{ block: 'nearest' }}); const box = found.getBoundingClientRect();
                return box.width && [box.x + box.width / 2, box.y + box.height / 2] }})(document.querySelector({selector:?}))"
        ));
        let middle = serde_json::from_value(middle).unwrap();
        self.mouse("mouseMoved", middle, "none");
        middle
    }

    pub fn click(&mut self, selector: &str) {
        let middle = self.point_at(selector);
        self.mouse("mousePressed", middle, "left");
        self.mouse("mouseReleased", middle, "left");
    }

    pub fn drag(&mut self, selector: &str, by_px: f64) {
        let from = self.point_at(selector);
        let to = from.map(|at| at + by_px);
        self.mouse("mousePressed", from, "left");
        self.mouse("mouseMoved", to, "left");
        self.mouse("mouseReleased", to, "left");
    }

    pub fn press(&mut self, key: &str) {
        let text = if key == "Enter" { "\r" } else { "" };
        self.call("Input.dispatchKeyEvent", json!({ "type": "keyDown", "key": key, "text": text }));
        self.call("Input.dispatchKeyEvent", json!({ "type": "keyUp", "key": key }));
    }

    /// Types into a field, and presses Enter.
    pub fn enter(&mut self, selector: &str, text: &str) {
        self.click(selector);
        self.call("Input.insertText", json!({ "text": text }));
        self.press("Enter");
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        // Chromium ends when its pipe is closed, which waiting does.
        self.process.wait().unwrap();
    }
}
