import tracemalloc
import unicodedata
from collections import Counter
from itertools import pairwise
from unittest.mock import patch

import numpy as np
import pytest
from helpers import add_files, build_test_corpus, list_passages, list_tokens
from hypothesis import given
from hypothesis import strategies as st

import embedlab
from embedlab.corpus.decoding import decode_bytes
from embedlab.corpus.preparation import Preparation
from embedlab.corpus.samples import load_samples
from embedlab.corpus.tokenising.passages import MAX_PASSAGE_BYTES, find_passage_bounds
from embedlab.corpus.tokenising.words import Tokeniser
from embedlab.ingest.corpora import add_sample, set_min_count

ENGLISH = "The naïve café owner didn’t know the piñata’s price.\nShe paid £1,250.50 — “far too much”, he said.\n" * 5
CHINESE = "我们在北京大学学习自然语言处理。\n今天天气很好，学生们去图书馆看书。\n" * 5
TRADITIONAL = "我們在臺灣大學學習自然語言處理。\n今天天氣很好，學生們去圖書館看書。\n" * 5
JAPANESE = "私は毎朝コーヒーを飲みます。\n東京の天気は今日とても良いです。\n" * 5
PNG_BYTES = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)) * 4


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Don't, DON’T; 'quoted' _word_", "don't don't quoted word"),
        ("well-known—so. 1,000.5 new_york", "well known so 1,000.5 new_york"),
        ("ＡＢＣ ﬁsh soft\u00adware", "abc fish software"),
        ("我爱北京天安门，也爱Python编程。", "我 爱 北京 天安门 也 爱 python 编程"),
        ("हिन्दी भाषा। Привет, мир!", "हिन्दी भाषा привет мир"),
        ("ฉันทำงาน", "ฉัน ทำงาน"),
        ("私は学生です。", "私 は 学生 です"),
        ("null NaN NA", "null nan na"),
        ("مرحبـــا بالعالم؟", "مرحبا بالعالم"),
        ("コーヒーが好きです。東京大学。", "コーヒー が 好き です 東京 大学"),
        ("我们 在 北京大学 学习 自然 语言 ， 研究 生 命 。", "我们 在 北京大学 学习 自然 语言 研究 生 命"),
        ("我們在圖書館學習電腦", "我們 在 圖書館 學習 電腦"),
        ("Java™ ❤️ 3.14, a.b", "java ❤ 3.14 a b"),
    ],
)
def test_tokenisation_across_scripts(text, expected):
    assert list_passages(build_test_corpus(text)) == [expected.split()]


@pytest.mark.parametrize(
    ("text", "content"),
    [
        *((ENGLISH, ENGLISH.encode(name)) for name in ("utf-8", "utf-8-sig", "utf-16", "cp1252")),
        *((CHINESE, CHINESE.encode(name)) for name in ("utf-8", "utf-16", "gbk")),
        (TRADITIONAL, TRADITIONAL.encode("big5")),
        (JAPANESE, JAPANESE.encode("shift_jis")),
        *((ENGLISH, ENGLISH.replace("\n", end).encode()) for end in ("\r\n", "\r")),
        (CHINESE, CHINESE.encode()[:-2]),  # truncated inside the last character
        (ENGLISH, unicodedata.normalize("NFD", ENGLISH).encode()),
    ],
    ids=range(13),
)
def test_tokens_are_independent_of_encoding_and_line_endings(workspace, tmp_path, text, content):
    (tmp_path / "file.txt").write_bytes(content)
    corpus = workspace.load_corpus(embedlab.add(tmp_path / "file.txt", name="c"))
    assert list_passages(corpus) == list_passages(build_test_corpus(text))


@given(
    st.sampled_from([b"", ENGLISH.encode(), CHINESE.encode(), CHINESE.encode("gbk"), ENGLISH.encode("utf-16")]),
    st.binary(),
)
def test_arbitrary_bytes_are_decoded_or_rejected_with_a_reason(start, end):
    try:
        assert isinstance(decode_bytes(start + end), str)
    except embedlab.EmbedlabError as error:
        assert "not plain text" in str(error) or "--encoding" in str(error)


def test_a_directory_may_mix_encodings_and_each_file_is_reported(tmp_path, caplog):
    files = {"a.txt": ENGLISH.encode("cp1252"), "b.txt": CHINESE.encode("gbk"), "c.txt": b"", "d.dat": PNG_BYTES}
    corpus, record = add_files(tmp_path, files | {".DS_Store": b"Bud1", "e.svg": "<svg>text</svg>", ".git/HEAD": "ref"})
    assert list_tokens(corpus) == list_tokens(build_test_corpus(ENGLISH, CHINESE))
    assert {file.name: (file.encoding, file.language) if file.tokens else file.problem for file in corpus.files} == {
        "a.txt": ("Windows-1252", "en"),
        "b.txt": ("GB18030", "zh"),
        "c.txt": "it has no words",
        "d.dat": "it is not plain text (image/png)",
        "e.svg": "it is an image",
        ".DS_Store": "it is a hidden or system file",
        ".git": "it is a hidden or system file",
    }
    assert (record.documents, record.files_left_out, len(caplog.records)) == (2, 5, 5)


