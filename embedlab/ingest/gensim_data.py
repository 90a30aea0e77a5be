"""The files of the gensim-data releases that embedlab offers, and where they are stored."""

import os
from dataclasses import dataclass
from pathlib import Path

from embedlab.workspace.files import write_atomically

RELEASES_URL = "https://github.com/RaRe-Technologies/gensim-data/releases/download"


@dataclass(frozen=True)
class ReleaseFile:
    byte_count: int
    md5: str


# The `file_size` and `checksum` values of gensim-data's list.json.
RELEASE_FILES = {
    "glove-wiki-gigaword-50": ReleaseFile(69_182_535, "c289bc5d7f2f02c6dc9f2f9b67641813"),
    "glove-wiki-gigaword-100": ReleaseFile(134_300_434, "40ec481866001177b8cd4cb0df92924f"),
    "glove-wiki-gigaword-200": ReleaseFile(264_336_934, "59652db361b7a87ee73834a6c391dfc1"),
    "glove-wiki-gigaword-300": ReleaseFile(394_362_229, "29e9329ac2241937d55b852e8284e89b"),
    "glove-twitter-25": ReleaseFile(109_885_004, "50db0211d7e7a2dcd362c6b774762793"),
    "glove-twitter-50": ReleaseFile(209_216_938, "c168f18641f8c8a00fe30984c4799b2b"),
    "glove-twitter-100": ReleaseFile(405_932_991, "b04f7bed38756d64cf55b58ce7e97b15"),
    "glove-twitter-200": ReleaseFile(795_373_100, "e52e8392d1860b95d5308a525817d8f9"),
    "text8": ReleaseFile(33_182_058, "68799af40b6bda07dfa47a32612e5364"),
}
GLOVE = {
    **{f"glove-wiki-gigaword-{dim}": f"Wikipedia and news, {dim} dimensions" for dim in (50, 100, 200, 300)},
    **{f"glove-twitter-{dim}": f"Twitter, {dim} dimensions" for dim in (25, 50, 100, 200)},
}
_LOADER_SOURCE = '''"""Written by embedlab for gensim.downloader.load."""

from pathlib import Path

from gensim import models


def load_data():
    return models.{reader}(str(Path(__file__).with_name("{name}.gz")))
'''


def get_data_directory() -> Path:
    """Return GENSIM_DATA_DIR, or gensim's default, ~/gensim-data."""
    return Path(os.environ.get("GENSIM_DATA_DIR") or "~/gensim-data").expanduser()


def get_release_url(name: str) -> str:
    return f"{RELEASES_URL}/{name}/{name}.gz"


def get_stored_path(name: str) -> Path:
    return get_data_directory() / name / f"{name}.gz"


def store_release_file(name: str, source_path: Path) -> None:
    """Move the verified file `source_path` to `get_stored_path(name)`."""
    path = get_stored_path(name)
    path.parent.mkdir(exist_ok=True)
    # gensim.downloader.load skips its download if the directory exists, and then imports it as a package.
    if not (loader_path := path.with_name("__init__.py")).exists():
        reader = "KeyedVectors.load_word2vec_format" if name in GLOVE else "word2vec.Text8Corpus"
        with write_atomically(loader_path) as file:
            file.write(_LOADER_SOURCE.format(reader=reader, name=name).encode())
    source_path.replace(path)
