"""Seeded random use of every control, often without waiting for results."""

import gc
import logging
import os
import random
from dataclasses import replace

import psutil
import pytest
from PyQt6.QtCore import QEvent, QObject, QPoint, Qt
from PyQt6.QtWidgets import QApplication, QCheckBox, QDialog

from tests.gui.conftest import FEW_WORDS
from tests.pictures import write_objects, write_video
from tests.recordings import write_recording
from tileviz.engine.project import edits
from tileviz.engine.project.opening import open_document
from tileviz.engine.settings import FeatureSettings, TilingSettings
from tileviz.gui.widgets.cards import CardGrid
from tileviz.gui.widgets.controls import Choice, Slider, Switch
from tileviz.gui.widgets.panels import ControlPanel

SLOW_OR_FINAL = {
    "quit",
    "manual",
    "glossary",
    "open_demo",
    "tour",
    "full_screen",
    "theme_dark",
    "theme_light",
    "theme_system",
}
STEPS = 2000


def quick_document(path):
    small = {"features": FeatureSettings(words=FEW_WORDS), "tiling": TilingSettings(mask="rectangle:3x3")}
    return replace(open_document(path), **small)


def in_use(app):
    """Megabytes, and Qt objects, once the work has wound down."""
    app.window.presenter.stop()
    app.window.video.pause()
    app.window.runner.stop()
    app.settle()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect()
    return psutil.Process().memory_info().rss / 1e6, len(app.window.findChildren(QObject))


@pytest.mark.timeout(500)
@pytest.mark.parametrize("seed", range(int(os.environ.get("TILEVIZ_RANDOM_RUNS", "1"))))
def test_random_use_raises_nothing_and_leaks_nothing(app, scenes, tmp_path, caplog, slow_jobs, seed):
    """The fixtures fail it on an exception in a slot, or on a thread that outlives the window."""
    write_objects(tmp_path / "objects", 5)
    write_video(tmp_path / "objects" / "clip.mp4")
    write_recording(tmp_path / "camera" / "a.mp4", seconds=20)
    documents = [quick_document(path) for path in (tmp_path / "objects", tmp_path / "camera", scenes)]
    chance, window = random.Random(seed), app.window
    app.open(tmp_path / "objects")

    controls = window.findChildren((Choice, Slider, Switch, QCheckBox, CardGrid, ControlPanel))

    def any_of(kind):
        usable = [w for w in controls if isinstance(w, kind) and w.isVisible() and w.isEnabled()]
        return chance.choice(usable or [None])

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
            spot = QPoint(chance.randrange(grid.width()), 40)
            app.bot.mouseClick(grid.viewport(), Qt.MouseButton.LeftButton, pos=spot)

    def choose_class():
        if window.classes.isVisible() and (rows := list(window.classes.rows.values())):
            row = window.classes.visualItemRect(chance.choice(rows))
            spot = chance.choice([row.center(), row.topLeft() + QPoint(10, 8)])  # Its name, or its tick.
            app.bot.mouseClick(window.classes.viewport(), Qt.MouseButton.LeftButton, pos=spot)

    def hover():
        canvas = window.stage.canvas
        room = chance.choice(canvas.rooms())
        app.bot.mouseMove(canvas.viewport(), QPoint(int(room.center().x()), int(room.center().y())))

    def unfold():
        if panel := any_of(ControlPanel):
            panel.advanced.click()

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

    def timeline():
        if (widget := window.video.timeline).isVisible():
            start, end = (QPoint(chance.randrange(widget.width()), chance.choice([8, 34])) for _ in "ab")
            app.bot.mousePress(widget, Qt.MouseButton.LeftButton, pos=start)
            app.bot.mouseMove(widget, end)
            app.bot.mouseRelease(widget, Qt.MouseButton.LeftButton, pos=end)

    def undo():
        window.commands[chance.choice(["undo", "undo", "redo"])].trigger()

    def switch():
        window.commands[
            chance.choice(
                ["show_tilings", "show_decompose", "show_audit", "show_evaluate", "evaluate", "present"]
            )
        ].trigger()

    def reopen():
        window.session.open(chance.choice(documents))

    def rare():
        chance.choice([window.runner.stop, window.runner.resume, reopen, rename, unfold, switch, switch])()

    steps = [command] * 5 + [
        choose,
        slide,
        press,
        press,
        card,
        card,
        choose_class,
        hover,
        drag,
        drag,
        label,
        timeline,
        undo,
        rare,
        rare,
    ]
    for step in range(STEPS):
        chance.choice(steps)()
        app.bot.wait(chance.choice([0, 0, 0, 5, 5, 90]))
        for dialog in app.dialogs(QDialog):
            if dialog.windowTitle() == "New class":
                dialog.setTextValue("a")
            dialog.done(dialog.windowTitle() == "New class")
        QApplication.processEvents()
        if step == STEPS // 2:
            halfway = in_use(app)
    assert not [record.exc_text for record in caplog.records if record.levelno >= logging.ERROR]
    megabytes, objects = in_use(app)
    assert megabytes < halfway[0] + 300 and objects < 1.2 * halfway[1], (halfway, megabytes, objects)


@pytest.mark.parametrize("seed", range(3))
def test_a_presentation_can_be_stepped_through_at_random_while_jobs_are_slow(
    app, scenes, slow_jobs, empty_cache, seed
):
    chance, window = random.Random(seed), app.window
    window.session.open(quick_document(scenes))
    presenter = window.presenter
    presenter.start()
    while window.runner.busy:
        on_last_slide = presenter.place == len(presenter.slides) - 1
        presenter.step(-1 if on_last_slide else chance.choice([1, 1, -1]))
        app.bot.wait(chance.choice([0, 10, 60, 200]))

    presenter.step(-len(presenter.slides))
    titles, captions = [], []
    while presenter.active:
        app.settle()
        titles.append(presenter.title.text())
        captions.append(app.caption)
        presenter.step(1)
    assert len(titles) == 19
    assert not [caption for caption in captions if not caption or caption.endswith("…")]
