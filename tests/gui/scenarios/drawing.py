import bpy
import numpy as np


def sample_overlay(drawing):
    colors = drawing.colors
    crowd = np.random.default_rng(0).normal((0, 0, -2.5), 0.25, (500, 3))
    items = [
        drawing.Lines([[(-4, 0, 0), (4, 0, 0)]], colors.RED, width=3),
        drawing.Lines([[(-4, 0, 0), (4, 0, 0)]], colors.BLUE, fade_hidden=True, matrix=lifted(0.5)),
        drawing.Lines([[(-4, 0, -0.5), (4, 0, -0.5)]], colors.GREEN, dashed=True),
        drawing.Arrows([(2, 0, 1.5), (-2, 0, 2)], [(3, 0, 2.5), (-2.001, 0, 2)], colors.ORANGE),
        *(
            drawing.Points([(x, 0, 2)], colors.PINK, shape=shape)
            for x, shape in zip((-1, -0.3, 0.3, 1), ("DOT", "SQUARE", "DIAMOND", "TRIANGLE"), strict=True)
        ),
        drawing.Labels([(3, 0, 2.5)], ["12.5 mm"], colors.ORANGE),
        drawing.Labels(crowd, [f"벽 {number} µm" for number in range(500)], colors.YELLOW),
    ]
    return drawing.Overlay(lambda context: items)


def lifted(height):
    matrix = np.eye(4)
    matrix[2, 3] = height
    return matrix


def scenario_items_show_in_each_theme_and_scale(ui):
    drawing = ui.addon("blender_addon.ui.drawing")
    colors = drawing.colors
    overlay = sample_overlay(drawing)
    overlay.show()
    yield from ui.look_at((0, 0, 0), 14, direction=(0.1, -1, 0.2))

    def count(color, point, radius=10):
        return ui.count(ui.around(ui.screenshot(), ui.pixel_of(point), radius), color)

    def check(name):
        ui.screenshot(name)
        assert count(colors.RED, (0, 0, 0)), "a line shows through the cube"
        assert count(colors.BLUE, (3, 0, 0.5)) and not count(colors.BLUE, (0, 0, 0.5))
        assert count(colors.GREEN, (-3.8, 0, -0.5)) and not count(colors.GREEN, (-3.08, 0, -0.5))
        assert count(colors.ORANGE, (3, 0, 2.5)) > 40 and count(colors.ORANGE, (-2, 0, 2)) > 40
        assert count(colors.YELLOW, (0, 0, -2.5), 100)
        assert ui.around(ui.screenshot(), ui.pixel_of((3, 0, 0))).max(axis=-1).min() < 50, "a dark edge"
        return count(colors.PINK, (-1, 0, 2))

    dot = check("dark")
    yield from ui.use_light_theme()
    assert check("light") == dot
    yield from ui.use_scale(2)
    assert 3 * dot < check("high_dpi") < 5 * dot

    ui.area.spaces.active.overlay.show_overlays = False
    yield
    assert not count(colors.RED, (0, 0, 0))
    ui.area.spaces.active.overlay.show_overlays = True
    overlay.hide()
    handled = []
    drawing.overlay.draw_in_scene = drawing.overlay.draw_on_screen = lambda *given: handled.append(given)
    yield
    assert not count(colors.RED, (0, 0, 0)) and not handled, "no handler is left"
    overlay.show()
    yield
    assert handled


def scenario_disabling_takes_overlays_down(ui):
    drawing = ui.addon("blender_addon.ui.drawing")
    overlay = sample_overlay(drawing)
    overlay.show()
    yield
    assert ui.count(ui.screenshot(), drawing.colors.PINK) > 100
    bpy.ops.preferences.addon_disable(module="bl_ext.user_default.elbowroom")
    yield
    assert not overlay.is_on and not ui.count(ui.screenshot(), drawing.colors.PINK)
