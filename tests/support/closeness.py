"""How near a moved object must be to where it should end."""

import pytest


def near(*values):
    return pytest.approx(values, abs=1e-3)
