"""The format and the compression that a file name's suffixes declare."""

import bz2
import gzip
import lzma
from collections.abc import Callable, Collection
from compression import zstd
from pathlib import PurePath
from typing import IO, Any

from embedlab.base.errors import EmbedlabError

COMPRESSORS: dict[str, Callable[[IO[bytes]], Any]] = {
    ".gz": lambda file: gzip.GzipFile("", "wb", compresslevel=3, fileobj=file, mtime=0),
    ".bz2": lambda file: bz2.BZ2File(file, "wb"),
    ".xz": lambda file: lzma.LZMAFile(file, "wb", preset=1),  # noqa: SIM115 - the caller closes it
    ".zst": lambda file: zstd.ZstdFile(file, "wb"),
}
_FORMAT_SUFFIXES = """
    .7z .br .bz .bzip2 .gzip .lz .lz4 .lzma .lzo .rar .snappy .tar .tbz .tbz2 .tgz .txz .z .zip .zstd
    .ann .bin .ckpt .faiss .ftz .gguf .h5 .hdf .hdf5 .joblib .keras .kv .magnitude .mat .model .nc .npy .npz .onnx .pb
    .pickle .pkl .pt .pth .rdata .rds .safetensors .wordvectors .zarr
    .arrow .avro .csv .db .dta .duckdb .feather .json .jsonl .msgpack .ndjson .ods .orc .parquet .pq .sav .sqlite
    .sqlite3 .toml .tsv .xls .xlsm .xlsx .xml .yaml .yml
    .doc .docx .epub .gif .htm .html .ipynb .jpeg .jpg .md .odt .pdf .png .pptx .rtf .svg .tex .txt
""".split()  # noqa: SIM905


def split_compression(file_name: str) -> tuple[str, str]:
    """Return `file_name` without its compression suffix, and that suffix as a key of COMPRESSORS or ""."""
    suffix = next((suffix for suffix in COMPRESSORS if file_name.lower().endswith(suffix)), "")
    return file_name[: len(file_name) - len(suffix)], suffix


def check_suffix(file_name: str, format_title: str, allowed_suffixes: Collection[str], advice: str) -> None:
    """Raise EmbedlabError if `file_name` has the suffix of a well-known format that is not in `allowed_suffixes`."""
    suffix = PurePath(split_compression(file_name)[0]).suffix
    if suffix.lower() in {*_FORMAT_SUFFIXES, *COMPRESSORS}.difference(allowed_suffixes):
        raise EmbedlabError(
            f"Cannot write {file_name}: the suffix {suffix} does not match the format, {format_title}. {advice} "
            f"For compression, append one of {', '.join(COMPRESSORS)}."
        )
