"""What each game engine wants of a collider."""

from typing import Literal, NamedTuple

from .kinds import UNITY_VERTICES

Naming = Literal["PLAIN", "UNREAL", "UNITY", "GODOT"]


class Engine(NamedTuple):
    """`max_hulls` and `max_vertices` are the budget that applies unless the user gives another."""

    label: str
    max_hulls: int = 16
    max_vertices: int = 32  # To a hull.
    vertex_limit: int | None = None  # The engine itself takes no more in one hull.


ENGINES: dict[Naming, Engine] = {
    "PLAIN": Engine("Blender"),
    "UNREAL": Engine("Unreal"),
    "UNITY": Engine("Unity", vertex_limit=UNITY_VERTICES),
    "GODOT": Engine("Godot"),
}
