"""A plain first `run`, beside that of an earlier release.

    cargo build --release && pip install gemmi && python benches/earlier_release.py OLD_BINARY

The two take turns on two threads, and the least time of each counts. Exits 1 if ours is over 15% slower.
"""

import argparse
import sys
import tempfile
from pathlib import Path

from generated_export import blocks
from scale import ROOT, cost

from pipeline import judge, misses, perturbed_blocks

ALLOWED_RATIO = 1.15
ENTRIES = 30_000


def compare(what: str, binaries: list[Path], source: Path, rounds: int) -> None:
    def first_run(binary: Path) -> tuple[float, float]:
        with tempfile.TemporaryDirectory() as project:
            run = cost(binary, "run", source, "--db", Path(project) / "bench.db", "--jobs", "2")
        return run.wall_s, run.cpu_s

    turns = [[first_run(binary) for binary in binaries] for _ in range(rounds)]
    for index, clock in enumerate(("wall", "CPU")):
        earlier_s, ours_s = (min(turn[place][index] for turn in turns) for place in (0, 1))
        figures = f"{ours_s:.2f} s against {earlier_s:.2f} s, {ours_s / earlier_s:.2f} times"
        judge(f"{what}, {clock}", figures, ours_s <= ALLOWED_RATIO * earlier_s)


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("earlier", type=Path)
    parser.add_argument("--bin", type=Path, default=ROOT / "target/release/xtalrho")
    parser.add_argument("--data", type=Path, default=ROOT / "../shared/data")
    options = parser.parse_args()
    binaries, crystals = [options.earlier.resolve(), options.bin.resolve()], options.data.resolve() / "crystals"
    if not crystals.exists():
        sys.exit(f"{crystals} is absent; the benchmark needs its real files")
    compare("the folder of real files", binaries, crystals, 15)
    with tempfile.TemporaryDirectory() as scratch:
        export = Path(scratch) / "export.cif"
        for what, make in (("many substances", blocks), ("many entries of each substance", perturbed_blocks)):
            export.write_text("".join(make(crystals / "conquest_export.cif", ENTRIES)))
            compare(f"an export with {what}", binaries, export, 5)
    return bool(misses)


if __name__ == "__main__":
    sys.exit(main())
