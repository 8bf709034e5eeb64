"""Figures of tilings: each class's best, and the best of each size."""

from functools import partial
from pathlib import Path

from tileviz.engine.analysis.overview import survey
from tileviz.engine.analysis.tilings.explain import best_by_class
from tileviz.engine.analysis.tilings.result import TilingResult
from tileviz.engine.analysis.tilings.scoring import RankedMask
from tileviz.engine.progress import Progress
from tileviz.engine.project.document import Document
from tileviz.engine.tiling.edges import edges_text
from tileviz.engine.tiling.ranking import Entry
from tileviz.engine.wording import counted, sentences
from tileviz.render.figures import WIDTH, write_captioned
from tileviz.render.panels import Panel, Panels
from tileviz.render.picture import Picture
from tileviz.render.shapes import INK
from tileviz.render.tiling import paint_tiling

#: At this many units to the inch, a figure is as wide as a paper's column of 3⅓ inches.
_COLUMN_DPI = 216
#: Text of this size is then just under 7 points.
_COLUMN_TEXT = 20
#: A figure of a very narrow picture is no taller than this.
_TALLEST = 60_000
_MOST_SIZES = 24


def _height_of(subject: Panels) -> float:
    return min(WIDTH / subject.aspect, _TALLEST)


def _panel(picture: Picture, entry: Entry, softness: float, opacity: float, title: str, note: str) -> Panel:
    overlay = partial(paint_tiling, entry.mask, entry.membership, opacity, softness=softness)
    return Panel(picture.greyed, overlay, title, note)


def _method(ranked: RankedMask, document: Document, lam_text: str) -> str:
    """Return a sentence on the data and the settings, so that a figure can stand alone."""
    comparison = ranked.comparison
    data = []
    if document.dataset.drawn:
        data.append("Drawn sample data")
    if comparison.encoded.provisional:
        data.append("Provisional")
    data.append(counted(len(comparison.ready), "sample"))
    search = "all tilings ranked" if ranked.tilings.listing.complete else "best found by search"
    words = counted(len(comparison.encoded.store.vocabulary), "word")
    return (
        f"{', '.join(data)}; mask {ranked.mask.title}, {edges_text(comparison.softness)}, {search}; "
        f"{document.features.kind} features, {words}; “{comparison.fitness}” fitness, {lam_text}."
    )


def write_class_figure(ranked: RankedMask, document: Document, path: Path, progress: Progress) -> None:
    """Write each class's best tiling over its mean image, as wide as a paper's column."""
    comparison = ranked.comparison
    lam = document.tiling.lam
    panels = []
    for best in best_by_class(ranked, lam, progress.step("Ranking for each class", 0, 1)):
        overview = survey(comparison.encoded, comparison.members(best.name), progress=progress)
        note = f"{counted(best.entry.regions, 'region')}, n = {best.samples:,}"
        mean = Picture(overview.mean)
        panels.append(_panel(mean, best.entry, comparison.softness, document.view.opacity, best.name, note))
    lam_text = "λ set for each class" if lam is None else f"λ = {lam:g}"
    caption = sentences(
        "Each class's best tiling against the rest, over the mean image of its n samples.",
        _method(ranked, document, lam_text),
    )
    columns = 3 if len(panels) <= 9 else 4
    grid = Panels(panels, columns, text=_COLUMN_TEXT * columns / WIDTH, ink=INK)
    write_captioned(path, _height_of(grid), grid.paint, caption, None, _COLUMN_TEXT, _COLUMN_DPI)


def write_size_report(
    ranked: RankedMask, document: Document, picture: Picture, path: Path, progress: Progress
) -> None:
    """Write the best tiling of each number of regions, from the fewest, over a picture."""
    result = TilingResult((ranked,), document.tiling.lam)
    leaders = sorted(result.leaders, key=lambda entry: entry.regions)
    panels = []
    for entry in leaders[:_MOST_SIZES]:
        title = f"{counted(entry.regions, 'region')}, #{entry.rank:,}"
        note = f"fitness {result.standing(entry):.0%}"
        panels.append(_panel(picture, entry, result.softness, document.view.opacity, title, note))
    target = ranked.comparison.target
    against = f" for “{target}” against the rest" if target else ""
    caption = sentences(
        f"The best tiling of each size{against}, with its rank.",
        "Fitness runs from 0% for the worst tiling to 100% for the best.",
        result.verdict,
        _method(ranked, document, f"λ = {result.lam:g}"),
    )
    grid = Panels(panels, columns=4, text=0.06, ink=INK)
    write_captioned(path, _height_of(grid), grid.paint, caption)
