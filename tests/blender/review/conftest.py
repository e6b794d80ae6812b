import pytest

from support.clash_scenes import cube


@pytest.fixture
def row():
    """Four cubes in a row. Each overlaps the next: by 0.1, 0.3 and 0.2."""
    return [cube(name, (x, 0, 0)) for name, x in zip("ABCD", (0, 1.9, 3.6, 5.4), strict=True)]
