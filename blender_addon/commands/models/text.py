"""Text models as editors save them. Blender misreads some such files, so it is given a tidy copy."""

import codecs
import re
from pathlib import Path

from .importing import Import

DAMAGED = "the file is cut short or damaged"

NUMBER = rb"[-+]?+(?:(?:\d++\.?+\d*+|\.\d++)(?:[eE][-+]?+\d++)?+|(?i:nan(?:\(\w+\))?|inf(?:inity)?))"


def tidied(text: bytes) -> bytes:
    """Without a byte order mark, with plain line ends, and with single spaces between words only."""
    if text.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise ValueError("it is UTF-16 text, which Blender cannot read; save it as UTF-8")
    # A mark can start any line, where files were joined. Ctrl-Z ends a file in DOS.
    text = text.replace(codecs.BOM_UTF8, b"").rstrip(b"\x1a")
    if b"\0" in text.removesuffix(b"\0"):
        raise ValueError(f"{DAMAGED}: it has zero bytes where text should be")
    text = text.removesuffix(b"\0").replace(b"\r\n", b"\n").translate(bytes.maketrans(b"\r\t", b"\n "))
    text = re.sub(rb"  +", b" ", text.replace("\N{NO-BREAK SPACE}".encode(), b" "))
    return text.replace(b" \n", b"\n").replace(b"\n ", b"\n").strip(b" ")


def refuse_line(text: bytes, pattern: bytes, cause: str) -> None:
    """Raise ValueError for the first line whose start matches."""
    if found := re.search(b"\n" + pattern, b"\n" + text):
        line = text[found.start() : found.start() + 60].partition(b"\n")[0].decode(errors="replace")
        number = text.count(b"\n", 0, found.start()) + 1
        raise ValueError(f"line {number}, {line!r}, {cause}")


def saved(model: Import, content: bytes) -> Path:
    path = model.spare_path()
    path.write_bytes(content)
    return path
