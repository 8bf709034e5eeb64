"""Write what is drawn as ordinary files: JPEG pictures, COCO objects and MP4 clips."""

import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import av
import numpy as np
from PIL import Image

from tileviz.engine.io.storage import replacing
from tileviz.engine.io.video.writer import BT601, state_colours

#: An object as COCO has it, without its picture.
Annotation = dict[str, object]


def write_picture(path: Path, pixels: np.ndarray) -> None:
    with replacing(path) as stream:
        Image.fromarray(pixels).save(stream, "JPEG", quality=93, subsampling=0)


def write_objects(path: Path, objects: Mapping[str, Sequence[Annotation]], classes: Iterable[str]) -> None:
    """Write the objects in each picture, by its file name, as COCO."""
    annotations = [
        {"image_id": image_id, **annotation}
        for image_id, in_picture in enumerate(objects.values())
        for annotation in in_picture
    ]
    coco = {
        "images": [{"id": image_id, "file_name": name} for image_id, name in enumerate(objects)],
        "categories": [{"id": name, "name": name} for name in classes],
        "annotations": annotations,
    }
    with replacing(path) as stream:
        stream.write(json.dumps(coco).encode())


def write_clip(
    path: Path, frames: Iterable[np.ndarray], size: tuple[int, int], rate: int, bits_a_second: int
) -> None:
    """Write RGB frames, whose `size` is their width and height, at `rate` frames a second."""
    with replacing(path) as file, av.open(file, "w", format="mp4") as container:
        stream = container.add_stream("mpeg4", rate=rate)
        stream.codec_context.bit_rate = bits_a_second
        stream.codec_context.width, stream.codec_context.height = size
        state_colours(stream.codec_context, BT601)  # It is what the encoder converts RGB by.
        for pixels in frames:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, format="rgb24")))
        container.mux(stream.encode())
