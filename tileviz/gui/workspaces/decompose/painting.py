"""The brush that teaches, with its eraser and its bar."""

from functools import partial

from PyQt6.QtCore import QPointF, QRectF
from PyQt6.QtGui import QKeySequence, QPainter, QPainterPath, QShortcut

from tileviz.engine.dataset.model import Paint
from tileviz.engine.dataset.painting import brush_widths, erased, paint_along, usual_width
from tileviz.engine.project import edits
from tileviz.engine.project.document import Document
from tileviz.gui.canvas.view import Tool
from tileviz.gui.library.classes import swatch
from tileviz.gui.machinery.actions import Command
from tileviz.gui.machinery.context import Context
from tileviz.gui.machinery.menus import Section
from tileviz.gui.widgets.controls import Choice
from tileviz.gui.widgets.dialogs import ask_text
from tileviz.gui.widgets.panels import ToolStrip
from tileviz.render.paint import BACKGROUND_COLOUR, draw_paint
from tileviz.render.shapes import onto, stroke

#: This many classes have a number key. Background has 0.
_NUMBERED = 9
_NEW_CLASS = object()
#: The pointer's ring has at least this radius on the screen, so that a thin brush stays in sight.
_SMALLEST_RING = 2.0
_HINT = "V hides the prediction"
#: The names of the edits that a stroke makes.
STROKE_EDITS = _PAINT, _ERASE = ("Paint", "Erase")


