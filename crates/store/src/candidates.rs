//! Candidates, and the files that they come from.

use std::collections::BTreeMap;

use anyhow::Result;
use chem::molecule::Conformer;
use models::predictor::Density;

use super::{Store, SubstanceRow, columns, conformers};

/// One row of a file of molecules, or one SMILES that was typed.
pub struct Candidate {
    /// The name in the file, or else the SMILES.
    pub name: String,
    /// The substance, or why the row has none. A row that gives only a formula needs no cause.
    pub substance: Result<CandidateSubstance, Option<String>>,
    /// The SMILES of its row, if that is no substance or has isotopes.
    pub given_smiles: Option<String>,
    /// The formula and Hofmann's estimate, of a row that has no substance.
    pub by_formula: Option<(String, Density)>,
    /// What the user should know of how it was read.
    pub note: Option<String>,
    /// Whether its positions are a crystal's.
    pub is_crystal: bool,
}

/// What a note on the candidates of one molecule is about.
#[derive(Clone, Copy)]
pub enum NoteTopic {
    /// Why no 3D structure was found. It is a problem for as long as there is no DFT result.
    Conformer,
    /// Which isomer was computed.
    Isomer,
    /// That its DFT result has no eta.
    Shape,
}

impl NoteTopic {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Conformer => "conformer",
            Self::Isomer => "isomer",
            Self::Shape => "shape",
        }
    }
}

/// The substance of a candidate, as that candidate gives it.
pub struct CandidateSubstance {
    /// What it shares with its mirror image and its isotopologues.
    pub row: SubstanceRow,
    /// With its own hand.
    pub smiles: String,
    /// The same for all its stereoisomers, if it is one molecule.
    pub graph_key: Option<String>,
    /// Its mass over that at natural abundance.
    pub isotope_mass_ratio: f64,
    /// Where the input places its atoms.
    pub conformer: Option<Conformer>,
}

impl Store {
    /// Each file of candidates, with its stamp when it was read.
    pub fn candidate_files(&self) -> Result<Vec<(String, Option<String>)>> {
        self.tuples("SELECT path, stamp FROM candidate_files", [])
    }

    /// The sheet of a workbook that was last read, and the one to try next.
    pub fn candidate_sheets(&self, path: &str) -> Result<(Option<String>, Option<String>)> {
        let sql = "SELECT sheet, next_sheet FROM candidate_files WHERE path = ?1";
        self.row(sql, [path])
    }

    /// Names the sheet to try next, or goes back to the one that was last read.
    pub fn set_next_sheet(&self, path: &str, sheet: Option<&str>) -> Result<()> {
        self.write("UPDATE candidate_files SET next_sheet = ?2 WHERE path = ?1", (path, sheet))
    }

    /// Drops the candidates of a file that is away, and has it read when it is back.
    pub fn drop_candidates(&self, path: &str) -> Result<()> {
        self.execute("DELETE FROM candidate_rows WHERE path = ?1", [path])?;
        self.restamp_candidate_file(path, "")
    }

    /// Records the stamp of a file of candidates, and leaves them as they are.
    pub fn restamp_candidate_file(&self, path: &str, stamp: &str) -> Result<()> {
        self.write("UPDATE candidate_files SET stamp = ?2 WHERE path = ?1", [path, stamp])
    }

    /// Makes these the candidates of a file.
    pub fn replace_candidates(
        &self,
        path: &str,
        sheet: Option<&str>,
        stamp: &str,
        candidates: &[Candidate],
    ) -> Result<()> {
        let sql = "SELECT coalesce(max(candidate_id), 0) FROM candidate_rows";
        let last_old: i64 = self.value(sql, [])?;
        // The new rows come first, so that a substance in both keeps its predictions.
        candidates.iter().try_for_each(|candidate| self.insert_candidate(Some(path), candidate))?;
        let sql = "DELETE FROM candidate_rows WHERE path = ?1 AND candidate_id <= ?2";
        self.write(sql, (path, last_old))?;
        let sql =
            "UPDATE candidate_files SET sheet = ?2, next_sheet = NULL, stamp = ?3 WHERE path = ?1";
        self.write(sql, (path, sheet, stamp))
    }

