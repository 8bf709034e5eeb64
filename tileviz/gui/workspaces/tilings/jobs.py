"""The chain of jobs behind the Tilings workspace."""

from collections.abc import Sequence
from itertools import islice

from tileviz.engine.analysis.inputs import Inputs
from tileviz.engine.analysis.tilings import explain
from tileviz.engine.analysis.tilings.cached import cached_ranking, with_chance
from tileviz.engine.analysis.tilings.estimates import Accuracies, estimate_accuracies
from tileviz.engine.analysis.tilings.find import check_masks, comparison_for, rank_masks
from tileviz.engine.analysis.tilings.region_words import (
    RegionWords,
    explain_region,
    most_distinct_class,
    most_telling_tile,
)
from tileviz.engine.analysis.tilings.result import TilingResult
from tileviz.engine.analysis.tilings.scoring import Comparison, RankedMask, listing_or_none
from tileviz.engine.dataset.classes import classes_to_compare
from tileviz.engine.dataset.model import LabelSource, Origin, Sample
from tileviz.engine.errors import UserError
from tileviz.engine.progress import Progress
from tileviz.engine.project.document import Document
from tileviz.engine.project.view import TilingsView
from tileviz.engine.settings import TilingSettings
from tileviz.engine.tiling.counting import Count, quick_count
from tileviz.engine.tiling.edges import HARD
from tileviz.engine.tiling.families import parse_mask
from tileviz.engine.tiling.folding import distinct
from tileviz.engine.tiling.mask import Mask
from tileviz.engine.tiling.notation import Tiling
from tileviz.engine.tiling.ranking import Entry, Ranking, SortedTilings
from tileviz.gui.machinery.memo import Memo
from tileviz.gui.machinery.tasks import Job
from tileviz.gui.workspaces.base import Workspace

_DISTINCT = 24


def _list(mask: Mask, progress: Progress) -> list[SortedTilings]:
    """Return the mask's tilings, unscored, as a list of one part. It is empty if there are too many."""
    listing = listing_or_none(mask, progress)
    return [SortedTilings.unscored(listing)] if listing else []


def _narrow(
    parts: list[SortedTilings],
    regions: int | None,
    equal: bool,
    together: tuple[int, ...],
    progress: Progress,
) -> list[SortedTilings]:
    """Return only the tilings that pass the filters."""
    if together:  # Tile numbers belong to the first mask, so the others are left out.
        parts = parts[:1]
    return [part.only(regions, equal, together) for part in parts]


def _merged(parts: list[SortedTilings], lam: float) -> Ranking:
    main, *others = parts
    return Ranking(main, lam, others)


def _unlike_pair(samples: Sequence[Sample], source: LabelSource) -> list[Sample]:
    """Return the first sample and one with other classes, which show whether there is anything to compare."""
    if not samples:
        return []
    first = set(samples[0].classes(source))
    others = (sample for sample in samples if set(sample.classes(source)) != first)
    return [samples[0], *islice(others, 1)]


def _obstacle(inputs: Inputs, pair: list[Sample]) -> str | None:
    """Say why the data cannot be ranked, at once and without a pass over a huge dataset."""
    source = inputs.tiling_labels
    try:
        classes_to_compare(pair, source)
        check_masks(inputs, len(inputs.dataset.counts[source]))
    except UserError as error:
        return str(error)
    return None


def entry_of(ranking: Ranking, results: list[RankedMask], tiling: Tiling) -> Entry | None:
    """Return a tiling's entry. One that a search never met has a fitness but no rank."""
    if found := ranking.find(tiling.membership, tiling.mask):
        return found
    for result in results:
        if result.mask.name == tiling.mask and not result.tilings.listing.complete:
            return result.unranked(tiling.membership, ranking.lam)
    return None


def _select(ranking: Ranking, results: list[RankedMask], tiling: Tiling | None) -> Entry | None:
    """Return that tiling's entry or, failing that, the best one if the tilings are ranked."""
    if tiling and (entry := entry_of(ranking, results, tiling)):
        return entry
    return ranking[0] if results else None


def _samples_at(comparison: Comparison, origin: Origin, frame: int) -> list[Sample]:
    """Return the compared samples that hold this frame of a file. Windows of a recording may overlap."""
    of_file = (sample for sample in comparison.ready if sample.origin == origin)
    return [sample for sample in of_file if frame in range(*sample.span)]


