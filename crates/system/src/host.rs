//! The machine, and the user that xtalrho runs as.

/// An operating system, as far as it decides which other programs there can be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum System {
    Linux,
    Windows,
    /// macOS, or another Unix.
    OtherUnix,
}

/// The one that this program was built for.
pub const SYSTEM: System = cfg_select! {
    target_os = "linux" => System::Linux,
    windows => System::Windows,
    _ => System::OtherUnix,
};

/// The name of this machine.
pub fn host_name() -> String {
    gethostname::gethostname().to_string_lossy().into_owned()
}

/// The number of this process's user, where users have numbers.
pub fn user_id() -> Option<u32> {
    cfg_select! {
        unix => Some(nix::unistd::getuid().as_raw()),
        _ => None,
    }
}
