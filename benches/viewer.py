#!/usr/bin/env python3
"""Time the viewer's pages, and take its memory, on a database of 600,000 entries.

    benches/viewer.py [--bin target/release/xtalrho] [--keep FOLDER]

The database is the fixtures' padded by SQL. Every entry has a name of 70 letters and all its verdicts; two
thirds have a substance of their own, and a tenth are accepted. The peer is the same question in Python's sqlite3.
"""

import argparse
import sqlite3
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

ROOT = Path(__file__).resolve().parent.parent
ENTRIES = 600_000
REPEATS = 3

PADDING = f"""
PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -500000;
CREATE TEMP TABLE pad AS
WITH RECURSIVE n(i) AS (VALUES (100) UNION ALL SELECT i + 1 FROM n WHERE i < {ENTRIES} + 99)
SELECT i, iif(i % 3 OR i % 10 = 0, lower(hex(randomblob(10))), NULL) AS key, i % 10 = 0 AS is_accepted,
       1.1 + abs(random() % 4000) / 1e4 + abs(random() % 4000) / 1e4 AS density,
       format('C%dH%dN2O%d', 4 + i % 37, 6 + i % 41, 1 + i % 7) AS formula FROM n;
INSERT INTO entries (entry_id, path, file_id, identifier, compound_name, status, rejected_by, rejected_as, molecule_key,
                     formula, stated_formula, smiles, temperature_k, density_g_cm3, density_298k_g_cm3,
                     isotope_mass_ratio, block, line, block_hash)
SELECT i, path, file_id, hex(randomblob(4)), hex(randomblob(29)) || 'nitroaniline',
       iif(is_accepted, 'accepted', 'rejected'),
       iif(is_accepted, NULL, iif(key IS NULL, 'disorder', 'temperature')), iif(is_accepted, NULL, 'fail'),
       key, pad.formula, pad.formula,
       iif(key IS NULL, NULL, smiles), iif(is_accepted, 295, 90 + i % 180), density, density, 1, block, line, block_hash
FROM pad, entries WHERE identifier = 'DEMO4NA';
INSERT INTO substance_rows SELECT i, key, formula, 'C', 1, key FROM pad WHERE key NOT NULL;
INSERT INTO predicted_densities (substance_id, model_id, density_g_cm3, is_seen, in_domain)
SELECT i, model_id, density * (1 + (random() % 300 + random() % 300) / 1e4), i % 4 = 0, 1
FROM pad, stored_models WHERE key NOT NULL AND model IN ('graph', 'hofmann');
INSERT INTO descriptors SELECT i, 16, 138, 0.7 + abs(random() % 300) / 1e3, abs(random() % 2000) / 1e2
FROM pad WHERE key NOT NULL;
CREATE TEMP TABLE found AS SELECT f.* FROM verdict_rows f JOIN entries USING (entry_id) WHERE identifier = 'DEMOCOLD';
INSERT INTO verdict_rows SELECT i, failed_rules, unknown_rules, spans, elements, temperature, pressure, disorder,
    polymer, ionic, multi_component, hydrogens, radical, voids, consistency, nitro, r_factor FROM pad CROSS JOIN found;
"""

