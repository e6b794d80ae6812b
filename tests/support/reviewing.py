"""The review, as a script sees it."""

import bpy


def accept(a, b, **arguments):
    assert bpy.ops.elbowroom.accept_finding(a=a, b=b, **arguments) == {"FINISHED"}


def statuses(document):
    """Of the clashes, by their two names in alphabetical order."""
    clashes = (each for each in document["findings"] if each["verdict"] not in ("touching", "near"))
    return {"+".join(sorted((each["a"], each["b"]))): each["status"] for each in clashes}


def having(status, document):
    return sorted(pair for pair, each in statuses(document).items() if each == status)
