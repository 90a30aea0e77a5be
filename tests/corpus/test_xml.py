"""XML: syntax, records, TEI and MediaWiki dumps, and WikiExtractor's output."""

import json
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reading import read_directly, read_file

from embedlab.base.errors import EmbedlabError
from embedlab.corpus.documents import FileReport
from embedlab.corpus.reading.xml_events import START, TEXT, iter_xml_events


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("<x:a xmlns:x='urn:x'><y:p>one</y:p><y:p>two</y:p></x:a>", ["one | two"]),
        ("<a>caf&eacute;&nbsp;n&#246;ir\x0cnow</a>", ["café nöir now"]),
        ("<a><row Text='caf&eacute; au lait'/></a>", ["café au lait"]),
        ("<a>be<x>fo</x>re <b>t</b><i>he</i> end<br/>now<!-- no --></a>", ["before the end | now"]),
        ("<a><s><w>one</w><w>two</w></s><s><w>three</w></s></a>", ["one two | three"]),
        ("<a>one\n   two\n\nthree</a>", ["one two | three"]),
        ("<doc>one two</doc>\n<doc>three</doc>", ["one two", "three"]),
        ("<?xml version='1.0'?><!DOCTYPE d><d>one</d>\n" * 500, ["one"] * 500),
        (
            "<a><intro>a long note comes first</intro>" + "<r>b c d e f</r>" * 2 + "</a>",
            ["a long note comes first"] + ["b c d e f"] * 2,
        ),
        (
            "<?xml version='1.0'?><html><head><title/></head><body><nav>no</nav><p>one<br>two</body></html>",
            ["one | two"],
        ),
        ("<?xml version='1.0' encoding='ISO-8859-2'?><a>łódź</a>".encode("iso8859-2"), ["łódź"]),
        ("<?xml version='1.0' encoding='GB2312'?><a>朱镕基</a>".encode("gbk"), ["朱镕基"]),
        ("<?xml version='1.0' encoding='UTF-16'?><a>café</a>".encode("utf-16"), ["café"]),
        ("<?xml version='1.0' encoding='utf-16'?><a>the café is open</a>", ["the café is open"]),
    ],
    ids=range(14),
)
def test_xml_syntax_never_becomes_words(tmp_path, content, expected):
    assert read_file(tmp_path, "a.xml", content).texts == expected


def test_declared_and_external_entities_are_not_expanded(tmp_path):
    (tmp_path / "other.txt").write_text("outside")
    declarations = "".join(f'<!ENTITY e{level + 1} "{f"&e{level};" * 10}">' for level in range(12))
    external = (tmp_path / "other.txt").as_uri()
    doctype = f'<!DOCTYPE a SYSTEM "{external}" [<!ENTITY e0 "ha">{declarations}<!ENTITY file SYSTEM "{external}">]>'
    result = read_file(tmp_path, "a.xml", doctype + '<a b="&e12;">one &e12; &file; two</a>')
    assert result.texts == ["one two"]
    assert "entities not expanded" in result.notes


def test_malformed_xml_is_refused_with_its_line_and_can_be_read_as_html(tmp_path):
    content = "\n<a>one</a>\n<a>\nfish & chips</a>"
    with pytest.raises(EmbedlabError, match=r"line 4 .*--format html"):
        read_file(tmp_path, "a.xml", content)
    assert read_file(tmp_path, "a.xml", content, format="html").texts == ["one fish chips"]


@settings(max_examples=50)
@given(st.lists(st.text("ab é&<>;\"'中", min_size=1), min_size=1, max_size=5), st.integers(1, 30))
def test_xml_from_elementtree_reads_back_exactly_in_blocks_of_any_length(texts, block_length):
    roots = [ElementTree.Element("a", value=text) for text in texts]
    for root, text in zip(roots, texts, strict=True):
        root.text = text
    source = "".join(ElementTree.tostring(root, "unicode") for root in roots)
    blocks = [source[start : start + block_length] for start in range(0, len(source), block_length)]
    events = list(iter_xml_events(blocks, FileReport("")))
    assert [attributes["value"] for kind, _, attributes in events if kind == START] == texts
    assert "".join(value for kind, value, _ in events if kind == TEXT) == "".join(texts)


