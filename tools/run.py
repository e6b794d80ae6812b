"""Run a task in a virtual environment that this script sets up. It needs only Python 3.11 or 3.13."""

import argparse
import ctypes
import os
import shutil
import subprocess
import sys
import tempfile
import venv
from collections.abc import Callable
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[1]

# Each bpy is built for one Python. Beside 4.2 goes the NumPy that Blender 4.2 ships.
BEDS = {
    "4.5": ((3, 11), ["bpy==4.5.*"]),
    "4.2": ((3, 11), ["bpy==4.2.*", "numpy==1.24.3"]),
    "5.2": ((3, 13), ["bpy==5.2.*"]),
}
ENGINES_BED = "4.5"  # The one that gets MuJoCo, for tests/blender/engines, and bcf-client, for tests/bcf.

# What bpy loads on Linux even with no screen, and the Debian package of each.
LIBRARIES = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libSM.so.6": "libsm6",
    "libX11.so.6": "libx11-6",
    "libXfixes.so.3": "libxfixes3",
    "libXi.so.6": "libxi6",
    "libXrender.so.1": "libxrender1",
    "libXxf86vm.so.1": "libxxf86vm1",
    "libgomp.so.1": "libgomp1",
    "libxkbcommon.so.0": "libxkbcommon0",
}


class Bed:
    """A virtual environment with one version of bpy, and the project installed in place."""

    def __init__(self, version: str) -> None:
        self.folder = PROJECT / f".venv-bpy{version}"
        self.programs = self.folder / ("Scripts" if os.name == "nt" else "bin")
        self.requirements = BEDS[version][1]
        self.test_extras = "test,engines,bcf" if version == ENGINES_BED else "test"

    def prepare(self, extra: str | None) -> None:
        install_system_libraries()
        stamp = self.folder / f"installed-{extra or 'project'}.toml"
        settings = (PROJECT / "pyproject.toml").read_bytes()
        if stamp.exists() and stamp.read_bytes() == settings:
            return
        print(f"Installing into {self.folder.name} (about 1 GB in all)...", flush=True)
        venv.create(self.folder, with_pip=True, symlinks=os.name != "nt")
        install = ("-m", "pip", "install", "--quiet", "--disable-pip-version-check")
        self.run("python", *install, *self.requirements, "--editable", f".[{extra}]" if extra else ".")
        stamp.write_bytes(settings)

    def run(self, program: str, *arguments: str, folder: Path = PROJECT, good: int = 0) -> None:
        """Run one of the environment's programs. Unless it ends well, exit with its status."""
        status = subprocess.run([self.programs / program, *arguments], cwd=folder).returncode
        if status not in (0, good):
            sys.exit(status)


def install_system_libraries() -> None:
    if sys.platform != "linux":
        return
    packages = [package for library, package in LIBRARIES.items() if not can_load(library)]
    if not packages:
        return
    install = ["apt-get", "install", "--yes", "--no-install-recommends", *packages]
    if os.geteuid() or not shutil.which("apt-get"):
        sys.exit(f"bpy needs some system libraries. On Debian or Ubuntu, run: sudo {' '.join(install)}")
    subprocess.run(["apt-get", "update"], check=True)
    subprocess.run(install, check=True, env=os.environ | {"DEBIAN_FRONTEND": "noninteractive"})


def can_load(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def example(bed: Bed, arguments: list[str]) -> None:
    """make the example scene and check it"""
    bed.prepare(None)
    model = str(Path("build", "plant_room.blend"))
    bed.run("python", str(Path("examples", "plant_room.py")), model)
    # The scene is meant to have clashes, for which the status is 1.
    bed.run("elbowroom", "check", model, "--clearance", "100mm", *arguments, good=1)


def test(bed: Bed, arguments: list[str]) -> None:
    """run the tests in two processes; further arguments go to pytest"""
    bed.prepare(bed.test_extras)
    bed.run("python", "-m", "pytest", "--numprocesses=2", "--dist=loadgroup", *arguments)


def setup(bed: Bed, arguments: list[str]) -> None:
    """install what the tests need, without running them"""
    bed.prepare(bed.test_extras)


def build_zip(bed: Bed, arguments: list[str]) -> None:
    """build the extension into dist/"""
    bed.prepare(None)
    bed.run("python", str(Path("tools", "build_zip.py")), *arguments)


def lint(bed: Bed, arguments: list[str]) -> None:
    """run ruff and mypy"""
    bed.prepare("lint")
    bed.run("ruff", "check")
    bed.run("ruff", "format", "--check")
    # mypy names a package after its folder, and the checkout's folder can have any name.
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "elbowroom").symlink_to(PROJECT, target_is_directory=True)
        source = [
            f"elbowroom/{part}" for part in ("__init__.py", "core", "blender_addon", "tools", "examples")
        ]
        # NumPy types most arithmetic as Any, and a variable between it and the return would check nothing.
        flags = ["--strict", "--implicit-reexport", "--no-warn-return-any"]
        bed.run("mypy", *flags, *source, *arguments, folder=Path(folder))


TASKS: dict[str, Callable[[Bed, list[str]], None]] = {
    "example": example,
    "test": test,
    "setup": setup,
    "zip": build_zip,
    "lint": lint,
}


def main() -> None:
    usable = [version for version, (python, _) in BEDS.items() if python == sys.version_info[:2]]
    if not usable:
        sys.exit(f"bpy needs Python 3.11 or 3.13, and this is {sys.version.split()[0]}")
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    summaries = "; ".join(f"{name}: {task.__doc__}" for name, task in TASKS.items())
    parser.add_argument("--bpy", choices=usable, default=usable[0], help="default: %(default)s")
    parser.add_argument("task", choices=TASKS, help=summaries)
    parser.add_argument("arguments", nargs=argparse.REMAINDER)
    options = parser.parse_args()
    TASKS[options.task](Bed(options.bpy), options.arguments)


if __name__ == "__main__":
    main()
