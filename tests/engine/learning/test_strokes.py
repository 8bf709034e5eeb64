"""A few strokes teach: on pictures, as label images, on a video's frame, and among many boxes."""

from dataclasses import replace

import numpy as np
import pytest

from tests.pictures import SIDE, overlap, save, texture, write_objects
from tests.recordings import encode
from tileviz.engine.analysis.heatmaps.find import learn, plan_for
from tileviz.engine.analysis.heatmaps.video import follow
from tileviz.engine.dataset.codes import Codes
from tileviz.engine.dataset.model import Paint
from tileviz.engine.io.label_images.rasterising import rasterise
from tileviz.engine.learning.ground_truth import GroundTruth
from tileviz.engine.learning.multinomial import train_multinomial
from tileviz.engine.project import edits
from tileviz.engine.project.opening import as_in_the_window, open_document
from tileviz.engine.settings import FeatureSettings


def strokes_for(boxes, frame=0):
    paint = [
        Paint(name, ((x0 + 8, y0 + 8), (x1 - 8, y1 - 8)), 1.5, frame)
        for name, (x0, y0, x1, y1) in boxes.items()
    ]
    return (
        *paint,
        Paint(None, ((3, 3), (125, 3)), 1.5, frame),
        Paint(None, ((3, 124), (125, 124)), 1.5, frame),
    )


def opened(path):
    return replace(as_in_the_window(open_document(path)), features=FeatureSettings(words=64))


def overlaps(heatmap, boxes):
    labels = heatmap.segmentation.label_image()
    return [overlap(labels == label, boxes[name]) for label, name in enumerate(heatmap.classes, 1)]


@pytest.mark.parametrize("as_label_image", [False, True])
def test_strokes_on_one_picture_outline_the_objects_in_all(tmp_path, as_label_image):
    boxes = write_objects(tmp_path / "images", 5, annotated=False)
    document = edits.teach(opened(tmp_path / "images"), "0.png", {"paint": strokes_for(boxes["0.png"])})
    if as_label_image:
        coverage = rasterise(document.dataset.by_id["0.png"], (SIDE, SIDE))
        layers = [
            coverage.background,
            coverage.classes["checks"],
            coverage.classes["slant"],
            coverage.unknown,
        ]
        save(tmp_path / "masks" / "0.png", np.array([0, 1, 2, 255], np.uint8)[np.argmax(layers, axis=0)])
        (tmp_path / "class_names.txt").write_text("background\nchecks\nslant\n")
        document = opened(tmp_path)
    training, _ = learn(document.heatmap_inputs)
    plan = plan_for(training, document.heatmap)
    results = list(plan.run(document.dataset.samples, []))
    assert len(results) == 5
    assert min(min(overlaps(result, boxes[result.sample.path.name])) for result in results) > 0.55


def test_strokes_on_one_frame_outline_the_object_in_the_others(tmp_path):
    random = np.random.default_rng(0)
    places = [{"slant": (4 * number, 40, 4 * number + 48, 88)} for number in range(20)]
    frames = []
    for place in places:
        x0, y0, x1, y1 = place["slant"]
        frames.append(texture("rows", random))
        frames[-1][y0:y1, x0:x1] = texture("slant", random)[:48, :48]
    document = opened(encode(tmp_path / "a.mp4", [np.dstack([frame] * 3) for frame in frames], crf="10"))
    beside_it = Paint(None, ((70, 20), (110, 110)), 1.5, 1)
    document = edits.teach(document, "a.mp4", {"paint": (*strokes_for(places[1], frame=1), beside_it)})
    training, _ = learn(document.heatmap_inputs)
    plan = plan_for(training, document.heatmap)
    assert [example.interval for example in training.examples] == [(1, 2)]
    for heatmap in follow(replace(plan, quick=True), document.sample, [10, 18], "Following"):
        assert overlaps(heatmap, places[heatmap.frame])[0] > 0.55


def example(tokens, label, known, painted=0.0):
    exact = known.reshape(1, *tokens.shape[:2]).astype(np.float32)
    return tokens, GroundTruth([label], exact, 0 * exact, exact[0], painted=painted)


def learned(examples, words=None):
    """Return the classifier of two classes. It has the help of the `words`, if there are any."""
    tokens, truths = zip(*examples, strict=True)
    [fit] = train_multinomial(tokens, truths, [0] * len(tokens), 2, words, are_tokens=words is not None)
    return fit.classifier


def winner_in_the_middle(classifier, tokens):
    return classifier.logits(Codes(np.empty((0, 2)), np.empty(0), tokens[None]))[:, 1, 1].argmax()


def winner(classifier, token):
    return winner_in_the_middle(classifier, np.tile(token, (3, 3, 1)))


def test_the_vocabulary_carries_a_stroke_over_to_another_look_of_its_class():
    """Each class has two looks. The second is a little nearer to the other class's stroke than to its own."""
    axes = np.eye(8, dtype=np.float32)
    painted = axes[:2]
    other_looks = axes[2:4] + 0.1 * axes[[1, 0]]
    in_between = [painted + share * (other_looks - painted) for share in (0.5, 0.6, 0.7)]
    words = np.vstack([*in_between, axes[4:]])
    few_tokens = np.arange(100) < 10
    examples = [example(np.tile(painted[label], (10, 10, 1)), label, few_tokens) for label in (0, 1)]
    alone = learned(examples)
    helped = learned(examples, words)
    assert [winner(alone, look) for look in other_looks] == [1, 0]
    assert [winner(helped, look) for look in other_looks] == [0, 1]


@pytest.mark.parametrize("painted", [False, True])
def test_a_small_stroke_corrects_what_many_pictures_taught(painted):
    random = np.random.default_rng(0)
    common, odd = np.eye(8, dtype=np.float32)[:2]
    examples = []
    for _ in range(100):
        tokens = (common + random.normal(0, 0.05, (10, 10, 8))).astype(np.float32)
        tokens[5, 5] = odd
        examples.append(example(tokens, 0, np.ones(100, bool)))
    examples += [example(-tokens[::-1] * common, 1, np.ones(100, bool)) for tokens, _ in examples * 2]
    stroke_tokens = np.tile(common, (10, 10, 1))
    stroke_tokens[1::3, 1::3] = odd
    stroke = stroke_tokens @ odd > 0
    examples.append(example(stroke_tokens, 1, stroke, stroke * float(painted)))
    classifier = learned(examples)
    look = np.tile(common, (3, 3, 1))
    look[1, 1] = odd
    assert winner_in_the_middle(classifier, look) == int(painted)
