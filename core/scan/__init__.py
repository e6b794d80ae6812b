"""Scans of a still scene and of an animation, which turn bodies into findings."""

from .animation import scan_frames
from .first_contact import FirstContact, first_contact
from .scanner import Scanner
from .still import push_out, scan
