//! The SQL files of this folder. They are a crate because a package cannot hold files from outside its own folder.

/// Every migration, in order. A released one is never edited.
pub const MIGRATIONS: &[&str] = &[
    include_str!("0001_pipeline.sql"),
    include_str!("0002_dft_jobs.sql"),
    include_str!("0003_electronic_properties.sql"),
    include_str!("0004_substances.sql"),
    include_str!("0005_candidates.sql"),
    include_str!("0006_aromatics.sql"),
    include_str!("0007_project.sql"),
    include_str!("0008_results_as_rows.sql"),
    include_str!("0009_formula_densities.sql"),
    include_str!("0010_packing.sql"),
    include_str!("0011_forms.sql"),
    include_str!("0012_space_groups.sql"),
    include_str!("0013_common_names.sql"),
    include_str!("0014_given_smiles.sql"),
];