class TilingJobs:
    """These jobs list and rank the tilings, and work out the pages that explain them."""

    def __init__(self, workspace: Workspace) -> None:
        self._shared = workspace.context.shared
        runner = workspace.context.runner
        self.count: Job[Count] = Job(runner)
        self.listed: Job[list[SortedTilings]] = Job(runner, "Listing tilings")
        self.ranked: Job[RankedMask] = workspace.job("Ranking tilings")
        self.chance: Job[RankedMask] = workspace.job("Measuring chance")
        self.accuracies: Job[Accuracies | None] = workspace.job("Estimating accuracy")
        self.others: Job[tuple[RankedMask, ...]] = workspace.job("Ranking the other masks")
        self.narrowed: Job[list[SortedTilings]] = workspace.job("Filtering")
        self.distinct: Job[list[Entry]] = workspace.job("Folding near-duplicates")
        self.by_class: Job[list[explain.ClassBest]] = workspace.job("Ranking for each class")
        self.usual: Job[dict[tuple[int, int], float]] = workspace.job("Scoring the usual grids")
        self.stability: Job[dict[int, float]] = workspace.job("Resampling")
        self.region_words: Job[RegionWords] = workspace.job("Finding patches")
        self._unlike_pair = Memo(_unlike_pair)
        self._select = Memo(_select)
        self._unchecked = Memo(TilingResult)
        self._checked = Memo(TilingResult.with_leading)
        self._estimated = Memo(TilingResult.with_accuracies)
        self._estimated_rankings: tuple[SortedTilings, ...] = ()
        self._most_telling_tile = Memo(most_telling_tile)
        self._most_distinct_class = Memo(most_distinct_class)
        self._samples_at = Memo(_samples_at)
        self._comparison: Comparison | None = None
        self.result: TilingResult | None = None
        self._ranking = Memo(_merged)
        #: Why the data cannot be ranked, if it cannot.
        self.obstacle: str | None = None
        self.ranking: Ranking | None = None
        self.selected: Entry | None = None

    @property
    def results(self) -> list[RankedMask]:
        """The main mask's ranking, then those of the other masks."""
        return list(self.result.masks) if self.result else []

    @property
    def softness(self) -> float:
        """The width of the edges that the tilings were ranked with. Unranked ones are hard."""
        return self.result.softness if self.result else HARD

    @property
    def selected_result(self) -> RankedMask | None:
        """The ranking of the selected tiling's mask."""
        if not self.selected:
            return None
        return next((result for result in self.results if result.mask == self.selected.mask), None)

    def request(self, document: Document, drawing: bool, sliding: bool) -> None:
        """Request what the document calls for. While the user is `drawing` the mask, it is only counted."""
        view = document.view.tilings
        self._request_rankings(document, drawing, sliding)
        parts = self._filtered(view)
        lam = self.result.lam if self.result else 0
        self.ranking = self._ranking(parts, lam) if parts else None
        self.selected = self._select(self.ranking, self.results, view.selected) if self.ranking else None
        self._request_page(document)

    def _filtered(self, view: TilingsView) -> list[SortedTilings] | None:
        """Return each mask's tilings that pass the view's filters, once that is known."""
        parts = [result.tilings for result in self.results] or self.listed.value
        if not parts:
            self.narrowed.clear()
            return None
        main = parts[0]
        together = tuple(tile for tile in view.together if 0 <= tile < len(main.listing.mask))
        if len(together) == 1:
            together = ()
        if not (view.regions or view.equal or together):
            self.narrowed.clear()
            return parts
        subject = (main.listing.mask, main.scored)
        self.narrowed.request(_narrow, parts, view.regions, view.equal, together, subject=subject)
        return self.narrowed.value

    def _request_page(self, document: Document) -> None:
        """Request what the page on show needs. What another page has found stays while it is true."""
        page = document.view.tilings.gallery
        ranked = None if self.ranked.running else self.ranked.value
        if not ranked:
            for job in (self.distinct, self.by_class, self.usual, self.stability, self.region_words):
                job.clear()
        elif page == "distinct" and self.ranking:
            self.distinct.request(distinct, self.ranking, _DISTINCT, subject=ranked)
        elif page == "classes":
            self.by_class.request(explain.best_by_class, ranked, document.tiling.lam)
        elif page == "sizes":
            self.usual.request(explain.usual_gains, ranked.comparison)
            self.stability.request(explain.stability, ranked)
        elif page == "why":
            self._request_region_words(document)

    def _on_show(self, document: Document) -> dict[str, Sample]:
        """Return each class of the picture or frame on show, with the sample that has it."""
        if not self.result:
            return {}
        comparison = self.result.comparison
        samples = self._samples_at(comparison, document.sample.origin, document.frame)
        return {name: sample for sample in samples for name in sample.classes(comparison.source)}

    def member_on_show(self, document: Document, name: str) -> Sample | None:
        """Return the sample on show, if it is of this class."""
        return self._on_show(document).get(name)

    def _explained_class(self, document: Document, ranked: RankedMask, membership: tuple[int, ...]) -> str:
        """Return the class that is ranked for or chosen, or else one that the picture on show has."""
        chosen = ranked.comparison.target or document.only_class
        if chosen and chosen in ranked.comparison.classes:
            return chosen
        on_show = tuple(self._on_show(document))
        if self.region_words.value and self.region_words.value.name in on_show:  # A picture may have several.
            return self.region_words.value.name
        return self._most_distinct_class(ranked, membership, on_show)

    def _request_region_words(self, document: Document) -> None:
        result = self.selected_result
        if not self.selected or not result:
            self.region_words.clear()
            return
        membership = self.selected.membership
        class_name = self._explained_class(document, result, membership)
        tile = document.view.tilings.tile
        if tile is None:
            tile = self._most_telling_tile(result, membership, class_name)
        region = membership[tile % len(membership)]
        first_tile = membership.index(region)  # So that a click on another of its tiles starts nothing anew.
        key = (result.scorer, membership, first_tile, class_name)
        self.region_words.request(
            explain_region, result, membership, first_tile, class_name, key=key, subject=result.scorer
        )

    def _request_rankings(self, document: Document, drawing: bool, sliding: bool) -> None:
        """Take the steps of `find_tilings`, each as a job."""
        shared = self._shared
        inputs = document.inputs
        mask = parse_mask(inputs.tiling.mask)
        self.count.request(quick_count, mask, False, subject="count")
        if drawing:
            self.listed.clear()
        else:
            self.listed.request(_list, mask)

        self.obstacle = None
        looking_for_activity = shared.unlabelled and not shared.busy_and_quiet.value
        if not looking_for_activity:
            self.obstacle = _obstacle(inputs, self._unlike_pair(shared.samples, inputs.tiling_labels))
        if self.listed.value is None or not shared.words or self.obstacle:
            for job in (self.ranked, self.chance, self.accuracies, self.others):
                job.clear()
            self.result = None
            return

        comparison = comparison_for(inputs, shared.samples, shared.words, shared.unlabelled)
        if self._comparison is None or comparison != self._comparison:  # The old one has worked things out.
            self._comparison = comparison
        # A search depends on λ, and starts again only once the slider is let go.
        if not (sliding and self.ranked.value):
            self._request_masks(self._comparison, inputs.tiling)
        self._request_chance(inputs.tiling.lam)
        self._request_accuracies(sliding)

    def _request_masks(self, comparison: Comparison, settings: TilingSettings) -> None:
        main, *others = settings.masks
        listing = self.listed.value[0].listing if self.listed.value else None
        search_lam = None if listing else settings.lam
        subject = (
            comparison.source,
            comparison.fitness,
            comparison.edges,
            comparison.target,
            comparison.encoded.store,
        )
        self.ranked.request(
            cached_ranking, comparison, parse_mask(main), listing, search_lam, subject=(main, subject)
        )
        if others:
            self.others.request(rank_masks, comparison, others, settings.lam, subject=(others, subject))
        else:
            self.others.clear()

    def _request_chance(self, lam: float | None) -> None:
        """Put the masks together as `result`, and check whichever of them leads against chance."""
        self.result = None
        if self.ranked.value:
            self.result = self._unchecked((self.ranked.value, *(self.others.value or ())), lam)
        if not self.result or self.ranked.running or self.others.running:
            self.chance.clear()
            return
        self.chance.request(with_chance, self.result.leading)
        if self.chance.value:
            self.result = self._checked(self.result, self.chance.value)

    def _request_accuracies(self, sliding: bool) -> None:
        """Add the leaders' accuracy to `result`. That waits for chance, which has then found the copies."""
        if not self.result or self.ranked.running or self.others.running:
            self.accuracies.clear()
            return
        rankings = tuple(ranked.tilings for ranked in self.result.masks)
        if rankings != self._estimated_rankings:
            self.accuracies.clear()
            self._estimated_rankings = rankings
        if not (sliding or self.chance.running or self.chance.stopped):
            places = self.result.places
            self.accuracies.request(
                estimate_accuracies, self.result.masks, places, key=(rankings, places), subject=rankings
            )
        self.result = self._estimated(self.result, self.accuracies.value)
