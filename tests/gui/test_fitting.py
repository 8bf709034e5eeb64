"""Whatever is open, the window fits a screen of 1920×1080 at a scale of 200%."""

import pytest

from tests.pictures import write_objects
from tests.recordings import write_recording
from tileviz.engine.dataset.model import Event
from tileviz.engine.project import edits

#: That screen is 960×540 points, of which the desktop's bar and the window's title take some.
WIDTH = 960
HEIGHT = 480
LONG_NAME = "W" * 300


def check_every_view(app):
    window = app.window
    tools = [name for name, command in window.commands.declared.items() if command.tool]
    sizes = {}
    for workspace in ("tilings", "decompose", "audit", "evaluate"):
        window.session.look(workspace=workspace)
        app.settle()
        sizes[workspace] = window.minimumSizeHint()
        for name in [tool for tool in tools if window.commands[tool].isEnabled()]:
            window.commands[name].trigger()
            app.settle()
            sizes[workspace, name] = window.minimumSizeHint()
            window.commands.put_tool_away()
    window.presenter.start()
    while window.presenter.active:
        app.bot.wait(50)
        sizes["slide", window.presenter.place] = window.minimumSizeHint()
        window.presenter.step(1)
    too_large = {view: size for view, size in sizes.items() if size.width() > WIDTH or size.height() > HEIGHT}
    assert not too_large


@pytest.fixture
def small(app):
    app.window.resize(WIDTH, HEIGHT)
    return app


def test_a_very_long_class_name_does_not_widen_the_window(small, tmp_path):
    write_objects(tmp_path / "data", 4)
    small.open(tmp_path / "data")
    small.window.session.attempt("Rename", edits.rename_class, "slant", LONG_NAME)
    small.window.session.attempt("Label", edits.add_label, ["0.png", "1.png"], LONG_NAME)
    small.window.session.look(only_class=LONG_NAME)
    assert LONG_NAME in small.document.colours
    check_every_view(small)


def test_a_video_with_a_selected_event_fits(small, tmp_path):
    write_recording(tmp_path / "camera" / "a.mp4", seconds=10)
    small.open(tmp_path / "camera")
    event = Event(LONG_NAME, 20, 50)
    small.window.session.attempt("Mark", edits.set_events, {"a.mp4": [event]})
    small.window.video.timeline.picked.emit(event)
    small.settle()
    assert small.window.video.events.strip.isVisible()
    hint = small.window.video.events.strip.hint
    assert hint.shown != hint.text() and hint.text() in hint.toolTip()
    assert hint.fontMetrics().horizontalAdvance(hint.shown) <= hint.width()
    check_every_view(small)
