"""Undo and redo, as lists of documents."""

from collections import deque
from dataclasses import replace
from typing import NamedTuple

from tileviz.engine.project.document import Document
from tileviz.engine.project.view import selecting

DEPTH = 200


class Step(NamedTuple):
    """The document on the other side of the edit called `name`.

    `selects` means that the edit changed the selected tiling or its mask, so undo brings that back too.
    """

    name: str
    document: Document
    selects: bool


class History:
    def __init__(self, document: Document) -> None:
        self.current = document
        self.past: deque[Step] = deque(maxlen=DEPTH)
        self.future: deque[Step] = deque()
        self._gesture: str | None = None

    def edit(self, name: str, document: Document, *, continuing: bool = False) -> None:
        """Edits of one name that are `continuing`, as from a slider's drag, make one step."""
        if document == self.current:
            return
        if not (continuing and name == self._gesture):
            selects = (document.view.tiling, document.tiling.mask) != (
                self.current.view.tiling,
                self.current.tiling.mask,
            )
            self.past.append(Step(name, self.current, selects))
        self.future.clear()
        self.current, self._gesture = document, name if continuing else None

    def end_gesture(self) -> None:
        self._gesture = None

    def undo(self) -> None:
        self._move(self.past, self.future)

    def redo(self) -> None:
        self._move(self.future, self.past)

    def _move(self, source: deque[Step], target: deque[Step]) -> None:
        if source:
            name, document, selects = source.pop()
            target.append(Step(name, self.current, selects))
            view = self.current.view
            if selects:
                view = selecting(view, document.view.tiling)
            self.current, self._gesture = replace(document, view=view), None
