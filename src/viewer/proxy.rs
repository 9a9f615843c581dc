//! The address that a proxy, such as JupyterHub's, gives the viewer.

use std::fmt;
use std::str::FromStr;

use anyhow::{Context, Error, Result, ensure};

/// Stands for the port that the viewer listens on.
const PLACEHOLDER: &str = "{port}";

#[derive(Clone)]
pub struct ProxyUrl {
    is_https: bool,
    /// In lower case, with any port.
    pub host: String,
    /// It starts and ends with a slash.
    path: String,
}

impl FromStr for ProxyUrl {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        // code-server's VSCODE_PROXY_URI doubles the braces.
        let text = text.trim().replace("{{port}}", PLACEHOLDER);
        let (scheme, rest) = (text.split_once("://"))
            .filter(|(scheme, _)| ["http", "https"].contains(scheme))
            .context("it must start with https:// or http://")?;
        let (host, path) = rest.split_once('/').unwrap_or((rest, ""));
        let is_made_of = |part: &str, signs: &str| {
            part.replace(PLACEHOLDER, "")
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || signs.contains(c))
        };
        ensure!(
            !host.is_empty() && is_made_of(host, "-._:[]") && is_made_of(path, "/-._~%@:+=,"),
            "it must be a host and a path alone, such as https://hub.example.org/user/ada/proxy/{PLACEHOLDER}/"
        );
        let path = format!("/{path}").trim_end_matches('/').to_owned() + "/";
        Ok(Self { is_https: scheme == "https", host: host.to_ascii_lowercase(), path })
    }
}

impl ProxyUrl {
    /// Whether it leads to the viewer on whichever port that takes.
    pub fn fits_any_port(&self) -> bool {
        self.to_string().contains(PLACEHOLDER)
    }

    pub fn with_port(&self, port: u16) -> Self {
        let [host, path] =
            [&self.host, &self.path].map(|part| part.replace(PLACEHOLDER, &port.to_string()));
        Self { host, path, is_https: self.is_https }
    }

    /// The port at the end of the path, as in `/proxy/8700/`.
    pub fn target_port(&self) -> Option<u16> {
        self.path.rsplit('/').nth(1)?.parse().ok()
    }

    /// The machine in Open OnDemand's `/node/HOST/PORT/` or `/rnode/HOST/PORT/`, which it sends as the Host.
    pub fn target_node(&self) -> Option<&str> {
        let mut segments = self.path.rsplit('/').skip(2);
        segments.next().filter(|_| matches!(segments.next(), Some("node" | "rnode")))
    }

    /// They keep a cookie from the other servers behind the proxy, and off unencrypted connections.
    pub fn cookie_attributes(&self) -> String {
        format!("; Path={}{}", self.path, if self.is_https { "; Secure" } else { "" })
    }
}

impl fmt::Display for ProxyUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}://{}{}", if self.is_https { "https" } else { "http" }, self.host, self.path)
    }
}
