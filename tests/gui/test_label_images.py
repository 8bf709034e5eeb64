from itertools import product

import numpy as np
from PyQt6.QtCore import Qt

from tests.pictures import SIDE, save, write_objects


def test_label_images_are_shown_and_learned_from(app, tmp_path):
    boxes = write_objects(tmp_path / "images", annotated=False)
    for name, places in boxes.items():
        values = np.zeros((SIDE, SIDE), np.uint8)
        for value, (x0, y0, x1, y1) in enumerate(places.values(), 1):
            values[y0:y1, x0:x1] = value
        save(tmp_path / "masks" / name, values)
    (tmp_path / "classes.txt").write_text("background\nslant\nchecks")
    app.open(tmp_path)
    app.window.session.look(workspace="decompose")
    app.settle()
    overlaps = app.window.decompose.heatmap.overlaps
    assert overlaps.keys() == {"slant", "checks"}
    assert min(overlaps.values()) > 0.7

    def white_dots():
        """Count the white pixels along the bottom edge of the true place."""
        x0, _, x1, y1 = np.divide(boxes["0.png"]["slant"], SIDE)
        left, right = app.on_picture(x0, y1), app.on_picture(x1, y1)
        image = app.window.stage.canvas.grab().toImage()
        places = product(range(left.x(), right.x()), range(left.y() - 3, left.y() + 3))
        return sum(image.pixelColor(x, y).lightness() > 240 for x, y in places)

    app.key(Qt.Key.Key_V)  # The prediction has white lines of its own.
    assert white_dots() < 10
    app.key(Qt.Key.Key_B)
    assert white_dots() > 40


def test_a_copy_of_a_training_picture_is_not_passed_off_as_unseen(app, tmp_path):
    write_objects(tmp_path, 3)
    (tmp_path / "copy.png").write_bytes((tmp_path / "0.png").read_bytes())
    save(tmp_path / "new.png", np.zeros((SIDE, SIDE), np.uint8))
    app.open(tmp_path, workspace="decompose")
    for name, said in (("copy.png", "was trained on"), ("new.png", "was not trained on")):
        app.window.session.look(sample=name)
        app.settle()
        assert app.document.sample.path.name == name and said in app.caption


def test_the_later_choice_wins_between_fine_evidence_and_another_classifier(app, tmp_path):
    write_objects(tmp_path, 3)
    app.open(tmp_path, workspace="decompose")
    controls = app.window.decompose.controls
    for choice, value, expected in (
        (controls.scale, "fine", ("fine", "logistic", None)),
        (controls.classifier, "svm", ("auto", "svm", None)),
        (controls.supervision, 3, ("auto", "svm", 3)),
        (controls.scale, "fine", ("fine", "logistic", None)),
    ):
        choice.chosen.emit(value)
        recipe = app.document.heatmap.recipe
        assert (recipe.scale, recipe.classifier, recipe.boxes) == expected
    controls.classifier.chosen.emit("svm")
    app.settle()
    assert app.window.decompose.heatmap.model.scale == "coarse"
