"""Undo and redo, as lists of documents."""

from collections import deque
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from tileviz.engine.project.document import Document

DEPTH = 200


class Step(NamedTuple):
    """A step holds the document on the other side of the edit called `name`.

    `selects` means that the edit changed the selected tiling or its mask, so undo brings that back too.
    """

    name: str
    document: Document
    selects: bool


def _selection(document: Document) -> tuple[object, str]:
    return document.view.tilings.selected, document.tiling.mask


class History:
    """The history holds the current document, and those that undo and redo lead to."""

    def __init__(self, document: Document) -> None:
        self.current = document
        self.past: deque[Step] = deque(maxlen=DEPTH)
        self.future: deque[Step] = deque()
        self._gesture: str | None = None

    def edit(self, name: str, document: Document, *, continuing: bool = False) -> None:
        """Make `document` the current one. `continuing` edits of one name, as in a drag, make one step."""
        if document == self.current:
            return
        same_gesture = continuing and name == self._gesture
        if not same_gesture:
            selects = _selection(document) != _selection(self.current)
            self.past.append(Step(name, self.current, selects))
        self.future.clear()
        self.current = document
        self._gesture = name if continuing else None

    def amend(self, change: Callable[[Document], Document]) -> None:
        """Change every document, as if it had been so from the start. There is then nothing new to undo."""
        self.current = change(self.current)
        for steps in (self.past, self.future):
            for place, step in enumerate(list(steps)):
                steps[place] = step._replace(document=change(step.document))

    def end_gesture(self) -> None:
        self._gesture = None

    def undo(self) -> None:
        self._move(self.past, self.future)

    def redo(self) -> None:
        self._move(self.future, self.past)

    def _move(self, source: deque[Step], target: deque[Step]) -> None:
        if not source:
            return
        step = source.pop()
        target.append(step._replace(document=self.current))
        view = self.current.view
        if step.selects:
            view = view.selecting(step.document.view.tilings.selected)
        self.current = replace(step.document, view=view, visitor=self.current.visitor)
        self._gesture = None
