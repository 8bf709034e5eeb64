"""The actions that belong to no one panel: undo and redo, Delete, and zooming."""

from tileviz.engine.project.history import History
from tileviz.gui.canvas.view import Canvas
from tileviz.gui.machinery.actions import Actions, Command
from tileviz.gui.machinery.menus import Section
from tileviz.gui.machinery.session import Session

_ZOOM_STEP = 1.4


def declare_history(actions: Actions, session: Session) -> None:
    def can_undo() -> bool:
        return bool(session.history and session.history.past)

    def can_redo() -> bool:
        return bool(session.history and session.history.future)

    actions.declare(
        Section.HISTORY,
        Command("undo", "&Undo", session.undo, keys=("Ctrl+Z",), icon="undo", enabled=can_undo),
        Command(
            "redo", "&Redo", session.redo, keys=("Ctrl+Shift+Z", "Ctrl+Y"), icon="redo", enabled=can_redo
        ),
    )


def name_history_steps(actions: Actions, history: History) -> None:
    """Have Undo and Redo say which edit they would undo and redo."""
    for name, steps in (("undo", history.past), ("redo", history.future)):
        text = actions.declared[name].text
        actions[name].setText(f"{text} {steps[-1].name.lower()}" if steps else text)


def declare_delete(actions: Actions) -> None:
    """Declare Delete, to which each editor that can have something selected adds its own handler."""
    delete = Command("delete", "&Delete", keys=("Del", "Backspace"), icon="delete-outline", order=1)
    actions.declare(Section.BOXES, delete)


def declare_zoom(actions: Actions, canvas: Canvas) -> None:
    actions.declare(
        Section.ZOOM,
        Command("zoom_in", "Zoom &in", lambda: canvas.zoom(_ZOOM_STEP), keys=("Ctrl++", "Ctrl+=")),
        Command("zoom_out", "Zoom &out", lambda: canvas.zoom(1 / _ZOOM_STEP), keys=("Ctrl+-",)),
        Command("zoom_fit", "&Fit the picture", canvas.fit, keys=("Ctrl+0",), icon="fit-to-screen-outline"),
    )
