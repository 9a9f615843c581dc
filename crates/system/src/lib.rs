//! Files, paths, locks, signals and child processes: the one place that knows the operating system.
//!
//! Where Unix and Windows differ, a module has a file for each, with the same functions.

pub mod environment;
pub mod files;
pub mod host;
pub mod lock;
pub mod paths;
pub mod process;
pub mod signals;
pub mod state;
pub mod walk;
