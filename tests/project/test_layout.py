"""Rules that hold for the source as a whole."""

import ast
import os
import subprocess
import sys
import tomllib

from support.shared import PROJECT

BLENDER = {"addon_utils", "blf", "bmesh", "bpy", "bpy_extras", "gpu", "gpu_extras", "mathutils"}


def imports_under(folder):
    """Each import as (file, module), even inside a function. A relative one starts with a dot."""
    for file in (PROJECT / folder).rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                yield from ((file.name, alias.name) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                prefix = "." * node.level + (f"{node.module}." if node.module else "")
                yield from ((file.name, prefix + alias.name) for alias in node.names)


def outside(folder, allowed):
    allowed = {"", "numpy", *sys.stdlib_module_names, *allowed} - {"threading"}
    return [(file, module) for file, module in imports_under(folder) if module.split(".")[0] not in allowed]


def test_core_imports_nothing_of_blender():
    assert outside("core", set()) == []
    assert [entry for entry in imports_under("core") if "blender_addon" in entry[1]] == []


def test_importing_core_does_not_load_blender():
    script = "import sys, elbowroom.core; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "numpy" in loaded and not BLENDER.intersection(loaded)


def test_the_add_on_needs_only_what_blender_ships():
    assert outside("blender_addon", BLENDER | {"bl_ui"}) == []


def test_the_manifest_and_pyproject_agree():
    manifest, pyproject = (
        tomllib.loads((PROJECT / name).read_text(encoding="utf-8"))
        for name in ("blender_manifest.toml", "pyproject.toml")
    )
    assert manifest["version"] == pyproject["project"]["version"]
    assert manifest["license"] == [f"SPDX:{pyproject['project']['license']}"]


def test_a_missing_bed_fails_only_where_beds_are_required():
    environment = os.environ | {"ELBOWROOM_BLENDER_ROOT": ""}
    command = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider", "tests/gui/test_scenarios.py"]
    lenient, strict = (
        subprocess.run([*command, *flag], cwd=PROJECT, env=environment, capture_output=True, text=True)
        for flag in ([], ["--require-beds"])
    )
    assert lenient.returncode == 0 and "skipped" in lenient.stdout
    assert strict.returncode == 1 and "A test bed is missing" in strict.stdout
