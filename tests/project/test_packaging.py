"""The zip, the wheel and a git URL each deliver the whole product and nothing else."""

import os
import shutil
import subprocess
import sys
import zipfile

import pytest

from support.shared import PROJECT

INSTALL_ZIP = """
import sys, bpy, addon_utils

def handlers():
    return {name: len(value) for name in dir(bpy.app.handlers)
            if isinstance(value := getattr(bpy.app.handlers, name), list)}

name, before = "bl_ext.user_default.elbowroom", handlers()
bpy.ops.extensions.package_install_files(filepath=sys.argv[1], repo="user_default", enable_on_install=True)
try:
    assert addon_utils.check(name) == (True, True)
    addon_utils._extensions_warnings_get._is_first = True
    assert not addon_utils._extensions_warnings_get(), addon_utils._extensions_warnings_get()
    assert "elbowroom" not in sys.modules
    bpy.ops.preferences.addon_disable(module=name)
    assert not [kind for kind in dir(bpy.types) if kind.startswith("ELBOWROOM")]
    assert handlers() == before
    bpy.ops.preferences.addon_enable(module=name)
    assert hasattr(bpy.types, "ELBOWROOM_MT_object")
finally:
    bpy.ops.preferences.addon_disable(module=name)
"""


def source_of(checkout):
    patterns = ("__init__.py", "core/**/*.py", "blender_addon/**/*.py")
    return {file.relative_to(checkout).as_posix() for pattern in patterns for file in checkout.glob(pattern)}


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=300, **options)
    assert done.returncode == 0 and "Traceback" not in done.stdout + done.stderr, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    """A copy of the project in a folder of another name, with a user's stray files in it."""
    folder = tmp_path_factory.mktemp("checkout") / "my copy"
    shutil.copytree(PROJECT, folder, ignore=shutil.ignore_patterns(".*", "build", "dist", "*.egg-info"))
    (folder / "report.json").write_text("{}")
    (folder / "scratch.py").write_text("")
    return folder


def test_the_zip_installs_with_no_warning(checkout, tmp_path):
    run(sys.executable, checkout / "tools" / "build_zip.py", tmp_path)
    (archive,) = tmp_path.glob("elbowroom-*.zip")
    with zipfile.ZipFile(archive) as contents:
        files = {name for name in contents.namelist() if not name.endswith("/")}
    assert files == source_of(checkout) | {"blender_manifest.toml", "LICENSE"}
    profile = {"BLENDER_USER_RESOURCES": str(tmp_path)}
    run(sys.executable, "-c", INSTALL_ZIP, archive, env=os.environ | profile)


def test_a_zip_of_the_whole_repository_installs_too(checkout, tmp_path):
    """As the README tells a Blender user to do. Such a download has everything in one folder."""
    shutil.copytree(checkout, tmp_path / "download" / "elbowroom-main")
    archive = shutil.make_archive(tmp_path / "elbowroom-main", "zip", tmp_path / "download")
    profile = {"BLENDER_USER_RESOURCES": str(tmp_path)}
    run(sys.executable, "-c", INSTALL_ZIP, archive, env=os.environ | profile)


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_pip_installs_the_package_and_its_command(checkout, tmp_path, origin):
    pip = (sys.executable, "-m", "pip", "--quiet")
    if origin == "wheel":
        run(*pip, "wheel", "--no-deps", "--wheel-dir", tmp_path, checkout)
        (source,) = tmp_path.glob("*.whl")
    else:
        git = ("git", "-C", checkout, "-c", "user.name=Test", "-c", "user.email=test@example.invalid")
        for step in ["init"], ["add", "."], ["commit", "--no-gpg-sign", "--message", "All"]:
            run(*git, *step)
        source = f"git+{checkout.as_uri()}"
    target = tmp_path / "site"
    run(*pip, "install", "--no-deps", "--target", target, source)

    package = target / "elbowroom"
    installed = {file.relative_to(package).as_posix() for file in package.rglob("*.py")}
    assert installed == source_of(checkout)
    environment = os.environ | {"PYTHONPATH": str(target)}
    script = "import elbowroom.core; print(elbowroom.core.__file__)"
    assert str(package) in run(sys.executable, "-c", script, env=environment, cwd=tmp_path)
    assert "--clearance" in run(target / "bin" / "elbowroom", "check", "--help", env=environment)
