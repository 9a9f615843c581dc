"""The time of `xtalrho similar` among 200,000 substances, beside RDKit's Morgan counts of the same SMILES.

    cargo build --release && pip install rdkit && python benches/similar.py

The substances are those of search.py, each with a made-up entry. Exits 1 over 5 s on two threads.
"""

import argparse
import csv
import sqlite3
import sys
import tempfile
import time
from contextlib import closing
from itertools import islice
from pathlib import Path

from rdkit import Chem, DataStructs, rdBase
from rdkit.Chem import rdFingerprintGenerator

from search import ROOT, SOLVENTS, TABLES, TARGET_S, store, xtalrho

QUERY = "Cc1c(cc(cc1N(=O)=O)N(=O)=O)N(=O)=O"
SUBSTANCES = 200_000
SAMPLE_STEP = 50
ENTRIES = """
    INSERT INTO entries (path, identifier, status, file_id, molecule_key, smiles, formula, isotope_mass_ratio,
                         block_hash, density_g_cm3)
    SELECT '', 'S' || substance_id, 'accepted', 1, molecule_key, smiles, formula, 1, substance_id, 1.5
    FROM substance_rows
"""


def fill(binary: Path, folder: str) -> None:
    smiles = [row["smiles"] for table in TABLES for row in csv.DictReader(table.read_text().splitlines())]
    store(binary, folder, list(islice((it + other for other in SOLVENTS for it in smiles), SUBSTANCES)))
    with closing(sqlite3.connect(Path(folder, "xtalrho.db"))) as database, database:
        database.execute(ENTRIES)


def measure(binary: Path, folder: str) -> float:
    smiles = [row["smiles"] for row in xtalrho(binary, folder, "query", "SELECT smiles FROM entries")]
    start = time.perf_counter()
    xtalrho(binary, folder, "similar", QUERY)
    listed = time.perf_counter()
    counts = rdFingerprintGenerator.GetMorganGenerator(radius=2).GetSparseCountFingerprint
    sample = [counts(it) for it in map(Chem.MolFromSmiles, smiles[::SAMPLE_STEP]) if it]
    DataStructs.BulkTanimotoSimilarity(counts(Chem.MolFromSmiles(QUERY)), sample)
    rdkit_s = (time.perf_counter() - listed) * SAMPLE_STEP
    print(f"{len(smiles):,} substances: similar {listed - start:.1f} s, RDKit on one thread {rdkit_s:.0f} s (sampled)")
    return listed - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, default=ROOT / "target/release/xtalrho")
    binary = parser.parse_args().bin.resolve()
    if not all(table.exists() for table in TABLES):
        sys.exit(f"{TABLES[0].parent} is absent")
    rdBase.DisableLog("rdApp.*")
    with tempfile.TemporaryDirectory() as folder:
        fill(binary, folder)
        sys.exit(measure(binary, folder) > TARGET_S)


if __name__ == "__main__":
    main()
