from collections.abc import Iterable, Mapping
from os import PathLike, fspath
from typing import Annotated, Any

from embedlab.api.callbacks import ProgressCallback, adapt_progress
from embedlab.api.model import Model
from embedlab.api.parameters import describe_value, is_list_like, validate_arguments
from embedlab.api.paths import AnyPath, expand_path
from embedlab.api.workspaces import AnyWorkspace, resolve_workspace
from embedlab.base.errors import EmbedlabError
from embedlab.ingest.vectors import ImportOptions, import_from_memory, import_source

PathOrData = Annotated[AnyPath | Iterable[Any], "checked by import_vectors"]
OptionalPathOrData = Annotated[AnyPath | Iterable[Any] | None, "checked by import_vectors"]


@validate_arguments
def import_vectors(
    source: PathOrData,
    *,
    name: str | None = None,
    words: OptionalPathOrData = None,
    limit: int | None = None,
    encoding: str | None = None,
    format: str | None = None,
    word_column: str | None = None,
    vector_column: str | None = None,
    decimal: str | None = None,
    workspace: AnyWorkspace = None,
    progress: ProgressCallback = None,
) -> Model:
    """Store vectors that were made elsewhere as a model.

    Rows with NaN, infinity, no word or a duplicate word are dropped, and counted in `model.record.odd_rows`.
    Without words, the rows are named by number, from 0. A table's other columns become `model.metadata`.

    Args:
        source: One of these:

            - the path of a file, or of a Hugging Face model's directory;
            - a Hugging Face model's name or URL, or a download such as "glove-twitter-25";
            - a 2-D array, or a list or Series of equally long vectors, with one row for each of `words`;
            - a dict from word to vector;
            - a DataFrame, or a list of dicts, with a column for each dimension or one column of vectors. Its words
              are in the column named "word", else in an index of strings, else in the most likely other column.
        name: The model's name. The default is the file's name, or "vectors" for an array or a DataFrame.
        words: For a file that has only numbers, the path of its word list. For an array or a DataFrame, a list,
            array, Index or Series of words, which is matched to the rows by position.
        limit: The maximum number of rows. Later rows are neither read nor checked.
        encoding: The encoding of the words, such as "cp1252". The default is UTF-8.
        format: The file's format: "word2vec", "word2vec-binary", "glove", "csv", "json", "parquet" or "npy". The
            default is to detect it, and to refuse a file that does not resemble vectors.
        word_column: The heading, or the number from "1", of the column that names the rows. "none" numbers them.
        vector_column: The heading of the column of vectors, if a table has several.
        decimal: "point" or "comma", for a CSV file whose numbers do not show their decimal separator.
        workspace: A Workspace or its directory. The default is EMBEDLAB_HOME.
        progress: A function that is called with the stage and the completed fraction of it.

    Returns:
        The stored model, with float32 vectors.

    Raises:
        EmbedlabError: If an argument is invalid, the vectors are corrupt, ragged or too large, the number of words
            differs from the number of rows, or a download fails.
    """
    workspace, progress = resolve_workspace(workspace), adapt_progress(progress)
    options = ImportOptions(name, limit, encoding, format, word_column, vector_column, decimal)
    if isinstance(source, str | PathLike):
        expand_path(source)  # only to validate it: a name or a URL is not normalised
        if not isinstance(words, str | PathLike | None):
            raise EmbedlabError(f"words must be a path when source is a file, not {describe_value(words)}.")
        word_list = None if words is None else expand_path(words)
        record = import_source(workspace, fspath(source), word_list, options, progress)
    elif isinstance(source, list | tuple | Mapping) or hasattr(source, "__array__"):
        record = import_from_memory(workspace, source, _list_words(words, source), options, progress)
    else:
        raise EmbedlabError(f"source must be a path, an array, a dict or a DataFrame, not {describe_value(source)}.")
    return Model(record, workspace.load_embedding(record), workspace)


def _list_words(words: Any, source: Any) -> list[Any] | None:
    if words is None:
        return None
    if not is_list_like(words):
        raise EmbedlabError(f"words must be a list with one word for each row of source, not {describe_value(words)}.")
    if isinstance(words, set | frozenset):
        raise EmbedlabError("words and source are matched by position, and a set has no order. Pass a list.")
    if hasattr(words, "iloc") and hasattr(source, "iloc"):
        word_index, source_index = list(words.index), list(source.index)
        if word_index != source_index and set(word_index) == set(source_index):
            raise EmbedlabError(
                "words and source are matched by position, but they have the same index in different orders. "
                "Pass words.loc[source.index], or a list."
            )
    return words.to_pylist() if hasattr(words, "to_pylist") else list(words)  # Arrow iterates over wrappers
