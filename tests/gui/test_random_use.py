"""Seeded random use of every control, often without waiting for results."""

import logging
import os
import random

import pytest
from PyQt6.QtCore import QPoint, Qt
from PyQt6.QtWidgets import QApplication, QCheckBox, QDialog

from tests.pictures import write_objects, write_video
from tileviz.engine.project import edits
from tileviz.gui.widgets.cards import CardGrid
from tileviz.gui.widgets.controls import Choice, Slider, Switch

SLOW_OR_FINAL = {"quit", "open_demo", "full_screen"}


@pytest.mark.parametrize("seed", range(int(os.environ.get("TILEVIZ_RANDOM_RUNS", "1"))))
def test_random_use_raises_nothing(app, tmp_path, caplog, seed):
    write_objects(tmp_path / "objects", 5)
    write_video(tmp_path / "objects" / "clip.mp4")
    chance, window = random.Random(seed), app.window
    app.open(tmp_path / "objects")

    def any_of(kind):
        return chance.choice(
            [w for w in window.findChildren(kind) if w.isVisible() and w.isEnabled()] or [None]
        )

    def command():
        chance.choice(
            [
                action
                for name, action in window.commands.items()
                if name not in SLOW_OR_FINAL and not action.menu()
            ]
        ).trigger()

    def choose():
        if (choice := any_of(Choice)) and choice.count() and choice.accessibleName() != "Features":
            choice.activated.emit(chance.randrange(choice.count()))

    def slide():
        if slider := any_of(Slider):
            slider.groove.setValue(chance.randint(slider.groove.minimum(), slider.groove.maximum()))

    def press():
        if widget := any_of((Switch, QCheckBox)):
            (chance.choice(list(widget.buttons.values())) if isinstance(widget, Switch) else widget).click()

    def card():
        if grid := any_of(CardGrid):
            app.bot.mouseClick(
                grid.viewport(), Qt.MouseButton.LeftButton, pos=QPoint(chance.randrange(200), 40)
            )

    def drag():
        canvas = window.stage.canvas.viewport()
        start, end = (app.on_picture(chance.uniform(-0.1, 1.1), chance.uniform(-0.1, 1.1)) for _ in "ab")
        app.bot.mousePress(canvas, Qt.MouseButton.LeftButton, pos=start)
        app.bot.mouseMove(canvas, end)
        app.bot.mouseRelease(canvas, Qt.MouseButton.LeftButton, pos=chance.choice([start, end]))

    def label():
        window.session.attempt(
            "Label", edits.add_label, [app.document.sample.id], chance.choice(["a", "slant"])
        )

    def rename():
        window.session.attempt(
            "Rename",
            edits.rename_class,
            chance.choice([*app.document.colours, "x"]),
            chance.choice(["a", "b", None]),
        )

    def rare():
        chance.choice(
            [window.runner.stop, window.runner.resume, lambda: window.session.open(app.document), rename]
        )()

    steps = [command] * 5 + [choose, slide, press, press, card, card, drag, drag, label, rare]
    for _ in range(300):
        chance.choice(steps)()
        app.bot.wait(chance.choice([0, 0, 10, 120]))
        for dialog in app.dialogs(QDialog):
            dialog.reject()
        QApplication.processEvents()
    assert not [record.exc_text for record in caplog.records if record.levelno >= logging.ERROR]
