"""From a script. The sliced path needs a window, and is tested in tests/gui."""

import bpy
import pytest

from elbowroom.blender_addon.ui.job_operator import JobOperator
from elbowroom.core.base import Progress


class TEST_OT_count(JobOperator):
    bl_idname = "test.count"
    bl_label = "Count"
    ending: bpy.props.StringProperty()

    def job(self, context):
        for step in range(3):
            yield Progress("Counting", step / 3)
        self.unlock_scene()
        if self.ending == "refuse":
            raise ValueError("nothing to count")
        if self.ending == "break":
            raise KeyError("three")
        if self.ending == "give up":
            return {"CANCELLED"}
        context.scene["counted"] = 3
        return None


@pytest.fixture(autouse=True)
def operator():
    bpy.utils.register_class(TEST_OT_count)
    yield
    bpy.utils.unregister_class(TEST_OT_count)


@pytest.mark.parametrize("how", ["EXEC_DEFAULT", "INVOKE_DEFAULT"])
def test_the_job_is_done_when_the_call_returns(scene, how):
    assert bpy.ops.test.count(how) == {"FINISHED"}
    assert scene["counted"] == 3


def test_a_job_can_give_up():
    assert bpy.ops.test.count(ending="give up") == {"CANCELLED"}


@pytest.mark.parametrize(
    ("ending", "message"), [("refuse", "nothing to count"), ("break", "Count failed: KeyError: 'three'")]
)
def test_an_error_is_one_line(ending, message):
    with pytest.raises(RuntimeError) as raised:
        bpy.ops.test.count(ending=ending)
    assert str(raised.value).strip() == f"Error: {message}"
