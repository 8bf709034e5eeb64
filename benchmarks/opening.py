"""From a new process to results in the real window, each beside a baseline from the same run."""

import io
import json
import sys
import tempfile
from pathlib import Path

from common import data, probe, row, timed


def report(name: str, result: dict, goal: str, baseline: str, seconds: float) -> None:
    times = ", ".join(f"{stage} {value:.1f}" for stage, value in result["seconds"].items())
    gaps = " / ".join(f"{1000 * gap:.0f}" for gap in result["gaps"]["extracting and ranking"])
    ratio = f"{goal} at {result['seconds'][goal] / seconds:.2f}× {baseline} ({seconds:.1f} s)"
    row(name, times, ratio, f"{result['megabytes']:.0f}", gaps)


def bare_products(cache: Path) -> float:
    """The seconds that all cores need just to multiply the cached number of descriptors by 1,024 words."""
    import numpy as np

    from tileviz.engine.cache import read_entry
    from tileviz.engine.features.codes import Codes
    from tileviz.engine.progress import QUIET

    points = sum(len(Codes.from_bytes(read_entry(entry))) for entry in cache.glob("codes/*/*"))
    descriptors, words = np.ones((2048, 128), np.float32), np.ones((128, 1024), np.float32)
    seconds, _ = timed(lambda: list(QUIET.map("", lambda _: (descriptors @ words).shape, range(400))))
    return seconds * points / (400 * 2048)


def write_coco(root: Path, count: int) -> None:
    """Small JPEGs, with seven boxes and outlines each, as in COCO itself."""
    from PIL import Image

    picture = io.BytesIO()
    Image.effect_noise((64, 48), 40).save(picture, "JPEG")
    (root / "images").mkdir(parents=True)
    for number in range(count):
        (root / "images" / f"{number}.jpg").write_bytes(picture.getvalue())
    content = {
        "images": [{"id": n, "file_name": f"{n}.jpg", "width": 64, "height": 48} for n in range(count)],
        "categories": [{"id": n, "name": f"class {n}"} for n in range(80)],
        "annotations": [
            {
                "image_id": n // 7,
                "category_id": n % 80,
                "bbox": [n % 30, 4.5, 20, 20],
                "segmentation": [[1.5] * 12],
            }
            for n in range(7 * count)
        ],
    }
    (root / "boxes.json").write_text(json.dumps(content))


def bare_reading(root: Path) -> None:
    from PIL import Image

    for image in json.loads((root / "boxes.json").read_bytes())["images"]:
        Image.open(root / "images" / image["file_name"]).close()


def main() -> None:
    row("Case", "Seconds to", "Against a baseline", "Peak MB", "Event-loop gap, ms: 99% / longest")
    row(*["---"] * 5)
    with tempfile.TemporaryDirectory() as scratch:
        for name, target in (("sample", "--demo"), ("scene15", data("scene15"))):
            cache = Path(scratch, name)
            if name in sys.argv[1:] or not sys.argv[1:]:
                cold = probe(target, cache=cache)
                report(f"{name}, cold", cold, "full ranking", "the bare word products", bare_products(cache))
                report(
                    f"{name}, warm",
                    probe(target, cache=cache),
                    "full ranking",
                    "cold",
                    cold["seconds"]["full ranking"],
                )
        if "coco" in sys.argv[1:] or not sys.argv[1:]:
            root = Path(scratch, "coco")
            write_coco(root, 100_000)
            result = probe(root, "--listed", cold=True)
            report(
                "COCO, 100,000 images",
                result,
                "listed",
                "json.loads and Image.open",
                timed(lambda: bare_reading(root))[0],
            )


if __name__ == "__main__":
    main()
