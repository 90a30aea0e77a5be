import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import add_files, list_passages, list_tokens
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import embedlab
from embedlab.analysis.quotes import find_quotes
from embedlab.cli import main
from embedlab.corpus.preview import preview_excerpts
from embedlab.corpus.reading.readers import conllu
from embedlab.corpus.reading.readers import json as json_reader
from embedlab.ingest.subsets import store_subset
from embedlab.kinds.text.commands import format_setup_commands

INPUT_DIRECTORY = Path(__file__).parents[1] / "inputs/text"
LISTS = [["new york", "is", "u.s.", ","], ["ice cream", "l'eau", "北京大学生"], ["e-mail"], ["a b", "c d"]]
FRAME = pd.DataFrame({"tokens": LISTS, "label": list("xyxy")})
PROPERTY_SETTINGS = settings(
    derandomize=True, deadline=None, max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture]
)


def test_the_example_lists_are_kept(workspace):
    corpus = workspace.load_corpus(embedlab.add(path := INPUT_DIRECTORY / "token-lists.json", name="c"))
    assert list_passages(corpus) == json.loads(path.read_bytes())
    assert corpus.files[0].remarks == "tokens kept as given"
    assert find_quotes(corpus, np.array([1]), "ice cream", None, 1)[0][::2] == ("new york has ice cream", (13, 22))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.json", json.dumps(LISTS, indent=1)),
        ("a.json", json.dumps({"sentences": LISTS})),
        ("a.json", json.dumps([LISTS[:2], LISTS[2:]])),
        ("a.json", json.dumps({f"doc{index}": tokens for index, tokens in enumerate(LISTS)})),
        ("a.json", json.dumps(FRAME.to_dict("list"))),
        *(("a.json", FRAME.to_json(orient=orient)) for orient in ("records", "columns", "split")),
        ("a.jsonl", "\n".join(map(json.dumps, LISTS))),
        ("a.jsonl", FRAME.to_json(orient="records", lines=True)),
        ("a.parquet", FRAME.to_parquet()),
    ],
    ids=range(11),
)
def test_token_lists_are_kept_in_each_layout(tmp_path, name, content):
    assert list_passages(add_files(tmp_path, {name: content})[0]) == LISTS


def test_a_single_record_is_one_document(tmp_path):
    corpus, _ = add_files(tmp_path, {"a.jsonl": json.dumps({"tokens": LISTS[0], "tags": [1, 2, 3, 4]})})
    assert list_passages(corpus) == LISTS[:1]


@pytest.mark.parametrize(
    ("lists", "expected"),
    [
        ([["Great film.", "Loved it!"], ["Wow!"]], "great film|loved it|wow"),
        ([["It was a very good film.", "Yes."], ["No."]], "it was a very good film|yes|no"),
        ([["so good", "not bad"]], "so good|not bad"),
        ([["我爱北京。", "天气很好。"]], "我 爱 北京 天气 很 好"),
    ],
)
def test_lists_of_sentences_are_text(tmp_path, lists, expected):
    corpus, _ = add_files(tmp_path, {"a.json": json.dumps([{"text": sentences} for sentences in lists])})
    assert list_tokens(corpus) == expected.replace("|", " ").split()
    assert "tokens" not in corpus.files[0].remarks


def test_token_lists_survive_subsets_previews_and_preparation(tmp_path, workspace):
    content = FRAME.assign(title="A well-known title").to_json(orient="records")
    corpus, record = add_files(tmp_path, {"a.json": content}, text_column="tokens", min_count=1)
    assert list_passages(workspace.load_corpus(store_subset(workspace, record, {"label": ["y"]}))) == LISTS[1::2]
    assert sorted(each.after for each in preview_excerpts(corpus, corpus.preparation, None, "", 9)) == sorted(LISTS)
    titles = embedlab.prepare(record, "titles", text_column="title")
    assert list_passages(workspace.load_corpus(titles))[0] == ["a", "well", "known", "title"]
    for source in (titles, add_files(tmp_path, {"a.json": content}, text_column="title")[1]):
        prepared = embedlab.prepare(source, f"{source.name}-2", text_column="tokens", stop_words=[","])
        assert list_passages(workspace.load_corpus(prepared)) == [LISTS[0][:3], *LISTS[1:]]


@pytest.mark.parametrize(("lowercase", "expected"), [(True, ["new york", "is"]), (False, ["New York", "IS"])])
def test_the_lowercase_option_applies_to_token_lists(tmp_path, lowercase, expected):
    corpus, _ = add_files(tmp_path, {"a.json": '[["New York", " ", "IS"]]'}, lowercase=lowercase)
    assert list_tokens(corpus) == expected


@pytest.mark.parametrize(
    ("content", "expected_message"),
    [
        ("[" * 1_000_000, "deeper than the limit of 100"),
        ('"a"\n' + '{"a":' * 101 + "1" + "}" * 101, "line 2 is nested deeper than the limit of 100"),
        (json.dumps({"k" * 1001: {"a": "b"}}), "a key of over 1,000"),
        ('["' + "a" * 2_000_000, "line 1 is longer than the limit of 2,000,000"),
        ("[\n" + f'"{"a" * 1000}",\n' * 2000, "save it as JSON Lines"),
    ],
    ids=range(5),
)
def test_json_past_a_limit_is_refused(tmp_path, monkeypatch, content, expected_message):
    monkeypatch.setattr(json_reader, "MAX_VALUE_LENGTH", 2_000_000)
    with pytest.raises(embedlab.EmbedlabError, match=expected_message):
        add_files(tmp_path, {"a.json": content})


