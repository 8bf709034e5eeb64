from dataclasses import replace
from math import comb
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from tests.photos import credited, photo, write_photos
from tests.pictures import save
from tileviz.engine.analysis.audit import border
from tileviz.engine.analysis.audit.accuracy_map import map_places
from tileviz.engine.analysis.audit.border import check_border
from tileviz.engine.analysis.audit.duplicates import check_copies
from tileviz.engine.analysis.audit.evidence import gather
from tileviz.engine.analysis.audit.files import check_files
from tileviz.engine.analysis.audit.findings import chance_of, sides_of_frame
from tileviz.engine.analysis.audit.labels import check_labels
from tileviz.engine.analysis.audit.marks.checking import check_marks
from tileviz.engine.analysis.audit.marks.grey_pictures import read_grey
from tileviz.engine.analysis.audit.run import run_audit
from tileviz.engine.analysis.audit.sources import check_sources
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

    def gathered(folder, **fields):
        inputs = replace(inputs_of(folder), **fields)
        return gather(inputs, replace(vocabulary, ignored=inputs.ignored))

    return gathered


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
    assert len(result.inspection.checked) == 6


def wandering(pixels, number):
    return credited(pixels, (3 + number * 17 % 55, 15 + number * 37 % 100))


def faint(pixels, number):
    return cv2.addWeighted(pixels, 0.7, credited(pixels, (30, 68)), 0.3, 0)


def grey_and_wandering(pixels, number):
    at = np.random.default_rng(number).integers(14, 80, 2).tolist()
    return cv2.putText(pixels.copy(), "AP-7", at, cv2.FONT_HERSHEY_SIMPLEX, 0.4, (75, 75, 75), 1)


def test_a_wandering_mark_in_a_middle_grey_is_found(tmp_path, evidence_of):
    def edit(pixels, name, number):
        soft = cv2.GaussianBlur(pixels, (0, 0), 2) // 2 + 90
        return grey_and_wandering(soft, number) if name == "lake" and number < 14 else soft

    [mark] = check_marks(evidence_of(write_photos(tmp_path, edit=edit)), QUIET).findings
    assert set(mark.pictures) <= set(MARKED) and len(mark.pictures) >= 10


