"""The presentation, the keyboard, what is remembered, and what a bug does."""

import sys
from collections import Counter

import pytest
from PyQt6.QtCore import Qt
from PyQt6.QtGui import QPalette
from PyQt6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QLabel,
    QSlider,
)

from tests.pictures import write_video
from tileviz.engine.project import edits
from tileviz.gui.frame.help import ShortcutSheet
from tileviz.gui.frame.preferences import apply_saved_theme
from tileviz.gui.frame.problems import CrashDialog
from tileviz.gui.machinery.tasks import Job
from tileviz.gui.widgets.theme import apply_theme

Key, SHIFT = Qt.Key, Qt.KeyboardModifier.ShiftModifier
CONTROLS = (QAbstractButton, QAbstractItemView, QAbstractSpinBox, QComboBox, QSlider)


def test_the_sheet_lists_every_shortcut_and_no_key_has_two_meanings(app):
    app.key(Key.Key_F1)
    listed = {label.text() for label in app.dialog(ShortcutSheet).findChildren(QLabel)}
    commands = app.window.commands.declared.values()
    assert {spec.text.replace("&", "").rstrip("…") for spec in commands if spec.keys} < listed
    for workspace in ("tilings", "decompose", "audit", "evaluate"):
        usable = [spec for spec in commands if spec.workspace in (None, workspace)]
        assert max(Counter(key for spec in usable for key in spec.keys).values()) == 1


@pytest.mark.parametrize("workspace", ["tilings", "decompose", "audit", "evaluate"])
def test_tab_reaches_every_control_and_each_has_a_name(app, tmp_path, workspace):
    app.open(write_video(tmp_path / "a.mp4"))
    app.window.session.look(workspace=workspace)
    app.click(app.window.workspace.controls.advanced)
    assert (app.window.width(), app.window.height()) == (1280, 720)
    reached = set()
    for _ in range(120):
        app.bot.keyClick(QApplication.focusWidget(), Key.Key_Tab)
        reached.add(QApplication.focusWidget())
    for widget in app.window.centralWidget().findChildren(CONTROLS):
        if widget.isVisible() and widget.isEnabled():
            name = widget.accessibleName() or getattr(widget, "text", str)()
            assert name and widget in reached, (widget, name)


def test_a_box_can_be_drawn_with_keys_alone(app, scenes):
    app.open(scenes)
    app.key(Key.Key_B)
    app.key(Key.Key_Return)
    for key in [Key.Key_Right] * 4 + [Key.Key_Down] * 2:
        app.key(key, SHIFT)
    app.key(Key.Key_Return)
    app.key(Key.Key_Escape)
    assert [box.xyxy for box in app.document.sample.boxes] == [(66, 66, 82, 74)]
    assert not app.window.commands["edit_boxes"].isChecked()


def test_the_theme_the_layout_and_the_scheduler_are_remembered(launch, application, scenes):
    first = launch()
    first.open(scenes)
    first.window.commands["theme_dark"].trigger()
    first.key(Key.Key_F10)
    first.window.library.setSizes([120, 480])
    sizes = first.window.library.sizes()
    first.window.commands["scheduler"].trigger()
    first.name("tcp://127.0.0.1:1")  # Everything is in the cache, so nothing connects.
    first.window.close()
    apply_theme(application, False)
    apply_saved_theme(application)  # As at a start.
    second = launch()
    assert (
        second.window.preferences.restore_layout() and second.window.shared.scheduler == "tcp://127.0.0.1:1"
    )
    second.window.shared.scheduler = None
    second.open(scenes)
    assert application.palette().color(QPalette.ColorRole.Window).lightness() < 80
    apply_theme(application, False)
    assert not second.window.tilings.controls.isVisible()
    assert second.window.library.sizes()[0] == pytest.approx(sizes[0], abs=15)


@pytest.mark.qt_no_exception_capture
@pytest.mark.parametrize("place", ["slot", "job"])
def test_an_unexpected_exception_gives_a_dialog_and_the_work_stays(app, scenes, monkeypatch, place):
    app.open(scenes)
    monkeypatch.setattr(sys, "excepthook", app.window.crashes.hook)
    app.window.session.attempt("New class", edits.add_class, "kept")
    app.window.commands["zoom_fit"].triggered.connect(
        lambda: {}["<b>bug"] if place == "slot" else Job(app.window.runner).request(lambda _: {}["<b>bug"])
    )
    for _ in range(2):
        app.window.commands["zoom_fit"].trigger()
        app.settle()
    dialog = app.dialog(CrashDialog)
    app.click(dialog.copy)
    assert "KeyError: '<b>bug'" in QApplication.clipboard().text() == dialog.details.toPlainText()
    assert "kept" in app.document.colours