def format_conllu(text):
    """Expand each line "ID|FORM|LEMMA|UPOS" of `text` to ten columns."""
    return "\n".join(line.replace("|", "\t") + "\t_" * 6 if "|" in line else line for line in text.split("\n"))


TREEBANK = format_conllu("""# newdoc id = first
# text = Il vient du New York.
1|Il|il|PRON
2|vient|venir|VERB
3-4|du|_|_
3|de|de|ADP
4|le|le|DET
5|New York|New York|PROPN
5.1|vient|venir|VERB
6|.|.|PUNCT

1|-LRB-|-LRB-|PUNCT
2|5|_|NUM
3|%|%|SYM

# newdoc id = second
1|#|#|SYM
2|e-mails|e-mail|NOUN""")
FORMS = [["il", "vient", "du", "new york"], ["5", "%"], ["#", "e-mails"]]


def test_the_example_treebank_gives_forms_or_lemmas(workspace):
    path = INPUT_DIRECTORY / "sentences.conllu"
    assert list_tokens(workspace.load_corpus(embedlab.add(path, name="a"))) == ["dogs", "chased", "cats"]
    main(["add", str(path), "--name", "b", "--lemmas"])
    assert list_tokens(workspace.load_corpus(workspace.corpora.get_by_name("b"))) == ["dog", "chase", "cat"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.conllu", TREEBANK),
        ("a.txt", TREEBANK + "\n\n"),
        ("a.conll", "\ufeff" + TREEBANK.replace("\n", "\r\n")),
        ("a.conllu", TREEBANK.replace("\n\n", "\n")),
    ],
    ids=range(4),
)
def test_conllu_has_a_passage_for_each_sentence_and_a_document_for_each_newdoc(tmp_path, workspace, name, content):
    corpus, record = add_files(tmp_path, {name: content}, min_count=1)
    assert (list_passages(corpus), corpus.metadata["id"]) == (FORMS, ["first", "second"])
    assert find_quotes(corpus, np.array([0]), "du", None, 1)[0].text == "Il vient du New York ."
    assert list_passages(workspace.load_corpus(store_subset(workspace, record, {"id": ["first"]}))) == FORMS[:2]
    assert list_passages(workspace.load_corpus(embedlab.prepare(record, "copy"))) == FORMS


def test_conllu_lemmas_expand_multiword_tokens(tmp_path):
    corpus, _ = add_files(tmp_path, {"a.conllu": TREEBANK}, lemmas=True)
    assert list_passages(corpus) == [["il", "venir", "de", "le", "new york"], ["5", "%"], ["#", "e-mail"]]
    assert "words without a lemma, read as their form: 1" in corpus.files[0].remarks


def test_conllu_plus_declares_its_columns(tmp_path):
    corpus, _ = add_files(tmp_path, {"a.txt": "# global.columns = ID UPOS FORM\n1\tNOUN\tDogs\n2\tVERB\tbark\n"})
    assert list_tokens(corpus) == ["dogs", "bark"]


@pytest.mark.parametrize(
    ("content", "expected_message"),
    [
        (TREEBANK + "\n3\tcut", "line 19 must have 10 CoNLL-U columns, not 2"),
        (format_conllu("x|a|a|X"), "the ID at line 1 must be a word's index, not 'x'"),
        (format_conllu("1|a|_|X"), "it has no lemmas"),
        ("a" * (conllu.MAX_LINE_LENGTH + 1), "line 1 is longer than the limit"),
    ],
    ids=range(4),
)
def test_invalid_conllu_is_refused_with_the_cause(tmp_path, content, expected_message):
    with pytest.raises(embedlab.EmbedlabError, match=expected_message):
        add_files(tmp_path, {"a.conllu": content}, lemmas=True)


JSON_VALUES = st.recursive(
    st.none() | st.integers() | st.text(max_size=8),
    lambda children: st.lists(children) | st.dictionaries(st.sampled_from(["tokens", "data", "1", "2"]), children),
    max_leaves=12,
)
CONLLU_LINES = st.lists(st.sampled_from(TREEBANK.split("\n")) | st.text(max_size=5)).map("\n".join)


@PROPERTY_SETTINGS
@given(JSON_VALUES.map(json.dumps) | st.binary(), CONLLU_LINES | st.binary(), st.booleans())
def test_any_content_is_read_or_refused_with_a_reason(tmp_path, json_content, conllu_content, lemmas):
    files = {"a.json": json_content, "b.conllu": conllu_content, "c.txt": "word"}
    corpus, _ = add_files(tmp_path, files, lemmas=lemmas)
    assert not any("damaged, or" in report.problem for report in corpus.files)


def test_tokens_that_resemble_html_keep_their_boundaries(tmp_path):
    lists = [["ice cream", "&amp;", "new york", "<b>"], *LISTS]
    assert list_passages(add_files(tmp_path, {"a.jsonl": "\n".join(map(json.dumps, lists))})[0]) == lists


def test_setup_command_repeats_lemmas(tmp_path):
    corpus, record = add_files(tmp_path, {"a.conllu": TREEBANK}, lemmas=True)
    assert "--lemmas" in format_setup_commands(record, corpus, 1, None).split()
