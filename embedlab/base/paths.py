import os
from pathlib import Path

from platformdirs import user_data_path

_PACKAGE_DIRECTORY = Path(__file__).resolve().parents[1]

# The directory of app.py, pages/ and sample_corpora/: inside the package in a wheel, beside it in a clone.
SITE_DIRECTORY = _PACKAGE_DIRECTORY / "_site" if (_PACKAGE_DIRECTORY / "_site").is_dir() else _PACKAGE_DIRECTORY.parent


def get_default_home() -> Path:
    """Return the default workspace directory: $EMBEDLAB_HOME, or the platform's user data directory."""
    return Path(os.environ.get("EMBEDLAB_HOME") or user_data_path("embedlab", appauthor=False))
