from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from embedlab.base.errors import detect_corruption

Array = NDArray[Any]


def normalise_rows(vectors: Array) -> Array:
    """Return `vectors` with each row scaled to unit L2 norm. A zero row stays zero."""
    norms = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None]
    return vectors / np.where(norms > 0, norms, 1)


def compute_offsets(lengths: Array) -> Array:
    """Return the start offset of each concatenated segment of the given `lengths`, followed by the total length."""
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])


def load_memmap(path: Path) -> Array:
    """Memory-map the .npy file at `path`, read-only."""
    with detect_corruption(path):
        return np.asarray(np.load(path, mmap_mode="r", allow_pickle=False))


def load_npz(path: Path) -> dict[str, Array]:
    """Load every array of the .npz file at `path`, keyed by name."""
    with detect_corruption(path), path.open("rb") as file:
        return dict(np.load(file, allow_pickle=False))
