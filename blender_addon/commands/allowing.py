"""`--allow`, which gives a check rules besides those that a .blend has."""

import argparse
from collections.abc import Callable, Sequence

from ...core.results import Rule


def add_allow_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--allow",
        action="append",
        nargs="+",
        default=[],
        metavar=("A B", "LIMIT"),
        help="let A and B overlap, up to an intrusion (2mm) or a buried share (40%%); each is a pattern "
        "of names, collection:NAME or material:NAME; may be repeated",
    )


def read_rule(words: Sequence[str], parse_length: Callable[[str], float]) -> Rule:
    """From the words after one `--allow`. Raises ValueError."""
    try:
        shares = [word for word in words[2:] if word.endswith("%")]
        lengths = [word for word in words[2:] if not word.endswith("%")]
        if len(words) < 2 or len(shares) > 1 or len(lengths) > 1:
            raise ValueError("give two names, then at most a length and a share; quote a name that has a *")
        intrusion = parse_length(lengths[0]) if lengths else None
        return Rule(words[0], words[1], intrusion, _share(shares[0]) if shares else None)
    except ValueError as error:
        raise ValueError(f"--allow {' '.join(words[:5])}: {error}") from error


def _share(text: str) -> float:
    try:
        return float(text.removesuffix("%")) / 100
    except ValueError:
        raise ValueError(f"{text!r} is not a share, such as 40%") from None
