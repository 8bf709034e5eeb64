"""Rank tilings from Python."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np

from tileviz.api.common import PathLike, as_list, axes_or_new, get_network, opened
from tileviz.engine.analysis.options import with_feature_options, with_tiling_options
from tileviz.engine.analysis.overview import MAX_AVERAGED, mean_image
from tileviz.engine.analysis.tilings.export import export_tiling
from tileviz.engine.analysis.tilings.find import find_tilings
from tileviz.engine.analysis.tilings.result import TilingResult, accuracy_record
from tileviz.engine.dataset.splits import stratified
from tileviz.engine.errors import UserError
from tileviz.engine.io.export_folder import ExportFolder
from tileviz.engine.tiling.edges import USUAL_MAP, pooling_weights
from tileviz.engine.tiling.families import parse_mask
from tileviz.engine.tiling.ranking import Entry
from tileviz.engine.wording import counted
from tileviz.render.regions import USUAL_OPACITY

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_ROWS_SHOWN = 5


class RankedTiling(NamedTuple):
    """One tiling of a ranking. `membership` gives the region of each of the mask's tiles.

    `softness` is the width of its edges, as a share of the frame's side, and is 0 for hard ones.
    """

    rank: int
    fitness: float
    regions: int
    mask: str
    membership: tuple[int, ...]
    softness: float

    def weights(self, rows: int, columns: int) -> np.ndarray:
        """Return each region's share of each cell of a feature map, as (regions, rows, columns) float32."""
        return pooling_weights(parse_mask(self.mask), self.membership, self.softness, rows, columns)


class RankedTilings:
    """The tilings of a dataset from best to worst, as `rank_tilings` returns them.

    Attributes
    ----------
    classes : tuple of str
        The classes that were compared.
    best : RankedTiling
        The first tiling, with its `rank`, `fitness`, `regions`, `mask`, `membership` and `softness`.
        Its ``weights(rows, columns)`` pool any feature map.
    lam : float
        The price of a region, λ.
    gain, chance : float
        What the best division gains over the undivided frame, and what it gains on shifted pictures.
        `chance` is None if the mask, the classes and the words are too many to measure it.
    beats_chance : bool or None
    accuracy : dict or None
        Estimates in percent for the `best` division, the `undivided` frame and the `pyramid`, each with its
        95% interval, as in `best_low` and `best_high`; `guessing`; and `trained_on`. None if the samples
        are too few.
    caption : str
        The sentence that the window shows.
    skipped : tuple of (path, reason)
        The files that could not be used.

    References
    ----------
    Jiang, Tong, Meng and Hauptmann, "Towards Efficient Learning of Optimal Spatial Bag-of-Words
    Representations".

    Examples
    --------
    >>> ranked = tileviz.rank_tilings("photos")
    >>> [tiling.membership for tiling in ranked.top(3)]
    """

    def __init__(self, result: TilingResult) -> None:
        self._result = result
        self.classes = tuple(result.classes)
        self.best = self.top(1)[0]
        self.lam = result.lam
        self.gain = result.gain.gain
        self.chance = result.gain.chance
        self.beats_chance = result.gain.beats_chance
        self.accuracy = accuracy_record(result)
        self.caption = result.caption
        self.skipped = result.problems

    def __len__(self) -> int:
        return len(self._result.ranking)

    def __sklearn_clone__(self) -> Self:
        """A result never changes, so the copies of a `TilingPooler` that was given it can share it."""
        return self

    def top(self, count: int = 10) -> list[RankedTiling]:
        """Return the best tilings. `pandas.DataFrame` takes the list as it is."""
        return [
            RankedTiling(
                entry.rank,
                entry.fitness or 0.0,
                entry.regions,
                entry.mask.name,
                entry.membership,
                self._result.softness,
            )
            for entry in self._result.ranking.page(0, max(count, 1))[:count]
        ]

    def save(self, folder: PathLike, *, map_size: tuple[int, int] = USUAL_MAP) -> None:
        """Write the best tiling, its pooling weights and the vocabulary, as ``tileviz rank --out`` does."""
        export_tiling(self._result, self._result.ranking[0].tiling, [map_size], ExportFolder(Path(folder)))

    def __repr__(self) -> str:
        lines = [f"{counted(len(self), 'tiling')}, ranked for {', '.join(self.classes)}.", self.caption]
        lines.append("Fitness runs from 0% for the worst tiling to 100% for the best.")
        for entry in self._result.ranking.page(0, _ROWS_SHOWN):
            membership = " ".join(map(str, entry.membership))
            lines.append(f"  {entry.rank}. {entry.mask.title}  {membership}  {self._figures(entry)}")
        return "\n".join(lines)

    def _figures(self, entry: Entry) -> str:
        fitness = f"fitness {self._result.standing(entry):.0%}"
        accuracy = self._result.accuracy_of(entry)
        return f"{fitness}, accuracy {accuracy}" if accuracy else fitness

    def plot(self, ax: "Axes | None" = None, *, rank: int = 1, opacity: float = USUAL_OPACITY) -> "Axes":
        """Draw the tiling of that rank over the dataset's mean picture, and return the Axes.

        Its regions are filled and lettered. `opacity` runs from 0 for no fill to 1 for a solid one.
        """
        from tileviz.render.tiling_axes import draw_tiling  # matplotlib is slow to import.

        if not 0 <= opacity <= 1:
            raise UserError(f"The opacity runs from 0 to 1, not {opacity}.")
        if not 1 <= rank <= len(self):
            raise UserError(f"Ranks run from 1 to {len(self):,}, not {rank}.")
        entry = self._result.ranking[rank - 1]
        mean = mean_image(stratified(self._result.comparison.ready)[:MAX_AVERAGED])
        ax = axes_or_new(ax)
        draw_tiling(entry.mask, entry.membership, self._result.softness, mean, opacity, ax)
        title = f"Rank {rank:,} of {len(self):,}: {counted(entry.regions, 'region')}"
        accuracy = self._result.accuracy_of(entry)
        ax.set_title(f"{title}, accuracy {accuracy}" if accuracy else title)
        return ax


