"""Options and argparse types that several subcommands have."""

import argparse
from collections.abc import Callable, Iterable
from pathlib import Path


def add_report_argument(parser: argparse.ArgumentParser, purpose: str, suffixes: Iterable[str]) -> None:
    parser.add_argument(
        "--report",
        type=Path,
        action="append",
        default=[],
        metavar="PATH",
        help=f"{purpose} ({', '.join(suffixes)}); may be repeated",
    )


def checked_by(check: Callable[[str], object]) -> Callable[[str], str]:
    """A type that refuses bad text at once, in the words of `check`'s ValueError."""

    def checked(text: str) -> str:
        try:
            check(text)
        except ValueError as error:
            raise argparse.ArgumentTypeError(str(error)) from error
        return text

    return checked


def at_least(least: int) -> Callable[[str], int]:
    def whole_number(text: str) -> int:
        if not (text.isdecimal() and int(text) >= least):
            raise argparse.ArgumentTypeError(f"{text!r} is not a whole number of {least} or more")
        return int(text)

    return whole_number
