"""One call into the library, which works in a process of its own.

Python's `sqlite3` is a second copy of SQLite. In one process the two would not see each other's
locks, and would corrupt the database. src/worker.rs describes what passes through the pipes.
"""

from __future__ import annotations

import contextlib
import datetime
import json
import math
import operator
import os
import sys
from collections.abc import Iterable
from typing import Any, TypeAlias, cast

from xtalrho import _native, _process, errors
from xtalrho._messages import Reporter

Path: TypeAlias = "str | os.PathLike[str]"
Paths: TypeAlias = "Path | Iterable[Path]"

# It imports only the compiled module, since the whole package would take several times as long.
_SERVE = "import sys; sys.path[:] = sys.argv[1:]; import _native; _native.serve()"


def as_list(paths: Paths) -> list[Path]:
    """One path or name, or several, as a list."""
    is_one = isinstance(paths, (str, os.PathLike)) or not isinstance(paths, Iterable)
    return [cast("Path", paths)] if is_one else list(cast("Iterable[Path]", paths))


def file_name(path: Path) -> object:
    """A path or SMILES for the library. A name that is not UTF-8 goes as the system has it."""
    text = os.fspath(path) if isinstance(path, os.PathLike) else path
    if isinstance(text, str) and not text.isascii():
        with contextlib.suppress(UnicodeEncodeError):
            if sys.platform == "win32":
                units = memoryview(text.encode("utf-16-le", "surrogatepass")).cast("H")
                return {"Windows": list(units)}
            return {"Unix": list(os.fsencode(text))}
    return text


def cell(value: object) -> object:
    """A value of a table or a query for the library."""
    plain = value if value is None or isinstance(value, (str, int, float)) else _plain(value)
    is_finite = not isinstance(plain, float) or math.isfinite(plain)
    return plain if is_finite else {"real": str(plain)}


def _plain(value: Any) -> object:
    """What JSON can hold of a path, a NumPy number or any other object."""
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    with contextlib.suppress(TypeError):
        return operator.index(value)
    with contextlib.suppress(TypeError, ValueError):
        if hasattr(value, "__float__"):
            return float(value)
    return str(value)


def _from_json(tagged: dict[str, Any]) -> object:
    """A date or an infinity, which JSON has no form for."""
    if tagged.keys() == {"real"}:
        return float(tagged["real"])
    if tagged.keys() != {"date"}:
        return tagged
    text = tagged["date"]
    try:
        return (datetime.datetime if "-" in text else datetime.time).fromisoformat(text)
    except ValueError:
        # Excel has a 29 February 1900.
        return text


def call(
    command: str,
    arguments: dict[str, object],
    *,
    config: Path | None,
    jobs: int | None,
    quiet: bool,
    db: Path | None = None,
) -> Any:
    """The library's answer. Any exception here, as on Ctrl-C, stops the work and waits for it."""
    request = {"config": config, "db": db, "jobs": jobs, "call": {command: arguments}}
    try:
        line = json.dumps(request, default=_plain, allow_nan=False, ensure_ascii=False)
    except ValueError:
        raise errors.InputError("an argument is NaN or infinite") from None
    reporter = Reporter(quiet)
    worker = _process.Worker(
        [sys.executable, "-S", "-c", _SERVE, os.path.dirname(_native.__file__)]
    )
    try:
        outcome = _outcome(worker, line.encode(errors="replace") + b"\n", reporter)
    finally:
        reporter.clear()
        worker.end()
    if "failure" in outcome:
        raise getattr(errors, outcome["failure"]["kind"] + "Error")(outcome["failure"]["message"])
    if "answer" not in outcome:
        raise errors.XtalrhoError(f"xtalrho's process ended with the code {worker.exit_code}")
    return outcome["answer"]


def _outcome(worker: _process.Worker, line: bytes, reporter: Reporter) -> dict[str, Any]:
    """Shows the notices up to the outcome, which is empty if the worker ends without one."""
    worker.send(line)
    while (reply := worker.read_line()).endswith(b"\n"):
        notice: dict[str, Any] = json.loads(reply, object_hook=_from_json)
        if "message" in notice:
            reporter.message(notice["message"])
        elif "progress" in notice:
            reporter.progress(*notice["progress"])
        else:
            return notice
    return {}
