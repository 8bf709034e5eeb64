import numpy as np
import pytest
from onnx import TensorProto

from tests.classifiers import SIDE, TAG, Net, lake_or_wood, write_tagged
from tileviz.engine.analysis.audit.findings import Finding, Severity, sides_of_frame
from tileviz.engine.analysis.explain.advice import advise
from tileviz.engine.analysis.explain.attribution import attribute
from tileviz.engine.analysis.explain.classifier import Classifier
from tileviz.engine.analysis.explain.names import in_datasets_words, read_names
from tileviz.engine.analysis.explain.network import ClassifierSettings, set_up
from tileviz.engine.analysis.explain.picture import look_at
from tileviz.engine.analysis.explain.places import Places, shape_of
from tileviz.engine.analysis.explain.predictions import predict
from tileviz.engine.analysis.explain.preprocessing import PRESETS, own_scaling
from tileviz.engine.analysis.explain.verdicts import _furthest_from, _outcome, judge
from tileviz.engine.errors import Cancelled, UserError
from tileviz.engine.features.backbones.base import open_session
from tileviz.engine.features.covering import hidden_pixels
from tileviz.engine.io.datasets.opening import open_dataset
from tileviz.engine.progress import Progress
from tileviz.engine.tiling.notation import parse_tiling

RANDOM = np.random.default_rng(0)
FILTERS = RANDOM.normal(size=(5, 3, 8, 8)) / 8
MATRIX = RANDOM.normal(size=(5, 2))
BIAS = RANDOM.normal(size=2)
PICTURE = RANDOM.integers(0, 256, (32, 48, 3), np.uint8)
UNIT = PRESETS["0-1"]


@pytest.fixture(scope="module")
def dataset(tmp_path_factory):
    return open_dataset(write_tagged(tmp_path_factory.mktemp("tagged")))


def network_of(path, dataset, scaling=UNIT, **settings):
    return set_up(Classifier(path), ClassifierSettings(scaling=scaling, **settings), dataset)


def body(batch="n"):
    return Net([batch, 3, 32, 48]).then("Conv", FILTERS, strides=[8, 8]).then("Relu")


def dense(net):
    return net.then("Flatten").then("Gemm", MATRIX, BIAS)


def plain_output(path, batch):
    [output] = open_session(str(path)).run(None, {"picture": batch})
    return output[0].ravel()


HEADS = {
    "gemm": lambda: dense(body().then("GlobalAveragePool")),
    "fixed batch": lambda: dense(body(3).then("GlobalAveragePool")),
    "whole pool": lambda: dense(body().then("AveragePool", kernel_shape=[4, 6])),
    "matmul": lambda: (
        body().then("ReduceMean", axes=[2, 3], keepdims=0).then("MatMul", MATRIX).then("Add", BIAS)
    ),
    "convolution": lambda: body().then("GlobalAveragePool").then("Conv", MATRIX.T[..., None, None], BIAS),
    "no layer": lambda: body().then("Conv", MATRIX.T[..., None, None], BIAS).then("GlobalAveragePool"),
    "reshape": lambda: body(1).then("GlobalAveragePool").then("Reshape", [1, 5]).then("Gemm", MATRIX, BIAS),
    "map last": lambda: dense(body().then("Transpose", perm=[0, 2, 3, 1]).then("ReduceMean", axes=[1, 2])),
    "softmax": lambda: dense(body().then("GlobalAveragePool")).then("Softmax"),
}


@pytest.mark.parametrize("head", HEADS)
def test_exact_scores_are_each_cells_own_and_sum_to_the_logits(head, dataset, tmp_path):
    network = network_of(HEADS[head]().save(tmp_path / "m.onnx"), dataset)
    [(logits, scores)] = network.score([PICTURE], with_cells=True)
    cells = network.parts(scores, [1, 0])[::-1]

    patches = (PICTURE / 255).reshape(4, 8, 6, 8, 3)
    features = np.einsum("ryxwc,fcyw->rxf", patches, FILTERS).clip(0)
    expected = np.moveaxis(features @ MATRIX + BIAS, -1, 0) / 24
    assert network.method == "exact"
    assert np.allclose(cells, expected, atol=1e-5)
    assert np.allclose(cells.sum(axis=(1, 2)), logits, atol=1e-5)


