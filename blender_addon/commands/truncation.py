"""Files that are cut short, which Blender would read in part without complaint, or crash on."""

import re
from mmap import mmap
from typing import Literal

_LONGEST_PLY_LIST = 510  # Blender takes faces of up to 255 corners, and each may have a UV pair.


def is_whole_stl(content: mmap) -> bool:
    is_binary = len(content) == 84 + 50 * int.from_bytes(content[80:84], "little")
    return is_binary or content.rfind(b"endsolid") > content.rfind(b"endfacet")


def is_whole_ply(content: mmap) -> bool:
    """Whether the vertices and faces of a binary PLY are all there. Blender can judge a text one."""
    header = re.match(rb"ply\s+format binary_(little|big)(.*?)end_header\r?\n", content, re.DOTALL)
    if not header:
        return True
    order: Literal["little", "big"] = "little" if header[1] == b"little" else "big"
    # Rows vary in length, so they must be walked. A pattern does that without a Python loop.
    data = b""
    for element in header[2].decode("latin-1").split("\nelement ")[1:]:
        (name, count), *lines = (line.split() for line in element.splitlines())
        if name not in ("vertex", "face"):
            break
        row = b"".join(_ply_pattern(words, order) for words in lines)
        data += b"(?:%s){%d}+" % (row, int(count))
    return bool(re.compile(data, re.DOTALL).match(content, header.end()))


def _ply_pattern(words: list[str], order: Literal["little", "big"]) -> bytes:
    """What matches the bytes that one line of the header describes."""
    match words:
        case ["property", "list", counter, item, _]:
            width = _ply_size(counter)
            lists = (
                re.escape(length.to_bytes(width, order)) + b".{%d}" % (length * _ply_size(item))
                for length in range(min(256**width, _LONGEST_PLY_LIST + 1))
            )
            return b"(?:%s)" % b"|".join(lists)
        case ["property", kind, _]:
            return b".{%d}" % _ply_size(kind)
    return b""


def _ply_size(kind: str) -> int:
    if bits := re.search(r"\d+", kind):
        return int(bits[0]) // 8
    return {"char": 1, "short": 2, "double": 8}.get(kind.removeprefix("u"), 4)
