from hashlib import blake2b

import numpy as np

from embedlab.base.arrays import Array
from embedlab.corpus.disk_array import DiskArray


def mask_duplicate_documents(ids: Array | DiskArray, starts: Array) -> Array:
    """Return a mask of the documents, `ids[starts[d] : starts[d + 1]]`, whose tokens equal an earlier document's."""
    lengths = np.diff(starts)
    _, length_indices, counts = np.unique(lengths, return_inverse=True, return_counts=True)
    is_duplicate, digests = np.zeros(len(lengths), bool), set()
    for document in np.flatnonzero((counts[length_indices] > 1) & (lengths > 0)).tolist():
        digest = blake2b(ids[starts[document] : starts[document + 1]].data, digest_size=16).digest()
        is_duplicate[document] = digest in digests
        digests.add(digest)
    return is_duplicate
