"""The container of a glTF 2.0 model, so that its JSON can be changed after Blender has written it."""

import base64
import json
import struct
from typing import Any

GLTF_SUFFIXES = ".glb", ".gltf"


def unpack_glb(glb: bytes) -> tuple[dict[str, Any], bytes]:
    """The document and the binary chunk of a well-formed GLB."""
    end = 20 + int.from_bytes(glb[12:16], "little")
    return json.loads(glb[20:end]), glb[end + 8 :]


def pack_gltf(document: dict[str, Any], data: bytes, suffix: str) -> bytes:
    """One file of the kind that the suffix names. `data` is the only buffer, padded to four bytes."""
    if suffix.lower() == ".gltf":
        uri = f"data:application/octet-stream;base64,{base64.b64encode(data).decode()}"
        return json.dumps(document | {"buffers": [{"byteLength": len(data), "uri": uri}]}, indent=1).encode()
    text = json.dumps(document, separators=(",", ":")).encode()
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(data), b"BIN") + data
    return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks
