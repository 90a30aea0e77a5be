"""Match a metadata table to the files that it describes. Such a table is joined by file name, not read as text."""

import unicodedata

from embedlab.corpus.reading.contract import Record
from embedlab.corpus.reading.formats import COMPRESSION_SUFFIXES, split_suffix


class FileNameIndex:
    """An index of file names under each variant that a table might use. It is built lazily, on the first lookup."""

    def __init__(self) -> None:
        self._names: list[str] = []
        self._names_by_variant: dict[str, list[str]] = {}
        self._indexed_count = 0

    def add_file(self, name: str) -> None:
        self._names.append(name)

    def find_files(self, value: str) -> list[str]:
        for name in self._names[self._indexed_count :]:
            for variant in list_name_variants(name):
                self._names_by_variant.setdefault(variant, []).append(name)
        self._indexed_count = len(self._names)
        path = normalise_file_name(value)
        return self._names_by_variant.get(path) or self._names_by_variant.get(path.rpartition("/")[2], [])

    def find_key_column(self, sample: list[Record]) -> str | None:
        """Return the column of `sample` that names files in most rows, or names most files with their suffixes."""
        for column in dict.fromkeys(name for record in sample for name in record) if self._names else ():
            values = [value for record in sample if 0 < len(value := record.get(column, "")) < 300]
            matches = {value for value in values if self.find_files(value)}
            with_suffix = [value for value in matches if split_suffix(value)[1][1:2].isalpha()]
            if len(matches) > len(sample) / 2 or len(with_suffix) >= min(len(self._names), len(sample)) / 2:
                return column
        return None


def normalise_file_name(name: str) -> str:
    return unicodedata.normalize("NFC", name).strip().lower().replace("\\", "/").removeprefix("./")


def list_name_variants(name: str) -> set[str]:
    """Return the normalised forms of the file `name`, with and without its leading directories and its suffixes."""
    parts = normalise_file_name(name).split("/")
    paths = {"/".join(parts[first:]) for first in range(len(parts))}
    stems = {split_suffix(path)[0] for path in paths}
    is_compressed = split_suffix(name)[1] in COMPRESSION_SUFFIXES
    return paths | stems | {split_suffix(stem)[0] for stem in stems if is_compressed}
