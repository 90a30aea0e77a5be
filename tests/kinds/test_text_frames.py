import pandas as pd
import pytest

import embedlab

FRAME = pd.DataFrame(
    {
        "file": ["a.txt", "b.txt", "c.txt"],
        "summary": ["good", "bad", "none"],
        "opinion": ["The room was clean and quiet.", "The room was far too noisy.", None],
        "stars": [5, None, 1],
        "sent": pd.to_datetime(["2020-01-02", None, None]),
    },
    index=[7, 3, 5],
)


def test_frame_detects_text_column_and_keeps_metadata(workspace):
    record = embedlab.add(texts=FRAME, label_column="Stars", name="reviews")
    corpus = workspace.load_corpus(record)
    assert (record.documents, record.tokens, record.label, corpus.files[0].text_column) == (2, 12, "stars", "opinion")
    assert corpus.metadata == {
        "file": ["texts"] * 3,
        "file column": ["a.txt", "b.txt", "c.txt"],
        "summary": ["good", "bad", "none"],
        "stars": ["5", "", "1"],
        "sent": ["2020-01-02 00:00:00", "", ""],
    }
    assert embedlab.prepare(record, "summaries", text_column="summary").tokens == 3


def test_frame_matches_the_same_table_as_csv(workspace, tmp_path):
    frame = FRAME.drop(columns="sent").convert_dtypes().rename(columns={"stars": "label"})
    frame.to_csv(tmp_path / "table.csv", index=False)
    records = embedlab.add(texts=frame, name="frame"), embedlab.add(tmp_path / "table.csv", name="csv")
    actual, expected = map(workspace.load_corpus, records)
    assert [record.label for record in records] == ["label", "label"]
    assert actual.source.tobytes() == expected.source.tobytes()
    assert actual.metadata | {"file": None} == expected.metadata | {"file": None}


def test_frame_cells_may_be_token_lists():
    frame = pd.DataFrame({0: [["red", "green"], ["red"]], 1: pd.Categorical(["long label", None])})
    assert embedlab.add(texts=frame, text_column="0", name="tokens").tokens == 3


@pytest.mark.parametrize(
    ("frame", "options", "message"),
    [
        (FRAME, {"text_column": "body"}, "text_column='body'.*only: file column, summary"),
        (FRAME, {"label_column": "rating"}, "no column “rating”"),
        (FRAME, {"text_column": "summary", "label_column": "summary"}, "both the text and the label"),
        (FRAME[:0], {}, "empty DataFrame"),
        (FRAME[["opinion", "opinion"]], {}, "more than one column named “opinion”"),
    ],
)
def test_invalid_frame_raises_and_stores_nothing(workspace, frame, options, message):
    with pytest.raises(embedlab.EmbedlabError, match=message):
        embedlab.add(texts=frame, name="reviews", **options)
    assert not workspace.corpora.all()
