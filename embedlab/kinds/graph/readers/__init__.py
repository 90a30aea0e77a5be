"""The registry of graph formats. Each is a module here with a `READER`, which imports its library only to read."""

from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

from embedlab.base.errors import EmbedlabError

if TYPE_CHECKING:
    from embedlab.kinds.graph.contract import GraphReader

READERS = (  # the modules' names, which are also the values of --format, in the order of detection
    "edgelist",
    "matrix",
    "adjlist",
    "mtx",
    "graphml",
    "gexf",
    "gml",
    "pajek",
    "json",
)
DEFAULT_READER = READERS[0]


@cache
def get_reader(name: str) -> GraphReader:
    """Return the reader called `name`. Raise EmbedlabError if there is none."""
    if name not in READERS:
        raise EmbedlabError(f"There is no graph format {name!r}. Choose from: {', '.join(READERS)}.")
    return import_module(f"{__name__}.{name}").READER
