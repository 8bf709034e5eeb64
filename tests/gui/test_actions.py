"""The actions' declarations, and the one pass that applies them."""

import itertools
from dataclasses import replace

from PyQt6.QtCore import Qt

from tests.pictures import write_objects, write_video
from tileviz.engine.project import edits
from tileviz.engine.project.opening import open_document
from tileviz.engine.settings import FeatureSettings, TilingSettings

#: Each menu's actions, with a bar where a line divides them.
MENUS = {
    "&File": "open_folder open_file open_demo recent | add_files annotations missing summary "
    "export_dataset resplit | "
    "save save_as export | open_model save_model close_model apply add_visitor open_classifier | "
    "problems cache scheduler | quit",
    "&Edit": "undo redo | figure copy_figure copy_table | label remove_pictures ignore_area "
    "| edit_boxes delete "
    "| new_class rename_class recolour_class remove_class "
    "| paint eraser smaller_brush larger_brush clear_paint next_to_paint accept_outlines | scale_line",
    "&Tiling": "draw_mask clear_mask open_mask other_masks "
    "| edit_tiling copy_tiling paste_tiling tiling_as_mask | keep_together clear_together | star",
    "Vide&o": "play loop next_frame previous_frame "
    "| next_activity previous_activity timeline_in timeline_out "
    "| mark_start mark_end next_event find_more accept_event import_events "
    "| motion_map moving_points",
    "&View": "show_tilings show_decompose show_audit show_evaluate evaluate "
    "| next_picture previous_picture next previous | display strokes prediction unsure "
    "| zoom_in zoom_out zoom_fit | left_panel right_panel tall_table full_screen present "
    "| theme_system theme_light theme_dark",
    "&Help": "manual glossary tour shortcuts",
}


def enabled(app):
    return {name for name, action in app.window.commands.items() if action.isEnabled()}


def test_every_action_has_a_handler_or_a_menu_and_its_place(app):
    actions = app.window.commands
    assert not [name for name, action in actions.items() if not (actions.handlers[name] or action.menu())]
    names = {action: name for name, action in actions.items()}
    found = {
        title: " ".join(names.get(action, "|") for action in menu.actions()).removeprefix("| ")
        for title, menu in actions.menus.items()
    }
    assert list(found.items()) == list(MENUS.items())
    without_data = "open_folder open_file open_demo recent cache scheduler quit full_screen tour shortcuts"
    assert enabled(app) == {
        *without_data.split(),
        "open_model",
        "manual",
        "glossary",
        "theme_system",
        "theme_light",
        "theme_dark",
    }


def test_what_is_enabled_does_not_depend_on_the_way_there(app, tmp_path):
    write_objects(tmp_path / "data", 3)
    write_video(tmp_path / "data" / "clip.mp4")
    document = open_document(tmp_path / "data")
    quick = {"features": FeatureSettings(words=8), "tiling": TilingSettings(mask="rectangle:2x1")}
    app.window.session.open(replace(document, **quick))
    window, picture = app.window, next(s.id for s in app.document.dataset.samples if not s.frames)
    states = list(itertools.product(["tilings", "decompose", "evaluate"], [picture, "clip.mp4"]))

    def visit(workspace, sample):
        window.session.look(workspace=workspace, sample=sample)
        # Jobs with a title are the long ones, such as a ranking, on which no condition here rests.
        awaited = [window.shared.timing, *(job for job in window.runner.jobs if not job.title)]
        app.bot.waitUntil(lambda: not any(job.running for job in awaited), timeout=60_000)
        need_a_heatmap = {"next_to_paint", "accept_outlines"}
        return enabled(app) - need_a_heatmap, {
            name for name, action in window.commands.items() if action.isChecked()
        }

    first = {state: visit(*state) for state in states}
    for (workspace, sample), (names, _) in first.items():
        assert ("play" in names) == (sample == "clip.mp4")
        assert ("motion_map" in names) == (sample == "clip.mp4" and workspace == "tilings")
        assert ("draw_mask" in names, "display" in names) == (
            workspace == "tilings",
            workspace == "decompose",
        )
    for state in reversed(states):
        assert visit(*state) == first[state]
        window.presenter.start()
        assert enabled(app) == {"present", "next", "previous", "quit", "figure", "copy_figure"}
        window.presenter.stop()
        assert visit(*state) == first[state]
        if state[0] != "tilings":
            visit("tilings", picture)
            window.commands["draw_mask"].trigger()
            assert visit(*state) == first[state]


def test_delete_acts_only_on_the_selection_of_the_tool_in_use(app, scenes):
    app.open(scenes)
    window, delete = app.window, app.window.commands["delete"]
    app.key(Qt.Key.Key_M)
    assert not delete.isEnabled()
    app.drag((0.1, 0.2), (0.9, 0.3))
    mask = app.document.tiling.mask
    assert delete.isEnabled()

    window.commands["show_evaluate"].trigger()
    assert not delete.isEnabled()
    window.session.attempt("New class", edits.add_class, "thing")
    app.key(Qt.Key.Key_B)
    app.drag((0.2, 0.2), (0.7, 0.7))
    app.click(window.stage.canvas.viewport(), app.on_picture(0.5, 0.5))
    assert len(app.document.sample.boxes) == 1
    delete.trigger()
    assert (app.document.sample.boxes, app.document.tiling.mask) == ((), mask)
