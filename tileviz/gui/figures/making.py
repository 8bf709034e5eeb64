"""Make a figure of whatever is on screen, and preview, copy or save it."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PyQt6.QtGui import QImage
from PyQt6.QtWidgets import QApplication, QWidget

from tileviz.engine.io.demo.catalogue import drawing_of
from tileviz.engine.io.storage import replacing
from tileviz.engine.progress import Progress
from tileviz.engine.wording import sentences
from tileviz.gui.canvas.stage import Stage
from tileviz.gui.figures.dialog import FigureChoice, FigureDialog
from tileviz.gui.figures.recording import (
    bottom_panel_block,
    bottom_panel_contents,
    stage_block,
    without_advice,
)
from tileviz.gui.machinery.actions import Command
from tileviz.gui.machinery.context import Context
from tileviz.gui.machinery.exporter import FIGURES, Export, Exporter
from tileviz.gui.machinery.menus import Section
from tileviz.gui.machinery.tasks import Job
from tileviz.gui.widgets.dialogs import present, tell
from tileviz.gui.workspaces.base import Workspace
from tileviz.gui.workspaces.decompose.cards import HeatmapCards
from tileviz.render.figures import PAGES, lay_out, page_content

#: This returns the content of a figure's file, given its suffix. It can be called on any thread.
Content = Callable[[str], bytes]


def _as_image(content: Content, progress: Progress) -> QImage:
    return QImage.fromData(content(".png"))


def _write(content: Content, path: Path, progress: Progress) -> None:
    data = content(path.suffix.lower())
    with replacing(path) as stream:
        stream.write(data)


class Figures:
    """This makes the figures. Copying by its key uses whatever was last chosen in the dialog."""

    def __init__(
        self,
        window: QWidget,
        context: Context,
        stage: Stage,
        exporter: Exporter,
        workspace: Callable[[], Workspace],
    ) -> None:
        self._window = window
        self._session = context.session
        self._stage = stage
        self._exporter = exporter
        self._workspace = workspace
        self._choice = FigureChoice()
        #: Until the user picks a part, each view gets its own usual one.
        self._has_chosen_part = False
        self._dialog: FigureDialog | None = None
        self._previewing: Job[QImage] = Job(context.runner, urgent=True)
        self._previewing.changed.connect(self._show_preview)
        self._copying: Job[QImage] = Job(context.runner, "Copying the figure", urgent=True)
        self._copying.changed.connect(self._put_on_clipboard)

        actions = context.actions

        def is_still() -> bool:
            return not actions.is_on("play")

        actions.declare(
            Section.FIGURES,
            Command(
                "figure",
                "Figure of this &view…",
                self._open_dialog,
                keys=("Ctrl+E",),
                icon="image-outline",
                enabled=is_still,
                while_presenting=True,
            ),
            Command(
                "copy_figure",
                "Copy fi&gure",
                self._copy,
                keys=("Ctrl+Shift+C",),
                enabled=is_still,
                while_presenting=True,
            ),
        )
        exporter.leading_actions = [actions["figure"], actions["copy_figure"]]

    def _parts(self) -> dict[str, str]:
        """Return the titles of what a figure can show now, with the usual choice first."""
        workspace = self._workspace()
        parts = {}
        if workspace.chart_content(self._session.document):
            parts["chart"] = "Chart"
        has_picture = self._stage.canvas.picture is not None
        has_panel = bool(bottom_panel_contents(workspace.bottom_panel))
        if has_picture and self._panel_repeats_picture():
            parts["picture"] = "Picture"
        if has_picture and has_panel:
            parts["both"] = "Picture and panel"
        if has_picture:
            parts["picture"] = "Picture"
        if has_panel:
            parts["panel"] = "Panel"
        return parts

    def _panel_repeats_picture(self) -> bool:
        """Whether the panel has only small copies of the heatmaps that the stage shows."""
        contents = bottom_panel_contents(self._workspace().bottom_panel)
        return all(isinstance(widget, HeatmapCards) for widget in contents)

    def _usable_choice(self) -> FigureChoice | None:
        """Return the last choice, with the usual part unless the user chose one that is on screen."""
        parts = self._parts()
        if not parts:
            tell(self._window, "There is nothing on screen to make a figure of yet.")
            return None
        is_chart_now = "chart" in parts and self._dialog is None
        if is_chart_now or not self._has_chosen_part or self._choice.part not in parts:
            return self._choice._replace(part=next(iter(parts)))
        return self._choice

    def content(self, choice: FigureChoice) -> Content:
        """Record the figure as the screen has it now."""
        document = self._session.document
        workspace = self._workspace()
        page = PAGES[choice.page]
        if choice.part == "chart" and (chart := workspace.chart_content(document)):
            return partial(chart, choice.page, choice.captioned)
        scene = self._stage.scene
        if choice.marked:
            scene = replace(scene, overlays=[*scene.overlays, *scene.marks])
        subject = self._stage.canvas.picture
        picture = partial(stage_block, subject, scene) if subject and choice.part != "panel" else None
        has_panel = choice.part != "picture" or not picture
        panel = partial(bottom_panel_block, workspace.bottom_panel, choice.marked) if has_panel else None
        origin = f"{drawing_of(document.dataset).origin}." if document.dataset.drawn else None
        caption = sentences(without_advice(scene.caption), origin) if choice.captioned else ""
        settings = workspace.settings_note(document) if choice.captioned else ""
        return partial(page_content, page, lay_out(page, picture, panel, caption, settings))

    def _open_dialog(self) -> None:
        if not (choice := self._usable_choice()):
            return
        dialog = FigureDialog(self._window, self._parts(), choice)
        dialog.changed.connect(self._preview)
        dialog.copied.connect(self._copy)
        dialog.saved.connect(self._save)
        dialog.finished.connect(self._close_dialog)
        self._dialog = dialog
        self._choice = choice
        self._preview()
        present(dialog)

    def _close_dialog(self) -> None:
        self._dialog = None
        self._previewing.clear()

    def _preview(self) -> None:
        assert self._dialog
        choice = self._dialog.choice
        self._has_chosen_part |= choice.part != self._choice.part
        self._choice = choice
        self._previewing.request(_as_image, self.content(choice), subject=self._dialog)

    def _show_preview(self) -> None:
        if self._dialog:
            self._dialog.show_preview(self._previewing.value, self._previewing.error or "")

    def _copy(self) -> None:
        if choice := self._usable_choice():
            self._copying.request(_as_image, self.content(choice))
            self._session.redraw()

    def _put_on_clipboard(self) -> None:
        image = self._copying.value
        error = self._copying.error
        self._copying.clear()
        if error:
            tell(self._window, error)
        elif image is not None and (clipboard := QApplication.clipboard()):
            clipboard.setImage(image)

    def _save(self, suffix: str) -> None:
        write = partial(_write, self.content(self._choice))
        self._exporter.ask(Export("Figure", self._workspace().name, FIGURES, write), suffix)
