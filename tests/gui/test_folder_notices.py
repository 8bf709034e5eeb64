"""The notices of new files in a project's folder, and of the project that a folder has."""

from PyQt6.QtCore import Qt

from tests.pictures import write_objects
from tileviz.engine.project.file import save_project


def test_a_folder_offers_its_project_and_the_project_its_new_files(app, tmp_path):
    files = app.window.files
    write_objects(tmp_path / "data", 2, annotated=False)
    app.open(tmp_path / "data", workspace="decompose")
    assert not files.own_project.notice.isVisible()
    save_project(app.document, tmp_path / "work.tileviz")
    write_objects(tmp_path / "data", 3, annotated=False)

    app.open(tmp_path / "data", workspace="decompose")
    app.click(files.own_project.notice.buttons["Open the project"])
    assert app.window.session.path == tmp_path / "work.tileviz"
    assert not files.own_project.notice.isVisible()
    app.bot.waitUntil(files.arrivals.notice.isVisible)
    assert files.arrivals.notice.text.text() == "The folder has 1 new file: 2.png."
    app.click(files.arrivals.notice.buttons["Add"])
    assert app.document.sample.id == "2.png" and not files.arrivals.notice.isVisible()

    app.control(Qt.Key.Key_Z)
    files.arrivals.look()
    app.settle()
    app.click(files.arrivals.notice.buttons["Leave out"])
    assert len(app.document.dataset.samples) == 2 and not files.arrivals.notice.isVisible()
