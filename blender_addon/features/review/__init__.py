"""Review: accept findings, ignore objects and pairs of collections, and look at one pair alone."""

from ...ui.registration import Feature
from . import accepting, ignoring, isolating, panel

FEATURE = Feature(
    modules=[accepting, ignoring, isolating, panel],
    menu=[
        "accept_finding",
        "reopen_finding",
        "isolate_pair",
        "ignore_objects",
        "ignore_collections",
        "clear_review",
    ],
)
