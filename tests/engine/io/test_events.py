from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.pictures import write_video
from tileviz.engine.dataset.model import Event, Sample
from tileviz.engine.dataset.splits import folds
from tileviz.engine.dataset.windows import Windowing, in_windows, windowing_for
from tileviz.engine.errors import UserError
from tileviz.engine.io.annotations.times import seconds_of
from tileviz.engine.io.datasets.opening import open_dataset, read_events


@pytest.mark.parametrize(
    "text",
    [
        "file,start,end,label\na.mp4,0.5,1.2,run\na.mp4,2,9,run\n",
        (
            "Camera 1\n\nEvent;Video;Start (s);End (s)\r\nrun;A.MP4;0,5;1,2\r\n;;;\r\nRun;a;2 "
            "s;3\r\nrun;a;2;3\r\n"
        ),
        "file\tin\tout\tlabel\na.mp4\t00:00:00:05\t00:00:01:02\trun\na.mp4\t0:02\t0:00:03.000\trun\n",
    ],
)
def test_events_as_people_write_them(tmp_path, text):
    write_video(tmp_path / "a.mp4")  # 30 frames, 10 a second
    bare = open_dataset(tmp_path)
    (tmp_path / "events.csv").write_text(text)
    dataset, expected = open_dataset(tmp_path), (Event("run", 5, 12), Event("run", 20, 30))
    assert (dataset.samples[0].events, dataset.problems, dataset.classes) == (expected, (), ["run"])
    assert read_events(tmp_path / "events.csv", bare) == ({"a.mp4": expected}, [])


def test_impossible_events_are_listed_and_the_rest_load(tmp_path):
    write_video(tmp_path / "a.mp4")
    rows = [
        "a.mp4,1,2,x",
        "a.mp4,2,1,x",
        "a.mp4,0:05:00,0:06:00,x",
        "a.mp4,soon,2,x",
        "b.mp4,1,2,x",
        "a.mp4,1,,x",
    ]
    (tmp_path / "events.csv").write_text("\n".join(["file,start,end,label", *rows]))
    dataset = open_dataset(tmp_path)
    assert dataset.samples[0].events == (Event("x", 10, 20),)
    for cause in ("not found", "ends before it starts", "after the video's end at 0:03.0", "'soon'", "''"):
        assert sum(cause in problem.reason for problem in dataset.problems) == 1


def test_drop_frame_timecode_keeps_to_the_clock():
    """Ten minutes of it are 17,982 frames, by SMPTE 12M."""
    assert seconds_of("00:10:00;00", 30000 / 1001) * 30000 / 1001 == pytest.approx(17_982)
    with pytest.raises(UserError, match="only 25 frames"):
        seconds_of("00:00:01:25", 25)


@given(
    st.integers(100, 5000),
    st.lists(st.tuples(st.floats(0, 0.99), st.integers(1, 400)), min_size=1, max_size=5),
    st.sampled_from([Windowing(), Windowing(15, fitted=True), Windowing(60, fitted=True)]),
)
def test_windows_agree_with_the_marked_frames(frames, spans, windowing):
    events = tuple(
        Event("x", int(at * frames), min(int(at * frames) + length, frames)) for at, length in spans
    )
    windows = in_windows(
        [Sample("a", Path("a"), 8, 8, frames, events=events), Sample("b", Path("b"), 8, 8, 500)], windowing
    )
    marked = np.zeros(frames, bool)
    for event in events:
        marked[event.first : event.end] = True
    assert all(w.path == Path("a") and bool(w.labels) == marked[slice(*w.interval)].any() for w in windows)
    fold = dict(zip((w.id for w in windows), folds(windows, 3), strict=True))
    for event in events:
        own = [w for w in windows if w.interval[0] < event.end and event.first < w.interval[1]]
        assert len({fold[w.id] for w in own}) == 1
    assert len({w.group for w in windows}) <= 10
    if windowing.fitted:
        assert all(marked[slice(*w.interval)].all() for w in windows if w.labels)
        assert sum(w.interval[1] - w.interval[0] for w in windows if w.labels) == marked.sum()


def test_short_gaps_between_events_still_give_negatives():
    events = (Event("car", 55, 113), Event("car", 175, 243), Event("car", 312, 348))
    recording = [Sample("a", Path("a"), 8, 8, 377, events=events)]

    def background_frames(size):
        windows = in_windows(recording, windowing_for(recording, size))
        return sum(w.interval[1] - w.interval[0] for w in windows if not w.labels)

    assert background_frames(60) == 0
    assert background_frames(None) == 377 - 58 - 68 - 36


def test_marking_an_event_in_a_long_recording_moves_only_the_windows_beside_it():
    def spans(*events):
        recording = [Sample("a", Path("a"), 8, 8, 100_000, events=events)]
        return {w.interval for w in in_windows(recording, windowing_for(recording))}

    first = Event("x", 500, 700)
    assert len(spans(first, Event("x", 50_015, 50_333)) - spans(first)) <= 4
