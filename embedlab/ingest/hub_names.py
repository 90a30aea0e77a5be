"""Parse the name or URL of a Hugging Face model. Neither is ever read as a local path."""

import re
from urllib.parse import unquote

from embedlab.base.errors import EmbedlabError

_HUB_URL = re.compile(
    r"(https?://)?(www\.)?(huggingface\.co|hf\.co)(?P<path>/[^?#]*)?([?#].*)?", re.IGNORECASE | re.DOTALL
)
# huggingface_hub.parse_hf_uri rejects a model with no owner (/gpt2), and does not tell a file from a directory.
_MODEL_PATH = re.compile(
    r"(?P<name>[^/]+(/[^/]+)??)"
    r"(/(?P<view>tree|blob|resolve|raw|blame|commits?)/(?P<revision>refs/\w+/[^/]+|[^/]+)(/(?P<subpath>.+))?)?"
)
_NON_MODEL_SECTIONS = {"datasets", "spaces", "kernels", "buckets", "collections", "papers", "docs", "blog", "models"}


def is_hub_url(text: str) -> bool:
    return _HUB_URL.fullmatch(text.strip()) is not None


def parse_model_name(text: str) -> str:
    """Return the repository id in `text`, which is a model's name or the URL of its page or of one of its files.

    Raises EmbedlabError for any other text, and for the URL of a subdirectory or of a revision other than main.
    """
    from huggingface_hub.utils import validate_repo_id  # type: ignore[attr-defined]

    url = _HUB_URL.fullmatch(text.strip())
    name = _parse_url_path(unquote(url["path"] or "").strip("/")) if url else text.strip().rstrip("/")
    try:
        validate_repo_id(name)
    except ValueError:
        raise EmbedlabError(
            f"“{text[:100]}” is not the name or URL of a Hugging Face model, such as google-bert/bert-base-uncased."
        ) from None
    return name


def _parse_url_path(path: str) -> str:
    if (section := path.partition("/")[0]) in _NON_MODEL_SECTIONS:
        raise EmbedlabError(f"The URL is in Hugging Face's “{section}” section, and is not the page of a model.")
    if not (match := _MODEL_PATH.fullmatch(path)):
        return path
    name, revision, subpath = match["name"], match["revision"] or "main", match["subpath"] or ""
    if revision != "main":
        raise EmbedlabError(
            f"The URL names revision “{revision[:100]}”, but only main is downloaded. Enter {name} for main, or "
            "download that revision and import its files."
        )
    if subdirectory := subpath if match["view"] == "tree" else subpath.rpartition("/")[0]:
        raise EmbedlabError(
            f"The URL names the subdirectory “{subdirectory[:100]}”, but only top-level files are downloaded. Enter "
            f"{name} for those, or download that subdirectory and import its files."
        )
    return name
