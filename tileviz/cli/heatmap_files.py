"""What ``tileviz decompose --out`` writes."""

from argparse import ArgumentTypeError
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from tileviz.cli.output import warn
from tileviz.engine.analysis.heatmaps.folder import FIGURES, LABELS, NUMBERS, OUTLINES, Layout, ResultFolder
from tileviz.engine.analysis.heatmaps.measuring import Table
from tileviz.engine.analysis.heatmaps.plan import HeatmapPlan
from tileviz.engine.analysis.heatmaps.result import HeatmapResult
from tileviz.engine.dataset.model import Problem, Sample
from tileviz.engine.errors import UserError
from tileviz.engine.io.export_index import ExportIndex
from tileviz.engine.io.label_images.writing import NAMES_FILE
from tileviz.engine.io.video.timing import read_timing
from tileviz.engine.io.video.writer import GIF_SECONDS
from tileviz.engine.progress import Progress
from tileviz.engine.project.document import Document
from tileviz.engine.wording import counted
from tileviz.render.headless import check_libraries, headless_application

_MOVIES = ("mp4", "gif")
FORMATS = (*FIGURES, *NUMBERS, LABELS, OUTLINES, *_MOVIES)
DEFAULT_FORMATS = ("png", "npz", "mp4", "gif")
_REPLACED_LISTED = 10


def formats_named(text: str) -> list[str]:
    names = [name.strip() for name in text.lower().split(",")]
    if not set(names) <= set(FORMATS):
        raise ArgumentTypeError(f"choose from {', '.join(FORMATS)}")
    return names


def _start_qt() -> None:
    """Get ready to paint into files, which needs no display."""
    check_libraries(x11=False)
    headless_application()


def prepare_to_write(path: Path, formats: Sequence[str]) -> None:
    """Raise `UserError` now, and not after the learning, if the results cannot go there."""
    if set(formats) & set(FIGURES):
        _start_qt()
    names_are_foreign = ExportIndex(path).source_of(NAMES_FILE) is None and (path / NAMES_FILE).exists()
    if LABELS in formats and names_are_foreign:
        raise UserError(f"{path / NAMES_FILE} names the values of other label images. Choose another folder.")


@contextmanager
def result_folder(
    path: Path,
    formats: Sequence[str],
    document: Document,
    plan: HeatmapPlan,
    table: Table,
    progress: Progress,
) -> Iterator[ResultFolder]:
    """Write results into a folder. A file's name depends only on this run, so that scripts can rely on it."""

    def draw(result: HeatmapResult, file: Path) -> None:
        from tileviz.render.heatmap_figure import write_overlay  # Qt is loaded only to paint.

        write_overlay(result, document.colours, document.view.heatmap_style, file, progress)

    folder = ResultFolder(path, Layout(table.rows.samples, formats), table, plan.model.classes, draw)
    try:
        with folder:
            yield folder
    finally:
        _warn_of_replaced(folder)


def _warn_of_replaced(folder: ResultFolder) -> None:
    replaced = folder.replaced
    for name, source in list(replaced.items())[:_REPLACED_LISTED]:
        shown = f", which showed {source.picture}" if source and source.picture else ""
        warn(f"replaced {folder.path / name}{shown}")
    if len(replaced) > _REPLACED_LISTED:
        warn(f"replaced {counted(len(replaced) - _REPLACED_LISTED, 'more file')} in {folder.path}")


def write_videos(
    folder: ResultFolder, videos: Iterable[Sample], document: Document, plan: HeatmapPlan, progress: Progress
) -> list[Problem]:
    """Write each video with its heatmaps, and its classes' shares over time. Return what was left out."""
    formats = folder.layout.formats
    if not set(formats) & {*_MOVIES, "csv"}:
        return []
    problems = []
    for video in videos:
        _start_qt()
        from tileviz.render.heatmap_movie import write_heatmap_movies

        stem = folder.layout.names(video)
        timing = read_timing(video.path)
        suffixes = [suffix for suffix in _MOVIES if suffix in formats]
        if "gif" in suffixes and timing.duration > GIF_SECONDS:
            suffixes.remove("gif")
            cause = f"no GIF was made, since the limit is {GIF_SECONDS} seconds"
            problems.append(Problem(str(video.path), cause))
        names = [*(f"{stem}.{suffix}" for suffix in suffixes), f"{stem}-shares.csv"]
        with folder.writing(names, video):
            paths = [folder.path / name for name in names]
            write_heatmap_movies(plan, document, video, range(len(timing)), paths, progress)
    return problems
