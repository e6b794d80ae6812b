"""Easing a garment out of what it clips. Internal: `easing.ease_out` is the way in."""
