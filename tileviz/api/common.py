"""What the public calls share: opening their data, and an Axes to draw on."""

import os
import sys
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tileviz.engine.dataset.reading import Corrections
from tileviz.engine.features.kinds import obtain_network
from tileviz.engine.project.document import Document
from tileviz.engine.project.opening import open_with_pictures
from tileviz.engine.settings import FeatureSettings

if TYPE_CHECKING:
    from matplotlib.axes import Axes

PathLike = str | os.PathLike[str]


def opened(
    dataset: PathLike, annotations: PathLike | None, corrections: Mapping[str, Any] | None
) -> Document:
    """Open a public call's dataset, and warn its caller of each doubt about how the files were read."""
    named = None if annotations is None else Path(annotations)
    document = open_with_pictures(Path(dataset), named, corrections=Corrections.stated(corrections or {}))
    document.inputs.check_complete()
    if reading := document.dataset.reading:
        for doubt in reading.doubts:
            warnings.warn(doubt, stacklevel=3)
    return document


def get_network(features: FeatureSettings) -> None:
    """Download the network that these features need, if any, or else stop and say how to do without."""
    obtain_network(features, lambda notice: print(f"tileviz: {notice}", file=sys.stderr), 'features="sift"')


def as_list(paths: PathLike | Sequence[PathLike] | None) -> list[str]:
    """Return one name or path, several or none as a list of texts."""
    if paths is None:
        return []
    if isinstance(paths, str | os.PathLike):
        return [os.fspath(paths)]
    return [os.fspath(path) for path in paths]


def axes_or_new(ax: "Axes | None") -> "Axes":
    if ax is not None:
        return ax
    from matplotlib import pyplot  # Only here, since it chooses a backend for the whole process.

    return pyplot.subplots(layout="constrained")[1]
