"""Triangles to pixels and pixels to PNG, with no GPU."""

import struct
import zlib
from collections.abc import Iterator

import numpy as np

from ..base import Floats, Ints, chunks_by_weight, expand_ranges

_BATCH = 1 << 18  # Rows or pixels filled at a time, which bounds memory.


def rasterize(corners: Floats, width: int, height: int) -> tuple[Floats, Ints]:
    """The least depth at each pixel's centre, and whose it is: (height, width) each, inf and -1 if none.

    `corners` is (n, 3, 3), each an x and a y in pixels and a depth.
    """
    depths, owners = np.full(width * height, np.inf), np.full(width * height, -1)
    corners = np.take_along_axis(corners, corners[:, :, 1].argsort(axis=1)[:, :, None], axis=1)
    top, middle, bottom = corners.transpose(1, 2, 0)  # Each is (3, n).
    first_row, end_row = _first_centre(top[1], height), _first_centre(bottom[1], height)
    for triangle, row in _runs(first_row, end_row):
        y = row + 0.5
        high, mid, low = top[:, triangle], middle[:, triangle], bottom[:, triangle]
        is_upper = y < mid[1]
        one = _at_height(high, low, y)
        other = _at_height(np.where(is_upper, high, mid), np.where(is_upper, mid, low), y)
        left, right = np.where(one[0] < other[0], [one, other], [other, one])
        slope = (right[2] - left[2]) / np.maximum(right[0] - left[0], 1e-9)
        for span, column in _runs(_first_centre(left[0], width), _first_centre(right[0], width)):
            pixel = row[span] * width + column
            depth = left[2, span] + slope[span] * (column + 0.5 - left[0, span])
            closer = depth < depths[pixel]
            np.minimum.at(depths, pixel[closer], depth[closer])
            won = depth == depths[pixel]
            owners[pixel[won]] = triangle[span[won]]
    return depths.reshape(height, width), owners.reshape(height, width)


def _first_centre(coordinate: Floats, size: int) -> Ints:
    return np.ceil(coordinate - 0.5).clip(0, size).astype(np.intp)


def _at_height(start: Floats, end: Floats, y: Floats) -> Floats:
    return start + (end - start) * (y - start[1]) / np.maximum(end[1] - start[1], 1e-9)


def _runs(starts: Ints, ends: Ints) -> Iterator[tuple[Ints, Ints]]:
    """Every whole number of every range, with the index of its range, in batches."""
    counts = np.maximum(ends - starts, 0)
    for batch in chunks_by_weight(counts, _BATCH):
        numbers, which = expand_ranges(starts[batch], counts[batch])
        yield which + batch.start, numbers


def encode_png(colors: Floats) -> bytes:
    """`colors` is (height, width, 3), from 0 to 1."""

    def chunk(kind: bytes, data: bytes) -> bytes:
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    height, width, _ = colors.shape
    rows = np.zeros((height, 1 + 3 * width), np.uint8)  # Each starts with its filter, which is none.
    rows[:, 1:] = (255 * colors.clip(0, 1)).round().reshape(height, -1)
    header = chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", zlib.compress(rows.tobytes())) + chunk(b"IEND", b"")
