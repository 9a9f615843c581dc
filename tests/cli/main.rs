//! Tests that run the real binary in a scratch folder, with a module for each topic.
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod agreement;
mod candidates;
mod copies;
mod crystal_files;
mod damaged;
mod dft;
mod dft_candidates;
mod dft_faults;
mod dft_real;
mod dft_slurm;
mod dft_support;
mod faults;
mod fit;
mod forms;
mod formulas;
mod inputs;
mod inspect;
mod limits;
mod manual;
mod packing;
mod pah;
mod pictures;
mod predict;
mod project;
mod provenance;
mod qc;
mod released;
mod report;
mod resume;
mod run;
mod schedule;
mod search;
mod sheets;
mod shelx;
mod similar;
mod stages;
mod stand_ins;
mod stopping;
mod support;
mod surface;
mod view;
#[cfg(windows)]
mod windows;
