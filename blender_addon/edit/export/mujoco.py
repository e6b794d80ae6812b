"""Props as MuJoCo bodies. Only a body at the top can be free, so there is no hierarchy."""

from collections.abc import Sequence

import numpy as np

from .... import core
from ....core.formats import MjcfBody, write_mjcf
from .props import Prop, bodies_of, body_of


def mujoco_file(props: Sequence[Prop], name: str) -> bytes:
    bodies = {
        prop: MjcfBody(prop.name, prop.pose, hulls, [], prop.moves, prop.mass)
        for prop, hulls in bodies_of(props).items()
    }
    for prop in props:
        if prop.instance and prop.hulls:
            geometry, pose = prop.instance.geometry, prop.pose_in(body := body_of(prop))
            vertices = geometry.points @ (pose[:3, :3] @ prop.stretch).T + pose[:3, 3]
            outward = -1 if np.linalg.det(prop.stretch) < 0 else 1
            bodies[body].visuals.append(core.Mesh(vertices, geometry.triangles[:, ::outward]))
    return write_mjcf(name, list(bodies.values()))
