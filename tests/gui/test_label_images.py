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
    overlaps = app.window.decompose.result.overlaps
    assert overlaps.keys() == {"slant", "checks"}
    assert min(overlaps.values()) > 0.7

    def white_dots():
        x0, _, x1, y1 = np.divide(boxes["0.png"]["slant"], SIDE)
        return sum(app.pixel(x, y1 - 0.001).lightness() > 240 for x in np.linspace(x0, x1, 20))

    assert white_dots() == 0
    app.key(Qt.Key.Key_B)
    assert white_dots() > 2
