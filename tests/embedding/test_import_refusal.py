"""A file that does not hold vectors is refused, whatever its name."""

import json
import os
import pickle
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import embedlab
from embedlab.base.progress import ignore_progress
from embedlab.embedding.reading.contract import ReadOptions
from embedlab.embedding.reading.formats import read_files
from embedlab.embedding.reading.readers import READERS
from embedlab.embedding.reading.screening import screen_rows

MAPPING = {"cat": [0.1, 0.2, 0.3, 0.4], "dog": [0.5, 0.6, 0.7, 0.8]}


def format_rows(template):
    return "".join(template.format(word, ", ".join(map(str, vector))) + "\n" for word, vector in MAPPING.items())


OTHER_FILES = {
    "configuration": json.dumps({"name": "model", "layers": [12, 24], "dropout": 0.1}, indent=1),
    "vocabulary": json.dumps({"cat": 0, "dog": 1, "car": 2}),
    "word list": json.dumps(["cat", "dog"]),
    "people": json.dumps([{"name": "a", "age": 3, "height": 1.5}, {"name": "b", "age": 4, "height": 1.6}]),
    "token ids": '{"text": "a", "input_ids": [1, 2]}\n{"text": "b", "input_ids": [3, 4]}\n',
    "node-link": json.dumps({"nodes": [{"id": 1}, {"id": 2}], "links": [{"source": 1, "target": 2}]}),
    "JSON edges": "[[0, 1], [1, 2], [2, 0]]",
    "service error": json.dumps({"error": {"message": "Too many requests", "code": 429}}),
    "XML": '<?xml version="1.0"?>\n<vectors>\n' + format_rows('<v word="{}">{}</v>') + "</vectors>",
    "XML fragment": format_rows("<{0}>{1}</{0}>"),
    "HTML": "<!DOCTYPE html>\n<p>cat 0.1 0.2\n<p>dog 0.3 0.4\n",
    "YAML": format_rows("{}: [{}]"),
    "YAML blocks": "cat:\n- 0.1\n- 0.2\ndog:\n- 0.3\n- 0.4\n",
    "YAML scalars": "rate: 0.1\nepochs: 5\n",
    "SQL": format_rows("INSERT INTO vectors VALUES ('{}', {});"),
    "SQL values": format_rows("('{}', {}),"),
    "log": "2024-01-01 12:00:01 INFO took 0.5\n2024-01-01 12:00:02 INFO took 0.7\n",
    "training log": "epoch 1 loss 0.52 0.71\nepoch 2 loss 0.43 0.75\n",
    "CSV log": "12:00:01,INFO,0.5,200\n12:00:02,INFO,0.7,200\n",
    "access log": '- - [1/Jan/2024:12:00:01] "GET /a" 200 512\n- - [1/Jan/2024:12:00:02] "GET /b" 404 17\n',
    "prose": "The bridge was built in 1850\nand was widened in 1921\n",
    "prose with commas": "We counted sheep, 12, 15, and goats.\n",
    "counts": "the 120\nof 80\nand 60\n",
    "edge list": "1 2\n2 3\n3 1\n",
    "weighted edges": "1 2 0.5\n2 3 0.25\n3 1 1.5\n",
    "named edges": "a b 0.5\nb c 0.25\n",
    "timed edges": "1\t2\t1092837465\n2\t3\t1092837466\n",
    "CSV edges": "source,target,weight\n1,2,0.5\n2,3,0.25\n",
    "CSV edges without a header": "0,1\n1,2\n2,3\n",
    "adjacency list": "0 1 2 3 4\n1 0 2 3 4\n",
    "Matrix Market": "%%MatrixMarket matrix coordinate real general\n3 3 2\n1 2 0.5\n2 3 0.5\n",
    **{f"pickle {protocol}": pickle.dumps(MAPPING, protocol) for protocol in range(6)},
}


@pytest.mark.parametrize("kind", OTHER_FILES)
def test_other_file_is_refused(tmp_path, kind):
    content = OTHER_FILES[kind]
    (tmp_path / "v.txt").write_bytes(content if isinstance(content, bytes) else content.encode())
    with pytest.raises(embedlab.EmbedlabError, match=r"^v\.txt: "):
        embedlab.import_vectors(tmp_path / "v.txt")


def test_format_option_overrides_a_refusal(tmp_path):
    (tmp_path / "v").write_text(OTHER_FILES["counts"])
    with pytest.raises(embedlab.EmbedlabError, match=r"only one number.*--format glove"):
        embedlab.import_vectors(tmp_path / "v")
    assert embedlab.import_vectors(tmp_path / "v", format="glove")["of"].tolist() == [80]


@pytest.mark.parametrize("word", ["</s>", "<unk>", "[PAD]", "[", "{", "[]", '{"', "---", "--", "#", ",", '"', "1.5"])
def test_first_word_of_glove_may_resemble_another_format(tmp_path, word):
    (tmp_path / "v").write_text("".join(f"{each} 0.5 -1.5\n" for each in (word, "total", "'=1")))
    assert embedlab.import_vectors(tmp_path / "v").words == [word, "total", "'=1"]


SEEDS = [path.read_bytes() for path in sorted((Path(__file__).parents[1] / "inputs/vectors").iterdir())]
SEEDS += [content.encode() for content in OTHER_FILES.values() if isinstance(content, str)]
KEYS = st.sampled_from(
    "embedding embeddings data index columns texts ids metadata vector word schema custom_id response 0 1 x".split()  # noqa: SIM905
)
JSON_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | KEYS | st.sampled_from([[0.5, 1], "AAAAPwAAgD8=", ""]),
    lambda values: st.lists(values, max_size=3) | st.dictionaries(KEYS, values, max_size=3),
    max_leaves=12,
)


@st.composite
def mutate_seed(draw):
    content = draw(st.sampled_from(SEEDS))
    for _ in range(draw(st.integers(1, 3))):
        start = draw(st.integers(0, len(content)))
        insertion = draw(st.binary(max_size=2) | st.text(',;"\n\t .[]{}0', max_size=3).map(str.encode))
        content = content[:start] + insertion + content[start + draw(st.integers(0, 8)) :]
    return content


@settings(suppress_health_check=list(HealthCheck), max_examples=int(os.environ.get("FUZZ_EXAMPLES", 300)))
@given(
    st.binary() | mutate_seed() | st.lists(JSON_VALUES.map(json.dumps), max_size=3).map("\n".join).map(str.encode),
    st.none() | st.sampled_from(READERS),
    st.none() | st.integers(1, 3),
)
def test_any_bytes_give_a_result_or_an_embedlab_error(tmp_path, content, format_name, limit):
    (tmp_path / "v").write_bytes(content)
    for options in (ReadOptions(), ReadOptions(limit, format=format_name)):
        with suppress(embedlab.EmbedlabError):
            screened = screen_rows(read_files([("v", tmp_path / "v")], options, ignore_progress))
            assert {len(screened.words), *map(len, screened.metadata.values())} == {len(screened.vectors)}