    /// Adds a candidate of a file, or one that was typed.
    pub fn insert_candidate(&self, path: Option<&str>, candidate: &Candidate) -> Result<()> {
        let known = candidate.substance.as_ref().ok();
        known.map(|known| self.put_substance(&known.row)).transpose()?;
        let (atoms, bonds) =
            known.and_then(|known| known.conformer.as_ref()).map(conformers::pack).unzip();
        let Candidate { name, note, is_crystal, given_smiles, .. } = candidate;
        let (bare_formula, density) = candidate.by_formula.clone().unzip();
        let [formula_low_g_cm3, formula_high_g_cm3] =
            [0, 1].map(|end| Some(density.as_ref()?.interval_g_cm3?[end]));
        let columns = columns! {
            path, name, note, atoms, bonds, is_crystal, given_smiles, bare_formula, formula_low_g_cm3, formula_high_g_cm3,
            formula_g_cm3: density.as_ref().map(|density| density.g_cm3),
            molecule_key: known.map(|known| &known.row.key),
            smiles: known.map(|known| &known.smiles),
            isotope_mass_ratio: known.map(|known| known.isotope_mass_ratio),
            problem: candidate.substance.as_ref().err().and_then(Option::as_ref),
            graph_key: known.and_then(|known| known.graph_key.as_ref()),
        };
        self.insert("FAIL", "candidate_rows", &columns).map(drop)
    }

    /// The candidates of the same substance, in the same hand and with the same mass.
    pub fn candidates_like(&self, candidate: &Candidate) -> Result<Vec<i64>> {
        let Ok(known) = &candidate.substance else { return Ok(Vec::new()) };
        let sql = "SELECT candidate_id FROM candidate_rows
                   WHERE molecule_key = ?1 AND smiles = ?2 AND abs(isotope_mass_ratio - ?3) < 1e-9 ORDER BY 1";
        self.values(sql, (&known.row.key, &known.smiles, known.isotope_mass_ratio))
    }

    /// The candidates with this name or molecule key.
    pub fn candidates_named(&self, name: &str, does_case_matter: bool) -> Result<Vec<i64>> {
        let sql = "SELECT candidate_id FROM candidate_rows
                   WHERE (name = ?1 AND (name = ?1 COLLATE BINARY OR NOT ?2)) OR molecule_key = ?1 ORDER BY 1";
        self.values(sql, (name, does_case_matter))
    }

    /// Drops a candidate if it was typed, and says whether it was.
    pub fn forget_typed_candidate(&self, candidate_id: i64) -> Result<bool> {
        let sql = "DELETE FROM candidate_rows WHERE candidate_id = ?1 AND path IS NULL";
        Ok(self.execute(sql, [candidate_id])? > 0)
    }

    /// Makes these the notes on a topic, by molecule key, writing nothing if they already are.
    pub fn replace_candidate_notes(
        &self,
        topic: NoteTopic,
        notes: &BTreeMap<String, String>,
    ) -> Result<()> {
        let (topic, sql) =
            (topic.name(), "SELECT molecule_key, note FROM candidate_notes WHERE topic = ?1");
        if self.tuples::<_, BTreeMap<String, String>>(sql, [topic])? == *notes {
            return Ok(());
        }
        self.transaction(|| {
            self.execute("DELETE FROM candidate_notes WHERE topic = ?1", [topic])?;
            notes.iter().try_for_each(|(molecule_key, note)| {
                self.insert("FAIL", "candidate_notes", &columns! { molecule_key, topic, note })
                    .map(drop)
            })
        })
    }

    /// How many candidates there are, and how many of them have a problem.
    pub fn candidate_counts(&self) -> Result<(i64, i64)> {
        let sql = "SELECT count(*), count(problem) FROM candidates";
        self.row(sql, [])
    }
}