@pytest.mark.parametrize(
    "make",
    [
        lambda: dense(body().then("GlobalMaxPool")),
        lambda: dense(body().then("GlobalAveragePool").then("Tanh")),
        # These two read like a global average, and only the numbers show that they are none.
        lambda: dense(body().then("AveragePool", kernel_shape=[3, 4], strides=[3, 4])),
        lambda: (
            body()
            .then("AveragePool", kernel_shape=[4, 3], strides=[4, 3])
            .then("Flatten")
            .then("Gemm", np.vstack([MATRIX, -MATRIX]))
        ),
    ],
)
def test_any_other_network_is_explained_by_occlusion(make, dataset, tmp_path):
    assert network_of(make().save(tmp_path / "m.onnx"), dataset).method == "occlusion"


def test_channels_last_bytes_and_grey_get_the_picture_as_they_expect_it(dataset, tmp_path):
    def ending(net, filters=FILTERS):
        return dense(net.then("Conv", filters, strides=[8, 8]).then("Relu").then("GlobalAveragePool"))

    last = ending(Net([None, 32, 48, 3]).then("Transpose", perm=[0, 3, 1, 2])).save(tmp_path / "last.onnx")
    [scored] = network_of(last, dataset, own_scaling([127.5], [127.5]), bgr=True).score([PICTURE])
    assert np.allclose(
        scored.logits, plain_output(last, np.float32(PICTURE[None, ..., ::-1] / 127.5 - 1)), atol=1e-4
    )

    raw = Net([1, 32, 48, 3], TensorProto.UINT8).then("Cast", to=1).then("Transpose", perm=[0, 3, 1, 2])
    raw = ending(raw).save(tmp_path / "bytes.onnx")
    [scored] = network_of(raw, dataset, None).score([PICTURE])
    assert np.allclose(scored.logits, plain_output(raw, PICTURE[None]))

    grey = ending(Net(["n", 1, "h", "w"]), FILTERS[:, :1]).save(tmp_path / "grey.onnx")
    network = network_of(grey, dataset, None)
    [scored] = network.score([PICTURE[..., :1].repeat(3, axis=2)])
    assert network.preprocessing.size == (SIDE, SIDE)
    assert np.allclose(
        scored.logits, plain_output(grey, np.float32(PICTURE[None, None, ..., 0] / 255)), atol=1e-5
    )


def test_a_single_output_is_the_probability_of_the_second_class(dataset, tmp_path):
    net = body().then("GlobalAveragePool").then("Flatten").then("Gemm", MATRIX[:, :1]).then("Sigmoid")
    path = net.save(tmp_path / "m.onnx")
    network = network_of(path, dataset)
    [(logits, scores)] = network.score([PICTURE], with_cells=True)
    cells = network.parts(scores, [1, 0])[::-1]
    [expected] = plain_output(path, np.float32(np.moveaxis(PICTURE, -1, 0)[None] / 255))
    assert np.allclose(network.probabilities(logits), [1 - expected, expected], atol=1e-5)
    assert np.allclose(cells.sum(axis=(1, 2)), logits, atol=1e-5)
    assert network_of(path, dataset, names=("Lake",)).names == ("wood", "lake")


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (body, "one score for each class"),
        (lambda: Net([1, 10]).then("Relu"), "its input must be"),
        (lambda: Net([1, 4, 32, 32]).then("GlobalAveragePool"), "1 or 3 channels"),
        (lambda: body().then("GlobalAveragePool"), "5 outputs, but the dataset has 2 classes"),
        (lambda: dense(body().then("GlobalAveragePool")).then("Div", 0.0), "finite"),
        (lambda: Net([1, 3, "h", "w"]).then("Flatten").then("Gemm", MATRIX), "try another size"),
    ],
)
def test_a_model_that_does_not_fit_is_told_why(make, cause, dataset, tmp_path):
    with pytest.raises(UserError, match=cause):
        network_of(make().save(tmp_path / "m.onnx"), dataset)


