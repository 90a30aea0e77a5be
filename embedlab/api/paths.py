import os
from collections.abc import Iterable
from pathlib import Path

from embedlab.base.errors import EmbedlabError

AnyPath = str | os.PathLike[str]
Paths = AnyPath | Iterable[AnyPath]


def expand_path(path: AnyPath) -> Path:
    """Return `path` with ~ expanded. Raise EmbedlabError if it is empty, which Path would take for ".", or invalid."""
    try:
        encoded = os.fsencode(path)
    except UnicodeEncodeError:
        raise EmbedlabError(f"The path {path!r} has characters that the file system's encoding lacks.") from None
    if not encoded or b"\0" in encoded:
        raise EmbedlabError(f"A path must not be empty or contain NUL, but it is {path!r}.")
    expanded = Path(os.path.expanduser(path))  # noqa: PTH111 - Path.expanduser raises for an unknown user
    return expanded.absolute() if str(expanded).startswith("~") else expanded


def expand_paths(*arguments: Paths) -> list[Path]:
    """Return the paths of all `arguments`, each of which is a path or a list of them."""
    return [
        expand_path(path)
        for paths in arguments
        for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)
    ]
