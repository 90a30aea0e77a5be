import json

import pytest
from gensim.models.phrases import Phrases
from helpers import add_files, build_test_corpus, list_passages, list_tokens

import embedlab
from embedlab.base.progress import ignore_progress
from embedlab.cli import main
from embedlab.corpus.full_names import find_split_names, predict_split_names
from embedlab.corpus.names import find_merged_names
from embedlab.corpus.preparation import Preparation
from embedlab.corpus.preview import preview_excerpts
from embedlab.corpus.tokenising import phrases
from embedlab.corpus.word_lists import parse_aliases, parse_words
from embedlab.ingest.preparation import create_prepare_request, run_prepare


@pytest.mark.parametrize(
    ("options", "text", "expected_tokens", "query", "expected_token"),
    [
        ({"lowercase": False}, "The the ＴＨＥ", "The the THE", "Ｔhe", "The"),
        ({"numbers": "merge"}, "In 1,990 b52 3.5", "in <num> b52 <num>", "２００１", "<num>"),
        ({"numbers": "drop"}, "In 1990 b52", "in b52", "B52", "b52"),
        ({"stop_words": ["The", "of"]}, "the end OF it", "end it", "End", "end"),
        ({"tokenised": True}, "U.S. n't , 北京大学生", "u.s. n't , 北京大学生", "U.S.", "u.s."),
        ({"simplify": True}, "我們學習", "我们 学习", "學習", "学习"),
        ({"dictionary": ["C++", "e-mail"]}, "(C++), abc++ e-mail.", "c++ abc e-mail", "C++", "c++"),
        (
            {"dictionary": ["New York", "New York City"]},
            "new york city, New York",
            "new_york_city new_york",
            "New  York",
            "new_york",
        ),
        ({"dictionary": ["孔明"]}, "孔明曰：问孔明", "孔明 曰 问 孔明", "孔明", "孔明"),
        ({"aliases": [["孔明", "诸葛亮"]]}, "孔明曰，诸葛亮", "诸葛亮 曰 诸葛亮", "孔明", "诸葛亮"),
        (
            {"aliases": [["Lizzy", "Eliza"], ["Miss E. Bennet", "Eliza", "Elizabeth"]]},
            "Lizzy's Miss E. Bennet, Lizzy",
            "elizabeth's elizabeth elizabeth",
            "Miss E. Bennet",
            "elizabeth",
        ),
    ],
)
def test_each_option_applies_to_both_corpus_tokens_and_queries(options, text, expected_tokens, query, expected_token):
    corpus = build_test_corpus(text, **options)
    assert list_tokens(corpus) == expected_tokens.split()
    assert (
        Preparation(**json.loads(json.dumps(corpus.preparation.to_query_options()))).normalise_query(query)
        == expected_token
    )


def test_phrases_match_gensim(news):
    lines, text = list_passages(news), news.text
    pairs = phrases.find_phrases(text.words, text.ids, text.starts, "", Preparation(), ignore_progress)
    reference = Phrases(lines, min_count=phrases.MIN_PAIR_COUNT, threshold=phrases.MIN_NPMI, scoring="npmi").freeze()
    reference.phrasegrams = {
        pair: score
        for pair, score in reference.phrasegrams.items()
        if all(word[0].isalpha() for word in pair.split("_"))
    }
    assert {"_".join(pair) for pair in pairs} == set(reference.phrasegrams) > {"new_york", "prime_minister"}
    joined = build_test_corpus("\n".join(map(" ".join, lines)), phrases=True)
    assert "has_been" not in joined.text.words
    reference.phrasegrams = {"_".join(pair): 1 for pair in joined.phrases}
    same_passages = list_passages(build_test_corpus("\n".join(map(" ".join, lines))))
    assert list_passages(joined) == [reference[line] for line in same_passages]


def test_duplicates_are_kept_unless_dropped():
    texts = ["One, two.", "two one", "one  TWO", "", "three"]
    assert build_test_corpus(*texts).has_tokens.tolist() == [True, True, True, False, True]
    corpus = build_test_corpus(*texts, drop_duplicates=True)
    assert list_passages(corpus) == [["one", "two"], ["two", "one"], ["three"]]
    assert corpus.files[2].problem == "it duplicates an earlier document"


def create_gutenberg_text(text):
    return (
        f"The Project Gutenberg eBook of A Tale\n*** START OF THE PROJECT GUTENBERG EBOOK A\nTALE ***\n{text}\n"
        "End of Project Gutenberg's A Tale\n\n*** END OF THIS PROJECT GUTENBERG EBOOK A TALE ***\nThe licence.\n"
    )


def test_gutenberg_boilerplate_is_stripped_and_can_be_restored(workspace):
    texts = [create_gutenberg_text("one") + create_gutenberg_text("two"), "three", create_gutenberg_text("four")]
    record = embedlab.add(texts=texts, name="books")
    assert list_tokens(workspace.load_corpus(record)) == ["one", "two", "three", "four"]
    assert "licence" in workspace.load_corpus(embedlab.prepare(record, name="all", strip_gutenberg=False)).text.words


