"""What ``tileviz decompose --out`` writes."""

from argparse import ArgumentTypeError
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from tileviz.cli.output import warn
from tileviz.engine.analysis.heatmaps.export.folder import Draft, ResultFolder
from tileviz.engine.analysis.heatmaps.export.layout import FIGURES, LABELS, MOVIES, NUMBERS, OUTLINES
from tileviz.engine.analysis.heatmaps.heatmap import Heatmap
from tileviz.engine.analysis.heatmaps.pipeline import HeatmapPlan
from tileviz.engine.analysis.heatmaps.table import Table
from tileviz.engine.dataset.model import Problem, Sample
from tileviz.engine.io.video.timing import read_timing
from tileviz.engine.io.video.writer import GIF_SECONDS
from tileviz.engine.progress import Progress
from tileviz.engine.project.document import Document
from tileviz.engine.wording import counted
from tileviz.render.headless import check_libraries, headless_application

FORMATS = (*FIGURES, *NUMBERS, LABELS, OUTLINES, *MOVIES)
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


def prepare_to_write(folder: ResultFolder, classes: Sequence[str], progress: Progress) -> None:
    """Raise `UserError` now, and not after the learning, if the results cannot go there."""
    folder.check(classes, progress)
    if set(folder.layout.formats) & set(FIGURES):
        _start_qt()


@contextmanager
def writing_results(
    folder: ResultFolder, document: Document, plan: HeatmapPlan, table: Table, progress: Progress
) -> Iterator[Draft]:
    """Write results into a folder, and then say what became of its earlier files."""

    def draw(result: Heatmap, file: Path) -> None:
        from tileviz.render.heatmap_figure import write_overlay  # Qt is loaded only to paint.

        write_overlay(result, document.colours, document.view.heatmap_style, file, progress)

    with folder.writing(table, plan.model.classes, draw, progress) as draft:
        yield draft
    _warn_of("replaced", folder.replaced, folder.path)
    _warn_of("removed the outdated", folder.removed, folder.path)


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
