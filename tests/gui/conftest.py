"""Tests in the real Blender program, with the built zip installed. They need Xvfb and bubblewrap.

    .ci/make-blender-root DIR       # Once, as root.
    ELBOWROOM_BLENDER_ROOT=DIR python -m pytest tests/gui -k clashes

Each `scenario_*(ui)` in `scenarios/*.py` is a test. Those of a file share a window, which is reset.
`inside/ui.py` lists what `ui` can do. Screenshots are kept in `build/screenshots/<file>/`. What a
scenario prints is shown when it fails, or with `-s`.
"""

import os
from pathlib import Path

import pytest

from support.real_blender import RealBlender


@pytest.fixture(scope="session")
def blender(tmp_path_factory):
    root = os.environ.get("ELBOWROOM_BLENDER_ROOT")
    if not root:
        pytest.skip("needs ELBOWROOM_BLENDER_ROOT: see docs/development.md")
    blender = RealBlender(Path(root), tmp_path_factory.mktemp("profile"))
    blender.install_extension(tmp_path_factory.mktemp("zip"))
    return blender
