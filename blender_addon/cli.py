"""The entry of `elbowroom` and of `blender --command elbowroom`. Subcommands are in `commands`."""

import argparse
import contextlib
import os
import sys
from collections.abc import Callable, Sequence
from importlib import import_module
from importlib.util import find_spec
from typing import NoReturn

from .commands import pushes, worker
from .commands.option_files import with_option_files
from .commands.terminal import silence

# Modules of `commands`, each with `SUMMARY`, `add_arguments(parser)` and `run(options) -> status`.
COMMANDS = [
    "check",
    "merge",
    "bounds",
    "colliders",
]

COULD_NOT_RUN = 2


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise ValueError(f"{message} (see {self.prog} --help)")


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a subcommand and return its exit status.

    Without `arguments` this is the program, which takes them from its command line and survives a crash.
    With them the work is done in this process, and Blender's open file is replaced by the model.
    """
    return _as_program(sys.argv[1:]) if arguments is None else _reporting_errors(_run, arguments)


def blender_command(arguments: Sequence[str]) -> NoReturn:
    """It does not return, so that neither Blender nor an add-on prints after the command's last line."""
    import bpy

    status = _as_program(arguments)
    with contextlib.suppress(OSError):
        os.rmdir(bpy.app.tempdir)
    worker.leave(status)


def _as_program(arguments: Sequence[str]) -> int:
    if worker.is_worker():
        worker.stop_on_signals()
        run = pushes.run_share if list(arguments) == [pushes.SHARE] else _run
        worker.leave(_reporting_errors(run, arguments))
    return _reporting_errors(_supervise, arguments)


def _supervise(arguments: Sequence[str]) -> int:
    if not sys.modules.get("bpy") and not find_spec("bpy"):
        raise ModuleNotFoundError(name="bpy")
    return worker.supervise(arguments)


def _run(arguments: Sequence[str]) -> int:
    with silence():  # Importing bpy can print.
        parser = _parser()
    arguments = with_option_files(arguments)
    options = parser.parse_args(arguments)
    options.arguments = list(arguments)  # For --jobs to pass on.
    status: int = options.run(options)
    return status


def _reporting_errors(run: Callable[[Sequence[str]], int], arguments: Sequence[str]) -> int:
    try:
        return run(arguments)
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
    with contextlib.suppress(OSError):  # A closed pipe.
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
