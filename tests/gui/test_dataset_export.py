"""The window exports the dataset as it has been mended."""

from tests.photos import write_bursts
from tileviz.engine.project import edits


def test_a_mended_dataset_is_exported_with_a_new_split(app, tmp_path):
    app.open(write_bursts(tmp_path / "data", scenes=12), workspace="audit")
    app.window.session.edit("Label", edits.set_labels(app.document, ["a/00-0.png"], ("b",)))
    (tmp_path / "out").mkdir()
    app.window.commands["resplit"].trigger()
    dialog = app.dialog()
    assert not dialog.blank.isEnabled()
    dialog.kind.setCurrentText("YOLO")
    assert "needs boxes" in dialog.note.text()
    assert not dialog.proceed.isEnabled()
    dialog.kind.setCurrentText("Class folders")
    dialog.sizes.setText("50, 25")
    assert "add up to 100" in dialog.note.text()
    dialog.sizes.setText("50, 25, 25")
    app.click(dialog.proceed)
    app.choose_file(tmp_path / "out")
    said = app.answer("OK")
    assert "18 in train, 9 in val and 9 in test" in said
    assert "New split: " in said
    assert len({file.parts[-3] for file in (tmp_path / "out").glob("*/*/00-*")}) == 1
    assert "label “a” became “b”" in (tmp_path / "out" / "CHANGELOG.txt").read_text(encoding="utf-8")

    for folder in ("out", "data"):
        app.window.commands["export_dataset"].trigger()
        app.click(app.dialog().proceed)
        app.choose_file(tmp_path / folder)
        if folder == "out":
            assert "earlier export" in app.answer("Replace")
        said = app.answer("OK")
    assert "holds the dataset itself" in said
    assert not (tmp_path / "out" / "val").exists()
