"""chmpy as a peer that also finds the molecules of a crystal."""

import logging
import re
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from chmpy import Crystal


def blocks_of(files: Iterable[Path]) -> list[str]:
    texts = (file.read_text(errors="replace") for file in files)
    blocks = (block for text in texts for block in re.split(r"^(?=data_)", text, flags=re.M))
    return [block for block in blocks if "_atom_site_fract_x" in block]


def finding_molecules(blocks: list[str]) -> tuple[float, int]:
    """The seconds that it takes, and the number of blocks for which it gives molecules."""
    logging.getLogger("chmpy").setLevel(logging.CRITICAL)
    found, start = 0, time.perf_counter()
    for block in blocks:
        # Some real files raise errors of many kinds. Giving up on those only shortens its time.
        with suppress(Exception):
            found += bool(Crystal.from_cif_string(block).symmetry_unique_molecules())
    return time.perf_counter() - start, found
