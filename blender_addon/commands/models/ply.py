"""PLY, binary or text. Blender is strict about spaces, and reads part of a damaged file or crashes."""

import re
from typing import Literal

import bpy

from .importing import Import
from .text import DAMAGED, NUMBER, refuse_line, saved, tidied

_LONGEST_LIST = 510  # Blender takes faces of up to 255 corners, and each may have a UV pair.

Element = tuple[str, int, list[list[str]]]  # Its name, its number of rows, and the words of each property.


def import_ply(model: Import) -> None:
    content = model.path.read_bytes()
    # In a binary file, the data starts right after the kind of line end that the header uses.
    line_end = rb"\r?\n" if b"\n" in content[:16] else rb"\r\n?|\n"
    end = re.search(rb"[\r\n][ \t]*end_header[ \t]*(?:%s)" % line_end, content)
    header = _without_blank_lines(tidied(content[: end.end()] if end else content))
    if not (end and header.startswith(b"ply\n")):
        raise ValueError(f"{DAMAGED}: it has no PLY header")
    elements = []
    for element in header.decode("latin-1").split("\nelement ")[1:]:
        (name, count), *lines = (line.split() for line in element.splitlines())
        elements.append((name, int(count), lines))
    if binary := re.search(rb"\nformat binary_(little|big)", header):
        data = content[end.end() :]
        _check_binary(data, elements, "little" if binary[1] == b"little" else "big")
    else:
        data = _without_blank_lines(tidied(content[end.end() :]) + b"\n")
        _check_text(data, elements)
    model.run(bpy.ops.wm.ply_import, None if header + data == content else saved(model, header + data))


def _without_blank_lines(text: bytes) -> bytes:
    return re.sub(rb"\n\n+", b"\n", text).lstrip(b"\n")


def _check_text(data: bytes, elements: list[Element]) -> None:
    rows, stated = data.count(b"\n"), sum(count for _, count, _ in elements)
    if rows != stated:
        raise ValueError(f"{DAMAGED}: its header states {stated} rows of data, and it has {rows}")
    refuse_line(data, rb"(?!%s(?: %s)*+\n|\Z)" % (NUMBER, NUMBER), "of its data is not a row of numbers")
    lists = b"|".join(rb"%d(?: \S++){%d}" % (length, length) for length in range(_LONGEST_LIST + 1))
    position = 0
    for name, count, lines in elements:
        row = b" ".join(
            b"(?:%s)" % lists if words[1] == "list" else rb"\S++" for words in lines if words[0] == "property"
        )
        if not (whole := re.compile(rb"(?:%s[^\n]*+\n){%d}+" % (row, count)).match(data, position)):
            raise ValueError(f"{DAMAGED}: a {name} has fewer numbers than it should")
        position = whole.end()


def _check_binary(data: bytes, elements: list[Element], order: Literal["little", "big"]) -> None:
    """Whether the vertices and faces are all there."""
    # Rows vary in length, so they must be walked. A pattern does that without a Python loop.
    pattern = b""
    for name, count, lines in elements:
        if name not in ("vertex", "face"):
            break
        pattern += b"(?:%s){%d}+" % (b"".join(_pattern(words, order) for words in lines), count)
    if not re.match(pattern, data, re.DOTALL):
        raise ValueError(DAMAGED)


def _pattern(words: list[str], order: Literal["little", "big"]) -> bytes:
    """What matches the bytes that one line of the header describes."""
    match words:
        case ["property", "list", counter, item, name]:
            width = _size(counter)
            shortest = 1 if name.startswith("vertex_ind") else 0  # Faces of no corners are lost data.
            lists = (
                re.escape(length.to_bytes(width, order)) + b".{%d}" % (length * _size(item))
                for length in range(shortest, min(256**width, _LONGEST_LIST + 1))
            )
            return b"(?:%s)" % b"|".join(lists)
        case ["property", kind, _]:
            return b".{%d}" % _size(kind)
    return b""


def _size(kind: str) -> int:
    if bits := re.search(r"\d+", kind):
        return int(bits[0]) // 8
    return {"char": 1, "short": 2, "double": 8}.get(kind.removeprefix("u"), 4)
