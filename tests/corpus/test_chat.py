"""Chat exports give what was typed, with its sender and date."""

import pytest
from helpers import add_files
from reading import read_file

from embedlab.base.errors import EmbedlabError
from embedlab.cli import main


def create_chat(*dates):
    return "".join(f"{date}, 09:14 - Member {index}: hello\n" for index, date in enumerate(dates))


@pytest.mark.parametrize(
    "prefix",
    [
        "25/03/2026, 21:14 - ",
        "3/25/26, 9:14\u202fPM - ",
        "25.03.26, 21:14 - ",
        "25-03-2026 21:14 - ",
        "25/3/2026, 9:14\u00a0p.\u00a0m. - ",
        "2026-03-25, 9:14 p.m. - ",
        "25/03/26 21.14 - ",
        "25.3.2026 klo 21.14 - ",
        "25/03/2026 à 21:14 - ",
        "25.03.26, 9:14 abends - ",
        "2026/3/25 下午9:14 - ",
        "2026. 3. 25. 오후 9:14 - ",
        "\u200f٢٥\u200f/٣\u200f/٢٠٢٦، ٩:١٤ م - ",
        "[25/03/2026, 21:14:05] ",
        "[3/25/26, 9:14:05\u202fPM] ",
        "[21:14, 25/03/2026] ",
        "25/03/2026 21:14:05: ",
    ],
)
def test_every_form_of_date_and_time_is_read(tmp_path, prefix):
    result = read_file(
        tmp_path, "chat.txt", f"{prefix}A: at 10: come\nearly\n{prefix}\u202a+1\u00a0555 0100\u202c: yes\n"
    )
    assert result.texts == ["at 10 come early", "yes"]
    assert result.metadata == [{"sender": sender, "date": "2026-03-25"} for sender in ("A", "+1 555 0100")]


def test_android_system_lines_and_placeholders_are_not_words(tmp_path):
    messages = [
        "Messages and calls are end-to-end encrypted.",
        'A changed the subject to "Trip: May"',
        "A: <Medien ausgeschlossen>",
        "A: IMG-20260325-WA0001.jpg (file attached)\nthe view",
        "A: This message was deleted",
        "A: location: https://maps.google.com/?q=1,2",
        "A: is fine <This message was edited>",
        "B left",
    ]
    result = read_file(tmp_path, "chat.txt", "".join(f"25/03/2026, 21:14 - {message}\n" for message in messages))
    assert result.texts == ["the view is fine"]
    assert "left out: 7" in result.notes


def test_iphone_system_lines_and_placeholders_are_not_words(tmp_path):
    lines = [
        "{}Trip: \u200eA hat die Gruppe erstellt.",
        "\u200e{}A: \u200eBild weggelassen",
        "\u200e{}A: the view \u200eimage omitted",
        "\u200e{}A: Plan.pdf • \u200e3 pages \u200e<attached: 0001-Plan.pdf>",
        "{}A: is fine \u200e<This message was edited>",
    ]
    content = "\r\n".join(line.format("[25.03.26, 21:14:05] ") for line in lines)
    assert read_file(tmp_path, "_chat.txt", content).texts == ["the view is fine"]
    assert read_file(tmp_path, "_chat.txt", content, keep_lines=True).texts == ["the view | is fine"]


@pytest.mark.parametrize(
    ("dates", "expected"),
    [
        (["03/02/2026", "04/02/2026", "13/02/2026"], "2026-02-03"),
        (["03/02/2026", "03/13/2026"], "2026-03-02"),
        (["11/02/2026", "01/03/2026"], "2026-02-11"),  # as month/day, the dates would go back
        (["02/02/2026", "03/03/2026"], "2026-02-02"),
        (["03/02/2026", "04/02/2026"], "03/02/2026"),
    ],
)
def test_the_whole_file_settles_the_order_of_day_and_month(tmp_path, dates, expected):
    result = read_file(tmp_path, "chat.txt", create_chat(*dates))
    assert result.metadata[0]["date"] == expected
    assert ("--date-order dmy or --date-order mdy" in result.notes) == (expected == dates[0])


def test_date_order_settles_ambiguous_dates_and_is_checked(tmp_path):
    files = {"chat.txt": create_chat("03/02/2026", "03/02/2026")}
    assert add_files(tmp_path, files, date_order="mdy")[0].metadata["date"] == ["2026-03-02"] * 2
    with pytest.raises(EmbedlabError, match="date_order must be one of dmy, mdy, ymd, not 'dm'"):
        add_files(tmp_path, files, date_order="dm")
    (tmp_path / "chat.txt").write_text(create_chat("13/02/2026", "14/02/2026"))
    with pytest.raises(SystemExit, match="13/02/2026 is not valid with --date-order mdy"):
        main(["add", str(tmp_path / "chat.txt"), "--name", "chat", "--date-order", "mdy"])
