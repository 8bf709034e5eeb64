"""Small generated data whose right answers are known."""

import json

import av
import numpy as np
from PIL import Image

SIDE = 128


def texture(name, random):
    y, x = np.mgrid[:SIDE, :SIDE] + random.integers(0, 8)
    wave = {
        "rows": np.sin(y),
        "columns": np.sin(x),
        "slant": np.sin(0.7 * (x + y)),
        "checks": np.sin(x / 1.5) * np.sin(y / 1.5),
    }
    return (128 + 90 * wave[name] + random.normal(0, 8, x.shape)).clip(0, 255).astype(np.uint8)


def save(path, pixels=None, size=(40, 30), **options):
    """Without `pixels`, noise that differs from path to path."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if pixels is None:
        random = np.random.default_rng(list("/".join(path.parts[-3:]).encode()))
        pixels = random.integers(0, 255, (*size[::-1], 3), np.uint8)
    Image.fromarray(pixels).save(path, **options)
    return path


def write_scenes(root, count=8):
    """Two classes with the same two textures, one above the other, in opposite order."""
    random = np.random.default_rng(0)
    for name, (top, bottom) in {"day": ("rows", "columns"), "night": ("columns", "rows")}.items():
        for number in range(count):
            pixels = np.vstack([texture(top, random)[: SIDE // 2], texture(bottom, random)[SIDE // 2 :]])
            save(root / name / f"{number}.png", pixels)
    return root


def write_objects(root, count=9, annotated=True):
    """Returns the boxes: a patch of "slant" on each picture's left half, and of "checks" on its right."""
    random = np.random.default_rng(1)
    boxes = {}
    for number in range(count):
        pixels, name = texture("rows", random), f"{number}.png"
        boxes[name] = {}
        for label, left in (("slant", 0), ("checks", 64)):
            x, y = left + 8 * int(random.integers(0, 3)), 8 * int(random.integers(0, 10))
            pixels[y : y + 48, x : x + 48] = texture(label, random)[:48, :48]
            boxes[name][label] = (x, y, x + 48, y + 48)
        save(root / name, pixels)
    if annotated:
        content = {
            "images": [{"id": name, "file_name": name} for name in boxes],
            "categories": [{"id": label, "name": label} for label in ("slant", "checks")],
            "annotations": [
                {"image_id": name, "category_id": label, "bbox": [x, y, 48, 48]}
                for name, found in boxes.items()
                for label, (x, y, _, _) in found.items()
            ],
        }
        (root / "boxes.json").write_text(json.dumps(content))
    return boxes


def overlap(weights, box):
    """IoU of a grid's cells above a half with a box."""
    inside = np.zeros((SIDE, SIDE), bool)
    inside[box[1] : box[3], box[0] : box[2]] = True
    chosen = np.kron(np.array(weights) > 0.5, np.ones((SIDE // len(weights),) * 2, bool))
    return (inside & chosen).sum() / (inside | chosen).sum()


def write_video(path, frames=30, codec="mpeg4"):
    """Frame n is flat grey at level 8n."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(str(path), "w") as container:
        stream = container.add_stream(codec, rate=10, options={"g": "7", "bf": "2", "qmax": "2"})
        stream.codec_context.width, stream.codec_context.height = 64, 48
        for number in range(frames):
            frame = av.VideoFrame.from_ndarray(np.full((48, 64, 3), 8 * number, np.uint8), format="rgb24")
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path