def rank_tilings(
    dataset: PathLike,
    *,
    mask: PathLike | Sequence[PathLike] | None = None,
    target: str | None = None,
    fitness: str | None = None,
    lam: float | None = None,
    edges: str | None = None,
    preset: str | None = None,
    features: str | None = None,
    words: int | None = None,
    coding: str | None = None,
    model: PathLike | None = None,
    detail: int | None = None,
    precision: str | None = None,
    labels: str | None = None,
    split: str | None = None,
    annotations: PathLike | None = None,
    corrections: Mapping[str, Any] | None = None,
) -> RankedTilings:
    """Rank every way of dividing the frame by how well it tells a dataset's classes apart.

    Parameters
    ----------
    dataset : path
        Anything that the window opens. A project brings its settings, which the other parameters override.
    mask : str or list of str
        A name such as "hexagon:2", or a mask file. Several masks share one ranking.
    target : str
        Set this one class against the rest.
    fitness, lam, edges, preset, features, words, coding
        As the options of ``tileviz rank``, where `lam` is ``--lambda``.
    model, detail, precision, labels, split, annotations
        Likewise.
    corrections : dict
        The options of ``tileviz info`` that correct how the files are read, as in {"label_column": "breed"}.

    Returns
    -------
    RankedTilings
        The tilings from best to worst, with what the best one gains.

    Raises
    ------
    ValueError
        If the input cannot be ranked, with a message that names the cause.

    References
    ----------
    Jiang, Tong, Meng and Hauptmann, "Towards Efficient Learning of Optimal Spatial Bag-of-Words
    Representations".

    Examples
    --------
    >>> ranked = tileviz.rank_tilings("photos", mask="rectangle:3x3")
    >>> ranked.best.membership, ranked.beats_chance
    >>> ranked.plot()
    """
    inputs = opened(dataset, annotations, corrections).inputs
    inputs = with_feature_options(
        inputs,
        kind=features,
        words=words,
        coding=coding,
        model=model,
        detail=detail,
        precision=precision,
        split=split,
    )
    inputs = with_tiling_options(
        inputs, masks=as_list(mask), fitness=fitness, lam=lam, labels=labels, edges=edges, preset=preset
    )
    get_network(inputs.features)
    return RankedTilings(find_tilings(inputs, target))
