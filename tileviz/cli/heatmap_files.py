"""What ``tileviz decompose --out`` writes."""

from argparse import ArgumentTypeError
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from tileviz.cli.output import warn
from tileviz.engine.analysis.heatmaps.files import files_of, write_numbers
from tileviz.engine.analysis.heatmaps.plan import HeatmapPlan
from tileviz.engine.analysis.heatmaps.result import HeatmapReport, HeatmapResult
from tileviz.engine.dataset.model import Problem, Sample
from tileviz.engine.io.export_index import ExportIndex, Source
from tileviz.engine.io.names import FileNames
from tileviz.engine.io.video.timing import read_timing
from tileviz.engine.io.video.writer import GIF_SECONDS
from tileviz.engine.progress import Progress
from tileviz.engine.project.document import Document
from tileviz.engine.wording import counted
from tileviz.render.headless import check_libraries, headless_application

_FIGURES = ("png", "svg", "pdf")
_NUMBERS = ("npz", "csv")
_MOVIES = ("mp4", "gif")
FORMATS = (*_FIGURES, *_NUMBERS, *_MOVIES)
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


class HeatmapFiles:
    """Writes results into `folder`, or nothing if there is none. Qt is loaded only to paint.

    A file's name depends only on this run, so that scripts can rely on it. One that is there is replaced,
    and listed in `replaced` with the picture that it showed, if that is known.
    """

    def __init__(
        self, folder: Path | None, formats: Sequence[str], document: Document, progress: Progress
    ) -> None:
        self._folder = folder or Path()
        self._formats = formats if folder else []
        self._document = document
        self._progress = progress
        self._names = FileNames()
        self._index = ExportIndex(folder) if folder else None
        #: The names of each result's files.
        self.written: dict[HeatmapResult, list[str]] = {}
        self.replaced: dict[str, Source | None] = {}
        if self._chosen(_FIGURES):
            _start_qt()

    def __enter__(self) -> "HeatmapFiles":
        return self

    def __exit__(self, *exception: object) -> None:
        if self._index:
            self._index.write()
        self._warn_of_replaced()

    def _warn_of_replaced(self) -> None:
        for name, source in list(self.replaced.items())[:_REPLACED_LISTED]:
            shown = f", which showed {source.picture}" if source else ""
            warn(f"replaced {self._folder / name}{shown}")
        if len(self.replaced) > _REPLACED_LISTED:
            warn(f"replaced {counted(len(self.replaced) - _REPLACED_LISTED, 'more file')} in {self._folder}")

    def _chosen(self, formats: tuple[str, ...]) -> list[str]:
        return [name for name in formats if name in self._formats]

    @contextmanager
    def _writing(self, files: list[Path], sample: Sample, frame: int | None = None) -> Iterator[None]:
        """Account for files that the block writes."""
        assert self._index
        earlier = {file.name: self._index.source_of(file) for file in files if file.exists()}
        yield
        self.replaced |= earlier
        self._index.add(files, sample, frame)

    def write_picture(self, result: HeatmapResult) -> None:
        stem = self._folder / self._names(result.sample, result.frame)
        self.written[result] = []
        for suffix in self._chosen((*_FIGURES, *_NUMBERS)):
            path = Path(f"{stem}.{suffix}")
            files = files_of(path)
            with self._writing(files, result.sample, result.frame):
                if suffix in _FIGURES:
                    self._write_figure(result, path)
                else:
                    write_numbers(result.heatmap, path)
            self.written[result] += [file.name for file in files]

    def _write_figure(self, result: HeatmapResult, path: Path) -> None:
        from tileviz.render.heatmap_figure import write_overlay

        document = self._document
        write_overlay(result, document.colours, document.view.heatmap_style, path, self._progress)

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
            with self._writing(paths, video):
                write_heatmap_movies(plan, self._document, video, range(len(timing)), paths, self._progress)
        return problems
