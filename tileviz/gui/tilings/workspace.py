"""Tilings: which ways of dividing the frame tell the classes apart best."""

from functools import partial

from tileviz.engine.data.model import LabelSource, Sample
from tileviz.engine.errors import UserError
from tileviz.engine.progress import Progress
from tileviz.engine.project.document import Document
from tileviz.engine.tiling.families import parse_mask
from tileviz.engine.tiling.listing import list_tilings
from tileviz.engine.tiling.mask import Mask
from tileviz.engine.tiling.ranking import SortedTilings
from tileviz.engine.workflows.rank import Ranked, classes_to_compare, rank_tilings
from tileviz.gui.canvas.stage import Scene
from tileviz.gui.tasks import Job
from tileviz.gui.tilings.controls import TilingControls
from tileviz.gui.tilings.gallery import Gallery
from tileviz.gui.tilings.painting import paint_tiling
from tileviz.gui.workspace import Context, Workspace

_TINT = 0.55  # A tiling covers the whole picture, so it is lighter than a heatmap at the same opacity.


def _list(mask: Mask, progress: Progress) -> SortedTilings:
    return SortedTilings.unscored(list_tilings(mask, progress=progress))


class TilingsWorkspace(Workspace):
    title = "Tilings"
    controls: TilingControls
    shelf: Gallery

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.controls, self.shelf = TilingControls(context.session), Gallery(context.session)
        self.listed: Job[SortedTilings] = Job(context.runner, "Listing tilings")
        self.ranked: Job[Ranked] = self.job("Ranking tilings")
        self._checked: tuple[object, str | None] = (None, None)

    def step(self, by: int) -> None:
        self.shelf.step(by)

    def refresh(self, document: Document) -> Scene:
        analysis, settings = self.context.analysis, document.tiling
        mask, source = parse_mask(settings.mask), document.dataset.source(settings.labels)
        self.listed.request(_list, mask)
        listed, encoded = self.listed.value, analysis.encoded.value
        obstacle = self._obstacle(analysis.samples, source)
        if listed and encoded and not obstacle:
            subject = (mask, source, settings.fitness, encoded.store)
            self.ranked.request(
                rank_tilings,
                encoded,
                analysis.samples,
                source,
                listed.listing,
                settings.fitness,
                subject=subject,
            )
        else:
            self.ranked.clear()
        ranked = self.ranked.value
        lam = (ranked.default_lambda if settings.lam is None else settings.lam) if ranked else 0
        self.shelf.show_tilings(ranked.tilings if ranked else listed, lam, document.view)
        count = (
            f", {len(listed.listing):,} tilings"
            if listed
            else ", too many tilings to list" * bool(self.listed.error)
        )
        self.controls.show_document(
            document, ranked.default_lambda if ranked else None, f"{len(mask)} tiles{count}"
        )

        shown = self.shelf.selected.membership if self.shelf.selected else tuple(range(len(mask)))
        overlay = partial(paint_tiling, mask, shown, _TINT * document.view.opacity)
        if self.listed.error:
            return Scene(
                f"{self.listed.error} Choose a smaller mask to browse and rank its tilings.", [overlay]
            )
        if obstacle:
            return Scene(
                f"These tilings are not ranked. {obstacle}", [overlay], self.context.actions["open_folder"]
            )
        if not ranked:
            return Scene(
                self.ranked.error
                or self.waiting("This is the mask. Its tilings will be ranked in a moment…"),
                [overlay],
            )
        return Scene(self._caption(ranked, lam), [overlay])

    def _obstacle(self, samples: tuple[Sample, ...], source: LabelSource) -> str | None:
        """Why these samples cannot be ranked, if they cannot."""
        if self._checked[0] != (samples, source):
            try:
                classes_to_compare(samples, source)
                self._checked = (samples, source), None
            except UserError as error:
                self._checked = (samples, source), str(error)
        return self._checked[1]

    def _caption(self, ranked: Ranked, lam: float) -> str:
        if not self.shelf.ranking:
            return "No tiling of this mask passes the filters below. Choose “Any size”, or untick “Equal”."
        text = str(ranked.gain(lam))
        if ranked.provisional:
            return (
                f"Provisional, from {ranked.samples:,} of {len(self.context.analysis.samples):,} pictures. "
                f"{text}"
            )
        if self.ranked.standing_in:
            return "Updating the ranking…"
        return f"{text} Checking that against chance…" if self.ranked.running else text
