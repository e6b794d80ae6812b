"""Build and validate the extension with the builder inside bpy. Usage: build_zip.py [FOLDER]"""

import subprocess
import sys
import tomllib
from pathlib import Path

import bpy

PROJECT = Path(__file__).resolve().parents[1]


def main() -> None:
    manifest = tomllib.loads((PROJECT / "blender_manifest.toml").read_text(encoding="utf-8"))
    folder = Path(sys.argv[1]) if len(sys.argv) > 1 else PROJECT / "dist"
    folder.mkdir(parents=True, exist_ok=True)
    archive = str(folder / f"{manifest['id']}-{manifest['version']}.zip")
    scripts = bpy.utils.system_resource("SCRIPTS")  # type: ignore[attr-defined]
    builder = Path(scripts, "addons_core", "bl_pkg", "cli", "blender_ext.py")
    for step in ("build", "--source-dir", str(PROJECT), "--output-filepath", archive), ("validate", archive):
        subprocess.run([sys.executable, builder, *step], check=True)


if __name__ == "__main__":
    main()
