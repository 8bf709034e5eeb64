"""What every panel is given."""

from dataclasses import dataclass

from tileviz.gui.machinery.actions import Actions
from tileviz.gui.machinery.session import Session
from tileviz.gui.machinery.shared_jobs import SharedJobs
from tileviz.gui.machinery.tasks import Runner


@dataclass(frozen=True)
class Context:
    """What every panel is given."""

    session: Session
    runner: Runner
    analysis: SharedJobs
    actions: Actions
