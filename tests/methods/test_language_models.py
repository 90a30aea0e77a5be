import numpy as np
import pytest
from helpers import build_test_corpus, compute_numeric_gradient, train_method
from scipy.special import log_softmax

import embedlab
from embedlab.methods.language_model.output import SampledSoftmax
from embedlab.methods.nnlm import FeedForwardNetwork
from embedlab.methods.rnnlm import RecurrentNetwork

SETTINGS = {"dim": 3, "window": 2, "hidden": 4, "steps": 5}


def create_output_layer(word_count, hidden_size, rng):
    output = SampledSoftmax(rng.integers(1, 50, word_count).astype(float), hidden_size)
    output.table = output.table + rng.normal(0, 0.5, output.table.shape)
    return output


@pytest.mark.parametrize(("network_class", "shape"), [(FeedForwardNetwork, (6, 2, 3)), (RecurrentNetwork, (5, 2, 3))])
def test_gradients_match_central_differences(network_class, shape):
    rng = np.random.default_rng(0)
    network, vectors = network_class(SETTINGS, rng), rng.normal(0, 1, shape)
    network.weights = [weights + rng.normal(0, 0.3, weights.shape) for weights in network.weights]
    output, state = create_output_layer(9, network.hidden_size, rng), rng.normal(0, 0.5, (2, 3))

    def compute_hidden():
        network.state = state
        return network.forward(vectors)

    targets, negatives = rng.integers(9, size=len(compute_hidden())), output.sample_negatives(rng)
    _, hidden_gradient, row_gradients = output.compute_gradients(compute_hidden(), targets, negatives)
    vector_gradients, weight_gradients = network.backward(hidden_gradient)
    table_gradient = np.zeros_like(output.table)
    np.add.at(table_gradient, np.concatenate([targets, negatives]), row_gradients)
    arrays = [vectors, output.table, *network.weights]
    for array, gradient in zip(arrays, [vector_gradients, table_gradient, *weight_gradients], strict=True):
        expected = compute_numeric_gradient(
            lambda: output.compute_gradients(compute_hidden(), targets, negatives)[0], array
        )
        np.testing.assert_allclose(gradient.reshape(array.shape), expected, atol=1e-6)


def test_sampled_loss_estimates_full_softmax():
    rng = np.random.default_rng(0)
    output = create_output_layer(500, 4, rng)
    hidden, targets = rng.normal(0, 1, (50, 4)), rng.integers(500, size=50)
    exact = -log_softmax(hidden @ output.table[:, :-1].T + output.table[:, -1], axis=1)[range(50), targets].sum()
    assert output.compute_exact_loss(hidden, targets) == pytest.approx(exact)
    estimates = [output.compute_gradients(hidden, targets, output.sample_negatives(rng))[0] for _ in range(50)]
    assert np.mean(estimates) == pytest.approx(exact, rel=0.01)


def test_context_stops_at_passage_boundary():
    text, rng = np.array([9, 1, 2, 3, 9, 4, 5]), np.random.default_rng(0)
    (inputs, targets), *_ = FeedForwardNetwork(SETTINGS | {"window": 3}, rng).iter_batches(text, 9, 100, rng)
    contexts = dict(zip(targets.tolist(), inputs.tolist(), strict=True))
    assert (contexts[3], contexts[4], contexts[5]) == ([2, 1, 9], [9, 9, 9], [4, 9, 9])


@pytest.mark.parametrize("method", ["nnlm", "rnnlm"])
def test_perplexity_on_sotu_is_far_below_unigram_baseline(method):
    measures = embedlab.train("sotu", method, dim=32, epochs=1).record.measures
    assert 400 < measures["unigram_perplexity"] < 1000
    assert measures["perplexity"] < 0.45 * measures["unigram_perplexity"]


@pytest.mark.parametrize("method", ["nnlm", "rnnlm"])
def test_perplexity_is_bounded_by_source_entropy(method, grouped_view):
    """A word is one of its group's 15, and the first of a line's 12 is one of all 60. Unigrams give 60."""
    assert 0.97 * 15 * 4 ** (1 / 12) < train_method(grouped_view, method).measures["perplexity"] < 24


@pytest.fixture(scope="module")
def sentence_view(news):
    sentences = (sentence for passage in range(70) for sentence in news.get_passage_text(passage).split(". "))
    return build_test_corpus("\n".join(sentences)).text.drop_rare_words(2)


@pytest.mark.parametrize("method", ["nnlm", "rnnlm"])
def test_default_epochs_beat_the_unigram_model_on_a_small_corpus(method, sentence_view):
    measures = train_method(sentence_view, method, dim=60).measures
    assert measures["perplexity"] < measures["unigram_perplexity"]


def test_perplexity_above_the_unigram_model_at_a_raised_rate_is_refused(sentence_view):
    with pytest.raises(embedlab.EmbedlabError, match=r"rate 0.3: its held-out perplexity"):
        train_method(sentence_view, "rnnlm", dim=60, rate=0.3, epochs=10)


def test_near_duplicates_do_not_leak_into_held_out_passages():
    lines = [" ".join(f"w{word}" for word in row) for row in np.random.default_rng(0).integers(1000, size=(4000, 6))]
    measures = train_method(
        build_test_corpus("\n".join([*lines, *(f"rt {line}" for line in lines)])).text, "nnlm"
    ).measures
    assert measures["perplexity"] > 0.8 * measures["unigram_perplexity"]
