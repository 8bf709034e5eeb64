"""What every panel is given."""

from dataclasses import dataclass

from tileviz.gui.machinery.actions import Actions
from tileviz.gui.machinery.networks import Networks
from tileviz.gui.machinery.session import Session
from tileviz.gui.machinery.shared_jobs import SharedJobs
from tileviz.gui.machinery.tasks import Runner


@dataclass(frozen=True)
class Context:
    """The context holds the parts of the window that every panel needs."""

    session: Session
    runner: Runner
    shared: SharedJobs
    actions: Actions
    networks: Networks