def test_bright_squares_on_a_lattice_are_no_mark(tmp_path, evidence_of):
    def edit(pixels, name, number):
        random = np.random.default_rng([number, ord(name[0])])
        levels = random.normal(10, 1, (36, 45))
        for place in random.permutation(12)[:6]:
            top, left = 2 + 12 * (place // 4), 3 + 10 * (place % 4)
            levels[top : top + 7, left : left + 7] += 220 if name == "lake" else 12
        return levels.clip(0, 255).astype(np.uint8)

    assert not check_marks(evidence_of(write_photos(tmp_path, 10, edit=edit)), QUIET).findings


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


def scanned(subject, grainy):
    """A round subject on an empty ground, or else clouds all over, with a faint grain on the lakes."""

    def edit(pixels, name, number):
        if subject:
            disc = cv2.circle(np.zeros((128, 128, 1), np.uint8), (64, 64), 44, 1, cv2.FILLED)
            pixels = np.where(disc, pixels, 30)
        noise = np.random.default_rng([number, ord(name[0])]).normal(0, 2, (128, 128))
        grain = cv2.blur(noise, (9, 1) if grainy and name == "lake" else (1, 9))
        return (pixels + 3 * grain[:, :, None]).clip(0, 255).astype(np.uint8)

    return edit


@pytest.mark.parametrize(
    ("subject", "grainy", "found"),
    [(True, True, True), (True, False, False), (False, True, False)],
    ids=["two scanners", "only the subjects differ", "two textures"],
)
def test_a_difference_everywhere_is_a_finding_only_if_empty_places_have_it(subject, grainy, found, tmp_path):
    inputs = inputs_of(write_photos(tmp_path, 30, GRAINS, scanned(subject, grainy)))
    evidence = gather(inputs, vocabulary_for(inputs, inputs.dataset.samples))
    findings = check_sources(evidence, QUIET).findings
    assert [(finding.kind, finding.areas) for finding in findings] == [("source", ())] * found


def test_one_layout_with_no_empty_place_is_no_sign_of_two_sources(tmp_path):
    def over_one_backdrop(pixels, name, number):
        return scanned(subject=False, grainy=True)(pixels // 8 + photo(99) // 8, name, number)

    inputs = inputs_of(write_photos(tmp_path, 30, GRAINS, over_one_backdrop))
    evidence = gather(inputs, vocabulary_for(inputs, inputs.dataset.samples))
    assert min(place.value for place in map_places(evidence).read().places) > 0.8
    assert not check_sources(evidence, QUIET).findings


def test_ignoring_the_empty_places_does_not_mend_a_difference_everywhere(tmp_path):
    write_photos(tmp_path, 30, GRAINS, scanned(subject=True, grainy=True))
    inputs = replace(inputs_of(tmp_path), ignored=tuple(sides_of_frame(0.25, 0.25).values()))
    [finding] = check_sources(gather(inputs, vocabulary_for(inputs, inputs.dataset.samples)), QUIET).findings
    assert "No area can be ignored" in finding.text


def drawn_words(evidence, in_border, in_middle, subject):
    """Word counts for a 6×6 grid. The classes use two sets of words unequally, by so much in each part."""
    sign = np.where(evidence.truth[:, 0], 1, -1)[:, None, None]
    lean = np.pad(np.full((4, 4), in_middle), 1, constant_values=in_border).reshape(1, 36, 1)
    rates = 1 + sign * lean * np.resize([1, -1], 16)
    rates.reshape(-1, 6, 6, 16)[:, 2:4, 1:5, :8] *= 8 if subject else 1
    counts = 20 * rates + np.sqrt(20 * rates) * np.random.default_rng(0).normal(size=rates.shape).clip(-4)
    return SimpleNamespace(histograms=lambda tiles: counts[:, tiles].sum(axis=1))


@pytest.mark.parametrize(
    ("in_border", "in_middle", "subject", "found"),
    [
        (0.04, 0.04, True, False),  # Both are nearly always right, as for a boat on water.
        (0.075, 0.04, True, True),
        (0.048, 0.04, False, False),  # A sky may tell a little more than the middle.
        (0.08, 0.04, False, True),
        (0, 0, True, False),
    ],
)
def test_a_border_must_tell_clearly_more_than_the_middle(
    in_border, in_middle, subject, found, marked, evidence_of, monkeypatch
):
    evidence = evidence_of(marked)
    monkeypatch.setattr(
        border, "tested_words", lambda *_: drawn_words(evidence, in_border, in_middle, subject)
    )
    assert bool(check_border(evidence, QUIET).findings) == found


def test_leaving_out_the_spare_copies_empties_no_split(tmp_path, evidence_of):
    for scene in range(12):
        for name in (f"train/{'ab'[scene % 2]}/{scene}-0", f"train/{'ab'[scene % 2]}/{scene}-1"):
            save(tmp_path / f"{name}.png", photo(scene))
        save(tmp_path / "test" / "ab"[scene % 2] / f"{scene}.png", photo(scene))
    [finding] = check_copies(evidence_of(tmp_path), QUIET).findings
    kept = [name.rpartition("/")[0] for name in set(finding.pictures) - set(finding.spare)]
    assert sorted(kept) == ["test/a"] * 2 + ["test/b"] * 2 + ["train/a"] * 4 + ["train/b"] * 4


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


def shot(number):
    """One of many near-copies, each a little along and with its own noise."""
    noise = np.random.default_rng(number).integers(0, 9, (128, 128, 3), np.uint8)
    return cv2.add(photo(99, 134)[number % 5 :, number % 4 :][:128, :128], noise)


@pytest.mark.parametrize("own", [0, 8])
def test_many_near_copies_across_splits_are_found(own, tmp_path, evidence_of):
    """With no pictures of its `own` beside them, a class is one fixed scene."""
    for place, split in enumerate(("train", "test")):
        for number in range(8 * place, 8 * place + 8):
            save(tmp_path / split / "lake" / f"shot{number}.png", shot(number))
            save(tmp_path / split / "wood" / f"{number}.png", photo([1, number]))
            if own:
                save(tmp_path / split / "lake" / f"{number}.png", photo([0, number]))
    [finding] = check_copies(evidence_of(tmp_path), QUIET).findings
    assert len(finding.pictures) == 16
    assert "across train and test" in finding.text


@pytest.mark.parametrize(("classes", "findings"), [(("lake",), 1), (("lake", "wood"), 0)])
def test_a_fixed_camera_is_a_finding_only_if_one_class_has_it(classes, findings, tmp_path, evidence_of):
    write_photos(
        tmp_path, 8, edit=lambda _, name, n: shot(n + 8 * (name == "wood")) if name in classes else None
    )
    assert len(check_copies(evidence_of(tmp_path), QUIET).findings) == findings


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


@pytest.mark.parametrize("size", [(150, 110), (250, 90)])
def test_a_size_or_shape_that_resizing_hides_is_only_noted(size, tmp_path, evidence_of):
    write_photos(tmp_path, 14, edit=on_lakes(lambda pixels, number: cv2.resize(pixels, size)))
    check = check_files(evidence_of(tmp_path), QUIET)
    assert not check.findings
    assert "14 of 14 “lake” pictures are {}×{} pixels".format(*size) in check.scope


def test_thumbnails_in_a_part_of_a_class_are_found(tmp_path, evidence_of):
    def resized(pixels, number):
        return cv2.resize(pixels, (120, 120) if number < 22 else (60, 60))

    [finding] = check_files(
        evidence_of(write_photos(tmp_path, 40, edit=on_lakes(resized, 40))), QUIET
    ).findings
    assert "18 of 40 “lake” pictures are 60×60" in finding.text


def test_an_ignored_area_gives_no_class_away(tmp_path, evidence_of):
    def red_top(pixels, name, number):
        pixels = pixels[:, :, [0, 0, 0]]
        pixels[:48] = (255, 200, 200) if name == "lake" else 0
        return pixels

    write_photos(tmp_path, 14, edit=red_top)
    assert len(check_files(evidence_of(tmp_path), QUIET).findings) == 2
    assert not check_files(evidence_of(tmp_path, ignored=((0, 0, 1, 0.375),)), QUIET).findings


def test_the_search_for_marks_sees_nothing_of_an_ignored_area(tmp_path):
    save(tmp_path / "clean.png", photo(0)[:, :, 0])
    save(
        tmp_path / "spoiled.png",
        cv2.rectangle(photo(0)[:, :, [0, 0, 0]].copy(), (32, 32), (63, 63), (255, 0, 0), -1),
    )
    one, other = (read_grey(s, 0.8, ((0.25, 0.25, 0.5, 0.5),), QUIET) for s in open_dataset(tmp_path).samples)
    assert np.array_equal(one.grey, other.grey)
    assert np.array_equal(one.colour, other.colour)


def own_evidence(folder):
    """With enough words of its own that a result does not hang on the luck of k-means."""
    inputs = Inputs(open_dataset(folder), FeatureSettings(words=512))
    return gather(inputs, vocabulary_for(inputs, inputs.dataset.samples))


def test_a_swapped_picture_is_listed_with_its_likelier_class(tmp_path):
    write_photos(tmp_path, 45, GRAINS)
    (tmp_path / "lake" / "03.png").rename(tmp_path / "wood" / "stray.png")
    [finding] = check_labels(own_evidence(tmp_path), QUIET).findings
    assert (finding.pictures, finding.label) == (("wood/stray.png",), "lake")
    assert "looks more like “lake” to a classifier" in finding.text


def test_the_copies_of_a_swapped_picture_do_not_vouch_for_each_other(tmp_path):
    write_photos(tmp_path, 45, GRAINS)
    lake = tmp_path / "lake" / "03.png"
    strays = [f"wood/stray-{number}.png" for number in range(3)]
    for stray in strays:
        (tmp_path / stray).write_bytes(lake.read_bytes())
    lake.unlink()
    [finding] = check_labels(own_evidence(tmp_path), QUIET).findings
    assert sorted(finding.pictures) == strays


def test_a_skyscraper_is_not_taken_for_a_bedroom(real_data):
    dataset = open_dataset(real_data / "scene15")
    classes = [[s for s in dataset.samples if name in s.labels][:50] for name in ("Bedroom", "TallBuilding")]
    inputs = Inputs(replace(dataset, samples=(*classes[0], *classes[1])))
    evidence = gather(inputs, vocabulary_for(inputs, inputs.dataset.samples))
    for check in (check_labels, check_files, check_border):
        assert [finding.text for finding in check(evidence, QUIET).findings] == []


def test_the_map_takes_any_tiling_and_one_class(marked):
    corner_apart = parse_tiling("rectangle:2x6", "0 0 0 0 0 0 0 0 0 0 0 1")
    reading = map_places(own_evidence(marked), corner_apart).read("lake")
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
    having, size, both = int(has.sum()), int(members.sum()), int((has & members).sum())
    ways = sum(comb(having, count) * comb(30 - having, size - count) for count in range(both, size + 1))
    assert chance_of(has, members) == pytest.approx(ways / comb(30, size))
