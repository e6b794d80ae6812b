"""Proving that moving bodies stay apart throughout a span of time."""