@pytest.mark.parametrize(
    "text",
    [
        "wood\nno\nbig lake\n",
        "\ufeffwood\r\nno\r\nbig lake\r\n\r\n",
        "wood, no, big lake",
        "0 wood\n1 no\n2 big lake",
        "index,name\n2,big lake\n0,wood\n1,no",
        'label;id\n"wood";0\nno;1\nbig lake;2',
        '"id","name"\n"1","no"\n"0","wood"\n"2","big lake"',
        '"0","wood"\n"1","no"\n"2","big lake"\n,\n',
        "Our classes,\n,\nid,name\n0.0,wood\n1.0,no\n2.0,big lake\n,\n",
        "sep=;\nlabel;name;pictures\n2;big lake;40\n0;wood;12\n1;no;7",
        "name\tnote\nwood\tchecked\nno\t\nbig lake\tchecked",
        "['wood', 'no', 'big lake']",
        "{0: 'wood', 1: 'no', 2: 'big lake'}",
        '{"big lake":2,"no":1,"wood":0}',
        '{\n\t"id2label": {"0": "wood", "2": "big lake", "1": "no"}, "size": 3}',
        "path: data\nnames:\n  0: wood\n  1: no\n  2: big lake",
    ],
)
def test_names_are_read_as_people_save_them(text, tmp_path):
    (tmp_path / "names").write_bytes(text.encode())
    assert read_names(tmp_path / "names") == ("wood", "no", "big lake")


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ('["\\ud83c\\udf32", "caf\\u00e9"]', ("🌲", "café")),
        ("tench, Tinca tinca\ngoldfish, Carassius", ("tench, Tinca tinca", "goldfish, Carassius")),
        ("id,name\n0,tench, Tinca tinca\n1,hen", ("tench, Tinca tinca", "hen")),
        ("id,name\n1,50\n0,30", ("30", "50")),
        ('["a // b", "c /* d"]', ("a // b", "c /* d")),
        ('# In order\n["a", "b"]', ("a", "b")),
    ],
)
def test_names_keep_their_commas_digits_and_escaped_characters(text, names, tmp_path):
    (tmp_path / "names").write_bytes(text.encode())
    assert read_names(tmp_path / "names") == names


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("names.txt", '```json\n["wood", "lake"]\n```'),
        ("names.txt", '// In order\n["wood", "lake"]'),
        ("names.json", '[\n"wood", // The first\n"lake"\n]'),
        ("names.json", '["wood", /* and */ "lake"]'),
        ("names.json", 'Our classes:\n["wood", "lake"]'),
    ],
)
def test_json_with_comments_or_fences_is_refused(name, text, tmp_path):
    (tmp_path / name).write_text(text)
    with pytest.raises(UserError, match="comments, code fences"):
        read_names(tmp_path / name)


def test_labels_find_their_class_by_any_of_its_names():
    names = ["n01440764 tench, Tinca tinca", "Grand Piano, grand", "crane", "crane"]
    assert in_datasets_words(names, ["grand_piano", "n01440764"]) == (
        "n01440764",
        "grand_piano",
        "crane",
        "crane (3)",
    )


def test_a_poor_accuracy_names_the_order_or_the_scaling_that_does_better(dataset, tmp_path):
    def advice_for(path, **settings):
        predictions = predict(network_of(path, dataset, **settings), dataset.samples)
        return predictions.accuracy, advise(predictions)

    swapped = lake_or_wood(tmp_path / "swapped.onnx", "tag", swapped=True)
    accuracy, advice = advice_for(swapped)
    assert (accuracy, advice.names, advice.preprocessing) == (0, ("wood", "lake"), None)
    named = lake_or_wood(tmp_path / "named.onnx", "tag", swapped=True, names="{0: 'wood', 1: 'lake'}")
    assert advice_for(named) == (1, None)

    path = lake_or_wood(tmp_path / "m.onnx", "tag")
    accuracy, advice = advice_for(path, bgr=True)
    assert accuracy == 0.5
    better = set_up(Classifier(path), advice.applied_to(ClassifierSettings(bgr=True)), dataset)
    assert predict(better, dataset.samples).accuracy == 1


def test_answering_with_the_commonest_class_is_never_advised(dataset, tmp_path):
    """Pixels from 0 to 1 never reach this model's threshold for a lake, and any from 0 to 255 pass it."""
    net = Net(["n", 3, SIDE, SIDE]).then("GlobalAveragePool").then("Flatten")
    path = net.then("Gemm", [[1.0, 0], [1, 0], [1, 0]], [0.0, 10]).save(tmp_path / "m.onnx")
    mostly_woods = [sample for sample in dataset.samples if sample.id >= "lake/17"]
    predictions = predict(network_of(path, dataset, PRESETS["0-255"]), mostly_woods)
    assert predictions.accuracy == 3 / 23
    assert not advise(predictions).has_remedy


