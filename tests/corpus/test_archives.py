import bz2
import gzip
import io
import lzma
import struct
import tarfile
import zipfile
import zlib
from compression import zstd

import pytest
from helpers import add_files, create_zip, list_tokens

import embedlab

FILES = {"about.tsv": "file\tyear\na.txt\t1850\nb.txt\t1900\n", "in/a.txt": "first book", "in/b.txt": "second book"}


def create_tar(files, mode="w:gz"):
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode=mode) as archive:
        for name, text in files.items():
            member = tarfile.TarInfo(name)
            data = text if isinstance(text, bytes) else text.encode()
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return content.getvalue()


@pytest.mark.parametrize(
    "files",
    [
        {"all.zip": create_zip(FILES)},
        {"all.tar.gz": create_tar(FILES)},
        {"all.tgz": create_tar({f"./{name}": text for name, text in FILES.items()})},
        {"all.TAR.XZ": create_tar(FILES, "w:xz")},
        {"all.tar.zst": create_tar(FILES, "w:zst")},
        {"about.tsv": FILES["about.tsv"], "a.txt.zst": zstd.compress(b"first book"), "b.txt": "second book"},
        {"all.tar": create_tar({"inner.zip": create_zip(FILES)}, "w")},
        {"all.zip": create_zip({"inner.tar.bz2": create_tar(FILES, "w:bz2")})},
        {"about.tsv": FILES["about.tsv"], "texts.zip": create_zip({"a.txt": "first book", "b.txt": "second book"})},
        {
            "about.tsv.gz": gzip.compress(FILES["about.tsv"].encode()),
            "a.txt.bz2": bz2.compress(b"first book"),
            "b.txt.xz": lzma.compress(b"second book"),
        },
    ],
    ids=range(10),
)
def test_archive_and_compression_formats_give_the_same_corpus(tmp_path, files):
    corpus, record = add_files(tmp_path, files)
    assert list_tokens(corpus) == ["first", "book", "second", "book"]
    assert (corpus.metadata["year"], record.files_left_out) == (["1850", "1900"], 0)


def test_macos_system_files_are_reported_and_skipped(tmp_path):
    corpus, _ = add_files(
        tmp_path, {"a.zip": create_zip({"a.txt": "word", "__MACOSX/._a.txt": "junk", ".DS_Store": "x"})}
    )
    assert list_tokens(corpus) == ["word"]
    assert [file.problem for file in corpus.files[1:]] == ["it is a hidden or system file"] * 2


def test_gbk_member_names_in_a_zip_are_decoded(tmp_path):
    name = "三国演义第一回宴桃园豪杰.txt"
    placeholder = "x" * len(name.encode("gbk"))
    content = create_zip({placeholder: "word"}).replace(placeholder.encode(), name.encode("gbk"))
    assert add_files(tmp_path, {"a.zip": content})[0].metadata["file"] == [name]


@pytest.mark.parametrize(("name", "create_archive"), [("a.zip", create_zip), ("a.tar.gz", create_tar)])
def test_member_paths_cannot_write_outside_the_workspace(tmp_path, name, create_archive):
    members = {"../../escaped.txt": "one", str(tmp_path / "escaped-too.txt"): "two", "../escaped.csv": "text\nthree"}
    assert list_tokens(add_files(tmp_path, {name: create_archive(members)})[0]) == ["one", "two", "three"]
    assert not list(tmp_path.parent.rglob("escaped*"))


def test_a_damaged_archive_is_reported_and_other_files_are_read(tmp_path):
    truncated = create_tar({"a.txt": "whole", "b.txt": "lost " * 99_999}, "w")[:200_000]
    files = {"cut.tar": truncated, "fake.zip": "no zip", "none.zip": create_zip({}), "z.txt": "fine"}
    corpus, _ = add_files(tmp_path, files)
    assert sorted(list_tokens(corpus)) == ["fine", "whole"]
    assert {file.name for file in corpus.files if file.is_lost} == {"cut.tar/b.txt", "cut.tar", "fake.zip", "none.zip"}


OVERSIZED_TEXT = b"word " * 3 * 10**6


@pytest.mark.parametrize(
    "files",
    [
        {"a.zip": create_zip({"a.txt": OVERSIZED_TEXT})},
        {"a.txt.gz": gzip.compress(OVERSIZED_TEXT)},
        {"a.txt.zst": zstd.compress(OVERSIZED_TEXT)},
        {"a.tar.gz": create_tar({"a.txt": OVERSIZED_TEXT})},
        {"a.docx": create_zip({"word/document.xml": OVERSIZED_TEXT})},
        {"a.zip": create_zip({f"{number}.gz": gzip.compress(OVERSIZED_TEXT[: 10**6]) for number in range(15)})},
        {"a.txt": OVERSIZED_TEXT},
    ],
    ids=range(7),
)
def test_text_over_the_size_limit_is_rejected_and_nothing_is_stored(workspace, tmp_path, monkeypatch, files):
    monkeypatch.setattr("embedlab.corpus.limits.MAX_BYTES", 10**7)
    with pytest.raises(embedlab.EmbedlabError, match=r"the limit of 0\.01 GB"):
        add_files(tmp_path, files)
    assert not list(workspace.corpora.root.iterdir())


def test_too_many_files_are_rejected(tmp_path, monkeypatch):
    monkeypatch.setattr("embedlab.corpus.limits.MAX_FILES", 2)
    with pytest.raises(embedlab.EmbedlabError, match="the limit of 2"):
        add_files(tmp_path, {"a.zip": create_zip(FILES)})


def test_a_member_name_in_a_unicode_extra_field_is_not_decoded_again(tmp_path):
    name, member, file = "für Müller.txt", zipfile.ZipInfo("f_r M_ller.txt"), io.BytesIO()
    field = struct.pack("<BL", 1, zlib.crc32(member.filename.encode())) + name.encode()
    member.extra = struct.pack("<HH", 0x7075, len(field)) + field
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(member, "word")
    assert add_files(tmp_path, {"a.zip": file.getvalue()})[0].metadata["file"] == [name]
