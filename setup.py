"""What pyproject.toml cannot say: the package is this folder, but only its add-on and its core."""

from setuptools import find_packages, setup
from setuptools.command.build_py import build_py


class BuildWithoutRootScripts(build_py):
    def find_package_modules(self, package, package_dir):
        modules = super().find_package_modules(package, package_dir)
        return [entry for entry in modules if package != "elbowroom" or entry[1] == "__init__"]


found = find_packages(include=["core", "core.*", "blender_addon", "blender_addon.*"])
setup(
    packages=["elbowroom", *(f"elbowroom.{name}" for name in found)],
    cmdclass={"build_py": BuildWithoutRootScripts},
)
