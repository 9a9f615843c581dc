"""The database, fits, surfaces and crystals."""

import math
import os
import pickle
import sys
from pathlib import Path
from typing import TextIO

import numpy as np
import pandas as pd
import pytest
from ase import units
from conftest import ROOT, Command, assert_same
from rdkit import Chem

import xtalrho


def test_run_query_and_explain_give_the_commands_rows(command: Command) -> None:
    found = xtalrho.run("crystals", qc="qc", molecules="workbooks/candidates.ods", db="a.db")
    command("run", "crystals", "--qc", "qc", "--molecules", "workbooks/candidates.ods")
    assert_same(found, command("export"))
    for sql in ["SELECT * FROM results", "SELECT *, name FROM candidates"]:
        assert_same(xtalrho.query(sql, db="a.db"), command("query", sql))
    facts = xtalrho.explain("DEMOUREA", db="a.db")
    assert facts["item"].tolist() == command("explain", "DEMOUREA")["item"].tolist()
    assert xtalrho.query("SELECT ? AS a, ? AS b", ["it's", 1.5]).values.tolist() == [["it's", 1.5]]


def test_search_gives_the_rows_of_export(command: Command) -> None:
    xtalrho.run("crystals")
    found = xtalrho.search("nitro", matching="c[NH2]", all=True)
    assert "DEMO4NA" in found["identifier"].tolist()
    assert_same(found, command("export", "--all", "--search", "nitro", "--matching", "c[NH2]"))
    with pytest.raises(xtalrho.InputError, match="invalid SMARTS"):
        xtalrho.search(matching="[C")


def test_similar_gives_the_commands_rows(command: Command) -> None:
    xtalrho.run("crystals")
    smiles = ["Cc1ccc(N)cc1N(=O)=O", "NC(N)=O"]
    found = xtalrho.similar(pd.Series(smiles), 3)
    assert len(found) == 6
    assert_same(found, command("similar", *smiles, "--count", "3"))
    assert xtalrho.similar(Chem.MolFromSmiles("NC(N)=O"), 1)["identifier"].tolist() == ["DEMOUREA"]


def test_the_packing_is_remembered_until_it_is_turned_off() -> None:
    assert xtalrho.run("crystals")["packing_coefficient"].isna().all()
    xtalrho.run(packing=True)
    assert xtalrho.run()["packing_coefficient"].between(0.6, 0.85).all()
    xtalrho.run(packing=False)
    assert xtalrho.query("SELECT * FROM hydrogen_bonds").empty


def test_a_dict_gives_its_values_by_name_and_a_text_is_no_list() -> None:
    xtalrho.run("crystals")
    given = {"b": np.int64(2), "a": -math.inf, "unused": "x"}
    assert xtalrho.query("SELECT :a, @b, :a < 0", given).values.tolist() == [[-math.inf, 2, 1]]
    for parameters, cause in [
        ({"a": 1}, "give a list"),
        ("a", "a list or a dict"),
        ({1}, "a list"),
    ]:
        with pytest.raises(xtalrho.XtalrhoError, match=cause):
            xtalrho.query("SELECT ?", parameters)


def test_a_project_keeps_its_settings_and_scope_from_any_folder() -> None:
    Path("p").mkdir()
    Path("p/pipeline.toml").write_text("rules.admit_unknown = ['temperature']")
    accepted = len(xtalrho.run("crystals", db="p/a.db", scope="organic"))
    assert len(xtalrho.run(db="p/a.db")) == accepted
    assert accepted > len(xtalrho.run("crystals", db="b.db", scope="organic"))


def test_a_file_whose_name_is_not_ascii_or_not_even_utf8_is_read() -> None:
    name = os.fsdecode(b"M\xfcller.cif") if sys.platform == "linux" else "Müller η.cif"
    Path("crystals/shelxl/DEMOUREA.cif").rename(name)
    assert xtalrho.read_cif(name)[0].formula == xtalrho.predict(name)["formula"][0] == "CH4N2O"


def test_a_shelx_file_is_read_as_its_cif_is() -> None:
    (res,) = xtalrho.read_cif("shelx/urea.res")
    (cif,) = xtalrho.read_cif("crystals/shelxl/DEMOUREA.cif")
    assert (res.identifier, res.smiles) == ("urea", cif.smiles)
    assert res.measured_g_cm3 == pytest.approx(cif.measured_g_cm3)


def take(lock: TextIO) -> None:
    """Locks a file as a run does."""
    if sys.platform == "win32":
        import msvcrt

        lock.seek(1 << 30)
        msvcrt.locking(lock.fileno(), msvcrt.LK_NBLCK, 1)
    else:
        import fcntl

        (fcntl.lockf if sys.platform == "linux" else fcntl.flock)(lock, fcntl.LOCK_EX)


