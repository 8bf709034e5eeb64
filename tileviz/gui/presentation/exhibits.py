"""What the tour shows in the picture's place, with the sentence for each, and the jobs behind them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

from tileviz.engine.analysis import tour
from tileviz.engine.analysis.heatmaps.pipeline import HeatmapPlan
from tileviz.engine.analysis.tilings.result import TilingResult
from tileviz.engine.analysis.tilings.scoring import Comparison
from tileviz.engine.dataset.model import Sample
from tileviz.engine.features.store import CodeStore
from tileviz.engine.progress import Progress
from tileviz.engine.project.document import Document
from tileviz.engine.tiling.ranking import Entry
from tileviz.engine.wording import counted, sentences
from tileviz.gui.canvas.scene import Scene
from tileviz.gui.machinery.tasks import Job
from tileviz.gui.presentation.slides import Exhibit
from tileviz.gui.workspaces.audit.workspace import AuditWorkspace
from tileviz.gui.workspaces.decompose.workspace import DecomposeWorkspace
from tileviz.gui.workspaces.tilings.workspace import TilingsWorkspace
from tileviz.render.diagrams.board import Diagram
from tileviz.render.diagrams.splitting import SplitDiagrams
from tileviz.render.diagrams.tilings import paint_why_best
from tileviz.render.diagrams.words import LEVELS, WordDiagrams
from tileviz.render.panels import Panel, Panels
from tileviz.render.picture import Picture
from tileviz.render.regions import USUAL_OPACITY
from tileviz.render.tiling import paint_tiling

_TILINGS_SHOWN = 6
#: Pictures of at most this width over height stand in one row.
_NARROW = 0.75
#: A class with more of the picture than this has left nothing to split.
_WHOLE = 0.98
_ALL_ONE_CLASS = "Here one class takes every cell: boxes or a few painted strokes would teach where it ends."
#: The split rests on its last step for this many ticks, before it starts again.
_REST = 3


def _word_diagrams(store: CodeStore, sample: Sample, frame: int, progress: Progress) -> WordDiagrams:
    return WordDiagrams(tour.put_into_words(store, sample, frame, progress))


def _class_means(comparison: Comparison, progress: Progress) -> dict[str, Picture]:
    return {name: Picture(mean) for name, mean in tour.class_means(comparison, progress).items()}


def _split_diagrams(
    plan: HeatmapPlan, sample: Sample, frame: int, colours: Mapping[str, str], progress: Progress
) -> SplitDiagrams:
    return SplitDiagrams(tour.split_by_smoothness(plan, sample, frame, progress), colours)


def _word_sentence(exhibit: Exhibit, diagrams: WordDiagrams) -> str:
    picture = diagrams.wording.picture
    if exhibit == "patches":
        return (
            f"Each small patch of the picture is named after the most similar of {picture.words:,} "
            "typical patches, which are called words."
        )
    if exhibit == "histogram":
        return "Counting each word gives a histogram, which is all that a classifier gets to see."
    if exhibit == "twins":
        return (
            "A histogram forgets where its words were, so the same things in other places give the same one."
        )
    finest = LEVELS[-1]
    return (
        "The spatial pyramid also counts the words in each cell of fixed grids, "
        f"and at {finest}×{finest} the two pictures are {diagrams.likeness[finest]:.0%} alike."
    )


def why_sentence(result: TilingResult) -> str:
    """Say why the best tiling wins and by how much, or that it does not."""
    if result.leaders[0].regions == 1:
        return "The undivided frame ranks first here: no division tells the classes apart by enough."
    if result.gain.chance is not None and not result.gain.beats_chance:
        return "This tiling ranks first, but gains no more than chance would, so layout says little here."
    reason = "It wins because the classes' words differ most within its regions"
    best = result.best_accuracy
    if best is None or result.accuracies is None:
        return f"{reason}."
    points = round(best.value) - round(result.accuracies.undivided.value)
    if points <= 0:
        return f"{reason}, yet it is no more accurate than the whole frame."
    return f"{reason}, and it is {counted(points, 'point')} more accurate than the whole frame."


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
        self._means: Job[dict[str, Picture]] = tilings.job("Averaging pictures")
        self._split: Job[SplitDiagrams] = decompose.job("Splitting the histogram")

    @property
    def rankable(self) -> bool:
        return not self._tilings.jobs.obstacle

    def clear(self) -> None:
        for job in (self._words, self._means, self._split):
            job.clear()

    def scene(self, exhibit: Exhibit, document: Document, underneath: Scene, ticks: int) -> Scene:
        """Return an exhibit's scene, `ticks` into its slide. `underneath` is that of its workspace."""
        if exhibit in ("split", "outlines"):
            return self._of_heatmaps(exhibit, document, underneath, ticks)
        if exhibit == "tilings":
            return self._of_tilings() or underneath
        if exhibit == "why":
            return self._of_best() or underneath
        if exhibit == "audit":
            return self._of_audit(underneath)
        return self._of_words(exhibit, document)

    def _of_words(self, exhibit: Exhibit, document: Document) -> Scene:
        if vocabulary := self._shared.vocabulary:
            store = CodeStore(vocabulary, document.ignored)
            self._words.request(_word_diagrams, store, document.sample, document.frame)
        diagrams = self._words.value
        if diagrams is None:
            return Scene(self._words.error or self._tilings.waiting("Learning the words of these pictures…"))
        return Scene(_word_sentence(exhibit, diagrams), picture=Diagram(getattr(diagrams, exhibit)))

    def _of_tilings(self) -> Scene | None:
        result = self._tilings.jobs.result
        picture = self._shared.picture.value
        if result is None or picture is None:
            return None
        panels = []
        for entry in _some_sizes(result.leaders):
            title = counted(entry.regions, "region")
            if entry is result.leaders[0]:
                title = f"Best: {title}"
            overlay = partial(
                paint_tiling, entry.mask, entry.membership, USUAL_OPACITY, softness=result.softness
            )
            panels.append(Panel(picture.greyed, overlay, title))
        which = "all" if result.exhaustive else "the most promising"
        sentence = (
            f"A tiling joins neighbouring tiles into regions, and {which} {result.searched:,} are ranked "
            "by how much the classes differ within them."
        )
        columns = 3 if picture.aspect > _NARROW else _TILINGS_SHOWN
        return Scene(sentence, picture=Panels(panels, min(len(panels), columns), text=0.017 * columns))

    def _of_best(self) -> Scene | None:
        jobs = self._tilings.jobs
        result = jobs.result
        if result is None:
            return None
        self._means.request(_class_means, result.comparison)
        if not self._means.value or jobs.chance.running or jobs.accuracies.running:
            return None
        sentence = sentences(*result.caveats, why_sentence(result))
        return Scene(sentence, picture=Diagram(partial(paint_why_best, result, self._means.value)))

    def _of_heatmaps(self, exhibit: Exhibit, document: Document, underneath: Scene, ticks: int) -> Scene:
        plan = self._decompose.jobs.plan
        if plan is None:
            return Scene(underneath.caption)
        arguments = (plan, document.sample, document.frame, document.colours)
        self._split.request(_split_diagrams, *arguments, subject=document.sample.origin)
        diagrams = self._split.value
        if diagrams is None:
            return Scene(self._split.error or self._decompose.waiting("Finding the classes in this picture…"))
        note = _ALL_ONE_CLASS if max(diagrams.splitting.cells.shares.values()) > _WHOLE else None
        if exhibit == "outlines":
            sentence = "The same split on far finer cells follows the picture's edges, and gives outlines."
            return Scene(sentences(sentence, note), picture=Diagram(diagrams.outlines))
        steps = len(diagrams.splitting.steps)
        step = min(ticks % (steps + _REST), steps - 1)
        sentence = (
            "Each cell hands its words to the class that they suit or to the rest, "
            "and more smoothness makes neighbouring cells agree."
        )
        return Scene(sentences(sentence, note), picture=Diagram(partial(diagrams.split, step)))

    def _of_audit(self, underneath: Scene) -> Scene:
        """Explain the audit's map, and add its most serious finding."""
        if self._audit.mapped.value is None:
            return underneath
        sentence = (
            "An audit looks for shortcuts, and maps how well the class can be told from each place alone."
        )
        inspection = self._audit.inspected.value
        if inspection is None:
            return replace(underneath, caption=sentence)
        finding = inspection.findings[0].text if inspection.findings else inspection.summary
        return replace(underneath, caption=sentences(sentence, finding))
