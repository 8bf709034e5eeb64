import shutil
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.svm import LinearSVC

from tests.pictures import save, texture, write_scenes
from tests.recordings import write_events, write_recording
from tileviz.engine.analysis.heatmaps import find
from tileviz.engine.dataset.model import Box, Sample
from tileviz.engine.dataset.splits import random_split
from tileviz.engine.dataset.windows import Windowing
from tileviz.engine.decomposition.methods import solve
from tileviz.engine.decomposition.program import SolverError
from tileviz.engine.errors import UserError
from tileviz.engine.progress import QUIET
from tileviz.engine.project.opening import open_document
from tileviz.engine.settings import EvaluationSettings, FeatureSettings, TilingSettings
from tileviz.engine.studies import composed, objects, proxy, tilings
from tileviz.engine.studies.charts import charts_of, confusion
from tileviz.engine.studies.protocol import draw_splits
from tileviz.engine.studies.running import plan_study, prepare_trial, run_study
from tileviz.engine.studies.tables import number_rows
from tileviz.engine.tiling.notation import Tiling

TEXTURES = ("rows", "columns", "slant", "checks")


@pytest.fixture(autouse=True)
def small(monkeypatch):
    monkeypatch.setattr(tilings, "MASKS", ("rectangle:3x2", "hexagon:1"))
    monkeypatch.setattr(composed, "PICTURES", 12)


def configured(path, **settings):
    document = open_document(path)
    features = replace(document.features, words=48)
    return replace(
        document,
        features=features,
        tiling=TilingSettings(mask="rectangle:2x2"),
        evaluation=EvaluationSettings(**settings),
    )


@given(st.integers(0, 99), st.sampled_from([None, 3, 500]), st.booleans())
def test_random_splits_keep_groups_whole_and_classes_on_both_sides(seed, per_class, grouped):
    samples = [
        Sample(f"{n}", Path(), 1, 1, labels=("ab"[n % 3 > 0],), group=f"g{n % 6}" if grouped else None)
        for n in range(60)
    ]
    train, test = random_split(samples, seed, per_class)
    assert len(train) + len(test) == 60 and not {s.group or s.id for s in train} & {
        s.group or s.id for s in test
    }
    assert {s.labels for s in train} == {s.labels for s in test} == {("a",), ("b",)}
    if not grouped:
        assert (
            sorted(Counter(s.labels for s in train).values())
            == {None: [10, 20], 3: [3, 3], 500: [19, 39]}[per_class]
        )


@pytest.mark.parametrize("machine", ["kernel", "linear"])
def test_a_tiling_separates_classes_that_differ_only_in_layout(scenes, machine):
    document = configured(scenes, splits=2, machine=machine)
    report = run_study(replace(document, starred=(Tiling("rectangle:2x2", (0, 1, 0, 1)),)).inputs)
    for name in ("best-tiling", "fused", "spm", "starred-1"):
        assert report.results[name].value("accuracy") == (100, 0)
    assert report.results["fittest-tiling"].first.tilings[0].membership == (0, 1, 0, 1)
    # Some of the days are near-copies, which stay together, so a split does not test just half of them.
    days = sum(sample.labels == ("day",) for run in report.runs for sample in run.test)
    assert number_rows(confusion(report, "fused")) == [
        ["true class", "day", "night"],
        ["day", days, 0],
        ["night", 0, 8],
    ]
    assert report.runs[0].test != report.runs[1].test


