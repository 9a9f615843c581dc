#!/usr/bin/env python3
"""Time a run with nothing new, and the viewer's list, beside 50,000 DFT jobs that are written but not started.

    benches/written_jobs.py [--bin target/release/xtalrho] [--jobs 50000]

Each job is a copy of urea's, for a synthetic accepted entry. The target is under 1 CPU s.
The peer is `find`, which only stats the jobs' folders.
"""

import argparse
import json
import sqlite3
import subprocess
import tempfile
import time
from contextlib import closing
from pathlib import Path

from large_database import ROOT, timed

from viewer import fetch, viewer_in


def add_jobs(folder: Path, count: int) -> None:
    (note,) = folder.glob("dft/*/*.job.json")
    job, gaussian_input = json.loads(note.read_text()), next(note.parent.glob("*.gjf")).read_text()
    with closing(sqlite3.connect(folder / "xtalrho.db")) as db, db:
        for index in range(count):
            identifier, key = f"SYN{index:06}", f"{index * 0x9E3779B97F4A7C15F39D % 16**20:020x}"
            db.execute(
                "INSERT INTO entries (path, file_id, identifier, status, molecule_key)"
                " SELECT path, file_id, ?, status, ? FROM entries LIMIT 1",
                [identifier, key],
            )
            name = f"{identifier}_opt_{key[:12]}"
            own = folder / "dft" / name
            own.mkdir()
            (own / f"{name}.job.json").write_text(json.dumps(job | {"identifier": identifier, "molecule_key": key}))
            (own / f"{name}.gjf").write_text(gaussian_input)


def measure(binary: Path, folder: Path, count: int) -> None:
    for arguments in (["run", str(ROOT / "fixtures/crystals/shelxl/DEMOUREA.cif")], ["dft", "write"]):
        subprocess.run([binary, *arguments], cwd=folder, check=True, capture_output=True)
    add_jobs(folder, count)
    # A folder that has just changed is opened every time.
    time.sleep(2)
    timed(f"first run beside {count:,} jobs", [binary, "run"], folder)
    with closing(sqlite3.connect(folder / "xtalrho.db")) as db, db:
        assert db.execute("SELECT count(*) FROM dft_jobs WHERE state = 'ready'").fetchone() == (count + 1,)
    before = (folder / "xtalrho.db").read_bytes()
    timed("run with nothing new", [binary, "run"], folder)
    timed("find, on the same folders", ["find", "dft", "-maxdepth", "1", "-printf", "%s %T@"], folder)
    after = (folder / "xtalrho.db").read_bytes()
    pages = range(0, len(after), 4096)
    changed = sum(before[at : at + 4096] != after[at : at + 4096] for at in pages)
    print(f"that run changed {changed} of the database's {len(pages):,} pages")
    with viewer_in(binary, folder) as (address, _):
        for target in ("/jobs", "/jobs?page=1000"):
            start = time.perf_counter()
            fetch(address, target)
            print(f"the viewer's {target}: {time.perf_counter() - start:.2f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--bin", type=Path, default=ROOT / "target/release/xtalrho")
    parser.add_argument("--jobs", type=int, default=50_000)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        measure(args.bin.resolve(), Path(scratch), args.jobs)


if __name__ == "__main__":
    main()
