"""What an importer is given, and what it tells of its work."""

import tempfile
from dataclasses import dataclass, field
from pathlib import Path

import bpy

from ...scene.animation.unkeyed import Values


@dataclass
class Import:
    path: Path  # Absolute.
    has_unit: bool = False  # The user has said what the file's unit is.
    is_animated: bool = False  # A range of frames will be checked.
    by_clip: bool = False  # That will be done for one clip at a time, so none is to be played yet.
    neutral: Values | None = None  # For a `ClipPlayer`, if the file stores a pose.
    notices: list[str] = field(default_factory=list)
    doubts: list[tuple[str, str]] = field(default_factory=list)  # What may be misread: a name, and why.
    is_unit_known: bool = True
    prim_paths: dict[str, str] = field(default_factory=dict)  # USD: by the name of the object.

    def run(self, importer: object, path: Path | None = None, **settings: object) -> None:
        assert callable(importer)
        if importer(filepath=str(path or self.path), **settings) == {"CANCELLED"}:
            raise ValueError("Blender's importer gave up on it")

    def spare_path(self) -> Path:
        """Where a copy can go. It keeps the file's name, and lasts as long as Blender may read from it."""
        return Path(tempfile.mkdtemp(dir=bpy.app.tempdir), self.path.stem + self.path.suffix.lower())
