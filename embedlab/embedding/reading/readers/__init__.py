"""The registry of vector formats. Each is a module here with a `READER`."""

from importlib import import_module
from typing import TYPE_CHECKING

from embedlab.base.errors import EmbedlabError

if TYPE_CHECKING:
    from embedlab.embedding.reading.contract import Reader

READERS = (  # the values of --format, in the order of detection. A module's name has _ for -
    "npy",
    "parquet",
    "word2vec-binary",
    "json",
    "word2vec",
    "glove",
    "csv",
)


def get_reader(name: str) -> Reader:
    """Return the reader called `name`. Raise EmbedlabError if there is none."""
    if name not in READERS:
        raise EmbedlabError(f"There is no format {name!r}. Choose from: {', '.join(READERS)}.")
    return import_module(f"{__name__}.{name.replace('-', '_')}").READER
