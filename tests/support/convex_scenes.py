"""Seeded pairs of convex bodies, (shape, matrix), of the kinds that break solvers."""

import numpy as np
from scipy.spatial.transform import Rotation

from elbowroom import core
from elbowroom.core.base import finish
from elbowroom.core.convex import separate_pairs_job
from support.clouds import turn

_QUARTER_TURNS = Rotation.create_group("O").as_matrix().round()


def separate_all(pairs):
    shapes, matrices = zip(*(body for pair in pairs for body in pair), strict=True)
    first = np.arange(0, len(shapes), 2)
    return finish(separate_pairs_job(shapes, np.array(matrices), first, first + 1))


def random_shape(random, sizes=None):
    x, y, z = 10 ** random.uniform(-0.7, 0.2, 3) if sizes is None else sizes
    return [
        core.Sphere(x),
        core.Box((x, y, z)),
        core.Ellipsoid((x, y, z)),
        core.Capsule(x, y),
        core.Cylinder(x, y),
        core.Cone(x, y),
        core.Hull(random.normal(size=(random.integers(4, 40), 3)) * (x, y, z) / 2),
    ][random.integers(7)]


def random_matrix(random, spread=1.0, distort=False):
    """A rigid motion; with `distort`, also stretched, sheared and perhaps mirrored."""
    matrix = np.eye(4)
    matrix[:3, :3] = turn(random)
    if distort:
        stretch = np.diag(random.uniform(0.4, 2, 3) * random.choice([-1, 1], 3))
        matrix[:3, :3] = matrix[:3, :3] @ (stretch + np.triu(random.normal(size=(3, 3)) / 2, 1))
    matrix[:3, 3] = random.normal(size=3) * spread
    return matrix


def _nudge(random, least, most):
    """A turn and a move, each of about 10**least to 10**most, or none."""
    spin, move = random.normal(size=(2, 3)) * 10 ** random.uniform(least, most, (2, 1))
    matrix = np.eye(4)
    matrix[:3, :3] = Rotation.from_rotvec(spin * (random.random() < 0.7)).as_matrix()
    matrix[:3, 3] = move * (random.random() < 0.7)
    return matrix


def _placed(random, a, b, relative):
    world = random_matrix(random) if random.random() < 0.7 else np.eye(4)
    return (a, world), (b, world @ relative)


def rigid(random):
    return [(random_shape(random), random_matrix(random, 0.5)) for _ in "ab"]


def sheared(random):
    return [(random_shape(random), random_matrix(random, 0.5, distort=True)) for _ in "ab"]


def slender(random):
    return [(random_shape(random, 10 ** random.uniform(-4, 1, 3)), random_matrix(random, 0.02)) for _ in "ab"]


def aligned(random):
    """On a grid, so that faces and axes are parallel or very nearly, and support points tie."""
    a, b = (random_shape(random, random.integers(1, 4, 3) / 2) for _ in "ab")
    relative = np.eye(4)
    relative[:3] = np.column_stack([random.choice(_QUARTER_TURNS), random.integers(-3, 4, 3) / 2])
    return _placed(random, a, b, relative @ _nudge(random, -16, -4))


def coincident(random):
    shape, matrix = random_shape(random), random_matrix(random, distort=random.random() < 0.3)
    return (shape, matrix), (shape, matrix @ _nudge(random, -9, -1))


def coaxial(random):
    """Round shapes on nearly one axis, which overlap almost equally in a ring of directions."""

    def round_shape():
        r, h = 10 ** random.uniform(-0.6, 0), 10 ** random.uniform(-0.4, 0.5)
        ball = core.Ellipsoid(r + r * random.normal(size=3) * 10 ** random.uniform(-7, -1.5))
        shapes = [core.Capsule(r, h), core.Cylinder(r, h), core.Cone(r, h), core.Ellipsoid((r, r, h))]
        return random.choice([*shapes, ball, core.Hull([(0, 0, -h), (0, 0, h)])])

    relative = np.diag([1.0, 1.0, random.choice([-1, 1]), 1.0])
    relative[0, 0] += random.choice([0, 10 ** random.uniform(-6, -2)])
    relative[2, 3] = random.choice([0, random.normal() / 2])
    return _placed(random, round_shape(), round_shape(), relative @ _nudge(random, -6, -1.5))


def flat(random):
    """Points, segments, polygons and discs, often in one plane."""

    def flat_shape():
        points = random.normal(size=(random.integers(1, 7), 3)) * (1, random.random() < 0.8, 0)
        return random.choice(
            [core.Hull(points), core.Hull(points), core.Cylinder(0.7, 0), core.Box((1, 2, 0))]
        )

    relative = random_matrix(random, 0.3) if random.random() < 0.3 else _nudge(random, -16, -3)
    relative[:2, 3] += random.normal(size=2)
    return _placed(random, flat_shape(), flat_shape(), relative)


def grazing(pairs, random):
    """The same pairs, moved until they touch, or miss or overlap by a hair."""
    found, moved = separate_all(pairs), []
    for (a, (shape, matrix)), distance, normal in zip(pairs, found.distance, found.normal, strict=True):
        matrix = matrix.copy()
        matrix[:3, 3] += (random.integers(-1, 2) * 10 ** random.uniform(-14, -4) - distance) * normal
        moved.append((a, (shape, matrix)))
    return moved


KINDS = [rigid, sheared, slender, aligned, coincident, coaxial, flat]
