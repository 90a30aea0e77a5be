"""The registry of corpus kinds. Importing it, or any kind's declaration, loads only the standard library."""

from importlib import import_module

from embedlab.base.errors import EmbedlabError
from embedlab.kinds.contract import CorpusKind

KINDS = ("text", "graph")  # each is a package here, and a value of `CorpusRecord.kind`
DEFAULT_KIND = KINDS[0]  # also for a model that has no corpus


def get_kind(name: str = DEFAULT_KIND) -> CorpusKind:
    """Return the corpus kind called `name`. Raise EmbedlabError if there is none."""
    if name not in KINDS:
        raise EmbedlabError(f"There is no corpus kind {name!r}. Choose from: {', '.join(KINDS)}.")
    return import_module(f"{__name__}.{name}").KIND


def list_kinds() -> list[CorpusKind]:
    return [get_kind(name) for name in KINDS]
