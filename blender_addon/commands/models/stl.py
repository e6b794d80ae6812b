"""STL, binary or text. Blender reads one that is cut short without complaint."""

import bpy

from .importing import Import
from .text import DAMAGED, NUMBER, refuse_line, saved, tidied

_HEADER, _RECORD = 84, 50
_LONGEST_PADDING = 512


def import_stl(model: Import) -> None:
    content = model.path.read_bytes()
    count = int.from_bytes(content[80:_HEADER], "little")
    padding = len(content) - _HEADER - _RECORD * count
    if padding == 0 or (
        count and 0 < padding <= _LONGEST_PADDING and not content[-padding:].strip(b"\0\r\n\x1a ")
    ):
        content = content[: len(content) - padding]
        # No exporter writes two triangles in a row that are only a point at the origin, with no normal.
        if content.find(bytes(3 * _RECORD), _HEADER) >= 0 or content.endswith(bytes(2 * _RECORD)):
            raise ValueError(f"{DAMAGED}: some of its triangles are only zero bytes")
        model.run(bpy.ops.wm.stl_import, saved(model, content) if padding else None)
        return
    if b"\0" in content[:_HEADER] and not content.startswith((b"\xff\xfe", b"\xfe\xff")):
        raise ValueError(f"{DAMAGED}: its size does not fit the {count} triangles that it states")
    text = tidied(content).lower()  # Blender knows the keywords in lower case only.
    if text.rfind(b"endsolid") <= max(text.rfind(b"endfacet"), text.rfind(b"vertex ")):
        raise ValueError(DAMAGED)
    refuse_line(text, rb"vertex(?!(?: %s){3}\s)" % NUMBER, "is not a vertex of three numbers")
    refuse_line(text, rb"outer loop\n++(?!(?:vertex .*\n++){3}endloop)", "is not followed by three vertices")
    model.run(bpy.ops.wm.stl_import, saved(model, text + b"\n"))
