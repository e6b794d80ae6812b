"""Results as JSON, CSV, HTML and BCF, JSON read back, and the glTF and MJCF files of colliders."""

from .files import DrawPictures, FORMATS, check_destination, write_report, write_whole
from .gap_plot import gap_plot
from .glb import GLTF_SUFFIXES, pack_gltf, unpack_glb
from .json_format import dump_json, report_fields
from .json_reader import read_animated_report, read_report, result_of
from .level_fields import (
    acceptance_fields,
    read_acceptance,
    read_region,
    read_rule,
    read_site,
    region_fields,
    site_fields,
)
from .mjcf import MjcfBody, write_mjcf
from .pictures import draw_clash
from .text import verdict_text
