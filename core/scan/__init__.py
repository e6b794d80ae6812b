"""Scans of a still scene and of an animation, which turn bodies into findings."""

from .animation import scan_frames
from .first_contact import FirstContact, first_contact
from .floating import find_floating
from .refinement import refined_pairs
from .scanner import Scanner
from .still import push_out, scan
