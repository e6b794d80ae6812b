"""Separate, Drop and Slide."""
