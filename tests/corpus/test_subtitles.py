"""Subtitles give what is said, once."""

import pytest
from reading import read_file


def create_srt(*cues):
    return "".join(f"{n}\n00:00:{n:02},000 --> 00:00:{n:02},900\n{cue}\n\n" for n, cue in enumerate(cues, 1))


@pytest.mark.parametrize(
    ("cues", "expected"),
    [
        (['{\\an8}<font color="red">the boats</font>', "came in\n1984"], "the boats came in 1984"),
        (["- Who is it?\n- MILLER: Me.", "[door opens]", "(sighs)\nCome &amp; sit."], "Who is it | Me Come sit"),
        (["No.", "No.", "No.", "Listen: stop."], "No No No Listen stop"),
        (["Member A: we start", "Member A: at noon", "Member B: fine"], "we start at noon | fine"),
        (["船回", "来了"], "船回来了"),
    ],
    ids=range(5),
)
def test_text_runs_on_until_the_speaker_changes(tmp_path, cues, expected):
    assert read_file(tmp_path, "a.srt", create_srt(*cues)).texts == [expected]


def test_webvtt_blocks_settings_and_voices_are_not_words(tmp_path):
    content = (
        "WEBVTT - a talk\nKind: captions\n\nSTYLE\n::cue { color: red }\n\nNOTE checked\ntwice\n\n"
        "intro\n00:01.000 --> 00:02.000 align:start\n<v Member A>the <c.loud>boats</c>\n\n"
        "00:02.000 --> 00:03.000\n<ruby>came<rt>kaym</rt></ruby>\n\n00:30.000 --> 00:31.000\nlater\n\nstray\n"
    )
    result = read_file(tmp_path, "a.vtt", content)
    assert result.texts == ["the boats came | later"]
    assert "invalid blocks left out: 1, from line 20" in result.notes


def test_the_rolling_lines_of_automatic_captions_count_once(tmp_path):
    cues = [
        " \nthe<00:00:01.500><c> boats</c>",
        "the boats\n ",
        "the boats\ncame home",
        "came home\n ",
        "came home\nlate",
    ]
    content = "WEBVTT\n\n" + create_srt(*cues).replace(",", ".")
    assert read_file(tmp_path, "a.vtt", content).texts == ["the boats came home late"]
