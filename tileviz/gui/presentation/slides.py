"""What a presentation shows of the open data, and in which order."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from tileviz.engine.dataset.model import Sample
from tileviz.engine.dataset.splits import stratified
from tileviz.engine.project.document import Document
from tileviz.engine.project.view import View, WorkspaceName
from tileviz.engine.tiling.families import parse_mask
from tileviz.engine.tiling.notation import Tiling, parse_tiling
from tileviz.engine.tiling.ranking import Entry
from tileviz.engine.wording import counted

#: How many slides show the best tilings of other sizes, and how many show heatmaps of pictures.
_OTHER_SIZES = 2
_HEATMAPS = 3
#: The slides' pictures are chosen among at most this many, so that a large dataset causes no pause.
_CANDIDATES = 2000


class Slide(NamedTuple):
    """A slide is a title and a text, with what the stage shows under them."""

    title: str
    text: str
    workspace: WorkspaceName
    sample: str
    #: The tiling to select, or None for the best.
    tiling: Tiling | None = None
    underlay: str = "picture"
    #: Whether the workspace's own caption follows the text.
    captioned: bool = False
    plays: bool = False

    def view(self, start: View) -> View:
        """Return this slide's view, given the one that was there when the presentation began."""
        frame = start.frame if self.sample == start.sample else 0
        view = replace(start, workspace=self.workspace, sample=self.sample, frame=frame, only_class=None)
        view = view.selecting(self.tiling).changed_in("tilings", gallery="best", underlay=self.underlay)
        return view.changed_in("decompose", round=None)


def subjects(document: Document) -> list[Sample]:
    """Choose the slides' pictures: the one on show, then others of other classes, and a video if any."""
    samples = document.dataset.samples
    first = document.sample
    candidates = samples[:: len(samples) // _CANDIDATES + 1]
    held_out = [sample for sample in candidates if sample.held_out]
    others = stratified(held_out or candidates)
    unlike_first = [sample for sample in others if sample.all_classes != first.all_classes]
    chosen = list(dict.fromkeys([first, *unlike_first, *others]))[:_HEATMAPS]
    videos = [sample for sample in candidates if sample.frames]
    if videos and not any(sample.frames for sample in chosen):
        chosen.append(videos[0])
    return chosen


def make_slides(
    document: Document, pictures: Sequence[Sample], rankable: bool, leaders: Sequence[Entry]
) -> list[Slide]:
    """Return all the slides. They are as many while `leaders` is still empty as after the ranking."""
    mask = parse_mask(document.tiling.mask)
    text = f"The frame is cut into {len(mask)} tiles. A tiling joins neighbouring tiles into regions."
    mask_slide = Slide("The mask", text, "tilings", pictures[0].id, parse_tiling(mask.name, None))
    slides = [mask_slide]
    if rankable:
        text = "Its regions are those in which the classes differ most."
        slides.append(Slide("The best tiling", text, "tilings", pictures[0].id, captioned=True))
        for place in range(1, min(1 + _OTHER_SIZES, len(mask))):
            slides.append(_other_size_slide(leaders, place, pictures[place % len(pictures)]))
    else:
        text = "Tilings cannot be ranked until two classes are labelled."
        slides.append(
            mask_slide._replace(title="What the pictures have in common", text=text, underlay="mean")
        )
    if document.known_classes:
        slides += [_heatmap_slide(sample, first=place == 0) for place, sample in enumerate(pictures)]
    return slides


def _other_size_slide(leaders: Sequence[Entry], place: int, sample: Sample) -> Slide:
    if place >= len(leaders):
        return Slide("The best of another size", "", "tilings", sample.id, captioned=True)
    entry = leaders[place]
    best = leaders[0]
    title = f"The best with {counted(entry.regions, 'region')}"
    if entry.regions > best.regions:
        text = "It divides the frame more finely than the best tiling, but gains too little by it."
    else:
        text = "It is simpler than the best tiling, but the classes differ less within it."
    return Slide(title, text, "tilings", sample.id, entry.tiling)


def _heatmap_slide(sample: Sample, *, first: bool) -> Slide:
    is_video = bool(sample.frames)
    title = "Where the classes are, as the video plays" if is_video else "Where the classes are"
    text = "Each cell of the picture goes to the class that explains it best." if first else ""
    return Slide(title, text, "decompose", sample.id, captioned=True, plays=is_video)
