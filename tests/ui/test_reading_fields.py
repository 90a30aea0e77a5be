import pytest

from embedlab.kinds import get_kind
from embedlab.ui.reading_fields import replace_flags


@pytest.mark.parametrize(
    ("kind", "message", "expected"),
    [
        ("text", "set --date-order dmy or --delimiter.", "set “Chat date order: Day, month, year” or “Delimiter”."),
        ("text", "use --no-header, or --header", "use “Header row: No”, or “Header row: Yes”"),
        ("graph", "Use --format adjlist or --label-column", "Use “Format: adjlist” or --label-column"),
    ],
)
def test_flags_in_messages_become_field_labels(kind, message, expected):
    assert replace_flags(get_kind(kind).options, message) == expected
