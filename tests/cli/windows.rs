//! What only Windows does.

mod arguments;
pub mod ctrl_c;
mod files;
mod programs;
