"""OBJ, STL and PLY as editors and other programs write them."""

import json

import pytest

from support.clash_scenes import cube
from support.command_line import obj_cube, save

EDITS = {
    "byte order mark": lambda text: "\ufeff" + text,
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "trailing spaces": lambda text: text.replace("\n", "  \n"),
    "tabs and indents": lambda text: text.replace(" ", "\t ").replace("\n", "\n  "),
    "blank lines": lambda text: "\n" + text.replace("\n", "\n\n"),
    "no last line end": str.rstrip,
}


@pytest.fixture(params=["obj", "stl", "ply"])
def text_model(request, tmp_path):
    cube("A"), cube("B", (1.75, 0.25, 0.5))
    options = {} if request.param == "obj" else {"ascii_format": True}
    return save(tmp_path / f"model.{request.param}", **options)


def test_how_the_text_was_saved_changes_nothing(check, text_model):
    clean, text = check(text_model, "--parts"), text_model.read_text()
    assert clean.report["findings"][0]["intrusion"] == pytest.approx(0.25, abs=0.002)
    for name, edit in EDITS.items():
        text_model.write_bytes(edit(text).encode())
        assert check(text_model, "--parts") == clean, name


def test_text_that_would_be_misread_is_refused(check, text_model):
    text = text_model.read_text()
    text_model.write_text(text, encoding="utf-16")
    check(text_model, "--parts").assert_refused("UTF-16")
    text_model.write_text(text.replace("0.75", "0,75"))
    check(text_model, "--parts").assert_refused("0,75")


def test_a_text_ply_that_lacks_its_last_number(check, tmp_path):
    cube("A"), cube("B", (5, 0, 0))
    model = save(tmp_path / "model.ply", ascii_format=True)
    model.write_text(model.read_text().rsplit(" ", 1)[0])
    check(model, "--parts").assert_refused("a face has fewer numbers")


def test_stl_in_capitals_or_with_padding(check, tmp_path):
    cube("A"), cube("B", (1.75, 0.25, 0.5))
    text, binary = save(tmp_path / "text.stl", ascii_format=True), save(tmp_path / "binary.stl")
    text.write_bytes(text.read_bytes().upper())
    binary.write_bytes(binary.read_bytes() + b"\r\n")
    assert check(text, "--parts").verdicts == check(binary, "--parts").verdicts == ["penetrating"]


@pytest.fixture
def check_obj(check, tmp_path):
    def checked(*pieces):
        (tmp_path / "model.obj").write_text("".join(pieces), encoding="utf-8")
        return check(tmp_path / "model.obj")

    return checked


def pairs(outcome):
    return [(*sorted((each["a"], each["b"])), each["verdict"]) for each in outcome.report["findings"]]


def test_a_byte_order_mark_before_a_vertex(check_obj):
    assert pairs(check_obj("\ufeff", obj_cube({0: "o A"}), obj_cube({0: "o B"}, x=1))) == [
        ("A", "B", "touching")
    ]


@pytest.mark.parametrize("head", ["", "o Scene\n"])
def test_groups_are_objects(check_obj, head):
    pump, pipe = ("g default\n" + obj_cube({0: f"g {name}"}, x) for name, x in (("Pump", 0), ("Pipe", 0.5)))
    outcome = check_obj(head, pump, pipe, obj_cube({0: "g Flush"}, x=-1))
    assert pairs(outcome) == [("Pipe", "Pump", "penetrating"), ("Flush", "Pump", "touching")]
    assert outcome.report["skipped"] == outcome.report["notices"] == []


@pytest.mark.parametrize(
    ("crate", "bolt", "name"),
    [
        ({0: "o Crate\ng wood", 3: "g iron"}, {0: "o Bolt\ng iron"}, "Crate"),
        ({0: "g wood", 3: "g iron"}, {0: "g Bolt"}, "iron"),
    ],
)
def test_groups_for_materials_leave_a_solid_whole(check_obj, crate, bolt, name):
    assert pairs(check_obj(obj_cube(crate), obj_cube(bolt, size=0.2))) == [("Bolt", name, "contained")]


def test_the_sides_of_a_room_stay_apart(check_obj):
    room = obj_cube({side: f"g Side{side}" for side in range(6)}, size=-4)
    outcome = check_obj(room, obj_cube({0: "g Chair"}))
    assert outcome.status == 0 and "7 meshes" in outcome.out


@pytest.mark.parametrize(
    "ending", ["o Third", "v 1 2", "v 1 2 3.1", "v 1 2 3\nvn 0 0 1\n", "f 1 2", "f 1/1 2/2 3/", "f 1 2 99\n"]
)
def test_an_obj_that_breaks_off(check_obj, ending):
    whole = obj_cube({0: "o A"}) + obj_cube({0: "o B"}, x=3)
    assert check_obj(whole, "f 1 2 \\\n 3").status == 0
    check_obj(whole, ending).assert_refused("damaged")


def test_a_comment_that_ends_in_a_backslash(check_obj):
    outcome = check_obj("# From C:\\models\\\n", obj_cube({0: "o A"}), obj_cube({0: "o B"}, x=1))
    assert pairs(outcome) == [("A", "B", "touching")]


def test_a_baseline_whose_accents_are_spelt_another_way(check, check_obj, tmp_path):
    report = check_obj(obj_cube({0: "o Cafe\u0301"}), obj_cube({0: "o B"}, x=0.5)).report
    (tmp_path / "known.json").write_text(json.dumps(report))
    assert check_obj(obj_cube({0: "o Caf\xe9"}), obj_cube({0: "o B"}, x=0.5)).status == 1
    assert check(tmp_path / "model.obj", "--baseline", tmp_path / "known.json").status == 0
