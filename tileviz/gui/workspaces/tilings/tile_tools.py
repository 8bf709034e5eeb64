"""Tools that work on tiles: edit a tiling by hand, keep tiles together, and pick a region."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from PyQt6.QtCore import QPointF, Qt
from PyQt6.QtGui import QGuiApplication

from tileviz.engine.errors import UserError
from tileviz.engine.project.edits import select_tiling, set_mask
from tileviz.engine.tiling.drawing import drawn_name, region_shapes
from tileviz.engine.tiling.families import parse_mask
from tileviz.engine.tiling.notation import Disconnected, Tiling, parse_tiling
from tileviz.gui.canvas.view import Tool, to_array
from tileviz.gui.machinery.actions import Actions, Command
from tileviz.gui.machinery.context import Context
from tileviz.gui.machinery.menus import Section
from tileviz.gui.widgets.panels import ToolStrip

_LONGEST_PASTE = 10_000
#: A quick drag skips pixels, so its path is sampled this many times over the frame's width.
_SAMPLES_ACROSS = 80
#: A number that no region has, for the tiles that are to form a new one.
_NEW_REGION = -1


class Refusal(NamedTuple):
    """A refusal says why a paste failed, which tiles are at fault, and which tiling was on show."""

    reason: str
    tiles: list[int]
    tiling: Tiling


class TilingEditor(Tool):
    """This tool edits a tiling. A drag merges the regions that it crosses, and a click splits a tile off."""

    def __init__(self, context: Context, shown: Callable[[], Tiling]) -> None:
        self._session = context.session
        self._shown = shown
        #: During a drag, the tile on which it began and the last point that it reached.
        self._first_tile: int | None = None
        self._last_point = np.zeros(2)
        self._left_first_tile = False
        self.refusal: Refusal | None = None
        actions = context.actions
        self._declare(actions)
        buttons = [actions[name] for name in ("copy_tiling", "paste_tiling", "tiling_as_mask")]
        hint = "Drag across tiles to merge them; click one to split it off."
        self.strip = ToolStrip([], hint, buttons, actions["edit_tiling"])

    def _declare(self, actions: Actions) -> None:
        command = partial(Command, workspace="tilings")
        actions.declare(
            Section.TILING,
            command(
                "edit_tiling",
                "&Edit the tiling by hand",
                self._session.redraw,
                keys=("E",),
                icon="gesture-tap",
                short="Edit tiling",
                tool=True,
            ),
            command("copy_tiling", "&Copy κ", self._copy, keys=("Ctrl+C",), icon="content-copy"),
            command("paste_tiling", "&Paste κ", self._paste, keys=("Ctrl+V",), icon="content-paste"),
            command(
                "tiling_as_mask",
                "&Use this tiling as the mask",
                self._use_as_mask,
                icon="grid",
                short="As mask",
            ),
        )

    def _copy(self) -> None:
        if clipboard := QGuiApplication.clipboard():
            clipboard.setText(" ".join(map(str, self._shown().membership)))

    def _paste(self) -> None:
        clipboard = QGuiApplication.clipboard()
        text = clipboard.text()[:_LONGEST_PASTE] if clipboard else ""
        shown = self._shown()
        try:
            tiling = parse_tiling(shown.mask, text)
        except UserError as error:
            tiles_at_fault = error.tiles if isinstance(error, Disconnected) else []
            self.refusal = Refusal(str(error), tiles_at_fault, shown)
            self._session.redraw()
        else:
            self._select("Paste a tiling", list(tiling.membership))

    def _use_as_mask(self) -> None:
        shown = self._shown()
        shapes = region_shapes(parse_mask(shown.mask), shown.membership)
        self._session.attempt("Use as the mask", set_mask, drawn_name(shapes))

    def _select(self, edit_name: str, regions: list[int]) -> None:
        """Select the tiling in which each tile has this region, with disconnected regions taken apart."""
        self.refusal = None
        mask = parse_mask(self._shown().mask)
        document = select_tiling(self._session.document, Tiling(mask.name, mask.pieces(regions)))
        self._session.edit(edit_name, document, continuing=self._first_tile is not None)

    def cursor(self, position: QPointF) -> Qt.CursorShape:
        return Qt.CursorShape.PointingHandCursor

    def press(self, position: QPointF) -> None:
        self._last_point = to_array(position)
        self._first_tile = parse_mask(self._shown().mask).tile_at(*self._last_point)
        self._left_first_tile = False

    def drag(self, position: QPointF) -> None:
        if self._first_tile is None:
            return
        membership = self._shown().membership
        tiles = self._tiles_on_the_way_to(to_array(position))
        if tiles != {self._first_tile}:
            self._left_first_tile = True
        merged = {membership[tile] for tile in (self._first_tile, *tiles)}
        if len(merged) > 1:
            self._select(
                "Merge tiles", [_NEW_REGION if region in merged else region for region in membership]
            )

    def _tiles_on_the_way_to(self, end: np.ndarray) -> set[int]:
        """Move the drag on to `end`, and return every tile that it passes."""
        start = self._last_point
        self._last_point = end
        distance = min(np.abs(end - start).max(), 2)  # The pointer may be far outside the frame.
        path = np.linspace(start, end, 2 + int(distance * _SAMPLES_ACROSS))
        mask = parse_mask(self._shown().mask)
        return {mask.tile_at(*point) for point in path}

    def release(self, position: QPointF) -> None:
        self.drag(position)
        clicked = self._first_tile
        self._first_tile = None
        if clicked is not None and not self._left_first_tile:
            membership = self._shown().membership
            regions = [_NEW_REGION if tile == clicked else region for tile, region in enumerate(membership)]
            self._select("Split a tile off", regions)
        self._session.end_gesture()


class TilePicker(Tool):
    """This tool calls `pick` with the tile that is clicked."""

    def __init__(self, mask: Callable[[], str], pick: Callable[[int], None]) -> None:
        self._mask = mask
        self._pick = pick

    def cursor(self, position: QPointF) -> Qt.CursorShape:
        return Qt.CursorShape.PointingHandCursor

    def release(self, position: QPointF) -> None:
        self._pick(parse_mask(self._mask()).tile_at(position.x(), position.y()))


class TogetherPicker(TilePicker):
    """This tool chooses the tiles that every listed tiling must keep in one region."""

    def __init__(self, context: Context) -> None:
        super().__init__(lambda: context.session.document.tiling.mask, self._toggle)
        self._session = context.session
        actions = context.actions
        command = partial(Command, workspace="tilings")
        actions.declare(
            Section.TOGETHER,
            command(
                "keep_together",
                "&Keep tiles together",
                self._session.redraw,
                icon="link-variant",
                short="Together",
                tool=True,
            ),
            command(
                "clear_together", "Let the tiles go", self._clear, icon="link-variant-off", short="Clear"
            ),
        )
        hint = "Click tiles. Only tilings that keep them in one region are listed."
        self.strip = ToolStrip([], hint, [actions["clear_together"]], actions["keep_together"])

    def _toggle(self, tile: int) -> None:
        together = set(self._session.document.view.tilings.together) ^ {tile}
        self._session.look_in("tilings", together=tuple(sorted(together)), selected=None)

    def _clear(self) -> None:
        self._session.look_in("tilings", together=())