def test_nothing_that_is_learned_depends_on_the_test_split(tmp_path, monkeypatch):
    """The second test split has other pictures, more of them, and the wrong labels."""
    write_scenes(tmp_path / "data" / "train")
    learned = []
    for version in (0, 1):
        shutil.rmtree(tmp_path / "data" / "test", ignore_errors=True)
        for number in range(4 + 6 * version):
            name = ("day", "night")[number % 2]
            pixels = texture(TEXTURES[number % 4], np.random.default_rng(version))
            save(tmp_path / "data" / "test" / name / f"{number}-{version}.png", pixels)
        for name, other in (("day", "night"), ("night", "day")):
            shutil.copy(
                tmp_path / "data" / "train" / (other if version else name) / "0.png",
                tmp_path / "data" / "test" / name / "copy.png",
            )
        monkeypatch.setenv("TILEVIZ_CACHE", str(tmp_path / f"cache{version}"))
        document = configured(tmp_path / "data")
        protocol = plan_study(document.inputs)
        trial = prepare_trial(document.inputs, protocol.splits[0], ("day", "night"))
        softness = trial.softness(QUIET)
        choice = tilings.choose_tilings(trial, softness, QUIET)
        embeddings = [trial.machine.embed(trial.pooler(softness)(t, QUIET), QUIET) for t in choice.to_fuse]
        scores = trial.machine.scores(np.mean(embeddings, axis=0), QUIET)
        probe = [sample.id for sample in trial.test].index(f"test/{('day', 'night')[version]}/copy.png")
        used = [outcome.tilings for outcome in run_study(document.inputs).runs[0].outcomes]
        learned.append(
            (trial.encoded.store.vocabulary.digest, softness, choice, used, scores[probe].round(5).tolist())
        )
    assert learned[0] == learned[1]


@pytest.mark.parametrize("study", ["fitness", "objects", "weak", "composed"])
def test_the_other_studies_learn_nothing_from_the_test_split_either(tmp_path, monkeypatch, study):
    """The second test split has other pictures, with other labels and boxes."""
    learned = []

    def spy(owner, name, summary):
        original = getattr(owner, name)

        def watched(*arguments, **options):
            result = original(*arguments, **options)
            learned[-1].append(summary(result))
            return result

        monkeypatch.setattr(owner, name, watched)

    def numbers_of(training):
        classifier = training.model.classifier
        return classifier.raw.weights, classifier.calibration.cuts

    for module in (objects, composed):
        spy(module, "learn_classes", numbers_of)
    spy(find, "with_pyramid", lambda model: model.pyramid)
    spy(proxy, "rank_mask", lambda ranked: (ranked.default_lambda, ranked.tilings.best()))
    spy(LinearSVC, "fit", lambda machine: machine.coef_)
    monkeypatch.setattr("tileviz.engine.parallel.CORES", 1)  # So that the fits come in one order.
    for version in (0, 1):
        samples = []
        for number in range(15 + 3 * version):
            tested = number >= 9
            random = np.random.default_rng([number, version * tested])
            label, (x, y) = TEXTURES[1 + (number + version * tested) % 3], random.integers(0, 80, 2).tolist()
            pixels = texture("rows", random)
            pixels[y : y + 48, x : x + 48] = texture(label, random)[:48, :48]
            path = save(tmp_path / f"data{version}" / f"{number}.png", pixels)
            boxes, split = (Box(label, (x, y, x + 48, y + 48)),), "test" if tested else "train"
            samples.append(Sample(path.name, path, 128, 128, labels=(label,), boxes=boxes, split=split))
        document = configured(path.parent, study=study)
        learned.append([])
        run_study(replace(document, dataset=replace(document.dataset, samples=tuple(samples))).inputs)
    assert learned[0]
    np.testing.assert_equal(*learned)


def test_the_fitness_study_correlates_what_it_plots(scenes):
    report = run_study(configured(scenes, study="fitness", splits=1, per_class=1).inputs)
    sample, equal = report.section(proxy.SAMPLE), report.section(proxy.EQUAL)
    assert (
        Counter(max(r.first.tilings[0].membership) + 1 for r in sample) == {1: 1, 2: 2, 3: 2, 4: 1}
        and len(equal) == 12
    )
    sizes = [max(r.first.tilings[0].membership) for r in report.section(proxy.LAMBDA)]
    assert sizes == sorted(sizes, reverse=True)
    run = report.runs[0]
    noisy = tuple(
        replace(o, scored=replace(o.scored, values={"map": float(n % 5)})) for n, o in enumerate(run.outcomes)
    )
    report = replace(report, runs=(replace(run, outcomes=noisy),))
    [points] = charts_of(report)["Fitness"].series.values()
    assert report.correlation(proxy.SAMPLE, "weighted") == pytest.approx(
        np.corrcoef(np.array([p[:2] for p in points]).T)[0, 1]
    )


