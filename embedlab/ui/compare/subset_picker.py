"""The controls that select the two subsets of a change study."""

from contextlib import suppress
from typing import Any

import streamlit as st

from embedlab.analysis import field_splits
from embedlab.base.errors import EmbedlabError, NotFoundError
from embedlab.corpus.corpus import Corpus
from embedlab.studies.change.study import ChangeStudy, check_corpus
from embedlab.studies.change.subsets import BLOCKS, DOCUMENTS, IN_ORDER, RANDOM
from embedlab.ui.corpus.subsets import create_value_formatter
from embedlab.ui.state import get_workspace
from embedlab.ui.view.widgets import draw_choice, draw_multiple_choice, draw_range_slider
from embedlab.workspace.records import CorpusRecord

HALVES = {"halves, in order": IN_ORDER, "halves, at random": RANDOM}
AUTOMATIC = "automatic"


def get_splittable_corpus(corpus: CorpusRecord) -> CorpusRecord:
    """Return `corpus`, or its parent if it is a subset that no field splits further, such as one book."""
    if not field_splits.list_varying_fields(get_workspace().load_corpus(corpus)):
        with suppress(NotFoundError):
            return get_workspace().corpora.get(corpus.part_of or "")
    return corpus


def draw_subset_picker(record: CorpusRecord) -> ChangeStudy:
    """Draw the controls, and return the study of `record` that they select. Raise EmbedlabError if it is invalid."""
    check_corpus(record)
    corpus = get_workspace().load_corpus(record)
    fields = field_splits.rank_fields(corpus)
    field = draw_choice(st.selectbox, "split", "Split by", [*fields, *HALVES], width=190)
    first, second = ([], []) if field in HALVES else _draw_value_pickers(corpus, field)
    description = (
        "The unit of the random splits. Automatic shuffles whole documents, "
        "or long blocks of text if a subset has few documents or consists mostly of one."
    )
    units = [AUTOMATIC, DOCUMENTS, BLOCKS]
    unit = draw_choice(st.selectbox, "shuffle", "Shuffling", units, width=130, help=description)
    shuffle = None if unit == AUTOMATIC else unit
    if not fields:
        st.caption("To choose the subsets yourself, add each as a file of its own.", width=190)
    if field in HALVES:
        return ChangeStudy.plan(get_workspace(), record, halves=HALVES[field], shuffle=shuffle)
    if not first:
        raise EmbedlabError("Choose the values of the first subset.")
    return ChangeStudy.plan(get_workspace(), record, field, first, second, shuffle=shuffle)


def _draw_value_pickers(corpus: Corpus, field: str) -> field_splits.FieldSplit:
    values = field_splits.list_varying_fields(corpus)[field]
    if field_splits.is_ordinal(values):
        index = values.index(field_splits.find_median_value(corpus, field))
        ranges = [
            draw_range_slider(f"first.{field}", "First subset", values, (values[0], values[index - 1])),
            draw_range_slider(f"second.{field}", "Second subset", values, (values[index], values[-1])),
        ]
        first, second = ([field_splits.format_range(*each)] for each in ranges)
        return first, second
    first, second = field_splits.suggest_split(corpus, field)
    options = list(dict.fromkeys([*first, *second, *values[: field_splits.MAX_LISTED_VALUES]]))

    def draw_picker(label: str, default: list[str], key: str, placeholder: str) -> list[str]:
        style: dict[str, Any] = {"format_func": create_value_formatter(field, values), "placeholder": placeholder}
        return draw_multiple_choice(st.multiselect, key, label, options, default, wrap=False, **style)

    return (
        draw_picker("First subset", first, f"first.{field}", "Choose one or several"),
        draw_picker("Second subset", second, f"second.{field}", "All the rest"),
    )
