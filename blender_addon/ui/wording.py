"""Wording that the panel and the command line share."""

import math
from collections.abc import Sequence

from ...core.results import FindingKey, Interval, Skipped


def counted(count: int, one: str, many: str) -> str:
    return f"{count:,} {one if count == 1 else many}"


def first_skipped(skipped: Sequence[Skipped]) -> str:
    others = f", and {len(skipped) - 1} more could not be checked" if len(skipped) > 1 else ""
    return f"{skipped[0].name} {skipped[0].reason}{others}"


def frame_text(frame: float) -> str:
    return f"{round(frame, 3) + 0.0:.3f}".rstrip("0").rstrip(".")


def angle_text(angle: float) -> str:
    """Radians as degrees, to a hundredth: `-85.27°`."""
    return frame_text(round(math.degrees(angle), 2)) + "°"


def intervals_text(intervals: Sequence[Interval], most: int) -> str:
    texts = [" to ".join(dict.fromkeys(map(frame_text, interval))) for interval in intervals]
    return listed(texts, most)


def unproven_text(pairs: Sequence[FindingKey]) -> str:
    others = f" and {counted(len(pairs) - 1, 'more pair', 'more pairs')}" if len(pairs) > 1 else ""
    clip = pairs[0].clip and f" of {pairs[0].clip}"
    return (
        f"In some frames{clip} {pairs[0].a} against {pairs[0].b}{others} could only be sampled, at 64 steps "
        "a frame or more, so a briefer clash could be missed."
    )


def listed(items: Sequence[str], most: int) -> str:
    """Such as "A, B and 3 more"."""
    return ", ".join(items[:most]) + (f" and {len(items) - most:,} more" if len(items) > most else "")


def shortened(name: str, most_bytes: int) -> str:
    """Blender limits a name by its bytes, and a character may have several."""
    return name.encode()[:most_bytes].decode(errors="ignore")
