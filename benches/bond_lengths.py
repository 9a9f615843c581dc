"""Fits crates/models/src/inspection/bond_lengths.tsv on the crystals of ../shared/data/crystals.

    pip install gemmi numpy scipy && python benches/bond_lengths.py > crates/models/src/inspection/bond_lengths.tsv

A bond's kind is the element and the number of neighbours of each of its atoms, and whether its smallest ring has six.
Only ordered crystals with all their H atoms and an R factor of up to 0.075 count, and no atom that touches a metal. The
other folders of crystals are left out, so that the warnings can be tested on them.

A range holds 99% of its kind's lengths, and a margin of 0.04 to 0.11 Å. A kind needs four crystals to be listed.
"""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import gemmi
import numpy as np
from scipy.spatial import cKDTree

CRYSTALS = Path(__file__).resolve().parents[2] / "shared/data/crystals"
BOND_TOLERANCE_A = 0.35
OVERLAP_A = 1.0
LEAST_CRYSTALS = 4
# The limits lie this far outside the lengths that were seen, and further where few crystals have the kind.
MARGIN_A, MARGIN_OF_ONE_CRYSTAL_A = 0.03, 0.15
LEAST_SPREAD_A = 0.01
# Sound bonds too rare here to set their kind's limit: of a cyclic 1,2-dione, a phenolate and a pyridine N-oxide.
LONGEST_A = {("C3", "C3", 1): 1.57, ("C3", "O1", 0): 1.36, ("N3", "O1", 0): 1.37}

# An atom of the filled cell, and the cell that it is in.
Atom = tuple[int, int, int, int]
# Two atoms such as "C3", and 1 in a ring of six.
Kind = tuple[str, str, int]


class FilledCell:
    """The atoms of a cell, and the bonds of each."""

    def __init__(self, structure: gemmi.SmallStructure) -> None:
        self.sites = structure.get_all_unit_cell_sites()
        fractional = np.array([site.fract.tolist() for site in self.sites]) % 1
        to_cartesian = np.array(structure.cell.orth.mat.tolist()).T
        shifts = list(itertools.product((-1, 0, 1), repeat=3))
        images = np.concatenate([fractional + shift for shift in shifts]) @ to_cartesian
        radii_a = np.array([site.element.covalent_r for site in self.sites])
        self.bonds: list[dict[Atom, float]] = [{} for _ in self.sites]
        reach_a = 2 * radii_a.max() + BOND_TOLERANCE_A
        in_cell = cKDTree(fractional @ to_cartesian)
        pairs = in_cell.sparse_distance_matrix(cKDTree(images), reach_a, output_type="ndarray")
        limits_a = radii_a[pairs["i"]] + radii_a[pairs["j"] % len(radii_a)] + BOND_TOLERANCE_A
        for atom, image, length_a in pairs[(pairs["v"] > 0.3) & (pairs["v"] < limits_a)].tolist():
            self.bonds[atom][(image % len(radii_a), *shifts[image // len(radii_a)])] = length_a

    def neighbours(self, atom: Atom) -> Iterator[Atom]:
        return ((other, atom[1] + a, atom[2] + b, atom[3] + c) for other, a, b, c in self.bonds[atom[0]])

    def ring_size(self, start: Atom, end: Atom) -> int | None:
        front, seen = set(self.neighbours(start)) - {end}, {start}
        for size in range(3, 7):
            seen |= front
            front = {other for atom in front for other in self.neighbours(atom)} - seen
            if end in front:
                return size
        return None

    def atom_kind(self, atom: int) -> str | None:
        element = self.sites[atom].element
        others = [self.sites[other[0]].element for other in self.bonds[atom]]
        if element.is_hydrogen or any(each.is_metal for each in [element, *others]):
            return None
        return f"{element.name}{len(others)}"

    def lengths_a(self) -> Iterator[tuple[Kind, float]]:
        """The bonds of one image of each site."""
        for atom in {site.label: atom for atom, site in enumerate(self.sites)}.values():
            for other, length_a in self.bonds[atom].items():
                first, second = self.atom_kind(atom), self.atom_kind(other[0])
                if first and second and (first, self.sites[atom].label) <= (second, self.sites[other[0]].label):
                    yield (first, second, int(self.ring_size((atom, 0, 0, 0), other) == 6)), length_a


def sound_cell(block: gemmi.cif.Block) -> FilledCell | None:
    structure = gemmi.make_small_structure_from_block(block)
    formula = gemmi.cif.as_string(block.find_value("_chemical_formula_sum") or "?")
    stated = {symbol: float(count or 1) for symbol, count in re.findall(r"([A-Z][a-z]?)([\d.]*)", formula)}
    r_factor = gemmi.cif.as_number(block.find_value("_refine_ls_R_factor_gt") or "?")
    is_ordered = all(site.occ == 1 and site.label[-1] not in "?*" for site in structure.sites)
    if not (structure.sites and is_ordered and "C" in stated) or r_factor > 0.075:
        return None
    cell = FilledCell(structure)
    carbons = sum(site.element.name == "C" for site in cell.sites)
    hydrogens = sum(site.element.is_hydrogen for site in cell.sites)
    is_whole = abs(hydrogens * stated["C"] - carbons * (stated.get("H", 0) + stated.get("D", 0))) < 0.01
    return cell if is_whole else None


def sound_cells() -> Iterator[FilledCell]:
    for path in [*sorted(CRYSTALS.glob("cod/*.cif")), CRYSTALS / "conquest_export.cif"]:
        try:
            yield from filter(None, map(sound_cell, gemmi.cif.read(str(path))))
        except (ValueError, RuntimeError):
            continue


def main() -> None:
    found: dict[Kind, dict[int, list[float]]] = defaultdict(lambda: defaultdict(list))
    for crystal, cell in enumerate(sound_cells()):
        bonds = list(cell.lengths_a())
        if all(length_a > OVERLAP_A for _, length_a in bonds):
            for kind, length_a in bonds:
                found[kind][crystal].append(length_a)
    print("first\tsecond\tin_ring_of_six\tcrystals\tshortest_a\tmedian_a\tlongest_a\tspread_a")
    for kind, by_crystal in sorted(found.items()):
        if len(by_crystal) >= LEAST_CRYSTALS:
            lengths_a = np.concatenate(list(by_crystal.values()))
            low, lower, median, upper, high = np.percentile(lengths_a, [0.5, 10, 50, 90, 99.5])
            margin_a = MARGIN_A + MARGIN_OF_ONE_CRYSTAL_A / np.sqrt(len(by_crystal))
            # Four fifths of a normal distribution span 2.56 standard deviations.
            spread_a = np.hypot((upper - lower) / 2.56, LEAST_SPREAD_A)
            longest_a = max(high + margin_a, LONGEST_A.get(kind, 0))
            figures = f"{low - margin_a:.2f}\t{median:.3f}\t{longest_a:.2f}\t{spread_a:.3f}"
            print(*kind, len(by_crystal), figures, sep="\t")


if __name__ == "__main__":
    main()