def test_merged_chinese_names_are_detected_and_split(workspace):
    lines = [
        f"{name}{verb}：我们{verb}了。{name}。{verb}。" for name in ("孔明", "黛玉") for verb in "曰笑问见道自乃因忙"
    ]
    text = "\n".join([*lines, "大学，大学生，大学城，大学士，大学堂，生，城，士，堂。"] * 20)
    corpus = build_test_corpus(text)
    assert {item.name for item in find_merged_names(corpus.text)} == {"孔明", "黛玉"}
    assert list_tokens(corpus).count("孔明") < 0.8 * text.count("孔明")
    split = workspace.load_corpus(embedlab.add(texts=text, name="c", split_names=True))
    assert [list_tokens(split).count(name) for name in ("孔明", "黛玉")] == [text.count("孔明")] * 2
    assert len(list(workspace.corpora.root.iterdir())) == 1


def test_full_names_that_splitting_removes_are_listed(workspace):
    lines = [
        f"{name}{verb}：我们{verb}了。{name}。{verb}。" for name in ("孔明", "黛玉") for verb in "曰笑问见道自乃因忙"
    ]
    text = "\n".join([*lines, "林黛玉，林黛玉，诸葛孔明，向黛玉，刘。\n孔明。"] * 20)
    before = build_test_corpus(text)
    after = workspace.load_corpus(embedlab.add(texts=text, name="c", split_names=True))
    expected = ["林黛玉", "诸葛孔明"]
    assert set(expected) <= set(before.text.words) - set(after.text.words)
    assert predict_split_names(find_merged_names(before.text)) == expected
    assert find_split_names(after.text, after.preparation.dictionary)[:2] == expected


def test_common_word_list_formats_are_parsed():
    entries = parse_words("孔明 100 nr\n云计算 5\n黛玉、宝玉\n\nNew York, Area 51\nC++\t3")
    assert entries == ["孔明", "云计算", "黛玉", "宝玉", "New York", "Area 51", "C++"]
    aliases = parse_aliases("孔明＝诸葛亮\nLizzy, Eliza = Elizabeth")
    assert aliases == [["孔明", "诸葛亮"], ["Lizzy", "Eliza", "Elizabeth"]]
    with pytest.raises(embedlab.EmbedlabError, match="only one name"):
        parse_aliases("Lizzy Elizabeth")


def test_the_preview_matches_the_prepared_corpus(workspace):
    record = embedlab.add(texts="Lizzy left New York in 1990.\nNothing changes here.", name="c")
    preparation = Preparation(numbers="drop", dictionary=["New York"], aliases=[["Lizzy", "Elizabeth"]])
    preview = preview_excerpts(workspace.load_corpus(record), preparation, None, "", 9)
    corpus_id = run_prepare(workspace, ignore_progress, **create_prepare_request(record, preparation).params)["corpus"]
    assert [item.after for item in preview] == list_passages(workspace.load_corpus(workspace.corpora.get(corpus_id)))


def test_preparing_again_replaces_a_corpus_only_if_no_model_depends_on_it(workspace, groups):
    def prepare_corpus(record):
        request = create_prepare_request(record, Preparation(numbers="drop"))
        return workspace.corpora.get(run_prepare(workspace, ignore_progress, **request.params)["corpus"])

    second = prepare_corpus(groups)
    assert workspace.corpora.all() == [second]
    embedlab.train(second, dim=4, epochs=1)
    assert (prepare_corpus(second).name, workspace.corpora.get(second.id).name) == ("groups-2", "groups")


@pytest.fixture
def novels(tmp_path):
    books = {f"in/{name}.txt": f"{name} is here and {name} stays. " * 20 for name in ("emma", "kim", "orlando")}
    return add_files(tmp_path, books | {"m.csv": "file,year,by\nemma,1815,A\nkim,1901,K\norlando,1928,A"})[1]


@pytest.mark.parametrize(
    ("where", "expected_names"),
    [
        ({"file": "in/kim.txt"}, {"kim"}),
        ({"File": ["emma", "KIM.txt"]}, {"emma", "kim"}),
        ({"year": "1900.."}, {"kim", "orlando"}),
        ({"year": [1815, 1901], "by": "A"}, {"emma"}),
    ],
)
def test_training_on_a_subset_uses_only_matching_documents(workspace, novels, where, expected_names):
    first, second = (embedlab.train(novels, where=where, dim=2, epochs=1) for _ in range(2))
    assert set(first.words) == expected_names | {"is", "here", "and", "stays"}
    assert first.record.corpus_id == second.record.corpus_id != novels.id


def test_an_unmatched_subset_filter_names_the_field_and_value(novels):
    with pytest.raises(SystemExit, match="No document has by “Z”"):
        main(["train", novels.name, "--where", "by=Z"])


def test_the_cli_applies_preprocessing_flags_and_reports_files(tmp_path, capsys):
    (tmp_path / "a.txt").write_text("Lizzy and the 孔明曰 in 1990")
    (tmp_path / "names.txt").write_bytes("孔明\n玄德\n".encode("utf-16"))
    flags = ["--stop-words", "en", "--dictionary", str(tmp_path / "names.txt"), "--aliases", "Lizzy=Elizabeth"]
    main(["add", str(tmp_path / "a.txt"), "--name", "a", *flags, "--json"])
    assert [(file["name"], file["tokens"]) for file in json.loads(capsys.readouterr().out)["files"]] == [("a.txt", 4)]
    main(["prepare", "a", "--name", "b", "--numbers", "drop"])
    workspace = embedlab.Workspace()
    assert list_tokens(workspace.load_corpus(workspace.corpora.get_by_name("b"))) == ["elizabeth", "孔明", "曰"]
