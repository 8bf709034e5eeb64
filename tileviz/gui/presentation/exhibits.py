"""What the tour shows in the picture's place, with the sentence for each, and the jobs behind them."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import NamedTuple, get_args

from tileviz.engine.analysis import tour
from tileviz.engine.analysis.heatmaps.heatmap import Heatmap
from tileviz.engine.analysis.heatmaps.pipeline import HeatmapPlan
from tileviz.engine.analysis.inputs import Inputs
from tileviz.engine.analysis.tilings.result import TilingResult
from tileviz.engine.analysis.tilings.scoring import RankedMask
from tileviz.engine.dataset.model import Sample
from tileviz.engine.dataset.splits import stratified
from tileviz.engine.errors import UserError
from tileviz.engine.features.store import CodeStore
from tileviz.engine.io.media import middle_frame
from tileviz.engine.progress import Progress
from tileviz.engine.project.document import Document
from tileviz.engine.project.opening import sample_document
from tileviz.engine.tiling.counting import Count
from tileviz.engine.tiling.mask import Mask
from tileviz.engine.tiling.ranking import Entry
from tileviz.engine.wording import counted, sentences
from tileviz.gui.canvas.scene import Scene
from tileviz.gui.machinery.tasks import Job
from tileviz.gui.presentation.narration import (
    ALL_ONE_CLASS,
    ANOTHER_PICTURE,
    NONE_FOUND,
    OF_FIRST_SAMPLE,
    SENTENCES,
    tilings_sentence,
    why_sentence,
    word_sentence,
)
from tileviz.gui.presentation.slides import Exhibit, OfHeatmaps, OfTilings, OfWords, is_first_sample
from tileviz.gui.workspaces.audit.workspace import AuditWorkspace
from tileviz.gui.workspaces.decompose.workspace import DecomposeWorkspace
from tileviz.gui.workspaces.tilings.workspace import TilingsWorkspace
from tileviz.render.diagrams.board import Diagram
from tileviz.render.diagrams.closing import ShortcutDiagram, paint_papers
from tileviz.render.diagrams.scoring import ScoringDiagrams
from tileviz.render.diagrams.splitting import SplitDiagrams
from tileviz.render.diagrams.tilings import paint_masks, paint_winner, tiling_overlay
from tileviz.render.diagrams.words import WordDiagrams, paint_classes, paint_lane
from tileviz.render.panels import Panel, Panels
from tileviz.render.picture import Picture

_TILINGS_SHOWN = 6
#: Pictures of at most this width over height stand in one row.
_NARROW = 0.75
#: A class with more of the picture than this has left nothing to split.
_WHOLE = 0.98
#: If the picture on show has no class, so many others are tried.
_OTHERS_TRIED = 8
#: A slider rests on its last step for this many ticks, before it starts again.
_REST = 3
#: The exhibits that have a slider, with its name.
CONTROLS = {"smoothness": "Smoothness", "coverage": "Coverage"}


class Playhead(NamedTuple):
    """Where a slider is: so many `ticks` into its own motion, or `held` by hand this far along it."""

    ticks: int = 0
    held: float | None = None

    def step(self, steps: int) -> int:
        """Return which of so many steps it is at."""
        if self.held is not None:
            return round(self.held * (steps - 1))
        return min(self.ticks % (steps + _REST), steps - 1)


def _word_diagrams(store: CodeStore, sample: Sample, frame: int, progress: Progress) -> WordDiagrams:
    return WordDiagrams(tour.put_into_words(store, sample, frame, progress))


def _sentence(exhibit: Exhibit, document: Document) -> str:
    return (SENTENCES | OF_FIRST_SAMPLE if is_first_sample(document) else SENTENCES)[exhibit]


def _class_diagram(samples: Sequence[Sample], has_lane: bool, progress: Progress) -> Diagram:
    examples = {name: Picture(pixels) for name, pixels in tour.class_examples(samples, progress).items()}
    return Diagram(partial(paint_classes, examples, [paint_lane] if has_lane else []))


def _scoring_diagrams(
    ranked: RankedMask,
    best: Entry,
    lam: float,
    name: str | None,
    colours: Mapping[str, str],
    progress: Progress,
) -> ScoringDiagrams:
    return ScoringDiagrams(tour.explain_scoring(ranked, best.membership, lam, name, progress), colours)


def _shortcut_diagram(progress: Progress) -> ShortcutDiagram:
    inputs = sample_document("shortcut", progress).inputs
    return ShortcutDiagram(tour.find_shortcut(inputs, progress))


def _split_diagrams(
    plan: HeatmapPlan,
    for_paper: Inputs | None,
    sample: Sample,
    frame: int,
    samples: Sequence[Sample],
    colours: Mapping[str, str],
    progress: Progress,
) -> SplitDiagrams:
    """Explain the program on a sample or, if it finds no class there, on one of the `samples` where it does.

    With inputs `for_paper`, it is explained on the scores of the paper's classifier.
    """
    stepped = tour.paper_plan(for_paper, progress) if for_paper else plan
    split = partial(tour.split_in_steps, plan, stepped, progress=progress)
    for candidate, number in _pictures_to_try(plan, sample, frame, samples):
        with suppress(UserError):
            splitting = split(candidate, number)
            if splitting.cells.found:
                return SplitDiagrams(splitting, colours)
    return SplitDiagrams(split(sample, frame), colours)


def _pictures_to_try(
    plan: HeatmapPlan, sample: Sample, frame: int, samples: Sequence[Sample]
) -> Iterator[tuple[Sample, int]]:
    """Yield a sample with its frame, and then a few others from every class."""
    yield sample, frame
    for other in stratified([other for other in samples if other.id != sample.id])[:_OTHERS_TRIED]:
        yield plan.model.adopted(other), middle_frame(other)


def _split_note(exhibit: Exhibit, cells: Heatmap, on_show: Sample) -> str | None:
    """Say what a slide of the program would otherwise leave its audience to wonder at."""
    if not cells.found:
        return None if exhibit == "scores" or exhibit in CONTROLS else NONE_FOUND
    if exhibit == "scores" and cells.sample.id != on_show.id:
        return ANOTHER_PICTURE
    return ALL_ONE_CLASS if max(cells.shares.values()) > _WHOLE else None


def _some_sizes(leaders: Sequence[Entry]) -> list[Entry]:
    """Return the best tiling and a spread of the other sizes' best, from the fewest regions to the most."""
    others = sorted((entry for entry in leaders[1:] if entry.regions > 1), key=lambda entry: entry.regions)
    step = max(len(others) // _TILINGS_SHOWN, 1)
    return sorted([leaders[0], *others[::step][: _TILINGS_SHOWN - 1]], key=lambda entry: entry.regions)


class Exhibits:
    """This works out the exhibits. Until one is ready, its slide has the picture and says what is awaited."""

    def __init__(
        self, tilings: TilingsWorkspace, decompose: DecomposeWorkspace, audit: AuditWorkspace
    ) -> None:
        self._audit = audit.jobs
        self._tilings = tilings
        self._decompose = decompose
        self._shared = tilings.context.shared
        self._words: Job[WordDiagrams] = tilings.job("Describing the picture", urgent=True)
        self._classes: Job[Diagram] = tilings.job("Reading pictures", urgent=True)
        self._masks: Job[dict[Mask, Count]] = tilings.job("Counting tilings", urgent=True)
        self._scoring: Job[ScoringDiagrams] = tilings.job("Explaining the region")
        self._shortcut: Job[ShortcutDiagram] = Job(tilings.context.runner)
        self._split: Job[SplitDiagrams] = decompose.job("Splitting the histogram")

    @property
    def rankable(self) -> bool:
        return not self._tilings.jobs.obstacle

    def clear(self) -> None:
        for job in (self._classes, self._words, self._masks, self._scoring, self._split, self._shortcut):
            job.clear()

    def scene(self, exhibit: Exhibit, document: Document, underneath: Scene, playhead: Playhead) -> Scene:
        """Return an exhibit's scene. `underneath` is that of its workspace."""
        if exhibit == "classes":
            return self._of_classes(document)
        if exhibit in get_args(OfWords):
            return self._of_words(exhibit, document)
        if exhibit == "masks":
            return self._of_masks()
        if exhibit in get_args(OfTilings):
            return self._of_ranking(exhibit, document) or underneath
        if exhibit in get_args(OfHeatmaps):
            return self._of_heatmaps(exhibit, document, underneath, playhead)
        if exhibit == "audit":
            return self._of_audit(underneath)
        if exhibit == "shortcut":
            return self._of_shortcut()
        return Scene(SENTENCES["papers"], picture=Diagram(paint_papers))

    def _of_classes(self, document: Document) -> Scene:
        self._classes.request(_class_diagram, document.dataset.samples, is_first_sample(document))
        return Scene(_sentence("classes", document), picture=self._classes.value)

    def _of_words(self, exhibit: Exhibit, document: Document) -> Scene:
        if vocabulary := self._shared.vocabulary:
            store = CodeStore(vocabulary, document.ignored)
            self._words.request(_word_diagrams, store, document.sample, document.frame)
        diagrams = self._words.value
        if diagrams is None:
            return Scene(self._words.error or self._tilings.waiting("Learning the words of these pictures…"))
        return Scene(word_sentence(exhibit, diagrams), picture=Diagram(getattr(diagrams, exhibit)))

    def _of_masks(self) -> Scene:
        self._masks.request(tour.counted_masks)
        picture = self._shared.picture.value
        if not (self._masks.value and picture):
            return Scene("Counting the tilings…")
        return Scene(SENTENCES["masks"], picture=Diagram(partial(paint_masks, self._masks.value, picture)))

    def _of_ranking(self, exhibit: Exhibit, document: Document) -> Scene | None:
        jobs = self._tilings.jobs
        result = jobs.result
        picture = self._shared.picture.value
        if result is None or picture is None:
            return None
        if exhibit == "tilings":
            return self._of_tilings(result, picture)
        best = next((entry for entry in result.leaders if entry.regions > 1), result.leaders[0])
        if exhibit == "winner":
            if jobs.chance.running or jobs.accuracies.running:
                return None
            self._request_split(document)  # So that the next slide is ready when it comes.
            sentence = sentences(*result.caveats, why_sentence(result))
            return Scene(sentence, picture=Diagram(partial(paint_winner, result, best, picture)))
        ranked = next(ranked for ranked in result.masks if ranked.mask.name == best.mask.name)
        name = next(iter(document.sample.labels), None)
        arguments = (ranked, best, result.lam, name, document.colours)
        self._scoring.request(_scoring_diagrams, *arguments, subject=best.tiling)
        diagrams = self._scoring.value
        if diagrams is None:
            return Scene(self._scoring.error or "Comparing the words of each region…")
        return Scene(SENTENCES[exhibit], picture=Diagram(getattr(diagrams, exhibit)))

    def _of_tilings(self, result: TilingResult, picture: Picture) -> Scene:
        panels = []
        for entry in _some_sizes(result.leaders):
            title = counted(entry.regions, "region")
            if entry is result.leaders[0]:
                title = f"Best: {title}"
            overlay = tiling_overlay(entry.mask, entry.membership, result.softness)
            panels.append(Panel(picture.greyed, overlay, title))
        columns = 3 if picture.aspect > _NARROW else _TILINGS_SHOWN
        return Scene(
            tilings_sentence(result), picture=Panels(panels, min(len(panels), columns), text=0.02 * columns)
        )

    def _request_split(self, document: Document) -> None:
        if plan := self._decompose.jobs.plan:
            for_paper = document.heatmap_inputs if is_first_sample(document) else None
            samples = document.dataset.samples
            arguments = (plan, for_paper, document.sample, document.frame, samples, document.colours)
            self._split.request(_split_diagrams, *arguments, subject=document.sample.origin)

    def _of_heatmaps(
        self, exhibit: Exhibit, document: Document, underneath: Scene, playhead: Playhead
    ) -> Scene:
        if self._decompose.jobs.plan is None:
            return Scene(underneath.caption)
        self._request_split(document)
        diagrams = self._split.value
        if diagrams is None:
            return Scene(self._split.error or self._decompose.waiting("Finding the classes in this picture…"))
        if is_first_sample(document):  # So that the audit is ready when its slide comes.
            self._shortcut.request(_shortcut_diagram)
        note = _split_note(exhibit, diagrams.splitting.cells, document.sample)
        if control := CONTROLS.get(exhibit):
            draw = partial(diagrams.split, control, playhead.step(len(diagrams.steps[control])))
        else:
            draw = getattr(diagrams, exhibit)
        return Scene(sentences(_sentence(exhibit, document), note), picture=Diagram(draw))

    def _of_shortcut(self) -> Scene:
        self._shortcut.request(_shortcut_diagram)
        diagram = self._shortcut.value
        if diagram is None:
            return Scene(self._shortcut.error or "Auditing another sample…")
        sentence = sentences(SENTENCES["shortcut"], diagram.shortcut.finding.text)
        return Scene(sentence, picture=Diagram(diagram.paint))

    def _of_audit(self, underneath: Scene) -> Scene:
        """Explain the audit's map, and add its most serious finding."""
        if self._audit.mapped.value is None:
            return underneath
        sentence = SENTENCES["audit"]
        inspection = self._audit.inspected.value
        if inspection is None:
            return replace(underneath, caption=sentence)
        finding = inspection.findings[0].text if inspection.findings else inspection.summary
        return replace(underneath, caption=sentences(sentence, finding))
