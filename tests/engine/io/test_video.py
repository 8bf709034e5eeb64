import av
import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.recordings import blotches, encode
from tileviz.engine.analysis.video.activity import has_fixed_camera
from tileviz.engine.io.datasets.opening import open_dataset
from tileviz.engine.io.video.playback import schedule
from tileviz.engine.io.video.reader import Reader
from tileviz.engine.io.video.timing import Timing, read_timing
from tileviz.engine.io.video.writer import writing_movie
from tileviz.engine.progress import Progress


def in_order(path):
    """By PyAV alone."""
    with av.open(str(path)) as container:
        for frame in container.decode(video=0):
            yield np.rot90(frame.to_ndarray(format="rgb24", interpolation="AREA"), round(frame.rotation / 90))


def noise(count):
    random = np.random.default_rng(0)
    return [blotches(random, 64, 48, 4) for _ in range(count)]


@pytest.mark.parametrize(
    "name",
    ["bottle-detection.mp4", "car-detection.mp4", "no_duration.webm", "raw-bgr24.avi", "sideways movie.mov"],
)
def test_random_seeks_in_real_clips_give_the_pixels_of_decoding_in_order(real_data, name):
    path = real_data / "video" / "clips" / name
    with Reader(path) as reader:
        last = len(reader.timing) - 1
        numbers = [last, *np.random.default_rng(0).integers(0, last, 12).tolist(), 0]
        found = {number: reader.read(number) for number in numbers}
    assert reader.timing.shortfall is None
    assert sum(np.array_equal(found.get(n), pixels) for n, pixels in enumerate(in_order(path))) == len(found)


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "mts"])
def test_a_variable_frame_rate_keeps_each_frames_time(tmp_path, suffix):
    stamps = np.cumsum([0, *[20, 20, 100, 40, 250] * 12]).tolist()
    path = encode(tmp_path / f"a.{suffix}", noise(len(stamps)), stamps=stamps, g="9")
    expected = list(in_order(path))
    with Reader(path) as reader:
        assert [reader.timing.time(n) for n in range(len(stamps))] == pytest.approx(np.divide(stamps, 1000))
        assert [reader.timing.frame_at(stamp / 1000 + 0.019) for stamp in stamps] == list(range(len(stamps)))
        assert reader.timing.shortfall is None
        for number in np.random.default_rng(1).permutation(len(stamps)).tolist():
            assert np.array_equal(reader.read(number), expected[number])


@pytest.mark.parametrize(("suffix", "codec"), [("mp4", "libx264"), ("mkv", "libx264"), ("avi", "mpeg4")])
def test_a_truncated_file_plays_as_far_as_it_goes_and_says_so(tmp_path, suffix, codec):
    whole = encode(tmp_path / f"whole.{suffix}", noise(120), codec=codec, bf="0")
    cut = tmp_path / f"cut.{suffix}"
    cut.write_bytes(whole.read_bytes()[: whole.stat().st_size // 2])
    dataset = open_dataset(cut)
    [sample], [problem] = dataset.samples, dataset.problems
    assert 20 < sample.frames < 80 and "cut short" in problem.reason and "of 0:04.0" in problem.reason
    assert not open_dataset(whole).problems
    with Reader(cut) as reader:
        assert np.array_equal(reader.read(sample.frames - 1), list(in_order(whole))[sample.frames - 1])


def test_a_panning_camera_is_not_fixed(tmp_path):
    scene = blotches(np.random.default_rng(0), 500, 120, 8)
    walker = [cv2.circle(scene[:, :160].copy(), (3 * n, 60), 20, (255, 0, 0), -1) for n in range(50)]
    encode(tmp_path / "fixed.mp4", walker)
    encode(tmp_path / "panning.mp4", [np.ascontiguousarray(scene[:, n : n + 160]) for n in range(50)])
    assert [has_fixed_camera(sample) for sample in open_dataset(tmp_path).samples] == [True, False]


@pytest.mark.parametrize("suffix", ["mp4", "gif"])
def test_written_movies_keep_their_colours_and_times(tmp_path, suffix):
    colours, times = [(250, 10, 10), (10, 250, 10), (10, 10, 250), (90, 90, 90)], [0, 0.1, 0.5, 0.6]
    with writing_movie(tmp_path / f"a.{suffix}", 10) as add:
        for colour, time in zip(colours, times, strict=True):
            add(np.full((32, 48, 3), colour, np.uint8), time)
    assert np.abs([frame[9, 9] for frame in in_order(tmp_path / f"a.{suffix}")] - np.array(colours)).max() < 6
    assert [read_timing(tmp_path / f"a.{suffix}").time(n) for n in range(4)] == pytest.approx(times)


@given(st.sampled_from([0.5, 1, 16]), st.sampled_from([0, 0.1]), st.integers(0, 200))
def test_playback_drops_frames_but_never_shifts_them(speed, decoding, first):
    timing, now = Timing(np.arange(300), 1 / 30, np.arange(0, 300, 50)), [0.0]

    class Clocked(Progress):
        def sleep(self, seconds):
            now[0] += max(seconds, 0)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("tileviz.engine.io.video.playback.monotonic", lambda: now[0])
        planned = []
        for item in schedule(timing, first, range(300), speed, False, Clocked()):
            planned.append(item)
            now[0] += decoding
    frames, dues = np.array(planned).T
    assert (frames[0], frames[-1]) == (first, 299) and (np.diff(frames) > 0).all()
    assert dues - dues[0] == pytest.approx((frames - first) / 30 / speed)
    assert now[0] < dues[-1] + 0.35
    assert len(frames) == 300 - first or decoding or speed > 1
