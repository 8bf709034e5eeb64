import gc
import random
import sys
from dataclasses import replace

import pytest
from PyQt6.QtCore import QEvent, QPoint, Qt
from PyQt6.QtWidgets import QApplication, QDialog, QFileDialog, QLineEdit, QListView, QMessageBox

from tileviz.engine.analysis.heatmaps import video
from tileviz.engine.progress import QUIET
from tileviz.engine.project.opening import is_project
from tileviz.engine.settings import FeatureSettings
from tileviz.gui.app import prepare
from tileviz.gui.frame import welcome
from tileviz.gui.frame.preferences import preferences_file
from tileviz.gui.frame.window import MainWindow
from tileviz.gui.machinery.networks import ANSWER, DECLINED
from tileviz.gui.machinery.tasks import Task

LEFT = Qt.MouseButton.LeftButton
#: The tests' pictures have four textures, which need nothing like the default vocabulary.
FEW_WORDS = 64
#: The timeline's shares are found at so many frames, in two passes. That is every frame of the short videos.
SHORT_SURVEY = (10, 50)


def owner(widget):
    """The outermost of a widget's parents."""
    return owner(widget.parent()) if widget.parent() else widget


class Driver:
    """Uses the real window by mouse and keys."""

    def __init__(self, qtbot):
        self.bot, self.window = qtbot, MainWindow()
        self.window.show()
        self.activate()

    @property
    def document(self):
        return self.window.session.document

    @property
    def caption(self):
        return self.window.stage.caption.text()

    @property
    def selected(self):
        return self.window.tilings.jobs.selected

    def activate(self):
        self.window.activateWindow()
        self.bot.waitUntil(self.window.isActiveWindow)

    def settle(self):
        self.bot.wait(10)
        self.bot.waitUntil(lambda: not self.window.runner.busy, timeout=120_000)
        self.bot.wait(10)

    def open(self, path, mask="rectangle:2x2", workspace="tilings", words=FEW_WORDS):
        """With a small mask and few words, to be quick. None leaves a choice as the window made it."""
        session = self.window.session

        def choose():
            """This runs before the first job. A project keeps its view, and a test its own words."""
            document = session.document
            if mask:
                document = replace(document, tiling=replace(document.tiling, mask=mask))
            if workspace and not is_project(path):
                document = replace(document, view=replace(document.view, workspace=workspace))
            if words and not is_project(path) and document.features == FeatureSettings():
                document = replace(document, features=FeatureSettings(words=words))
            session.history.current = document
            session.history.past.clear()

        session.opened.connect(choose)
        self.window.files.open_path(path)
        self.bot.waitUntil(lambda: not self.window.files.opening.running, timeout=60_000)
        session.opened.disconnect(choose)
        self.settle()

    def key(self, key, modifier=Qt.KeyboardModifier.NoModifier):
        self.bot.keyClick(QApplication.focusWidget() or self.window, key, modifier)
        self.settle()

    def control(self, key):
        self.key(key, Qt.KeyboardModifier.ControlModifier)

    def type_into(self, box, text):
        box.setFocus()
        box.selectAll()
        self.bot.keyClicks(box, text)
        self.key(Qt.Key.Key_Return)

    def click(self, widget, at=None, modifier=Qt.KeyboardModifier.NoModifier):
        self.bot.mouseClick(widget, LEFT, modifier, at or widget.rect().center())
        self.settle()

    def tick(self, box):
        self.click(box, QPoint(8, box.height() // 2))

    def card(self, grid, number, modifier=Qt.KeyboardModifier.NoModifier):
        grid.scrollTo(grid.index_of(number))
        self.click(grid.viewport(), grid.visualRect(grid.index_of(number)).center(), modifier)

    def pick(self, choice, text, once=False):
        """Choose from a drop-down list by its arrow keys."""
        choice.setFocus()
        target = choice.findText(text)
        assert target >= 0
        while choice.currentIndex() != target:
            self.bot.keyClick(choice, Qt.Key.Key_Down if choice.currentIndex() < target else Qt.Key.Key_Up)
            if once:
                return
        self.window.stage.canvas.setFocus()
        self.settle()

    def stroke(self, widget, start, end):
        self.bot.mousePress(widget, LEFT, pos=start)
        for point in (start + (end - start) / 2, end):
            self.bot.mouseMove(widget, point)
            self.bot.wait(40)
        self.bot.mouseRelease(widget, LEFT, pos=end)
        self.settle()

    def slide(self, slider, share):
        groove = slider.groove
        now = (groove.value() - groove.minimum()) / (groove.maximum() - groove.minimum())
        start, end = (
            QPoint(round(7 + part * (groove.width() - 15)), groove.height() // 2) for part in (now, share)
        )
        self.stroke(groove, start, end)

    def on_picture(self, x, y, pane=0):
        frame = self.window.stage.canvas.frame(pane)
        return QPoint(round(frame.left() + x * frame.width()), round(frame.top() + y * frame.height()))

    def drag(self, start, end):
        self.stroke(self.window.stage.canvas.viewport(), self.on_picture(*start), self.on_picture(*end))

    def pixel(self, x, y, pane=0):
        return self.window.stage.canvas.grab().toImage().pixelColor(self.on_picture(x, y, pane))

    def dialogs(self, kind=QDialog):
        shown = [top for top in QApplication.topLevelWidgets() if isinstance(top, kind) and top.isVisible()]
        return [dialog for dialog in shown if owner(dialog) is self.window]

    def dialog(self, kind=QDialog):
        [dialog] = self.dialogs(kind)
        return dialog

    def name(self, text):
        """Answer a dialog that asks for a name."""
        line = self.dialog().findChild(QLineEdit)
        self.bot.keyClicks(line, text)
        self.bot.keyClick(line, Qt.Key.Key_Return)
        self.settle()
        self._refocus()

    def menu(self, menu, text):
        menu.popup(self.window.mapToGlobal(QPoint(20, 20)))
        self.click(menu, menu.actionGeometry(next(a for a in menu.actions() if a.text() == text)).center())
        self._refocus()

    def answer(self, text):
        """Press a button of the message box, and return what the box said."""
        box = self.dialog(QMessageBox)
        said = box.text()
        self.click(next(button for button in box.buttons() if button.text().replace("&", "") == text))
        self._refocus()
        return said

    def choose_file(self, path):
        dialog = self.dialog(QFileDialog)
        dialog.findChild(QListView, "listView").clearSelection()  # As typing does.
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
        dialog.accept()
        self.settle()
        self._refocus()

    def _refocus(self):
        if self.window.isVisible() and not QApplication.activeModalWidget():
            self.activate()

    def dispose(self):
        self.window.runner.close()
        self.window.hide()
        self.window.deleteLater()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


@pytest.fixture(scope="package")
def application(qapp):
    interval = sys.getswitchinterval()
    prepare(qapp)
    yield qapp
    sys.setswitchinterval(interval)
    gc.collect()
    gc.enable()


@pytest.fixture(scope="package")
def covers(application):
    """The covers of the welcome page's samples, which need not be drawn again for each window."""
    return welcome._draw_covers(QUIET)


@pytest.fixture
def launch(application, qtbot, isolated, covers, monkeypatch):
    """Opens windows, and fails the test if one leaves a widget behind. Their user has declined DINOv2."""
    preferences_file().setValue(ANSWER, DECLINED)
    monkeypatch.setattr(welcome, "_draw_covers", lambda progress: covers)
    monkeypatch.setattr(video, "_SURVEY_PASSES", SHORT_SURVEY)
    drivers = []
    yield lambda: drivers.append(Driver(qtbot)) or drivers[-1]
    for driver in drivers:
        driver.dispose()
    assert not [widget for widget in QApplication.topLevelWidgets() if widget.isVisible()]


@pytest.fixture
def slow_jobs(monkeypatch):
    """Delay each job by a seeded moment, so that results arrive in unusual orders."""
    chance = random.Random(0)
    run = Task.run

    def run_slowly(task):
        work = task.work

        def delayed(progress):
            progress.sleep(chance.choice([0, 0, 0.02, 0.1, 0.4]))
            return work(progress)

        task.work = delayed
        run(task)

    monkeypatch.setattr(Task, "run", run_slowly)


@pytest.fixture
def app(launch):
    return launch()
