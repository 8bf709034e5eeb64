from dataclasses import replace

import numpy as np
import pytest

from tests.recordings import write_events, write_recording
from tileviz.engine.analysis.audit.run import run_audit
from tileviz.engine.analysis.tilings.find import find_tilings
from tileviz.engine.analysis.tilings.scoring import Comparison, rank_mask
from tileviz.engine.analysis.video.activity import measure_activity
from tileviz.engine.analysis.video.recordings import busy_and_quiet
from tileviz.engine.analysis.video.similar import find_similar
from tileviz.engine.analysis.words import training_examples, vocabulary_for
from tileviz.engine.dataset.model import Event
from tileviz.engine.dataset.windows import Windowing, examples
from tileviz.engine.features.encoding import encode_samples
from tileviz.engine.features.fitting import obtain_vocabulary
from tileviz.engine.features.motion import moving_points
from tileviz.engine.features.views import read_pair
from tileviz.engine.io.video.reader import Reader
from tileviz.engine.project.edits import add_events, set_events
from tileviz.engine.project.opening import open_document
from tileviz.engine.settings import FeatureSettings
from tileviz.engine.tiling.families import parse_mask
from tileviz.engine.tiling.listing import list_tilings
from tileviz.engine.tiling.notation import parse_tiling

CLOCK = (0, 0, 0.25, 0.15)


def best_tiling(document, samples):
    """As the window and the command line find it, with the document's settings."""
    vocabulary = obtain_vocabulary(samples, document.features, ignored=document.ignored)
    mask = parse_mask(document.tiling.mask)
    question = Comparison(encode_samples(samples, vocabulary), samples, fitness=document.inputs.fitness)
    return np.reshape(rank_mask(question, mask, list_tilings(mask)).ranking()[0].membership, (4, 4))


def whole_and_apart(kappa, left, top, right, bottom):
    inside = np.zeros((4, 4), bool)
    inside[left:right, top:bottom] = True
    return ((kappa == kappa[left, top]) == inside).all()


@pytest.mark.parametrize("background", [0, 120])
def test_the_best_tiling_keeps_the_area_of_the_events_whole_and_apart(tmp_path, background):
    write_events(
        tmp_path / "events.csv", "a.mp4", write_recording(tmp_path / "a.mp4", (1, 2, 3, 4), background)
    )
    document = open_document(tmp_path)
    assert document.features.kind == "motion"
    assert whole_and_apart(
        best_tiling(document, examples(document.dataset.samples, document.inputs.windowing)), 1, 2, 3, 4
    )


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    path = tmp_path_factory.mktemp("recording") / "a.mp4"
    events = write_recording(path, seconds=50, clock=True)
    return replace(open_document(path), ignored=(CLOCK,)), events


def test_events_in_one_area_beat_chance_though_neighbouring_windows_count_as_one(recording):
    document, events = recording
    marked = set_events(document, {document.sample.id: [Event("event", *span) for span in events]})
    result = find_tilings(replace(marked, features=replace(marked.features, words=64)).inputs)
    assert result.leading.independent < len(result.comparison.ready) / 5
    assert result.gain.beats_chance


def test_activity_finds_each_event_once_the_clock_is_ignored(recording):
    document, events = recording
    activity = measure_activity(document.sample)
    assert activity.where()[1, 3] > 0.9
    activity, starts = replace(activity, ignored=document.ignored), [0]
    while (frame := activity.next_start(starts[-1], 1)) is not None:
        starts.append(frame)
    assert starts[1:] == pytest.approx([first for first, _ in events], abs=activity.step)
    assert activity.where()[8:24, 16:].sum() > 0.99 * activity.where().sum()


def test_without_labels_busy_is_set_against_quiet(recording):
    document, events = recording
    samples = busy_and_quiet(document.dataset.samples, Windowing(), document.ignored)
    for sample in samples:
        moving = sum(
            max(min(end, sample.interval[1]) - max(first, sample.interval[0]), 0) for first, end in events
        )
        assert sample.labels == (("busy",) if moving > 20 else ("quiet",))
    assert whole_and_apart(best_tiling(document, samples), 2, 1, 4, 3)


def test_the_audit_maps_where_a_recordings_events_happen(recording):
    document, events = recording
    marked = add_events(document, {document.sample.id: [Event("roaming", *event) for event in events]})
    inputs = replace(marked.inputs, features=replace(marked.features, words=32))
    [[left_top, right_top], [left_bottom, right_bottom]] = run_audit(
        inputs, parse_tiling("rectangle:2x2", None)
    ).reading.rows
    assert min(right_top, right_bottom) > 75 > max(left_top, left_bottom)


def test_moving_points_lie_on_what_moves(recording):
    document, events = recording
    with Reader(document.sample.path) as reader:
        still, moving = (moving_points(read_pair(reader, frame)) for frame in (10, events[0][0] + 20))
    assert len(still) and (still[:, :2] < CLOCK[2:]).all()
    assert np.median(still[:, 2]) == pytest.approx(4 / 256, rel=0.2)  # The clock scrolls 2 pixels a frame.
    figure = moving[moving[:, 1] > CLOCK[3]]
    assert len(figure) > 8 and (np.ptp(figure[:, :2], axis=0) < 0.2).all()


@pytest.mark.parametrize("kind", ["motion", "motion+sift"])
def test_one_marked_event_finds_the_others(recording, kind):
    document, events = recording
    sample = replace(document.sample, events=(Event("visit", *events[0]),))
    vocabulary = obtain_vocabulary(examples([sample], document.inputs.windowing), FeatureSettings(kind, 64))
    found = sorted(find_similar(document.inputs, sample, "visit", vocabulary))
    assert len(found) == len(events) - 1
    assert all(
        event.first < end and first < event.end for event, (first, end) in zip(found, events[1:], strict=True)
    )


def test_in_a_short_real_recording_the_first_car_finds_the_others(real_data):
    cars = [Event("car", 55, 113), Event("car", 175, 243), Event("car", 312, 348)]
    document = open_document(real_data / "video" / "clips" / "car-detection.mp4")
    document = replace(document, tiling=replace(document.tiling, mask="rectangle:2x2"))
    assert find_tilings(set_events(document, {document.sample.id: cars}).inputs).classes == ["car"]

    document = set_events(document, {document.sample.id: cars[:1]})
    vocabulary = vocabulary_for(document.inputs, training_examples(document.inputs))
    found = find_similar(document.inputs, document.sample, "car", vocabulary)
    overlapping = np.array(
        [[event.first < car.end and car.first < event.end for car in cars[1:]] for event in found]
    )
    assert overlapping.any(axis=0).all() and overlapping.any(axis=1).all()
