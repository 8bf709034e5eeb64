"""What the user docs promise to programs: flags, JSON keys, Python names, extras and environment variables.

Each test asks for at least these, so a release may add to them. One is changed only where users gain, and
then CHANGELOG.md gives the upgrade step.
"""

import inspect
import io
import json
import pickle
import tomllib
from argparse import ArgumentParser
from contextlib import redirect_stdout
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest

import tileviz
from tests.pictures import save, write_objects, write_scenes, write_video
from tests.recordings import write_events, write_recording
from tileviz.cli.main import main

SWITCH = ()  # A flag that takes no value.
FITNESSES = ("weighted", "authors", "paper", "joint")
FEATURES = ("sift", "sift4", "dinov2", "motion", "motion+sift")
CLASSIFIERS = ("logistic", "log-odds", "svm")

LEARNING_FLAGS = {
    "--annotations": ["boxes.json"],
    "--scheduler": ["ADDRESS"],
    "--features": [*FEATURES, "SIFT"],
    "--coding": ["hard", "soft", "llc"],
    "--step": ["4"],
    "--model": ["facebook/dinov2-small"],
    "--words": ["64"],
    "--split": ["train", "all"],
    "--labels": ["pictures", "boxes"],
    "--ignore": ["0,0,0.3,0.1"],
}

#: For each command's flags, all the choices, or else an example of a value.
FLAGS = {
    "window": {"--annotations": ["boxes.json"], "--demo": SWITCH, "--scheduler": ["ADDRESS"]},
    "tilings": {"--equal": SWITCH, "--count": SWITCH},
    "info": {"--annotations": ["boxes.json"]},
    "rank": {
        **LEARNING_FLAGS,
        "--mask": ["hexagon:2", "mask.json"],
        "--top": ["5"],
        "--fitness": [*FITNESSES, "Paper"],
        "--lambda": ["0", "0.01"],
        "--class": ["day"],
        "--together": ["1,2"],
        "--distinct": SWITCH,
    },
    "decompose": {
        **LEARNING_FLAGS,
        "--target-split": ["val"],
        "--classes": ["cat,dog"],
        "--own-classes": SWITCH,
        "--suggest": SWITCH,
        "--view": ["heatmap", "outlines", "weights"],
        "--show": ["cat"],
        "--gamma": ["0.1"],
        "--coverage": ["0.5"],
        "--grid": ["8"],
        "--cells": ["hexagon:2"],
        "--tiling": ["0 0 1"],
        "--method": ["lp", "round", "spm", "mrf", "voting"],
        "--solver": ["exact", "live"],
        "--classifier": CLASSIFIERS,
        "--weak": ["0", "10"],
        "--context": ["cat"],
        "--steadiness": ["0.5"],
        "--preset": ["default", "paper"],
        "--out": ["results"],
        "--formats": ["png,svg,pdf,npz,csv,mp4,gif", "PNG, csv"],
    },
    "evaluate": {
        **LEARNING_FLAGS,
        "--study": ["tilings", "fitness", "objects", "weak", "composed"],
        "--train-per-class": ["100"],
        "--splits": ["5"],
        "--by-group": SWITCH,
        "--svm": ["auto", "kernel", "linear"],
        "--mask": ["hexagon:2"],
        "--fitness": [*FITNESSES, "Paper"],
        "--gamma": ["0.1"],
        "--coverage": ["0.5"],
        "--classifier": CLASSIFIERS,
        "--out": ["figures"],
    },
    "cache": {"--clear": SWITCH},
}

#: All that each command needs in order to run.
OPERANDS = {
    "window": [],
    "tilings": ["rectangle:2x2"],
    "info": ["photos"],
    "rank": ["photos"],
    "decompose": ["photos", "new.jpg"],
    "evaluate": ["photos"],
    "cache": [],
}


def parsed(command, *arguments):
    parser = ArgumentParser(allow_abbrev=False)
    import_module(f"tileviz.cli.{command}").add_arguments(parser)
    return parser.parse_intermixed_args([*OPERANDS[command], *arguments])


def printed(*arguments):
    """Return the standard output of a command that must succeed."""
    with redirect_stdout(io.StringIO()) as output:
        assert main([str(argument) for argument in arguments]) == 0
    return output.getvalue()


def answer(*arguments):
    return json.loads(printed(*arguments, "--json"))


def key_paths(content, prefix=""):
    """Yield every key, with a nested one as ``outer.inner``. A list stands for all of its items."""
    if isinstance(content, dict):
        for key, value in content.items():
            yield prefix + key
            yield from key_paths(value, f"{prefix}{key}.")
    elif isinstance(content, list):
        for item in content:
            yield from key_paths(item, prefix)


