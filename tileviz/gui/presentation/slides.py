"""Which slides the tour has for the open data, and in which order."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

from tileviz.engine.dataset.model import Sample
from tileviz.engine.dataset.splits import stratified
from tileviz.engine.io.demo.catalogue import FIRST_SAMPLE, SAMPLES, drawing_of
from tileviz.engine.project.document import Document
from tileviz.engine.project.view import View, WorkspaceName
from tileviz.engine.tiling.notation import Tiling, parse_tiling

#: The slides' pictures are chosen among at most this many, so that a large dataset causes no pause.
_CANDIDATES = 2000

#: What a slide can show in the picture's place. `exhibits` makes each, with its sentence.
OfWords = Literal["patches", "histogram", "twins", "pyramid"]
OfTilings = Literal["tilings", "divergence", "fitness", "winner"]
OfHeatmaps = Literal["scores", "program", "smoothness", "coverage", "heatmaps", "outlines"]
Exhibit = Literal["classes", OfWords, "masks", OfTilings, OfHeatmaps, "audit", "shortcut", "papers"]


class Slide(NamedTuple):
    """A slide is a title over an `exhibit`, or else over what its workspace shows and a `text`."""

    title: str
    workspace: WorkspaceName
    sample: str
    exhibit: Exhibit | None = None
    text: str = ""
    #: The tiling to select, or None for the best.
    tiling: Tiling | None = None
    underlay: str = "picture"
    #: Whether the workspace's own caption follows the text.
    captioned: bool = False
    plays: bool = False

    def view(self, start: View) -> View:
        """Return this slide's view, given the one that was there when the tour began."""
        frame = start.frame if self.sample == start.sample else 0
        view = replace(start, workspace=self.workspace, sample=self.sample, frame=frame, only_class=None)
        view = view.selecting(self.tiling).changed_in("tilings", gallery="best", underlay=self.underlay)
        return view.changed_in("decompose", round=None).changed_in("audit", finding="", places="grid")


def subjects(document: Document) -> list[Sample]:
    """Choose the slides' pictures: the one on show, one of another class, and a video if there is any."""
    samples = document.dataset.samples
    first = document.sample
    candidates = samples[:: len(samples) // _CANDIDATES + 1]
    held_out = [sample for sample in candidates if sample.held_out]
    others = stratified(held_out or candidates)
    unlike_first = [sample for sample in others if sample.all_classes != first.all_classes]
    chosen = list(dict.fromkeys([first, *unlike_first, *others]))[:2]
    videos = [sample for sample in candidates if sample.frames]
    if videos and not any(sample.frames for sample in chosen):
        chosen.append(videos[0])
    return chosen


def make_slides(document: Document, pictures: Sequence[Sample], rankable: bool) -> list[Slide]:
    """Return all the slides. Those that need labels are left out where the data has none."""
    first = pictures[0].id
    slides = [
        Slide("A picture becomes words", "tilings", first, "patches"),
        Slide("Words become a histogram", "tilings", first, "histogram"),
        Slide("Two pictures, one histogram", "tilings", first, "twins"),
        Slide("What the pyramid assumes", "tilings", first, "pyramid"),
        Slide("Four masks to learn regions from", "tilings", first, "masks"),
        *_tiling_slides(document, first, rankable),
    ]
    if len(document.dataset.counts["pictures"]) > 1:
        slides.insert(0, Slide("Which class is a picture of?", "tilings", first, "classes"))
    if document.known_classes:
        slides += _heatmap_slides(pictures)
    if is_first_sample(document):  # It has nothing for an audit to find.
        slides.append(Slide("An audit finds a shortcut", "tilings", first, "shortcut"))
    elif rankable and document.dataset.classes:
        slides.append(Slide("An audit", "audit", first, "audit"))
    return [*slides, Slide("Two papers, and your pictures", "tilings", first, "papers")]


def is_first_sample(document: Document) -> bool:
    return document.dataset.drawn and drawing_of(document.dataset) is SAMPLES[FIRST_SAMPLE]


def _tiling_slides(document: Document, sample: str, rankable: bool) -> list[Slide]:
    if not rankable:
        title = "What the pictures have in common"
        text = "Tilings cannot be ranked until two classes are labelled."
        tiles = parse_tiling(document.tiling.mask, None)
        return [Slide(title, "tilings", sample, text=text, tiling=tiles, underlay="mean")]
    return [
        Slide("The mask's tilings", "tilings", sample, "tilings"),
        Slide("One region, two distributions", "tilings", sample, "divergence"),
        Slide("A tiling's fitness", "tilings", sample, "fitness"),
        Slide("The winner beside the pyramid", "tilings", sample, "winner"),
    ]


def _heatmap_slides(pictures: Sequence[Sample]) -> list[Slide]:
    first, *others = pictures
    slides = [
        Slide("A classifier's scores are noisy", "decompose", first.id, "scores"),
        Slide("A linear program shares out the cells", "decompose", first.id, "program"),
        Slide("Smoothness", "decompose", first.id, "smoothness"),
        Slide("Coverage", "decompose", first.id, "coverage"),
        Slide("The heatmap of each class", "decompose", first.id, "heatmaps"),
        Slide("Outlines", "decompose", first.id, "outlines"),
    ]
    for sample in [first, *others] if first.frames else others:
        is_video = bool(sample.frames)
        title = "Where the classes are, as the video plays" if is_video else "The same for any picture"
        slides.append(Slide(title, "decompose", sample.id, captioned=True, plays=is_video))
    return slides
