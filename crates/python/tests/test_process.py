"""Threads, forks, Ctrl-C and the installed command."""

import multiprocessing
import os
import signal
import sqlite3
import subprocess
import sys
import sysconfig
import threading
import time
from collections.abc import Callable
from pathlib import Path

import pytest

import xtalrho

SCRIPT = Path(sysconfig.get_path("scripts"), "xtalrho" + sysconfig.get_config_var("EXE"))
ENDLESS = "WITH RECURSIVE n(i) AS (VALUES (1) UNION ALL SELECT i + 1 FROM n) SELECT max(i) FROM n"


def interrupt(call: Callable[[], object], is_time: Callable[[], bool] = lambda: True) -> None:
    """Sends SIGINT from a Python thread, which runs only if the call lets other threads go on."""

    def send() -> None:
        time.sleep(0.3)
        while not is_time():
            time.sleep(0.005)
        if sys.platform == "win32":
            signal.raise_signal(signal.SIGINT)
        else:
            os.kill(os.getpid(), signal.SIGINT)

    # A shell starts its background jobs with SIGINT ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=send, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        call()


def density(smiles: str) -> float:
    return float(xtalrho.predict([smiles] * 50)["density_g_cm3"][0])


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot fork")
def test_a_forked_child_works_after_its_parent_has() -> None:
    expected = [density("CCO"), density("CN")]
    with multiprocessing.get_context("fork").Pool(2) as pool:
        assert pool.map_async(density, ["CCO", "CN"]).get(timeout=120) == expected


def test_ctrl_c_stops_work_that_would_take_long() -> None:
    xtalrho.run("crystals")
    interrupt(lambda: xtalrho.query(ENDLESS))
    interrupt(lambda: xtalrho.predict(["C" * 900] * 200_000, jobs=1))
    rows = [f"{'C' * a}O{'C' * b}N,1.{a}" for a in range(1, 40) for b in range(1, 40)]
    Path("a.csv").write_text("\n".join(["smiles,density", *rows]))
    interrupt(lambda: xtalrho.fit("a.csv", "graph", folds=100, afresh=True, out="a.model"))
    assert not Path("a.model").exists()


def test_ctrl_c_leaves_a_database_that_the_next_run_completes() -> None:
    count = 10_000
    glycine = Path("crystals/cod/0000001.cif").read_text()
    Path("many.cif").write_text("".join(glycine.replace("0000001", f"G{n}") for n in range(count)))
    interrupt(lambda: xtalrho.run("many.cif", jobs=1), Path("xtalrho.db").exists)
    assert xtalrho.query("SELECT * FROM pragma_integrity_check").values.tolist() == [["ok"]]
    assert len(xtalrho.query("SELECT 1 FROM entries")) < count
    assert len(xtalrho.run("many.cif")) == count


@pytest.mark.parametrize(("rows", "call"), [(1, "run"), (50_000, "query")])
def test_a_call_waits_for_pythons_own_sqlite_and_damages_nothing(rows: int, call: str) -> None:
    xtalrho.run("crystals/cod")
    own = sqlite3.connect("xtalrho.db", check_same_thread=False)
    own.execute("CREATE TABLE notes (text)")
    # So many rows that they spill from the cache put the file in a state that only a commit ends.
    own.executemany("INSERT INTO notes VALUES (?)", [["x" * 200]] * rows)
    is_committing = threading.Event()

    def commit() -> None:
        is_committing.set()
        own.commit()

    timer = threading.Timer(1.5, commit)
    timer.start()
    xtalrho.run("crystals") if call == "run" else xtalrho.query("SELECT * FROM entries")
    assert is_committing.is_set()
    timer.join()
    assert own.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    assert xtalrho.query("SELECT count(*) FROM notes").values.tolist() == [[rows]]


def test_the_work_ends_with_a_caller_that_is_killed() -> None:
    xtalrho.run("crystals")
    locking = ENDLESS + ", entries"
    caller = subprocess.Popen([sys.executable, "-c", f"import xtalrho; xtalrho.query({locking!r})"])

    def is_free(wait_s: float) -> bool:
        own = sqlite3.connect("xtalrho.db", timeout=wait_s)
        try:
            own.execute("BEGIN EXCLUSIVE")
        except sqlite3.OperationalError:
            return False
        finally:
            own.close()
        return True

    while is_free(0.5):
        assert caller.poll() is None
        time.sleep(0.05)
    caller.kill()
    caller.wait()
    assert is_free(60)


def test_progress_is_shown_in_a_notebook(
    capsys: pytest.CaptureFixture[str], monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setitem(sys.modules, "ipykernel", sys)
    shown: list[str] = []

    def is_shown() -> bool:
        shown.append(capsys.readouterr().err)
        return "\rmolecules: " in "".join(shown)

    interrupt(lambda: xtalrho.predict(["C" * 300] * 200_000, jobs=1), is_shown)


def test_messages_reach_pythons_stderr_unless_quiet(capsys: pytest.CaptureFixture[str]) -> None:
    xtalrho.run("crystals")
    assert "added" in capsys.readouterr().err
    xtalrho.run("crystals", quiet=True)
    assert capsys.readouterr().err == ""


def test_the_installed_command_has_the_programs_output_and_exit_codes() -> None:
    def call(*arguments: str) -> tuple[int, str]:
        done = subprocess.run([SCRIPT, *arguments], capture_output=True, encoding="utf-8")
        return done.returncode, done.stdout

    assert call("--version") == (0, f"xtalrho {xtalrho.__version__}\n")
    assert [call("predict", "CCO")[0], call("predict", "C(")[0], call("nonsense")[0]] == [0, 1, 2]
    Path("pipeline.toml").write_text('sources = ["crystals"]')
    assert str(SCRIPT) in call("schedule")[1]
