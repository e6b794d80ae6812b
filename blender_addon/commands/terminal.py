"""Output: plain lines, tables, a progress bar, and silence while Blender chatters."""

import contextlib
import ctypes
import io
import os
import shutil
import sys
import tempfile
import time
import unicodedata
from collections.abc import Collection, Iterator, Sequence

from ...core.base import Job, Progress, T

_BAR_WIDTH = 24
_BAR_SECONDS = 0.1


def say(*lines: str) -> None:
    """Print lines that may hold any name, on a stream of any encoding."""
    encoding = sys.stdout.encoding or "utf-8"
    text = "\n".join(map(_printable, lines))
    if not "≥".encode(encoding, "ignore"):  # As in a log on Windows.
        text = text.replace("≥ ", ">=")
    text = text.encode(encoding, "backslashreplace").decode(encoding)
    try:
        print(text, flush=True)
    # A closed pipe, as after `| head`, is a plain OSError on Windows. The report and the status still count.
    except OSError:
        with open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), sys.stdout.fileno())


def table(rows: Sequence[Sequence[str]], align_right: Collection[int] = ()) -> list[str]:
    """The lines of a table whose first row is its heading."""
    cells = [[_printable(cell) for cell in row] for row in rows]
    widths = [max(map(_width, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])

    def padded(column: int, cell: str) -> str:
        padding = " " * (widths[column] - _width(cell))
        return padding + cell if column in align_right else cell + padding

    return ["  ".join(padded(*entry) for entry in enumerate(row)).rstrip() for row in cells]


def with_progress_bar(job: Job[T]) -> T:
    """Run a job to its end. If stderr is a terminal, it shows a bar meanwhile."""
    on_terminal, due = sys.stderr.isatty(), 0.0
    room = shutil.get_terminal_size().columns - 1
    try:
        while True:
            progress = next(job)
            if on_terminal and time.monotonic() >= due:
                due = time.monotonic() + _BAR_SECONDS
                print(f"\r{_bar(progress):{room}.{room}}", end="", file=sys.stderr, flush=True)
    except StopIteration as end:
        result: T = end.value
        return result
    finally:
        if on_terminal:
            print(f"\r{'':{room}}\r", end="", file=sys.stderr, flush=True)


@contextlib.contextmanager
def silence() -> Iterator[list[str]]:
    """Hold back what Blender and its importers print. Afterwards the list has the lines that C printed."""
    lines: list[str] = []
    with contextlib.ExitStack() as restore:
        _flush()
        log = restore.enter_context(tempfile.TemporaryFile())
        for descriptor in 1, 2:
            original = os.dup(descriptor)
            restore.callback(os.close, original)
            restore.callback(os.dup2, original, descriptor)
            os.dup2(log.fileno(), descriptor)
        restore.callback(_flush)
        restore.enter_context(contextlib.redirect_stdout(io.StringIO()))
        restore.enter_context(contextlib.redirect_stderr(io.StringIO()))
        yield lines
        _flush()
        log.seek(0)
        lines += log.read().decode(errors="replace").splitlines()


def silenced(job: Job[T]) -> Job[T]:
    """Silent during each step only, so that a progress bar shows between them."""
    while True:
        with silence():
            try:
                progress = next(job)
            except StopIteration as end:
                result: T = end.value
                return result
        yield progress


def _flush() -> None:
    sys.stdout.flush()
    sys.stderr.flush()
    ctypes.CDLL("ucrtbase" if os.name == "nt" else None).fflush(None)


def _bar(progress: Progress) -> str:
    filled = "#" * round(progress.fraction * _BAR_WIDTH)
    return f"[{filled:{_BAR_WIDTH}}] {progress.fraction:4.0%} {progress.stage}"


def _printable(text: str) -> str:
    """A name must not start a new line or steer the terminal."""
    if text.isprintable():
        return text
    return "".join(ascii(char)[1:-1] if unicodedata.category(char) == "Cc" else char for char in text)


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    composed = unicodedata.normalize("NFC", text)
    return sum(2 if unicodedata.east_asian_width(char) in "WF" else 1 for char in composed)
