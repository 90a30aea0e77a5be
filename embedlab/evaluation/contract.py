"""What a metric declares. Code outside this package asks for these capabilities, and never compares a key.

A key is stored with every score. It is either fixed ("held-out", "wordsim-353") or a prefix and an argument:
"probe:FIELD" for a label, and "pairs:HASH:FILE" for a user's test set.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Protocol

from embedlab.evaluation.score import Score

if TYPE_CHECKING:
    from embedlab.base.arrays import Array
    from embedlab.corpus.corpus import Corpus
    from embedlab.corpus.view import CorpusView
    from embedlab.embedding.embedding import Embedding
    from embedlab.kinds.contract import CorpusInfo, CorpusKind


class ItemSource(Protocol):
    """The stored data from which a metric makes its test items, since a metric knows no workspace."""

    @property
    def record(self) -> CorpusInfo | None:
        """The corpus, or None for a model that has none."""

    @property
    def kind(self) -> CorpusKind:
        """The kind of the corpus, or the default kind."""

    @property
    def min_count(self) -> int:
        """The minimum count of a held-out split's training vocabulary."""

    @property
    def fraction(self) -> float:
        """The fraction of a held-out split's training data to keep."""

    def load_corpus(self) -> Corpus:
        """Return the stored data of `record`."""

    def load_passage_groups(self) -> Array:
        """Return the near-duplicate group of each passage of the corpus."""

    def load_test_set(self, key: str) -> Any:
        """Return what `parse_test_set` made of the user's file with this `key`."""


class HeldOutItems(Protocol):
    """The test items of a metric with `needs_held_out`."""

    @property
    def training(self) -> CorpusView:
        """The corpus without the test items."""


@dataclass(frozen=True)
class Metric(ABC):
    """One measure of an embedding's quality, bound to its key. A higher score is better.

    Attributes:
        key: The identifier under which scores are stored.
        version: Raise it when the scores change, so that cached ones are computed again.
        fixed_keys: The keys that have no argument.
        key_prefixes: The part before the first colon, for keys that have an argument.
        min_item_count: With fewer usable test items, the score's value is None.
        needs_held_out: Whether only a model that was trained without the test items may be scored. The items are then
            `HeldOutItems`.
        predicts_label: Whether it predicts the corpus's label, which may be impossible at any dimension.
        file_option: The option through which a user passes a test set, or None if it reads none.
        requirement: A sentence for a user who asks for the metric by its registry name where it does not apply.
    """

    key: str

    version: ClassVar[int]
    fixed_keys: ClassVar[tuple[str, ...]] = ()
    key_prefixes: ClassVar[tuple[str, ...]] = ()
    min_item_count: ClassVar[int]
    needs_held_out: ClassVar[bool] = False
    predicts_label: ClassVar[bool] = False
    file_option: ClassVar[str | None] = None
    requirement: ClassVar[str] = ""

    @property
    def name(self) -> str:
        """The name in `--score` and in JSON. Several test sets of one type share it; see `get_short_name`."""
        return self.key.partition(":")[0]

    @property
    @abstractmethod
    def title(self) -> str:
        """The heading of its column. For a user's test set it is the file name, which is not escaped."""

    @property
    def phrase(self) -> str:
        """The term for it inside a sentence, such as "the held-out score"."""
        return self.title

    @property
    def caption(self) -> str:
        """A few sentences that explain it under a figure, or "" if the title is enough."""
        return ""

    @property
    def item_noun(self) -> str:
        """The plural term for its test items."""
        return "items"

    @property
    def chance(self) -> float | None:
        """The score of guessing, or None if that depends on the test items; see `Score.chance`."""
        return 0.0

    @property
    def parent(self) -> str | None:
        """The key of the metric whose test items include this one's, or None."""
        return None

    @property
    def has_baseline(self) -> bool:
        """Whether `compute_baseline` gives a score to compare with."""
        return False

    @property
    def test_set_option(self) -> str | None:
        """The option that passed the user's file which this key names, or None if it names none."""
        return None if self.key in self.fixed_keys else self.file_option

    @property
    def unavailable_reason(self) -> str | None:
        """A sentence on the missing package that it needs, or None if it is available."""
        return None

    def applies_to(self, kind: CorpusKind) -> bool:
        """Return True if it is meaningful for a corpus of this `kind`."""
        return True

    @classmethod
    def list_keys(cls, source: ItemSource) -> list[str]:
        """Return the keys that apply to `source`, whether or not they are available, without users' test sets."""
        return [key for key in cls.fixed_keys if cls(key).applies_to(source.kind)]

    def is_preferred(self, source: ItemSource) -> bool:
        """Return True if it replaces the kind's default metric as the primary metric for `source`."""
        return False

    @classmethod
    def parse_test_set(cls, text: str) -> Any:
        """Return the items in the `text` of a user's file, as JSON data. Needed only with `file_option`.

        Raises:
            EmbedlabError: A line is malformed, or there is no item.
        """
        raise NotImplementedError

    @abstractmethod
    def load_items(self, source: ItemSource) -> Any:
        """Return the test items, which depend on `source` alone, so that every model is asked the same ones."""

    @abstractmethod
    def compute_score(self, embedding: Embedding, items: Any) -> Score:
        """Score an embedding.

        Args:
            embedding: The vectors. With `needs_held_out`, its words are those of `items.training`.
            items: The result of `load_items`.

        Returns:
            The score with its coverage. Its value is None if fewer than `min_item_count` items were usable.
        """

    def compute_related_scores(self, embedding: Embedding, items: Any) -> dict[str, Score]:
        """Return `compute_score` under `key`, with the scores of any other keys that the same computation gives."""
        return {self.key: self.compute_score(embedding, items)}

    def compute_baseline(self, items: Any) -> Score:
        """Return the score of a model without vectors on `items`. Needed only with `has_baseline`."""
        raise NotImplementedError

    def format_coverage(self, score: Score) -> str:
        """Return how many test items `score` used, such as "340 of 353 pairs"."""
        return f"{score.used:,} of {score.total:,} {self.item_noun}"
