"""Running one check in several processes, each on a share of the frames, as a render farm would."""

import contextlib
import subprocess
import tempfile
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

from ...core.base import Job, Progress
from ...core.formats import read_animated_report
from ...core.results import ScanResult
from . import worker

_POLL_SECONDS = 0.1


def split_range(first: int, last: int, count: int) -> list[tuple[int, int]]:
    frames = last - first + 1
    count = min(count, frames)
    starts = [first + frames * share // count for share in range(count + 1)]
    return [(start, following - 1) for start, following in pairwise(starts)]


def scan_in_processes(arguments: Sequence[str], ranges: Sequence[tuple[int, int]]) -> Job[list[ScanResult]]:
    """If one fails, or this is interrupted, the others are ended."""
    with contextlib.ExitStack() as cleanup:
        folder = Path(
            cleanup.enter_context(
                tempfile.TemporaryDirectory(prefix="elbowroom-", ignore_cleanup_errors=True)
            )
        )
        paths = [folder / f"{number}.json" for number in range(len(ranges))]
        running = {}
        for (first, last), path in zip(ranges, paths, strict=True):
            # Of an option that is given twice, the last counts. After "--" there are no options.
            cut = arguments.index("--") if "--" in arguments else len(arguments)
            share = [f"--frames={first}-{last}", "--jobs=1", f"--part={path}"]
            with path.with_suffix(".log").open("wb") as log:
                process = subprocess.Popen(
                    [*worker.program(), *arguments[:cut], *share, *arguments[cut:]],
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.DEVNULL,
                    stderr=log,
                    env=worker.environment(str(folder)),
                )
            cleanup.enter_context(process)
            cleanup.callback(process.kill)
            running[process] = first, last, path
        while running:
            yield Progress(f"{len(running)} processes running", 1 - len(running) / len(ranges))
            with contextlib.suppress(subprocess.TimeoutExpired):
                next(iter(running)).wait(_POLL_SECONDS)
            for process in [each for each in running if each.poll() is not None]:
                first, last, path = running.pop(process)
                if not path.exists():
                    said = path.with_suffix(".log").read_text(errors="replace").strip().splitlines()
                    cause = worker.crash_text(process.returncode)
                    if said and worker.status_of(process.returncode) is not None:
                        cause = said[-1].removeprefix("elbowroom: error: ")
                    raise ValueError(f"frames {first}-{last} could not be checked: {cause}")
        return list(map(read_animated_report, paths))
