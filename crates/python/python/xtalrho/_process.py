"""The worker's process, which Ctrl-C reaches only if Python's handler lets it."""

from __future__ import annotations

import contextlib
import queue
import subprocess
import sys
import threading
from typing import IO, cast

# On Windows, Python notices Ctrl-C only between two waits.
_WAIT_S = 0.1


class _PipedProcess:
    def __init__(self, command: list[str], creation_flags: int = 0) -> None:
        self._process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,
            creationflags=creation_flags,
        )
        self._input = cast(IO[bytes], self._process.stdin)
        self._output = cast(IO[bytes], self._process.stdout)

    @property
    def exit_code(self) -> int | None:
        return self._process.returncode

    def send(self, line: bytes) -> None:
        """Writes to the worker, unless it has ended."""
        with contextlib.suppress(OSError):
            self._input.write(line)
            self._input.flush()

    def read_line(self) -> bytes:
        """The next line, which has no newline if the worker has ended."""
        return self._output.readline()

    def end(self) -> None:
        """Lets the worker save what it has done. A second Ctrl-C kills it."""
        try:
            self._stop()
        finally:
            self._process.kill()

    def _close_input(self) -> None:
        with contextlib.suppress(OSError):
            self._input.close()

    def _stop(self) -> None:
        self._process.terminate()
        self._output.close()
        self._close_input()
        self._process.wait()


if sys.platform == "win32":

    class Worker(_PipedProcess):
        """Ctrl-C does not interrupt the reading of a pipe here, so a thread does that."""

        def __init__(self, command: list[str]) -> None:
            super().__init__(command, subprocess.CREATE_NO_WINDOW)
            self._lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()
            threading.Thread(target=self._read_all, daemon=True).start()

        def _read_all(self) -> None:
            try:
                with self._output:
                    for line in self._output:
                        self._lines.put(line)
            finally:
                self._lines.put(b"")

        def read_line(self) -> bytes:
            while True:
                with contextlib.suppress(queue.Empty):
                    return self._lines.get(timeout=_WAIT_S)

        def _stop(self) -> None:
            # `terminate` would kill it. The end of its input asks it to stop.
            self._close_input()
            while self._process.poll() is None:
                with contextlib.suppress(subprocess.TimeoutExpired):
                    self._process.wait(_WAIT_S)

else:
    Worker = _PipedProcess
