import pytest
from selectolax.lexbor import LexborHTMLParser

from embedlab.base.html import format_html_card, format_html_table
from embedlab.workspace.records import CorpusRecord, ModelRecord

MARKUP = "<img src=x onerror=alert(1)> &amp; </td>"


def parse_table(html):
    return [[cell.text().strip() for cell in row.css("th, td")] for row in LexborHTMLParser(html).css("tr")]


def test_columns_are_the_union_of_the_keys():
    rows = [{"word": "king", "count": None}, {"score": 0.5, "word": "queen"}]
    assert parse_table(format_html_table(rows)) == [["word", "count", "score"], ["king", "", ""], ["queen", "", "0.5"]]
    assert parse_table(format_html_table([])) == []


@pytest.mark.parametrize("text", [MARKUP, "007", "1e3", "1,000", "nan", "国王"])
def test_text_is_neither_markup_nor_a_number(text):
    html = format_html_card(text, {text: text})
    assert parse_table(html) == [[text], [text]]
    assert LexborHTMLParser(html).css_first("strong").text() == text


def test_control_character_does_not_end_the_table():
    assert parse_table(format_html_table([{"word": "\x01"}, {"word": "king"}])) == [["word"], ["\ufffd"], ["king"]]


def test_records_display_their_name_and_size():
    corpus = CorpusRecord(name=MARKUP, documents=3, tokens=12345, min_count=5, vocabulary=1200, preparation={})
    source = {"settings": {"source": MARKUP}, "preparation": {}, "corpus_id": None, "min_count": None}
    training = {"seconds": 0, "words_a_second": 0, "reproducible": True, "loss": []}
    model = ModelRecord(name=MARKUP, dim=50, words=1200, method="import", **source, **training)
    for record in (corpus, model):
        page = LexborHTMLParser(record._repr_html_())
        assert not page.css("img") and MARKUP in page.text() and "1,200" in page.text()
