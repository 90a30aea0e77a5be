"""Write a model's vectors, with the word list that some formats keep in a second file."""

from pathlib import Path

from embedlab.api.output_files import OutputFile, check_output_file, write_output_files
from embedlab.api.paths import AnyPath
from embedlab.base.errors import EmbedlabError
from embedlab.base.suffixes import COMPRESSORS, split_compression
from embedlab.embedding.embedding import Embedding
from embedlab.embedding.export import get_format, is_exported_word_list
from embedlab.workspace.workspace import Workspace


def export_embedding(
    embedding: Embedding, path: AnyPath, format_name: str | None, workspace: Workspace | None
) -> list[Path]:
    """Write `embedding` to `path`, and return the paths of the vectors and of any word list."""
    file_format = get_format(format_name, Path(path).name)
    vectors = check_output_file(path, workspace)
    contents = {vectors: file_format.write(embedding)}
    if file_format.write_labels is None:
        write_output_files(contents)
        return [vectors.path]
    if vectors.is_stream:
        raise EmbedlabError(f"Cannot write {path}: it is one stream, and {file_format.title} need two files.")
    labels = check_output_file(file_format.get_labels_path(vectors.path), workspace)
    label_bytes = b"".join(file_format.write_labels(embedding))
    if not (labels.path.is_file() and labels.path.read_bytes() == label_bytes):
        _check_labels_replaceable(labels, vectors)
        contents[labels] = iter([label_bytes])
    write_output_files(contents)
    return [vectors.path, labels.path]


def _check_labels_replaceable(labels: OutputFile, vectors: OutputFile) -> None:
    """The user did not name `labels`, so it is replaced only as half of an earlier export to the same path."""
    if not labels.path.exists():
        return
    uncompressed_name = split_compression(vectors.path.name)[0]
    variants = [vectors.path.with_name(uncompressed_name + suffix) for suffix in ("", *COMPRESSORS)]
    existing = [variant for variant in variants if variant.exists()]
    is_paired = vectors.path.exists() and all(map(vectors.path.samefile, existing))
    if labels.is_stream or not is_paired or not is_exported_word_list(labels.path):
        raise EmbedlabError(
            f"Cannot write {vectors.path}: its word list would overwrite {labels.path}, which does not belong to an "
            "earlier export to that path alone. Move that file, or give another name."
        )