def test_a_place_is_named_only_if_it_stands_out(dataset, tmp_path):
    def caption(by):
        network = network_of(lake_or_wood(tmp_path / f"{by}.onnx", by), dataset)
        return attribute(predict(network, dataset.samples), None).caption("lake" if by == "tag" else "wood")

    assert "strongest at the bottom right" in caption("tag")
    assert "No place stands out" in caption("tint")


@pytest.mark.parametrize("occlusion", [False, True])
def test_only_the_model_that_uses_the_tag_has_its_evidence_there(occlusion, dataset, tmp_path):
    lakes = tuple(sample.id for sample in dataset.samples if sample.labels == ("lake",))
    finding = Finding("mark", Severity.MARK, "tag", "A tag.", lakes, areas=(TAG,))
    shares, verdicts = {}, {}
    for by in ("tag", "tint"):
        network = network_of(lake_or_wood(tmp_path / f"{by}.onnx", by), dataset, occlusion=occlusion)
        predictions = predict(network, dataset.samples)
        assert predictions.accuracy == 1
        attribution = attribute(predictions, parse_tiling("rectangle:3x3", None), "lake")
        rows = np.array(attribution.places.as_rows(attribution.mean("lake")))
        shares[by] = rows[2, 2] / np.abs(rows).sum()
        verdicts[by] = judge(predictions, finding)
    assert shares["tag"] > 0.9 and shares["tint"] < 0.15
    assert (verdicts["tag"].outcome, len(verdicts["tag"].changed)) == ("uses", 20)
    assert (verdicts["tint"].outcome, len(verdicts["tint"].changed)) == ("unused", 0)


def test_a_model_that_any_hiding_upsets_is_not_said_to_use_the_area():
    random = np.random.default_rng(0)
    tables = [(random.random((40, 5)) < 0.3, random.random((40, 5))) for _ in range(200)]
    assert sum(_outcome(*table) in ("uses", "leans") for table in tables) <= 6


def test_exact_parts_sum_to_the_score_on_any_places_and_rank_the_pictures(dataset, tmp_path):
    predictions = predict(network_of(lake_or_wood(tmp_path / "m.onnx", "tag"), dataset), dataset.samples)
    for tiling in (None, parse_tiling("rectangle:3x2", None), parse_tiling("diamond:2x2", None)):
        attribution = attribute(predictions, tiling)
        assert np.allclose(
            attribution.parts.sum(axis=1), [each.score for each in predictions.each], rtol=1e-3
        )
    ranked = attribute(predictions, None).leaning_on(shape_of((TAG,)))
    assert {each.sample.labels for each, _ in ranked[:20]} == {("lake",)}


def test_a_masks_rows_are_as_they_lie_in_the_picture():
    places = Places(parse_tiling("rectangle:3x2", None))
    x, y = places.centres.T
    rows = np.array(places.as_rows(10 * y + x))
    assert rows.ndim == 2 and min(rows.shape) == 2 and (np.diff(rows.ravel()) > 0).all()


@pytest.mark.parametrize("occlusion", [False, True])
def test_the_program_puts_its_weight_on_the_tag(occlusion, dataset, tmp_path):
    network = network_of(lake_or_wood(tmp_path / "m.onnx", "tag"), dataset, occlusion=occlusion)
    look = look_at(network, dataset.by_id["lake/00.png"], 0)
    weights = look.weighed(0.05).weights["lake"].ravel()
    assert weights[look.places.at(0.85, 0.9)] == 1 and weights.mean() < 0.15


def test_occlusion_can_be_cancelled(dataset, tmp_path):
    class Stopping(Progress):
        def report(self, stage, done, total):
            self.cancel()

    network = network_of(lake_or_wood(tmp_path / "m.onnx", "tag"), dataset, occlusion=True)
    with pytest.raises(Cancelled):
        attribute(predict(network, dataset.samples), None, None, Stopping())


def test_a_border_is_compared_with_as_much_of_the_middle(dataset, tmp_path):
    strips = tuple(sides_of_frame(0.3, 0.2).values())
    finding = Finding("border", Severity.BORDER, "border", "A border.", areas=strips)
    predictions = predict(network_of(lake_or_wood(tmp_path / "m.onnx", "tag"), dataset), dataset.samples)
    verdict = judge(predictions, finding)
    assert (verdict.tested, len(verdict.changed)) == (40, 20)
    middle = _furthest_from(hidden_pixels(tuple(sides_of_frame(0.12, 0.12).values()), (SIDE, SIDE)))
    assert middle[64, 64] and not middle[:10].any() and 0.45 < middle.mean() < 0.55
