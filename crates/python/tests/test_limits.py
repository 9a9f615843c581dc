"""Input past a limit of docs/limits.md is refused under a cap on memory, and Python goes on."""

import gzip
import subprocess
import sys
from pathlib import Path

CAPPED = """
import os
import sys

# Before the imports, which reserve memory where they may: NumPy does so for each thread.
if sys.platform == "linux":
    import resource

    resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30))
os.environ["OPENBLAS_NUM_THREADS"] = "1"
import pandas as pd
import xtalrho

try:
    xtalrho.predict("a.smi.gz", jobs=2)
except xtalrho.InputError as error:
    print(error)
frame = pd.DataFrame({"smiles": ["C" * 20_001, "C" + ".O" * 1700, "NC(N)=O"]})
wide = pd.concat([frame, pd.DataFrame(0, index=frame.index, columns=range(20_000))], axis=1)
print(*xtalrho.predict(wide, jobs=2)["problem"].fillna("none"), sep="\\n")
"""


def test_a_file_past_a_limit_raises_and_a_molecule_past_one_gets_its_problem() -> None:
    Path("a.smi.gz").write_bytes(gzip.compress(b"CCO\n" * (1 << 18)) * 3000)
    done = subprocess.run([sys.executable, "-c", CAPPED], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    causes = ["limit of 1 GiB", "20000", "5000", "none"]
    for line, cause in zip(done.stdout.splitlines(), causes, strict=True):
        assert cause in line
