//! The packing and the hydrogen bonds of entries.

use anyhow::Result;
use models::notes::joined;
use models::packing::{LabelledBond, PackingSummary, Refusal};

use super::{Columns, Store, columns, from_row};

pub(super) const PACKING: &str = "
    SELECT entry_id, packing_coefficient, void_percent, largest_void_a3, void_dimensions, donors_without_acceptor, note
    FROM packing_rows";

pub(super) const HYDROGEN_BONDS: &str = "
    SELECT entry_id, donor, hydrogen, acceptor, symmetry, distance_a, angle_deg, intramolecular, hydrogen_distance_a
    FROM hydrogen_bond_rows";

/// The entries that could have a row, and have none.
const UNANALYSED: &str =
    "cell_volume_a3 NOT NULL AND entry_id NOT IN (SELECT entry_id FROM packing_rows)";

/// An accepted entry with its packing and its descriptors.
pub struct PackedEntry {
    pub identifier: String,
    pub packing_coefficient: f64,
    pub eta: f64,
    pub h_b: f64,
    /// Whether it was measured at room temperature.
    pub is_ambient: bool,
}

impl Store {
    pub(super) fn insert_packing(
        &self,
        entry_id: i64,
        packing: &Result<PackingSummary, Refusal>,
    ) -> Result<()> {
        let found = match packing {
            Ok(found) => found,
            Err(refusal) => {
                let note = refusal.to_string();
                return self.insert("FAIL", "packing_rows", &columns! { entry_id, note }).map(drop);
            }
        };
        let dimensions = found.voids.iter().map(|void| void.extent.dimensions());
        self.insert(
            "FAIL",
            "packing_rows",
            &columns! {
                entry_id,
                packing_coefficient: rounded(found.packing_coefficient, 3),
                void_percent: rounded(found.void_percent, 1),
                largest_void_a3: found.voids.first().map_or(0.0, |void| void.volume_a3.round()),
                void_dimensions: dimensions.max().unwrap_or(0),
                donors_without_acceptor: found.donors_without_acceptor.map(|count| count as i64),
                note: joined(&found.notes),
            },
        )?;
        for (number, bond) in (0_i64..).zip(&found.hydrogen_bonds) {
            let LabelledBond { donor, hydrogen, acceptor, symmetry, intramolecular, .. } = bond;
            self.insert(
                "FAIL",
                "hydrogen_bond_rows",
                &columns! {
                    entry_id, number, donor, hydrogen, acceptor, symmetry, intramolecular,
                    distance_a: rounded(bond.distance_a, 3),
                    angle_deg: rounded(bond.angle_deg, 1),
                    hydrogen_distance_a: rounded(bond.hydrogen_distance_a, 3),
                },
            )?;
        }
        Ok(())
    }

    /// Makes the next scan read the entries again whose packing has not been analysed.
    pub fn outdate_unanalysed_packings(&self) -> Result<()> {
        self.outdate_where(UNANALYSED, [])
    }

    /// Removes the packing of every entry.
    pub fn clear_packings(&self) -> Result<()> {
        self.write("DELETE FROM packing_rows", [])?;
        self.write("DELETE FROM hydrogen_bond_rows", [])
    }

    /// How many entries have their packing analysed, how many are past its limits, and how many are neither.
    pub fn packing_counts(&self) -> Result<(i64, i64, i64)> {
        let sql = format!(
            "SELECT count(packing_coefficient), count(*) - count(packing_coefficient),
                    (SELECT count(*) FROM entries WHERE {UNANALYSED})
             FROM packing_rows"
        );
        self.row(&sql, [])
    }

    pub fn packing_columns(&self, entry_id: i64) -> Result<Columns> {
        let mut columns = self.columns("SELECT * FROM packing WHERE entry_id = ?1", entry_id)?;
        columns.retain(|column| column.0 != "entry_id");
        Ok(columns)
    }

    pub fn hydrogen_bonds(&self, entry_id: i64) -> Result<Vec<LabelledBond>> {
        let sql = "SELECT * FROM hydrogen_bond_rows WHERE entry_id = ?1 ORDER BY number";
        let bond = from_row! { row => LabelledBond {
            donor, hydrogen, acceptor, symmetry, distance_a, hydrogen_distance_a, angle_deg, intramolecular,
        } };
        self.rows(sql, [entry_id], bond)
    }

    /// The accepted entries that have both a packing coefficient and descriptors.
    pub fn packed_entries(&self) -> Result<Vec<PackedEntry>> {
        let sql = "SELECT identifier, packing_coefficient, eta, h_b, ambient IS 1 AS is_ambient
                   FROM packing_rows CROSS JOIN entries USING (entry_id) CROSS JOIN descriptors USING (entry_id)
                   WHERE +status = 'accepted' AND packing_coefficient NOT NULL ORDER BY 1, 2";
        let entry = from_row! { row => PackedEntry { identifier, packing_coefficient, eta, h_b, is_ambient } };
        self.rows(sql, [], entry)
    }
}

/// To the digits that mean something.
fn rounded(value: f64, decimals: i32) -> f64 {
    let scale = 10_f64.powi(decimals);
    (value * scale).round() / scale
}