class PaintBrush(Tool):
    """This tool paints examples of a class. A stroke enters the document, and teaches, when it ends."""

    def __init__(self, context: Context) -> None:
        self._session = context.session
        self._actions = context.actions
        #: The class to paint, or None for the background.
        self.label: str | None = None
        self._typed: set[str] = set()
        #: The width in pixels that the user has chosen, if any.
        self._chosen_width: int | None = None
        #: The points of the stroke under way, in pixels.
        self._points: list[tuple[float, float]] = []
        self._declare_actions()
        self._make_strip()
        self._session.opened.connect(self._start_afresh)

    def _declare_actions(self) -> None:
        in_decompose = partial(Command, workspace="decompose")
        while_painting = partial(in_decompose, enabled=lambda: self.active)
        self._actions.declare(
            Section.PAINT,
            in_decompose("paint", "&Paint examples", self._taken_up, keys=("P",), icon="brush", tool=True),
            while_painting(
                "eraser", "&Eraser", self._session.redraw, keys=("X",), icon="eraser", starts_checked=False
            ),
            while_painting("smaller_brush", "Smaller brush", partial(self._resize, -1), keys=("Q",)),
            while_painting("larger_brush", "Larger brush", partial(self._resize, 1), keys=("W",)),
            in_decompose(
                "clear_paint",
                "Clear this picture's paint",
                self._clear,
                enabled=lambda: self._session.document.sample.paint,
            ),
        )

    def _make_strip(self) -> None:
        self.choice = Choice(
            "Class", "What you are painting. The keys 1 to 9 choose a class, and 0 Background."
        )
        self.choice.setMinimumContentsLength(11)
        self.choice.chosen.connect(self._choose)
        self.size = Choice("Brush size", "The brush's width, in pixels of the picture. Q and W change it.")
        self.size.setMinimumContentsLength(5)
        self.size.chosen.connect(self._set_width)
        buttons = [self._actions[name] for name in ("eraser", "unsure", "next_to_paint", "accept_outlines")]
        self.strip = ToolStrip([self.choice, self.size], _HINT, buttons, self._actions["paint"])
        for number in range(_NUMBERED + 1):  # They work only while the strip shows.
            QShortcut(QKeySequence(str(number)), self.strip, partial(self._choose_by_number, number))

    @property
    def active(self) -> bool:
        return self._actions.is_on("paint")

    @property
    def width(self) -> int:
        """The brush's width, in pixels of the picture on show."""
        return self._chosen_width or usual_width(self._session.document.sample)

    def _widths(self) -> list[int]:
        return sorted({self.width, *brush_widths(self._session.document.sample)})

    def _classes(self) -> list[str]:
        """Return the classes on offer. A picture label is among them only once the user has typed it."""
        document = self._session.document
        offered = {*document.brush_classes, *self._typed}
        return [name for name in document.colours if name in offered]

    def _start_afresh(self) -> None:
        self._actions["paint"].setChecked(False)  # Taking it up again asks for a class, if there is none.
        self._chosen_width = None
        self._typed.clear()
        self.label = next(iter(self._classes()), None)
        self._points = []

    def _taken_up(self) -> None:
        """Start with a class in hand, and ask for a name if there is none yet."""
        classes = self._classes()
        self._actions["eraser"].setChecked(False)
        if self.active and self.label not in classes:
            self.label = next(iter(classes), None)
        if self.active:
            self._actions["strokes"].setChecked(True)
            self._session.look_in("decompose", display="outlines")
        else:
            self._session.redraw()
        if self.active and not classes:
            self._ask_for_class()

    def _ask_for_class(self) -> None:
        def named(text: str) -> None:
            self.label = edits.class_name(text, self._session.document)
            self._typed.add(self.label)
            self._session.attempt("New class", edits.add_class, self.label)

        ask_text(self.strip, "New class", "What are you going to paint?", "", named)

    def _choose(self, label: object) -> None:
        self._actions["eraser"].setChecked(False)
        if label is None or isinstance(label, str):
            self.label = label
        else:
            self._ask_for_class()
        self._session.redraw()

    def _choose_by_number(self, number: int) -> None:
        labels = [None, *self._classes()]
        if number < len(labels):
            self._choose(labels[number])

    def _set_width(self, width: int) -> None:
        self._chosen_width = width
        self._session.redraw()

    def _resize(self, by: int) -> None:
        widths = self._widths()
        place = widths.index(self.width) + by
        self._set_width(widths[min(max(place, 0), len(widths) - 1)])

    def _clear(self) -> None:
        self._session.attempt("Clear paint", edits.teach, self._session.document.sample.id, {"paint": ()})

    def show_document(self, document: Document) -> None:
        self.strip.setVisible(self.active)
        if not self.active:
            return
        classes = self._classes()
        if self.label not in classes:
            self.label = None
        titles: dict[object, str] = {None: "0  Background"}
        for number, name in enumerate(classes, 1):
            titles[name] = f"{number}  {name}" if number <= _NUMBERED else name
        self.choice.show_value(self.label, titles | {_NEW_CLASS: "New class…"})
        for place, colour in enumerate([BACKGROUND_COLOUR, *(document.colours[name] for name in classes)]):
            self.choice.setItemIcon(place, swatch(colour))
        self.size.show_value(self.width, {width: f"{width} px" for width in self._widths()})

    def _stroke(self, document: Document) -> Paint:
        return paint_along(self.label, self._points, self.width / 2, document.frame)

    def _strokes_to_draw(self, document: Document) -> tuple[Paint, ...]:
        """Return the picture's paint with the stroke under way. On a locked result, the eraser shows too."""
        sample = document.sample
        if not self._points:
            return sample.paint
        new = self._stroke(document)
        if not self._actions.is_on("eraser"):
            return *sample.paint, new
        left = erased(sample.paint, new)
        return (*left, new._replace(label=None)) if sample.accepted else left

    def press(self, position: QPointF) -> None:
        self._points = []
        self.drag(position)

    def drag(self, position: QPointF) -> None:
        if QRectF(0, 0, 1, 1).contains(position):
            sample = self._session.document.sample
            self._points.append((position.x() * sample.width, position.y() * sample.height))

    def release(self, position: QPointF) -> None:
        self.drag(position)
        if not self._points:
            return
        finished = self._stroke(self._session.document)
        self._points = []
        erasing = self._actions.is_on("eraser")
        self._session.attempt(_ERASE if erasing else _PAINT, edits.paint, finished, erasing)

    def draw_strokes(self, painter: QPainter, rect: QRectF) -> None:
        document = self._session.document
        on_show = [each for each in self._strokes_to_draw(document) if each.frame == document.frame]
        draw_paint(document.sample, on_show, document.colours, painter, rect)

    def draw_pointer(self, position: QPointF, painter: QPainter, rect: QRectF) -> None:
        radius = max(self.width / 2 * rect.width() / self._session.document.sample.width, _SMALLEST_RING)
        ring = QPainterPath()
        ring.addEllipse(onto(rect).map(position), radius, radius)
        is_white = self.label is None or self._actions.is_on("eraser")
        stroke(painter, ring, "white" if is_white else self._session.document.colours[self.label or ""], 1.5)
