"""Optional packages: whether they are installed, how to get them, and where their data files are."""

import platform
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from embedlab.base.errors import EmbedlabError

# pip has no gensim for Python 3.14 or later.
_INSTALL_HINTS = {"gensim": "start embedlab with “python run.py”, or install gensim from conda-forge on Python 3.14"}


def is_installed(package: str) -> bool:
    return find_spec(package) is not None


def explain_missing(package: str | None, feature: str) -> str | None:
    """Return one sentence on how to get `package` for `feature`, or None if it is installed or none is needed."""
    if not package or is_installed(package):
        return None
    return f"{feature} is unavailable without {package}: {_INSTALL_HINTS.get(package, f'run “pip install {package}”')}."


def require_package(package: str | None, feature: str) -> None:
    """Raise EmbedlabError if `package`, which `feature` needs, is not installed."""
    if message := explain_missing(package, feature):
        raise EmbedlabError(message)


@cache
def describe_versions() -> str:
    """Return the versions of Python and of the installed packages that a score depends on."""
    from importlib.metadata import version

    names = filter(is_installed, ["embedlab", "numpy", "numba", "scipy", "sklearn", "gensim"])
    distributions = (name.replace("sklearn", "scikit-learn") for name in names)
    return ", ".join([f"Python {platform.python_version()}", *(f"{name} {version(name)}" for name in distributions)])


def get_package_directory(package: str, feature: str = "This") -> Path:
    """Return the directory of an installed package, without importing it."""
    require_package(package, feature)
    spec = find_spec(package)
    assert spec and spec.origin
    return Path(spec.origin).parent
