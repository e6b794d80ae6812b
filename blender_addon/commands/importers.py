"""Reading a model with Blender's own importers, at their default settings."""

import mmap
import re
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

import bpy


def _open_blend(filepath: str) -> None:
    bpy.ops.wm.open_mainfile(filepath=filepath, load_ui=False, use_scripts=False)


def _import_usdz(filepath: str) -> None:
    """USD cannot look inside an archive whose suffix is in upper case."""
    with tempfile.TemporaryDirectory() as folder:
        if not filepath.endswith(".usdz"):
            filepath = shutil.copyfile(filepath, str(Path(folder, "model.usdz")))
        bpy.ops.wm.usd_import(filepath=filepath)


def _import_stl(filepath: str) -> None:
    """Blender reads a text STL that is cut short without complaint."""
    bpy.ops.wm.stl_import(filepath=filepath)
    with open(filepath, "rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        is_binary = len(content) == 84 + 50 * int.from_bytes(content[80:84], "little")
        if not is_binary and content.rfind(b"endsolid") <= content.rfind(b"vertex"):
            raise ValueError("it is cut short, or is not an STL file")


def _import_ply(filepath: str) -> None:
    """Blender reads a binary PLY whose faces are cut short without complaint."""
    bpy.ops.wm.ply_import(filepath=filepath)
    with open(filepath, "rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        header, size = content[: content.find(b"end_header")].decode("latin-1"), len(content)
    if "format binary" in header and size < len(header + "end_header\n") + _least_ply_bytes(header):
        raise ValueError("it is cut short")


def _least_ply_bytes(header: str) -> int:
    """The size of the data that a header promises, if each face that did not arrive is a triangle."""
    total = count = 0
    for line in header.splitlines():
        match line.split():
            case ["element", _, number]:
                count = int(number)
            case ["property", "list", counter, index, "vertex_indices" | "vertex_index"]:
                corners = 3 * count + sum(
                    len(mesh.loops) - 3 * len(mesh.polygons) for mesh in bpy.data.meshes
                )
                total += count * _ply_size(counter) + corners * _ply_size(index)
            case ["property", "list", kind, _, _] | ["property", kind, _]:
                total += count * _ply_size(kind)
    return total


def _ply_size(kind: str) -> int:
    if bits := re.search(r"\d+", kind):
        return int(bits[0]) // 8
    return {"char": 1, "short": 2, "double": 8}.get(kind.removeprefix("u"), 4)


IMPORTERS: dict[str, Callable[..., object]] = {
    ".blend": _open_blend,
    ".glb": bpy.ops.import_scene.gltf,
    ".gltf": bpy.ops.import_scene.gltf,
    ".obj": bpy.ops.wm.obj_import,
    ".stl": _import_stl,
    ".ply": _import_ply,
    ".fbx": bpy.ops.import_scene.fbx,
    ".usd": bpy.ops.wm.usd_import,
    ".usda": bpy.ops.wm.usd_import,
    ".usdc": bpy.ops.wm.usd_import,
    ".usdz": _import_usdz,
}


def load(path: Path) -> None:
    """Replace the open file with the model. Raises ValueError."""
    try:
        with path.open("rb") as file:
            if not file.read(1):
                raise ValueError("the file is empty")
        if path.suffix.lower() not in IMPORTERS:
            raise ValueError(f"a model's name must end in one of {' '.join(IMPORTERS)}")
        bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
        if IMPORTERS[path.suffix.lower()](filepath=str(path.absolute())) == {"CANCELLED"}:
            raise ValueError("Blender's importer gave up on it")
    except OSError as error:
        raise ValueError(f"cannot read {path}: {error.strerror}") from error
    except (ValueError, RuntimeError) as error:
        raise ValueError(f"cannot read {path}: {_cause(error)}") from error


def _cause(error: Exception) -> str:
    """Blender puts each of an importer's reports in the message, or a whole traceback."""
    lines = [line for line in str(error).splitlines() if line and not line.startswith((" ", "Location:"))]
    return lines[-1 if "Traceback" in lines[0] else 0].removeprefix("Error: ")
