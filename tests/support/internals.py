"""The only way in which tests of core reach past its interfaces. Paths are below `elbowroom.core`.

It is for limits that real input takes minutes to reach, and for counting work where a clock would be flaky.
"""

from importlib import import_module


def _located(path):
    module, _, name = path.rpartition(".")
    return import_module(f"elbowroom.core.{module}"), name


def lower_limit(monkeypatch, path, value):
    monkeypatch.setattr(*_located(path), value)


def spy(monkeypatch, path):
    """A list that gains the arguments of each call to this function."""
    calls, function = [], getattr(*_located(path))
    monkeypatch.setattr(*_located(path), lambda *arguments: calls.append(arguments) or function(*arguments))
    return calls
