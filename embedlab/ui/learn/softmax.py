from functools import lru_cache

import numpy as np
import streamlit as st

from embedlab.base.arrays import Array
from embedlab.base.errors import EmbedlabError
from embedlab.lessons.huffman import HuffmanTree
from embedlab.lessons.sentences import FARM_TEXT
from embedlab.methods.word2vec.sampling import compute_noise_distribution
from embedlab.reports.figures.style import BLUE, GREY, ORANGE, Figure, add_opacity, assemble_figure, create_axis
from embedlab.reports.figures.tree import create_tree_figure
from embedlab.reports.figures.window import is_phone, scale_width
from embedlab.reports.figures.words import create_word_axis
from embedlab.reports.numbers import format_count
from embedlab.ui.chart import draw_chart
from embedlab.ui.learn.lesson import FIGURE_HEIGHT, MAX_FIGURE_WORDS, Lesson, LessonText, create_control_row, quote_word
from embedlab.ui.text import draw_headline, escape_markdown
from embedlab.ui.view.widgets import draw_choice, draw_number

OBJECTIVES = FULL, NEGATIVE_SAMPLING, HIERARCHICAL = "Full softmax", "Negative sampling", "Hierarchical"
_build_tree = lru_cache(maxsize=4)(HuffmanTree)


def draw_lesson(text: LessonText) -> None:
    if len(text.counts) < 2:
        raise EmbedlabError("This lesson needs at least two different words.")
    words, counts = zip(*text.counts.most_common(), strict=True)
    size, visible_indices = len(words), list(range(len(words)))
    if size > MAX_FIGURE_WORDS:
        visible_indices = np.unique(np.geomspace(1, size, MAX_FIGURE_WORDS + 2).astype(int) - 1).tolist()
    visible_words = [words[index] for index in visible_indices]
    header, row = st.container(gap="xsmall"), create_control_row()
    with row:
        objective = draw_choice(st.segmented_control, "way", "Objective", OBJECTIVES)
        word = draw_choice(
            st.selectbox, "first", "Target word", visible_words, visible_words[len(visible_words) // 2], width=150
        )
    word_index, target = words.index(word), quote_word(word)
    if objective == HIERARCHICAL:
        tree = _build_tree(counts)
        decisions = format_count(tree.compute_depth(word_index), "decision")
        sentence = f"A binary tree reaches {target} in {decisions}, instead of {size:,} scores."
        note = "Each node predicts left or right. Frequent words are near the root, so the mean depth is "
        note += f"{tree.mean_depth:.1f}."
        content = create_tree_figure(tree, words, word_index, min(MAX_FIGURE_WORDS, int(scale_width(950) / 58)))
    elif objective == NEGATIVE_SAMPLING:
        with row:
            k = draw_number(st.slider, "k", "Negatives", 5, (1, 15))
            exponent = draw_number(st.slider, "exponent", "Exponent", 0.75, (0.0, 1.0), step=0.05)
        probabilities = compute_noise_distribution(np.array(counts), exponent)
        negatives = np.random.default_rng(word_index).choice(size, k, p=probabilities)
        sentence = f"Score only {target} and {format_count(k, 'negative')}: {k + 1} scores, for any vocabulary size."
        examples = ", ".join(quote_word(words[index]) for index in negatives[:8]) + ", …" * (k > 8)
        note = f"**Negatives** are random words whose scores are lowered: {escape_markdown(examples)}."
        frequencies = compute_noise_distribution(np.array(counts), 1)
        content = _create_sampling_figure(visible_words, frequencies[visible_indices], probabilities[visible_indices])
    else:
        sentence = f"To predict {target}, softmax must score all {size:,} words."
        note = "**Softmax** turns scores into probabilities that sum to 1, so each one depends on every word's score."
        depth = _build_tree(counts).compute_depth(word_index)
        content = _create_cost_figure({FULL: size, "Sampling<br>5 negatives": 6, HIERARCHICAL: depth})
    with header:
        draw_headline(sentence)
        st.write(note)
    draw_chart(content, f"softmax-{OBJECTIVES.index(objective)}", height=FIGURE_HEIGHT - 10, alt=objective)


def _create_sampling_figure(words: list[str], frequencies: Array, probabilities: Array) -> Figure:
    series = [
        ("Frequency in the text", frequencies, add_opacity(GREY, 0.6)),
        ("Probability of being sampled as a negative", probabilities, ORANGE),
    ]
    traces = [
        {"type": "bar", "name": name, "y": values.tolist(), "marker": {"color": colour}, "hovertemplate": "%{y:.3%}"}
        for name, values, colour in series
    ]
    is_logarithmic = np.max([frequencies, probabilities]) > 100 * np.min([frequencies, probabilities])
    scale = {"type": "log", "dtick": 1, "tickformat": ".1~p"} if is_logarithmic else {"tickformat": ".1~%"}
    return assemble_figure(traces, create_word_axis(words, scale_width(890, 60) / len(words)), create_axis("", **scale))


def _create_cost_figure(costs: dict[str, int]) -> Figure:
    bars = {"type": "bar", "orientation": "h", "x": list(costs.values()), "y": list(costs), "hoverinfo": "skip"}
    labels = {"texttemplate": "%{x:,}", "textposition": "outside", "textfont": {"size": 20}}
    x_axis = create_axis("Scores per prediction", range=[0, (1.45 if is_phone() else 1.12) * max(costs.values())])
    trace = {**bars, **labels, "marker": {"color": [ORANGE, BLUE, BLUE]}}
    return assemble_figure([trace], x_axis, create_axis("", autorange="reversed"), bargap=0.4)


LESSON = Lesson(
    "Making softmax cheap",
    draw_lesson,
    "The vocabulary grows from a thousand words to a million. What does each objective cost now?",
    "The full softmax costs a thousand times as much. The hierarchical softmax at most doubles, from about 10 "
    "decisions to about 20. Negative sampling costs the same as before. Its exponent of ¾ is a compromise: at 1 the "
    "negatives are mostly frequent words such as “the”, and at 0 they are nearly all rare words.",
    r"**Full:** $p(w) = e^{u_w \cdot h} \big/ \sum_{j=1}^{V} e^{u_j \cdot h}$"
    "\n\n"
    r"**Negative sampling:** maximise $\ln\sigma(u_w \cdot h) + \sum_{i=1}^{k} \ln\sigma(-u_{n_i} \cdot h)$, where "
    r"$\sigma$ is the sigmoid and the negatives $n_i$ are sampled with $P(n) \propto \text{count}(n)^{3/4}$"
    "\n\n"
    r"**Hierarchical:** $p(w) = \prod_{f} \sigma(\pm\, u_f \cdot h)$, over the nodes $f$ on the path to $w$ in the "
    "Huffman tree of the counts",
    FARM_TEXT,
)
