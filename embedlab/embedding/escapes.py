"""Escapes for words that a file format would split, or that a spreadsheet would evaluate as a formula."""

import re

_SPACE_SUBSTITUTE = "\u2008"  # the punctuation space, which gensim does not split on and vocabularies do not use
_FORMULA = re.compile(r"""['"]*[=+\-@].""", re.DOTALL)
_CONTROL_PICTURES = str.maketrans("\t\n\r\0", "␉␊␍␀")


def escape_spaces(word: str) -> str:
    return word.replace(" ", _SPACE_SUBSTITUTE)


def unescape_spaces(word: str) -> str:
    return word.replace(_SPACE_SUBSTITUTE, " ")


def escape_formula(text: str) -> str:
    """Return `text` with a leading apostrophe if a spreadsheet would evaluate it, as it would =1+1."""
    return f"'{text}" if _FORMULA.match(text) else text


def unescape_formula(cell: str) -> str:
    """Return `cell` without the apostrophe that `escape_formula` adds."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def make_whitespace_visible(word: str) -> str:
    """Return `word` with Unicode control pictures for its tabs and line breaks, or for its spaces if it is blank."""
    return word.translate(_CONTROL_PICTURES) if word.strip(" ") else "␣" * len(word)
