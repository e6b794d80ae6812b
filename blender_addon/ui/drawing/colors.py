"""Bright colours that stay distinct with colour blindness, after Okabe and Ito's palette.

Everything is drawn with a dark edge. The edge shows on a light theme and the colour on a dark one.
"""

Color = tuple[float, float, float, float]

RED: Color = (1.0, 0.25, 0.15, 1.0)
ORANGE: Color = (1.0, 0.68, 0.0, 1.0)
YELLOW: Color = (0.98, 0.93, 0.26, 1.0)
GREEN: Color = (0.0, 0.8, 0.58, 1.0)
BLUE: Color = (0.34, 0.75, 1.0, 1.0)
PINK: Color = (0.95, 0.55, 0.8, 1.0)
VIOLET: Color = (0.72, 0.58, 1.0, 1.0)
WHITE: Color = (1.0, 1.0, 1.0, 1.0)


def edge_of(color: Color) -> Color:
    return (0.04, 0.04, 0.04, 0.85 * color[3])


def faded(color: Color, opacity: float) -> Color:
    return (*color[:3], color[3] * opacity)
