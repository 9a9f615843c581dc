#!/usr/bin/env python3
"""Speed of `xtalrho run`, beside gemmi, chmpy and cod-tools' cif_molecule.

    python benches/pipeline.py [--bin target/release/xtalrho] [--data ../shared/data]

Needs gemmi and chmpy from PyPI, and cod-tools from Debian for its row.
Exits 1 if a target is missed.
"""

import argparse
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import gemmi

SITE = re.compile(r"^(\S+ [A-Z][a-z]?) (\S+) (\S+) (\S+)$", re.M)
CHMPY_BLOCKS = 1500
misses = []


def judge(what, figure, holds=None):
    print(f"{what:<58}{figure}{ {None: '', True: '  ok', False: '  MISSED'}[holds] }", flush=True)
    if holds is False:
        misses.append(what)


def timed(*command):
    """Wall seconds and peak megabytes of a command that must succeed."""
    with tempfile.NamedTemporaryFile("r") as report:
        start = time.perf_counter()
        # Through GNU time, since a child of this process would inherit its peak.
        subprocess.run(["time", "-f", "%M", "-o", report.name, *map(str, command)], check=True,
                       stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        return time.perf_counter() - start, int(report.read()) / 1024


def perturbed_blocks(export, count):
    """Real blocks, each under a new name and with every atom moved, so that no two are alike."""
    templates = []
    for block in re.split(r"^(?=data_)", export.read_text(), flags=re.M)[1:]:
        start = block.find("_atom_site_fract_z")
        end = block.find("loop_", start) % len(block)
        sites = [(m[1], *(float(x.split("(")[0]) for x in m.groups()[1:])) for m in SITE.finditer(block, start, end)]
        if sites:
            templates.append((block[:start].split(block.split()[0].removeprefix("data_CSD_CIF_")), sites, block[end:]))
    rng = random.Random(0)
    for number in range(count):
        head, sites, tail = templates[number % len(templates)]
        name = "".join(rng.choices("ABCDEFGHIJKLMNOPQRSTUVWXYZ", k=6)) + f"{number % 100:02}"
        move = lambda x: x + (rng.random() - 0.5) * 2e-4
        rows = "".join(f"{label} {move(x):.5f} {move(y):.5f} {move(z):.5f}\n" for label, x, y, z in sites)
        yield f"{name.join(head)}_atom_site_fract_z\n{rows}{tail}"


def gemmi_seconds(files):
    """Parses each file and fills each cell."""
    start = time.perf_counter()
    for file in files:
        try:
            for block in gemmi.cif.read(str(file)):
                gemmi.make_small_structure_from_block(block).get_all_unit_cell_sites()
        except (ValueError, RuntimeError):
            pass
    return time.perf_counter() - start


class Product:
    def __init__(self, binary, scratch):
        self.binary, self.database = binary, scratch / "bench.db"

    def call(self, *args):
        return timed(self.binary, *args, "--db", self.database)

    def first_run(self, source, jobs):
        self.database.unlink(missing_ok=True)
        return self.call("run", source, "--jobs", jobs)


def speed(product, crystals, scratch):
    # Not at the top, since other benchmarks import this file and need no chmpy.
    import chmpy_peer

    export = scratch / "export.cif"
    with open(export, "w") as out:
        out.writelines(perturbed_blocks(crystals / "conquest_export.cif", 60_000))
    os.sync()
    for name, source, files, allowed, repeats in (
        ("the folder of real files", crystals, sorted(crystals.rglob("*.cif")), 0.6, 7),
        ("an export of 60,000 blocks", export, [export], 1, 3),
    ):
        rounds = [(gemmi_seconds(files), product.first_run(source, 1)[0]) for _ in range(repeats)]
        peer, ours = map(min, zip(*rounds))
        judge(f"{name}: gemmi", f"{peer:.2f} s")
        judge(f"{name}: xtalrho, one thread", f"{ours:.2f} s, {ours / peer:.2f} of gemmi's", ours <= allowed * peer)
        blocks = chmpy_peer.blocks_of(files)
        sample = blocks[:CHMPY_BLOCKS]
        seconds, found = chmpy_peer.finding_molecules(sample)
        seconds *= len(blocks) / len(sample)
        judge(f"{name}: chmpy", f"{seconds:.1f} s, scaled from {len(sample)} blocks, {found} with molecules", ours < seconds)
    two = min(product.first_run(export, 2)[0] for _ in range(3))
    judge("the export on two threads", f"{two:.2f} s, {ours / two:.2f} times as fast", ours / two >= 1.6)
    if not shutil.which("cif_molecule"):
        return judge("cif_molecule", "not installed")
    sample = random.Random(0).sample(sorted((crystals / "cod").glob("*.cif")), 20)
    start = time.perf_counter()
    for file in sample:
        subprocess.run(["cif_molecule", file], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    judge("cif_molecule on 20 COD files", f"{len(sample) / (time.perf_counter() - start):.1f} entries/s")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--bin", type=Path, default=Path("target/release/xtalrho"))
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    args = parser.parse_args()
    crystals = args.data.resolve() / "crystals"
    if not crystals.exists():
        sys.exit(f"{crystals} is absent; the benchmark needs its real files")
    with tempfile.TemporaryDirectory() as scratch:
        speed(Product(args.bin.resolve(), Path(scratch)), crystals, Path(scratch))
    return bool(misses)


if __name__ == "__main__":
    sys.exit(main())
