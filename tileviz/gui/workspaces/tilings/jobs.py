"""The chain of jobs behind the Tilings workspace."""

from collections.abc import Sequence
from itertools import islice

from tileviz.engine.analysis.tilings import explain
from tileviz.engine.analysis.tilings.cached import cached_ranking, with_chance
from tileviz.engine.analysis.tilings.scoring import Comparison, RankedMask, listing_or_none
from tileviz.engine.dataset.classes import classes_to_compare
from tileviz.engine.dataset.model import LabelSource, Sample
from tileviz.engine.errors import UserError
from tileviz.engine.progress import Progress
from tileviz.engine.project.document import Document
from tileviz.engine.tiling.counting import Count, quick_count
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
    """Empty if there are too many."""
    listing = listing_or_none(mask, progress)
    return [SortedTilings.unscored(listing)] if listing else []


def _rank_others(question: Comparison, masks: tuple[str, ...], progress: Progress) -> list[RankedMask]:
    return [
        cached_ranking(
            question,
            mask,
            listing_or_none(mask, progress),
            None,
            progress.step(f"Ranking {mask.title}", 0, 1),
        )
        for mask in map(parse_mask, masks)
    ]


def _narrow(
    parts: list[SortedTilings],
    regions: int | None,
    equal: bool,
    together: tuple[int, ...],
    progress: Progress,
) -> list[SortedTilings]:
    """Tile numbers belong to the first mask, so keeping tiles together leaves the others out."""
    return [part.only(regions, equal, together) for part in (parts[:1] if together else parts)]


def _obstacle(samples: Sequence[Sample], source: LabelSource) -> str | None:
    """Two samples that differ are enough, which spares the window a pass over a huge dataset."""
    first = set(samples[0].classes(source)) if samples else None
    different = islice((sample for sample in samples if set(sample.classes(source)) != first), 1)
    try:
        classes_to_compare([*samples[:1], *different], source)
    except UserError as error:
        return str(error)
    return None


def entry_of(ranking: Ranking, results: list[RankedMask], tiling: Tiling) -> Entry | None:
    """A tiling's entry. One that a search never met has a fitness but no rank."""
    found = ranking.find(tiling.membership, tiling.mask)
    searched = (r for r in results if r.mask.name == tiling.mask and not r.tilings.listing.complete)
    return found or next((result.unranked(tiling.membership, ranking.lam) for result in searched), None)


def _select(ranking: Ranking, results: list[RankedMask], tiling: Tiling | None) -> Entry | None:
    """That tiling, or failing that the best, if there is a best."""
    return (tiling and entry_of(ranking, results, tiling)) or (ranking[0] if results else None)


