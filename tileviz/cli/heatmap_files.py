"""What ``tileviz decompose --out`` writes."""

from argparse import ArgumentTypeError, Namespace
from collections.abc import Callable
from pathlib import Path

from tileviz.cli.options import start_qt
from tileviz.engine.analysis.heatmaps.files import write_numbers
from tileviz.engine.analysis.heatmaps.plan import HeatmapPlan, HeatmapResult
from tileviz.engine.dataset.model import Problem, Sample
from tileviz.engine.io.names import FileNames
from tileviz.engine.io.video.timing import read_timing
from tileviz.engine.io.video.writer import GIF_SECONDS
from tileviz.engine.progress import Progress
from tileviz.engine.project.document import Document

_MOVIES = ("mp4", "gif")
FORMATS = ("png", "svg", "pdf", "npz", "csv", *_MOVIES)


def formats_named(text: str) -> list[str]:
    names = [name.strip() for name in text.lower().split(",")]
    if not set(names) <= set(FORMATS):
        raise ArgumentTypeError(f"choose from {', '.join(FORMATS)}")
    return names


def write_videos(
    plan: HeatmapPlan,
    document: Document,
    videos: list[Sample],
    options: Namespace,
    problems: list[Problem],
    progress: Progress,
) -> None:
    """Every frame with its heatmap, and the classes' shares over time."""
    suffixes, names = [suffix for suffix in options.formats if suffix in _MOVIES], FileNames()
    for video in videos if suffixes or "csv" in options.formats else ():
        start_qt()
        from tileviz.render.heatmap_movie import write_heatmap_movies

        stem, timing = options.out / names(video), read_timing(video.path)
        paths = [
            Path(f"{stem}.{suffix}")
            for suffix in suffixes
            if suffix != "gif" or timing.duration <= GIF_SECONDS
        ]
        if len(paths) < len(suffixes):
            problems.append(
                Problem(str(video.path), f"no GIF was made, since the limit is {GIF_SECONDS} seconds")
            )
        write_heatmap_movies(
            plan, document, video, range(len(timing)), [*paths, Path(f"{stem}-shares.csv")], progress
        )


def picture_writer(
    document: Document, options: Namespace, progress: Progress
) -> Callable[[HeatmapResult], None]:
    """Qt is loaded only if a picture is to be drawn."""
    formats, names = [f for f in options.formats if options.out and f not in _MOVIES], FileNames()
    if drawn := set(formats) - {"npz", "csv"}:
        start_qt()
        from tileviz.render.heatmap_figure import write_overlay

    def write(result: HeatmapResult) -> None:
        stem = names(*result[:2])
        for suffix in formats:
            if suffix in drawn:
                write_overlay(
                    result, document.colours, document.view, options.out / f"{stem}.{suffix}", progress
                )
            else:
                write_numbers(result.heatmap, options.out / f"{stem}.{suffix}")

    return write