def assert_keys(content, keys, under=""):
    """Check for each of the `keys`, which are separated by spaces, below the path `under`."""
    prefix = f"{under}." if under else ""
    missing = {prefix + key for key in keys.split()} - set(key_paths(content))
    assert not missing


@pytest.fixture(scope="module")
def layouts(tmp_path_factory):
    """Pictures of two classes, and a file that must be skipped."""
    root = write_scenes(tmp_path_factory.mktemp("released") / "layouts", count=4)
    (root / "day" / "bad.jpg").write_text("no")
    return root


@pytest.fixture(scope="module")
def objects(tmp_path_factory):
    """Pictures with boxes of two classes, and a file that must be skipped."""
    root = tmp_path_factory.mktemp("released") / "objects"
    write_objects(root, count=4)
    (root / "bad.jpg").write_text("no")
    return root


@pytest.mark.parametrize("command", FLAGS)
def test_every_flag_takes_its_values(command):
    plain = parsed(command)
    for flag, values in FLAGS[command].items():
        if values is SWITCH:
            assert parsed(command, flag) != plain, f"{flag} is off by default"
        for value in values:
            parsed(command, flag, value)


@pytest.mark.parametrize(
    ("command", "earlier", "last"),
    [
        ("rank", ["--mask", "ellipse:2"], ["--mask", "hexagon:1"]),
        ("evaluate", ["--mask", "ellipse:2"], ["--mask", "hexagon:1"]),
        ("rank", ["--ignore", "0,0,0.1,0.1"], ["--ignore", "0.5,0.5,1,1"]),
        ("decompose", ["--ignore", "0,0,0.1,0.1"], ["--ignore", "0.5,0.5,1,1"]),
        ("evaluate", ["--ignore", "0,0,0.1,0.1"], ["--ignore", "0.5,0.5,1,1"]),
        ("decompose", ["second.jpg"], ["third.jpg"]),
        ("window", ["photos"], []),
    ],
)
def test_earlier_values_are_kept(command, earlier, last):
    assert parsed(command, *earlier, *last) != parsed(command, *last)


def test_the_version_is_printed(capsys):
    with pytest.raises(SystemExit) as exit_:
        main(["--version"])
    assert exit_.value.code == 0
    assert capsys.readouterr().out == f"tileviz {tileviz.__version__}\n"


def test_a_mistake_gives_one_line_that_names_the_choices_and_status_2(layouts, capsys):
    assert main(["rank", str(layouts), "--features", "unknown", "--json"]) == 2
    output = capsys.readouterr()
    assert output.out == ""
    [line] = output.err.splitlines()
    assert all(kind in line for kind in FEATURES)


def test_tilings():
    listed = answer("tilings", "rectangle:2x1")
    counted = answer("tilings", "rectangle:2x1", "--count")
    assert counted.items() >= {"mask": "rectangle:2x1", "count": 2, "exact": True}.items()
    assert listed.items() >= {"mask": "rectangle:2x1", "count": 2, "exact": True}.items()
    assert listed["tilings"] == [[0, 0], [0, 1]]
    assert printed("tilings", "rectangle:2x1") == "0 0\n0 1\n"
    assert printed("tilings", "rectangle:2x2", "--equal", "--count") == "4\n"


def test_info(objects, tmp_path):
    pictures = answer("info", objects)
    assert_keys(pictures, "classes samples skipped.path skipped.reason warnings")
    assert_keys(pictures, "path width height labels split boxes.label boxes.xyxy", under="samples")

    write_video(tmp_path / "clip.mp4")
    events = tmp_path / "events.csv"
    events.write_text("file,start,end,label\nclip.mp4,0.5,1.5,visit\n")
    video = answer("info", tmp_path, "--annotations", events)
    assert_keys(video, "frames events.label events.first events.end", under="samples")


def test_rank_and_its_defaults(layouts):
    ranked = answer("rank", layouts, "--words", 8)
    assert_keys(ranked, "searched exhaustive lambda features classes skipped.path skipped.reason")
    assert_keys(ranked, "rank mask membership regions fitness", under="tilings")
    assert_keys(ranked, "regions gain chance bound beats_chance", under="gain")

    defaults = "--mask rectangle:4x4 --top 10 --fitness weighted --features sift --labels pictures"
    assert answer("rank", layouts, "--words", 8, *defaults.split()) == ranked


