"""How well a few strokes teach, whether the suggested picture teaches more, and how soon a stroke shows.

python benchmarks/painting.py strokes [choose]      mIoU on msrc val, beside a random forest
python benchmarks/painting.py suggestion [choose]   the suggested next picture against a random one
python benchmarks/painting.py speed                 from a stroke to the new outlines, in the window

With `choose`, a third of the train split is scored in place of val. The strokes are simulated from the
label images: each is a straight line of the default brush, through a class's deepest point and within it.
"""

import os
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache

from common import data, header, row  # isort: skip

import cv2
import numpy as np
from learning import CELLS, OUTLINES, pixel_scores, results, split

from tileviz.engine.analysis.heatmaps.active_learning import next_to_paint
from tileviz.engine.dataset.model import Paint, Sample
from tileviz.engine.features.encoding import Encoded, encode_samples
from tileviz.engine.features.fitting import obtain_vocabulary
from tileviz.engine.io.label_images.rasterising import rasterise
from tileviz.engine.io.media import read_picture
from tileviz.engine.learning.training import Training, learn_classes
from tileviz.engine.settings import FeatureSettings, Recipe

SEEDS = range(3)
#: As shares of the picture's longer side: the brush's radius, and the most that a stroke reaches each way.
RADIUS = 0.01
REACH = 0.25
#: A class is painted only where it is at least this share of the picture.
LEAST_SHARE = 0.02
#: The forest classifies every so many pixels along each side.
FOREST_STEP = 4


@cache
def true_areas(sample: Sample) -> dict[str, np.ndarray]:
    classes = rasterise(sample, (sample.width, sample.height)).classes
    return {name: image > 0.5 for name, image in classes.items() if image.mean() >= LEAST_SHARE}


def stroke_on(sample: Sample, name: str, random: np.random.Generator) -> Paint:
    side = max(sample.width, sample.height)
    radius = RADIUS * side
    depth = cv2.distanceTransform(np.pad(true_areas(sample)[name], 1).view(np.uint8), cv2.DIST_L2, 3)[
        1:-1, 1:-1
    ]
    middle = np.array(np.unravel_index(depth.argmax(), depth.shape))[::-1]
    angle = random.uniform(0, np.pi)
    ends = []
    for direction in np.outer([1, -1], [np.cos(angle), np.sin(angle)]):
        end = middle
        for distance in range(int(REACH * side)):
            x, y = point = (middle + distance * direction).round().astype(int)
            if not (0 <= x < sample.width and 0 <= y < sample.height) or depth[y, x] <= radius:
                break
            end = point
        ends.append((float(end[0]), float(end[1])))
    return Paint(name, tuple(ends), radius)


def unlabelled(sample: Sample, paint: Sequence[Paint] = ()) -> Sample:
    return replace(sample, labels=(), boxes=(), label_images=(), paint=tuple(paint))


def strokes_a_class(train: Sequence[Sample], count: int, random: np.random.Generator) -> list[Sample]:
    """Return unlabelled pictures with `count` strokes of each class in all, each in another picture."""
    paint: dict[Sample, list[Paint]] = {}
    for name in sorted({name for sample in train for name in true_areas(sample)}):
        having = [sample for sample in train if name in true_areas(sample)]
        for number in random.permutation(len(having))[:count]:
            paint.setdefault(having[number], []).append(stroke_on(having[number], name, random))
    return [unlabelled(sample, strokes) for sample, strokes in paint.items()]


def fully_painted(sample: Sample, random: np.random.Generator) -> Sample:
    return unlabelled(sample, [stroke_on(sample, name, random) for name in true_areas(sample)])


def words_of(train: Sequence[Sample]) -> Encoded:
    """Return the pictures' words, from a vocabulary whose pictures were chosen without their labels."""
    vocabulary = obtain_vocabulary(list(map(unlabelled, train)), FeatureSettings("dinov2"))
    return encode_samples(train, vocabulary)


def taught(words: Encoded, painted: Sequence[Sample]) -> Training:
    return learn_classes(words, painted, "boxes", Recipe())


def classes_of(samples: Sequence[Sample]) -> list[str]:
    return sorted({name for sample in samples for name in sample.all_classes})


