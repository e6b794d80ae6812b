import pytest


@pytest.fixture
def told(capfd):
    """Gives what operators have reported since it was last called."""
    return lambda: "".join(capfd.readouterr())
