"""Tools that work on tiles: edit a tiling by hand, keep tiles together, and pick a region."""

from collections.abc import Callable

import numpy as np
from PyQt6.QtCore import QPointF, Qt
from PyQt6.QtGui import QGuiApplication

from tileviz.engine.errors import UserError
from tileviz.engine.project.edits import select_tiling
from tileviz.engine.tiling.families import parse_mask
from tileviz.engine.tiling.notation import Disconnected, Tiling, parse_tiling
from tileviz.gui.canvas.view import Tool, to_array
from tileviz.gui.machinery.context import Context
from tileviz.gui.widgets.panels import ToolStrip


class TilingEditor(Tool):
    """A drag merges the regions that it crosses. A click splits a tile off."""

    def __init__(self, context: Context, shown: Callable[[], Tiling]) -> None:
        self._session, self._shown = context.session, shown
        self._last: tuple[np.ndarray, int] | None = None
        self._crossed = False
        #: Why the last paste was refused, the tiles at fault, and the tiling that was on show.
        self.refusal: tuple[str, list[int], Tiling] | None = None
        actions = context.actions
        buttons = [actions[name] for name in ("copy_tiling", "paste_tiling", "tiling_as_mask")]
        self.strip = ToolStrip(
            [], "Drag across tiles to merge them; click one to split it off.", buttons, actions["edit_tiling"]
        )
        actions.bind(copy_tiling=self._copy, paste_tiling=self._paste)

    def _copy(self) -> None:
        if clipboard := QGuiApplication.clipboard():
            clipboard.setText(" ".join(map(str, self._shown().membership)))

    def _paste(self) -> None:
        clipboard = QGuiApplication.clipboard()
        try:
            tiling = parse_tiling(self._shown().mask, clipboard.text()[:10_000] if clipboard else "")
        except UserError as error:
            self.refusal = str(error), error.tiles if isinstance(error, Disconnected) else [], self._shown()
            self._session.look()
        else:
            self._select("Paste a tiling", list(tiling.membership))

    def _select(self, name: str, labels: list[int]) -> None:
        mask, self.refusal = parse_mask(self._shown().mask), None
        document = select_tiling(self._session.document, Tiling(mask.name, mask.pieces(labels)))
        self._session.edit(name, document, continuing=self._last is not None)

    def cursor(self, position: QPointF) -> Qt.CursorShape:
        return Qt.CursorShape.PointingHandCursor

    def press(self, position: QPointF) -> None:
        point = to_array(position)
        self._last, self._crossed = (point, parse_mask(self._shown().mask).tile_at(*point)), False

    def drag(self, position: QPointF) -> None:
        if not self._last:
            return
        (start, first), end, shown = self._last, to_array(position), self._shown()
        mask = parse_mask(shown.mask)
        # A quick drag skips pixels, but must not skip tiles.
        tiles = {
            mask.tile_at(*point)
            for point in np.linspace(start, end, 2 + int(min(np.abs(end - start).max(), 2) * 80))
        }
        self._last, self._crossed = (end, first), self._crossed or tiles != {first}
        merged = {shown.membership[tile] for tile in (first, *tiles)}
        if len(merged) > 1:
            self._select("Merge tiles", [-1 if region in merged else region for region in shown.membership])

    def release(self, position: QPointF) -> None:
        self.drag(position)
        last, self._last = self._last, None
        if last and not self._crossed:
            self._select(
                "Split a tile off",
                [-1 if tile == last[1] else region for tile, region in enumerate(self._shown().membership)],
            )
        self._session.end_gesture()


class TilePicker(Tool):
    """Calls `pick` with the tile that is clicked."""

    def __init__(self, mask: Callable[[], str], pick: Callable[[int], None]) -> None:
        self._mask, self._pick = mask, pick

    def cursor(self, position: QPointF) -> Qt.CursorShape:
        return Qt.CursorShape.PointingHandCursor

    def release(self, position: QPointF) -> None:
        self._pick(parse_mask(self._mask()).tile_at(position.x(), position.y()))


class TogetherPicker(TilePicker):
    def __init__(self, context: Context) -> None:
        session = context.session

        def toggle(tile: int) -> None:
            session.look(together=tuple(sorted({*session.document.view.together} ^ {tile})), tiling=None)

        super().__init__(lambda: session.document.tiling.mask, toggle)
        hint = "Click tiles. Only tilings that keep them in one region are listed."
        self.strip = ToolStrip(
            [], hint, [context.actions["clear_together"]], context.actions["keep_together"]
        )
        context.actions.bind(clear_together=lambda: session.look(together=()))
