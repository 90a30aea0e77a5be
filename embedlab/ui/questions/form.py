"""The layout that every query tab shares: a headline, fields bound to the URL, and notes on unknown words."""

import re
from collections.abc import Callable, Sequence
from functools import wraps

import streamlit as st

from embedlab.base.errors import EmbedlabError
from embedlab.base.formatting import format_list
from embedlab.embedding.embedding import Embedding
from embedlab.embedding.lists import look_up_words
from embedlab.queries.examples import choose_examples
from embedlab.queries.unknown_words import explain_unknown_word
from embedlab.ui.fragments import create_fragment
from embedlab.ui.state import get_workspace
from embedlab.ui.text import draw_headline, escape_markdown
from embedlab.ui.view.history import get_view, update_view
from embedlab.ui.view.widgets import draw_text
from embedlab.workspace.records import ModelRecord

MAX_EXPLAINED_WORDS, MAX_LISTED_WORDS = 3, 20


class QueryForm:
    """A tab's model and its three containers, from the top: the answer, the input fields, and notes on the input."""

    def __init__(self, model: ModelRecord) -> None:
        self.model = model
        self.embedding: Embedding = get_workspace().load_embedding(model)
        self.examples = choose_examples(get_workspace(), model)
        self.texts: dict[str, str] = {}  # of the fields that have been drawn, by key
        self._answer = st.container(gap="xsmall")
        self.fields = st.container(horizontal=True, vertical_alignment="bottom")
        self._notes = st.container(gap="xsmall")

    @property
    def default_words(self) -> list[str]:
        """The word that is selected on the map, if any, followed by the example words."""
        return list(dict.fromkeys([*self._map_words, *self.examples.words]))

    @property
    def _map_words(self) -> list[str]:
        word = get_view().word
        return self.get_spellings(look_up_words(self.embedding, [word], 1).rows) if word else []

    def get_spellings(self, rows: Sequence[int]) -> list[str]:
        return [self.embedding.spellings[row] for row in rows]

    def draw_answer(self, sentence: str, detail: str = "") -> None:
        with self._answer:
            draw_headline(sentence)
            if detail:
                st.write(escape_markdown(detail))

    def draw_text_field(self, label: str, key: str, default: str, placeholder: str = "") -> str:
        """Draw a field for the view's `key`, and return its text, which is `default` until it is edited."""
        with self.fields:
            self.texts[key] = draw_text(key, label, default, placeholder=placeholder or default)
        return self.texts[key]

    def draw_word_field(
        self, label: str, key: str, default: Sequence[str], max_count: int, placeholder: str = ""
    ) -> list[int]:
        """Draw a field for up to `max_count` words, and return the vocabulary rows of the known ones."""
        text = self.draw_text_field(label, key, ", ".join(default), placeholder)
        try:
            matches = look_up_words(self.embedding, text, max_count)
        except EmbedlabError as error:
            self._notes.warning(escape_markdown(f"{label}: {error}"))
            return []
        self.draw_missing_words(key, matches.missing)
        return matches.rows

    def draw_missing_words(self, key: str, words: Sequence[str]) -> None:
        """Explain why `words` have no vector, with buttons that correct their spelling in the field `key`."""
        for word in words[:MAX_EXPLAINED_WORDS]:
            with self._notes.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
                if self.embedding.get_row(word) is None:
                    reason = explain_unknown_word(get_workspace(), self.model, word)
                    spellings = self.embedding.suggest_spellings(self.embedding.preparation.normalise_query(word))
                else:
                    reason, spellings = f"The vector of “{word[:40]}” is all zeros, so it has no neighbours.", []
                st.markdown(
                    f":orange[:material/error:] {escape_markdown(reason)}{' Try:' * bool(spellings)}", width="content"
                )
                for spelling in spellings:
                    args = key, self.texts[key], word, spelling
                    st.button(
                        escape_markdown(spelling),
                        key=f"replace-{key}-{word}-{spelling}",
                        on_click=_replace_word,
                        args=args,
                        size="small",
                    )
        if others := [word[:40] for word in words[MAX_EXPLAINED_WORDS:]]:
            suffix = f", and {len(others) - MAX_LISTED_WORDS:,} more" if len(others) > MAX_LISTED_WORDS else ""
            self._notes.caption(escape_markdown(f"Also left out: {', '.join(others[:MAX_LISTED_WORDS])}{suffix}."))


def with_query_form(draw: Callable[[QueryForm], None]) -> Callable[[ModelRecord], None]:
    """Wrap `draw` as a fragment that takes a model, and shows an EmbedlabError in place of the answer."""

    @wraps(draw)
    def draw_tab(model: ModelRecord) -> None:
        form = QueryForm(model)
        try:
            draw(form)
        except EmbedlabError as error:
            form.draw_answer(str(error))

    return create_fragment(draw_tab)


def format_word_list(words: Sequence[str]) -> str:
    return format_list([word[:40] for word in words])


def _replace_word(key: str, text: str, old: str, new: str) -> None:
    replaced, count = re.subn(rf"(?<!\w){re.escape(old)}(?!\w)", lambda _: new, text)
    update_view(**{key: replaced if count else text.replace(old, new)})
