"""The `xtalrho` command, as pip installs it."""

import os
import signal
import sys
import sysconfig

from xtalrho import _native


def main() -> None:
    """Run the command in `sys.argv`."""
    # Python's own handler would only take note of Ctrl-C until the command had ended.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.exit(_native.main(_script(), sys.argv[1:]))


def _script() -> str:
    """The file that a scheduler must start to run this command again."""
    if os.path.basename(sys.argv[0]) == "__main__.py":
        script = os.path.join(sysconfig.get_path("scripts"), "xtalrho")
    else:
        script = os.path.realpath(sys.argv[0])
    # pip's launcher for Windows leaves its extension out.
    return script.removesuffix(".exe") + ".exe" if sys.platform == "win32" else script


if __name__ == "__main__":
    main()
