"""Import umap-learn so that it compiles only the functions that a map uses, and each for one thread.

As published, importing it compiles 56 functions, most of which embedlab never calls, and numba's parallel pass takes
most of the rest. Several threads would also stall each other while a model trains on the same cores.
"""

from collections.abc import Callable
from functools import cache, partial
from importlib import import_module
from inspect import isfunction
from typing import Any
from unittest.mock import patch

import numba

from embedlab.base.thread_locks import set_tqdm_thread_lock, start_numba_threads

_NJIT: Any = numba.njit


@cache
def import_umap_class() -> Any:
    set_tqdm_thread_lock()
    start_numba_threads()
    with patch.object(numba, "njit", _compile_lazily):
        return import_module("umap.umap_").UMAP


def _compile_lazily(function_or_signature: Any = None, **options: Any) -> Callable[..., Any]:
    """Replace `numba.njit`, without the signatures, which compile at once, and without `parallel`."""
    if not isfunction(function := function_or_signature):
        return partial(_compile_lazily, **options)
    if options.pop("parallel", False):
        options["error_model"] = "numpy"  # as in a parallel loop, where a division by zero does not raise
    function.__qualname__ += "_one_thread"  # it names the cache files, which a plain `import umap` must not load
    return _NJIT(function, **options)
