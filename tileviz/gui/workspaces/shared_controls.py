"""Controls that several workspaces have: the labels and the opacity."""

from typing import Any

from tileviz.engine.dataset.model import LabelSource
from tileviz.engine.project.document import Document
from tileviz.gui.machinery.session import Session
from tileviz.gui.widgets.controls import Choice, Slider
from tileviz.gui.widgets.panels import Row


class SourceSwitch(Row):
    """This chooses between picture labels and box labels, and shows only where there are both."""

    def __init__(self, session: Session, part: str, **resets: Any) -> None:
        """Edit the document's `part`. `resets` are its settings that mean nothing under the other labels."""
        choice = Choice("Labels", "Whether the classes are those of whole pictures or of places in them.")
        super().__init__("Learn from", choice)
        self.choice = choice
        self.choice.chosen.connect(lambda labels: session.adjust("Labels", part, labels=labels, **resets))

    def show_value(self, document: Document, source: LabelSource) -> None:
        places = "Outlines" if document.dataset.places_noun == "outlines" else "Box labels"
        self.choice.show_value(source, {"pictures": "Picture labels", "boxes": places})
        self.setVisible(all(document.dataset.counts.values()))


def opacity_slider(session: Session) -> Slider:
    slider = Slider("Opacity", "How strongly the overlay covers the picture.", 0, 1, 0.01, "{:.0%}".format)
    slider.moved.connect(lambda opacity: session.look(opacity=opacity))
    return slider
