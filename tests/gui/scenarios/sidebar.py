import bpy
import numpy as np

TEXT = "A long explanation that cannot fit on one line, about Wall_with_a_very_long_name_from_a_CAD_file.001"


def scenario_long_text_wraps_inside_the_sidebar(ui):
    sidebar = ui.addon("blender_addon.ui.sidebar")

    class TEST_PT_text(sidebar.SidebarPanel):
        bl_label = "Text"
        bl_category = "Text"

        def draw(self, context):
            for icon in "NONE", "INFO":
                box = self.layout.box()
                box.alert = True
                sidebar.draw_wrapped(box, context, TEXT, icon)

    bpy.utils.register_class(TEST_PT_text)
    yield from ui.open_sidebar("Text")
    for scale in 1, 2:
        yield from ui.use_scale(scale)
        red, green, _ = ui.screenshot(f"wrapped_{scale}", ui.sidebar).astype(int).transpose(2, 0, 1)
        inked_rows = (red - green > 60).any(axis=1).astype(int)
        lines = (inked_rows[1:] - inked_rows[:-1] == 1).sum()
        assert lines >= 6, lines


def has_ellipsis(ui, name=None):
    """In red text made of upright strokes, its dots are the only short marks."""
    red, green, _ = ui.screenshot(name, ui.sidebar).astype(int).transpose(2, 0, 1)
    ink = red - green > 60
    assert ink.sum() > 500
    edges = np.diff(ink.astype(int), axis=0, prepend=0, append=0).T
    heights = np.nonzero(edges == -1)[1] - np.nonzero(edges == 1)[1]
    return bool((heights < heights.max() / 3).any())


def scenario_a_full_line_is_not_cut_off(ui):
    sidebar = ui.addon("blender_addon.ui.sidebar")
    strokes, wrapped = "|" * 150, True

    class TEST_PT_text(sidebar.SidebarPanel):
        bl_label = "Text"
        bl_category = "Text"

        def draw(self, context):
            for icon in "NONE", "BLANK1":
                box = self.layout.box()
                box.alert = True
                if wrapped:
                    sidebar.draw_wrapped(box, context, strokes, icon)
                else:
                    box.label(text=strokes)

    bpy.utils.register_class(TEST_PT_text)
    yield from ui.open_sidebar("Text")
    for scale in 1, 1.25, 2:
        yield from ui.use_scale(scale)
        assert not has_ellipsis(ui, f"full_{scale}"), scale
    wrapped = False
    yield from ui.redraw()
    assert has_ellipsis(ui)
