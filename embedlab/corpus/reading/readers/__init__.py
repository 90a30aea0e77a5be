"""The registry of file formats. Each is a module here with a `READER`, which imports its library only when it reads."""

from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

from embedlab.base.errors import EmbedlabError

if TYPE_CHECKING:
    from embedlab.corpus.reading.contract import Reader

READERS = (  # the modules' names, which are also the values of --format
    "text",
    "markdown",
    "html",
    "xml",
    "wikiextractor",
    "pdf",
    "docx",
    "odt",
    "rtf",
    "epub",
    "subtitles",
    "chat",
    "mail",
    "csv",
    "excel",
    "json",
    "parquet",
    "conllu",
)
DEFAULT_READER = READERS[0]


@cache
def get_reader(name: str) -> Reader:
    """Return the reader called `name`. Raise EmbedlabError if there is none."""
    if name not in READERS:
        raise EmbedlabError(f"There is no format {name!r}. Choose from: {', '.join(READERS)}.")
    return import_module(f"{__name__}.{name}").READER


@cache
def get_readers_by_suffix() -> dict[str, Reader]:
    return {suffix: reader for reader in map(get_reader, READERS) for suffix in reader.suffixes}
