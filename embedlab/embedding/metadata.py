"""The columns that accompany imported vectors."""

from dataclasses import dataclass, field, fields

from embedlab.embedding.embedding import Embedding

MetadataValue = str | int | float | bool | None
Metadata = dict[str, list[MetadataValue]]  # each column has one value for each row


@dataclass(frozen=True, eq=False)
class EmbeddingWithMetadata(Embedding):
    metadata: Metadata = field(default_factory=dict, repr=False)


def get_metadata(embedding: Embedding) -> Metadata:
    return embedding.metadata if isinstance(embedding, EmbeddingWithMetadata) else {}


def attach_metadata(embedding: Embedding, metadata: Metadata) -> Embedding:
    """Return `embedding` with the columns `metadata`, which are aligned with its words."""
    if not metadata:
        return embedding
    arguments = {each.name: getattr(embedding, each.name) for each in fields(Embedding)}
    return EmbeddingWithMetadata(**arguments, metadata=metadata)


def is_numeric_column(values: list[MetadataValue]) -> bool:
    return set(map(type, values)) - {type(None)} in ({int}, {float}, {int, float})
