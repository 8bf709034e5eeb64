"""The real window on scene15: its start, its results, and the gaps in its event loop while it is used."""

from common import data, header, probe, row, timed  # isort: skip

import os
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

from tileviz.engine.features.fitting import obtain_vocabulary
from tileviz.engine.project.file import save_project
from tileviz.engine.project.opening import open_document

BARE = "from PyQt6.QtWidgets import *; a = QApplication([]); w = QMainWindow(); w.show(); a.processEvents()"


def main() -> None:
    environment = os.environ | {"QT_QPA_PLATFORM": "xcb" if os.environ.get("DISPLAY") else "offscreen"}
    bare = min(
        timed(lambda: subprocess.run([sys.executable, "-c", BARE], env=environment, capture_output=True))[0]
        for _ in "abc"
    )
    with tempfile.TemporaryDirectory() as folder:
        os.environ["TILEVIZ_CACHE"] = folder
        with patch.dict(os.environ, NUMBA_CACHE_DIR=str(Path(folder, "loops"))):
            runs = {"Sample, first start, loops not compiled": probe("--demo", cold=True)}
        runs["Sample, first start"] = probe("--demo")
        runs["Sample, again"] = probe("--demo")
        runs["`scene15`, empty cache"] = used = probe(data("scene15"), "--use", "--visit")
        document, project = open_document(data("scene15")), Path(folder, "scenes.tileviz")
        vocabulary = obtain_vocabulary(document.dataset.samples, document.features)
        save_project(replace(document, vocabulary=vocabulary), project)
        runs["`scene15` project, reopened"] = probe(project)
        decomposed = probe("--demo", "--decompose")["seconds"]
        played = probe("--demo", "--play", data("video/clips/bottle-detection.mp4"))
    stages = ("window", "listed", "first ranking", "full ranking", "chance")
    header(
        f"Seconds to (a bare Qt window: {bare:.2f})", *map(str.capitalize, stages), "Window ÷ bare", "Peak MB"
    )
    for name, run in runs.items():
        row(
            name,
            *(f"{run['seconds'][stage]:.1f}" for stage in stages),
            f"{run['seconds']['window'] / bare:.1f}",
            f"{run['megabytes']:.0f}",
        )
    first, final = decomposed["first heatmap"], decomposed["final heatmap"]
    print(f"\nThe sample's first heatmap takes {first:.1f} s, and its last {final / first:.1f} times that.\n")
    header("The event loop, while", "99% of gaps, ms", "Longest, ms")
    for name, gaps in (used["gaps"] | {"playing": played["gaps"]["playing"]}).items():
        row(name, *(f"{1000 * gap:.0f}" for gap in gaps))


if __name__ == "__main__":
    main()
