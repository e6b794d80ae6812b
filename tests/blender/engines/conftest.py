import numpy as np
import pytest

from support.clash_scenes import object_of
from support.command_line import save
from support.shared import shared_file


@pytest.fixture
def model_of(tmp_path):
    """Saves a .blend of real meshes, each centred at the place that is given for it."""

    def saved(**places):
        cases = np.load(shared_file("cases/colliders.npz"))
        for name, place in places.items():
            object_of(name, cases[f"{name}_vertices"], cases[f"{name}_triangles"], location=place)
        return save(tmp_path / "model.blend")

    return saved
