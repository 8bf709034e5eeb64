"""Mark, change, import and find events."""

from collections.abc import Callable
from pathlib import Path

from PyQt6.QtWidgets import QFileDialog

from tileviz.engine.analysis.video.similar import find_similar
from tileviz.engine.dataset.model import Event, Problem
from tileviz.engine.io.datasets.opening import read_events
from tileviz.engine.io.video.timing import Timing, timecode
from tileviz.engine.project import edits
from tileviz.engine.project.document import Document
from tileviz.gui.labelling.classes import AskForClass, ClassChoice
from tileviz.gui.machinery.context import Context
from tileviz.gui.machinery.tasks import Job
from tileviz.gui.video.timeline import Timeline
from tileviz.gui.widgets.dialogs import choose, tell
from tileviz.gui.widgets.panels import ToolStrip


class EventEditor:
    """Its strip shows while an event or a proposal is selected."""

    def __init__(
        self, context: Context, timeline: Timeline, ask: AskForClass, seek: Callable[[int], None]
    ) -> None:
        self._context = context
        self._session = context.session
        self._timeline = timeline
        self._ask = ask
        self._seek = seek
        self.selected: Event | None = None
        self.proposals: tuple[Event, ...] = ()
        self._label: str | None = None
        self._sample_id = ""
        self.search: Job[list[Event]] = Job(context.runner, "Finding more like this")
        self.search.changed.connect(self._found)
        self.importing: Job[tuple[dict[str, tuple[Event, ...]], list[Problem]]] = Job(
            context.runner, "Importing events"
        )
        self.importing.changed.connect(self._imported)
        self._session.opened.connect(self.importing.clear)
        self._session.opened.connect(self._forget)
        self.choice = ClassChoice(
            "The class of this event, and of new ones.", self._session, ask, self._relabel
        )
        actions = context.actions
        self.strip = ToolStrip(
            [self.choice], "", [actions[n] for n in ("accept_event", "find_more", "delete")]
        )
        self.strip.done.clicked.connect(lambda: self._pick(None))
        timeline.picked.connect(self._pick)
        timeline.marked.connect(self._mark)
        actions.bind(
            mark_start=lambda: self._mark_end(start=True),
            mark_end=lambda: self._mark_end(start=False),
            next_event=self._next,
            accept_event=lambda: self._settle(accepted=True),
            delete=self._delete,
            find_more=self._find,
            import_events=lambda: choose(
                timeline,
                "Import events",
                QFileDialog.FileMode.ExistingFile,
                self._import,
                "Tables (*.csv *.tsv *.txt)",
            ),
        )

    def _forget(self) -> None:
        self.selected, self.proposals, self._timeline.draft = None, (), None
        self.search.clear()

    def show_document(self, document: Document, timing: Timing | None) -> None:
        actions, sample = self._context.actions, document.sample
        if sample.id != self._sample_id:
            self._sample_id = sample.id
            self._forget()
        self.proposals = tuple(
            p
            for p in self.proposals
            if p.label in document.colours
            and not any(e.first < p.end and p.first < e.end for e in sample.events)
        )
        if actions.tools.checkedAction() or self.selected not in (*sample.events, *self.proposals):
            self.selected = None
        if self._label not in document.colours:
            self._label = next((event.label for event in sample.events), None)
        proposed = self.selected in self.proposals
        actions["accept_event"].setEnabled(proposed)
        actions["next_event"].setEnabled(bool(sample.events))
        actions["find_more"].setEnabled(
            bool(self.selected and not proposed and self._context.analysis.vocabulary)
        )
        self.strip.setVisible(self.selected is not None)
        if self.selected and timing:
            actions["delete"].setEnabled(True)
            self.choice.show_class(self.selected.label)
            times = " to ".join(timecode(timing.time(frame)) for frame in self.selected[1:])
            waiting = f"Proposed: {times}. {len(self.proposals) - 1} more to review."
            self.strip.hint.setText(
                waiting if proposed else f"{times}. Drag its ends on the timeline to change it."
            )

    def _pick(self, event: Event | None) -> None:
        if event and (tool := self._context.actions.tools.checkedAction()):
            tool.setChecked(False)
        self.selected, self._label = event, event.label if event else self._label
        if event:
            self._seek(event.first)
        self._session.look()

    def _next(self) -> None:
        events = sorted(
            (*self._session.document.sample.events, *self.proposals), key=lambda event: event.first
        )
        self._pick(next((event for event in events if event.first > self._timeline.frame), events[0]))

    def _replace(self, name: str, old: Event | None, new: Event | None) -> None:
        sample = self._session.document.sample
        self.selected, self._label = new, new.label if new else self._label
        events = [event for event in (*sample.events, new) if event and (event != old or event == new)]
        self._session.attempt(name, edits.set_events, {sample.id: events})

    def _mark(self, old: Event | None, first: int, end: int) -> None:
        if label := old.label if old else self._label:
            self._replace("Move event" if old else "Mark event", old, Event(label, first, end))
        else:
            self._ask(lambda name: self._replace("Mark event", None, Event(name, first, end)))

    def _mark_end(self, start: bool) -> None:
        """By keys, even during playback: one where it starts, and one where it ends."""
        frame, draft = self._timeline.frame, self._timeline.draft
        self._timeline.draft = Event("", frame, frame + 1) if start else None
        self._timeline.update()
        if draft and not start:
            self._mark(None, min(draft.first, frame), max(draft.first, frame) + 1)

    def _relabel(self, label: str) -> None:
        if self.selected:
            self._replace("Change event's class", self.selected, self.selected._replace(label=label))

    def _delete(self) -> None:
        if self.selected in self.proposals:
            self._settle(accepted=False)
        elif self.selected:
            self._replace("Delete event", self.selected, None)

    def _settle(self, accepted: bool) -> None:
        """Accept or dismiss the selected proposal, and go on to the next."""
        proposal, self.proposals = self.selected, tuple(p for p in self.proposals if p != self.selected)
        if accepted:
            self._replace("Accept event", None, proposal)
        self._pick(next(iter(self.proposals), None))

    def _find(self) -> None:
        document, vocabulary = self._session.document, self._context.analysis.vocabulary
        if self.selected and vocabulary:
            self.search.clear()
            self.search.request(
                find_similar,
                document.sample,
                self.selected.label,
                vocabulary,
                document.ignored,
                self._context.analysis.scheduler,
            )

    def _found(self) -> None:
        found, error = self.search.value, self.search.error
        self.search.clear()
        if found:
            self.proposals = tuple(found)
            self._pick(found[0])
        elif error or found is not None:
            tell(self._timeline, error or "Nothing unmarked in this recording is like these events.")

    def _import(self, path: Path) -> None:
        self.importing.request(read_events, path, self._session.document.dataset)

    def _imported(self) -> None:
        found, error = self.importing.value, self.importing.error
        self.importing.clear()
        if found:
            self._session.attempt("Import events", edits.add_events, found[0])
            listed = "\n".join(f"{Path(path).name}: {cause}" for path, cause in found[1][:8])
            error = listed and f"The events were imported, but for {len(found[1]):,}:\n{listed}"
        if error:
            tell(self._timeline, error)
