"""The registry of training methods. An entry in METHODS adds a method to every page, study and command."""

from importlib import import_module

from embedlab.base.errors import EmbedlabError
from embedlab.methods.contract import Method

METHODS = {
    "skipgram": "skipgram",
    "cbow": "cbow",
    "ppmi-svd": "ppmi_svd",
    "glove": "glove",
    "fasttext": "fasttext",
    "skipgram-hs": "skipgram_hs",
    "cbow-hs": "cbow_hs",
    "count-svd": "count_svd",
    "lsa": "lsa",
    "lda": "lda",
    "nnlm": "nnlm",
    "rnnlm": "rnnlm",
    "random-projection": "random_projection",
}
DEFAULT_METHOD = "skipgram"
FEATURED_METHODS = list(METHODS)[:3]


def get_method_title(name: str) -> str:
    """Return the display name of `name`, which may also be the source of an imported model."""
    return get_method(name).title if name in METHODS else {"import": "Imported"}.get(name, name.upper())


def get_method(name: str) -> Method:
    """Import and return the method called `name`. Raise EmbedlabError if there is none."""
    if name not in METHODS:
        raise EmbedlabError(f"There is no method {name!r}. Choose from: {', '.join(METHODS)}.")
    return import_module(f"{__name__}.{METHODS[name]}").METHOD