@pytest.mark.parametrize(
    ("content", "cause"), [(b"", "no words"), (b" ...\n", "no words"), (PNG_BYTES, "image/png")], ids=range(3)
)
def test_input_without_tokens_is_rejected_and_nothing_is_stored(workspace, tmp_path, content, cause):
    (tmp_path / "file.txt").write_bytes(content)
    with pytest.raises(embedlab.EmbedlabError, match=f"file.txt.*{cause}"):
        embedlab.add(tmp_path / "file.txt", name="c")
    assert not list(workspace.corpora.root.iterdir())


@given(st.lists(st.sampled_from(["word ", "Longer. ", "中文", "。", "\n", "x"]), max_size=12), st.integers(1, 900))
def test_passage_splitting_is_lossless_and_respects_the_maximum_length(fragments, repeats):
    text = "".join(fragments) * repeats
    passages = [text.encode()[start:end] for start, end in pairwise(find_passage_bounds(text.encode()))]
    assert "".join(passage.decode() for passage in passages) == text
    assert all(len(passage) <= MAX_PASSAGE_BYTES and b"\n" not in passage[:-1] for passage in passages)


@given(st.lists(st.sampled_from([*"aZ9.,'_-’é中文 \n", "word ", "3.5", "。"]), max_size=40), st.integers(1, 400))
def test_block_encoding_matches_tokenising_each_chunk(fragments, repeats):
    text = "start " + ("".join(fragments) + " ") * repeats
    with patch("embedlab.corpus.tokenising.encoder._BLOCK_BYTES", 4000):
        corpus = build_test_corpus(text)
    tokeniser = Tokeniser(Preparation(), corpus.files[0].writing)
    assert list_tokens(corpus) == [word for chunk in text.split() for word in tokeniser.tokenise_chunk(chunk)]


def test_peak_memory_is_independent_of_line_length(tmp_path):
    peaks = []
    for megabytes in (12, 48):
        (tmp_path / "line.txt").write_text("a handful of words, " * (megabytes * 50_000) + "finally")
        tracemalloc.start()
        record = embedlab.add(tmp_path / "line.txt", name=str(megabytes))
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert embedlab.Workspace().load_corpus(record).text.words[-1] == "finally"
    assert peaks[1] < 1.2 * peaks[0]


def test_a_long_line_is_split_at_word_boundaries_and_its_last_word_is_trained():
    words = [f"w{number % 977}" for number in range(60_000)] + ["last", "word"] * 20
    assert [word for passage in list_passages(build_test_corpus(" ".join(words))) for word in passage] == words
    model = embedlab.train(embedlab.add(texts=" ".join(words), name="line"), dim=16, epochs=5, sample=0)
    assert model.neighbours("last", 1)[0].word == "word"


LINES = st.lists(st.lists(st.sampled_from("abcdefg"), min_size=1, max_size=6), min_size=1, max_size=12)


@given(LINES, st.integers(1, 4), st.randoms())
def test_views_match_a_reference_implementation(lines, min_count, random):
    mask = [random.random() < 0.7 for _ in lines]
    selected_lines = [line for line, is_selected in zip(lines, mask, strict=True) if is_selected]
    all_counts = Counter(word for line in selected_lines for word in line)
    counts = {word: count for word, count in all_counts.items() if count >= min_count}

    view = (
        build_test_corpus("\n".join(map(" ".join, lines)))
        .text.select_passages(np.array(mask))
        .drop_rare_words(min_count)
    )

    assert dict(zip(view.words, view.counts, strict=True)) == counts
    assert list(view.counts) == sorted(view.counts, reverse=True)
    passages = [[view.words[i] for i in view.ids[start:end]] for start, end in pairwise(view.starts)]
    assert passages == [[word for word in line if word in counts] for line in selected_lines]


def test_a_corpus_keeps_its_source_and_documents(workspace):
    corpus = workspace.load_corpus(embedlab.add(texts=["Héllo, there!\n\nAgain.", "你好。"], name="c"))
    assert [corpus.get_passage_text(passage) for passage in range(3)] == ["Héllo, there!", "Again.", "你好。"]
    assert list(corpus.document_starts) == [0, 2, 3]


def test_the_default_min_count_is_lower_for_a_small_corpus(news):
    assert news.suggest_min_count() == 5
    assert build_test_corpus("A short paragraph in which nearly every word occurs just once.").suggest_min_count() == 1


def test_vocabulary_size_depends_on_min_count(workspace):
    record = embedlab.add(texts="a a a b b c", name="c")
    assert [set_min_count(workspace, record, count).vocabulary for count in (1, 2, 3)] == [3, 2, 1]
    with pytest.raises(embedlab.EmbedlabError, match="No word occurs 4 times"):
        set_min_count(workspace, record, 4)


@pytest.mark.parametrize("name", [name for name, sample in load_samples().items() if not sample.unavailable_reason])
def test_every_sample_loads_and_contains_its_suggested_words(workspace, name):
    record = add_sample(workspace, name)
    assert set(load_samples()[name].example_words) <= set(workspace.load_corpus(record).text.words[: record.vocabulary])
    assert add_sample(workspace, name) == record