@cache
def filter_responses(sample: Sample) -> np.ndarray:
    """Return scikit-image's usual features for trainable segmentation, at every few pixels."""
    from skimage.feature import multiscale_basic_features

    picture = cv2.resize(read_picture(sample, 0, 10**7), None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    responses = multiscale_basic_features(picture, sigma_min=0.5, sigma_max=8, channel_axis=-1)
    return responses[:: FOREST_STEP // 2, :: FOREST_STEP // 2].copy()


def forest_score(painted: Sequence[Sample], test: Sequence[Sample], classes: list[str]) -> float:
    from sklearn.ensemble import RandomForestClassifier

    vectors = []
    targets = []
    for sample in painted:
        responses = filter_responses(unlabelled(sample))
        for name, image in rasterise(sample, responses.shape[1::-1]).classes.items():
            vectors.append(responses[image > 0.3])
            targets += [classes.index(name)] * len(vectors[-1])
    forest = RandomForestClassifier(50, random_state=0).fit(np.vstack(vectors), targets)

    confusion = np.zeros((len(classes), len(classes)))
    for sample in test:
        responses = filter_responses(unlabelled(sample))
        found = forest.predict(responses.reshape(-1, responses.shape[-1]))
        for name, image in rasterise(sample, responses.shape[1::-1]).classes.items():
            confusion[classes.index(name)] += np.bincount(found, image.ravel(), len(classes))
    unions = confusion.sum(axis=0) + confusion.sum(axis=1) - confusion.diagonal()
    return float(np.mean(confusion.diagonal()[unions > 0] / unions[unions > 0]))


def spread(values: Sequence[float]) -> str:
    return f"{np.mean(values):.3f} ({min(values):.3f} to {max(values):.3f})"


def strokes(step: str) -> None:
    train, test = split("msrc", step)
    words = words_of(train)
    classes = classes_of(train)
    header("Strokes a class", "DINOv2 outlines", "Random forest")
    for count in (1, 3):
        choices = [strokes_a_class(train, count, np.random.default_rng(seed)) for seed in SEEDS]
        ours = [pixel_scores(results(taught(words, each), OUTLINES, test), classes)[0] for each in choices]
        row(count, spread(ours), spread([forest_score(each, test, classes) for each in choices]))


def suggestion(step: str) -> None:
    """Start from five pictures, and paint a stroke on each class of each next one."""
    train, test = split("msrc", step)
    words = words_of(train)
    classes = classes_of(train)
    counts = (15, 30)
    header("Next picture", *(f"mIoU at {count} pictures" for count in counts))
    for title in ("Random", "Suggested"):
        scores: dict[int, list[float]] = {count: [] for count in counts}
        for seed in SEEDS:
            random = np.random.default_rng(seed)
            left = {train[number].id: train[number] for number in random.permutation(len(train))}
            painted: list[Sample] = []
            while len(painted) < counts[-1]:
                chosen = next(iter(left))
                if title == "Suggested" and len(painted) >= 5:
                    model = taught(words, painted).model
                    chosen = next_to_paint(model, list(map(unlabelled, left.values()))).id
                painted.append(fully_painted(left.pop(chosen), random))
                if len(painted) in counts:
                    found = results(taught(words, painted), CELLS, test)
                    scores[len(painted)].append(pixel_scores(found, classes)[0])
        row(title, *map(spread, scores.values()))


def speed(step: str) -> None:
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    os.environ["TILEVIZ_STATE"] = tempfile.mkdtemp()
    from PyQt6.QtTest import QTest
    from PyQt6.QtWidgets import QApplication

    from tileviz.engine.project import edits
    from tileviz.engine.project.document import Document
    from tileviz.engine.project.opening import as_in_the_window, open_document
    from tileviz.gui.app import prepare
    from tileviz.gui.frame.window import MainWindow

    application = QApplication(["tileviz"])
    prepare(application)
    window = MainWindow()
    window.show()

    def seconds_until(condition: Callable[[], object]) -> float:
        start = time.perf_counter()
        while not condition():
            QTest.qWait(2)
        return time.perf_counter() - start

    def shows_the_edit() -> bool:
        heatmap, training = window.decompose.heatmap, window.decompose.jobs.training
        sample = window.session.document.sample
        return bool(heatmap and training and heatmap.model is training.model and sample in training.examples)

    random = np.random.default_rng(0)
    train, _ = split("msrc", "measure")
    pictures = [fully_painted(train[number], random) for number in random.permutation(len(train))[:30]]
    painted = Document.new(replace(open_document(data("msrc")).dataset, samples=tuple(pictures)))
    header(
        "After a stroke on",
        "Seconds to the new outlines",
        "Of the processor",
        "Until all work rests",
        "Ratio",
    )
    cases = {
        "30 painted pictures": painted,
        "`voc`": open_document(data("voc")),
        "A picture of 1.25 megapixels": open_document(data("fine") / "weeds" / "strokes"),
    }
    for title, document in cases.items():
        window.session.open(
            as_in_the_window(document).with_features(FeatureSettings("dinov2"), of_heatmaps=True)
        )
        window.session.look(workspace="decompose")
        seconds_until(lambda: not window.runner.busy)
        times = []
        for number in range(5):
            sample = window.session.document.sample
            stroke = Paint(None, ((10, 10 + 10 * number), (60, 10 + 10 * number)), 3)
            start = np.array([time.perf_counter(), time.process_time()])
            window.session.attempt("Paint", edits.teach, sample.id, {"paint": (*sample.paint, stroke)})
            seconds_until(shows_the_edit)
            shown, worked = [time.perf_counter(), time.process_time()] - start
            times.append((shown, worked, shown + seconds_until(lambda: not window.runner.busy)))
        shown, worked, rested = np.median(times, axis=0)
        row(title, f"{shown:.2f}", f"{worked:.2f}", f"{rested:.1f}", f"{shown / rested:.2f}")
    window.runner.close()


if __name__ == "__main__":
    table, *chosen_step = sys.argv[1:]
    {"strokes": strokes, "suggestion": suggestion, "speed": speed}[table](*chosen_step or ["measure"])
