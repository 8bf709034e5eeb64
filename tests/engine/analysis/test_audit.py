from dataclasses import replace

import cv2
import numpy as np
import pytest
from scipy.stats import fisher_exact

from tests.photos import credited, photo, write_photos
from tests.pictures import save
from tileviz.engine.analysis.audit.asking import run_audit
from tileviz.engine.analysis.audit.border import check_border
from tileviz.engine.analysis.audit.duplicates import check_copies
from tileviz.engine.analysis.audit.evidence import gather
from tileviz.engine.analysis.audit.files import check_files
from tileviz.engine.analysis.audit.findings import chance_of
from tileviz.engine.analysis.audit.labels import check_labels
from tileviz.engine.analysis.audit.marks.checking import check_marks
from tileviz.engine.analysis.audit.places import map_places
from tileviz.engine.analysis.inputs import Inputs
from tileviz.engine.analysis.words import vocabulary_for
from tileviz.engine.dataset.codes import Codes
from tileviz.engine.features.ignoring import without_areas
from tileviz.engine.io.datasets.opening import open_dataset
from tileviz.engine.progress import QUIET
from tileviz.engine.settings import FeatureSettings
from tileviz.engine.tiling.notation import parse_tiling

MARKED = tuple(f"lake/{number:02}.png" for number in range(14))
GRAINS = ("rows", "columns")


def inputs_of(folder):
    return Inputs(open_dataset(folder), FeatureSettings(words=64))


@pytest.fixture(scope="module")
def evidence_of(marked):
    inputs = inputs_of(marked)
    vocabulary = vocabulary_for(inputs, inputs.dataset.samples)
    return lambda folder, **fields: gather(replace(inputs_of(folder), **fields), vocabulary)


def on_lakes(edit, count=14):
    return lambda pixels, name, number: edit(pixels, number) if name == "lake" and number < count else None


def test_a_credit_is_found_mapped_and_gone_once_ignored(marked):
    inputs = inputs_of(marked)
    result = run_audit(inputs)
    mark = result.inspection.findings[0]
    assert mark.text == "This pattern is at the bottom right of 14 of 20 “lake” pictures and of no others."
    assert (mark.kind, mark.label, mark.pictures) == ("mark", "lake", MARKED)
    assert mark.area == pytest.approx((0.5, 0.83, 1, 0.98), abs=0.08)
    assert mark.patches and all(patch.max() == 255 for patch in mark.patches)
    rows = np.array(result.reading.rows)
    assert rows[5, 3:].max() >= 70 > np.median(rows) + 10

    again = run_audit(replace(inputs, ignored=mark.areas))
    assert not again.inspection.findings
    assert again.reading.before == result.reading.whole
    assert np.array(again.reading.rows)[5, 3:].max() < 60


def test_a_clean_set_has_no_findings_though_its_classes_differ(tmp_path):
    result = run_audit(inputs_of(write_photos(tmp_path, grains=GRAINS)))
    assert result.reading.whole.value > 0.9
    assert [finding.text for finding in result.inspection.findings] == []
    assert result.inspection.summary == "Nothing found in 40 pictures of 2 classes."
    assert len(result.inspection.checked) == 5


def wandering(pixels, number):
    return credited(pixels, (3 + number * 17 % 55, 15 + number * 37 % 100))


def faint(pixels, number):
    return cv2.addWeighted(pixels, 0.7, credited(pixels, (30, 68)), 0.3, 0)


def framed(pixels, number):
    return cv2.copyMakeBorder(pixels[4:-4, 4:-4], 4, 4, 4, 4, cv2.BORDER_CONSTANT, value=0)


@pytest.mark.parametrize(
    ("edit", "words"), [(wandering, "changing"), (faint, "centre"), (framed, "all round")]
)
def test_other_kinds_of_mark(edit, words, tmp_path, evidence_of):
    write_photos(tmp_path, edit=on_lakes(edit))
    [mark] = check_marks(evidence_of(tmp_path), QUIET).findings
    assert (mark.kind, mark.pictures) == ("mark", MARKED)
    assert words in mark.text


def centred_wheel(pixels, name, number):
    """A subject that is always in the middle, but never quite the same."""
    if name == "lake":
        radius = 36 + number % 4
        cv2.circle(pixels, (64, 64), radius, (30, 30, 30), 5)
        for angle in np.arange(5) * 2 * np.pi / 5 + number % 3 / 20:
            tip = (round(64 + radius * np.cos(angle)), round(64 + radius * np.sin(angle)))
            cv2.line(pixels, (64, 64), tip, (230, 230, 230), 3 + number % 2)
    return pixels


@pytest.mark.parametrize(
    "edit", [centred_wheel, lambda pixels, name, number: credited(pixels) if number % 2 else None]
)
def test_neither_a_centred_subject_nor_a_mark_on_every_class_is_a_finding(edit, tmp_path, evidence_of):
    assert not check_marks(evidence_of(write_photos(tmp_path, edit=edit)), QUIET).findings


