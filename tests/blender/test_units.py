import pytest

from elbowroom.blender_addon.ui import units


@pytest.mark.parametrize(
    ("system", "unit", "scale", "length", "text"),
    [
        ("METRIC", "MILLIMETERS", 0.001, 250, "250 mm"),
        ("METRIC", "MILLIMETERS", 1, 123.4567, "123457 mm"),
        ("METRIC", "METERS", 1, 0.05000001, "0.05 m"),
        ("METRIC", "METERS", 1, -1.23456, "-1.235 m"),
        ("METRIC", "METERS", 1, -0.0, "0 m"),
        ("METRIC", "METERS", 1, 2e-9, "2e-09 m"),
        ("METRIC", "ADAPTIVE", 1, 0.012, "12 mm"),
        ("METRIC", "ADAPTIVE", 1, 0.99999994, "1 m"),
        ("METRIC", "ADAPTIVE", 1, 1e-7, "0.1 µm"),
        ("METRIC", "ADAPTIVE", 0.001, 0, "0 mm"),
        ("IMPERIAL", "INCHES", 1, 0.0127, "0.5 in"),
        ("IMPERIAL", "ADAPTIVE", 1, 0.6096, "2 ft"),
        ("NONE", None, 0.001, 2.5, "2.5"),
    ],
)
def test_lengths_read_in_the_scene_units(scene, system, unit, scale, length, text):
    scene.unit_settings.system = system
    scene.unit_settings.scale_length = scale
    if unit:
        scene.unit_settings.length_unit = unit
    assert units.format_length(length, scene) == text


@pytest.mark.parametrize(
    ("system", "unit", "length", "text"),
    [
        ("METRIC", "METERS", 0.00009838, "0.098 mm"),
        ("METRIC", "METERS", 0.05398, "53.98 mm"),
        ("METRIC", "METERS", 0.0999999, "0.1 m"),
        ("METRIC", "METERS", 0.5474, "0.5474 m"),
        ("METRIC", "METERS", 1.23e-7, "0.00012 mm"),
        ("METRIC", "METERS", 0, "0 m"),
        ("METRIC", "KILOMETERS", 12, "12 m"),
        ("METRIC", "MILLIMETERS", 0.00009838, "0.098 mm"),
        ("IMPERIAL", "FEET", 0.0127, "0.5 in"),
        ("NONE", None, 0.0025, "0.0025"),
    ],
)
def test_a_small_distance_is_given_in_a_smaller_unit(scene, system, unit, length, text):
    scene.unit_settings.system = system
    if unit:
        scene.unit_settings.length_unit = unit
    assert units.format_distance(length, scene) == text


def test_volume_takes_the_cube_of_the_scale(scene):
    scene.unit_settings.scale_length = 0.1
    scene.unit_settings.length_unit = "CENTIMETERS"
    assert units.format_volume(8, scene) == "8000 cm³"


@pytest.mark.parametrize(
    ("text", "metres_per_unit", "length"),
    [
        ("2mm", 1, 0.002),
        (" 2 mm ", 1, 0.002),
        ("2MM", 1, 0.002),
        ("0.5in", 1, 0.0127),
        ('.5"', 1, 0.0127),
        ("1ft", 0.0254, 12),
        ("5µm", 1, 5e-6),
        ("300mm", 0.001, 300),
        ("1e-3", 0.001, 0.001),
        ("1e-2 meters", 1, 0.01),
        ("0", 1, 0),
    ],
)
def test_typed_lengths(text, metres_per_unit, length):
    assert units.parse_length(text, metres_per_unit) == pytest.approx(length, rel=1e-12)


@pytest.mark.parametrize("text", ["", "mm", "-1", "nan", "inf", "1e999", "2kg", "2,5mm", "2e", "2 pi", "1+1"])
def test_other_text_is_refused_quietly(text, capfd):
    with pytest.raises(ValueError, match="is not a"):
        units.parse_length(text, 1)
    assert capfd.readouterr() == ("", "")
