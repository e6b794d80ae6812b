import bpy

TEXT = "A long explanation that cannot fit on one line, about Wall_with_a_very_long_name_from_a_CAD_file.001"


def scenario_long_text_wraps_inside_the_sidebar(ui):
    sidebar = ui.addon("blender_addon.sidebar")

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