def test_decompose_and_its_defaults(objects):
    found = answer("decompose", objects, objects / "0.png", "--features", "sift")
    assert_keys(found, "miou mean_iou skipped.path skipped.reason")
    assert_keys(found, "path objective trained_on weights.slant shares.slant iou.slant", under="images")

    defaults = (
        "--features sift --words 1024 --coding hard --step 6 --labels boxes --classes checks,slant "
        "--gamma 0.05 --coverage 0 --grid 16 --method lp --solver exact --classifier logistic "
        "--outline"
    )
    assert answer("decompose", objects, objects / "0.png", *defaults.split()) == found


def test_decompose_gives_eight_frames_of_a_video_and_one_list_for_a_mask(objects, tmp_path):
    video = write_video(tmp_path / "clip.mp4")
    found = answer("decompose", objects, video, "--features", "sift", "--words", 8, "--cells", "ellipse:1")
    assert len({image["frame"] for image in found["images"]}) == 8
    assert np.shape(found["images"][0]["weights"]["slant"]) == (5,)


def test_decompose_writes_png_and_numpy_by_default(objects, tmp_path):
    printed("decompose", objects, objects / "0.png", "--features", "sift", "--words", 8, "--out", tmp_path)
    assert {path.suffix for path in tmp_path.rglob("*")} >= {".png", ".npz"}


def result_names(report):
    return {result["name"] for result in report["results"]}


def test_evaluate_studies_tilings_by_default(layouts):
    report = answer("evaluate", layouts, "--words", 8, "--splits", 1, "--mask", "rectangle:2x2")
    assert_keys(report, "protocol skipped.path skipped.reason")
    assert_keys(report, "name title splits ap.day level tilings.mask tilings.membership", under="results")
    assert_keys(report, "accuracy accuracy_spread map map_spread voc_map voc_map_spread", under="results")
    assert result_names(report) >= {"bow", "grid-2x2", "spm", "best-tiling", "fittest-tiling", "fused"}


def test_evaluate_fitness_on_three_random_halves_by_default(layouts):
    report = answer("evaluate", layouts, "--words", 8, "--study", "fitness", "--mask", "rectangle:2x2")
    measures = " ".join([*FITNESSES, "divergence"])
    assert_keys(report, measures, under="r.sample")
    assert_keys(report, measures, under="r.equal")
    assert_keys(report, f"{measures} factor lambda", under="results")
    assert max(result["splits"] for result in report["results"]) == 3


def test_evaluate_objects(tmp_path):
    write_objects(tmp_path, count=12)
    annotations = json.loads((tmp_path / "boxes.json").read_text())
    # Some pictures keep one class and some both, which is where `multi_map` applies.
    del annotations["annotations"][::3]
    (tmp_path / "boxes.json").write_text(json.dumps(annotations))

    quick = ["--features", "sift", "--words", 8, "--splits", 1, "--classifier", "log-odds"]
    report = answer("evaluate", tmp_path, "--study", "objects", *quick)
    assert_keys(report, "multi_map multi_map_spread", under="results")
    assert result_names(report) >= {"boxes", "boxes-mapped", "lp-decomposed", "lp-decomposed-mapped"}


def test_evaluate_recordings(tmp_path):
    events = write_recording(tmp_path / "camera.mp4", seconds=30)
    annotations = write_events(tmp_path / "events.csv", "camera.mp4", events)
    dataset = [tmp_path / "camera.mp4", "--annotations", annotations, "--words", 8, "--mask", "rectangle:2x2"]

    ranked = answer("rank", *dataset)
    assert ranked == answer("rank", *dataset, "--features", "motion", "--fitness", "joint")
    report = answer("evaluate", *dataset, "--splits", 1)
    assert_keys(report, "min_dcr min_dcr_spread", under="results")


def test_cache_is_where_tileviz_cache_says(layouts, tmp_path, monkeypatch):
    monkeypatch.setenv("TILEVIZ_CACHE", str(tmp_path))
    printed("rank", layouts, "--words", 8, "--mask", "rectangle:2x1")
    usage = answer("cache")
    assert usage["path"] == str(tmp_path)
    for part in ("activity", "codes", "rankings", "vocabularies"):
        assert_keys(usage, "entries size", under=part)
    assert usage["codes"]["entries"] > 0
    assert answer("cache", "--clear")["codes"]["entries"] == 0


def test_tileviz_state_is_still_read():
    """Only the window writes there, and no command shows the folder, so this looks in the source."""
    sources = Path(tileviz.__file__).parent.rglob("*.py")
    assert any('"TILEVIZ_STATE"' in path.read_text(encoding="utf-8") for path in sources)


