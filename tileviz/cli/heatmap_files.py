"""What ``tileviz decompose --out`` writes."""

from argparse import ArgumentTypeError
from collections.abc import Sequence
from pathlib import Path

from tileviz.engine.analysis.heatmaps.files import write_numbers
from tileviz.engine.analysis.heatmaps.plan import HeatmapPlan
from tileviz.engine.analysis.heatmaps.result import HeatmapReport, HeatmapResult
from tileviz.engine.dataset.model import Problem
from tileviz.engine.io.names import FileNames
from tileviz.engine.io.video.timing import read_timing
from tileviz.engine.io.video.writer import GIF_SECONDS
from tileviz.engine.progress import Progress
from tileviz.engine.project.document import Document
from tileviz.render.headless import check_libraries, headless_application

_FIGURES = ("png", "svg", "pdf")
_NUMBERS = ("npz", "csv")
_MOVIES = ("mp4", "gif")
FORMATS = (*_FIGURES, *_NUMBERS, *_MOVIES)
DEFAULT_FORMATS = ("png", "npz", "mp4", "gif")


def formats_named(text: str) -> list[str]:
    names = [name.strip() for name in text.lower().split(",")]
    if not set(names) <= set(FORMATS):
        raise ArgumentTypeError(f"choose from {', '.join(FORMATS)}")
    return names


def _start_qt() -> None:
    """Get ready to paint into files, which needs no display."""
    check_libraries(x11=False)
    headless_application()


class HeatmapFiles:
    """Writes results into `folder`, or nothing if there is none. Qt is loaded only to paint."""

    def __init__(
        self, folder: Path | None, formats: Sequence[str], document: Document, progress: Progress
    ) -> None:
        self._folder = folder or Path()
        self._formats = formats if folder else []
        self._document = document
        self._progress = progress
        self._names = FileNames()
        if self._chosen(_FIGURES):
            _start_qt()

    def _chosen(self, formats: tuple[str, ...]) -> list[str]:
        return [name for name in formats if name in self._formats]

    def write_picture(self, result: HeatmapResult) -> None:
        stem = self._folder / self._names(result.sample, result.frame)
        for suffix in self._chosen(_FIGURES):
            from tileviz.render.heatmap_figure import write_overlay

            document = self._document
            write_overlay(
                result,
                document.colours,
                document.view.heatmap_style,
                Path(f"{stem}.{suffix}"),
                self._progress,
            )
        for suffix in self._chosen(_NUMBERS):
            write_numbers(result.heatmap, Path(f"{stem}.{suffix}"))

    def write_videos(self, plan: HeatmapPlan, report: HeatmapReport) -> list[Problem]:
        """Write each video with its heatmaps, and its classes' shares over time. Return what was left out."""
        videos = dict.fromkeys(result.sample for result in report.results if result.sample.frames)
        if not videos or not self._chosen((*_MOVIES, "csv")):
            return []
        _start_qt()
        from tileviz.render.heatmap_movie import write_heatmap_movies

        problems = []
        for video in videos:
            stem = self._folder / self._names(video)
            timing = read_timing(video.path)
            suffixes = self._chosen(_MOVIES)
            if "gif" in suffixes and timing.duration > GIF_SECONDS:
                suffixes.remove("gif")
                cause = f"no GIF was made, since the limit is {GIF_SECONDS} seconds"
                problems.append(Problem(str(video.path), cause))
            paths = [*(Path(f"{stem}.{suffix}") for suffix in suffixes), Path(f"{stem}-shares.csv")]
            write_heatmap_movies(plan, self._document, video, range(len(timing)), paths, self._progress)
        return problems
