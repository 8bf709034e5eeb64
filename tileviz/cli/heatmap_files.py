"""What ``tileviz decompose --out`` writes."""

from argparse import ArgumentTypeError, Namespace
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from tileviz.cli.output import warn
from tileviz.engine.analysis.heatmaps.export.draft import Draft
from tileviz.engine.analysis.heatmaps.export.folder import ChartOrder, ResultFolder
from tileviz.engine.analysis.heatmaps.export.layout import (
    FIGURES,
    LABELS,
    MOVIES,
    NUMBERS,
    OBJECTS,
    OUTLINES,
    YOLO,
)
from tileviz.engine.analysis.heatmaps.pipeline import HeatmapPlan
from tileviz.engine.analysis.heatmaps.segmented import SegmentedPicture
from tileviz.engine.analysis.heatmaps.table import Table
from tileviz.engine.dataset.model import Problem, Sample
from tileviz.engine.io.video.timing import read_timing
from tileviz.engine.io.video.writer import GIF_SECONDS
from tileviz.engine.progress import Progress
from tileviz.engine.project.document import Document
from tileviz.engine.project.requests import Request
from tileviz.engine.wording import counted
from tileviz.render.group_chart import write_group_chart
from tileviz.render.headless import check_libraries, headless_application

FORMATS = (*FIGURES, *NUMBERS, LABELS, OBJECTS, OUTLINES, YOLO, *MOVIES)
DEFAULT_FORMATS = ("png", "npz", "mp4", "gif")
_FILES_NAMED = 10


def formats_named(text: str) -> list[str]:
    names = [name.strip() for name in text.lower().split(",")]
    if not set(names) <= set(FORMATS):
        raise ArgumentTypeError(f"choose from {', '.join(FORMATS)}")
    return names


def _start_qt() -> None:
    """Get ready to paint into files, which needs no display."""
    check_libraries(x11=False)
    headless_application()


def result_folder(request: Request, options: Namespace, progress: Progress) -> ResultFolder:
    """Return the folder of `--out`. Raise `UserError` now, not after the learning, if it cannot be used."""
    formats = options.formats
    if request.own_labels:  # They have no weights, and no heatmaps over time.
        formats = [name for name in formats if name not in (*NUMBERS, *MOVIES)]
    charts = ChartOrder(write_group_chart, request.document.colours, options.compare or ())
    samples = request.targets.samples
    folder = ResultFolder(options.out, samples, formats, request.input_files(), charts, options.control)
    folder.check(request.classes, progress)
    if set(formats) & set(FIGURES):
        _start_qt()
    return folder


@contextmanager
def writing_results(
    folder: ResultFolder, document: Document, classes: Sequence[str], table: Table, progress: Progress
) -> Iterator[Draft]:
    """Write results into a folder, and then say what became of its earlier files."""

    def draw(result: SegmentedPicture, file: Path) -> None:
        from tileviz.render.heatmap_figure import write_overlay  # Qt is loaded only to paint.

        write_overlay(result, document.colours, document.view.heatmap_style, file, progress)

    with folder.writing(table, classes, draw, progress) as draft:
        yield draft
    _warn_of("replaced", folder.replaced, folder.path)
    _warn_of("removed the outdated", folder.removed, folder.path)
    if folder.note:
        warn(folder.note)


def _warn_of(action: str, names: Sequence[str], folder: Path) -> None:
    for name in names[:_FILES_NAMED]:
        warn(f"{action} {folder / name}")
    if len(names) > _FILES_NAMED:
        warn(f"and {counted(len(names) - _FILES_NAMED, 'more file')} in {folder}")


def write_videos(
    draft: Draft, videos: Iterable[Sample], document: Document, plan: HeatmapPlan, progress: Progress
) -> list[Problem]:
    """Write each video with its heatmaps, and its classes' shares over time. Return what was left out."""
    problems = []
    for video in videos:
        names = draft.layout.files_of_video(video)
        if not names:
            continue
        _start_qt()
        from tileviz.render.heatmap_movie import write_heatmap_movies

        timing = read_timing(video.path)
        if "gif" in draft.layout.formats and timing.duration > GIF_SECONDS:
            names = [name for name in names if not name.endswith(".gif")]
            cause = f"no GIF was made, since the limit is {GIF_SECONDS} seconds"
            problems.append(Problem(str(video.path), cause))
        paths = [draft.path / name for name in names]
        write_heatmap_movies(plan, document, video, range(len(timing)), paths, progress)
        draft.note(names, video)
    return problems
