import csv
import json

import numpy as np
import pytest
from PyQt6.QtCore import QPoint, Qt

from tests.pictures import texture, write_objects
from tests.recordings import encode, write_events, write_recording
from tileviz.cli.main import main
from tileviz.engine.io.video.reader import Reader
from tileviz.engine.io.video.timing import read_timing
from tileviz.engine.project.file import load_project, save_project

Key = Qt.Key


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    path = tmp_path_factory.mktemp("recording") / "a.mp4"
    return path, write_recording(path, seconds=40)


def write_crossing(path):
    """A patch of "slant" crosses from left to right, then for the last 10 frames is gone."""
    random, frames = np.random.default_rng(0), []
    for number in range(50):
        frames.append(texture("rows", random))
        if number < 40:
            frames[-1][40:88, 2 * number : 2 * number + 48] = texture("slant", random)[:48, :48]
    return encode(path, [np.dstack([frame] * 3) for frame in frames], rate=20, crf="10")


def at(timeline, frame, y):
    return QPoint(round((frame + 0.5 - timeline.span.start) / len(timeline.span) * timeline.width()), y)


def test_play_pause_step_scrub_and_next_activity(app, recording):
    path, events = recording
    app.open(path)
    video, canvas = app.window.video, app.window.stage.canvas
    assert "busy stretches against quiet" in app.caption and app.selected
    app.key(Key.Key_N)
    assert canvas.picture.frame == pytest.approx(events[0][0], abs=10)
    start = canvas.picture.frame
    app.bot.keyClick(canvas, Key.Key_Space)
    app.bot.waitUntil(lambda: canvas.picture.frame > start + 10)
    paused = canvas.picture.frame
    app.key(Key.Key_Space)
    assert (video.player.playing, app.document.frame, canvas.picture.frame) == (False, paused, paused)
    app.key(Key.Key_Comma)
    assert canvas.picture.frame == paused - 1
    for _ in range(4):
        app.key(Key.Key_Plus)
    assert len(video.timeline.span) == 75
    frames = video.timeline.span
    app.stroke(video.timeline, at(video.timeline, frames[5], 8), at(video.timeline, frames[60], 8))
    assert canvas.picture.frame == frames[60]
    app.pick(video.speed, "64×")
    app.key(Key.Key_Space)
    app.bot.waitUntil(lambda: not video.player.playing)
    assert app.document.frame == 1199


def test_mark_an_event_find_the_rest_ignore_an_area_and_save(app, recording, tmp_path):
    path, events = recording
    app.open(path)
    timeline = app.window.video.timeline
    app.stroke(timeline, *(at(timeline, frame, 34) for frame in events[0]))
    app.name("<b>visit")
    [event] = app.document.sample.events
    assert (event.label, event[1:]) == ("<b>visit", pytest.approx(events[0], abs=3))
    assert "busy" not in app.caption and app.selected
    app.control(Key.Key_F)
    assert len(app.window.video.events.proposals) == len(events) - 1
    app.key(Key.Key_Delete)
    for _ in events[2:]:
        app.key(Key.Key_A)
    assert len(app.document.sample.events) == len(events) - 1
    app.control(Key.Key_Z)
    assert len(app.document.sample.events) == len(events) - 2
    app.window.commands["ignore_area"].trigger()
    app.drag((0.1, 0.1), (0.3, 0.2))
    assert app.window.shared.words.store.ignored == (pytest.approx((0.1, 0.1, 0.3, 0.2), abs=0.01),)
    save_project(app.document, tmp_path / "a.tileviz")
    again = load_project(tmp_path / "a.tileviz")
    assert (again.dataset.samples, again.ignored) == (app.document.dataset.samples, app.document.ignored)


