"""Run the benchmarks, each in a process of its own, and print their tables as Markdown.

python benchmarks/run.py [NAME…]
"""

import subprocess
import sys
from pathlib import Path

#: Each benchmark's scripts, with their arguments.
BENCHMARKS = {
    **{name: [[name]] for name in ("hot_loops", "window", "video", "scale", "solvers", "search")},
    **{
        name: [[name]]
        for name in ("ranking", "evaluation", "kmeans", "actions", "fitness", "label_images", "applying")
    },
    "explain": [["explain"]],
    "fine": [["fine", step] for step in ("choose", "measure", "mosaic")],
    "objects": [["objects", step] for step in ("choose", "spared", "measure", "mosaic")],
    "verdicts": [["verdicts", step] for step in ("chance", "accuracy", "fitness")],
    "audit": [
        ["audit", step]
        for step in ("marks", "sources", "xray", "clean", "shuffled", "copies", "growth", "labels", "speed")
    ],
    "backbone": [["backbone", step] for step in ("speed", "quality", "window")],
    "painting": [["painting", "strokes"], ["painting", "suggestion"], ["painting", "speed"]],
    "learning": [["learning", "measure"]],
    "heatmaps": [["heatmaps", kind, step] for step in ("choose", "measure") for kind in ("sift", "dinov2")],
}


def main(names: list[str]) -> int:
    if not set(names) <= BENCHMARKS.keys():
        sys.exit(f"Choose from: {', '.join(BENCHMARKS)}.")
    failures = 0
    for name in names or BENCHMARKS:
        for script, *arguments in BENCHMARKS[name]:
            print(f"\n## {' '.join([script, *arguments])}\n", flush=True)
            failures += (
                subprocess.call([sys.executable, Path(__file__).with_name(f"{script}.py"), *arguments]) != 0
            )
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
