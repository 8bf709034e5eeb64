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
from tileviz.engine.wording import counted
from tileviz.gui.machinery.session import Session
from tileviz.gui.widgets.cards import CardGrid, paint_line
from tileviz.render.legend import Legend
from tileviz.render.picture import Picture, fitted
from tileviz.render.scale import scale_colours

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
_SHEET_PIXELS = 200_000
#: How much of a colour scale's picture is the scale. The rest is the mean image, for orientation.
_SCALE_SHARE = 0.85


@dataclass(frozen=True)
class Underlay:
    pictures: Sequence[Picture]
    description: str
    legend: Legend | None = None


def scale_legend(title: str) -> Legend:
    colours = [QColor(*rgb) for rgb in scale_colours(np.linspace(0, 1, 9)).tolist()]
    return Legend(title, [("", colours)])


def _over(mean: np.ndarray, values: np.ndarray) -> list[Picture]:
    """Return a map of values as one picture, in the colour scale and over the mean image."""
    height, width, _ = mean.shape
    shares = (values - values.min()) / (np.ptp(values) or 1)
    shares = cv2.resize(shares, (width, height), interpolation=cv2.INTER_CUBIC)
    blend = _SCALE_SHARE * scale_colours(shares) + (1 - _SCALE_SHARE) * mean
    return [Picture(blend.astype(np.uint8))]


def _sheet(
    encoded: Encoded, samples: tuple[Sample, ...], only: str | None, progress: Progress
) -> list[Picture]:
    readable = [sample for sample in samples if sample.id in encoded.ready]
    members = [sample for sample in readable if only is None or only in sample.all_classes]
    return [
        Picture(read_picture(sample, middle_frame(sample), _SHEET_PIXELS, progress))
        for sample in progress.track("Reading pictures", stratified(members)[:_SHEET])
    ]


def make_underlays(
    encoded: Encoded, samples: tuple[Sample, ...], only: str | None, progress: Progress
) -> dict[str, Underlay]:
    """Make every summary of the samples, or of those of the class `only`."""
    overview = survey(encoded, samples, only, progress)
    of_class = f" of “{only}”" if only else ""
    subject = counted(overview.count, "picture") + of_class
    extremes = f"{overview.rarity.min():.1f} to {overview.rarity.max():.1f}"
    if encoded.store.vocabulary.kind.moves:
        features_text = f"Where motion falls in {subject}."
        features_legend = scale_legend(f"Words here in a sample, {extremes}")
    else:
        features_text = f"Where uncommon features fall in {subject}."
        features_legend = scale_legend(f"Rarity of words, {extremes} bits")
    boxes_legend = scale_legend(
        f"Pictures with a box here, {overview.boxes.min():.0%} to {overview.boxes.max():.0%}"
    )
    sheet = _sheet(encoded, samples, only, progress)
    return {
        "mean": Underlay([Picture(overview.mean)], f"The mean of {subject}."),
        "features": Underlay(_over(overview.mean, overview.rarity), features_text, features_legend),
        "boxes": Underlay(
            _over(overview.mean, overview.boxes), f"Where the boxes fall in {subject}.", boxes_legend
        ),
        "sheet": Underlay(sheet, f"{counted(len(sheet), 'picture')}{of_class}."),
    }


class UnderlayCards(CardGrid):
    """These cards offer what can be said without labels, for data that cannot be ranked."""

    _OFFERED = ("mean", "features")

    def __init__(self, session: Session, card: QSize) -> None:
        super().__init__("The pictures as a whole", card)
        self._session = session
        self._underlays: dict[str, Underlay] = {}
        self.picked.connect(self._toggle)

    def _toggle(self, number: int) -> None:
        underlay = "picture" if number == self.current else self._OFFERED[number]
        self._session.look_in("tilings", underlay=underlay)

    def show_underlays(self, underlays: dict[str, Underlay], current: str) -> None:
        self._underlays = underlays
        offered = self._OFFERED if underlays else ()
        self.show_cards(len(offered), offered.index(current) if current in offered else None)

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
