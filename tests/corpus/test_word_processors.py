"""RTF, OpenDocument and Word files give their text and notes, with tracked changes accepted."""

import pytest
from helpers import create_zip
from reading import read_file

from embedlab.base.errors import EmbedlabError


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (r"\ansicpg1251 \'ec\'e8\'f0", "мир"),
        (r"\ansicpg1252{\fonttbl{\f0\fcharset0 A;}{\f1\fcharset134 B;}}\f1\'d6\'d0\'ce\'c4 \f0 caf\'e9", "中文 café"),
        (r"\ansicpg932 \'83e\'83X\'83g\'95\\", "テスト表"),
        (r"\uc1\u20013?\u-30616?\uc2\u25991\'ce\'c4", "中表文"),
        (r"the mill{\*\footnote\pard now {\i a} ruin} stood\par there", "the mill stood | there | now a ruin"),
        (r"a {\deleted\revauthdel1 red }{\revised blue }door", "a blue door"),
        (r'{\field{\*\fldinst{HYPERLINK "https://example.org"}}{\fldrslt the site}}', "the site"),
        (r"{\info{\author A}}{\header page}one\cell two\cell{\pict\bin2 }{}mor\-ning", "one | two | morning"),
    ],
    ids=range(8),
)
def test_rtf_gives_its_text(tmp_path, body, expected):
    assert read_file(tmp_path, "a.rtf", rf"{{\rtf1\ansi {body}}}").texts == [expected]


def test_odt_gives_its_text_and_notes(tmp_path):
    content = """<office:text><text:tracked-changes><text:deletion><text:p>red</text:p></text:deletion>
        </text:tracked-changes><text:h>The<text:s text:c="999999999999"/>mill</text:h>
        <text:p>It <text:span>st</text:span>ood<text:note><text:note-citation>1</text:note-citation><text:note-body>
        <text:p>now a ruin</text:p></text:note-body></text:note><text:tab/>here<office:annotation>
        <dc:creator>A</dc:creator><text:p>check</text:p></office:annotation></text:p></office:text>"""
    result = read_file(tmp_path, "a.odt", create_zip({"content.xml": content}))
    assert result.texts == ["The mill | It stood here | now a ruin"]


def test_an_encrypted_odt_is_reported(tmp_path):
    files = {"META-INF/manifest.xml": "<manifest><manifest:encryption-data/></manifest>", "content.xml": b"\x81"}
    with pytest.raises(EmbedlabError, match="password-protected"):
        read_file(tmp_path, "a.odt", create_zip(files))


def test_docx_gives_its_text_and_notes_without_expanding_entities(tmp_path):
    files = {
        "_rels/.rels": '<Relationships><Relationship Type="x/officeDocument" Target="/word/main.xml"/></Relationships>',
        "word/main.xml": """<!DOCTYPE w:p [<!ENTITY e "hidden">]><w:p><w:t>a &e;</w:t><w:delText>red</w:delText>
            <w:moveFrom><w:t>old</w:t></w:moveFrom><w:instrText>PAGE</w:instrText><w:t>door</w:t></w:p>""",
        "word/footnotes.xml": "<w:p><w:t>a note</w:t></w:p>",
    }
    assert read_file(tmp_path, "a.docx", create_zip(files)).texts == ["a door | a note"]
