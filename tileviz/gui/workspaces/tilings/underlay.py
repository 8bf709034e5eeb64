"""What lies under a tiling: the picture, a summary of many pictures, or several pictures at once."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from PyQt6.QtCore import QRectF, QSize
from PyQt6.QtGui import QColor, QPainter

from tileviz.engine.analysis.overview import survey
from tileviz.engine.dataset.model import Sample
from tileviz.engine.dataset.splits import stratified
from tileviz.engine.features.encoding import Encoded
from tileviz.engine.io.media import middle_frame, read_picture
from tileviz.engine.progress import Progress
from tileviz.gui.machinery.session import Session
from tileviz.gui.widgets.cards import CardGrid, paint_line
from tileviz.render.legend import Legend
from tileviz.render.picture import Picture, fitted

TITLES = {
    "picture": "This picture",
    "mean": "Mean image",
    "features": "Feature map",
    "boxes": "Density of boxes",
    "sheet": "A sheet of pictures",
    "starred": "Starred, side by side",
}
#: These are colour scales, which a tiling's tints would falsify.
SCALES = ("features", "boxes")
_SHEET = 12
_VIRIDIS = cv2.applyColorMap(np.arange(256, dtype=np.uint8)[:, None], cv2.COLORMAP_VIRIDIS)[:, 0, ::-1]


@dataclass(frozen=True)
class Underlay:
    pictures: Sequence[Picture]
    description: str
    legend: Legend | None = None


def scale_colours(shares: np.ndarray) -> np.ndarray:
    """RGB for values from 0 to 1."""
    return _VIRIDIS[np.rint(255 * np.clip(shares, 0, 1)).astype(int)]


def scale_legend(title: str) -> Legend:
    return Legend(title, [("", [QColor(*rgb) for rgb in scale_colours(np.linspace(0, 1, 9)).tolist()])])


def _over(mean: np.ndarray, values: np.ndarray) -> list[Picture]:
    shares = cv2.resize(
        (values - values.min()) / (np.ptp(values) or 1), mean.shape[1::-1], interpolation=cv2.INTER_CUBIC
    )
    return [Picture((0.85 * scale_colours(shares) + 0.15 * mean).astype(np.uint8))]


def make_underlays(
    encoded: Encoded, samples: tuple[Sample, ...], only: str | None, progress: Progress
) -> dict[str, Underlay]:
    overview = survey(encoded, samples, only, progress)
    of_class = f" of “{only}”" if only else ""
    subject = f"{overview.count:,} picture{'s' * (overview.count > 1)}{of_class}"
    moves = encoded.store.vocabulary.kind.moves
    extremes = f"{overview.rarity.min():.1f} to {overview.rarity.max():.1f}"
    rarity = scale_legend(
        f"Words here in a sample, {extremes}" if moves else f"Rarity of words, {extremes} bits"
    )
    density = scale_legend(
        f"Pictures with a box here, {overview.boxes.min():.0%} to {overview.boxes.max():.0%}"
    )
    some = stratified([s for s in samples if s.id in encoded.ready and only in (None, *s.all_classes)])[
        :_SHEET
    ]
    sheet = [
        Picture(read_picture(sample, middle_frame(sample), 200_000, progress))
        for sample in progress.track("Reading pictures", some)
    ]
    return {
        "mean": Underlay([Picture(overview.mean)], f"The mean of {subject}."),
        "features": Underlay(
            _over(overview.mean, overview.rarity),
            f"Where {'motion falls' if moves else 'uncommon features fall'} in {subject}.",
            rarity,
        ),
        "boxes": Underlay(
            _over(overview.mean, overview.boxes), f"Where the boxes fall in {subject}.", density
        ),
        "sheet": Underlay(sheet, f"{len(sheet)} pictures{of_class}."),
    }


class UnderlayCards(CardGrid):
    """For data that cannot be ranked: what can be said of it without labels."""

    _OFFERED = ("mean", "features")

    def __init__(self, session: Session, card: QSize) -> None:
        super().__init__("The pictures as a whole", card)
        self._underlays: dict[str, Underlay] = {}
        self.picked.connect(
            lambda n: session.look_in(
                "tilings", underlay="picture" if n == self.current else self._OFFERED[n]
            )
        )

    def show_underlays(self, underlays: dict[str, Underlay], current: str) -> None:
        self._underlays = underlays
        self.show_cards(
            len(self._OFFERED) if underlays else 0,
            self._OFFERED.index(current) if underlays and current in self._OFFERED else None,
        )

    def describe(self, number: int) -> str:
        return self._underlays[self._OFFERED[number]].description

    def paint_card(self, painter: QPainter, rect: QRectF, number: int) -> None:
        [picture] = self._underlays[self._OFFERED[number]].pictures
        picture.paint(painter, fitted(picture.aspect, rect.adjusted(0, 0, 0, -19)))
        paint_line(
            painter,
            QRectF(rect.left(), rect.bottom() - 16, rect.width(), 16),
            TITLES[self._OFFERED[number]],
            strong=True,
        )
