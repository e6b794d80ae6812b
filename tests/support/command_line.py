"""Small scenes saved as files, and the command line run on them in this process."""

import json
from typing import NamedTuple

import bpy

from elbowroom.blender_addon import cli
from elbowroom.blender_addon.commands.terminal import silence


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


def add_cube(name, location=(0, 0, 0), size=2):
    bpy.ops.mesh.primitive_cube_add(size=size, location=location)
    bpy.context.object.name = name
    return bpy.context.object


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
    }.get(suffix, operators.wm.usd_export)
    if suffix == "gltf":
        options["export_format"] = "GLTF_SEPARATE"
    with silence():
        writer(filepath=str(path), **options)
    return path
