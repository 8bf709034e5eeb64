"""Which slides the tour has for the open data, and in which order."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

from tileviz.engine.dataset.model import Sample
from tileviz.engine.dataset.splits import stratified
from tileviz.engine.project.document import Document
from tileviz.engine.project.view import View, WorkspaceName
from tileviz.engine.tiling.families import parse_mask
from tileviz.engine.tiling.notation import Tiling, parse_tiling

#: The slides' pictures are chosen among at most this many, so that a large dataset causes no pause.
_CANDIDATES = 2000

#: What a slide can show in the picture's place. `exhibits` makes each, with its sentence.
Exhibit = Literal["patches", "histogram", "twins", "pyramid", "tilings", "why", "split", "outlines", "audit"]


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
        Slide("The pyramid", "tilings", first, "pyramid"),
        *_tiling_slides(document, first, rankable),
    ]
    if document.known_classes:
        slides += _heatmap_slides(pictures)
    if rankable and document.dataset.classes:
        slides.append(Slide("An audit", "audit", first, "audit"))
    return slides


def _tiling_slides(document: Document, sample: str, rankable: bool) -> list[Slide]:
    mask = parse_mask(document.tiling.mask)
    text = f"Regions can be learned instead, from a mask that cuts the frame into {len(mask)} tiles."
    of_mask = Slide("A mask", "tilings", sample, text=text, tiling=parse_tiling(mask.name, None))
    if not rankable:
        text = "Tilings cannot be ranked until two classes are labelled."
        return [
            of_mask,
            of_mask._replace(title="What the pictures have in common", text=text, underlay="mean"),
        ]
    return [
        of_mask,
        Slide("The mask's tilings", "tilings", sample, "tilings"),
        Slide("The best tiling, and why", "tilings", sample, "why"),
    ]


def _heatmap_slides(pictures: Sequence[Sample]) -> list[Slide]:
    first, *others = pictures
    slides = [
        Slide("One histogram splits into its parts", "decompose", first.id, "split"),
        Slide("Outlines", "decompose", first.id, "outlines"),
    ]
    for sample in [first, *others] if first.frames else others:
        is_video = bool(sample.frames)
        title = "Where the classes are, as the video plays" if is_video else "The same for any picture"
        slides.append(Slide(title, "decompose", sample.id, captioned=True, plays=is_video))
    return slides
