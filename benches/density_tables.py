"""The reference crystal densities as one table, for the benchmarks of the graph model.

    python benches/density_tables.py OUT.csv

writes the table that the built-in model is fitted on. xtalrho itself reads the metal salts from their CIFs.
This then rebuilds the model:

    xtalrho fit OUT.csv --model graph --afresh --test-share 0 --seed 1 --force \\
        --out crates/models/src/density/graph/builtin.model
"""

import csv
import io
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BINARY = ROOT / "target/release/xtalrho"
DATA = ROOT.parent / "shared/data"
COLUMNS = ("name", "smiles", "density_g_cm3", "temperature_k", "fold")
METAL_IONS = {"[Li+]", "[Na+]", "[K+]", "[Rb+]", "[Cs+]", "[Mg+2]", "[Ca+2]", "[Sr+2]", "[Ba+2]"}

Row = dict[str, str]


def parse(text: str) -> list[Row]:
    return list(csv.DictReader(io.StringIO(text)))


def read(table: str) -> list[Row]:
    """The rows of one table, under names that no other row has."""
    path = DATA / f"{table}.csv"
    if not path.exists():
        sys.exit(f"{path} is absent")
    rows = parse(path.read_text())
    return [{"temperature_k": "298"} | row | {"table": table, "name": f"{table}-{i}"} for i, row in enumerate(rows)]


def read_both() -> list[Row]:
    return read("densities") + read("organics")


def read_metal_salts() -> list[Row]:
    """Those that the organic scope accepts, of all the reference CIFs."""
    with tempfile.TemporaryDirectory() as folder:
        command = [str(BINARY), "run", str(DATA / "metal_salts"), str(DATA / "crystals"), "--scope", "organic"]
        subprocess.run(command, cwd=folder, capture_output=True, check=False)
        entries = xtalrho(Path(folder), "export")
    salts = [entry for entry in entries if METAL_IONS & set(entry["smiles"].split(".")) and entry["temperature_k"]]
    return [salt | {"name": salt["identifier"], "density_g_cm3": salt["measured_g_cm3"]} for salt in salts]


def write(path: Path, rows: Iterable[Row]) -> Path:
    with open(path, "w", newline="") as file:
        writer = csv.DictWriter(file, COLUMNS, extrasaction="ignore")
        writer.writeheader()
        writer.writerows(rows)
    return path


def xtalrho(folder: Path, *args: object) -> list[Row]:
    """The rows that a command prints. Exit code 1 only says that some row has a problem."""
    command = [str(BINARY), *map(str, args), "--format", "csv"]
    done = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, text=True, check=False)
    return parse(done.stdout) or sys.exit(f"{' '.join(command)} failed")


def error_percent(row: Row, found: Row) -> float:
    return 100 * (float(found["density_g_cm3"]) / float(row["density_g_cm3"]) - 1)


def is_covered(row: Row, found: Row) -> bool:
    return float(found["low_g_cm3"]) <= float(row["density_g_cm3"]) <= float(found["high_g_cm3"])


if __name__ == "__main__":
    write(Path(sys.argv[1]), read_both() + read_metal_salts())
