"""Clashes over time. `search` has the method."""

from .contact import FirstContact, first_contact

__all__ = ["FirstContact", "first_contact"]
