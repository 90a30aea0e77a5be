from functools import partial

import streamlit as st

from embedlab.lessons.hidden_dimension import SWEEP_DIMS, VOCABULARY_SIZE, generate_puzzle_text
from embedlab.studies.hidden_dimension import RULE_DIM, HiddenDimensionResult, HiddenDimensionStudy
from embedlab.ui.chart import draw_chart
from embedlab.ui.learn.lesson import FIGURE_HEIGHT, Lesson, create_control_row
from embedlab.ui.state import get_workspace
from embedlab.ui.study_control import draw_study_control
from embedlab.ui.text import draw_headline
from embedlab.ui.view.history import amend_view, get_view, update_view
from embedlab.ui.view.schema import LearnView
from embedlab.ui.view.widgets import draw_choice, draw_number


def draw_lesson() -> None:
    header = st.container(gap="xsmall")
    with create_control_row():
        puzzle = draw_number(st.number_input, "puzzle", "Puzzle", 1, (1, 9999), width=130)
        guess = draw_choice(st.select_slider, "guess", "The class's guess", SWEEP_DIMS, 48)
        result = _draw_sweep_control(HiddenDimensionStudy.plan(get_workspace(), puzzle))
        is_revealed = get_view(LearnView).revealed == puzzle
        if result:
            st.button("Reveal it", type="primary", disabled=is_revealed, on_click=partial(update_view, revealed=puzzle))
    with header:
        if not result:
            draw_headline("This synthetic corpus has a hidden dimension. Guess it.")
        elif is_revealed:
            estimates = f"The sweep said {result.recommended}, the class {guess}, and the rule {RULE_DIM}."
            draw_headline(f"It was {result.true_dim}. {estimates}")
        else:
            draw_headline(f"{result} Is it right?")
        st.write(
            f"Each of its {VOCABULARY_SIZE:,} words has a hidden vector. A **sweep** tries many dimensions, and scores "
            "each on **held-out** text that training never saw."
        )
    if result:
        content = result.create_figure(guess, is_revealed)
        draw_chart(content, "puzzle-curve", height=FIGURE_HEIGHT - 10, alt="The score against dimension")
    else:
        st.code(generate_puzzle_text(puzzle, 12), None, height=FIGURE_HEIGHT - 10)


def _draw_sweep_control(study: HiddenDimensionStudy) -> HiddenDimensionResult | None:
    """Return the result once the view has asked for it. A cached result waits too, so that the class can guess."""
    result, label = study.load_partial_result(get_workspace()), "Run the sweep"
    show_sweep = partial(update_view, swept=study.puzzle)
    if result is None:
        if draw_study_control(study, label):
            amend_view(swept=study.puzzle)
    elif get_view(LearnView).swept == study.puzzle:
        return result
    else:
        st.button(label, key=f"sweep-{study.puzzle}", type="primary", icon=":material/play_arrow:", on_click=show_sweep)
    return None


LESSON = Lesson(
    "Find the hidden dimension",
    draw_lesson,
    "Why does the rule give the same answer to every puzzle?",
    "It depends only on the vocabulary size, which is always 2,000, and not on how the words are used. A sweep "
    "measures that: the score rises until the vectors have as many dimensions as the hidden ones, and further "
    "dimensions only fit noise. It usually recommends the true dimension or the next one up.",
    r"Each word has a random unit vector $v$ in $k$ dimensions, and each of 40,000 sentences a random $c$. Its 20 "
    r"words are sampled with probability $\propto e^{2\sqrt{k}\,\langle c, v \rangle} / (\text{rank} + 10)^{0.7}$, "
    "so they tend to point in the sentence's direction.\n\n"
    "The sweep uses PPMI-SVD, and selects the smallest dimension within 1% of the best score, or within the noise.",
)