SEARCHED = "identifier LIKE '%{0}%' OR compound_name LIKE '%{0}%' OR formula LIKE '%{0}%'"
PAGES = {
    "/": "SELECT count(*) FROM entries GROUP BY status, rejected_by, rejected_as",
    "/entries?step=temperature&page=9000": "SELECT count(*) FROM entries WHERE rejected_by = 'temperature'",
    "/entries?q=urea": f"SELECT count(*) FROM entries WHERE {SEARCHED.format('urea')}",
    "/entries?q=NC(N)%3DO": None,
    "/entries?q=aniline&sort=-density": f"SELECT entry_id FROM entries WHERE {SEARCHED.format('aniline')}"
    " ORDER BY density_g_cm3 DESC LIMIT 25",
    "/entries?verdict=voids:+fail": "SELECT count(*) FROM verdicts WHERE rule = 'voids' AND outcome = 'fail'",
    "/entries?only=CHNO&to_k=150": "SELECT count(*) FROM entries WHERE temperature_k <= 150",
    "/entries?sort=-error": "SELECT entry_id FROM predictions ORDER BY abs(error_298k_percent) DESC LIMIT 25",
    "/entries?sort=identifier&page=12000": "SELECT entry_id FROM entries ORDER BY identifier LIMIT 25 OFFSET 300000",
    "/entry?id=300000": "SELECT * FROM predictions WHERE entry_id = 300000",
    "/plots": "SELECT graph_g_cm3, measured_298k_g_cm3 FROM results",
    "/plots?with=hofmann": None,
    "/card?plot=parity&id=300000": None,
    "/errors?page=1200": None,
    "/predict?smiles=NC(N)%3DO": None,
    "/drawing.svg?smiles=Nc1ccc(cc1)N(%3DO)%3DO": None,
    "/scene.json?id=1": None,
}


def median_s(work: Callable[[], object]) -> float:
    times = []
    for _ in range(REPEATS):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def fetch(address: str, target: str) -> int:
    """The number of bytes in a page."""
    parts = urlsplit(address)
    with closing(HTTPConnection(parts.netloc)) as connection:
        connection.request("GET", f"{target}{'&' if '?' in target else '?'}{parts.query}")
        response = connection.getresponse()
        assert response.status == 200, response.read()
        return len(response.read())


@contextmanager
def viewer_in(binary: Path, folder: Path) -> Iterator[tuple[str, int]]:
    """The address and the process id of a running viewer."""
    command = [str(binary), "view", "--port", "0"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            assert server.stdout
            yield server.stdout.readline().strip(), server.pid
        finally:
            server.terminate()


def ask(db: sqlite3.Connection, sql: str) -> object:
    return db.execute(sql).fetchall()


def measure(binary: Path, folder: Path) -> None:
    database = folder / "xtalrho.db"
    if not database.exists():
        folder.mkdir(exist_ok=True)
        subprocess.run([binary, "run", ROOT / "fixtures/crystals"], cwd=folder, check=True, capture_output=True)
        with closing(sqlite3.connect(database)) as db:
            db.executescript(PADDING)
    start = time.perf_counter()
    with closing(sqlite3.connect(database)) as db, viewer_in(binary, folder) as (address, pid):
        print(f"{database.stat().st_size / 1e6:.0f} MB; ready after {time.perf_counter() - start:.1f} s")
        print(f"{'page':<46}{'viewer, s':>10}{'sqlite3, s':>12}")
        for target, sql in PAGES.items():
            peer = f"{median_s(partial(ask, db, sql)):12.3f}" if sql else ""
            print(f"{target:<46}{median_s(partial(fetch, address, target)):10.3f}{peer}", flush=True)

        # A change makes the viewer read every entry again, which must not hold up the next writer.
        def commit() -> None:
            db.execute("INSERT OR REPLACE INTO settings VALUES ('benchmark', random())")
            db.commit()

        commit()
        print(f"while it reads again: a page {median_s(partial(fetch, address, '/entries')):.3f} s", end="")
        print(f", a commit {median_s(commit):.3f} s")
        print(f"the accepted entries as CSV: {fetch(address, '/entries.csv?step=accepted') / 1e6:.0f} MB")
        status = Path(f"/proc/{pid}/status").read_text()
        print(f"peak memory {int(status.split('VmHWM:')[1].split()[0]) * 1024 / 1e6:.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--bin", type=Path, default=ROOT / "target/release/xtalrho")
    parser.add_argument("--keep", type=Path, help="a folder to keep the database in, and to find it next time")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        measure(args.bin.resolve(), args.keep or Path(scratch))


if __name__ == "__main__":
    main()