def test_a_feed_gives_its_entries_without_summaries_that_repeat_them(tmp_path):
    rss = """<rss version="2.0"><channel><title>Town news</title><description>All the news of the town</description>
        <item><title>Floods</title><link>https://example.org/1</link><pubDate>Tue, 03 Feb 2026 09:00:00 GMT</pubDate>
        <category>rain</category><category>river</category><description>The river</description>
        <content:encoded><![CDATA[<p>The river <b>rose</b></p>]]></content:encoded></item></channel></rss>"""
    atom = """<feed xmlns="http://www.w3.org/2005/Atom"><title>Town news</title><entry><title>Floods</title>
        <author><name>The town desk</name></author><summary>The river</summary>
        <content type="xhtml"><div><p>The river <b>rose</b></p></div></content></entry></feed>"""
    rss_result, atom_result = read_file(tmp_path, "a.rss", rss), read_file(tmp_path, "feed", atom)
    assert rss_result.texts == atom_result.texts == ["Floods | The river rose"]
    assert rss_result.metadata[0]["category"] == "rain; river"
    assert atom_result.metadata[0]["author.name"] == "The town desk"


def test_a_caption_in_media_content_does_not_replace_the_description(tmp_path):
    item = "<description>The river rose</description><m:content><m:title>A photo</m:title></m:content>"
    result = read_file(tmp_path, "a.rss", f"<rss><channel><item>{item}</item></channel></rss>")
    assert result.texts == ["The river rose | A photo"]


def test_a_long_value_is_text_even_if_its_field_is_usually_short(tmp_path):
    remarks = ["ok"] * 99 + ["long " * 70]
    records = "".join(f"<r><text>a b c d e</text><remark>{remark}</remark></r>" for remark in remarks)
    assert read_file(tmp_path, "a.xml", f"<all>{records}</all>").texts[-1].count("long") == 70


def test_bibliographic_records_give_their_titles_and_abstracts(tmp_path):
    record = """<PubmedArticle><MedlineCitation><PMID>7</PMID><Article><Journal><Title>Annals of the Soil</Title>
        <PubDate><Year>1999</Year></PubDate></Journal><ArticleTitle>Roots of <i>Zea</i></ArticleTitle><Abstract>
        <AbstractText Label="AIM">We measured CO<sub>2</sub> daily</AbstractText></Abstract><AuthorList><Author>
        <Affiliation>The school of soil and water</Affiliation></Author></AuthorList></Article></MedlineCitation>
        <PubmedData><ReferenceList><Reference><Citation>An earlier study of the roots of other plants</Citation>
        </Reference></ReferenceList></PubmedData></PubmedArticle>"""
    result = read_file(tmp_path, "a.xml", f"<PubmedArticleSet>{record * 2}</PubmedArticleSet>")
    assert result.texts == ["Roots of Zea | We measured CO2 daily"] * 2
    assert result.metadata[1]["PubDate.Year"] == "1999"


def test_text_in_attributes_is_read_and_text_column_selects_a_field(tmp_path):
    rows = """<posts><row Id="1" Title="Dry soil" Body="&lt;p&gt;Why is it dry&lt;/p&gt;" Tags="&lt;soil&gt;"/>
        <row Id="2" Body="&lt;p&gt;It&amp;#39;s sand&lt;/p&gt;" OwnerDisplayName="A B C D"/></posts>"""
    result = read_file(tmp_path, "Posts.xml", rows)
    assert result.texts == ["Dry soil | Why is it dry", "It's sand"]
    assert result.metadata[0] == {"Id": "1", "Title": "Dry soil", "Tags": "<soil>"}
    assert read_file(tmp_path, "Posts.xml", rows, text_column="body").texts == ["Why is it dry", "It's sand"]
    with pytest.raises(EmbedlabError, match="no field “story”, only: Id, Title"):
        read_file(tmp_path, "Posts.xml", rows, text_column="story")


