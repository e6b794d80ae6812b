"""Easing a garment out of what it clips. `easing.py` does one moment, and `correction.py` joins many."""
