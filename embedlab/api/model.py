from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from embedlab.api.callbacks import ProgressCallback
from embedlab.api.exporting import export_embedding
from embedlab.api.parameters import convert_argument, validate_arguments
from embedlab.api.paths import AnyPath
from embedlab.api.workspaces import AnyWorkspace, resolve_workspace
from embedlab.base.arrays import Array
from embedlab.base.errors import EmbedlabError
from embedlab.base.html import format_html_table
from embedlab.base.packages import require_package
from embedlab.base.progress import ProgressReporter
from embedlab.embedding.arithmetic import evaluate_expression
from embedlab.embedding.axes import MAX_POLE_WORDS, compute_axis
from embedlab.embedding.embedding import Embedding, Neighbour
from embedlab.embedding.groups import compute_mean_similarities, compute_similarities
from embedlab.embedding.lists import MAX_CANDIDATE_WORDS, require_rows
from embedlab.embedding.metadata import get_metadata
from embedlab.jobs.foreground import run_in_foreground
from embedlab.jobs.job import JobRequest
from embedlab.queries.unknown_words import annotate_unknown_word_errors, explain_missing_corpus
from embedlab.studies.job_functions import get_job_function
from embedlab.workspace.records import ModelRecord
from embedlab.workspace.workspace import Workspace

if TYPE_CHECKING:
    from gensim.models import KeyedVectors
    from pandas import DataFrame

    from embedlab.queries.why import SimilarityEvidence
    from embedlab.studies.stability import StabilityResult

Words = str | Iterable[str]  # a list, or one string with commas or spaces between the words