@pytest.fixture
def four_textures(tmp_path):
    random = np.random.default_rng(0)
    for name in TEXTURES:
        for number in range(6):
            save(tmp_path / name / f"{number}.png", np.tile(texture(name, random), (2, 2)))
    return tmp_path


def test_composed_pictures_are_recognised_and_trivially_so_when_k_is_their_own(four_textures):
    report = run_study(configured(four_textures, study="composed", splits=1).inputs)
    assert report.results["bow-told-2-of-2"].value("map")[0] == 100
    assert report.results["lp-sum-2-of-4"].value("map")[0] > 80
    assert list(charts_of(report)) == ["2 objects", "3 objects", "By scale"]


def test_a_solver_that_fails_on_composed_pictures_costs_only_its_own_rows(four_textures, monkeypatch):
    def solve_unless_covered(program, solver, progress):
        if program.coverage:
            raise SolverError("No optimum.")
        return solve(program, solver, progress)

    monkeypatch.setattr(composed, "solve", solve_unless_covered)
    monkeypatch.setattr(composed, "PICTURES", 3)
    report = run_study(configured(four_textures, study="composed", splits=1).inputs)
    kept = {result.first.title for result in report.results.values()}
    assert set(composed.METHODS.values()) - kept == {"LP, coverage 50%", "The same, not normalised"}
    reasons = dict(report.problems)
    assert reasons["LP, coverage 50% (2 objects, k = 3)"].endswith("No optimum.")
    assert list(charts_of(report)) == ["2 objects", "3 objects", "By scale"]


@pytest.mark.parametrize(
    ("sizes", "asked", "words"),
    [
        ((7, 7), 3, "3 a class"),
        ((7, 7), 1000, "6 a class (not the 1,000 asked for)"),
        ((4, 20), 10, "3 to 10 a class (10 asked for)"),
    ],
)
def test_the_protocol_says_how_many_a_class_it_really_trains_on(sizes, asked, words):
    samples = []
    for label, size in zip("ab", sizes, strict=True):
        samples += [Sample(f"{label}{number}", Path(), 1, 1, labels=(label,)) for number in range(size)]
    plan = draw_splits(samples, "pictures", EvaluationSettings(splits=2, per_class=asked), Windowing())
    assert plan.description == f"2 random splits, {words} to train"


def test_events_are_tested_on_other_blocks_of_time_and_get_a_dcr(tmp_path):
    write_events(tmp_path / "events.csv", "a.mp4", write_recording(tmp_path / "a.mp4", seconds=60))
    document = configured(tmp_path, splits=1)
    [(train, test)] = plan_study(document.inputs).splits
    assert not {window.group for window in train} & {window.group for window in test}
    assert run_study(document.inputs).results["bow"].value("min_dcr")[0] == 0


def test_too_little_data_is_refused_at_once(tmp_path):
    write_scenes(tmp_path, count=1)
    with pytest.raises(UserError, match="too few examples"):
        plan_study(replace(open_document(tmp_path), features=FeatureSettings()).inputs)


def test_tilings_are_chosen_well_even_from_a_single_group(scenes):
    document = configured(scenes, by_group=True)
    samples = tuple(replace(sample, group="ab"[n % 2]) for n, sample in enumerate(document.dataset.samples))
    document = replace(
        document,
        dataset=replace(document.dataset, samples=samples),
        tiling=TilingSettings(mask="rectangle:2x1"),
    )
    for outcome in run_study(document.inputs).results["best-tiling"].outcomes:
        assert (
            outcome.tilings[0].mask != "rectangle:2x1"
        )  # The first candidate, which is blind to the layout.
