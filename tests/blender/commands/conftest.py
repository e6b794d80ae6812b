from functools import partial

import pytest

from support.command_line import run_command


@pytest.fixture
def check(capfd, tmp_path):
    return partial(run_command, capfd, tmp_path / "report.json", "check")


@pytest.fixture
def blend(tmp_path):
    return tmp_path / "model.blend"
