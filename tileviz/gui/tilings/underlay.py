"""What lies under a tiling: the picture, or a summary of many pictures."""

from dataclasses import dataclass

import cv2
import numpy as np
from PyQt6.QtCore import QRectF, QSize
from PyQt6.QtGui import QColor, QPainter

from tileviz.engine.data.model import Sample
from tileviz.engine.progress import Progress
from tileviz.engine.workflows.overview import survey
from tileviz.engine.workflows.words import Encoded
from tileviz.gui.canvas.legend import Legend
from tileviz.gui.canvas.picture import Picture, fitted
from tileviz.gui.session import Session
from tileviz.gui.widgets.cards import CardGrid, paint_line

TITLES = {"picture": "This picture", "mean": "Mean image", "features": "Feature map"}
_VIRIDIS = cv2.applyColorMap(np.arange(256, dtype=np.uint8)[:, None], cv2.COLORMAP_VIRIDIS)[:, 0, ::-1]


@dataclass(frozen=True)
class Underlay:
    picture: Picture
    description: str
    legend: Legend | None = None


def scale_colours(shares: np.ndarray) -> np.ndarray:
    """RGB for values from 0 to 1."""
    return _VIRIDIS[np.rint(255 * np.clip(shares, 0, 1)).astype(int)]


def scale_legend(title: str) -> Legend:
    return Legend(title, [("", [QColor(*rgb) for rgb in scale_colours(np.linspace(0, 1, 9)).tolist()])])


def _over(mean: np.ndarray, values: np.ndarray) -> Picture:
    shares = cv2.resize(
        (values - values.min()) / (np.ptp(values) or 1), mean.shape[1::-1], interpolation=cv2.INTER_CUBIC
    )
    return Picture((0.8 * scale_colours(shares) + 0.2 * mean).astype(np.uint8))


def make_underlays(
    encoded: Encoded, samples: tuple[Sample, ...], only: str | None, progress: Progress
) -> dict[str, Underlay]:
    overview = survey(
        encoded, [sample for sample in samples if only is None or only in sample.all_classes], progress
    )
    subject = f"{overview.count:,} picture{'s' * (overview.count > 1)}" + (f" of “{only}”" if only else "")
    rarity = scale_legend(f"Rarity of words, {overview.rarity.min():.1f} to {overview.rarity.max():.1f} bits")
    return {
        "mean": Underlay(Picture(overview.mean), f"The mean of {subject}."),
        "features": Underlay(
            _over(overview.mean, overview.rarity), f"Where uncommon features fall in {subject}.", rarity
        ),
    }


class UnderlayCards(CardGrid):
    """For data that cannot be ranked: what can be said of it without labels."""

    def __init__(self, session: Session, card: QSize) -> None:
        super().__init__("The pictures as a whole", card)
        self._underlays: list[tuple[str, Underlay]] = []
        self.picked.connect(
            lambda n: session.look(underlay="picture" if n == self.current else self._underlays[n][0])
        )

    def show_underlays(self, underlays: dict[str, Underlay], current: str) -> None:
        self._underlays = list(underlays.items())
        self.show_cards(len(underlays), list(underlays).index(current) if current in underlays else None)

    def describe(self, number: int) -> str:
        return self._underlays[number][1].description

    def paint_card(self, painter: QPainter, rect: QRectF, number: int) -> None:
        name, underlay = self._underlays[number]
        underlay.picture.paint(painter, fitted(underlay.picture.aspect, rect.adjusted(0, 0, 0, -19)))
        paint_line(
            painter, QRectF(rect.left(), rect.bottom() - 16, rect.width(), 16), TITLES[name], strong=True
        )
