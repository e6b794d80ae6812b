"""Names that try to be more than text, and the pictures of a page."""

import io
import re
from base64 import b64decode

import numpy as np
from PIL import Image

FORMULAS = ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "\r=1", "\n=1", " =1", "\N{FULLWIDTH EQUALS SIGN}1"]
MARKUP = ["</script><script>document.title='x'</script>", "<img src=x onerror=alert(1)>", "</td></table><!--"]
PLAIN = ["a \"b\", 'c'", "&amp; &", "two\nlines", "tab\tin", "벽 배관", "Café", "{0} %s \\"]


def pictures(page):
    encoded = re.findall(r'src="data:image/png;base64,([^"]+)"', page)
    return [np.asarray(Image.open(io.BytesIO(b64decode(each)))).astype(int) for each in encoded]


def tints(picture):
    """Where a picture shows a, b and the outline."""
    red, green, blue = np.moveaxis(picture, -1, 0)
    outline = (red > 200) & (green < 40)
    return blue > red + 20, (red > blue + 20) & ~outline, outline
