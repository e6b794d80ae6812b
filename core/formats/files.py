"""Reports on disk. Every failure is a ValueError that names the file and the cause."""

import os
import uuid
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ..base import Job
from ..results import Finding, FindingKey, FindingPicture, ScanResult
from .bcf_format import with_snapshots, write_bcf
from .csv_format import write_csv
from .html_format import worst_clashes, write_html
from .json_format import write_json

DrawPictures = Callable[[Sequence[Finding]], Job[dict[FindingKey, FindingPicture]]]


class Format(NamedTuple):
    write: Callable[[ScanResult], Job[bytes]]
    pictured: Callable[[ScanResult], list[Finding]] | None = None  # The findings that it has pictures of.


FORMATS = {
    ".json": Format(write_json),
    ".csv": Format(write_csv),
    ".html": Format(write_html, worst_clashes),
    ".bcf": Format(write_bcf, with_snapshots),
}


def write_report(result: ScanResult, path: Path, draw: DrawPictures | None = None) -> Job[None]:
    """Write a result whole or not at all, in the format that the path's suffix names.

    Args:
        draw: Draws findings, for a format that has pictures. Only whoever has the model can do that.
    """
    check_destination(path)
    write, pictured = FORMATS[path.suffix.lower()]
    if draw and pictured:
        result = replace(result, pictures=(yield from draw(pictured(result))))
    write_whole(path, (yield from write(result)))


def check_destination(path: Path, suffixes: Collection[str] = FORMATS, whose: str = "a report's") -> None:
    """Refuse a path that cannot take a report, so that a slip shows before a long scan."""
    if path.suffix.lower() not in suffixes:
        raise ValueError(f"cannot write {path}: {whose} name must end in {' or '.join(suffixes)}")
    if not os.path.isdir(path.parent):
        raise ValueError(f"cannot write {path}: the folder {path.parent} does not exist")
    if os.path.isdir(path):
        raise ValueError(f"cannot write {path}: it is a folder")
    try:
        draft = _draft_of(path)
        draft.touch()
        draft.unlink()
        if os.path.exists(path):
            path.replace(path)  # It changes nothing, but Windows refuses it while the file is open elsewhere.
            if os.name == "nt":  # Nor can a read-only file be replaced there.
                path.open("ab").close()
    except OSError as error:
        raise _cannot_write(path, error) from error


def write_whole(path: Path, content: bytes) -> None:
    """Replace a file in one step. After any failure it is as it was."""
    draft = _draft_of(path)
    try:
        try:
            draft.write_bytes(content)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise _cannot_write(path, error) from error


def _draft_of(path: Path) -> Path:
    return path.with_name(f".{uuid.uuid4().hex}.tmp")


def _cannot_write(path: Path, error: OSError) -> ValueError:
    may_be_open = os.name == "nt" and isinstance(error, PermissionError) and os.path.exists(path)
    advice = "; is it open in another program, such as Excel, or read-only?" if may_be_open else ""
    return ValueError(f"cannot write {path}: {(error.strerror or str(error)).rstrip('.')}{advice}")
