import io
from pathlib import Path

import pytest
from helpers import add_files, list_tokens

from embedlab import EmbedlabError
from embedlab.corpus.decoding import decode_stream
from embedlab.corpus.documents import FileReport

ASCII = "plain words only.\n" * 99
TEXTS = {  # by legacy encoding
    "cp1252": "Le garçon a mangé une crème brûlée près de la forêt.\n" * 20,
    "cp1251": "Вчера мы пошли в книжный магазин, чтобы купить книгу.\n" * 20,
    "gbk": "我们在北京大学学习自然语言处理。\n" * 20,
    "big5": "我們在臺灣大學學習自然語言處理。\n" * 20,
    "shift_jis": "私は毎朝コーヒーを飲みます。\n" * 20,
    "iso2022_jp": "東京の天気は今日とても良いです。\n" * 20,
    "cp949": "어제 우리는 도시의 역사에 관한 책을 사러 서점에 갔습니다.\n" * 20,
    "utf-16": "They met at the café.\n" * 20,
    "utf-16-le": "They met at the café.\n" * 20,
}


def decode_content(content, encoding=None):
    report = FileReport("a")
    return "".join(decode_stream(io.BytesIO(content), report, encoding)), report.encoding, report.notes


def test_one_stray_byte_does_not_garble_a_file(tmp_path):
    content = (Path(__file__).parents[1] / "inputs" / "text" / "stray-byte.txt").read_bytes()
    corpus, _ = add_files(tmp_path, {"a.txt": content})
    assert {"café", "didn't"} <= set(list_tokens(corpus))
    assert "bytes that are not valid utf-8: 1, the first at line 32" in corpus.files[0].notes


@pytest.mark.parametrize("block_bytes", [200, 2**22])
@pytest.mark.parametrize("text", TEXTS.values(), ids=TEXTS)
def test_invalid_bytes_in_utf8_are_replaced_and_counted(monkeypatch, text, block_bytes):
    monkeypatch.setattr("embedlab.corpus.decoding.BLOCK_BYTES", block_bytes)
    data = text.replace("\n", "\r\n").encode()
    note = "bytes that are not valid utf-8: 3, the first at line 21"
    assert decode_content(data + b"\xa3" + data + b"\xe2\x80") == (f"{text}\ufffd{text}\ufffd\ufffd", "utf-8", [note])


@pytest.mark.parametrize("encoding", TEXTS)
def test_a_legacy_encoding_is_detected(encoding):
    text, _, notes = decode_content(TEXTS[encoding].encode(encoding))
    assert (text, notes) == (TEXTS[encoding], [])


def test_a_replacement_character_in_the_file_is_not_an_invalid_byte():
    assert decode_content("a \ufffd b\r".encode()) == ("a \ufffd b\n", "utf-8", [])


def test_a_file_that_starts_as_ascii_is_never_misread_silently(monkeypatch):
    monkeypatch.setattr("embedlab.corpus.decoding.BLOCK_BYTES", 1500)
    text = ASCII + TEXTS["gbk"]
    assert decode_content(ASCII.encode()) == (ASCII, "ascii", [])
    assert decode_content(text.encode()) == (text, "utf-8", [])
    assert decode_content(f"{ASCII}£5".encode("cp1252"))[2] == [
        "bytes that are not valid utf-8: 1, the first at line 100"
    ]
    with pytest.raises(EmbedlabError, match=r"not utf-8 from line 100 on.*--encoding"):
        decode_content(text.encode("gbk"))
    assert decode_content(text.encode("gbk"), "gbk") == (text, "gbk", [])
