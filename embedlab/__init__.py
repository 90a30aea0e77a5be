"""Train word embeddings on your own text, explore them, and measure how many dimensions they need."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from embedlab.api.comparing import across_dimensions, change, compare, race
    from embedlab.api.corpora import add, file_report, prepare
    from embedlab.api.evaluation import evaluate, shrink, survival
    from embedlab.api.graphs import add_graph, walk_again
    from embedlab.api.importing import import_vectors
    from embedlab.api.model import Model, load
    from embedlab.api.rule import rule
    from embedlab.api.sweep import sweep
    from embedlab.api.training import train
    from embedlab.base.errors import EmbedlabError
    from embedlab.workspace.workspace import Workspace

__all__ = [
    "EmbedlabError",
    "Model",
    "Workspace",
    "across_dimensions",
    "add",
    "add_graph",
    "change",
    "compare",
    "evaluate",
    "file_report",
    "import_vectors",
    "load",
    "prepare",
    "race",
    "rule",
    "shrink",
    "survival",
    "sweep",
    "train",
    "walk_again",
]

_MODULES = {
    "api.comparing": ["across_dimensions", "change", "compare", "race"],
    "api.corpora": ["add", "file_report", "prepare"],
    "api.graphs": ["add_graph", "walk_again"],
    "api.importing": ["import_vectors"],
    "api.evaluation": ["evaluate", "shrink", "survival"],
    "api.sweep": ["sweep"],
    "api.model": ["Model", "load"],
    "api.rule": ["rule"],
    "api.training": ["train"],
    "base.errors": ["EmbedlabError"],
    "workspace.workspace": ["Workspace"],
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that `embedlab --help` loads no heavy library."""
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(f"embedlab.{module}"), name)
    raise AttributeError(f"module 'embedlab' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
