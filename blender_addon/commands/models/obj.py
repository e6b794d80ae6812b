"""OBJ: which lines name its objects, and what tells a damaged file from a whole one."""

import re

import bpy

from .importing import Import
from .obj_groups import join_patches
from .text import DAMAGED, NUMBER, refuse_line, saved, tidied


def import_obj(model: Import) -> None:
    text = tidied(model.path.read_bytes())
    if b"\\\n" in text:  # A backslash continues a line.
        text = re.sub(rb"(?m)^[vf] (?:.*\\\n)+.*", _as_one_line, text)
    _refuse_damage(text)
    objects = re.findall(rb"\no (.+)", b"\n" + text)
    # Where several objects are named with "o", their groups are only regions of them.
    by_groups = len(objects) < 2 and len(re.findall(rb"\ng ", b"\n" + text)) > 1
    # Materials change no shape. A comment that ends in a backslash, as a path may, would swallow a line.
    text = re.sub(rb"\n(?:mtllib |#).*", b"\n", b"\n" + text)
    model.run(bpy.ops.wm.obj_import, saved(model, text + b"\n"), use_split_groups=by_groups)
    if by_groups:
        materials = [name.decode(errors="replace") for name in set(re.findall(rb"\nusemtl (.+)", text))]
        join_patches(model, materials, objects[0].decode(errors="replace") if objects else None)


def _as_one_line(lines: re.Match[bytes]) -> bytes:
    """Blank lines follow it, so that a message gives later lines their true numbers."""
    return b" ".join(lines[0].replace(b"\\\n", b" ").split()) + b"\n" * lines[0].count(b"\n")


def _refuse_damage(text: bytes) -> None:
    body, _, last = text.rpartition(b"\n")  # `last` is a line that was not ended.
    if _is_broken_off(last, has_faces=b"\nf " in body):
        raise ValueError(f"{DAMAGED}: it ends in the middle of an object")
    refuse_line(text, rb"v(?![a-z]|(?: %s){3}(?:[\s#]|\Z))" % NUMBER, "is not a vertex of three numbers")
    refuse_line(text, rb"f(?![a-z]|(?: -?\d[-\d/]*+)++ ?(?:[\n#]|\Z))", "is not a face")
    after_faces = text[max(text.rfind(b"\n%s " % kind) for kind in (b"f", b"l", b"p")) + 1 :]
    if b"\nf " in text and re.search(rb"\nv[nt] ", after_faces):
        raise ValueError(f"{DAMAGED}: its last object has normals or UVs, and no faces")


def _is_broken_off(line: bytes, has_faces: bool) -> bool:
    match line.partition(b"#")[0].split():
        case [b"f", *corners]:
            forms = {re.sub(rb"-?\d+", b"0", corner) for corner in corners}
            return len(corners) < 3 or len(forms) > 1
        case [b"v" | b"vn" | b"vt" | b"o", *_]:
            return has_faces
    return False
