"""The estimators against scikit-learn's own checks.

The library feeds its checks with tables of numbers, and so runs none on an estimator whose tags say, as
ours do, that it takes something else. The checks that need no data run here on the estimators themselves.
The others run on subclasses that only turn each row of the table into a sample.
"""

import doctest
import inspect

import numpy as np
import pytest
from sklearn import config_context
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks, get_tags

from tileviz import Decomposer, TilingPooler, WordExtractor

NOT_A_TABLE = "It is about the format of a table of numbers, and the input is a sequence of samples."
NO_COLUMNS = "It counts the input's columns, and a sample has none."
CANNOT_APPLY = {
    "check_array_api_input": NOT_A_TABLE,
    "check_complex_data": NOT_A_TABLE,
    "check_dtype_object": NOT_A_TABLE,
    "check_estimator_sparse_array": NOT_A_TABLE,
    "check_estimator_sparse_matrix": NOT_A_TABLE,
    "check_estimator_sparse_tag": NOT_A_TABLE,
    "check_fit1d": NOT_A_TABLE,
    "check_fit2d_predict1d": NOT_A_TABLE,
    "check_estimators_empty_data_messages": NO_COLUMNS,
    "check_n_features_in": NO_COLUMNS,
    "check_n_features_in_after_fitting": NO_COLUMNS,
}

CHECKS_WITHOUT_DATA = [
    estimator_checks.check_do_not_raise_errors_in_init_or_set_params,
    estimator_checks.check_estimator_cloneable,
    estimator_checks.check_estimator_repr,
    estimator_checks.check_estimator_tags_renamed,
    estimator_checks.check_get_feature_names_out_error,
    estimator_checks.check_get_params_invariance,
    estimator_checks.check_mixin_order,
    estimator_checks.check_no_attributes_set_in_init,
    estimator_checks.check_parameters_default_constructible,
    estimator_checks.check_set_params,
    estimator_checks.check_transformers_unfitted,
    estimator_checks.check_valid_tag_types,
]
ESTIMATORS = [WordExtractor, TilingPooler, Decomposer]


def as_maps(table):
    """Return each row as a feature map of one row, with one value at each place."""
    return np.asarray(table, float)[:, None, :, None]


#: Its words are the nearest of -1, 0, 1 and 2.
FIXED_EXTRACTOR = WordExtractor("precomputed", n_words=4).fit(as_maps([[-1, 0, 1, 2]]))


class OnTables:
    """A mixin that lets an estimator take a table.

    It also refuses a table of another width, which `check_transformer_general` asks for beside much that
    does apply. The estimators themselves take samples of any size.
    """

    def samples(self, table):
        return FIXED_EXTRACTOR.transform(as_maps(table))

    def fit(self, X, y):
        super().fit(self.samples(X), y)
        self._columns = np.asarray(X).shape[1]
        return self

    def transform(self, X):
        transformed = super().transform(self.samples(X))
        if np.asarray(X).shape[1] != self._columns:
            raise ValueError("The table has another width.")
        return transformed

    def __sklearn_tags__(self):
        tags = super().__sklearn_tags__()
        tags.input_tags.one_d_array = False
        tags.input_tags.two_d_array = True
        return tags


class ExtractorOnTables(OnTables, WordExtractor):
    def samples(self, table):
        return as_maps(table)

    def fit(self, X, y=None):
        return super().fit(X, y)

    def transform(self, X):
        return np.array([sample.words for sample in super().transform(X)], int)


class PoolerOnTables(OnTables, TilingPooler):
    pass


class DecomposerOnTables(OnTables, Decomposer):
    pass


def checks_on_tables():
    for estimator in (
        ExtractorOnTables("precomputed", n_words=3),
        PoolerOnTables("rectangle:2x1"),
        DecomposerOnTables(grid=2, classifier="log-odds"),
    ):
        for instance, check in estimator_checks.estimator_checks_generator(estimator):
            name = check.func.__name__
            if name not in CANNOT_APPLY:
                yield pytest.param(instance, check, id=f"{type(estimator).__name__}-{name}")


@pytest.mark.parametrize("check", CHECKS_WITHOUT_DATA)
@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_checks_without_data(estimator, check):
    check(estimator.__name__, estimator())


@pytest.mark.parametrize(("estimator", "check"), list(checks_on_tables()))
def test_checks_on_tables(estimator, check):
    check(estimator)


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_the_docstring_example_is_right(estimator):
    example = doctest.DocTestParser().get_doctest(inspect.getdoc(estimator), {}, estimator.__name__, None, 0)
    outcome = doctest.DocTestRunner().run(example)
    assert outcome.attempted and not outcome.failed


def two_layouts():
    y = np.array(["above", "below"] * 3)
    maps = np.zeros((len(y), 8, 8, 1))
    maps[y == "above", :4] = 1
    maps[y == "below", 4:] = 1
    return maps, y


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_a_table_is_refused_as_the_tags_say(estimator):
    assert not get_tags(estimator()).input_tags.two_d_array
    with pytest.raises(ValueError, match=r"A sample is|output of WordExtractor"):
        estimator().fit(np.ones((4, 4)), [0, 1, 0, 1])


def test_the_extractors_tags_follow_its_features():
    grey = np.random.default_rng(0).integers(0, 255, (2, 32, 32), np.uint8)
    assert not get_tags(WordExtractor()).target_tags.required
    assert get_tags(WordExtractor()).input_tags.string
    assert not get_tags(WordExtractor("precomputed")).input_tags.string

    assert get_tags(WordExtractor()).input_tags.three_d_array
    assert len(WordExtractor(n_words=2).fit_transform(grey)) == 2
    for features in ("motion", "precomputed"):
        assert not get_tags(WordExtractor(features)).input_tags.three_d_array
        with pytest.raises(ValueError, match=r"[Pp]recomputed"):
            WordExtractor(features, n_words=2).fit(grey)


@pytest.mark.parametrize(
    ("estimator", "parts"),
    [
        (TilingPooler("rectangle:1x2"), ["region0", "region1"]),
        (Decomposer(grid=2), ["class_above", "class_below", "residual"]),
    ],
)
def test_a_pipeline_gives_data_frames_with_named_columns(estimator, parts):
    maps, y = two_layouts()
    pipeline = make_pipeline(WordExtractor("precomputed", n_words=2), estimator)
    plain = pipeline.fit_transform(maps, y)
    names = [f"{part}_word{word}" for part in parts for word in (0, 1)]
    assert pipeline.get_feature_names_out().tolist() == names
    assert get_tags(estimator).target_tags.required

    with config_context(transform_output="pandas"):
        assert isinstance(pipeline[0].fit_transform(maps), list)
        from_global_setting = pipeline.fit_transform(maps, y)
    from_set_output = pipeline.set_output(transform="pandas").fit(maps, y).transform(maps)
    for frame in (from_global_setting, from_set_output):
        assert frame.columns.tolist() == names
        assert frame.to_numpy() == pytest.approx(plain)
