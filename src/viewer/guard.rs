//! Access control: a request must name this machine or the user's proxy as its host, and have the token.

use anyhow::{Result, anyhow};

use super::address::Address;
use super::http::Request;
use super::proxy::ProxyUrl;

/// A page elsewhere can point its own name at 127.0.0.1, but it can't send one of these as the Host.
const OWN_NAMES: [&str; 3] = ["127.0.0.1", "localhost", "[::1]"];

const TOKEN_FIELD: &str = "token";
/// Jupyter takes `token` for its own.
const TOKEN_FIELD_BEHIND_PROXY: &str = "xtalrho_token";

pub struct Guard {
    token: String,
    proxy: Option<ProxyUrl>,
}

impl Guard {
    pub fn new(proxy: Option<ProxyUrl>) -> Result<Self> {
        let mut bytes = [0; 16];
        getrandom::fill(&mut bytes).map_err(|error| anyhow!("cannot make a token: {error}"))?;
        Ok(Self { token: format!("{:032x}", u128::from_le_bytes(bytes)), proxy })
    }

    /// The address that lets a browser in, for a viewer that listens on this port.
    pub fn entrance(&self, port: u16) -> String {
        match &self.proxy {
            Some(proxy) => format!("{proxy}?{TOKEN_FIELD_BEHIND_PROXY}={}", self.token),
            None => format!("http://127.0.0.1:{port}/?{TOKEN_FIELD}={}", self.token),
        }
    }

    /// The cookie to set, if the token came in the address; or the message of a refusal.
    /// Every token is taken out of the address, Jupyter's too, so that no link repeats one.
    pub fn admit(
        &self,
        request: &Request,
        address: &mut Address,
    ) -> Result<Option<String>, String> {
        let host = request.host.to_ascii_lowercase();
        let proxy = self.proxy.as_ref().filter(|proxy| is_host_of(proxy, &host));
        let (name, port) = name_and_port(&host);
        if proxy.is_none() && !OWN_NAMES.contains(&name) {
            return Err(format!(
                "The viewer does not answer as '{host}'. Behind a proxy, start it with --url and the address that the \
                 proxy gives it. Otherwise, use an SSH tunnel."
            ));
        }
        // Cookies know no ports. The port that the browser sees keeps two viewers apart, through tunnels too.
        let prefix = format!("xtalrho_{port}=");
        let mut kept =
            request.cookies.split(';').filter_map(|cookie| cookie.trim().strip_prefix(&prefix));
        let given = [TOKEN_FIELD, TOKEN_FIELD_BEHIND_PROXY].map(|name| address.take(name));
        if given.iter().flatten().any(|token| self.is_token(token)) {
            // Without a Path, a browser keeps the cookie to the folder of the page, whatever prefix it sees.
            let scope = proxy.map(ProxyUrl::cookie_attributes).unwrap_or_default();
            Ok(Some(format!("{prefix}{}{scope}; HttpOnly; SameSite=Lax", self.token)))
        } else if kept.any(|token| self.is_token(token)) {
            Ok(None)
        } else {
            Err("Open the whole address that `xtalrho view` printed, with its token, which is new at every start. \
                 After that, this page and your bookmarks will work.".to_owned())
        }
    }

    /// Hashes are compared in constant time.
    fn is_token(&self, text: &str) -> bool {
        blake3::hash(text.as_bytes()) == blake3::hash(self.token.as_bytes())
    }
}

/// Whether a request with this Host came through the proxy. On this machine, only the port tells.
fn is_host_of(proxy: &ProxyUrl, host: &str) -> bool {
    let name = name_and_port(host).0;
    if OWN_NAMES.contains(&name) {
        return host == proxy.host;
    }
    name == name_and_port(&proxy.host).0
        || proxy.target_node().is_some_and(|node| node.eq_ignore_ascii_case(name))
}

/// Any port will do, since a tunnel has its own.
fn name_and_port(host: &str) -> (&str, u16) {
    let split = host.rsplit_once(':').and_then(|(name, port)| Some((name, port.parse().ok()?)));
    split.unwrap_or((host, 80))
}
