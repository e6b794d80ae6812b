"""Geometry without Blender. The names in `__all__` are the public interface; submodules are not."""

from . import transforms  # noqa: F401
from .bounds import *  # noqa: F403
from .clash import *  # noqa: F403
from .convex import *  # noqa: F403
from .deform import *  # noqa: F403
from .mesh import *  # noqa: F403
from .motion import *  # noqa: F403
