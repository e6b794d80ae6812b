"""Operators and panels, one folder for each feature. No feature imports another."""
