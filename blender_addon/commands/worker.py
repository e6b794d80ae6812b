"""The command does its work in a second process, the worker, and the first only waits for it.

An importer can crash Blender on a damaged file, and Blender can hang or print as it exits. So the worker ends
without clean-up, and the waiting process turns any other ending into an error. It must not import `bpy`.
"""

import contextlib
import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

_MARK = "ELBOWROOM_WORKER"
_FIRST_CODE = 100  # A worker exits with this plus its status. A crash can give 1, 2 or 3.
_GRACE_SECONDS = 5

_PACKAGE = __name__.rsplit(".", 2)[0]


def is_worker() -> bool:
    return _MARK in os.environ


def program() -> list[str]:
    """What starts this same command line, in the same kind of process."""
    if (bpy := sys.modules.get("bpy")) and bpy.app.binary_path:
        cut = next((index for index, word in enumerate(sys.argv) if word in ("--command", "-c")), 1)
        return [bpy.app.binary_path, *sys.argv[1:cut], "--command", "elbowroom"]
    # -P keeps the working folder, which may be a stranger's, off the module path.
    return [sys.executable, "-P", "-c", f"import {_PACKAGE}.cli as cli; cli.main()"]


def environment(scratch: str) -> dict[str, str]:
    """A worker's. It does not clean up, so its temporary files go in a folder that the caller removes."""
    variables = os.environ | dict.fromkeys(("TMPDIR", "TMP", "TEMP"), scratch) | {_MARK: "1"}
    home = os.path.abspath(Path(__file__).parents[3])
    if home in map(os.path.abspath, sys.path) and not home.endswith("-packages"):
        variables["PYTHONPATH"] = os.pathsep.join(filter(None, [home, os.environ.get("PYTHONPATH")]))
    return variables


def supervise(arguments: Sequence[str]) -> int:
    """Run a worker and give its status. Raises ValueError if it crashed."""
    stop_on_signals()
    with tempfile.TemporaryDirectory(prefix="elbowroom-", ignore_cleanup_errors=True) as scratch:
        process = subprocess.Popen(
            [*program(), *arguments], stdin=subprocess.DEVNULL, env=environment(scratch)
        )
        try:
            process.wait()
        except KeyboardInterrupt:
            process.terminate()
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(_GRACE_SECONDS)
            process.kill()
            if status_of(process.wait()) is None:
                raise
    if (status := status_of(process.returncode)) is None:
        raise ValueError(f"could not {' '.join(arguments[:2])}: {crash_text(process.returncode)}")
    return status


def status_of(code: int) -> int | None:
    """The status that a worker's exit code stands for, or None after a crash."""
    return code - _FIRST_CODE if 0 <= code - _FIRST_CODE <= 2 else None


def crash_text(code: int) -> str:
    return f"Blender crashed (code {code}). The model may be damaged, or too large for the memory"


def stop_on_signals() -> None:
    """Make the first request to stop a KeyboardInterrupt, and let no second one cut the clean-up short."""
    requests = signal.SIGINT, signal.SIGTERM

    def stop(*_: object) -> NoReturn:
        for each in requests:
            signal.signal(each, signal.SIG_IGN)
        raise KeyboardInterrupt

    for each in requests:
        signal.signal(each, stop)


def leave(status: int) -> NoReturn:
    """End this process at once."""
    for stream in sys.stdout, sys.stderr:
        with contextlib.suppress(OSError):
            stream.flush()
    os._exit(_FIRST_CODE + status if is_worker() else status)
