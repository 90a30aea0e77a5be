from statistics import fmean

import numpy as np
import streamlit as st

from embedlab.base.arrays import Array
from embedlab.lessons.sentences import FARM_TEXT
from embedlab.lessons.word2vec import MAX_STEPS, Hyperparameters, TrainingStep, train_steps
from embedlab.reports.figures.heatmaps import Heatmap, create_heatmap_figure
from embedlab.reports.figures.plane import create_update_figure
from embedlab.reports.figures.style import BLUE, ORANGE, Figure, add_opacity, assemble_figure, create_axis
from embedlab.reports.figures.words import create_word_axis, truncate_word
from embedlab.ui.chart import draw_chart
from embedlab.ui.learn.lesson import (
    FIGURE_HEIGHT,
    MAX_FIGURE_WORDS,
    Lesson,
    LessonText,
    create_control_row,
    draw_player,
    draw_window,
)
from embedlab.ui.text import draw_headline
from embedlab.ui.view.widgets import draw_choice, draw_number

AVERAGED_STEPS = 40


def draw_lesson(text: LessonText) -> None:
    header = st.container()
    with create_control_row():
        settings = _draw_settings()
        step = train_steps(text.sentences, settings, draw_player(MAX_STEPS, skip_count=100))
    with header:
        task = "CBOW predicts a word from its context" if settings.cbow else "Skip-gram predicts a word's context"
        draw_headline(f"{task}, and each step updates the vectors.")
    word, context = truncate_word(step.window.word), list(map(truncate_word, step.window.context))
    pairs = f"{' + '.join(context)} → {word}" if settings.cbow else ", ".join(f"{word} → {other}" for other in context)
    draw_window(step.window, settings.window_size, pairs)
    words = text.sentences.list_frequent_words(MAX_FIGURE_WORDS, [step.window.word, *step.window.context])
    rows = list(map(list(text.sentences.counts).index, words))
    projection = _compute_projection(step.weights_after)
    before, after = (weights[:, rows] @ projection for weights in (step.weights_before, step.weights_after))
    figures = [
        (_create_weights_figure(step, words, rows), "weights", "The input and the output vectors"),
        (_create_prediction_figure(step, words, rows), "prediction", "The prediction beside the target"),
        (create_update_figure(words, before, after, (350, 300)), "update", "How this step moved the vectors"),
    ]
    for column, (content, key, description) in zip(st.columns([5, 6, 7], gap="small"), figures, strict=True):
        with column:
            draw_chart(content, key, height=FIGURE_HEIGHT - 10, alt=description)
    distances = range(1, settings.window_size + 1)
    counts = ", ".join(f"{step.distance_counts[distance]:,} at distance {distance}" for distance in distances)
    loss = f"{step.losses[-1]:.2f}"
    if len(step.losses) >= AVERAGED_STEPS:
        loss += f" (last {AVERAGED_STEPS} steps: {fmean(step.losses[-AVERAGED_STEPS:]):.2f})"
    st.caption(f"**Loss** (how wrong the prediction is): {loss}. Window sizes are random. Words used: {counts}.")


def _draw_settings() -> Hyperparameters:
    method = draw_choice(st.segmented_control, "kind", "Method", ["Skip-gram", "CBOW"], label_visibility="collapsed")
    with st.popover("Settings", type="tertiary"), st.container(width=300):
        window_size = draw_number(st.slider, "reach", "Window", Hyperparameters.window_size, (1, 4))
        dim = draw_number(st.slider, "dim", "Dimensions", Hyperparameters.dim, (2, 8))
        rates, tooltip = [0.02, 0.05, 0.1, 0.2, 0.5, 1.0], "How far each step moves the vectors."
        learning_rate = draw_choice(
            st.select_slider, "rate", "Learning rate", rates, Hyperparameters.learning_rate, help=tooltip
        )
        seed = draw_number(
            st.slider, "seed", "Seed", 0, (0, 9), help="Selects the random initial vectors and window sizes."
        )
    return Hyperparameters(method == "CBOW", window_size, dim, learning_rate, seed)


def _create_weights_figure(step: TrainingStep, words: list[str], rows: list[int]) -> Figure:
    inputs, outputs = step.weights_before[:, rows]
    cells = [(rows.index(row), column) for row in step.input_rows for column in range(inputs.shape[1])]
    max_value = max(1.5, float(abs(step.weights_before).max()))
    input_heatmap = Heatmap(inputs, "Input", words, max_value=max_value, outlined_cells=cells)
    return create_heatmap_figure([input_heatmap, Heatmap(outputs, "Output", max_value=max_value)], gap=0.1)


def _create_prediction_figure(step: TrainingStep, words: list[str], rows: list[int]) -> Figure:
    bars = {"type": "bar", "orientation": "h", "hovertemplate": "%{x:.0%}<extra></extra>"}
    target_marker = {"color": add_opacity(ORANGE, 0.2), "line": {"color": ORANGE, "width": 2}}
    traces = [
        bars | {"name": "Target", "x": step.target[rows].tolist(), "marker": target_marker},
        bars | {"name": "Prediction", "x": step.prediction[rows].tolist(), "marker": {"color": BLUE}, "width": 0.5},
    ]
    x_axis = create_axis("", range=[0, 1.02], tickformat=".0%", dtick=0.5, automargin=False)
    y_axis = create_word_axis(words, range=[len(words) - 0.5, -0.5])
    return assemble_figure(traces, x_axis, y_axis, barmode="overlay", margin={"l": 4, "r": 4, "t": 30, "b": 30})


def _compute_projection(weights: Array) -> Array:
    """Return the top two singular directions of `weights`, with signs fixed so that they do not flip between steps."""
    if weights.shape[2] == 2:
        return np.eye(2)
    directions = np.linalg.svd(np.vstack([*weights, np.zeros(weights.shape[2])]), full_matrices=False)[2][:2].T
    return directions * np.where(directions.sum(axis=0) < 0, -1, 1)


LESSON = Lesson(
    "CBOW and skip-gram",
    draw_lesson,
    "Nothing tells the model that two words are similar. Why do their vectors converge?",
    "They must make the same predictions. In the example, “king” and “queen” both have to point at the output vectors "
    "of “wears”, “crown” and “rules”, so they get similar updates. Prediction is only the training task: what we keep "
    "is the input vectors. On Explore, **Arithmetic** and **Axes** show what such vectors can do.",
    r"$h$ is the centre word's input vector in skip-gram, and the mean of the context's in CBOW (continuous bag of "
    r"words). The prediction is the **softmax** $p_w = e^{u_w \cdot h} \big/ \sum_j e^{u_j \cdot h}$, where $u$ are "
    r"the output vectors. The loss is the **cross-entropy**, $-\ln p_\text{target}$."
    "\n\n"
    r"**Gradient descent** lowers it: with $t$ the target and $\eta$ the learning rate, each $u_w$ moves by "
    r"$\eta\,(t_w - p_w)\,h$, and $h$ by $\eta \sum_w (t_w - p_w)\,u_w$."
    "\n\n"
    r"In a window of $C$, a word at distance $d$ is used with probability $(C - d + 1)/C$.",
    FARM_TEXT,
)
