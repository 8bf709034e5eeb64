"""Nothing moves under the pointer, and the wheel changes no control."""

from contextlib import contextmanager

import pytest
from PyQt6.QtCore import QEvent, QPoint, QPointF, Qt
from PyQt6.QtGui import QWheelEvent
from PyQt6.QtWidgets import QAbstractButton, QAbstractSpinBox, QApplication, QComboBox, QSlider, QTabBar

from tests.pictures import write_objects
from tests.recordings import write_recording
from tileviz.engine.project.edits import add_class
from tileviz.gui.widgets.controls import Slider
from tileviz.gui.widgets.note import Note

WORKSPACES = ("tilings", "decompose", "audit", "evaluate")


@contextmanager
def nothing_moves(app, with_controls=True):
    """Fail if the canvas, the bottom panel or a control is elsewhere after any refresh."""
    window = app.window
    widgets = [window.stage.canvas, window.workspace.bottom_panel]
    if with_controls:
        widgets += window.workspace.controls.findChildren((QSlider, QComboBox, QAbstractButton))
    places = {widget: set() for widget in widgets}

    def note_places():
        for _ in range(4):  # Each round lays out one more level of parents.
            QApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
        for widget in filter(lambda widget: widget.isVisible(), widgets):
            places[widget].add((widget.mapTo(window, QPoint()).y(), widget.width(), widget.height()))

    signals = (window.session.changed, window.runner.changed)
    note_places()
    for signal in signals:
        signal.connect(note_places)
    yield
    for signal in signals:
        signal.disconnect(note_places)
    note_places()
    assert not {widget.accessibleName() or widget: seen for widget, seen in places.items() if len(seen) > 1}


@pytest.fixture
def opened(app, tmp_path):
    write_objects(tmp_path / "data", 8)
    app.open(tmp_path / "data")
    return app


@pytest.mark.parametrize("workspace", WORKSPACES[:3])
def test_nothing_moves_as_results_arrive_and_sliders_are_dragged(opened, scenes, workspace):
    if workspace != "decompose":
        opened.open(scenes)
    opened.window.session.look(workspace=workspace)
    controls = opened.window.workspace.controls
    controls.advanced.setChecked(True)
    for _ in range(4):
        QApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
    with nothing_moves(opened):
        opened.settle()
    sliders = [
        slider for slider in controls.findChildren(Slider) if slider.isVisible() and slider.isEnabled()
    ]
    assert sliders
    for slider in sliders:
        controls.ensureWidgetVisible(slider)
        with nothing_moves(opened):
            opened.slide(slider, 0.3)


def test_the_picture_stays_put_through_every_tool_and_a_stroke(opened):
    window = opened.window
    tools = [name for name, command in window.commands.declared.items() if command.tool]
    used = set()
    for workspace in WORKSPACES[:3]:
        window.session.look(workspace=workspace)
        opened.settle()
        for name in [tool for tool in tools if window.commands[tool].isEnabled() and tool not in used]:
            used.add(name)
            with nothing_moves(opened, with_controls=False):
                window.commands[name].trigger()
                opened.settle()
                opened.drag((0.3, 0.3), (0.5, 0.6))
                window.commands.put_tool_away()
                opened.settle()
    assert {"paint", "draw_mask", "edit_boxes"} <= used


def test_a_video_stays_put_from_its_first_stroke_to_its_first_heatmap(app, tmp_path):
    write_recording(tmp_path / "camera" / "a.mp4", seconds=2, background=10)
    app.open(tmp_path / "camera", workspace="decompose")
    window = app.window
    assert "video of" in window.status.subject.text()
    assert window.commands["next_picture"].text() == "Ne&xt video"
    window.session.attempt("New class", add_class, "walker")
    with nothing_moves(app, with_controls=False):
        window.commands["paint"].trigger()
        app.settle()
        app.drag((0.2, 0.2), (0.3, 0.6))
        app.key(Qt.Key.Key_0)
        app.drag((0.7, 0.2), (0.8, 0.6))
    assert window.decompose.heatmap, app.caption


def test_the_wheel_is_left_to_the_panel_by_every_control(opened):
    controls = opened.window.findChildren((QSlider, QComboBox, QAbstractSpinBox, QTabBar))
    document = opened.document
    assert len(controls) > 30
    for control in controls:
        for turn in (120, -120):
            at = QPointF(5, 5)
            keys = Qt.KeyboardModifier.NoModifier
            phase = Qt.ScrollPhase.NoScrollPhase
            event = QWheelEvent(
                at, at, QPoint(), QPoint(0, turn), Qt.MouseButton.NoButton, keys, phase, False
            )
            QApplication.sendEvent(control, event)
            assert not event.isAccepted() and opened.document is document


def test_a_note_keeps_its_size_and_cuts_only_what_cannot_fit(application, qtbot):
    note = Note(lines=2)
    qtbot.addWidget(note)
    size = note.sizeHint()
    note.resize(200, size.height())
    note.setText("Short <b>text")
    assert note.fitted()[1] == "Short <b>text"
    note.setText("word " * 200 + "end")
    assert note.sizeHint() == size
    assert note.fitted()[1].endswith("word…") and "end" in note.toolTip()
