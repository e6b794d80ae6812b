"""Where a pair clashes, in a form that can be compared after the two have been moved together."""

from dataclasses import dataclass

import numpy as np

from ..base import FACE_REACH, Floats

_SLACK = 0.25  # Of a place's size: it may have crept this far beyond where it was.


@dataclass(frozen=True, eq=False)
class Places:
    """A box round each separate place in which a pair overlaps. All is in world space."""

    axes: Floats  # (3, 3): the boxes' unit axes, as rows.
    anchors: Floats  # (3, 3): three points that are fixed in `a`, as rows.
    boxes: Floats  # (n, 7): centre, half size, and a depth that is reached there.

    def has_new(self, earlier: "Places", tolerance: float) -> bool:
        """Whether a sure clash is in none of the earlier places, as left in the world or carried by `a`."""
        if self.boxes.tobytes() == earlier.boxes.tobytes():  # As for most pairs, at each move under Live.
            return False
        sure = self.boxes[self.boxes[:, 6] > FACE_REACH * tolerance]
        turn, shift = _rigid_motion(earlier.anchors, self.anchors)
        known = np.zeros(len(sure), dtype=bool)
        for axes, centres in (
            (earlier.axes, earlier.boxes[:, :3]),
            (earlier.axes @ turn, earlier.boxes[:, :3] @ turn + shift),
        ):
            half = earlier.boxes[:, 3:6] @ np.abs(axes @ self.axes.T)
            slack = (
                _SLACK * np.median(half, axis=1, keepdims=True)
                + earlier.boxes[:, 6:]
                + FACE_REACH * tolerance
            )
            offset = np.abs((sure[:, None, :3] - centres) @ self.axes.T)
            known |= (offset <= sure[:, None, 3:6] + half + slack).all(axis=2).any(axis=1)
        return bool(len(earlier.boxes)) and not known.all()


def _rigid_motion(before: Floats, after: Floats) -> tuple[Floats, Floats]:
    """The turn and shift, for rows, that best take three points to three others (Kabsch, 1976)."""
    left, _, right = np.linalg.svd((before - before.mean(axis=0)).T @ (after - after.mean(axis=0)))
    turn = left * (1, 1, np.linalg.det(left @ right)) @ right
    return turn, after.mean(axis=0) - before.mean(axis=0) @ turn