def test_paint_keeps_the_ranking_and_only_a_painted_frame_was_trained_on(app, recording):
    path, events = recording
    app.open(path)
    ranked = (app.caption, app.selected)
    app.window.session.look(workspace="decompose", frame=events[0][0] + 5)
    app.key(Key.Key_P)
    app.name("car")
    app.drag((0.3, 0.5), (0.6, 0.5))
    app.key(Key.Key_0)
    app.drag((0.1, 0.1), (0.9, 0.1))
    assert app.window.decompose.heatmap.trained_on
    app.key(Key.Key_Period)
    assert not app.window.decompose.heatmap.trained_on
    app.control(Key.Key_1)
    assert (app.caption, app.selected) == ranked


def test_import_events_and_mark_by_keys(app, recording, tmp_path):
    path, events = recording
    app.open(path)
    app.window.commands["import_events"].trigger()
    app.choose_file(write_events(tmp_path / "events.csv", "a.mp4", events))
    for key in (Key.Key_I, Key.Key_Period, Key.Key_Period, Key.Key_O):
        app.key(key)
    assert [event[1:] for event in app.document.sample.events] == [(0, 3), *events]


def test_heatmaps_follow_playback_and_never_run_ahead(app, tmp_path):
    write_objects(tmp_path / "data")
    write_crossing(tmp_path / "data" / "z.mp4")
    app.open(tmp_path / "data")
    app.window.session.look(sample="z.mp4", workspace="decompose")
    app.settle()
    shares, player, pairs = app.window.decompose.jobs.shares.value, app.window.video.player, []
    assert shares[20][1] > 0.08 > 0.02 > shares[45][1]  # "checks", "slant"
    player.advanced.connect(
        lambda: player.analysed and pairs.append((player.analysed.frame, player.frame.picture.frame))
    )
    app.key(Key.Key_Space)
    assert not player.playing and len({analysed for analysed, _ in pairs}) > 3
    assert all(analysed <= shown for analysed, shown in pairs)
    timeline = app.window.video.timeline
    app.click(timeline, at(timeline, 12, timeline.height() - 5))
    assert app.document.frame == 12 and "slant" in app.caption


def test_the_menu_exports_the_stretch_that_the_timeline_shows(app, tmp_path):
    write_objects(tmp_path / "data")
    write_crossing(tmp_path / "data" / "z.mp4")
    app.open(tmp_path / "data")
    app.window.session.look(sample="z.mp4", workspace="decompose")
    app.settle()
    app.key(Key.Key_Plus)
    exporter = app.window.exporter
    for title in ("MP4 video…", "GIF animation…", "CSV of the classes' shares over time…"):
        exporter.fill()
        app.menu(exporter.menu.actions()[2].menu(), title)
        app.choose_file(tmp_path / "out")
    assert len(read_timing(tmp_path / "out.mp4")) == len((tmp_path / "out.csv").read_text().split()) - 1 == 25
    assert read_timing(tmp_path / "out.gif").duration == pytest.approx(1.25, abs=0.15)


def test_the_command_line_exports_the_video_and_its_shares(application, tmp_path, capsys):
    write_objects(tmp_path / "data")
    options = ["--classes", "slant", "--features", "sift", "--words", 64]
    arguments = [tmp_path / "data", write_crossing(tmp_path / "a.mp4"), *options]
    assert main(["decompose", *map(str, arguments), "--out", str(tmp_path / "out"), "--json"]) == 0
    assert not json.loads(capsys.readouterr().out)["skipped"]
    with (tmp_path / "out" / "a-heatmap-shares.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert [float(row["seconds"]) for row in rows] == pytest.approx(np.arange(50) / 20)
    assert [float(row["slant"]) > 0.05 for row in rows] == [True] * 40 + [False] * 10
    assert read_timing(tmp_path / "out" / "a-heatmap.gif").duration == pytest.approx(2.5, abs=0.15)
    with Reader(tmp_path / "out" / "a-heatmap.mp4") as reader:
        assert len(reader.timing) == 50
        for frame in (4, 34):  # Only the overlay has colour.
            tinted = np.ptp(reader.read(frame)[:480], axis=2) > 40
            assert np.nonzero(tinted)[1].mean() / 480 == pytest.approx((2 * frame + 24) / 128, abs=0.08)
