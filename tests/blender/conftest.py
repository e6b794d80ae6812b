"""Tests here run in the real `bpy` module, with the add-on registered, each in an empty file."""

import os
import tempfile

import pytest

# Blender reads this once, on import. It keeps the tests away from the user's own profile.
_profile = tempfile.TemporaryDirectory(prefix="elbowroom-profile-")
os.environ["BLENDER_USER_RESOURCES"] = _profile.name

import bpy  # noqa: E402

import elbowroom  # noqa: E402


@pytest.fixture(scope="session", autouse=True)
def addon():
    elbowroom.register()
    yield
    elbowroom.unregister()  # Blender crashes or hangs at exit if a class is still registered.
    if bpy.app.version < (5, 0):
        elbowroom.blender_addon._clear_at_exit("io_scene_gltf2")  # Its exporter has the same leak.


@pytest.fixture(autouse=True)
def empty_file(addon):
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)


@pytest.fixture
def scene(empty_file):
    return bpy.context.scene


@pytest.fixture
def told(capfd):
    """Gives what operators have reported since it was last called."""
    return lambda: "".join(capfd.readouterr())
