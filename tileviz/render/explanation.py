"""Draw where a classifier's evidence lies on average, and write an explanation into a folder."""

from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path

import numpy as np
import shapely
from PyQt6.QtCore import QRectF
from PyQt6.QtGui import QColor, QPainter

from tileviz.engine.analysis.explain.attribution import Attribution
from tileviz.engine.analysis.explain.picture import look_at
from tileviz.engine.analysis.explain.result import TABLE_NAMES, ExplanationResult, model_note
from tileviz.engine.io.export_folder import ExportFolder
from tileviz.engine.io.media import middle_frame
from tileviz.engine.io.names import file_stem
from tileviz.engine.progress import Progress
from tileviz.engine.project.view import View
from tileviz.engine.tiling.notation import Tiling
from tileviz.engine.wording import sentences
from tileviz.render.figures import WIDTH, write_captioned
from tileviz.render.heatmap_figure import write_overlay
from tileviz.render.legend import Legend
from tileviz.render.panes import Drawing
from tileviz.render.picture import Picture
from tileviz.render.scale import scale_colours
from tileviz.render.shapes import faded, onto, pen, stroke, to_path
from tileviz.render.style import on_paper

#: An export has the heatmaps of this many pictures, which are those that lean most on the area.
_HEATMAPS = 6
_MOST_CLASS_MAPS = 50
_MOST_HEIGHT = 640
_POINTER = "#ff5fd2"
_UNKNOWN_CLASS = "#8a8f98"


def paint_mean(
    attribution: Attribution, only: str | None, opacity: float, painter: QPainter, rect: QRectF
) -> None:
    """Colour each place by its mean part in the score, for its size."""
    shares, _, _ = attribution.on_scale(only)
    for shape, rgb in zip(attribution.places.shapes, scale_colours(shares).tolist(), strict=True):
        path = onto(rect).map(to_path(shape))
        painter.fillPath(path, faded(QColor(*rgb), opacity))
        painter.strokePath(path, pen(faded("white", 0.25), 1))


def paint_shape(shape: shapely.Geometry, painter: QPainter, rect: QRectF) -> None:
    """Point at the chosen area."""
    stroke(painter, onto(rect).map(to_path(shape)), _POINTER, 2.5)


def mean_legend(attribution: Attribution, only: str | None) -> Legend:
    _, lowest, highest = attribution.on_scale(only)
    what = "Part in the score" if attribution.network.grid else "Fall in the score when hidden"
    sized = "" if np.ptp(attribution.places.cells.areas) < 1e-6 else ", for a place of average size"
    colours = [QColor(*rgb) for rgb in scale_colours(np.linspace(0, 1, 9)).tolist()]
    return Legend(f"{what}{sized}:  {lowest:.2f}", [(f"{highest:.2f}", colours)])


def with_colours(names: Iterable[str], colours: Mapping[str, str]) -> dict[str, str]:
    """Return a colour for each of a classifier's classes, which the dataset need not have."""
    return {name: colours.get(name, _UNKNOWN_CLASS) for name in names}


def write_explanation(
    result: ExplanationResult,
    colours: Mapping[str, str],
    gamma: float,
    folder: ExportFolder,
    progress: Progress,
) -> list[Path]:
    """Write the tables, each class's map and a few pictures' heatmaps, and return the files."""
    attribution = result.attribution
    division = attribution.places.division
    tiling = division if isinstance(division, Tiling) else None
    style = View().heatmap_style
    with folder.writing(TABLE_NAMES, last=TABLE_NAMES) as draft:
        result.write_tables(draft)
        _write_mean(attribution, result.only, draft / "map.png", progress)
        classes = attribution.classes if 1 < len(attribution.classes) <= _MOST_CLASS_MAPS else []
        for number, name in enumerate(progress.track("Drawing the maps", classes), 1):
            _write_mean(attribution, name, draft / f"map-{number}-{file_stem(name)}.png", progress.silent())
        for rank, (each, _) in enumerate(progress.track("Drawing heatmaps", result.leaning[:_HEATMAPS]), 1):
            frame = middle_frame(each.sample)
            look = look_at(result.network, each.sample, frame, tiling, result.only, progress.silent())
            path = draft / f"leaning-{rank}.png"
            caption = sentences(look.caption, model_note(result.network), f"Smoothness is {gamma:.2f}.")
            own_colours = with_colours(look.classes, colours)
            write_overlay(look.weighed(gamma), own_colours, style, path, progress, caption)
        written = sorted(file.name for file in draft.iterdir() if file.is_file())
        for name in folder.recorded_files() - set(written):
            if name.startswith(("map-", "leaning-")) and folder.is_ours(name):
                folder.remove(name)
    return [folder.path / name for name in written]


def _write_mean(attribution: Attribution, only: str | None, path: Path, progress: Progress) -> None:
    picture = Picture(attribution.mean_picture(only, progress))
    drawing = Drawing(overlays=[partial(paint_mean, attribution, only, View().opacity)])
    height = round(drawing.height_in(picture.aspect, WIDTH, _MOST_HEIGHT))
    caption = sentences(attribution.caption(only), model_note(attribution.network))
    with on_paper():
        subject = partial(drawing.paint, picture)
        write_captioned(path, height, subject, caption, mean_legend(attribution, only))
