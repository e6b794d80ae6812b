"""What every other folder builds on: arrays, groups, input checks, jobs, sampling and tolerances."""

from .arrays import ArrayT, Bools, Floats, Ints, TINY, chunks, chunks_by_weight, cross, dot, expand_ranges
from .arrays import inverted, inverted_matrices, norm, read_only, starts_of, take_last, unit
from .batch import Batch
from .checks import check_batch_lengths, checked_array, checked_count, checked_direction, checked_length
from .checks import checked_matrices, checked_matrix, checked_points, checked_vector, checked_vectors
from .groups import best_first, group_any, group_argmax, group_limits, group_order, group_ranks, group_sums
from .groups import distinct_rows, ranks_in_runs, renumbered, scatter_min
from .jobs import Job, Progress, Steps, T, finish, paced, reporting
from .sampling import fill_ball, golden, low_discrepancy, spread_directions
from .strata import cells_between, packed, runs_of_intervals
from .tolerance import CLASH_DEPTH, CORNER, FACE_REACH, FIT_ERROR, FLUSH, GAP_ACCURACY, GRAZE, NO_CLASH
from .tolerance import OF_DIAGONAL, OF_THICKNESS, POSE_GRID, PROOF_GIVE, PROXY_ERROR, PUSH_SKIN, RECHECK
from .tolerance import ROUNDING, SEAM, SURFACE_MOVE, SURFACE_SLAB, UNDECIDED, VERDICT_SKIN
