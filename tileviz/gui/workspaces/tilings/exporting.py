"""What the Tilings workspace exports: figures, the ranking, the tiling and features pooled by it."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from tileviz.engine.analysis.overview import survey
from tileviz.engine.analysis.tilings.explain import best_by_class
from tileviz.engine.analysis.tilings.pooled_files import write_pooled
from tileviz.engine.analysis.tilings.result import TilingResult
from tileviz.engine.analysis.tilings.scoring import RankedMask
from tileviz.engine.dataset.model import Sample
from tileviz.engine.io import tiling_files
from tileviz.engine.io.video.timing import Timing
from tileviz.engine.progress import Progress
from tileviz.engine.project.document import Document
from tileviz.engine.tiling.notation import Tiling
from tileviz.engine.tiling.ranking import Entry
from tileviz.gui.canvas.scene import Scene
from tileviz.gui.machinery.exporter import FIGURES, Export
from tileviz.gui.workspaces.tilings.cards import regions_text
from tileviz.gui.workspaces.tilings.jobs import TilingJobs
from tileviz.render.figures import WIDTH, write_captioned
from tileviz.render.movies import MOVIES, stretch_title, write_movies
from tileviz.render.panels import Panel, Panels
from tileviz.render.picture import Picture
from tileviz.render.shapes import INK, paint_each
from tileviz.render.tiling import paint_tiling

#: At this many units to the inch, a figure is as wide as a paper's column of 3⅓ inches.
_COLUMN_DPI = 216


def _write(
    path: Path, subject: Picture | Panels, scene: Scene, text: int = 13, dots_per_inch: int = 96
) -> None:
    paint = partial(paint_each, [subject.paint, *scene.overlays])
    write_captioned(
        path, min(WIDTH / subject.aspect, 60_000), paint, scene.caption, scene.legend, text, dots_per_inch
    )


def _settings(ranked: RankedMask, document: Document, lam: str) -> str:
    features, question = document.features, ranked.comparison
    method = "all tilings ranked" if ranked.tilings.listing.complete else "best found by search"
    data = "Drawn sample data, " * document.dataset.drawn + "Provisional, " * question.encoded.provisional
    return (
        f"{data}{len(question.ready):,} samples; mask {ranked.mask.title}, "
        f"{method}; {features.kind} features, "
        f"{len(question.encoded.store.vocabulary):,} words; “{question.fitness}” fitness, {lam}."
    )


def _panel(picture: Picture, entry: Entry, tint: float, title: str, note: str) -> Panel:
    return Panel(picture, partial(paint_tiling, entry.mask, entry.membership, tint), title, note)


def write_class_figure(ranked: RankedMask, document: Document, path: Path, progress: Progress) -> None:
    question, lam, panels = ranked.comparison, document.tiling.lam, []
    for best in best_by_class(ranked, lam, progress.step("Ranking for each class", 0, 1)):
        mean = Picture(survey(question.encoded, question.members(best.name), progress=progress).mean)
        panels.append(_panel(mean, best.entry, 0, best.name, f"{best.gain:+.3f}, n = {best.samples:,}"))
    caption = (
        "Each class's best tiling against the rest, over its mean image, "
        "with its gain in JS divergence over the "
        "undivided frame and its number of samples. "
        f"{_settings(ranked, document, 'λ set for each class' if lam is None else f'λ = {lam:g}')}"
    )
    columns = 3 if len(panels) <= 9 else 4
    _write(path, Panels(panels, columns, 20 * columns / WIDTH, INK), Scene(caption), 20, _COLUMN_DPI)


def write_size_report(
    ranked: RankedMask, document: Document, picture: Picture, path: Path, progress: Progress
) -> None:
    ranking, best = ranked.ranking(document.tiling.lam), ranked.tilings.best()
    leaders = sorted(ranking.leaders(), key=lambda entry: entry.regions)[:24]
    panels = [
        _panel(
            picture,
            e,
            0.4,
            f"{regions_text(e.regions)}, #{e.rank:,}",
            f"fitness {e.fitness:.4f}, gain {best[e.regions] - best[1]:+.4f}",
        )
        for e in leaders
    ]
    against = f" for “{ranked.comparison.target}” against the rest" if ranked.comparison.target else ""
    caption = (
        f"The best tiling of each size{against}. {TilingResult((ranked,), document.tiling.lam).verdict} "
        f"{_settings(ranked, document, f'λ = {ranking.lam:g}')}"
    )
    _write(path, Panels(panels, 4, 0.06, INK), Scene(caption))


def movie_export(sample: Sample, frames: range, timing: Timing, scene: Scene) -> Export:
    def write(path: Path, progress: Progress) -> None:
        overlays = (scene.overlays for _ in progress.track("Exporting", frames))
        write_movies(sample, frames, overlays, scene.legend, [path], progress)

    return Export(f"{stretch_title(frames, timing)} with this tiling", "tiling", MOVIES, write)


def tiling_exports(
    document: Document, jobs: TilingJobs, shown: Tiling, scene: Scene, picture: Picture | None
) -> Sequence[Export]:
    subject = scene.picture.on_white() if isinstance(scene.picture, Panels) else scene.picture or picture
    exports = (
        [Export("Figure of this view", "tiling", FIGURES, lambda path, _: _write(path, subject, scene))]
        if subject
        else []
    )
    if jobs.results and jobs.ranking and picture:
        ranked = jobs.results[0]
        pooled = partial(
            write_pooled,
            ranked.comparison.encoded.store,
            document.dataset.samples,
            ranked.comparison.source,
            shown,
        )
        exports += [
            Export(
                "Figure for a paper: each class's best",
                "tilings-by-class",
                FIGURES,
                partial(write_class_figure, ranked, document),
            ),
            Export(
                "Report: the best of each size",
                "tilings-by-size",
                FIGURES,
                partial(write_size_report, ranked, document, picture),
            ),
            Export(
                f"The ranking, {len(jobs.ranking):,} rows",
                "ranking",
                {"csv": "CSV table"},
                partial(tiling_files.write_ranking, jobs.ranking),
            ),
            Export(
                "Features pooled by this tiling",
                "features",
                {"npz": "NumPy arrays", "libsvm": "LIBSVM text"},
                pooled,
            ),
        ]
    return [
        *exports,
        Export(
            "This tiling",
            "tiling-regions",
            {"json": "JSON polygons", "png": "PNG label image"},
            partial(tiling_files.write_tiling, shown),
        ),
        Export(
            "The mask", "mask", {"json": "Mask file"}, partial(tiling_files.write_mask, document.tiling.mask)
        ),
    ]
