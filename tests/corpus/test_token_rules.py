import json
import shutil
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from helpers import add_files, build_test_corpus, list_passages, list_tokens
from hypothesis import given
from hypothesis import strategies as st

import embedlab
from embedlab.analysis.quotes import find_quotes
from embedlab.cli import main
from embedlab.corpus.preparation import Preparation
from embedlab.corpus.preview import preview_excerpts
from embedlab.corpus.tokenising.words import Tokeniser
from embedlab.embedding.embedding import Embedding
from embedlab.embedding.lists import look_up_words
from embedlab.ingest.subsets import store_subset

TESTS_DIRECTORY = Path(__file__).parents[1]
INPUT_DIRECTORY = TESTS_DIRECTORY / "inputs/text"
EXAMPLE_STEMS = ("elision", "turkish", "persian", "posts", "token-lists")
FAMILY, SCOTLAND = "👨\u200d👩\u200d👧", "🏴\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f"


@pytest.mark.parametrize(
    ("name", "expected_counts", "expected_remark"),
    [
        ("elision.txt", {"homme": 3, "amour": 2, "aujourd'hui": 1, "l": 3}, ""),
        ("turkish.txt", {"istanbul": 2, "ırmak": 2, "insan": 2}, "Turkish spelling"),
        ("persian.txt", {"کتاب": 2}, "Persian spelling"),
        ("posts.txt", {"😍": 3, "#sunset": 1, "@reader_one": 1, "sunset": 2, "https": 0, "org": 0, "desk": 0}, ""),
    ],
)
def test_example_files_have_the_expected_tokens(workspace, name, expected_counts, expected_remark):
    corpus = workspace.load_corpus(embedlab.add(INPUT_DIRECTORY / name, name="c"))
    counts = Counter(list_tokens(corpus))
    assert {token: counts[token] for token in expected_counts} == expected_counts
    assert corpus.files[0].remarks.partition(":")[0] == expected_remark


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("L’homme jusqu'à d'aujourd’hui, quelqu'un s'il", "l homme jusqu à d aujourd'hui quelqu'un s il"),
        ("Dell'arte c'è un'amica, un po' dov’è", "dell arte c è un amica un po dov è"),
        ("L'àvia s'ha d'anar al col·legi", "l àvia s ha d anar al col·legi"),
        ("didn't o'clock O'Brien ma'am c'mon all's d'you", None),
        ("IŞIK Iğdır İZMİR'İN", "ışık ığdır izmir'in"),
        ("I\u0307zmir ırmağı", "izmir ırmağı"),
        ("I love Kadıköy and İstanbul", "i love kadıköy and istanbul"),
        ("Ich war Im Iran, dann in Diyarbakır", "ich war im iran dann in diyarbakır"),
        ("اين كتاب خوب است ٤", "این کتاب خوب است ۴"),
        ("هذا كتاب جميل في المكتبة", None),
        ("كتاب جديد", None),
        ("دا زما کتاب دی چې ښه وي", None),  # in Pashto, ي and ی are different letters
        ("see (HTTPS://a.org/x_y-z?q=1&r=é#top), then www.my-site.fr or t.co/Ab1 now", "see then or now"),
        ("write:first.o'name+tag@mail.example.co.uk, mailto:a@b.org", "write"),
        ("Example.com, bbc.co.uk and/or km/h node.js/go 1.5/2", "example.com bbc.co.uk and or km h node js go 1.5 2"),
        ("看https://example.org/a我们", "看 我们"),
        ("#Sunset's (#été_2024) #a#b #1 C# x#y", "#sunset s #été_2024 #a #b 1 c x y"),
        ("@Jane.Doe: .@bob, @amy@example.social 3 @ 5", "@jane.doe @bob @amy@example.social 3 5"),
        ("#北京#我们 ＃東京", "#北京 我们 #東京"),
        (f"wow{FAMILY}👍🏽👍🇫🇷🇩🇪{SCOTLAND}ok", f"wow {FAMILY} 👍🏽 👍 🇫🇷 🇩🇪 {SCOTLAND} ok"),
        ("❤\ufe0f❤ 🏳\ufe0f\u200d🌈 1\ufe0f\u20e3*\ufe0f\u20e3 ㊗\ufe0f © ®", "❤ ❤ 🏳\u200d🌈 1\u20e3 *\u20e3 ㊗"),
    ],
)
def test_tokens_follow_the_rules(text, expected):
    assert list_tokens(build_test_corpus(text)) == (expected or text.lower()).split()


def test_the_dictionary_overrides_the_rules_except_inside_an_address():
    dictionary = ["D'Artagnan", "#me-too", "e-mail", "help@example.org", "Jeanne d'Arc"]
    corpus = build_test_corpus(
        "d'Artagnan #me-too http://a.org/e-mail/b help@example.org Jeanne d’Arc", dictionary=dictionary
    )
    assert list_tokens(corpus) == ["d'artagnan", "#me-too", "help@example.org", "jeanne_d'arc"]


def test_standard_stop_words_include_elided_words(workspace):
    record = embedlab.add(texts="L'enfant qu'elle regarde", name="c", stop_words="fr")
    assert list_tokens(workspace.load_corpus(record)) == ["enfant", "regarde"]


