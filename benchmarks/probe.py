"""Open the real window in this process, wait for its results, and print their times as JSON.

    python benchmarks/probe.py PATH|--demo [--listed]

`--listed` stops as soon as the dataset is on show. The other benchmarks run this in a new process.
"""

import json
import os
import resource
import sys
import time
from itertools import pairwise
from pathlib import Path

import common  # noqa: F401

STARTED = time.time()
os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ.setdefault("QT_LOGGING_RULES", "default.warning=false")


def main() -> None:
    from PyQt6.QtCore import QTimer
    from PyQt6.QtWidgets import QApplication

    from tileviz.gui.app import prepare
    from tileviz.gui.window import MainWindow

    application = QApplication([])
    prepare(application)
    window = MainWindow()
    window.show()
    if sys.argv[1] == "--demo":
        window.files.open_demo()
    else:
        window.files.open_path(Path(sys.argv[1]))
    reached: dict[str, float] = {}
    ticks: list[float] = []

    def tick() -> None:
        ticks.append(time.time())
        ranked = window.tilings.jobs.ranked
        states = {
            "window": True,
            "listed": window.session.is_open,
            "first ranking": ranked.value is not None,
            "full ranking": ranked.value is not None and not ranked.value.question.encoded.provisional,
            "chance": bool((chance := window.tilings.jobs.chance.value) and chance.shuffled),
        }
        for name in filter(states.get, states):
            reached.setdefault(name, ticks[-1] - STARTED)
        if not window.runner.busy or ("--listed" in sys.argv and window.analysis.picture.value):
            application.exit()

    timer = QTimer()
    timer.timeout.connect(tick)
    timer.start(5)
    application.exec()
    window.close()
    gaps = sorted(later - earlier for earlier, later in pairwise(ticks))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3
    print(
        json.dumps(
            {"seconds": reached, "gap99": gaps[len(gaps) * 99 // 100], "gap": gaps[-1], "megabytes": peak}
        )
    )


if __name__ == "__main__":
    main()