class TilingJobs:
    def __init__(self, workspace: Workspace) -> None:
        self._analysis, runner = workspace.context.analysis, workspace.context.runner
        self.count: Job[Count] = Job(runner)
        self.listed: Job[list[SortedTilings]] = Job(runner, "Listing tilings")
        self.ranked: Job[RankedMask] = workspace.job("Ranking tilings")
        self.chance: Job[RankedMask] = workspace.job("Measuring chance")
        self.others: Job[list[RankedMask]] = workspace.job("Ranking the other masks")
        self.narrowed: Job[list[SortedTilings]] = workspace.job("Filtering")
        self.distinct: Job[list[Entry]] = workspace.job("Folding near-duplicates")
        self.by_class: Job[list[explain.ClassBest]] = workspace.job("Ranking for each class")
        self.usual: Job[dict[tuple[int, int], float]] = workspace.job("Scoring the usual grids")
        self.stability: Job[dict[int, float]] = workspace.job("Resampling")
        self.story: Job[explain.RegionStory] = workspace.job("Finding patches")
        self._obstacle, self._question, self._select = Memo(_obstacle), Memo(Comparison), Memo(_select)
        self._ranking = Memo(lambda parts, lam: Ranking(parts[0], lam, parts[1:]))
        #: Why the data cannot be ranked, if it cannot.
        self.obstacle: str | None = None
        self.ranking: Ranking | None = None
        self.selected: Entry | None = None

    @property
    def results(self) -> list[RankedMask]:
        """The mask's own ranking, with its chance level once that is known, then those of the other masks."""
        return (
            [self.chance.value or self.ranked.value, *(self.others.value or ())] if self.ranked.value else []
        )

    @property
    def selected_result(self) -> RankedMask | None:
        return next(
            (result for result in self.results if self.selected and result.mask == self.selected.mask), None
        )

    def request(self, document: Document, drawing: bool, sliding: bool) -> None:
        """While the mask is being dragged, it is only counted."""
        self._request_rankings(document, drawing, sliding)
        view, ranked = document.view, self.ranked.value
        parts = [result.tilings for result in self.results] or self.listed.value
        together = tuple(tile for tile in view.together if parts and 0 <= tile < len(parts[0].listing.mask))
        filters = (view.regions, view.equal, together if len(together) > 1 else ())
        if parts and any(filters):
            self.narrowed.request(_narrow, parts, *filters, subject=(parts[0].listing.mask, parts[0].scored))
            parts = self.narrowed.value
        else:
            self.narrowed.clear()
        lam = ranked.price(document.tiling.lam) if ranked else 0
        self.ranking = self._ranking(parts, lam) if parts else None
        self.selected = self._select(self.ranking, self.results, view.tiling) if self.ranking else None
        self._request_views(document)

    def _request_rankings(self, document: Document, drawing: bool, sliding: bool) -> None:
        analysis, settings = self._analysis, document.tiling
        mask = parse_mask(settings.mask)
        source = document.dataset.source(settings.labels)
        encoded = analysis.words
        self.count.request(quick_count, mask, False, subject="count")
        if drawing:
            self.listed.clear()
        else:
            self.listed.request(_list, mask)
        looking = analysis.unlabelled and not analysis.busy_and_quiet.value
        self.obstacle = None if looking else self._obstacle(analysis.samples, source)
        if self.listed.value is None or not encoded or self.obstacle:
            for job in (self.ranked, self.chance, self.others):
                job.clear()
            return
        target = settings.target if settings.target in document.dataset.counts[source] else None
        question = self._question(encoded, analysis.samples, source, document.inputs.fitness, target)
        subject = (source, document.inputs.fitness, target, encoded.store)
        listing = self.listed.value[0].listing if self.listed.value else None
        # A search depends on λ, and starts again once the slider is let go.
        if not (sliding and self.ranked.value):
            self.ranked.request(
                cached_ranking,
                question,
                mask,
                listing,
                None if listing else settings.lam,
                subject=(mask, subject),
            )
        self.others.request(_rank_others, question, settings.others, subject=(settings.others, subject))
        if self.ranked.value and not self.ranked.running:
            self.chance.request(with_chance, self.ranked.value)
        else:
            self.chance.clear()

    def _request_views(self, document: Document) -> None:
        """Only for the page on show. What another page has already found stays while it is true."""
        page, ranked = document.view.gallery, None if self.ranked.running else self.ranked.value
        if not ranked:
            for job in (self.distinct, self.by_class, self.usual, self.stability, self.story):
                job.clear()
            return
        if page == "distinct" and self.ranking:
            self.distinct.request(distinct, self.ranking, _DISTINCT, subject=ranked)
        if page == "classes":
            self.by_class.request(explain.best_by_class, ranked, document.tiling.lam)
        if page == "sizes":
            self.usual.request(explain.usual_gains, ranked.question)
            self.stability.request(explain.stability, ranked)
        if page == "why" and self.selected and (result := self.selected_result):
            membership, name = self.selected.membership, ranked.question.target or document.view.only_class
            tile = membership.index(membership[document.view.tile % len(membership)])
            self.story.request(
                explain.explain_region,
                result,
                membership,
                tile,
                name,
                key=(result.scorer, membership, tile, name),
            )
        elif page == "why":
            self.story.clear()