def test_the_extras_and_the_script():
    pyproject = Path(__file__).parent.parent / "pyproject.toml"
    project = tomllib.loads(pyproject.read_text(encoding="utf-8"))["project"]
    assert project["optional-dependencies"].keys() >= {"deep", "cluster", "bundle", "dev"}
    assert "tileviz" in project["scripts"]


REQUIRED = inspect.Parameter.empty

#: The parameters of each public call, in order, with their defaults.
SIGNATURES = {
    "decompose": {"scores": REQUIRED, "gamma": 0.05, "coverage": 0.0, "solver": "exact"},
    "WordExtractor": {"features": "sift", "n_words": 1024, "coding": "hard", "step": 6},
    "WordExtractor.fit": {"X": REQUIRED, "y": None},
    "WordExtractor.transform": {"X": REQUIRED},
    "WordExtractor.fit_transform": {"X": REQUIRED, "y": None},
    "TilingPooler": {"mask": "rectangle:4x4", "fitness": "weighted", "lam": None},
    "TilingPooler.fit": {"X": REQUIRED, "y": None},
    "TilingPooler.transform": {"X": REQUIRED},
    "TilingPooler.fit_transform": {"X": REQUIRED, "y": None},
    "Decomposer": {"gamma": 0.05, "coverage": 0.0, "grid": 16, "classifier": "logistic", "solver": "live"},
    "Decomposer.fit": {"X": REQUIRED, "y": REQUIRED, "boxes": None},
    "Decomposer.decompose": {"X": REQUIRED},
    "Decomposer.transform": {"X": REQUIRED},
    "Decomposer.fit_transform": {"X": REQUIRED, "y": None},
}


@pytest.mark.parametrize("call", SIGNATURES)
def test_signatures(call):
    name, _, method = call.partition(".")
    assert name in tileviz.__all__
    function = getattr(tileviz, name)
    if method:
        function = getattr(function(), method)
    signature = inspect.signature(function)

    released = SIGNATURES[call]
    leading = list(signature.parameters.values())[: len(released)]
    assert [(parameter.name, parameter.default) for parameter in leading] == list(released.items())
    assert all(parameter.kind is parameter.POSITIONAL_OR_KEYWORD for parameter in leading)
    signature.bind(**released)  # Raises if a new parameter has no default.


def test_decompose_from_python():
    result = tileviz.decompose([[[2.0, 1.0, -3.0]], [[-1.0, -1.0, 0.5]]], gamma=0.1)
    assert isinstance(result, tileviz.Decomposition)
    assert result.weights.round(6).tolist() == [[[1, 1, 0]], [[0, 0, 1]]]
    assert result.objective == pytest.approx(3.3)
    with pytest.raises(ValueError, match="shape"):
        tileviz.decompose([1.0, 2.0])


def test_what_the_estimators_learn_and_give():
    y = np.arange(8) % 2
    maps = np.random.default_rng(0).normal(0, 0.1, (8, 16, 16, 3))
    maps[y == 0, :8] += 1
    maps[y == 1, 8:] += 1

    extractor = tileviz.WordExtractor("precomputed", n_words=2).fit(maps)
    assert extractor.centres_.shape == (2, 3)
    words = extractor.transform(maps)
    assert isinstance(words, list)
    words = pickle.loads(pickle.dumps(words))
    assert words[0].positions.shape == (256, 2)
    assert words[0].words.shape == words[0].mass.shape == (256,)

    pooler = tileviz.TilingPooler("rectangle:2x2").fit(words[1:], y[1:])
    assert pooler.membership_.tolist() == [0, 1, 0, 1]
    assert pooler.fitness_ > pooler.lambda_ > 0
    assert pooler.transform([words[0]]).shape == (1, 2 * 2)

    decomposer = tileviz.Decomposer(grid=2).fit(words[1:], y[1:])
    assert decomposer.classes_.tolist() == [0, 1]
    [found] = decomposer.decompose(words[:1])
    assert isinstance(found, tileviz.Decomposition)
    assert found.weights.shape == (2, 2, 2)
    assert decomposer.transform(words[:1]).shape == (1, 3 * 2)


def test_the_extractor_takes_paths_pixels_and_pairs(tmp_path):
    pixels = np.random.default_rng(0).integers(0, 255, (48, 64, 3), np.uint8)
    path = save(tmp_path / "noise.png", pixels)
    grey = pixels[..., 0]
    assert len(tileviz.WordExtractor(n_words=2).fit_transform([path, str(path), pixels, grey])) == 4

    positions = np.array([[0.25, 0.5], [0.75, 0.5]])
    [words] = tileviz.WordExtractor("precomputed", n_words=2).fit_transform([(positions, np.eye(2))])
    assert words.positions == pytest.approx(positions, abs=1e-4)
