"""Reading a model with Blender's own importers, at their default settings."""

import mmap
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

import bpy

from .truncation import is_whole_ply, is_whole_stl


def _open_blend(filepath: str) -> None:
    # The active view layer is saved with the UI.
    bpy.ops.wm.open_mainfile(filepath=filepath, load_ui=True, use_scripts=False)


def _import_usdz(filepath: str) -> None:
    """USD cannot look inside an archive whose suffix is in upper case."""
    with tempfile.TemporaryDirectory() as folder:
        if not filepath.endswith(".usdz"):
            filepath = shutil.copyfile(filepath, str(Path(folder, "model.usdz")))
        bpy.ops.wm.usd_import(filepath=filepath)


IMPORTERS: dict[str, Callable[..., object]] = {
    ".blend": _open_blend,
    ".glb": bpy.ops.import_scene.gltf,
    ".gltf": bpy.ops.import_scene.gltf,
    ".obj": bpy.ops.wm.obj_import,
    ".stl": bpy.ops.wm.stl_import,
    ".ply": bpy.ops.wm.ply_import,
    ".fbx": bpy.ops.import_scene.fbx,
    ".usd": bpy.ops.wm.usd_import,
    ".usda": bpy.ops.wm.usd_import,
    ".usdc": bpy.ops.wm.usd_import,
    ".usdz": _import_usdz,
}

_IS_WHOLE = {".stl": is_whole_stl, ".ply": is_whole_ply}


def load(path: Path) -> None:
    """Replace the open file with the model. Raises ValueError."""
    try:
        _inspect(path)
        bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
        if IMPORTERS[path.suffix.lower()](filepath=str(path.absolute())) == {"CANCELLED"}:
            raise ValueError("Blender's importer gave up on it")
    except OSError as error:
        raise ValueError(f"cannot read {path}: {error.strerror}") from error
    except (ValueError, RuntimeError) as error:
        raise ValueError(f"cannot read {path}: {_cause(error)}") from error


def _inspect(path: Path) -> None:
    suffix = path.suffix.lower()
    with path.open("rb") as file:
        if suffix not in IMPORTERS:
            raise ValueError(f"a model's name must end in one of {' '.join(IMPORTERS)}")
        if not file.read(1):
            raise ValueError("the file is empty")
        if suffix in _IS_WHOLE:
            with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
                if not _IS_WHOLE[suffix](content):
                    raise ValueError("the file is cut short or damaged")


def _cause(error: Exception) -> str:
    """Blender puts each of an importer's reports in the message, or a whole traceback."""
    lines = [line for line in str(error).splitlines() if line and not line.startswith((" ", "Location:"))]
    return lines[-1 if "Traceback" in lines[0] else 0].removeprefix("Error: ")
