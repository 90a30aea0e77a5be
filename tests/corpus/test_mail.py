"""Mail gives each message's own text."""

import mailbox
from contextlib import closing
from email.message import EmailMessage

import pytest
from reading import TEXT_INPUTS, read_file


def create_message(text, subject="Harvest", **content_options):
    message = EmailMessage()
    message["From"], message["Subject"] = "Café <A@example.org>", subject
    message["Date"] = "Tue, 03 Feb 2026 23:14:00 -0500"
    message.set_content(text, **content_options)
    return message


@pytest.mark.parametrize("transfer_encoding", ["8bit", "base64", "quoted-printable"])
@pytest.mark.parametrize(("charset", "text"), [("utf-8", "café"), ("koi8-r", "урожай"), ("gb2312", "小麦")])
def test_the_body_and_headers_are_decoded(tmp_path, transfer_encoding, charset, text):
    message = create_message(text, subject=text, charset=charset, cte=transfer_encoding)
    result = read_file(tmp_path, "a.eml", bytes(message))
    assert result.texts == [text]
    assert result.metadata == [{"sender": "a@example.org", "subject": text, "date": "2026-02-03"}]


def test_one_alternative_and_every_inline_text_is_read_without_attachments(tmp_path):
    message = create_message("the wheat")
    message.add_alternative("<p>the wheat</p>", subtype="html")
    message.add_attachment(b"\x89PNG", "image", "png", disposition="inline")
    message.add_attachment("is ripe", disposition="inline")
    message.add_attachment("a list", filename="list.txt")
    result = read_file(tmp_path, "a.eml", bytes(message))
    assert result.texts == ["the wheat | is ripe"]
    assert "attachments left out: 2" in result.notes


OUTLOOK_HEADERS = "From: B\nSent: Monday\nTo: A\nSubject: Harvest\n\n"


@pytest.mark.parametrize(
    ("text", "subtype"),
    [
        ("yes\n\nOn Mon, 2 Feb 2026 at 09:14, B <\nb@example.org> wrote:\n\n> is it ripe\n> yet\n\ntoday\n", "plain"),
        ("Am 02.02.26 um 09:14 schrieb B:\n> is it ripe\nyes\n>> when\ntoday\n-- \nThe farm\n", "plain"),
        (f"yes\ntoday\n\n-----Original Message-----\n{OUTLOOK_HEADERS}is it ripe\n", "plain"),
        ("<p>yes<p>today<div>On 2 Feb 2026, B wrote:</div><blockquote type=cite>is it ripe</blockquote>", "html"),
        ("<p>yes<p>today<hr>" + OUTLOOK_HEADERS.replace("\n", "<br>") + "<p>is it ripe", "html"),
    ],
    ids=range(5),
)
def test_a_reply_gives_only_its_new_text(tmp_path, text, subtype):
    message = create_message(text, "Re: Harvest", subtype=subtype)
    assert read_file(tmp_path, "a.eml", bytes(message)).texts == ["yes | today"]


def test_a_forwarded_message_keeps_its_text_without_its_headers(tmp_path):
    message = create_message(
        f"see\n\n---------- Forwarded message ---------\n{OUTLOOK_HEADERS}it is ripe", "Fwd: Harvest"
    )
    assert read_file(tmp_path, "a.eml", bytes(message)).texts == ["see | it is ripe"]


@pytest.mark.parametrize(("old", "new"), [(b"\n", b"\r"), (b"\n", b"\r\n"), (b"=\n", b"=  \n")])
@pytest.mark.parametrize("read_bytes", [30, 2**16])
def test_a_soft_line_break_is_removed_after_any_line_ending(tmp_path, monkeypatch, old, new, read_bytes):
    monkeypatch.setattr("embedlab.corpus.reading.readers.mail._READ_BYTES", read_bytes)
    content = (TEXT_INPUTS / "mail.eml").read_bytes().replace(old, new)
    assert read_file(tmp_path, "a.eml", content).texts == ["The café needs more wheat today"]


def test_flowed_lines_are_joined(tmp_path):
    message = create_message("the wheat \nis ripe\ntoday", params={"format": "flowed"})
    assert read_file(tmp_path, "a.eml", bytes(message)).texts == ["the wheat is ripe | today"]


def test_an_mbox_gives_each_message_and_reports_one_over_the_limit(tmp_path, monkeypatch):
    monkeypatch.setattr("embedlab.corpus.limits.MAX_LOADED_SIZE", 1000)
    with closing(mailbox.mbox(tmp_path / "written")) as box:
        for text in ["one\n\nFrom the farm", "long\n" * 500, "three"]:
            box.add(create_message(text))
    result = read_file(tmp_path, "Inbox", (tmp_path / "written").read_bytes())
    assert result.texts == ["one | From the farm", "three"]
    assert "message 2: it exceeds the size limit" in result.notes
