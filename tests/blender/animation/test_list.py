"""The list of an animation scan: its filters and groups, and how it stands beside a still scan."""

import json

import bpy
import pytest

from elbowroom.blender_addon.findings import overlay, store
from elbowroom.core.results import FindingKey
from support.animations import animate, ball, block, scan_animation
from support.clash_scenes import cube, our_handlers, report, scan

ops = bpy.ops.elbowroom


@pytest.fixture
def shown(scene):
    """A ball flies through three panes and past a post. Elsewhere, two crates overlap all the time."""
    for number in 1, 2, 3:
        block(f"Pane {number}", (2 * number - 4, 0, 0), (0.01, 1, 1))
    block("Post", (3, 0.2, 0), (0.1, 0.1, 1))
    animate(ball(), "location", {1: (-4, 0, 0), 9: (4, 0, 0)})
    cube("Crate", (0, 9, 0)), cube("Box", (1.5, 9, 0))
    scan_animation(1, 9, clearance=0.2)
    return bpy.context.window_manager.elbowroom_animation


def listed():
    return sorted("+".join(sorted(pair)) for pair in store.listed_in(bpy.context).rows)


def test_rows_are_searched_and_filtered_by_verdict(shown):
    assert len(listed()) == len(shown.rows) == 5
    shown.search = "pane 2 BALL"
    assert listed() == ["Ball+Pane 2"]
    shown.active = 0
    assert bpy.context.scene.frame_current_final == pytest.approx(5, abs=0.06)
    shown.search, shown.show_penetrating = "", False
    assert listed() == ["Ball+Post"] and len(report()["findings"]) == 5
    scan_animation(1, 9, clearance=0.2)
    assert len(listed()) == 5, "an old filter hides what a new scan finds"


def test_a_group_is_listed_marked_and_accepted_as_one(shown, scene):
    shown.by_object = True
    groups = {name: len(findings) for name, findings in store.animated().groups}
    assert groups["Ball"] == 4 and len(shown.groups) == 2
    shown.active_group = list(groups).index("Ball")
    ops.add_clash_markers()
    assert [marker.frame for marker in scene.timeline_markers] == [3, 5, 7, 8]
    ops.accept_finding(all_listed=True)
    assert listed() == ["Box+Crate"] and len(store.animated().status.accepted) == 4


def test_both_scans_are_kept_and_the_list_switches_between_them(shown, tmp_path):
    shown.search = "Pane"
    scan()
    assert (shown.kind, listed()) == ("STILL", ["Box+Crate"])
    shown.kind = "ANIMATED"
    assert len(listed()) == 3 and "animation" not in report()
    ops.export_report(filepath=str(tmp_path / "listed.json"), listed=True)
    assert "animation" in json.loads((tmp_path / "listed.json").read_bytes())
    with pytest.raises(RuntimeError, match="no finding"):
        ops.accept_finding(a="Ball", b="Pane 1")
    ops.accept_finding(a="Ball", b="Pane 1", animated=True)
    assert listed() == ["Ball+Pane 2", "Ball+Pane 3"]
    ops.show_finding(index=0)
    assert shown.kind == "STILL"
    ops.clear_findings()
    assert shown.kind == "ANIMATED" and len(listed()) == 2
    ops.clear_animation()
    assert not store.every() and not our_handlers()


def test_a_row_is_drawn_only_at_its_moment_and_until_an_edit(shown, scene):
    def labels():
        return [text for item in overlay.compose(bpy.context) for text in getattr(item, "texts", ())]

    shown.search = "Post"
    assert labels() == []
    shown.active = 0
    assert labels() == ["gap 0.1 m"]
    scene.frame_set(2)
    assert labels() == []
    shown.active = 0
    bpy.data.objects["Post"].location.z = 9
    bpy.context.view_layer.update()
    assert labels() == []


def test_a_repeat_says_what_has_changed(shown):
    bpy.data.objects["Pane 1"].location.z = 5
    bpy.data.objects["Box"].location.x = 1.2
    block("Gate", (1, 0, 0), (0.01, 1, 1))
    scan()
    ops.rescan(animated=True)
    status = store.animated().status
    assert (status.new, status.worse) == ({FindingKey("Ball", "Gate")}, {FindingKey("Box", "Crate")})
    assert status.resolved == (FindingKey("Ball", "Pane 1"),)
    scan_animation(1, 2, clearance=0.2)
    assert not store.animated().status.has_earlier
