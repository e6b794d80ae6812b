"""Reports on disk. Every failure is a ValueError that names the file and the cause."""

import os
import uuid
from collections.abc import Callable, Collection
from pathlib import Path

from ..jobs import Job, finish
from .csv_format import render_csv
from .html_format import illustrated, render_html
from .json_format import render_json
from .report import Report

RENDERERS: dict[str, Callable[[Report], str]] = {
    ".json": render_json,
    ".csv": render_csv,
    ".html": render_html,
}


def write_report(report: Report, path: Path) -> None:
    """Write in the format that the path's suffix names."""
    finish(write_report_job(report, path))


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


def write_whole(path: Path, text: str) -> None:
    """Replace a file in one step. After any failure it is as it was."""
    draft = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        try:
            draft.write_text(text, encoding="utf-8", errors="backslashreplace", newline="")
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise ValueError(f"cannot write {path}: {error.strerror}") from error