def test_a_mark_on_bursts_of_a_few_scenes_counts_once_for_each(tmp_path, evidence_of):
    def bursts(pixels, name, number):
        scene = photo([name == "lake", number // 3], 134)[number % 3 :, number % 3 :][:128, :128]
        return credited(scene) if name == "lake" and number < 12 else scene

    evidence = evidence_of(write_photos(tmp_path, 21, edit=bursts))
    assert len(evidence.unrelated) == 14
    assert not check_marks(evidence, QUIET).findings
    assert "No place alone" in map_places(evidence).read().caption


def test_a_border_that_tells_the_class_around_a_middle_that_does_not(tmp_path, evidence_of):
    def same_middle(pixels, name, number):
        pixels[12:-12, 12:-12] = photo([5, number, name == "lake"])[12:-12, 12:-12]
        return pixels

    evidence = evidence_of(write_photos(tmp_path, 30, GRAINS, same_middle))
    [finding] = check_border(evidence, QUIET).findings
    assert finding.kind == "border"
    assert not check_border(evidence_of(tmp_path, ignored=finding.areas), QUIET).findings


def test_copies_across_splits_and_classes_are_told_apart(tmp_path, evidence_of):
    write_photos(tmp_path / "train", 8)
    save(tmp_path / "test" / "lake" / "leak.jpg", photo([0, 0]))
    save(tmp_path / "train" / "wood" / "both.jpg", photo([0, 1]))
    save(tmp_path / "train" / "wood" / "twice.jpg", photo([1, 2]))
    findings = sorted(check_copies(evidence_of(tmp_path), QUIET).findings, key=lambda each: each.severity)
    assert [(finding.pictures, finding.spare) for finding in findings] == [
        (("test/lake/leak.jpg", "train/lake/00.png"), ("train/lake/00.png",)),
        (("train/lake/01.png", "train/wood/both.jpg"), ()),
        (("train/wood/02.png", "train/wood/twice.jpg"), ("train/wood/twice.jpg",)),
    ]
    assert "across train and test" in findings[0].text


@pytest.mark.parametrize(
    ("edit", "suffix", "words"),
    [
        (lambda pixels: pixels[:100, :100], "png", "are 100×100 pixels"),
        (lambda pixels: pixels[:, :, 0], "png", "are grey"),
        (lambda pixels: pixels // 2, "png", "brightness"),
        (lambda pixels: pixels, "JPG", "are JPEG files"),
    ],
)
def test_a_fact_about_the_files_gives_a_class_away(edit, suffix, words, tmp_path, evidence_of):
    for number in range(14):
        save(tmp_path / "lake" / f"{number}.{suffix}", edit(photo([0, number])))
        save(tmp_path / "wood" / f"{number}.png", photo([1, number]))
    [finding] = check_files(evidence_of(tmp_path), QUIET).findings
    assert words in finding.text
    assert "14 of 14 “lake”" in finding.text


def test_a_swapped_picture_is_listed_with_its_likelier_class(tmp_path, evidence_of):
    write_photos(tmp_path, 30, GRAINS)
    (tmp_path / "lake" / "03.png").rename(tmp_path / "wood" / "stray.png")
    [finding] = check_labels(evidence_of(tmp_path), QUIET).findings
    assert (finding.pictures, finding.label) == (("wood/stray.png",), "lake")


def test_the_map_takes_any_tiling_and_one_class(marked, evidence_of):
    corner_apart = parse_tiling("rectangle:2x6", "0 0 0 0 0 0 0 0 0 0 0 1")
    reading = map_places(evidence_of(marked), corner_apart).read("lake")
    [[rest, corner]] = reading.rows
    assert corner > max(rest, 75)
    assert "tells “lake” from the rest" in reading.caption


def test_ignoring_leaves_no_trace_of_an_area_in_words_or_patches():
    xy = np.array([[0.1, 0.1], [0.55, 0.1], [0.9, 0.9]]) * 2**16
    patches = np.arange(16).reshape(1, 4, 4, 1)
    kept = without_areas(Codes(xy.astype(np.uint16), np.arange(3), patches), ((0, 0, 0.5, 0.25),), 0.1)
    assert kept.words.tolist() == [2]
    assert set(kept.patches.ravel()) == set(range(2, 16))


@pytest.mark.parametrize("seed", range(5))
def test_the_test_of_significance_is_fishers(seed):
    has, members = np.random.default_rng(seed).random((2, 30)) < 0.4
    table = [
        [(has & members).sum(), (has & ~members).sum()],
        [(~has & members).sum(), (~has & ~members).sum()],
    ]
    assert chance_of(has, members) == pytest.approx(fisher_exact(table, "greater").pvalue)
