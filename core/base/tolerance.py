"""A pair's tolerance, and every length that is a share of it and must keep its place among the others."""

import numpy as np

ROUNDING = 2 * float(np.finfo(np.float32).eps)  # Of the largest coordinate: a body is rounded on three axes.
SEAM = 1e-6  # Of a mesh's diagonal: vertices this close are copies of one another.

# The automatic tolerance is the less of these shares of the smaller diagonal and of the smaller thickness.
OF_DIAGONAL, OF_THICKNESS = 1e-4, 0.1
UNDECIDED = 0.02  # Of the thickness. Rounding that is coarser than this could hide a real clash.

# The rest are shares of a pair's tolerance.
GAP_ACCURACY = 0.01  # Of a touching pair's gap. Flush faces tie by the thousand, but for rounding.
POSE_GRID = 0.0625  # For a quick estimate of a depth, a pose is rounded to steps of no more than this.
FLUSH = 0.1  # A face that keeps this close to another's plane lies in it.
FIT_ERROR = 0.1  # A motion that a polynomial predicts this well is taken from the polynomial.
PROXY_ERROR = 0.25  # A mesh that stands for a curved shape keeps this close to it.
PUSH_SKIN = 0.25  # A moving body is shrunk by this much, so that flush faces can slide.
SURFACE_SLAB = 0.45  # To cross a surface is to get this far beyond it on both sides.
NO_CLASH = 0.5  # Bodies that a move this short would part do not clash.
RECHECK = 0.7  # A push is checked at this tolerance, so that no rounding can undo it.
CLASH_DEPTH = 0.75  # A crossing that is measured to be this deep is a clash.
GRAZE = 0.75  # In a shape cast, faces that overlap by no more, and get no deeper, pass each other.
VERDICT_SKIN = 1.1  # A solid is shrunk by this much, and whatever still crosses it is measured.
PROOF_GIVE = 1.25  # A proof over time allows this much overlap, so that all that only touches has one.
SURFACE_MOVE = 1.5  # Two surfaces clash if no move this long undoes their crossing.
FACE_REACH = 2.0  # Faces that are further apart play no part in a verdict.

CORNER = 1.75  # When faces move by 1, no corner moves further than this. A cube's needs the root of 3.

# Verdicts may go either way only between NO_CLASH and FACE_REACH, as docs/verdicts.md says.
assert GAP_ACCURACY < POSE_GRID < FLUSH < NO_CLASH < CLASH_DEPTH < 1 < VERDICT_SKIN < PROOF_GIVE < FACE_REACH
assert CORNER * VERDICT_SKIN < FACE_REACH  # Every face that a shrunken solid can meet is listed.
assert 2 * SURFACE_SLAB < 1 < SURFACE_MOVE < FACE_REACH
assert 2 * PROXY_ERROR <= NO_CLASH  # Two proxies cannot make a clash of a contact.
assert PROOF_GIVE + 2 * FIT_ERROR + 2 * PROXY_ERROR < FACE_REACH  # Nor hide one in an animation.
assert CORNER * PUSH_SKIN < RECHECK * CLASH_DEPTH  # What a push leaves sunk passes its own check.
assert CORNER * PUSH_SKIN < GRAZE <= CLASH_DEPTH  # It can then slide on, and end in no clash.
assert UNDECIDED < OF_THICKNESS < 0.5 / FACE_REACH  # Thin bodies that cross dead centre surely clash.
