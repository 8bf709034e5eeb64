from PyQt6.QtCore import QPoint, Qt

from tests.annotated import PETS, marks, write_dataset
from tests.engine.io.test_label_values import cells, up_to, write
from tileviz.engine.project import edits


def test_the_summary_shows_after_opening_and_one_choice_corrects_it(app, tmp_path):
    app.open(write_dataset(tmp_path / "pets", "1.png 2.png 3.png 4.png", {"pets.csv": PETS}))
    summary = app.window.summary
    assert summary.isVisible() and "pets.csv" in summary.text.text()
    app.window.session.attempt("Label", edits.add_label, ["1.png"], "asleep")
    app.click(summary.details)
    app.pick(app.dialog().controls["label_column"], "room", once=True)
    app.settle()
    assert marks(app.document.dataset) == [["hall", "asleep"], ["hall"], ["yard"], ["yard"]]
    assert app.dialog().controls["label_column"].currentText() == "room"
    app.dialog().reject()
    app.activate()
    app.control(Qt.Key.Key_Z)
    assert marks(app.document.dataset) == [["cat", "asleep"], ["dog"], ["cat"], ["dog"]]
    app.click(summary.dismiss)
    app.window.refresh()
    assert not summary.isVisible()


def test_a_doubt_is_shown_until_it_is_settled(app, tmp_path):
    app.open(write_dataset(tmp_path / "shots", "day1/1.png day1/2.png day2/3.png day2/4.png"))
    summary = app.window.summary
    assert "may be only storage" in summary.text.text()
    app.click(summary.details)
    folders = app.dialog().controls["not_classes"]
    app.click(folders.viewport(), QPoint(10, folders.visualItemRect(folders.item(0)).center().y()))
    assert app.document.dataset.classes == []
    assert "storage" not in summary.text.text()


def test_one_choice_says_what_the_values_of_label_images_are(app, tmp_path):
    app.open(write(tmp_path / "wells", [cells(up_to(5)), cells(up_to(8))]))
    assert "numbers of objects" in app.window.summary.text.text()
    app.click(app.window.summary.details)
    app.pick(app.dialog().controls["label_values"], "A value for each class", once=True)
    app.settle()
    assert len(app.document.dataset.classes) == 8
    assert app.dialog().controls["label_values"].currentText() == "A value for each class"
