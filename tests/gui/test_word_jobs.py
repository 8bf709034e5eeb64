"""The words that heatmaps learn from follow the labels, and are new only when the examples are."""

from tests.pictures import write_objects
from tileviz.engine.features.encoding import encode_samples
from tileviz.engine.features.fitting import obtain_vocabulary
from tileviz.engine.learning.example_cache import cache_for
from tileviz.engine.progress import QUIET
from tileviz.engine.project.opening import open_document
from tileviz.engine.settings import FeatureSettings
from tileviz.gui.machinery.word_jobs import _encode_needed


def test_words_are_new_only_if_the_examples_are_and_keep_what_was_read_of_the_others(tmp_path):
    write_objects(tmp_path, 3)
    inputs = open_document(tmp_path).heatmap_inputs
    samples = inputs.dataset.samples
    vocabulary, another = (obtain_vocabulary(samples, FeatureSettings(words=words)) for words in (8, 9))
    earlier = encode_samples(samples[:2], vocabulary)

    assert _encode_needed(inputs, samples[:2], vocabulary, None, earlier, QUIET) is earlier
    more = _encode_needed(inputs, samples, vocabulary, None, earlier, QUIET)
    assert len(more.ready) == 3
    assert cache_for(more) is cache_for(earlier)
    assert cache_for(_encode_needed(inputs, samples, another, None, more, QUIET)) is not cache_for(more)
