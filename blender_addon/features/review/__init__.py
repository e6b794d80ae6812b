"""Review: accept findings, make rules, ignore objects and collections, and look at one pair alone."""

from ...ui.registration import Feature
from . import accepting, ignoring, isolating, panel, rules, rules_panel

FEATURE = Feature(
    modules=[accepting, ignoring, isolating, rules, rules_panel, panel],
    menu=[
        "accept_finding",
        "reopen_finding",
        "allow_like_finding",
        "add_rule",
        "isolate_pair",
        "ignore_objects",
        "ignore_collections",
        "clear_review",
    ],
)
