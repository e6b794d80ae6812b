"""Small scenes saved as files, and the command line run on them in this process."""

import json
import sys
from typing import NamedTuple

import bpy

from elbowroom.blender_addon import cli
from elbowroom.blender_addon.commands.terminal import silence

PROGRAM = [sys.executable, "-c", "import sys; from elbowroom.blender_addon.cli import main; sys.exit(main())"]


class Outcome(NamedTuple):
    status: int
    out: str
    err: str
    report: dict | None

    @property
    def verdicts(self):
        return [finding["verdict"] for finding in self.report["findings"]]

    def assert_refused(self, cause):
        assert self.status == 2 and cause in self.err, self
        assert self.err.startswith("elbowroom: error: ") and self.err.count("\n") == 1, self.err


def run_command(capfd, report, *arguments):
    report.unlink(missing_ok=True)
    capfd.readouterr()
    status = cli.main([*map(str, arguments), "--report", str(report)])
    return Outcome(status, *capfd.readouterr(), json.loads(report.read_bytes()) if report.exists() else None)


def save(path, **options):
    """Save or export the scene, in the format that the suffix names."""
    operators = bpy.ops
    suffix = path.suffix[1:]
    writer = {
        "blend": operators.wm.save_as_mainfile,
        "glb": operators.export_scene.gltf,
        "gltf": operators.export_scene.gltf,
        "fbx": operators.export_scene.fbx,
        "obj": operators.wm.obj_export,
        "stl": operators.wm.stl_export,
        "ply": operators.wm.ply_export,
        "abc": operators.wm.alembic_export,
    }.get(suffix, operators.wm.usd_export)
    if suffix == "gltf":
        options["export_format"] = "GLTF_SEPARATE"
    with silence():
        writer(filepath=str(path), **options)
    return path


def obj_cube(headings, x=0, size=1):
    """A cube as OBJ text, with `headings` before the faces that they number. Below 0 it faces in."""
    lines = [
        f"v {x + size * (n // 4 - 0.5)} {size * (n // 2 % 2 - 0.5)} {size * (n % 2 - 0.5)}" for n in range(8)
    ]
    for number, face in enumerate(("0132", "4675", "0451", "2376", "0264", "1573")):
        lines += [headings[number]] if number in headings else []
        lines.append("f " + " ".join(str(int(corner) - 8) for corner in face))
    return "\n".join(lines) + "\n"
