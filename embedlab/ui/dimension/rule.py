"""The rule's curve with models on it, and whether the rule holds on this corpus."""

import streamlit as st

from embedlab.dimension.published import EMBEDDINGS
from embedlab.dimension.rule import compute_rule_dim, suggest_dim
from embedlab.dimension.verdict import Outcome
from embedlab.kinds import get_kind
from embedlab.reports.figures.rule import RulePoint, RulePointGroup, create_rule_figure
from embedlab.reports.figures.style import BLUE, GREEN, GREY, ORANGE
from embedlab.reports.numbers import format_count
from embedlab.studies.rule_test.figure import create_text_figure, create_vocabulary_figure
from embedlab.studies.rule_test.result import RuleTestResult
from embedlab.studies.rule_test.study import RuleTest
from embedlab.studies.sweep.study import load_latest_result
from embedlab.ui.chart import draw_chart
from embedlab.ui.method_picker import draw_method_picker
from embedlab.ui.state import format_corpus_title, get_workspace
from embedlab.ui.study_control import draw_live_view, draw_report_links, draw_study_control
from embedlab.ui.text import draw_headline, escape_markdown
from embedlab.workspace.records import CorpusRecord


def draw_rule_chart(corpus: CorpusRecord, height: int) -> None:
    corpus_mark = RulePoint(format_corpus_title(corpus), corpus.vocabulary, compute_rule_dim(corpus.vocabulary))
    models = [RulePoint(m.name, m.words, m.dim) for m in get_workspace().models.all() if m.corpus_id == corpus.id]
    measured = [
        RulePoint(
            f"{format_corpus_title(other)} needs {result.recommended}", result.study.vocabulary, result.recommended
        )
        for other in get_workspace().corpora.all()
        if (result := load_latest_result(get_workspace(), other))
        and result.recommended
        and result.verdict.outcome == Outcome.SETTLED
    ]
    groups = [
        RulePointGroup("This corpus", ORANGE, "diamond", [corpus_mark]),
        RulePointGroup("Measured", GREEN, "square", measured),
        RulePointGroup("Its models", BLUE, "circle", models),
        RulePointGroup("Well-known models", GREY, "circle", [RulePoint(*model) for model in EMBEDDINGS]),
    ]
    content = create_rule_figure(groups, (100, 10**7), "Vocabulary N", "Dimension n", height)
    draw_chart(content, "rule", height=height, alt="The dimension that the rule asks for, against vocabulary size")


def draw_rule_tab(corpus: CorpusRecord) -> None:
    size = format_count(corpus.vocabulary, get_kind(corpus.kind).nouns.token)
    draw_headline(f"For {size}, n > 8.33 ln N asks for {suggest_dim(corpus.vocabulary)} dimensions.")
    draw_rule_chart(corpus, height=480)
    st.caption(
        "Ten times the vocabulary needs only 19 more dimensions. The rule, from Su Jianlin, is an order-of-magnitude "
        "estimate: it assumes a length for the vectors, and ignores how much text there is."
    )


def draw_rule_test_tab(corpus: CorpusRecord) -> None:
    if not (kind := get_kind(corpus.kind)).has_text:
        advice = f"For {kind.nouns.data}, Measure draws the rule across the curve."
        draw_headline(f"This test varies a vocabulary, so it needs text. {advice}")
        return
    answer = st.container(gap="xsmall")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        study = RuleTest.plan(get_workspace(), corpus, draw_method_picker())
        result = study.load_partial_result(get_workspace())
        is_live = draw_study_control(study, "Test the rule", is_complete=result.is_complete)
    with answer:
        if is_live or not result.is_complete:
            draw_headline("Does the needed dimension really follow 8.33 ln N on this corpus?")
            st.write("This runs a sweep at each of several vocabulary sizes, and at several amounts of text.")
        else:
            draw_headline(str(result))
            st.write(
                "  \n".join(map(escape_markdown, result.details))
                or "It needs a clear verdict at three vocabulary sizes or more."
            )
    if study.by_words:
        draw_live_view(
            lambda: _draw_figures(study.load_partial_result(get_workspace()) if is_live else result), is_live, 2
        )
        if result.is_complete:
            draw_report_links(study)


def _draw_figures(result: RuleTestResult) -> None:
    left, right = st.columns(2)
    with left:
        draw_chart(
            create_vocabulary_figure(result), "needed-by-vocabulary", height=360, alt="The needed dimension against N"
        )
    with right:
        draw_chart(
            create_text_figure(result),
            "needed-by-text",
            height=360,
            alt="The needed dimension against the amount of text",
        )
    st.caption(
        "Needed: where the held-out score comes within 1% of its best, or within the noise. N is lowered by "
        "leaving out rare words. A size whose curve is still rising, or too noisy, has no point."
    )