@dataclass(frozen=True, repr=False)
class Model:
    """A vocabulary with a vector for each word. `train`, `import_vectors`, `shrink` and `load` return one.

    A query word is normalised as the corpus was, so "King" finds "king". `word in model` tests for a word, and
    `model[word]` returns its vector. Wherever a method takes several words, they may be a list, an array, a Series,
    or one string with commas or spaces between them.

    Attributes:
        record: How the model was made: its method, settings, corpus and training loss.
        embedding: The vocabulary and the vectors, with their search indexes.
        workspace: The workspace that stores the model and its corpus, or None.
    """

    record: ModelRecord
    embedding: Embedding
    workspace: Workspace | None = field(default=None, compare=False)

    @property
    def name(self) -> str:
        """The model's name in its workspace."""
        return self.record.name

    @property
    def words(self) -> list[str]:
        """The vocabulary, most frequent word first. An imported model keeps the order of its source."""
        return self.embedding.words

    @property
    def vectors(self) -> Array:
        """A read-only float32 matrix with one row for each of `words`. The rows are not normalised."""
        return self.embedding.vectors

    @property
    def metadata(self) -> DataFrame:
        """The other columns of an imported table, indexed by `words`. Without any, it has no columns."""
        from pandas import DataFrame, Index

        return DataFrame(get_metadata(self.embedding), index=Index(self.words, name="word"))

    def __getitem__(self, word: str) -> Array:
        """Return the vector of `word`. fastText builds one from character n-grams for an out-of-vocabulary word.

        Raises:
            EmbedlabError: If `word` is not a string, or has no vector.
        """
        convert_argument("word", word, str)
        exact_row = self.embedding.row_by_word.get(
            word
        )  # an exact token takes precedence: GPT-2's "king" is not "Ġking"
        if (oov_vector := self.embedding.compute_oov_vector(word)) is not None:
            return oov_vector
        with self._explain_unknown_words():
            return self.vectors[self.embedding.require_row(word) if exact_row is None else exact_row]

    def __contains__(self, word: object) -> bool:
        return isinstance(word, str) and self.embedding.get_row(word) is not None

    def __repr__(self) -> str:
        return f"<Model {self.name}: {self.record.words:,} words × {self.record.dim}>"

    def _repr_html_(self) -> str:
        rows = []
        for word in self.embedding.suggest_query_words():
            neighbours = (
                self.embedding.get_spelling(neighbour.word) for neighbour in self.embedding.find_neighbours(word, 5)
            )
            rows.append({"word": word, "nearest neighbours": ", ".join(neighbours)})
        return f"<div>{self.record._repr_html_()}\n{format_html_table(rows)}</div>"

    @validate_arguments
    def neighbours(self, word: str, k: int = 10, *, among: Words | None = None) -> list[Neighbour]:
        """Return the nearest neighbours of a word by cosine similarity.

        Args:
            word: The query. With fastText it may be out of vocabulary.
            k: The maximum number of neighbours.
            among: Up to 5,000 candidate words. The default is the whole vocabulary.

        Returns:
            Named tuples of `word`, `similarity` and `count`, nearest first. `count` is None for imported vectors.

        Raises:
            EmbedlabError: If `k` is less than 1, or a word is out of vocabulary or has a zero vector.
        """
        with self._explain_unknown_words():
            return self.embedding.find_neighbours(word, k, None if among is None else self._require_rows(among))

    @validate_arguments
    def stability(
        self, word: str, k: int = 10, *, among: Words | None = None, progress: ProgressCallback = None
    ) -> StabilityResult:
        """Measure how often each neighbour of a word stays in the top ten when the model is retrained.

        The first call trains 20 bootstrap replicas on resampled passages. They are cached, and serve every word.

        Args:
            word: The query.
            k: The maximum number of neighbours.
            among: Up to 5,000 candidate words. Of fewer than 30, a neighbour must stay in the top third.
            progress: A function that is called with the stage and the completed fraction of it.

        Returns:
            A mapping from each neighbour, nearest first, to its stability: it `stays` in that many of the `runs`,
            with a cosine from `low` to `high`, and has a `verdict` of "firm", "likely" or "shaky". Like any
            study's result, it also has `to_frame()`, `plot()` and `to_dict()`.

        Raises:
            EmbedlabError: If a word is out of vocabulary or has a zero vector, or the model cannot be retrained
                from its corpus.
        """
        from embedlab.api.studies import run_study
        from embedlab.studies.stability import StabilityStudy

        self.neighbours(word, k, among=among)  # validates the arguments before any training
        self._require_rows([word])  # replicas have no vectors for out-of-vocabulary words, even with fastText
        workspace = self._require_workspace("Testing stability")
        return run_study(StabilityStudy, workspace=workspace, progress=progress, model=self).select_word(word, k, among)

    @validate_arguments
    def why(self, first: str, second: str) -> SimilarityEvidence:
        """Find the evidence in the model's corpus for two words being similar.

        Args:
            first: A word.
            second: A different word.

        Returns:
            Their cosine `similarity`, the `rank` of `second` among the neighbours of `first`, their shared
            `contexts`, and `quotes(word, context)`, which returns concordance lines.

        Raises:
            EmbedlabError: If a word is out of vocabulary or has a zero vector, or the corpus is not available.
        """
        from embedlab.queries.why import explain_similarity

        with self._explain_unknown_words():
            return explain_similarity(self._require_workspace("Showing why words are near"), self.record, first, second)

    @validate_arguments
    def arithmetic(self, text: str, k: int = 10) -> list[Neighbour]:
        """Return the nearest neighbours of a signed sum of unit vectors (3CosAdd).

        Args:
            text: An expression of up to 12 words, such as "king - man + woman".
            k: The maximum number of neighbours.

        Returns:
            Named tuples as from `neighbours`, excluding the words in `text`.

        Raises:
            EmbedlabError: If `text` is malformed or sums to zero, or a word is out of vocabulary or has a zero vector.
        """
        with self._explain_unknown_words():
            return evaluate_expression(self.embedding, text, k).neighbours

    @validate_arguments
    def odd_one_out(self, words: Words) -> str:
        """Return the word with the lowest mean cosine similarity to the others.

        Args:
            words: At least three different words.

        Returns:
            That word, as it is spelt in the vocabulary.

        Raises:
            EmbedlabError: If there are too few words, or one is out of vocabulary or has a zero vector.
        """
        rows = self._require_rows(words)
        return self.words[rows[compute_mean_similarities(self.embedding.unit_vectors[rows]).argmin()]]

    @validate_arguments
    def similarities(self, words: Words) -> DataFrame:
        """Return the cosine similarity of each pair of words.

        Args:
            words: Up to 5,000 words. Duplicates are ignored.

        Returns:
            A symmetric DataFrame with the words as its index and its columns.

        Raises:
            EmbedlabError: If a word is out of vocabulary or has a zero vector.
        """
        from pandas import DataFrame

        rows = self._require_rows(words)
        names = [self.words[row] for row in rows]
        return DataFrame(compute_similarities(self.embedding, rows), index=names, columns=names)

    @validate_arguments
    def axis(self, start: Words, end: Words, words: Words) -> dict[str, float]:
        """Project words onto the semantic axis between two poles (SemAxis).

        Args:
            start: The 1 to 20 words of the negative pole.
            end: The 1 to 20 words of the positive pole.
            words: The words to project.

        Returns:
            A mapping from each word to its cosine with the axis, which is negative if it is nearer to `start`.

        Raises:
            EmbedlabError: If a pole is empty, the poles are equal, or a word is out of vocabulary or has a zero vector.
        """
        start_rows, end_rows = self._require_rows(start, MAX_POLE_WORDS), self._require_rows(end, MAX_POLE_WORDS)
        direction = compute_axis(self.embedding, start_rows, end_rows)
        return {
            self.words[row]: float(self.embedding.unit_vectors[row] @ direction) for row in self._require_rows(words)
        }

    @validate_arguments
    def export(self, path: AnyPath, format: str | None = None) -> list[Path]:
        """Write the vectors to a file for other programs.

        Args:
            path: The output file, or "-" for stdout. A final .gz, .bz2, .xz or .zst compresses it.
            format: "word2vec", "word2vec-binary", "glove", "projector", "csv", "parquet" or "npy". The default is
                the format that the suffix of `path` declares, or else "word2vec".

        Returns:
            The path of the vectors, followed by that of the word list for "projector" and "npy".

        Raises:
            EmbedlabError: If `format` is unknown or contradicts the suffix, or `path` cannot be written.
        """
        return export_embedding(self.embedding, path, format, self.workspace)

    def keyed_vectors(self) -> KeyedVectors:
        """Convert the model for use with gensim.

        Returns:
            A copy of the words, vectors and counts as gensim's `KeyedVectors`.

        Raises:
            EmbedlabError: If gensim is not installed.
        """
        require_package("gensim", "keyed_vectors()")
        from gensim.models import KeyedVectors

        keyed_vectors = KeyedVectors(self.embedding.dim)
        keyed_vectors.add_vectors(self.words, self.vectors)
        if self.embedding.counts is not None:
            keyed_vectors.expandos["count"] = self.embedding.counts.copy()
        return keyed_vectors

    def _require_rows(self, words: Words, max_words: int = MAX_CANDIDATE_WORDS) -> list[int]:
        with self._explain_unknown_words():
            return require_rows(self.embedding, words, max_words)

    def _explain_unknown_words(self) -> AbstractContextManager[None]:
        return annotate_unknown_word_errors(self.workspace, self.record) if self.workspace else nullcontext()

    def _require_workspace(self, task: str) -> Workspace:
        if self.workspace is None:
            raise EmbedlabError(explain_missing_corpus(self.record, task))
        return self.workspace


@validate_arguments
def load(name: str, *, workspace: AnyWorkspace = None) -> Model:
    """Open a stored model.

    Args:
        name: The model's name.
        workspace: A Workspace or its directory. The default is EMBEDLAB_HOME.

    Returns:
        The model, with its vectors memory-mapped.

    Raises:
        EmbedlabError: If there is no model named `name`, or its files are corrupt.
    """
    workspace = resolve_workspace(workspace)
    record = workspace.models.get_by_name(name)
    return Model(record, workspace.load_embedding(record), workspace)


def run_model_job(workspace: Workspace, request: JobRequest, progress: ProgressReporter) -> Model:
    """Run `request` in the foreground, and return the model that it stores in `workspace`."""
    record = workspace.models.get(run_in_foreground(workspace, get_job_function, request, progress, 1)["model"])
    return Model(record, workspace.load_embedding(record), workspace)
