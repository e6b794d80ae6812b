"""What an operator tells the user. It is one message, because the status bar shows only the last."""

from collections.abc import Collection, Mapping

import bpy

from .wording import counted, listed

_MOST_NAMED = 50


class Summary:
    def __init__(self, headline: str, count: int | None = None) -> None:
        """A `count` of objects completes the headline."""
        self.headline = headline if count is None else f"{headline} {counted(count, 'object', 'objects')}"
        self._troubles: list[str] = []

    def add(self, trouble: str, names: Collection[str]) -> None:
        if names:
            self.warn(f"{trouble}: {listed(sorted(names), _MOST_NAMED)}")

    def warn(self, trouble: str) -> None:
        self._troubles.append(trouble)

    def add_reasons(self, reasons: Mapping[str, str]) -> None:
        """Why objects were left where they are."""
        self.add("Not moved", [f"{name} {reason}" for name, reason in reasons.items()])

    def add_unkeyed(self, by_channel: Mapping[str, Collection[str]]) -> None:
        for channel, names in by_channel.items():
            self.add(f"Insert a {channel} key, or the move is lost when the frame changes", names)

    def report(self, operator: bpy.types.Operator) -> None:
        operator.report(
            {"WARNING" if self._troubles else "INFO"}, ". ".join([self.headline, *self._troubles])
        )
