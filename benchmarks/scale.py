"""Ten times scene15 beside scene15 itself, each with an empty cache. Then a COCO file of 100,000 images."""

from common import data, header, probe, row, timed  # isort: skip

import io
import json
import tempfile
from pathlib import Path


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
    header(
        "Images",
        "Listed, s",
        "Full ranking, s",
        "Chance, s",
        "Peak MB",
        "Scrolling: 99% of gaps, longest, ms",
    )
    with tempfile.TemporaryDirectory() as folder:
        runs = []
        for copies in (1, 10):
            for scene in data("scene15").iterdir():  # Each link is another path, so it is extracted anew.
                for copy in range(copies):
                    link = Path(folder, str(copies), scene.name, str(copy))
                    link.parent.mkdir(parents=True, exist_ok=True)
                    link.symlink_to(scene)
            run = probe(Path(folder, str(copies)), "--use", cold=True)
            runs.append(
                [*(run["seconds"][stage] for stage in ("listed", "full ranking", "chance")), run["megabytes"]]
            )
            gaps = ", ".join(f"{1000 * gap:.0f}" for gap in run["gaps"]["scrolling thumbnails"])
            row(f"{4485 * copies:,}", *(f"{value:.0f}" for value in runs[-1]), gaps)
        row("Ratio", *(f"{large / small:.1f}" for small, large in zip(*runs, strict=True)), "")
        write_coco(Path(folder, "coco"), 100_000)
        run = probe(Path(folder, "coco"), "--listed", cold=True)
        bare = timed(lambda: bare_reading(Path(folder, "coco")))[0]
        seconds, pause = run["seconds"]["listed"], run["gaps"]["extracting and ranking"][1]
        print(
            f"\nCOCO: listed in {seconds:.0f} s, {seconds / bare:.1f}× json.loads and Image.open, "
            f"in {run['megabytes']:.0f} MB, with a longest pause of {pause:.2f} s."
        )


if __name__ == "__main__":
    main()