@given(st.lists(st.sampled_from([*" \n.,:/@#'-*_(&?Iİıa1é😍\u20e3北", "www.", "http://", ".com", "l'"])).map("".join))
def test_masking_punctuation_does_not_change_the_tokens(text):
    corpus = build_test_corpus(f"start {text}")
    tokeniser = Tokeniser(corpus.preparation, corpus.files[0].writing)
    assert list_tokens(corpus)[1:] == [token for chunk in text.split() for token in tokeniser.tokenise_chunk(chunk)]


def test_the_language_option_overrides_detection(tmp_path, workspace, capsys):
    (path := tmp_path / "a.txt").write_text("IRMAK l'eau", "utf-8")
    main(["add", str(path), "--name", "a", "--language", "tr-TR"])
    assert "Turkish spelling" in capsys.readouterr().out
    assert list_tokens(workspace.load_corpus(workspace.corpora.get_by_name("a"))) == ["ırmak", "l'eau"]
    for language, expected in {"en": "irmak l'eau", "auto": "irmak l eau", None: "ırmak l'eau"}.items():
        corpus = workspace.load_corpus(embedlab.prepare("a", f"a-{language}", language=language))
        assert list_tokens(corpus) == expected.split()
        assert ("Turkish" in corpus.files[0].remarks) == (corpus.files[0].language == "tr") == (language is None)
    with pytest.raises(embedlab.EmbedlabError, match=r"language must be .* not 'Turkish'"):
        embedlab.prepare("a", "b", language="Turkish")


def test_a_subset_keeps_the_spelling_of_its_whole_file(workspace):
    record = embedlab.add(texts=["ışık kıyısı ırmağı", "IRMAK"], labels=["a", "b"], name="c", min_count=1)
    assert list_tokens(workspace.load_corpus(store_subset(workspace, record, {"label": ["b"]}))) == ["ırmak"]


@pytest.mark.parametrize("lowercase", [True, False])
def test_a_search_finds_the_tokens_of_each_language(tmp_path, lowercase):
    files = {path.name: path.read_bytes() for path in INPUT_DIRECTORY.glob("*") if path.stem in EXAMPLE_STEMS}
    corpus, record = add_files(tmp_path, files | {"heart.txt": "❤\ufe0f"}, lowercase=lowercase)
    preparation = Preparation(**json.loads(json.dumps(record.preparation)))
    embedding = Embedding(corpus.text.words, np.ones((len(corpus.text.words), 2)), preparation=preparation)
    expected = {"İSTANBUL": "istanbul", "Irmak": "ırmak" if lowercase else "Irmak", "كتاب": "کتاب", "❤\ufe0f": "❤"}
    expected |= {"#Sunset": "#sunset", "L’homme": "homme", "qu'": "qu", "New York": "new york"}
    assert {query: embedding.words[embedding.require_row(query)] for query in expected} == expected
    assert not look_up_words(embedding, "#Sunset, ice cream, @reader_one", 9).missing


def test_a_turkish_corpus_is_searched_and_quoted_with_turkish_case():
    corpus = build_test_corpus("KIR çiçeği, kir ışığı")
    assert corpus.preparation.normalise_query("KIR") == "kır"
    assert find_quotes(corpus, np.array([0]), "kır", "kir", 1)[0][2:] == ((0, 3), (12, 15))


@pytest.fixture
def version_1_workspace(tmp_path):
    """fixtures/make_workspace_token_rules_1.py generated it."""
    shutil.unpack_archive(TESTS_DIRECTORY / "fixtures/workspace-token-rules-1.zip", tmp_path / "old")
    return embedlab.Workspace(tmp_path / "old/workspace")


def test_a_model_of_version_1_is_searched_with_its_own_rules(version_1_workspace):
    embedding = version_1_workspace.load_embedding(version_1_workspace.models.get_by_name("model"))
    expected = {"L’homme": "l'homme", "İstanbul": "i\u0307stanbul", "Irmak": "irmak", "كتاب": "كتاب"}
    assert {query: embedding.words[embedding.require_row(query)] for query in expected} == expected


def test_a_corpus_of_version_1_keeps_its_rules_until_it_is_prepared_again(version_1_workspace):
    workspace = version_1_workspace
    corpus = workspace.load_corpus(record := workspace.corpora.get_by_name("text"))
    passages = list_passages(corpus)
    for index, label in enumerate(["fr", "tr", "fa"]):
        subset = store_subset(workspace, record, {"label": [label]})
        assert list_passages(workspace.load_corpus(subset)) == passages[index::3]
        assert Preparation(**subset.preparation).normalise_query("İ") == "i\u0307"
    assert find_quotes(corpus, np.array([0]), "l'homme", None, 1)[0].word == (0, 7)
    assert all(each.after in passages for each in preview_excerpts(corpus, corpus.preparation, None, "", 9))
    preview = preview_excerpts(corpus, replace(corpus.preparation, numbers="drop"), None, "", 9)
    (excerpt,) = (each for each in preview if each.before == passages[0])
    prepared = workspace.load_corpus(embedlab.prepare(record, "new", workspace=workspace))
    assert list_passages(prepared)[0] == excerpt.after == ["l", "homme", "parle", "d", "amour", "😍", "#sunset"]


def test_an_emoji_that_touches_letters_is_highlighted():
    assert find_quotes(build_test_corpus("so good😀really"), np.array([0]), "😀", None, 1)[0].word == (7, 8)
