//! The science: cleaning rules, descriptors, models and their fitting. Nothing here opens a file.

pub mod analysis;
pub mod decimals;
pub mod density;
pub mod descriptors;
pub mod fitting;
pub mod forms;
pub mod inspection;
pub mod matching;
pub mod notes;
pub mod packing;
pub mod pah;
pub mod predictor;
pub mod rules;
pub mod surface;
