"""Open the real window in this process, use it, and print what was measured as JSON.

The other benchmarks run this in a new process. It uses the display if there is one.
"""

import common  # noqa: F401  # isort: skip

import argparse
import json
import os
import resource
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from tileviz.cli.warm_up import start_warming_up

STARTED = time.perf_counter()
start_warming_up()
os.environ.setdefault("QT_QPA_PLATFORM", "xcb" if os.environ.get("DISPLAY") else "offscreen")
os.environ.setdefault("QT_LOGGING_RULES", "default.warning=false")

from PyQt6.QtCore import QEventLoop, Qt, QTimer  # noqa: E402
from PyQt6.QtWidgets import QApplication  # noqa: E402

from tileviz.engine.settings import DEFAULT_MODEL  # noqa: E402
from tileviz.gui.app import prepare  # noqa: E402
from tileviz.gui.frame.preferences import preferences_file  # noqa: E402
from tileviz.gui.frame.window import MainWindow  # noqa: E402
from tileviz.gui.machinery.networks import ANSWER, DECLINED  # noqa: E402

#: The table of a large dataset takes many minutes to fill, so it is watched for only this long.
_TABLE_SECONDS = 10


class Probe:
    def __init__(self) -> None:
        self.window = MainWindow()
        self.window.show()
        self.found: dict[str, dict] = {"seconds": {}, "gaps": {}}

    def run(self, name: str, step: Callable[[int], object]) -> None:
        """Call `step` every 5 ms until it returns true. Notes the 99th percentile and the longest gap."""
        ticks, loop, timer = [time.perf_counter()], QEventLoop(), QTimer()

        def tick() -> None:
            ticks.append(time.perf_counter())
            if step(len(ticks)):
                loop.quit()

        timer.setTimerType(Qt.TimerType.PreciseTimer)
        timer.timeout.connect(tick)
        timer.start(5)
        loop.exec()
        timer.stop()
        gaps = sorted(map(float.__sub__, ticks[1:], ticks))
        self.found["gaps"][name] = gaps[len(gaps) * 99 // 100], gaps[-1]

    def settle(self) -> None:
        self.run("learning the classes", lambda _: not self.window.runner.busy)

    def open(self, path: Path | None, listed: bool) -> None:
        window = self.window

        def step(_: int) -> bool:
            ranked, chance = window.tilings.jobs.ranked.value, window.tilings.jobs.chance.value
            activity = window.shared.activity.value
            states = {
                "window": True,
                "listed": window.session.is_open,
                "activity": activity,
                "all activity": activity and activity.known.all(),
                "first ranking": ranked,
                "full ranking": ranked and not ranked.comparison.encoded.provisional,
                "chance": chance and chance.shuffled,
            }
            for name in filter(states.get, states):
                self.found["seconds"].setdefault(name, time.perf_counter() - STARTED)
            return not window.runner.busy or bool(listed and window.shared.picture.value)

        window.files.open_path(path) if path else window.files.open_demo()
        self.run("extracting and ranking", step)

    def heatmaps(self, path: Path) -> None:
        """Open photographs in Decompose, and wait for DINOv2's first heatmap and for its last."""
        window = self.window
        window.session.opened.connect(lambda: window.session.look(workspace="decompose"))

        def step(_: int) -> bool:
            heatmap = window.decompose.heatmap
            by_network = heatmap and heatmap.model.store.vocabulary.kind.network
            finished = by_network and not window.runner.busy
            states = {
                "listed": window.session.is_open,
                "first heatmap": by_network,
                "final heatmap": finished,
            }
            for name in filter(states.get, states):
                self.found["seconds"].setdefault(name, time.perf_counter() - STARTED)
            return bool(finished)

        window.files.open_path(path)
        self.run("extracting and learning", step)

    def decompose(self) -> None:
        """Go to Decompose, and note the seconds from then to its first heatmap and to its last."""
        window = self.window
        start = time.perf_counter()

        def step(_: int) -> bool:
            if window.decompose.heatmap:
                self.found["seconds"].setdefault("first heatmap", time.perf_counter() - start)
            return bool(window.decompose.heatmap and not window.runner.busy)

        window.session.look(workspace="decompose")
        self.run("decomposing", step)
        self.found["seconds"]["final heatmap"] = time.perf_counter() - start

    def play(self, video: Path, scale: str) -> None:
        """For 10 seconds, with the heatmaps of the open dataset's classes, by fine or coarse evidence."""
        session = self.window.session
        session.adjust("Evidence", "heatmap", recipe=replace(session.document.heatmap.recipe, scale=scale))
        session.look(workspace="decompose")
        self.window.files.add(video)
        self.settle()
        player, shown, analysed = self.window.video.player, set(), set()
        player.advanced.connect(lambda: shown.add(player.frame.picture.frame))
        player.advanced.connect(lambda: player.analysed and analysed.add(player.analysed.frame))
        self.window.commands["play"].trigger()
        self.run("starting", lambda _: shown)
        start = time.perf_counter()
        self.run("playing", lambda _: time.perf_counter() > start + 10)
        self.found["playback"] = {"frames": len(shown) / 10, "heatmaps": len(analysed) / 10}

    def use(self) -> None:
        """Scroll the thumbnails and the whole ranking, then drag λ and γ."""
        window = self.window
        window.session.look_in("tilings", gallery="all")
        for name, view in (
            ("scrolling thumbnails", window.thumbnails),
            ("scrolling tilings", window.tilings.bottom_panel.cards),
        ):
            bar = view.verticalScrollBar()
            self.run(
                name, lambda tick, bar=bar: tick % 3 == 0 and (bar.setValue(bar.value() + 1) or tick > 600)
            )
        for name, workspace, slider in (
            ("λ", "tilings", window.tilings.controls.lam),
            ("γ", "decompose", window.decompose.controls.gamma),
        ):
            window.session.look(workspace=workspace)
            self.settle()
            groove = slider.groove
            groove.setSliderDown(True)
            self.run(
                f"dragging {name}", lambda tick, groove=groove: groove.setValue(tick // 4 % 40) or tick > 600
            )
            groove.setSliderDown(False)

    def visit(self) -> None:
        """Wait for the table of areas, the audit, and one split of Evaluate."""
        window = self.window
        session = window.session
        session.look_in("decompose", bottom_panel="table")
        enough = time.perf_counter() + _TABLE_SECONDS
        self.run("measuring", lambda _: time.perf_counter() > enough)
        session.look(workspace="audit")
        self.run("auditing", lambda _: not window.runner.busy)
        session.look(workspace="evaluate")
        session.adjust("Splits", "evaluation", splits=1, per_class=100)
        window.commands["evaluate"].trigger()
        self.run("evaluating", lambda _: not window.runner.busy)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("path", nargs="?", type=Path)
    parser.add_argument("--demo", action="store_true")
    parser.add_argument("--listed", action="store_true", help="stop as soon as the dataset is on show")
    parser.add_argument("--heatmaps", action="store_true", help="wait for DINOv2's heatmaps, not a ranking")
    parser.add_argument("--use", action="store_true", help="then scroll and drag")
    parser.add_argument("--visit", action="store_true", help="then measure, audit and evaluate")
    parser.add_argument("--play", type=Path, help="then play this video with heatmaps")
    parser.add_argument("--scale", default="coarse", help="the evidence of those heatmaps")
    parser.add_argument("--decompose", action="store_true", help="then wait for Decompose's heatmaps")
    options = parser.parse_args()
    application = QApplication([])
    prepare(application)
    preferences_file().setValue(ANSWER, DEFAULT_MODEL if options.heatmaps else DECLINED)
    probe = Probe()
    if options.heatmaps:
        probe.heatmaps(options.path)
    else:
        probe.open(options.path, options.listed)
    if options.decompose:
        probe.decompose()
    if options.use:
        probe.use()
    if options.visit:
        probe.visit()
    if options.play:
        probe.play(options.play, options.scale)
    probe.window.video.player.stop()
    probe.window.runner.close()
    print(json.dumps(probe.found | {"megabytes": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3}))


if __name__ == "__main__":
    main()