def test_the_databases_errors_are_typed() -> None:
    with pytest.raises(xtalrho.DatabaseError, match="there is no database"):
        xtalrho.query("SELECT 1")
    with pytest.raises(xtalrho.FileError, match="nothing was changed"):
        xtalrho.run("absent")
    xtalrho.run("crystals")
    with pytest.raises(xtalrho.DatabaseError, match="only a query that reads"):
        xtalrho.query("DELETE FROM entries")
    with pytest.raises(xtalrho.NotFoundError) as caught:
        xtalrho.explain("nobody")
    assert type(pickle.loads(pickle.dumps(caught.value))) is xtalrho.NotFoundError
    with open("xtalrho.db.lock", "a") as lock:
        take(lock)
        with pytest.raises(xtalrho.DatabaseLockedError):
            xtalrho.run()


def test_fit_gives_the_commands_scores_and_model(command: Command) -> None:
    rows = [
        f"{'C' * n}[N+](=O)[O-],{1 + 0.3 / n},{45 + 22 * n},{20 + n * n % 7}" for n in range(1, 25)
    ]
    Path("a.csv").write_text("\n".join(["smiles,density,volume_a3,nu_sigma2", *rows]))
    found = xtalrho.fit("a.csv", "politzer", folds=3, seed=2, out="a.model")
    assert_same(found.scores, command("fit", "a.csv", "--model=politzer", "--folds=3", "--seed=2"))
    assert set(found.predictions["name"]) == {row.split(",")[0] for row in rows}
    assert Path("a.model").exists()
    from_frame = xtalrho.fit(pd.read_csv("a.csv"), "politzer", folds=3, seed=2)
    pd.testing.assert_frame_equal(from_frame.scores.round(6), found.scores.round(6))
    with pytest.raises(xtalrho.InputError, match="--folds"):
        xtalrho.fit("a.csv", folds=1)


def test_surface_gives_the_commands_rows(command: Command) -> None:
    files = [str(ROOT / "tests/wavefunctions/scf/water_hf.molden"), "qc/DEMOUREA.out", "absent"]
    assert_same(xtalrho.surface(files), command("surface", *files))


def test_a_crystal_draws_itself_with_or_without_known_molecules() -> None:
    crystals = {each.identifier: each for each in xtalrho.read_cif("crystals/conquest_export.cif")}
    assert "2 ×" in crystals["DEMOHYDRATE"]._repr_svg_()
    assert "hydrogens" in crystals["DEMONOH"]._repr_svg_()


def test_crystals_are_what_run_stores_and_convert_whole() -> None:
    xtalrho.run("crystals")
    stored = xtalrho.query("SELECT * FROM entries").set_index("identifier")
    crystals = [each for path in Path("crystals").rglob("*.cif") for each in xtalrho.read_cif(path)]
    assert sorted(each.status for each in crystals) == sorted(stored["status"])
    accepted = [each for each in crystals if each.status == "accepted"]
    assert len(accepted) >= 5
    for crystal in accepted:
        assert crystal.measured_g_cm3 == stored["density_g_cm3"][crystal.identifier]
        cell = crystal.to_ase()
        density_g_cm3 = cell.get_masses().sum() / units.mol / (cell.get_volume() * 1e-24)
        assert density_g_cm3 == pytest.approx(crystal.measured_g_cm3)
        assert Chem.MolToSmiles(Chem.RemoveHs(crystal.to_rdkit())) == Chem.CanonSmiles(
            crystal.smiles
        )
        molecule = crystal.components[0]
        assert molecule.positions_a.shape == (len(molecule.to_ase()), 3)


def test_a_rejected_or_broken_block_says_why() -> None:
    Path("a.cif").write_text(
        "data_broken _x\n" + Path("crystals/shelxl/DEMOMASKED.cif").read_text()
    )
    broken, masked = xtalrho.read_cif("a.cif")
    assert (broken.status, masked.status) == ("unreadable", "rejected")
    assert masked.verdicts[masked.rejected_by].outcome == "fail"
    with pytest.raises(xtalrho.InputError, match="line 1"):
        broken.to_ase()
    with pytest.raises(xtalrho.FileError):
        xtalrho.read_cif("absent.cif")


def test_inspect_gives_the_commands_rows(command: Command) -> None:
    files = ["crystals/shelxl/DEMOMASKED.cif", "crystals/conquest_export.cif", "absent.res"]
    found = xtalrho.inspect(files, quiet=True)
    assert_same(found, command("inspect", *files))
    assert "empty" in found["warnings"].iloc[0]
    assert found["problem"].notna().sum() == 2
    bonds = xtalrho.inspect(Path("shelx/urea.res"), "hydrogen_bonds")
    assert_same(bonds, command("inspect", str(Path("shelx/urea.res")), "--list", "hydrogen_bonds"))
    with pytest.raises(xtalrho.InputError, match="hydrogen_bonds"):
        xtalrho.inspect(files, "bonds")
