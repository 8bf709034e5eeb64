"""What a presentation shows of the open data, and in which order."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from tileviz.engine.dataset.model import Sample
from tileviz.engine.dataset.splits import stratified
from tileviz.engine.project.document import Document
from tileviz.engine.tiling.families import parse_mask
from tileviz.engine.tiling.notation import parse_tiling
from tileviz.engine.tiling.ranking import Entry

_OTHER_SIZES, _HEATMAPS = 2, 3


class Slide(NamedTuple):
    """`view` changes the view that was there at the start. `result` adds the workspace's own caption."""

    title: str
    text: str
    view: dict[str, Any]
    result: bool = False
    plays: bool = False


def subjects(document: Document) -> list[Sample]:
    """The picture on show, others of other classes, held-out ones first, and a video if there is one."""
    samples, first = document.dataset.samples, document.sample
    some = samples[:: len(samples) // 2000 + 1]
    others = stratified([s for s in some if s.held_out] or some)
    found = list(dict.fromkeys([first, *(s for s in others if s.all_classes != first.all_classes), *others]))[
        :_HEATMAPS
    ]
    return found if any(s.frames for s in found) else [*found, *[s for s in some if s.frames][:1]]


def make_slides(
    document: Document, pictures: Sequence[Sample], rankable: bool, leaders: Sequence[Entry]
) -> list[Slide]:
    """`leaders` is empty until there is a ranking, but the slides are as many from the start."""
    mask = parse_mask(document.tiling.mask)
    tilings: dict[str, Any] = {"workspace": "tilings", "sample": pictures[0].id, "underlay": "picture"}
    text = f"The frame is cut into {len(mask)} tiles. A tiling joins neighbouring tiles into regions."
    slides = [Slide("The mask", text, tilings | {"tiling": parse_tiling(mask.name, None)})]
    if rankable:
        text = "Its regions are those in which the classes differ most."
        slides.append(Slide("The best tiling", text, tilings | {"tiling": None}, result=True))
        for place in range(1, min(1 + _OTHER_SIZES, len(mask))):
            entry = leaders[place] if place < len(leaders) else None
            title = (
                f"The best with {entry.regions} region{'s' * (entry.regions > 1)}"
                if entry
                else "The best of another size"
            )
            text = (
                f"It ranks {entry.rank:,} in all, with a fitness of {entry.fitness:.4f} "
                f"against {leaders[0].fitness:.4f} for the best."
                if entry
                else ""
            )
            view = {"tiling": entry and entry.tiling, "sample": pictures[place % len(pictures)].id}
            slides.append(Slide(title, text, tilings | view, result=not entry))
    else:
        text = "Tilings cannot be ranked until two classes are labelled."
        slides.append(Slide("What the pictures have in common", text, slides[0].view | {"underlay": "mean"}))
    for place, sample in enumerate(pictures if document.known_classes else ()):
        text = "Each cell of the picture goes to the class that explains it best." * (place == 0)
        title = "Where the classes are" + ", as the video plays" * bool(sample.frames)
        slides.append(
            Slide(title, text, {"workspace": "decompose", "sample": sample.id}, True, bool(sample.frames))
        )
    return slides
