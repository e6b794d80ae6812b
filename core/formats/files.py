"""Reports on disk. Every failure is a ValueError that names the file and the cause."""

import os
import uuid
from collections.abc import Callable, Collection, Iterable
from pathlib import Path

from ..base import Job, finish
from ..results import Report
from .csv_format import render_csv
from .html_format import illustrated, render_html
from .json_format import render_json

RENDERERS: dict[str, Callable[[Report], str]] = {
    ".json": render_json,
    ".csv": render_csv,
    ".html": render_html,
}


def write_report(report: Report, path: Path) -> None:
    """Write in the format that the path's suffix names."""
    finish(write_report_job(report, path))


def write_reports(report: Report, paths: Iterable[Path]) -> None:
    """One that cannot be written, as when it was opened during the scan, does not stop the others."""
    errors = []
    for path in paths:
        try:
            write_report(report, path)
        except ValueError as error:
            errors.append(error)
    if errors:
        raise errors[0]


def write_report_job(report: Report, path: Path) -> Job[None]:
    check_destination(path)
    render = RENDERERS[path.suffix.lower()]
    write_whole(path, render((yield from illustrated(report)) if render is render_html else report))


def check_destination(path: Path, suffixes: Collection[str] = RENDERERS) -> None:
    """Refuse a path that cannot take a report, so that a slip shows before a long scan."""
    if path.suffix.lower() not in suffixes:
        raise ValueError(f"cannot write {path}: a report's name must end in {' or '.join(suffixes)}")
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


def write_whole(path: Path, text: str) -> None:
    """Replace a file in one step. After any failure it is as it was."""
    draft = _draft_of(path)
    try:
        try:
            draft.write_text(text, encoding="utf-8", errors="backslashreplace", newline="")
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
