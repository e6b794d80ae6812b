"""Small scenes for `elbowroom colliders`, and the command run on them in this process."""

from elbowroom.blender_addon import cli
from support.clash_scenes import prism
from support.command_line import Outcome


def add_ell(name, location=(0, 0, 0)):
    """A prism 1 high, on an L whose arms are 3 and 2 long, and 1 wide."""
    return prism(name, [(0, 0), (3, 0), (3, 1), (1, 1), (1, 2), (0, 2)], location)


def run_colliders(capfd, model, output, *arguments):
    capfd.readouterr()
    status = cli.main(["colliders", str(model), "--output", str(output), *arguments])
    return Outcome(status, *capfd.readouterr(), None)
