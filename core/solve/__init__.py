"""Finding where to move bodies: the push, Separate, Drop, Slide and the free arc of a turn."""

from .drop import drop_movers
from .freedom import allowed_directions, allows, in_common, line_nearest, projection_onto
from .movers import Movers, Moves
from .overlaps import Overlaps, along_the_surface
from .pockets import guess_pockets
from .push import find_pushes
from .qp import nearest_feasible
from .rooms import faces_inward
from .separate import separate_movers
from .settling.rigid_bodies import Joints
from .settling.settle import FRICTION, Settled, settle_movers
from .slide import Slide
from .spacing import space_out
from .turn import FreeTurn, TurnStop, free_turn, free_turn_job
