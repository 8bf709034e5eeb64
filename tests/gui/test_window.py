import shutil
import threading

from PyQt6.QtCore import QMimeData, QPointF, Qt, QUrl
from PyQt6.QtGui import QDropEvent

from tests.pictures import write_scenes, write_video

Key = Qt.Key


def test_the_sample_opens_on_a_held_out_picture_and_says_that_it_is_drawn(app):
    app.settle()
    assert all(card.cover for card in app.window.welcome.cards.values())
    assert not app.window.welcome.recent.isVisible()
    app.click(app.window.welcome.cards["layouts"])
    assert app.document.sample.split == "val"
    assert "Drawn sample" in app.window.status.subject.text()
    assert "more than chance" in app.caption
    app.control(Key.Key_2)
    assert "balloon" in app.caption
    assert "boat" in app.caption


def test_the_start_page_reopens_recent_work(launch, scenes):
    launch().open(scenes)
    app = launch()
    recent = app.window.welcome.recent
    assert recent.item(0).text() == scenes.name
    app.click(recent.viewport(), recent.visualItemRect(recent.item(0)).center())
    assert app.document.dataset.root == scenes


def test_data_opens_on_the_workspace_that_suits_it(app, scenes, tmp_path):
    boxed = shutil.copytree(scenes / "day", tmp_path / "boxed")
    (boxed / "boxes.csv").write_text("file,label,xmin,ymin,xmax,ymax\n0.png,sun,2,2,30,30\n")
    video = write_video(tmp_path / "clip.mp4")
    for path, workspace in [
        (scenes, "tilings"),
        (scenes / "day", "decompose"),
        (video, "tilings"),
        (boxed, "decompose"),
    ]:
        app.open(path, workspace=None)
        assert app.document.view.workspace == workspace
    assert app.document.known_classes == ["sun"]


def test_menu_drop_and_a_failed_opening(app, scenes, tmp_path):
    app.control(Key.Key_O)
    app.choose_file(scenes / "day")
    assert len(app.document.dataset.samples) == 8
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(scenes / "night"))])
    buttons = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    app.window.dropEvent(QDropEvent(QPointF(600, 300), Qt.DropAction.CopyAction, data, *buttons))
    app.settle()
    before = app.document
    assert before.dataset.root == scenes / "night"
    app.open(tmp_path, mask=None, workspace=None)
    assert "no images or videos" in app.answer("OK")
    assert app.document is before


def test_problems_class_filter_and_thumbnails(app, scenes, tmp_path):
    folder = shutil.copytree(scenes, tmp_path / "scenes")
    (folder / "day" / "<b>bad.png").write_text("no")
    app.open(folder)
    classes = app.window.classes
    app.click(classes.viewport(), classes.visualItemRect(classes.rows["night"]).center())
    app.card(app.window.thumbnails, 3)
    assert (len(app.window.thumbnails.samples), app.document.sample.id) == (8, "night/3.png")
    app.click(app.window.toolbar.problems)
    model = app.dialog().table.model()
    assert [model.index(0, column).data() for column in (0, 1)] == ["day/<b>bad.png", "not a readable image"]
    assert "&lt;b&gt;" in model.index(0, 0).data(Qt.ItemDataRole.ToolTipRole)


def test_video_frames_zoom_and_full_screen(app, tmp_path):
    app.open(write_video(tmp_path / "clip.mp4"))
    app.slide(app.window.tilings.controls.opacity, 0)
    timeline = app.window.video.timeline
    app.click(timeline, timeline.rect().topRight())
    app.key(Key.Key_Comma)
    assert round(app.pixel(0.2, 0.2).lightness() / 8) == app.document.frame == 28
    width = app.window.stage.canvas.frame().width()
    app.control(Key.Key_Equal)
    assert app.window.stage.canvas.frame().width() > 1.3 * width
    app.key(Key.Key_F11)
    assert app.window.isFullScreen()
    app.activate()
    app.key(Key.Key_Escape)
    assert not app.window.isFullScreen()


def test_cancel_resume_and_close_in_mid_job(app, tmp_path, empty_cache):
    status = app.window.status
    app.window.files.open_path(write_scenes(tmp_path / "many", 300))
    app.bot.waitUntil(lambda: "Extracting" in status.activity.text(), timeout=60_000)
    app.click(status.button)
    assert (status.button.text(), app.window.runner.busy) == ("Resume", False)
    app.bot.mouseClick(status.button, Qt.MouseButton.LeftButton)
    assert app.window.shared.encoded.running
    assert app.window.close()
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("tileviz")]
