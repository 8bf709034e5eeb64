"""One picture's result, as Python's callers get it."""

from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, get_args

import numpy as np

from tileviz.api.common import axes_or_new
from tileviz.engine.analysis.heatmaps.heatmap import Heatmap
from tileviz.engine.analysis.heatmaps.object_table import object_rows
from tileviz.engine.analysis.heatmaps.segmented import SegmentedPicture
from tileviz.engine.analysis.options import class_named
from tileviz.engine.errors import check_choice
from tileviz.engine.io.media import read_picture
from tileviz.engine.project.view import Display, HeatmapStyle, View

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_PLOTTED_PIXELS = 2_000_000


class PictureHeatmap:
    """Where the classes are in one image, or in one frame of a video.

    Attributes
    ----------
    path : Path
    frame : int or None
    classes : tuple of str
        The classes that were looked for, and are not hidden.
    evidence : dict of str to array (rows, columns)
        How likely each class is at each place, from 0 to 1, before any smoothing.
    weights : dict of str to array (rows, columns)
        How much of each cell goes to each class, from 0 to 1. Own labels have no evidence or weights.
    label_image : array (height, width)
        Each pixel's class: 0 for none, and n for the n-th of all the learned classes, `Heatmaps.classes`.
    object_image : array (height, width)
        Each pixel's object: 0 for none, or its `number` in `objects`.
    counts : dict of str to int
        Each class's number of objects. Round ones that touch count apart.
    shares : dict of str to float
        Each class's share of the picture.
    areas, pieces : dict of str to int
        Each class's number of pixels in `label_image`, and its number of separate pieces.
    iou : dict of str to float
        Each class's overlap with its true boxes, where the picture has any.
    origin : {"predicted", "accepted", "drawn"}
    trained_on : bool
    caption : str
        The sentence that the window shows.

    References
    ----------
    Gandhi, Alahari and Jawahar, "Decomposing Bag of Words Histograms".

    Examples
    --------
    >>> [heatmap] = tileviz.find_classes("voc", "new.jpg")
    >>> heatmap.shares["dog"], heatmap.evidence["dog"].max()
    """

    def __init__(self, heatmap: SegmentedPicture, colours: Mapping[str, str]) -> None:
        self._heatmap = heatmap
        self._colours = colours
        self.path = heatmap.sample.path
        self.frame = heatmap.sample.frame_in_file(heatmap.frame)
        self.classes = heatmap.classes
        self.evidence = heatmap.probabilities if isinstance(heatmap, Heatmap) else {}
        self.weights = heatmap.weights if isinstance(heatmap, Heatmap) else {}
        self.shares = heatmap.shares
        self.iou = heatmap.overlaps if isinstance(heatmap, Heatmap) else {}
        self.origin = heatmap.origin
        self.trained_on = heatmap.trained_on
        self.caption = heatmap.caption

    @property
    def label_image(self) -> np.ndarray:
        return self._heatmap.segmentation.label_image().copy()

    @property
    def areas(self) -> dict[str, int]:
        return {name: self._heatmap.segmentation.areas[name] for name in self.classes}

    @property
    def object_image(self) -> np.ndarray:
        return self._heatmap.object_image().copy()

    @property
    def counts(self) -> dict[str, int]:
        return self._heatmap.counts

    def objects(self) -> list[dict[str, object]]:
        """Return its rows of objects.csv, each as a dictionary. This reads the picture again."""
        return object_rows(self._heatmap)

    @cached_property
    def pieces(self) -> dict[str, int]:
        pieces = self._heatmap.measures.pieces
        return {name: pieces[name] for name in self.classes}

    @property
    def _name(self) -> str:
        return self.path.name if self.frame is None else f"{self.path.name}, frame {self.frame}"

    def __repr__(self) -> str:
        return f"{self._name}. {self.caption}"

    def plot(self, ax: "Axes | None" = None, view: Display = "heatmap", show: str | None = None) -> "Axes":
        """Draw the classes over the picture.

        Parameters
        ----------
        ax : matplotlib Axes, default=None
            Where to draw. By default a new figure is made.
        view : {"heatmap", "weights", "outlines"}, default="heatmap"
            Each class's evidence under the linear program's weights, those weights alone, or its outline.
        show : str, default=None
            The one class to draw. By default, each that is found.

        Returns
        -------
        matplotlib Axes

        Examples
        --------
        >>> heatmap.plot(view="outlines", show="dog")
        """
        from tileviz.render.heatmap_axes import draw_heatmap  # matplotlib is slow to import.

        check_choice("view", view, get_args(Display))
        style = HeatmapStyle(View.opacity, view, show and class_named(show, self.classes))
        picture = read_picture(self._heatmap.sample, self._heatmap.frame, _PLOTTED_PIXELS)
        ax = axes_or_new(ax)
        draw_heatmap(self._heatmap, self._colours, style, picture, ax)
        ax.set_title(self._name, parse_math=False)
        return ax
