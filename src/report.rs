//! Self-contained HTML pages, which hold no script and fetch nothing, and their plots as files.

pub mod densities;
pub mod figures;
mod forms;
mod page;
pub mod pah;
pub mod scores;

pub use page::Page;
