"""The entry of `elbowroom` and of `blender --command elbowroom`. Subcommands are in `commands`."""

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from .commands.terminal import silence

# Modules of `commands`, each with `SUMMARY`, `add_arguments(parser)` and `run(options) -> status`.
COMMANDS = [
    "check",
    "merge",
    "bounds",
]

COULD_NOT_RUN = 2


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise ValueError(f"{message} (see {self.prog} --help)")


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a subcommand and return its exit status. Blender's open file is replaced by the model."""
    try:
        with silence():  # Importing bpy can print.
            parser = _parser()
        options = parser.parse_args(arguments)
        options.arguments = list(sys.argv[1:] if arguments is None else arguments)  # For --jobs to pass on.
        status: int = options.run(options)
        return status
    except SystemExit as after_help:
        return COULD_NOT_RUN if after_help.code else 0
    except KeyboardInterrupt:
        cause = "interrupted"
    except ValueError as error:
        cause = str(error)
    except Exception as error:  # Left to Python or Blender, the status would be 1, which means a clash.
        cause = f"{type(error).__name__}: {error}"
        if isinstance(error, ModuleNotFoundError) and error.name == "bpy":
            cause = "Blender's Python module is missing: pip install bpy"
    print("elbowroom: error:", *cause.split(), file=sys.stderr)
    return COULD_NOT_RUN


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="elbowroom", description="Find and measure overlapping objects in a 3D model.")
    subparsers = parser.add_subparsers(metavar="COMMAND", required=True)
    for name in COMMANDS:
        command = import_module(f".commands.{name}", __package__)
        # An abbreviation that works today would break when an option is added.
        subparser = subparsers.add_parser(
            name, help=command.SUMMARY, description=command.SUMMARY, allow_abbrev=False
        )
        command.add_arguments(subparser)
        subparser.set_defaults(run=command.run)
    return parser
