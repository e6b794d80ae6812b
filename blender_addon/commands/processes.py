"""Further workers, which take shares of one check for `--jobs`. It must not import `bpy`."""

import contextlib
import subprocess
import tempfile
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from ...core.base import Job, Progress
from . import worker

_POLL_SECONDS = 0.1


class Processes(contextlib.ExitStack):
    """Each leaves its result in a file. Those still running at the end of the `with` block are ended."""

    def __init__(self) -> None:
        super().__init__()
        self._running: dict[subprocess.Popen[bytes], tuple[str, Path]] = {}

    @cached_property
    def folder(self) -> Path:
        """Made when first asked for, since most checks start no process."""
        scratch = tempfile.TemporaryDirectory(prefix="elbowroom-", ignore_cleanup_errors=True)
        return Path(self.enter_context(scratch))

    def start(self, name: str, arguments: Sequence[str], result: Path, given: bytes = b"") -> None:
        """`name` says what it checks, for an error. It reads `given` as its input, and writes `result`."""
        result.with_suffix(".in").write_bytes(given)
        with result.with_suffix(".in").open("rb") as stdin, result.with_suffix(".log").open("wb") as log:
            process = subprocess.Popen(
                [*worker.program(), *arguments],
                stdin=stdin,
                stdout=subprocess.DEVNULL,
                stderr=log,
                env=worker.environment(str(self.folder)),
            )
        self.enter_context(process)
        self.callback(process.kill)
        self._running[process] = name, result

    def wait(self) -> Job[None]:
        """Raises ValueError as soon as one ends with no result."""
        running, count = self._running, len(self._running)
        while running:
            yield Progress(f"{len(running)} processes running", 1 - len(running) / count)
            with contextlib.suppress(subprocess.TimeoutExpired):
                next(iter(running)).wait(_POLL_SECONDS)
            for process in [each for each in running if each.poll() is not None]:
                name, result = running.pop(process)
                if not result.exists():
                    said = result.with_suffix(".log").read_text(errors="replace").strip().splitlines()
                    cause = worker.crash_text(process.returncode)
                    if said and worker.status_of(process.returncode) is not None:
                        cause = said[-1].removeprefix("elbowroom: error: ")
                    raise ValueError(f"{name} could not be checked: {cause}")
