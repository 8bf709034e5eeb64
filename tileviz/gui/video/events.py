"""Mark, change, import and find events."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from PyQt6.QtWidgets import QFileDialog

from tileviz.engine.analysis.video.similar import find_similar
from tileviz.engine.dataset.model import Event, Problem
from tileviz.engine.io.datasets.opening import read_events
from tileviz.engine.io.video.timing import Timing, timecode
from tileviz.engine.project import edits
from tileviz.engine.project.document import Document
from tileviz.gui.labelling.classes import AskForClass, ClassChoice
from tileviz.gui.machinery.actions import Command
from tileviz.gui.machinery.context import Context
from tileviz.gui.machinery.menus import Section
from tileviz.gui.machinery.tasks import Job
from tileviz.gui.video.timeline import Timeline
from tileviz.gui.widgets.dialogs import choose, tell
from tileviz.gui.widgets.panels import ToolStrip

_PROBLEMS_LISTED = 8
#: An import gives each sample's events, and the rows that were not understood.
_Imported = tuple[dict[str, tuple[Event, ...]], list[Problem]]


def _overlap(one: Event, other: Event) -> bool:
    return one.first < other.end and other.first < one.end


class EventEditor:
    """This edits a video's events. Its strip shows while an event or a proposal is selected."""

    def __init__(
        self, context: Context, timeline: Timeline, ask_for_class: AskForClass, seek: Callable[[int], None]
    ) -> None:
        self._context = context
        self._session = context.session
        self._timeline = timeline
        self._ask_for_class = ask_for_class
        self._seek = seek
        self.selected: Event | None = None
        self.proposals: tuple[Event, ...] = ()
        self._label: str | None = None
        self._sample_id = ""

        self.search: Job[list[Event]] = Job(context.runner, "Finding more like this")
        self.search.changed.connect(self._found)
        self.importing: Job[_Imported] = Job(context.runner, "Importing events")
        self.importing.changed.connect(self._imported)
        self._session.opened.connect(self.importing.clear)
        self._session.opened.connect(self._forget)
        timeline.picked.connect(self._pick)
        timeline.marked.connect(self._mark)

        self._declare_actions()
        tip = "The class of this event, and of new ones."
        self.choice = ClassChoice(tip, self._session, ask_for_class, self._relabel)
        buttons = [context.actions[name] for name in ("accept_event", "find_more", "delete")]
        self.strip = ToolStrip([self.choice], "", buttons)
        self.strip.done.clicked.connect(lambda: self._pick(None))

    def _declare_actions(self) -> None:
        shared = self._context.shared

        def has_video() -> bool:
            return shared.timing.value is not None

        def has_events() -> bool:
            return has_video() and bool(self._session.document.sample.events)

        def can_search() -> bool:
            return (
                self.selected is not None and not self._proposal_selected() and shared.vocabulary is not None
            )

        self._context.actions.declare(
            Section.EVENTS,
            Command(
                "mark_start", "&Start an event here", self._start_here, keys=("I", "["), enabled=has_video
            ),
            Command("mark_end", "&End the event here", self._end_here, keys=("O", "]"), enabled=has_video),
            Command("next_event", "Select the next e&vent", self._next, keys=("J",), enabled=has_events),
            Command(
                "find_more",
                "&Find more like this",
                self._find,
                keys=("Ctrl+F",),
                icon="magnify",
                enabled=can_search,
            ),
            Command(
                "accept_event",
                "&Accept the proposed event",
                lambda: self._settle(accepted=True),
                keys=("A",),
                icon="check",
                short="Accept",
                enabled=self._proposal_selected,
            ),
            Command("import_events", "&Import events…", self._ask_for_table, enabled=has_video),
        )
        self._context.actions.share(
            "delete", self._delete, when=lambda: has_video() and self.selected is not None
        )

    def _proposal_selected(self) -> bool:
        return self.selected in self.proposals

    def _forget(self) -> None:
        self.selected = None
        self.proposals = ()
        self._timeline.draft = None
        self.search.clear()

    def show_document(self, document: Document, timing: Timing | None) -> None:
        self._follow(document)
        self.strip.setVisible(self.selected is not None)
        if not self.selected or not timing:
            return
        self.choice.show_class(self.selected.label)
        start = timecode(timing.time(self.selected.first))
        end = timecode(timing.time(self.selected.end))
        if self._proposal_selected():
            self.strip.hint.show_text(f"{start} to {end}? ({len(self.proposals)} to review)")
        else:
            self.strip.hint.show_text(f"{start} to {end}. Drag its ends.")

    def _follow(self, document: Document) -> None:
        """Drop the proposals, the selection and the class that the document no longer allows."""
        sample = document.sample
        if sample.id != self._sample_id:
            self._sample_id = sample.id
            self._forget()

        def still_open(proposal: Event) -> bool:
            marked = any(_overlap(proposal, event) for event in sample.events)
            return proposal.label in document.colours and not marked

        self.proposals = tuple(filter(still_open, self.proposals))
        if self._context.actions.tool or self.selected not in (*sample.events, *self.proposals):
            self.selected = None
        if self._label not in document.colours:
            self._label = next((event.label for event in sample.events), None)

    def _select(self, event: Event | None) -> None:
        self.selected = event
        if event:
            self._label = event.label

    def _pick(self, event: Event | None) -> None:
        self._select(event)
        if event:
            self._context.actions.put_tool_away()
            self._seek(event.first)
        self._session.redraw()

    def _next(self) -> None:
        """Pick the first event or proposal after the frame on show, or else go round to the first."""
        events = [*self._session.document.sample.events, *self.proposals]
        later = [event for event in events if event.first > self._timeline.frame]
        self._pick(min(later or events, key=lambda event: event.first))

    def _replace(self, edit_name: str, old: Event | None, new: Event | None) -> None:
        """Put `new` in the place of `old`, and select it. Either may be None, to add or to delete."""
        sample = self._session.document.sample
        events = list(sample.events)
        if old != new:
            events = [event for event in events if event != old]
        if new:
            events.append(new)
        self._select(new)
        self._session.attempt(edit_name, edits.set_events, {sample.id: events})

    def _mark(self, old: Event | None, first: int, end: int) -> None:
        def add(label: str) -> None:
            self._replace("Mark event", None, Event(label, first, end))

        if old:
            self._replace("Move event", old, Event(old.label, first, end))
        elif self._label:
            add(self._label)
        else:
            self._ask_for_class(add)

    def _start_here(self) -> None:
        frame = self._timeline.frame
        self._timeline.draft = Event("", frame, frame + 1)
        self._timeline.update()

    def _end_here(self) -> None:
        draft = self._timeline.draft
        self._timeline.draft = None
        self._timeline.update()
        if draft:
            first, last = sorted((draft.first, self._timeline.frame))
            self._mark(None, first, last + 1)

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
        proposal = self.selected
        self.proposals = tuple(other for other in self.proposals if other != proposal)
        if accepted:
            self._replace("Accept event", None, proposal)
        self._pick(next(iter(self.proposals), None))

    def _find(self) -> None:
        """Search this recording for more events of the selected one's class."""
        document = self._session.document
        vocabulary = self._context.shared.vocabulary
        if self.selected and vocabulary:
            self.search.clear()
            inputs = replace(
                document.inputs, features=vocabulary.settings, scheduler=self._context.shared.scheduler
            )
            self.search.request(find_similar, inputs, document.sample, self.selected.label, vocabulary)

    def _found(self) -> None:
        found = self.search.value
        error = self.search.error
        self.search.clear()
        if found:
            self.proposals = tuple(found)
            self._pick(found[0])
        elif error or found is not None:
            tell(
                self._timeline,
                error or "Nothing unmarked in this recording is like these events.",
                warning=bool(error),
            )

    def _ask_for_table(self) -> None:
        tables = "Tables (*.csv *.tsv *.txt)"
        choose(self._timeline, "Import events", QFileDialog.FileMode.ExistingFile, self._import, tables)

    def _import(self, path: Path) -> None:
        self.importing.request(read_events, path, self._session.document.dataset)

    def _imported(self) -> None:
        found = self.importing.value
        error = self.importing.error
        self.importing.clear()
        if found:
            events, problems = found
            self._session.attempt("Import events", edits.add_events, events)
            if problems:
                listed = "\n".join(
                    f"{Path(path).name}: {cause}" for path, cause in problems[:_PROBLEMS_LISTED]
                )
                tell(self._timeline, f"The events were imported, but for {len(problems):,}:\n{listed}")
        elif error:
            tell(self._timeline, error)
