"""Tilings: which ways of dividing the frame tell the classes apart best."""

from dataclasses import replace
from functools import partial

from tileviz.engine.data.model import LabelSource, Sample
from tileviz.engine.errors import UserError
from tileviz.engine.progress import Progress
from tileviz.engine.project.document import Document
from tileviz.engine.project.edits import toggle_star
from tileviz.engine.tiling.families import Tiling, parse_mask
from tileviz.engine.tiling.listing import list_tilings
from tileviz.engine.tiling.mask import Mask
from tileviz.engine.tiling.ranking import SortedTilings
from tileviz.engine.workflows.overview import aspect_warning
from tileviz.engine.workflows.rank import Ranked, classes_to_compare, rank_tilings
from tileviz.gui.canvas.stage import Scene
from tileviz.gui.memo import Memo
from tileviz.gui.tasks import Job
from tileviz.gui.tilings.controls import TilingControls
from tileviz.gui.tilings.gallery import Gallery
from tileviz.gui.tilings.painting import paint_tiling
from tileviz.gui.tilings.underlay import Underlay, make_underlays
from tileviz.gui.workspace import Context, Workspace

_TINT = 0.55  # A tiling covers the whole picture, so it is lighter than a heatmap at the same opacity.


def _list(mask: Mask, progress: Progress) -> SortedTilings:
    return SortedTilings.unscored(list_tilings(mask, progress=progress))


def _obstacle(samples: tuple[Sample, ...], source: LabelSource) -> str | None:
    """Why these samples cannot be ranked, if they cannot."""
    try:
        classes_to_compare(samples, source)
    except UserError as error:
        return str(error)
    return None


class TilingsWorkspace(Workspace):
    title = "Tilings"
    actions = ("star",)
    controls: TilingControls
    shelf: Gallery

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.controls, self.shelf = (
            TilingControls(context.session, context.actions["star"]),
            Gallery(context.session),
        )
        self.listed: Job[SortedTilings] = Job(context.runner, "Listing tilings")
        self.ranked: Job[Ranked] = self.job("Ranking tilings")
        self.underlays: Job[dict[str, Underlay]] = self.job("Averaging pictures")
        self._obstacle, self._warning = Memo(_obstacle), Memo(aspect_warning)
        context.actions.bind(star=lambda: context.session.attempt("Star", toggle_star, self.tiling))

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
        self.shelf.show_tilings(ranked.tilings if ranked else listed, lam, document)
        count = (
            f", {len(listed.listing):,} tilings"
            if listed
            else ", too many tilings to list" * bool(self.listed.error)
        )
        self.controls.show_document(
            document, ranked.default_lambda if ranked else None, f"{len(mask)} tiles{count}"
        )

        warning = self._warning(analysis.samples, source)
        self.controls.warning.setText(f"⚠ {warning}" if warning else "")
        self.controls.warning.setVisible(bool(warning))
        star = self.context.actions["star"]
        star.setEnabled(self.tiling is not None)
        star.setChecked(self.tiling in document.starred)

        shown = self.shelf.selected.membership if self.shelf.selected else tuple(range(len(mask)))
        # Tints would falsify a colour scale beneath them.
        tint = _TINT * document.view.opacity * (document.view.underlay in ("picture", "mean"))
        scene = Scene("", [partial(paint_tiling, mask, shown, tint)])
        if self.listed.error:
            caption = f"{self.listed.error} Choose a smaller mask to browse and rank its tilings."
        elif obstacle:
            caption = f"These tilings are not ranked. {obstacle}"
            scene = replace(scene, remedy=self.context.actions["label"])
        elif not ranked:
            caption = self.ranked.error or self.waiting(
                "This is the mask. Its tilings will be ranked in a moment…"
            )
        else:
            caption = self._caption(ranked, lam)
        return self._with_underlay(replace(scene, caption=caption), document, offer=bool(obstacle))

    @property
    def tiling(self) -> Tiling | None:
        entry = self.shelf.selected
        return Tiling(entry.mask.name, entry.membership) if entry else None

    def _with_underlay(self, scene: Scene, document: Document, offer: bool) -> Scene:
        analysis, view = self.context.analysis, document.view
        if analysis.encoded.value and (offer or view.underlay != "picture"):
            only = view.only_class if view.only_class in document.colours else None
            self.underlays.request(
                make_underlays, analysis.encoded.value, analysis.samples, only, subject=(only,)
            )
        else:
            self.underlays.clear()
        self.shelf.underlays.show_underlays(self.underlays.value or {}, view.underlay)
        self.shelf.underlays.setVisible(offer)
        if underlay := (self.underlays.value or {}).get(view.underlay):
            caption = f"{underlay.description} {scene.caption}"
            return replace(scene, caption=caption, picture=underlay.picture, legend=underlay.legend)
        return replace(scene, caption=self.underlays.error or scene.caption)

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
