//! `xtalrho view`

use std::io::{self, ErrorKind, Write};
use std::net::{IpAddr, Ipv4Addr, TcpListener};

use anyhow::{Context as _, Result};

use super::Context;
use crate::terminal::message;
use crate::viewer::{ProxyUrl, Viewer};

/// The same from day to day, so that bookmarks and tunnels last.
const USUAL_PORT: u16 = 8642;

/// Browse the database in a web browser, with its molecules drawn
///
/// Prints the address to open, and serves until Ctrl-C. It only reads, and by default listens only on this machine.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  xtalrho view\n  ssh -t -L 8700:127.0.0.1:8700 cluster xtalrho view --db project/xtalrho.db --port 8700\n  xtalrho view --url \"https://hub.example.org/user/ada/proxy/{port}/\""
)]
pub struct Args {
    /// The port to listen on; 0 takes any free one [default: 8642, or a free one if that is taken]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// The viewer's address behind a proxy, such as JupyterHub's; {port} in it stands for the port
    #[arg(long, value_name = "URL")]
    url: Option<ProxyUrl>,
    /// Listen on this IP address, or on all with 0.0.0.0, for a proxy on another machine [default: 127.0.0.1]
    #[arg(long, value_name = "IP", requires = "url")]
    listen: Option<IpAddr>,
}

pub fn run(Args { port, url, listen }: Args, context: &Context) -> Result<()> {
    let ip = listen.unwrap_or(Ipv4Addr::LOCALHOST.into());
    // An address with a fixed port would take the token to whoever has that port.
    let may_move = port.is_none() && url.as_ref().is_none_or(ProxyUrl::fits_any_port);
    let wanted = port.or_else(|| url.as_ref()?.target_port()).unwrap_or(USUAL_PORT);
    // Windows denies the ports that it keeps for Hyper-V and WSL.
    let taken = [ErrorKind::AddrInUse, ErrorKind::PermissionDenied];
    let listener = match TcpListener::bind((ip, wanted)) {
        Err(error) if may_move && taken.contains(&error.kind()) => TcpListener::bind((ip, 0)),
        bound => bound,
    }
    .with_context(|| {
        let option = if port.is_none() && url.is_some() { "--url" } else { "--port" };
        format!("cannot listen on port {wanted} of {ip}; choose another with {option}")
    })?;
    let port = listener.local_addr()?.port();
    let viewer = Viewer::open(&context.config, url.as_ref().map(|url| url.with_port(port)))?;
    message(
        "Open this address in a browser; whoever has it can read the database. Ctrl-C stops the viewer.",
    );
    if url.is_none() {
        message(format!(
            "From another computer, first run there: ssh -N -L {port}:127.0.0.1:{port} THIS-MACHINE\n\
             Behind JupyterHub, Open OnDemand or code-server, start it with --url."
        ));
    } else if !ip.is_loopback() {
        log::warn!(
            "other machines can reach port {port}, and the pages and the token travel to the proxy unencrypted"
        );
    }
    writeln!(io::stdout(), "{}", viewer.entrance(port))?;
    viewer.serve(&listener);
    Ok(())
}