def test_records_after_the_sample_and_a_streamed_record_are_read(tmp_path, monkeypatch):
    monkeypatch.setattr("embedlab.corpus.reading.readers.xml.records._SAMPLE_SIZE", 300)
    monkeypatch.setattr("embedlab.corpus.reading.readers.xml.records._BLOCK_LENGTH", 10)
    records = "".join(f"<r n='{index}'><p>one two three</p><p>four</p></r>" for index in range(50))
    result = read_file(tmp_path, "a.xml", f"<all>{records}</all>")
    assert result.texts == ["one two three | four"] * 50
    assert result.metadata == [{"n": str(index)} for index in range(50)]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ('<p>be-\n <lb break="no"/>\n fore<lb/>dawn</p>', "before dawn"),
        ('<p>be<fw>12</fw><pb break="no"/><lb/>fore mor¬<lb/>ning well-<lb/>known</p>', "before morning well-known"),
        (
            "<p>t<choice> <sic>eh</sic> <corr>he</corr> </choice> "
            "<choice><expan>doctor</expan><abbr>dr</abbr></choice></p>",
            "the doctor",
        ),
        ("<p>a <app><rdg>red</rdg><rdg>blue</rdg></app> <subst><del>cat</del> <add>dog</add></subst></p>", "a red dog"),
        ("<p>the mill<note><p>now a ruin</p></note> stood</p><p>there</p>", "the mill stood | now a ruin | there"),
        ("<p><hi>T</hi>he m<supplied>il</supplied>l</p>", "The mill"),
        ('<s><w lemma="dog">dogs</w><w>ba<lb/>rk</w><pc>.</pc></s>', "dogs bark"),
        ("<sp><speaker>MILLER</speaker><l>one</l><l>two</l></sp>", "one | two"),
    ],
    ids=range(8),
)
def test_tei_gives_one_reading_of_the_text(body, expected):
    assert read_directly("xml", f"<TEI><text><body>{body}</body></text></TEI>".encode()).texts == [expected]


def test_each_text_of_a_tei_corpus_has_its_own_header():
    def create_header(title):
        return f"""<teiHeader><fileDesc><titleStmt><title>{title}</title><author>
            <forename>A</forename><surname>B</surname>
            <idno>7</idno></author></titleStmt><publicationStmt><date>2020</date></publicationStmt>
            <sourceDesc><bibl><date when="1871-05">May</date></bibl></sourceDesc></fileDesc></teiHeader>"""

    texts = "".join(f"<TEI>{create_header(title)}<text><p>{title} text</p></text></TEI>" for title in ("One", "Two"))
    result = read_directly("xml", f"<teiCorpus>{create_header('All')}{texts}</teiCorpus>".encode())
    assert result.texts == ["One text", "Two text"]
    assert result.metadata == [{"title": title, "author": "A B", "date": "1871-05"} for title in ("One", "Two")]


def test_a_mediawiki_dump_gives_the_last_revision_of_each_article_without_markup(tmp_path):
    article = """{{Infobox|a=b}}'''Granite''' is a [[Rock (geology)|coarse]] [[rock]].&lt;ref&gt;A book&lt;/ref&gt;
[[Datei:A.pdf|thumb|A cliff]]\n== Uses ==\n{|\n| cell\n|}\n* [https://example.org kerbs]
[[Kategorie:Rocks]][[fr:Granit]]"""
    dump = f"""<mediawiki xmlns="urn:x"><siteinfo><namespaces><namespace key="6">Datei</namespace>
        <namespace key="14">Kategorie</namespace></namespaces></siteinfo>
        <page><title>Granite</title><ns>0</ns><id>1</id><revision><id>8</id><text>old</text></revision>
        <revision><timestamp>2026-02-03T09:00:00Z</timestamp><comment>fix</comment>
        <text>{article}</text></revision></page>
        <page><title>Granit</title><ns>0</ns><redirect title="Granite"/><revision><text>#W</text></revision></page>
        <page><title>Talk:Granite</title><ns>1</ns><revision><text>talk</text></revision></page>
        <page><title>Deep</title><ns>0</ns><revision><text>{"{{a|" * 300}</text></revision></page></mediawiki>"""
    result = read_file(tmp_path, "pages.xml-p1p9", dump)
    assert result.texts == ["Granite is a coarse rock | Uses | kerbs"]
    assert result.metadata == [{"title": "Granite", "id": "1", "date": "2026-02-03"}]
    assert "not articles left out: 2" in result.notes
    assert "nesting limit left out: 1" in result.notes


@pytest.mark.parametrize("name", ["wiki_00", "wiki.xml"])
def test_wikiextractor_output_is_read_as_elements_or_json_lines(tmp_path, name):
    text = 'R&amp;D is &lt;a href="work"&gt;work&lt;/a&gt; if 1 < 2'
    articles = [{"id": "1", "revid": "9", "url": "u", "title": 'The "R&D"', "text": text}]
    articles.append(articles[0] | {"title": "Redirect", "text": "Redirect"})
    elements = "".join(
        '<doc id="{id}" url="{url}" title="{title}">\n{text}\n</doc>\n'.format(**each) for each in articles
    )
    for content in (elements, "\n".join(map(json.dumps, articles))):
        result = read_file(tmp_path, name, content)
        assert result.texts == ["R D is work if 1 2"]
        assert result.metadata == [{"title": 'The "R&D"', "id": "1", "url": "u"}]
